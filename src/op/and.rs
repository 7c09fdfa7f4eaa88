//! Bitwise and.

use super::code::Constant;
use super::plain::plain_reducer;
use super::random::Draw;
use super::reference::exact::Word;
use super::reference::{Check, Rounding};
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, JoinKind, Loops, Number, Operation, Runs,
    Tuples, Types,
};

pub const DEFINITION: Definition = Definition {
    name: "and",
    help: "Bitwise and",
    commutes: true,
    rounds: false,
    join: JoinKind::Plain,
    types: Types::Integers { why: "works on bits" },
    tuples: Tuples::All,
    arity: 1,
    form: Form::Plain,
    fields: Fields::Fixed(&[Field::Element]),
    runs: Runs::Anywhere,
    wgsl: include_str!("and.wgsl"),
    random: Draw::term,
    random_type: ElementType::U32,
    unlike_identity: 0.0,
    openmp: Some("&"),
    formulas: |code| vec![code.bitwise(Constant::AllBits, '&')],
    glyph: Glyph::Ring,
};

plain_reducer! {
    /// The bits that are set in every value.
    And -> T {
        identity: T::from_raw(u64::MAX),
        lift: |item| item,
        join: |a, b| T::from_raw(a.raw() & b.raw()),
        join_lanes: |a, b| a.and(b),
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    // Only the bits matter, so the types of one width share their loops.
    loops.join_items::<And<T::Counter>>()
}

pub fn reference<C: Check>(operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    check.against(&Word {
        empty: u64::MAX,
        of_item: Number::raw,
        append: |a, b| a & b,
        result: operation.element,
    })
}
