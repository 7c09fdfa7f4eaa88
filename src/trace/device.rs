//! What only a GPU's trace has: how full the device was, and what it could have held and moved.

use super::column::{Integers, Values, partition_point};
use super::{Lane, Pass, Role, Trace};

/// What is known of a run whose workgroups were timed by the device's clock.
#[derive(Clone, Debug, Default)]
pub struct Device {
    /// How many workgroups of this size it holds at once, if they need few registers and little memory.
    pub resident: Option<u64>,
    /// What the run had to read and write.
    pub bytes: Option<u64>,
    /// Bytes read and written in a nanosecond by a copy of about that size on the same device.
    pub copy_speed: Option<f64>,
}

/// The inside of one workgroup of a reduction.
#[derive(Clone, Debug, Default)]
pub struct Workgroup {
    /// Each invocation's accumulator.
    pub lanes: Values,
    /// The totals of equal runs of lanes, made by shuffles. None without subgroups.
    pub subgroups: Values,
}

/// When a pass's workgroups started and ended, each in order.
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    starts: Integers,
    ends: Integers,
    /// The most that ran at once.
    pub peak: u64,
}

fn up_to(times: &Integers, time: u64) -> usize {
    partition_point(times.len(), |at| times.get(at) <= time)
}

impl Crowd {
    pub(super) fn of(lanes: &[Lane]) -> Self {
        let own = || {
            lanes
                .iter()
                .filter(|lane| lane.role.is_on_gpu())
                .flat_map(|lane| (0..lane.len()).map(|at| lane.time(at)))
        };
        let [starts, ends] = [true, false].map(|is_start| {
            let (mut times, mut column) = (
                Vec::from_iter(own().map(|it| if is_start { it.start } else { it.end })),
                Integers::default(),
            );
            times.sort_unstable();
            times.into_iter().for_each(|time| column.push(time));
            column
        });
        let peak = (0..starts.len())
            .map(|at| (at + 1).saturating_sub(up_to(&ends, starts.get(at))))
            .max()
            .unwrap_or(0) as u64;
        Self { starts, ends, peak }
    }

    pub fn running_at(&self, time: u64) -> u64 {
        (up_to(&self.starts, time) - up_to(&self.ends, time)) as u64
    }

    /// How many starts and ends have happened by `time`.
    #[cfg(feature = "gui")]
    pub fn events_by(&self, time: u64) -> u64 {
        (up_to(&self.starts, time) + up_to(&self.ends, time)) as u64
    }

    /// From the first start to the last end.
    pub fn active(&self) -> Option<std::ops::Range<u64>> {
        let last = self.ends.len().checked_sub(1)?;
        Some(self.starts.get(0)..self.ends.get(last))
    }

    /// When the first workgroup ended. Those that had started by then are the first wave.
    pub fn first_end(&self) -> u64 {
        if self.ends.len() > 0 { self.ends.get(0) } else { 0 }
    }

    /// From when on fewer than `count` were running.
    pub fn thins_below(&self, count: u64) -> Option<u64> {
        (0..self.ends.len()).rev().map(|at| self.ends.get(at)).find(|end| self.running_at(end - 1) >= count)
    }

    pub(super) fn bytes(&self) -> usize {
        self.starts.bytes() + self.ends.bytes()
    }
}

impl Trace {
    pub fn is_on_gpu(&self) -> bool {
        self.ordered_only || self.device.is_some()
    }

    /// How many compute units ran a workgroup, where the driver names them.
    pub fn units(&self) -> Option<u64> {
        let firsts =
            (0..self.lane_count()).filter(|lane| matches!(self.role(*lane), Role::Unit { slot: 0, .. }));
        Some(firsts.count() as u64).filter(|count| *count > 0)
    }

    /// The position of a row's compute unit among those seen or, where they have no names, the row's own.
    #[cfg(feature = "gui")]
    pub fn unit_of(&self, lane: usize) -> u64 {
        (1..=lane).filter(|lane| !matches!(self.role(*lane), Role::Unit { slot: 1.., .. })).count() as u64
    }

    pub fn longest_pass(&self) -> Option<&Pass> {
        self.passes
            .iter()
            .filter(|pass| pass.span_count() > 0)
            .max_by_key(|pass| pass.time.end - pass.time.start)
    }

    /// The inside of a workgroup, by its number among those of all the passes.
    #[cfg(feature = "gui")]
    pub fn inside(&self, number: u64) -> Option<&Workgroup> {
        number
            .checked_sub(1)
            .map_or(self.workgroup.as_ref(), |later| self.later_workgroups.get(later as usize))
    }
}
