//! Extra work for each item, to make some chunks costlier than others.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mix;
use crate::error::refuse;
use crate::named::named_enum;
use crate::{Control, Result};

named_enum! {
    /// How the cost of an item varies with its index.
    pub enum Workload as "workload" {
        /// Every item costs only its own join
        #[default]
        Uniform = "uniform",
        /// Cost rises linearly from almost nothing
        Ramp = "ramp",
        /// Most items are cheap, and a few scattered runs are very costly
        Spikes = "spikes",
        /// Each item is a pixel of the Mandelbrot set, and costs its iterations
        Mandelbrot = "mandelbrot",
    }
}

named_enum! {
    /// The unit of a file of costs that are real times.
    pub enum CostUnit as "cost unit" {
        /// Nanoseconds
        #[default]
        Nanoseconds = "ns",
        /// Microseconds
        Microseconds = "us",
        /// Milliseconds
        Milliseconds = "ms",
        /// Seconds
        Seconds = "s",
    }
}

impl CostUnit {
    /// The nanoseconds in one of this unit.
    pub fn nanoseconds(self) -> f64 {
        match self {
            Self::Nanoseconds => 1.0,
            Self::Microseconds => 1e3,
            Self::Milliseconds => 1e6,
            Self::Seconds => 1e9,
        }
    }
}

/// What the simulated clock charges, in nanoseconds. The defaults are near those of a 3 GHz core.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Prices {
    /// Joining one item.
    pub item_ns: f64,
    /// One round of a workload's arithmetic.
    pub round_ns: f64,
    /// Claiming a chunk, or joining two workers' values.
    pub claim_ns: f64,
    /// A team's barrier, once its last member has come.
    pub barrier_ns: f64,
    /// Starting a pass.
    pub launch_ns: f64,
    /// An item's time on the memory that all threads share. Together they read no faster than this.
    pub shared_item_ns: f64,
    /// A claim's time on a shared queue's counter, which serves one thread at a time.
    pub shared_claim_ns: f64,
    /// A write to a cache line that other threads are writing too. The line serves one thread at a time.
    #[serde(skip_serializing_if = "is_usual_shared_write")]
    pub shared_write_ns: f64,
}

const SHARED_WRITE_NS: f64 = 10.0;

/// Few runs are charged it, and the others' files need not have it.
fn is_usual_shared_write(price: &f64) -> bool {
    *price == SHARED_WRITE_NS
}

impl Default for Prices {
    fn default() -> Self {
        Self { item_ns: 1.0, round_ns: 2.0, claim_ns: 40.0, barrier_ns: 200.0, ..Self::COSTS_ALONE }
    }
}

impl Prices {
    pub(crate) const HIGHEST_NS: f64 = 1e6;

    /// Nothing is charged but relative costs, whose mean takes a microsecond.
    pub(crate) const COSTS_ALONE: Self = Self {
        item_ns: 0.0,
        round_ns: 1e3 / MEAN_ROUNDS,
        claim_ns: 0.0,
        barrier_ns: 0.0,
        launch_ns: 0.0,
        shared_item_ns: 0.0,
        shared_claim_ns: 0.0,
        shared_write_ns: SHARED_WRITE_NS,
    };

    pub(crate) fn are_in_range(self) -> bool {
        let Self { item_ns, round_ns, claim_ns, barrier_ns, launch_ns, .. } = self;
        let Self { shared_item_ns, shared_claim_ns, shared_write_ns, .. } = self;
        [item_ns, round_ns, claim_ns, barrier_ns, launch_ns, shared_item_ns, shared_claim_ns, shared_write_ns]
            .iter()
            .all(|price| (0.0..=Self::HIGHEST_NS).contains(price))
    }
}

const RAMP_TOP: f64 = 64.0;
/// The range is cut into this many runs, of which about one in `SPIKE_ODDS` is a spike.
const SPIKE_RUNS: u128 = 512;
const SPIKE_ODDS: u64 = 21;
const SPIKE_ROUNDS: [u64; 2] = [2, 256];
const MANDELBROT_ITERATIONS: u64 = 128;
/// The mean that a user's relative costs are scaled to.
const MEAN_ROUNDS: f64 = 64.0;
/// A century. The clock counts nanoseconds in 64 bits, and a scan reads each item twice.
const LONGEST_TOTAL_NS: f64 = 100.0 * 365.25 * 86_400e9;
/// In a longer run, neighbouring items share a cell of a built-in workload.
const MOST_CELLS: u64 = 1 << 18;
/// Rounds between looks at the cancel flag, and items between reports of progress.
const CANCEL_ROUNDS: u64 = 1 << 20;
const PROGRESS_ITEMS: u64 = 1 << 14;

/// The cost of each item of a run, in rounds of dependent integer arithmetic.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Costs {
    pub length: u64,
    /// A cell is 2 to this power of items, which all cost the same.
    pub cell_shift: u32,
    /// The rounds before each cell, and then of all. Empty if items cost nothing extra.
    before: Arc<[u64]>,
    /// Whether a round is a nanosecond of someone's real work, which can only be simulated.
    pub are_times: bool,
}

impl Costs {
    pub fn uniform(length: u64) -> Self {
        Self { length, ..Self::default() }
    }

    /// `width` is the length of a row of the Mandelbrot picture, if the run has rows of its own.
    pub fn of(workload: Workload, length: u64, width: Option<u64>) -> Self {
        let width = width.unwrap_or(length.isqrt()).max(1);
        let rounds = |item: f64| match workload {
            Workload::Uniform => 0.0,
            Workload::Ramp => RAMP_TOP * item / length as f64,
            Workload::Spikes => {
                let run = (item as u128 * SPIKE_RUNS / u128::from(length)) as u64;
                SPIKE_ROUNDS[usize::from(mix(run).is_multiple_of(SPIKE_ODDS))] as f64
            }
            Workload::Mandelbrot => escape_time(item as u64, width, length.div_ceil(width)) as f64,
        };
        if workload == Workload::Uniform {
            return Self::uniform(length);
        }
        let cell = length.div_ceil(MOST_CELLS).next_power_of_two();
        let of_cell = |number: u64| cell as f64 * rounds((number as f64 + 0.5) * cell as f64);
        Self::of_cells(length, cell.ilog2(), (0..length.div_ceil(cell)).map(of_cell))
    }

    /// Costs in proportion to `weights`, which are finite, not negative and not all zero.
    pub fn in_proportion(weights: &[f64]) -> Self {
        // Dividing by the largest first keeps the sum from overflowing.
        let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let mean = weights.iter().map(|weight| weight / largest).sum::<f64>() / weights.len() as f64;
        let rounds = weights.iter().map(|weight| weight / largest / mean * MEAN_ROUNDS);
        Self::of_cells(weights.len() as u64, 0, rounds)
    }

    /// Costs that are real times, each finite and not negative.
    pub fn of_times(nanoseconds: &[f64]) -> Result<Self> {
        if nanoseconds.iter().sum::<f64>() > LONGEST_TOTAL_NS {
            refuse!("the costs add up to more than 100 years, which is the clock's limit; check --cost-unit");
        }
        let cells = nanoseconds.iter().copied();
        Ok(Self { are_times: true, ..Self::of_cells(nanoseconds.len() as u64, 0, cells) })
    }

    pub fn of_rounds(rounds: &[u64]) -> Self {
        Self::of_cells(rounds.len() as u64, 0, rounds.iter().map(|rounds| *rounds as f64))
    }

    fn of_cells(length: u64, cell_shift: u32, cells: impl Iterator<Item = f64>) -> Self {
        let sums = cells.scan(0.0, |sum, rounds| {
            *sum += rounds;
            Some(*sum as u64)
        });
        Self { length, cell_shift, before: [0].into_iter().chain(sums).collect(), are_times: false }
    }

    pub fn is_uniform(&self) -> bool {
        self.before.is_empty()
    }

    /// The rounds of one item of each cell.
    pub fn by_cell(&self) -> impl Iterator<Item = u64> {
        self.before.windows(2).map(|pair| (pair[1] - pair[0]) >> self.cell_shift)
    }

    /// The rounds of the costliest item.
    pub fn most_rounds(&self) -> u64 {
        self.by_cell().max().unwrap_or(0)
    }

    #[inline]
    fn rounds_before(&self, item: u64) -> u64 {
        let cell = (item >> self.cell_shift) as usize;
        let into_cell = item - ((cell as u64) << self.cell_shift);
        match self.before.get(cell..).unwrap_or_default() {
            [before, after, ..] => {
                before + ((u128::from(after - before) * u128::from(into_cell)) >> self.cell_shift) as u64
            }
            _ => self.before.last().copied().unwrap_or(0),
        }
    }

    #[inline]
    pub fn rounds(&self, items: &Range<u64>) -> u64 {
        self.rounds_before(items.end) - self.rounds_before(items.start)
    }

    /// Does the extra work of `items`. A cancelled run skips what is left.
    #[inline]
    pub fn pay(&self, items: Range<u64>, control: &Control) {
        if self.is_uniform() || self.are_times {
            return;
        }
        for start in items.clone().step_by(PROGRESS_ITEMS as usize) {
            let step = start..items.end.min(start + PROGRESS_ITEMS);
            spend_rounds(self.rounds(&step), control);
            // Small chunks would fight over the progress counter's cache line.
            let whole = step.end - step.start == PROGRESS_ITEMS;
            if control.is_cancelled() || (whole && control.advance(PROGRESS_ITEMS).is_err()) {
                return;
            }
        }
    }
}

/// Rounds of xorshift, each of which needs the one before.
#[inline]
pub fn spend_rounds(mut rounds: u64, control: &Control) {
    let mut state = std::hint::black_box(rounds | 1);
    while rounds > 0 && !control.is_cancelled() {
        for _ in 0..rounds.min(CANCEL_ROUNDS) {
            state ^= state << 13;
            state ^= state >> 7;
            state ^= state << 17;
        }
        rounds = rounds.saturating_sub(CANCEL_ROUNDS);
    }
    std::hint::black_box(state);
}

/// The iterations that a pixel takes to leave the circle of radius 2.
fn escape_time(pixel: u64, width: u64, height: u64) -> u64 {
    let x = -2.1 + 2.8 * ((pixel % width) as f64 + 0.5) / width as f64;
    let y = -1.25 + 2.5 * ((pixel / width) as f64 + 0.5) / height as f64;
    let orbit = std::iter::successors(Some((0.0, 0.0)), |(a, b)| Some((a * a - b * b + x, 2.0 * a * b + y)));
    orbit.take(MANDELBROT_ITERATIONS as usize).take_while(|(a, b)| a * a + b * b <= 4.0).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_rises_evenly_at_any_length() {
        for length in [1000, 65_536, 3_000_001] {
            let costs = Costs::of(Workload::Ramp, length, None);
            let share = costs.rounds(&(0..length / 2)) as f64 / costs.rounds(&(0..length)) as f64;
            assert!((share - 0.25).abs() < 0.001 && (62..=64).contains(&costs.most_rounds()), "{length}");
        }
    }

    #[test]
    fn the_mandelbrot_set_is_dear_in_its_middle_and_spikes_are_rare() {
        let picture = Costs::of(Workload::Mandelbrot, 64 * 100, Some(100));
        assert_eq!([0, 32 * 100 + 70].map(|pixel| picture.rounds(&(pixel..pixel + 1))), [1, 128]);
        let spikes = Costs::of(Workload::Spikes, 512, None).by_cell().filter(|rounds| *rounds == 256).count();
        assert!((12..40).contains(&spikes));
    }

    #[test]
    fn real_times_keep_their_scale_and_are_never_spent() {
        let days =
            Costs::of_times(&[86_400.0, 2.5].map(|time| time * CostUnit::Seconds.nanoseconds())).unwrap();
        assert_eq!(days.by_cell().collect::<Vec<_>>(), [86_400_000_000_000, 2_500_000_000]);
        days.pay(0..2, &Control::new());
        assert_eq!(Costs::of_times(&[0.25; 1000]).unwrap().rounds(&(0..1000)), 250);
        assert!(Costs::of_times(&[f64::MAX; 2]).unwrap_err().to_string().contains("100 years"));
    }

    #[test]
    fn relative_costs_keep_their_proportions_at_any_scale() {
        for scale in [1e-300, 1.0, 4e307] {
            let costs = Costs::in_proportion(&[0.0, 1.0, 4.0, 3.0].map(|weight| weight * scale));
            assert_eq!(costs.by_cell().collect::<Vec<_>>(), [0, 32, 128, 96]);
        }
    }
}
