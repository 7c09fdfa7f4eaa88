//! The steps that make a preset a lesson.

use serde::{Deserialize, Serialize};

use super::{Algorithm, Changes, View};
use crate::named::{Named, named_enum};
use crate::text::suggest;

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

named_enum! {
    /// A fact of a run, which a lesson may quote or ask for.
    pub enum Figure as "figure" {
        /// The result
        #[default]
        Result = "result",
        /// What the result should be
        Reference = "reference",
        /// "correct" or "wrong"
        Verdict = "verdict",
        /// The verifier's sentences
        Explanation = "explanation",
        /// The first wrong index
        WrongIndex = "wrong-index",
        /// The scan's output at the index that follows
        Output = "output",
        /// The scan's first outputs
        Outputs = "outputs",
        /// A network's joins
        Operations = "operations",
        /// A network's steps
        Steps = "steps",
        /// The run's time
        Time = "time",
        /// Mean busy time over the largest
        Balance = "balance",
        /// Where most time was lost
        Loss = "loss",
        /// The worker that was busy longest
        Busiest = "busiest",
        /// The chunks that were run
        Chunks = "chunks",
        /// The chunks that were stolen
        Steals = "steals",
        /// The number of the first chunk that was stolen
        FirstStolen = "first-stolen",
        /// The launches or passes
        Passes = "passes",
        /// The entries of the scan's level whose number follows
        Entries = "entries",
        /// The members of a team, or the invocations of a workgroup
        TeamSize = "team-size",
        /// A workgroup's subgroups
        Subgroups = "subgroups",
        /// A GPU's workgroups
        Workgroups = "workgroups",
        /// The workgroup that arrived last
        LastToArrive = "last-to-arrive",
        /// The faster of the network and the one beside it
        Faster = "faster",
    }
}

/// A figure as a lesson names it: `steps`, `output 3` or `beside time`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quote {
    pub figure: Figure,
    pub index: u64,
    /// Whether it is of the network that runs beside the step's own.
    pub beside: bool,
}

impl std::str::FromStr for Quote {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.split_whitespace().peekable();
        let (beside, name) = (words.next_if_eq(&"beside").is_some(), words.next().unwrap_or_default());
        let figure = name.parse().map_err(|_| {
            let names: Vec<_> = Figure::ALL.iter().map(|figure| figure.name()).collect();
            format!("there is no figure \"{name}\"; {}", suggest(name, &names))
        })?;
        match (matches!(figure, Figure::Output | Figure::Entries), words.next().map(str::parse), words.next())
        {
            (true, Some(Ok(index)), None) => Ok(Self { figure, index, beside }),
            (false, None, _) => Ok(Self { figure, index: 0, beside }),
            (true, ..) => Err(format!("\"{name}\" needs one number after it")),
            (false, ..) => Err(format!("\"{name}\" takes nothing after it")),
        }
    }
}

/// Splits a step's text into its words, each with the `{figure}` that follows them.
pub fn quotes_in(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((words, (name, after))) =
            text.split_once('{').and_then(|(words, tail)| Some((words, tail.split_once('}')?)))
        else {
            return Some((text, None));
        };
        rest = Some(after);
        Some((words, Some(name)))
    })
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub say: String,
    /// Settings that hold from this step on.
    pub change: Changes,
    pub beside: Option<Algorithm>,
    pub view: View,
    pub at: Moment,
    /// An output of a scan, whose inputs are lit.
    pub light: Option<u64>,
    pub ask: Option<Question>,
    pub expects: Expects,
    /// Said instead where a GPU run has had to use the CPU.
    pub without_gpu: String,
}

impl Step {
    /// Refuses a figure that no run has.
    pub fn check(&self) -> Result<(), String> {
        let texts = [&self.say, &self.without_gpu]
            .into_iter()
            .chain(self.ask.iter().flat_map(|ask| [&ask.question, &ask.then]));
        let names = texts.flat_map(|text| quotes_in(text)).filter_map(|(_, name)| name);
        names
            .chain(self.ask.iter().map(|ask| ask.figure.as_str()))
            .try_for_each(|name| name.parse::<Quote>().map(drop))
    }
}

/// The settings of the last of `steps`.
#[cfg(feature = "gui")]
pub fn run_after(first: &super::RunSpec, steps: &[Step]) -> super::RunSpec {
    steps.iter().fold(first.clone(), |run, step| step.change.applied_to(run))
}
