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
pub trait Reference: Sync {
    type Exact: Clone + Send + Sync + 'static;
    /// Whether the bound on a whole run grows with its length, whatever the plan.
    const ERRORS_COMPOUND: bool = false;

    fn empty(&self) -> Self::Exact;

    /// One item. It has a `second` number if the arity is 2.
    fn single(&self, index: u64, first: Number, second: Option<Number>) -> Self::Exact;

    fn append(&self, earlier: &mut Self::Exact, later: &Self::Exact);

    #[inline]
    fn push(&self, earlier: &mut Self::Exact, index: u64, first: Number, second: Option<Number>) {
        self.append(earlier, &self.single(index, first, second));
    }

    /// As [`push`](Self::push), for one channel of an item that need not be in the input.
    #[inline]
    fn push_item(&self, earlier: &mut Self::Exact, index: u64, item: &[Number]) {
        self.push(earlier, index, item[0], item.get(1).copied());
    }

    /// Whether [`append`](Self::append) may be given anything but a single item.
    fn can_regroup(&self) -> bool {
        true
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

    /// Makes sure of the last digits of `exact`, the join of `items`, where they may have been lost.
    fn refine(&self, _exact: &mut Self::Exact, _items: &mut dyn Iterator<Item = Number>) {}

    /// A value that the run recorded, taken as true, to check the next step against. An operator that
    /// does not round has no need of that.
    fn operand(&self, _recorded: &[Number]) -> Option<Self::Exact> {
        None
    }

    /// As [`operand`](Self::operand), for a value of `prefix` that the next step may have made
    /// anew, by up to `joins` other joins.
    fn regrouped(&self, _recorded: &[Number], _prefix: &Self::Exact, _joins: u64) -> Option<Self::Exact> {
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Expected {
    Exactly(Number),
    Near(Near),
}

/// What a float may be, if `high + low` is its true value.
#[derive(Clone, Copy, Debug)]
pub struct Near {
    pub high: f64,
    pub low: f64,
    /// How far rounding can move it.
    pub bound: f64,
    /// How much further it can be moved by a value that underflowed on the way.
    pub underflow: f64,
    pub non_finite: NonFinite,
    pub fit: Fit,
}

/// What some grouping of the items could overflow to.
#[derive(Clone, Copy, Debug, Default)]
pub struct NonFinite {
    pub above: bool,
    pub below: bool,
    pub nan: bool,
}

/// Whether the run's type can hold a true value in all its digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    Inside,
    TooLarge,
    TooSmall,
}
