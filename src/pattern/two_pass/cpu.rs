//! Each thread totals its block, the totals are scanned, and each thread scans its block.

use super::FIRST_PASS;
use crate::Result;
use crate::cpu::{Block, Pass, Scan, ScanBody, ScanEngine, joined, value_bytes};
use crate::op::{Reducer, Value};
use crate::pattern::{LoopScan, ScanRequest};
use crate::plan::{Plan, RangePlan, Space};
use crate::trace::{Kept, LevelState, Operands, Phase, Record, Running, Span, Tape};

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
        let (Self(plan), Scan { crew, reducer, body }) = (self, scan);
        let (width, bytes) = (body.cells_per_item(), value_bytes(reducer, record));
        let phase = |name, running| Phase::new(name, Space::items(plan.count), running, plan.chunk);

        record.open(plan.chunks, bytes, || phase(FIRST_PASS, Running::Accumulator));
        let states = Block::split(cells, plan, width).into_iter().map(|block| (block, reducer.init()));
        let totalled = crew.drive(plan, record, states, |(block, total), tape, claim| {
            let (start, units) = (tape.now(), plan.units(claim.chunks));
            let partial = body.total(units.clone(), block.take(&units, width));
            reducer.join(total, &partial);
            if let Some(tape) = tape.live() {
                let (partial, running) = (reducer.describe(&partial), reducer.describe(total));
                let time = tape.ran(start, &units);
                tape.span(Span { time, units, victim: None, partial, running });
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

        record.open(plan.chunks, bytes, || phase("Scan the blocks", Running::Prefix).covering_input());
        let total = prefixes.pop().unwrap_or_else(|| reducer.init());
        let states = Block::split(cells, plan, width).into_iter().zip(prefixes);
        crew.drive(plan, record, states, |(block, carry), tape, claim| {
            let (start, units) = (tape.now(), plan.units(claim.chunks));
            body.scan(units.clone(), block.take(&units, width), carry, &Pass::default());
            if let Some(tape) = tape.live() {
                let time = tape.ran(start, &units);
                tape.span(Span {
                    time,
                    units,
                    victim: None,
                    partial: Value::default(),
                    running: reducer.describe(carry),
                });
            }
        })?;
        Ok(total)
    }
}
