//! The sum.

use super::code::Constant;
use super::plain::plain_reducer;
use super::random::Draw;
use super::reference::exact::{fits, integer};
use super::reference::{Check, Expected, Reference, Rounding, float};
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, JoinKind, Loops, Number, Operation, Runs,
    Tuples, Types,
};

pub const DEFINITION: Definition = Definition {
    name: "sum",
    help: "Adds; integers wrap",
    commutes: true,
    rounds: true,
    join: JoinKind::Plain,
    types: Types::All,
    tuples: Tuples::All,
    arity: 1,
    form: Form::Plain,
    fields: Fields::Fixed(&[Field::Element]),
    runs: Runs::Anywhere,
    wgsl: include_str!("sum.wgsl"),
    random: Draw::term,
    random_type: ElementType::F32,
    unlike_identity: 1.0,
    openmp: Some("+"),
    formulas: |code| vec![code.wrapping("sum", Constant::Zero, '+')],
    glyph: Glyph::Plus,
};

plain_reducer! {
    /// Adds. Integers wrap.
    Sum -> T {
        identity: T::ZERO,
        lift: |item| item,
        join: |a, b| a.plus(b),
        join_lanes: |a, b| a.plus::<T>(b),
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<Sum<T>>()
}

pub fn reference<C: Check>(operation: &Operation, rounding: Rounding, check: C) -> C::Output {
    if operation.element.is_float() {
        check.against(&float::Sum { rounding, divides: false })
    } else {
        check.against(&IntegerSum(operation.element))
    }
}

/// Sums in 128 bits, and wraps only at the end.
struct IntegerSum(ElementType);

impl Reference for IntegerSum {
    type Exact = i128;

    fn empty(&self) -> i128 {
        0
    }

    #[inline]
    fn single(&self, _index: u64, value: Number, _second: Option<Number>) -> i128 {
        integer(value)
    }

    #[inline]
    fn append(&self, earlier: &mut i128, later: &i128) {
        *earlier += later;
    }

    #[inline]
    fn expect(&self, sum: &i128, _slot: usize) -> Expected {
        Expected::Exactly(Number::from_raw(self.0, *sum as u64))
    }

    #[inline]
    fn wrapped(&self, sum: &i128) -> bool {
        !fits(*sum, self.0)
    }
}
