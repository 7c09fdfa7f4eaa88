//! Where the greatest value is.

use super::located::{Located, located_reducer};
use super::random::Draw;
use super::reference::exact::{Extreme, Extremes};
use super::reference::{Check, Rounding};
use super::vector::End;
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, JoinKind, Loops, Operation, Runs, Tuples,
    Types,
};

pub const DEFINITION: Definition = Definition {
    name: "maxloc",
    help: "The greatest value and its lowest index",
    commutes: true,
    rounds: false,
    join: JoinKind::Selects,
    types: Types::All,
    tuples: Tuples::All,
    arity: 1,
    form: Form::Located,
    fields: Fields::Fixed(&[Field::Element, Field::Counter]),
    runs: Runs::Anywhere,
    wgsl: include_str!("max_loc.wgsl"),
    random: Draw::term,
    random_type: ElementType::F32,
    unlike_identity: f64::INFINITY,
    openmp: None,
    formulas: |code| code.located('>'),
    glyph: Glyph::Ring,
};

located_reducer! {
    /// The greatest value and its lowest index, or the first NaN.
    MaxLoc, LOWEST, max_key, >, End::Greatest
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<MaxLoc<T>>()
}

pub fn reference<C: Check>(operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    let kept = &[Extreme::Greatest, Extreme::IndexOfGreatest];
    check.against(&Extremes { element: operation.element, kept })
}
