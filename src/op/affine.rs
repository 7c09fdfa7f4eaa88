//! Composition of affine maps: associative, but not commutative.

use super::reducer::{Leaf, operator_struct};
use super::{Element, Form, Op, Reducer, Value};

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

    fn describe(&self, map: &[T; 2]) -> Value {
        Value::new(Form::Affine, map.map(Into::into))
    }
}

impl<T: Element> Leaf for Affine<T> {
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
}
