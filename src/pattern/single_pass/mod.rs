//! The single-pass scan: each tile looks back over earlier tiles, so the data is read once.

mod check;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gui")]
mod listing;
mod plan;

use std::ops::RangeInclusive;

#[cfg(feature = "gpu")]
pub(super) use gpu::write_look_back;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, Planner, Wait, Work, scan};
use crate::Result;
use crate::error::refuse;
use crate::plan::Plan;
use crate::spec::{Backend, RunSpec, Setting, View};
use crate::text::{counted, grouped};
use crate::trace::{Event, Kept, LevelState, Trace};
use crate::verify::{Checks, PlainChecks};

const PASS: &str = "Single pass";

pub struct SinglePassScan;

impl Family for SinglePassScan {
    type Scan = cpu::CpuPlan;

    fn about(&self) -> About {
        About {
            title: "Single-pass scan",
            kind: LoopKind::Scan,
            is_scan: true,
            has_gpu_engine: true,
            faults: scan::FAULTS,
            views: &[View::IndexSpace, View::Timeline, View::Levels, View::Plan],
        }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        matches!(setting, Setting::Chunk | Setting::Join | Setting::Withhold) || scan::uses(setting, spec)
    }

    fn fit(&self, _: &RunSpec, _: &[Setting]) -> Fit {
        Fit::None
    }

    fn demand(&self, spec: &RunSpec) -> Result<Demand> {
        if spec.in_place && spec.withhold {
            refuse!("tiles cannot withhold their state in place, since the fallback rereads the input");
        }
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

    fn recognises(&self, _: &Plan, trace: &Trace) -> bool {
        trace.passes.iter().any(|pass| pass.name == PASS)
    }

    fn narrate(&self, trace: &Trace, _: u64, wait: Option<Wait>) -> Option<String> {
        let Wait { worker, event: Event::LookBack { tile, distance, fallbacks } } = wait? else {
            return None;
        };
        let (who, tile) = (trace.lane_name(worker), grouped(tile));
        if distance == 0 {
            return Some(format!("{who} has tile {tile}, with nothing before it."));
        }
        let again = if fallbacks > 0 { format!(", totalling {fallbacks} itself") } else { String::new() };
        Some(format!("{who} looked back from tile {tile} over {}{again}.", counted(distance.into(), "tile")))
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
            Backend::Cpu => &[Setting::Threads, Setting::Chunk],
            Backend::Gpu => &[Setting::TeamSize],
        }
    }

    fn chunks_to_try(&self, spec: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        match spec.backend {
            Backend::Cpu => plan.length.min(1 << 8)..=plan.length.min(1 << 20),
            Backend::Gpu => 1 << 10..=1 << 14,
        }
    }
}

/// The record of the tiles, which the one pass both totals and scans.
fn level_of_tiles(entries: u64, tile: u64, totals: Kept, prefixes: Kept) -> LevelState {
    let (name, pass) = ("Tiles".to_owned(), Some(0));
    LevelState {
        name,
        entries,
        stride: tile,
        totals,
        prefixes,
        exclusive: false,
        totalled_in: pass,
        scanned_in: pass,
    }
}
