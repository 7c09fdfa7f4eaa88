//! The values along a slider, and the time of a run at one of them.

use super::{Choice, Diagnosis, Setting, Shares};
use crate::plan::Plan;
use crate::run::Engine;
use crate::spec::{Backend, RunSpec, Schedule, Tried};
use crate::verify::Status;
use crate::{Control, Error, Result, host};

/// Thread counts are listed one by one up to here. The simulated clock offers at least this many.
const FEW_THREADS: u64 = 8;
/// A run of more chunks is verified by its values alone, since its trace would cost more than it.
const MOST_RECORDED_CHUNKS: u64 = 1 << 16;
/// A short run is repeated for about this many nanoseconds, up to this many times.
const TIMING: (f64, f64) = (10e6, 201.0);
/// Measured times that differ by less may be noise.
const NOTICEABLE: f64 = 0.03;

impl Setting {
    /// Every value of its slider for `spec`, in order.
    pub fn stops(self, spec: &RunSpec, plan: &Plan) -> Vec<Choice> {
        let powers = |range: std::ops::RangeInclusive<u64>| {
            let (least, most) = range.into_inner();
            Vec::from_iter(
                (least.max(1).ilog2()..=most.max(least).max(1).ilog2())
                    .map(|power| Choice::Count(1 << power)),
            )
        };
        match (self, &self.row().sweep) {
            (_, Some(Tried::Powers(range))) => powers(range.clone()),
            (Self::Chunk, _) => powers(spec.family().chunks_to_try(spec, plan)),
            (Self::Threads, _) => {
                let machine = if spec.is_simulated() { FEW_THREADS } else { host::cores() as u64 };
                let most = machine.max(spec.threads.unwrap_or(1)).min(crate::spec::MAX_THREADS);
                // Past the few, each doubling has one stop half way.
                let is_round = |count: &u64| {
                    *count <= FEW_THREADS || count >> count.trailing_zeros() <= 3 || *count == machine
                };
                (1..=most).filter(is_round).map(Choice::Count).collect()
            }
            (Self::TeamSize, _) if spec.backend == Backend::Cpu => powers(1..=plan.threads.unwrap_or(1)),
            (Self::Schedule, _) => {
                <Schedule as crate::named::Named>::ALL.iter().copied().map(Choice::named).collect()
            }
            _ => {
                self.suggested(spec, plan).values.into_iter().filter(|value| *value != Choice::Auto).collect()
            }
        }
    }
}

/// The time of a verified run, in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    pub median: f64,
    /// The quartiles of the repeats. The simulated clock has none.
    pub spread: Option<[f64; 2]>,
    pub shares: Option<Shares>,
    /// Whether the result was wrong, or lost to rounding.
    pub is_off: bool,
}

impl Time {
    /// Whether it is faster by more than noise, and no less right.
    pub fn beats(self, other: Self) -> bool {
        let is_faster = match self.spread.zip(other.spread) {
            Some(([_, high], [low, _])) => high < low && self.median < (1.0 - NOTICEABLE) * other.median,
            None => self.median < other.median,
        };
        is_faster && (other.is_off || !self.is_off)
    }

    /// Verifies `spec`, and times it as a sweep would: warm, and with recording off.
    pub fn of(spec: &RunSpec, engine: &mut Engine, control: &Control) -> Result<Result<Self, String>> {
        let mut attempt = || {
            control.check()?;
            let trace = engine.plan(spec)?.chunks <= Some(MOST_RECORDED_CHUNKS);
            let mut report =
                engine.execute_with(&RunSpec { trace, repeat: Some(1), ..spec.clone() }, control)?;
            engine.spare = report.output.take();
            let (verdict, once) = (&report.verdict, report.timing.median_ns());
            let is_off = verdict.status == Status::Wrong || !verdict.is_accurate();
            let time = Self {
                median: once,
                spread: None,
                shares: Diagnosis::of(&report).map(|it| it.shares),
                is_off,
            };
            if spec.is_simulated() {
                return Ok(time);
            }
            let repeat = Some((TIMING.0 / once.max(1.0)).clamp(5.0, TIMING.1) as u64);
            let mut timing = engine.time(&RunSpec { repeat, ..spec.clone() }, control)?;
            timing.nanoseconds.sort_unstable();
            let last = timing.nanoseconds.len().saturating_sub(1);
            let quartile =
                |quarter: usize| timing.nanoseconds.get(last * quarter / 4).map_or(0.0, |time| *time as f64);
            Ok(Self { median: timing.median_ns(), spread: Some([quartile(1), quartile(3)]), ..time })
        };
        match attempt() {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            outcome => Ok(outcome.map_err(|error: Error| error.to_string())),
        }
    }
}
