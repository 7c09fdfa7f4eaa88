//! Logical and.

use super::code::Constant;
use super::plain::{plain_reducer, truth};
use super::random::Draw;
use super::reference::exact::Word;
use super::reference::{Check, Rounding};
use super::vector::nonzero;
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, JoinKind, Loops, Number, Operation, Runs,
    Tuples, Types,
};

pub const DEFINITION: Definition = Definition {
    name: "all",
    help: "1 if no value is zero",
    commutes: true,
    rounds: false,
    join: JoinKind::Plain,
    types: Types::All,
    tuples: Tuples::All,
    arity: 1,
    form: Form::Plain,
    fields: Fields::Fixed(&[Field::Element]),
    runs: Runs::Anywhere,
    wgsl: include_str!("all.wgsl"),
    random: Draw::term,
    random_type: ElementType::F32,
    unlike_identity: 0.0,
    openmp: Some("&&"),
    formulas: |code| vec![code.logical(Constant::One, "&&")],
    glyph: Glyph::Ring,
};

plain_reducer! {
    /// 1 if no value is zero, otherwise 0.
    All -> T {
        identity: T::ONE,
        lift: |item| truth(item != T::ZERO),
        join: |a, b| truth((a != T::ZERO) & (b != T::ZERO)),
        join_lanes: |a, b| a.and(b),
        load_lanes: |numbers| nonzero::<T, V>(numbers),
        store_lanes: |mask| mask.and(mask.splat(T::ONE)),
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<All<T>>()
}

pub fn reference<C: Check>(operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    let of_item = |item: Number| u64::from(item.to_f64() != 0.0);
    check.against(&Word { empty: 1, of_item, append: u64::min, result: operation.element })
}
