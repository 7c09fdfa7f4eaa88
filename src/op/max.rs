//! The maximum.

use super::plain::plain_reducer;
use super::random::Draw;
use super::reference::exact::{Extreme, Extremes};
use super::reference::{Check, Rounding};
use super::vector::End;
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, JoinKind, Loops, Operation, Runs, Tuples,
    Types,
};

pub const DEFINITION: Definition = Definition {
    name: "max",
    help: "The greatest value",
    commutes: true,
    rounds: false,
    join: JoinKind::Selects,
    types: Types::All,
    tuples: Tuples::All,
    arity: 1,
    form: Form::Plain,
    fields: Fields::Fixed(&[Field::Element]),
    runs: Runs::Anywhere,
    wgsl: include_str!("max.wgsl"),
    random: Draw::term,
    random_type: ElementType::F32,
    unlike_identity: f64::INFINITY,
    openmp: Some("max"),
    formulas: |code| vec![code.extreme("greatest", '>')],
    glyph: Glyph::Ring,
};

plain_reducer! {
    /// The greatest value. Floats start from -infinity, propagate NaN and order -0 below +0.
    Max -> T {
        identity: T::LOWEST,
        lift: |item| item,
        join: |a, b| if b.max_key() > a.max_key() { b } else { a },
        join_lanes: |a, b| End::Greatest.better::<T, V>(a, b),
        load_lanes: |numbers| End::Greatest.keys::<T, V>(numbers),
        store_lanes: |keys| End::Greatest.numbers::<T, V>(keys),
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<Max<T>>()
}

pub fn reference<C: Check>(operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    check.against(&Extremes { element: operation.element, kept: &[Extreme::Greatest] })
}
