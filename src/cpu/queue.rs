//! One worker's chunks: the owner takes from the front, and thieves from the back.
//!
//! Every taker first draws a ticket from `taken`, and only the first `len` tickets win. The owner's
//! k-th win is the k-th chunk from the front, which it counts privately. The thieves' j-th win is
//! the j-th from the back, counted by `stolen`. The wins number at most `len` in all, so the two
//! ends never cross. Nothing else is published through the counters, so relaxed order is enough,
//! and nobody ever retries.

use std::ops::Range;

use super::sync::{AtomicU64, Ordering::Relaxed};

pub struct StealQueue {
    chunks: Range<u64>,
    taken: AtomicU64,
    stolen: AtomicU64,
}

impl StealQueue {
    pub fn new(chunks: Range<u64>) -> Self {
        Self { chunks, taken: AtomicU64::new(0), stolen: AtomicU64::new(0) }
    }

    #[inline]
    fn win(&self) -> bool {
        self.taken.fetch_add(1, Relaxed) < self.chunks.end - self.chunks.start
    }

    /// For the owner alone, who has taken `own` chunks so far.
    #[inline]
    pub fn take_front(&self, own: u64) -> Option<u64> {
        self.win().then(|| self.chunks.start + own)
    }

    #[inline]
    pub fn steal_back(&self) -> Option<u64> {
        self.win().then(|| self.chunks.end - 1 - self.stolen.fetch_add(1, Relaxed))
    }
}
