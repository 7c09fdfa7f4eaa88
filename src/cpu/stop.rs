//! Tells a launch's other workers to stop once one has panicked.
//!
//! A worker that sleeps until another has done something sleeps here, so that raising the flag wakes
//! it. A team's members sleep at their barrier instead, which whoever leaves the team poisons.

use super::signal::Signal;
use super::sync::{AtomicBool, Ordering::Relaxed};

#[derive(Default)]
pub struct StopFlag {
    raised: AtomicBool,
    signal: Signal,
}

impl StopFlag {
    #[inline]
    pub fn is_raised(&self) -> bool {
        self.raised.load(Relaxed)
    }

    pub fn raise(&self) {
        self.raised.store(true, Relaxed);
        self.wake();
    }

    /// Returns once `ready` is true or the flag is raised. Whoever makes `ready` true must then call
    /// [`wake`](Self::wake).
    pub fn sleep_until(&self, ready: impl Fn() -> bool) {
        self.signal.wait(0, || ready() || self.is_raised());
    }

    #[inline]
    pub fn wake(&self) {
        self.signal.wake();
    }

    /// Runs `work`, and raises the flag if it panics.
    #[inline]
    pub fn guard(&self, work: impl FnOnce()) {
        struct RaiseOnDrop<'a>(&'a StopFlag);

        impl Drop for RaiseOnDrop<'_> {
            fn drop(&mut self) {
                self.0.raise();
            }
        }

        let on_panic = RaiseOnDrop(self);
        work();
        std::mem::forget(on_panic);
    }
}
