//! `upsweep bench`: each engine beside a peer, in the same run.

mod cpu;
mod files;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gpu")]
mod gpu_operators;
#[cfg(feature = "gpu")]
mod gpu_patterns;
mod operators;
mod overheads;
mod patterns;
mod peer;
#[cfg(capture)]
mod programs;
mod tune;
#[cfg(feature = "gui")]
mod window;

use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::{Format, Printed, tell};
use crate::run::median;
use crate::{Result, text};

/// Lets the other contender's threads stop spinning.
const SETTLE: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    /// Beside rayon, a parallel copy and, if gcc is there, OpenMP
    Cpu,
    /// Every operator and type on the CPU, beside that type's sum and a plain loop
    Operators,
    /// Segments, compaction, sorting and sparse products on the CPU, beside rayon and OpenMP
    Patterns,
    /// Sweeps beside second sweeps, and predictions beside measured times
    Tune,
    /// Opening a long recording, beside reading all of its file
    Files,
    /// Recording a program beside running it alone, and tuning beside an exhaustive search
    #[cfg(capture)]
    Programs,
    /// On a hardware adapter, beside CUB if nvcc is there
    #[cfg(feature = "gpu")]
    Gpu,
    /// Every operator and type on a hardware adapter, beside CUB or that type's sum
    #[cfg(feature = "gpu")]
    GpuOperators,
    /// The patterns on a hardware adapter, beside CUB and cuSPARSE
    #[cfg(feature = "gpu")]
    GpuPatterns,
    /// Drags and frames on the first screen, and frames and seeks in a large trace beside a small one
    #[cfg(feature = "gui")]
    Window,
}

#[derive(Args)]
pub struct Bench {
    /// Run one suite only
    suite: Option<Suite>,
    /// Interleaved rounds, of which medians are taken
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u32).range(1..=1000))]
    rounds: u32,
    /// Halve every length this many times. The targets hold only at 0
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u32).range(0..=16))]
    shrink: u32,
    /// In the tables of operators and patterns, time only the cells whose names hold one of these, such as "f32 max"
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy)]
enum Target {
    /// The peer's time over ours is at least this.
    Speed(f64),
    /// Our time over the peer's is at most this.
    Time(f64),
    /// Our bytes over the peer's is at most this.
    Memory(f64),
    /// Our count over the peer's is at most this.
    #[cfg(feature = "gui")]
    Count(f64),
    /// Our time differs from the peer's by at most this share of it.
    Within(f64),
}

/// Our figure and a peer's, in nanoseconds or in bytes.
struct Comparison {
    work: String,
    peer: &'static str,
    ours: f64,
    theirs: f64,
    target: Target,
    /// Whether the target is set at this size.
    binding: bool,
}

#[derive(Default)]
struct Table {
    rows: Vec<Comparison>,
    notes: Vec<String>,
    wrong: bool,
}

impl Table {
    fn add(
        &mut self,
        work: impl Into<String>,
        ours: f64,
        (peer, theirs): (&'static str, f64),
        target: Target,
    ) {
        self.rows.push(Comparison { work: work.into(), peer, ours, theirs, target, binding: true });
    }

    /// A benchmark of a wrong answer is worth nothing, so it fails the command.
    fn require(&mut self, right: bool, work: &str) {
        if !right {
            self.wrong = true;
            self.notes.push(format!("WRONG RESULT in {work}."));
        }
    }
}

impl Comparison {
    /// The ratio, its name, the target, and whether that is met.
    fn judged(&self) -> (f64, &'static str, f64, bool) {
        let ratio = self.ours / self.theirs;
        match self.target {
            Target::Speed(least) => (1.0 / ratio, "speed", least, 1.0 / ratio >= least),
            Target::Time(most) => (ratio, "time", most, ratio <= most),
            Target::Within(most) => ((ratio - 1.0).abs(), "error", most, (ratio - 1.0).abs() <= most),
            #[cfg(feature = "gui")]
            Target::Count(most) => (ratio, "count", most, ratio <= most),
            Target::Memory(most) => (ratio, "memory", most, ratio <= most),
        }
    }

    fn line(&self) -> String {
        let (ratio, kind, target, met) = self.judged();
        let [ours, theirs] = [self.ours, self.theirs].map(|figure| match self.target {
            Target::Memory(_) => text::bytes(figure as u64),
            _ if kind == "count" => figure.to_string(),
            _ => text::duration(figure),
        });
        let relation = if kind == "speed" { '≥' } else { '≤' };
        let goal = if self.binding {
            format!("{relation} {target:<5}{}", if met { "met" } else { "MISSED" })
        } else {
            String::new()
        };
        let line = format!(
            "{:<40}{ours:>10}  {:<22}{theirs:>10}  {ratio:>6.3}× {kind:<7}{goal}",
            self.work, self.peer
        );
        format!("{}\n", line.trim_end())
    }

    fn json(&self) -> serde_json::Value {
        let (ratio, kind, target, met) = self.judged();
        let (target, met) = self.binding.then_some((target, met)).unzip();
        json!({"work": self.work, "peer": self.peer, "ours": self.ours, "theirs": self.theirs, "kind": kind, "ratio": ratio, "target": target, "met": met})
    }
}

/// Nanoseconds for one call, on average over `calls` back to back, after one to wake the threads.
fn timed(calls: u32, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    call()?;
    let started = Instant::now();
    (0..calls).try_for_each(|_| call())?;
    Ok(started.elapsed().as_nanos() as f64 / f64::from(calls))
}

type Contender<'a> = &'a mut dyn FnMut() -> Result<f64>;

impl Bench {
    fn includes(&self, cell: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|text| cell.contains(text))
    }

    /// Each contender's median. Every round runs them all, starting from a different one.
    fn interleave<const N: usize>(&self, contenders: [Contender; N]) -> Result<[f64; N]> {
        let mut samples = [const { Vec::new() }; N];
        for round in 0..self.rounds as usize {
            for turn in (0..N).map(|turn| (turn + round) % N) {
                std::thread::sleep(SETTLE);
                samples[turn].push(contenders[turn]()?);
            }
        }
        Ok(samples.map(median))
    }

    pub(super) fn execute(self) -> Result<Printed> {
        let mut table = Table::default();
        if cfg!(debug_assertions) {
            table.notes.push("This is a debug build, so the figures mean little; use --release.".to_owned());
        }
        let wants = |suite| self.suite.is_none_or(|chosen| chosen == suite);
        if wants(Suite::Cpu) {
            tell("Timing the CPU engines…");
            self.time_cpu(&mut table)?;
        }
        if wants(Suite::Operators) {
            tell("Timing every operator…");
            self.time_operators(&mut table)?;
        }
        if wants(Suite::Patterns) {
            tell("Timing the patterns…");
            self.time_patterns(&mut table)?;
        }
        if wants(Suite::Tune) {
            tell("Timing sweeps and predictions…");
            self.time_tuning(&mut table)?;
        }
        if wants(Suite::Files) {
            tell("Timing a long recording…");
            self.time_files(&mut table)?;
        }
        #[cfg(capture)]
        if wants(Suite::Programs) {
            tell("Timing the recording and tuning of programs…");
            self.time_programs(&mut table)?;
        }
        #[cfg(feature = "gpu")]
        if [Suite::Gpu, Suite::GpuOperators, Suite::GpuPatterns].into_iter().any(wants)
            && self.finds_hardware(&mut table)?
        {
            tell("Timing the GPU engines…");
            if wants(Suite::Gpu) {
                self.time_gpu(&mut table)?;
            }
            if wants(Suite::GpuOperators) {
                self.time_gpu_operators(&mut table)?;
            }
            if wants(Suite::GpuPatterns) {
                self.time_gpu_patterns(&mut table)?;
            }
        }
        #[cfg(feature = "gui")]
        if wants(Suite::Window) {
            tell("Timing the window…");
            self.time_window(&mut table)?;
        }
        table.rows.iter_mut().for_each(|row| row.binding &= self.shrink == 0);
        let text = if self.format.json {
            format!(
                "{:#}",
                json!({"rows": table.rows.iter().map(Comparison::json).collect::<Vec<_>>(), "notes": table.notes})
            )
        } else {
            let heading =
                format!("{:<40}{:>10}  {:<22}{:>10}  {:<15}Target\n", "Work", "upsweep", "Peer", "", "Ratio");
            let notes = table.notes.iter().map(|note| format!("{note}\n"));
            [heading]
                .into_iter()
                .chain(table.rows.iter().map(Comparison::line))
                .chain(["\n".to_owned()])
                .chain(notes)
                .collect()
        };
        Ok(Printed { text, right: !table.wrong })
    }
}
