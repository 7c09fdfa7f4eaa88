//! The loops over items that lie in one segment: a run's operator, or any reducer's values.

use std::ops::Range;

use crate::cpu::vectors::{ScanBlock, SegmentBlock};
use crate::cpu::{BuiltIn, Raw, Stores, scan_values};
use crate::data::{Order, Segments};
use crate::op::Reducer;

/// Whole registers of any type.
pub const MANY_STEP: u64 = 16;

pub trait Runs<V>: Sync {
    type Cell: Send;

    fn cells_per_value(&self) -> usize;

    /// Whether it reads its items from elsewhere than the cells.
    fn has_input(&self) -> bool;

    /// Whether it has faster loops for many short segments.
    fn has_many(&self) -> bool {
        false
    }

    /// `cells` are those of `items`, in a scan.
    fn fold(&self, items: Range<u64>, cells: &[Self::Cell]) -> V;

    fn scan(&self, items: Range<u64>, cells: &mut [Self::Cell], carry: &mut V, upcoming: &Range<u64>);

    fn store(&self, value: V, cells: &mut [Self::Cell]);

    /// Scans as many of `items` as it has a faster loop for, heads and all. Returns where it stopped.
    fn scan_many(
        &self,
        items: Range<u64>,
        _: &mut [Self::Cell],
        _: Heads<V>,
        _: &mut V,
        _: &Range<u64>,
    ) -> u64 {
        items.start
    }

    /// Likewise for the results of whole segments. Returns how many it wrote, and where it stopped.
    fn fold_many(&self, items: Range<u64>, _: &mut [Self::Cell], _: Heads<V>) -> (usize, u64) {
        (0, items.start)
    }
}

/// Where segments begin, and what they start from.
pub type Heads<'a, V> = (&'a Segments, Option<&'a V>);

pub struct ItemRuns<'a> {
    pub reducer: &'a BuiltIn<'a>,
    pub input: &'a [u8],
    pub exclusive: bool,
    pub stores: Stores,
    /// If the operator is to see other indices than the items' places.
    pub renumbered: Option<&'a Order>,
}

impl<'a> ItemRuns<'a> {
    fn bytes(&self, items: &Range<u64>) -> &'a [u8] {
        &self.input
            [items.start as usize * self.reducer.item_bytes..items.end as usize * self.reducer.item_bytes]
    }

    /// The parts of `items` whose indices count up, each with its first.
    fn counting_up(&self, items: Range<u64>) -> impl Iterator<Item = (Range<u64>, usize)> {
        let step =
            if self.renumbered.is_some_and(|order| order.is_reversed) { 1 } else { items.end - items.start };
        items.clone().step_by(step.max(1) as usize).map(move |first| {
            let length = || (self.input.len() / self.reducer.item_bytes) as u64;
            (
                first..first + step,
                self.renumbered.map_or(first, |order| order.index_of(first, length())) as usize,
            )
        })
    }

    fn block<'b>(&'b self, items: &Range<u64>, output: &'b mut [u8], upcoming: &Range<u64>) -> ScanBlock<'b> {
        /// A fence after each short run would cost more than streaming saves.
        const LEAST_STREAMED_BYTES: usize = 2048;
        ScanBlock {
            input: Some(self.bytes(items)),
            stores: if output.len() < LEAST_STREAMED_BYTES { Stores::Cached } else { self.stores },
            output,
            first_index: items.start as usize,
            exclusive: self.exclusive,
            by_network: false,
            upcoming: self.bytes(upcoming),
        }
    }
}

impl Runs<Raw> for ItemRuns<'_> {
    type Cell = u8;

    fn cells_per_value(&self) -> usize {
        self.reducer.value_bytes
    }

    fn has_input(&self) -> bool {
        true
    }

    fn has_many(&self) -> bool {
        self.reducer.segmenter().is_some() && self.renumbered.is_none()
    }

    fn fold(&self, items: Range<u64>, _: &[u8]) -> Raw {
        let mut parts =
            self.counting_up(items).map(|(part, index)| self.reducer.fold(self.bytes(&part), index));
        let mut total = parts.next().unwrap_or_else(|| self.reducer.init());
        parts.for_each(|part| self.reducer.join(&mut total, &part));
        total
    }

    fn scan(&self, items: Range<u64>, mut cells: &mut [u8], carry: &mut Raw, upcoming: &Range<u64>) {
        let Some(scanner) = self.reducer.scanner() else { return };
        for (part, first_index) in self.counting_up(items) {
            let own = cells.split_off_mut(..(part.end - part.start) as usize * self.cells_per_value());
            scanner.scan(
                ScanBlock { first_index, ..self.block(&part, own.unwrap_or_default(), upcoming) },
                carry,
            );
        }
    }

    fn store(&self, value: Raw, cells: &mut [u8]) {
        self.reducer.store(&value, cells);
    }

    fn scan_many(
        &self,
        items: Range<u64>,
        cells: &mut [u8],
        (segments, initial): Heads<Raw>,
        carry: &mut Raw,
        upcoming: &Range<u64>,
    ) -> u64 {
        // It starts on a cache line of its output.
        let count = if items.start.is_multiple_of(MANY_STEP) {
            (items.end - items.start) / MANY_STEP * MANY_STEP
        } else {
            0
        };
        let Some(segmenter) = self.reducer.segmenter().filter(|_| self.has_many() && count > 0) else {
            return items.start;
        };
        let (items, cells) =
            (items.start..items.start + count, &mut cells[..count as usize * self.cells_per_value()]);
        segmenter.scan(self.block(&items, cells, upcoming), segments, initial, carry);
        items.end
    }

    fn fold_many(
        &self,
        items: Range<u64>,
        output: &mut [u8],
        (segments, initial): Heads<Raw>,
    ) -> (usize, u64) {
        match self.reducer.segmenter().filter(|_| self.has_many()) {
            Some(segmenter) => {
                segmenter.fold(SegmentBlock { input: self.input, items, segments, output }, initial)
            }
            None => (0, items.start),
        }
    }
}

/// A reducer's own values.
pub struct ValueRuns<'a, R: Reducer> {
    pub reducer: &'a R,
    /// Absent for a scan in place.
    pub values: Option<&'a [R::Value]>,
    pub exclusive: bool,
}

impl<R: Reducer> Runs<R::Value> for ValueRuns<'_, R> {
    type Cell = R::Value;

    fn cells_per_value(&self) -> usize {
        1
    }

    fn has_input(&self) -> bool {
        self.values.is_some()
    }

    fn fold(&self, items: Range<u64>, cells: &[R::Value]) -> R::Value {
        let mut total = self.reducer.init();
        let values = self.values.map_or(cells, |values| &values[items.start as usize..items.end as usize]);
        values.iter().for_each(|value| self.reducer.join(&mut total, value));
        total
    }

    fn scan(&self, _: Range<u64>, cells: &mut [R::Value], carry: &mut R::Value, _: &Range<u64>) {
        scan_values(self.reducer, cells, carry, self.exclusive, false);
    }

    fn store(&self, value: R::Value, cells: &mut [R::Value]) {
        cells[0] = value;
    }
}
