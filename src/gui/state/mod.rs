//! All that the window knows, and how actions change it.

mod action;
mod files;
mod learning;
mod looking;
mod reconcile;
mod tuning;

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui;

pub use action::{Action, File, Look, Workspace};
pub use files::{Dialog, Opened, Prompt, Purpose, Table};
pub use learning::{Learn, Lesson};
pub use tuning::{Chart, Tune, Tuning};

use super::history::History;
use super::jobs::{FileNews, Jobs, News, Ran, Request};
use super::memory::{Memory, Work};
use super::playback::{Move, Playback};
use crate::Control;
use crate::replay::{Provenance, SpanId, Subject, activity, time_of};
use crate::run::{Document, Report};
use crate::spec::{Algorithm, Moment, Preset, RunSpec, View};
use crate::trace::Trace;
use crate::tune::{Diagnosis, Sweep};

const ACTIVITY_SLICES: usize = 2048;

#[derive(Clone)]
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone)]
pub struct State {
    pub workspace: Workspace,
    pub preset: Preset,
    /// The settings as they were opened or last saved.
    baseline: RunSpec,
    /// The number columns of the table in use.
    pub columns: Vec<String>,
    /// Whether the run on show is of someone's own code, and so has no settings.
    pub foreign: bool,
    pub report: Option<Arc<Report>>,
    /// The network to run on the same inputs, and its run.
    pub beside: Option<Algorithm>,
    pub beside_report: Option<Arc<Report>>,
    /// The run that the Compare workspace holds still.
    pub pinned: Option<Arc<Report>>,
    pub running: Option<Arc<Control>>,
    pub exporting: Option<Arc<Control>>,
    pub diagnosis: Option<Diagnosis>,
    pub tuning: Tuning,
    pub lesson: Option<Lesson>,
    pub playback: Playback,
    /// How busy the workers were in each equal slice of the run.
    pub activity: Vec<f32>,
    pub hovered: Option<SpanId>,
    pub selected: Option<SpanId>,
    pub followed: Option<(Subject, Provenance)>,
    pub slice: u64,
    /// The view last chosen, among tabs or for presenting.
    pub view: View,
    pub presenting: bool,
    /// False in a picture, which has no use for controls inside its views.
    pub is_live: bool,
    pub message: Option<Message>,
    /// A complaint that must outlast the first run's clearing of the message.
    pub notice: Option<String>,
    pub dialog: Option<Dialog>,
    pub memory: Memory,
    /// Where the last sweep is kept for the next start.
    pub home: Option<PathBuf>,
    /// What was opened, while the user decides about unsaved changes.
    waiting: Option<Opened>,
    history: History<Settings>,
    jobs: Jobs,
}

/// What undo brings back: the preset, its baseline and its columns.
type Settings = (Preset, RunSpec, Vec<String>);

impl State {
    /// A window that has run nothing yet.
    pub fn new(jobs: Jobs, memory: Memory) -> Self {
        let preset = Document::first_preset();
        Self {
            workspace: Workspace::default(),
            baseline: preset.run.clone(),
            preset,
            columns: Vec::new(),
            foreign: false,
            report: None,
            beside: None,
            beside_report: None,
            pinned: None,
            running: None,
            exporting: None,
            diagnosis: None,
            tuning: Tuning::default(),
            lesson: None,
            playback: Playback::default(),
            activity: Vec::new(),
            hovered: None,
            selected: None,
            followed: None,
            slice: 0,
            view: View::Window,
            presenting: false,
            is_live: true,
            message: None,
            notice: None,
            dialog: None,
            memory,
            home: None,
            waiting: None,
            history: History::new(),
            jobs,
        }
    }

    /// Opens `file`, or else goes on from where the window was last closed.
    pub fn begin(&mut self, file: Option<PathBuf>) {
        if let Some(last) = self.home.as_ref().map(|home| home.join(tuning::LAST_SWEEP)) {
            self.jobs.aside(move || {
                Ok(Sweep::open(last)
                    .map_or(FileNews::Nothing, |sweep| FileNews::Sweep(Box::new(sweep), None)))
            });
        }
        match (file, self.memory.work.take()) {
            (Some(path), work) => {
                match work {
                    Some(work) if work.is_unsaved() => self.memory.put_aside(work),
                    // These stay if the file cannot be opened.
                    Some(work) => {
                        (self.preset, self.baseline, self.columns) =
                            (work.preset, work.baseline, work.columns)
                    }
                    None => {}
                }
                self.on_file(File::Open(path));
            }
            (None, Some(work)) => self.resume(work),
            (None, None) => self.run(),
        }
    }

    fn resume(&mut self, work: Work) {
        (self.preset, self.baseline, self.columns) = (work.preset, work.baseline, work.columns);
        (self.foreign, self.lesson, self.workspace) = (false, None, Workspace::Explore);
        self.run();
    }

    /// What the next start should know.
    pub fn to_remember(&self) -> Memory {
        let (preset, baseline, columns) = self.settings();
        let is_own = !self.foreign && (self.lesson.is_none() || self.is_edited());
        Memory { work: is_own.then_some(Work { preset, baseline, columns }), ..self.memory.clone() }
    }

    pub fn trace(&self) -> Option<&Trace> {
        self.report.as_ref()?.trace.as_ref()
    }

    /// The run that the playhead moves through: of two on show, the longer.
    pub fn played(&self) -> Option<&Arc<Report>> {
        let pinned = self.pinned.iter().filter(|_| self.workspace == Workspace::Compare);
        pinned
            .chain(&self.beside_report)
            .chain(&self.report)
            .filter(|report| report.trace.is_some())
            .max_by_key(|report| report.trace.as_ref().map(|trace| trace.end))
    }

    /// Whether the playhead moves, and can be seen to.
    pub fn is_playing(&self) -> bool {
        let shows_run = self.workspace != Workspace::Tune
            && (self.workspace != Workspace::Learn || self.lesson.is_some());
        self.playback.playing && shows_run
    }

    /// A pointer that rests on something sends the same action with every frame.
    pub fn needs_frame_after(&self, action: &Action) -> bool {
        match action {
            Action::Look(Look::Hover(_)) => false,
            Action::Tune(Tune::Point(cell)) => self.tuning.pointed != Some(*cell),
            _ => true,
        }
    }

    /// Whether the background has progress to show. A sweep sends its own, and must not be disturbed.
    pub fn is_busy(&self) -> bool {
        (self.running.is_some() && self.tuning.running.is_none()) || self.exporting.is_some()
    }

    /// Pauses at `moment` of the run, whose end is that of the longer of two.
    pub fn go_to(&mut self, moment: Moment) {
        let report = if matches!(moment, Moment::End | Moment::Share(_)) {
            self.played()
        } else {
            self.report.as_ref()
        };
        let time = report.map_or(0, |report| time_of(moment, report));
        self.apply(Action::Play(Move::Seek(time as f64)));
    }

    pub fn is_edited(&self) -> bool {
        self.preset.run != self.baseline
    }

    /// Takes in what the background has finished, and moves the playhead on.
    pub fn advance(&mut self, seconds: f32) {
        while let Ok(news) = self.jobs.news.try_recv() {
            match news {
                // A run that was replaced or cancelled may still finish.
                News::Ran { control, outcome } => {
                    if self.running.take_if(|current| Arc::ptr_eq(current, &control)).is_some() {
                        self.hear_of_run(outcome);
                    }
                }
                News::Swept { sweep, is_over } => self.hear_of_sweep(sweep, is_over),
                News::File(news) => self.hear_of_file(news),
            }
        }
        self.play_for(seconds);
    }

    pub fn play_for(&mut self, seconds: f32) {
        if let Some(report) = self.played().cloned().filter(|_| self.is_playing()) {
            self.playback.advance(&report, seconds.into());
        }
    }

    /// Applies one frame's actions. A hover lasts only as long as it is renewed.
    pub fn apply_all(&mut self, actions: Vec<Action>, context: &egui::Context) {
        let hovered = self.hovered.take();
        actions.into_iter().for_each(|action| self.apply(action));
        if hovered != self.hovered {
            context.request_repaint();
        }
    }

    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Edit(spec) => self.edit(reconcile::reconciled(&self.preset.run, *spec)),
            Action::Beside(network) => {
                self.beside = network;
                self.run();
            }
            Action::Undo => self.travel(History::undo),
            Action::Redo => self.travel(History::redo),
            Action::Run => self.run(),
            Action::Cancel => {
                let export = self.exporting.take().inspect(|control| control.cancel());
                let sweep = self.tuning.running.iter().inspect(|control| control.cancel()).count();
                if self.cancel() || export.is_some() || sweep > 0 {
                    self.inform("Cancelled.".to_owned());
                } else {
                    self.presenting = false;
                }
            }
            Action::Play(wanted) => {
                if let Some(trace) = self
                    .played()
                    .cloned()
                    .filter(|_| !self.is_veiled())
                    .as_ref()
                    .and_then(|report| report.trace.as_ref())
                {
                    self.playback.apply(trace, wanted);
                }
            }
            Action::Look(look) => self.on_look(look),
            Action::File(action) => self.on_file(action),
            Action::Learn(action) => self.on_learn(action),
            Action::Tune(action) => self.on_tune(action),
            Action::Inform(text) => self.inform(text),
            Action::Enter(workspace) => self.enter(workspace),
            Action::Pin => {
                self.pinned = self.report.clone();
                self.enter(Workspace::Compare);
                self.rewind();
            }
            Action::Present(presenting) => self.presenting = presenting,
            Action::Gallery(search) => self.dialog = Some(Dialog::Gallery(search)),
            Action::Help => self.dialog = Some(Dialog::Help),
            Action::CloseDialog => (self.dialog, self.waiting) = (None, None),
            Action::Complain(text) => self.complain(text),
            Action::Dismiss => self.message = None,
            Action::ToggleTheme => self.memory.is_light = !self.memory.is_light,
        }
    }

    fn enter(&mut self, workspace: Workspace) {
        let before = self.played().cloned();
        self.workspace = workspace;
        if workspace == Workspace::Compare && self.pinned.is_none() {
            self.pinned = self.report.clone();
        }
        if before.as_ref().map(Arc::as_ptr) != self.played().map(Arc::as_ptr) {
            self.rewind();
        }
        if self.is_veiled() {
            self.stage_step();
        }
    }

    fn edit(&mut self, spec: RunSpec) {
        if !self.foreign {
            // Elsewhere, the run has become the user's own.
            self.lesson.take_if(|_| self.workspace != Workspace::Learn);
            self.history.remember(self.settings());
            self.preset.run = spec;
            self.run();
        }
    }

    fn settings(&self) -> Settings {
        (self.preset.clone(), self.baseline.clone(), self.columns.clone())
    }

    fn travel(&mut self, step: fn(&mut History<Settings>, Settings) -> Option<Settings>) {
        let current = self.settings();
        if let Some(settings) = step(&mut self.history, current) {
            // Undoing past the start of a lesson's step leaves the lesson.
            self.lesson.take_if(|_| settings.1 != self.baseline);
            ((self.preset, self.baseline, self.columns), self.foreign) = (settings, false);
            self.run();
        }
    }

    pub fn request(&self) -> Request {
        let spec = self.preset.run.clone();
        let beside = self.beside.filter(|beside| spec.algorithm.is_network() && *beside != spec.algorithm);
        Request { spec, beside, may_use_cpu: self.lesson.is_some() }
    }

    fn run(&mut self) {
        if !self.foreign {
            self.cancel();
            self.running = Some(self.jobs.run(self.request()));
        }
    }

    /// Whether there was a run to cancel.
    fn cancel(&mut self) -> bool {
        self.running.take().inspect(|control| control.cancel()).is_some()
    }

    fn inform(&mut self, text: String) {
        self.message = Some(Message { text, is_error: false });
    }

    pub fn complain(&mut self, text: String) {
        self.message = Some(Message { text, is_error: true });
    }

    pub fn hear_of_run(&mut self, outcome: crate::Result<Box<Ran>>) {
        self.running = None;
        match outcome {
            Ok(ran) => {
                let Ran { report, beside, used_cpu } = *ran;
                self.show(Report { title: self.preset.title.clone(), ..report }, beside);
                self.lesson
                    .iter_mut()
                    .for_each(|lesson| (lesson.used_cpu, lesson.is_ready) = (used_cpu, true));
                self.stage_step();
            }
            Err(error) => {
                let kept = if self.report.is_some() { " The last good run is still shown." } else { "" };
                self.complain(format!("Cannot run: {error}.{kept}"));
            }
        }
    }

    fn show(&mut self, report: Report, beside: Option<Report>) {
        self.diagnosis = Diagnosis::of(&report);
        (self.report, self.beside_report) = (Some(Arc::new(report)), beside.map(Arc::new));
        self.message = self.notice.take().map(|text| Message { text, is_error: true });
        (self.hovered, self.selected, self.followed) = (None, None, None);
        self.rewind();
    }

    fn rewind(&mut self) {
        let played = self.played().cloned();
        let trace = played.as_ref().and_then(|report| report.trace.as_ref());
        self.playback.start(trace);
        self.activity = trace.map(|trace| activity(trace, ACTIVITY_SLICES)).unwrap_or_default();
    }
}
