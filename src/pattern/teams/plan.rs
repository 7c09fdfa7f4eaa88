//! Rows for teams of threads, or for workgroups.

use super::LeaguePlan;
use super::cpu::RowReduction;
use crate::Result;
use crate::data::Source;
use crate::error::refuse;
use crate::pattern::{Planner, Work};
use crate::plan::{Dependence, Plan, ScratchRequest, Space, TeamPlan, TeamShape, check_grain};
use crate::spec::{Fault, RunSpec, Setting};
use crate::text::{counted, grouped};

const LONGEST_AUTOMATIC_ROW: u64 = 4096;

/// How the members' shares of a row become one value in their leader's accumulator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowEnding {
    Collective,
    /// Through scratch at this level, and a barrier.
    Scratch(usize),
    /// A fault: the leader reads the scratch before the barrier.
    ReadTooSoon(usize),
    /// A fault: every member adds the row.
    AddedByAll,
}

impl RowEnding {
    pub fn scratch_level(self) -> Option<usize> {
        match self {
            Self::Scratch(level) | Self::ReadTooSoon(level) => Some(level),
            Self::Collective | Self::AddedByAll => None,
        }
    }
}

fn ending(spec: &RunSpec) -> Result<RowEnding> {
    let level = Setting::Scratch.check(spec.scratch.unwrap_or(0)).map(|level| level as usize);
    Ok(match spec.fault {
        Some(Fault::MissingSingle) => RowEnding::AddedByAll,
        Some(Fault::MissingBarrier) => RowEnding::ReadTooSoon(level?),
        _ if spec.scratch.is_some() => RowEnding::Scratch(level?),
        _ => RowEnding::Collective,
    })
}

pub fn on_cpu(planner: &mut Planner) -> Result<Work> {
    let spec = planner.spec;
    let needs_teammates =
        spec.fault.filter(|fault| matches!(fault, Fault::MissingBarrier | Fault::MissingSingle));
    let team_size = spec.team_size.or(needs_teammates.map(|_| 2));
    if let Some(fault) = needs_teammates.filter(|_| team_size < Some(2)) {
        refuse!("{fault} needs a team of at least 2");
    }
    // A team size that was asked for is given the threads that it needs.
    let threads = planner.threads(team_size.unwrap_or(1).min(64))?;
    let (shape, row) = rows(planner, planner.operation.layout().bytes().next_multiple_of(8) as u64)?;
    let (shape, grain) = (TeamShape { team_size, ..shape }, check_grain(spec.team_grain, threads)?);
    let mut plan = TeamPlan::new(&shape, planner.policy(), (threads, grain), planner.commutes(), true)?;
    if team_size.is_none() {
        planner.notes.push(format!("The automatic team size is the grain, {grain}."));
    }
    if spec.vector_length > 1 {
        planner.notes.push(format!("The vector length {} is run as 1 on the CPU.", spec.vector_length));
    }
    if let idle @ 1.. = threads - plan.league.workers * plan.team_size {
        planner.notes.push(format!("The teams leave {} idle.", counted(idle as u64, "thread")));
    }
    planner.explain(&plan.league);
    planner.miscount(&mut plan.league)?;
    let members = plan.team_size as u64;
    let depth = (planner.fold_depth(row.div_ceil(members)) + members + threads as u64)
        .saturating_add(plan.league.longest_chunk())
        .saturating_add(plan.league.join_depth().saturating_mul(plan.league.chunk.min(shape.league)));
    let space = Space::blocks("row", shape.league, row, planner.length);
    let summary = Plan { row: Some(row), ..Plan::of_teams(&plan) };
    Ok(Work::on_cpu(
        RowReduction { plan, space, ending: ending(spec)? },
        summary,
        depth,
        plan.league.dependence(),
    ))
}

pub fn on_gpu(planner: &mut Planner) -> Result<Work> {
    let problem = planner.problem()?;
    let (shape, row) = rows(planner, problem.value_bytes.saturating_mul(planner.spec.vector_length))?;
    let plan = LeaguePlan::of_run(planner, &shape, row, problem)?;
    let (summary, depth) = (Plan { row: Some(row), ..plan.summary() }, plan.depth());
    Ok(Work::on_gpu(plan, summary, depth, Dependence::Device))
}

/// The team shape and the row length. Staging in scratch takes `staged_bytes` for each member.
fn rows(planner: &mut Planner, staged_bytes: u64) -> Result<(TeamShape, u64)> {
    let (spec, length) = (planner.spec, planner.length);
    let (league, row) = match spec.league {
        Some(0) if length > 0 => refuse!("a league of 0 has no rows to hold {}", counted(length, "item")),
        Some(league) => (league, length.div_ceil(league.max(1)).max(1)),
        None if matches!(spec.data, Source::Matrix { .. }) => (length, 1),
        None => {
            // A teammate's share can be missed only if it has one.
            let shortest = if planner.has(Fault::MissingBarrier) { 2 } else { 1 };
            let row = (length / 32).clamp(shortest, LONGEST_AUTOMATIC_ROW).next_power_of_two();
            let league = length.div_ceil(row);
            planner.notes.push(format!(
                "The automatic league is {} of {}.",
                counted(league, "row"),
                grouped(row)
            ));
            (league, row)
        }
    };
    let mut scratch = [ScratchRequest::default(); 2];
    if let Some(level) = ending(spec)?.scratch_level() {
        scratch[level].per_thread = staged_bytes;
    }
    Ok((TeamShape { league, team_size: spec.team_size, vector_length: spec.vector_length, scratch }, row))
}
