//! The join of a chunk's items.

use bytemuck::Zeroable;

use super::register::{Loop, Register, index, loaded, offsets, repeated, scanned, spill, width};
use crate::cpu::joined;
use crate::op::{ItemReducer, Lanes};
use crate::plan::FOLD_LANES;

/// Parts of a chunk that are read in turn. A core's prefetcher follows each, which keeps more of
/// memory's latency covered than one stream does.
const STREAMS: usize = 4;
/// A smaller chunk is read straight through, since the prefetcher loses streams that end so soon.
const LEAST_STREAMED_BYTES: usize = 64 << 10;
const FETCHED_AHEAD_BYTES: usize = 4 << 10;
const LINE_BYTES: usize = 64;
const MOST_REGISTERS: usize = FOLD_LANES / 4;

/// It leaves each channel's total in `totals`.
pub struct Fold<'a, R: ItemReducer> {
    /// The channels lie in turn.
    pub items: &'a [R::Item],
    pub first_index: usize,
    pub totals: &'a mut [R::Stored],
}

impl<R: ItemReducer> Loop for Fold<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<V: Register>(self, like: V) {
        let identity = repeated::<R, V>(like, &[R::store(R::default().init())]);
        // Naming the usual count of channels lets the compiler drop what the others need.
        match self.totals.len() {
            channels if const { R::COMMUTES } => self.in_any_order(identity, channels),
            1 if const { R::PREFERS_SCALARS } => self.in_fours(),
            1 => self.in_order(identity, 1),
            channels => self.in_order(identity, channels),
        }
    }
}

impl<R: ItemReducer> Fold<'_, R> {
    /// Where grouping shows, the accumulators are always as many. Elsewhere, only as many as keep a core busy.
    const REGISTERS: usize = match (R::ROUNDS, size_of::<R::Stored>() > size_of::<R::Element>()) {
        _ if R::LOCATES => 1,
        (true, _) => FOLD_LANES / width::<R>(),
        (false, true) => 2,
        (false, false) => 4,
    };

    /// One item after another, for what does not fill the registers.
    #[inline(always)]
    pub fn one_by_one(self) {
        let (reducer, channels) = (R::default(), self.totals.len());
        for (channel, slot) in self.totals.iter_mut().enumerate() {
            let mut total = R::load(*slot);
            for (item, index) in self.items.iter().skip(channel).step_by(channels).zip(self.first_index..) {
                reducer.join(&mut total, &R::lift(*item, index));
            }
            *slot = R::store(total);
        }
    }

    /// Only one join in four waits for the total.
    #[inline(never)]
    fn in_fours(self) {
        let ((fours, rest), mut total) = (self.items.as_chunks::<4>(), R::load(self.totals[0]));
        let joined = |earlier, later| joined(&R::default(), &earlier, &later);
        for (four, first) in fours.iter().zip((self.first_index..).step_by(4)) {
            let pair =
                |at: usize| joined(R::lift(four[at], first + at), R::lift(four[at + 1], first + at + 1));
            total = joined(total, joined(pair(0), pair(2)));
        }
        self.totals[0] = R::store(total);
        Self { items: rest, first_index: self.first_index + 4 * fours.len(), ..self }.one_by_one();
    }

    #[inline(always)]
    fn in_order<V: Register>(self, identity: Lanes<V>, channels: usize) {
        let like = identity[0];
        let (shift, stride, offsets) =
            (channels.ilog2(), channels * size_of::<R::Element>(), offsets::<R, V>(like, channels));
        let (registers, mut total) = (self.items.chunks_exact(width::<R>()), identity);
        let rest = registers.remainder();
        for (number, items) in registers.enumerate() {
            let first = like.splat(index::<R>(self.first_index + ((number * width::<R>()) >> shift)));
            let values =
                R::lift_lanes(loaded::<R::Element, _, V>(like, items), R::add_indices(first, offsets));
            total = R::join_lanes(total, scanned::<R, V>(values, identity, stride)[1]);
        }
        let mut lanes = [R::Stored::zeroed(); MOST_REGISTERS];
        spill::<R, V>(total, &mut lanes);
        self.totals.copy_from_slice(&lanes[..channels]);
        Self {
            items: rest,
            first_index: self.first_index + ((self.items.len() - rest.len()) >> shift),
            ..self
        }
        .one_by_one();
    }

    /// Independent accumulators break the chain of dependent joins. Lane l holds channel l mod the channels.
    #[inline(always)]
    fn in_any_order<V: Register>(self, identity: Lanes<V>, channels: usize) {
        let (like, reducer) = (identity[0], R::default());
        let (shift, mut held) = (channels.ilog2(), [identity; MOST_REGISTERS]);
        let (blocks, rest) = self.items.as_chunks::<FOLD_LANES>();
        let first_of = |block: usize| self.first_index + ((block * FOLD_LANES) >> shift);
        let is_long = size_of_val(self.items) >= LEAST_STREAMED_BYTES;
        // Where joins round, the order of reading is that of joining, which no processor may change.
        let is_straight = is_long && !R::ROUNDS && like.prefers_one_stream();
        let length = if is_long && !is_straight { blocks.len() / STREAMS } else { 0 };
        let ahead = FETCHED_AHEAD_BYTES / size_of::<[R::Item; FOLD_LANES]>();
        let upcoming = blocks.get(ahead..).filter(|_| is_straight).unwrap_or_default();
        // One loop for the streams and for the blocks after them, which keeps a small build small. The inner one is
        // there to be unrolled: a prefetcher follows a load's stride, so each stream needs loads of its own.
        for turn in 0..blocks.len().div_ceil(STREAMS) {
            for stream in 0..STREAMS {
                let number = if turn < length { stream * length + turn } else { turn * STREAMS + stream };
                let Some(block) = blocks.get(number) else { continue };
                if let Some(later) = upcoming.get(number) {
                    let lines = bytemuck::cast_slice::<_, u8>(later).as_chunks::<LINE_BYTES>().0;
                    lines.iter().for_each(|line| like.prefetch(&line[0]));
                }
                let first = like.splat(index::<R>(first_of(number)));
                if const { R::LOCATES } {
                    // With one index for the whole block, its registers are compared by their values alone.
                    let mut best = R::lift_lanes(loaded::<R::Element, _, V>(like, block), first);
                    for register in 1..FOLD_LANES / width::<R>() {
                        let items = loaded::<R::Element, _, V>(like, &block[register * width::<R>()..]);
                        best = R::join_lanes(best, R::lift_lanes(items, first));
                    }
                    held[0] = R::join_lanes(held[0], best);
                    continue;
                }
                for register in 0..FOLD_LANES / width::<R>() {
                    let items = loaded::<R::Element, _, V>(like, &block[register * width::<R>()..]);
                    let own = &mut held[register % Self::REGISTERS];
                    *own = R::join_lanes(*own, R::lift_lanes(items, first));
                }
            }
        }

        // The last few items go to the first lanes, before any two of those meet.
        let mut registers = Self::REGISTERS;
        while registers > 1 && (rest.is_empty() || !R::ROUNDS) {
            registers /= 2;
            for register in 0..registers {
                held[register] = R::join_lanes(held[register], held[register + registers]);
            }
        }
        let (mut lanes, mut count) = ([R::Stored::zeroed(); FOLD_LANES], registers * width::<R>());
        for register in 0..Self::REGISTERS {
            spill::<R, V>(held[register], &mut lanes[register * width::<R>()..]);
        }
        let join_into = |slot: &mut R::Stored, later: R::Value| {
            let mut value = R::load(*slot);
            reducer.join(&mut value, &later);
            *slot = R::store(value);
        };
        for (lane, item) in rest.iter().enumerate() {
            join_into(
                &mut lanes[lane & (count - 1)],
                R::lift(*item, first_of(blocks.len()) + (lane >> shift)),
            );
        }
        while count > channels {
            count /= 2;
            let (lower, upper) = lanes.split_at_mut(count);
            lower.iter_mut().zip(upper).for_each(|(slot, other)| join_into(slot, R::load(*other)));
        }
        // What was located is a block, so that is searched for the item.
        for (channel, slot) in lanes[..channels].iter_mut().enumerate() {
            let Some(first) = R::found_at(R::load(*slot)) else { break };
            let block = self.items[(first - self.first_index) << shift..].iter().take(FOLD_LANES);
            *slot = R::store(reducer.init());
            for (item, index) in block.skip(channel).step_by(channels).zip(first..) {
                join_into(slot, R::lift(*item, index));
            }
        }
        self.totals.copy_from_slice(&lanes[..channels]);
    }
}
