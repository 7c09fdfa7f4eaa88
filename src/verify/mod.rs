//! Checks a run against a serial reference that shares no loop with any engine.
//!
//! An error bound hides one lost item among many, so the trace is checked too: first its shape, and
//! then every value in it.

mod agreement;
mod cause;
mod checks;
mod finding;
mod oracle;
mod schedule;
mod values;
mod verdict;

pub use cause::Reason;
pub use checks::{Checks, Guess, Judge, Mismatch, NoChecks};
pub use finding::Finding;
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
    // These are faults only where they have done harm, which no value on the way shows.
    if let Some(trace) = evidence.trace.filter(|_| {
        checked.in_trace.is_none() && (checked.in_output.is_some() || checked.in_result.is_some())
    }) {
        let reordered = || cause::joined_out_of_order(trace).filter(|_| !op.commutes());
        checked.in_trace = evidence.checks.blame(trace).or_else(reordered);
    }
    let misscheduled = evidence.trace.and_then(schedule::check);
    Ok(Verdict::of_run(checked, misscheduled, evidence.trace.is_some()))
}

/// For a run of the user's own code, whose values have no reference.
pub fn verify_schedule(trace: &Trace) -> Verdict {
    Verdict::of_schedule(schedule::check(trace))
}

#[cfg(test)]
mod tests;
