//! A number whose type is known only at run time.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::element::{Arithmetic, ElementType, with_element};
use crate::text;

/// A number of any [`ElementType`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Number {
    /// A `u32`.
    U32(u32),
    /// An `i32`.
    I32(i32),
    /// A `u64`.
    U64(u64),
    /// An `i64`.
    I64(i64),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

impl Number {
    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        f64::cast(self)
    }

    /// The value, if its type is an integer type.
    #[inline]
    pub fn to_integer(self) -> Option<i128> {
        match self {
            Self::U32(value) => Some(value.into()),
            Self::I32(value) => Some(value.into()),
            Self::U64(value) => Some(value.into()),
            Self::I64(value) => Some(value.into()),
            Self::F32(_) | Self::F64(_) => None,
        }
    }

    #[inline]
    pub(crate) fn element(self) -> ElementType {
        match self {
            Self::U32(_) => ElementType::U32,
            Self::I32(_) => ElementType::I32,
            Self::U64(_) => ElementType::U64,
            Self::I64(_) => ElementType::I64,
            Self::F32(_) => ElementType::F32,
            Self::F64(_) => ElementType::F64,
        }
    }

    /// The bits, zero-extended.
    #[inline]
    pub(crate) fn raw(self) -> u64 {
        with_element!(self.element(), T => T::cast(self).raw())
    }

    #[inline]
    pub(crate) fn from_raw(element: ElementType, bits: u64) -> Self {
        with_element!(element, T => T::from_raw(bits).into())
    }

    /// The conversion of `as`.
    #[inline]
    pub(crate) fn cast(self, element: ElementType) -> Self {
        with_element!(element, T => T::cast(self).into())
    }

    /// The number at the start of `bytes`, in the host's byte order.
    #[inline]
    pub(crate) fn read(element: ElementType, bytes: &[u8]) -> Self {
        with_element!(element, T => bytemuck::pod_read_unaligned::<T>(&bytes[..size_of::<T>()]).into())
    }

    /// Puts it at the start of `bytes`, in the host's byte order, and returns the rest of them.
    #[inline]
    pub(crate) fn write(self, bytes: &mut [u8]) -> &mut [u8] {
        let (own, rest) = bytes.split_at_mut(self.element().bytes());
        with_element!(self.element(), T => own.copy_from_slice(bytemuck::bytes_of(&T::cast(self))));
        rest
    }

    /// Grouped, with a float rounded to `digits` significant digits.
    pub(crate) fn rounded(self, digits: usize) -> String {
        if self.element().is_float() {
            // Rounding the whole part would save no room, and would show a wrong number.
            let whole = self.to_f64().abs().log10().floor() + 1.0;
            text::significant(
                self.shortest(),
                if whole <= 12.0 { digits.max(whole as usize) } else { digits },
            )
        } else {
            text::group_digits(&self.to_string())
        }
    }

    pub(crate) fn to_json(self) -> serde_json::Value {
        match self {
            Self::U32(value) => value.into(),
            Self::I32(value) => value.into(),
            Self::U64(value) => value.into(),
            Self::I64(value) => value.into(),
            _ if self.to_f64().is_finite() => self.shortest().into(),
            _ => self.to_string().into(),
        }
    }

    /// Widens an `f32` by its shortest digits, so that 35.6 does not become 35.599998.
    fn shortest(self) -> f64 {
        match self {
            Self::F32(value) if value.fract() != 0.0 || value.abs() >= 1e15 => {
                value.to_string().parse().unwrap_or(value.into())
            }
            _ => self.to_f64(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(integer) = self.to_integer() {
            return integer.fmt(out);
        }
        let value = self.shortest();
        if value != 0.0 && value.is_finite() && !(1e-5..1e16).contains(&value.abs()) {
            write!(out, "{value:e}")
        } else {
            value.fmt(out)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn only_a_fraction_is_rounded_away() {
        let shown = [8_389_198.0, 35.6789, 0.0, 3e30, f32::NAN].map(|value| Number::F32(value).rounded(3));
        assert_eq!(shown, ["8,389,198", "35.7", "0", "3e30", "NaN"]);
    }
}
