//! Timed runs on the CPU.

use std::time::Instant;

use super::timing::{Timing, repeat};
use super::{Runs, Task};
use crate::Result;
use crate::cpu::{ArrayScan, BuiltIn, Crew, Job, Pool, Rows};
use crate::error::refuse;
use crate::op::{Reducer, Value};
use crate::plan::Work;
use crate::trace::{Live, Off, Record, Timer, Trace};

/// Without a pool, the run is on the simulated clock.
pub fn run(pool: Option<&Pool>, mut task: Task) -> Result<Runs> {
    let Task { spec, planned, input, control, times_only, .. } = task;
    let (reducer, costs) = (&BuiltIn::sabotaged(&planned.operation, planned.sabotage), &planned.costs);
    let job = Job { crew: Crew { pool, control }, reducer, input: input.bytes(), costs };
    if let Some(output) = &mut task.output {
        // Touches every page, so that the first run is not charged for that.
        output.bytes_mut().fill(std::hint::black_box(0));
    }

    let (mut trace, mut nodes) = (None, Vec::new());
    let mut timed = || {
        trace = None;
        if let Some(output) = task.output.as_mut().filter(|_| spec.in_place && spec.uses("in_place")) {
            output.bytes_mut().copy_from_slice(input.bytes());
        }
        let started = Instant::now();
        if pool.is_some() && !spec.trace {
            return Ok((once(job, &mut task, &mut nodes, &mut Off)?, started.elapsed().as_nanos() as u64));
        }
        let mut live = match pool {
            Some(_) => Live::measured(costs.length),
            None => Live::simulated(costs, spec.prices.unwrap_or_default()),
        };
        let result = once(job, &mut task, &mut nodes, &mut live)?;
        let elapsed = live.now();
        trace =
            spec.trace.then(|| Trace { identity: reducer.describe(&reducer.init()), ..live.into_trace() });
        Ok((result, elapsed))
    };
    if times_only && pool.is_some() {
        timed()?;
    }
    let repeats = if pool.is_some() { spec.repeat } else { Some(1) };
    let (results, nanoseconds) = repeat(repeats, (costs.length, control), timed)?;
    let timer = if pool.is_some() { Timer::Host } else { Timer::Simulated };
    Ok(Runs { results, timing: Timing { nanoseconds, timer, ..Timing::default() }, trace, nodes })
}

fn once(job: Job, task: &mut Task, nodes: &mut Vec<u8>, record: &mut impl Record) -> Result<Value> {
    let Task { spec, planned, .. } = *task;
    let raw = match (&planned.work, &mut task.output) {
        (Work::Range { plan, space }, _) => job.reduce(plan, space, record)?,
        (Work::Teams { plan, space, ending }, _) => {
            Rows { job, plan, space, ending: *ending }.reduce(record)?
        }
        (Work::Scan(plan), Some(output)) => {
            let (exclusive, in_place, sabotage) = (spec.exclusive, spec.in_place, planned.sabotage);
            job.scan(plan, ArrayScan { output: output.bytes_mut(), exclusive, in_place, sabotage }, record)?
        }
        (Work::Network { circuit, .. }, _) => {
            let mut values = job.run_network(circuit, planned.threads, record)?;
            let width = job.reducer.value_bytes;
            *nodes = values.iter().flat_map(|value| &bytemuck::cast_slice(value)[..width]).copied().collect();
            let mut total = values.swap_remove(circuit.total);
            job.reducer.finish(&mut total);
            total
        }
        _ => refuse!("{} was not planned for the CPU", spec.algorithm),
    };
    Ok(job.reducer.describe(&raw).finished())
}
