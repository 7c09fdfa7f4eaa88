//! What work takes on the simulated clock.

use std::ops::Range;
use std::sync::Arc;

use crate::data::{Costs, Prices};
use crate::plan::Space;

/// Modelled time, in nanoseconds.
#[derive(Clone)]
pub(super) struct Model {
    pub now: f64,
    pub prices: Prices,
    costs: Costs,
    pub units: Units,
    threads: u64,
    /// The threads that have work in the open pass, and so share the memory and the queue.
    sharers: f64,
}

/// What the units of the open pass stand for.
#[derive(Clone)]
pub(super) enum Units {
    Items(Arc<Space>),
    /// This many joins each.
    Entries(u64),
}

impl Model {
    pub fn new(costs: &Costs, prices: Prices, threads: u64) -> Self {
        Self { now: 0.0, prices, costs: costs.clone(), units: Units::Entries(0), threads, sharers: 1.0 }
    }

    pub fn open(&mut self, space: &Space, claims: u64) {
        self.units = Units::Items(Arc::new(space.clone()));
        self.sharers = self.threads.min(claims) as f64;
    }

    /// Arithmetic and reading overlap, so the slower sets the time.
    pub fn price_of_work(&self, items: u64, rounds: u64) -> f64 {
        if self.costs.are_times {
            return rounds as f64;
        }
        let Prices { item_ns, round_ns, shared_item_ns, .. } = self.prices;
        (items as f64 * item_ns + rounds as f64 * round_ns).max(items as f64 * shared_item_ns * self.sharers)
    }

    pub fn price_of(&self, items: &Range<u64>) -> f64 {
        self.price_of_work(items.end - items.start, self.costs.rounds(items))
    }

    /// Claims and runs `units`. Returns the time at which the claim ended.
    pub fn run(&mut self, units: &Range<u64>) -> u64 {
        let mut work = 0.0;
        match &self.units {
            Units::Items(space) => space.for_each_run(units.clone(), |items| work += self.price_of(&items)),
            Units::Entries(each) => work = ((units.end - units.start) * each) as f64 * self.prices.item_ns,
        }
        // A thread that is back before the counter has served the others waits for its turn.
        let start = self.now + self.prices.claim_ns.max(self.sharers * self.prices.shared_claim_ns - work);
        self.now = start + work;
        start as u64
    }
}
