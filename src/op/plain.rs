//! The operators whose value is one number of the input's type.

use super::reducer::{Leaf, operator_struct};
use super::{Element, Op, Reducer, Value};

macro_rules! plain {
    ($(#[$doc:meta])* $name:ident, $identity:expr, |$a:ident, $b:ident| $join:expr) => {
        operator_struct!($(#[$doc])* $name);

        impl<T: Element> Reducer for $name<T> {
            type Value = T;

            #[inline(always)]
            fn init(&self) -> T {
                $identity
            }

            #[inline(always)]
            fn join(&self, earlier: &mut T, later: &T) {
                let ($a, $b) = (*earlier, *later);
                *earlier = $join;
            }

            fn commutes(&self) -> bool {
                true
            }

            fn describe(&self, value: &T) -> Value {
                Value::from(*value)
            }
        }

        impl<T: Element> Leaf for $name<T> {
            type Element = T;
            type Item = T;
            type Stored = T;
            const OP: Op = Op::$name;

            #[inline(always)]
            fn lift(item: T, _index: usize) -> T {
                if matches!(Self::OP, Op::All | Op::Any) { truth(item != T::ZERO) } else { item }
            }

            #[inline(always)]
            fn store(value: T) -> T {
                value
            }

            #[inline(always)]
            fn load(stored: T) -> T {
                stored
            }
        }
    };
}

#[inline(always)]
fn truth<T: Element>(holds: bool) -> T {
    if holds { T::ONE } else { T::ZERO }
}

plain! {
    /// Adds. Integers wrap.
    Sum, T::ZERO, |a, b| a.plus(b)
}
plain! {
    /// Multiplies. Integers wrap.
    Product, T::ONE, |a, b| a.times(b)
}
plain! {
    /// The least value. Floats start from infinity, propagate NaN and order -0 below +0.
    Min, T::HIGHEST, |a, b| if b.min_key() < a.min_key() { b } else { a }
}
plain! {
    /// The greatest value. Floats start from -infinity, propagate NaN and order -0 below +0.
    Max, T::LOWEST, |a, b| if b.max_key() > a.max_key() { b } else { a }
}
plain! {
    /// The bits that are set in every value.
    And, T::from_raw(u64::MAX), |a, b| T::from_raw(a.raw() & b.raw())
}
plain! {
    /// The bits that are set in any value.
    Or, T::ZERO, |a, b| T::from_raw(a.raw() | b.raw())
}
plain! {
    /// The bits that are set in an odd number of values.
    Xor, T::ZERO, |a, b| T::from_raw(a.raw() ^ b.raw())
}
plain! {
    /// 1 if no value is zero, otherwise 0.
    All, T::ONE, |a, b| truth((a != T::ZERO) & (b != T::ZERO))
}
plain! {
    /// 1 if some value is not zero, otherwise 0.
    Any, T::ZERO, |a, b| truth((a != T::ZERO) | (b != T::ZERO))
}
