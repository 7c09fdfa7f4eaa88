//! A league on the GPU: its workgroups and dispatches, within a device's limits.

use std::ops::Range;

use crate::error::within;
use crate::pattern::Planner;
use crate::plan::{
    Arrangement, DEFAULT_INVOCATIONS, Dependence, DeviceLimits, Plan, Problem, Space, TeamShape, Workgroup,
};
use crate::spec::{Ending, Fault, Setting};
use crate::text::grouped;
use crate::{Error, Result};

/// The cap on the workgroups where the device's room for them is not known.
const WORKGROUP_CAP: u64 = 512;
const MOST_AUTOMATIC_CAP: u64 = 16_384;
/// Iterations that a league rank may cost besides its items.
const RANK_OVERHEAD: u64 = 32;
/// Up to this many rows, a device has room for idle invocations.
const FEW_ROWS: u64 = 1024;
/// A subgroup, on most devices.
const NARROWEST_TEAM: u64 = 32;
const MAX_WAVES: usize = 1024;

/// One dispatch of a reduction. Its rows are clipped to `items`, which lie in one piece.
#[derive(Clone, Debug)]
pub struct Wave {
    pub ranks: Range<u64>,
    pub items: Range<u64>,
    pub workgroups: u64,
}

impl Wave {
    /// League ranks for each workgroup.
    pub fn trips(&self) -> u64 {
        (self.ranks.end - self.ranks.start).div_ceil(self.workgroups)
    }
}

/// A reduction of `league` rows of `row` items.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct LeaguePlan {
    pub problem: Problem,
    pub group: Workgroup,
    pub league: u64,
    pub row: u64,
    pub workgroups: u64,
    pub scratch_bytes: [u64; 2],
    pub ending: Ending,
    pub withhold: bool,
    pub piece: u64,
    pub waves: Vec<Wave>,
}

/// Left to itself, it is half of the workgroups of `invocations` that the device holds at once. That keeps
/// the memory busy, and still fits in one wave if a kernel needs twice the registers.
pub fn workgroup_cap(asked: Option<u64>, invocations: Option<u64>, limits: &DeviceLimits) -> Result<u64> {
    let invocations = 1 << invocations.unwrap_or(DEFAULT_INVOCATIONS).max(1).ilog2();
    let resident = limits
        .residency
        .map_or(WORKGROUP_CAP, |residency| (residency.of(invocations) / 2).clamp(1, MOST_AUTOMATIC_CAP));
    Setting::WorkgroupCap.check(asked.unwrap_or(resident))
}

impl LeaguePlan {
    pub fn new(
        shape: &TeamShape,
        (row, cap): (u64, Option<u64>),
        problem: Problem,
        limits: &DeviceLimits,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let league = within("the league", shape.league, 0..=u32::MAX.into(), "WGSL counts in 32 bits")?;
        // A team wider than its rows would idle. A user's body has no rows that we know of.
        let knows_rows = problem.item_bytes > 0 && problem.item_rounds == 0 && league > FEW_ROWS;
        let useful = if knows_rows {
            row.min(DEFAULT_INVOCATIONS).next_power_of_two().max(NARROWEST_TEAM)
        } else {
            DEFAULT_INVOCATIONS
        };
        let group = Workgroup::new(shape, 2..=useful.max(limits.widest_subgroup), &problem, limits, notes)?;
        let scratch_bytes = shape.scratch.map(|request| request.bytes(group.team_size));
        let why = "bytes in one of the device's bindings";
        within("level-1 scratch", scratch_bytes[1], 0..=limits.binding_bytes, why)?;
        let cap = workgroup_cap(cap, Some(group.invocations()), limits)?
            .min(limits.binding_bytes / scratch_bytes[1].next_multiple_of(4).max(1))
            .max(1);
        let halved = (0..=32).map(|halvings| league.div_ceil(1 << halvings));
        let workgroups = halved.filter(|count| *count <= cap).max().unwrap_or(1);
        if workgroups < league {
            let (league, workgroups, cap) = (grouped(league), grouped(workgroups), grouped(cap));
            notes.push(format!(
                "{league} rows were halved to {workgroups} workgroups, to fit the cap of {cap}."
            ));
        }
        let piece = limits.piece(problem.item_bytes, 1);
        let (ending, withhold, waves) = (Ending::default(), false, Vec::new());
        let mut plan =
            Self { problem, group, league, row, workgroups, scratch_bytes, ending, withhold, piece, waves };
        plan.waves = plan.cut_into_waves(limits)?;
        if plan.waves.len() > 1 {
            notes.push(format!(
                "It takes {} dispatches, to stay within the device's limits.",
                plan.waves.len()
            ));
        }
        Ok(plan)
    }

    /// As [`new`](Self::new), with the rest of a run's settings and its fault.
    pub fn of_run(planner: &mut Planner, shape: &TeamShape, row: u64, problem: Problem) -> Result<Self> {
        let (spec, mut cap) = (planner.spec, planner.spec.workgroup_cap);
        if planner.has(Fault::UnorderedJoin) {
            // Only a workgroup with several rows can take them out of order.
            cap = Some(
                workgroup_cap(cap, shape.team_size, &planner.machine.device)?
                    .min(shape.league.div_ceil(2).max(1)),
            );
        }
        let plan = Self::new(shape, (row, cap), problem, &planner.machine.device, &mut planner.notes)?;
        let ending = if problem.shares_counts { Ending::SecondDispatch } else { spec.ending };
        if problem.shares_counts {
            planner.notes.push(
                "Each workgroup counts with atomics, and a second dispatch reads the sums of their counts."
                    .to_owned(),
            );
        }
        let Some(wave) = plan.waves.first() else {
            planner.aim(0, row, 0)?;
            return Ok(Self { ending, withhold: spec.withhold, ..plan });
        };
        // A fault strikes all that one workgroup folds.
        let size = if problem.commutes { row } else { row.saturating_mul(wave.trips()) };
        planner.aim(wave.items.end.div_ceil(size).min(wave.workgroups), size, wave.items.end)?;
        planner.target.period = wave.workgroups;
        Ok(Self { ending, withhold: spec.withhold, ..plan })
    }

    pub fn summary(&self) -> Plan {
        Plan {
            length: self.problem.length,
            league: Some(self.league),
            team_size: Some(self.group.team_size),
            vector_length: Some(self.group.vector_length),
            workgroups: Some(self.workgroups),
            depends_on: Some(Dependence::Device),
            ..Plan::default()
        }
    }

    fn cut_into_waves(&self, limits: &DeviceLimits) -> Result<Vec<Wave>> {
        let budget = limits.loop_budget();
        let (length, invocations) = (self.problem.length, self.group.invocations());
        let per_item = self.problem.item_rounds + 2;
        let longest_row = budget / per_item * invocations;
        let window = if self.row > longest_row { longest_row } else { self.piece };
        // Staging shares in scratch makes one invocation loop over the whole team.
        let staged = if self.scratch_bytes == [0, 0] { 0 } else { invocations };
        let per_rank = self.row.min(window).div_ceil(invocations) * per_item + RANK_OVERHEAD + staged;
        let most_ranks = (budget / per_rank).max(1) * self.workgroups;

        let (mut rank, mut item, mut partials, mut waves) = (0, 0u64, 0, Vec::new());
        while rank < self.league {
            let rank_limit = self.league.min(rank + most_ranks);
            let piece_end = (item / self.piece + 1) * self.piece;
            let end = rank_limit.saturating_mul(self.row).min(length).min(piece_end).min(item + window);
            let end_rank = if end == length { rank_limit } else { end.div_ceil(self.row) };
            let workgroups = self.workgroups.min(end_rank - rank);
            waves.push(Wave { ranks: rank..end_rank, items: item..end, workgroups });
            (rank, item) = (if end == length { end_rank } else { end / self.row }, end);
            partials += workgroups;
            if waves.len() > MAX_WAVES || partials / invocations > budget {
                return Err(Error::Unsupported(format!(
                    "this adapter would need too many dispatches for {} rows with workgroups of \
                     {invocations}; use larger teams, fewer rows or less data",
                    grouped(self.league)
                )));
            }
        }
        Ok(waves)
    }

    pub fn partials(&self) -> u64 {
        self.waves.iter().map(|wave| wave.workgroups).sum()
    }

    /// What each workgroup of `wave` folds: every G-th row, or a block if order matters.
    pub fn space(&self, wave: &Wave) -> Space {
        let origin = wave.ranks.start.saturating_mul(self.row);
        let arrangement = if self.problem.commutes && wave.trips() > 1 {
            Arrangement::Dealt { origin, size: self.row }
        } else {
            Arrangement::Blocks { origin, size: self.row.saturating_mul(wave.trips()) }
        };
        Space { noun: "workgroup".to_owned(), count: wave.workgroups, items: wave.items.clone(), arrangement }
    }

    pub fn depth(&self) -> u64 {
        let invocations = self.group.invocations();
        let trips = self.waves.iter().map(Wave::trips).max().unwrap_or(0);
        let staged = if self.scratch_bytes == [0, 0] { 0 } else { invocations };
        let per_row = self.row.div_ceil(invocations) + self.problem.pack() + 2;
        trips * per_row + staged + self.partials().div_ceil(invocations) + 3 * u64::from(invocations.ilog2())
    }
}
