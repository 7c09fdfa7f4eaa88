//! The product.

use super::code::Constant;
use super::plain::plain_reducer;
use super::random::Draw;
use super::reference::{Check, Rounding, exact, float};
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, JoinKind, Loops, Operation, Runs, Tuples,
    Types,
};

pub const DEFINITION: Definition = Definition {
    name: "product",
    help: "Multiplies; integers wrap",
    commutes: true,
    rounds: true,
    join: JoinKind::Multiplies,
    types: Types::All,
    tuples: Tuples::All,
    arity: 1,
    form: Form::Plain,
    fields: Fields::Fixed(&[Field::Element]),
    runs: Runs::Anywhere,
    wgsl: include_str!("product.wgsl"),
    random: Draw::factor,
    random_type: ElementType::U32,
    unlike_identity: 3.0,
    openmp: Some("*"),
    formulas: |code| vec![code.wrapping("product", Constant::One, '*')],
    glyph: Glyph::Times,
};

plain_reducer! {
    /// Multiplies. Integers wrap.
    Product -> T {
        identity: T::ONE,
        lift: |item| item,
        join: |a, b| a.times(b),
        join_lanes: |a, b| a.times::<T>(b),
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<Product<T>>()
}

pub fn reference<C: Check>(operation: &Operation, rounding: Rounding, check: C) -> C::Output {
    if operation.element.is_float() {
        check.against(&float::Maps { rounding, commutes: DEFINITION.commutes })
    } else {
        check.against(&exact::Maps(operation.element))
    }
}
