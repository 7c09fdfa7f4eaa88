//! Runs the program apart from the terminal, and judges whether each run was right.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use web_time::Instant;

use super::{Cell, Output, Tuning};
use crate::capture::{Capture, Captured, Recorded, Streams, ending, why_unseen};
use crate::error::refuse;
use crate::format::Recording;
use crate::format::stored::{Clause, Totals};
use crate::host::TemporaryFolder;
use crate::program::table::printable;
use crate::text::{counted, duration, quoted};
use crate::{Control, Error, Result};

/// A run is stopped after this many times the first, and this much more.
const PATIENCE: (u32, Duration) = (10, Duration::from_secs(5));
/// Two outputs are compared until so many lines have differed.
const MOST_DIFFERENCES: usize = 256;
const TAIL_BYTES: u64 = 600;

#[derive(Clone, Default)]
pub struct Setup {
    pub threads: Option<u64>,
    pub overrides: Vec<(u64, Clause)>,
}

pub struct Run {
    /// Nanoseconds.
    pub elapsed: f64,
    pub threads: u64,
    /// By each key, from the rank that took longest.
    pub loops: HashMap<u64, Totals>,
    pub failure: Option<String>,
    pub difference: Option<String>,
}

impl Run {
    /// As a sample of the whole program.
    pub fn add_to(&self, cell: &mut Cell) {
        cell.samples.extend(self.failure.is_none().then_some(self.elapsed));
        self.blame(cell);
    }

    pub fn blame(&self, cell: &mut Cell) {
        cell.failure = cell.failure.take().or_else(|| self.failure.clone());
        cell.difference = cell.difference.take().or_else(|| self.difference.clone());
    }
}

pub struct Runner<'a> {
    pub tuning: &'a Tuning,
    pub control: &'a Control,
    pub stage: &'static str,
    pub budget: Duration,
    /// How long a run takes, with all that goes with it.
    pub pace: Duration,
    pub runs: u64,
    folder: TemporaryFolder,
    started: Instant,
    limit: Option<Duration>,
    plain_runs: u64,
    /// The lines that were not as in the first run: as written, and under other setups.
    differences: [BTreeMap<usize, String>; 2],
    has_failed: bool,
}

/// Gives `capture` files in `folder` for its streams, and runs it.
fn run_apart(capture: Capture, input: Option<&Path>, folder: &Path, control: &Control) -> Result<Captured> {
    let create =
        |name| File::create(folder.join(name)).map_err(|error| Error::unwritten(&folder.join(name), &error));
    let input = input.map(|path| File::open(path).map_err(|error| Error::file(path, error))).transpose()?;
    Capture {
        streams: Streams::Apart { input, output: create("output")?, errors: create("errors")? },
        ..capture
    }
    .run(control)
}

/// The end of what a program said, to go after a message about it.
fn last_words(path: &Path) -> String {
    let mut tail = Vec::new();
    let _ = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.take(TAIL_BYTES).read_to_end(&mut tail)
    });
    let words = printable(String::from_utf8_lossy(&tail).replace('\r', "").trim());
    if words.is_empty() { words } else { format!(". It said: {words}") }
}

/// Records a program that has no terminal, and opens the recording, which outlives its file.
#[cfg(feature = "gui")]
pub fn record_apart(capture: Capture, control: &Control) -> Result<(Recording, Option<String>)> {
    let (folder, invocation) = (TemporaryFolder::new()?, capture.invocation.clone());
    let capture = Capture { file: Some(folder.path().join("run.upsweep")), ..capture };
    let Captured { status, recorded, .. } = run_apart(capture, None, folder.path(), control)?;
    let failure = (!status.success() && !control.is_cancelled()).then(|| {
        format!("{} {}{}", invocation.name(), ending(status), last_words(&folder.path().join("errors")))
    });
    let ranks = (recorded.len() > 1)
        .then(|| format!("This is one of {} ranks. `upsweep record` keeps them all", recorded.len()));
    match recorded.into_iter().next() {
        Some(Recorded { file: Some(file), failure: unwritten, .. }) => {
            Ok((Recording::open(file)?, failure.or(unwritten.map(|error| error.to_string())).or(ranks)))
        }
        Some(Recorded { failure: Some(error), .. }) => Err(error),
        _ => control.check().and(Err(Error::Unsupported(failure.unwrap_or_else(|| why_unseen(&invocation))))),
    }
}

impl<'a> Runner<'a> {
    /// Runs the program as it is written, to find its loops and its output.
    pub fn start(tuning: &'a Tuning, control: &'a Control) -> Result<(Self, Recorded)> {
        let (folder, started, zero) = (TemporaryFolder::new()?, Instant::now(), Duration::ZERO);
        let (stage, differences) = ("First run", Default::default());
        let mut runner = Self {
            tuning,
            control,
            stage,
            budget: Duration::MAX,
            pace: zero,
            runs: 0,
            folder,
            started,
            limit: None,
            plain_runs: 1,
            differences,
            has_failed: false,
        };
        let captured = runner.capture(&runner.plain(), Capture::default())?;
        let name = tuning.invocation.name();
        if !captured.status.success() {
            refuse!(
                "{name} {} as it is written, so it was not tuned{}",
                ending(captured.status),
                last_words(&runner.path("errors"))
            );
        }
        if let Some(failure) = runner.check()? {
            refuse!(
                "{failure} on {name} as it is written, so it was not tuned{}",
                last_words(&runner.path("said"))
            );
        }
        std::fs::rename(runner.path("output"), runner.path("first"))
            .map_err(|error| Error::unwritten(&runner.path("first"), &error))?;
        let Some(first) = captured.recorded.into_iter().next() else {
            return Err(Error::Unsupported(why_unseen(&tuning.invocation)));
        };
        // One thread may have to do the work of all.
        let patience = PATIENCE.0.max(2 * first.outline.threads() as u32);
        (runner.pace, runner.limit) = (captured.elapsed, Some(captured.elapsed * patience + PATIENCE.1));
        Ok((runner, first))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// As written, on the only number of threads that was asked for, or else on the program's own.
    fn plain(&self) -> Setup {
        let threads = &self.tuning.lists.threads;
        Setup { threads: threads.first().copied().filter(|_| threads.len() == 1), overrides: Vec::new() }
    }

    /// How many more runs the budget has room for.
    pub fn affordable(&self) -> usize {
        self.budget
            .saturating_sub(self.started.elapsed())
            .div_duration_f64(self.pace.max(Duration::from_millis(1)))
            .min(1e6) as usize
    }

    fn capture(&mut self, Setup { threads, overrides }: &Setup, capture: Capture) -> Result<Captured> {
        self.control.begin(self.stage, 1000);
        self.control
            .advance((1000.0 * self.started.elapsed().div_duration_f64(self.budget)).min(1000.0) as u64)?;
        // One run may pass the budget, but not by much.
        let rest =
            self.budget.saturating_sub(self.started.elapsed()).saturating_add(3 * self.pace + PATIENCE.1 / 5);
        let (invocation, limit) = (self.tuning.invocation.clone(), self.limit.map(|limit| limit.min(rest)));
        let capture =
            Capture { invocation, threads: *threads, overrides: overrides.clone(), limit, ..capture };
        let captured = run_apart(capture, self.tuning.input.as_deref(), self.folder.path(), self.control)?;
        self.runs += 1;
        self.control.check().map(|()| captured)
    }

    /// With its loops' keys. None if the run failed.
    pub fn record(&mut self, setup: &Setup, is_profile: bool) -> Result<Option<(Recording, Vec<Vec<u64>>)>> {
        self.stage = if is_profile { "Profiling" } else { "Recording" };
        let file = Some(self.path(&format!("run{}.upsweep", self.runs)));
        let captured = self.capture(setup, Capture { file, is_profile, ..Capture::default() })?;
        let first = captured.recorded.into_iter().next().filter(|_| captured.status.success());
        Ok(first.and_then(|first| Some((Recording::open(first.file?).ok()?, first.keys))))
    }

    pub fn time(&mut self, setup: &Setup) -> Result<Run> {
        let (started, is_plain) =
            (Instant::now(), setup.overrides.is_empty() && setup.threads == self.plain().threads);
        let Captured { status, elapsed, is_overdue, recorded } =
            self.capture(setup, Capture { is_timing_only: true, ..Capture::default() })?;
        let failure = match status.success() {
            true => self.check()?,
            false if is_overdue => {
                Some(format!("it was stopped after {}", duration(elapsed.as_nanos() as f64)))
            }
            false => Some(format!("the program {}", ending(status))),
        };
        if let Some(failure) = failure.as_ref().filter(|_| is_plain && !is_overdue) {
            let said = last_words(&self.path(if status.success() { "said" } else { "errors" }));
            refuse!("{failure} when it was run again as it is written, so it cannot be tuned{said}");
        }
        self.has_failed |= failure.is_some() && !is_overdue;
        let lines =
            if failure.is_some() || self.tuning.check.is_some() { BTreeMap::new() } else { self.compare()? };
        let difference = lines.values().next().filter(|_| !is_plain).cloned();
        self.differences[usize::from(!is_plain)].extend(lines);
        self.plain_runs += u64::from(is_plain);
        if is_plain {
            self.pace = (self.pace + started.elapsed()) / 2;
        }
        let (mut loops, mut threads) = (HashMap::<u64, Totals>::new(), 0);
        for Recorded { outline, keys, .. } in recorded {
            threads = threads.max(outline.threads());
            for (each, key) in outline
                .loops
                .iter()
                .zip(&keys)
                .flat_map(|(each, keys)| keys.iter().map(move |key| (each, key)))
            {
                if loops.get(key).is_none_or(|other| other.time < each.totals.time) {
                    loops.insert(*key, each.totals.clone());
                }
            }
        }
        // Before a schedule is blamed, the program gets a few chances to vary by itself.
        while difference.is_some() && !self.varies() && self.plain_runs < 4 && self.affordable() > 0 {
            self.time(&self.plain())?;
        }
        Ok(Run { elapsed: elapsed.as_nanos() as f64, threads, loops, failure, difference })
    }

    /// Why the user's check failed, if it did.
    fn check(&self) -> Result<Option<String>> {
        let Some(check) = &self.tuning.check else { return Ok(None) };
        let start = || {
            let (mut command, said) = (Command::new("sh"), File::create(self.path("said"))?);
            command
                .args(["-c", check])
                .current_dir(self.tuning.invocation.folder.as_deref().unwrap_or(".".as_ref()));
            command
                .stdin(File::open(self.path("output"))?)
                .stdout(Stdio::from(said.try_clone()?))
                .stderr(said)
                .spawn()
        };
        let unable = |error| Error::Unsupported(format!("the check could not be run: {error}"));
        let mut child = start().map_err(unable)?;
        loop {
            if let Some(status) = child.try_wait().map_err(unable)? {
                return self
                    .control
                    .check()
                    .map(|()| (!status.success()).then(|| format!("the check {}", ending(status))));
            }
            if self.control.is_cancelled() {
                let _ = child.kill();
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// The lines of the last output that are not those of the first.
    fn compare(&self) -> Result<BTreeMap<usize, String>> {
        let lines = |name| {
            let file = File::open(self.path(name)).map_err(|error| Error::file(&self.path(name), error))?;
            Ok::<_, Error>(BufReader::new(file).split(b'\n').map(Result::ok).chain(std::iter::repeat(None)))
        };
        let shown = |line: Option<Vec<u8>>| {
            line.map_or("missing".to_owned(), |line| quoted(&String::from_utf8_lossy(&line)))
        };
        let both = (1..)
            .zip(lines("first")?.zip(lines("output")?))
            .take_while(|(_, (old, new))| old.is_some() || new.is_some());
        let differing = both.filter(|(_, (old, new))| old != new).take(MOST_DIFFERENCES);
        Ok(differing
            .map(|(number, (old, new))| {
                (number, format!("line {number} of the output was {} instead of {}", shown(new), shown(old)))
            })
            .collect())
    }

    fn varies(&self) -> bool {
        !self.differences[0].is_empty()
    }

    /// Why a cell cannot be recommended.
    pub fn objection(&self, cell: &Cell) -> Option<String> {
        cell.failure.clone().or_else(|| cell.difference.clone().filter(|_| !self.varies()))
    }

    pub fn is_sound(&self, run: &Run) -> bool {
        run.failure.is_none() && (run.difference.is_none() || self.varies())
    }

    pub fn output(&self) -> Output {
        match (self.varies(), self.differences[1].is_empty()) {
            _ if self.has_failed => Output::Differs,
            (true, _) => Output::VariesAnyway,
            (false, true) => Output::Same,
            (false, false) => Output::Differs,
        }
    }

    pub fn notes(&self) -> Option<String> {
        let [own, others] = &self.differences;
        if self.tuning.check.is_none()
            && std::fs::metadata(self.path("first")).is_ok_and(|first| first.len() == 0)
        {
            return Some("The program prints nothing, so only its exit code was compared. Give a check for any files that it writes.".to_owned());
        }
        let lines = counted(own.len() as u64, "line");
        (self.varies() && own.len() < MOST_DIFFERENCES).then(|| {
            match others.iter().find(|(line, _)| !own.contains_key(line)) {
                Some((_, difference)) => {
                    format!("As written only {lines} varied, but under another schedule {difference}.")
                }
                None => format!("Only {lines} varied as written, and no other did under any schedule."),
            }
        })
    }
}
