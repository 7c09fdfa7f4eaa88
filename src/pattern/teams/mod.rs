//! A reduction by teams: each league rank has a row, which the members of a team share.

mod check;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
mod league;
#[cfg(feature = "gui")]
mod listing;
mod plan;

use std::ops::RangeInclusive;

pub(super) use cpu::{RowJob, Rows, Share};
pub use league::{LeaguePlan, workgroup_cap};
pub(super) use plan::RowEnding;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, NoScan, Planner, Wait, Work, chunks_among_workers, range};
use crate::Result;
use crate::error::within;
use crate::plan::Plan;
use crate::spec::{Backend, Fault, RunSpec, Setting};
use crate::trace::{Event, Trace};
use crate::verify::Checks;

/// Items in a row when only the league is given.
const ROW_FOR_LEAGUE: u64 = 64;

pub struct TeamReduce;

impl Family for TeamReduce {
    type Scan = NoScan;

    fn about(&self) -> About {
        use Fault::*;
        let faults = &[
            DropChunk,
            DoubleChunk,
            WrongIdentity,
            SwapOperands,
            UnorderedJoin,
            MissingBarrier,
            MissingSingle,
        ];
        About { title: "Team reduce", kind: LoopKind::Teams, faults, ..range::ABOUT }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        use Setting::{Chunk, League, Scratch, TeamGrain, TeamSize, VectorLength};
        match setting {
            League | TeamSize | VectorLength | TeamGrain | Scratch => true,
            Chunk => spec.backend == Backend::Cpu,
            _ => range::uses(setting, spec),
        }
    }

    fn fit(&self, spec: &RunSpec, given: &[Setting]) -> Fit {
        Fit::Own.when(given.iter().any(|setting| match setting {
            Setting::League | Setting::VectorLength => true,
            Setting::TeamSize => spec.backend == Backend::Cpu,
            Setting::Fault => matches!(spec.fault, Some(Fault::MissingBarrier | Fault::MissingSingle)),
            _ => false,
        }))
    }

    fn demand(&self, spec: &RunSpec) -> Result<Demand> {
        let Some(league) = spec.league else { return Ok(Demand::USUAL) };
        within("the league", league, 0..=u64::MAX / ROW_FOR_LEAGUE, "its items are counted in 64 bits")?;
        Ok(Demand::of(league * ROW_FOR_LEAGUE))
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        match planner.spec.backend {
            Backend::Cpu => plan::on_cpu(planner),
            Backend::Gpu => plan::on_gpu(planner),
        }
    }

    fn checks(&self, plan: &Plan) -> Box<dyn Checks> {
        Box::new(check::TeamChecks::of(plan))
    }

    fn recognises(&self, plan: &Plan, _: &Trace) -> bool {
        plan.league.is_some()
    }

    fn narrate(&self, trace: &Trace, _: u64, wait: Option<Wait>) -> Option<String> {
        let Wait { worker, event } = wait?;
        let who = trace.lane_name(worker);
        Some(match event {
            Event::Rendezvous => format!("{who} waits for its team before the next row."),
            Event::Barrier => format!("{who} reached the barrier, and waits for its team."),
            collective => format!("{who} waits for its team at a {}.", collective.name().to_lowercase()),
        })
    }

    #[cfg(feature = "gui")]
    fn listing(&self, dialect: Dialect, variant: Variant) -> Option<String> {
        listing::listing(dialect, variant)
    }

    #[cfg(feature = "gui")]
    fn stages(&self, _: &Trace) -> Vec<Stage> {
        Vec::new()
    }

    fn axes(&self, backend: Backend) -> &'static [Setting] {
        match backend {
            Backend::Cpu => &[Setting::TeamSize, Setting::Chunk],
            Backend::Gpu => &[Setting::TeamSize],
        }
    }

    fn chunks_to_try(&self, _: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        chunks_among_workers(plan.league.unwrap_or(plan.length), plan)
    }
}
