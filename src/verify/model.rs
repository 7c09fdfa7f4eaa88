//! The reference's idea of an operator, and how a number is judged against it.

use crate::op::Number;

/// One channel of an operator, computed exactly or in extended precision.
pub trait Model {
    type Exact: Clone;

    fn empty(&self) -> Self::Exact;

    /// One item. Only `affine` has a `second` number.
    fn single(&self, index: u64, first: Number, second: Option<Number>) -> Self::Exact;

    fn append(&self, earlier: &mut Self::Exact, later: &Self::Exact);

    #[inline]
    fn push(&self, earlier: &mut Self::Exact, index: u64, first: Number, second: Option<Number>) {
        self.append(earlier, &self.single(index, first, second));
    }

    /// What the value's number at `slot` should be.
    fn expect(&self, exact: &Self::Exact, slot: usize) -> Expected;

    /// The same, once `final` has run.
    fn expect_finished(&self, exact: &Self::Exact, slot: usize) -> Expected {
        self.expect(exact, slot)
    }

    /// Whether the true value lies outside its integer type.
    #[inline]
    fn wrapped(&self, _exact: &Self::Exact) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Expected {
    Exactly(Number),
    /// Within `bound` of `high + low`.
    Near {
        high: f64,
        low: f64,
        bound: f64,
        latitude: Latitude,
    },
}

/// Why a float result may be anything that is not finite, or anything at all if the reference is not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Latitude {
    None,
    MayOverflow,
    OutsideWgsl,
}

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
