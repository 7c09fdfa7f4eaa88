//! The operators that find where the extremes are, or both of them at once.

use super::reducer::{Leaf, operator_struct};
use super::{Element, Form, Max, Min, Number, Op, Reducer, Value};

/// A value and where it was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Located<T> {
    /// The value.
    pub value: T,
    /// Its index, or `usize::MAX` while no item has been seen.
    pub index: usize,
}

macro_rules! locator {
    ($(#[$doc:meta])* $name:ident, $start:ident, $key:ident, $beats:tt) => {
        operator_struct!($(#[$doc])* $name);

        impl<T: Element> Reducer for $name<T> {
            type Value = Located<T>;

            #[inline(always)]
            fn init(&self) -> Located<T> {
                Located { value: T::$start, index: usize::MAX }
            }

            #[inline(always)]
            fn join(&self, earlier: &mut Located<T>, later: &Located<T>) {
                let (held, offered) = (earlier.value.$key(), later.value.$key());
                if (offered $beats held) | ((offered == held) & (later.index < earlier.index)) {
                    *earlier = *later;
                }
            }

            fn commutes(&self) -> bool {
                true
            }

            fn describe(&self, found: &Located<T>) -> Value {
                Value::new(Form::Located, [found.value.into(), Number::U64(found.index as u64)])
            }
        }

        impl<T: Element> Leaf for $name<T> {
            type Element = T;
            type Item = T;
            type Stored = [T; 2];
            const OP: Op = Op::$name;

            #[inline(always)]
            fn lift(value: T, index: usize) -> Located<T> {
                Located { value, index }
            }

            #[inline(always)]
            fn store(found: Located<T>) -> [T; 2] {
                let bits = if found.index == usize::MAX { u64::MAX } else { found.index as u64 };
                [found.value, T::from_raw(bits)]
            }

            #[inline(always)]
            fn load([value, index]: [T; 2]) -> Located<T> {
                let unseen = index.raw() == T::from_raw(u64::MAX).raw();
                Located { value, index: if unseen { usize::MAX } else { index.raw() as usize } }
            }
        }
    };
}

locator! {
    /// The least value and its lowest index, or the first NaN.
    MinLoc, HIGHEST, min_key, <
}
locator! {
    /// The greatest value and its lowest index, or the first NaN.
    MaxLoc, LOWEST, max_key, >
}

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
        true
    }

    fn describe(&self, value: &[T; 2]) -> Value {
        Value::new(Form::Extremes, value.map(Into::into))
    }
}

impl<T: Element> Leaf for MinMax<T> {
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
}
