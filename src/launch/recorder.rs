//! Where launches' recordings go.

use std::fmt;
use std::io::{self, Write};
use std::panic::Location;
use std::path::Path;

use web_time::Instant;

use crate::error::refuse;
use crate::format::{Heading, Recording, Site, SourceLine, Spool, write_single};
use crate::op::Reducer;
use crate::plan::Plan;
use crate::run::{Report, Timing};
use crate::trace::{Live, Trace};
use crate::verify::Verdict;
use crate::{Error, Result, host};

/// Holds the recording of the last launch that it was given to or, if made by [`all`](Self::all), of
/// every one.
///
/// ```
/// use upsweep::{Pool, Recorder, op::Sum};
///
/// let (pool, mut recorder) = (Pool::new(2)?, Recorder::all("Powers"));
/// for power in 1..=3 {
///     let launch = pool.range(0..100).record(recorder.named("sum"));
///     launch.reduce(&Sum::new(), |i, sum: &mut u64| *sum += (i as u64).pow(power))?;
/// }
/// assert_eq!(recorder.recording()?.len(), 3);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub struct Recorder {
    title: String,
    created: Instant,
    /// From [`named`](Self::named), until a launch is given the recorder.
    next_name: Option<String>,
    /// Of the launch that was last given the recorder.
    origin: Origin,
    last: Option<Finished>,
    /// Every launch that has finished, if all are kept.
    spool: Option<Spool>,
}

#[derive(Clone, Default)]
struct Origin {
    name: Option<String>,
    caller: Option<&'static Location<'static>>,
}

struct Finished {
    origin: Origin,
    start: u64,
    report: Report,
}

impl Finished {
    fn heading(&self) -> Heading {
        let Origin { name, caller } = self.origin.clone();
        let place = caller.map(|caller| SourceLine { file: caller.file().to_owned(), line: caller.line() });
        let name = name.or_else(|| place.as_ref().map(SourceLine::to_string)).unwrap_or_default();
        Heading::new(Site { name, place }, self.start, &self.report)
    }
}

fn no_room(error: io::Error) -> Error {
    Error::file(&tempfile::env::temp_dir(), format!("the recording could not be kept here: {error}"))
}

impl Recorder {
    /// An empty recorder that holds only its last launch. The window shows `title` above the run.
    pub fn new(title: impl Into<String>) -> Self {
        let (title, created) = (title.into(), Instant::now());
        Self { title, created, next_name: None, origin: Origin::default(), last: None, spool: None }
    }

    /// An empty recorder that keeps every launch that finishes.
    ///
    /// Past a few megabytes they go to a temporary file, so its memory does not grow with their number.
    /// If that file cannot be written, the next launch is refused before it runs.
    pub fn all(title: impl Into<String>) -> Self {
        Self { spool: Some(Spool::new()), ..Self::new(title) }
    }

    /// Names the next launch, as in `.record(recorder.named("dot"))`. A launch without a name is called
    /// after its file and line.
    pub fn named(&mut self, name: impl Into<String>) -> &mut Self {
        self.next_name = Some(name.into());
        self
    }

    /// The last launch, unless it failed.
    pub fn report(&self) -> Option<&Report> {
        self.last.as_ref().map(|last| &last.report)
    }

    /// Saves what it holds as a `.upsweep` file, which `upsweep FILE` opens. It can go on recording.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check_not_empty()?;
        Report::check_extension(path.as_ref())?;
        host::save(path.as_ref(), |out| self.write(out))
    }

    /// A copy of what it holds, as if that had been saved and opened.
    pub fn recording(&self) -> Result<Recording> {
        self.check_not_empty()?;
        let mut copy = Spool::temporary();
        self.write(&mut copy).map_err(no_room)?;
        Recording::read(Path::new(&self.title), copy)
    }

    fn check_not_empty(&self) -> Result<()> {
        if self.last.is_none() && self.spool.as_ref().is_none_or(Spool::is_empty) {
            refuse!("nothing has been recorded: no launch has finished");
        }
        Ok(())
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.spool {
            Some(spool) => spool.write(&self.title, out),
            None => self.last.iter().try_for_each(|last| write_single(&last.heading(), &last.report, out)),
        }
    }

    /// Notes which line of the user's code is being given the recorder.
    #[track_caller]
    pub(super) fn note_caller(&mut self) {
        self.origin = Origin { name: self.next_name.take(), caller: Some(Location::caller()) };
    }

    /// Returns the launch's start.
    fn begin(&mut self) -> Result<u64> {
        self.last = None;
        self.spool.as_mut().map_or(Ok(()), Spool::make_room).map_err(no_room)?;
        Ok(self.created.elapsed().as_nanos() as u64)
    }

    fn finish(&mut self, start: u64, report: Report) -> Result<()> {
        let finished = Finished { origin: std::mem::take(&mut self.origin), start, report };
        if let Some(spool) = &mut self.spool {
            spool.push(&finished.heading(), &finished.report).map_err(no_room)?;
        }
        self.last = Some(finished);
        Ok(())
    }

    pub(super) fn keep<R: Reducer>(
        &mut self,
        reducer: &R,
        mut plan: Plan,
        run: impl FnOnce(&mut Live) -> Result<R::Value>,
        judge: impl FnOnce(&R::Value, Option<&Trace>) -> Result<Option<Verdict>>,
    ) -> Result<R::Value> {
        let start = self.begin()?;
        let mut live = Live::measured(plan.length);
        let value = run(&mut live)?;
        let timing = Timing { nanoseconds: vec![live.now()], ..Timing::default() };
        let result = reducer.describe(&value).finished();
        if result.numbers().iter().any(|number| number.element().is_float()) {
            plan.notes.extend(plan.depends_on.map(|grouping| grouping.sentence("A result that is rounded")));
        }
        let mut report = Report::of_launch(&self.title, plan, result, timing, live.into_trace());
        report.verdict = judge(&value, report.trace.as_ref())?.unwrap_or(report.verdict);
        self.finish(start, report)?;
        Ok(value)
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Recorder")
            .field("title", &self.title)
            .field("report", &self.report())
            .finish_non_exhaustive()
    }
}

/// Runs what is prepared on the device once, and records it if there is a recorder.
#[cfg(feature = "gpu")]
pub(super) fn run_on_gpu(
    gpu: &crate::Gpu,
    prepared: &crate::gpu::Prepared,
    plan: Plan,
    mut recorder: Option<&mut Recorder>,
) -> Result<crate::op::Value> {
    let start = recorder.as_deref_mut().map(Recorder::begin).transpose()?;
    let ran = prepared.run(&super::NEVER_CANCELLED)?;
    if let Some((recorder, start)) = recorder.zip(start) {
        let trace = prepared.trace(&ran, plan.invocations(), &super::NEVER_CANCELLED)?;
        let timing = Timing::on(gpu, vec![ran.nanoseconds], ran.timer);
        recorder
            .finish(start, Report::of_launch(&recorder.title, plan, ran.result.clone(), timing, trace))?;
    }
    Ok(ran.result)
}
