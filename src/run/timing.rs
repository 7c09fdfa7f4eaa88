//! Repeats and their times.

use std::time::Duration;

use web_time::Instant;

use super::Disturbance;
use crate::op::Value;
use crate::trace::Timer;
use crate::{Control, Result, host};

const AUTOMATIC_REPEATS: u64 = 9;
/// Automatic repeats stop once they have taken this long.
const AUTOMATIC_BUDGET: Duration = Duration::from_millis(250);
const MOST_ATTEMPTS: u32 = 3;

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
    /// Whether the times are of an interpreter that ran the user's operator.
    pub interpreted: bool,
}

impl Timing {
    pub fn median_ns(&self) -> f64 {
        median(self.nanoseconds.iter().map(|time| *time as f64).collect())
    }

    /// What to tell the user if it was disturbed. `pin` names that setting, unless it is on.
    pub fn warning(pin: Option<&str>) -> String {
        let pin = pin.map(|pin| format!(", or keep each worker on one core with {pin}")).unwrap_or_default();
        format!(
            "Other work took the cores, so these times may mislead. Try again when the machine is quiet{pin}."
        )
    }

    /// Where the times came from, in words.
    pub fn source(&self) -> &'static str {
        match self.timer {
            _ if self.software => "software adapter, not a GPU's times",
            Timer::Host if self.interpreted => "host clock, interpreted",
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
    let (started, mut runs) = (Instant::now(), (Vec::<Value>::new(), Vec::new()));
    let count = asked.unwrap_or(AUTOMATIC_REPEATS);
    for _ in 0..count {
        control.begin("Running", length);
        runs.extend([once()?]);
        control.check()?;
        if let [first] = &runs.0[..] {
            host::reserve("keeping every repeat's result", count * size_of_val(first.numbers()) as u64)?;
        }
        if asked.is_none() && started.elapsed() > AUTOMATIC_BUDGET {
            break;
        }
    }
    Ok(runs)
}

/// Calls `attempt` again while it is disturbed, if that fits the budget of automatic repeats. Returns
/// the last, and whether other work held the cores then.
pub fn retime<T>(
    asked: Option<u64>,
    mut attempt: impl FnMut() -> Result<(T, Disturbance)>,
) -> Result<(T, bool)> {
    let (started, mut attempts) = (Instant::now(), 0);
    loop {
        let (runs, disturbance) = attempt()?;
        attempts += 1;
        let has_time = started.elapsed() / attempts * (attempts + 1) < AUTOMATIC_BUDGET;
        if disturbance == Disturbance::None || asked.is_some() || attempts == MOST_ATTEMPTS || !has_time {
            return Ok((runs, disturbance == Disturbance::Lasting));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disturbed_repeats_are_timed_again_unless_their_count_was_given() {
        use Disturbance::{Lasting, None as Quiet, Passing};
        for (asked, script, expected) in [
            (None, [Quiet, Lasting, Lasting], (0, false)),
            (None, [Lasting, Quiet, Lasting], (1, false)),
            (None, [Lasting, Lasting, Lasting], (2, true)),
            (None, [Passing, Passing, Passing], (2, false)),
            (Some(5), [Lasting, Quiet, Quiet], (0, true)),
        ] {
            let mut attempts = script.into_iter().enumerate();
            assert_eq!(retime(asked, || Ok(attempts.next().unwrap())).unwrap(), expected, "{script:?}");
        }
    }
}
