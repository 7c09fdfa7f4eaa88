//! From a wiring to a circuit, and from the values that it made to outputs and a trace.

use std::ops::Range;

use super::cpu::CpuPlan;
use super::wiring::{Leaves, Wiring};
use crate::Result;
use crate::data::Output;
use crate::error::within;
use crate::op::Layout;
use crate::pattern::work::Collector;
use crate::pattern::{Planner, Work};
use crate::plan::{
    Circuit, DEFAULT_INVOCATIONS, Dependence, DeviceLimits, MAX_NETWORK, Plan, Problem, SCAN_LANES,
    SOFTWARE_LOOP_BUDGET, Step, Workgroup,
};
use crate::spec::{Backend, Fault};
use crate::text::counted;
use crate::trace::{Network, Trace};

/// The node that holds the result, or the two whose join it is.
#[derive(Clone, Copy)]
pub struct Total {
    pub earlier: usize,
    pub later: Option<usize>,
}

impl Total {
    /// With `from_last_output`, it is an exclusive scan's last output joined with the last item.
    fn of(circuit: &Circuit, from_last_output: bool) -> Self {
        match circuit.outputs.last().filter(|_| from_last_output) {
            Some(output) => Self { earlier: *output, later: Some(circuit.length as usize - 1) },
            None => Self { earlier: circuit.total, later: None },
        }
    }
}

/// One workgroup runs the whole circuit.
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuPlan {
    pub circuit: Circuit,
    pub total: Total,
    pub group: Workgroup,
    pub problem: Problem,
}

pub fn plan(wiring: Wiring, planner: &mut Planner) -> Result<Work> {
    let spec = planner.spec;
    let threads = (spec.backend == Backend::Cpu).then(|| planner.threads(1)).transpose()?;
    let circuit = circuit(wiring, planner.length, spec.exclusive, planner.has(Fault::MissingBarrier))?;
    let widest = circuit.steps.iter().map(|step| step.gates.len()).max().unwrap_or(1);
    if threads > Some(widest) {
        planner
            .notes
            .push(format!("The widest step has work for only {}.", counted(widest as u64, "thread")));
    }
    if circuit.lanes > circuit.length {
        planner.notes.push(format!("The identity pads the items to {}, a power of two.", circuit.lanes));
    }
    if !wiring.keeps_order && !spec.commutes() {
        let name = wiring.title.to_lowercase();
        planner
            .notes
            .push(format!("The {name} reorders its items, and {} does not commute.", spec.op_name()));
    }
    let steps = circuit.steps.len() as u64;
    let summary = Plan { operations: Some(circuit.operations()), steps: Some(steps), ..Plan::default() };
    // Only floats can tell the circuit's own total from that of the outputs.
    let total = Total::of(&circuit, spec.exclusive && planner.operation.element.is_float());
    let depth = steps + u64::from(total.later.is_some());
    let collector: Box<dyn Collector> = Box::new(circuit.clone());
    let work = if let Some(workers) = threads.map(|threads| threads.min(widest)) {
        let summary = Plan { threads: Some(workers as u64), ..summary };
        Work::on_cpu(CpuPlan { circuit, total, workers }, summary, depth, Dependence::Nothing)
    } else {
        let problem = planner.problem()?;
        let group = workgroup(&circuit, &problem, &planner.machine.device)?;
        let summary = Plan { team_size: Some(group.team_size), workgroups: Some(1), ..summary };
        Work::on_gpu(GpuPlan { circuit, total, group, problem }, summary, depth, Dependence::Device)
    };
    Ok(Work { collector: Some(collector), ..work })
}

fn circuit(wiring: Wiring, length: u64, exclusive: bool, races: bool) -> Result<Circuit> {
    let why = "a network records every value; the other scans and reductions take any length";
    let length = within("the length", length, 0..=MAX_NETWORK, why)? as u32;
    let is_shifted = wiring.leaves == Leaves::ExclusivePrefixes && length > 1;
    let lanes = if is_shifted { length.next_power_of_two() } else { length };
    let steps = (wiring.steps)(lanes).into_iter().filter(|gates| !gates.is_empty());
    let steps = steps.map(|gates| Step { gates, races }).collect();
    let mut circuit = Circuit { length, lanes, steps, outputs: Vec::new(), total: 0 };

    let (nodes, identity) = (circuit.nodes(), circuit.identity());
    let mut ends = vec![identity; lanes as usize + 1];
    nodes.iter().enumerate().for_each(|(number, node)| ends[node.cell as usize] = number);
    ends.truncate(length as usize);
    // The prefix before each item, and then the one after the last.
    let prefixes = if is_shifted {
        let root = nodes.iter().rposition(|node| node.step == circuit.steps.len() / 2);
        [ends, Vec::from_iter(root)].concat()
    } else {
        [vec![identity], ends].concat()
    };
    circuit.total = prefixes[length as usize];
    match wiring.leaves {
        Leaves::Prefixes | Leaves::ExclusivePrefixes => {
            circuit.outputs = prefixes[usize::from(!exclusive)..][..length as usize].to_vec();
        }
        Leaves::TotalInFirst => circuit.total = prefixes[length.min(1) as usize],
        Leaves::TotalInLast => {}
    }
    Ok(circuit)
}

/// A network's cells lie in workgroup memory.
fn workgroup(circuit: &Circuit, problem: &Problem, limits: &DeviceLimits) -> Result<Workgroup> {
    let cells = (limits.workgroup_bytes / problem.padded_bytes).saturating_sub(1);
    within(
        "the network's width",
        circuit.lanes.into(),
        0..=cells,
        "values in the device's workgroup memory",
    )?;
    let waves = circuit.steps.iter().map(|step| step.waves().count() as u64).sum();
    within("the count of barriers", waves, 0..=SOFTWARE_LOOP_BUDGET / 4, "one workgroup's loop")?;
    let team_size = u64::from(circuit.lanes).next_power_of_two().clamp(SCAN_LANES, DEFAULT_INVOCATIONS);
    Ok(Workgroup { team_size: team_size.min(limits.invocations), vector_length: 1, cluster: 1 })
}

impl Collector for Circuit {
    fn values(&self) -> usize {
        self.cells() + self.gates().count()
    }

    fn collect(&self, nodes: &[u8], layout: &Layout, output: Option<&mut Output>, trace: Option<&mut Trace>) {
        let width = layout.bytes();
        let slots = output.into_iter().flat_map(|output| output.bytes_mut().chunks_mut(width));
        slots
            .zip(&self.outputs)
            .for_each(|(slot, node)| slot.copy_from_slice(&nodes[node * width..][..width]));
        let Some(trace) = trace else { return };
        let (steps, passes) = (self.steps.len() as u64, trace.passes.iter().map(|pass| pass.time.clone()));
        let times: Vec<Range<u64>> = match trace.is_on_gpu() {
            false => passes.collect(),
            // One workgroup runs all the steps, which have no times of their own.
            true => {
                let end = passes.map(|time| time.end).max().unwrap_or(0);
                (0..steps).map(|step| end * step / steps..end * (step + 1) / steps).collect()
            }
        };
        trace.network =
            Some(Network::new(self.clone(), times, nodes.chunks(width).map(|node| layout.read(node))));
    }
}
