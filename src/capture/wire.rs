//! The memory that a recorded program shares with `upsweep`, and the events in it.
//!
//! The preloaded library compiles this file too, so it needs only `core`. Every field is atomic, and
//! all zeros is a valid start. Both sides come from one build, so the layout is free to change.

use core::ffi::CStr;
use core::sync::atomic::AtomicU64;

/// Holds `ID:TOKEN`: the shared segment's number, and what [`Arena::token`] must be.
pub const VARIABLE: &CStr = c"UPSWEEP_CAPTURE";
/// How many threads can be recorded at once.
pub const RINGS: usize = 1024;
pub const RING_WORDS: usize = 1 << 16;
pub const MOST_OVERRIDES: usize = 255;
/// A thread numbers the addresses that it has met from 0 up to this.
pub const SITE_SLOTS: usize = 1024;
pub const MOST_TEXT_BYTES: usize = 4096;

#[repr(C)]
pub struct Arena {
    pub token: AtomicU64,
    /// Bits from [`mode`].
    pub mode: AtomicU64,
    /// The process that empties the rings, or 0 once it has stopped.
    pub collector: AtomicU64,
    /// A POSIX semaphore, posted when a ring needs emptying.
    pub wake: [AtomicU64; 8],
    /// How many times a ring has been claimed.
    pub claims: AtomicU64,
    /// No ring past this many has been used.
    pub rings_used: AtomicU64,
    /// Threads that found no ring, or gave up waiting for room in theirs.
    pub lost_threads: AtomicU64,
    /// upsweep has touched the memory of this many, so that no thread waits for a page.
    pub rings_ready: AtomicU64,
    pub override_count: AtomicU64,
    pub overrides: [Override; MOST_OVERRIDES],
    pub rings: [Ring; RINGS],
    pub words: [Words; RINGS],
}

/// Whole pages, so that they can be mapped at once.
#[repr(C, align(4096))]
pub struct Words(pub [AtomicU64; RING_WORDS]);

pub mod mode {
    /// Times are the processor's time stamp counter, and otherwise nanoseconds.
    pub const COUNTER: u64 = 1;
    /// A thread's own times are those of its CPU clock.
    pub const PROFILE: u64 = 2;
    /// Chunks are neither timed nor counted, so that a loop runs at its own speed.
    pub const LOOPS_ONLY: u64 = 4;
}

/// Another schedule for one loop.
#[repr(C)]
pub struct Override {
    /// From [`loop_key`].
    pub key: AtomicU64,
    /// From [`kind`].
    pub kind: AtomicU64,
    /// 0 for a plain static schedule.
    pub chunk: AtomicU64,
}

/// One thread's queue of events. Both counts of words only grow.
#[repr(C, align(128))]
pub struct Ring {
    /// The process that writes it, or 0 if it is free.
    pub owner: AtomicU64,
    /// Set when its thread has ended.
    pub retired: AtomicU64,
    pub written: AtomicU64,
    pub read: AtomicU64,
}

/// Schedules, as OpenMP numbers them.
pub mod kind {
    pub const STATIC: u64 = 1;
    pub const DYNAMIC: u64 = 2;
    pub const GUIDED: u64 = 3;
    pub const AUTO: u64 = 4;
}

/// What is known of a loop, or what happened since the last event that had flags.
pub mod flag {
    /// The region or loop came through LLVM's entry points, and not GCC's.
    pub const LLVM: u32 = 1;
    pub const MONOTONIC: u32 = 1 << 1;
    /// `ordered` or `doacross`.
    pub const ORDERED: u32 = 1 << 2;
    /// `schedule(runtime)`.
    pub const RUNTIME: u32 = 1 << 3;
    pub const TUNABLE: u32 = 1 << 4;
    pub const OVERRIDDEN: u32 = 1 << 5;
    /// The loop was left before its iterations had run out.
    pub const LEFT_EARLY: u32 = 1 << 6;
    pub const TASKS: u32 = 1 << 7;
    pub const SINGLE: u32 = 1 << 8;
    pub const SECTIONS: u32 = 1 << 9;
    pub const NESTED: u32 = 1 << 10;
    /// The thread did only the runtime's work, such as ending a loop or joining a reduction.
    pub const NO_CODE: u32 = 1 << 11;
    /// The call was the last thing in its region, so its own address is not known.
    pub const TAIL_CALL: u32 = 1 << 12;
    /// `reduction(inscan, …)`.
    pub const SCAN: u32 = 1 << 13;
}

/// Kinds of event, with the words that follow their [`Header`]. A *stamp* is two times: the wall
/// clock's and the thread's own. A *text* is its length in bytes and then those bytes.
pub mod tag {
    /// The process's MPI rank plus one, or 0.
    pub const HELLO: u8 = 1;
    /// Defines a slot: an offset in a module, and as texts the module's path, the runtime's path and
    /// the compiler's own note of the place.
    pub const SITE: u8 = 2;
    /// A text: Kokkos's name for the regions that follow.
    pub const LABEL: u8 = 3;
    /// The wall clock, before a region's threads are started. The slot is the caller's.
    pub const FORK: u8 = 4;
    /// The region's number, the thread's number plus the team's size × 2^32, and a stamp. The slot is
    /// that of the region's code.
    pub const ENTER: u8 = 5;
    /// A stamp, the kind, the chunk, and the number of iterations.
    pub const LOOP: u8 = 6;
    /// Its own start and end, the first iteration, one past the last, the chunks, and the iterations.
    pub const SPAN: u8 = 7;
    /// The first iteration, the chunk and the stride of a static loop that deals out its chunks.
    pub const DEALT: u8 = 8;
    /// A stamp, and the fingerprint of the thread's chunks.
    pub const DONE: u8 = 9;
    /// A stamp on arriving at a barrier.
    pub const ARRIVE: u8 = 10;
    /// A stamp on leaving that barrier.
    pub const RESUME: u8 = 11;
    /// A stamp at the end of the region's code.
    pub const LEAVE: u8 = 12;
    /// The wall clock, once the region has ended.
    pub const JOIN: u8 = 13;
}

/// An event's first word.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Header(pub u64);

impl Header {
    #[allow(dead_code, reason = "only the program's side writes")]
    pub fn new(tag: u8, slot: usize, flags: u32, words: usize) -> Self {
        Self(u64::from(tag) | (slot as u64) << 8 | (words as u64) << 24 | u64::from(flags) << 40)
    }

    /// The tag, the slot, the flags, and how many words follow.
    #[allow(dead_code, reason = "only upsweep's side reads")]
    pub fn parts(self) -> (u8, usize, u32, usize) {
        (
            self.0 as u8,
            usize::from((self.0 >> 8) as u16),
            (self.0 >> 40) as u32,
            usize::from((self.0 >> 24) as u16),
        )
    }
}

/// Over ranges that tile `0..n`, `scatter(end) - scatter(start)` adds up to that of `0..n`.
#[inline(always)]
pub fn scatter(index: u64) -> u64 {
    let product = u128::from(index ^ 0x2d35_8dcc_aa6c_78a5) * u128::from(index ^ 0x8bb8_4b93_962e_acc9);
    (product >> 64) as u64 ^ product as u64
}

pub fn hash(text: &[u8]) -> u64 {
    text.iter().fold(0, |hash, byte| scatter(hash ^ u64::from(*byte)))
}

/// Names a loop in every run of a program, from the hashes of its module's path and of its label.
pub fn loop_key(module: u64, offset: u64, label: u64) -> u64 {
    scatter(module ^ offset) ^ label
}
