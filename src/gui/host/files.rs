//! Reads and writes the files that the state asks for.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::{Contents, Document, FileEffect, Message, Opened, Table};
use crate::course::add_step;
use crate::data::{self, CostFile, DataFile, Format, Source};
use crate::format::Recording;
use crate::op::own;
use crate::program::typical_launch;
use crate::run::Engine;
use crate::spec::{Preset, RunSpec};
use crate::text::capitalised;
use crate::tune::Sweep;
use crate::{Control, Error, Result, Status, format, host};

pub fn perform(effect: FileEffect) -> Result<Message> {
    Ok(match effect {
        FileEffect::Open(path) => open(path)?,
        FileEffect::Show { recording, at } => Message::Opened(Box::new(document_of(recording, at)?.into())),
        FileEffect::Preview { path, decimal, skip_missing } => {
            Message::Table(Box::new(Table { decimal, skip_missing, ..*preview(path)? }))
        }
        FileEffect::OpenColumn { table, column } if table.holds_costs => open_cost_column(*table, column),
        FileEffect::OpenColumn { table, column } => open_column(table, column),
        FileEffect::OpenCosts(path) => open_costs(path)?,
        // Only a host has a dialog to show.
        FileEffect::Browse { .. } => Message::Browsed(None),
        FileEffect::Check(path) => {
            host::check_save(&path)?;
            Message::Checked { exists: path.exists(), path }
        }
        FileEffect::Save { contents, path } => {
            save(&contents, &path)?;
            let preset = if let Contents::Preset(preset) = contents { Some(preset) } else { None };
            Message::Saved { path, preset }
        }
        FileEffect::AddStep { step, path } => {
            let title = path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
            Message::StepAdded { number: add_step(&path, &capitalised(&title), *step)?, path }
        }
    })
}

fn save(contents: &Contents, path: &Path) -> Result<()> {
    match contents {
        Contents::Preset(preset) => preset.save(path),
        Contents::Report(report) => report.save(path),
        Contents::Recording(recording) => recording.save(path),
        Contents::Perfetto(report) => report.save_perfetto(path),
        Contents::Array(report) => report
            .output()
            .ok_or_else(|| Error::Invalid("this run has no array to save".to_owned()))?
            .save(path),
        Contents::Operator(text) => {
            host::require_extension(path, &["wgsl"], "an operator's name must end in .wgsl")?;
            host::save(path, |out| out.write_all(text.as_bytes()))
        }
        Contents::HandIn(hand_in) => hand_in.save(path),
        Contents::Sweep(sweep) => sweep.save(path),
        Contents::SweepTable(sweep) => sweep.save_csv(path),
    }
}

/// Reports each new text of the file, or why it has none, until `control` is cancelled. A reading counts
/// once it repeats, since an editor may be half way through saving.
pub fn watch(
    known: Option<String>,
    read: impl Fn() -> Result<String>,
    control: &Control,
    report: impl Fn(Result<String>),
) {
    const PAUSE: Duration = Duration::from_millis(80);
    let (mut reported, mut last) = (known.clone().map(Ok), known.map(Ok));
    while !control.is_cancelled() {
        host::sleep(PAUSE);
        let reading = read();
        let seen = Some(reading.as_ref().cloned().map_err(ToString::to_string));
        if std::mem::replace(&mut last, seen) == last && last != reported {
            reported.clone_from(&last);
            report(reading);
        }
    }
}

fn format_of(path: &Path) -> Result<Format> {
    DataFile::open(path, &Control::new()).map(|file| file.format)
}

/// The number columns of a preset's table. Opening a preset does not wait for a pipe.
fn columns_of(data: &Source) -> Option<Vec<String>> {
    let Source::File { path, .. } = data else { return None };
    data::check_source(path).ok()??;
    (format_of(path).ok()? == Format::Table).then(|| Some(data::preview(path).ok()?.number_columns))?
}

/// A data file is read once here, so that a bad one leaves the settings alone.
fn open(path: PathBuf) -> Result<Message> {
    if let Some(link) = format::Link::in_address(&path) {
        return link.map(|link| Message::Linked(Box::new(link)));
    }
    if Sweep::is_named(&path) {
        return Ok(Message::OpenedSweep { sweep: Box::new(Sweep::open_named(&path)?), path });
    }
    if host::has_extension(&path, "wgsl") {
        return Ok(Message::OpenedOperator { text: own::read(&path)?, path });
    }
    let mut columns = Vec::new();
    let document = match format::Document::open(&path)? {
        format::Document::Preset(preset) => {
            columns = columns_of(&preset.run.data).unwrap_or_default();
            Document::Preset(preset)
        }
        format::Document::Recording(recording) => document_of(recording, None)?,
        format::Document::Data(mut preset) => {
            data::forget_pipe(&path);
            match (format_of(&path)?, &preset.run.data) {
                (Format::Table, Source::File { .. }) => {
                    let table = preview(path)?;
                    return Ok(match table.preview.number_columns.as_slice() {
                        [only] => open_column(table.clone(), only.clone()),
                        _ => Message::Table(table),
                    });
                }
                (Format::Matrix, _) => preset.run.data = Source::matrix(&path),
                (Format::Table | Format::Npy, _) => {}
            }
            Engine::new().plan(&preset.run).map(|_| Document::Data(preset))?
        }
    };
    Ok(Message::Opened(Box::new(Opened { document, columns, path })))
}

/// At a launch of the loop that is `wanted`, or else at the first that is wrong, or else where a program
/// loses most time.
pub fn document_of(recording: Recording, wanted: Option<usize>) -> Result<Document> {
    let (outline, typical) = (recording.outline(), |at| typical_launch(&recording, at));
    let is_wrong = |index: &usize| recording.summary(*index).status == Status::Wrong;
    let worst = || outline.command.as_ref().and_then(|_| outline.ranked().into_iter().find_map(typical));
    let index =
        wanted.and_then(typical).or_else(|| (0..recording.len()).find(is_wrong)).or_else(worst).unwrap_or(0);
    let launch = match recording.launch(index) {
        Err(error) if recording.len() == 1 => return Err(error),
        launch => launch.map(Box::new).map_err(|error| error.to_string()),
    };
    Ok(Document::Recording { recording, index, launch })
}

fn preview(path: PathBuf) -> Result<Box<Table>> {
    let preview = data::preview(&path)?;
    Ok(Box::new(Table { preview, path, decimal: None, skip_missing: false, holds_costs: false, hint: None }))
}

/// The costs or, if they are in a table and not plain to see, that table with the reason.
fn open_costs(path: PathBuf) -> Result<Message> {
    data::forget_pipe(&path);
    let file = CostFile { path, ..CostFile::default() };
    let Err(error) = file.read(&Control::new()) else { return Ok(Message::Costs(file)) };
    let is_table = matches!(format_of(&file.path), Ok(Format::Table));
    let table = is_table.then(|| preview(file.path).ok()).flatten();
    match table.filter(|table| !table.preview.number_columns.is_empty()) {
        Some(table) => {
            Ok(Message::Table(Box::new(Table { holds_costs: true, hint: Some(error.to_string()), ..*table })))
        }
        None => Err(error),
    }
}

fn open_cost_column(table: Table, column: String) -> Message {
    let (path, skip_missing) = (table.path.clone(), table.skip_missing);
    let file = CostFile { path, column: Some(column), skip_missing, ..CostFile::default() };
    match file.read(&Control::new()) {
        Ok(_) => Message::Costs(file),
        Err(error) => Message::Table(Box::new(Table { hint: Some(error.to_string()), ..table })),
    }
}

/// The column as a run's data, or else the table again with the reason.
fn open_column(mut table: Box<Table>, column: String) -> Message {
    let data = Source::File { path: table.path.clone(), column: Some(column), decimal: table.decimal };
    let run = RunSpec { data, skip_missing: table.skip_missing, ..RunSpec::default() };
    let preset = Preset::new(data::title_of(&table.path), run);
    if let Err(error) = Engine::new().plan(&preset.run) {
        table.hint = Some(error.to_string());
        return Message::Table(table);
    }
    let (document, columns) = (Document::Data(Box::new(preset)), table.preview.number_columns);
    Message::Opened(Box::new(Opened { document, columns, path: table.path }))
}
