//! Timed runs on the CPU.

use std::time::Instant;

use super::timing::{Timing, repeat};
use super::{Runs, Task};
use crate::Result;
use crate::cpu::{ArrayScan, BuiltIn, Crew, Job, Pool};
use crate::data::Costs;
use crate::error::refuse;
use crate::op::{Reducer, Value};
use crate::plan::Work;
use crate::trace::{Live, Off, Record, Timer};

/// Without a pool, the run is on the simulated clock.
pub fn run(pool: Option<&Pool>, mut task: Task) -> Result<Runs> {
    let Task { spec, planned, input, control, .. } = task;
    let reducer = BuiltIn::new(&planned.operation);
    let costs = Costs { workload: spec.workload, length: planned.summary.length };
    let job = Job { crew: Crew { pool, control }, reducer: &reducer, input: input.bytes(), costs };
    if let Some(output) = &mut task.output {
        // Touches every page, so that the first run is not charged for that.
        output.bytes_mut().fill(std::hint::black_box(0));
    }

    let mut trace = None;
    let repeats = if pool.is_some() { spec.repeat } else { Some(1) };
    let (results, nanoseconds) = repeat(repeats, (costs.length, control), || {
        trace = None;
        if let Some(output) = task.output.as_mut().filter(|_| spec.in_place) {
            output.bytes_mut().copy_from_slice(input.bytes());
        }
        let started = Instant::now();
        if pool.is_some() && !spec.trace {
            return Ok((once(job, &mut task, &mut Off)?, started.elapsed().as_nanos() as u64));
        }
        let mut live = if pool.is_some() { Live::measured(costs.length) } else { Live::simulated(costs) };
        let result = once(job, &mut task, &mut live)?;
        let elapsed = live.now();
        trace = spec.trace.then(|| live.into_trace());
        Ok((result, elapsed))
    })?;
    let timer = if pool.is_some() { Timer::Host } else { Timer::Simulated };
    Ok(Runs { results, timing: Timing { nanoseconds, timer, ..Timing::default() }, trace })
}

fn once(job: Job, task: &mut Task, record: &mut impl Record) -> Result<Value> {
    let raw = match (&task.planned.work, &mut task.output) {
        (Work::Range { plan, space }, _) => job.reduce(plan, space, record)?,
        (Work::Teams { plan, space, scratch }, _) => job.reduce_rows(plan, space, *scratch, record)?,
        (Work::Scan(plan), Some(output)) => {
            let (exclusive, in_place) = (task.spec.exclusive, task.spec.in_place);
            job.scan(plan, ArrayScan { output: output.bytes_mut(), exclusive, in_place }, record)?
        }
        _ => refuse!("{} was not planned for the CPU", task.spec.algorithm),
    };
    Ok(job.reducer.describe(&raw).finished())
}
