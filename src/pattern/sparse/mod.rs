//! A sparse matrix times a vector: a segmented sum of products, shared out by rows, by teams or by merge path.
//!
//! The *path* lists each row's entries and then its end, row after row. Cutting it into equal parts gives every
//! worker as much to do, however long a row is.

mod check;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gui")]
mod listing;
mod plan;

use std::ops::RangeInclusive;

pub use check::sparse_tracks;
pub use cpu::Product;
pub use plan::Shared;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, NoScan, Planner, Wait, Work, chunks_among_workers};
use crate::Result;
use crate::data::Shaping;
use crate::plan::Plan;
use crate::spec::{Algorithm, Backend, Fault, RunSpec, Setting, Split, View};
use crate::trace::Trace;
use crate::verify::{Checks, PlainChecks};

#[cfg(feature = "gpu")]
const SEARCH: &str = "Search the path";

pub struct SparseProduct;

impl Family for SparseProduct {
    type Scan = NoScan;

    fn about(&self) -> About {
        About {
            title: "Sparse matrix × vector",
            kind: LoopKind::Composite,
            is_scan: false,
            has_gpu_engine: true,
            faults: &[Fault::LostCarry],
            views: &[View::IndexSpace, View::Timeline, View::Sparse, View::Plan],
        }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        let (on_gpu, by_path) = (spec.backend == Backend::Gpu, spec.split == Split::MergePath);
        match setting {
            Setting::Split
            | Setting::Vector
            | Setting::RowLengths
            | Setting::Schedule
            | Setting::Subgroups => true,
            Setting::TeamSize => on_gpu || spec.split == Split::Teams,
            Setting::Chunk => !on_gpu || by_path,
            Setting::Join | Setting::Withhold => on_gpu && by_path,
            _ => false,
        }
    }

    fn fit(&self, spec: &RunSpec, given: &[Setting]) -> Fit {
        let has_own_fault = given.contains(&Setting::Fault) && spec.fault == Some(Fault::LostCarry);
        Fit::Own.when(
            has_own_fault
                || given
                    .iter()
                    .any(|setting| matches!(setting, Setting::Split | Setting::Vector | Setting::RowLengths)),
        )
    }

    fn demand(&self, spec: &RunSpec) -> Result<Demand> {
        Ok(Demand {
            shaping: Shaping::Matrix { vector: spec.vector.clone(), lengths: spec.row_lengths },
            ..Demand::USUAL
        })
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        plan::plan(planner)
    }

    fn checks(&self, _: &Plan) -> Box<dyn Checks> {
        Box::new(PlainChecks(None))
    }

    fn recognises(&self, plan: &Plan, _: &Trace) -> bool {
        plan.rows.is_some()
    }

    fn narrate(&self, trace: &Trace, cursor: u64, wait: Option<Wait>) -> Option<String> {
        let looks_back = Algorithm::LOOP_SCAN.family().narrate(trace, cursor, wait);
        looks_back
            .or_else(|| wait.map(|wait| format!("{} waits for its team.", trace.lane_name(wait.worker))))
    }

    #[cfg(feature = "gui")]
    fn listing(&self, dialect: Dialect, variant: Variant) -> Option<String> {
        (dialect == Dialect::Pseudocode).then(|| listing::pseudocode(variant))
    }

    #[cfg(feature = "gui")]
    fn stages(&self, trace: &Trace) -> Vec<Stage> {
        let is_searched = trace.passes.first().is_some_and(|pass| pass.name == SEARCH);
        let stages = [Stage { name: "searching", passes: 0..1 }, Stage { name: "multiplying", passes: 1..2 }];
        if is_searched { stages.into() } else { Vec::new() }
    }

    fn axes(&self, backend: Backend) -> &'static [Setting] {
        match backend {
            Backend::Cpu => &[Setting::Split, Setting::Schedule],
            Backend::Gpu => &[Setting::Split, Setting::TeamSize],
        }
    }

    fn chunks_to_try(&self, spec: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        let rows = plan.rows.unwrap_or(0);
        match (spec.backend, spec.split) {
            (Backend::Gpu, _) => 1 << 8..=1 << 12,
            (_, Split::MergePath) => chunks_among_workers(rows + plan.length, plan),
            _ => chunks_among_workers(rows, plan),
        }
    }
}
