//! Totals go up a pyramid of levels, and prefixes come down. Each level is a launch.

use std::ops::Range;

use super::{Block, Pass, Scan, ScanBody, Values};
use crate::Result;
use crate::cpu::Crew;
use crate::cpu::reduce::value_bytes;
use crate::op::{Reducer, Value};
use crate::plan::{Level, Policy, Pyramid, RangePlan};
use crate::trace::{Kept, LevelState, Phase, Record, Running, Span, Tape};

/// One level's two launches.
struct Sweep<'a, R> {
    crew: Crew<'a>,
    reducer: &'a R,
    pyramid: &'a Pyramid,
    number: usize,
    workers: usize,
    /// The threads of the level in a chunk.
    chunk: Option<u64>,
}

impl<R: Reducer, B: ScanBody<R::Value>> Scan<'_, R, B> {
    pub(super) fn hierarchical(
        &self,
        pyramid: &Pyramid,
        (workers, chunk): (usize, Option<u64>),
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<R::Value> {
        let sweep = Sweep { crew: self.crew, reducer: self.reducer, pyramid, number: 0, workers, chunk };
        let (total, levels) = sweep.scan(self.body, cells, record)?;
        if let Some(live) = record.live() {
            levels.into_iter().rev().for_each(|level| live.level(level));
        }
        Ok(total)
    }
}

impl<R: Reducer> Sweep<'_, R> {
    fn level(&self) -> &Level {
        &self.pyramid.levels[self.number]
    }

    /// Scans this level. Returns its total, and the recorded levels above it from the top down.
    fn scan<B: ScanBody<R::Value>>(
        &self,
        body: &B,
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<(R::Value, Vec<LevelState>)> {
        if self.number == self.pyramid.top() {
            return Ok((self.down(body, cells, &[], record)?, Vec::new()));
        }
        let mut entries = self.up(body, cells, record)?;
        let above = Sweep { number: self.number + 1, ..*self };
        let keep = |entries: &[R::Value]| {
            Kept::new(entries.len() as u64, |entry| self.reducer.describe(&entries[entry as usize]))
        };
        let gone_up = record.live().map(|live| (live.phase(), keep(&entries)));
        let (_, mut levels) =
            above.scan(&Values { reducer: self.reducer, exclusive: false }, &mut entries, record)?;
        if let Some(((totalled_in, totals), live)) = gone_up.zip(record.live()) {
            let phases = (totalled_in, live.phase());
            levels.push(LevelState::of_pyramid(self.pyramid, above.number, (totals, keep(&entries)), phases));
        }
        Ok((self.down(body, cells, &entries, record)?, levels))
    }

    fn open(
        &self,
        name: String,
        threads: u64,
        covers_input: bool,
        record: &mut impl Record,
    ) -> Result<RangePlan> {
        let plan = Policy::chunked(self.chunk).plan(threads, self.workers, true, true)?;
        let bytes = value_bytes(self.reducer, record);
        record.open(plan.chunks, bytes, || {
            let mut phase =
                Phase::new(name, self.level().space("block", threads, 1), Running::Prefix, plan.chunk);
            phase.covers_input = covers_input;
            phase
        });
        if let Some(live) = record.live().filter(|_| self.number > 0) {
            live.charge_by_entries(self.level().per_thread);
        }
        Ok(plan)
    }

    fn entries_of(&self, thread: u64) -> Range<u64> {
        let Level { entries, per_thread, .. } = *self.level();
        thread * per_thread..entries.min((thread + 1) * per_thread)
    }

    fn up<B: ScanBody<R::Value>>(
        &self,
        body: &B,
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<Vec<R::Value>> {
        let (level, reducer, width) = (self.level(), self.reducer, body.cells_per_item());
        let plan = self.open(self.pyramid.up_name(self.number), level.whole_threads(), false, record)?;
        let mut totals = vec![reducer.init(); plan.count as usize];
        let blocks = Block::split(cells, &plan, level.per_thread as usize * width);
        let states = blocks.into_iter().zip(Block::split(&mut totals, &plan, 1));
        self.crew.drive(&plan, record, states, |(block, totals), tape, claim| {
            let (start, units) = (tape.now(), plan.units(claim.chunks));
            let totals = totals.take(&units, 1);
            for (thread, total) in units.clone().zip(totals.iter_mut()) {
                let entries = self.entries_of(thread);
                *total = body.total(entries.clone(), block.take(&entries, width));
            }
            if let Some(tape) = tape.live() {
                // Only a chunk of one thread has a total; the others' are in the level above.
                let partial = if plan.chunk == 1 { reducer.describe(&totals[0]) } else { Value::default() };
                let time = tape.ran(start, &units);
                tape.span(Span { time, units, partial, ..Span::default() });
            }
        })?;
        Ok(totals)
    }

    /// Each thread starts from the entry above that ends just before its block.
    fn down<B: ScanBody<R::Value>>(
        &self,
        body: &B,
        cells: &mut [B::Cell],
        above: &[R::Value],
        record: &mut impl Record,
    ) -> Result<R::Value> {
        let (level, reducer, width) = (self.level(), self.reducer, body.cells_per_item());
        let plan = self.open(self.pyramid.down_name(self.number), level.threads, self.number == 0, record)?;
        let pass = Pass { by_network: true, ..Pass::default() };
        let blocks = Block::split(cells, &plan, level.per_thread as usize * width);
        let states = blocks.into_iter().map(|block| (block, None));
        let ends = self.crew.drive(&plan, record, states, |(block, last), tape, claim| {
            let (start, units) = (tape.now(), plan.units(claim.chunks));
            for thread in units.clone() {
                let base = thread
                    .checked_sub(1)
                    .map_or_else(|| reducer.init(), |before| above[before as usize].clone());
                let entries = self.entries_of(thread);
                body.scan(entries.clone(), block.take(&entries, width), last.insert(base), &pass);
            }
            if let Some((tape, carry)) = tape.live().zip(last.as_ref()) {
                let time = tape.ran(start, &units);
                tape.span(Span { time, units, running: reducer.describe(carry), ..Span::default() });
            }
        })?;
        Ok(ends.into_iter().rev().find_map(|(_, last)| last).unwrap_or_else(|| reducer.init()))
    }
}
