//! What the verifier compares a run with: each operator done serially, exactly or in extended
//! precision. A reference must not call a reducer, or the two would share their mistakes.

pub mod exact;
pub mod float;

pub use float::Rounding;

use super::Number;

/// Whatever judges a run by a reference. An operator hands it the one that suits the run's type.
pub trait Check {
    type Output;

    fn against(self, reference: &impl Reference) -> Self::Output;
}

/// One channel of an operator, computed exactly or in extended precision.
pub trait Reference {
    type Exact: Clone;

    fn empty(&self) -> Self::Exact;

    /// One item. It has a `second` number if the arity is 2.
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
