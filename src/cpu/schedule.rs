//! Which chunk a worker runs next.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crossbeam_utils::CachePadded;

use super::queue::StealQueue;
use crate::plan::RangePlan;
use crate::spec::Schedule;

#[derive(Clone, Debug)]
pub struct Claim {
    pub chunks: Range<u64>,
    pub stolen_from: Option<usize>,
}

/// What a launch's workers share. Every queue is filled before any worker starts.
pub struct Scheduler<'a> {
    plan: &'a RangePlan,
    queues: Vec<CachePadded<StealQueue>>,
    next: CachePadded<AtomicU64>,
}

/// What one worker remembers between claims.
pub struct Claimer {
    worker: usize,
    own_claims: u64,
    /// How far round from itself it is stealing; 0 while it has chunks of its own.
    reach: usize,
}

impl Claimer {
    pub fn new(worker: usize) -> Self {
        Self { worker, own_claims: 0, reach: 0 }
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(plan: &'a RangePlan) -> Self {
        let owners = if plan.schedule == Schedule::Stealing { plan.workers } else { 0 };
        let queues = (0..owners).map(|worker| StealQueue::new(plan.block(worker)).into()).collect();
        Self { plan, queues, next: CachePadded::default() }
    }

    #[inline]
    pub fn claim(&self, claimer: &mut Claimer) -> Option<Claim> {
        let RangePlan { chunks, workers, .. } = *self.plan;
        let own = claimer.own_claims;
        let chunk = match self.plan.schedule {
            Schedule::Static => {
                let block = self.plan.block(claimer.worker);
                Some(block.start + own).filter(|chunk| *chunk < block.end)
            }
            Schedule::Stealing => {
                let front = (claimer.reach == 0).then(|| self.queues[claimer.worker].take_front(own));
                match front.flatten() {
                    None => return self.steal(claimer),
                    front => front,
                }
            }
            Schedule::Cyclic => Some(own * workers as u64 + claimer.worker as u64),
            // Rayon's schedule comes here only when its launch has to run on one thread.
            Schedule::SharedQueue | Schedule::Rayon => Some(self.next.fetch_add(1, Relaxed)),
            Schedule::Guided => {
                let after = |next: u64| next + (chunks - next).div_ceil(workers as u64);
                let advance = |next| (next < chunks).then(|| after(next));
                let first = self.next.fetch_update(Relaxed, Relaxed, advance).ok()?;
                return Some(Claim { chunks: first..after(first), stolen_from: None });
            }
        };
        claimer.own_claims += 1;
        chunk
            .filter(|chunk| *chunk < chunks)
            .map(|chunk| Claim { chunks: chunk..chunk + 1, stolen_from: None })
    }

    fn steal(&self, claimer: &mut Claimer) -> Option<Claim> {
        claimer.reach = claimer.reach.max(1);
        while claimer.reach < self.queues.len() {
            let owner = (claimer.worker + claimer.reach) % self.queues.len();
            if let Some(chunk) = self.queues[owner].steal_back() {
                return Some(Claim { chunks: chunk..chunk + 1, stolen_from: Some(owner) });
            }
            claimer.reach += 1;
        }
        None
    }
}
