//! `record`, `tune` and `diff`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::progress::showing_progress;
use super::sweep::{list, seconds};
use super::{Format, Printed, tell};
use crate::capture::{self, Capture, Captured, Invocation, Recorded, check_supported};
use crate::error::refuse;
use crate::format::Recording;
use crate::host::TemporaryFolder;
use crate::program::{self, Tuning, Variations};
use crate::run::Report;
use crate::spec::{Choice, Schedule, Setting};
use crate::tune::Axis;
use crate::{Control, Error, Result, host};

pub const RECORD_EXAMPLES: &str = "\
Examples:
  upsweep record -- ./solver mesh.dat
  upsweep record --out before.upsweep --threads 8 -- python train.py
  upsweep record --profile -- ./solver mesh.dat
  mpirun -n 4 upsweep record -- ./solver

It exits with the program's own code; with 2 if that cannot start, and with 3 if it succeeded but
nothing could be recorded.";

pub const TUNE_EXAMPLES: &str = "\
The program is run many times, so it must be safe to run again.

Examples:
  upsweep tune -- ./solver mesh.dat
  upsweep tune --loop solver.c:88 --schedule dynamic,guided --chunk 16,256 -- ./solver
  upsweep tune --budget 300 --check './compare.py result.h5' -- ./solver";

#[derive(Args)]
struct Program {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    words: Vec<OsString>,
}

impl Program {
    fn invocation(self) -> Invocation {
        Invocation { words: self.words, folder: None }
    }
}

#[derive(Args)]
pub struct Record {
    /// The recording. An MPI rank adds its number [default: PROGRAM.upsweep]
    #[arg(long, value_name = "FILE.upsweep")]
    out: Option<PathBuf>,
    /// Set OMP_NUM_THREADS; with --profile, the team that predictions start from
    #[arg(long, value_name = "N")]
    threads: Option<u64>,
    /// Measure what each 64th of a static loop costs, by running on 64 threads
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    program: Program,
}

impl Record {
    /// Gives the exit code.
    pub(super) fn execute(self) -> Result<u8> {
        check_supported()?;
        Variations { threads: Vec::from_iter(self.threads), ..Variations::default() }.check()?;
        let invocation = self.program.invocation();
        let file = self.out.unwrap_or_else(|| format!("{}.upsweep", invocation.name()).into());
        Report::check_extension(&file)?;
        host::check_save(&file)?;
        let (threads, is_profile) = (self.threads, self.profile);
        let capture = Capture {
            invocation: invocation.clone(),
            threads,
            is_profile,
            file: Some(file),
            ..Capture::default()
        };
        let Captured { status, recorded, .. } = capture.run(&Control::new())?;
        for (number, Recorded { outline, file, failure, .. }) in recorded.iter().enumerate() {
            // A thousand ranks would bury the program's own output.
            let is_first =
                number == 0 && outline.command.as_ref().and_then(|command| command.rank).unwrap_or(0) == 0;
            let summary = if is_first {
                format!("\n{}\n\n{}", outline.heading(), outline.summary())
            } else {
                String::new()
            };
            let saved = file.as_ref().map(|file| {
                let typed = capture::typed(&[file.to_string_lossy().into_owned()]);
                format!("Recorded. Open it with: upsweep {typed}")
            });
            let failure = failure.as_ref().map(|error| format!("The recording is not whole: {error}"));
            tell(summary + &Vec::from_iter(failure.into_iter().chain(saved)).join("\n"));
        }
        if recorded.is_empty() {
            tell(format_args!("upsweep: {}.", capture::why_unseen(&invocation)));
        }
        let is_lost = status.success() && recorded.iter().all(|each| each.file.is_none());
        Ok(if is_lost { 3 } else { capture::exit_code(status) })
    }
}

/// The schedules, chunks and threads among `axes`, which may have no others.
pub fn variations<'a>(axes: impl IntoIterator<Item = &'a Axis>) -> Result<Variations> {
    let mut lists = Variations::default();
    for Axis { setting, values } in axes {
        match setting {
            Setting::Chunk => lists.chunks = values.iter().map(Choice::count).collect(),
            Setting::Threads => {
                lists.threads = values.iter().map(|it| it.count().unwrap_or(host::cores() as u64)).collect()
            }
            Setting::Schedule => {
                for value in values {
                    match crate::named::parse(&value.to_string())? {
                        Schedule::Rayon => {
                            refuse!("OpenMP has no rayon schedule; choose from static, dynamic, guided")
                        }
                        schedule => {
                            lists.kinds.push(crate::format::stored::Clause::like(schedule, None).kind)
                        }
                    }
                }
            }
            _ => refuse!(
                "--{setting} does not apply to a recorded loop; vary --schedule, --chunk or --threads"
            ),
        }
    }
    lists.check().map(|()| lists)
}

fn schedules(text: &str) -> Result<Axis> {
    list(Setting::Schedule, text).or_else(|_| refuse!("choose from static, dynamic, guided"))
}

#[derive(Args)]
pub struct Tune {
    /// Only this loop: its id, its FILE:LINE or its name
    #[arg(long = "loop", value_name = "ID")]
    only: Option<String>,
    /// The schedules to try
    #[arg(long, value_name = "static,dynamic,guided", value_parser = schedules)]
    schedule: Option<Axis>,
    /// The chunks to try; auto is no chunk [default: a search, from coarse to fine]
    #[arg(long, value_name = "N,…", value_parser = |text: &str| list(Setting::Chunk, text))]
    chunk: Option<Axis>,
    /// The numbers of threads to try [default: the program's own, and then fewer]
    #[arg(long, value_name = "N,…", value_parser = |text: &str| list(Setting::Threads, text))]
    threads: Option<Axis>,
    /// About how long tuning may take [default: 30, or 30 runs if that is longer]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<Duration>,
    /// A shell command that judges each run in place of comparing outputs. It can read the output
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    program: Program,
}

/// Keeps standard input in a file, so that every run can read it.
fn keep_input(folder: &Path) -> Result<Option<PathBuf>> {
    /// A pipe that nobody writes to, as a test runner leaves one, must not be waited on for ever.
    const PATIENCE: Duration = Duration::from_secs(2);
    const MOST_BYTES: u64 = 1 << 32;
    if std::io::stdin().is_terminal() {
        return Ok(None);
    }
    let (ready, has_begun) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        ready.send(
            std::io::BufRead::fill_buf(&mut std::io::stdin().lock()).is_ok_and(|start| !start.is_empty()),
        )
    });
    match has_begun.recv_timeout(PATIENCE) {
        Ok(true) => {}
        Ok(false) => return Ok(None),
        Err(_) => {
            tell("Standard input has given nothing, so the program gets none.");
            return Ok(None);
        }
    }
    let path = folder.join("input");
    let copy = |mut file| std::io::copy(&mut std::io::Read::take(std::io::stdin(), MOST_BYTES), &mut file);
    if std::fs::File::create(&path).and_then(copy).map_err(|error| Error::unwritten(&path, &error))?
        == MOST_BYTES
    {
        refuse!("standard input is kept for every run, up to 4 GiB; tune sh -c 'PROGRAM < FILE' instead");
    }
    Ok(Some(path))
}

impl Tune {
    pub(super) fn execute(self) -> Result<Printed> {
        check_supported()?;
        let lists = variations([&self.schedule, &self.chunk, &self.threads].into_iter().flatten())?;
        let (invocation, folder) = (self.program.invocation(), TemporaryFolder::new()?);
        tell(format_args!(
            "{} will be run many times. Ctrl-C stops, and shows what was found.",
            invocation.title()
        ));
        let input = keep_input(folder.path())?;
        let tuning = Tuning {
            invocation,
            only: self.only,
            lists,
            budget: self.budget,
            check: self.check,
            input,
            records_best: false,
        };
        let tuned = showing_progress(|control| tuning.run(control, |plan| tell(format_args!("\r{plan}"))))?;
        Ok(if self.format.json { format!("{:#}", tuned.json()) } else { tuned.to_string() }.into())
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let percent = text
        .trim()
        .trim_end_matches('%')
        .trim_end()
        .parse::<f64>()
        .ok()
        .filter(|it| it.is_finite() && *it >= 0.0);
    percent.map(|percent| percent / 100.0).ok_or("it is not a percentage such as 5%")
}

#[derive(Args)]
pub struct Diff {
    #[arg(value_name = "BEFORE.upsweep")]
    before: PathBuf,
    #[arg(value_name = "AFTER.upsweep")]
    after: PathBuf,
    /// Exit with 1 if any loop is slower by more than this
    #[arg(long, value_name = "5%", value_parser = share)]
    fail_if_slower: Option<f64>,
    #[command(flatten)]
    format: Format,
}

impl Diff {
    pub(super) fn execute(self) -> Result<Printed> {
        let mut diff = program::Diff::new(Recording::open(&self.before)?, Recording::open(&self.after)?);
        if let Some(limit) = self.fail_if_slower {
            diff = diff.gate(limit)?;
        }
        Ok(Printed {
            text: if self.format.json { format!("{:#}", diff.json()) } else { diff.to_string() },
            right: diff.passes(),
        })
    }
}
