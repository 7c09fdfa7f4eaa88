//! The arithmetic mean, which shows what `final` is for.

use super::code::{Constant, Formula};
use super::random::Draw;
use super::reducer::operator_struct;
use super::reference::{Check, Rounding, float};
use super::vector::{Lanes, Vector};
use super::{
    Definition, Element, ElementType, Field, Fields, Form, Glyph, ItemReducer, JoinKind, Loops, Number, Op,
    Operation, Reducer, Runs, Tuples, Types, Value,
};

pub const DEFINITION: Definition = Definition {
    name: "mean",
    help: "Sums and counts, then divides once",
    commutes: true,
    rounds: true,
    join: JoinKind::Plain,
    types: Types::Floats { why: "divides" },
    tuples: Tuples::All,
    arity: 1,
    form: Form::Average,
    fields: Fields::Fixed(&[Field::Element, Field::Counter]),
    runs: Runs::Anywhere,
    wgsl: include_str!("mean.wgsl"),
    random: Draw::term,
    random_type: ElementType::F32,
    unlike_identity: 1.0,
    openmp: None,
    formulas: |code| {
        let finish =
            Some(format!("{} / {}", code.a("value"), code.dialect.cast(&code.a("count"), Field::Element)));
        vec![Formula { finish, ..code.wrapping("value", Constant::Zero, '+') }, code.count("1".to_owned())]
    },
    glyph: Glyph::Plus,
};

/// The value of [`Mean`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Average<T> {
    /// The sum while the reduction runs, and the mean once it has finished.
    pub value: T,
    /// How many items it holds.
    pub count: u64,
}

operator_struct! {
    /// Sums and counts, then divides once at the end. Use it with `f32` or `f64`; the mean of
    /// nothing is NaN.
    Mean
}

impl<T: Element> Reducer for Mean<T> {
    type Value = Average<T>;

    #[inline(always)]
    fn init(&self) -> Average<T> {
        Average { value: T::ZERO, count: 0 }
    }

    #[inline(always)]
    fn join(&self, earlier: &mut Average<T>, later: &Average<T>) {
        earlier.value = earlier.value.plus(later.value);
        earlier.count += later.count;
    }

    fn finish(&self, result: &mut Average<T>) {
        let sum: Number = result.value.into();
        result.value = T::cast(Number::F64(sum.to_f64() / result.count as f64));
    }

    fn commutes(&self) -> bool {
        DEFINITION.commutes
    }

    fn describe(&self, average: &Average<T>) -> Value {
        Value::new(Form::Average, [average.value.into(), average.count.into()])
    }
}

impl<T: Element> ItemReducer for Mean<T> {
    type Element = T;
    type Item = T;
    type Stored = [T; 2];
    const OP: Op = Op::Mean;

    #[inline(always)]
    fn lift(value: T, _index: usize) -> Average<T> {
        Average { value, count: 1 }
    }

    #[inline(always)]
    fn store(average: Average<T>) -> [T; 2] {
        [average.value, T::from_raw(average.count)]
    }

    #[inline(always)]
    fn load([value, count]: [T; 2]) -> Average<T> {
        Average { value, count: count.raw() }
    }

    #[inline(always)]
    fn join_lanes<V: Vector>([sum, count]: Lanes<V>, later: Lanes<V>) -> Lanes<V> {
        [sum.plus::<T>(later[0]), count.plus::<T::Counter>(later[1])]
    }

    #[inline(always)]
    fn lift_lanes<V: Vector>([items, _]: Lanes<V>, _indices: V) -> Lanes<V> {
        [items, items.splat(T::from_raw(1))]
    }
}

pub fn loops<T: Element, L: Loops>(_operation: &Operation, loops: L) -> L::Output {
    loops.join_items::<Mean<T>>()
}

pub fn reference<C: Check>(_operation: &Operation, rounding: Rounding, check: C) -> C::Output {
    check.against(&float::Sum { rounding, divides: true })
}
