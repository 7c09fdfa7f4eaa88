//! The six number types.

use crate::named::named_enum;
use crate::op::Number;

named_enum! {
    /// The type of the numbers in a run.
    pub enum ElementType as "type" {
        /// 32-bit unsigned integer
        #[default]
        U32 = "u32",
        /// 32-bit signed integer
        I32 = "i32",
        /// 64-bit unsigned integer
        U64 = "u64",
        /// 64-bit signed integer
        I64 = "i64",
        /// 32-bit float
        F32 = "f32",
        /// 64-bit float
        F64 = "f64",
    }
}

impl ElementType {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The unsigned type of the same width, which holds indices and counts beside this one.
    pub(crate) fn counter(self) -> Self {
        if self.bytes() == 4 { Self::U32 } else { Self::U64 }
    }
}

/// Evaluates `$body` with `$T` naming the Rust type of an [`ElementType`].
macro_rules! with_element {
    ($element:expr, $T:ident => $body:expr) => {
        match $element {
            $crate::op::ElementType::U32 => {
                type $T = u32;
                $body
            }
            $crate::op::ElementType::I32 => {
                type $T = i32;
                $body
            }
            $crate::op::ElementType::U64 => {
                type $T = u64;
                $body
            }
            $crate::op::ElementType::I64 => {
                type $T = i64;
                $body
            }
            $crate::op::ElementType::F32 => {
                type $T = f32;
                $body
            }
            $crate::op::ElementType::F64 => {
                type $T = f64;
                $body
            }
        }
    };
}
pub(crate) use with_element;

/// One of `u32`, `i32`, `u64`, `i64`, `f32` and `f64`. It cannot be implemented outside this crate.
pub trait Element: Arithmetic {
    /// This type as a run-time value.
    const TYPE: ElementType;
}

/// What the operators need of a number. It is not exported, which seals [`Element`].
pub trait Arithmetic: bytemuck::Pod + PartialOrd + Send + Sync + std::fmt::Debug + Into<Number> {
    /// Orders values as integers.
    type Key: Ord + Copy;
    /// The type that [`ElementType::counter`] names.
    type Counter: Element;
    const ZERO: Self;
    const ONE: Self;
    const LOWEST: Self;
    const HIGHEST: Self;

    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// NaN is lowest, so that a minimum propagates it; -0 is below +0.
    fn min_key(self) -> Self::Key;
    /// NaN is highest, so that a maximum propagates it; -0 is below +0.
    fn max_key(self) -> Self::Key;
    /// The bits, zero-extended.
    fn raw(self) -> u64;
    /// The value with these low bits.
    fn from_raw(bits: u64) -> Self;
    /// The conversion of `as`.
    fn cast(number: Number) -> Self;
}

macro_rules! cast_from_number {
    () => {
        #[inline]
        fn cast(number: Number) -> Self {
            match number {
                Number::U32(value) => value as Self,
                Number::I32(value) => value as Self,
                Number::U64(value) => value as Self,
                Number::I64(value) => value as Self,
                Number::F32(value) => value as Self,
                Number::F64(value) => value as Self,
            }
        }
    };
}

macro_rules! element {
    ($type:ty, $variant:ident) => {
        impl Element for $type {
            const TYPE: ElementType = ElementType::$variant;
        }

        impl From<$type> for Number {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    };
}

macro_rules! integer {
    ($type:ty, $variant:ident, $unsigned:ty) => {
        element!($type, $variant);

        impl Arithmetic for $type {
            type Key = Self;
            type Counter = $unsigned;
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
            #[inline(always)]
            fn min_key(self) -> Self {
                self
            }
            #[inline(always)]
            fn max_key(self) -> Self {
                self
            }
            #[inline(always)]
            fn raw(self) -> u64 {
                self as $unsigned as u64
            }
            #[inline(always)]
            fn from_raw(bits: u64) -> Self {
                bits as Self
            }
            cast_from_number!();
        }
    };
}

macro_rules! float {
    ($type:ty, $variant:ident, $unsigned:ty, $signed:ty) => {
        element!($type, $variant);

        impl Arithmetic for $type {
            type Key = $signed;
            type Counter = $unsigned;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }
            #[inline(always)]
            fn min_key(self) -> $signed {
                if self.is_nan() { <$signed>::MIN } else { self.max_key() }
            }
            #[inline(always)]
            fn max_key(self) -> $signed {
                let bits = self.to_bits() as $signed;
                let ordered = if bits < 0 { bits ^ <$signed>::MAX } else { bits };
                if self.is_nan() { <$signed>::MAX } else { ordered }
            }
            #[inline(always)]
            fn raw(self) -> u64 {
                self.to_bits() as u64
            }
            #[inline(always)]
            fn from_raw(bits: u64) -> Self {
                Self::from_bits(bits as $unsigned)
            }
            cast_from_number!();
        }
    };
}

integer!(u32, U32, u32);
integer!(i32, I32, u32);
integer!(u64, U64, u64);
integer!(i64, I64, u64);
float!(f32, F32, u32, i32);
float!(f64, F64, u64, i64);
