//! The Learn workspace: going through a lesson or a lab.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::explore::Explore;
use super::playback::Move;
use super::progress::Progress;
use super::viewer::{Look, Runs, Viewer};
use crate::Control;
use crate::course::{Staged, Staging};
use crate::replay::Subject;
use crate::spec::{Backend, Moment, Preset, RunSpec, Step, run_after};

/// Stands for the answer to a lab's question that was revealed, which earns no point.
pub(super) const REVEALED: &str = "(revealed)";

#[derive(Clone, Debug, PartialEq)]
pub enum LearnAction {
    Step(usize),
    /// This many steps on. In a presentation, one step on first reveals an answer that is awaited.
    Turn(isize),
    Predict(String),
    /// Shows the answer, with no prediction.
    Reveal,
    Hint,
    /// Goes back to the step's own settings, or to the last that met its goal.
    Reset {
        to_solution: bool,
    },
    /// Forgets the answers, and goes to the first step.
    Restart,
    ShowSettings(bool),
    Finish,
    Leave,
}

#[derive(Clone, Default)]
pub struct Learn {
    /// With none, the workspace lists the lessons.
    pub lesson: Option<Lesson>,
    /// The lesson's file, while the host looks out for changes to it.
    pub(super) watched: Option<(PathBuf, Arc<Control>)>,
    /// Once the host has been asked to try the lesson's steps.
    pub(super) check: Option<Arc<Control>>,
    /// The file that a step was last added to.
    pub(super) written: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Lesson {
    pub source: Preset,
    /// None for one that is built in.
    pub path: Option<PathBuf>,
    pub progress: Progress,
    /// The step's own settings.
    pub start: RunSpec,
    /// Whether the run on show, and `staged`, are this step's.
    pub is_ready: bool,
    pub staged: Staged,
    pub shows_settings: bool,
    /// What its author should mend.
    pub problems: Vec<String>,
    /// The steps whose answers were shown with no prediction.
    pub(super) revealed: BTreeSet<usize>,
}

impl Lesson {
    pub fn new(source: Preset, path: Option<PathBuf>, progress: Progress) -> Self {
        Self {
            progress: Progress { at: progress.at.min(source.steps.len() - 1), ..progress },
            start: source.run.clone(),
            source,
            path,
            is_ready: false,
            staged: Staged::default(),
            shows_settings: false,
            problems: Vec::new(),
            revealed: BTreeSet::new(),
        }
    }

    /// Of the step on show, from 0.
    pub fn number(&self) -> usize {
        self.progress.at
    }

    pub fn step(&self) -> &Step {
        &self.source.steps[self.number()]
    }

    pub fn is_lab(&self) -> bool {
        self.source.is_lab()
    }

    /// What the run says to the step's question, unless it has no answer.
    pub fn answer(&self) -> Option<&str> {
        self.staged.answer.as_deref().filter(|_| self.is_ready)
    }

    pub fn prediction(&self) -> Option<&str> {
        self.progress.attempt(self.number())?.answer.as_deref().filter(|answer| *answer != REVEALED)
    }

    fn is_answered(&self) -> bool {
        self.progress.attempt(self.number()).is_some_and(|attempt| attempt.answer.is_some())
            || self.revealed.contains(&self.number())
    }

    pub fn awaits_prediction(&self) -> bool {
        self.answer().is_some() && !self.is_answered()
    }

    /// A hidden fault, or a program's loop, is found by looking.
    pub fn hides_run(&self) -> bool {
        self.awaits_prediction() && self.step().hide.is_none() && self.step().program.is_none()
    }

    /// Whether the step was written for the measured clock.
    pub fn times_real_threads(&self) -> bool {
        let steps = self.source.steps[..=self.number()].iter();
        let run = steps.fold(self.source.run.clone(), |run, step| step.change.applied_to(run));
        run.backend == Backend::Cpu
            && !run.is_simulated()
            && self.step().goal.is_none()
            && self.step().program.is_none()
    }

    pub fn hides_fault(&self) -> bool {
        self.step().hide.is_some() && !self.is_answered()
    }

    /// How many of the step's hints have been asked for.
    pub fn hints(&self) -> usize {
        self.progress.attempt(self.number()).map_or(0, |attempt| attempt.hints)
    }

    /// Whether the step at `index` has had its goal met, or its question answered.
    pub fn is_done(&self, index: usize) -> bool {
        let is_answered = self.progress.attempt(index).is_some_and(|attempt| attempt.answer.is_some());
        self.progress.solution(index).is_some() || is_answered
    }

    pub(super) fn forget_answer(&mut self, index: usize) {
        self.revealed.remove(&index);
        self.progress.change(index, |attempt| attempt.answer = None);
    }

    pub(super) fn staging(&self, spec: &RunSpec, is_on_show: bool) -> Staging {
        Staging {
            step: self.step().clone(),
            is_as_written: is_on_show && *spec == self.start,
            reveals: self.is_answered(),
        }
    }

    /// Returns whether there is such a step, which must then be run.
    pub fn go_to(&mut self, number: usize, explore: &mut Explore, viewer: &mut Viewer) -> bool {
        let Some(steps @ [.., step]) = self.source.steps.get(..=number) else { return false };
        self.shows_settings = step.goal.is_some() || (self.shows_settings && self.step().goal.is_none());
        (self.start, self.progress.at, self.is_ready) = (run_after(&self.source.run, steps), number, false);
        (viewer.slice, viewer.view, viewer.memory) = (0, step.view, step.memory);
        (explore.beside, explore.own_code, explore.left) = (step.beside, false, None);
        (explore.is_sliding, explore.is_typing) = (false, false);
        explore.settings.reset_to(Preset::new(&self.source.title, self.start.clone()));
        if let Some(attempt) = self.progress.attempt(number).filter(|_| step.goal.is_some()) {
            explore.settings.preset.run = attempt.settings.applied_to(self.start.clone());
        }
        true
    }

    /// Puts the playhead where the step wants it, or at the start until a prediction has been made.
    pub fn present(&self, explore: &Explore, viewer: &mut Viewer) {
        match explore.report.as_ref().and_then(|report| report.trace.as_ref()).filter(|_| self.hides_run()) {
            Some(trace) => {
                viewer.select(None);
                viewer.playback.apply(trace, Move::Seek(0.0));
            }
            None => present(self.step(), explore, viewer),
        }
    }
}

/// Puts the playhead where `step` wants it, and lights what it names.
pub fn present(step: &Step, explore: &Explore, viewer: &mut Viewer) {
    let report = explore.report.as_deref();
    let Some(trace) = report.and_then(|report| report.trace.as_ref()) else { return };
    let runs = Runs { report, played: explore.longest(None).map(AsRef::as_ref) };
    // The end of a hidden fault's run, or of a program's launch, is where there is most to read.
    let is_read = step.hide.is_some() || step.program.is_some();
    viewer.go_to(if step.at == Moment::Play && is_read { Moment::End } else { step.at }, runs);
    viewer.playback.playing |= step.at == Moment::Play && !is_read;
    if step.at == Moment::Fault {
        viewer.look(Look::GoToFault, runs);
    }
    let lit = step.light.and_then(|output| match &trace.network {
        Some(network) => network.circuit.outputs.get(output as usize).copied().map(Subject::Node),
        None => trace.levels.first().filter(|level| output < level.entries).map(|_| Subject::Entry {
            level: 0,
            entry: output,
            is_prefix: true,
        }),
    });
    if lit.is_some() {
        viewer.look(Look::Follow(lit), runs);
    }
}
