//! Why a value is wrong. Each guess is tried against the reference, and named only if it gives the
//! very value that was recorded.

use std::ops::Range;

use super::agreement::Agreement;
use super::oracle::Oracle;
use super::{Cause, Finding, Guess, Judge, Mismatch};
use crate::op::Value;
use crate::op::reference::Reference;
use crate::trace::{Operands, Trace};

/// A cause, and a sentence on it.
pub type Reason = (Cause, &'static str);

pub const NOT_THE_LEADER: Reason =
    (Cause::RepeatedWork, "Only the team's leader should add the row, so a `single` is missing.");

impl<R: Reference> Oracle<'_, R> {
    /// The first number of an operator that does not commute, a factor or a length, is the same in
    /// any order.
    fn agrees_in_some_order(&self, got: &Value, exact: &R::Exact) -> bool {
        if self.evidence.operation.op.commutes() {
            return self.mismatch(got, exact).is_none();
        }
        let first = got.numbers().get(self.channel * self.slots);
        first.is_some_and(|first| self.reference.expect(exact, 0).judge(*first) != Agreement::Wrong)
    }

    /// For any value that is known not to be `exact`.
    pub fn why_reordered(&self, got: &Value, exact: &R::Exact) -> Option<Reason> {
        let sentence = "It holds the right items in the wrong order, and this operator does not commute.";
        self.agrees_in_some_order(got, exact).then_some((Cause::OperandOrder, sentence))
    }

    /// For a total that should be `exact`, the join of `runs`.
    pub fn why_total(&self, got: &Value, exact: &R::Exact, runs: &[Range<u64>]) -> Option<Reason> {
        let repeated = |once: &R::Exact, times: u64| {
            let mut repeated = self.reference.empty();
            (0..times).for_each(|_| self.reference.append(&mut repeated, once));
            repeated
        };
        let of_family = |Guess { runs, times, reason }| (repeated(&self.of_runs(&runs), times), reason);
        let mut guesses = vec![(
            self.reference.empty(),
            (Cause::LostWork, "That is the identity, so its items were lost."),
        )];
        guesses.extend(self.evidence.checks.guesses(runs).into_iter().map(of_family));
        guesses.push((repeated(exact, 2), (Cause::RepeatedWork, "That is its items counted twice.")));
        let is = |guess: &R::Exact| self.mismatch(got, guess).is_none();
        if is(&guesses[0].0) && is(&repeated(exact, 2)) {
            return Some((Cause::LostWork, "Its items were lost, or counted twice so that they cancelled."));
        }
        let first = |fits: &dyn Fn(&R::Exact) -> bool| {
            guesses.iter().find(|(guess, _)| fits(guess)).map(|(_, reason)| *reason)
        };
        first(&is)
            .or_else(|| self.why_reordered(got, exact))
            .or_else(|| first(&|guess| self.agrees_in_some_order(got, guess)))
    }

    /// For a prefix that should be `exact`, and whose block has taken in `own` so far.
    pub fn why_prefix(&self, got: &Value, exact: &R::Exact, own: Range<u64>) -> Option<Reason> {
        let sentence =
            "The scan began again from the identity there, so the carry from earlier items was lost.";
        let restarted =
            self.mismatch(got, &self.of_items(own)).is_none().then_some((Cause::LostWork, sentence));
        restarted.or_else(|| self.why_reordered(got, exact))
    }
}

impl<R: Reference> Judge for Oracle<'_, R> {
    fn judge(&self, got: &Value, runs: &[Range<u64>]) -> Option<Mismatch> {
        let exact = self.of_runs(runs);
        Some(Mismatch { complaint: self.mismatch(got, &exact)?, reason: self.why_reordered(got, &exact) })
    }
}

/// Where joining by worker first takes a chunk before an earlier one. Every value on the way is then
/// what it should be, and only the result is wrong.
pub fn joined_out_of_order(trace: &Trace) -> Option<Finding> {
    let pass = trace.joined_pass().filter(|pass| pass.merged == 1)?;
    trace.joins.iter().find(|join| matches!(join.operands, Operands::Lane(_)))?;
    let mut next = 0;
    for (worker, lane) in pass.lanes.iter().enumerate().filter(|(_, lane)| lane.role.leads()) {
        for units in (0..lane.len()).map(|position| lane.units(position)) {
            if units.start != next {
                let skipped = pass.label(&pass.units(pass.span_of(next)?));
                let (name, taken) = (trace.lane_name(worker), pass.label(&units));
                let sentence =
                    format!("{name} joined {taken} ahead of {skipped}, and this operator does not commute.");
                let finding = Finding::new(sentence).because((Cause::OperandOrder, ""));
                return Some(Finding {
                    index: Some(pass.space.first_item(next)),
                    ..finding.in_unit(trace, trace.joined_pass, units.start)
                });
            }
            next = units.end;
        }
    }
    None
}
