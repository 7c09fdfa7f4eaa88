//! The Learn workspace: going through a lesson.

use super::explore::Explore;
use super::playback::Move;
use super::preferences::Preferences;
use super::viewer::{Look, Runs, Viewer};
use crate::replay::Subject;
use crate::spec::{Moment, Preset, Question, Step, run_after};

#[derive(Clone, Debug, PartialEq)]
pub enum LearnAction {
    Step(usize),
    /// This many steps on.
    Turn(isize),
    Predict(String),
    ShowSettings(bool),
    Finish,
    Leave,
}

/// What a [`LearnAction`] leaves for the rest of the window to do.
pub enum Next {
    Run,
    /// [Presents](Lesson::present) the run that is already there.
    Present,
}

#[derive(Clone, Default)]
pub struct Learn {
    /// With none, the workspace lists the lessons.
    pub lesson: Option<Lesson>,
}

#[derive(Clone)]
pub struct Lesson {
    pub source: Preset,
    pub number: usize,
    /// For each step.
    pub predictions: Vec<Option<String>>,
    /// Whether the run on show is this step's.
    pub is_ready: bool,
    /// Whether a GPU run had to use the CPU.
    pub used_cpu: bool,
    pub shows_settings: bool,
}

impl Learn {
    pub fn apply(
        &mut self,
        action: LearnAction,
        explore: &mut Explore,
        viewer: &mut Viewer,
        preferences: &mut Preferences,
    ) -> Option<Next> {
        let lesson = self.lesson.as_mut()?;
        match action {
            LearnAction::Step(number) => return lesson.go_to(number, explore, viewer),
            LearnAction::Turn(steps) => {
                return lesson.go_to(lesson.number.wrapping_add_signed(steps), explore, viewer);
            }
            LearnAction::Predict(guess) => {
                lesson.predictions[lesson.number].get_or_insert(guess);
                return Some(Next::Present);
            }
            LearnAction::ShowSettings(shows) => lesson.shows_settings = shows,
            LearnAction::Finish => {
                if !preferences.finished_lessons.contains(&lesson.source.title) {
                    preferences.finished_lessons.push(lesson.source.title.clone());
                }
                (self.lesson, explore.beside) = (None, None);
            }
            LearnAction::Leave => (self.lesson, explore.beside) = (None, None),
        }
        None
    }
}

impl Lesson {
    pub fn new(source: Preset) -> Self {
        let predictions = vec![None; source.steps.len()];
        Self { source, number: 0, predictions, is_ready: false, used_cpu: false, shows_settings: false }
    }

    pub fn step(&self) -> &Step {
        &self.source.steps[self.number]
    }

    /// The step's question and the run's answer, unless this run has none.
    pub fn question(&self, explore: &Explore) -> Option<(&Question, String)> {
        let question = self.step().ask.as_ref().filter(|_| self.is_ready)?;
        Some((question, explore.facts()?.get(&question.figure)?))
    }

    pub fn awaits_prediction(&self, explore: &Explore) -> bool {
        self.predictions[self.number].is_none() && self.question(explore).is_some()
    }

    pub fn go_to(&mut self, number: usize, explore: &mut Explore, viewer: &mut Viewer) -> Option<Next> {
        let run = run_after(&self.source.run, self.source.steps.get(..=number)?);
        (self.number, self.is_ready) = (number, false);
        (viewer.slice, viewer.view) = (0, self.step().view);
        (explore.beside, explore.own_code, explore.left) = (self.step().beside, false, None);
        explore.is_sliding = false;
        explore.settings.reset_to(Preset::new(&self.source.title, run));
        Some(Next::Run)
    }

    /// Puts the playhead where the step wants it, or at the start until a prediction has been made.
    pub fn present(&self, explore: &Explore, viewer: &mut Viewer) {
        let (step, report) = (self.step(), explore.report.as_deref());
        let Some(trace) = report.and_then(|report| report.trace.as_ref()) else { return };
        if self.awaits_prediction(explore) {
            viewer.select(None);
            return viewer.playback.apply(trace, Move::Seek(0.0));
        }
        let runs = Runs { report, played: explore.longest(None).map(AsRef::as_ref) };
        viewer.go_to(step.at, runs);
        viewer.playback.playing |= step.at == Moment::Play;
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
}
