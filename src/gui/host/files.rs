//! Reads and writes the files that the state asks for.

use std::path::{Path, PathBuf};

use crate::app::{Contents, Document, FileEffect, Message, Opened, Purpose, Table};
use crate::data::{self, Decimal, Source};
use crate::run::Engine;
use crate::spec::{Preset, RunSpec};
use crate::tune::Sweep;
use crate::{Control, Error, Result, Status, format, host};

pub fn perform(effect: FileEffect) -> Result<Message> {
    Ok(match effect {
        FileEffect::Open(path) => open(path)?,
        FileEffect::Preview { path, decimal } => Message::Table(preview(path, decimal)?),
        FileEffect::OpenColumn { table, column } => open_column(table, column),
        FileEffect::OpenCosts(path) => {
            data::read_costs(&path, &Control::new()).map(|_| Message::Costs(path))?
        }
        FileEffect::Browse { purpose, suggested } => Message::Browsed(browse(purpose, &suggested)),
        FileEffect::Check(path) => Message::Checked { exists: path.exists(), path },
        FileEffect::Save { contents, path } => {
            save(&contents, &path)?;
            let preset = if let Contents::Preset(preset) = contents { Some(preset) } else { None };
            Message::Saved { path, preset }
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
        Contents::Sweep(sweep) => sweep.save(path),
        Contents::SweepTable(sweep) => sweep.save_csv(path),
    }
}

fn table_of(data: &Source) -> Option<&Path> {
    data.path().filter(|path| matches!(data, Source::File { .. }) && !host::has_extension(path, "npy"))
}

/// A data file is read once here, so that a bad one leaves the settings alone.
fn open(path: PathBuf) -> Result<Message> {
    if Sweep::is_named(&path) {
        return Ok(Message::OpenedSweep { sweep: Box::new(Sweep::open(&path)?), path });
    }
    let mut columns = Vec::new();
    let document = match format::Document::open(&path)? {
        format::Document::Preset(preset) => {
            let table = table_of(&preset.run.data).and_then(|path| data::preview(path).ok());
            columns = table.unwrap_or_default().number_columns;
            Document::Preset(preset)
        }
        format::Document::Recording(recording) => {
            let is_wrong = |index: &usize| recording.summary(*index).status == Status::Wrong;
            let index = (0..recording.len()).find(is_wrong).unwrap_or(0);
            let launch = match recording.launch(index) {
                Err(error) if recording.len() == 1 => return Err(error),
                launch => launch.map(Box::new).map_err(|error| error.to_string()),
            };
            Document::Recording { recording, index, launch }
        }
        format::Document::Data(preset) if table_of(&preset.run.data).is_some() => {
            let table = preview(path, None)?;
            return Ok(match table.preview.number_columns.as_slice() {
                [only] => open_column(table.clone(), only.clone()),
                _ => Message::Table(table),
            });
        }
        format::Document::Data(preset) => Engine::new().plan(&preset.run).map(|_| Document::Data(preset))?,
    };
    Ok(Message::Opened(Box::new(Opened { document, columns, path })))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn preview(path: PathBuf, decimal: Option<Decimal>) -> Result<Box<Table>> {
    Ok(Box::new(Table { preview: data::preview(&path)?, path, decimal, hint: None }))
}

/// The column as a run's data, or else the table again with the reason.
fn open_column(mut table: Box<Table>, column: String) -> Message {
    let data = Source::File { path: table.path.clone(), column: Some(column), decimal: table.decimal };
    let preset = Preset::new(name_of(&table.path), RunSpec { data, ..RunSpec::default() });
    if let Err(error) = Engine::new().plan(&preset.run) {
        table.hint = Some(error.to_string());
        return Message::Table(table);
    }
    let (document, columns) = (Document::Data(Box::new(preset)), table.preview.number_columns);
    Message::Opened(Box::new(Opened { document, columns, path: table.path }))
}

/// The system's own dialog. With no desktop portal it returns at once, as if cancelled.
fn browse(purpose: Purpose, suggested: &str) -> Option<PathBuf> {
    const KNOWN: [&str; 8] = ["ron", "upsweep", "sweep", "csv", "tsv", "txt", "npy", "mtx"];
    let dialog = rfd::FileDialog::new().set_title(purpose.title());
    match purpose.extensions() {
        [] => {
            dialog.add_filter("Files that upsweep reads", &KNOWN).add_filter("All files", &["*"]).pick_file()
        }
        extensions => {
            dialog.add_filter(extensions.join(", "), extensions).set_file_name(suggested).save_file()
        }
    }
}
