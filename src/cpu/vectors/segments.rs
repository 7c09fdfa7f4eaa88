//! Scans and totals of many short segments, of one channel.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::register::{
    BYTES, Loop, Register, index, loaded, offsets, repeated, scanned, spill, stored, width,
};
use super::scan::{ScanBlock, Stores, moved_up};
use crate::cpu::joined;
use crate::data::Segments;
use crate::op::{Arithmetic, ItemReducer, Lanes};

#[inline(always)]
fn choose<V: Register>(mask: V, if_set: Lanes<V>, if_clear: Lanes<V>) -> Lanes<V> {
    [mask.choose(if_set[0], if_clear[0]), mask.choose(if_set[1], if_clear[1])]
}

#[inline(always)]
fn first_lane<R: ItemReducer, V: Register>(values: Lanes<V>) -> R::Stored {
    let mut lanes = [R::Stored::zeroed(); BYTES / 4];
    spill::<R, V>(values, &mut lanes);
    lanes[0]
}

/// In each lane, the bits of the lanes from `lowest(lane)` up to itself.
#[inline(always)]
fn bits_from<R: ItemReducer, V: Register>(like: V, lowest: impl Fn(usize) -> usize) -> V {
    let all: [R::Element; BYTES / 4] =
        std::array::from_fn(|lane| index::<R>((2 << lane) - (1 << lowest(lane))));
    loaded::<R::Element, _, V>(like, &all)[0]
}

/// The flat scan's network, in which a lane takes in no value from before a head. The block is whole registers.
pub struct ScanSegments<'a, R: ItemReducer> {
    pub block: ScanBlock<'a>,
    pub segments: &'a Segments,
    /// What each segment starts from, if not the identity.
    pub initial: Option<R::Stored>,
    pub carry: &'a mut R::Stored,
}

impl<R: ItemReducer> Loop for ScanSegments<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<V: Register>(self, like: V) {
        let Self { block: ScanBlock { input, output, first_index, exclusive, stores, upcoming, .. }, .. } =
            self;
        let (stride, half, zero) = (size_of::<R::Element>(), width::<R>() / 2, like.splat(R::Element::ZERO));
        let nothing = R::store(R::default().init());
        let (identity, start) =
            (repeated::<R, V>(like, &[nothing]), repeated::<R, V>(like, &[self.initial.unwrap_or(nothing)]));
        let mut running = repeated::<R, V>(like, &[*self.carry]);
        let own = bits_from::<R, V>(like, |lane| lane);
        let in_two = bits_from::<R, V>(like, |lane| lane - (lane % half).min(1));
        let (in_half, in_all) =
            (bits_from::<R, V>(like, |lane| lane - lane % half), bits_from::<R, V>(like, |_| 0));
        let mut indices = R::add_indices(like.splat(index::<R>(first_index)), offsets::<R, V>(like, 1));
        let items = cast_slice::<u8, R::Item>(input.unwrap_or_default()).chunks_exact(width::<R>());
        let slots = output.chunks_exact_mut(width::<R>() * size_of::<R::Stored>());
        for ((items, slots), at) in items.zip(slots).zip((0..).step_by(width::<R>())) {
            if let Some(ahead) = upcoming.get(at * size_of::<R::Item>()) {
                like.prefetch(ahead);
            }
            let flags = like.splat(index::<R>(self.segments.flags((first_index + at) as u64) as usize));
            let is_open = |lanes: V| flags.and(lanes).equals::<R::Element>(zero);
            let mut x = R::lift_lanes(loaded::<R::Element, _, V>(like, items), indices);
            if self.initial.is_some() {
                x = choose(is_open(own), x, R::join_lanes(start, x));
            }
            let below = |x: Lanes<V>, by| [x[0].shifted(identity[0], by), x[1].shifted(identity[1], by)];
            x = choose(is_open(own), R::join_lanes(below(x, stride), x), x);
            if stride == 4 {
                x = choose(is_open(in_two), R::join_lanes(below(x, 8), x), x);
            }
            let lower = [
                x[0].last_in_halves(stride).raised(identity[0]),
                x[1].last_in_halves(stride).raised(identity[1]),
            ];
            x = choose(is_open(in_half), R::join_lanes(lower, x), x);
            let last = |x: V| x.last_in_halves(stride).upper();
            let mut shown = choose(is_open(in_all), R::join_lanes(running, x), x);
            if exclusive {
                shown = choose(is_open(own), moved_up(shown, running, stride), start);
            }
            let total = [last(x[0]), last(x[1])];
            running = choose(is_open(last(in_all)), R::join_lanes(running, total), total);
            for (slot, register) in slots.as_chunks_mut::<BYTES>().0.iter_mut().zip(stored::<R, V>(shown)) {
                if stores == Stores::Cached { *slot = register.bytes() } else { register.stream(slot) }
            }
            indices = R::add_indices(indices, like.splat(index::<R>(width::<R>())));
        }
        like.fence();
        *self.carry = first_lane::<R, V>(running);
    }
}

/// `total` joined with a register's values: lane by lane if they commute, and else with their total in every lane.
#[inline(always)]
fn with_register<R: ItemReducer, V: Register>(
    total: Lanes<V>,
    values: Lanes<V>,
    identity: Lanes<V>,
) -> Lanes<V> {
    let stride = size_of::<R::Element>();
    R::join_lanes(total, if R::COMMUTES { values } else { scanned::<R, V>(values, identity, stride)[1] })
}

/// Whole segments, and a place for each one's result.
pub struct SegmentBlock<'a> {
    /// All of the run's.
    pub input: &'a [u8],
    pub items: Range<u64>,
    pub segments: &'a Segments,
    pub output: &'a mut [u8],
}

/// It stops at the first segment that is long enough for the flat fold, and returns how many came before that,
/// and its head.
pub struct FoldSegments<'a, R: ItemReducer> {
    pub block: SegmentBlock<'a>,
    pub initial: Option<R::Stored>,
}

impl<R: ItemReducer> Loop for FoldSegments<'_, R> {
    type Output = (usize, u64);

    #[inline(always)]
    fn run<V: Register>(self, like: V) -> (usize, u64) {
        const LONG: usize = 256;
        /// Items ahead that are fetched, since the prefetcher follows one stream too slowly.
        const AHEAD_BYTES: usize = 2048;
        const LINE_BYTES: usize = 64;
        let (SegmentBlock { input, items, segments, output }, reducer) = (self.block, R::default());
        let (all, stride) = (cast_slice::<u8, R::Item>(input), size_of::<R::Element>());
        let (identity, offsets) =
            (repeated::<R, V>(like, &[R::store(reducer.init())]), offsets::<R, V>(like, 1));
        let (slots, mut at) = (cast_slice_mut::<u8, R::Stored>(output), items.start as usize);
        // The heads after `at` that have been loaded, with item `base` in the lowest bit.
        let (mut base, mut flags) = (at + 1, segments.flags(items.start + 1));
        for (number, slot) in slots.iter_mut().enumerate() {
            while flags == 0 && base < at + LONG {
                base = (base + 64) & !7;
                flags = segments.flags(base as u64);
            }
            let end = base + flags.trailing_zeros() as usize;
            // The last register may reach past the segment's end.
            if flags == 0 || end + width::<R>() > all.len() {
                return (number, at as u64);
            }
            flags &= flags - 1;
            for ahead in (at * size_of::<R::Item>()..end * size_of::<R::Item>()).step_by(LINE_BYTES) {
                like.prefetch(&input[(ahead + AHEAD_BYTES).min(input.len() - 1)]);
            }
            let (mut total, own) = (identity, &all[at..end + width::<R>()]);
            let mut indices = R::add_indices(like.splat(index::<R>(at)), offsets);
            let (whole, rest) = ((end - at) / width::<R>(), (end - at) % width::<R>());
            for items in own.chunks_exact(width::<R>()).take(whole) {
                let values = R::lift_lanes(loaded::<R::Element, _, V>(like, items), indices);
                total = with_register::<R, V>(total, values, identity);
                indices = R::add_indices(indices, like.splat(index::<R>(width::<R>())));
            }
            if rest > 0 {
                let items = &own[whole * width::<R>()..];
                let values = R::lift_lanes(loaded::<R::Element, _, V>(like, items), indices);
                let is_inside = like.splat(index::<R>(rest)).exceeds::<R::Element>(offsets);
                total = with_register::<R, V>(total, choose(is_inside, values, identity), identity);
            }
            let total = if R::COMMUTES { scanned::<R, V>(total, identity, stride)[1] } else { total };
            let total = R::load(first_lane::<R, V>(total));
            let mut value = self.initial.map_or(total, |initial| joined(&reducer, &R::load(initial), &total));
            reducer.finish(&mut value);
            (*slot, at) = (R::store(value), end);
        }
        (slots.len(), items.end)
    }
}
