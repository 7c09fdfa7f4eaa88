//! The minimum.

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
    name: "min",
    help: "The least value",
    commutes: true,
    rounds: false,
    join: JoinKind::Selects,
    types: Types::All,
    tuples: Tuples::All,
    arity: 1,
    form: Form::Plain,
    fields: Fields::Fixed(&[Field::Element]),
    runs: Runs::Anywhere,
    wgsl: include_str!("min.wgsl"),
    random: Draw::term,
    random_type: ElementType::F32,
    unlike_identity: f64::NEG_INFINITY,
    openmp: Some("min"),
    formulas: |code| vec![code.extreme("least", '<')],
    glyph: Glyph::Ring,
};

plain_reducer! {
    /// The least value. Floats start from infinity, propagate NaN and order -0 below +0.
    Min -> T {
        identity: T::HIGHEST,
        lift: |item| item,
        join: |a, b| if b.min_key() < a.min_key() { b } else { a },
        join_lanes: |a, b| End::Least.better::<T, V>(a, b),
        load_lanes: |numbers| End::Least.keys::<T, V>(numbers),
        store_lanes: |keys| End::Least.numbers::<T, V>(keys),
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<Min<T>>()
}

pub fn reference<C: Check>(operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    check.against(&Extremes { element: operation.element, kept: &[Extreme::Least] })
}
