//! The library's builders: users' own loops and buffers under the engines' policies.

mod chunks;
#[cfg(feature = "gpu")]
mod gpu_array;
#[cfg(feature = "gpu")]
mod gpu_teams;
mod range;
mod recorder;
mod reorder;
mod segments;
mod slice;
pub mod space;
mod sparse;
mod teams;
mod tiles;
mod verified;

pub use chunks::Slices;
#[cfg(feature = "gpu")]
pub use gpu_array::GpuArray;
#[cfg(feature = "gpu")]
pub use gpu_teams::GpuTeams;
pub use recorder::Recorder;
pub use sparse::Csr;
pub use verified::check_laws;

use std::marker::PhantomData;

use crate::cpu::{Pool, Workers};
use crate::op::Reducer;
use crate::pattern::{AnyScan, Constants, ScanRequest};
use crate::plan::Policy;
use crate::spec::{Algorithm, Join, Schedule};
use crate::trace::Trace;
use crate::verify::Verdict;
use crate::{Control, Result};

static NEVER_CANCELLED: Control = Control::new();

/// A parallel loop on a [`Pool`], with its policy, waiting for its body.
///
/// `S` is the [`space`] that it runs over. An impossible policy is an [`Error`](crate::Error) from
/// the call that runs it.
#[derive(Debug)]
#[must_use = "a launch does nothing until it is given its body"]
pub struct Launch<'a, S, C = space::Unverified> {
    settings: Settings<'a>,
    recorder: Option<&'a mut Recorder>,
    space: S,
    checks: PhantomData<C>,
}

#[derive(Clone, Copy, Debug)]
struct Settings<'a> {
    pool: &'a Pool,
    control: &'a Control,
    policy: Policy,
    scan: Algorithm,
    constants: Constants,
    /// Whether a tuner is timing it, and so it must not be verified.
    is_timed: bool,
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
        let settings = Settings {
            pool,
            control: &NEVER_CANCELLED,
            policy,
            scan: Algorithm::LOOP_SCAN,
            constants,
            is_timed: false,
        };
        Self { settings, recorder: None, space, checks: PhantomData }
    }

    /// The same launch, over another space.
    fn over<N>(self, space: impl FnOnce(S) -> N) -> Launch<'a, N> {
        Launch {
            settings: self.settings,
            recorder: self.recorder,
            space: space(self.space),
            checks: PhantomData,
        }
    }

    pub(crate) fn timed(mut self) -> Self {
        self.settings.is_timed = true;
        self
    }

    /// Checks the launch's values after it has run. Its result must be that of one loop over all the indices,
    /// and its reducer must keep its laws on the partials that the body makes.
    ///
    /// A recorded launch keeps the verdict in its report. Any other returns [`Error::Wrong`](crate::Error::Wrong)
    /// if it is wrong. In a [`Tuner`](crate::Tuner), the timed runs are not checked.
    ///
    /// The value needs `PartialEq` and `Debug`, from which its floats are read so that they may differ by
    /// rounding. The body is run again, several times, and must add the same each time.
    ///
    /// ```
    /// use upsweep::{Pool, reducer};
    ///
    /// let (pool, product) = (Pool::new(2)?, reducer(|| 0.0, |a, b| a * b));
    /// let wrong = pool.range(1..9).verified().reduce(&product, |i, own| *own *= i as f64).unwrap_err();
    /// assert!(wrong.to_string().starts_with("0.0 is not an identity"));
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn verified(self) -> Launch<'a, S, space::Verified>
    where
        S: verified::Repeatable,
    {
        Launch { settings: self.settings, recorder: self.recorder, space: self.space, checks: PhantomData }
    }
}

impl<'a, S, C> Launch<'a, S, C> {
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

impl<S: space::Scannable, C> Launch<'_, S, C> {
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

#[inline(always)]
fn judged<V>(
    value: Result<V>,
    is_judged: bool,
    judge: impl FnOnce(&V, Option<&Trace>) -> Result<Option<Verdict>>,
) -> Result<V> {
    if let (Ok(value), true) = (&value, is_judged) {
        verified::refuse_if_wrong(judge(value, None)?)?;
    }
    value
}

/// Evaluates `$run` with `$record` off or, if there is a recorder, on. `$judge` may then give a verdict on its
/// value and its trace.
macro_rules! recorded {
    ($recorder:expr, $reducer:expr, $plan:expr, |$record:ident| $run:expr) => {
        recorded!($recorder, $reducer, $plan, |$record| $run, false, |_, _| Ok(None))
    };
    ($recorder:expr, $reducer:expr, $plan:expr, |$record:ident| $run:expr, $is_judged:expr, $judge:expr) => {
        match $recorder {
            None => {
                let $record = &mut $crate::trace::Off;
                $crate::launch::judged($run, $is_judged, $judge)
            }
            Some(recorder) => recorder.keep($reducer, $plan, |$record| $run, $judge),
        }
    };
}
use recorded;
