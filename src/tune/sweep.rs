//! A sweep as a plain value: its cells, and what follows from their times.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use web_time::Instant;

use super::{Axis, Choice, Diagnosis, Effort, Estimate, Setting};
use crate::Result;
use crate::data::Prices;
use crate::error::{refuse, within};
use crate::plan::Plan;
use crate::run::Report;
use crate::spec::{Backend, Clock, CostScale, RunSpec, Schedule};

pub(super) const MOST_CELLS: u64 = 4096;

pub(super) fn check_cell_count(cells: u64) -> Result<u64> {
    within("the number of cells", cells, 0..=MOST_CELLS, "every one is verified and timed")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CellStatus {
    /// Not reached yet.
    #[default]
    Pending,
    Exact,
    Rounding,
    /// The user's own loop, which gives no value to compare. Its schedule was verified.
    Unchecked,
    Wrong,
    Refused,
    /// Nothing wrong was found, but the checks could not have found it.
    Inconclusive,
}

impl CellStatus {
    pub fn is_right(self) -> bool {
        matches!(self, Self::Exact | Self::Rounding | Self::Unchecked | Self::Inconclusive)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Exact => "exact",
            Self::Rounding => "rounding",
            Self::Unchecked => "unchecked",
            Self::Inconclusive => "inconclusive",
            Self::Wrong => "wrong",
            Self::Refused => "refused",
        }
    }
}

/// One combination of the axes' values.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// Its position along each axis. A sweep's `reference` has none.
    pub coordinates: Vec<usize>,
    /// Its value on each axis.
    pub options: Vec<Choice>,
    pub status: CellStatus,
    /// Why it was refused or is wrong.
    pub reason: Option<String>,
    /// Nanoseconds, one for each round that it was in.
    pub samples: Vec<f64>,
    pub time: Option<Estimate>,
    /// Whether it cannot be told from the best. The best itself is not marked.
    pub tied: bool,
    /// Whether it is what a run gets when the swept settings are left alone.
    pub automatic: bool,
    /// Whether it was measured again as a contender.
    pub confirmed: bool,
    pub oversubscribed: bool,
    pub software: bool,
    /// Without its partitions and notes.
    pub plan: Plan,
    /// What one run reads and writes, where that is known.
    pub bytes: Option<u64>,
    /// What a prediction charged for it.
    pub prices: Option<Prices>,
    /// For the user's own code, which cannot be run again; absent if it was too large to keep.
    pub recording: Option<Arc<Report>>,
}

impl Cell {
    /// Bytes read and written in a nanosecond.
    pub fn gigabytes_per_second(&self) -> Option<f64> {
        Some(self.bytes? as f64 / self.time?.median)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[default]
    Waiting,
    Calibrating,
    Verifying,
    Timing,
    Confirming,
    Finished,
    Cancelled,
}

#[cfg(feature = "cli")]
impl Stage {
    pub fn title(self) -> &'static str {
        match self {
            Self::Waiting => "Waiting",
            Self::Calibrating => "Calibrating",
            Self::Verifying => "Verifying",
            Self::Timing => "Timing",
            Self::Confirming => "Timing again",
            Self::Finished => "Finished",
            Self::Cancelled => "Cancelled",
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub stage: Stage,
    /// From 0 to 1. It never falls.
    pub fraction: f32,
    pub left: Option<Duration>,
    /// From when the budget is counted, if that is before the first cell.
    pub started: Option<Instant>,
    /// Whether it has become clear that the budget will not do.
    pub overrun: bool,
}

impl Progress {
    pub(super) fn foresee(&mut self, whole: Duration, effort: Effort) {
        self.overrun |= effort.is_exceeded_by(whole.as_secs_f64());
    }
}

/// The times of every combination of some settings, from a [`Tuner`](crate::Tuner) or from
/// `upsweep sweep`.
///
/// It displays as that command's table.
#[derive(Clone, Debug, Default)]
pub struct Sweep {
    pub(crate) title: String,
    /// What the cells have in common. For the user's own code, only its policy means anything.
    pub(crate) base: RunSpec,
    pub(crate) axes: Vec<Axis>,
    /// The last axis varies fastest.
    pub(crate) cells: Vec<Cell>,
    /// The automatic choice, if no cell is it.
    pub(crate) reference: Option<Cell>,
    pub(crate) best: Option<usize>,
    /// Where the automatic choice loses its time, if it was beaten.
    pub(crate) diagnosis: Option<Diagnosis>,
    pub(crate) progress: Progress,
    pub(crate) own_code: bool,
    /// Whether the times are from the simulated clock at this machine's prices.
    pub(crate) predicted: bool,
    /// Why a prediction gave no times for some or all of its cells.
    pub(crate) declined: Option<String>,
    /// Whether the costs have no unit, so that the cells are simulated with every overhead left out.
    pub(crate) balance_only: bool,
    pub(crate) disturbed: bool,
    /// In a stored prediction whose cells have no prices, the nanoseconds for each schedule's claim.
    pub(crate) claim_prices: Vec<(Schedule, f64)>,
    /// Bytes read and written in a nanosecond by a copy in the host's memory.
    pub(crate) copy_speed: Option<f64>,
    pub(crate) cores: u64,
    pub(crate) adapter: Option<String>,
}

impl Sweep {
    /// A sweep whose cells are all pending. Refuses at once what could not be run.
    pub(crate) fn new(title: &str, base: RunSpec, axes: Vec<Axis>) -> Result<Self> {
        if base.algorithm.is_network() {
            refuse!("{} is a fixed circuit, so it has no policy to sweep", base.algorithm);
        }
        let cores = crate::host::cores() as u64;
        let mut sweep = Self { title: title.to_owned(), base, cores, ..Self::default() };
        (sweep.cells, sweep.axes) = (grid(&axes)?, axes);
        let specs = || sweep.cells.iter().map(|cell| sweep.with_options(sweep.policy_only(), &cell.options));
        for Axis { setting, .. } in &sweep.axes {
            if *setting == Setting::Length && !sweep.base.uses(*setting) {
                refuse!("only generated data can be swept over its length");
            }
            if !specs().any(|spec| spec.uses(*setting)) {
                let backend = sweep.base.backend.to_string().to_uppercase();
                refuse!("{setting} has no effect on {} on the {backend}", sweep.base.algorithm);
            }
        }
        if sweep.is_simulated() && specs().any(|spec| spec.backend == Backend::Gpu) {
            refuse!("the simulated clock models CPU threads, so it cannot be compared with a GPU");
        }
        sweep.balance_only = sweep.can_rank_by_balance();
        Ok(sweep)
    }

    /// Prices of the user's own give the costs a scale. Rayon and the GPU can only be measured.
    fn can_rank_by_balance(&self) -> bool {
        let mut spec = self.policy_only();
        spec.schedule = self.base.schedule;
        let can_be_simulated = |cell: &Cell| {
            let spec = self.with_options(spec.clone(), &cell.options);
            spec.backend == Backend::Cpu
                && !(spec.schedule == Schedule::Rayon && spec.uses(Setting::Schedule))
        };
        self.base.cost_scale() == CostScale::Relative
            && (self.base.prices.is_none() || !self.base.is_simulated())
            && (self.base.is_simulated() || self.cells.iter().all(can_be_simulated))
    }

    /// As [`new`](Self::new), on the simulated clock at prices that running it will measure.
    #[cfg(feature = "cli")]
    pub(crate) fn predicting(title: &str, base: RunSpec, axes: Vec<Axis>) -> Result<Self> {
        if base.backend == Backend::Gpu {
            refuse!("a prediction models CPU threads, so it cannot be made for a GPU");
        }
        let base = RunSpec { clock: Clock::Simulated, prices: None, ..base };
        Ok(Self { predicted: true, ..Self::new(title, base, axes)? })
    }

    /// `spec` on the clock that a sweep of it will use, for choosing values to try.
    #[cfg(feature = "cli")]
    pub(crate) fn on_its_clock(spec: &RunSpec, predicts: bool) -> RunSpec {
        let has_costs = spec.cost_scale() != CostScale::Absent && spec.backend == Backend::Cpu;
        RunSpec { clock: if predicts || has_costs { Clock::Simulated } else { spec.clock }, ..spec.clone() }
    }

    /// The base without its data, which may be megabytes of typed values.
    pub(super) fn policy_only(&self) -> RunSpec {
        let mut spec = RunSpec::default();
        (spec.algorithm, spec.backend) = (self.base.algorithm, self.base.backend);
        (spec.rung, spec.accumulator) = (self.base.rung, self.base.accumulator);
        spec
    }

    pub(super) fn with_options(&self, mut spec: RunSpec, options: &[Choice]) -> RunSpec {
        self.axes.iter().zip(options).for_each(|(axis, choice)| axis.setting.set(&mut spec, choice));
        let claim = self.claim_prices.iter().find(|(schedule, _)| *schedule == spec.schedule);
        if let Some((prices, (_, claim_ns))) = spec.prices.as_mut().zip(claim) {
            prices.claim_ns = *claim_ns;
        }
        spec
    }

    /// The settings of `cell`. Unless the sweep is of the user's own code, running them gives its trace.
    pub(crate) fn spec_of(&self, cell: &Cell) -> RunSpec {
        let spec = self.with_options(self.base.clone(), &cell.options);
        RunSpec { prices: cell.prices.or(spec.prices), ..spec }
    }

    pub(super) fn spec_to_time(&self, cell: &Cell) -> RunSpec {
        match self.spec_of(cell) {
            spec if self.balance_only => {
                RunSpec { clock: Clock::Simulated, prices: Some(Prices::COSTS_ALONE), ..spec }
            }
            spec => spec,
        }
    }

    /// Whether other work took the cores for so much of the timing that the ranking may be wrong.
    pub fn was_disturbed(&self) -> bool {
        self.disturbed
    }

    /// The settings of the best cell, unless no cell was both right and timed.
    pub fn recommended(&self) -> Option<RunSpec> {
        self.best_cell().map(|cell| self.spec_of(cell))
    }

    pub(crate) fn best_cell(&self) -> Option<&Cell> {
        self.cells.get(self.best?)
    }

    pub(crate) fn cell_at(&self, coordinates: &[usize]) -> Option<&Cell> {
        let step = |index: usize, (axis, at): (&Axis, &usize)| {
            (*at < axis.values.len()).then(|| index * axis.values.len() + at)
        };
        let index = self.axes.iter().zip(coordinates).try_fold(0, step)?;
        self.cells.get(index).filter(|cell| cell.coordinates == coordinates)
    }

    pub(crate) fn axis_of(&self, setting: Setting) -> Option<usize> {
        self.axes.iter().position(|axis| axis.setting == setting)
    }

    pub(crate) fn is_simulated(&self) -> bool {
        self.balance_only || self.base.is_simulated()
    }

    /// Whether the cells have different lengths, and so are compared item for item.
    pub(crate) fn is_per_item(&self) -> bool {
        // A league sets the length of generated data that names none.
        let follows_league =
            self.base.uses(Setting::Length) && Setting::Length.get(&self.base) == Choice::Auto;
        self.axis_of(Setting::Length).is_some() || (follows_league && self.axis_of(Setting::League).is_some())
    }

    /// What cells are ranked by: their time, or their time for an item.
    pub(crate) fn score(&self, cell: &Cell) -> Option<Estimate> {
        let items = if self.is_per_item() { cell.plan.length.max(1) } else { 1 };
        Some(cell.time?.divided_by(items as f64))
    }

    /// Its score over the best's.
    pub(crate) fn ratio(&self, cell: &Cell) -> Option<f64> {
        Some(self.score(cell)?.median / self.score(self.best_cell()?)?.median)
    }

    /// Whether `setting` says what is run or on what machine, and so has no automatic choice.
    pub(super) fn describes_the_job(&self, setting: Setting) -> bool {
        setting == Setting::Length || (setting == Setting::Threads && self.is_simulated())
    }

    pub(super) fn varies_only_the_job(&self) -> bool {
        self.axes.iter().all(|axis| self.describes_the_job(axis.setting))
    }

    /// `options` with every setting left alone, but for those that describe the job.
    pub(super) fn left_alone(&self, options: &[Choice]) -> Vec<Choice> {
        let reset = |(axis, choice): (&Axis, &Choice)| match axis.setting {
            setting if self.describes_the_job(setting) => choice.clone(),
            setting => setting.automatic(),
        };
        self.axes.iter().zip(options).map(reset).collect()
    }

    /// Where the automatic choice for the best cell's job is in `cells`.
    pub(super) fn automatic_index(&self) -> Option<usize> {
        let best = self.best.filter(|best| *best < self.cells.len())?;
        let job = self.left_alone(&self.cells[best].options);
        let is_it = |index: &usize| {
            let cell = &self.cells[*index];
            cell.automatic && (self.varies_only_the_job() || self.left_alone(&cell.options) == job)
        };
        // Several cells can be it, as `auto` and the number that it stands for are.
        let median = |index: &usize| self.cells[*index].time.map_or(f64::INFINITY, |time| time.median);
        (0..self.cells.len()).filter(is_it).min_by(|a, b| median(a).total_cmp(&median(b)))
    }

    /// The automatic choice that the best is compared with: a cell, or else the reference.
    pub(crate) fn automatic(&self) -> Option<&Cell> {
        self.automatic_index().map(|index| &self.cells[index]).or(self.reference.as_ref())
    }

    /// How many times as fast as the automatic choice the best is.
    pub(crate) fn gain(&self) -> Option<f64> {
        self.ratio(self.automatic().filter(|cell| cell.status.is_right())?)
    }

    /// How many times as fast `cell` is as the like cell with the fewest threads, and those threads.
    pub(crate) fn speed_up(&self, cell: &Cell) -> Option<(f64, u64)> {
        let axis = self.axis_of(Setting::Threads)?;
        let with_threads = |position| {
            let mut coordinates = cell.coordinates.clone();
            *coordinates.get_mut(axis)? = position;
            let other = self.cell_at(&coordinates)?;
            Some((other.plan.threads?, other.time?.median))
        };
        let row = (0..self.axes[axis].values.len()).filter_map(with_threads);
        let (threads, time) = row.min_by_key(|(threads, _)| *threads)?;
        Some((time / cell.time?.median, threads))
    }

    /// Its speed over the host's copy speed. A GPU cell has none, since its memory is another.
    pub(crate) fn share_of_copy(&self, cell: &Cell) -> Option<f64> {
        let on_host = self.with_options(self.policy_only(), &cell.options).backend == Backend::Cpu;
        Some(cell.gigabytes_per_second().filter(|_| on_host)? / self.copy_speed?)
    }
}

/// A pending cell for every combination of the values of `axes`.
pub(super) fn grid(axes: &[Axis]) -> Result<Vec<Cell>> {
    check_cell_count(axes.iter().map(|axis| axis.values.len() as u64).fold(1, u64::saturating_mul))?;
    let mut cells = vec![Cell::default()];
    for (position, axis) in axes.iter().enumerate() {
        if axes[..position].iter().any(|earlier| earlier.setting == axis.setting) {
            refuse!("{} is on two axes", axis.setting);
        }
        if !axis.is_sound() {
            refuse!("the list for {} is empty, or holds a value of another kind", axis.setting);
        }
        let extended = |cell: &Cell, (at, value): (usize, &Choice)| Cell {
            coordinates: [&cell.coordinates[..], &[at]].concat(),
            options: [&cell.options[..], std::slice::from_ref(value)].concat(),
            ..Cell::default()
        };
        let values = || axis.values.iter().enumerate();
        cells = cells.iter().flat_map(|cell| values().map(move |value| extended(cell, value))).collect();
    }
    Ok(cells)
}
