//! How a number is judged against the reference.

use crate::op::Number;
use crate::op::reference::{Expected, Fit, Near};

/// A value that is off by more than this share is not explained by being within a bound.
const CLOSE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    Exact,
    Rounding,
    /// Beyond rounding, but some grouping could have underflowed on the way.
    Underflow,
    /// Not finite, and some grouping could have overflowed on the way.
    Overflow,
    Wrong,
}

impl Near {
    #[inline]
    fn judge(&self, got: f64) -> Agreement {
        let is_true_value = self.fit != Fit::TooLarge;
        if !got.is_finite() {
            let allowed = match got {
                f64::INFINITY => self.non_finite.above,
                f64::NEG_INFINITY => self.non_finite.below,
                _ => self.non_finite.nan,
            };
            let same = got == self.high || (got.is_nan() && self.high.is_nan());
            return match () {
                () if same && is_true_value => Agreement::Exact,
                () if allowed => Agreement::Overflow,
                () => Agreement::Wrong,
            };
        }
        match self.error(got) {
            0.0 => Agreement::Exact,
            _ if is_true_value && !self.high.is_finite() => Agreement::Wrong,
            error if error <= self.bound => Agreement::Rounding,
            error if error <= self.bound + self.underflow => Agreement::Underflow,
            _ => Agreement::Wrong,
        }
    }

    #[inline]
    pub fn error(&self, got: f64) -> f64 {
        (got - self.high - self.low).abs()
    }

    /// Whether the type cannot hold the true value, and `got` shows no more than that.
    fn is_as_near_as_can_be(&self, got: f64) -> bool {
        match self.fit {
            Fit::TooSmall => got.abs() < f64::from(f32::MIN_POSITIVE) && self.error(got) <= self.underflow,
            Fit::TooLarge => !got.is_finite(),
            // A zero among factors that overflow leaves NaN.
            Fit::Inside => {
                !got.is_finite() && (!self.high.is_finite() || (self.high == 0.0 && self.bound == 0.0))
            }
        }
    }
}

impl Expected {
    #[inline]
    pub fn judge(&self, got: Number) -> Agreement {
        match self {
            Self::Near(near) => near.judge(got.to_f64()),
            Self::Exactly(expected) if expected.element() != got.element() => Agreement::Wrong,
            Self::Exactly(expected) if expected.raw() == got.raw() => Agreement::Exact,
            Self::Exactly(expected) if expected.to_f64().is_nan() && got.to_f64().is_nan() => {
                Agreement::Exact
            }
            Self::Exactly(_) => Agreement::Wrong,
        }
    }

    /// Whether `got` agrees, and would even if the bound were narrow.
    #[inline]
    pub fn is_close(&self, got: Number) -> bool {
        let Self::Near(near) = self else { return self.judge(got) == Agreement::Exact };
        let got = got.to_f64();
        match near.judge(got) {
            Agreement::Exact => true,
            Agreement::Wrong => false,
            Agreement::Rounding if near.high.is_finite() && near.error(got) <= CLOSE * near.high.abs() => {
                true
            }
            Agreement::Rounding | Agreement::Underflow | Agreement::Overflow => {
                near.is_as_near_as_can_be(got)
            }
        }
    }

    /// Whether `got` is about the same number, whatever the bound.
    pub fn is_near(&self, got: Number) -> bool {
        self.error(got) <= CLOSE * self.number().to_f64().abs().min(f64::MAX)
    }

    /// Infinite if either is not a finite number, unless they are the same.
    #[inline]
    pub fn error(&self, got: Number) -> f64 {
        let error = match self {
            Self::Exactly(expected) => (got.to_f64() - expected.to_f64()).abs(),
            Self::Near(near) => near.error(got.to_f64()),
        };
        match error.is_nan() {
            false => error,
            true if self.judge(got) == Agreement::Exact => 0.0,
            true => f64::INFINITY,
        }
    }

    #[inline]
    pub fn number(&self) -> Number {
        match self {
            Self::Exactly(number) => *number,
            Self::Near(near) => Number::F64(near.high),
        }
    }
}
