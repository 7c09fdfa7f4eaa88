//! All that the rest of the program asks of an algorithm. No piece has a default, so a family that
//! forgets one does not compile.

use std::ops::RangeInclusive;

#[cfg(feature = "gui")]
use super::listing::{Dialect, Stage, Variant};
use super::{LoopScan, Planner, Work};
use crate::Result;
use crate::data::Shaping;
use crate::plan::Plan;
use crate::spec::{Backend, Fault, RunSpec, Setting, View};
use crate::trace::{Event, Trace};
use crate::verify::Checks;

const USUAL_LENGTH: u64 = 65_536;
/// Smaller chunks would make a sweep's cell take far longer than the run that is being tuned.
const MOST_CHUNKS: u64 = 1 << 18;

pub trait Family: Sync {
    /// Its scan of a user's own loop, or [`NoScan`](super::NoScan).
    type Scan: LoopScan
    where
        Self: Sized;

    fn about(&self) -> About;

    /// Whether it uses `setting`, which is one that the table leaves to the families.
    fn uses(&self, setting: Setting, spec: &RunSpec) -> bool;

    /// How strongly the settings that were `given` ask for it, where no algorithm was named.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    fn fit(&self, spec: &RunSpec, given: &[Setting]) -> Fit;

    /// Refuses settings that are wrong for any data, and says what data the rest call for.
    fn demand(&self, spec: &RunSpec) -> Result<Demand>;

    /// Lays out a run, with its fault if it has one.
    fn plan(&self, planner: &mut Planner) -> Result<Work>;

    /// What the verifier should know of a run with this plan, or [`NoChecks`](crate::verify::NoChecks).
    fn checks(&self, plan: &Plan) -> Box<dyn Checks>;

    /// Whether a launch of someone's own code, which names no algorithm, could be one of its own.
    fn recognises(&self, plan: &Plan, trace: &Trace) -> bool;

    /// A sentence for the moment `cursor`, whose last event may be a `wait`. Without one, the
    /// general sentence on that event stands.
    #[cfg_attr(not(feature = "gui"), allow(dead_code))]
    fn narrate(&self, trace: &Trace, cursor: u64, wait: Option<Wait>) -> Option<String>;

    /// Its code as the text of a [`Listing`](super::Listing), unless `dialect` cannot express this run.
    #[cfg(feature = "gui")]
    fn listing(&self, dialect: Dialect, variant: Variant) -> Option<String>;

    /// The parts of `trace` that have different lines in its listing, if there are several.
    #[cfg(feature = "gui")]
    fn stages(&self, trace: &Trace) -> Vec<Stage>;

    /// The one or two settings that matter most to its speed.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    fn axes(&self, backend: Backend) -> &'static [Setting];

    /// The chunk sizes that are worth sweeping.
    fn chunks_to_try(&self, spec: &RunSpec, plan: &Plan) -> RangeInclusive<u64>;
}

#[derive(Clone, Copy)]
pub struct About {
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub title: &'static str,
    pub kind: LoopKind,
    /// Whether it has an output for each item.
    pub is_scan: bool,
    pub has_gpu_engine: bool,
    /// Those that it has a place for.
    pub faults: &'static [Fault],
    /// Those that suit it, from the top of the window down.
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    pub views: &'static [View],
}

/// The kind of loop that it is in someone's own code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopKind {
    Range,
    Tiles,
    Teams,
    Scan,
    /// No loop: a fixed circuit, with no policy to tune.
    Circuit,
    /// No one loop: a pattern that is built on scans.
    Composite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    /// They ask for its kind of algorithm, such as a scan.
    Kind,
    /// They are its very own.
    Own,
}

impl Fit {
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::None }
    }
}

pub struct Demand {
    /// The items to generate, if no length is given.
    pub length: u64,
    /// The items in a row, where they form a grid.
    pub row: Option<u64>,
    pub shaping: Shaping,
}

impl Demand {
    pub const USUAL: Self = Self::of(USUAL_LENGTH);

    pub const fn of(length: u64) -> Self {
        Self { length, row: None, shaping: Shaping::Flat }
    }
}

/// A worker that has begun to wait.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gui"), allow(dead_code))]
pub struct Wait {
    pub worker: usize,
    pub event: Event,
}

/// Chunk sizes for `units`, up to one chunk for each of the plan's workers.
pub fn chunks_among_workers(units: u64, plan: &Plan) -> RangeInclusive<u64> {
    units / MOST_CHUNKS..=units / plan.teams.or(plan.threads).unwrap_or(1).max(1)
}
