//! The algorithms. Each family has a folder, which alone knows its plan, engines, shaders, checks,
//! faults and narration. Everything else asks through [`Family`], and `spec/algorithms.rs` lists them.

#[cfg(feature = "cli")]
mod defaults;
mod family;
mod inputs;
#[cfg(feature = "gui")]
mod listing;
mod planner;
mod repeats;
mod scan;
#[cfg(test)]
#[cfg(feature = "gpu")]
mod shader_tests;
#[cfg(test)]
#[cfg(feature = "gpu")]
mod tint_tests;
mod work;

mod compaction;
mod hierarchical;
mod ladder;
mod network;
mod range;
mod segments;
mod single_pass;
mod sort;
mod sparse;
mod teams;
mod tiles;
mod two_pass;

pub use compaction::Filter;
#[cfg(feature = "cli")]
pub use defaults::{fill_in, fit_to_sweep};
use family::{About, Demand, Fit, chunks_among_workers};
pub use family::{Family, LoopKind, Wait};
pub use inputs::{check_countable, demand, wanted};
#[cfg(feature = "gui")]
pub use listing::{Dialect, Doing, Events, Listing, Stage, Variant};
use planner::Planner;
pub use planner::{Planned, plan, why_unseen};
pub use scan::{Constants, ScanRequest};
use scan::{LoopScan, NoScan};
pub use segments::{ItemRuns, Restarts, Runs, ValueRuns, segment_tracks};
pub use sort::Sorter;
pub use sparse::{Product, Shared, sparse_tracks};
#[cfg(feature = "gpu")]
pub use teams::LeaguePlan;
pub use work::{AnyCpuEngine, Finished, Runner, Work, Written};
use work::{CpuEngine, Finisher};

use crate::Result;
use crate::cpu::{Scan, ScanBody, ScanEngine};
use crate::named::Named;
use crate::op::Reducer;
use crate::plan::Plan;
use crate::spec::{Accumulator, Algorithm, Backend, Fault, RunSpec, Rung, Setting, algorithms};
use crate::trace::{Record, Trace};

macro_rules! dispatch {
    ($(#[doc = $help:literal] $(#[$default:ident])? $variant:ident = $name:literal => $family:path,)*) => {
        impl Algorithm {
            pub(crate) fn family(self) -> &'static dyn Family {
                match self { $(Self::$variant => &$family,)* }
            }

            /// That of its runs in segments.
            pub(crate) fn in_segments(self) -> &'static dyn Family {
                match self { $(Self::$variant => &segments::InSegments(Self::$variant),)* }
            }
        }

        /// A scan of the user's own loop. Its engine is generic, so it cannot be a trait object.
        pub enum AnyScan {
            $($variant(<$family as Family>::Scan),)*
        }

        impl AnyScan {
            pub fn new(request: &ScanRequest) -> Result<Self> {
                match request.algorithm { $(Algorithm::$variant => LoopScan::new(request).map(Self::$variant),)* }
            }
        }

        impl ScanEngine for AnyScan {
            fn summary(&self) -> Plan {
                match self { $(Self::$variant(plan) => plan.summary(),)* }
            }

            fn run<R: Reducer, B: ScanBody<R::Value>>(
                &self,
                scan: Scan<R, B>,
                cells: &mut [B::Cell],
                record: &mut impl Record,
            ) -> Result<R::Value> {
                match self { $(Self::$variant(plan) => plan.run(scan, cells, record),)* }
            }
        }
    };
}
algorithms!(dispatch);

impl Algorithm {
    pub(crate) fn about(self) -> About {
        self.family().about()
    }

    /// Its name in the window.
    #[cfg(feature = "cli")]
    pub(crate) fn title(self) -> &'static str {
        self.about().title
    }

    pub(crate) fn is_scan(self) -> bool {
        self.about().is_scan
    }

    /// Whether it is a fixed circuit, of which every value is recorded.
    pub(crate) fn is_network(self) -> bool {
        self.about().kind == LoopKind::Circuit
    }

    pub(crate) fn takes_operator(self) -> bool {
        self.about().kind != LoopKind::Composite
    }

    pub(crate) fn takes_segments(self) -> bool {
        matches!(self.about().kind, LoopKind::Range | LoopKind::Scan)
    }

    pub(crate) fn runs_on(self, backend: Backend) -> bool {
        backend == Backend::Cpu || self.about().has_gpu_engine
    }

    /// The algorithm that a launch of someone's own code amounts to. Later ones are more particular.
    pub(crate) fn of_launch(plan: &Plan, trace: &Trace) -> Self {
        Self::ALL
            .iter()
            .copied()
            .rfind(|algorithm| algorithm.family().recognises(plan, trace))
            .unwrap_or_default()
    }
}

impl RunSpec {
    /// A run from the end, or from an initial value, is one of a single segment.
    pub(crate) fn has_segments(&self) -> bool {
        self.algorithm.takes_segments() && self.asks_for_segments()
    }

    fn asks_for_segments(&self) -> bool {
        let is_cut = self.segments.is_some() || self.key_column.is_some() || self.axis.is_some();
        is_cut || self.initial.is_some() || (self.reverse && self.algorithm.is_scan())
    }

    /// Whether one of the textbook's kernels takes the place of upsweep's own.
    pub(crate) fn is_on_ladder(&self) -> bool {
        let is_asked_for = match self.backend {
            Backend::Cpu => self.accumulator != Accumulator::Private,
            Backend::Gpu => self.rung != Rung::Tuned,
        };
        is_asked_for && self.algorithm.family().uses(Setting::Rung, self) && !self.has_segments()
    }

    /// Turns to the textbook's kernel whose addresses have most to show.
    #[cfg(feature = "gui")]
    pub(crate) fn take_memory_example(&mut self) {
        match self.backend {
            Backend::Cpu => self.accumulator = Accumulator::Adjacent,
            Backend::Gpu => self.rung = Rung::BankConflicts,
        }
    }

    pub(crate) fn family(&self) -> &'static dyn Family {
        match () {
            () if self.has_segments() => self.algorithm.in_segments(),
            () if self.is_on_ladder() => &ladder::Ladder,
            () => self.algorithm.family(),
        }
    }

    /// Whether its run has an array besides its result.
    #[cfg(feature = "cli")]
    pub(crate) fn has_output(&self) -> bool {
        self.algorithm.is_scan() || self.family().about().kind == LoopKind::Composite
    }

    pub(crate) fn has_place_for(&self, fault: Fault) -> bool {
        self.family().about().faults.contains(&fault)
    }

    /// Whether `setting` has any effect on this run.
    pub(crate) fn uses(&self, setting: Setting) -> bool {
        let row = setting.row();
        (row.applies)(self) && (!row.asks_family || self.family().uses(setting, self))
    }
}
