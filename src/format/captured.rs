//! Turns a launch that `upsweep record` stored into a report, which every view can draw.

use std::ops::Range;

use super::outline::Outline;
use super::stored::{Check, Clause, Head, Kind, Pack, Piece, Share, Team, Traits};
use crate::op::Value;
use crate::plan::{Plan, Space};
use crate::run::{Report, Timing};
use crate::text::{counted, grouped};
use crate::trace::{Event, LARGEST, Lane, Mark, Pass, Role, Running, Span, Trace};
use crate::verify::{Status, Verdict, verify_schedule};

/// A static loop's dealt chunks are drawn one by one up to this many.
const MOST_DEALT: u64 = 1 << 17;
const CONTRADICTION: &str = "it contradicts itself";

impl Check {
    pub fn status(self) -> Status {
        match self {
            Self::Impossible => Status::Inconclusive,
            Self::Passed => Status::Unchecked,
            Self::Failed => Status::Wrong,
        }
    }
}

impl Pack {
    /// Each launch's head, and its team still encoded.
    pub(super) fn rows(&self) -> impl Iterator<Item = (Head, &[u8])> {
        let mut rest = &self.launches[..];
        std::iter::from_fn(move || {
            let row;
            (row, rest) = postcard::take_from_bytes(rest).ok()?;
            Some(row)
        })
    }

    pub(super) fn report(&self, row: u16, outline: &Outline, site: usize) -> Result<Report, String> {
        let (head, team) = self.rows().nth(row.into()).ok_or("it is missing from its block")?;
        let team: Team = postcard::from_bytes(team).map_err(|error| error.to_string())?;
        let trace = team.trace(&outline.loops[site].site.name).ok_or(CONTRADICTION)?;
        let mut notes = team.notes(&trace.passes[0]);
        let (threads, cores) =
            (team.shares.len() as u64, outline.command.as_ref().map_or(u64::MAX, |it| it.cores));
        if outline.is_profile() {
            notes.push(
                "This is a profile: each thread is drawn by its own CPU clock, as if it had a core."
                    .to_owned(),
            );
        } else if threads > cores {
            let cores = counted(cores, "core");
            notes.push(format!("{threads} threads take turns on {cores}, which stretches the times."));
        }
        let plan = Plan {
            length: trace.length,
            threads: Some(threads),
            chunk: team.clause.and_then(|clause| clause.chunk),
            chunks: team.iterations.map(|_| trace.chunks()),
            notes,
            ..Plan::default()
        };
        Ok(Report {
            title: outline.title.clone(),
            spec: None,
            plan,
            result: Value::default(),
            verdict: team.verdict(head.check, &trace),
            timing: Timing { nanoseconds: vec![trace.end], ..Timing::default() },
            trace: Some(trace),
            output: None,
        })
    }
}

impl Team {
    /// Every number is small enough to add and multiply with care, and the pieces are shared out.
    fn is_sound(&self) -> bool {
        let shares = self.shares.iter().flat_map(|share| [share.start, share.time, share.waited]);
        let pieces = self
            .pieces
            .iter()
            .flat_map(|it| [it.gap, it.time, it.first, it.iterations, it.skipped, it.chunks]);
        let chunk = self.clause.and_then(|clause| clause.chunk);
        let times =
            self.pieces.iter().fold(0_u64, |sum, it| sum.saturating_add(it.gap).saturating_add(it.time));
        shares
            .chain(pieces)
            .chain(self.iterations)
            .chain([self.duration, times / 512])
            .all(|it| it <= LARGEST)
            && chunk != Some(0)
            && self.shares.iter().map(|share| share.pieces as usize).sum::<usize>() == self.pieces.len()
    }

    fn chunk(&self) -> u64 {
        self.clause.and_then(|clause| clause.chunk).unwrap_or(1).min(LARGEST)
    }

    fn trace(&self, name: &str) -> Option<Trace> {
        self.is_sound().then_some(())?;
        let threads = self.shares.len() as u64;
        let space = self.iterations.map_or_else(|| Space::blocks("share", threads, 1, threads), Space::items);
        let length = space.count;
        let is_blocks = self.iterations.is_some() && self.clause == Some(Clause::STATIC);
        let chunk = if is_blocks { (length / threads.max(1)).max(1) } else { self.chunk() };
        let mut pass = Pass::new(name, space, Running::Accumulator, chunk).covering_input();
        let (blocks, mut rest) = (self.stealing_blocks(), &self.pieces[..]);
        // The runtime does not say when a thread leaves the barrier that ends a region.
        let slowest = self
            .shares
            .iter()
            .map(|share| share.start + share.time)
            .max()
            .filter(|_| !self.traits.has(Traits::NOWAIT));
        for (thread, share) in self.shares.iter().enumerate() {
            let pieces;
            (pieces, rest) = rest.split_at(share.pieces as usize);
            let mut lane = Lane::new(Role::Worker, None);
            let owner = |unit: u64| blocks.partition_point(|end| *end <= unit);
            for (time, units, chunks) in self.spans(thread as u64, share, pieces) {
                let stolen_from =
                    Some(owner(units.start)).filter(|owner| *owner != thread && *owner < blocks.len());
                let span =
                    Span { time, units: units.start..units.end.min(length), stolen_from, ..Span::default() };
                if !span.units.is_empty() {
                    lane.tally(&span);
                    lane.push(&span);
                    lane.claims = lane.claims.saturating_add(chunks.saturating_sub(1));
                    pass.merged = pass.merged.max(chunks);
                }
            }
            let done = lane.end().max(share.start + share.time);
            let resumed = (done + share.waited).max(slowest.unwrap_or(0));
            lane.marks
                .extend((resumed > done).then_some(Mark { time: done..resumed, event: Event::Barrier }));
            pass.time.end = pass.time.end.max(resumed);
            pass.lanes.push(lane);
        }
        pass.time.end = pass.time.end.max(self.duration).max(1);
        Trace { length, end: pass.time.end, passes: vec![pass], ..Trace::default() }.restored()
    }

    /// A thread's times, iterations and counts of chunks.
    fn spans(&self, thread: u64, share: &Share, pieces: &[Piece]) -> Vec<(Range<u64>, Range<u64>, u64)> {
        let Some(count) = self.iterations else {
            return Vec::from_iter((share.time > 0).then_some((
                share.start..share.start + share.time,
                thread..thread + 1,
                1,
            )));
        };
        if share.is_dealt {
            let (chunk, threads) = (self.chunk(), self.shares.len() as u64);
            let own = count.div_ceil(chunk).saturating_sub(thread).div_ceil(threads);
            let merged = count.div_ceil(chunk).div_ceil(MOST_DEALT).max(1);
            let at = |done: u64| share.start + (share.time as f64 * done as f64 / own as f64) as u64;
            let first = |done: u64| (done * threads + thread) * chunk;
            let span = |(done, next)| (at(done)..at(next), first(done)..first(next - 1) + chunk, next - done);
            return (0..own)
                .step_by(merged as usize)
                .map(|done| (done, own.min(done + merged)))
                .map(span)
                .collect();
        }
        let mut end = share.start;
        let span = |piece: &Piece| {
            let start = end + piece.gap;
            end = start + piece.time;
            (start..end, piece.first..piece.first + piece.iterations + piece.skipped, piece.chunks)
        };
        pieces.iter().map(span).collect()
    }

    /// Where each thread's block ends, if the chunks show that the loop was shared out by stealing, as
    /// LLVM does with `schedule(dynamic)`. The runtime does not say.
    fn stealing_blocks(&self) -> Vec<u64> {
        let is_dynamic = self.clause.is_some_and(|clause| clause.kind == Kind::Dynamic);
        let may_steal =
            self.traits.has(Traits::LLVM) && !self.traits.has(Traits::MONOTONIC | Traits::ORDERED);
        let (chunk, threads) = (self.chunk(), self.shares.len() as u64);
        let chunks = self.iterations.unwrap_or(0).div_ceil(chunk);
        if !is_dynamic || !may_steal || threads < 2 || chunks < 2 * threads {
            return Vec::new();
        }
        let start = |thread: u64| (thread * (chunks / threads) + thread.min(chunks % threads)) * chunk;
        let mut at = 0;
        let starts_own = (0..).zip(&self.shares).all(|(thread, share)| {
            at += share.pieces as usize;
            share.pieces == 0 || self.pieces[at - share.pieces as usize].first == start(thread)
        });
        (1..=threads).filter(|_| starts_own).map(start).collect()
    }

    fn notes(&self, pass: &Pass) -> Vec<String> {
        let merged =
            format!("To bound the recording, each span stands for up to {} chunks.", grouped(pass.merged));
        let notes = [
            (
                self.iterations.is_none(),
                "The iterations could not be seen, so each thread's whole share is one item.",
            ),
            (
                self.shares.iter().any(|share| share.is_dealt),
                "The runtime says who runs each chunk, but not when, so a thread's time is divided evenly.",
            ),
            (
                self.traits.has(Traits::UNFINISHED),
                "This launch did not finish: it was cancelled, or the program ended in it.",
            ),
            (pass.merged > 1, &merged),
            (
                pass.lanes.iter().any(|lane| lane.steals > 0),
                "Steals are inferred from which thread ran each chunk.",
            ),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).collect()
    }

    fn verdict(&self, check: Check, trace: &Trace) -> Verdict {
        let explanation = match check {
            Check::Passed => {
                "Every iteration was handed out exactly once. The program's values are its own, and are not checked."
            }
            Check::Impossible if self.traits.has(Traits::UNFINISHED) => {
                "The launch did not finish, so its iterations cannot be checked."
            }
            Check::Impossible => {
                "The runtime was not seen to hand out the iterations, so they cannot be checked."
            }
            Check::Failed => {
                let is_whole = trace.passes[0].merged == 1 && trace.steals() == 0;
                match Some(verify_schedule(trace)).filter(|found| is_whole && found.status == Status::Wrong) {
                    Some(found) => return found,
                    None => "Some iterations were lost, or handed out more than once.",
                }
            }
        };
        Verdict::new(check.status(), explanation.to_owned())
    }
}
