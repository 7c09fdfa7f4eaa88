//! The memory that is shared with the program, and the clock that its events use.
//!
//! It is a System V segment: unlike a file it cannot fill a disk, meets no limit on file sizes, and is
//! gone once its last user is, however that one ends.

#![allow(unsafe_code, reason = "shared memory has no safe interface")]

use std::io;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::{Duration, Instant, SystemTime};

use super::wire::Arena;

/// The counter's rate is measured over at least this long.
const CALIBRATION: Duration = Duration::from_millis(1);
const CLOCK_SOURCE: &str = "/sys/devices/system/clocksource/clocksource0/current_clocksource";

pub struct Shared {
    arena: NonNull<Arena>,
    id: i32,
}

// SAFETY: an arena holds only atomics.
unsafe impl Sync for Shared {}

impl Shared {
    pub fn new() -> io::Result<Self> {
        // SAFETY: the segment is as large as an arena, and all zeros is a valid one. Linux lets others
        // attach to a segment that is marked for removal.
        let shared = unsafe {
            let id = libc::shmget(libc::IPC_PRIVATE, size_of::<Arena>(), 0o600 | libc::SHM_NORESERVE);
            if id < 0 {
                return Err(io::Error::last_os_error());
            }
            let (memory, error) = (libc::shmat(id, ptr::null(), 0), io::Error::last_os_error());
            libc::shmctl(id, libc::IPC_RMID, ptr::null_mut());
            let arena = NonNull::new(memory.cast()).filter(|_| memory as isize != -1).ok_or(error)?;
            let shared = Self { arena, id };
            libc::sem_init(shared.semaphore(), 1, 0);
            shared
        };
        shared.collector.store(std::process::id().into(), Relaxed);
        shared.token.store(fastrand::u64(1..), Release);
        Ok(shared)
    }

    /// What the program finds it by.
    pub fn address(&self) -> String {
        format!("{}:{}", self.id, self.token.load(Relaxed))
    }

    fn semaphore(&self) -> *mut libc::sem_t {
        self.wake.as_ptr().cast_mut().cast()
    }

    pub fn post(&self) {
        // SAFETY: `new` made the semaphore.
        unsafe { libc::sem_post(self.semaphore()) };
    }

    /// Until the semaphore is posted, or for `longest`.
    pub fn wait(&self, longest: Duration) {
        let until = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + longest;
        let until = libc::timespec { tv_sec: until.as_secs() as i64, tv_nsec: until.subsec_nanos().into() };
        // SAFETY: `new` made the semaphore.
        unsafe {
            libc::sem_timedwait(self.semaphore(), &until);
            while libc::sem_trywait(self.semaphore()) == 0 {}
        }
    }
}

impl Deref for Shared {
    type Target = Arena;

    fn deref(&self) -> &Arena {
        // SAFETY: it is attached until this is dropped.
        unsafe { self.arena.as_ref() }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.collector.store(0, Release);
        // SAFETY: every reference to the arena borrowed from this.
        unsafe { libc::shmdt(self.arena.as_ptr().cast()) };
    }
}

/// Turns the program's times into nanoseconds from its start.
#[derive(Clone, Copy)]
pub struct Clock {
    /// Whether times are the processor's counter, which is quicker to read than the system's clock.
    pub is_counter: bool,
    started: Instant,
    origin: u64,
    /// Nanoseconds for each 2^32 ticks.
    rate: u64,
}

fn ticks(is_counter: bool) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if is_counter {
        // SAFETY: every x86-64 processor has the instruction.
        return unsafe { std::arch::x86_64::_rdtsc() };
    }
    let (mut time, _) = (libc::timespec { tv_sec: 0, tv_nsec: 0 }, is_counter);
    // SAFETY: it fills that value.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Both clocks at one moment: the best of a few tries, in case one is interrupted.
fn reading(is_counter: bool) -> (Instant, u64) {
    let attempt = || {
        let (before, now, after) = (ticks(is_counter), Instant::now(), ticks(is_counter));
        (after.wrapping_sub(before), now, before.midpoint(after))
    };
    let (_, now, ticks) = (0..4).fold(attempt(), |best, _| best.min(attempt()));
    (now, ticks)
}

impl Clock {
    pub fn start(may_use_counter: bool) -> Self {
        // The kernel uses the counter only if it is steady, and the same on every core.
        let is_trusted = || std::fs::read(CLOCK_SOURCE).is_ok_and(|source| source == b"tsc\n");
        let is_counter = may_use_counter && cfg!(target_arch = "x86_64") && is_trusted();
        let (started, origin) = reading(is_counter);
        Self { is_counter, started, origin, rate: 1 << 32 }
    }

    pub fn calibrated(self) -> Self {
        if !self.is_counter {
            return self;
        }
        std::thread::sleep(CALIBRATION.saturating_sub(self.elapsed()));
        let (now, ticks) = reading(true);
        let rate =
            ((now - self.started).as_nanos() << 32) / u128::from(ticks.saturating_sub(self.origin).max(1));
        Self { rate: rate as u64, ..self }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn now(&self) -> u64 {
        ticks(self.is_counter)
    }

    /// Nanoseconds from one time to another, and none if that is earlier.
    #[inline]
    pub fn between(&self, from: u64, to: u64) -> u64 {
        ((u128::from(to.saturating_sub(from)) * u128::from(self.rate)) >> 32).min(1 << 50) as u64
    }

    #[inline]
    pub fn since_start(&self, time: u64) -> u64 {
        self.between(self.origin, time)
    }
}
