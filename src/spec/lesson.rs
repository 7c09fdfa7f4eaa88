//! The steps that make a preset a lesson.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    Algorithm, Backend, Changes, Clock, Fault, Goal, MemoryModel, Quote, RunSpec, Setting, View, pieces,
};
use crate::named::named_enum;
use crate::text::suggest;

/// A goal is judged on this many threads, unless its run says how many.
const GOAL_THREADS: u64 = 4;

named_enum! {
    /// The verdict that a preset, or a step of a lesson, is meant to get.
    pub enum Expects as "expectation" {
        /// Exact, or within rounding
        #[default]
        Correct = "correct",
        /// Broken on purpose
        Wrong = "wrong",
    }
}

/// Where a step puts the playhead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Moment {
    /// At the start, and playing.
    #[default]
    Play,
    Start,
    End,
    /// This far through the run, from 0 to 1.
    Share(f64),
    /// After this step of a network, or this event of any other run.
    Step(u64),
    FirstSteal,
    FirstBarrier,
    /// Where the verifier says that the run went wrong.
    Fault,
}

/// A prediction. Its answer is a figure of the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub question: String,
    pub figure: String,
    /// With none, the student types an answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// Shown once it has been answered.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub then: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares [`Step`] and `Brief`. Programs that serialise a preset count on the fields that are `always` there.
macro_rules! step {
    (
        always { $($(#[doc = $first_doc:literal])* $first:ident: $first_type:ty,)* }
        $($(#[doc = $doc:literal])* $field:ident: $type:ty,)*
    ) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Step {
            $($(#[doc = $first_doc])* pub $first: $first_type,)*
            $($(#[doc = $doc])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }

        /// Writes a step without any field that has its default.
        #[cfg(feature = "cli")]
        #[derive(Serialize)]
        #[serde(remote = "Step")]
        pub struct Brief {
            $(#[serde(skip_serializing_if = "is_default")] $first: $first_type,)*
            $(#[serde(skip_serializing_if = "is_default")] $field: $type,)*
        }
    };
}

step! {
    always {
        say: String,
        /// Settings that hold from this step on.
        change: Changes,
        beside: Option<Algorithm>,
        view: View,
        at: Moment,
        /// An output of a scan, whose inputs are lit.
        light: Option<u64>,
        ask: Option<Question>,
        expects: Expects,
        /// Said instead where a GPU run has had to use the CPU.
        without_gpu: String,
    }
    memory: MemoryModel,
    /// A recording of this step from a real GPU, for a machine that has none.
    card: Option<PathBuf>,
    /// A sweep to show beside the run.
    sweep: Option<PathBuf>,
    /// A recording of a program to show in place of a run, and the loop to open it at.
    program: Option<PathBuf>,
    open_loop: Option<String>,
    goal: Option<Goal>,
    /// A fault for this step alone, which nothing names until the question has been answered.
    hide: Option<Fault>,
    hints: Vec<String>,
    /// Settings that a student may not change.
    lock: Vec<String>,
    /// With any, the only settings that a student may change.
    only: Vec<String>,
}

/// A student's hand-in must not choose the files that are read, or how its own time is counted.
const NEVER_FREE: [Setting; 10] = {
    use Setting::*;
    [Backend, Clock, Prices, Costs, CostColumn, CostUnit, Vector, Adapter, Repeat, Trace]
};
/// These would change the task, so they are free only where `only` names them.
const PART_OF_THE_TASK: [Setting; 7] = {
    use Setting::*;
    [Data, Length, Workload, RowLengths, Extents, Keep, Fault]
};

impl Step {
    /// Refuses what is wrong whatever the run does.
    pub fn check(&self) -> Result<(), String> {
        let texts = [&self.say, &self.without_gpu]
            .into_iter()
            .chain(&self.hints)
            .chain(self.ask.iter().flat_map(|ask| [&ask.question, &ask.then]))
            .chain(self.goal.iter().flat_map(|goal| [&goal.task, &goal.then]));
        for piece in texts.flat_map(|text| pieces(text)).filter(|piece| piece.is_figure) {
            let advice = "For braces themselves, write {{ and }}, or put the text between backticks";
            piece
                .text
                .parse::<Quote>()
                .map_err(|reason| format!("{}. {advice}", reason.trim_end_matches('.')).replace("?.", "?"))?;
        }
        self.ask.iter().try_for_each(|ask| ask.figure.parse::<Quote>().map(drop))?;
        self.goal.iter().try_for_each(Goal::check)?;
        self.memory.check().map_err(|error| error.to_string())?;
        let keys = Vec::from_iter(Setting::ALL.iter().map(|setting| setting.key()));
        if let Some(name) = self.lock.iter().chain(&self.only).find(|name| !keys.contains(&name.as_str())) {
            return Err(format!("there is no setting \"{name}\"; {}", suggest(name, &keys)));
        }
        if let Some(setting) =
            NEVER_FREE.iter().find(|setting| self.only.iter().any(|name| name == setting.key()))
        {
            return Err(format!(
                "\"{}\" cannot be left to a student, since marks would depend on it",
                setting.key()
            ));
        }
        let complaint = match self {
            Self { goal: Some(_), ask: Some(_), .. } => {
                "it has a goal and a question; give each a step of its own"
            }
            Self { goal: Some(_), program: Some(_), .. } => {
                "a recorded program has no settings with which to meet a goal"
            }
            Self { hide: Some(_), ask: None, .. } => {
                "it hides a fault, and so needs a question, such as one on \"fault\""
            }
            _ => return Ok(()),
        };
        Err(complaint.to_owned())
    }

    /// Whether it is more than a prediction.
    pub fn is_lab_work(&self) -> bool {
        self.goal.is_some() || self.hide.is_some()
    }

    pub fn locks(&self, setting: Setting) -> bool {
        let is_in = |names: &[String]| names.iter().any(|name| name == setting.key());
        let is_part_of_free_data =
            setting == Setting::Length && self.only.iter().any(|name| name == Setting::Data.key());
        match () {
            () if is_in(&self.lock) || (self.hide.is_some() && setting == Setting::Fault) => true,
            () if !self.only.is_empty() => !is_in(&self.only) && !is_part_of_free_data,
            () => {
                self.goal.is_some() && (NEVER_FREE.contains(&setting) || PART_OF_THE_TASK.contains(&setting))
            }
        }
    }

    /// Puts back each locked setting of `run` as `start` has it. Returns those that had been changed.
    pub fn enforce_locks(&self, start: &RunSpec, run: &mut RunSpec) -> Vec<Setting> {
        let (length, mut same_length) = (Setting::Length.get(run), run.clone());
        Setting::Length.set(&mut same_length, &Setting::Length.get(start));
        let mut broken = same_length.differing(start);
        broken.extend((same_length != *run).then_some(Setting::Length));
        broken.retain(|setting| self.locks(*setting));
        broken.iter().for_each(|setting| run.take(*setting, start));
        if !self.locks(Setting::Length) {
            Setting::Length.set(run, &length);
        }
        broken
    }

    /// A goal must be judged alike on every machine, and a page has no threads.
    pub fn as_judged(&self, run: RunSpec) -> RunSpec {
        if (self.goal.is_none() && !crate::host::IS_PAGE) || run.backend == Backend::Gpu {
            return run;
        }
        RunSpec { clock: Clock::Simulated, threads: run.threads.or(Some(GOAL_THREADS)), ..run }
    }

    /// The files that it reads. A name with no extension is of one that is built in.
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let shown = self.card.iter_mut().chain(&mut self.sweep).chain(&mut self.program);
        let trials =
            self.goal.iter_mut().flat_map(|goal| &mut goal.trials).flat_map(|trial| trial.change.paths_mut());
        self.change.paths_mut().chain(trials).chain(shown.filter(|path| path.extension().is_some()))
    }
}

/// The settings that the last of `steps` starts from.
pub fn run_after(first: &RunSpec, steps: &[Step]) -> RunSpec {
    let run = steps.iter().fold(first.clone(), |run, step| step.change.applied_to(run));
    steps.last().into_iter().fold(run, |run, step| step.as_judged(run))
}
