//! Runs a schedule, on a pool's threads or on the simulated clock.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crossbeam_utils::CachePadded;
use rayon::prelude::*;

use super::schedule::{Claim, Dealer, Hand};
use super::simulate::simulate;
use super::{Pool, lock, unlocked};
use crate::plan::RangePlan;
use crate::spec::Schedule;
use crate::trace::{Lane, Record, Role, Tape};
use crate::{Control, Result};

#[derive(Clone, Copy)]
pub struct Crew<'a> {
    /// Without a pool, one thread plays every worker, in the order of their tapes' clocks.
    pub pool: Option<&'a Pool>,
    pub control: &'a Control,
}

/// Tells a launch's other workers to stop once one has panicked.
#[derive(Default)]
pub struct Alarm(AtomicBool);

impl Alarm {
    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    /// Runs `work`, and raises the alarm if it panics.
    #[inline]
    pub fn guard(&self, work: impl FnOnce()) {
        struct Tripwire<'a>(&'a Alarm);

        impl Drop for Tripwire<'_> {
            fn drop(&mut self) {
                self.0.raise();
            }
        }

        let tripwire = Tripwire(self);
        work();
        std::mem::forget(tripwire);
    }
}

/// Each worker's own state and tape. A worker holds its lock throughout, so nobody waits for one.
type Desks<S, T> = [CachePadded<Mutex<(S, T)>>];

impl Crew<'_> {
    /// Runs the phase that `record` has open: calls `step` for every claim of `plan`, with the
    /// claiming worker's state and tape. Returns the states.
    pub fn drive<S: Send, P: Record>(
        self,
        plan: &RangePlan,
        record: &mut P,
        states: impl IntoIterator<Item = S>,
        step: impl Fn(&mut S, &mut P::Tape, Claim) + Sync,
    ) -> Result<Vec<S>> {
        let tape = |worker| record.tape(|| Lane::new(Role::Worker, plan.partition(worker)));
        let desk = |(worker, state)| CachePadded::new(Mutex::new((state, tape(worker))));
        let desks: Vec<_> = states.into_iter().enumerate().map(desk).collect();
        let (dealer, alarm) = (Dealer::new(plan), Alarm::default());
        let stopped = || alarm.is_raised() || self.control.is_cancelled();
        let work = |worker: usize| {
            alarm.guard(|| {
                let (state, tape) = &mut *lock(&desks[worker]);
                let mut hand = Hand::new(worker);
                while let Some(claim) = dealer.claim(&mut hand).filter(|_| !stopped()) {
                    step(state, tape, claim);
                }
            });
        };
        match self.pool {
            None => {
                let mut hands: Vec<_> = (0..desks.len()).map(Hand::new).collect();
                simulate(desks.len(), self.control, |worker| {
                    let (state, tape) = &mut *lock(&desks[worker]);
                    step(state, tape, dealer.claim(&mut hands[worker])?);
                    Some(tape.now())
                });
            }
            Some(pool) if plan.schedule == Schedule::Rayon => {
                let guarded = |state: &mut S, tape: &mut P::Tape, claim| {
                    if !stopped() {
                        alarm.guard(|| step(state, tape, claim));
                    }
                };
                if !pool.try_split(|| split_as_rayon_does(plan.chunks, &desks, &guarded))? {
                    work(0);
                }
            }
            Some(pool) => pool.launch(&work),
        }
        self.control.check()?;
        let (states, tapes): (_, Vec<_>) = desks.into_iter().map(|desk| unlocked(desk.into_inner())).unzip();
        record.close(tapes);
        Ok(states)
    }
}

/// Makes each leaf of rayon's own splitting a claim. Must be called on the splitters' pool.
fn split_as_rayon_does<S: Send, T: Send>(
    chunks: u64,
    desks: &Desks<S, T>,
    step: &(impl Fn(&mut S, &mut T, Claim) + Sync),
) {
    // A body that calls rayon can be handed another leaf while its desk is in use.
    let put_off = Mutex::new(Vec::new());
    let run = |worker: usize, chunks: Range<u64>| match desks[worker].try_lock() {
        Ok(mut desk) => {
            let (state, tape) = &mut *desk;
            step(state, tape, Claim { chunks, victim: None });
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
