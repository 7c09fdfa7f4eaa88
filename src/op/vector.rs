//! What an operator needs of a vector register, to join many values at once.

use super::{Element, ElementType, Number};

/// 32 bytes. Each call says what type its lanes have. A *mask* has all ones or all zeros in each lane.
pub trait Vector: Copy {
    /// `self` only shows that the processor has such registers.
    fn splat<T: Element>(self, value: T) -> Self;
    fn plus<T: Element>(self, other: Self) -> Self;
    fn times<T: Element>(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `self` is a mask.
    fn choose(self, if_set: Self, if_clear: Self) -> Self;

    /// These four take the lanes as signed integers as wide as `T`.
    fn exceeds<T: Element>(self, other: Self) -> Self;
    fn equals<T: Element>(self, other: Self) -> Self;
    fn larger<T: Element>(self, other: Self) -> Self;
    fn smaller<T: Element>(self, other: Self) -> Self;

    /// The mask of `self != other`, as `T` compares.
    fn differs<T: Element>(self, other: Self) -> Self;
}

/// A value in each lane: its first number, and its second if it has one.
pub type Lanes<V> = [V; 2];

/// Which end of the order an operator looks for. A NaN lies beyond that end.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Least,
    Greatest,
}

#[inline(always)]
fn bits<T: Element, V: Vector>(like: V, bits: u64) -> V {
    like.splat(T::from_raw(bits))
}

#[inline(always)]
fn sign_bit<T: Element>() -> u64 {
    1 << (8 * size_of::<T>() - 1)
}

/// How many NaNs there are of each sign.
#[inline(always)]
pub fn nans<T: Element>() -> u64 {
    if T::TYPE.is_float() { sign_bit::<T>() - 1 - T::HIGHEST.raw() } else { 0 }
}

/// An unsigned integer that sorts as `number` does in NumPy: -0 ties with 0, and every NaN comes last.
#[inline(always)]
pub fn sort_key<T: Element>(number: T) -> u64 {
    let (bits, sign) = (number.raw(), sign_bit::<T>());
    let size = bits & (sign - 1);
    match T::TYPE {
        ElementType::U32 | ElementType::U64 => bits,
        ElementType::I32 | ElementType::I64 => bits ^ sign,
        _ if size > T::HIGHEST.raw() => sign | (sign - 1),
        _ => sign.wrapping_add(if bits == size { size } else { size.wrapping_neg() }),
    }
}

/// Turns the order of `T` into that of signed integers, and back.
#[inline(always)]
pub fn reordered<T: Element, V: Vector>(lanes: V) -> V {
    match T::TYPE {
        ElementType::I32 | ElementType::I64 => lanes,
        ElementType::U32 | ElementType::U64 => lanes.xor(bits::<T, V>(lanes, sign_bit::<T>())),
        ElementType::F32 | ElementType::F64 => {
            let is_negative = bits::<T, V>(lanes, 0).exceeds::<T>(lanes);
            lanes.xor(is_negative.and(bits::<T, V>(lanes, sign_bit::<T>() - 1)))
        }
    }
}

impl End {
    /// Once reordered, NaNs lie at both ends. Adding this wraps those at the far end round, and loses nothing.
    #[inline(always)]
    fn turn<T: Element>(self) -> u64 {
        if self == Self::Least { nans::<T>() } else { nans::<T>().wrapping_neg() }
    }

    /// Signed integers in the order of `numbers`, with -0 below +0.
    #[inline(always)]
    pub fn keys<T: Element, V: Vector>(self, numbers: V) -> V {
        reordered::<T, V>(numbers).plus::<T::Counter>(bits::<T, V>(numbers, self.turn::<T>()))
    }

    /// As [`keys`](Self::keys), with all NaNs tied.
    #[inline(always)]
    pub fn tied_keys<T: Element, V: Vector>(self, numbers: V) -> V {
        if !T::TYPE.is_float() {
            return self.keys::<T, V>(numbers);
        }
        let nan = numbers.splat(T::cast(Number::F64(f64::NAN)));
        self.keys::<T, V>(numbers.differs::<T>(numbers).choose(nan, numbers))
    }

    #[inline(always)]
    pub fn numbers<T: Element, V: Vector>(self, keys: V) -> V {
        reordered::<T, V>(keys.plus::<T::Counter>(bits::<T, V>(keys, self.turn::<T>().wrapping_neg())))
    }

    #[inline(always)]
    pub fn better<T: Element, V: Vector>(self, a: V, b: V) -> V {
        if self == Self::Least { a.smaller::<T>(b) } else { a.larger::<T>(b) }
    }

    /// The mask of the keys in `a` that are nearer this end than those in `b`.
    #[inline(always)]
    pub fn beats<T: Element, V: Vector>(self, a: V, b: V) -> V {
        if self == Self::Least { b.exceeds::<T>(a) } else { a.exceeds::<T>(b) }
    }
}

/// The mask of the numbers that are not zero.
#[inline(always)]
pub fn nonzero<T: Element, V: Vector>(numbers: V) -> V {
    numbers.differs::<T>(numbers.splat(T::ZERO))
}
