//! Made-up data. Each number depends only on the seed and its position, so a preset always gives
//! the same array.

use super::Array;
use crate::named::named_enum;
use crate::op::{ElementType, Number, Op};
use crate::{Control, Result};

named_enum! {
    /// A rule that makes data.
    pub enum Generator as "generator" {
        /// Every value is 1
        Ones = "ones",
        /// 0, 1, 2, and so on
        Iota = "iota",
        /// Seeded random values
        #[default]
        Random = "random",
    }
}

const PROGRESS_STEP: usize = 1 << 16;

impl Generator {
    pub(super) fn fill(self, array: &mut Array, seed: u64, op: Op, control: &Control) -> Result<()> {
        let (element, len) = (array.element(), array.len());
        control.begin("Generating", len as u64);
        for start in (0..len).step_by(PROGRESS_STEP) {
            for position in start..len.min(start + PROGRESS_STEP) {
                let number = match self {
                    Self::Ones => Number::U64(1),
                    Self::Iota if op == Op::Concat => Number::U64(position as u64 % 26),
                    Self::Iota => Number::U64(position as u64),
                    Self::Random if op == Op::Concat => Number::U64(mix(mix(seed) ^ position as u64) % 26),
                    Self::Random => {
                        let bits = mix(mix(seed).wrapping_add(position as u64));
                        let is_factor = op == Op::Product || (op == Op::Affine && position % 2 == 0);
                        if is_factor { factor(bits, element, len) } else { term(bits, element) }
                    }
                };
                array.set(position, number);
            }
            control.advance(PROGRESS_STEP as u64)?;
        }
        Ok(())
    }
}

/// Floats in [0, 1), unsigned integers in 0..100, signed ones in -50..50.
#[inline]
fn term(bits: u64, element: ElementType) -> Number {
    match element {
        ElementType::F32 => Number::F32((bits >> 40) as f32 / (1u32 << 24) as f32),
        ElementType::F64 => Number::F64((bits >> 11) as f64 / (1u64 << 53) as f64),
        ElementType::I32 | ElementType::I64 => Number::I64((bits % 100) as i64 - 50),
        ElementType::U32 | ElementType::U64 => Number::U64(bits % 100),
    }
}

/// Odd integers and floats near 1, since a long product of other values collapses to zero and then
/// hides any fault.
#[inline]
fn factor(bits: u64, element: ElementType, len: usize) -> Number {
    if !element.is_float() {
        return Number::U64((bits % 10) | 1);
    }
    let spread = (32.0 / len as f64).min(1.0);
    Number::F64(1.0 + spread * (term(bits, ElementType::F64).to_f64() - 0.5))
}

/// The SplitMix64 finaliser.
#[inline]
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
