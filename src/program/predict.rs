//! A recorded loop on other threads and under other schedules, simulated from its measured costs.

use std::fmt;

use serde_json::{Value as Json, json};

use super::costs::Costs;
use super::simulate::Model;
use super::table::{columns, noted, printable};
use super::times;
use crate::capture::MOST_THREADS;
use crate::error::{refuse, within};
use crate::format::stored::{Clause, Kind, Traits};
use crate::format::{Loop, Recording};
use crate::text::{counted, duration, grouped};
use crate::trace::LARGEST;
use crate::{Control, Result};

const SAMPLES: usize = 7;
const USUAL_THREADS: [u64; 7] = [1, 2, 4, 8, 16, 32, 64];
const MOST_CELLS: u64 = 1024;
/// Nanoseconds, where the loop made too few claims to measure one.
const USUAL_CLAIM: f64 = 50.0;
/// The parts that a range of unknown length is taken to have.
const HIDDEN_COUNT: u64 = 1 << 13;
/// A smaller gain is no reason to change a schedule.
pub const WORTHWHILE: f64 = 1.02;

/// What to try. An empty list is chosen to suit the loop.
#[derive(Clone, Debug, Default)]
pub struct Variations {
    pub kinds: Vec<Kind>,
    pub chunks: Vec<Option<u64>>,
    pub threads: Vec<u64>,
}

impl Variations {
    pub fn check(&self) -> Result<()> {
        for threads in &self.threads {
            within("the number of threads", *threads, 1..=MOST_THREADS, "a recording holds no more")?;
        }
        for chunk in self.chunks.iter().flatten() {
            within("the chunk", *chunk, 1..=i32::MAX as u64, "OpenMP takes it as an int")?;
        }
        let cells =
            [self.kinds.len(), self.chunks.len(), self.threads.len()].map(|count| count.max(1) as u64);
        within("the number of cells", cells.iter().product(), 1..=MOST_CELLS, "shorten a list").map(drop)
    }

    /// The listed schedules with the listed chunks, or else with a ladder of sizes that suit `each`.
    pub fn clauses(&self, each: &Loop, count: Option<u64>, threads: u64) -> Vec<Clause> {
        let fraction =
            |parts: u64| count.map(|count| 1 << (count / threads.max(1) / parts).clamp(1, 1 << 30).ilog2());
        let usual = |kind| match kind {
            Kind::Dynamic => [32, 256, 4, 2048].map(fraction).to_vec(),
            Kind::Guided => vec![fraction(2048)],
            _ if each.is_kokkos() => vec![None],
            _ => vec![None, fraction(64)],
        };
        let kinds = if self.kinds.is_empty() {
            &[Kind::Dynamic, Kind::Static, Kind::Guided][..]
        } else {
            &self.kinds
        };
        let mut ladders = Vec::from_iter(
            kinds.iter().filter(|kind| **kind != Kind::Guided || !each.is_kokkos()).map(|&kind| {
                let chunks = if self.chunks.is_empty() { usual(kind) } else { self.chunks.clone() };
                let least = Some(1).filter(|_| kind != Kind::Static && count.is_some());
                chunks.into_iter().map(move |chunk| Clause { kind, chunk: chunk.or(least) })
            }),
        );
        // One of each kind first, in case there is no time for all.
        let mut clauses = Vec::new();
        while let Some(row) =
            Some(Vec::from_iter(ladders.iter_mut().filter_map(Iterator::next))).filter(|row| !row.is_empty())
        {
            for clause in row {
                clauses.extend((!clauses.contains(&clause)).then_some(clause));
            }
        }
        clauses
    }
}

/// One launch's costs, pass by pass.
struct Sample {
    passes: Vec<(Costs, u64)>,
    /// Starting and joining the threads.
    fixed: f64,
    /// How many of the loop's launches it stands for, as a share.
    weight: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub clause: Clause,
    pub threads: u64,
    /// The mean launch's nanoseconds.
    pub time: f64,
}

#[derive(Clone, Debug)]
pub struct Prediction {
    pub subject: Loop,
    about: Json,
    pub written: Clause,
    /// The mean launch's work alone.
    pub work: f64,
    /// The team that the program runs with.
    pub own_threads: u64,
    cores: Option<u64>,
    pub cells: Vec<Cell>,
    pub notes: Vec<String>,
}

/// Launches drawn evenly from the loop's work, so that the long ones count for what they are.
fn samples(recording: &Recording, at: usize) -> Result<Vec<Sample>> {
    let own = || {
        (0..recording.len()).map(|index| (index, recording.summary(index))).filter(|(_, it)| it.site == at)
    };
    let (launches, total) =
        own().fold((0.0, 0.0), |(count, sum), (_, it)| (count + 1.0, sum + it.mean_busy as f64));
    let (step, mut passed, mut samples) = (total / SAMPLES as f64, 0.0, Vec::new());
    for (index, launch) in own().filter(|(_, it)| it.mean_busy > 0) {
        let busy = launch.mean_busy as f64;
        let draws = ((passed + busy) / step + 0.5).floor() - (passed / step + 0.5).floor();
        passed += busy;
        let report = if draws > 0.0 { recording.launch(index)? } else { continue };
        let Some(trace) = report.trace.filter(|trace| !trace.is_on_gpu()) else { continue };
        let lanes = || trace.passes.iter().flat_map(|pass| &pass.lanes).filter(|lane| lane.role.leads());
        // Spans that were merged include the claims between their chunks, and the busy time does not.
        let is_captured = recording.outline().command.is_some();
        let scale = if is_captured {
            busy * lanes().count() as f64 / lanes().map(|lane| lane.busy() as f64).sum::<f64>().max(1.0)
        } else {
            1.0
        };
        let longest = |pass: &crate::trace::Pass| {
            pass.lanes.iter().filter(|lane| lane.len() > 0).map(|lane| lane.end() - lane.time(0).start).max()
        };
        samples.push(Sample {
            passes: trace
                .passes
                .iter()
                .map(|pass| (Costs::of(pass, scale.min(1.0)), pass.space.count))
                .collect(),
            fixed: trace.end.saturating_sub(trace.passes.iter().filter_map(longest).sum()) as f64,
            weight: draws * step / busy / launches,
        });
    }
    Ok(samples)
}

impl Prediction {
    /// `length` is a launch's iterations, for a loop that hides them.
    pub fn of(
        recording: &Recording,
        at: usize,
        lists: &Variations,
        length: Option<u64>,
        control: &Control,
    ) -> Result<Self> {
        lists.check()?;
        let (outline, each) = (recording.outline(), &recording.outline().loops[at]);
        let (totals, is_hidden) = (&each.totals, each.has(Traits::HIDDEN));
        let written = match totals.clause {
            _ if each.has(Traits::ORDERED) => {
                refuse!("{} is ordered, and its waits for a turn cannot be told from its work", each.title())
            }
            Some(clause) if !each.has(Traits::TASKS) => clause,
            _ if each.captured.is_none() => {
                refuse!("the recording does not say what schedule {} had", each.title())
            }
            _ => refuse!(
                "{} is not a loop that the runtime divides, so it has no schedule to vary",
                each.title()
            ),
        };
        if let Some(length) = length {
            within("the length", length, 1..=LARGEST, "a recording holds no more")?;
            if !is_hidden {
                refuse!(
                    "-n is for a loop that hides its iterations, and those of {} were recorded",
                    each.title()
                );
            }
        }
        let samples = samples(recording, at)?;
        if samples.is_empty() {
            refuse!("no launch of {} has measured costs", each.title());
        }
        let is_unknown = is_hidden && length.is_none();
        let claims = totals.chunks.filter(|chunks| {
            !each.is_static()
                && totals.claiming > 0
                && *chunks >= 64 * totals.threads * totals.launches.min(64)
        });
        let measured =
            claims.map(|chunks| totals.claiming as f64 * totals.threads as f64 / chunks.max(1) as f64);
        let claim = if is_unknown { 0.0 } else { measured.unwrap_or(USUAL_CLAIM) };
        let time = |clause: Clause, threads| {
            let clause =
                if is_unknown { Clause { chunk: clause.chunk.map(|_| 1), ..clause } } else { clause };
            let count = |own| if is_hidden { length.unwrap_or(HIDDEN_COUNT) } else { own };
            let passes = |sample: &Sample| -> f64 {
                sample
                    .passes
                    .iter()
                    .map(|(costs, own)| Model { costs, count: count(*own), claim }.time(clause, threads))
                    .sum()
            };
            samples.iter().map(|sample| sample.weight * (sample.fixed + passes(sample))).sum::<f64>().max(1.0)
        };
        let command = outline.command.as_ref();
        let own_threads = command
            .filter(|it| it.is_profile)
            .map_or(totals.threads, |it| it.threads.unwrap_or(it.cores))
            .clamp(1, MOST_THREADS);
        let mut threads = lists.threads.clone();
        if threads.is_empty() {
            threads =
                USUAL_THREADS.into_iter().filter(|it| *it != own_threads).chain([own_threads]).collect();
            threads.sort_unstable();
        }
        let count = length.or_else(|| each.iterations_a_launch());
        let mut clauses = lists.clauses(each, count, threads.iter().copied().max().unwrap_or(1).min(16));
        clauses.retain(|clause| *clause != written);
        clauses.sort_unstable();
        let mut cells = Vec::new();
        for clause in [written].into_iter().chain(clauses) {
            control.check()?;
            cells.extend(threads.iter().map(|&threads| Cell {
                clause,
                threads,
                time: time(clause, threads),
            }));
        }
        let parts = totals
            .chunks
            .filter(|_| !is_hidden)
            .map_or(totals.threads, |chunks| chunks / totals.launches.max(1));
        let is_dealt = written.kind == Kind::Static
            && written.chunk.is_some()
            && each.has(Traits::LLVM)
            && !each.is_tunable();
        let finer = if each.is_static() { "a profile measures 64" } else { "a smaller chunk measures more" };
        let notes = [
            Some("These times are simulated from measured costs. They assume a core for each thread, and memory that keeps up.".to_owned()),
            (parts < 64 && count.is_none_or(|count| count > parts))
                .then(|| format!("Costs are known for only {} of the range, and are taken to be even within each; {finer}.", counted(parts, "part"))),
            is_dealt.then(|| "The chunks of this static loop have no times of their own, so their costs are taken to be even.".to_owned()),
            is_unknown.then(|| "The loop hides its iterations, so it is taken to be in plain blocks, and any chunk to be small and free to claim. Give a launch's iterations with -n to compare chunks.".to_owned()),
            (!is_unknown && measured.is_none()).then(|| format!("Claiming a chunk was not measured, and is taken to cost {}.", duration(USUAL_CLAIM))),
            outline.crowding().map(|_| "The recorded threads took turns, which inflates the costs; a profile does not.".to_owned()),
        ];
        Ok(Self {
            subject: each.clone(),
            about: outline.loop_json(at),
            written,
            work: samples
                .iter()
                .map(|it| it.weight * it.passes.iter().map(|(costs, _)| costs.before(1.0)).sum::<f64>())
                .sum(),
            own_threads,
            cores: command.map(|command| command.cores),
            cells,
            notes: notes.into_iter().flatten().collect(),
        })
    }

    fn on(&self, threads: u64) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(move |cell| cell.threads == threads)
    }

    /// The loop as it is written, and the best schedule, which is that one unless another is worthwhile.
    pub fn contest(&self, threads: u64) -> Option<(&Cell, &Cell)> {
        let least = self.on(threads).map(|cell| cell.time).fold(f64::INFINITY, f64::min);
        // Of those that tie, a dynamic schedule relies least on the costs being as they were measured.
        let order = |cell: &&Cell| {
            (cell.clause != self.written, cell.clause.kind != Kind::Dynamic, cell.time.to_bits())
        };
        self.on(threads)
            .next()
            .zip(self.on(threads).filter(|cell| cell.time <= WORTHWHILE * least).min_by_key(order))
    }

    pub fn threads(&self) -> Vec<u64> {
        self.cells.iter().filter(|cell| cell.clause == self.written).map(|cell| cell.threads).collect()
    }

    /// On the threads that give the least time.
    fn overall(&self) -> Option<(&Cell, &Cell)> {
        self.threads()
            .into_iter()
            .filter_map(|threads| self.contest(threads))
            .min_by(|a, b| a.1.time.total_cmp(&b.1.time))
    }

    pub fn sentence(&self, threads: u64) -> Option<String> {
        let ((written, best), on) = (self.contest(threads)?, counted(threads, "thread"));
        Some(match best.clause == written.clause {
            true => format!("On {on}, no other schedule is predicted to be faster."),
            false => format!(
                "On {on}, {} is predicted to be {} as fast.",
                self.subject.pragma(best.clause),
                times(written.time / best.time)
            ),
        })
    }

    fn summary(&self) -> String {
        let mut teams =
            Vec::from_iter([self.own_threads].into_iter().chain(self.threads().into_iter().max()));
        teams.dedup();
        Vec::from_iter(teams.into_iter().filter_map(|threads| self.sentence(threads))).join(" ")
    }

    pub fn json(&self) -> Json {
        let (written, best) = self.overall().unzip();
        let is = |a: Option<&Cell>, b: &Cell| a.is_some_and(|a| std::ptr::eq(a, b));
        let cell = |cell: &Cell| {
            let us = cell.time / 1e3;
            json!({
                "options": {"schedule": cell.clause.kind, "chunk": cell.clause.chunk, "threads": cell.threads},
                "median_us": us, "low_us": us, "high_us": us,
                "status": "unchecked", "reason": null,
                "best": is(best, cell),
                "tied": best.is_some_and(|best| cell.time <= WORTHWHILE * best.time),
                "automatic": cell.clause == self.written,
                "over_best": best.map(|best| cell.time / best.time),
                "speed_up": self.work / cell.time,
                "oversubscribed": self.cores.is_some_and(|cores| cell.threads > cores),
                "times": "predicted",
            })
        };
        json!({
            "cells": self.cells.iter().map(cell).collect::<Json>(),
            "best": self.cells.iter().position(|cell| is(best, cell)),
            "title": self.subject.title(),
            "summary": self.summary(),
            "axes": ["schedule", "chunk", "threads"],
            "automatic": written.map(cell),
            "gain": written.zip(best).map(|(written, best)| written.time / best.time),
            "pragma": best.map(|best| self.subject.pragma(best.clause)),
            "loop": self.about,
            "predicted": true,
            "declined": null,
            "notes": self.notes,
        })
    }
}

impl fmt::Display for Prediction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}: one launch, predicted\n", printable(&self.subject.title()))?;
        let mut rows = vec![["Threads", "Schedule", "Time", "Speed-up", ""].map(str::to_owned)];
        let is_short = self.cells.len() <= 24;
        for (written, best) in self.threads().into_iter().filter_map(|threads| self.contest(threads)) {
            for cell in self.on(best.threads) {
                let marks =
                    [(cell.clause == written.clause, "as written"), (cell.clause == best.clause, "best")];
                let marks =
                    Vec::from_iter(marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)))
                        .join(", ");
                if is_short || !marks.is_empty() {
                    rows.push([
                        grouped(cell.threads),
                        cell.clause.to_string(),
                        duration(cell.time),
                        times(self.work / cell.time),
                        marks,
                    ]);
                }
            }
        }
        let rest =
            (!is_short).then(|| format!("--json lists all {}.", counted(self.cells.len() as u64, "cell")));
        write!(
            out,
            "{}\n{}\n{}",
            columns(&rows, 2..4),
            self.summary(),
            noted(self.notes.iter().cloned().chain(rest))
        )
    }
}
