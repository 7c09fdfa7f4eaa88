//! Calibrates the simulated clock for a sweep's cells, and declines where it cannot be trusted.
//!
//! Light work is at the mercy of caches that the clock knows little of. So a few of its cells are
//! measured beside the probes. They set no price: they only test the prediction.

use std::time::Duration;

use web_time::Instant;

use super::calibration::{Calibration, Policy, Price};
use super::effort::FEWEST_ROUNDS;
use super::probes::measured;
use super::samples::{Samples, runs_in_a_visit};
use super::subject::Subject;
use super::{Choice, Effort, Setting, Sweep};
use crate::data::Prices;
use crate::error::refuse;
use crate::plan::Plan;
use crate::run::median;
use crate::spec::{Clock, CostScale, RunSpec, Schedule};
use crate::text::counted;
use crate::{Control, Result};

/// The prices depend on each other a little, so they are solved more than once.
const PASSES: usize = 3;
const MOST_CHECKS: usize = 6;
/// How far the worst check may be from its prediction.
const MOST_ERROR: f64 = 0.2;
/// How far a typical run's upper quartile may be above its lower one.
const MOST_SPREAD: f64 = 0.2;
/// Fewer samples than this have no quartiles to speak of.
const FEWEST_LIGHT_ROUNDS: u64 = 7;
/// A cell is held back by memory if reading alone takes this many times all else.
const HELD_BACK: f64 = 1.15;

/// Cells that share their prices.
struct Job {
    /// Their values of the settings that tell jobs apart.
    key: Vec<Choice>,
    calibration: Calibration,
    is_trusted: bool,
}

pub(super) struct Prediction {
    /// The settings that tell jobs apart.
    settings: Vec<Setting>,
    jobs: Vec<Job>,
}

fn policy_of(spec: &RunSpec, plan: &Plan) -> Policy {
    let schedule = if spec.uses(Setting::Schedule) { spec.schedule } else { Schedule::Static };
    Policy { threads: plan.threads.unwrap_or(1), schedule, chunk: plan.chunk }
}

impl Prediction {
    fn key_of(&self, spec: &RunSpec) -> Vec<Choice> {
        self.settings.iter().map(|setting| setting.get(spec)).collect()
    }

    pub fn prices(&self, spec: &RunSpec, plan: &Plan) -> Result<Prices> {
        let job = self.jobs.iter().find(|job| job.key == self.key_of(spec) && job.is_trusted);
        let Some(Job { calibration, .. }) = job else { refuse!("the prediction declines") };
        let policy = policy_of(spec, plan);
        let prices = calibration.prices(policy);
        let work = plan.length as f64 * prices.item_ns
            + plan.rounds.unwrap_or(0) as f64 * prices.round_ns
            + plan.chunks.unwrap_or(0) as f64 * prices.claim_ns;
        let reading = prices.launch_ns + plan.length as f64 * prices.shared_item_ns;
        let is_held_back = reading > HELD_BACK * (prices.launch_ns + work / policy.threads as f64);
        if is_held_back && !calibration.found_the_bandwidth() {
            let cores = counted(calibration.cores, "core");
            refuse!(
                "it needs more memory bandwidth than {cores} can use, and how much there is is not known"
            );
        }
        Ok(prices)
    }
}

struct Calibrator<'a> {
    sweep: &'a mut Sweep,
    subject: &'a mut dyn Subject,
    effort: Effort,
    control: &'a Control,
    watch: &'a mut dyn FnMut(&Sweep),
}

impl Sweep {
    /// Also puts the base spec's own prices in it, and says why if it declines.
    pub(super) fn calibrate(
        &mut self,
        subject: &mut dyn Subject,
        (effort, control): (Effort, &Control),
        watch: &mut dyn FnMut(&Self),
    ) -> Result<Prediction> {
        let simplest =
            RunSpec { schedule: Schedule::Static, chunk: None, team_size: None, ..self.base.clone() };
        let is_light = self.base.cost_scale() != CostScale::Real
            && subject.plan(&RunSpec { threads: None, ..simplest })?.rounds <= Some(0);
        let sets_prices = |setting: &Setting| match setting {
            Setting::Length | Setting::League => true,
            Setting::Threads | Setting::Schedule | Setting::Chunk | Setting::TeamSize => false,
            _ => is_light,
        };
        let settings = self.axes.iter().map(|axis| axis.setting).filter(sets_prices).collect();
        let mut prediction = Prediction { settings, jobs: Vec::new() };

        // Any cell's automatic choice may become the reference.
        let mut jobs: Vec<(Vec<Choice>, Vec<Vec<Choice>>)> = Vec::new();
        for options in
            self.cells.iter().flat_map(|cell| [cell.options.clone(), self.left_alone(&cell.options)])
        {
            let key = prediction.key_of(&self.with_options(self.policy_only(), &options));
            match jobs.iter_mut().find(|(own, _)| *own == key) {
                Some((_, cells)) if cells.contains(&options) => {}
                Some((_, cells)) => cells.push(options),
                None => jobs.push((key, vec![options])),
            }
        }
        let count = jobs.len() as u32;
        let mut calibrator = Calibrator { sweep: self, subject, effort, control, watch };
        for (key, cells) in jobs {
            let job = calibrator.job(&cells, is_light, count)?;
            prediction.jobs.extend(job.map(|(calibration, is_trusted)| Job { key, calibration, is_trusted }));
        }
        let usual = Policy { threads: self.cores, schedule: self.base.schedule, chunk: None };
        self.base.prices =
            prediction.jobs.iter().find(|job| job.is_trusted).map(|job| job.calibration.prices(usual));
        Ok(prediction)
    }
}

impl Calibrator<'_> {
    fn spec(&self, options: &[Choice]) -> RunSpec {
        self.sweep.with_options(self.sweep.base.clone(), options)
    }

    /// The prices for `cells`, which are one of `jobs`, and whether to trust them. There are none if every
    /// cell is refused anyway.
    fn job(
        &mut self,
        cells: &[Vec<Choice>],
        is_light: bool,
        jobs: u32,
    ) -> Result<Option<(Calibration, bool)>> {
        let mut planned: Vec<(&[Choice], Policy)> = Vec::new();
        for options in cells {
            self.control.check()?;
            let spec = self.spec(options);
            let Ok(plan) = self.subject.plan(&spec) else { continue };
            if planned.is_empty() {
                // Loads the data, which each plan would otherwise read again.
                self.subject.time(&RunSpec { chunk: None, ..spec.clone() })?;
            }
            planned.push((options, policy_of(&spec, &plan)));
        }
        let Some((first, _)) = planned.first() else { return Ok(None) };
        let mut policies = Vec::from_iter(planned.iter().map(|(_, policy)| *policy));
        let checks = if is_light { self.checks(&planned) } else { Vec::new() };
        policies.extend(checks.iter().map(|(_, policy)| *policy));
        let spec = self.spec(first);
        let mut calibration = Calibration::of(self.subject, &spec, &policies)?;

        let probes = calibration.probes.iter().map(|probe| &probe.spec);
        let runs = Vec::from_iter(probes.chain(checks.iter().map(|(spec, _)| spec)));
        let samples = self.measure(&runs, is_light, jobs)?;
        // Other programs only add time to arithmetic. For light work, a slow sample is as true as a fast one.
        let time =
            |samples: &Vec<f64>| if is_light { median(samples.clone()) } else { samples[samples.len() / 4] };
        let times = Vec::from_iter(samples.iter().map(time));
        for pass in 1..=PASSES {
            for (index, time) in times.iter().enumerate().take(calibration.probes.len()) {
                // No other price depends on a rung.
                if pass == PASSES || !matches!(calibration.probes[index].price, Price::Rung(..)) {
                    self.solve(&mut calibration, index, *time)?;
                }
            }
        }
        let mut errors = Vec::new();
        for ((spec, policy), time) in checks.iter().zip(&times[calibration.probes.len()..]) {
            errors.push(self.simulate(spec, calibration.prices(*policy))? / time - 1.0);
        }
        let doubt = doubt(&samples[calibration.probes.len()..], &errors);
        let is_trusted = doubt.is_none();
        self.sweep.declined = self.sweep.declined.take().or(doubt);
        Ok(Some((calibration, is_trusted)))
    }

    /// Some of `cells`, on no more threads than there are cores.
    fn checks(&mut self, cells: &[(&[Choice], Policy)]) -> Vec<(RunSpec, Policy)> {
        let (mut order, mut checks) = (cells.to_vec(), Vec::new());
        fastrand::Rng::with_seed(self.effort.seed).shuffle(&mut order);
        for (options, policy) in order {
            let spec = measured(&self.spec(options), policy.threads.min(self.sweep.cores));
            if checks.len() < MOST_CHECKS && checks.iter().all(|(other, _)| *other != spec) {
                let policy = self.subject.plan(&spec).map(|plan| policy_of(&spec, &plan));
                checks.extend(policy.map(|policy| (spec, policy)));
            }
        }
        checks
    }

    /// Each run's samples from interleaved rounds, sorted.
    fn measure(&mut self, runs: &[&RunSpec], is_light: bool, jobs: u32) -> Result<Vec<Vec<f64>>> {
        let (mut all, began) = (vec![(Samples::default(), 1); runs.len()], Instant::now());
        let mut random = fastrand::Rng::with_seed(self.effort.seed);
        let mut order = Vec::from_iter(0..runs.len());
        for round in 0..self.effort.rounds.max(if is_light { FEWEST_LIGHT_ROUNDS } else { 1 }) {
            if round >= FEWEST_ROUNDS && began.elapsed() > self.effort.budget / 2 / jobs {
                break;
            }
            random.shuffle(&mut order);
            for &index in &order {
                let (samples, repeats) = &mut all[index];
                let spec = RunSpec { repeat: Some(*repeats), ..runs[index].clone() };
                let sample = self.subject.sample(&spec, spec.threads)?;
                *repeats = runs_in_a_visit(sample.0);
                samples.add(sample);
            }
            if round == 0 {
                self.foresee(began.elapsed(), jobs);
            }
        }
        self.sweep.disturbed |= all.iter().any(|(samples, _)| samples.are_disturbed());
        let mut all = Vec::from_iter(all.iter().map(|(samples, _)| samples.believed()));
        all.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        Ok(all)
    }

    /// Solving and simulating take about as long again as the fewest rounds.
    fn foresee(&mut self, round: Duration, jobs: u32) {
        self.sweep.progress.foresee(round.saturating_mul(2 * FEWEST_ROUNDS as u32 * jobs), self.effort);
        (self.watch)(self.sweep);
    }

    fn simulate(&mut self, spec: &RunSpec, prices: Prices) -> Result<f64> {
        self.subject.time(&RunSpec { clock: Clock::Simulated, prices: Some(prices), ..spec.clone() })
    }

    /// Moves a probe's price along a secant, to where it takes `measured` nanoseconds.
    fn solve(&mut self, calibration: &mut Calibration, index: usize, measured: f64) -> Result<()> {
        let probe = &calibration.probes[index];
        let schedule =
            if probe.spec.uses(Setting::Schedule) { probe.spec.schedule } else { Schedule::Static };
        let mut prices = calibration.probed_prices(Policy { threads: probe.threads, schedule, chunk: None });
        let within: fn(&mut Prices) -> &mut f64 = match probe.price {
            Price::Launch => |prices| &mut prices.launch_ns,
            Price::Claim(_) => |prices| &mut prices.claim_ns,
            Price::Item | Price::Rung(..) | Price::Memory => |prices| &mut prices.item_ns,
            Price::Round => |prices| &mut prices.round_ns,
            Price::Barrier => |prices| &mut prices.barrier_ns,
        };
        if probe.price == Price::Launch || matches!(probe.price, Price::Claim(_)) && !calibration.has_rounds()
        {
            // These probes add up ones, which are not the job's items and cost next to nothing.
            prices.item_ns = 0.0;
        }
        let now = within(&mut prices).min(Prices::HIGHEST_NS / 4.0);
        let mut simulate = |value| {
            *within(&mut prices) = value;
            self.simulate(&probe.spec, prices)
        };
        let step = now + 1.0;
        let (time, later) = (simulate(now)?, simulate(now + step)?);
        if later > time {
            let value = now + (measured - time) * step / (later - time);
            calibration.probes[index].value = Some(value.clamp(0.0, Prices::HIGHEST_NS));
        }
        Ok(())
    }
}

/// Why not to trust a prediction whose checks had these sorted `samples`, and which was off by `errors`.
fn doubt(samples: &[Vec<f64>], errors: &[f64]) -> Option<String> {
    let spread = |times: &Vec<f64>| times[times.len() * 3 / 4] / times[times.len() / 4] - 1.0;
    let spread = median(samples.iter().map(spread).collect());
    let worst = errors.iter().map(|error| error.abs()).fold(0.0, f64::max);
    let reason = match () {
        () if spread > MOST_SPREAD => format!("the measured times here vary by {:.0}%", 100.0 * spread),
        () if worst > MOST_ERROR => {
            format!("a cell that was measured as a check was {:.0}% off", 100.0 * worst)
        }
        () => return None,
    };
    Some(format!(
        "The prediction declines, since {reason}. Work with no cost for each item depends on caches that \
         the clock does not model, so measure it instead, on the machine that will run it."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Disturbance;
    use crate::tune::Axis;
    use crate::tune::subject::Verified;
    use crate::{Engine, Source};

    /// A machine whose measured times are the simulated clock's at known prices, times `luck`.
    struct Machine<F>(Engine, F);

    const TRUE: Prices =
        Prices { item_ns: 0.5, claim_ns: 70.0, launch_ns: 900.0, shared_item_ns: 0.4, ..Prices::COSTS_ALONE };

    impl<F: FnMut(&RunSpec) -> f64> Subject for Machine<F> {
        fn plan(&mut self, spec: &RunSpec) -> Result<Plan> {
            self.0.plan(spec)
        }

        fn verify(&mut self, spec: &RunSpec) -> Result<Verified> {
            self.0.execute(spec).map(Verified::by_verdict)
        }

        fn time(&mut self, spec: &RunSpec) -> Result<f64> {
            let luck = if spec.is_simulated() { 1.0 } else { (self.1)(spec) };
            let spec =
                RunSpec { clock: Clock::Simulated, prices: spec.prices.or(Some(TRUE)), ..spec.clone() };
            Ok(luck * self.0.time(&spec, &Control::new())?.median_ns())
        }

        fn sample(&mut self, spec: &RunSpec, _: Option<u64>) -> Result<(f64, Disturbance)> {
            Ok((self.time(spec)?, Disturbance::None))
        }
    }

    /// The sweep, and each cell's predicted time over its true one.
    fn predicted(luck: impl FnMut(&RunSpec) -> f64) -> (Sweep, Vec<Result<f64>>) {
        let mut machine = Machine(Engine::keeping_data(), luck);
        let threads = format!("1,{}", 4 * crate::host::cores());
        let axes = [(Setting::Chunk, "100,300"), (Setting::Threads, &threads)];
        let axes = axes.map(|(setting, list)| Axis::parse(setting, list).unwrap()).into();
        let base = RunSpec { data: Source::random(1 << 16, 1), ..RunSpec::default() };
        let mut sweep = Sweep::predicting("", base, axes).unwrap();
        let effort = Effort { rounds: 1, budget: Duration::MAX, seed: 1 };
        let prediction = sweep.calibrate(&mut machine, (effort, &Control::new()), &mut |_| {}).unwrap();
        let ratio = |cell| {
            let spec = sweep.spec_of(cell);
            let prices = Some(prediction.prices(&spec, &machine.plan(&spec)?)?);
            Ok(machine.time(&RunSpec { prices, ..spec.clone() })?
                / machine.time(&RunSpec { prices: None, ..spec })?)
        };
        let ratios = sweep.cells.iter().map(ratio).collect();
        (sweep, ratios)
    }

    #[test]
    fn calibration_recovers_a_machine_whose_memory_is_the_limit() {
        let (sweep, ratios) = predicted(|_| 1.0);
        assert_eq!(sweep.declined, None);
        for (cell, ratio) in sweep.cells.iter().zip(ratios) {
            match ratio {
                Ok(ratio) => assert!((ratio - 1.0).abs() < 0.05, "{:?}: {ratio}", cell.options),
                Err(error) => assert!(sweep.cores == 1 && error.to_string().contains("bandwidth"), "{error}"),
            }
        }
    }

    #[test]
    fn a_prediction_declines_if_times_vary_or_a_check_fails() {
        let mut random = fastrand::Rng::with_seed(1);
        let unsteady = predicted(|_| 1.0 + 2.0 * random.f64());
        let odd = predicted(|spec| if matches!(spec.chunk, Some(100 | 300)) { 2.0 } else { 1.0 });
        for ((sweep, ratios), words) in [(unsteady, "vary by"), (odd, "50% off")] {
            assert!(sweep.declined.as_ref().unwrap().contains(words), "{:?}", sweep.declined);
            assert!(ratios.iter().all(Result::is_err) && sweep.base.prices.is_none());
        }
    }
}
