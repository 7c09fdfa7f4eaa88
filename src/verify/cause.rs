//! Why a value is wrong. Each guess is tried against the reference, and a cause is named only if its
//! guess gives the very value that was recorded, and no other cause's does.

use std::ops::Range;

use super::oracle::Oracle;
use super::{Cause, Guess, Judge, Mismatch};
use crate::op::Value;
use crate::op::reference::Reference;

/// A cause, and a sentence on it.
pub type Reason = (Cause, &'static str);

pub const NOT_THE_LEADER: Reason =
    (Cause::RepeatedWork, "Only the team's leader should add the row, so a `single` is missing.");
const REVERSED: Reason =
    (Cause::OperandOrder, "It holds the right items in the wrong order, and this operator does not commute.");
const RESTARTED: Reason = (
    Cause::LostWork,
    "The scan began again from the identity there, so the carry from earlier items was lost.",
);
/// With more parts than this, one of the guesses might fit by chance.
const MOST_PARTS: usize = 64;

impl<R: Reference> Oracle<'_, R> {
    fn single_out(
        &self,
        got: &Value,
        guesses: impl IntoIterator<Item = (R::Exact, Reason)>,
    ) -> Option<Reason> {
        // No guess means anything for an operator that breaks its laws.
        self.reference.can_regroup().then_some(())?;
        let fit = |(guess, reason): (R::Exact, Reason)| self.fits(got, &guess).then_some(reason);
        let mut fitting = guesses.into_iter().filter_map(fit);
        fitting.next().filter(|(cause, _)| fitting.all(|(other, _)| other == *cause))
    }

    fn repeated(&self, once: &R::Exact, times: u64) -> R::Exact {
        let mut repeated = self.reference.empty();
        (0..times).for_each(|_| self.reference.append(&mut repeated, once));
        repeated
    }

    /// What joins that swap their operands make of `runs`, if that can differ.
    fn reversed(&self, runs: &[Range<u64>]) -> Option<(R::Exact, Reason)> {
        (!self.commutes() && self.reference.can_regroup()).then(|| {
            let mut exact = self.reference.empty();
            let items = runs.iter().rev().flat_map(|run| run.clone().rev());
            items.take_while(|_| !self.control.is_cancelled()).for_each(|index| self.push(&mut exact, index));
            (exact, REVERSED)
        })
    }

    /// The joins of `parts` in which one of them is left out, or comes twice.
    fn miscounted(&self, parts: &[R::Exact]) -> Vec<(R::Exact, Reason)> {
        let reasons = match parts.len() {
            1 => ["That is the identity, so its items were lost.", "That is its items counted twice."],
            ..=MOST_PARTS => ["That leaves out one of its parts.", "That counts one of its parts twice."],
            _ => return Vec::new(),
        };
        let both = |at: usize| {
            [
                (self.joined(&[&parts[..at], &parts[at + 1..]].concat()), (Cause::LostWork, reasons[0])),
                (self.joined(&[&parts[..=at], &parts[at..]].concat()), (Cause::RepeatedWork, reasons[1])),
            ]
        };
        (0..parts.len()).flat_map(both).collect()
    }

    /// For any value that is known not to be the join of `runs`.
    pub fn why_reordered(&self, got: &Value, runs: &[Range<u64>]) -> Option<Reason> {
        self.single_out(got, self.reversed(runs))
    }

    /// For a total that should be `exact`, the join of `runs`.
    pub fn why_total(&self, got: &Value, exact: &R::Exact, runs: &[Range<u64>]) -> Option<Reason> {
        let of_family = |Guess { runs, times, reason }| (self.repeated(&self.of_runs(&runs), times), reason);
        let mut guesses = Vec::from_iter(self.evidence.checks.guesses(runs).into_iter().map(of_family));
        guesses.extend(self.miscounted(std::slice::from_ref(exact)));
        if (2..=MOST_PARTS).contains(&runs.len()) {
            guesses
                .extend(self.miscounted(&Vec::from_iter(runs.iter().map(|run| self.of_items(run.clone())))));
        }
        self.single_out(got, guesses.into_iter().chain(self.reversed(runs)))
    }

    /// For a value that should be the join of `operands`.
    pub fn why_join(&self, got: &Value, operands: &[R::Exact]) -> Option<Reason> {
        let sentence = "It joins them the wrong way round, and this operator does not commute.";
        let swapped = self.joined(&Vec::from_iter(operands.iter().rev().cloned()));
        let swapped = (!self.commutes()).then_some((swapped, (Cause::OperandOrder, sentence)));
        self.single_out(got, swapped.into_iter().chain(self.miscounted(operands)))
    }

    /// For a prefix that should be `exact`, of the items up to `end`. Its block began at one of `starts`.
    pub fn why_prefix(&self, got: &Value, exact: &R::Exact, end: u64, starts: &[u64]) -> Option<Reason> {
        let has_carries = self.evidence.checks.seam(self.evidence.trace).is_some();
        let starts = || starts.iter().copied().filter(|start| has_carries && *start > 0);
        let restarted = starts().map(|start| (self.of_items(start..end), RESTARTED));
        // A bound that lets the value pass would let it pass as most guesses too.
        if self.mismatch(got, exact).is_none() {
            return self.single_out(got, restarted);
        }
        let doubled = starts().map(|start| {
            let twice = self.joined(&[self.of_items(0..start), exact.clone()]);
            (twice, (Cause::RepeatedWork, "That counts the earlier items twice."))
        });
        self.single_out(got, restarted.chain(doubled).chain(self.reversed(std::slice::from_ref(&(0..end)))))
    }
}

impl<R: Reference> Judge for Oracle<'_, R> {
    fn commutes(&self) -> bool {
        self.evidence.operation.commutes()
    }

    fn judge(&self, got: &Value, runs: &[Range<u64>]) -> Option<Mismatch> {
        let complaint = self.mismatch(got, &self.of_runs(runs))?;
        Some(Mismatch { complaint, reason: self.why_reordered(got, runs) })
    }

    fn judge_join(&self, got: &Value, earlier: &Value, later: &Value) -> Option<Mismatch> {
        self.join_step(got, &[self.operand(earlier)?, self.operand(later)?], String::new)
    }
}
