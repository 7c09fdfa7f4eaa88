//! From a spec to a verified report. The window and the command line both come through here.

mod document;
mod on_cpu;
#[cfg(feature = "gpu")]
mod on_gpu;
mod perfetto;
mod recording;
mod report;
mod timing;

pub use document::Document;
pub use report::{Report, TraceSummary};
pub use timing::{Timing, median};

use crate::cpu::{BuiltIn, Pool};
use crate::data::{Array, Opened, Output, Source, Wanted};
#[cfg(feature = "gpu")]
use crate::gpu::{Gpu, GpuOptions};
use crate::op::{Element, Op, Reducer, Value};
use crate::plan::{self, DeviceLimits, Machine, Plan, Planned};
use crate::spec::{Backend, Clock, RunSpec};
use crate::trace::{Kept, LevelState, Trace};
use crate::verify::{Evidence, verify};
use crate::{Control, Error, Result, host};

/// Runs specs, keeping its threads, its device and its compiled kernels from one run to the next.
#[derive(Debug, Default)]
pub struct Engine {
    pool: Option<Pool>,
    #[cfg(feature = "gpu")]
    gpu: Option<(GpuOptions, Gpu)>,
}

/// What an engine is given.
struct Task<'a> {
    spec: &'a RunSpec,
    planned: &'a Planned,
    input: &'a Array,
    /// For a scan.
    output: Option<&'a mut Output>,
    control: &'a Control,
}

/// What an engine gives back.
struct Runs {
    results: Vec<Value>,
    timing: Timing,
    /// Of the last repeat.
    trace: Option<Trace>,
}

impl Engine {
    /// An engine that starts its threads and opens its device when it first needs them.
    pub fn new() -> Self {
        Self::default()
    }

    /// What `spec` would do, without running it or generating its data.
    ///
    /// If there is no GPU adapter, a GPU run is planned for WebGPU's default limits.
    pub fn plan(&mut self, spec: &RunSpec) -> Result<Plan> {
        let (device, assumed) = match self.device_limits(spec) {
            Err(Error::Unsupported(_)) => {
                (DeviceLimits { int64: true, float64: true, ..DeviceLimits::PORTABLE }, true)
            }
            limits => (limits?, false),
        };
        let machine = Machine { cores: host::cores(), device };
        let opened = spec.data.open(&plan::wanted(spec, &machine)?, &Control::new())?;
        let mut summary = plan::plan(spec, opened.element, opened.length, &machine)?.summary;
        summary.notes.extend(opened.notes);
        summary.notes.extend(
            assumed.then(|| "There is no adapter, so WebGPU's default limits were assumed.".to_owned()),
        );
        Ok(summary)
    }

    /// Runs, records and verifies `spec`.
    pub fn execute(&mut self, spec: &RunSpec) -> Result<Report> {
        self.execute_with(spec, &Control::new())
    }

    /// As [`execute`](Self::execute), reporting its progress to `control`, which can cancel it.
    pub fn execute_with(&mut self, spec: &RunSpec, control: &Control) -> Result<Report> {
        let report = self.execute_opened(spec, control, |wanted| spec.data.open(wanted, control))?;
        let mut spec = spec.clone();
        if let Source::File { path, .. } = &mut spec.data {
            // A recording may be run again from any folder.
            *path = std::path::absolute(&path).map_err(|error| Error::file(path, error))?;
        }
        Ok(Report { spec: Some(spec), ..report })
    }

    /// As [`execute`](Self::execute), on a copy of `numbers` in place of the spec's data and type.
    pub fn execute_on<T: Element>(&mut self, spec: &RunSpec, numbers: &[T]) -> Result<Report> {
        let spec = RunSpec { element: Some(T::TYPE), ..spec.clone() };
        self.execute_opened(&spec, &Control::new(), |wanted| {
            Opened::ready(Array::from_slice(numbers)?, wanted)
        })
    }

    fn execute_opened(
        &mut self,
        spec: &RunSpec,
        control: &Control,
        open: impl FnOnce(&Wanted) -> Result<Opened>,
    ) -> Result<Report> {
        let machine = Machine { cores: host::cores(), device: self.device_limits(spec)? };
        let mut opened = open(&plan::wanted(spec, &machine)?)?;
        let mut planned = plan::plan(spec, opened.element, opened.length, &machine)?;
        planned.summary.notes.append(&mut opened.notes);
        let (length, is_scan) = (opened.length, spec.algorithm.is_scan());

        let operation = &mut planned.operation;
        let item_bytes = operation.item_bytes() + if is_scan { operation.layout().bytes() } else { 0 };
        // A software adapter keeps its own copies in the host's memory.
        let copies = if spec.backend == Backend::Gpu && machine.device.software { 2 } else { 1 };
        host::reserve("the data", length.saturating_mul(item_bytes as u64 * copies))?;
        let input = opened.load(control)?.converted(operation.element)?;
        if spec.op == Op::Histogram {
            operation.edges = input.bin_edges(spec.bins as usize);
            let edges = Value::list(operation.edges.iter().copied());
            if (1..16).contains(&operation.edges.len()) {
                planned.summary.notes.push(format!("The bins are split at {}.", edges.rounded(4)));
            }
        }
        let mut output = is_scan.then(|| Output::zeroed(&planned.operation, length)).transpose()?;

        let task = Task { spec, planned: &planned, input: &input, output: output.as_mut(), control };
        let Runs { results, timing, mut trace } = self.run(task)?;
        if let Some((trace, output)) = trace.as_mut().zip(output.as_ref()) {
            trace.levels.insert(0, data_level(spec, &planned, &input, output, trace));
        }
        let trace = trace.map(Trace::finished);
        let evidence = Evidence {
            operation: &planned.operation,
            input: &input,
            depth: planned.depth,
            on_gpu: spec.backend == Backend::Gpu,
            results: &results,
            output: output.as_ref().map(|output| (output, spec.exclusive)),
            trace: trace.as_ref(),
        };
        let verdict = verify(&evidence, control)?;
        let result = results.last().cloned().unwrap_or_default();
        Ok(Report {
            title: String::new(),
            spec: None,
            plan: planned.summary,
            result,
            verdict,
            timing,
            trace,
            output,
        })
    }

    fn run(&mut self, task: Task) -> Result<Runs> {
        #[cfg(feature = "gpu")]
        if task.spec.backend == Backend::Gpu {
            return self.run_on_gpu(task);
        }
        if task.spec.clock == Clock::Simulated {
            return on_cpu::run(None, task);
        }
        let threads = task.planned.threads;
        let kept = self.pool.take().filter(|pool| pool.threads() == threads);
        on_cpu::run(Some(self.pool.insert(kept.map_or_else(|| Pool::new(threads), Ok)?)), task)
    }

    fn device_limits(&mut self, spec: &RunSpec) -> Result<DeviceLimits> {
        // A request that no GPU could meet is refused as such, with or without an adapter.
        if spec.backend == Backend::Cpu || !spec.algorithm.runs_on(Backend::Gpu) {
            return Ok(DeviceLimits::PORTABLE);
        }
        #[cfg(feature = "gpu")]
        return Ok(self.gpu(spec)?.limits);
        #[cfg(not(feature = "gpu"))]
        Err(Error::Unsupported("this build has no GPU engines; enable the gpu feature".to_owned()))
    }
}

/// The bottom level of a scan: its input and its output.
fn data_level(
    spec: &RunSpec,
    planned: &Planned,
    input: &Array,
    output: &Output,
    trace: &Trace,
) -> LevelState {
    let reducer = BuiltIn::new(&planned.operation);
    let item = |index: u64| {
        let bytes = &input.bytes()[index as usize * reducer.item_bytes..][..reducer.item_bytes];
        reducer.describe(&reducer.fold(bytes, index as usize))
    };
    let is_pyramid = planned.summary.levels.is_some();
    LevelState {
        name: if is_pyramid { "Level 0" } else { "Items" }.to_owned(),
        entries: trace.length,
        stride: 1,
        totals: Kept::new(trace.length, item),
        prefixes: Kept::new(trace.length, |index| output.get(index as usize).unwrap_or_default()),
        exclusive: spec.exclusive,
        totalled_in: None,
        scanned_in: trace.phases.len().checked_sub(1),
    }
}
