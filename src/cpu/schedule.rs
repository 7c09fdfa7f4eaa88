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
    pub victim: Option<usize>,
}

/// What a launch's workers share. Every queue is filled before any worker starts.
pub struct Dealer<'a> {
    plan: &'a RangePlan,
    queues: Vec<CachePadded<StealQueue>>,
    next: CachePadded<AtomicU64>,
}

/// What one worker remembers between claims.
pub struct Hand {
    worker: usize,
    own_claims: u64,
    /// How far round from itself it is stealing; 0 while it has chunks of its own.
    reach: usize,
}

impl Hand {
    pub fn new(worker: usize) -> Self {
        Self { worker, own_claims: 0, reach: 0 }
    }
}

impl<'a> Dealer<'a> {
    pub fn new(plan: &'a RangePlan) -> Self {
        let owners = if plan.schedule == Schedule::Stealing { plan.workers } else { 0 };
        let queues = (0..owners).map(|worker| StealQueue::new(plan.block(worker)).into()).collect();
        Self { plan, queues, next: CachePadded::default() }
    }

    #[inline]
    pub fn claim(&self, hand: &mut Hand) -> Option<Claim> {
        let RangePlan { chunks, workers, .. } = *self.plan;
        let own = hand.own_claims;
        let chunk = match self.plan.schedule {
            Schedule::Static => {
                let block = self.plan.block(hand.worker);
                Some(block.start + own).filter(|chunk| *chunk < block.end)
            }
            Schedule::Stealing => {
                let front = (hand.reach == 0).then(|| self.queues[hand.worker].take_front(own));
                match front.flatten() {
                    None => return self.steal(hand),
                    front => front,
                }
            }
            Schedule::Cyclic => Some(own * workers as u64 + hand.worker as u64),
            // Rayon's schedule comes here only when its launch has to run on one thread.
            Schedule::SharedQueue | Schedule::Rayon => Some(self.next.fetch_add(1, Relaxed)),
            Schedule::Guided => {
                let after = |next: u64| next + (chunks - next).div_ceil(workers as u64);
                let advance = |next| (next < chunks).then(|| after(next));
                let first = self.next.fetch_update(Relaxed, Relaxed, advance).ok()?;
                return Some(Claim { chunks: first..after(first), victim: None });
            }
        };
        hand.own_claims += 1;
        chunk.filter(|chunk| *chunk < chunks).map(|chunk| Claim { chunks: chunk..chunk + 1, victim: None })
    }

    fn steal(&self, hand: &mut Hand) -> Option<Claim> {
        hand.reach = hand.reach.max(1);
        while hand.reach < self.queues.len() {
            let victim = (hand.worker + hand.reach) % self.queues.len();
            if let Some(chunk) = self.queues[victim].steal_back() {
                return Some(Claim { chunks: chunk..chunk + 1, victim: Some(victim) });
            }
            hand.reach += 1;
        }
        None
    }
}
