//! The simulated clock's prices, from measured runs of the spec that is to be predicted.
//!
//! Each price has a probe, a run whose time depends on that price above all. The probes are timed,
//! and each price is then moved until the simulated clock gives its probe's time. Solving through the
//! clock itself keeps what it charges for in one place.

use std::time::Instant;

use super::rounds::{FEWEST_ROUNDS, runs_in_a_visit};
use super::{Effort, Setting, Sweep};
use crate::data::{Generator, Prices, Source, Workload};
use crate::pattern::LoopKind;
use crate::plan::Plan;
use crate::run::Engine;
use crate::spec::{Clock, RunSpec, Schedule};
use crate::{Control, Result, host};

/// The prices depend on each other a little, so they are solved more than once.
const PASSES: usize = 3;
/// A claim's probe has chunks of about this much work, so that the claims stand out.
const PROBE_CHUNK_NS: f64 = 50.0;
const MOST_PROBE_CHUNKS: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Price {
    Launch,
    Item,
    Round,
    Claim(Schedule),
    Barrier,
}

impl Price {
    fn within(self, prices: &mut Prices) -> &mut f64 {
        match self {
            Self::Launch => &mut prices.launch_ns,
            Self::Item => &mut prices.item_ns,
            Self::Round => &mut prices.round_ns,
            Self::Claim(_) => &mut prices.claim_ns,
            Self::Barrier => &mut prices.barrier_ns,
        }
    }
}

/// The schedule whose claims are priced in place of `schedule`'s. Guided makes too few to time.
fn priced_as(schedule: Schedule) -> Schedule {
    match schedule {
        Schedule::Guided | Schedule::Rayon => Schedule::SharedQueue,
        other => other,
    }
}

struct Calibration<'a> {
    engine: &'a mut Engine,
    control: &'a Control,
    prices: Prices,
    claims: Vec<(Schedule, f64)>,
}

impl Sweep {
    /// Measures the prices, and puts them in the base spec.
    pub(super) fn calibrate(&mut self, engine: &mut Engine, effort: Effort, control: &Control) -> Result<()> {
        let schedule_of = |options| self.with_options(self.base.clone(), options).schedule;
        // The automatic choice is static, and the rounds' probe steals.
        let mut schedules = vec![Schedule::Static, Schedule::Stealing];
        for schedule in self.cells.iter().map(|cell| schedule_of(&cell.options)) {
            if !schedules.contains(&schedule) {
                schedules.push(schedule);
            }
        }
        let mut calibration = Calibration { engine, control, prices: Prices::default(), claims: Vec::new() };
        let probes = calibration.probes(&self.base, &schedules)?;
        let times = calibration.measure(&probes, effort)?;
        for _ in 0..PASSES {
            for ((price, probe), time) in probes.iter().zip(&times) {
                calibration.solve(*price, probe, *time)?;
            }
        }
        let claim = |schedule| (schedule, calibration.prices_on(schedule).claim_ns);
        self.claim_prices = schedules.into_iter().map(claim).collect();
        self.base.prices = Some(calibration.prices_on(self.base.schedule));
        Ok(())
    }
}

impl Calibration<'_> {
    fn probes(&mut self, base: &RunSpec, schedules: &[Schedule]) -> Result<Vec<(Price, RunSpec)>> {
        let cores = host::cores() as u64;
        let mut whole = RunSpec { clock: Clock::Measured, prices: None, fault: None, ..base.clone() };
        (whole.threads, whole.schedule, whole.chunk, whole.team_size) =
            (Some(cores), Schedule::Static, None, None);
        let plan = self.engine.plan(&whole)?;

        let data = Source::generate(Generator::Ones, cores);
        let empty = RunSpec { data, threads: Some(cores), chunk: Some(1), ..RunSpec::default() };
        let mut probes = vec![(Price::Launch, empty)];
        // With a chunk for each core, the items' price holds none of what chunks cost.
        let chunk =
            (whole.algorithm.about().kind == LoopKind::Range).then(|| plan.length.div_ceil(cores).max(1));
        let items = RunSpec { chunk, ..whole.clone() };
        if plan.rounds > Some(0) {
            let data = Source::generate(Generator::Random, plan.length);
            let (workload, element) = (Workload::Uniform, plan.element);
            probes.push((Price::Item, RunSpec { data, element, workload, costs: None, ..items }));
            // Stealing keeps every core busy, as a larger machine's would be.
            probes.push((Price::Round, RunSpec { schedule: Schedule::Stealing, ..whole.clone() }));
        } else {
            probes.push((Price::Item, items));
        }
        if whole.uses(Setting::Chunk) {
            let chunk = Some(self.small_chunk(&whole, &plan)?);
            let used = if whole.uses(Setting::Schedule) { schedules } else { &[Schedule::Static] };
            for schedule in used.iter().copied().map(priced_as) {
                if !probes.iter().any(|(price, _)| *price == Price::Claim(schedule)) {
                    probes.push((Price::Claim(schedule), RunSpec { schedule, chunk, ..whole.clone() }));
                }
            }
        }
        if whole.uses(Setting::TeamSize) && cores > 1 {
            probes.push((Price::Barrier, RunSpec { team_size: Some(2), ..whole.clone() }));
        }
        // A join by worker, say, is refused on some schedules; their prices are then not needed.
        probes.retain(|(_, probe)| self.engine.plan(probe).is_ok());
        Ok(probes)
    }

    fn small_chunk(&mut self, whole: &RunSpec, plan: &Plan) -> Result<u64> {
        let units = plan.chunks.zip(plan.chunk).map_or(plan.length, |(count, size)| count * size).max(1);
        let unit_ns = self.time(whole, 3)? * host::cores() as f64 / units as f64;
        let chunk = ((PROBE_CHUNK_NS / unit_ns) as u64).clamp(1, 512);
        Ok(chunk.max(units / MOST_PROBE_CHUNKS).next_power_of_two())
    }

    fn time(&mut self, spec: &RunSpec, runs: u64) -> Result<f64> {
        let spec = RunSpec { repeat: Some(runs), ..spec.clone() };
        Ok(self.engine.time(&spec, self.control)?.median_ns().max(1.0))
    }

    /// Each probe's lower quartile over interleaved rounds. Other programs only add time, and what
    /// they add here would be in every price.
    fn measure(&mut self, probes: &[(Price, RunSpec)], effort: Effort) -> Result<Vec<f64>> {
        let (mut samples, began) = (vec![Vec::new(); probes.len()], Instant::now());
        for round in 0..effort.rounds.max(1) {
            if round >= FEWEST_ROUNDS && began.elapsed() > effort.budget / 2 {
                break;
            }
            for ((_, probe), samples) in probes.iter().zip(&mut samples) {
                let runs = samples.last().copied().map_or(1, runs_in_a_visit);
                samples.push(self.time(probe, runs)?);
            }
        }
        samples.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        Ok(samples.iter().map(|times| times[times.len() / 4]).collect())
    }

    fn prices_on(&self, schedule: Schedule) -> Prices {
        let mut prices = self.prices;
        let latest = self.claims.iter().rev().find(|(own, _)| *own == priced_as(schedule));
        prices.claim_ns = latest.map_or(prices.claim_ns, |(_, claim_ns)| *claim_ns);
        prices
    }

    /// Moves `price` along a secant, to where `probe` takes `measured` nanoseconds.
    fn solve(&mut self, price: Price, probe: &RunSpec, measured: f64) -> Result<()> {
        let mut prices = self.prices_on(probe.schedule);
        let now = *price.within(&mut prices);
        let mut simulate = |value| {
            *price.within(&mut prices) = value;
            self.time(&RunSpec { clock: Clock::Simulated, prices: Some(prices), ..probe.clone() }, 1)
        };
        let step = now + 1.0;
        let (time, later) = (simulate(now)?, simulate(now + step)?);
        if later > time {
            let value = (now + (measured - time) * step / (later - time)).max(0.0);
            match price {
                Price::Claim(schedule) => self.claims.push((schedule, value)),
                _ => *price.within(&mut self.prices) = value,
            }
        }
        Ok(())
    }
}
