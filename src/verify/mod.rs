//! Checks a run against a serial reference that shares no loop with any engine.
//!
//! An error bound hides one lost item among many, and on a long product it hides anything. So the trace
//! is checked too: its shape, every value in it, and for floats each step by itself.

mod agreement;
mod answers;
mod cause;
mod checks;
pub mod closures;
mod comparing;
mod conclusion;
mod finding;
mod flaws;
mod laws;
mod oracle;
mod order;
mod own;
mod parts;
mod recorded;
mod schedule;
mod seams;
mod segments;
mod steps;
mod tally;
mod values;
mod verdict;

pub use cause::Reason;
pub use checks::{Checks, Guess, Judge, Mismatch, PlainChecks, Seam, Seams};
pub use finding::{Finding, WrongOutput};
pub use laws::{Grouping, LawCheck, Outcome};
pub use oracle::KeptReference;
pub use segments::{Answers, Segmentation, WrongValue};
#[cfg(feature = "gui")]
pub use verdict::Tone;
pub use verdict::{Cause, Status, Verdict};

use crate::data::{Array, Output};
use crate::op::reference::{Check, Reference, Rounding};
use crate::op::{Number, Operation, Value};
use crate::trace::Trace;
use crate::{Control, Result};

/// What a run was given and what it produced. The verifier is told nothing else.
pub struct Evidence<'a> {
    pub operation: &'a Operation,
    pub input: &'a Array,
    /// The most additions that any input passes through.
    pub depth: u64,
    pub checks: &'a dyn Checks,
    pub on_gpu: bool,
    /// The result of every repeat, after `final`.
    pub results: &'a [Value],
    /// A scan's array, and whether it is exclusive.
    pub output: Option<(&'a Output, bool)>,
    pub trace: Option<&'a Trace>,
    pub kept: Option<&'a KeptReference>,
    /// With these, only the trace's schedule is checked, and not its values.
    pub segments: Option<&'a dyn Segmentation>,
}

impl Evidence<'_> {
    fn length(&self) -> u64 {
        (self.input.len() / self.operation.numbers_per_item()) as u64
    }

    fn on_trace(&self) -> &'static str {
        match self.trace {
            None => "There was no trace to check.",
            Some(_) if self.segments.is_some() => "The trace shows that every part ran once.",
            Some(_) => "The trace agrees too.",
        }
    }

    fn item(&self, index: u64) -> impl Iterator<Item = Number> {
        let width = self.operation.numbers_per_item();
        (0..width).map(move |lane| self.input.get(index as usize * width + lane))
    }
}

struct ValueCheck<'a> {
    evidence: &'a Evidence<'a>,
    control: &'a Control,
}

impl Check for ValueCheck<'_> {
    type Output = Result<values::Checked>;

    fn against(self, reference: &impl Reference) -> Self::Output {
        values::check(reference, self.evidence, self.control)
    }
}

pub fn verify(evidence: &Evidence, control: &Control) -> Result<Verdict> {
    if let Some(program) = &evidence.operation.own {
        return own::verify(program, evidence, control);
    }
    let rounding = Rounding::new(evidence.operation.element, evidence.depth, evidence.on_gpu);
    let mut checked = evidence.operation.with_reference(rounding, ValueCheck { evidence, control })?;
    flaws::add_to(&mut checked, evidence);
    Ok(conclusion::of_run(checked, evidence.trace.and_then(schedule::check), evidence))
}

/// For a run that moves its items and rounds nothing, once its family has looked for a `finding`.
pub fn verify_moves(
    finding: Option<Finding>,
    reference: Value,
    trace: Option<&Trace>,
    sound: &str,
) -> Verdict {
    let wrong_output = finding.as_ref().and_then(|finding| finding.output.clone());
    let on_trace = if trace.is_some() { "The trace agrees too." } else { "There was no trace to check." };
    let verdict = trace.and_then(schedule::check).or(finding).map(Verdict::wrong);
    let verdict = verdict.unwrap_or_else(|| Verdict::new(Status::Exact, format!("{sound} {on_trace}")));
    Verdict { reference, wrong_output, ..verdict }
}

/// For a run of the user's own code, whose values have no reference.
pub fn verify_schedule(trace: &Trace) -> Verdict {
    Verdict::of_schedule(schedule::check(trace))
}

#[cfg(test)]
mod tests;
