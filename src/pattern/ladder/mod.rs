//! The textbook's ways to write a reduction over a range, each of which is slow for a reason of its own. It is no
//! algorithm in the list: a rung on the GPU, or an accumulator on the CPU, chooses it.

mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gui")]
mod listing;
mod plan;

use std::ops::RangeInclusive;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, NoScan, Planner, Wait, Work, chunks_among_workers, range};
use crate::Result;
use crate::plan::{DEFAULT_INVOCATIONS, Plan};
use crate::spec::{Backend, Fault, RunSpec, Rung, Setting, View};
use crate::trace::Trace;
use crate::verify::{Checks, PlainChecks};

pub struct Ladder;

impl Rung {
    /// Whether an invocation takes several items.
    fn is_coarse(self) -> bool {
        matches!(self, Self::Coarsened | Self::Shuffles)
    }
}

impl Family for Ladder {
    type Scan = NoScan;

    fn about(&self) -> About {
        let views = &[View::IndexSpace, View::Timeline, View::Memory, View::Plan];
        About { faults: &[Fault::DropChunk, Fault::DoubleChunk], views, ..range::ABOUT }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        let on_gpu = spec.backend == Backend::Gpu;
        match setting {
            Setting::Rung | Setting::Accumulator | Setting::Schedule => true,
            Setting::TeamSize => on_gpu,
            Setting::Workload | Setting::Costs => !on_gpu,
            Setting::Chunk => !on_gpu || spec.rung.is_coarse(),
            Setting::Stride => spec.rung.is_coarse(),
            Setting::Subgroups => spec.rung == Rung::Shuffles,
            Setting::Padding => !matches!(spec.rung, Rung::Atomic | Rung::Shuffles),
            _ => false,
        }
    }

    fn fit(&self, _: &RunSpec, _: &[Setting]) -> Fit {
        Fit::None
    }

    fn demand(&self, _: &RunSpec) -> Result<Demand> {
        Ok(Demand::USUAL)
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        plan::plan(planner)
    }

    fn checks(&self, _: &Plan) -> Box<dyn Checks> {
        Box::new(PlainChecks(None))
    }

    fn recognises(&self, _: &Plan, trace: &Trace) -> bool {
        !trace.accesses.is_empty()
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
            Backend::Cpu => &[Setting::Accumulator, Setting::Threads],
            Backend::Gpu => &[Setting::Rung],
        }
    }

    fn chunks_to_try(&self, spec: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        let team = plan.team_size.unwrap_or(DEFAULT_INVOCATIONS);
        match spec.backend {
            Backend::Cpu => chunks_among_workers(plan.length, plan),
            Backend::Gpu => team..=256 * team,
        }
    }
}
