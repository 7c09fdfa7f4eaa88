//! From a spec to a verified report. The window and the command line both come through here.

mod disturbance;
mod inputs;
mod missing;
mod on_cpu;
#[cfg(feature = "gpu")]
mod on_gpu;
mod report;
mod timing;

pub use disturbance::{Disturbance, Watch};
use inputs::{InputCache, Inputs, Loaded, open_data};
pub use report::{Report, TraceSummary};
pub use timing::{Timing, median};

use std::sync::{Arc, Weak};

use crate::cpu::{BuiltIn, Pool};
use crate::data::{Array, Opened, Output, Source, Wanted};
use crate::op::{Element, Reducer, Value};
use crate::pattern::{Family, Finished, Planned, Runner, Work, Written, why_unseen};
use crate::plan::{DeviceLimits, Machine, Plan};
use crate::spec::{Algorithm, Backend, RunSpec};
use crate::trace::{Kept, LevelState, Trace};
use crate::verify::{Evidence, KeptReference, Status, Verdict, verify};
use crate::{Control, Error, Result, host};

/// Runs specs, keeping its threads, its device and its compiled kernels from one run to the next.
#[derive(Debug, Default)]
pub struct Engine {
    pool: Option<Pool>,
    #[cfg(feature = "gpu")]
    device: Option<on_gpu::Device>,
    cache: Option<InputCache>,
    /// An output that nobody wants any more.
    pub(crate) spare: Option<Output>,
    /// Of the last input, if inputs are kept.
    reference: Option<(Weak<Array>, ReferenceKey, KeptReference)>,
}

/// What decides a reference besides its input, which has its own operator and tuple: the bins, and whether
/// it allows for a GPU's floats.
type ReferenceKey = (u64, Backend);

/// What an engine is given.
struct Task<'a> {
    spec: &'a RunSpec,
    planned: &'a Planned,
    input: &'a Arc<Array>,
    /// Where the engine's array goes, if it makes one and that is wanted.
    array: &'a mut [u8],
    /// Whether only times are wanted, of runs that follow one to warm the machine.
    times_only: bool,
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

    /// An engine for a series of runs on the same data, which it loads once. It would not see a file
    /// change.
    #[cfg(feature = "cli")]
    pub(crate) fn keeping_data() -> Self {
        Self { cache: Some(InputCache::default()), ..Self::default() }
    }

    /// Does a series of runs as [`keeping_data`](Self::keeping_data) would, on this engine's threads and device.
    #[cfg(feature = "gui")]
    pub(crate) fn in_series<T>(&mut self, runs: impl FnOnce(&mut Self) -> T) -> T {
        self.cache = Some(InputCache::default());
        let outcome = runs(self);
        (self.cache, self.reference, self.spare) = (None, None, None);
        outcome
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
        let (machine, control) = (Machine { cores: host::cores(), device }, &Control::new());
        let open = |wanted: &Wanted| open_data(spec, wanted, control);
        let mut summary =
            Inputs::open(spec, &machine, (self.cache.as_ref(), control), open)?.planned.work.summary;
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
        let loaded = self.load(spec, control, |wanted| open_data(spec, wanted, control))?;
        let report = self.verified(spec, loaded, control)?;
        let mut spec = spec.clone();
        for path in spec.paths_mut() {
            // A recording may be run again from any folder.
            if !host::IS_PAGE {
                *path = std::path::absolute(&path).map_err(|error| Error::file(path, error))?;
            }
        }
        Ok(Report { spec: Some(spec), ..report })
    }

    /// As [`execute`](Self::execute), on a copy of `numbers` in place of the spec's data and type.
    pub fn execute_on<T: Element>(&mut self, spec: &RunSpec, numbers: &[T]) -> Result<Report> {
        let (spec, control) = (
            &RunSpec { element: Some(T::TYPE), data: Source::Values(String::new()), ..spec.clone() },
            &Control::new(),
        );
        let open =
            |wanted: &Wanted| Opened::of_numbers(Array::from_slice(numbers)?, wanted, spec.skip_missing);
        let loaded = self.load(spec, control, open)?;
        self.verified(spec, loaded, control)
    }

    /// The times of `spec`'s repeats, warm, with no record and no verdict.
    #[cfg(feature = "cli")]
    pub(crate) fn time(&mut self, spec: &RunSpec, control: &Control) -> Result<Timing> {
        let spec = &RunSpec { trace: false, ..spec.clone() };
        let Loaded { planned, input, .. } =
            &self.load(spec, control, |wanted| open_data(spec, wanted, control))?;
        let room = planned.room(spec).filter(|_| spec.backend == Backend::Cpu);
        let mut output =
            room.map(|(layout, count)| Output::zeroed_in(self.spare.take(), layout, count)).transpose()?;
        let array = output.as_mut().map(Output::bytes_mut).unwrap_or_default();
        let timing = self.run(Task { spec, planned, input, array, times_only: true, control })?.timing;
        self.spare = output.filter(|_| self.cache.is_some());
        Ok(timing)
    }

    /// What `spec` runs on, for a benchmark's peer.
    #[cfg(feature = "cli")]
    pub(crate) fn input(
        &mut self,
        spec: &RunSpec,
        control: &Control,
    ) -> Result<(crate::op::Operation, Arc<Array>)> {
        let Loaded { planned, input, .. } =
            self.load(spec, control, |wanted| open_data(spec, wanted, control))?;
        Ok((planned.operation, input))
    }

    fn load(
        &mut self,
        spec: &RunSpec,
        control: &Control,
        open: impl FnOnce(&Wanted) -> Result<Opened>,
    ) -> Result<Loaded> {
        let machine = &Machine { cores: host::cores(), device: self.device_limits(spec)? };
        Inputs::open(spec, machine, (self.cache.as_ref(), control), open)?.load(
            spec,
            machine,
            (self.cache.as_mut(), control),
        )
    }

    fn verified(&mut self, spec: &RunSpec, loaded: Loaded, control: &Control) -> Result<Report> {
        let Loaded { planned, input, missing_rows } = &loaded;
        let room = planned.room(spec);
        let mut output =
            room.map(|(layout, count)| Output::zeroed_in(self.spare.take(), layout, count)).transpose()?;
        let (Work { collector, .. }, layout) = (&planned.work, planned.operation.layout());
        let mut values =
            vec![0; collector.as_ref().map_or(0, |collector| collector.values() * layout.bytes())];
        let array =
            output.as_mut().filter(|_| collector.is_none()).map_or(&mut values[..], Output::bytes_mut);
        let Runs { results, timing, mut trace } =
            self.run(Task { spec, planned, input, array, times_only: false, control })?;
        if let Some(collector) = collector {
            collector.collect(&values, &layout, output.as_mut(), trace.as_mut());
        }
        let mut trace = trace.map(Trace::finished);
        let (result, verdict, output) = match (&planned.work.finisher, output) {
            (Some(finisher), Some(output)) => {
                let (operation, depth, on_gpu) =
                    (&planned.operation, planned.work.depth, spec.backend == Backend::Gpu);
                let trace = trace.as_mut();
                let written =
                    Written { operation, input, missing_rows, depth, on_gpu, results, output, trace };
                let Finished { result, verdict, output } = finisher.finish(written, control)?;
                (result, verdict, Some(output))
            }
            (_, output) => self.judged(spec, &loaded, (&results, output), trace.as_mut(), control)?,
        };
        let mut plan = loaded.planned.work.summary;
        let unseen = spec.fault.filter(|_| verdict.status != Status::Wrong);
        plan.notes.extend(unseen.map(|fault| why_unseen(fault, spec, &verdict)));
        Ok(Report { title: String::new(), spec: None, plan, result, verdict, timing, trace, output })
    }

    /// The result, verdict and output of a plain reduction or scan.
    fn judged(
        &mut self,
        spec: &RunSpec,
        Loaded { planned, input, missing_rows }: &Loaded,
        (results, mut output): (&[Value], Option<Output>),
        mut trace: Option<&mut Trace>,
        control: &Control,
    ) -> Result<(Value, Verdict, Option<Output>)> {
        if let Some((trace, output)) =
            trace.as_mut().zip(output.as_ref()).filter(|_| planned.work.collector.is_none())
        {
            trace.levels.insert(0, data_level(spec, planned, (input, output), trace, control));
        }
        let key = (spec.bins, spec.backend);
        let kept =
            self.reference.take().filter(|(of, own, _)| of.as_ptr() == Arc::as_ptr(input) && *own == key);
        self.reference = kept
            .or_else(|| self.cache.as_ref().map(|_| (Arc::downgrade(input), key, KeptReference::default())));
        let evidence = Evidence {
            // The bounds of the user's own operator depend on the plan.
            kept: self.reference.as_ref().filter(|_| spec.kernel.is_none()).map(|(.., kept)| kept),
            operation: &planned.operation,
            input,
            depth: planned.work.depth,
            checks: &*spec.algorithm.family().checks(&planned.work.summary),
            on_gpu: spec.backend == Backend::Gpu,
            results,
            output: output.as_ref().map(|output| (output, spec.exclusive)),
            trace: trace.as_deref(),
            segments: None,
        };
        let mut verdict = verify(&evidence, control)?;
        let mut result = results.last().cloned().unwrap_or_default();
        if !missing_rows.positions().is_empty() {
            let (operation, exclusive) = (&planned.operation, spec.exclusive);
            let scanned = |output| missing::Scanned { operation, input, output, exclusive, result: &result };
            output = output.as_ref().map(|it| scanned(it).spread_over(missing_rows, control)).transpose()?;
            result = missing::relocated(result, missing_rows);
            verdict.reference = missing::relocated(verdict.reference, missing_rows);
        }
        Ok((result, verdict, output))
    }

    fn run(&mut self, task: Task) -> Result<Runs> {
        let Work { runner, summary, .. } = &task.planned.work;
        let engine = match runner {
            Runner::Cpu(engine) => &**engine,
            #[cfg(feature = "gpu")]
            Runner::Gpu(engine) => return self.run_on_gpu(&**engine, task),
            #[cfg(not(feature = "gpu"))]
            Runner::Gpu(_) => return Err(no_gpu_engines()),
        };
        if task.spec.is_simulated() {
            return on_cpu::run(engine, None, task);
        }
        let threads = summary.threads.unwrap_or(1) as usize;
        let pin = task.spec.pin && crate::cpu::can_pin();
        let kept = self.pool.take().filter(|pool| (pool.threads(), pool.is_pinned()) == (threads, pin));
        let pool = self.pool.insert(kept.map_or_else(|| Pool::start(threads, pin, task.control), Ok)?);
        let _pinned = pool.pin_caller();
        on_cpu::run(engine, Some(pool), task)
    }

    /// Whether `spec`, which is for a GPU, would find one that is not software.
    #[cfg(feature = "cli")]
    pub(crate) fn has_real_gpu(&mut self, spec: &RunSpec) -> bool {
        self.device_limits(spec).is_ok_and(|limits| !limits.software)
    }

    fn device_limits(&mut self, spec: &RunSpec) -> Result<DeviceLimits> {
        // A request that no GPU could meet is refused as such, with or without an adapter.
        if spec.backend == Backend::Cpu || !spec.algorithm.runs_on(Backend::Gpu) {
            return Ok(DeviceLimits::PORTABLE);
        }
        #[cfg(feature = "gpu")]
        return Ok(self.device(spec)?.gpu.limits());
        #[cfg(not(feature = "gpu"))]
        Err(no_gpu_engines())
    }
}

#[cfg(not(feature = "gpu"))]
fn no_gpu_engines() -> Error {
    Error::Unsupported("this build has no GPU engines; enable the gpu feature".to_owned())
}

impl Report {
    /// The algorithm that ran or, for someone's own code, the one that it amounts to.
    pub(crate) fn algorithm(&self) -> Algorithm {
        let named = self.spec.as_ref().map(|spec| spec.algorithm);
        let Some(trace) = &self.trace else { return named.unwrap_or_default() };
        // A damaged file may name one algorithm and hold the trace of another.
        let fits = |algorithm: &Algorithm| algorithm.is_network() == trace.network.is_some();
        named.filter(fits).unwrap_or_else(|| Algorithm::of_launch(&self.plan, trace))
    }

    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    pub(crate) fn family(&self) -> &'static dyn Family {
        let algorithm = self.algorithm();
        let has_segments = self.plan.segments.is_some() && algorithm.takes_segments();
        match self.spec.as_ref().filter(|spec| spec.algorithm == algorithm && spec.is_on_ladder()) {
            Some(spec) => spec.family(),
            None if has_segments => algorithm.in_segments(),
            None => algorithm.family(),
        }
    }
}

/// The bottom level of a scan: its input and its output.
fn data_level(
    spec: &RunSpec,
    planned: &Planned,
    (input, output): (&Array, &Output),
    trace: &Trace,
    control: &Control,
) -> LevelState {
    let reducer = BuiltIn::new(&planned.operation, control);
    let item = |index: u64| {
        let bytes = &input.bytes()[index as usize * reducer.item_bytes..][..reducer.item_bytes];
        reducer.describe(&reducer.fold(bytes, index as usize))
    };
    let is_pyramid = planned.work.summary.levels.is_some();
    LevelState {
        name: if is_pyramid { "Level 0" } else { "Items" }.to_owned(),
        entries: trace.length,
        stride: 1,
        totals: Kept::new(trace.length, item),
        prefixes: Kept::new(trace.length, |index| output.get(index as usize).unwrap_or_default()),
        exclusive: spec.exclusive,
        totalled_in: None,
        scanned_in: trace.passes.len().checked_sub(1),
    }
}
