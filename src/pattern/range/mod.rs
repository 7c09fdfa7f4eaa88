//! A reduction over a range: workers fold chunks, and their values are joined.

mod cpu;
#[cfg(feature = "gui")]
pub(super) mod listing;
mod plan;

use std::ops::RangeInclusive;

pub(super) use cpu::Reduction;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, NoScan, Planner, Wait, Work, chunks_among_workers};
use crate::Result;
use crate::plan::Plan;
use crate::spec::{Backend, Ending, Fault, RunSpec, Setting, View};
use crate::trace::Trace;
use crate::verify::{Checks, PlainChecks};

pub struct RangeReduce;

/// Other reductions start from this.
pub(super) const ABOUT: About = About {
    title: "Range reduce",
    kind: LoopKind::Range,
    is_scan: false,
    has_gpu_engine: true,
    faults: &[
        Fault::DropChunk,
        Fault::DoubleChunk,
        Fault::WrongIdentity,
        Fault::SwapOperands,
        Fault::UnorderedJoin,
    ],
    views: &[View::IndexSpace, View::Timeline, View::DataFlow, View::Plan],
};

/// Whether every reduction over chunks uses `setting`.
pub(super) fn uses(setting: Setting, spec: &RunSpec) -> bool {
    use Setting::{Chunk, Costs, Join, Schedule, Subgroups, TeamSize, Withhold, WorkgroupCap, Workload};
    let on_gpu = spec.backend == Backend::Gpu;
    match setting {
        Join => !on_gpu,
        TeamSize => on_gpu,
        Withhold => on_gpu && spec.ending == Ending::LastWorkgroup,
        _ => matches!(
            setting,
            Workload | Costs | Schedule | Chunk | Subgroups | Setting::Ending | WorkgroupCap
        ),
    }
}

impl Family for RangeReduce {
    type Scan = NoScan;

    fn about(&self) -> About {
        ABOUT
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        uses(setting, spec) || matches!(setting, Setting::Rung | Setting::Accumulator)
    }

    fn fit(&self, _: &RunSpec, given: &[Setting]) -> Fit {
        Fit::Own.when(given.iter().any(|setting| matches!(setting, Setting::Rung | Setting::Accumulator)))
    }

    fn demand(&self, _: &RunSpec) -> Result<Demand> {
        Ok(Demand::USUAL)
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        match planner.spec.backend {
            Backend::Cpu => plan::on_cpu(planner),
            Backend::Gpu => plan::on_gpu(planner),
        }
    }

    fn checks(&self, _: &Plan) -> Box<dyn Checks> {
        Box::new(PlainChecks(None))
    }

    fn recognises(&self, _: &Plan, _: &Trace) -> bool {
        true
    }

    fn narrate(&self, _: &Trace, _: u64, _: Option<Wait>) -> Option<String> {
        None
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
            Backend::Cpu => &[Setting::Schedule, Setting::Chunk],
            Backend::Gpu => &[Setting::TeamSize, Setting::WorkgroupCap],
        }
    }

    fn chunks_to_try(&self, spec: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        match spec.backend {
            Backend::Cpu => chunks_among_workers(plan.length, plan),
            Backend::Gpu => (plan.length >> 14).max(1 << 8)..=plan.length >> 4,
        }
    }
}
