//! A reduction over a multi-dimensional range: workers fold its tiles.

#[cfg(feature = "gui")]
mod listing;
mod plan;

use std::ops::RangeInclusive;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::range;
use super::{About, Demand, Family, Fit, LoopKind, NoScan, Planner, Wait, Work, chunks_among_workers};
use crate::Result;
use crate::plan::Plan;
use crate::spec::{Backend, RunSpec, Setting};
use crate::trace::Trace;
use crate::verify::{Checks, PlainChecks};

pub struct TiledReduce;

impl Family for TiledReduce {
    type Scan = NoScan;

    fn about(&self) -> About {
        About { title: "Tiled reduce", kind: LoopKind::Tiles, has_gpu_engine: false, ..range::ABOUT }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        use Setting::*;
        matches!(setting, Extents | LowerBounds | Tile | TileOrder | PointOrder) || range::uses(setting, spec)
    }

    fn fit(&self, _: &RunSpec, given: &[Setting]) -> Fit {
        Fit::Own.when(given.contains(&Setting::Extents) || given.contains(&Setting::Tile))
    }

    fn demand(&self, spec: &RunSpec) -> Result<Demand> {
        let Some(row) = spec.extents.last() else { return Ok(Demand::USUAL) };
        Ok(Demand { length: plan::tiling(spec, 0)?.points(), row: Some(*row), ..Demand::USUAL })
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        plan::on_cpu(planner)
    }

    fn checks(&self, _: &Plan) -> Box<dyn Checks> {
        Box::new(PlainChecks(None))
    }

    fn recognises(&self, plan: &Plan, _: &Trace) -> bool {
        !plan.extents.is_empty()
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

    fn axes(&self, _: Backend) -> &'static [Setting] {
        &[Setting::Schedule, Setting::Tile]
    }

    fn chunks_to_try(&self, _: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        chunks_among_workers(plan.tiles.unwrap_or(plan.length), plan)
    }
}
