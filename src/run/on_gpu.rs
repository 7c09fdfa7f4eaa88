//! Timed runs on the GPU.

use std::sync::{Arc, Weak};
use std::time::Duration;

use web_time::Instant;

use super::timing::{Timing, repeat};
use super::{Engine, Runs, Task};
use crate::cpu::BuiltIn;
use crate::data::Array;
use crate::gpu::{Arrays, DeviceArray, Extras, Gpu, GpuEngine, GpuOptions, Shape};
use crate::op::Reducer;
use crate::pattern::Planned;
use crate::spec::RunSpec;
use crate::{Error, Result};

/// An idle GPU drops its clock, and then runs up to three times as slowly.
const WARM_UP: Duration = Duration::from_millis(500);
/// A device that has been idle for no longer than this needs only a touch.
const STILL_WARM: Duration = Duration::from_millis(50);
const TOUCH: Duration = Duration::from_millis(1);

#[derive(Debug)]
pub(super) struct Device {
    pub gpu: Gpu,
    options: GpuOptions,
    /// The copy of an input that the engine keeps.
    uploaded: Option<Uploaded>,
    /// When a warm series of runs last ended.
    warm_at: Option<Instant>,
}

#[derive(Debug)]
struct Uploaded {
    of: Weak<Array>,
    shape: Shape,
    array: DeviceArray,
    /// The last run's, which the next may write over.
    output: Option<(Shape, DeviceArray)>,
}

impl Engine {
    pub(super) fn device(&mut self, spec: &RunSpec) -> Result<&mut Device> {
        let options =
            GpuOptions { adapter: spec.adapter.clone(), subgroups: spec.subgroups, portable: spec.portable };
        let device = match self.device.take() {
            Some(device) if device.options == options => device,
            _ => Device { gpu: Gpu::open(&options)?, options, uploaded: None, warm_at: None },
        };
        Ok(self.device.insert(device))
    }

    /// Compiles the kernels of the first few `specs` on all the cores. Whatever fails here fails again when
    /// it is run, and is reported then.
    #[cfg(feature = "cli")]
    pub(crate) fn compile_ahead(&mut self, specs: impl Iterator<Item = RunSpec>, control: &crate::Control) {
        use rayon::prelude::*;
        /// Their kernels must all be kept.
        const MOST: usize = 16;
        let mut shaders = Vec::new();
        for spec in specs.filter(|spec| spec.backend == crate::Backend::Gpu).take(MOST) {
            // A software adapter compiles only when it first runs a kernel.
            if !self.device(&spec).is_ok_and(|device| !device.gpu.is_software()) {
                return;
            }
            let Ok(loaded) = self.load(&spec, control, |wanted| super::open_data(&spec, wanted, control))
            else {
                continue;
            };
            let (planned, Some(Device { gpu, .. })) = (&loaded.planned, &self.device) else { return };
            if let crate::pattern::Runner::Gpu(engine) = &planned.work.runner
                && let Ok(reducer) = engine.reducer(&planned.operation)
            {
                shaders.extend(
                    [spec.trace, false]
                        .iter()
                        .flat_map(|record| engine.shaders(&reducer, &extras(*record, planned, gpu))),
                );
            }
        }
        let Some(Device { gpu, .. }) = self.device.as_ref().filter(|_| !shaders.is_empty()) else { return };
        let kernels = Vec::from_iter(
            shaders.iter().flat_map(|shader| shader.entries().map(move |entry| (shader, entry))),
        );
        control.begin("Compiling", kernels.len() as u64);
        let compile =
            |(shader, entry): &(&_, &str)| control.advance(1).map(|()| drop(gpu.kernel(shader, entry)));
        if let Ok(pool) = rayon::ThreadPoolBuilder::new().build() {
            let _ = pool.install(|| kernels.par_iter().try_for_each(compile));
        }
    }

    pub(super) fn run_on_gpu(&mut self, engine: &dyn GpuEngine, task: Task) -> Result<Runs> {
        try_on_the_cpu(&task)?;
        let keeps_data = self.cache.is_some();
        let Device { gpu, uploaded, warm_at, .. } = self.device(task.spec)?;
        let outcome = gpu.guarded(|| run(gpu, engine, uploaded, warm_at, task));
        uploaded.take_if(|_| !keeps_data);
        if matches!(outcome, Err(Error::Device(_) | Error::OutOfMemory(_))) {
            self.device = None;
        }
        outcome
    }
}

/// A device cannot be interrupted, so the user's operator must first be seen to end on the run's items.
fn try_on_the_cpu(task: &Task) -> Result<()> {
    const BLOCK: usize = 256;
    let Some(program) = &task.planned.operation.own else { return Ok(()) };
    let reducer = BuiltIn::new(&task.planned.operation, task.control);
    // Without loops, its items make little difference. A run that is only timed follows one that was tried.
    let count = if program.has_loops && !task.times_only { usize::MAX } else { 1 };
    let mut total = reducer.init();
    reducer.join(&mut total, &reducer.init());
    task.control.begin("Trying it on the CPU", task.planned.costs.length);
    for (number, block) in task.input.bytes().chunks(BLOCK * reducer.item_bytes).enumerate().take(count) {
        reducer.join(&mut total, &reducer.fold(block, number * BLOCK));
        task.control.advance(BLOCK as u64).and_then(|()| reducer.check())?;
    }
    reducer.finish(&mut total);
    reducer.check()
}

fn extras(record: bool, planned: &Planned, gpu: &Gpu) -> Extras {
    Extras::recording(record, gpu)
        .paying(&planned.costs, &gpu.limits())
        .suffering(planned.injection, &planned.operation)
}

fn run(
    gpu: &Gpu,
    engine: &dyn GpuEngine,
    uploaded: &mut Option<Uploaded>,
    warm_at: &mut Option<Instant>,
    task: Task,
) -> Result<Runs> {
    let Task { spec, planned, input, array, times_only, control } = task;
    let allocated = || gpu.device().generate_allocator_report().map(|report| report.total_allocated_bytes);
    gpu.wait(control)?;
    let allocated_before = allocated();
    let shape = engine.input();
    let kept = uploaded.take().filter(|kept| kept.of.as_ptr() == Arc::as_ptr(input) && kept.shape == shape);
    let fresh = || {
        let array = DeviceArray::new(gpu, shape)?;
        array.upload(gpu, input.bytes(), control).map(|()| Uploaded {
            of: Arc::downgrade(input),
            shape,
            array,
            output: None,
        })
    };
    let Uploaded { array: input, output: spare, .. } = uploaded.insert(kept.map_or_else(fresh, Ok)?);
    control.begin("Compiling", 1);
    // A run that is verified must not find the right answer already there.
    let kept = spare.take().filter(|(shape, _)| times_only && Some(*shape) == engine.output());
    let fresh =
        || engine.output().map(|shape| DeviceArray::new(gpu, shape).map(|array| (shape, array))).transpose();
    *spare = kept.map_or_else(fresh, |kept| Ok(Some(kept)))?;
    let (input, output) = (&*input, spare.as_ref().map(|(_, array)| array));
    let extras = extras(spec.trace, planned, gpu);
    let arrays = Arrays { input, output: output.unwrap_or(input) };
    let prepared = gpu.prepare(engine, &engine.reducer(&planned.operation)?, arrays, &extras)?;

    gpu.wait(control)?;
    let device_bytes = allocated().zip(allocated_before).map(|(now, before)| now.saturating_sub(before));
    let warms = times_only || spec.repeat != Some(1);
    if warms {
        control.begin("Warming up", 1);
        let is_warm = warm_at.is_some_and(|then| then.elapsed() < STILL_WARM);
        // A software adapter has no clock to raise, only caches to fill.
        match gpu.is_software() {
            true => drop(prepared.run(control)?),
            false => prepared.warm_up(if is_warm { TOUCH } else { WARM_UP }, control)?,
        }
    }
    let mut last = None;
    let (results, nanoseconds) = repeat(spec.repeat, (1, control), || {
        let ran = last.insert(prepared.run(control)?);
        Ok((ran.result.clone(), ran.nanoseconds))
    })?;
    *warm_at = warms.then(Instant::now);
    let recorded = last.as_ref().filter(|_| spec.trace);
    let bytes = shape.bytes() + engine.output().map_or(0, Shape::bytes);
    // Now, while the device is warm. A run stands without it.
    let is_compared = recorded.is_some() && extras.has_clock && warms;
    let copy_speed = is_compared.then(|| gpu.guarded(|| gpu.copy_speed(bytes, control)).ok()).flatten();
    let mut trace =
        recorded.map(|ran| prepared.trace(ran, planned.work.summary.invocations(), control)).transpose()?;
    if let Some(device) = trace.as_mut().and_then(|trace| trace.device.as_mut()) {
        (device.bytes, device.copy_speed) = (Some(bytes), copy_speed);
    }
    output.map_or(Ok(()), |output| output.download(gpu, array, control))?;
    let timer = last.map(|ran| ran.timer).unwrap_or_default();
    Ok(Runs { results, timing: Timing { device_bytes, ..Timing::on(gpu, nanoseconds, timer) }, trace })
}

impl Timing {
    pub fn on(gpu: &Gpu, nanoseconds: Vec<u64>, timer: crate::Timer) -> Self {
        Self {
            nanoseconds,
            timer,
            adapter: Some(gpu.name().to_owned()),
            software: gpu.is_software(),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Backend, Engine, Error, RunSpec};

    #[test]
    fn a_lost_device_is_an_error_and_the_next_run_opens_another() {
        let (mut engine, spec) =
            (Engine::new(), RunSpec { backend: Backend::Gpu, repeat: Some(1), ..RunSpec::default() });
        match engine.device(&spec) {
            Ok(device) => device.gpu.device().destroy(),
            Err(reason) => return crate::skipping::skip("the lost-device test", &reason),
        }
        assert!(matches!(engine.execute_on(&spec, &[1, 2]), Err(Error::Device(_))));
        assert_eq!(engine.execute_on(&spec, &[1, 2]).unwrap().result().to_string(), "3");
    }
}
