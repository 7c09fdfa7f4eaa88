//! Repeats and their times.

use std::time::{Duration, Instant};

use crate::op::Value;
use crate::trace::Timer;
use crate::{Control, Result};

const AUTOMATIC_REPEATS: u64 = 9;
/// Automatic repeats stop once they have taken this long.
const AUTOMATIC_BUDGET: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// Each repeat's time: the engine alone, with its data in place.
    pub nanoseconds: Vec<u64>,
    pub timer: Timer,
    /// For a GPU run.
    pub adapter: Option<String>,
    pub software: bool,
    /// What the device's allocator held for the run, where the driver says.
    pub device_bytes: Option<u64>,
    /// Whether other work took the cores while it was timed.
    pub disturbed: bool,
}

impl Timing {
    pub fn median_ns(&self) -> f64 {
        median(self.nanoseconds.iter().map(|time| *time as f64).collect())
    }

    /// Where the times came from, in words.
    pub fn source(&self) -> &'static str {
        match self.timer {
            _ if self.software => "software adapter, not a GPU's times",
            Timer::Host => "host clock",
            Timer::Device => "device clock",
            Timer::Simulated => "simulated clock",
        }
    }
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    match samples.len() {
        0 => 0.0,
        count => (samples[(count - 1) / 2] + samples[count / 2]) / 2.0,
    }
}

/// Calls `once` for each repeat. Returns the results and the times.
pub fn repeat(
    asked: Option<u64>,
    (length, control): (u64, &Control),
    mut once: impl FnMut() -> Result<(Value, u64)>,
) -> Result<(Vec<Value>, Vec<u64>)> {
    let (started, mut runs) = (Instant::now(), (Vec::new(), Vec::new()));
    for _ in 0..asked.unwrap_or(AUTOMATIC_REPEATS) {
        control.begin("Running", length);
        runs.extend([once()?]);
        control.check()?;
        if asked.is_none() && started.elapsed() > AUTOMATIC_BUDGET {
            break;
        }
    }
    Ok(runs)
}
