//! A recorded parallel region, and a thread's seat in it. Only outermost regions are recorded.

use core::cell::Cell;
use core::ffi::CStr;
use core::ptr;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crate::chunks::Loop;
use crate::entries::{Call, Entry};
use crate::log::{self, stamp, wall_time};
use crate::runtime::Runtime;
use crate::sites::Site;
use crate::thread::Thread;
use crate::wire::{flag, tag};

/// How many `nowait` loops one thread can be ahead of another, and still share its choice of schedule.
const DECISIONS: usize = 16;

/// It lives on the stack of the thread that starts it, which returns last.
pub struct Region {
    pub runtime: &'static Runtime,
    /// The function that the compiler made of its code.
    pub code: usize,
    entry: Entry,
    number: u64,
    label: u64,
    flags: u32,
    /// The loop that the same call starts.
    pub combined: Option<Loop>,
    /// A loop's position in the region × 256, plus its override's position from 1.
    decisions: [AtomicU64; DECISIONS],
}

pub struct Seat {
    region: Cell<*const Region>,
    pub threads: Cell<u64>,
    regions_started: Cell<u64>,
    loops: Cell<u64>,
    /// What has happened since the last event.
    pub flags: Cell<u32>,
}

impl Seat {
    #[inline(always)]
    pub fn region(&self) -> Option<&Region> {
        // SAFETY: it is set only while this thread runs the region's code.
        unsafe { self.region.get().as_ref() }
    }

    #[inline(always)]
    pub fn runtime(&self) -> Option<&'static Runtime> {
        self.region().map(|region| region.runtime)
    }

    #[inline(always)]
    pub fn note(&self, flags: u32) {
        self.flags.set(self.flags.get() | flags);
    }
}

impl Region {
    /// None where the region is to be passed through.
    #[inline(always)]
    pub fn new(
        thread: &Thread,
        runtime: &'static Runtime,
        code: usize,
        entry: Entry,
        flags: u32,
    ) -> Option<Self> {
        if thread.seat.region().is_some() {
            thread.seat.note(flag::NESTED);
            thread.open.doubt();
            return None;
        }
        log::arena()?;
        if thread.is_inside.get() || !runtime.is_known() || runtime.ask(Entry::omp_get_level) > 0 {
            return None;
        }
        thread.open_log();
        let started = thread.seat.regions_started.replace(thread.seat.regions_started.get() + 1);
        let (number, label) = (thread.log.claim.get() << 44 | started, thread.label.send(&thread.log));
        let decisions = [const { AtomicU64::new(0) }; DECISIONS];
        Some(Self { runtime, code, entry, number, label, flags, combined: None, decisions })
    }

    /// `start` is to have the runtime call [`run`](Self::run) on each thread.
    #[inline(always)]
    pub fn fork<T>(&self, thread: &Thread, from: usize, note: &CStr, start: impl FnOnce() -> T) -> T {
        let caller = thread.sites.announce(thread.sites.find(from, self.entry), &thread.log, || note);
        thread.log.write(tag::FORK, caller, 0, [wall_time()]);
        let result = thread.inside(true, start);
        thread.log.write(tag::JOIN, 0, 0, [wall_time()]);
        result
    }

    /// One thread's share.
    #[inline(always)]
    pub fn run(&self, code: impl FnOnce()) {
        let thread = Thread::current();
        let Thread { seat, log, sites, .. } = thread;
        thread.open_log();
        let site = sites.find(self.code, self.entry);
        let slot = sites.announce(site, log, || c"");
        seat.region.set(self);
        seat.threads.set(self.runtime.ask(Entry::omp_get_num_threads));
        seat.loops.set(0);
        seat.flags.set(self.flags & flag::SECTIONS);
        let place = self.runtime.ask(Entry::omp_get_thread_num) | seat.threads.get() << 32;
        let [wall, own] = stamp();
        log.write(tag::ENTER, slot, self.flags, [self.number, place, wall, own]);
        if let Some(combined) = &self.combined {
            seat.note(flag::NO_CODE);
            thread.begin_loop(site, || c"", combined);
        }
        thread.inside(false, code);
        thread.abandon_loop();
        log.write(tag::LEAVE, 0, seat.flags.take(), stamp());
        seat.region.set(ptr::null());
    }

    /// The kind and chunk that the loop at `site` is to run under instead of its own.
    ///
    /// A compiler may copy the call that starts a loop, so that threads come from different sites. All
    /// must start it alike, so the first to come decides. A combined loop has no `seat`.
    #[inline(always)]
    pub fn other_schedule(&self, site: &Site, seat: Option<&Seat>) -> Option<(u64, u64)> {
        let arena = log::arena()?;
        let overrides = arena.overrides.get(..arena.override_count.load(Relaxed) as usize)?;
        overrides.first()?;
        let key = site.key(self.label);
        let mut choice =
            overrides.iter().position(|other| other.key.load(Relaxed) == key).map_or(0, |at| at + 1);
        if let Some(seat) = seat {
            let position = seat.loops.replace(seat.loops.get() + 1) + 1;
            let decide = |last: u64| (last >> 8 < position).then_some(position << 8 | choice as u64);
            match self.decisions[position as usize % DECISIONS].fetch_update(AcqRel, Acquire, decide) {
                Err(decided) if decided >> 8 == position => choice = usize::from(decided as u8),
                _ => {}
            }
        }
        let chosen = overrides.get(choice.checked_sub(1)?)?;
        Some((chosen.kind.load(Relaxed), chosen.chunk.load(Relaxed)))
    }
}

impl Thread {
    /// The recorded region, if a call to `runtime` is that region's own and not a nested one's.
    #[inline(always)]
    pub fn own_region(&self, runtime: &Runtime) -> Option<&Region> {
        let region = self.seat.region().filter(|_| !self.is_inside.get())?;
        let is_own = region.runtime.is(runtime) && runtime.ask(Entry::omp_get_level) == 1;
        if !is_own {
            self.open.doubt();
        }
        is_own.then_some(region)
    }
}

/// A call that waits for the whole team.
#[inline(never)]
pub fn barrier(call: &Call) -> usize {
    let thread = Thread::current();
    let (site, runtime) = thread.locate(call.from, call.entry);
    if thread.own_region(runtime).is_none() {
        return thread.forward(runtime, call);
    }
    thread.abandon_loop();
    let slot = thread.sites.announce(site, &thread.log, || c"");
    let tail = if site.home.get().is_some_and(|home| home.is_ours) { flag::TAIL_CALL } else { 0 };
    thread.log.write(tag::ARRIVE, slot, thread.seat.flags.take() | tail, stamp());
    let result = thread.forward(runtime, call);
    thread.log.write(tag::RESUME, 0, 0, stamp());
    result
}

/// A call that only says what kind of code the thread is in.
#[inline(never)]
pub fn mark(call: &Call, flags: u32) -> usize {
    let thread = Thread::current();
    let (_, runtime) = thread.locate(call.from, call.entry);
    if thread.own_region(runtime).is_some() {
        thread.seat.note(flags);
    }
    thread.forward(runtime, call)
}
