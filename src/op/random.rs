//! The seeded numbers that operators make their random data from.

use super::{ElementType, Number};

/// One position of a random array.
pub struct Draw {
    /// The user's seed, after [`mix`].
    pub seed: u64,
    pub position: u64,
    /// How many numbers the array holds.
    pub count: usize,
    pub element: ElementType,
}

impl Draw {
    #[inline]
    pub fn bits(&self) -> u64 {
        mix(self.seed.wrapping_add(self.position))
    }

    /// Floats in [0, 1), unsigned integers in 0..100, signed ones in -50..50.
    #[inline]
    pub fn term(&self) -> Number {
        let bits = self.bits();
        match self.element {
            ElementType::F32 => Number::F32((bits >> 40) as f32 / (1u32 << 24) as f32),
            ElementType::F64 => Number::F64((bits >> 11) as f64 / (1u64 << 53) as f64),
            ElementType::I32 | ElementType::I64 => Number::I64((bits % 100) as i64 - 50),
            ElementType::U32 | ElementType::U64 => Number::U64(bits % 100),
        }
    }

    /// Odd integers and floats near 1, since a long product of other values collapses to zero and then
    /// hides any fault.
    #[inline]
    pub fn factor(&self) -> Number {
        if !self.element.is_float() {
            return Number::U64((self.bits() % 10) | 1);
        }
        let spread = (32.0 / self.count as f64).min(1.0);
        let fraction = Self { element: ElementType::F64, ..*self }.term().to_f64();
        Number::F64(1.0 + spread * (fraction - 0.5))
    }
}

/// The SplitMix64 finaliser.
#[inline]
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
