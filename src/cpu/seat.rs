//! How a launcher hands a job to one helper. A seat is in one of three states:
//!
//! | State      | Means                          | Who moves it on                               |
//! |------------|--------------------------------|-----------------------------------------------|
//! | `AWAY`     | the helper is in rayon's hands | the launcher, to `ASSIGNED`, then broadcasts  |
//! | `WAITING`  | the helper lingers             | the launcher to `ASSIGNED`, the helper `AWAY` |
//! | `ASSIGNED` | the helper has a job to run    | the helper, to `WAITING`, once that has ended |
//!
//! The launcher swaps and the helper compares and swaps, so when they race for a `WAITING` seat,
//! either the helper sees the job or the launcher sees that it must broadcast.

use super::signal::{Signal, spin_until};
use super::sync::{AtomicU8, Ordering};

const AWAY: u8 = 0;
const WAITING: u8 = 1;
const ASSIGNED: u8 = 2;

pub struct Seat(AtomicU8);

impl Default for Seat {
    fn default() -> Self {
        Self(AtomicU8::new(AWAY))
    }
}

impl Seat {
    /// For the launcher, once it has laid out the job. Returns whether the helper must be called.
    #[inline]
    pub fn assign(&self) -> bool {
        self.0.swap(ASSIGNED, Ordering::Release) == AWAY
    }

    /// For the launcher. Afterwards the helper no longer touches the job.
    #[inline]
    pub fn wait_until_done(&self, finished: &Signal, spins: u32) {
        finished.wait(spins, || self.0.load(Ordering::Acquire) != ASSIGNED);
    }

    /// For the helper, when it is called: runs `job` for each assignment, until none comes within `spins`.
    #[inline]
    pub fn serve(&self, finished: &Signal, spins: u32, job: impl Fn()) {
        loop {
            if !spin_until(spins, || self.0.load(Ordering::Acquire) != WAITING) {
                let _ = self.0.compare_exchange(WAITING, AWAY, Ordering::Relaxed, Ordering::Relaxed);
            }
            if self.0.load(Ordering::Acquire) != ASSIGNED {
                return;
            }
            job();
            self.0.store(WAITING, Ordering::Release);
            finished.wake();
        }
    }
}
