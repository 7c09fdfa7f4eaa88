//! How far one of a run's numbers was from the reference, over all of its outputs.

use super::Cause;
use super::agreement::Agreement;
use crate::op::Number;
use crate::op::reference::{Expected, Fit};

/// An error above this share of the largest value makes an answer inaccurate.
pub const ACCURATE: f64 = 0.001;
/// Two answers within a bound of this share can be 1% apart, and so a fault can hide in it.
const WIDE_BOUND: f64 = 0.005;
/// Stands for an error that is not finite, which JSON could not hold.
const ALL_LOST: f64 = 1e300;

// Aligned, since each part of the outputs has its own, which another core is writing beside it.
#[derive(Clone, Copy, Default)]
#[repr(align(128))]
pub struct Tally {
    largest: f64,
    error: f64,
    /// What allowed the largest error.
    excuse: Option<Cause>,
    /// The most that a fault could have moved a value unseen.
    doubt: f64,
    pub is_inexact: bool,
}

impl Tally {
    /// Returns whether `got` is wrong. `expect` is called again for the rare cases, so that the usual ones
    /// need not work out what only those read.
    #[inline(always)]
    pub fn see(&mut self, got: Number, expect: impl Fn() -> Expected) -> bool {
        match expect() {
            Expected::Exactly(expected)
                if expected.element() == got.element() && expected.raw() == got.raw() =>
            {
                self.widen(got.to_f64());
                return false;
            }
            Expected::Near(near) if near.fit == Fit::Inside => {
                let error = near.error(got.to_f64());
                if error <= near.bound && error < f64::INFINITY {
                    self.widen(near.high);
                    if error > 0.0 {
                        self.note(error, near.bound, Some(Cause::Rounding));
                        self.is_inexact = true;
                    }
                    return false;
                }
            }
            Expected::Exactly(_) | Expected::Near(_) => {}
        }
        self.see_far(got, expect()) == Agreement::Wrong
    }

    /// Adds what was seen of later outputs.
    pub fn take_in(&mut self, later: &Self) {
        self.widen(later.largest);
        self.note(later.error, later.doubt, later.excuse);
        self.is_inexact |= later.is_inexact;
    }

    #[inline(always)]
    pub fn widen(&mut self, value: f64) {
        if value.abs() > self.largest && value.is_finite() {
            self.largest = value.abs();
        }
    }

    #[inline]
    fn note(&mut self, error: f64, doubt: f64, excuse: Option<Cause>) {
        if error > self.error {
            (self.error, self.excuse) = (error, excuse);
        }
        if doubt > self.doubt {
            self.doubt = doubt;
        }
    }

    #[cold]
    fn see_far(&mut self, got: Number, expected: Expected) -> Agreement {
        let agreement = expected.judge(got);
        self.widen(expected.number().to_f64());
        if agreement == Agreement::Exact {
            return agreement;
        }
        self.is_inexact = true;
        let excuse = match (agreement, expected) {
            (Agreement::Overflow, _) => Some(Cause::Overflow),
            (Agreement::Underflow, _) => Some(Cause::Underflow),
            (Agreement::Rounding, Expected::Near(near)) if near.fit == Fit::TooSmall => {
                Some(Cause::Underflow)
            }
            (Agreement::Rounding, _) => Some(Cause::Rounding),
            (Agreement::Exact | Agreement::Wrong, _) => None,
        };
        let (error, bound) = match expected {
            Expected::Near(near) if near.high.is_finite() => (expected.error(got), near.bound),
            _ => (expected.error(got), 0.0),
        };
        // Where the type cannot hold the true value, nothing better could have come out.
        let is_inevitable =
            matches!(expected, Expected::Near(near) if near.fit != Fit::Inside || !near.high.is_finite());
        let doubt = if is_inevitable && expected.is_close(got) { 0.0 } else { error.max(bound) };
        self.note(error, doubt, excuse);
        agreement
    }

    /// The largest error, as a share of the largest value.
    pub fn lost(&self) -> f64 {
        if self.error == 0.0 { 0.0 } else { (self.error / self.largest).min(ALL_LOST) }
    }

    pub fn excuse(&self) -> Option<Cause> {
        self.excuse
    }

    /// Whether a fault could have moved a value by 1% of the largest, and still have passed.
    pub fn is_doubtful(&self) -> bool {
        self.doubt > WIDE_BOUND * self.largest
    }
}
