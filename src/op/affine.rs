//! Composition of affine maps: associative, but not commutative.

use super::code::Constant;
use super::reducer::operator_struct;
use super::reference::{Check, Rounding, exact, float};
use super::vector::{Lanes, Vector};
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, ItemReducer, JoinKind, Loops, Op,
    Operation, Reducer, Runs, Tuples, Types, Value,
};

pub const DEFINITION: Definition = Definition {
    name: "affine",
    help: "Composes pairs (a, b) as maps ax + b; does not commute",
    commutes: false,
    rounds: true,
    join: JoinKind::Multiplies,
    types: Types::All,
    tuples: Tuples::All,
    arity: 2,
    form: Form::Affine,
    fields: Fields::Fixed(&[Field::Element; 2]),
    runs: Runs::Anywhere,
    wgsl: include_str!("affine.wgsl"),
    random: |draw| if draw.position % 2 == 0 { draw.factor() } else { draw.term() },
    random_type: ElementType::U32,
    unlike_identity: 1.0,
    openmp: None,
    formulas: |code| {
        let scaled = code.dialect.wrapping(&code.a("offset"), '*', &code.b("factor"));
        let join = code.dialect.wrapping(&scaled, '+', &code.b("offset"));
        vec![
            code.wrapping("factor", Constant::One, '*'),
            code.field("offset", Constant::Zero, code.item(1), join),
        ]
    },
    glyph: Glyph::Ring,
};

operator_struct! {
    /// Composes maps x ↦ ax + b, given as `[a, b]`: `[a, b]` then `[c, d]` is `[ac, bc + d]`.
    Affine
}

impl<T: Element> Reducer for Affine<T> {
    type Value = [T; 2];

    #[inline(always)]
    fn init(&self) -> [T; 2] {
        [T::ONE, T::ZERO]
    }

    #[inline(always)]
    fn join(&self, earlier: &mut [T; 2], &[c, d]: &[T; 2]) {
        let [a, b] = *earlier;
        *earlier = [a.times(c), b.times(c).plus(d)];
    }

    fn commutes(&self) -> bool {
        DEFINITION.commutes
    }

    fn describe(&self, map: &[T; 2]) -> Value {
        Value::new(Form::Affine, map.map(Into::into))
    }
}

impl<T: Element> ItemReducer for Affine<T> {
    type Element = T;
    type Item = [T; 2];
    type Stored = [T; 2];
    const OP: Op = Op::Affine;

    #[inline(always)]
    fn lift(map: [T; 2], _index: usize) -> [T; 2] {
        map
    }

    #[inline(always)]
    fn store(map: [T; 2]) -> [T; 2] {
        map
    }

    #[inline(always)]
    fn load(stored: [T; 2]) -> [T; 2] {
        stored
    }

    #[inline(always)]
    fn join_lanes<V: Vector>([a, b]: Lanes<V>, [c, d]: Lanes<V>) -> Lanes<V> {
        [a.times::<T>(c), b.times::<T>(c).plus::<T>(d)]
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<Affine<T>>()
}

pub fn reference<C: Check>(operation: &Operation, rounding: Rounding, check: C) -> C::Output {
    if operation.element.is_float() {
        check.against(&float::Maps { rounding, commutes: DEFINITION.commutes })
    } else {
        check.against(&exact::Maps(operation.element))
    }
}
