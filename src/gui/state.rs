//! All that the window knows, and the actions that change it.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui;

use super::history::History;
use super::jobs::{self, Jobs, News};
use super::playback::{Move, Playback};
use crate::data::Workload;
use crate::replay::{Provenance, SpanId, Subject, activity};
use crate::run::{Document, Report};
use crate::spec::{Algorithm, Backend, Clock, Preset, RunSpec, Schedule};
use crate::trace::Trace;
use crate::{Control, Error, Result};

const ACTIVITY_SLICES: usize = 2048;

/// What a path is being asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    SavePreset,
    SaveRecording,
    SaveArray,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a preset, recording or data file",
            Self::SavePreset => "Save these settings as a preset",
            Self::SaveRecording => "Save this run as a recording",
            Self::SaveArray => "Save the scan's array, as .npy or .csv",
        }
    }

    pub fn extension(self) -> Option<&'static str> {
        match self {
            Self::Open => None,
            Self::SavePreset => Some("ron"),
            Self::SaveRecording => Some("upsweep"),
            Self::SaveArray => Some("npy"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub purpose: Purpose,
    pub path: String,
    pub hint: Option<String>,
    /// Whether the user has been told that this path would replace a file.
    pub warned: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Path(Prompt),
    Help,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Edit(Box<RunSpec>),
    Undo,
    Redo,
    Run,
    Cancel,
    Play(Move),
    Hover(SpanId),
    Select(Option<SpanId>),
    FitSelection,
    /// Shows where a value came from, or stops showing that.
    Follow(Option<Subject>),
    /// The plane of a multi-dimensional range to show.
    Slice(u64),
    /// For a run that has both levels and a data flow.
    ShowLevels(bool),
    /// A path, or the name of a built-in preset.
    Open(PathBuf),
    Ask(Purpose),
    TypePath(String),
    Browse,
    ConfirmPath,
    Help,
    CloseDialog,
    Complain(String),
    Dismiss,
    ToggleTheme,
}

pub struct Message {
    pub text: String,
    pub is_error: bool,
}

pub struct State {
    pub preset: Preset,
    /// The settings as they were opened or last saved.
    baseline: RunSpec,
    /// The number columns of the CSV file in use.
    pub columns: Vec<String>,
    pub report: Option<Arc<Report>>,
    pub running: Option<Arc<Control>>,
    pub playback: Playback,
    /// How busy the workers were in each equal slice of the run.
    pub activity: Vec<f32>,
    pub hovered: Option<SpanId>,
    pub selected: Option<SpanId>,
    pub followed: Option<(Subject, Provenance)>,
    pub slice: u64,
    pub shows_levels: bool,
    pub message: Option<Message>,
    pub dialog: Option<Dialog>,
    /// Whether the run on show is of someone's own code, and so has no settings.
    pub foreign: bool,
    history: History<Settings>,
    jobs: Jobs,
}

/// What undo brings back: the preset, its baseline and its columns.
type Settings = (Preset, RunSpec, Vec<String>);

impl State {
    pub fn new(context: &egui::Context, file: Option<PathBuf>) -> Self {
        let preset = Document::first_preset();
        let mut state = Self {
            baseline: preset.run.clone(),
            preset,
            columns: Vec::new(),
            report: None,
            running: None,
            playback: Playback::default(),
            activity: Vec::new(),
            hovered: None,
            selected: None,
            followed: None,
            slice: 0,
            shows_levels: true,
            message: None,
            dialog: None,
            foreign: false,
            history: History::new(),
            jobs: Jobs::start(context),
        };
        state.apply(file.map_or(Action::Run, Action::Open), context);
        state
    }

    pub fn trace(&self) -> Option<&Trace> {
        self.report.as_ref()?.trace.as_ref()
    }

    pub fn is_edited(&self) -> bool {
        self.preset.run != self.baseline
    }

    /// Takes in what the background has finished, and moves the playhead on.
    pub fn advance(&mut self, seconds: f32) {
        while let Ok(news) = self.jobs.news.try_recv() {
            self.hear(news);
        }
        if let Some(trace) = self.report.as_ref().and_then(|report| report.trace.as_ref()) {
            self.playback.advance(trace, seconds.into());
        }
    }

    /// Applies one frame's actions. A hover lasts only as long as it is renewed.
    pub fn apply_all(&mut self, actions: Vec<Action>, context: &egui::Context) {
        let hovered = self.hovered.take();
        actions.into_iter().for_each(|action| self.apply(action, context));
        if hovered != self.hovered {
            context.request_repaint();
        }
    }

    pub fn apply(&mut self, action: Action, context: &egui::Context) {
        match action {
            Action::Edit(spec) => {
                self.history.remember(self.settings());
                self.preset.run = reconciled(&self.preset.run, *spec);
                self.run();
            }
            Action::Undo => self.travel(History::undo),
            Action::Redo => self.travel(History::redo),
            Action::Run => self.run(),
            Action::Cancel => {
                if self.cancel() {
                    self.inform("Cancelled.".to_owned());
                }
            }
            Action::Play(wanted) => {
                if let Some(trace) = self.report.as_ref().and_then(|report| report.trace.as_ref()) {
                    self.playback.apply(trace, wanted);
                }
            }
            Action::Hover(span) => self.hovered = Some(span),
            Action::Select(span) => (self.selected, self.followed) = (span, None),
            Action::Follow(subject) => {
                self.followed =
                    subject.zip(self.trace()).map(|(subject, trace)| (subject, subject.provenance(trace)));
            }
            Action::Slice(slice) => self.slice = slice,
            Action::FitSelection => {
                let time = self.selected.zip(self.trace()).map(|(id, trace)| id.get(trace).time);
                self.apply(Action::Play(time.map_or(Move::ResetView, Move::Fit)), context);
            }
            Action::ShowLevels(shows) => self.shows_levels = shows,
            Action::Open(path) => self.jobs.aside(move || News::Opened(jobs::open(&path))),
            Action::Ask(purpose) => self.ask(purpose),
            Action::TypePath(path) => {
                self.edit_prompt(|prompt| *prompt = Prompt { path, hint: None, warned: false, ..*prompt })
            }
            Action::Browse => {
                if let Some(Dialog::Path(Prompt { purpose, path, .. })) = self.dialog.clone() {
                    self.jobs.aside(move || News::Browsed(jobs::browse(purpose, &path)));
                }
            }
            Action::ConfirmPath => self.confirm_path(),
            Action::Help => self.dialog = Some(Dialog::Help),
            Action::CloseDialog => self.dialog = None,
            Action::Complain(text) => self.message = Some(Message { text, is_error: true }),
            Action::Dismiss => self.message = None,
            Action::ToggleTheme => {
                context.set_theme(if context.theme() == egui::Theme::Dark {
                    egui::Theme::Light
                } else {
                    egui::Theme::Dark
                });
            }
        }
    }

    fn settings(&self) -> Settings {
        (self.preset.clone(), self.baseline.clone(), self.columns.clone())
    }

    fn travel(&mut self, step: fn(&mut History<Settings>, Settings) -> Option<Settings>) {
        let current = self.settings();
        if let Some(settings) = step(&mut self.history, current) {
            ((self.preset, self.baseline, self.columns), self.foreign) = (settings, false);
            self.run();
        }
    }

    fn run(&mut self) {
        if !self.foreign {
            self.cancel();
            self.running = Some(self.jobs.run(self.preset.run.clone()));
        }
    }

    /// Whether there was a run to cancel.
    fn cancel(&mut self) -> bool {
        self.running.take().inspect(|control| control.cancel()).is_some()
    }

    fn inform(&mut self, text: String) {
        self.message = Some(Message { text, is_error: false });
    }

    /// An error about a path goes to the dialog that asked for it, so that it can be corrected.
    fn fail(&mut self, error: &Error) {
        match &mut self.dialog {
            Some(Dialog::Path(prompt)) => prompt.hint = Some(error.to_string()),
            _ => self.message = Some(Message { text: error.to_string(), is_error: true }),
        }
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Ran { control, outcome } => {
                // A run that was replaced or cancelled may still finish.
                if self.running.take_if(|current| Arc::ptr_eq(current, &control)).is_some() {
                    match outcome {
                        Ok(report) => self.show(Report { title: self.preset.title.clone(), ..*report }),
                        Err(error) => {
                            let kept =
                                if self.report.is_some() { " The last good run is still shown." } else { "" };
                            self.message =
                                Some(Message { text: format!("Cannot run: {error}.{kept}"), is_error: true });
                        }
                    }
                }
            }
            News::Opened(Ok((document, columns))) => self.adopt(document, columns),
            News::Saved(Ok((purpose, path))) => {
                if purpose == Purpose::SavePreset {
                    self.baseline = self.preset.run.clone();
                }
                self.dialog = None;
                self.inform(format!("Saved {}.", path.display()));
            }
            News::Opened(Err(error)) | News::Saved(Err(error)) => self.fail(&error),
            News::Browsed(Some(path)) => {
                // The system's dialog has already asked about replacing the file that it named.
                self.edit_prompt(|prompt| {
                    (prompt.path, prompt.warned) = (path.display().to_string(), path.extension().is_some())
                });
                self.confirm_path();
            }
            News::Browsed(None) => {
                let hint = "No file was chosen. If no dialog appeared, type the path here.";
                self.edit_prompt(|prompt| prompt.hint = Some(hint.to_owned()));
            }
        }
    }

    fn show(&mut self, report: Report) {
        self.playback.start(report.trace.as_ref());
        self.followed = None;
        self.activity =
            report.trace.as_ref().map(|trace| activity(trace, ACTIVITY_SLICES)).unwrap_or_default();
        (self.report, self.hovered, self.selected, self.message) = (Some(Arc::new(report)), None, None, None);
    }

    pub fn adopt(&mut self, document: Document, columns: Vec<String>) {
        if self.report.is_some() && !self.foreign {
            self.history.remember(self.settings());
        }
        (self.columns, self.dialog, self.foreign) = (columns, None, false);
        match document {
            Document::Preset(preset) => {
                self.preset = *preset;
                self.run();
            }
            Document::Data(opened) => {
                // The pattern and the policy stay; what was fitted to the old data goes.
                let RunSpec { algorithm, backend, op, threads, schedule, clock, .. } = self.preset.run;
                let run = RunSpec {
                    algorithm,
                    backend,
                    op,
                    threads,
                    schedule,
                    clock,
                    workload: Workload::Uniform,
                    ..opened.run
                };
                self.preset = Preset::new(opened.title, run);
                self.run();
            }
            Document::Recording(report) => {
                self.cancel();
                self.foreign = report.spec.is_none();
                self.preset = Preset::new(&report.title, report.spec.clone().unwrap_or_default());
                self.show(*report);
            }
        }
        self.baseline = self.preset.run.clone();
    }

    pub fn can(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Open => true,
            Purpose::SavePreset => !self.foreign,
            Purpose::SaveRecording => self.trace().is_some(),
            Purpose::SaveArray => self.report.as_ref().is_some_and(|report| report.output.is_some()),
        }
    }

    fn ask(&mut self, purpose: Purpose) {
        let title = self.preset.title.to_lowercase();
        let words: Vec<_> =
            title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem = if words.is_empty() { "run".to_owned() } else { words.join("-") };
        let path = purpose.extension().map(|extension| format!("{stem}.{extension}")).unwrap_or_default();
        self.dialog =
            self.can(purpose).then_some(Dialog::Path(Prompt { purpose, path, hint: None, warned: false }));
    }

    fn edit_prompt(&mut self, edit: impl FnOnce(&mut Prompt)) {
        if let Some(Dialog::Path(prompt)) = &mut self.dialog {
            edit(prompt);
        }
    }

    fn confirm_path(&mut self) {
        let Some(Dialog::Path(Prompt { purpose, path, warned, .. })) = self.dialog.clone() else { return };
        let mut path = typed_path(&path);
        if path.as_os_str().is_empty() {
            return self
                .edit_prompt(|prompt| prompt.hint = Some("Type a path, or browse for one.".to_owned()));
        }
        let Some(extension) = purpose.extension() else {
            return self.jobs.aside(move || News::Opened(jobs::open(&path)));
        };
        if path.extension().is_none() {
            path.set_extension(extension);
        }
        if !warned && path.exists() {
            let hint = Some(format!("{} is already there.", path.display()));
            return self.edit_prompt(|prompt| (prompt.hint, prompt.warned) = (hint, true));
        }
        let (preset, report) = (self.preset.clone(), self.report.clone());
        self.jobs.aside(move || {
            News::Saved(save(purpose, &preset, report.as_deref(), &path).map(|()| (purpose, path)))
        });
    }
}

fn save(purpose: Purpose, preset: &Preset, report: Option<&Report>, path: &std::path::Path) -> Result<()> {
    let gone = || Error::Invalid("there is nothing of that kind to save".to_owned());
    match purpose {
        Purpose::SavePreset => preset.save(path),
        Purpose::SaveRecording => report.ok_or_else(gone)?.save(path),
        Purpose::SaveArray => report.and_then(Report::output).ok_or_else(gone)?.save(path),
        Purpose::Open => Err(gone()),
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

/// Moves the other settings out of the way of the one that was just changed.
fn reconciled(old: &RunSpec, mut new: RunSpec) -> RunSpec {
    if !new.algorithm.runs_on(new.backend) {
        match (new.algorithm == old.algorithm, new.algorithm.is_scan()) {
            (true, true) => new.algorithm = Algorithm::HierarchicalScan,
            (true, false) => new.algorithm = Algorithm::RangeReduce,
            (false, _) => new.backend = Backend::Cpu,
        }
    }
    if (new.algorithm, new.backend) != (old.algorithm, old.backend) {
        // A chunk counts other things in another pattern, and a team has other limits.
        (new.chunk, new.team_size) = (None, None);
    }
    let needs_threads = new.schedule == Schedule::Rayon;
    if needs_threads && new.clock == old.clock {
        new.clock = Clock::Measured;
    }
    new
}
