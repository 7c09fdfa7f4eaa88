//! A scan of flagged values on any of the scan engines, and a reduction in chunks that cut the segments anywhere.

use std::ops::Range;

use super::plan::Segmented;
use super::runs::{ItemRuns, MANY_STEP, Runs};
use crate::Result;
use crate::cpu::{self, ArrayScan, Job, ScanBody, ScanHint, Stores, Workers, joined};
use crate::data::Segments;
use crate::op::{Reducer, Value};
use crate::pattern::scan::parts::{Ends, InParts, Parts};
use crate::pattern::{AnyScan, CpuEngine};
use crate::plan::{RangePlan, Space};
use crate::trace::{Pass, Record, Running};

/// A run this long goes to the flat scan, and shorter ones to the loop that watches for heads, so many at a time.
const LONG_RUN: u64 = 1024;
const MANY: u64 = 4096;

pub enum Chunks {
    Scan(AnyScan),
    Reduce(RangePlan),
}

pub struct CpuPlan {
    pub run: Segmented,
    pub chunks: Chunks,
    pub crossed: Option<u64>,
}

impl CpuEngine for CpuPlan {
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Value> {
        let (Self { run, chunks, crossed }, Job { workers, reducer, input, .. }) = (self, job);
        let (stores, renumbered) =
            (Stores::for_output(array.output.len()), run.renumbers.then_some(&*run.order));
        let runs = &ItemRuns { reducer, input, exclusive: run.exclusive, stores, renumbered };
        let initial = run.start(reducer);
        let restarts =
            Restarts { workers, reducer, runs, segments: &run.segments, initial, crossed: *crossed };
        match chunks {
            Chunks::Scan(plan) => restarts.scan(plan, array.output, record).map(|total| job.result(&total)),
            Chunks::Reduce(plan) => restarts.reduce(plan, array.output, record).map(|()| Value::default()),
        }
    }
}

pub struct Restarts<'a, R: Reducer, B> {
    pub workers: Workers<'a>,
    pub reducer: &'a R,
    pub runs: &'a B,
    pub segments: &'a Segments,
    pub initial: Option<R::Value>,
    /// The head that a fault lets a carry cross.
    pub crossed: Option<u64>,
}

impl<R: Reducer, B: Runs<R::Value>> Restarts<'_, R, B> {
    /// Returns the last segment's total, after `final`.
    pub fn scan(self, plan: &AnyScan, cells: &mut [B::Cell], record: &mut impl Record) -> Result<R::Value> {
        let faulty = self.crossed.map(|head| self.segments.without(head));
        let body = Restarts { segments: faulty.as_ref().unwrap_or(self.segments), crossed: None, ..self };
        cpu::scan(body.workers, plan, (&Stopping(body.reducer), &body), cells, record)
            .map(|total| total.value)
    }

    /// Writes the result of each segment that has items.
    pub fn reduce(self, plan: &RangePlan, cells: &mut [B::Cell], record: &mut impl Record) -> Result<()> {
        let pass = || Pass::new("Reduce the segments", Space::items(plan.count), Running::Prefix, plan.chunk);
        InParts { workers: self.workers, plan, reducer: self.reducer, loses_carry: None }
            .run(pass, &self, cells, record)
    }

    fn start(&self) -> R::Value {
        self.initial.clone().unwrap_or_else(|| self.reducer.init())
    }

    /// Of items in one segment, with its initial value if they begin it.
    fn fold(&self, items: Range<u64>, cells: &[B::Cell]) -> R::Value {
        let (first, own) = (items.start, self.runs.fold(items, cells));
        match &self.initial {
            _ if self.crossed == Some(first) => {
                joined(self.reducer, &self.fold(self.segments.head_of(first - 1)..first, cells), &own)
            }
            Some(initial) if self.segments.is_head(first) => joined(self.reducer, initial, &own),
            _ => own,
        }
    }
}

#[derive(Clone)]
pub struct Flagged<V> {
    has_head: bool,
    /// The join from the last head on.
    value: V,
}

/// A later head discards what came before it. That join is associative, and does not commute.
struct Stopping<'a, R>(&'a R);

impl<R: Reducer> Reducer for Stopping<'_, R> {
    type Value = Flagged<R::Value>;

    fn init(&self) -> Self::Value {
        Flagged { has_head: false, value: self.0.init() }
    }

    fn join(&self, earlier: &mut Self::Value, later: &Self::Value) {
        if later.has_head { earlier.clone_from(later) } else { self.0.join(&mut earlier.value, &later.value) }
    }

    fn finish(&self, result: &mut Self::Value) {
        self.0.finish(&mut result.value);
    }

    fn describe(&self, flagged: &Self::Value) -> Value {
        self.0.describe(&flagged.value)
    }
}

impl<R: Reducer, B: Runs<R::Value>> ScanBody<Flagged<R::Value>> for Restarts<'_, R, B> {
    type Cell = B::Cell;

    fn cells_per_item(&self) -> usize {
        self.runs.cells_per_value()
    }

    /// Only the items from the last head on are read.
    fn total(&self, items: Range<u64>, cells: &[B::Cell]) -> Flagged<R::Value> {
        let head = self.segments.last_head_in(items.clone());
        let first = head.unwrap_or(items.start);
        let cells = cells.get((first - items.start) as usize * self.cells_per_item()..).unwrap_or_default();
        Flagged { has_head: head.is_some(), value: self.fold(first..items.end, cells) }
    }

    fn total_of_other(&self, items: Range<u64>) -> Option<Flagged<R::Value>> {
        self.runs.has_input().then(|| self.total(items, &[]))
    }

    fn scan(&self, items: Range<u64>, cells: &mut [B::Cell], carry: &mut Flagged<R::Value>, hint: &ScanHint) {
        let (segments, runs, mut at) = (self.segments, self.runs, items.start);
        carry.has_head |= segments.last_head_in(items.clone()).is_some();
        while at < items.end && !self.workers.control.is_cancelled() {
            let (done, end) = (at - items.start, segments.next_head(at, items.end));
            let rest = &mut cells[done as usize * self.cells_per_item()..];
            let upcoming = (hint.upcoming.start + done).min(hint.upcoming.end)..hint.upcoming.end;
            let (many, heads) = (at..items.end.min(at + MANY), (segments, self.initial.as_ref()));
            let reached = if end - at < LONG_RUN {
                runs.scan_many(many, rest, heads, &mut carry.value, &upcoming)
            } else {
                at
            };
            if reached > at {
                at = reached;
                continue;
            }
            if segments.is_head(at) {
                carry.value = self.start();
            }
            // Stopping on a multiple of its step lets the other loop take over.
            let end = if end - at < LONG_RUN && runs.has_many() {
                end.min((at + 1).next_multiple_of(MANY_STEP))
            } else {
                end
            };
            runs.scan(
                at..end,
                &mut rest[..(end - at) as usize * self.cells_per_item()],
                &mut carry.value,
                &upcoming,
            );
            at = end;
        }
    }
}

impl<R: Reducer, B: Runs<R::Value>> Parts<R::Value> for Restarts<'_, R, B> {
    type Cell = B::Cell;

    fn cells_before(&self, item: u64) -> usize {
        self.segments.ended_before(item) as usize * self.runs.cells_per_value()
    }

    fn items_in(&self, items: &Range<u64>) -> u64 {
        items.end - items.start
    }

    fn run(&self, items: Range<u64>, cells: &mut [B::Cell]) -> Ends<R::Value> {
        let Some(last_end) = self.segments.last_head_in(items.start + 1..items.end + 1) else {
            return Ends { front: None, tail: Some(self.fold(items, &[])) };
        };
        let (width, mut at) = (self.runs.cells_per_value(), self.segments.next_head(items.start, last_end));
        let (front, mut written) = (Some(self.fold(items.start..at, &[])), 1);
        while at < last_end && !self.workers.control.is_cancelled() {
            if self.crossed.is_none() {
                let heads = (self.segments, self.initial.as_ref());
                let (count, reached) =
                    self.runs.fold_many(at..last_end, &mut cells[written * width..], heads);
                (written, at) = (written + count, reached);
            }
            if at < last_end {
                let end = self.segments.next_head(at, last_end);
                self.write(self.fold(at..end, &[]), &mut cells[written * width..]);
                (written, at) = (written + 1, end);
            }
        }
        Ends { front, tail: (last_end < items.end).then(|| self.fold(last_end..items.end, &[])) }
    }

    fn write(&self, mut total: R::Value, cells: &mut [B::Cell]) {
        self.reducer.finish(&mut total);
        self.runs.store(total, cells);
    }
}
