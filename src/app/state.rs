//! The workspaces side by side, and what must be known or done across them.

use std::path::Path;
use std::sync::Arc;

use super::action::Workspace;
use super::compare::Compare;
use super::dialog::{Dialog, Prompt, Purpose};
use super::editor::Editor;
use super::effect::{Effect, Opened};
use super::explore::Explore;
use super::folders::Folders;
use super::launches::Launches;
use super::learn::{Learn, Lesson, present};
use super::notice::{Notice, with_window_names};
use super::overview::Overview;
use super::preferences::Preferences;
use super::program::Program;
use super::sliders::Sliders;
use super::tune::Tune;
use super::viewer::{Runs, Viewer};
use super::views;
use crate::course::{Request, RunOutput, Staging, StandIn};
use crate::format::Loop;
use crate::op::own::PART;
use crate::program::{Tuned, TunedLoop};
use crate::run::Report;
use crate::spec::{Backend, Clock, Goal, Moment, Preset, RunSpec, Setting, Step, View};
use crate::trace::Trace;
use crate::tune::Sweep;
use crate::{Control, Error, Result};

#[derive(Clone, Default)]
pub struct State {
    pub workspace: Workspace,
    pub explore: Explore,
    pub sliders: Sliders,
    pub editor: Editor,
    pub program: Program,
    pub tune: Tune,
    pub compare: Compare,
    pub learn: Learn,
    pub viewer: Viewer,
    pub presenting: bool,
    /// A picture has no use for controls inside its views.
    pub is_picture: bool,
    pub notice: Option<Notice>,
    pub dialog: Option<Dialog>,
    /// The step of the tour that is on show.
    pub tour: Option<usize>,
    pub exporting: Option<Arc<Control>>,
    pub preferences: Preferences,
    pub folders: Folders,
    /// Takes the place of the notice when the next run clears that.
    pub(super) next_notice: Option<Notice>,
    /// What was opened, while the user decides about unsaved changes.
    pub(super) waiting: Option<Opened>,
    /// Where a link wants the playhead, once its run has ended.
    pub(super) linked: Option<Step>,
    /// What the host was last asked to keep.
    pub(super) kept: Preferences,
}

impl State {
    pub fn preset(&self) -> &Preset {
        &self.explore.settings.preset
    }

    pub fn spec(&self) -> &RunSpec {
        self.explore.spec()
    }

    pub fn is_edited(&self) -> bool {
        self.explore.settings.is_edited()
    }

    pub fn report(&self) -> Option<&Report> {
        self.explore.report.as_deref()
    }

    pub fn trace(&self) -> Option<&Trace> {
        self.report()?.trace.as_ref()
    }

    /// The run that a slider left, to draw behind the one on show. Compare has its own second run.
    pub fn outline(&self) -> Option<&Trace> {
        let trace =
            self.explore.outline().filter(|_| self.workspace != Workspace::Compare)?.trace.as_ref()?;
        (!trace.ordered_only).then_some(trace)
    }

    /// The run that the playhead moves through: of two on show, the longer.
    pub fn played(&self) -> Option<&Arc<Report>> {
        self.explore.longest(self.compare.kept.as_ref().filter(|_| self.workspace == Workspace::Compare))
    }

    /// Whether the workspace has a run in view, and so a transport.
    pub fn shows_run(&self) -> bool {
        match self.workspace {
            Workspace::Explore | Workspace::Compare => true,
            Workspace::Program => self.overview().is_some(),
            Workspace::Tune => false,
            Workspace::Learn => self.learn.lesson.is_some() && !self.reads_sweep(),
        }
    }

    /// Whether the playhead moves, and can be seen to.
    pub fn is_playing(&self) -> bool {
        self.viewer.playback.playing && self.shows_run()
    }

    /// Whether the host has progress to show. A sweep sends its own, and must not be disturbed.
    pub fn is_busy(&self) -> bool {
        (self.explore.running.is_some() && self.tune.running.is_none()) || self.exporting.is_some()
    }

    /// The recording that the run on show is a launch of.
    pub fn overview(&self) -> Option<&Overview> {
        let launches = self.explore.launches.as_ref()?;
        self.program.last.as_deref().filter(|last| last.recording.is(&launches.recording))
    }

    /// The chosen launch's loop, and its position.
    pub fn chosen_loop(&self) -> Option<(usize, &Loop)> {
        let recording = &self.overview()?.recording;
        let at = recording.summary(self.explore.launches.as_ref()?.chosen).site;
        Some((at, &recording.outline().loops[at]))
    }

    /// Tuning's results, while they are of the build on show.
    pub fn tuned(&self) -> Option<&Tuned> {
        let (tuned, shown) = (self.program.tuned.as_deref()?, &self.overview()?.recording);
        self.program.tuned_from.iter().chain(&tuned.best_run).any(|own| own.is(shown)).then_some(tuned)
    }

    pub fn tuned_loop(&self) -> Option<&TunedLoop> {
        self.tuned()?.of(self.chosen_loop()?.1)
    }

    /// The lesson, while it is the workspace.
    pub fn learning(&self) -> Option<&Lesson> {
        self.learn.lesson.as_ref().filter(|_| self.workspace == Workspace::Learn)
    }

    /// That of the step on show.
    pub fn goal(&self) -> Option<&Goal> {
        self.learning()?.step().goal.as_ref()
    }

    pub fn is_locked(&self, setting: Setting) -> bool {
        (crate::host::IS_PAGE && setting == Setting::Clock)
            || self.learning().is_some_and(|lesson| lesson.step().locks(setting))
    }

    /// Whether the step on show is of a recorded program.
    pub fn reads_program(&self) -> bool {
        self.learning().is_some_and(|lesson| lesson.is_ready && lesson.staged.program.is_some())
    }

    /// Whether the step's sweep is on show, in place of its run.
    pub fn reads_sweep(&self) -> bool {
        self.viewer.view == View::Sweep && self.lessons_sweep().is_some()
    }

    pub fn lessons_sweep(&self) -> Option<&Sweep> {
        self.learning().filter(|lesson| lesson.is_ready && !lesson.hides_run())?.staged.sweep.as_deref()
    }

    /// Whether the run on show is still the last step's.
    pub fn awaits_step(&self) -> bool {
        self.explore.running.is_some() && self.learning().is_some_and(|lesson| !lesson.is_ready)
    }

    /// Whether the run is kept from view until a prediction has been made, in whichever workspace.
    pub fn hides_run(&self) -> bool {
        self.learn.lesson.as_ref().is_some_and(Lesson::hides_run)
    }

    /// Whether the run has a fault that a student has yet to name.
    pub fn hides_fault(&self) -> bool {
        self.learn.lesson.as_ref().is_some_and(Lesson::hides_fault)
    }

    /// The views of the run on show, from the top of the window down.
    pub fn run_views(&self) -> Vec<View> {
        self.report().map(views::suited_to).unwrap_or_default()
    }

    /// All that a picture can be made of.
    pub fn offered_views(&self) -> Vec<View> {
        let sweep = self.sweep().map(|_| View::Sweep);
        let pair = (self.workspace == Workspace::Compare && self.trace().is_some()).then_some(View::Compare);
        let operator = self.operator().map(|_| View::Operator);
        // Once a hidden fault has been shown, the run names it.
        let can_be_asked =
            |own: &&Lesson| own.answer().is_some() && (own.awaits_prediction() || own.step().hide.is_none());
        let question = self.learning().filter(can_be_asked).map(|_| View::Question);
        let others = [operator, sweep, pair, question].into_iter().flatten();
        [View::Window].into_iter().chain(self.run_views()).chain(others).collect()
    }

    /// The text of the user's own operator, if that is in use.
    pub fn operator(&self) -> Option<&str> {
        self.spec().kernel.as_deref().filter(|_| !self.explore.own_code)
    }

    /// The sweep on show: one of these settings, or one that the user has asked to see.
    pub fn sweep(&self) -> Option<&Sweep> {
        if self.learning().is_some() {
            return self.lessons_sweep();
        }
        let is_wanted = self.tune.is_asked_for || self.tune.running.is_some();
        self.tune.sweep.as_deref().filter(|_| is_wanted || self.tune.belongs_to(&self.explore))
    }

    /// The sweep on show, if it is of other settings than the window's.
    pub fn foreign_sweep(&self) -> Option<&Sweep> {
        let is_foreign = self.workspace == Workspace::Tune
            && self.tune.running.is_none()
            && !self.tune.belongs_to(&self.explore);
        self.sweep().filter(|_| is_foreign)
    }

    /// The one view to present or export: the last chosen, or else the most telling.
    pub fn main_view(&self) -> View {
        let chosen = match self.workspace {
            Workspace::Explore | Workspace::Learn => self.viewer.view,
            Workspace::Tune => View::Sweep,
            Workspace::Compare if self.trace().is_some() => View::Compare,
            Workspace::Program | Workspace::Compare => return View::Window,
        };
        let offered = self.offered_views();
        let mut wanted =
            [chosen, View::Network, View::Levels].into_iter().chain(View::PATTERNS).chain([View::Timeline]);
        wanted.find(|view| *view != View::Window && offered.contains(view)).unwrap_or(View::Window)
    }

    pub fn can(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Open => true,
            Purpose::OpenCosts | Purpose::OpenVector | Purpose::SavePreset => !self.explore.own_code,
            Purpose::SaveRecording | Purpose::SavePerfetto | Purpose::SaveArray if self.hides_run() => false,
            Purpose::AddStep => !self.explore.own_code && self.report().is_some(),
            Purpose::SaveHandIn => self.learn.lesson.as_ref().is_some_and(|lesson| {
                lesson.source.steps.iter().any(|step| step.ask.is_some() || step.goal.is_some())
            }),
            Purpose::SaveRecording => self.trace().is_some() || self.explore.listed_launches().is_some(),
            Purpose::SaveOperator => self.operator().is_some(),
            Purpose::SavePerfetto => self.trace().is_some(),
            Purpose::SaveArray => self.report().is_some_and(|report| report.output.is_some()),
            Purpose::SavePicture => self.exporting.is_none(),
            Purpose::SaveBest => {
                self.tune.sweep.as_ref().is_some_and(|sweep| sweep.best.is_some() && !sweep.own_code)
            }
            Purpose::SaveSweep | Purpose::SaveTable => self.tune.sweep.is_some(),
        }
    }

    /// What running the settings would ask of the host.
    pub fn request(&self) -> Request {
        self.explore.request(self.staging())
    }

    fn staging(&self) -> Option<Staging> {
        Some(self.learn.lesson.as_ref()?.staging(self.spec(), self.workspace == Workspace::Learn))
    }

    /// Goes back to before the step's question was answered, for a slide.
    pub fn unanswer(&mut self) {
        self.learn.lesson.iter_mut().for_each(|lesson| lesson.forget_answer(lesson.number()));
        self.present_step();
    }

    /// The same state, without what is passing.
    pub fn into_picture(mut self) -> Self {
        (self.viewer.hovered, self.explore.running) = (None, None);
        Self { is_picture: true, dialog: None, tour: None, notice: None, exporting: None, ..self }
    }

    pub fn play_for(&mut self, seconds: f32) {
        if let Some(report) = self.played().cloned().filter(|_| self.is_playing()) {
            self.viewer.playback.advance(&report, seconds.into());
        }
    }

    pub fn go_to(&mut self, moment: Moment) {
        self.with_viewer(|viewer, runs| viewer.go_to(moment, runs));
    }

    pub fn finish_run(&mut self, outcome: Result<Box<RunOutput>>) {
        (self.explore.running, self.explore.is_unfinished) = (None, false);
        let (was_sliding, linked) = (std::mem::take(&mut self.explore.is_sliding), self.linked.take());
        (self.explore.was_run_here, self.editor.mistake) = (true, None);
        match outcome.map(|output| *output) {
            Ok(RunOutput { report, beside, staged }) => {
                if let Some((lesson, staged)) = self.learn.lesson.as_mut().zip(staged) {
                    if staged.meets_goal() {
                        lesson.progress.solve(lesson.number());
                    }
                    let program = staged.program.clone();
                    self.explore.launches = program.map(|(recording, index)| Launches::new(recording, index));
                    self.explore.own_code = staged.program.is_some();
                    // This machine's times must not stand beside a card's as if they were its own.
                    self.explore.was_run_here =
                        staged.stand_in != Some(StandIn::Card) && !self.explore.own_code;
                    (lesson.staged, lesson.is_ready) = (staged, true);
                }
                self.show(Some(Report { title: self.preset().title.clone(), ..report }), beside);
                self.present_step();
                linked.iter().for_each(|shown| present(shown, &self.explore, &mut self.viewer));
                // A drag is judged by whole runs.
                if was_sliding {
                    self.go_to(Moment::End);
                }
            }
            Err(error) => {
                self.sliders.seeking = None;
                // The goal's figures are of the last good run.
                self.learn.lesson.iter_mut().flat_map(|lesson| &mut lesson.staged.checks).for_each(|check| {
                    (check.got, check.is_met) = ("no run".to_owned(), false);
                });
                if let Error::Shader { part: PART, line, message } = &error {
                    self.editor.mistake =
                        Some((*line, message.lines().next().unwrap_or_default().to_owned()));
                    // The editor says it. A notice would move the text from under the cursor.
                    if self.explore.is_typing {
                        return;
                    }
                }
                let kept = if self.report().is_some() { " The last good run is still shown." } else { "" };
                self.notice = Some(Notice::error(format!("Cannot run: {error}.{kept}")));
            }
        }
    }

    /// Whether the settings are the user's, and not a lesson's or a recording's of other code.
    pub(super) fn has_own_settings(&self) -> bool {
        // A goal's settings are kept with the lesson's progress.
        let is_own = |lesson: &Lesson| self.is_edited() && lesson.step().goal.is_none();
        !self.explore.own_code && self.learn.lesson.as_ref().is_none_or(is_own)
    }

    pub(super) fn with_viewer(&mut self, change: impl FnOnce(&mut Viewer, Runs)) {
        let played = self.played().filter(|_| !self.hides_run()).cloned();
        change(&mut self.viewer, Runs { report: self.explore.report.as_deref(), played: played.as_deref() });
    }

    pub(super) fn enter(&mut self, workspace: Workspace) {
        let before = self.played().map(Arc::as_ptr);
        self.workspace = workspace;
        if workspace == Workspace::Compare {
            self.compare.enter(&self.explore);
        }
        if before != self.played().map(Arc::as_ptr) {
            self.rewind();
        }
        if self.hides_run() {
            self.present_step();
        }
    }

    #[must_use]
    pub(super) fn run(&mut self) -> Option<Effect> {
        // A page has no threads to time.
        let settings = &mut self.explore.settings;
        for run in [&mut settings.preset.run, &mut settings.baseline] {
            if crate::host::IS_PAGE && run.backend == Backend::Cpu {
                run.clock = Clock::Simulated;
            }
        }
        if let Some(lesson) = &self.learn.lesson {
            let run = &mut self.explore.settings.preset.run;
            let broken = lesson.step().enforce_locks(&lesson.start, run);
            *run = lesson.step().as_judged(run.clone());
            let names = Vec::from_iter(broken.iter().map(|setting| format!("“{}”", setting.title())));
            if !names.is_empty() {
                self.next_notice = Some(Notice::info(format!("This step locks {}.", names.join(" and "))));
            }
        }
        self.explore.run(self.staging())
    }

    /// Outside the Learn workspace, an edit makes a lesson's run the user's own.
    #[must_use]
    pub(super) fn run_edited(&mut self) -> Option<Effect> {
        let left = self.learn.lesson.take_if(|_| self.workspace != Workspace::Learn);
        if left.is_some_and(|lesson| lesson.is_lab()) {
            self.next_notice =
                Some(Notice::info("That change has left the lab. Your progress in it is kept."));
        }
        self.tune.is_asked_for = false;
        self.run()
    }

    pub(super) fn show(&mut self, report: Option<Report>, beside: Option<Report>) {
        if self.trace().is_some_and(|trace| trace.units().is_some() && trace.network.is_none()) {
            self.viewer.slice = 0;
        }
        if self.report().map(Report::algorithm) != report.as_ref().map(Report::algorithm) {
            self.viewer.playback.breakpoints.lines = Default::default();
        }
        self.viewer.turn_to_last_unit(report.as_ref());
        self.explore.show(report, beside);
        self.notice = self.next_notice.take();
        self.viewer.hovered = None;
        self.viewer.select(None);
        self.rewind();
    }

    pub(super) fn rewind(&mut self) {
        let played = self.played().cloned();
        self.viewer.rewind(played.as_deref());
        if let Some(outline) = self.outline() {
            self.viewer.playback.make_room_for(outline.end);
        }
    }

    pub(super) fn present_step(&mut self) {
        let is_on_show = |lesson: &&Lesson| self.workspace == Workspace::Learn || lesson.hides_run();
        if let Some(lesson) = self.learn.lesson.as_ref().filter(is_on_show) {
            lesson.present(&self.explore, &mut self.viewer);
        }
    }

    pub(super) fn note_file(&mut self, path: &Path, preset: Option<&Preset>) {
        self.preferences.note_file(self.folders.absolute(path), preset);
    }

    pub(super) fn prompt(&mut self) -> Option<&mut Prompt> {
        if let Some(Dialog::Path(prompt)) = &mut self.dialog { Some(prompt) } else { None }
    }

    /// Says something in the prompt for a path, if that is open.
    pub(super) fn hint(&mut self, hint: impl ToString) {
        if let Some(prompt) = self.prompt() {
            prompt.hint = Some(with_window_names(hint));
        }
    }
}
