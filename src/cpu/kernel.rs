//! The loops over items: the only code that is compiled for each type and operator. Above them, a
//! built-in value is a few raw words.

use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::interpreted::Interpreted;
use super::prefix_sum::{self, Stores};
use super::scan::scan_values;
use crate::op::{Element, ItemReducer, Layout, Loops, Operation, Reducer, ScanLoop, Value};
use crate::plan::{FOLD_LANES, SCAN_BLOCK};
use crate::{Control, Result};

const MAX_CHANNELS: usize = 4;
/// Parts of a chunk that are read in turn. A core's prefetcher follows each, which keeps more of
/// memory's latency covered than one stream does.
const STREAMS: usize = 4;
/// A smaller chunk is read straight through, since the prefetcher loses streams that end so soon.
const LEAST_STREAMED_BYTES: usize = 64 << 10;

/// A value in its stored form, padded to whole words.
pub type Raw = SmallVec<[u64; 8]>;

/// One block of a scan.
pub struct ScanBlock<'a> {
    /// Absent when `output` holds the input.
    pub input: Option<&'a [u8]>,
    pub output: &'a mut [u8],
    pub first_index: usize,
    pub exclusive: bool,
    pub by_network: bool,
    pub stores: Stores,
    /// Input to fetch into the cache meanwhile.
    pub upcoming: &'a [u8],
}

pub(super) trait Kernel: Send + Sync {
    fn init(&self) -> Raw;
    fn join(&self, earlier: &mut Raw, later: &Raw);
    fn finish(&self, result: &mut Raw);
    fn fold(&self, items: &[u8], first_index: usize) -> Raw;
    fn scanner(&self) -> Option<&dyn Scanner>;

    /// Whether its values so far mean anything.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

pub trait Scanner: Sync {
    fn scan(&self, block: ScanBlock, carry: &mut Raw);
}

/// A run's operation as a reducer.
pub struct BuiltIn<'a> {
    kernel: Box<dyn Kernel + 'a>,
    layout: Layout,
    commutes: bool,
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
        Self { kernel, value_bytes: layout.bytes(), layout, commutes: operation.commutes(), item_bytes }
    }

    pub(super) fn wrapped(self, wrap: impl FnOnce(Box<dyn Kernel + 'a>) -> Box<dyn Kernel + 'a>) -> Self {
        Self { kernel: wrap(self.kernel), ..self }
    }

    /// The join of whole items, of which the first has index `first_index`.
    #[inline]
    pub fn fold(&self, items: &[u8], first_index: usize) -> Raw {
        self.kernel.fold(items, first_index)
    }

    /// Absent for an operator with bins.
    pub fn scanner(&self) -> Option<&dyn Scanner> {
        self.kernel.scanner()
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

/// Makes the kernel that an operator asks for.
pub(super) struct Kernels {
    pub channels: usize,
}

impl Loops for Kernels {
    type Output = Box<dyn Kernel>;

    fn join_items<R: ItemReducer>(self) -> Box<dyn Kernel> {
        Channels::<R>::boxed(self.channels)
    }

    fn count_in_bins<T: Element>(
        self,
        bins: usize,
        bin_of: impl Fn(T) -> usize + Send + Sync + 'static,
    ) -> Box<dyn Kernel> {
        Box::new(BinCounts { bins, bin_of, element: PhantomData })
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

    #[inline(always)]
    fn raw(&self, values: &[R::Value]) -> Raw {
        let mut raw = Raw::from_buf_and_len([0; 8], (self.count * size_of::<R::Stored>()).div_ceil(8));
        self.stored(&mut raw).iter_mut().zip(values).for_each(|(slot, value)| *slot = R::store(*value));
        raw
    }

    /// Lane l takes in the item whose index is `offsets[l]` past `index`.
    #[inline(always)]
    fn take_in(
        &self,
        lanes: &mut [R::Value; FOLD_LANES],
        offsets: &[usize; FOLD_LANES],
        block: &[R::Item; FOLD_LANES],
        index: usize,
    ) {
        for lane in 0..FOLD_LANES {
            self.reducer.join(&mut lanes[lane], &R::lift(block[lane], index + offsets[lane]));
        }
    }

    /// Independent accumulators break the chain of dependent joins, and become vector registers.
    /// Lane l holds channel l mod `count`.
    #[inline(always)]
    fn fold_in_lanes(&self, items: &[R::Item], first_index: usize) -> Raw {
        let (reducer, shift) = (self.reducer, self.count.ilog2());
        let mut lanes = [reducer.init(); FOLD_LANES];
        let offsets: [usize; FOLD_LANES] = std::array::from_fn(|lane| lane >> shift);
        let (blocks, tail) = items.as_chunks::<FOLD_LANES>();
        let first_of = |block: usize| first_index + ((block * FOLD_LANES) >> shift);
        let stream_length =
            if size_of_val(items) < LEAST_STREAMED_BYTES { 0 } else { blocks.len() / STREAMS };
        let streams: [_; STREAMS] =
            std::array::from_fn(|stream| &blocks[stream * stream_length..][..stream_length]);
        for step in 0..stream_length {
            for (number, stream) in streams.iter().enumerate() {
                self.take_in(&mut lanes, &offsets, &stream[step], first_of(number * stream_length + step));
            }
        }
        for (number, block) in blocks.iter().enumerate().skip(STREAMS * stream_length) {
            self.take_in(&mut lanes, &offsets, block, first_of(number));
        }
        let index = first_of(blocks.len());
        // A copy for the loops of run-time length, so that `lanes` can stay in registers.
        let mut folded = lanes;
        for (lane, item) in tail.iter().enumerate() {
            reducer.join(&mut folded[lane], &R::lift(*item, index + offsets[lane]));
        }
        let mut width = FOLD_LANES;
        while width > self.count {
            width /= 2;
            let (lower, upper) = folded.split_at_mut(width);
            lower.iter_mut().zip(upper).for_each(|(lane, other)| reducer.join(lane, other));
        }
        self.raw(&folded)
    }
}

impl<R: ItemReducer> Kernel for Channels<R> {
    fn init(&self) -> Raw {
        self.raw(&[self.reducer.init(); MAX_CHANNELS])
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
        let items: &[R::Item] = cast_slice(items);
        if self.reducer.commutes() && items.len() >= FOLD_LANES {
            return pulp::Arch::new().dispatch(
                #[inline(always)]
                || self.fold_in_lanes(items, first_index),
            );
        }
        let mut totals = [self.reducer.init(); MAX_CHANNELS];
        for (channel, total) in totals.iter_mut().enumerate().take(self.count) {
            for (item, index) in items.iter().skip(channel).step_by(self.count).zip(first_index..) {
                self.reducer.join(total, &R::lift(*item, index));
            }
        }
        self.raw(&totals)
    }

    fn scanner(&self) -> Option<&dyn Scanner> {
        Some(self)
    }
}

impl<R: ItemReducer> Scanner for Channels<R> {
    fn scan(&self, mut block: ScanBlock, carry: &mut Raw) {
        let carries = self.stored(carry);
        let adds = const { matches!(R::OP.definition().scan_loop, ScanLoop::Adds) };
        let is_plain_sum = adds && self.count == 1 && !block.by_network;
        if is_plain_sum {
            return prefix_sum::scan::<R::Element>(&mut block, &mut cast_slice_mut(carries)[0]);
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

/// The kernel of an operator with bins.
struct BinCounts<T, F> {
    bins: usize,
    bin_of: F,
    element: PhantomData<T>,
}

/// Counts are as wide as the element, and lie in that type's bits.
fn counts<T: Element>(raw: &mut Raw) -> &mut [T] {
    cast_slice_mut(raw)
}

impl<T: Element, F: Fn(T) -> usize + Send + Sync> Kernel for BinCounts<T, F> {
    fn init(&self) -> Raw {
        smallvec::smallvec![0; (self.bins * size_of::<T>()).div_ceil(8)]
    }

    fn join(&self, earlier: &mut Raw, later: &Raw) {
        for (count, more) in counts::<T>(earlier).iter_mut().zip(cast_slice::<u64, T>(later)) {
            *count = T::from_raw(count.raw() + more.raw());
        }
    }

    fn finish(&self, _result: &mut Raw) {}

    fn fold(&self, items: &[u8], _first_index: usize) -> Raw {
        let mut raw = self.init();
        let counts = counts::<T>(&mut raw);
        for item in cast_slice::<u8, T>(items) {
            let count = &mut counts[(self.bin_of)(*item)];
            *count = T::from_raw(count.raw() + 1);
        }
        raw
    }

    fn scanner(&self) -> Option<&dyn Scanner> {
        None
    }
}
