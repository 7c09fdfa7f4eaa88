//! Extra work for each item, to make some chunks dearer than others.

use std::ops::Range;

use crate::Control;
use crate::named::named_enum;

named_enum! {
    /// How the cost of an item varies with its index.
    pub enum Workload as "workload" {
        /// Every item costs only its own join
        #[default]
        Uniform = "uniform",
        /// Cost rises linearly from almost nothing
        Ramp = "ramp",
    }
}

/// The cost of each item of a run, in rounds of dependent integer arithmetic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Costs {
    pub workload: Workload,
    pub length: u64,
}

const RAMP_TOP: u64 = 64;
/// The simulated clock's prices, near those of a 3 GHz core.
const ROUND_NS: u64 = 2;
const ITEM_NS: u64 = 1;
/// Items between looks at the cancel flag.
const CANCEL_STEP: u64 = 1 << 14;

impl Costs {
    /// The rounds of the dearest item.
    pub fn most_rounds(self) -> u64 {
        match self.workload {
            Workload::Uniform => 0,
            Workload::Ramp => RAMP_TOP,
        }
    }

    /// How many more rounds each item takes than the one before.
    #[cfg(feature = "gpu")]
    pub fn slope(self) -> f32 {
        self.most_rounds() as f32 / self.length.max(1) as f32
    }

    /// The rounds of all the items before `index`.
    #[inline]
    fn rounds_before(self, index: u64) -> u64 {
        let index = index as f64;
        (index * index * self.most_rounds() as f64 / (2 * self.length.max(1)) as f64) as u64
    }

    fn rounds(self, items: &Range<u64>) -> u64 {
        self.rounds_before(items.end) - self.rounds_before(items.start)
    }

    /// Does the extra work of `items`. A cancelled run skips what is left.
    #[inline]
    pub fn pay(self, items: Range<u64>, control: &Control) {
        if self.workload == Workload::Uniform {
            return;
        }
        for start in items.clone().step_by(CANCEL_STEP as usize) {
            let step = start..items.end.min(start + CANCEL_STEP);
            let mut state = std::hint::black_box(start | 1);
            for _ in 0..self.rounds(&step) {
                state ^= state << 13;
                state ^= state >> 7;
                state ^= state << 17;
            }
            std::hint::black_box(state);
            // Small chunks would fight over the progress counter's cache line.
            let whole = step.end - step.start == CANCEL_STEP;
            if control.is_cancelled() || (whole && control.advance(CANCEL_STEP).is_err()) {
                return;
            }
        }
    }

    /// How long `items` take on the simulated clock.
    pub fn simulated_ns(self, items: &Range<u64>) -> u64 {
        (items.end - items.start) * ITEM_NS + self.rounds(items) * ROUND_NS
    }
}
