//! One launch, made from its threads' parts and checked.

use super::ring::{Boundary, Part, Reader};
use super::shared::Clock;
use super::sites::{Identity, Known, Role};
use super::wire::{flag, kind, scatter};
use crate::format::stored::{Check, Clause, Head, Kind, Piece, Share, Team, Totals, Traits};
use crate::trace::LARGEST;

/// A longer wait for a chunk was an interruption, and is not taken to be like those that were not timed.
const LONGEST_CLAIM: u64 = 1000;

const TRAITS: [(u32, Traits); 11] = [
    (flag::LLVM, Traits::LLVM),
    (flag::TUNABLE, Traits::TUNABLE),
    (flag::MONOTONIC, Traits::MONOTONIC),
    (flag::ORDERED, Traits::ORDERED),
    (flag::RUNTIME, Traits::RUNTIME),
    (flag::OVERRIDDEN, Traits::OVERRIDDEN),
    (flag::TASKS, Traits::TASKS),
    (flag::SECTIONS, Traits::SECTIONS),
    (flag::NESTED, Traits::NESTED),
    (flag::SCAN, Traits::SCAN),
    (flag::LEFT_EARLY, Traits::UNFINISHED),
];

/// How the program is being watched.
#[derive(Clone, Copy)]
pub struct Watch {
    pub clock: Clock,
    pub is_profile: bool,
    pub is_timing_only: bool,
}

/// The same part of each thread of a team. It is at the front of each one's reader.
#[derive(Clone, Copy)]
pub struct Phase<'a> {
    pub readers: &'a [Reader],
    /// Each thread's reader, unless that thread is missing.
    pub members: &'a [Option<usize>],
    pub lead: &'a Part,
}

impl<'a> Phase<'a> {
    pub fn member(&self, thread: usize) -> Option<(&'a Part, &'a Reader)> {
        let reader = &self.readers[(*self.members.get(thread)?)?];
        Some((reader.parts.front()?, reader))
    }

    pub fn parts(self) -> impl Iterator<Item = &'a Part> {
        (0..self.members.len()).filter_map(move |thread| Some(self.member(thread)?.0))
    }

    pub fn flags(self) -> u32 {
        let is_short = self.members.contains(&None);
        self.parts().fold(if is_short { flag::LEFT_EARLY } else { 0 }, |flags, part| flags | part.flags)
    }

    pub fn identity(&self) -> Identity {
        let lead = self.lead;
        let (anchor, role) = match lead {
            Part { is_loop: true, .. } => (lead.opener, Role::Started),
            _ if lead.closer.is_some() => (lead.closer, Role::Before),
            Part { opened_by: Boundary::Region, .. } => (lead.code, Role::First),
            _ => (lead.opener, Role::After),
        };
        Identity { anchor, role, label: lead.label }
    }
}

/// Times are in nanoseconds from the program's start, until it is sealed.
#[derive(Clone, Default)]
pub struct Launch {
    pub identity: Option<Identity>,
    pub code: Known,
    pub caller: Known,
    /// Another copy of its start that a thread came through.
    pub other_start: Option<Known>,
    pub start: u64,
    pub end: u64,
    /// No time before this is its own.
    pub earliest: u64,
    pub team: Team,
    pub head: Head,
    claiming: u64,
    chunks: Option<u64>,
    /// When each thread finished its share.
    ends: Vec<u64>,
}

fn clause(lead: &Part, flags: u32) -> Option<Clause> {
    if !lead.is_loop {
        // GCC compiles a static loop into the program, and LLVM would have shown one.
        return (flags & (flag::LLVM | flag::TASKS | flag::SECTIONS) == 0).then_some(Clause::STATIC);
    }
    let (kind, chunk) = match lead.kind.into() {
        kind::STATIC => (Kind::Static, lead.chunk),
        kind::DYNAMIC => (Kind::Dynamic, lead.chunk.max(1)),
        kind::GUIDED => (Kind::Guided, lead.chunk.max(1)),
        kind::AUTO => (Kind::Auto, 0),
        _ => return None,
    };
    Some(Clause { kind, chunk: Some(chunk).filter(|chunk| *chunk > 0) })
}

impl Launch {
    /// Reuses its own memory.
    pub fn fill(&mut self, phase: Phase, watch: &Watch) {
        let (lead, flags, clock) = (phase.lead, phase.flags(), &watch.clock);
        let is_seen = lead.is_loop && lead.iterations <= LARGEST;
        (self.identity, self.code, self.caller) = (Some(phase.identity()), lead.code, lead.caller);
        self.other_start =
            phase.parts().map(|part| part.opener).find(|it| lead.is_loop && *it != lead.opener);
        self.start = clock.since_start(phase.parts().map(|part| part.start.wall).min().unwrap_or(0));
        (self.end, self.earliest) = (self.start, 0);
        let traits = TRAITS
            .iter()
            .fold(Traits::HIDDEN.when(!is_seen), |all, (flag, one)| all | one.when(flags & flag != 0));
        let team = &mut self.team;
        (team.traits, team.clause, team.iterations) =
            (traits, clause(lead, flags), is_seen.then_some(lead.iterations));
        team.shares.clear();
        team.pieces.clear();
        self.ends.clear();
        let (mut all_busy, mut most_busy, mut claiming, mut chunks, mut handed) =
            (0_u64, 0, 0_u64, 0_u64, 0_u64);
        for thread in 0..phase.members.len() {
            let Some((part, reader)) = phase.member(thread) else {
                team.shares.push(Share::default());
                self.ends.push(u64::MAX);
                continue;
            };
            let (time, count) =
                (clock.between(part.start.own, part.end.own), if is_seen { part.spans } else { 0 });
            let (mut last, mut inside, mut hidden, before) =
                (part.start.own, 0_u64, 0_u64, team.pieces.len());
            for span in reader.spans.iter().take(count as usize) {
                let (gap, time) = (clock.between(last, span.start), clock.between(span.start, span.end));
                let skipped = span.after.saturating_sub(span.first).saturating_sub(span.iterations);
                team.pieces.push(Piece {
                    gap,
                    time,
                    first: span.first,
                    iterations: span.iterations,
                    skipped,
                    chunks: span.chunks,
                });
                hidden = hidden.saturating_add(
                    gap.min(LONGEST_CLAIM).saturating_mul(span.chunks.saturating_sub(1)).min(time),
                );
                (chunks, handed) =
                    (chunks.saturating_add(span.chunks), handed.saturating_add(span.iterations));
                (last, inside) = (span.end, inside.saturating_add(time));
            }
            let is_whole = !is_seen || watch.is_timing_only || part.dealt.is_some();
            let busy = if is_whole { time } else { inside.saturating_sub(hidden).min(time) };
            (all_busy, most_busy) = (all_busy.saturating_add(busy), most_busy.max(busy));
            claiming = claiming.saturating_add(time - busy);
            let (start, pieces) = (clock.since_start(part.start.wall), (team.pieces.len() - before) as u32);
            team.shares.push(Share { start, time, waited: 0, pieces, is_dealt: part.dealt.is_some() });
            self.ends.push(clock.since_start(part.end.wall));
            self.end = self.end.max(clock.since_start(part.end.wall));
        }
        let threads = phase.members.len().max(1) as u64;
        let is_dealt = phase.parts().any(|part| part.dealt.is_some());
        let is_counted = is_seen && !watch.is_timing_only;
        let check = match is_counted && flags & flag::LEFT_EARLY == 0 {
            false => Check::Impossible,
            true if is_dealt && is_dealt_whole(phase) || !is_dealt && is_tiled(phase, handed) => {
                Check::Passed
            }
            true => Check::Failed,
        };
        self.chunks =
            is_counted.then(|| if is_dealt { lead.iterations.div_ceil(lead.chunk.max(1)) } else { chunks });
        self.head = Head { check, mean_busy: all_busy / threads, most_busy, ..Head::default() };
        self.claiming = claiming / threads;
    }

    /// Takes in the barrier or the end of the region that `phase` comes to.
    pub fn wait_for(&mut self, phase: Phase, watch: &Watch) {
        let since_start = |time| watch.clock.since_start(time);
        if phase.lead.closed_by == Boundary::Region {
            self.end = self.end.max(since_start(phase.lead.resumed));
        } else if phase.lead.closed_by == Boundary::Barrier {
            for (thread, (share, end)) in self.team.shares.iter_mut().zip(&self.ends).enumerate() {
                let resumed = phase.member(thread).map_or(0, |(part, _)| since_start(part.resumed));
                share.waited = if watch.is_profile { 0 } else { resumed.saturating_sub(*end) };
                self.end = self.end.max(resumed);
            }
        }
    }

    /// Makes its times count from its own start, and gives its totals.
    pub fn seal(&mut self, site: u32, watch: &Watch) -> Totals {
        for share in &mut self.team.shares {
            share.start = if watch.is_profile { 0 } else { share.start.saturating_sub(self.start) };
        }
        self.team.duration = if watch.is_profile { 0 } else { self.end.saturating_sub(self.start) };
        let start = self.start.max(self.earliest).min(self.end);
        self.head = Head { site, start, duration: self.end - start, ..self.head };
        Totals {
            launches: 1,
            time: self.head.duration,
            mean_busy: self.head.mean_busy,
            most_busy: self.head.most_busy,
            claiming: self.claiming,
            iterations: self.team.iterations,
            chunks: self.chunks,
            wrong: u64::from(self.head.check == Check::Failed),
            threads: self.team.shares.len() as u64,
            clause: self.team.clause,
            traits: self.team.traits,
        }
    }
}

/// Whether the chunks that were handed out cover the iterations once each.
fn is_tiled(phase: Phase, handed: u64) -> bool {
    let (count, sum) =
        (phase.lead.iterations, phase.parts().fold(0_u64, |sum, part| sum.wrapping_add(part.fingerprint)));
    handed == count && sum == scatter(count).wrapping_sub(scatter(0))
}

fn is_dealt_whole(phase: Phase) -> bool {
    let has_share = |part: &Part| part.chunk.saturating_mul(part.thread.into()) < part.iterations;
    phase.parts().all(|part| part.dealt == has_share(part).then_some(true))
}
