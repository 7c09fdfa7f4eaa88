//! Totals go up a pyramid of levels, and prefixes come down. Each level is a launch.

use std::ops::Range;

use super::plan::{Pyramid, blocks};
use crate::Result;
use crate::cpu::{Block, Scan, ScanBody, ScanEngine, ScanHint, Values, Workers, filled, value_bytes};
use crate::op::{Reducer, Value};
use crate::pattern::{LoopScan, ScanRequest};
use crate::plan::{Dependence, Level, Plan, Policy, RangePlan};
use crate::spec::Setting;
use crate::trace::{Kept, LevelState, Log, Pass, Record, Running, Span};

pub struct CpuPlan {
    pub pyramid: Pyramid,
    workers: usize,
    /// The threads of a level in a chunk.
    chunk: Option<u64>,
}

impl LoopScan for CpuPlan {
    fn new(request: &ScanRequest) -> Result<Self> {
        let chunk = request.chunk.map(|chunk| Setting::Chunk.check(chunk)).transpose()?;
        Ok(Self {
            pyramid: Pyramid::new(request.length, request.constants)?,
            workers: request.workers,
            chunk,
        })
    }
}

impl ScanEngine for CpuPlan {
    fn summary(&self) -> Plan {
        // The levels alone group the items, whoever runs their blocks.
        let depends_on = Some(Dependence::Nothing);
        Plan { threads: Some(self.workers as u64), chunk: self.chunk, depends_on, ..self.pyramid.summary() }
    }

    fn run<R: Reducer, B: ScanBody<R::Value>>(
        &self,
        scan: Scan<R, B>,
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<R::Value> {
        let data = LevelScan { workers: scan.workers, reducer: scan.reducer, plan: self, number: 0 };
        let (total, levels) = data.scan(scan.body, cells, record)?;
        if let Some(live) = record.live() {
            levels.into_iter().rev().for_each(|level| live.level(level));
        }
        Ok(total)
    }
}

/// One level's two launches.
struct LevelScan<'a, R> {
    workers: Workers<'a>,
    reducer: &'a R,
    plan: &'a CpuPlan,
    number: usize,
}

impl<R: Reducer> LevelScan<'_, R> {
    fn level(&self) -> &Level {
        &self.plan.pyramid.levels[self.number]
    }

    /// Scans this level. Returns its total, and the recorded levels above it from the top down.
    fn scan<B: ScanBody<R::Value>>(
        &self,
        body: &B,
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<(R::Value, Vec<LevelState>)> {
        if self.number == self.plan.pyramid.top() {
            return Ok((self.down(body, cells, &[], record)?, Vec::new()));
        }
        let mut entries = self.up(body, cells, record)?;
        let above = LevelScan { number: self.number + 1, ..*self };
        let keep = |entries: &[R::Value]| {
            Kept::new(entries.len() as u64, |entry| self.reducer.describe(&entries[entry as usize]))
        };
        let totals = record.live().map(|_| keep(&entries));
        let (_, mut levels) = above.scan(
            &Values { reducer: self.reducer, exclusive: false, length: entries.len() },
            &mut entries,
            record,
        )?;
        levels.extend(totals.map(|totals| self.plan.pyramid.state(above.number, totals, keep(&entries))));
        Ok((self.down(body, cells, &entries, record)?, levels))
    }

    fn open(
        &self,
        name: String,
        threads: u64,
        covers_input: bool,
        record: &mut impl Record,
    ) -> Result<RangePlan> {
        let plan = Policy::chunked(self.plan.chunk).plan(threads, self.plan.workers, true, true)?;
        let bytes = value_bytes(self.reducer, record);
        record.open(plan.chunks, bytes, || {
            let mut pass =
                Pass::new(name, blocks(self.level(), "block", threads, 1), Running::Prefix, plan.chunk);
            pass.covers_input = covers_input;
            pass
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
        let plan = self.open(self.plan.pyramid.up_name(self.number), level.whole_threads(), false, record)?;
        let mut totals = filled("the scan's totals", plan.count, self.workers.control, || reducer.init())?;
        let blocks = Block::split(cells, &plan, level.per_thread as usize * width);
        let states = blocks.into_iter().zip(Block::split(&mut totals, &plan, 1));
        self.workers.drive(&plan, record, states, |(block, totals), log, claim| {
            let (start, units) = (log.now(), plan.units(claim.chunks));
            let totals = totals.take(&units, 1);
            for (thread, total) in units.clone().zip(totals.iter_mut()) {
                let entries = self.entries_of(thread);
                *total = body.total(entries.clone(), block.take(&entries, width));
            }
            if let Some(log) = log.live() {
                // Only a chunk of one thread has a total; the others' are in the level above.
                let partial = if plan.chunk == 1 { reducer.describe(&totals[0]) } else { Value::default() };
                let time = log.ran(start, &units);
                log.span(Span { time, units, partial, ..Span::default() });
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
        let plan =
            self.open(self.plan.pyramid.down_name(self.number), level.threads, self.number == 0, record)?;
        let hint = ScanHint { by_network: true, ..ScanHint::default() };
        let blocks = Block::split(cells, &plan, level.per_thread as usize * width);
        let states = blocks.into_iter().map(|block| (block, None));
        let ends = self.workers.drive(&plan, record, states, |(block, last), log, claim| {
            let (start, units) = (log.now(), plan.units(claim.chunks));
            for thread in units.clone() {
                let base = thread
                    .checked_sub(1)
                    .map_or_else(|| reducer.init(), |before| above[before as usize].clone());
                let entries = self.entries_of(thread);
                body.scan(entries.clone(), block.take(&entries, width), last.insert(base), &hint);
            }
            if let Some((log, carry)) = log.live().zip(last.as_ref()) {
                let time = log.ran(start, &units);
                log.span(Span { time, units, running: reducer.describe(carry), ..Span::default() });
            }
        })?;
        Ok(ends.into_iter().rev().find_map(|(_, last)| last).unwrap_or_else(|| reducer.init()))
    }
}
