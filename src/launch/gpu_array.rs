//! The built-in operators over the user's own GPU buffers.

use super::recorder::{Recorder, run_on_gpu};
use crate::Result;
use crate::data::{Costs, Structure};
use crate::error::refuse;
use crate::gpu::{Arrays, DeviceArray, Extras, Gpu};
use crate::op::{ElementType, Op, Operation, Value};
use crate::pattern::{self, Planned, Runner, Work};
use crate::plan::Machine;
use crate::spec::{Algorithm, Backend, Join, RunSpec};

/// An array in a GPU buffer, waiting to be reduced or scanned.
///
/// Buffers need the `STORAGE` usage, and room for the items rounded up to a multiple of 16 bytes of
/// input. Nothing beyond the items is written. An array may be larger than one binding.
#[derive(Debug)]
#[must_use = "nothing runs until the array is reduced or scanned"]
pub struct GpuArray<'a> {
    gpu: &'a Gpu,
    buffer: &'a wgpu::Buffer,
    element: ElementType,
    length: u64,
    spec: RunSpec,
    recorder: Option<&'a mut Recorder>,
}

impl Gpu {
    /// The first `length` items of `buffer`.
    pub fn array<'a>(&'a self, buffer: &'a wgpu::Buffer, element: ElementType, length: u64) -> GpuArray<'a> {
        let spec = RunSpec { backend: Backend::Gpu, element: Some(element), ..RunSpec::default() };
        GpuArray { gpu: self, buffer, element, length, spec, recorder: None }
    }
}

impl<'a> GpuArray<'a> {
    /// The interleaved channels of an item: 1 at first, or 2 or 4.
    pub fn tuple(mut self, channels: u64) -> Self {
        self.spec.tuple = channels;
        self
    }

    /// Makes a scan leave each item out of its own output.
    pub fn exclusive(mut self) -> Self {
        self.spec.exclusive = true;
        self
    }

    /// Starts a new segment every `length` items. [`scan_into`](Self::scan_into) restarts at each, and
    /// [`reduce_into`](Self::reduce_into) writes a value for each, to a buffer with the `STORAGE` usage.
    pub fn segments(mut self, length: u64) -> Self {
        self.spec.segments = Some(length);
        self
    }

    /// With [`Join::Ordered`], every scan gives the same bits in each run on one device. A reduction
    /// always does.
    pub fn join(mut self, join: Join) -> Self {
        self.spec.join = join;
        self
    }

    /// The invocations of a workgroup; automatic at first.
    pub fn team_size(mut self, invocations: u64) -> Self {
        self.spec.team_size = Some(invocations);
        self
    }

    /// The sizes of a scan by levels, as the fields of [`RunSpec`] describe them.
    pub fn scan_constants(
        self,
        per_thread: u64,
        per_thread_small: u64,
        small_level: u64,
        final_entries: u64,
    ) -> Self {
        Self {
            spec: RunSpec { per_thread, per_thread_small, small_level, final_entries, ..self.spec },
            ..self
        }
    }

    /// Records the run into `recorder`, replacing what that held unless it keeps [all](Recorder::all).
    #[track_caller]
    pub fn record(self, recorder: &'a mut Recorder) -> Self {
        recorder.note_caller();
        Self { recorder: Some(recorder), ..self }
    }

    /// The join of all the items.
    pub fn reduce(self, op: Op) -> Result<Value> {
        self.run(Algorithm::default(), op, None)
    }

    /// As [`reduce`](Self::reduce), leaving the result at the start of `result`, which needs the
    /// `COPY_DST` usage. An index or a count is as wide as the element.
    pub fn reduce_into(self, op: Op, result: &wgpu::Buffer) -> Result<()> {
        self.run(Algorithm::default(), op, Some(result)).map(drop)
    }

    /// Scans into another buffer by any scan that the GPU has for arrays of any length, and returns the total.
    pub fn scan_into(self, op: Op, algorithm: Algorithm, output: &wgpu::Buffer) -> Result<Value> {
        if !algorithm.is_scan() || algorithm.is_network() {
            refuse!("{algorithm} is not a scan for arrays of any length");
        }
        if output == self.buffer {
            refuse!("the output is the input buffer; use scan_in_place");
        }
        self.run(algorithm, op, Some(output))
    }

    /// Scans in place, level by level, and returns the total.
    pub fn scan_in_place(mut self, op: Op) -> Result<Value> {
        self.spec.in_place = true;
        self.run(Algorithm::BUFFER_SCAN, op, None)
    }

    /// Copies the items that pass `test`, such as `">3"`, to the start of `output`, and counts them. The output
    /// must have room for all the items, and fit in one binding.
    pub fn filter_into(mut self, test: &str, output: &wgpu::Buffer) -> Result<u64> {
        self.spec.keep = Some(test.to_owned());
        let count = self.run(Algorithm::BUFFER_FILTER, Op::default(), Some(output))?;
        Ok(count.numbers().first().map_or(0, |count| count.raw()))
    }

    /// Sorts the items into `output`, ascending and stably, with NaNs last. They must fit in one binding.
    pub fn sort_into(self, output: &wgpu::Buffer) -> Result<()> {
        self.run(Algorithm::BUFFER_SORT, Op::default(), Some(output)).map(drop)
    }

    /// As [`sort_into`](Self::sort_into), writing each item's `u32` index in place of the item.
    pub fn argsort_into(mut self, output: &wgpu::Buffer) -> Result<()> {
        self.spec.argsort = true;
        self.sort_into(output)
    }

    /// `target` takes a reduction's result or a scan's array.
    fn run(self, algorithm: Algorithm, op: Op, target: Option<&wgpu::Buffer>) -> Result<Value> {
        let Self { gpu, buffer, element, length, spec, recorder } = self;
        if op.has_bins() {
            refuse!(
                "{op} takes its bins from the data on the host; use Engine::execute_on, or a WgslReducer"
            );
        }
        // The planner would convert integers for a mean, which cannot be done in the user's buffer.
        Operation::new(op, element, 1, 1)?;
        let (spec, machine) = (RunSpec { algorithm, op, ..spec }, Machine { cores: 1, device: gpu.limits() });
        pattern::wanted(&spec, &machine)?;
        let structure =
            spec.segments.map(|each| Structure::even_segments(length, each)).transpose()?.unwrap_or_default();
        let Planned { work: Work { runner, summary, finisher, .. }, operation, .. } =
            pattern::plan(&spec, element, (Costs::uniform(length), &structure), &machine)?;
        if finisher.is_some() && target.is_none_or(|target| target == buffer) {
            refuse!(
                "segments, filters and sorts need another buffer for their output; use a method that ends in _into"
            );
        }
        let Runner::Gpu(engine) = runner else { refuse!("{algorithm} was not planned for the GPU") };
        let (reducer, extras) = (engine.reducer(&operation)?, Extras::recording(recorder.is_some(), gpu));
        gpu.guarded(|| {
            let input = &DeviceArray::borrowed("input", buffer, engine.input())?;
            let output =
                target.zip(engine.output()).map(|(to, shape)| DeviceArray::borrowed("output", to, shape));
            let output = output.transpose()?;
            let arrays = Arrays { input, output: output.as_ref().unwrap_or(input) };
            let prepared = gpu.prepare(&*engine, &reducer, arrays, &extras)?;
            let value = run_on_gpu(gpu, &prepared, summary, recorder)?;
            target.filter(|_| output.is_none()).map_or(Ok(()), |result| prepared.copy_result(result))?;
            Ok(value)
        })
    }
}
