//! A block's prefixes. Compilers do not vectorise a scan by themselves.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::register::{
    BYTES, HALF, Loop, Register, index, loaded, offsets, repeated, scanned, spill, stored, width,
};
use crate::cpu::joined;
use crate::op::{ItemReducer, Lanes};
use crate::plan::SCAN_BLOCK;

const LINE: usize = 64;

/// How a scan writes its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stores {
    Cached,
    /// Past the cache, which saves reading each line before it is overwritten. The vectors start
    /// on the output's first whole line, so a float's rounding follows the output's address.
    Streaming,
    /// Past the cache where the address allows it, with the vectors where `Cached` has them. This is
    /// slower than `Streaming` unless the output starts on a line.
    StreamingUnshifted,
}

impl Stores {
    /// An output this large would not stay in a last-level cache anyway.
    pub fn for_output(bytes: usize) -> Self {
        if bytes >= 16 << 20 { Self::Streaming } else { Self::Cached }
    }

    /// The same, or else stores under which the address cannot change the rounding.
    pub fn unshifted_if(self, must_repeat: impl FnOnce() -> bool) -> Self {
        if self == Self::Streaming && must_repeat() { Self::StreamingUnshifted } else { self }
    }
}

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

pub struct Scan<'a, R: ItemReducer> {
    pub block: ScanBlock<'a>,
    /// One for each channel.
    pub carries: &'a mut [R::Stored],
}

impl<R: ItemReducer> Loop for Scan<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<V: Register>(self, like: V) {
        // Naming the usual count of channels lets the compiler drop what the others need.
        match self.carries.len() {
            1 => self.of_channels(like, 1),
            channels => self.of_channels(like, channels),
        }
    }
}

impl<R: ItemReducer> Scan<'_, R> {
    #[inline(always)]
    fn of_channels<V: Register>(self, like: V, channels: usize) {
        let Self {
            block: ScanBlock { input, output, first_index, exclusive, stores, upcoming, .. },
            carries,
        } = self;
        let input = input.map(cast_slice::<u8, R::Item>);
        // In place, each line has just been read into the cache, so there is nothing to save.
        let is_streamed = stores != Stores::Cached && input.is_some();
        let to_line = output.as_ptr().align_offset(LINE).min(output.len());
        let is_shifted =
            is_streamed && stores == Stores::Streaming && to_line.is_multiple_of(size_of_val(carries));
        let (output, pair) = (cast_slice_mut::<u8, R::Stored>(output), 2 * width::<R>());
        let head = if is_shifted { to_line / size_of::<R::Stored>() } else { 0 };
        let tail = output.len() - (output.len() - head) % pair;
        let (before, rest) = output.split_at_mut(head);
        let (middle, after) = rest.split_at_mut(tail - head);
        one_by_one::<R>(input.map(|input| &input[..head]), before, first_index, carries, exclusive);

        let (shift, stride) = (channels.ilog2(), channels * size_of::<R::Element>());
        let (identity, mut base) =
            (repeated::<R, V>(like, &[R::store(R::default().init())]), repeated::<R, V>(like, carries));
        let first = like.splat(index::<R>(first_index + (head >> shift)));
        let (mut indices, onward) = (
            R::add_indices(first, offsets::<R, V>(like, channels)),
            like.splat(index::<R>(width::<R>() >> shift)),
        );
        // Scanning a block from the identity keeps a large carry from swallowing small floats.
        let block_length = if R::ROUNDS { SCAN_BLOCK * channels } else { middle.len().max(1) };
        let mut running = R::load(carries[0]);
        for (number, block) in middle.chunks_mut(block_length).enumerate() {
            let (mut within, mut at) =
                (if R::ROUNDS { identity } else { base }, head + number * block_length);
            for slots in block.chunks_exact_mut(width::<R>()) {
                let items = match input {
                    Some(input) => &input[at..at + width::<R>()],
                    None => cast_slice(slots),
                };
                if let Some(ahead) = upcoming.get(at * size_of::<R::Item>()) {
                    like.prefetch(ahead);
                }
                let shown = if const { R::PREFERS_SCALARS } && channels == 1 {
                    four_prefixes::<R, V>(like, items, &mut running, exclusive)
                } else {
                    let values = R::lift_lanes(loaded::<R::Element, _, V>(like, items), indices);
                    let shown = prefixes::<R, V>(values, &mut within, identity, stride, exclusive);
                    stored::<R, V>(if R::ROUNDS { R::join_lanes(base, shown) } else { shown })
                };
                for (slot, register) in
                    cast_slice_mut::<_, u8>(slots).as_chunks_mut::<BYTES>().0.iter_mut().zip(shown)
                {
                    if is_streamed { register.stream(slot) } else { *slot = register.bytes() }
                }
                (indices, at) = (R::add_indices(indices, onward), at + width::<R>());
            }
            base = if R::ROUNDS { R::join_lanes(base, within) } else { within };
        }
        if is_streamed {
            like.fence();
        }
        if const { R::PREFERS_SCALARS } && channels == 1 {
            carries[0] = R::store(running);
        } else if tail > head {
            let mut lanes = [R::Stored::zeroed(); BYTES / 4];
            spill::<R, V>(base, &mut lanes);
            carries.copy_from_slice(&lanes[..channels]);
        }
        one_by_one::<R>(
            input.map(|input| &input[tail..]),
            after,
            first_index + (tail >> shift),
            carries,
            exclusive,
        );
    }
}

/// Goes on from `running`, which has each channel's prefix in all of that channel's lanes.
#[inline(always)]
fn prefixes<R: ItemReducer, V: Register>(
    values: Lanes<V>,
    running: &mut Lanes<V>,
    identity: Lanes<V>,
    stride: usize,
    exclusive: bool,
) -> Lanes<V> {
    // If no item alone changes the prefix, no run of them does.
    if const { R::SELECTS && size_of::<R::Stored>() > 4 } {
        let [first, second] = R::join_lanes(*running, values);
        if first.xor(running[0]).or(second.xor(running[1])).is_zero() {
            return *running;
        }
    }
    let [own, total] = scanned::<R, V>(values, identity, stride);
    let shown = R::join_lanes(*running, if exclusive { moved_up(own, identity, stride) } else { own });
    *running = R::join_lanes(*running, total);
    shown
}

/// The registers to store for four items that have no use for their indices. Only every other join waits
/// for `running`.
#[inline(always)]
fn four_prefixes<R: ItemReducer, V: Register>(
    like: V,
    items: &[R::Item],
    running: &mut R::Value,
    exclusive: bool,
) -> [V; 2] {
    let (mut all, joined) =
        ([R::Stored::zeroed(); 4], |earlier, later| joined(&R::default(), &earlier, &later));
    for at in [0, 2] {
        let (first, second, before) = (R::lift(items[at], 0), R::lift(items[at + 1], 0), *running);
        let between = joined(before, first);
        *running = joined(before, joined(first, second));
        let (earlier, later) = if exclusive { (before, between) } else { (between, *running) };
        (all[at], all[at + 1]) = (R::store(earlier), R::store(later));
    }
    let registers = cast_slice::<_, u8>(&all).as_chunks().0;
    [like.load(&registers[0]), like.load(&registers[registers.len() - 1])]
}

/// Each lane takes the value of the item before its own.
#[inline(always)]
pub fn moved_up<V: Register>(lanes: Lanes<V>, identity: Lanes<V>, stride: usize) -> Lanes<V> {
    let below = [lanes[0].raised(identity[0]), lanes[1].raised(identity[1])];
    match stride {
        BYTES => identity,
        HALF => below,
        _ => [lanes[0].shifted(below[0], stride), lanes[1].shifted(below[1], stride)],
    }
}

/// For the few items at either end.
#[inline(never)]
fn one_by_one<R: ItemReducer>(
    input: Option<&[R::Item]>,
    output: &mut [R::Stored],
    first_index: usize,
    carries: &mut [R::Stored],
    exclusive: bool,
) {
    let (channels, joined) = (carries.len(), |earlier, later| joined(&R::default(), &earlier, &later));
    for (channel, carry) in carries.iter_mut().enumerate() {
        let (base, mut within) = (R::load(*carry), None);
        for (at, index) in (channel..output.len()).step_by(channels).zip(first_index..) {
            let item = R::lift(input.unwrap_or_else(|| cast_slice(output))[at], index);
            let so_far = *within.insert(within.map_or(item, |within| joined(within, item)));
            let before = std::mem::replace(carry, R::store(joined(base, so_far)));
            output[at] = if exclusive { before } else { *carry };
        }
    }
}
