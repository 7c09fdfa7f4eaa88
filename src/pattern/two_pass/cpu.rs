//! Each thread totals its block, the totals are scanned, and each thread scans its block.

use super::FIRST_PASS;
use crate::Result;
use crate::cpu::{Block, Scan, ScanBody, ScanEngine, ScanHint, joined, value_bytes};
use crate::op::{Reducer, Value};
use crate::pattern::{LoopScan, ScanRequest};
use crate::plan::{Plan, RangePlan, Space};
use crate::trace::{Kept, LevelState, Log, Operands, Pass, Record, Running, Span};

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

    fn kept_values(&self) -> u64 {
        2 * self.0.workers as u64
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
        let states = Block::split(cells, plan, width).into_iter().map(|block| (block, reducer.init()));
        let totalled = workers.drive(plan, record, states, |(block, total), log, claim| {
            let (start, units) = (log.now(), plan.units(claim.chunks));
            let partial = body.total(units.clone(), block.take(&units, width));
            reducer.join(total, &partial);
            if let Some(log) = log.live() {
                let (partial, running) = (reducer.describe(&partial), reducer.describe(total));
                let time = log.ran(start, &units);
                log.span(Span { time, units, stolen_from: None, partial, running });
            }
        })?;
        let totals: Vec<_> = totalled.into_iter().map(|(_, total)| total).collect();

        let mut prefixes = vec![reducer.init()];
        for (lane, total) in totals.iter().enumerate() {
            prefixes.push(joined(reducer, &prefixes[lane], total));
            if let Some(live) = record.live() {
                live.join(Operands::Lane(lane), reducer.describe(&prefixes[lane + 1]));
            }
        }
        if let Some(live) = record.live() {
            let stride = plan.units(plan.block(0)).end.max(1);
            let entries = plan.count.div_ceil(stride);
            let kept =
                |values: &[R::Value]| Kept::new(entries, |entry| reducer.describe(&values[entry as usize]));
            live.level(LevelState {
                name: "Blocks".to_owned(),
                entries,
                stride,
                totals: kept(&totals),
                prefixes: kept(&prefixes[1..]),
                exclusive: false,
                totalled_in: Some(0),
                scanned_in: None,
            });
        }

        record.open(plan.chunks, bytes, || pass("Scan the blocks", Running::Prefix).covering_input());
        let total = prefixes.pop().unwrap_or_else(|| reducer.init());
        let states = Block::split(cells, plan, width).into_iter().zip(prefixes);
        workers.drive(plan, record, states, |(block, carry), log, claim| {
            let (start, units) = (log.now(), plan.units(claim.chunks));
            body.scan(units.clone(), block.take(&units, width), carry, &ScanHint::default());
            if let Some(log) = log.live() {
                let time = log.ran(start, &units);
                log.span(Span {
                    time,
                    units,
                    stolen_from: None,
                    partial: Value::default(),
                    running: reducer.describe(carry),
                });
            }
        })?;
        Ok(total)
    }
}
