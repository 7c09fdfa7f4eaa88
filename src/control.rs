//! Cancelling a run and watching its progress from another thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::{Error, Result};

/// Shared between a run and whoever watches it.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    stage: Mutex<&'static str>,
    done: AtomicU64,
    total: AtomicU64,
}

impl Control {
    /// A control that has not been cancelled.
    pub const fn new() -> Self {
        Self {
            cancelled: AtomicBool::new(false),
            stage: Mutex::new(""),
            done: AtomicU64::new(0),
            total: AtomicU64::new(0),
        }
    }

    /// Asks the run to stop. It ends with [`Error::Cancelled`] once each worker has finished its
    /// chunk.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        crate::host::must_stop() || self.cancelled.load(Relaxed)
    }

    /// What the run is doing, and how much of that is done, from 0 to 1.
    pub fn progress(&self) -> (&'static str, f32) {
        let fraction = self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32;
        (*self.stage.lock().unwrap_or_else(PoisonError::into_inner), fraction.min(1.0))
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn begin(&self, stage: &'static str, total: u64) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = stage;
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    pub(crate) fn advance(&self, amount: u64) -> Result<()> {
        self.done.fetch_add(amount, Relaxed);
        self.check()
    }
}
