//! A block's prefixes. Compilers do not vectorise a scan by themselves.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::register::{
    BYTES, HALF, Loop, Register, index, loaded, offsets, repeated, scanned, spill, stored, width,
};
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
        let Self {
            block: ScanBlock { input, output, first_index, exclusive, stores, upcoming, .. },
            carries,
        } = self;
        let (input, channels) = (input.map(cast_slice::<u8, R::Item>), carries.len());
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
        for (number, block) in middle.chunks_mut(SCAN_BLOCK * channels).enumerate() {
            // Scanning a block from the identity keeps a large carry from swallowing small floats.
            let (mut within, mut at) =
                (if R::ROUNDS { identity } else { base }, head + number * SCAN_BLOCK * channels);
            for slots in block.chunks_exact_mut(width::<R>()) {
                let items = match input {
                    Some(input) => loaded::<R::Element, _, V>(like, &input[at..at + width::<R>()]),
                    None => loaded::<R::Element, _, V>(like, slots),
                };
                if let Some(ahead) = upcoming.get(at * size_of::<R::Item>()) {
                    like.prefetch(ahead);
                }
                let [own, total] = scanned::<R, V>(R::lift_lanes(items, indices), identity, stride);
                let shown =
                    R::join_lanes(within, if exclusive { moved_up(own, identity, stride) } else { own });
                let shown = stored::<R, V>(if R::ROUNDS { R::join_lanes(base, shown) } else { shown });
                for (slot, register) in
                    cast_slice_mut::<_, u8>(slots).as_chunks_mut::<BYTES>().0.iter_mut().zip(shown)
                {
                    if is_streamed { register.stream(slot) } else { *slot = register.bytes() }
                }
                (within, indices) = (R::join_lanes(within, total), R::add_indices(indices, onward));
                at += width::<R>();
            }
            base = if R::ROUNDS { R::join_lanes(base, within) } else { within };
        }
        if is_streamed {
            like.fence();
        }
        if tail > head {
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

/// Each lane takes the value of the item before its own.
#[inline(always)]
fn moved_up<V: Register>(lanes: Lanes<V>, identity: Lanes<V>, stride: usize) -> Lanes<V> {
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
    let (reducer, channels) = (R::default(), carries.len());
    let joined = |mut earlier: R::Value, later: R::Value| {
        reducer.join(&mut earlier, &later);
        earlier
    };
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
