//! Opening and saving, and the dialogs that go with them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{File, State, Workspace};
use crate::data::{Decimal, Preview, Source, Workload};
use crate::gui::jobs::{self, FileNews};
use crate::gui::studio;
use crate::run::{Document, Report};
use crate::spec::{Preset, RunSpec, View};
use crate::{Control, Error, Result};

/// What a path is being asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    OpenCosts,
    SavePreset,
    SaveRecording,
    SaveArray,
    SavePerfetto,
    SavePicture,
    SaveBest,
    SaveSweep,
    SaveTable,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a preset, recording, sweep or data file",
            Self::OpenCosts => "Open a column of costs, one for each item",
            Self::SavePreset => "Save these settings as a preset",
            Self::SaveRecording => "Save this run as a recording",
            Self::SaveArray => "Save the scan's array",
            Self::SavePerfetto => "Save the trace for Perfetto",
            Self::SavePicture => "Export a picture",
            Self::SaveBest => "Save the best cell as a preset",
            Self::SaveSweep => "Save the sweep",
            Self::SaveTable => "Export the sweep as CSV",
        }
    }

    /// The extensions that it saves as, the usual one first. None if it opens a file.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::OpenCosts => &[],
            Self::SavePreset | Self::SaveBest => &["ron"],
            Self::SaveSweep => &["sweep"],
            Self::SaveTable => &["csv"],
            Self::SaveRecording => &["upsweep"],
            Self::SaveArray => &["npy", "csv"],
            Self::SavePerfetto => &["json"],
            Self::SavePicture => &studio::FORMATS,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub purpose: Purpose,
    pub path: String,
    /// What a picture is to be of.
    pub view: View,
    pub hint: Option<String>,
    /// Whether the user has been told that this path would replace a file.
    pub warned: bool,
}

/// A table whose column is still to be chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub path: PathBuf,
    pub preview: Preview,
    pub decimal: Option<Decimal>,
    /// Why the column that was tried could not be read.
    pub hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Path(Prompt),
    Table(Table),
    /// With what has been typed to search it.
    Gallery(String),
    Unsaved,
    Help,
}

/// A document, the number columns of its table, and where it came from.
#[derive(Clone)]
pub struct Opened {
    pub document: Document,
    pub columns: Vec<String>,
    pub path: PathBuf,
}

impl State {
    pub fn can(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Open => true,
            Purpose::OpenCosts | Purpose::SavePreset => !self.foreign,
            Purpose::SaveRecording | Purpose::SavePerfetto => self.trace().is_some(),
            Purpose::SaveArray => self.report.as_ref().is_some_and(|report| report.output.is_some()),
            Purpose::SavePicture => self.exporting.is_none(),
            Purpose::SaveBest => {
                self.tuning.sweep.as_ref().is_some_and(|sweep| sweep.best.is_some() && !sweep.own_code)
            }
            Purpose::SaveSweep | Purpose::SaveTable => self.tuning.sweep.is_some(),
        }
    }

    pub(super) fn on_file(&mut self, action: File) {
        match (action, self.dialog.clone()) {
            (File::Open(path), _) => self.jobs.aside(move || jobs::open(&path)),
            (File::Ask(purpose), _) => self.ask(purpose),
            (File::TypePath(path), _) => {
                self.edit_prompt(|prompt| *prompt = Prompt { path, hint: None, warned: false, ..*prompt })
            }
            (File::PictureOf(view), _) => self.edit_prompt(|prompt| prompt.view = view),
            (File::Browse, Some(Dialog::Path(Prompt { purpose, path, .. }))) => {
                self.jobs.aside(move || Ok(FileNews::Browsed(jobs::browse(purpose, &path))));
            }
            (File::ConfirmPath, Some(Dialog::Path(prompt))) => self.confirm(prompt),
            (File::Preview, _) => {
                if let Source::File { path, decimal, .. } = self.preset.run.data.clone() {
                    self.jobs.aside(move || jobs::preview(path, decimal).map(FileNews::Table));
                }
            }
            (File::ReadDecimal(decimal), Some(Dialog::Table(table))) => {
                self.dialog = Some(Dialog::Table(Table { decimal, hint: None, ..table }));
            }
            (File::UseColumn(column), Some(Dialog::Table(table))) => {
                self.jobs.aside(move || Ok(jobs::open_column(table, column)))
            }
            (File::SaveFirst, _) => self.ask(Purpose::SavePreset),
            (File::Discard, _) => self.waiting.take().into_iter().for_each(|opened| self.adopt(opened)),
            (File::Recover(number), _) if number < self.memory.set_aside.len() => {
                // The two change places, so that neither is lost.
                let (work, current) = (self.memory.set_aside.remove(number), self.to_remember().work);
                current
                    .filter(|work| work.is_unsaved())
                    .into_iter()
                    .for_each(|work| self.memory.put_aside(work));
                self.dialog = None;
                self.resume(work);
            }
            (
                File::Recover(_)
                | File::Browse
                | File::ConfirmPath
                | File::ReadDecimal(_)
                | File::UseColumn(_),
                _,
            ) => {}
        }
    }

    pub(super) fn hear_of_file(&mut self, news: Result<FileNews>) {
        match news {
            Ok(FileNews::Opened(opened)) => {
                let replaces_settings = !matches!(opened.document, Document::Data(_));
                if replaces_settings && self.is_edited() && self.learning().is_none() {
                    (self.waiting, self.dialog) = (Some(*opened), Some(Dialog::Unsaved));
                } else {
                    self.adopt(*opened);
                }
            }
            Ok(FileNews::Nothing) => {}
            Ok(FileNews::Sweep(sweep, None)) => _ = self.tuning.sweep.get_or_insert(sweep.into()),
            Ok(FileNews::Sweep(_, Some(_))) if self.tuning.running.is_some() => {
                self.complain("Stop the sweep that is running first.".to_owned())
            }
            Ok(FileNews::Sweep(sweep, Some(path))) => {
                self.memory.note_file(&path, None);
                self.show_sweep(*sweep);
                self.dialog = None;
                self.enter(Workspace::Tune);
            }
            Ok(FileNews::Table(table)) => self.dialog = Some(Dialog::Table(table)),
            Ok(FileNews::Costs(path)) => {
                let mut spec =
                    RunSpec { costs: Some(path), workload: Workload::Uniform, ..self.preset.run.clone() };
                if let Source::Generate { length, .. } = &mut spec.data {
                    *length = None;
                }
                self.dialog = None;
                self.edit(spec);
            }
            Ok(FileNews::Saved(path, preset)) => {
                self.dialog.take_if(|dialog| matches!(dialog, Dialog::Path(_)));
                self.inform(format!("Saved {}.", path.display()));
                if let Some(preset) = preset {
                    self.memory.note_file(&path, Some(&preset));
                    if preset.run == self.preset.run && self.learning().is_none() {
                        self.lesson = None;
                        (self.baseline, self.preset.title) = (preset.run, preset.title);
                    }
                    self.on_file(File::Discard);
                }
            }
            Ok(FileNews::Exported(control, outcome)) => {
                if self.exporting.take_if(|current| Arc::ptr_eq(current, &control)).is_some() {
                    self.hear_of_file(outcome.map(|path| FileNews::Saved(path, None)));
                }
            }
            Ok(FileNews::Browsed(Some(path))) => {
                // The system's dialog has already asked about replacing the file that it named.
                self.edit_prompt(|prompt| {
                    (prompt.path, prompt.warned) = (path.display().to_string(), path.extension().is_some())
                });
                self.on_file(File::ConfirmPath);
            }
            Ok(FileNews::Browsed(None)) => {
                self.hint("No file was chosen. If no dialog appeared, type the path here.")
            }
            // An error about a path goes to the dialog that asked for it, so that it can be corrected.
            Err(error) if matches!(self.dialog, Some(Dialog::Path(_))) => self.hint(&error.to_string()),
            Err(error) => {
                self.dialog = None;
                self.complain(error.to_string());
            }
        }
    }

    pub fn adopt(&mut self, Opened { document, columns, path }: Opened) {
        if self.report.is_some() && !self.foreign && (self.lesson.is_none() || self.is_edited()) {
            self.history.remember(self.settings());
        }
        let stays_unsaved = matches!(document, Document::Data(_)) && self.is_edited();
        (self.columns, self.dialog, self.foreign) = (columns, None, false);
        if path.extension().is_some() {
            self.memory
                .note_file(&path, if let Document::Preset(preset) = &document { Some(preset) } else { None });
        }
        (self.lesson, self.beside, self.slice) = (None, None, 0);
        if self.workspace == Workspace::Learn {
            self.workspace = Workspace::Explore;
        }
        match document {
            Document::Preset(preset) if !preset.steps.is_empty() => return self.start_lesson(*preset),
            Document::Preset(preset) => {
                self.preset = *preset;
                self.run();
            }
            Document::Data(opened) => {
                self.preset = Preset::new(opened.title, on_new_data(&self.preset.run, opened.run));
                self.run();
            }
            Document::Recording(report) => {
                self.cancel();
                self.foreign = report.spec.is_none();
                self.preset = Preset::new(&report.title, report.spec.clone().unwrap_or_default());
                self.show(*report, None);
            }
        }
        if !stays_unsaved {
            self.baseline = self.preset.run.clone();
        }
    }

    fn ask(&mut self, purpose: Purpose) {
        let title = self.preset.title.to_lowercase();
        let words: Vec<_> =
            title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem = if words.is_empty() { "run".to_owned() } else { words.join("-") };
        let path =
            purpose.extensions().first().map(|extension| format!("{stem}.{extension}")).unwrap_or_default();
        let view = crate::gui::views::main_view(self);
        self.dialog = self.can(purpose).then_some(Dialog::Path(Prompt {
            purpose,
            path,
            view,
            hint: None,
            warned: false,
        }));
    }

    fn edit_prompt(&mut self, edit: impl FnOnce(&mut Prompt)) {
        if let Some(Dialog::Path(prompt)) = &mut self.dialog {
            edit(prompt);
        }
    }

    fn hint(&mut self, hint: &str) {
        self.edit_prompt(|prompt| prompt.hint = Some(hint.to_owned()));
    }

    fn confirm(&mut self, Prompt { purpose, path, view, warned, .. }: Prompt) {
        let mut path = typed_path(&path);
        if path.as_os_str().is_empty() {
            return self.hint("Type a path, or browse for one.");
        }
        let extension = match (purpose, purpose.extensions().first()) {
            (Purpose::OpenCosts, _) => return self.jobs.aside(move || jobs::open_costs(path)),
            (_, None) => return self.on_file(File::Open(path)),
            (_, Some(extension)) => extension,
        };
        if path.extension().is_none() {
            path.set_extension(extension);
        }
        if !warned && path.exists() {
            self.edit_prompt(|prompt| prompt.warned = true);
            return self.hint(&format!("{} is already there.", path.display()));
        }
        let snapshot = self.clone();
        if purpose != Purpose::SavePicture {
            return self.jobs.aside(move || snapshot.save(purpose, path));
        }
        if let Err(error) = studio::check_extension(&path) {
            return self.hint(&error.to_string());
        }
        let control = Arc::clone(self.exporting.insert(Arc::new(Control::new())));
        self.dialog = None;
        self.jobs.aside(move || {
            let outcome = studio::Studio::new(snapshot, view, studio::usual_size(view)).save(&path, &control);
            Ok(FileNews::Exported(control, outcome.map(|()| path)))
        });
    }

    fn save(&self, purpose: Purpose, path: PathBuf) -> Result<FileNews> {
        let gone = || Error::Invalid("there is nothing of that kind to save".to_owned());
        let report = || self.report.as_deref().ok_or_else(gone);
        let sweep = || self.tuning.sweep.as_deref().ok_or_else(gone);
        match purpose {
            Purpose::SaveBest => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                return save_preset(Preset::new(name, sweep()?.recommended().ok_or_else(gone)?), path);
            }
            Purpose::SaveSweep => sweep()?.save(&path)?,
            Purpose::SaveTable => sweep()?.save_csv(&path)?,
            Purpose::SavePreset => return save_preset(self.preset_to_save(&path), path),
            Purpose::SaveRecording => report()?.save(&path)?,
            Purpose::SavePerfetto => report()?.save_perfetto(&path)?,
            Purpose::SaveArray => report().map(Report::output)?.ok_or_else(gone)?.save(&path)?,
            Purpose::Open | Purpose::OpenCosts | Purpose::SavePicture => return Err(gone()),
        }
        Ok(FileNews::Saved(path, None))
    }

    /// A built-in preset's title and description would be wrong for other settings, so those are
    /// named after their file.
    fn preset_to_save(&self, path: &Path) -> Preset {
        let is_borrowed =
            |(_, own): (_, Preset)| own.title == self.preset.title && own.run != self.preset.run;
        if self.preset.title.is_empty() || Preset::built_in().any(is_borrowed) {
            return Preset::new(
                path.file_stem().unwrap_or_default().to_string_lossy(),
                self.preset.run.clone(),
            );
        }
        self.preset.clone()
    }
}

fn save_preset(preset: Preset, path: PathBuf) -> Result<FileNews> {
    preset.save(&path).map(|()| FileNews::Saved(path, Some(Box::new(preset))))
}

/// The pattern and the policy stay; what was fitted to the old data goes.
fn on_new_data(old: &RunSpec, new: RunSpec) -> RunSpec {
    let RunSpec { data, element, tuple, workload, costs, chunk, league, extents, lower_bounds, tile, .. } =
        new;
    let op = if old.op == crate::Op::Concat { new.op } else { old.op };
    RunSpec {
        op,
        data,
        element,
        tuple,
        workload,
        costs,
        chunk,
        league,
        extents,
        lower_bounds,
        tile,
        ..old.clone()
    }
}

/// A path as it is pasted or typed: perhaps in quotes, or starting at `~`.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    match text.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => text.into(),
    }
}
