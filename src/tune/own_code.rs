//! Sweeps of the user's own loop.

use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::rounds::{Session, Subject, Verified};
use super::sweep::check_cell_count;
use super::{Axis, CellStatus, Choice, Effort, Setting, Sweep};
use crate::cpu::Pool;
use crate::error::refuse;
use crate::launch::space::{Chunks, Indices, Teams, Tiles};
use crate::launch::{Launch, Recorder, Slices};
use crate::plan::Plan;
use crate::run::{Report, median};
use crate::spec::{RunSpec, Schedule};
use crate::{Control, Result, host};

/// Times your own loop under every combination of some settings.
///
/// The loop is called many times, and must do the same work each time. Every cell's result is
/// compared with that of a run on one thread. That says nothing of a reducer that is wrong on one thread too:
/// to check it, make the launch [`verified`](Launch::verified). With no setting given, schedules and chunks
/// are swept.
///
/// ```
/// use upsweep::{Schedule, Tuner, op::Sum};
///
/// let tuner = Tuner::new("Squares").schedules([Schedule::Static, Schedule::Stealing]).chunks([16, 256]);
/// let sweep = tuner.rounds(3).run(|trial| {
///     trial.range(0..10_000).reduce(&Sum::new(), |i, sum: &mut u64| *sum += (i * i) as u64)
/// })?;
/// println!("{}", sweep.summary());
/// assert!(sweep.recommended().is_some());
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a tuner does nothing until it is given its loop"]
pub struct Tuner<'a> {
    title: String,
    axes: Vec<(Setting, Vec<Choice>)>,
    effort: Effort,
    pin: bool,
    control: Option<&'a Control>,
}

/// One call of a [`Tuner`]'s loop. It starts one launch, with the cell's settings already made.
#[derive(Debug)]
pub struct Trial<'a> {
    pool: &'a Pool,
    spec: &'a RunSpec,
    control: &'a Control,
    recorder: Option<&'a mut Recorder>,
}

impl<'a> Trial<'a> {
    /// As [`Pool::range`].
    pub fn range(self, indices: Range<usize>) -> Launch<'a, Indices> {
        let launch = self.pool.range(indices);
        self.applied_to(launch)
    }

    /// As [`Pool::chunks`].
    pub fn chunks<P: Slices>(self, slices: P) -> Launch<'a, Chunks<P>> {
        let launch = self.pool.chunks(slices);
        self.applied_to(launch)
    }

    /// As [`Pool::tiles`].
    pub fn tiles<const RANK: usize>(self, bounds: [Range<i64>; RANK]) -> Launch<'a, Tiles<RANK>> {
        let launch = self.pool.tiles(bounds);
        self.applied_to(launch)
    }

    /// As [`Pool::teams`].
    pub fn teams(self, league: usize) -> Launch<'a, Teams> {
        let members = self.spec.team_size.map_or(self.pool.recommended_team_size(), |size| size as usize);
        let launch = self.pool.teams(league).team_size(members);
        self.applied_to(launch)
    }

    fn applied_to<S>(self, launch: Launch<'a, S>) -> Launch<'a, S> {
        let mut launch = launch.timed().schedule(self.spec.schedule).control(self.control);
        if let Some(chunk) = self.spec.chunk {
            launch = launch.chunk(chunk as usize);
        }
        if let Some(recorder) = self.recorder {
            launch = launch.record(recorder);
        }
        launch
    }
}

impl<'a> Tuner<'a> {
    /// A tuner with no settings to try yet. The window shows `title` above the sweep.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), axes: Vec::new(), effort: Effort::default(), pin: false, control: None }
    }

    fn axis(mut self, setting: Setting, values: impl Iterator<Item = Choice>) -> Self {
        // An endless list is cut just past the limit, which then refuses it.
        let values = values.take(super::sweep::MOST_CELLS as usize + 1).collect();
        self.axes.retain(|(own, _)| *own != setting);
        self.axes.push((setting, values));
        self
    }

    fn counts(self, setting: Setting, counts: impl IntoIterator<Item = usize>) -> Self {
        self.axis(setting, counts.into_iter().map(|count| Choice::Count(count as u64)))
    }

    /// The schedules to try.
    pub fn schedules(self, schedules: impl IntoIterator<Item = Schedule>) -> Self {
        self.axis(Setting::Schedule, schedules.into_iter().map(Choice::named))
    }

    /// The chunk sizes to try.
    pub fn chunks(self, chunks: impl IntoIterator<Item = usize>) -> Self {
        self.counts(Setting::Chunk, chunks)
    }

    /// The thread counts to try; one thread for each core at first.
    pub fn threads(self, threads: impl IntoIterator<Item = usize>) -> Self {
        self.counts(Setting::Threads, threads)
    }

    /// The team sizes to try, for a loop that starts from [`Trial::teams`].
    pub fn team_sizes(self, sizes: impl IntoIterator<Item = usize>) -> Self {
        self.counts(Setting::TeamSize, sizes)
    }

    /// How many times every cell is timed; 15 at first. The contenders get twice as many more.
    pub fn rounds(mut self, rounds: u32) -> Self {
        self.effort.rounds = rounds.into();
        self
    }

    /// About how long the sweep should take; 10 seconds at first. A slow loop gets fewer rounds.
    pub fn budget(mut self, budget: Duration) -> Self {
        self.effort.budget = budget;
        self
    }

    /// Keeps each worker on one core, as [`Pool::pinned`] does.
    pub fn pin(self, pin: bool) -> Self {
        Self { pin, ..self }
    }

    /// Lets another thread cancel the sweep, which then keeps the cells that it has.
    pub fn control(self, control: &'a Control) -> Self {
        Self { control: Some(control), ..self }
    }

    /// Sweeps `body`, whose result must be equal in every cell.
    pub fn run<T: PartialEq>(self, body: impl FnMut(Trial<'_>) -> Result<T>) -> Result<Sweep> {
        self.sweep(body, &T::eq, CellStatus::Exact)
    }

    /// As [`run`](Self::run), for results such as float sums: `agree` says if two are near enough.
    pub fn run_comparing<T>(
        self,
        body: impl FnMut(Trial<'_>) -> Result<T>,
        agree: impl Fn(&T, &T) -> bool,
    ) -> Result<Sweep> {
        self.sweep(body, &agree, CellStatus::Rounding)
    }

    fn sweep<T>(
        self,
        mut body: impl FnMut(Trial<'_>) -> Result<T>,
        agree: &dyn Fn(&T, &T) -> bool,
        agreed: CellStatus,
    ) -> Result<Sweep> {
        check_cell_count(self.axes.iter().map(|(_, all)| all.len() as u64).fold(1, u64::saturating_mul))?;
        let uncancelled = Control::new();
        let control = self.control.unwrap_or(&uncancelled);
        let mut calls = Calls { title: &self.title, body: &mut body, control, pool: None };
        let (expected, serial) = calls.recorded(&RunSpec { threads: Some(1), ..RunSpec::default() })?;
        let base = RunSpec { algorithm: serial.algorithm(), pin: self.pin, ..RunSpec::default() };
        let mut axes: Vec<_> = self.axes.into_iter().map(|(setting, all)| Axis::new(setting, all)).collect();
        if axes.is_empty() {
            let plan = Plan { threads: Some(host::cores() as u64), teams: None, ..serial.plan };
            let useful = [Setting::Schedule, Setting::Chunk].into_iter().filter(|it| base.uses(*it));
            axes = useful.map(|setting| setting.suggested(&base, &plan)).collect();
        }
        let mut sweep = Sweep { own_code: true, ..Sweep::new(&self.title, base, axes)? };
        // A result without a size, such as `for_each`'s, says nothing.
        let agreed = if size_of::<T>() == 0 { CellStatus::Unchecked } else { agreed };
        let mut subject = OwnLoop { calls, expected, agree, agreed, automatic_plan: None };
        Session::run(&mut sweep, &mut subject, (self.effort, control), &mut |_| {})?;
        Ok(sweep)
    }
}

/// Calls the loop on a pool that it keeps.
struct Calls<'a, T> {
    title: &'a str,
    body: &'a mut dyn FnMut(Trial<'_>) -> Result<T>,
    control: &'a Control,
    pool: Option<Pool>,
}

impl<T> Calls<'_, T> {
    /// The result, and the nanoseconds that it took.
    fn once(&mut self, spec: &RunSpec, recorder: Option<&mut Recorder>) -> Result<(T, f64)> {
        // As in a run, a team size that was asked for is given the threads that it needs.
        let automatic = host::cores().max(spec.team_size.unwrap_or(1).min(64) as usize);
        let threads = spec.threads.map_or(automatic, |threads| threads as usize);
        let kept = self.pool.take().filter(|pool| pool.threads() == threads && pool.is_pinned() == spec.pin);
        let pool = &*self.pool.insert(kept.map_or_else(|| Pool::start(threads, spec.pin, self.control), Ok)?);
        let _pinned = pool.pin_caller();
        let started = Instant::now();
        let result = (self.body)(Trial { pool, spec, control: self.control, recorder })?;
        Ok((std::hint::black_box(result), started.elapsed().as_nanos() as f64))
    }

    fn recorded(&mut self, spec: &RunSpec) -> Result<(T, Report)> {
        let mut recorder = Recorder::new(self.title);
        let (result, _) = self.once(spec, Some(&mut recorder))?;
        let Some(report) = recorder.report().cloned() else {
            refuse!("the loop did not run a launch from its trial, so there is nothing to tune");
        };
        Ok((result, report))
    }
}

struct OwnLoop<'a, T> {
    calls: Calls<'a, T>,
    /// From the run on one thread.
    expected: T,
    agree: &'a dyn Fn(&T, &T) -> bool,
    agreed: CellStatus,
    /// Only the automatic choice is planned, and planning a loop means running it.
    automatic_plan: Option<Plan>,
}

impl<T> Subject for OwnLoop<'_, T> {
    fn plan(&mut self, spec: &RunSpec) -> Result<Plan> {
        let plan =
            self.automatic_plan.take().map_or_else(|| self.calls.recorded(spec).map(|it| it.1.plan), Ok)?;
        Ok(self.automatic_plan.insert(plan).clone())
    }

    fn verify(&mut self, spec: &RunSpec) -> Result<Verified> {
        // The recording is kept to be looked at, so it should not be of threads starting up.
        let (unrecorded, _) = self.calls.once(spec, None)?;
        let (recorded, report) = self.calls.recorded(spec)?;
        let mut verified = Verified::by_verdict(report);
        // A verified launch has been held against one loop already, with room for its floats.
        if verified.status != CellStatus::Unchecked {
            return Ok(verified);
        } else if ![unrecorded, recorded].iter().all(|result| (self.agree)(&self.expected, result)) {
            let reason = "Its result differs from that on one thread. Floats need Tuner::run_comparing.";
            (verified.status, verified.reason) = (CellStatus::Wrong, Some(reason.to_owned()));
        } else {
            verified.status = self.agreed;
        }
        Ok(verified)
    }

    fn time(&mut self, spec: &RunSpec) -> Result<f64> {
        self.calls.once(spec, None)?;
        let runs = (0..spec.repeat.unwrap_or(1)).map(|_| Ok(self.calls.once(spec, None)?.1));
        runs.collect::<Result<_>>().map(median)
    }
}
