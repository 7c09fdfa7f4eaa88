//! Lays a run in segments over the scan or the chunks that do its work.

use std::sync::Arc;

use super::cpu::{Chunks, CpuPlan};
use crate::cpu::{BuiltIn, Raw};
use crate::data::{Array, Order, Segments, Structure};
use crate::error::{refuse, within};
use crate::op::{Form, Number, Operation, Reducer};
use crate::pattern::{AnyScan, Planner, Runner, Work};
use crate::plan::{Dependence, Plan, Policy, Problem};
use crate::spec::{Algorithm, Backend, Fault, RunSpec};
use crate::{Error, Result};

/// The most joins on the way through the loops for short segments.
const SHORT_DEPTH: u64 = 1024;

/// What both engines and the checks know of the run.
#[derive(Clone)]
pub struct Segmented {
    pub segments: Arc<Segments>,
    pub order: Arc<Order>,
    /// One item.
    pub initial: Option<Array>,
    pub is_scan: bool,
    pub exclusive: bool,
    /// Whether the operator sees indices, and those are not the items' places in the run.
    pub renumbers: bool,
}

impl Segmented {
    /// The initial value, which has no location.
    pub fn start(&self, reducer: &BuiltIn) -> Option<Raw> {
        let mut raw = reducer.fold(self.initial.as_ref()?.bytes(), 0);
        let mut value = reducer.describe(&raw);
        if value.form == Form::Located {
            let indices = value.numbers.iter_mut().skip(1).step_by(2);
            indices.for_each(|index| *index = Number::from_raw(index.element(), u64::MAX));
            value.write(bytemuck::cast_slice_mut(&mut raw));
        }
        Some(raw)
    }
}

#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuPlan {
    pub run: Segmented,
    pub scan: Box<dyn crate::pattern::work::GpuEngine>,
    pub output_bytes: u64,
    /// The head that a fault lets a carry cross.
    pub crossed: Option<u64>,
}

pub fn plan(engine: Algorithm, planner: &mut Planner) -> Result<Work> {
    let (spec, operation) = (planner.spec, planner.operation);
    let Structure::Segments(segments, order) = planner.structure.clone() else {
        refuse!("segments are made from data on the host; use Engine::execute_on");
    };
    let is_scan = spec.algorithm.is_scan();
    let sees_indices = operation.own.is_some() || operation.op.form() == Form::Located;
    let run = Segmented {
        renumbers: sees_indices && (order.is_reversed || order.period().is_some()),
        initial: spec.initial.as_deref().map(|text| initial(text, spec, operation)).transpose()?,
        exclusive: spec.exclusive && is_scan,
        segments,
        order,
        is_scan,
    };
    let crossed = planner.has(Fault::CrossedHead).then(|| head_to_cross(&run.segments)).transpose()?;
    let inner = RunSpec { algorithm: engine, exclusive: run.exclusive, ..spec.clone() };
    let mut work = match spec.backend {
        Backend::Gpu => on_gpu(&run, inner, crossed, planner)?,
        Backend::Cpu if is_scan => {
            let (work, notes) = (planner.inner_scan(inner, None)?, planner.notes.len());
            let chunks = Chunks::Scan(AnyScan::new(&planner.scan_request()?)?);
            planner.notes.truncate(notes);
            Work { runner: Runner::Cpu(Box::new(CpuPlan { run: run.clone(), chunks, crossed })), ..work }
        }
        Backend::Cpu => {
            let policy = Policy { schedule: spec.schedule, ..Policy::chunked(spec.chunk) };
            let plan = policy.plan(planner.length, planner.threads(1)?, true, true)?;
            planner.explain(&plan);
            let depth = planner.fold_depth(plan.longest_chunk()).saturating_add(plan.chunks);
            // The automatic chunk follows the thread count.
            let grouping = if spec.chunk.is_some() { Dependence::Nothing } else { Dependence::Threads };
            let engine = CpuPlan { run: run.clone(), chunks: Chunks::Reduce(plan), crossed };
            Work::on_cpu(engine, Plan::of_range(&plan), depth, grouping)
        }
    };
    let longest = run.segments.longest + 1;
    work.depth = if run.renumbers { longest } else { longest.min(work.depth.saturating_add(SHORT_DEPTH)) };
    work.summary.segments = Some(run.segments.count());
    Ok(work.finished_by(run))
}

fn on_gpu(run: &Segmented, inner: RunSpec, crossed: Option<u64>, planner: &mut Planner) -> Result<Work> {
    /// What a flag and its padding can add to a value.
    const MOST_PADDING: u64 = 16;
    let (operation, device) = (planner.operation, &planner.machine.device);
    within("the length", planner.length, 0..=i32::MAX as u64, "a GPU counts heads in 31 bits")?;
    device.bind_whole("the heads", planner.length / 4 + 64)?;
    let output_bytes = operation.layout().bytes() as u64;
    if !run.is_scan {
        device.bind_whole("the segments' values", run.segments.filled * output_bytes)?;
        planner
            .notes
            .push("On a GPU, this is a single-pass scan that writes only each segment's total.".to_owned());
    }
    let padded_bytes = operation
        .own
        .as_ref()
        .map_or(output_bytes + operation.element.bytes() as u64, |own| own.padded_bytes + MOST_PADDING);
    let problem = Problem {
        value_bytes: output_bytes + 4,
        padded_bytes,
        commutes: false,
        shares_counts: false,
        ..planner.problem()?
    };
    let work = planner.inner_scan(inner, Some(problem))?;
    let Runner::Gpu(scan) = work.runner else { refuse!("the scan was not planned for the GPU") };
    Ok(Work {
        runner: Runner::Gpu(Box::new(GpuPlan { run: run.clone(), scan, output_bytes, crossed })),
        ..work
    })
}

fn initial(text: &str, spec: &RunSpec, operation: &Operation) -> Result<Array> {
    let advice =
        if spec.element.is_none() && !operation.element.is_float() { "; give another --type" } else { "" };
    Array::parse_item(text, operation.element, operation.numbers_per_item())
        .map_err(|reason| Error::Invalid(format!("the initial value: {reason}{advice}")))
}

/// About a third of the way along.
fn head_to_cross(segments: &Segments) -> Result<u64> {
    let (third, length) = (segments.length / 3, segments.length);
    match Some(segments.next_head(third, length))
        .filter(|head| *head < length)
        .or(segments.last_head_in(1..length))
    {
        Some(head) => Ok(head),
        None => refuse!("{} needs a second segment to strike; use shorter segments", Fault::CrossedHead),
    }
}
