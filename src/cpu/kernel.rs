//! The loops over items: the only code that is compiled for each type and operator. Above them, a
//! built-in value is a few raw words.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
use smallvec::SmallVec;

use super::histogram::BinCounts;
use super::interpreted::Interpreted;
use super::scan::scan_values;
use super::vectors::{self, Fold, FoldSegments, Scan, ScanBlock, ScanSegments, SegmentBlock};
use crate::data::Segments;
use crate::op::{Element, Histogram, ItemReducer, Layout, Loops, Operation, Reducer, Value};
use crate::plan::SCAN_BLOCK;
use crate::{Control, Result};

/// A value in its stored form, padded to whole words.
pub type Raw = SmallVec<[u64; 8]>;

pub(super) trait Kernel: Send + Sync {
    fn init(&self) -> Raw;
    fn join(&self, earlier: &mut Raw, later: &Raw);
    fn finish(&self, result: &mut Raw);
    fn fold(&self, items: &[u8], first_index: usize) -> Raw;
    fn scanner(&self) -> Option<&dyn Scanner>;

    fn segmenter(&self) -> Option<&dyn Segmenter> {
        None
    }

    /// Joins each item to a value of one word in memory. Returns false, and does nothing, if it has no such loop.
    fn accumulate(&self, _items: &[u8], _first_index: usize, _cell: &AtomicU64, _is_shared: bool) -> bool {
        false
    }

    /// Whether its values so far mean anything.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

pub trait Scanner: Sync {
    fn scan(&self, block: ScanBlock, carry: &mut Raw);
}

/// The loops over many short segments; see [`ScanSegments`] and [`FoldSegments`].
pub trait Segmenter: Sync {
    fn scan(&self, block: ScanBlock, segments: &Segments, initial: Option<&Raw>, carry: &mut Raw);
    fn fold(&self, block: SegmentBlock, initial: Option<&Raw>) -> (usize, u64);
}

/// A run's operation as a reducer.
pub struct BuiltIn<'a> {
    kernel: Box<dyn Kernel + 'a>,
    layout: Layout,
    commutes: bool,
    /// Whether every grouping of its joins is known to give the same bits.
    pub is_exact: bool,
    pub item_bytes: usize,
    pub value_bytes: usize,
}

impl<'a> BuiltIn<'a> {
    /// `control` can stop the user's own operator in the middle of a chunk.
    pub fn new(operation: &'a Operation, control: &'a Control) -> Self {
        let kernel = match &operation.own {
            Some(program) => Box::new(Interpreted::new(program, false, control)) as Box<dyn Kernel>,
            None => operation.with_loops(Kernels { channels: operation.channels }),
        };
        Self::with_kernel(operation, kernel)
    }

    /// One channel of `R`, without compiling the loops of every other operator.
    pub fn of<R: ItemReducer>() -> Self {
        let operation =
            Operation { op: R::OP, element: R::Element::TYPE, channels: 1, edges: Vec::new(), own: None };
        Self::with_kernel(&operation, Channels::<R>::boxed(1))
    }

    fn with_kernel(operation: &Operation, kernel: Box<dyn Kernel + 'a>) -> Self {
        let (layout, item_bytes) = (operation.layout(), operation.item_bytes());
        Self {
            kernel,
            value_bytes: layout.bytes(),
            layout,
            commutes: operation.commutes(),
            is_exact: operation.own.is_none() && !operation.rounds(),
            item_bytes,
        }
    }

    pub(super) fn wrapped(self, wrap: impl FnOnce(Box<dyn Kernel + 'a>) -> Box<dyn Kernel + 'a>) -> Self {
        Self { kernel: wrap(self.kernel), is_exact: false, ..self }
    }

    /// The join of whole items, of which the first has index `first_index`.
    #[inline]
    pub fn fold(&self, items: &[u8], first_index: usize) -> Raw {
        self.kernel.fold(items, first_index)
    }

    /// Joins each item in turn to the value in `cells`, reading and writing those every time. Cells that are
    /// shared must be a single one.
    pub fn accumulate(&self, items: &[u8], first_index: usize, cells: &[AtomicU64], is_shared: bool) {
        if self.kernel.accumulate(items, first_index, &cells[0], is_shared) {
            return;
        }
        for (item, index) in items.chunks(self.item_bytes).zip(first_index..) {
            let own = self.fold(item, index);
            let joined = |mut value: Raw| {
                self.join(&mut value, &own);
                value
            };
            if is_shared {
                cells[0].update(Relaxed, Relaxed, |word| joined(Raw::from_slice(&[word]))[0]);
            } else {
                let value = joined(cells.iter().map(|cell| cell.load(Relaxed)).collect());
                cells.iter().zip(value).for_each(|(cell, word)| cell.store(word, Relaxed));
            }
        }
    }

    /// Absent for an operator with bins.
    pub fn scanner(&self) -> Option<&dyn Scanner> {
        self.kernel.scanner()
    }

    /// Absent unless a value is one channel that fits the lanes of a register.
    pub fn segmenter(&self) -> Option<&dyn Segmenter> {
        self.kernel.segmenter()
    }

    /// The value that `bytes` start with.
    pub fn load(&self, bytes: &[u8]) -> Raw {
        let mut raw = self.init();
        cast_slice_mut(&mut raw)[..self.value_bytes].copy_from_slice(&bytes[..self.value_bytes]);
        raw
    }

    pub fn store(&self, value: &Raw, bytes: &mut [u8]) {
        bytes[..self.value_bytes].copy_from_slice(&cast_slice(value)[..self.value_bytes]);
    }

    /// Fails if the user's own operator did not end.
    pub fn check(&self) -> Result<()> {
        self.kernel.check()
    }

    pub fn typed<R: ItemReducer>(raw: &Raw) -> R::Value {
        R::load(cast_slice(&cast_slice::<u64, u8>(raw)[..size_of::<R::Stored>()])[0])
    }
}

impl Reducer for BuiltIn<'_> {
    type Value = Raw;

    fn init(&self) -> Raw {
        self.kernel.init()
    }

    #[inline]
    fn join(&self, earlier: &mut Raw, later: &Raw) {
        self.kernel.join(earlier, later);
    }

    fn finish(&self, result: &mut Raw) {
        self.kernel.finish(result);
    }

    fn commutes(&self) -> bool {
        self.commutes
    }

    #[inline]
    fn describe(&self, value: &Raw) -> Value {
        self.layout.read(cast_slice(value))
    }
}

/// The result for `items`, on this thread.
#[inline]
pub fn reduce_alone<R: ItemReducer>(items: &[R::Item]) -> R::Value {
    let reducer = R::default();
    let mut totals = [R::store(reducer.init())];
    Fold::<R> { items, first_index: 0, totals: &mut totals }.run_as_suits();
    let mut result = R::load(totals[0]);
    reducer.finish(&mut result);
    result
}

/// Makes the kernel that an operator asks for.
pub(super) struct Kernels {
    pub channels: usize,
}

impl Loops for Kernels {
    type Output = Box<dyn Kernel>;

    fn join_items<R: ItemReducer>(self) -> Box<dyn Kernel> {
        Channels::<R>::boxed(self.channels)
    }

    fn count_in_bins<T: Element>(self, histogram: Histogram<T>) -> Box<dyn Kernel> {
        Box::new(BinCounts::new(histogram))
    }
}

/// `count` interleaved channels of one operator; 1, 2 or 4.
struct Channels<R> {
    reducer: R,
    count: usize,
}

impl<R: ItemReducer> Channels<R> {
    fn boxed(count: usize) -> Box<dyn Kernel> {
        Box::new(Self { reducer: R::default(), count })
    }

    #[inline(always)]
    fn stored<'a>(&self, raw: &'a mut Raw) -> &'a mut [R::Stored] {
        cast_slice_mut(&mut cast_slice_mut::<u64, u8>(raw)[..self.count * size_of::<R::Stored>()])
    }
}

impl<R: ItemReducer> Kernel for Channels<R> {
    #[inline(always)]
    fn init(&self) -> Raw {
        let mut raw = Raw::from_buf_and_len([0; 8], (self.count * size_of::<R::Stored>()).div_ceil(8));
        self.stored(&mut raw).fill(R::store(self.reducer.init()));
        raw
    }

    fn join(&self, earlier: &mut Raw, later: &Raw) {
        let later: &[R::Stored] =
            cast_slice(&cast_slice::<u64, u8>(later)[..self.count * size_of::<R::Stored>()]);
        for (slot, later) in self.stored(earlier).iter_mut().zip(later) {
            let mut value = R::load(*slot);
            self.reducer.join(&mut value, &R::load(*later));
            *slot = R::store(value);
        }
    }

    fn finish(&self, result: &mut Raw) {
        for slot in self.stored(result) {
            let mut value = R::load(*slot);
            self.reducer.finish(&mut value);
            *slot = R::store(value);
        }
    }

    fn fold(&self, items: &[u8], first_index: usize) -> Raw {
        let mut raw = self.init();
        Fold::<R> { items: cast_slice(items), first_index, totals: self.stored(&mut raw) }.run_as_suits();
        raw
    }

    fn accumulate(&self, items: &[u8], first_index: usize, cell: &AtomicU64, is_shared: bool) -> bool {
        if const { size_of::<R::Stored>() > 8 } || self.count > 1 {
            return false;
        }
        for (item, index) in cast_slice::<u8, R::Item>(items).iter().zip(first_index..) {
            let joined = |word: u64| {
                let (mut bytes, width) = (word.to_ne_bytes(), size_of::<R::Stored>().min(8));
                let mut value = R::load(pod_read_unaligned(&bytes[..width]));
                self.reducer.join(&mut value, &R::lift(*item, index));
                bytes[..width].copy_from_slice(bytes_of(&R::store(value)));
                u64::from_ne_bytes(bytes)
            };
            match is_shared {
                true => _ = cell.update(Relaxed, Relaxed, joined),
                // Relaxed, it is a plain load and store that the compiler may not keep in a register.
                false => cell.store(joined(cell.load(Relaxed)), Relaxed),
            }
        }
        true
    }

    fn scanner(&self) -> Option<&dyn Scanner> {
        Some(self)
    }

    fn segmenter(&self) -> Option<&dyn Segmenter> {
        if const { R::FITS_LANES } && self.count == 1 { Some(self) } else { None }
    }
}

impl<R: ItemReducer> Segmenter for Channels<R> {
    fn scan(&self, block: ScanBlock, segments: &Segments, initial: Option<&Raw>, carry: &mut Raw) {
        let initial = initial.map(|raw| R::store(BuiltIn::typed::<R>(raw)));
        vectors::run(ScanSegments::<R> { block, segments, initial, carry: &mut self.stored(carry)[0] });
    }

    fn fold(&self, block: SegmentBlock, initial: Option<&Raw>) -> (usize, u64) {
        vectors::run(FoldSegments::<R> {
            block,
            initial: initial.map(|raw| R::store(BuiltIn::typed::<R>(raw))),
        })
    }
}

impl<R: ItemReducer> Scanner for Channels<R> {
    fn scan(&self, block: ScanBlock, carry: &mut Raw) {
        let carries = self.stored(carry);
        // Only where joins round can a network be told from any other grouping.
        if const { R::FITS_LANES } && !(R::ROUNDS && block.by_network) {
            return vectors::run(Scan::<R> { block, carries });
        }
        let input: Option<&[R::Item]> = block.input.map(cast_slice);
        let output: &mut [R::Stored] = cast_slice_mut(block.output);
        let mut values = Vec::with_capacity(SCAN_BLOCK.min(output.len()));
        for (number, slots) in output.chunks_mut(SCAN_BLOCK * self.count).enumerate() {
            let first = number * SCAN_BLOCK;
            for (channel, carry) in carries.iter_mut().enumerate() {
                let items: &[R::Item] = match input {
                    Some(items) => &items[first * self.count..][..slots.len()],
                    None => cast_slice(slots),
                };
                let items = items[channel..].iter().step_by(self.count).zip(block.first_index + first..);
                values.clear();
                values.extend(items.map(|(item, index)| R::lift(*item, index)));
                let mut running = R::load(*carry);
                scan_values(&self.reducer, &mut values, &mut running, block.exclusive, block.by_network);
                *carry = R::store(running);
                let slots = slots[channel..].iter_mut().step_by(self.count);
                slots.zip(&values).for_each(|(slot, value)| *slot = R::store(*value));
            }
        }
    }
}
