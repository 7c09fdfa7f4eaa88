//! Each thread totals its block, the totals are scanned, and each thread scans its block.
//!
//! Under the ordered join each chunk has a total and a carry of its own, so that it does not matter
//! where the threads' blocks end.

use std::iter::repeat_with;

use super::{FIRST_PASS, carries};
use crate::cpu::{Block, Scan, ScanBody, ScanEngine, ScanHint, filled, value_bytes};
use crate::op::{Reducer, Value};
use crate::pattern::{LoopScan, ScanRequest};
use crate::plan::{Plan, RangePlan, Space};
use crate::trace::{Kept, LevelState, Log, Pass, Record, Running, Span};
use crate::{Control, Result};

/// A static block of chunks for each worker.
pub struct Blocks(pub RangePlan);

impl LoopScan for Blocks {
    fn new(request: &ScanRequest) -> Result<Self> {
        request.blocks(request.chunk).map(Self)
    }
}

impl ScanEngine for Blocks {
    fn summary(&self) -> Plan {
        Plan::of_range(&self.0)
    }

    fn run<R: Reducer, B: ScanBody<R::Value>>(
        &self,
        scan: Scan<R, B>,
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<R::Value> {
        let (Self(plan), Scan { workers, reducer, body }) = (self, scan);
        let (width, bytes) = (body.cells_per_item(), value_bytes(reducer, record));
        let pass = |name, running| Pass::new(name, Space::items(plan.count), running, plan.chunk);

        record.open(plan.chunks, bytes, || pass(FIRST_PASS, Running::Accumulator));
        let count = if plan.ordered { plan.chunks } else { 0 };
        let mut of_chunks = filled("the chunks' totals", count, workers.control, || reducer.init())?;
        let places = of_chunks.chunks_mut(plan.quota.max(1) as usize).chain(repeat_with(Default::default));
        let states = Block::split(cells, plan, width).into_iter().zip(places).map(|(block, places)| {
            Totalling { block, accumulator: reducer.init(), places: places.iter_mut() }
        });
        let totalled = workers.drive(plan, record, states, |own, log, claim| {
            let (start, units) = (log.now(), plan.units(claim.chunks));
            let partial = body.total(units.clone(), own.block.take(&units, width));
            match own.places.next() {
                Some(place) => place.clone_from(&partial),
                None => reducer.join(&mut own.accumulator, &partial),
            }
            if let Some(log) = log.live() {
                let running =
                    if plan.ordered { Value::default() } else { reducer.describe(&own.accumulator) };
                let time = log.ran(start, &units);
                log.span(Span {
                    time,
                    units,
                    stolen_from: None,
                    partial: reducer.describe(&partial),
                    running,
                });
            }
        })?;
        let of_workers = Vec::from_iter(totalled.into_iter().map(|own| own.accumulator));
        let totals = if plan.ordered { of_chunks } else { of_workers };
        let prefixes = self.scan_totals(reducer, totals, workers.control, record)?;
        let before =
            |entry: usize| entry.checked_sub(1).map_or_else(|| reducer.init(), |last| prefixes[last].clone());

        record.open(plan.chunks, bytes, || pass("Scan the blocks", Running::Prefix).covering_input());
        let states = Block::split(cells, plan, width).into_iter().map(|block| (block, None));
        let ends = workers.drive(plan, record, states, |(block, carry), log, claim| {
            let (chunk, start, units) = (claim.chunks.start, log.now(), plan.units(claim.chunks));
            let carry = match plan.ordered {
                true => carry.insert(before(chunk as usize)),
                false => carry.get_or_insert_with(|| before((chunk / plan.quota) as usize)),
            };
            body.scan(units.clone(), block.take(&units, width), carry, &ScanHint::default());
            if let Some(log) = log.live() {
                let time = log.ran(start, &units);
                log.span(Span { time, units, running: reducer.describe(carry), ..Span::default() });
            }
        })?;
        Ok(ends.into_iter().rev().find_map(|(_, carry)| carry).unwrap_or_else(|| reducer.init()))
    }
}

/// One worker in the first pass.
struct Totalling<'a, C, V> {
    block: Block<'a, C>,
    accumulator: V,
    /// For its chunks' totals, under the ordered join.
    places: std::slice::IterMut<'a, V>,
}

impl Blocks {
    /// The prefix up to the end of each worker's block or, under the ordered join, of each chunk.
    fn scan_totals<R: Reducer>(
        &self,
        reducer: &R,
        mut values: Vec<R::Value>,
        control: &Control,
        record: &mut impl Record,
    ) -> Result<Vec<R::Value>> {
        let plan = &self.0;
        let (name, chunks) = if plan.ordered { ("Chunks", 0..1) } else { ("Blocks", plan.block(0)) };
        let stride = plan.units(chunks).end.max(1);
        let entries = plan.count.div_ceil(stride);
        let kept =
            |values: &[R::Value]| Kept::new(entries, |entry| reducer.describe(&values[entry as usize]));
        let totals = record.live().map(|_| kept(&values));
        match plan.ordered {
            true => carries::in_order(reducer, plan, &mut values, control, record.live())?,
            false => carries::by_worker(reducer, &mut values, record.live()),
        }
        if let Some((live, totals)) = record.live().zip(totals) {
            live.level(LevelState {
                name: name.to_owned(),
                entries,
                stride,
                totals,
                prefixes: kept(&values),
                exclusive: false,
                totalled_in: Some(0),
                scanned_in: None,
            });
        }
        Ok(values)
    }
}
