//! Flaws that the trace shows, and that no value on the way does.

use super::values::Checked;
use super::{Cause, Evidence, Finding, order};

/// A flaw is a fault only where it has done harm.
pub fn add_to(checked: &mut Checked, evidence: &Evidence) {
    let is_certain =
        |finding: &Finding| matches!(finding.cause, Some(Cause::WrongIdentity | Cause::OperandOrder));
    let is_unnamed = !checked.in_trace.as_ref().is_some_and(is_certain);
    let is_in_doubt =
        is_unnamed && evidence.segments.is_none() && (checked.is_wrong() || !checked.is_exact());
    if let Some(trace) = evidence.trace.filter(|_| is_in_doubt) {
        let is_harmed = checked.is_wrong() || !checked.is_accurate();
        let reordered = || {
            order::first_out_of_order(trace).or_else(|| order::among_invocations(trace).filter(|_| is_harmed))
        };
        let flaw =
            evidence.checks.blame(trace).or_else(|| (!evidence.operation.commutes()).then(reordered)?);
        checked.in_trace = flaw.or(checked.in_trace.take());
    }
}
