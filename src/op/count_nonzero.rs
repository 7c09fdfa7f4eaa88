//! The number of items that are not zero.

use super::plain::{plain_reducer, truth};
use super::random::mix;
use super::reference::exact::Word;
use super::reference::{Check, Rounding};
use super::vector::nonzero;
use super::{
    Arithmetic, Definition, Element, ElementType, Field, Fields, Form, Glyph, JoinKind, Loops, Number,
    Operation, Runs, Tuples, Types,
};

pub const DEFINITION: Definition = Definition {
    name: "count-nonzero",
    help: "Counts the values that are not zero",
    commutes: true,
    rounds: false,
    join: JoinKind::Plain,
    types: Types::All,
    tuples: Tuples::All,
    arity: 1,
    form: Form::Plain,
    fields: Fields::Fixed(&[Field::Counter]),
    runs: Runs::Anywhere,
    wgsl: include_str!("count_nonzero.wgsl"),
    // Half are zero, or the count would say no more than the length does.
    random: |draw| if mix(draw.bits()).is_multiple_of(2) { Number::U32(0) } else { draw.term() },
    random_type: ElementType::F32,
    unlike_identity: 1.0,
    // OpenMP has no count, but counts are joined by adding.
    openmp: Some("+"),
    formulas: |code| vec![code.count(code.dialect.truth(&code.is_set(code.item(0)), Field::Counter))],
    glyph: Glyph::Plus,
};

plain_reducer! {
    /// Counts the values that are not zero: NaN counts, and -0 does not. The count is a `u32` for
    /// 32-bit items and a `u64` for 64-bit ones, so it is exact for floats too.
    CountNonzero -> T::Counter {
        identity: T::Counter::ZERO,
        lift: |item| truth(item != T::ZERO),
        join: |a, b| a.plus(b),
        join_lanes: |a, b| a.plus::<T::Counter>(b),
        lift_lanes: |items, _| nonzero::<T, V>(items).and(items.splat(T::Counter::ONE)),
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<CountNonzero<T>>()
}

pub fn reference<C: Check>(operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    check.against(&Word {
        empty: 0,
        of_item: |item| u64::from(item.to_f64() != 0.0),
        append: |a, b| a + b,
        result: operation.element.counter(),
    })
}
