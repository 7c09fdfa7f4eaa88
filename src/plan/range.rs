//! Chunks and their owners.

use std::ops::Range;

use super::Dependence;
use crate::Result;
use crate::error::refuse;
use crate::spec::{Join, Schedule, Setting};

/// Under the ordered join, the automatic chunk is always that of this many workers.
const ORDERED_WORKERS: usize = 16;

/// What a user may choose about how a range is shared out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    pub schedule: Schedule,
    pub chunk: Option<u64>,
    pub join: Join,
}

/// `count` units (items, tiles or league ranks) in chunks, among `workers` (threads or teams).
#[derive(Clone, Copy, Debug)]
pub struct RangePlan {
    pub count: u64,
    pub workers: usize,
    pub chunk: u64,
    pub chunks: u64,
    /// The chunks in each worker's block.
    pub quota: u64,
    pub schedule: Schedule,
    /// As it was asked for.
    pub join: Join,
    /// Whether chunks are joined in a fixed tree, rather than into each worker's accumulator.
    pub ordered: bool,
    /// A chunk that a fault makes run this many times.
    pub miscount: Option<(u64, u8)>,
}

/// Kokkos's rule: about 100 chunks for each worker, or 40 where those would be small.
fn automatic_chunk(count: u64, workers: usize, join: Join) -> u64 {
    let workers = if join == Join::Ordered { ORDERED_WORKERS } else { workers };
    let for_chunks_each = |chunks: u64| count.div_ceil(chunks * workers as u64).next_power_of_two();
    match for_chunks_each(100) {
        large @ 128.. => large,
        _ => for_chunks_each(40).min(128),
    }
}

impl Policy {
    pub fn chunked(chunk: Option<u64>) -> Self {
        Self { chunk, ..Self::default() }
    }

    /// `blocks_keep_order` says that a worker's accumulator holds consecutive indices if its block
    /// is static, which is not so where a team's members share each league rank.
    pub fn plan(
        self,
        count: u64,
        workers: usize,
        commutes: bool,
        blocks_keep_order: bool,
    ) -> Result<RangePlan> {
        let chunk = self.chunk.map_or_else(
            || Ok(automatic_chunk(count, workers, self.join)),
            |chunk| Setting::Chunk.check(chunk),
        )?;
        let by_worker_is_right = commutes || (self.schedule == Schedule::Static && blocks_keep_order);
        if self.join == Join::Worker && !by_worker_is_right {
            refuse!(
                "this reducer does not commute, and joining by worker would reorder it here; \
                 use the ordered join, or static blocks that each have one thread"
            );
        }
        let chunks = count.div_ceil(chunk);
        Ok(RangePlan {
            count,
            workers,
            chunk,
            chunks,
            quota: chunks.div_ceil(workers as u64),
            schedule: self.schedule,
            join: self.join,
            ordered: self.join == Join::Ordered || !by_worker_is_right,
            miscount: None,
        })
    }
}

impl RangePlan {
    #[inline]
    pub fn units(&self, chunks: Range<u64>) -> Range<u64> {
        let edge = |chunk: u64| chunk.saturating_mul(self.chunk).min(self.count);
        edge(chunks.start)..edge(chunks.end)
    }

    /// How many times whoever claims `chunk` runs it.
    #[inline]
    pub fn runs(&self, chunk: u64) -> u8 {
        self.miscount.filter(|(own, _)| *own == chunk).map_or(1, |(_, runs)| runs)
    }

    /// The chunks of `worker`'s block.
    #[inline]
    pub fn block(&self, worker: usize) -> Range<u64> {
        let edge = |worker: usize| self.quota.saturating_mul(worker as u64).min(self.chunks);
        edge(worker)..edge(worker + 1)
    }

    pub fn has_blocks(&self) -> bool {
        matches!(self.schedule, Schedule::Static | Schedule::Stealing)
    }

    /// The units that `worker` owns at the start, on a schedule with blocks.
    pub fn partition(&self, worker: usize) -> Option<Range<u64>> {
        self.has_blocks().then(|| self.units(self.block(worker)))
    }

    /// The most joins that a chunk's partial passes through.
    pub fn join_depth(&self) -> u64 {
        match self.schedule {
            _ if self.ordered => u64::from(self.chunks.max(1).ilog2()) + 1,
            Schedule::Static | Schedule::Cyclic => self.quota.saturating_add(self.workers as u64),
            _ => self.chunks.saturating_add(self.workers as u64),
        }
    }

    pub fn automatic_chunk(&self) -> u64 {
        automatic_chunk(self.count, self.workers, self.join)
    }

    /// What decides how the units are grouped. A join that is ordered only by need still follows the
    /// automatic chunk, and is not ordered on the static schedule.
    pub fn dependence(&self) -> Dependence {
        match self.schedule {
            _ if self.join == Join::Ordered => Dependence::Nothing,
            _ if self.ordered || self.workers == 1 => Dependence::Threads,
            Schedule::Static | Schedule::Cyclic => Dependence::Threads,
            _ => Dependence::Timing,
        }
    }

    pub fn longest_chunk(&self) -> u64 {
        self.chunk.min(self.count)
    }
}
