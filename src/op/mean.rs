//! The arithmetic mean, which shows what `final` is for.

use super::reducer::{Leaf, operator_struct};
use super::{Element, Form, Number, Op, Reducer, Value};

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
        true
    }

    fn describe(&self, average: &Average<T>) -> Value {
        Value::new(Form::Average, [average.value.into(), average.count.into()])
    }
}

impl<T: Element> Leaf for Mean<T> {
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
}
