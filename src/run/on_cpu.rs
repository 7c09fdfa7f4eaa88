//! Timed runs on the CPU.

use web_time::Instant;

use super::timing::{Timing, repeat, retime};
use super::{Runs, Task, Watch};
use crate::Result;
use crate::cpu::{ArrayScan, BuiltIn, Job, Pool, Workers};
use crate::data::Prices;
use crate::op::Reducer;
use crate::pattern::AnyCpuEngine;
use crate::spec::{RunSpec, Schedule, Setting};
use crate::trace::{Live, Timer, Trace};

/// Without a pool, the run is on the simulated clock.
pub fn run(engine: &dyn AnyCpuEngine, pool: Option<&Pool>, task: Task) -> Result<Runs> {
    let Task { spec, planned, input, array, control, times_only } = task;
    let pool = pool.filter(|_| !spec.is_simulated());
    let (reducer, costs) =
        (&BuiltIn::with_fault(&planned.operation, planned.injection, control), &planned.costs);
    let job = Job { workers: Workers { pool, control }, reducer, input: input.bytes(), costs };
    let (exclusive, in_place) = (spec.exclusive, spec.in_place && spec.uses(Setting::InPlace));
    // Touches every page, so that the first run is not charged for that.
    array.fill(std::hint::black_box(0));

    let (threads, mut trace) = (planned.work.summary.threads.unwrap_or(1), None);
    let mut timed = || {
        trace = None;
        if in_place {
            array.copy_from_slice(input.bytes());
        }
        let array = ArrayScan { output: array, exclusive, in_place, injection: planned.injection };
        let started = Instant::now();
        let mut live = match pool {
            Some(_) => spec.trace.then(|| Live::measured(costs.length)),
            None => Some(Live::simulated(costs, prices_of(spec), threads)),
        };
        let total = engine.once(job, array, live.as_mut())?;
        let elapsed = live.as_ref().map_or_else(|| started.elapsed().as_nanos() as u64, Live::now);
        reducer.check()?;
        let recorded = live.filter(|_| spec.trace).map(Live::into_trace);
        trace = recorded.map(|trace| Trace { identity: reducer.describe(&reducer.init()), ..trace });
        Ok((total, elapsed))
    };
    if times_only && pool.is_some() {
        timed()?;
    }
    let repeats = if pool.is_some() { spec.repeat } else { Some(1) };
    let mut all = || repeat(repeats, (costs.length, control), &mut timed);
    // Whoever wants only times watches them itself.
    let ((results, nanoseconds), disturbed) = match pool.filter(|_| !times_only) {
        Some(pool) => retime(repeats, || {
            let watch = Watch::start(pool.threads(), spec.pin);
            Ok((all()?, watch.end(Some(pool))))
        })?,
        None => (all()?, false),
    };
    let timer = if pool.is_some() { Timer::Host } else { Timer::Simulated };
    let interpreted = planned.operation.own.is_some() && pool.is_some();
    Ok(Runs {
        results,
        timing: Timing { nanoseconds, timer, disturbed, interpreted, ..Timing::default() },
        trace,
    })
}

fn prices_of(spec: &RunSpec) -> Prices {
    let prices = spec.prices.unwrap_or_default();
    let shares_a_counter = matches!(spec.schedule, Schedule::SharedQueue | Schedule::Guided);
    if shares_a_counter && spec.uses(Setting::Schedule) {
        return prices;
    }
    Prices { shared_claim_ns: 0.0, ..prices }
}
