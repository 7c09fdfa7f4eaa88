//! A network in place. Each step is a launch, whose end is the barrier between reading and writing.

use std::sync::Mutex;

use super::plan::Total;
use crate::Result;
use crate::cpu::{ArrayScan, Job, lock};
use crate::op::{Reducer, Value};
use crate::pattern::CpuEngine;
use crate::plan::{Circuit, Policy, Space};
use crate::trace::{Log, Pass, Record, Running, Span};

/// On the simulated clock, a gate costs as much as this many items of a vector loop.
const ITEMS_IN_A_GATE: u64 = 20;

pub struct CpuPlan {
    pub circuit: Circuit,
    pub total: Total,
    pub workers: usize,
}

impl CpuEngine for CpuPlan {
    /// Writes the value of each of the circuit's nodes.
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Value> {
        let (&Self { ref circuit, workers, .. }, reducer) = (self, job.reducer);
        let items = (0..circuit.length.into()).map(|item| job.fold(item..item + 1));
        let mut nodes: Vec<_> =
            items.chain(std::iter::repeat(reducer.init())).take(circuit.cells()).collect();
        let cells: Vec<_> = nodes.iter().cloned().map(Mutex::new).collect();
        for (number, step) in circuit.steps.iter().enumerate() {
            let count = step.gates.len() as u64;
            let chunk = if step.races { count } else { count.div_ceil(workers as u64) };
            let plan = Policy::chunked(Some(chunk)).plan(count, workers, true, true)?;
            record.open(plan.chunks, 0, || {
                let gates = Space::blocks("gate", count, 1, count);
                Pass::new(format!("Step {}", number + 1), gates, Running::Prefix, chunk)
            });
            record.live().into_iter().for_each(|live| live.charge_by_entries(ITEMS_IN_A_GATE));
            let made = job.workers.drive(&plan, record, vec![Vec::new(); workers], |made, log, claim| {
                let (start, units) = (log.now(), plan.units(claim.chunks));
                for gate in &step.gates[units.start as usize..units.end as usize] {
                    let mut value = lock(&cells[gate.earlier as usize]).clone();
                    gate.later.inspect(|later| reducer.join(&mut value, &lock(&cells[*later as usize])));
                    if step.races {
                        lock(&cells[gate.target as usize]).clone_from(&value);
                    }
                    made.push(value);
                }
                if let Some(log) = log.live() {
                    let time = log.ran(start, &units);
                    log.span(Span { time, units, ..Span::default() });
                }
            })?;
            for (gate, value) in step.gates.iter().zip(made.into_iter().flatten()) {
                lock(&cells[gate.target as usize]).clone_from(&value);
                nodes.push(value);
            }
        }
        for (slot, value) in array.output.chunks_mut(reducer.value_bytes).zip(&nodes) {
            reducer.store(value, slot);
        }
        let mut total = nodes[self.total.earlier].clone();
        self.total.later.inspect(|later| reducer.join(&mut total, &nodes[*later]));
        reducer.finish(&mut total);
        Ok(job.result(&total))
    }
}
