//! Checks a run against a serial reference that shares no loop with any engine.
//!
//! An error bound hides one lost item among many, and on a long product it hides anything. So the trace
//! is checked too: its shape, every value in it, and for floats each step by itself.

mod agreement;
mod answers;
mod cause;
mod checks;
mod comparing;
mod conclusion;
mod finding;
mod oracle;
mod order;
mod parts;
mod recorded;
mod schedule;
mod seams;
mod steps;
mod tally;
mod values;
mod verdict;

pub use cause::Reason;
pub use checks::{Checks, Guess, Judge, Mismatch, PlainChecks, Seam, Seams};
pub use finding::Finding;
pub use oracle::KeptReference;
#[cfg(feature = "gui")]
pub use verdict::Tone;
pub use verdict::{Cause, Status, Verdict};

use crate::data::{Array, Output};
use crate::op::reference::{Check, Reference, Rounding};
use crate::op::{Operation, Value};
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
    let Operation { op, element, .. } = *evidence.operation;
    let rounding = Rounding::new(element, evidence.depth, evidence.on_gpu);
    let mut checked = evidence.operation.with_reference(rounding, ValueCheck { evidence, control })?;
    // A flaw is a fault only where it has done harm, which no value on the way shows.
    let is_certain =
        |finding: &Finding| matches!(finding.cause, Some(Cause::WrongIdentity | Cause::OperandOrder));
    let is_unnamed = !checked.in_trace.as_ref().is_some_and(is_certain);
    if let Some(trace) = evidence.trace.filter(|_| is_unnamed && (checked.is_wrong() || !checked.is_exact()))
    {
        let is_harmed = checked.is_wrong() || !checked.is_accurate();
        let reordered = || {
            order::first_out_of_order(trace).or_else(|| order::among_invocations(trace).filter(|_| is_harmed))
        };
        let flaw = evidence.checks.blame(trace).or_else(|| (!op.commutes()).then(reordered)?);
        checked.in_trace = flaw.or(checked.in_trace);
    }
    Ok(conclusion::of_run(checked, evidence.trace.and_then(schedule::check), evidence))
}

/// For a run of the user's own code, whose values have no reference.
pub fn verify_schedule(trace: &Trace) -> Verdict {
    Verdict::of_schedule(schedule::check(trace))
}

#[cfg(test)]
mod tests;
