//! Rows, teams or parts of the path, for threads or for workgroups.

use std::sync::Arc;

use super::check::{Multiplied, part_of_path};
use super::cpu::CpuPlan;
use crate::Result;
use crate::data::{Sparse, Structure};
use crate::error::refuse;
use crate::pattern::{Planner, Work};
use crate::plan::{
    DEFAULT_INVOCATIONS, Dependence, Plan, Policy, Problem, RangePlan, SCAN_LANES, Target, TeamPlan,
    TeamShape, Workgroup,
};
use crate::spec::{Backend, Fault, Join, Setting, Split};
use crate::text::{counted, grouped};

const LARGEST_AUTOMATIC_TEAM: usize = 4;
/// A worker's share of the path is cut into parts of at least this many steps, and at most so many parts.
const PARTS: (u64, u64) = (1 << 16, 64);
/// The steps that an invocation walks. An odd count keeps neighbours off each other's banks.
const AUTOMATIC_ROUNDS: u64 = 3;
const MOST_ROUNDS: u64 = 31;

/// How the CPU's threads share a matrix out.
#[derive(Clone, Copy)]
pub enum Shared {
    Rows(RangePlan),
    Teams(TeamPlan),
    Path(RangePlan),
}

impl Shared {
    pub fn new(
        split: Split,
        starts: &[u32],
        policy: Policy,
        (threads, team_size): (usize, Option<u64>),
    ) -> Result<Self> {
        let (rows, policy) = (starts.len() as u64 - 1, Policy { join: Join::Auto, ..policy });
        match split {
            Split::Rows => policy.plan(rows, threads, true, true).map(Self::Rows),
            Split::Teams => {
                let automatic = (1..=LARGEST_AUTOMATIC_TEAM).rfind(|size| threads.is_multiple_of(*size));
                let shape = TeamShape {
                    team_size: team_size.or(automatic.map(|size| size as u64)),
                    ..TeamShape::new(rows)
                };
                TeamPlan::new(&shape, policy, (threads, 1), true, true).map(Self::Teams)
            }
            Split::MergePath => {
                let (steps, workers) = (rows + u64::from(starts[rows as usize]), threads as u64);
                let parts = workers * (steps / workers / PARTS.0).clamp(1, PARTS.1);
                let chunk = policy.chunk.or(Some(steps.div_ceil(parts).max(1)));
                Policy { chunk, ..policy }.plan(steps, threads, true, true).map(Self::Path)
            }
        }
    }

    pub fn summary(&self, starts: &[u32]) -> Plan {
        let plan = match self {
            Self::Rows(plan) => Plan::of_range(plan),
            Self::Teams(plan) => Plan::of_teams(plan),
            Self::Path(plan) => Plan { path: Some(plan.count), ..Plan::of_range(plan) },
        };
        let rows = starts.len() - 1;
        // Where a row is cut follows the automatic team or part.
        let depends_on =
            Some(if matches!(self, Self::Rows(_)) { Dependence::Nothing } else { Dependence::Threads });
        Plan { length: starts[rows].into(), rows: Some(rows as u64), depends_on, ..plan }
    }
}

#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuPlan {
    pub sparse: Arc<Sparse>,
    pub problem: Problem,
    pub group: Workgroup,
    pub by: GpuSplit,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub enum GpuSplit {
    /// A row goes to an invocation, or to a whole workgroup. A pass takes up to `reach` entries of each.
    Rows { by_teams: bool, reach: u64, passes: u64 },
    /// Each invocation walks `rounds` steps.
    Path { rounds: u64, ordered: bool, withhold: bool },
}

pub fn plan(planner: &mut Planner) -> Result<Work> {
    let (spec, element) = (planner.spec, planner.operation.element);
    let Structure::Matrix(sparse) = planner.structure.clone() else {
        refuse!("a matrix is made from data on the host; use Engine::execute");
    };
    let starts = &sparse.rows.starts;
    let longest = starts.windows(2).map(|pair| u64::from(pair[1] - pair[0])).max().unwrap_or(0);
    planner.notes.push(format!("The longest row has {}.", counted(longest, "entry")));
    let mut work = match spec.backend {
        Backend::Gpu => on_gpu(&sparse, longest, planner)?,
        Backend::Cpu => {
            let policy = Policy { schedule: spec.schedule, ..Policy::chunked(spec.chunk) };
            let shared = Shared::new(spec.split, starts, policy, (planner.threads(1)?, spec.team_size))?;
            let summary = shared.summary(starts);
            let (chunk, grouping) =
                (summary.chunk.unwrap_or(1), summary.depends_on.unwrap_or(Dependence::Threads));
            let unit = if summary.path.is_some() { "step" } else { "row" };
            planner.notes.extend(
                spec.chunk.is_none().then(|| format!("The automatic chunk is {}.", counted(chunk, unit))),
            );
            let loses_carry = aim(starts, chunk, planner)?;
            Work::on_cpu(
                CpuPlan { sparse: Arc::clone(&sparse), element, shared, loses_carry },
                summary,
                0,
                grouping,
            )
        }
    };
    // Its product is one rounding, and its part's carry another.
    work.depth = longest + 2;
    let part = work.summary.path.and(work.summary.chunk);
    Ok(work.finished_by(Multiplied { sparse, part }))
}

/// The part that the fault robs: the first from a third of the way along in which a split row ends.
fn aim(starts: &[u32], part: u64, planner: &mut Planner) -> Result<Option<u64>> {
    if !planner.has(Fault::LostCarry) {
        return Ok(None);
    } else if planner.spec.split != Split::MergePath {
        refuse!(
            "{} needs a row that two parts share, so the split must be {}",
            Fault::LostCarry,
            Split::MergePath
        );
    }
    let rows = starts.len() - 1;
    let split =
        |row: usize| Some(part_of_path(starts, row, part)).filter(|parts| parts.start() < parts.end());
    let Some(parts) =
        (rows / 3..rows).chain(0..rows / 3).filter(|row| starts[*row] < starts[row + 1]).find_map(split)
    else {
        refuse!(
            "{} needs a row that two parts share, and there is none; use a smaller chunk or team",
            Fault::LostCarry
        );
    };
    planner.target = Target { first: *parts.end(), ..Target::default() };
    Ok(Some(*parts.end()))
}

fn on_gpu(sparse: &Arc<Sparse>, longest: u64, planner: &mut Planner) -> Result<Work> {
    let (spec, entries, limits) = (planner.spec, planner.length, &planner.machine.device);
    let (rows, number) = (sparse.rows.starts.len() as u64 - 1, planner.operation.element.bytes() as u64);
    limits.bind_whole("the matrix's indices", 4 * (rows + entries + 1))?;
    limits.bind_whole("the matrix's entries", (entries + 4) * number)?;
    limits.bind_whole("each vector", rows.max(sparse.rows.width) * number)?;
    let problem = Problem { padded_bytes: 2 * number, ..planner.problem()? };
    let automatic =
        if spec.split == Split::Teams { SCAN_LANES.max(limits.widest_subgroup) } else { DEFAULT_INVOCATIONS };
    let shape = TeamShape { team_size: spec.team_size, ..TeamShape::new(0) };
    let group = Workgroup::new(&shape, SCAN_LANES..=automatic, &problem, limits, &mut planner.notes)?;
    let mut summary = Plan { rows: Some(rows), team_size: Some(group.team_size), ..Plan::default() };
    let (invocations, mut grouping) = (group.invocations(), Dependence::Device);
    let by = if spec.split == Split::MergePath {
        let free = limits.workgroup_bytes.saturating_sub((invocations + 8) * problem.padded_bytes);
        let asked = spec.chunk.map(|chunk| Setting::Chunk.check(chunk)).transpose()?;
        let rounds =
            asked.map_or(AUTOMATIC_ROUNDS, |tile| tile / invocations).min(free / invocations / (number + 4));
        let (rounds, ordered) = (rounds.clamp(1, MOST_ROUNDS), spec.join == Join::Ordered);
        let (tile, path) = (rounds * invocations, rows + entries);
        if asked != Some(tile) {
            planner.notes.push(format!(
                "A tile is {} steps of the path: {rounds} for each invocation.",
                grouped(tile)
            ));
        }
        (summary.path, summary.chunk, summary.workgroups) =
            (Some(path), Some(tile), Some(path.div_ceil(tile)));
        summary.tiles = summary.workgroups;
        if !ordered && longest > tile {
            grouping = Dependence::Timing;
        }
        GpuSplit::Path { rounds, ordered, withhold: spec.withhold }
    } else {
        let by_teams = spec.split == Split::Teams;
        let reach = (limits.loop_budget() * if by_teams { invocations } else { 1 }).min(1 << 30);
        summary.workgroups = Some(if by_teams { rows } else { rows.div_ceil(invocations) });
        summary.league = by_teams.then_some(rows);
        GpuSplit::Rows { by_teams, reach, passes: longest.div_ceil(reach).max(1) }
    };
    aim(&sparse.rows.starts, summary.chunk.unwrap_or(1), planner)?;
    Ok(Work::on_gpu(GpuPlan { sparse: Arc::clone(sparse), problem, group, by }, summary, 0, grouping))
}
