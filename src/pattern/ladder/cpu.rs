//! Workers that join every item to a value in memory.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Result;
use crate::cpu::{ArrayScan, Job, Raw, value_bytes};
use crate::op::{Reducer, Value};
use crate::pattern::CpuEngine;
use crate::plan::{RangePlan, Space};
use crate::spec::Accumulator;
use crate::trace::{Access, Log, Memory, Operands, Pass, Record, Running, Span};

const LINE_WORDS: usize = 8;
/// Two lines, since a core may fetch them in pairs.
const PADDED_WORDS: usize = 2 * LINE_WORDS;
/// The items between looks at the cancel flag.
const BLOCK: u64 = 1 << 14;

pub struct CpuPlan {
    pub plan: RangePlan,
    pub accumulator: Accumulator,
}

/// The accumulators, from the start of a cache line.
struct Cells {
    all: Vec<AtomicU64>,
    first: usize,
    /// The words of a value, and from one worker's to the next.
    words: usize,
    pitch: usize,
}

impl Cells {
    fn new(start: &Raw, workers: usize, accumulator: Accumulator) -> Self {
        let words = start.len();
        let pitch = match accumulator {
            Accumulator::Atomic => 0,
            Accumulator::Adjacent => words,
            Accumulator::Padded | Accumulator::Private => words.next_multiple_of(PADDED_WORDS),
        };
        let all = Vec::from_iter((0..workers * pitch + words + 2 * PADDED_WORDS).map(|_| AtomicU64::new(0)));
        let past = all.as_ptr().addr() / size_of::<u64>() % PADDED_WORDS;
        let cells = Self { all, first: PADDED_WORDS - past, words, pitch };
        for worker in 0..workers {
            cells.of(worker).iter().zip(start).for_each(|(cell, word)| cell.store(*word, Relaxed));
        }
        cells
    }

    fn of(&self, worker: usize) -> &[AtomicU64] {
        &self.all[self.first + worker * self.pitch..][..self.words]
    }

    fn read(&self, worker: usize) -> Raw {
        self.of(worker).iter().map(|cell| cell.load(Relaxed)).collect()
    }

    fn address(&self, worker: usize) -> u64 {
        (self.of(worker).as_ptr().addr() - self.of(0).as_ptr().addr()) as u64
    }

    /// How many of the first `workers` write to the fullest of `worker`'s lines.
    fn writers_beside(&self, worker: usize, workers: usize) -> usize {
        let lines = |worker: usize| {
            let first = worker * self.pitch;
            first / LINE_WORDS..=(first + self.words - 1) / LINE_WORDS
        };
        let writers = |line| (0..workers).filter(|other| lines(*other).contains(&line)).count();
        lines(worker).map(writers).max().unwrap_or(1)
    }
}

impl CpuEngine for CpuPlan {
    fn execute(&self, job: Job, _: ArrayScan, record: &mut impl Record) -> Result<Value> {
        let (plan, reducer, control) = (&self.plan, job.reducer, job.workers.control);
        let (cells, is_shared) = (
            Cells::new(&reducer.init(), plan.workers, self.accumulator),
            self.accumulator == Accumulator::Atomic,
        );
        let bytes = value_bytes(reducer, record);
        record.open(plan.chunks, bytes, || {
            Pass::new("Reduce", Space::items(plan.count), Running::Accumulator, plan.chunk).covering_input()
        });
        let busy = plan.chunks.min(plan.workers as u64) as usize;
        let states = (0..plan.workers).map(|worker| (worker, cells.writers_beside(worker, busy), false));
        let states =
            job.workers.drive(plan, record, states, |(worker, writers, has_written), log, claim| {
                let stride = if plan.miscount.is_some() { 1 } else { claim.chunks.end - claim.chunks.start };
                let firsts = claim.chunks.clone().step_by(stride as usize);
                for first in firsts.flat_map(|first| std::iter::repeat_n(first, plan.runs(first).into())) {
                    let (start, units) = (log.now(), plan.units(first..first + stride));
                    for item in units.clone().step_by(BLOCK as usize).take_while(|_| !control.is_cancelled())
                    {
                        let items = item..units.end.min(item + BLOCK);
                        job.costs.pay(items.clone(), control);
                        reducer.accumulate(job.bytes(&items), item as usize, cells.of(*worker), is_shared);
                    }
                    *has_written = true;
                    log.on_record(|log| {
                        let start = log.ran(start, &units).start;
                        let turns = if *writers > 1 {
                            (units.end - units.start) as f64 * *writers as f64
                        } else {
                            0.0
                        };
                        log.charge(|prices| turns * prices.shared_write_ns);
                        let running =
                            if is_shared { Value::default() } else { reducer.describe(&cells.read(*worker)) };
                        let (time, partial) = (start..log.time(), Value::default());
                        log.span(Span { time, units, stolen_from: claim.stolen_from, partial, running });
                    });
                }
            })?;
        let mut total = reducer.init();
        for worker in 0..if is_shared { 1 } else { plan.workers } {
            reducer.join(&mut total, &cells.read(worker));
            let operands = if is_shared { Operands::Alone } else { Operands::Lane(worker) };
            record.live().into_iter().for_each(|live| live.join(operands.clone(), reducer.describe(&total)));
        }
        if let Some(live) = record.live() {
            let written = |(worker, _, has_written): (_, _, bool)| has_written.then(|| cells.address(worker));
            live.trace_mut().accesses.push(Access {
                name: "Every item".to_owned(),
                memory: Memory::Host,
                bytes: size_of_val(cells.of(0)) as u64,
                addresses: states.into_iter().map(written).collect(),
            });
        }
        reducer.finish(&mut total);
        Ok(job.result(&total))
    }
}
