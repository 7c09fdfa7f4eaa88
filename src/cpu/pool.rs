//! A private pool in which the caller is worker 0.
//!
//! The other workers are rayon threads, brought in by one broadcast. Since a broadcast costs
//! microseconds, a helper lingers at its seat after a launch, spinning, and only returns to rayon
//! when no further launch comes. `seat.rs` has that protocol.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crossbeam_utils::CachePadded;

use super::pin::{Cores, Pinned};
use super::seat::Seat;
use super::signal::Signal;
use super::threads;
use super::{lock, unlocked};
use crate::plan::check_grain;
use crate::spec::Setting;
use crate::{Control, Result, host};

/// Looks before a waiting thread sleeps: about 100 µs.
const SPINS: u32 = 4096;

/// What each worker runs. It never unwinds.
struct Job<'a>(&'a (dyn Fn(usize) + Sync));

#[derive(Default)]
struct Helper {
    seat: Seat,
    job: AtomicPtr<Job<'static>>,
}

struct Shared {
    seats: Vec<CachePadded<Helper>>,
    finished: Signal,
    spins: u32,
}

thread_local! {
    /// Whether this thread is at its seat. A body that calls rayon can be handed a broadcast of
    /// ours, which must not start its job a second time.
    static SEATED: Cell<bool> = const { Cell::new(false) };
}

/// A fixed number of threads that run launches.
///
/// The thread that launches is worker 0. A launch that finds the pool busy, because it is nested
/// in another or comes from a second thread, never waits: it runs the same plan on its own thread.
/// A panic in a body reaches the caller, and the pool works afterwards.
///
/// ```
/// use upsweep::{Pool, Schedule, op::Sum};
///
/// let pool = Pool::new(4)?;
/// let launch = pool.range(0..1000).schedule(Schedule::Stealing).chunk(16);
/// assert_eq!(launch.reduce(&Sum::new(), |i, sum: &mut u64| *sum += i as u64)?, 499_500);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub struct Pool {
    shared: Arc<Shared>,
    /// Absent in a pool of one.
    helpers: Option<rayon::ThreadPool>,
    /// For the `rayon` schedule, whose work cannot run on the caller.
    splitters: OnceLock<rayon::ThreadPool>,
    busy: CachePadded<AtomicBool>,
    grain: usize,
    /// If the workers are pinned.
    cores: Option<Cores>,
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Pool").field("threads", &self.threads()).field("grain", &self.grain).finish()
    }
}

impl Pool {
    /// A pool of 1 to 1,024 workers, the caller included.
    pub fn new(threads: usize) -> Result<Self> {
        Self::start(threads, false, &Control::new())
    }

    /// As [`new`](Self::new), with each worker kept on one of the cores that the calling thread may use.
    ///
    /// The thread that launches is pinned only while its launch lasts. Threads that a body starts take
    /// over its one core. Anywhere but on Linux, this gives [`Error::Unsupported`](crate::Error::Unsupported).
    pub fn pinned(threads: usize) -> Result<Self> {
        Self::start(threads, true, &Control::new())
    }

    /// Starting many threads takes long enough for `control` to cancel it.
    pub(crate) fn start(threads: usize, pin: bool, control: &Control) -> Result<Self> {
        if host::IS_PAGE {
            return Err(crate::Error::Unsupported(
                "a page has no threads to time; use the desktop program".to_owned(),
            ));
        }
        let cores = pin.then(Cores::allowed).transpose()?;
        let helpers = Setting::Threads.check(threads as u64)? as usize - 1;
        let shared = Shared {
            seats: (0..helpers).map(|_| CachePadded::default()).collect(),
            finished: Signal::default(),
            spins: if threads <= host::cores() { SPINS } else { 0 },
        };
        Ok(Self {
            shared: Arc::new(shared),
            helpers: (helpers > 0)
                .then(|| threads::start(helpers, control, settle(&cores, 1)))
                .transpose()?,
            splitters: OnceLock::new(),
            busy: CachePadded::default(),
            grain: 1,
            cores,
        })
    }

    /// Makes teams take threads in multiples of `grain`, which is 1 at first.
    pub fn with_team_grain(self, grain: usize) -> Result<Self> {
        Ok(Self { grain: check_grain(grain as u64, self.threads())?, ..self })
    }

    /// The number of workers.
    pub fn threads(&self) -> usize {
        self.shared.seats.len() + 1
    }

    /// The largest team.
    pub fn max_team_size(&self) -> usize {
        crate::plan::max_team_size(self.threads(), self.grain)
    }

    /// The recommended team size, which is also the automatic one: the team grain.
    pub fn recommended_team_size(&self) -> usize {
        self.grain
    }

    /// Whether it was made by [`pinned`](Self::pinned).
    pub fn is_pinned(&self) -> bool {
        self.cores.is_some()
    }

    /// Keeps this thread on worker 0's core for as long as the result is held, if the pool is pinned.
    /// Holding it over a series of launches spares each the system calls.
    pub(crate) fn pin_caller(&self) -> Option<Pinned> {
        self.cores.as_ref()?.pin_caller()
    }

    /// Threads for one launch. They may use any core, though a pinned worker starts them.
    pub(super) fn spare_threads(&self, count: usize, control: &Control) -> Result<rayon::ThreadPool> {
        let cores = self.cores.clone();
        threads::start(count, control, move |_| cores.iter().for_each(Cores::release))
    }

    /// How long a worker may spin before it sleeps.
    pub(crate) fn spins(&self) -> u32 {
        self.shared.spins
    }

    fn try_occupy(&self) -> Option<Occupied<'_>> {
        // A helper that runs a stray rayon job cannot be worker 0 and fill its own seat too.
        let is_helper = self.helpers.as_ref().is_some_and(|helpers| helpers.current_thread_index().is_some());
        (!is_helper && !self.busy.swap(true, Ordering::Acquire)).then(|| Occupied(self))
    }

    /// Runs `body` for each worker: at once if the pool is free, and otherwise one after another.
    pub(crate) fn launch(&self, body: &(dyn Fn(usize) + Sync)) {
        match self.try_occupy() {
            Some(occupied) => catching_panics(body, |job| occupied.run(job)),
            None => (0..self.threads()).for_each(body),
        }
    }

    /// As [`launch`](Self::launch), for workers that wait only for work that another has begun. None
    /// starts until all have come: a latecomer might be holding part of a body's own rayon work,
    /// which it would bury under its wait.
    pub(crate) fn launch_in_step(&self, body: &(dyn Fn(usize) + Sync)) {
        let Some(occupied) = self.try_occupy() else { return (0..self.threads()).for_each(body) };
        let (arrived, start) = (AtomicUsize::new(0), Signal::default());
        let meet_then_run = |worker| {
            if arrived.fetch_add(1, Ordering::Relaxed) + 1 == self.threads() {
                start.wake();
            }
            start.wait(self.spins(), || arrived.load(Ordering::Relaxed) == self.threads());
            body(worker);
        };
        catching_panics(&meet_then_run, |job| occupied.run(job));
    }

    /// As [`launch`](Self::launch), for workers that wait for each other. If the pool is busy,
    /// they get threads of their own for this launch.
    pub(super) fn launch_together(&self, control: &Control, body: &(dyn Fn(usize) + Sync)) -> Result<()> {
        match self.try_occupy() {
            Some(occupied) => catching_panics(body, |job| {
                occupied.run(job);
                Ok(())
            }),
            None => catching_panics(body, |job| self.run_on_spare_threads(control, job)),
        }
    }

    /// Runs `split` on a rayon pool of the same size, unless this pool is busy.
    pub(super) fn try_split(&self, control: &Control, split: impl FnOnce() + Send) -> Result<bool> {
        let Some(_occupied) = self.try_occupy() else { return Ok(false) };
        let splitters = match self.splitters.get() {
            Some(splitters) => splitters,
            None => {
                let started = threads::start(self.threads(), control, settle(&self.cores, 0))?;
                self.splitters.get_or_init(|| started)
            }
        };
        splitters.install(split);
        Ok(true)
    }

    /// The spares are a rayon pool too, so that a body's own rayon work never needs the global pool,
    /// whose threads may all be waiting for it.
    fn run_on_spare_threads(&self, control: &Control, job: &Job) -> Result<()> {
        if self.threads() == 1 {
            job.0(0);
            return Ok(());
        }
        self.spare_threads(self.threads() - 1, control)?.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, context| job.0(context.index() + 1));
            job.0(0);
        });
        Ok(())
    }
}

/// Hands `run` a job that keeps the first panic of `body`, and then raises that on this thread.
fn catching_panics<R>(body: &(dyn Fn(usize) + Sync), run: impl FnOnce(&Job) -> R) -> R {
    let first_panic: Mutex<Option<Box<dyn Any + Send>>> = Mutex::new(None);
    let outcome = run(&Job(&|worker| {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| body(worker))) {
            lock(&first_panic).get_or_insert(payload);
        }
    }));
    match unlocked(first_panic) {
        Some(payload) => resume_unwind(payload),
        None => outcome,
    }
}

/// Pins each thread of a rayon pool, of which the first is worker `first`.
fn settle(cores: &Option<Cores>, first: usize) -> impl Fn(usize) + Send + Sync + use<> {
    let cores = cores.clone();
    move |index| cores.iter().for_each(|cores| cores.pin(first + index))
}

/// The sole right to assign seats.
struct Occupied<'a>(&'a Pool);

impl Occupied<'_> {
    fn run(self, job: &Job) {
        let Pool { shared, helpers, .. } = self.0;
        let (_pinned, mut someone_is_away) = (self.0.pin_caller(), false);
        for helper in &shared.seats {
            helper.job.store(std::ptr::from_ref(job).cast_mut().cast(), Ordering::Relaxed);
            someone_is_away |= helper.seat.assign();
        }
        if let Some(helpers) = helpers.as_ref().filter(|_| someone_is_away) {
            let shared = Arc::clone(shared);
            helpers.spawn_broadcast(move |context| shared.serve(context.index()));
        }
        job.0(0);
    }
}

impl Drop for Occupied<'_> {
    fn drop(&mut self) {
        let Pool { shared, busy, .. } = self.0;
        shared.seats.iter().for_each(|helper| helper.seat.wait_until_done(&shared.finished, shared.spins));
        busy.store(false, Ordering::Release);
    }
}

impl Shared {
    fn serve(&self, helper: usize) {
        if SEATED.replace(true) {
            return;
        }
        let Helper { seat, job } = &*self.seats[helper];
        seat.serve(&self.finished, self.spins, || {
            // SAFETY: `serve` calls this only once it has acquired the assignment that `Occupied::run`
            // released after storing a pointer to a job that it has borrowed. `run` owns the `Occupied`,
            // whose drop waits, even when unwinding, until this call has returned. So the job and all that
            // it borrows outlive the call. It is `Sync`, and `SEATED` keeps the call from being re-entered.
            #[allow(unsafe_code)]
            let job = unsafe { &*job.load(Ordering::Relaxed) };
            job.0(helper + 1);
        });
        SEATED.set(false);
    }
}
