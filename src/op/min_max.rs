//! The minimum and the maximum at once.

use super::max::Max;
use super::min::Min;
use super::random::Draw;
use super::reducer::operator_struct;
use super::reference::exact::{Extreme, Extremes};
use super::reference::{Check, Rounding};
use super::vector::{End, Lanes, Vector};
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, ItemReducer, JoinKind, Loops, Op,
    Operation, Reducer, Runs, Tuples, Types, Value,
};

pub const DEFINITION: Definition = Definition {
    name: "minmax",
    help: "The least and the greatest value",
    commutes: true,
    rounds: false,
    join: JoinKind::Selects,
    types: Types::All,
    tuples: Tuples::All,
    arity: 1,
    form: Form::Extremes,
    fields: Fields::Fixed(&[Field::Element; 2]),
    runs: Runs::Anywhere,
    wgsl: include_str!("min_max.wgsl"),
    random: Draw::term,
    random_type: ElementType::F32,
    unlike_identity: f64::NEG_INFINITY,
    openmp: None,
    formulas: |code| vec![code.extreme("least", '<'), code.extreme("greatest", '>')],
    glyph: Glyph::Ring,
};

operator_struct! {
    /// `[least, greatest]`, by the rules of [`Min`] and [`Max`].
    MinMax
}

impl<T: Element> Reducer for MinMax<T> {
    type Value = [T; 2];

    #[inline(always)]
    fn init(&self) -> [T; 2] {
        [T::HIGHEST, T::LOWEST]
    }

    #[inline(always)]
    fn join(&self, earlier: &mut [T; 2], later: &[T; 2]) {
        Min::new().join(&mut earlier[0], &later[0]);
        Max::new().join(&mut earlier[1], &later[1]);
    }

    fn commutes(&self) -> bool {
        DEFINITION.commutes
    }

    fn describe(&self, value: &[T; 2]) -> Value {
        Value::new(Form::Extremes, value.map(Into::into))
    }
}

impl<T: Element> ItemReducer for MinMax<T> {
    type Element = T;
    type Item = T;
    type Stored = [T; 2];
    const OP: Op = Op::MinMax;

    #[inline(always)]
    fn lift(item: T, _index: usize) -> [T; 2] {
        [item, item]
    }

    #[inline(always)]
    fn store(value: [T; 2]) -> [T; 2] {
        value
    }

    #[inline(always)]
    fn load(stored: [T; 2]) -> [T; 2] {
        stored
    }

    #[inline(always)]
    fn join_lanes<V: Vector>([a, b]: Lanes<V>, [c, d]: Lanes<V>) -> Lanes<V> {
        [a.smaller::<T>(c), b.larger::<T>(d)]
    }

    #[inline(always)]
    fn load_lanes<V: Vector>([least, greatest]: Lanes<V>) -> Lanes<V> {
        [End::Least.keys::<T, V>(least), End::Greatest.keys::<T, V>(greatest)]
    }

    #[inline(always)]
    fn store_lanes<V: Vector>([least, greatest]: Lanes<V>) -> Lanes<V> {
        [End::Least.numbers::<T, V>(least), End::Greatest.numbers::<T, V>(greatest)]
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<MinMax<T>>()
}

pub fn reference<C: Check>(operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    let kept = &[Extreme::Least, Extreme::Greatest];
    check.against(&Extremes { element: operation.element, kept })
}
