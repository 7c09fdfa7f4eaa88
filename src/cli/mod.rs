//! The command line.

mod bench;
mod commands;
mod grade;
mod launches;
mod options;
mod programs;
mod progress;
#[cfg(feature = "gui")]
mod render;
mod stop;
mod sweep;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::data::is_unnamed_pipe;
use crate::format::Link;
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  upsweep                                    open the window
  upsweep record -- ./solver mesh.dat         record an OpenMP program's loops
  upsweep tune -- ./solver mesh.dat           find the schedules to paste
  upsweep run --values 3,1,7 --exclusive
  upsweep run --input weather.csv --column rain --type f32 --backend gpu
  cut -f2 log.tsv | upsweep run --input - --skip-missing
  upsweep run stealing-on-a-ramp --chunk 64 --record ramp.upsweep
  upsweep sweep --workload ramp --schedule static,stealing --chunk 1,16,auto
  upsweep run --fault skip-carry
  upsweep plan --per-thread 256 -n 2^20

Exit codes: 0 verified, 1 a wrong result, 2 refused input, 3 the machine could not do it,
130 Ctrl-C, 143 SIGTERM.";

/// A visual debugger for parallel reductions and scans
#[derive(Parser)]
#[command(name = "upsweep", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    /// A preset, lesson, recording, sweep or data file to open in the window, or a built-in preset's name
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run, verify and report
    #[command(after_help = EXAMPLES)]
    Run(Box<commands::Run>),
    /// Show what a run would do, without running or allocating it
    Plan(Box<commands::Planning>),
    /// Time every combination of some settings, and recommend one
    #[command(after_help = sweep::EXAMPLES)]
    Sweep(Box<sweep::Sweeping>),
    /// Record the loops of an OpenMP or Kokkos program, with no rebuild
    #[command(after_help = programs::RECORD_EXAMPLES)]
    Record(programs::Record),
    /// Run such a program under other schedules, and give the clause to paste
    #[command(after_help = programs::TUNE_EXAMPLES)]
    Tune(Box<programs::Tune>),
    /// Compare two recordings loop by loop
    Diff(programs::Diff),
    /// Draw a view as a PNG, an SVG or an animated GIF
    #[cfg(feature = "gui")]
    #[command(after_help = render::EXAMPLES)]
    Render(Box<render::Render>),
    /// Mark a class's hand-ins by running them again
    #[command(after_help = grade::EXAMPLES)]
    Grade(grade::Grade),
    /// List the built-in presets
    Presets(Format),
    /// List the GPU adapters
    Devices(Format),
    /// Time the engines beside their peers
    Bench(bench::Bench),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// What a command prints, and whether all that it ran was right.
struct Printed {
    text: String,
    right: bool,
}

impl From<String> for Printed {
    fn from(text: String) -> Self {
        Self { text, right: true }
    }
}

/// The whole of the `upsweep` program.
pub fn main() -> ExitCode {
    let code = match dispatch(Cli::parse()) {
        Ok(code) => code,
        Err(error @ Error::Cancelled) if stop::exit_code().is_some() => exit_code(&error),
        Err(error) => {
            tell(format_args!("error: {error}"));
            exit_code(&error)
        }
    };
    ExitCode::from(stop::exit_code().unwrap_or(code))
}

/// Writes to standard output. A reader that has gone is no error.
fn print(text: &str) -> Result<()> {
    stop::set_parting(None);
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match write!(std::io::stdout(), "{text}{ending}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Unsupported(format!("standard output could not be written: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error, which may have been closed.
fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

fn exit_code(error: &Error) -> u8 {
    match error {
        Error::Wrong(_) => 1,
        Error::Invalid(_)
        | Error::Limit { .. }
        | Error::File { .. }
        | Error::Shader { .. }
        | Error::TeamDiverged => 2,
        Error::Unsupported(_) | Error::OutOfMemory(_) | Error::Device(_) | Error::Cancelled => 3,
    }
}

/// Gives the exit code.
fn dispatch(cli: Cli) -> Result<u8> {
    // A program that is being recorded decides for itself what a signal means.
    if !matches!(cli.command, Some(Command::Record(_))) {
        stop::catch_interrupts();
        crate::data::keep_pipes();
    }
    if !matches!(cli.command, None | Some(Command::Plan(_) | Command::Record(_) | Command::Tune(_))) {
        ask_about_links()?;
    }
    let Printed { text, right } = match cli.command {
        None => window(cli.file),
        Some(Command::Record(record)) => return record.execute(),
        Some(Command::Tune(tune)) => tune.execute(),
        Some(Command::Diff(diff)) => diff.execute(),
        Some(Command::Run(run)) => run.execute(),
        Some(Command::Plan(planning)) => planning.execute(),
        Some(Command::Sweep(sweeping)) => sweeping.execute(),
        #[cfg(feature = "gui")]
        Some(Command::Render(render)) => render.execute(),
        Some(Command::Grade(grade)) => grade.execute(),
        Some(Command::Presets(format)) => Ok(commands::presets(format.json).into()),
        Some(Command::Devices(format)) => Ok(commands::devices(format.json).into()),
        Some(Command::Bench(bench)) => bench.execute(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "upsweep", &mut script);
            Ok(String::from_utf8_lossy(&script).into_owned().into())
        }
    }?;
    print(&text).map(|()| u8::from(!right))
}

/// A heavy link runs only after a yes on standard input.
fn ask_about_links() -> Result<()> {
    let links = std::env::args_os().filter_map(|word| Link::in_address(word.as_ref())?.ok());
    for weight in links.filter_map(|link| link.weight()) {
        tell(format_args!("{weight}. Run it? [y/N]"));
        if !std::io::stdin()
            .lines()
            .next()
            .is_some_and(|line| line.is_ok_and(|line| line.starts_with(['y', 'Y'])))
        {
            return Err(Error::Invalid(
                "the link was not run; `upsweep plan` shows what it would do".to_owned(),
            ));
        }
    }
    Ok(())
}

/// Opens the window or, where that cannot be done, runs the same thing in the terminal.
fn window(file: Option<PathBuf>) -> Result<Printed> {
    let is_name = |path: &&Path| {
        !path.exists()
            && path.extension().is_none()
            && !is_unnamed_pipe(path)
            && Link::in_address(path).is_none()
    };
    if let Some(name) = file.as_deref().filter(is_name) {
        // A misspelt command would otherwise open a window only to complain.
        let command = Cli::command();
        let commands = command.get_subcommands().map(|command| command.get_name());
        let mut names = Vec::from_iter(commands);
        names.append(&mut crate::format::Document::built_in_names().collect());
        let name = name.to_string_lossy();
        if !names.contains(&&*name) {
            return Err(Error::Invalid(format!(
                "there is no command, preset or file \"{name}\"; {}",
                crate::text::suggest(&name, &names)
            )));
        }
    }
    #[cfg(feature = "gui")]
    let reason = match crate::gui::open(file.clone()) {
        Ok(()) => return Ok(String::new().into()),
        Err(reason) => reason,
    };
    #[cfg(not(feature = "gui"))]
    let reason = "this build has no window";
    tell(format_args!("The window cannot open: {reason}. Running in the terminal instead."));
    ask_about_links()?;
    commands::run_in_place_of_window(file.as_deref())
}
