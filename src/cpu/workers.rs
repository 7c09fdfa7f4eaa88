//! Runs a schedule, on a pool's threads or on the simulated clock.

use std::ops::Range;
use std::sync::Mutex;

use crossbeam_utils::CachePadded;
use rayon::prelude::*;

use super::schedule::{Claim, Claimer, Scheduler};
use super::simulate::simulate;
use super::{Pool, StopFlag, lock, unlocked};
use crate::plan::RangePlan;
use crate::spec::Schedule;
use crate::trace::{Lane, Log, Record, Role};
use crate::{Control, Result};

#[derive(Clone, Copy)]
pub struct Workers<'a> {
    /// Without a pool, one thread plays every worker, in the order of their logs' clocks.
    pub pool: Option<&'a Pool>,
    pub control: &'a Control,
}

/// Each worker's own state and log. A worker holds its lock throughout, so nobody waits for one.
type WorkerStates<S, T> = [CachePadded<Mutex<(S, T)>>];

impl Workers<'_> {
    /// Runs the pass that `record` has open: calls `step` for every claim of `plan`, with the
    /// claiming worker's state and log. Returns the states.
    pub fn drive<S: Send, P: Record>(
        self,
        plan: &RangePlan,
        record: &mut P,
        states: impl IntoIterator<Item = S>,
        step: impl Fn(&mut S, &mut P::Log, Claim) + Sync,
    ) -> Result<Vec<S>> {
        let log = |worker| record.log(|| Lane::new(Role::Worker, plan.partition(worker)));
        let slot = |(worker, state)| CachePadded::new(Mutex::new((state, log(worker))));
        let slots: Vec<_> = states.into_iter().enumerate().map(slot).collect();
        let (scheduler, stop) = (Scheduler::new(plan), StopFlag::default());
        let stopped = || stop.is_raised() || self.control.is_cancelled();
        let work = |worker: usize| {
            stop.guard(|| {
                let (state, log) = &mut *lock(&slots[worker]);
                let mut claimer = Claimer::new(worker);
                while let Some(claim) = scheduler.claim(&mut claimer).filter(|_| !stopped()) {
                    step(state, log, claim);
                }
            });
        };
        match self.pool {
            None => {
                let mut claimers: Vec<_> = (0..slots.len()).map(Claimer::new).collect();
                simulate(slots.len(), self.control, |worker| {
                    let (state, log) = &mut *lock(&slots[worker]);
                    step(state, log, scheduler.claim(&mut claimers[worker])?);
                    Some(log.now())
                });
            }
            Some(pool) if plan.schedule == Schedule::Rayon => {
                let guarded = |state: &mut S, log: &mut P::Log, claim| {
                    if !stopped() {
                        stop.guard(|| step(state, log, claim));
                    }
                };
                if !pool.try_split(self.control, || split_as_rayon_does(plan.chunks, &slots, &guarded))? {
                    work(0);
                }
            }
            Some(pool) => pool.launch(&work),
        }
        self.control.check()?;
        let (states, logs): (_, Vec<_>) = slots.into_iter().map(|slot| unlocked(slot.into_inner())).unzip();
        record.close(logs);
        Ok(states)
    }
}

/// Makes each leaf of rayon's own splitting a claim. Must be called on the splitters' pool.
fn split_as_rayon_does<S: Send, T: Send>(
    chunks: u64,
    slots: &WorkerStates<S, T>,
    step: &(impl Fn(&mut S, &mut T, Claim) + Sync),
) {
    // A body that calls rayon can be handed another leaf while its slot is in use.
    let put_off = Mutex::new(Vec::new());
    let run = |worker: usize, chunks: Range<u64>| match slots[worker].try_lock() {
        Ok(mut slot) => {
            let (state, log) = &mut *slot;
            step(state, log, Claim { chunks, stolen_from: None });
        }
        Err(_) => lock(&put_off).push(chunks),
    };
    for_each_rayon_leaf(chunks, run);
    let leftovers = std::mem::take(&mut *lock(&put_off));
    leftovers.into_iter().for_each(|chunks| run(0, chunks));
}

/// Splits `0..chunks` on the current rayon pool, and visits each leaf with the thread that got it.
pub fn for_each_rayon_leaf(chunks: u64, visit: impl Fn(usize, Range<u64>) + Sync) {
    let halve = |chunks: Range<u64>| match chunks.start + (chunks.end - chunks.start) / 2 {
        middle if middle == chunks.start => (chunks, None),
        middle => (chunks.start..middle, Some(middle..chunks.end)),
    };
    let leaves = rayon::iter::split(0..chunks, halve).filter(|leaf| !leaf.is_empty());
    leaves.for_each(|leaf| visit(rayon::current_thread_index().unwrap_or(0), leaf));
}
