//! The simulated clock's prices for one job, from measured runs of it.
//!
//! Each price has a probe, a run whose time depends on that price above all. The probes are timed on
//! one core and on all, and each price is then moved until the simulated clock gives its probe's time.
//! Solving through the clock itself keeps what it charges for in one place.
//!
//! Light work waits for memory, so what an item costs depends on the size of its chunk and on who read
//! the chunks around it. It gets a price at each rung of a ladder of chunk sizes, for each schedule.

use crate::data::Prices;
use crate::spec::{RunSpec, Schedule};

/// Memory is the limit if each of all the cores reads this much more slowly than one alone,
const SLOWED: f64 = 1.15;
/// and together they come within this factor of a plain sum's speed.
const NEAR_A_SUM: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Price {
    Launch,
    Claim(Schedule),
    /// In the chunks that suit it best.
    Item,
    /// An item in chunks of this size.
    Rung(Schedule, u64),
    /// An item of a plain sum over as many bytes.
    Memory,
    Round,
    Barrier,
}

#[derive(Clone, Debug)]
pub(super) struct Probe {
    pub price: Price,
    pub threads: u64,
    pub spec: RunSpec,
    /// The price, once it has been solved for.
    pub value: Option<f64>,
}

/// What prices depend on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Policy {
    pub threads: u64,
    pub schedule: Schedule,
    pub chunk: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct Calibration {
    pub cores: u64,
    pub probes: Vec<Probe>,
    /// What an item of the job reads and writes, over what an item of the memory's probe does.
    pub item_size: f64,
}

impl Policy {
    /// The schedule whose claims are priced in place of this one's. Guided makes too few to time.
    pub fn claims_as(self) -> Schedule {
        match self.schedule {
            _ if self.threads == 1 => Schedule::Static,
            Schedule::Guided | Schedule::Rayon => Schedule::SharedQueue,
            other => other,
        }
    }

    /// The schedule whose ladder it uses. One thread reads in order on any, but guided claims once.
    pub fn reads_as(self) -> Schedule {
        if self.threads == 1 && self.schedule != Schedule::Guided { Schedule::Static } else { self.schedule }
    }
}

impl Calibration {
    /// One thread has prices of its own, and any more have those of all the cores.
    pub fn probed_threads(&self, threads: u64) -> u64 {
        if threads == 1 { 1 } else { self.cores }
    }

    pub fn has_rounds(&self) -> bool {
        self.probes.iter().any(|probe| probe.price == Price::Round)
    }

    fn value(&self, price: Price, threads: u64) -> Option<f64> {
        let on = |threads| self.probes.iter().find(|probe| (probe.price, probe.threads) == (price, threads));
        on(self.probed_threads(threads)).or_else(|| on(self.cores))?.value
    }

    /// Between two rungs, what a chunk costs is taken to lie on a line.
    fn on_the_ladder(&self, policy: Policy) -> Option<f64> {
        let (chunk, wanted) = (policy.chunk?, (policy.reads_as(), self.probed_threads(policy.threads)));
        let rungs = self.probes.iter().filter_map(|probe| match probe.price {
            Price::Rung(schedule, size) if (schedule, probe.threads) == wanted => Some((size, probe.value?)),
            _ => None,
        });
        let below = rungs.clone().filter(|(size, _)| *size <= chunk).max_by_key(|(size, _)| *size);
        let above = rungs.filter(|(size, _)| *size > chunk).min_by_key(|(size, _)| *size);
        let Some(((low, at_low), (high, at_high))) = below.zip(above) else {
            return below.or(above).map(|(_, value)| value);
        };
        let along = (chunk - low) as f64 / (high - low) as f64;
        Some(((1.0 - along) * at_low * low as f64 + along * at_high * high as f64) / chunk as f64)
    }

    /// The prices as they were probed, with nothing shared.
    pub fn probed_prices(&self, policy: Policy) -> Prices {
        let (usual, value) = (Prices::default(), |price| self.value(price, policy.threads));
        Prices {
            item_ns: self.on_the_ladder(policy).or(value(Price::Item)).unwrap_or(usual.item_ns),
            round_ns: value(Price::Round).unwrap_or(usual.round_ns),
            claim_ns: value(Price::Claim(policy.claims_as())).unwrap_or(usual.claim_ns),
            barrier_ns: value(Price::Barrier).unwrap_or(usual.barrier_ns),
            launch_ns: value(Price::Launch).unwrap_or(usual.launch_ns),
            ..usual
        }
    }

    /// An item's price on one core and on each of all.
    fn item_ns(&self) -> [f64; 2] {
        [1, self.cores].map(|threads| self.value(Price::Item, threads).unwrap_or(0.0))
    }

    /// What an item would cost each of all the cores, if it only had to be read.
    fn memory_ns(&self) -> f64 {
        self.value(Price::Memory, self.cores).map_or(self.item_ns()[1], |each| each * self.item_size)
    }

    /// Whether the cores reached the memory's limit. If not, it is only known to be above their speed.
    pub fn found_the_bandwidth(&self) -> bool {
        let [alone, together] = self.item_ns();
        together > SLOWED * alone && together < NEAR_A_SUM * self.memory_ns()
    }

    pub fn prices(&self, policy: Policy) -> Prices {
        let mut prices = self.probed_prices(policy);
        if policy.threads == 1 {
            return prices;
        }
        let (threads, cores, [alone, together]) = (policy.threads as f64, self.cores as f64, self.item_ns());
        let reading = if self.found_the_bandwidth() { together } else { together.min(self.memory_ns()) };
        prices.shared_item_ns = reading.min(prices.item_ns) / cores;
        if self.cores == 1 {
            return prices;
        }
        // Fewer threads are spared some of the waiting that was in the probe.
        let spared = (together - alone.max(together * threads / cores)).max(0.0);
        prices.item_ns = (prices.item_ns - spared).max(prices.item_ns * (threads / cores).min(1.0));

        // Every doubling of the threads adds as much to a launch.
        let serial = self.value(Price::Launch, 1).unwrap_or(0.0).min(prices.launch_ns);
        let launch_ns = serial + (prices.launch_ns - serial) * threads.log2() / cores.log2();
        prices.launch_ns = launch_ns.min(Prices::HIGHEST_NS);

        if policy.claims_as() == Schedule::SharedQueue {
            let own =
                self.value(Price::Claim(Schedule::Static), self.cores).unwrap_or(0.0).min(prices.claim_ns);
            // All claims but a thread's own repeats fetch the counter, and it served them all in that time.
            let fetch = (prices.claim_ns - own) * cores / (cores - 1.0);
            prices.shared_claim_ns = fetch.min(prices.claim_ns / cores);
            prices.claim_ns = own + (prices.claim_ns - own) * ((threads - 1.0) / (cores - 1.0)).min(1.0);
        }
        prices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four cores, on which an item costs 1 ns alone and `together` among all.
    fn calibration(together: f64) -> Calibration {
        let probes = [
            (Price::Launch, 1, 100.0),
            (Price::Launch, 4, 2100.0),
            (Price::Claim(Schedule::Static), 4, 40.0),
            (Price::Claim(Schedule::SharedQueue), 4, 160.0),
            (Price::Item, 1, 1.0),
            (Price::Item, 4, together),
            (Price::Rung(Schedule::Cyclic, 256), 4, 6.0),
            (Price::Rung(Schedule::Cyclic, 1024), 4, 3.0),
        ];
        let probe =
            |(price, threads, value)| Probe { price, threads, spec: RunSpec::default(), value: Some(value) };
        Calibration { cores: 4, probes: probes.map(probe).into(), item_size: 1.0 }
    }

    #[test]
    fn prices_follow_the_threads_and_the_chunk() {
        let on = |threads, schedule| calibration(2.0).prices(Policy { threads, schedule, chunk: Some(512) });
        let queue = [1, 2, 4, 16].map(|threads| on(threads, Schedule::SharedQueue));
        assert_eq!(queue.map(|prices| prices.launch_ns), [100.0, 1100.0, 2100.0, 4100.0]);
        assert_eq!(queue.map(|prices| prices.item_ns), [1.0, 1.0, 2.0, 2.0]);
        assert_eq!(queue.map(|prices| prices.shared_item_ns), [0.0, 0.5, 0.5, 0.5]);
        assert_eq!(queue.map(|prices| prices.claim_ns), [40.0, 80.0, 160.0, 160.0]);
        assert_eq!([queue[3], on(16, Schedule::Static)].map(|prices| prices.shared_claim_ns), [40.0, 0.0]);
        // Both rungs are 2 ns an item and 1,024 ns a chunk.
        assert!((on(4, Schedule::Cyclic).item_ns - 4.0).abs() < 1e-9);
    }

    #[test]
    fn cores_that_do_not_slow_each_other_have_not_found_the_bandwidth() {
        assert!(calibration(2.0).found_the_bandwidth() && !calibration(1.05).found_the_bandwidth());
    }
}
