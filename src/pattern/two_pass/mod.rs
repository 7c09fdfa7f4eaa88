//! The two-pass scan: total each block, scan the totals, and scan each block from its base.

mod carries;
mod check;
mod cpu;
#[cfg(feature = "gui")]
mod listing;

use std::ops::RangeInclusive;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{
    About, Demand, Family, Fit, LoopKind, LoopScan, Planner, Wait, Work, chunks_among_workers, scan,
};
use crate::Result;
use crate::cpu::ScanEngine;
use crate::plan::Plan;
use crate::spec::{Backend, RunSpec, Setting, View};
use crate::trace::Trace;
use crate::verify::{Checks, PlainChecks};

const FIRST_PASS: &str = "Total the blocks";

pub struct TwoPassScan;

impl Family for TwoPassScan {
    type Scan = cpu::Blocks;

    fn about(&self) -> About {
        About {
            title: "Two-pass scan",
            kind: LoopKind::Scan,
            is_scan: true,
            has_gpu_engine: false,
            faults: scan::FAULTS,
            views: &[View::IndexSpace, View::Timeline, View::Levels, View::DataFlow, View::Plan],
        }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        matches!(setting, Setting::Chunk | Setting::Join) || scan::uses(setting, spec)
    }

    fn fit(&self, spec: &RunSpec, given: &[Setting]) -> Fit {
        Fit::Kind.when(spec.backend == Backend::Cpu && scan::is_asked_for(spec, given))
    }

    fn demand(&self, _: &RunSpec) -> Result<Demand> {
        Ok(Demand::USUAL)
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        let engine = cpu::Blocks::new(&planner.scan_request()?)?;
        let (blocks, summary) = (engine.0, engine.summary());
        planner.explain(&blocks);
        planner.aim(blocks.chunks, blocks.chunk, blocks.count)?;
        let totalling = planner.fold_depth(blocks.longest_chunk()).saturating_add(blocks.join_depth());
        let scanning = match blocks.ordered {
            // Down the tree again, and then along one chunk.
            true => {
                blocks.join_depth().saturating_add(planner.scan_depth(blocks.longest_chunk(), blocks.chunk))
            }
            false => planner.scan_depth(blocks.units(blocks.block(0)).end, blocks.chunk),
        };
        Ok(Work::on_cpu(engine, summary, totalling.saturating_add(scanning), blocks.dependence()))
    }

    fn checks(&self, plan: &Plan) -> Box<dyn Checks> {
        Box::new(PlainChecks(Some(check::seams(plan))))
    }

    fn recognises(&self, _: &Plan, trace: &Trace) -> bool {
        trace.passes.iter().any(|pass| pass.name == FIRST_PASS)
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
        listing::stages()
    }

    fn axes(&self, _: Backend) -> &'static [Setting] {
        &[Setting::Threads, Setting::Chunk]
    }

    fn chunks_to_try(&self, _: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        chunks_among_workers(plan.length, plan)
    }
}
