//! Going through a lesson.

use super::{Look, State, Workspace};
use crate::gui::playback::Move;
use crate::replay::{Facts, Subject};
use crate::spec::{Moment, Preset, Question, Step, run_after};

#[derive(Clone, Debug, PartialEq)]
pub enum Learn {
    Step(usize),
    /// This many steps on.
    Turn(isize),
    Predict(String),
    ShowSettings(bool),
    Finish,
    Leave,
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

impl Lesson {
    pub fn step(&self) -> &Step {
        &self.source.steps[self.number]
    }
}

impl State {
    pub fn facts(&self) -> Option<Facts<'_>> {
        Some(Facts { report: self.report.as_deref()?, beside: self.beside_report.as_deref() })
    }

    /// The lesson, while it is the workspace.
    pub fn learning(&self) -> Option<&Lesson> {
        self.lesson.as_ref().filter(|_| self.workspace == Workspace::Learn)
    }

    /// The step's question and the run's answer, unless this run has none.
    pub fn question(&self) -> Option<(&Question, String)> {
        let question = self.lesson.as_ref().filter(|lesson| lesson.is_ready)?.step().ask.as_ref()?;
        Some((question, self.facts()?.get(&question.figure)?))
    }

    /// Whether the run on show is still the last step's.
    pub fn awaits_step(&self) -> bool {
        self.running.is_some() && self.learning().is_some_and(|lesson| !lesson.is_ready)
    }

    /// Whether the run is kept from view until a prediction has been made.
    pub fn is_veiled(&self) -> bool {
        self.learning()
            .is_some_and(|lesson| lesson.predictions[lesson.number].is_none() && self.question().is_some())
    }

    pub(super) fn start_lesson(&mut self, source: Preset) {
        let predictions = vec![None; source.steps.len()];
        self.lesson = Some(Lesson {
            source,
            number: 0,
            predictions,
            is_ready: false,
            used_cpu: false,
            shows_settings: false,
        });
        self.workspace = Workspace::Learn;
        self.on_learn(Learn::Step(0));
    }

    pub(super) fn on_learn(&mut self, action: Learn) {
        let Some(lesson) = &mut self.lesson else { return };
        match action {
            Learn::Step(number) if number < lesson.source.steps.len() => {
                let run = run_after(&lesson.source.run, &lesson.source.steps[..=number]);
                (lesson.number, lesson.is_ready, self.slice) = (number, false, 0);
                (self.beside, self.view) = (lesson.step().beside, lesson.step().view);
                (self.preset, self.baseline, self.foreign) =
                    (Preset::new(&lesson.source.title, run.clone()), run, false);
                self.run();
            }
            Learn::Step(_) => {}
            Learn::Turn(steps) => {
                let number = lesson.number.wrapping_add_signed(steps);
                self.on_learn(Learn::Step(number));
            }
            Learn::Predict(guess) => {
                lesson.predictions[lesson.number].get_or_insert(guess);
                self.stage_step();
            }

            Learn::ShowSettings(shows) => lesson.shows_settings = shows,
            Learn::Finish => {
                let title = lesson.source.title.clone();
                if !self.memory.finished_lessons.contains(&title) {
                    self.memory.finished_lessons.push(title);
                }
                self.on_learn(Learn::Leave);
            }
            Learn::Leave => (self.lesson, self.beside) = (None, None),
        }
    }

    /// Puts the playhead where the step wants it, or at the start while the run is veiled.
    pub(super) fn stage_step(&mut self) {
        let Some((step, report)) =
            self.learning().map(|lesson| lesson.step().clone()).zip(self.report.clone())
        else {
            return;
        };
        let Some(trace) = &report.trace else { return };
        if self.is_veiled() {
            (self.selected, self.followed) = (None, None);
            return self.playback.apply(trace, Move::Seek(0.0));
        }
        self.go_to(step.at);
        match step.at {
            Moment::Play => self.playback.playing = true,
            Moment::Fault => self.go_to_fault(),
            _ => {}
        }
        let lit = step.light.and_then(|output| match &trace.network {
            Some(network) => network.circuit.outputs.get(output as usize).copied().map(Subject::Node),
            None => trace.levels.first().filter(|level| output < level.entries).map(|_| Subject::Entry {
                level: 0,
                entry: output,
                is_prefix: true,
            }),
        });
        lit.into_iter().for_each(|subject| self.on_look(Look::Follow(Some(subject))));
    }
}
