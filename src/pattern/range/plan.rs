//! Chunks for threads, or for workgroups.

use super::Reduction;
use crate::Result;
use crate::pattern::teams::{LeaguePlan, workgroup_cap};
use crate::pattern::{Planner, Work};
use crate::plan::{DEFAULT_INVOCATIONS, Dependence, Plan, Space, TeamShape, partitions};
use crate::spec::Setting;
use crate::text::grouped;

pub fn on_cpu(planner: &mut Planner) -> Result<Work> {
    let (length, threads) = (planner.length, planner.threads(1)?);
    let mut plan = planner.policy().plan(length, threads, planner.commutes(), true)?;
    planner.explain(&plan);
    planner.miscount(&mut plan)?;
    let depth = planner.fold_depth(plan.longest_chunk()).saturating_add(plan.join_depth());
    let engine = Reduction { plan, space: Space::items(length) };
    Ok(Work::on_cpu(engine, Plan::of_range(&plan), depth, plan.dependence()))
}

/// On the GPU it is a league of teams, with a row for each chunk.
pub fn on_gpu(planner: &mut Planner) -> Result<Work> {
    let (spec, length, problem) = (planner.spec, planner.length, planner.problem()?);
    // One chunk for each workgroup, in whole rounds of loads.
    let (cap, round) = (
        workgroup_cap(spec.workgroup_cap, spec.team_size, &planner.machine.device)?,
        DEFAULT_INVOCATIONS * problem.pack(),
    );
    let automatic = length.div_ceil(cap).div_ceil(round).max(1).saturating_mul(round);
    let chunk = Setting::Chunk.check(spec.chunk.unwrap_or(automatic))?;
    if spec.chunk.is_none() {
        planner.notes.push(format!("The automatic chunk is {}, one for each workgroup.", grouped(chunk)));
    }
    let shape = TeamShape { team_size: spec.team_size, ..TeamShape::new(length.div_ceil(chunk)) };
    let plan = LeaguePlan::of_run(planner, &shape, chunk.min(length.max(1)), problem)?;
    let (summary, depth) = (summary(&plan), plan.depth());
    Ok(Work::on_gpu(plan, summary, depth, Dependence::Device))
}

fn summary(plan: &LeaguePlan) -> Plan {
    let owned = match plan.waves.as_slice() {
        [wave] => {
            let space = plan.space(wave);
            let share = |group| Some((group, space.contiguous(&(group..group + 1))?));
            Some(partitions((0..wave.workgroups).filter_map(share)))
        }
        _ => None,
    };
    let (chunk, chunks) = (Some(plan.row), Some(plan.league));
    Plan { league: None, vector_length: None, chunk, chunks, partitions: owned, ..plan.summary() }
}
