//! Radix sort from the lowest digit: count each digit, scan the counts, and move the keys in their order.

mod check;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gui")]
mod listing;
mod plan;
mod scatter;

use std::ops::RangeInclusive;

pub use cpu::Sorter;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{About, Demand, Family, Fit, LoopKind, NoScan, Planner, Wait, Work, chunks_among_workers};
use crate::Result;
use crate::plan::Plan;
use crate::spec::{Backend, Fault, RunSpec, Setting, View};
use crate::trace::Trace;
use crate::verify::{Checks, PlainChecks};

const COUNT: &str = "Count";
#[cfg(feature = "gpu")]
const SCAN: &str = "Scan the counts";
const MOVE: &str = "Move";

/// `Move, digit 2`. Digits count from 1, the lowest first.
fn pass_name(step: &str, digit: u32) -> String {
    format!("{step}, digit {}", digit + 1)
}

/// For the digits that every key has alike, of `all`.
fn skipping_note(moved: u32, all: u32) -> Option<String> {
    (moved < all).then(|| {
        format!("The keys differ in only {moved} of their {all} digits, so the others move nothing.")
    })
}

pub struct RadixSort;

impl Family for RadixSort {
    type Scan = NoScan;

    fn about(&self) -> About {
        About {
            title: "Radix sort",
            kind: LoopKind::Composite,
            is_scan: false,
            has_gpu_engine: true,
            faults: &[Fault::UnstableScatter],
            views: &[View::IndexSpace, View::Timeline, View::Sort, View::Plan],
        }
    }

    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool {
        use Setting::{Argsort, Chunk, DigitBits, Subgroups, TeamSize};
        matches!(setting, Argsort | DigitBits | Chunk | Subgroups)
            || (setting == TeamSize && spec.backend == Backend::Gpu)
    }

    fn fit(&self, spec: &RunSpec, given: &[Setting]) -> Fit {
        let has_own_fault = given.contains(&Setting::Fault) && spec.fault == Some(Fault::UnstableScatter);
        Fit::Own.when(
            has_own_fault
                || given.iter().any(|setting| matches!(setting, Setting::Argsort | Setting::DigitBits)),
        )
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
        trace.passes.first().is_some_and(|pass| pass.name == pass_name(COUNT, 0))
    }

    fn narrate(&self, _: &Trace, _: u64, _: Option<Wait>) -> Option<String> {
        None
    }

    #[cfg(feature = "gui")]
    fn listing(&self, dialect: Dialect, variant: Variant) -> Option<String> {
        (dialect == Dialect::Pseudocode).then(|| listing::pseudocode(variant))
    }

    #[cfg(feature = "gui")]
    fn stages(&self, trace: &Trace) -> Vec<Stage> {
        listing::stages(trace)
    }

    fn axes(&self, backend: Backend) -> &'static [Setting] {
        match backend {
            Backend::Cpu => &[Setting::Threads, Setting::DigitBits],
            Backend::Gpu => &[Setting::TeamSize, Setting::DigitBits],
        }
    }

    fn chunks_to_try(&self, spec: &RunSpec, plan: &Plan) -> RangeInclusive<u64> {
        match spec.backend {
            Backend::Cpu => chunks_among_workers(plan.length, plan),
            Backend::Gpu => (plan.length >> 14).max(1 << 12)..=plan.length >> 6,
        }
    }
}
