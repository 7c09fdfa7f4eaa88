//! Recording other programs. `docs/programs.md` says what can be seen, and how.
//!
//! The library in `preload/` writes events to shared memory. Here they are read into each thread's
//! parts (`ring`), joined into launches (`assembly`), and named and written as the program runs.

#[cfg(capture)]
mod assembly;
#[cfg(capture)]
mod collector;
#[cfg(any(capture, feature = "gui"))]
pub mod directive;
#[cfg(capture)]
mod launch;
#[cfg(capture)]
mod names;
#[cfg(capture)]
mod output;
#[cfg(capture)]
mod process;
#[cfg(capture)]
mod ring;
#[cfg(capture)]
mod shared;
#[cfg(capture)]
mod sites;
#[cfg(capture)]
mod symbols;
#[cfg(all(test, capture))]
mod tests;
#[cfg(capture)]
mod unseen;
#[cfg(capture)]
mod wire;

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use crate::format::Outline;
use crate::format::stored::Clause;
use crate::{Control, Error, Result};

/// `--profile` cuts a static loop into this many blocks.
#[cfg(capture)]
const PROFILE_THREADS: u64 = 64;
pub const MOST_THREADS: u64 = 1024;

/// A program and its arguments.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    pub words: Vec<OsString>,
    /// Where it runs, if not here.
    pub folder: Option<PathBuf>,
}

impl Invocation {
    pub fn texts(&self) -> Vec<String> {
        self.words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
    }

    /// As it would be typed.
    pub fn title(&self) -> String {
        typed(&self.texts())
    }

    /// The name of the program's file.
    pub fn name(&self) -> String {
        let name = self.words.first().and_then(|program| Path::new(program).file_name());
        name.map_or("program".into(), |name| name.to_string_lossy().into_owned())
    }
}

/// Words as a shell would take them.
pub fn typed(words: &[String]) -> String {
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
}

#[derive(Default)]
#[cfg_attr(not(capture), allow(dead_code))]
pub enum Streams {
    /// The program has upsweep's own streams, and is passed the signals that upsweep gets.
    #[default]
    Own,
    /// It runs in a process group of its own, which is killed if the run is cancelled.
    Apart { input: Option<File>, output: File, errors: File },
}

/// One run of a program.
#[derive(Default)]
#[cfg_attr(not(capture), allow(dead_code))]
pub struct Capture {
    pub invocation: Invocation,
    pub streams: Streams,
    pub threads: Option<u64>,
    pub is_profile: bool,
    /// Without a file, only the outline is kept.
    pub file: Option<PathBuf>,
    /// Times whole loops, and neither times chunks nor looks for names.
    pub is_timing_only: bool,
    /// Schedules to run under instead, by the keys of an earlier run.
    pub overrides: Vec<(u64, Clause)>,
    /// When a program that runs apart is killed.
    pub limit: Option<Duration>,
}

/// What one MPI rank, or else all of the program, did.
pub struct Recorded {
    pub outline: Outline,
    /// For each loop, what names it in any run. A compiler may have copied its start.
    pub keys: Vec<Vec<u64>>,
    /// Its file, if that holds any launch.
    pub file: Option<PathBuf>,
    /// Why the file is not whole.
    pub failure: Option<Error>,
}

pub struct Captured {
    pub status: ExitStatus,
    pub elapsed: Duration,
    pub is_overdue: bool,
    /// Empty if no loop was seen.
    pub recorded: Vec<Recorded>,
}

pub fn check_supported() -> Result<()> {
    if cfg!(capture) {
        return Ok(());
    }
    Err(Error::Unsupported(
        "programs can be recorded and tuned only by the desktop program, on Linux with glibc, on x86-64 or AArch64; \
         a recording made there opens here"
            .to_owned(),
    ))
}

/// `exited with code 3`, or `was ended by SIGSEGV`.
pub fn ending(status: ExitStatus) -> String {
    #[cfg(capture)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let name =
            signal_hook::low_level::signal_name(signal).map_or(format!("signal {signal}"), str::to_owned);
        return format!("was ended by {name}");
    }
    format!("exited with code {}", exit_code(status))
}

/// As a shell gives it.
pub fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(capture)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().unwrap_or(1) as u8
}

#[cfg(capture)]
impl Capture {
    /// An error means that the program did not start.
    pub fn run(self, control: &Control) -> Result<Captured> {
        process::run(self, control)
    }
}

#[cfg(capture)]
pub use unseen::why_unseen;

#[cfg(not(capture))]
impl Capture {
    pub fn run(self, _: &Control) -> Result<Captured> {
        Err(check_supported().err().unwrap_or(Error::Cancelled))
    }
}

#[cfg(not(capture))]
pub fn why_unseen(_: &Invocation) -> String {
    String::new()
}
