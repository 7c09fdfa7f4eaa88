//! Compaction: a single-pass scan of the keep flags, whose prefixes are the kept items' places.

mod check;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gui")]
mod listing;
mod plan;
mod test;

use std::ops::RangeInclusive;

pub use cpu::Filter;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, NoScan, Planner, Wait, Work};
use crate::Result;
use crate::plan::Plan;
use crate::spec::{Algorithm, Backend, Fault, RunSpec, Setting, View};
use crate::trace::{Trace, Track};
use crate::verify::{Checks, PlainChecks};

pub struct Compaction;

impl Family for Compaction {
    type Scan = NoScan;

    fn about(&self) -> About {
        About {
            title: "Compaction",
            kind: LoopKind::Composite,
            is_scan: false,
            has_gpu_engine: true,
            faults: &[Fault::InclusivePlaces],
            views: &[View::IndexSpace, View::Timeline, View::Compaction, View::Plan],
        }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        use Setting::{Chunk, Keep, Subgroups, TeamSize, Withhold};
        matches!(setting, Keep | Chunk)
            || (matches!(setting, TeamSize | Withhold | Subgroups) && spec.backend == Backend::Gpu)
    }

    fn fit(&self, spec: &RunSpec, given: &[Setting]) -> Fit {
        let has_own_fault = given.contains(&Setting::Fault) && spec.fault == Some(Fault::InclusivePlaces);
        Fit::Own.when(has_own_fault || given.iter().any(|setting| matches!(setting, Setting::Keep)))
    }

    fn demand(&self, spec: &RunSpec) -> Result<Demand> {
        spec.keep.as_deref().map(test::Test::parse).transpose().map(|_| Demand::USUAL)
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        plan::plan(planner)
    }

    fn checks(&self, _: &Plan) -> Box<dyn Checks> {
        Box::new(PlainChecks(None))
    }

    fn recognises(&self, _: &Plan, trace: &Trace) -> bool {
        trace.track(Track::FLAG).is_some()
    }

    fn narrate(&self, trace: &Trace, cursor: u64, wait: Option<Wait>) -> Option<String> {
        Algorithm::LOOP_SCAN.family().narrate(trace, cursor, wait)
    }

    #[cfg(feature = "gui")]
    fn listing(&self, dialect: Dialect, variant: Variant) -> Option<String> {
        (dialect == Dialect::Pseudocode).then(|| listing::pseudocode(variant))
    }

    #[cfg(feature = "gui")]
    fn stages(&self, _: &Trace) -> Vec<Stage> {
        Vec::new()
    }

    fn axes(&self, backend: Backend) -> &'static [Setting] {
        Algorithm::LOOP_SCAN.family().axes(backend)
    }

    fn chunks_to_try(&self, spec: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        Algorithm::LOOP_SCAN.family().chunks_to_try(spec, plan)
    }
}
