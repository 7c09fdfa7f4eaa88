//! Reductions and scans that restart at the head of each segment. It is no algorithm of its own: it hands
//! the others pairs of a flag and a value.

mod check;
mod cpu;
mod finish;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gui")]
mod listing;
mod plan;
mod runs;

use std::ops::RangeInclusive;

pub use cpu::Restarts;
pub use finish::segment_tracks;
pub use runs::{ItemRuns, Runs, ValueRuns};

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, NoScan, Planner, Wait, Work};
use crate::Result;
use crate::data::{Cut, Shaping};
use crate::error::refuse;
use crate::plan::Plan;
use crate::spec::{Algorithm, Backend, Fault, RunSpec, Setting, View};
use crate::trace::Trace;
use crate::verify::{Checks, PlainChecks};

pub struct InSegments(pub Algorithm);

impl InSegments {
    /// The algorithm that does the work. On a GPU, a reduction is a scan that keeps each segment's last prefix.
    fn engine(&self, backend: Backend) -> Algorithm {
        if backend == Backend::Gpu && !self.0.is_scan() { Algorithm::LOOP_SCAN } else { self.0 }
    }
}

impl Family for InSegments {
    type Scan = NoScan;

    fn about(&self) -> About {
        let views = &[View::IndexSpace, View::Timeline, View::Segments, View::Plan];
        About { kind: LoopKind::Composite, faults: &[Fault::CrossedHead], views, ..self.0.about() }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        match setting {
            Setting::Workload | Setting::Costs | Setting::InPlace | Setting::Rung | Setting::Accumulator => {
                false
            }
            Setting::Exclusive => self.0.is_scan(),
            // The carries are always joined in order.
            Setting::Join if !self.0.is_scan() && spec.backend == Backend::Cpu => false,
            _ => self.engine(spec.backend).family().uses(setting, spec),
        }
    }

    fn fit(&self, _: &RunSpec, _: &[Setting]) -> Fit {
        Fit::None
    }

    fn demand(&self, spec: &RunSpec) -> Result<Demand> {
        let cut = match (spec.segments, &spec.key_column, spec.axis) {
            (None, None, None) => Cut::Nowhere,
            (Some(length), None, None) => Cut::Every(Setting::Segments.check(length)?),
            (None, Some(name), None) => Cut::AtKeys(
                name.clone(),
                spec.key_length.map(|length| Setting::KeyLength.check(length)).transpose()?,
            ),
            (None, None, Some(axis)) => Cut::AlongAxis(axis),
            _ => {
                refuse!("segments come from one of --segments, --key-column and --axis; leave the others out")
            }
        };
        Ok(Demand {
            shaping: Shaping::Segments { cut, reverse: spec.reverse && self.0.is_scan() },
            ..Demand::USUAL
        })
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        plan::plan(self.engine(planner.spec.backend), planner)
    }

    fn checks(&self, _: &Plan) -> Box<dyn Checks> {
        Box::new(PlainChecks(None))
    }

    fn recognises(&self, plan: &Plan, _: &Trace) -> bool {
        plan.segments.is_some()
    }

    fn narrate(&self, trace: &Trace, cursor: u64, wait: Option<Wait>) -> Option<String> {
        Algorithm::LOOP_SCAN.family().narrate(trace, cursor, wait)
    }

    #[cfg(feature = "gui")]
    fn listing(&self, dialect: Dialect, variant: Variant) -> Option<String> {
        let engine = self.engine(if variant.on_gpu { Backend::Gpu } else { Backend::Cpu });
        (dialect == Dialect::Pseudocode).then(|| listing::pseudocode(engine, self.0.is_scan(), variant))
    }

    #[cfg(feature = "gui")]
    fn stages(&self, trace: &Trace) -> Vec<Stage> {
        self.0.family().stages(trace)
    }

    fn axes(&self, backend: Backend) -> &'static [Setting] {
        self.engine(backend).family().axes(backend)
    }

    fn chunks_to_try(&self, spec: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        self.engine(spec.backend).family().chunks_to_try(spec, plan)
    }
}
