//! Checks a float scan's outputs against each other, which needs no trace.
//!
//! Outputs that lie near each other were made from the same values, but for a few joins. So each must be
//! the join of an earlier one with the items between them, however far both have drifted from the reference.

use super::Finding;
use super::agreement::Agreement;
use super::answers::PROGRESS_STEP;
use super::oracle::Oracle;
use crate::op::reference::{Expected, Reference};
use crate::op::{Number, Value};
use crate::text::grouped;

/// The outputs that are checked against one earlier output. Too few would miss a fault that creeps in.
const WINDOWS: [u64; 2] = [1 << 10, 1 << 14];
/// A jump between neighbours of this share of the largest output so far.
const LARGE_JUMP: f64 = 0.01;

/// The outputs so far.
struct Walk<E> {
    /// The items that the latest output holds.
    end: u64,
    exact: E,
    /// The output that held `since` items, joined with those after it.
    local: E,
    since: u64,
    largest: [f64; 2],
}

impl<R: Reference> Oracle<'_, R> {
    pub fn check_seams(&self) -> Option<Finding> {
        let (output, exclusive) = self.evidence.output?;
        let seam = self.evidence.checks.seam(self.evidence.trace)?;
        let window = (seam / 2).clamp(WINDOWS[0], WINDOWS[1]);
        let empty = self.reference.empty();
        let mut walk = Walk { end: 0, exact: empty.clone(), local: empty, since: 0, largest: [0.0; 2] };
        for index in u64::from(exclusive)..self.length {
            if index % PROGRESS_STEP == 0 && self.control.is_cancelled() {
                return None;
            }
            self.push(&mut walk.exact, walk.end);
            self.push(&mut walk.local, walk.end);
            walk.end += 1;
            let mut numbers = [Number::F64(0.0); 2];
            let got = &mut numbers[..self.slots];
            for (slot, number) in got.iter_mut().enumerate() {
                *number = output.number(index as usize, self.channel * self.slots + slot);
            }
            let follows = self.numbers_are_close(got, &walk.local);
            if let Some(complaint) = (!follows).then(|| self.break_at(index, &walk, seam)).flatten() {
                return self.wrong_output(index, &complaint, &walk.exact);
            }
            if !follows || walk.end - walk.since >= window {
                (walk.local, walk.since) = (self.reference.regrouped(got, &walk.exact, seam)?, walk.end);
            }
            for (largest, number) in walk.largest.iter_mut().zip(&*got) {
                *largest = largest.max(number.to_f64().abs());
            }
        }
        None
    }

    /// What is wrong with an output that does not follow from those before it.
    #[cold]
    fn break_at(&self, index: u64, walk: &Walk<R::Exact>, seam: u64) -> Option<String> {
        let got = &self.evidence.output?.0.get(index as usize)?;
        if self.follows_a_carry(got, walk, seam) {
            return None;
        }
        let own = self.own(got)?;
        let nearby = || self.of_items(walk.since.saturating_sub(seam)..walk.end);
        // A zero, or what is not finite, may come from another grouping's leaving the type's range.
        let is_torn = |slot: usize| match self.reference.expect(&walk.local, slot) {
            local @ Expected::Near(near) => {
                local.judge(own[slot]) == Agreement::Wrong
                    && near.high.is_normal()
                    && own[slot].to_f64().is_normal()
                    && matches!(self.reference.expect(&nearby(), slot), Expected::Near(near) if near.underflow <= near.bound)
            }
            Expected::Exactly(_) => false,
        };
        let jumps = |slot: usize| {
            let local = self.reference.expect(&walk.local, slot);
            let jump = local.error(own[slot]);
            matches!(local, Expected::Near(_)) && jump.is_finite() && jump > LARGE_JUMP * walk.largest[slot]
        };
        let is_right = self.is_close(got, &walk.exact);
        let restarts = !is_right
            && self.is_close(got, &self.of_items(index..walk.end))
            && (self.needs_underflow(got, &walk.exact)
                || (self.evidence.trace.is_some() && (0..self.slots).any(jumps)));
        if restarts || (0..self.slots).any(is_torn) {
            return Some(self.difference(got, &walk.local, "the outputs before it lead to"));
        }
        if !is_right {
            self.leave_unexplained(|| format!("output {}", grouped(index)));
        }
        None
    }

    /// Whether `got` goes on from a carry that the trace recorded since the walk's earlier output.
    fn follows_a_carry(&self, got: &Value, walk: &Walk<R::Exact>, seam: u64) -> bool {
        let levels = self.evidence.trace.iter().flat_map(|trace| trace.levels.iter().skip(1));
        levels.into_iter().any(|level| {
            let entries = (walk.end - 1) / level.stride;
            let start = entries * level.stride;
            let carry =
                entries.checked_sub(1).filter(|_| start >= walk.since).map(|entry| level.prefixes.get(entry));
            let carry = carry.as_ref().and_then(|carry| self.own(carry));
            carry.and_then(|carry| self.reference.regrouped(carry, &walk.exact, seam)).is_some_and(
                |mut local| {
                    self.extend(&mut local, start..walk.end);
                    self.is_close(got, &local)
                },
            )
        })
    }
}
