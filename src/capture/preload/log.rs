//! The shared memory, the clocks, and one thread's ring.

use core::cell::Cell;
use core::ffi::CStr;
use core::ptr;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU64};

use crate::libc;
use crate::wire::{self, Arena, Header, MOST_TEXT_BYTES, RING_WORDS, Ring, mode, tag};

/// A thread gives up on a full ring after this many naps of 100 µs, in case upsweep was killed.
const MOST_NAPS: u32 = 20_000;
const AHEAD: usize = 64;
const RANK_VARIABLES: [&CStr; 5] =
    [c"OMPI_COMM_WORLD_RANK", c"PMIX_RANK", c"PMI_RANK", c"MV2_COMM_WORLD_RANK", c"SLURM_PROCID"];

static ARENA: AtomicPtr<Arena> = AtomicPtr::new(ptr::null_mut());
static MODE: AtomicU64 = AtomicU64::new(0);

/// Without the shared memory, every call is passed through.
pub fn attach() -> Option<()> {
    let (id, token) = libc::variable(wire::VARIABLE)?.split_once(':')?;
    let (id, token): (i32, u64) = (id.parse().ok()?, token.parse().ok()?);
    // SAFETY: a segment has at least a page, which holds the token, and one with the token is an arena.
    unsafe {
        let memory = libc::shmat(id, ptr::null(), 0);
        if memory as isize == -1 {
            return None;
        }
        if (*memory.cast::<AtomicU64>()).load(Acquire) != token {
            libc::shmdt(memory);
            return None;
        }
        libc::madvise(memory, size_of::<Arena>(), libc::MADV_DONTDUMP);
        ARENA.store(memory.cast(), Release);
    }
    arena().map(|arena| MODE.store(arena.mode.load(Relaxed), Relaxed))
}

pub fn arena() -> Option<&'static Arena> {
    // SAFETY: it is null or attached for good, and holds only atomics.
    unsafe { ARENA.load(Acquire).as_ref() }
}

#[inline(always)]
pub fn is_on(bit: u64) -> bool {
    MODE.load(Relaxed) & bit != 0
}

fn read_clock(clock: i32) -> u64 {
    let mut time = [0; 2];
    libc::clock_gettime(clock, &mut time);
    time[0] * 1_000_000_000 + time[1]
}

#[inline(always)]
pub fn wall_time() -> u64 {
    #[cfg(target_arch = "x86_64")]
    if is_on(mode::COUNTER) {
        // SAFETY: every x86-64 processor has the instruction.
        return unsafe { core::arch::x86_64::_rdtsc() };
    }
    read_clock(libc::CLOCK_MONOTONIC)
}

#[inline(always)]
pub fn own_time() -> u64 {
    if is_on(mode::PROFILE) { read_clock(libc::CLOCK_THREAD_CPUTIME_ID) } else { wall_time() }
}

/// The wall clock and the thread's own.
#[inline(always)]
pub fn stamp() -> [u64; 2] {
    let wall = wall_time();
    [wall, if is_on(mode::PROFILE) { own_time() } else { wall }]
}

fn rank() -> Option<u64> {
    // Slurm gives a batch script itself rank 0, though no step has started.
    let is_batch = libc::variable(c"SLURM_JOB_ID").is_some() && libc::variable(c"SLURM_STEP_ID").is_none();
    let names = RANK_VARIABLES.iter().filter(|name| !(is_batch && **name == c"SLURM_PROCID"));
    names.filter_map(|name| libc::variable(name)?.parse::<u32>().ok()).map(u64::from).next()
}

type Words = [AtomicU64; RING_WORDS];

/// Drops what it is given while it has no ring.
pub struct Log {
    ring: Cell<Option<(&'static Ring, &'static Words)>>,
    has_tried: Cell<bool>,
    written: Cell<u64>,
    /// Writing up to here needs no look at the reader.
    free_until: Cell<u64>,
    /// Sets the numbers of this thread's regions apart from all others.
    pub claim: Cell<u64>,
}

impl Log {
    /// Claims a ring the first time. Returns whether this call did.
    #[inline(always)]
    pub fn open(&self) -> bool {
        !self.has_tried.replace(true) && self.claim_ring().is_some()
    }

    #[cold]
    fn claim_ring(&self) -> Option<()> {
        let (arena, process) = (arena()?, libc::getpid() as u64);
        let is_ours = |ring: &Ring| ring.owner.compare_exchange(0, process, AcqRel, Relaxed).is_ok();
        let Some(index) = arena.rings.iter().position(is_ours) else {
            arena.lost_threads.fetch_add(1, Relaxed);
            return None;
        };
        arena.rings_used.fetch_max(index as u64 + 1, AcqRel);
        self.claim.set(arena.claims.fetch_add(1, Relaxed) + 1);
        let words = &arena.words[index].0;
        if (index as u64) < arena.rings_ready.load(Relaxed) {
            // SAFETY: it only maps pages of the arena, or on an old kernel fails.
            libc::keeping_errno(|| unsafe {
                libc::madvise(words.as_ptr() as _, size_of_val(words), libc::MADV_POPULATE_READ)
            });
        }
        self.ring.set(Some((&arena.rings[index], words)));
        self.written.set(arena.rings[index].written.load(Relaxed));
        self.free_until.set(0);
        self.write(tag::HELLO, 0, 0, [rank().map_or(0, |rank| rank + 1)]);
        Some(())
    }

    /// Hands the ring back, for a thread that ends.
    pub fn retire(&self) {
        if let Some((ring, _)) = self.ring.take() {
            ring.retired.store(1, Release);
        }
    }

    /// Leaves the ring to the parent, in the child of a `fork`.
    pub fn forget(&self) {
        self.ring.set(None);
        self.has_tried.set(false);
    }

    #[inline(always)]
    fn room(&self, words: usize) -> Option<(&'static Ring, &'static Words)> {
        let ring = self.ring.get()?;
        let end = self.written.get() + words as u64;
        (end <= self.free_until.get() || libc::keeping_errno(|| self.wait(ring.0, end))).then_some(ring)
    }

    /// Wakes the reader once the ring is half full, and waits only if it is full.
    #[cold]
    fn wait(&self, ring: &Ring, end: u64) -> bool {
        const SIZE: u64 = RING_WORDS as u64;
        let Some(arena) = arena() else { return false };
        for nap in 0..MOST_NAPS {
            if arena.collector.load(Relaxed) == 0 {
                break;
            }
            let read = ring.read.load(Acquire);
            if nap == 0 && end > read + SIZE / 2 {
                // SAFETY: upsweep made a semaphore there before it started the program.
                unsafe { libc::sem_post(arena.wake.as_ptr().cast()) };
            }
            if end <= read + SIZE {
                self.free_until.set((end + SIZE / 8).min(read + SIZE));
                return true;
            }
            libc::usleep(100);
        }
        // The others need not wait as long.
        arena.collector.store(0, Relaxed);
        arena.lost_threads.fetch_add(1, Relaxed);
        self.ring.set(None);
        false
    }

    #[inline(always)]
    fn put(&self, header: Header, count: usize, body: impl Iterator<Item = u64>) {
        let Some((ring, words)) = self.room(count + 1) else { return };
        let start = self.written.get() as usize;
        // upsweep read these lines last, and the runtime's next barrier would wait to get them back.
        crate::arch::prefetch_to_write(&words[(start + AHEAD) % RING_WORDS]);
        words[start % RING_WORDS].store(header.0, Relaxed);
        body.enumerate().for_each(|(at, word)| words[(start + 1 + at) % RING_WORDS].store(word, Relaxed));
        self.written.set((start + 1 + count) as u64);
        ring.written.store(self.written.get(), Release);
    }

    #[inline(always)]
    pub fn write<const N: usize>(&self, tag: u8, slot: usize, flags: u32, body: [u64; N]) {
        self.put(Header::new(tag, slot, flags, N), N, body.into_iter());
    }

    pub fn write_texts<const N: usize>(&self, tag: u8, slot: usize, first: &[u64], texts: [&[u8]; N]) {
        let texts = texts.map(|text| &text[..text.len().min(MOST_TEXT_BYTES)]);
        let count = first.len() + texts.iter().map(|text| 1 + text.len().div_ceil(8)).sum::<usize>();
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte));
        let texts =
            texts.iter().flat_map(|text| [text.len() as u64].into_iter().chain(text.chunks(8).map(word)));
        self.put(Header::new(tag, slot, 0, count), count, first.iter().copied().chain(texts));
    }
}
