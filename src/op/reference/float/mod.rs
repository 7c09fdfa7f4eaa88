//! References for the float operators that round, with their error bounds.

mod maps;
mod sum;
mod wide;

pub use maps::Maps;
pub use sum::Sum;

use super::{Fit, Near, NonFinite};
use crate::op::ElementType;
use wide::Wide;

/// How the engine's arithmetic may err.
#[derive(Clone, Copy)]
pub struct Rounding {
    element: ElementType,
    /// The unit roundoff, doubled in WGSL, which does not promise to round to nearest.
    unit: f64,
    smallest_normal: f64,
    /// The most that one operation can lose to underflow. WGSL may flush subnormals to zero.
    underflow: f64,
    largest: f64,
    depth: u64,
    on_gpu: bool,
}

impl Rounding {
    pub fn new(element: ElementType, depth: u64, on_gpu: bool) -> Self {
        let (epsilon, smallest_normal, largest) = match element {
            ElementType::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into(), f32::MAX.into()),
            _ => (f64::EPSILON, f64::MIN_POSITIVE, f64::MAX),
        };
        let (unit, underflow) =
            if on_gpu { (epsilon, smallest_normal) } else { (epsilon / 2.0, epsilon * smallest_normal) };
        Self { element, unit, smallest_normal, underflow, largest, depth, on_gpu }
    }

    /// At least (1 + u)^d - 1: the share of a value that d roundings can move it by.
    #[inline(always)]
    fn share(self, roundings: u64) -> f64 {
        // The magnitude that this multiplies was itself summed in floats.
        let loss = roundings as i64 as f64 * self.unit * 1.000_001;
        if loss <= 1.0 { loss * (1.0 + loss) } else { loss.min(600.0).exp_m1() }
    }

    /// Within `share` of the magnitude of `exact`, with no allowance for the type's range.
    #[inline(always)]
    fn near(self, exact: Wide, share: f64) -> Near {
        let (high, low) = exact.parts();
        let fit = match high.abs() {
            size if size > self.largest && exact.is_finite() => Fit::TooLarge,
            size if size < self.smallest_normal && !exact.is_zero() => Fit::TooSmall,
            _ => Fit::Inside,
        };
        Near { high, low, bound: exact.bound(share), underflow: 0.0, non_finite: NonFinite::default(), fit }
    }
}
