//! The library's builders: users' own loops and buffers under the engines' policies.

#[cfg(feature = "gpu")]
mod gpu_array;
#[cfg(feature = "gpu")]
mod gpu_teams;
mod range;
mod recorder;
mod slice;
pub mod space;
mod teams;
mod tiles;

#[cfg(feature = "gpu")]
pub use gpu_array::GpuArray;
#[cfg(feature = "gpu")]
pub use gpu_teams::GpuTeams;
pub use recorder::Recorder;

use crate::cpu::{Pool, Workers};
use crate::op::Reducer;
use crate::pattern::{AnyScan, Constants, ScanRequest};
use crate::plan::Policy;
use crate::spec::{Algorithm, Join, Schedule};
use crate::{Control, Result};

static NEVER_CANCELLED: Control = Control::new();

/// A parallel loop on a [`Pool`], with its policy, waiting for its body.
///
/// `S` is the [`space`] that it runs over. An impossible policy is an [`Error`](crate::Error) from
/// the call that runs it.
#[derive(Debug)]
#[must_use = "a launch does nothing until it is given its body"]
pub struct Launch<'a, S> {
    settings: Settings<'a>,
    recorder: Option<&'a mut Recorder>,
    space: S,
}

#[derive(Clone, Copy, Debug)]
struct Settings<'a> {
    pool: &'a Pool,
    control: &'a Control,
    policy: Policy,
    scan: Algorithm,
    constants: Constants,
}

impl<'a> Settings<'a> {
    fn workers(self) -> Workers<'a> {
        Workers { pool: Some(self.pool), control: self.control }
    }

    fn scan_plan(self, length: usize, item_bytes: usize) -> Result<AnyScan> {
        let Self { scan: algorithm, constants, policy: Policy { chunk, join, .. }, pool, .. } = self;
        let (length, workers) = (length as u64, pool.threads());
        AnyScan::new(&ScanRequest { algorithm, length, item_bytes, workers, chunk, join, constants })
    }
}

impl<'a, S> Launch<'a, S> {
    fn new(pool: &'a Pool, space: S) -> Self {
        let (policy, constants) = (Policy::default(), Constants::default());
        let settings =
            Settings { pool, control: &NEVER_CANCELLED, policy, scan: Algorithm::LOOP_SCAN, constants };
        Self { settings, recorder: None, space }
    }

    /// How chunks are handed out; static at first. Scans have schedules of their own.
    pub fn schedule(mut self, schedule: Schedule) -> Self {
        self.settings.policy.schedule = schedule;
        self
    }

    /// The indices, tiles or league ranks in a chunk; automatic at first.
    pub fn chunk(mut self, chunk: usize) -> Self {
        self.settings.policy.chunk = Some(chunk as u64);
        self
    }

    /// How partial values are joined; automatic at first. With [`Join::Ordered`], a reduction or a scan
    /// gives the same bits on any schedule and thread count.
    pub fn join(mut self, join: Join) -> Self {
        self.settings.policy.join = join;
        self
    }

    /// Lets another thread cancel the launch through `control`.
    pub fn control(mut self, control: &'a Control) -> Self {
        self.settings.control = control;
        self
    }

    /// Records the launch into `recorder`, replacing what that held unless it keeps [all](Recorder::all).
    #[track_caller]
    pub fn record(self, recorder: &'a mut Recorder) -> Self {
        recorder.note_caller();
        Self { recorder: Some(recorder), ..self }
    }
}

impl<S: space::Scannable> Launch<'_, S> {
    /// Which scan to use; at first, the one that reads the data only once.
    pub fn scan_algorithm(mut self, algorithm: Algorithm) -> Self {
        self.settings.scan = algorithm;
        self
    }

    /// The sizes of a scan by levels, as the fields of [`RunSpec`](crate::RunSpec) describe them.
    pub fn scan_constants(
        mut self,
        per_thread: u64,
        per_thread_small: u64,
        small_level: u64,
        final_entries: u64,
    ) -> Self {
        self.settings.constants = Constants { per_thread, per_thread_small, small_level, final_entries };
        self
    }
}

/// Makes a `for` loop out of a reduction.
struct Nothing;

impl Reducer for Nothing {
    type Value = ();

    fn init(&self) {}

    fn join(&self, _earlier: &mut (), _later: &()) {}

    fn commutes(&self) -> bool {
        true
    }
}

/// Evaluates `$run` with `$record` off or, if there is a recorder, on.
macro_rules! recorded {
    ($recorder:expr, $reducer:expr, $plan:expr, |$record:ident| $run:expr) => {
        match $recorder {
            None => {
                let $record = &mut $crate::trace::Off;
                $run
            }
            Some(recorder) => recorder.keep($reducer, $plan, |$record| $run),
        }
    };
}
use recorded;
