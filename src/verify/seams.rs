//! Checks a float scan's outputs against each other, which needs no trace.
//!
//! Outputs that lie near each other were made from the same values, but for a few joins. So each must be
//! the join of an earlier one with the items between them, however far both have drifted from the reference.

use std::ops::Range;

use super::agreement::Agreement;
use super::answers::PROGRESS_STEP;
use super::oracle::Oracle;
use super::values::keep_first;
use super::{Finding, Seam};
use crate::op::reference::{Expected, Reference};
use crate::op::{Number, Value};
use crate::text::grouped;
use crate::trace::Kept;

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
        let seam = self.evidence.checks.seam(self.evidence.trace)?;
        let mut first = self.check_carries(seam);
        keep_first(&mut first, self.check_neighbours(seam.neighbours));
        first
    }

    /// Each block's first output must be the join of its recorded carry and its first item.
    fn check_carries(&self, seam: Seam) -> Option<Finding> {
        let ((output, exclusive), level) = (self.evidence.output?, self.evidence.trace?.levels.get(1)?);
        let mut prefix = self.prefix();
        Kept::windows(level.entries).flatten().find_map(|entry| {
            let index = level.items(entry, self.length).end;
            let (got, end) = (output.get(index as usize)?, index + u64::from(!exclusive));
            let exact = self.up_to(&mut prefix, end);
            let mut local =
                self.reference.regrouped(self.own(&level.prefixes.get(entry))?, exact, seam.carries + 2)?;
            self.extend(&mut local, index..end);
            let is_torn = self.is_torn(&got, &local, index.saturating_sub(seam.neighbours)..end);
            is_torn.then(|| {
                self.wrong_output(index, &self.difference(&got, &local, "its recorded carry leads to"), exact)
            })?
        })
    }

    /// Whether `got` is too far from `local` for any regrouping of the `nearby` items.
    fn is_torn(&self, got: &Value, local: &R::Exact, nearby: Range<u64>) -> bool {
        let stays_in_range = |slot| match self.reference.expect(&self.of_items(nearby.clone()), slot) {
            Expected::Near(near) => near.underflow <= near.bound,
            Expected::Exactly(_) => true,
        };
        self.own(got).unwrap_or_default().iter().enumerate().any(|(slot, got)| {
            let local = self.reference.expect(local, slot);
            // A zero, or what is not finite, may come from another grouping's leaving the type's range.
            matches!(local, Expected::Near(near) if near.high.is_normal() && got.to_f64().is_normal())
                && local.judge(*got) == Agreement::Wrong
                && stays_in_range(slot)
        })
    }

    fn check_neighbours(&self, seam: u64) -> Option<Finding> {
        let (output, exclusive) = self.evidence.output?;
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
        if restarts || self.is_torn(got, &walk.local, walk.since.saturating_sub(seam)..walk.end) {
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
