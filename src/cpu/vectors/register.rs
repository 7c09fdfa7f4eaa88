//! What the loops need of a register besides arithmetic, and how values get into one and out.

use crate::op::{Element, ItemReducer, Lanes, Vector};

pub const BYTES: usize = 32;
pub const HALF: usize = BYTES / 2;

/// Moving lanes within a half is cheap, and across the halves is not. A `stride` is the bytes that one item's
/// channels take in a register: 4, 8, 16 or 32.
pub trait Register: Vector {
    /// As [`Vector::splat`], `self` only shows that there are such registers.
    fn load(self, bytes: &[u8; BYTES]) -> Self;
    fn bytes(self) -> [u8; BYTES];
    fn is_zero(self) -> bool;
    /// Each half moved up by 4 or 8 bytes, with the top of that half of `below` coming in.
    fn shifted(self, below: Self, stride: usize) -> Self;
    /// Each half's last `stride` bytes, all over that half.
    fn last_in_halves(self, stride: usize) -> Self;
    /// The lower half of `below`, and above it this one's lower half.
    fn raised(self, below: Self) -> Self;
    /// The upper half, twice.
    fn upper(self) -> Self;
    /// The lanes of both in turn.
    fn zip<T: Element>(self, other: Self) -> [Self; 2];
    /// Undoes [`zip`](Self::zip).
    fn unzip<T: Element>(self, other: Self) -> [Self; 2];

    /// Whether the processor reads memory fastest straight through, with lines fetched ahead for it.
    fn prefers_one_stream(self) -> bool {
        false
    }
    /// Fetches the line of `byte` into the cache.
    fn prefetch(self, byte: &u8);
    /// Stores past the cache if it can. [`fence`](Self::fence) must follow before `slot` is touched again.
    fn stream(self, slot: &mut [u8; BYTES]);
    fn fence(self);
}

pub trait Loop {
    type Output;

    fn run<V: Register>(self, like: V) -> Self::Output;
}

/// The lanes in a register.
pub const fn width<R: ItemReducer>() -> usize {
    BYTES / size_of::<R::Element>()
}

/// A register's worth of numbers, or of pairs of them, from the start of `all`.
#[inline(always)]
pub fn loaded<T: Element, N: bytemuck::Pod, V: Register>(like: V, all: &[N]) -> Lanes<V> {
    let registers = bytemuck::cast_slice::<N, u8>(all).as_chunks().0;
    let first = like.load(&registers[0]);
    if size_of::<N>() == size_of::<T>() { [first; 2] } else { first.unzip::<T>(like.load(&registers[1])) }
}

/// The one or two registers that hold `values` as an array does.
#[inline(always)]
pub fn stored<R: ItemReducer, V: Register>(values: Lanes<V>) -> [V; 2] {
    let [first, second] = R::store_lanes(values);
    if size_of::<R::Stored>() == size_of::<R::Element>() {
        [first; 2]
    } else {
        first.zip::<R::Element>(second)
    }
}

/// Each lane's value, into the start of `all`.
#[inline(always)]
pub fn spill<R: ItemReducer, V: Register>(values: Lanes<V>, all: &mut [R::Stored]) {
    let slots = bytemuck::cast_slice_mut::<_, u8>(&mut all[..width::<R>()]).as_chunks_mut().0;
    let registers = stored::<R, V>(values);
    for (slot, register) in slots.iter_mut().zip(registers) {
        *slot = register.bytes();
    }
}

/// A value for each channel, over and over.
#[inline(always)]
pub fn repeated<R: ItemReducer, V: Register>(like: V, channels: &[R::Stored]) -> Lanes<V> {
    let all: [R::Stored; BYTES / 4] = std::array::from_fn(|lane| channels[lane & (channels.len() - 1)]);
    R::load_lanes(loaded::<R::Element, _, V>(like, &all))
}

/// The index of each lane's item, counted from the register's first.
#[inline(always)]
pub fn offsets<R: ItemReducer, V: Register>(like: V, channels: usize) -> V {
    let all: [R::Element; BYTES / 4] = std::array::from_fn(|lane| index::<R>(lane >> channels.ilog2()));
    loaded::<R::Element, _, V>(like, &all)[0]
}

/// An index in the bits of an element.
#[inline(always)]
pub fn index<R: ItemReducer>(index: usize) -> R::Element {
    crate::op::Arithmetic::from_raw(index as u64)
}

/// Each lane joined with those below it of its channel, and the last of each channel in every lane.
#[inline(always)]
pub fn scanned<R: ItemReducer, V: Register>(
    mut x: Lanes<V>,
    identity: Lanes<V>,
    stride: usize,
) -> [Lanes<V>; 2] {
    if size_of::<R::Element>() == 4 && stride == 4 {
        x = R::join_lanes([x[0].shifted(identity[0], 4), x[1].shifted(identity[1], 4)], x);
    }
    if stride <= 8 {
        x = R::join_lanes([x[0].shifted(identity[0], 8), x[1].shifted(identity[1], 8)], x);
    }
    if stride > HALF {
        return [x, x];
    }
    let (first, second) = (x[0].last_in_halves(stride), x[1].last_in_halves(stride));
    x = R::join_lanes([first.raised(identity[0]), second.raised(identity[1])], x);
    [x, [x[0].last_in_halves(stride).upper(), x[1].last_in_halves(stride).upper()]]
}
