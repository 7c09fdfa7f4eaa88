//! How a number is judged against the reference.

use crate::op::Number;
use crate::op::reference::{Expected, Latitude};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Exact,
    Rounding,
    Wrong,
}

impl Expected {
    #[inline]
    pub fn judge(self, got: Number) -> Agreement {
        let value = got.to_f64();
        let both_nan = |expected: f64| expected.is_nan() && value.is_nan();
        match self {
            Self::Exactly(expected) if expected.element() != got.element() => Agreement::Wrong,
            Self::Exactly(expected) if expected.raw() == got.raw() || both_nan(expected.to_f64()) => {
                Agreement::Exact
            }
            Self::Exactly(_) => Agreement::Wrong,
            Self::Near { high, bound, .. } if high.is_finite() && value.is_finite() => {
                match self.error(got) {
                    0.0 => Agreement::Exact,
                    error if error <= bound => Agreement::Rounding,
                    _ => Agreement::Wrong,
                }
            }
            Self::Near { high, .. } if high == value || both_nan(high) => Agreement::Exact,
            Self::Near { latitude: Latitude::None, .. } => Agreement::Wrong,
            Self::Near { .. } => Agreement::Rounding,
        }
    }

    #[inline]
    pub fn error(self, got: Number) -> f64 {
        match self {
            Self::Exactly(expected) => (got.to_f64() - expected.to_f64()).abs(),
            Self::Near { high, low, .. } => (got.to_f64() - high - low).abs(),
        }
    }

    pub fn number(self) -> Number {
        match self {
            Self::Exactly(number) => number,
            Self::Near { high, .. } => Number::F64(high),
        }
    }
}
