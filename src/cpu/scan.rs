//! What the CPU's scans share: the body that they scan, and the leaf loop over any reducer's values.

use std::ops::Range;

use super::Workers;
use crate::Result;
use crate::op::Reducer;
use crate::plan::{Plan, RangePlan, SCAN_LANES};
use crate::trace::Record;

/// How a block is to be scanned.
#[derive(Clone, Debug, Default)]
pub struct ScanHint {
    /// 32 at a time, by a network of five steps.
    pub by_network: bool,
    /// Items that this worker will probably read next.
    pub upcoming: Range<u64>,
}

/// What is scanned. The engine splits an array of cells among the workers, so that each can write
/// its own part.
pub trait ScanBody<V>: Sync {
    type Cell: Send;

    fn cells_per_item(&self) -> usize {
        1
    }

    fn total(&self, items: Range<u64>, cells: &[Self::Cell]) -> V;

    /// The total of items whose cells another worker holds, if it can be had without them.
    fn total_of_other(&self, _items: Range<u64>) -> Option<V> {
        None
    }

    /// Whether no result and no workload could show that its totals were never taken.
    fn can_skip_totals(&self) -> bool {
        false
    }

    /// Scans `items`, taking `carry` from the prefix before them to the prefix after. After the
    /// last item that is the last output, joined with that item if the scan is exclusive.
    fn scan(&self, items: Range<u64>, cells: &mut [Self::Cell], carry: &mut V, hint: &ScanHint);
}

/// An array of a reducer's own values, scanned in place.
pub struct Values<'a, R> {
    pub reducer: &'a R,
    pub exclusive: bool,
    pub length: usize,
}

impl<R: Reducer> ScanBody<R::Value> for Values<'_, R> {
    type Cell = R::Value;

    fn total(&self, _items: Range<u64>, cells: &[R::Value]) -> R::Value {
        let mut total = self.reducer.init();
        cells.iter().for_each(|value| self.reducer.join(&mut total, value));
        total
    }

    fn scan(&self, items: Range<u64>, cells: &mut [R::Value], carry: &mut R::Value, hint: &ScanHint) {
        let split = last_alone(&items, self.length as u64, self.exclusive) - items.start;
        let (most, last) = cells.split_at_mut(split as usize);
        for values in [most, last] {
            scan_values(self.reducer, values, carry, self.exclusive, hint.by_network);
        }
    }
}

/// Where to split `items`, so that an exclusive scan of `length` items takes its last on its own.
pub fn last_alone(items: &Range<u64>, length: u64, exclusive: bool) -> u64 {
    items.end - u64::from(exclusive && items.end == length && !items.is_empty())
}

/// The plan of a scan that takes any reducer and any body.
pub trait ScanEngine {
    fn summary(&self) -> Plan;

    /// Scans `cells` and returns the total, which is the carry out of the last block.
    fn run<R: Reducer, B: ScanBody<R::Value>>(
        &self,
        scan: Scan<R, B>,
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<R::Value>;
}

/// Who scans, and what.
pub struct Scan<'a, R, B> {
    pub workers: Workers<'a>,
    pub reducer: &'a R,
    pub body: &'a B,
}

/// Scans `cells` and returns the total, after `final`.
pub fn scan<R: Reducer, B: ScanBody<R::Value>>(
    workers: Workers,
    plan: &impl ScanEngine,
    (reducer, body): (&R, &B),
    cells: &mut [B::Cell],
    record: &mut impl Record,
) -> Result<R::Value> {
    let mut total = plan.run(Scan { workers, reducer, body }, cells, record)?;
    reducer.finish(&mut total);
    Ok(total)
}

/// One worker's static block of an array, from which it takes one chunk after another.
pub struct Block<'a, C>(&'a mut [C]);

impl<'a, C> Block<'a, C> {
    /// Splits `cells` by the partitions of `plan`, whose units are `per_unit` cells each.
    pub fn split(cells: &'a mut [C], plan: &RangePlan, per_unit: usize) -> Vec<Self> {
        let mut whole = Self(cells);
        (0..plan.workers).map(|worker| Self(whole.take(&plan.units(plan.block(worker)), per_unit))).collect()
    }

    /// The cells of the next `units`, or as many as are left.
    pub fn take(&mut self, units: &Range<u64>, per_unit: usize) -> &'a mut [C] {
        let count = ((units.end - units.start) as usize).saturating_mul(per_unit).min(self.0.len());
        let (taken, rest) = std::mem::take(&mut self.0).split_at_mut(count);
        self.0 = rest;
        taken
    }
}

#[inline(always)]
pub fn joined<R: Reducer>(reducer: &R, earlier: &R::Value, later: &R::Value) -> R::Value {
    let mut both = earlier.clone();
    reducer.join(&mut both, later);
    both
}

/// Scans values in place, one after another or by a network, from `carry`.
#[inline(always)]
pub fn scan_values<R: Reducer>(
    reducer: &R,
    values: &mut [R::Value],
    carry: &mut R::Value,
    exclusive: bool,
    by_network: bool,
) {
    // Scanning a block from the identity keeps a large carry from swallowing small floats.
    for block in values.chunks_mut(if by_network { SCAN_LANES as usize } else { crate::plan::SCAN_BLOCK }) {
        if by_network {
            scan_lanes(reducer, block);
        } else {
            for index in 1..block.len() {
                block[index] = joined(reducer, &block[index - 1], &block[index]);
            }
        }
        let base = carry.clone();
        for value in block {
            let after = joined(reducer, &base, value);
            let before = std::mem::replace(carry, after);
            *value = if exclusive { before } else { carry.clone() };
        }
    }
}

/// Five steps for 32 lanes: in each, the upper half of every group takes in the lower half's last.
#[inline(always)]
fn scan_lanes<R: Reducer>(reducer: &R, lanes: &mut [R::Value]) {
    for step in 0..SCAN_LANES.ilog2() {
        let half = 1 << step;
        for group in lanes.chunks_mut(2 * half) {
            if let Some(([.., pivot], upper)) = group.split_at_mut_checked(half) {
                upper.iter_mut().for_each(|lane| *lane = joined(reducer, pivot, lane));
            }
        }
    }
}
