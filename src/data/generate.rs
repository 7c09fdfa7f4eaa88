//! Made-up data. Each number depends only on the seed and its position, so a preset always gives
//! the same array.

use super::Array;
use crate::named::named_enum;
use crate::op::random::Draw;
pub use crate::op::random::mix;
use crate::op::{Number, Op};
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
        /// Seeded random bits, so any value of the type, NaN too
        Bits = "bits",
    }
}

const PROGRESS_STEP: usize = 1 << 16;

impl Generator {
    pub(super) fn fill(self, array: &mut Array, seed: u64, op: Op, control: &Control) -> Result<()> {
        let (element, len) = (array.element(), array.len());
        let (seed, random) = (mix(seed), op.definition().random);
        control.begin("Generating", len as u64);
        for start in (0..len).step_by(PROGRESS_STEP) {
            for position in start..len.min(start + PROGRESS_STEP) {
                let number = match self {
                    Self::Ones => Number::U64(1),
                    Self::Iota if op.takes_letters() => Number::U64(position as u64 % 26),
                    Self::Iota => Number::U64(position as u64),
                    Self::Random => random(&Draw { seed, position: position as u64, count: len, element }),
                    Self::Bits => Number::from_raw(element, mix(seed.wrapping_add(position as u64))),
                };
                array.set(position, number);
            }
            control.advance(PROGRESS_STEP as u64)?;
        }
        Ok(())
    }
}
