//! Runs the program with the library preloaded, and collects until it ends.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::Duration;
use std::{env, thread};

use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::collector::Collector;
use super::launch::Watch;
use super::output::{Outputs, write_all};
use super::shared::{Clock, Shared};
use super::symbols::Symbols;
use super::wire::{self, MOST_OVERRIDES, kind, mode};
use super::{Capture, Captured, PROFILE_THREADS, Streams, ending};
use crate::error::{refuse, within};
use crate::format::stored::{self, Ending, Kind, Program};
use crate::text::counted;
use crate::{Control, Error, Result, host};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));
/// The rings are emptied at least this often, and whenever a thread asks.
const POLL: Duration = Duration::from_millis(40);
const MOST_READY_RINGS: usize = 64;
/// Batch systems warn a job with the last two.
const PASSED_ON: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

/// The library as a file in memory, which needs no folder that allows programs to run from it.
fn library() -> io::Result<(File, String)> {
    let mut file = File::from(memfd_create("upsweep-preload", MFdFlags::MFD_CLOEXEC)?);
    file.write_all(LIBRARY)?;
    let path = format!("/proc/{}/fd/{}", std::fs::read_link("/proc/self")?.display(), file.as_raw_fd());
    Ok((file, path))
}

/// Ours, and then whatever the variable already has.
fn ahead(ours: &str, variable: &str) -> OsString {
    let theirs = env::var_os(variable).filter(|theirs| !theirs.is_empty());
    Vec::from_iter([OsString::from(ours)].into_iter().chain(theirs)).join(OsStr::new(":"))
}

impl Capture {
    fn command(&mut self, library: &str, shared: &Shared) -> Result<Command> {
        let Some((program, arguments)) = self.invocation.words.split_first() else {
            refuse!("there is no program to run")
        };
        let mut command = Command::new(program);
        command.args(arguments).env("LD_PRELOAD", ahead(library, "LD_PRELOAD"));
        command.env(OsStr::from_bytes(wire::VARIABLE.to_bytes()), shared.address());
        // AddressSanitizer otherwise refuses to start behind any other library.
        command.env("ASAN_OPTIONS", ahead("verify_asan_link_order=0", "ASAN_OPTIONS"));
        if ["KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"].iter().all(|theirs| env::var_os(theirs).is_none())
        {
            command.env("KOKKOS_TOOLS_LIBS", library);
        }
        if self.is_profile {
            // A thread that spins at a barrier would take the cores from those with work left.
            command.envs([("OMP_WAIT_POLICY", "passive"), ("OMP_DYNAMIC", "false")]);
        }
        let threads = if self.is_profile { Some(PROFILE_THREADS) } else { self.threads };
        command.envs(threads.map(|threads| ("OMP_NUM_THREADS", threads.to_string())));
        if let Some(folder) = &self.invocation.folder {
            if !folder.is_dir() {
                refuse!("there is no folder {} to run the program in", folder.display());
            }
            command.current_dir(folder);
        }
        if let Streams::Apart { input, output, errors } = std::mem::take(&mut self.streams) {
            command
                .stdin(input.map_or_else(Stdio::null, Stdio::from))
                .stdout(output)
                .stderr(errors)
                .process_group(0);
        }
        Ok(command)
    }

    fn prepare(&self, shared: &Shared, clock: &Clock) -> Result<()> {
        let count = within(
            "the number of loops",
            self.overrides.len() as u64,
            0..=MOST_OVERRIDES as u64,
            "so many can be tuned at once",
        )?;
        for (slot, (key, clause)) in shared.overrides.iter().zip(&self.overrides) {
            let kind = match clause.kind {
                Kind::Static | Kind::Auto => kind::STATIC,
                Kind::Dynamic => kind::DYNAMIC,
                Kind::Guided => kind::GUIDED,
            };
            slot.key.store(*key, Relaxed);
            slot.kind.store(kind, Relaxed);
            // A chunk of 0 would never end a dynamic loop, and LLVM may take one as 32 bits.
            slot.chunk.store(
                clause.chunk.unwrap_or(0).clamp(u64::from(kind != kind::STATIC), i32::MAX as u64),
                Relaxed,
            );
        }
        let ready =
            if self.is_timing_only || self.is_profile { 0 } else { host::cores().min(MOST_READY_RINGS) };
        let pages = shared.words[..ready].iter().flat_map(|words| words.0.iter().step_by(512));
        pages.for_each(|word| word.store(0, Relaxed));
        shared.rings_ready.store(ready as u64, Relaxed);
        shared.override_count.store(count, Relaxed);
        let modes = [
            (clock.is_counter, mode::COUNTER),
            (self.is_profile, mode::PROFILE),
            (self.is_timing_only, mode::LOOPS_ONLY),
        ];
        shared.mode.store(modes.iter().filter(|(is_on, _)| *is_on).map(|(_, bit)| bit).sum(), Release);
        Ok(())
    }

    fn program(&self) -> Program {
        let folder = std::path::absolute(self.invocation.folder.as_deref().unwrap_or(".".as_ref()))
            .unwrap_or_default();
        let command = stored::Command {
            words: self.invocation.texts(),
            folder: folder.to_string_lossy().into_owned(),
            threads: self.threads,
            is_profile: self.is_profile,
            cores: host::cores() as u64,
            rank: None,
        };
        Program { title: self.invocation.title(), command: Some(command) }
    }
}

fn spawn(command: &mut Command) -> Result<Child> {
    command.spawn().map_err(|error| {
        let program = command.get_program().to_string_lossy();
        let reason = match error.kind() {
            ErrorKind::NotFound if !program.contains('/') && std::path::Path::new(&*program).is_file() => {
                format!("it is not on the PATH; did you mean ./{program}?")
            }
            ErrorKind::NotFound => "there is no such program".to_owned(),
            _ => error.to_string(),
        };
        Error::Invalid(format!("{program} could not be started: {reason}"))
    })
}

pub fn run(mut capture: Capture, control: &Control) -> Result<Captured> {
    let unable =
        |what: &str, error: io::Error| Error::Unsupported(format!("{what} could not be made: {error}"));
    let shared = Shared::new().map_err(|error| unable("the memory to share with the program", error))?;
    let (_library, path) = library().map_err(|error| unable("the library to preload", error))?;
    let is_apart = matches!(capture.streams, Streams::Apart { .. });
    let (mut command, program) = (capture.command(&path, &shared)?, capture.program());
    let clock = Clock::start(!capture.is_profile);
    capture.prepare(&shared, &clock)?;
    let mut child = spawn(&mut command)?;
    drop(command);
    // Only now, so that the program inherits any signal that upsweep was told to ignore. Once it is
    // caught, SIGXFSZ is only a write that fails.
    let caught = PASSED_ON.into_iter().chain([SIGXFSZ]).filter(|_| !is_apart);
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(caught).ok();
    let (process, ended) = (Pid::from_raw(child.id() as i32), OnceLock::new());
    let (outputs, messages) = Outputs::new(capture.file.is_some());
    thread::scope(|scope| {
        let (file, is_named, program) = (capture.file.as_deref(), !capture.is_timing_only, &program);
        let writing =
            scope.spawn(move || write_all(messages, program, file, is_named.then(Symbols::default)));
        scope.spawn(|| {
            ended.get_or_init(|| (child.wait().unwrap_or_default(), clock.elapsed()));
            shared.post();
        });
        shared.wait(POLL);
        let watch = Watch {
            clock: clock.calibrated(),
            is_profile: capture.is_profile,
            is_timing_only: capture.is_timing_only,
        };
        let (mut collector, mut is_overdue) = (Collector::new(&shared, watch, outputs), false);
        let (status, elapsed): (ExitStatus, Duration) = loop {
            if let Some(ended) = ended.get() {
                break *ended;
            }
            // What the terminal sends has already reached the program.
            let sent =
                signals.iter_mut().flat_map(SignalsInfo::pending).filter(|it| it.si_code != libc::SI_KERNEL);
            for signal in sent.filter(|it| it.si_signo != SIGXFSZ) {
                let _ = kill(process, Signal::try_from(signal.si_signo).ok());
            }
            is_overdue = capture.limit.is_some_and(|limit| clock.elapsed() > limit);
            if is_apart && (is_overdue || control.is_cancelled()) {
                let _ = nix::sys::signal::killpg(process, Signal::SIGKILL);
            }
            collector.collect(false);
            if ended.get().is_none() {
                shared.wait(POLL);
            }
        };
        collector.collect(true);
        let lost = shared.lost_threads.load(Relaxed);
        let notes = [
            (!status.success())
                .then(|| format!("The program {}, so this is what it did until then.", ending(status))),
            (lost > 0).then(|| {
                format!(
                    "{} could not be recorded to the end, so launches are missing.",
                    counted(lost, "thread")
                )
            }),
            collector.has_survivor().then(|| {
                "A process that it started was still running, and is recorded only this far.".to_owned()
            }),
        ];
        let ending =
            Ending { elapsed: elapsed.as_nanos() as u64, notes: notes.into_iter().flatten().collect() };
        let keys = collector.outputs.into_keys();
        let writers = writing.join().unwrap_or_default().into_iter().zip(keys);
        let recorded = writers.map(|(writer, keys)| writer.finish(ending.clone(), keys)).collect();
        Ok(Captured { status, elapsed, is_overdue: is_overdue && !status.success(), recorded })
    })
}
