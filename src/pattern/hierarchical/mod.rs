//! The hierarchical scan: totals go up a pyramid of levels, and prefixes come down.

mod check;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gui")]
mod listing;
mod plan;

use std::ops::RangeInclusive;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, Planner, Wait, Work, chunks_among_workers, scan};
use crate::Result;
use crate::plan::Plan;
use crate::spec::{Backend, RunSpec, Setting, View};
use crate::trace::Trace;
use crate::verify::{Checks, PlainChecks};

const CONSTANTS: [Setting; 4] =
    [Setting::PerThread, Setting::PerThreadSmall, Setting::SmallLevel, Setting::FinalEntries];

pub struct HierarchicalScan;

impl Family for HierarchicalScan {
    type Scan = cpu::CpuPlan;

    fn about(&self) -> About {
        About {
            title: "Hierarchical scan",
            kind: LoopKind::Scan,
            is_scan: true,
            has_gpu_engine: true,
            faults: scan::FAULTS,
            views: &[View::IndexSpace, View::Timeline, View::Levels, View::Plan],
        }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        let is_cpu_chunk = setting == Setting::Chunk && spec.backend == Backend::Cpu;
        is_cpu_chunk || CONSTANTS.contains(&setting) || scan::uses(setting, spec)
    }

    fn fit(&self, spec: &RunSpec, given: &[Setting]) -> Fit {
        let own = Fit::Own.when(given.iter().any(|setting| CONSTANTS.contains(setting)));
        own.max(Fit::Kind.when(scan::is_asked_for(spec, given)))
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

    fn checks(&self, plan: &Plan) -> Box<dyn Checks> {
        Box::new(PlainChecks(Some(check::seams(plan))))
    }

    fn recognises(&self, plan: &Plan, _: &Trace) -> bool {
        plan.levels.is_some()
    }

    fn narrate(&self, _: &Trace, _: u64, _: Option<Wait>) -> Option<String> {
        None
    }

    #[cfg(feature = "gui")]
    fn listing(&self, dialect: Dialect, variant: Variant) -> Option<String> {
        listing::listing(dialect, variant)
    }

    #[cfg(feature = "gui")]
    fn stages(&self, trace: &Trace) -> Vec<Stage> {
        listing::stages(trace)
    }

    fn axes(&self, _: Backend) -> &'static [Setting] {
        &[Setting::PerThread, Setting::PerThreadSmall]
    }

    fn chunks_to_try(&self, _: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        let blocks = plan.levels.iter().flatten().next().map_or(plan.length, |level| level.threads);
        chunks_among_workers(blocks, plan)
    }
}
