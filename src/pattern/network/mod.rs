//! Scan networks and reduction trees: fixed circuits, of which every value is recorded. Each is only
//! its [`Wiring`](wiring::Wiring), and one engine on each backend runs any of them.

mod check;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gui")]
mod listing;
mod plan;
pub mod scans;
pub mod trees;
mod wiring;

use std::ops::RangeInclusive;

use wiring::{Leaves, Wired};

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, NoScan, Planner, Wait, Work};
use crate::Result;
use crate::plan::Plan;
use crate::spec::{Backend, RunSpec, Setting, View};
use crate::text::counted;
use crate::trace::{Network, Trace};
use crate::verify::Checks;

const USUAL_LENGTH: u64 = 16;

impl<W: Wired> Family for W {
    type Scan = NoScan;

    fn about(&self) -> About {
        About {
            title: W::WIRING.title,
            kind: LoopKind::Circuit,
            is_scan: matches!(W::WIRING.leaves, Leaves::Prefixes | Leaves::ExclusivePrefixes),
            has_gpu_engine: true,
            faults: W::WIRING.faults,
            views: &[View::Network, View::Timeline, View::Plan],
        }
    }

    fn uses(&self, setting: Setting, _: &RunSpec) -> bool {
        setting == Setting::Exclusive && self.about().is_scan
    }

    fn fit(&self, _: &RunSpec, _: &[Setting]) -> Fit {
        Fit::None
    }

    fn demand(&self, _: &RunSpec) -> Result<Demand> {
        Ok(Demand::of(USUAL_LENGTH))
    }

    fn plan(&self, planner: &mut Planner) -> Result<Work> {
        plan::plan(W::WIRING, planner)
    }

    fn checks(&self, _: &Plan) -> Box<dyn Checks> {
        Box::new(check::NetworkChecks)
    }

    fn recognises(&self, _: &Plan, trace: &Trace) -> bool {
        trace.network.is_some()
    }

    fn narrate(&self, trace: &Trace, cursor: u64, _: Option<Wait>) -> Option<String> {
        trace.network.as_ref().map(|network| stepped(trace, network, cursor))
    }

    #[cfg(feature = "gui")]
    fn listing(&self, dialect: Dialect, variant: Variant) -> Option<String> {
        listing::listing(W::WIRING, dialect, variant)
    }

    #[cfg(feature = "gui")]
    fn stages(&self, trace: &Trace) -> Vec<Stage> {
        trace.network.as_ref().map(|network| listing::stages(W::WIRING, &network.circuit)).unwrap_or_default()
    }

    fn axes(&self, _: Backend) -> &'static [Setting] {
        &[]
    }

    fn chunks_to_try(&self, _: &RunSpec, _: &Plan) -> RangeInclusive<u64> {
        1..=1
    }
}

fn stepped(trace: &Trace, network: &Network, cursor: u64) -> String {
    let (ended, steps) = (network.steps_by(cursor), &network.circuit.steps);
    let is_under_way = cursor > network.end_of(ended) && ended < steps.len();
    let number = ended + usize::from(is_under_way);
    let Some(step) = number.checked_sub(1).map(|index| &steps[index]) else {
        return "Each lane holds its own input.".to_owned();
    };
    let joins = step.gates.iter().filter(|gate| gate.later.is_some()).count() as u64;
    let how = match (joins, step.races) {
        (1, _) => String::new(),
        (_, true) => ", with no barrier between them".to_owned(),
        _ if !trace.is_on_gpu() && joins > trace.lane_count() as u64 => {
            format!(", {} at a time", trace.lane_count())
        }
        _ => " at once".to_owned(),
    };
    format!(
        "Step {number} of {} {} {}{how}.",
        steps.len(),
        if is_under_way { "does" } else { "did" },
        counted(joins, "operation")
    )
}
