//! The leaf loops: the only code that is generic over type and operator. Above them, a built-in
//! value is a few raw words.

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;

use super::prefix_sum::{self, Stores};
use super::scan::scan_values;
use crate::op::{
    Affine, All, And, Any, Concat, Element, Histogram, Layout, Leaf, Max, MaxLoc, Mean, Min, MinLoc, MinMax,
    Op, Operation, Or, Product, Reducer, Sum, Value, Xor, with_element,
};
use crate::plan::{FOLD_LANES, SCAN_BLOCK};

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
}

pub trait Scanner: Sync {
    fn scan(&self, block: ScanBlock, carry: &mut Raw);
}

/// A built-in operation as a reducer.
pub struct BuiltIn {
    kernel: Box<dyn Kernel>,
    layout: Layout,
    commutes: bool,
    pub item_bytes: usize,
    pub value_bytes: usize,
}

impl BuiltIn {
    pub fn new(operation: &Operation) -> Self {
        Self::with_kernel(operation, with_element!(operation.element, T => kernel_of::<T>(operation)))
    }

    /// One channel of `L`, without compiling the loops of every other operator.
    pub fn of<L: Leaf>() -> Self {
        let operation = Operation { op: L::OP, element: L::Element::TYPE, channels: 1, edges: Vec::new() };
        Self::with_kernel(&operation, Channels::<L>::boxed(1))
    }

    fn with_kernel(operation: &Operation, kernel: Box<dyn Kernel>) -> Self {
        let (layout, item_bytes) = (operation.layout(), operation.item_bytes());
        Self { kernel, value_bytes: layout.bytes(), layout, commutes: operation.op.commutes(), item_bytes }
    }

    pub(super) fn wrapped(self, wrap: impl FnOnce(Box<dyn Kernel>) -> Box<dyn Kernel>) -> Self {
        Self { kernel: wrap(self.kernel), ..self }
    }

    /// The join of whole items, of which the first has index `first_index`.
    #[inline]
    pub fn fold(&self, items: &[u8], first_index: usize) -> Raw {
        self.kernel.fold(items, first_index)
    }

    /// Absent for a histogram.
    pub fn scanner(&self) -> Option<&dyn Scanner> {
        self.kernel.scanner()
    }

    pub fn typed<L: Leaf>(raw: &Raw) -> L::Value {
        L::load(cast_slice(&cast_slice::<u64, u8>(raw)[..size_of::<L::Stored>()])[0])
    }
}

impl Reducer for BuiltIn {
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

fn kernel_of<T: Element>(operation: &Operation) -> Box<dyn Kernel> {
    let boxed = match operation.op {
        Op::Sum => Channels::<Sum<T>>::boxed,
        Op::Product => Channels::<Product<T>>::boxed,
        Op::Min => Channels::<Min<T>>::boxed,
        Op::Max => Channels::<Max<T>>::boxed,
        Op::MinMax => Channels::<MinMax<T>>::boxed,
        Op::MinLoc => Channels::<MinLoc<T>>::boxed,
        Op::MaxLoc => Channels::<MaxLoc<T>>::boxed,
        Op::And => Channels::<And<T>>::boxed,
        Op::Or => Channels::<Or<T>>::boxed,
        Op::Xor => Channels::<Xor<T>>::boxed,
        Op::All => Channels::<All<T>>::boxed,
        Op::Any => Channels::<Any<T>>::boxed,
        Op::Mean => Channels::<Mean<T>>::boxed,
        Op::Affine => Channels::<Affine<T>>::boxed,
        Op::Concat => Channels::<Concat>::boxed,
        Op::Histogram => return Box::new(Histogram::new(operation.edges.iter().map(|edge| T::cast(*edge)))),
    };
    boxed(operation.channels)
}

/// `count` interleaved channels of one operator; 1, 2 or 4.
pub(super) struct Channels<L> {
    leaf: L,
    count: usize,
}

impl<L: Leaf> Channels<L> {
    pub(super) fn boxed(count: usize) -> Box<dyn Kernel> {
        Box::new(Self { leaf: L::default(), count })
    }

    #[inline(always)]
    fn stored<'a>(&self, raw: &'a mut Raw) -> &'a mut [L::Stored] {
        cast_slice_mut(&mut cast_slice_mut::<u64, u8>(raw)[..self.count * size_of::<L::Stored>()])
    }

    #[inline(always)]
    fn raw(&self, values: &[L::Value]) -> Raw {
        let mut raw = Raw::from_buf_and_len([0; 8], (self.count * size_of::<L::Stored>()).div_ceil(8));
        self.stored(&mut raw).iter_mut().zip(values).for_each(|(slot, value)| *slot = L::store(*value));
        raw
    }

    /// Lane l takes in the item whose index is `offsets[l]` past `index`.
    #[inline(always)]
    fn take_in(
        &self,
        lanes: &mut [L::Value; FOLD_LANES],
        offsets: &[usize; FOLD_LANES],
        block: &[L::Item; FOLD_LANES],
        index: usize,
    ) {
        for lane in 0..FOLD_LANES {
            self.leaf.join(&mut lanes[lane], &L::lift(block[lane], index + offsets[lane]));
        }
    }

    /// Independent accumulators break the chain of dependent joins, and become vector registers.
    /// Lane l holds channel l mod `count`.
    #[inline(always)]
    fn fold_in_lanes(&self, items: &[L::Item], first_index: usize) -> Raw {
        let (leaf, shift) = (self.leaf, self.count.ilog2());
        let mut lanes = [leaf.init(); FOLD_LANES];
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
            leaf.join(&mut folded[lane], &L::lift(*item, index + offsets[lane]));
        }
        let mut width = FOLD_LANES;
        while width > self.count {
            width /= 2;
            let (lower, upper) = folded.split_at_mut(width);
            lower.iter_mut().zip(upper).for_each(|(lane, other)| leaf.join(lane, other));
        }
        self.raw(&folded)
    }
}

impl<L: Leaf> Kernel for Channels<L> {
    fn init(&self) -> Raw {
        self.raw(&[self.leaf.init(); MAX_CHANNELS])
    }

    fn join(&self, earlier: &mut Raw, later: &Raw) {
        let later: &[L::Stored] =
            cast_slice(&cast_slice::<u64, u8>(later)[..self.count * size_of::<L::Stored>()]);
        for (slot, later) in self.stored(earlier).iter_mut().zip(later) {
            let mut value = L::load(*slot);
            self.leaf.join(&mut value, &L::load(*later));
            *slot = L::store(value);
        }
    }

    fn finish(&self, result: &mut Raw) {
        for slot in self.stored(result) {
            let mut value = L::load(*slot);
            self.leaf.finish(&mut value);
            *slot = L::store(value);
        }
    }

    fn fold(&self, items: &[u8], first_index: usize) -> Raw {
        let items: &[L::Item] = cast_slice(items);
        if self.leaf.commutes() && items.len() >= FOLD_LANES {
            return pulp::Arch::new().dispatch(
                #[inline(always)]
                || self.fold_in_lanes(items, first_index),
            );
        }
        let mut totals = [self.leaf.init(); MAX_CHANNELS];
        for (channel, total) in totals.iter_mut().enumerate().take(self.count) {
            for (item, index) in items.iter().skip(channel).step_by(self.count).zip(first_index..) {
                self.leaf.join(total, &L::lift(*item, index));
            }
        }
        self.raw(&totals)
    }

    fn scanner(&self) -> Option<&dyn Scanner> {
        Some(self)
    }
}

impl<L: Leaf> Scanner for Channels<L> {
    fn scan(&self, mut block: ScanBlock, carry: &mut Raw) {
        let carries = self.stored(carry);
        let is_plain_sum = L::OP == Op::Sum && self.count == 1 && !block.by_network;
        if is_plain_sum && prefix_sum::try_scan::<L::Element>(&mut block, &mut cast_slice_mut(carries)[0]) {
            return;
        }
        let input: Option<&[L::Item]> = block.input.map(cast_slice);
        let output: &mut [L::Stored] = cast_slice_mut(block.output);
        let mut values = Vec::with_capacity(SCAN_BLOCK.min(output.len()));
        for (number, slots) in output.chunks_mut(SCAN_BLOCK * self.count).enumerate() {
            let first = number * SCAN_BLOCK;
            for (channel, carry) in carries.iter_mut().enumerate() {
                values.clear();
                match input {
                    Some(items) => {
                        let items =
                            items[first * self.count..][channel..slots.len()].iter().step_by(self.count);
                        values.extend(
                            items.zip(block.first_index + first..).map(|(item, index)| L::lift(*item, index)),
                        );
                    }
                    None => {
                        values.extend(slots[channel..].iter().step_by(self.count).map(|slot| L::load(*slot)))
                    }
                }
                let mut running = L::load(*carry);
                scan_values(&self.leaf, &mut values, &mut running, block.exclusive, block.by_network);
                *carry = L::store(running);
                let slots = slots[channel..].iter_mut().step_by(self.count);
                slots.zip(&values).for_each(|(slot, value)| *slot = L::store(*value));
            }
        }
    }
}

/// A histogram's counts are as wide as its element, and lie in that type's bits.
fn counts<T: Element>(raw: &mut Raw) -> &mut [T] {
    cast_slice_mut(raw)
}

impl<T: Element> Kernel for Histogram<T> {
    fn init(&self) -> Raw {
        smallvec::smallvec![0; (self.bins() * size_of::<T>()).div_ceil(8)]
    }

    fn join(&self, earlier: &mut Raw, later: &Raw) {
        for (count, more) in counts::<T>(earlier).iter_mut().zip(cast_slice::<u64, T>(later)) {
            *count = T::from_raw(count.raw() + more.raw());
        }
    }

    fn finish(&self, _result: &mut Raw) {}

    fn fold(&self, items: &[u8], _first_index: usize) -> Raw {
        let mut raw = Kernel::init(self);
        let counts = counts::<T>(&mut raw);
        for item in cast_slice::<u8, T>(items) {
            let count = &mut counts[self.bin(*item)];
            *count = T::from_raw(count.raw() + 1);
        }
        raw
    }

    fn scanner(&self) -> Option<&dyn Scanner> {
        None
    }
}
