//! Waiting for a condition: spin, then sleep.
//!
//! A waker changes the condition and then reads `sleepers`; a sleeper raises `sleepers` and then
//! reads the condition. With a `SeqCst` fence between the two steps on each side, at least one sees
//! the other. The sleeper holds the mutex from its last look until it sleeps, and the waker takes
//! that mutex before it notifies, so the notification cannot fall between the two.

use std::sync::PoisonError;
use std::time::Duration;

use super::sync::{AtomicU32, Condvar, Mutex, Ordering, fence, serve_rayon};

/// How often a sleeper looks for jobs from rayon. Wake-ups do not depend on it.
const NAP: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Signal {
    sleepers: AtomicU32,
    mutex: Mutex<()>,
    condvar: Condvar,
}

impl Signal {
    /// Returns once `ready` is true. Whoever makes it true must then call [`wake`](Self::wake).
    #[inline]
    pub fn wait(&self, spins: u32, ready: impl Fn() -> bool) {
        if !spin_until(spins, &ready) {
            self.sleep(&ready);
        }
    }

    #[cold]
    fn sleep(&self, ready: &dyn Fn() -> bool) {
        self.sleepers.fetch_add(1, Ordering::Relaxed);
        fence(Ordering::SeqCst);
        loop {
            let guard = self.mutex.lock().unwrap_or_else(PoisonError::into_inner);
            if ready() {
                break;
            }
            let (guard, nap) = self.condvar.wait_timeout(guard, NAP).unwrap_or_else(PoisonError::into_inner);
            drop(guard);
            if nap.timed_out() {
                serve_rayon();
            }
        }
        self.sleepers.fetch_sub(1, Ordering::Relaxed);
    }

    #[inline]
    pub fn wake(&self) {
        fence(Ordering::SeqCst);
        if self.sleepers.load(Ordering::Relaxed) > 0 {
            drop(self.mutex.lock());
            self.condvar.notify_all();
        }
    }
}

/// Whether `ready` came true within `spins` looks.
#[inline]
pub fn spin_until(spins: u32, ready: impl Fn() -> bool) -> bool {
    for _ in 0..spins {
        if ready() {
            return true;
        }
        std::hint::spin_loop();
    }
    false
}
