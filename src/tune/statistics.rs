//! A median and its confidence interval, assuming nothing about how times are distributed.

use crate::run::median;

const CONFIDENCE: f64 = 0.95;
/// Smaller differences do not survive from one sweep to the next, however steady the samples are.
const RESOLUTION: f64 = 1.02;

/// A time in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub median: f64,
    pub low: f64,
    pub high: f64,
    /// The chance that the interval holds the true median: at least 0.95 from six samples on.
    pub confidence: f64,
}

impl Estimate {
    /// The number of samples below the true median is binomial, so two order statistics bound it.
    pub fn of(samples: &[f64]) -> Option<Self> {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let count = sorted.len() as f64;
        // In logarithms, since 2^-count underflows.
        let mut log_term = -count * std::f64::consts::LN_2;
        let (mut dropped, mut tail) = (0, log_term.exp());
        loop {
            log_term += ((count - dropped as f64) / (dropped as f64 + 1.0)).ln();
            if 1.0 - 2.0 * (tail + log_term.exp()) < CONFIDENCE {
                break;
            }
            (dropped, tail) = (dropped + 1, tail + log_term.exp());
        }
        let (low, high) = (sorted[dropped], sorted[last - dropped]);
        Some(Self { median: median(sorted), low, high, confidence: (1.0 - 2.0 * tail).max(0.0) })
    }

    pub fn divided_by(self, divisor: f64) -> Self {
        Self { median: self.median / divisor, low: self.low / divisor, high: self.high / divisor, ..self }
    }

    /// Whether this cannot be told to be slower than `best`.
    pub fn ties_with(self, best: Self) -> bool {
        self.low <= best.high || self.median <= best.median * RESOLUTION
    }

    pub(super) fn is_sound(self) -> bool {
        0.0 < self.low && self.low <= self.median && self.median <= self.high && self.high.is_finite()
    }
}
