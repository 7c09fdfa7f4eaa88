//! Timed runs on the GPU.

use std::time::Duration;

use super::timing::{Timing, repeat};
use super::{Engine, Runs, Task};
use crate::error::refuse;
use crate::gpu::{Body, DeviceArray, Gpu, GpuOptions, Shape, WgslReducer, prepare_reduction, prepare_scan};
use crate::plan::Work;
use crate::spec::RunSpec;
use crate::{Error, Result};

/// An idle GPU drops its clock, and then runs up to three times as slowly.
const WARM_UP: Duration = Duration::from_millis(500);

impl Engine {
    pub(super) fn gpu(&mut self, spec: &RunSpec) -> Result<&Gpu> {
        let options =
            GpuOptions { adapter: spec.adapter.clone(), subgroups: spec.subgroups, portable: spec.portable };
        let gpu = match self.gpu.take() {
            Some((opened_with, gpu)) if opened_with == options => gpu,
            _ => Gpu::open(&options)?,
        };
        Ok(&self.gpu.insert((options, gpu)).1)
    }

    pub(super) fn run_on_gpu(&mut self, task: Task) -> Result<Runs> {
        let gpu = self.gpu(task.spec)?;
        let outcome = gpu.guarded(|| run(gpu, task));
        if matches!(outcome, Err(Error::Device(_) | Error::OutOfMemory(_))) {
            self.gpu = None;
        }
        outcome
    }
}

fn run(gpu: &Gpu, task: Task) -> Result<Runs> {
    let Task { spec, planned, input, output, control } = task;
    let allocated = || gpu.device().generate_allocator_report().map(|report| report.total_allocated_bytes);
    gpu.wait(control)?;
    let allocated_before = allocated();
    let reducer = WgslReducer::built_in(&planned.operation)?;
    let uploaded = |shape| {
        let array = DeviceArray::new(gpu, shape)?;
        array.upload(gpu, input.bytes(), control)?;
        control.begin("Compiling", 1);
        Ok::<_, Error>(array)
    };
    let (prepared, on_device) = match &planned.work {
        Work::GpuReduce(plan) => {
            let input = uploaded(Shape::of_items(&plan.cargo, plan.piece))?;
            (prepare_reduction(gpu, plan, &reducer, Body::Rows(&input, spec.workload), spec.trace)?, None)
        }
        Work::GpuScan(plan) => {
            let input = uploaded(Shape::of_items(&plan.cargo, plan.piece))?;
            let output = DeviceArray::new(gpu, Shape::of_values(&plan.cargo, plan.piece))?;
            (
                prepare_scan(gpu, (plan, spec.workload), &reducer, (Some(&input), &output), spec.trace)?,
                Some(output),
            )
        }
        _ => refuse!("{} was not planned for the GPU", spec.algorithm),
    };
    gpu.wait(control)?;
    let device_bytes = allocated().zip(allocated_before).map(|(now, before)| now.saturating_sub(before));

    if spec.repeat != Some(1) {
        control.begin("Warming up", 1);
        // A software adapter has no clock to raise, but compiles during its first run.
        prepared.run(control)?;
        if !gpu.is_software() {
            prepared.warm_up(WARM_UP, control)?;
        }
    }
    let mut last = None;
    let (results, nanoseconds) = repeat(spec.repeat, (1, control), || {
        let ran = last.insert(prepared.run(control)?);
        Ok((ran.result.clone(), ran.nanoseconds))
    })?;
    let trace = last.as_ref().filter(|_| spec.trace).map(|ran| prepared.trace(ran, control)).transpose()?;
    if let Some((on_device, output)) = on_device.zip(output) {
        on_device.download(gpu, output.bytes_mut(), control)?;
    }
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
            device_bytes: None,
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
        match engine.gpu(&spec) {
            Ok(gpu) => gpu.device().destroy(),
            Err(reason) => return crate::skipping::skip("the lost-device test", &reason),
        }
        assert!(matches!(engine.execute_on(&spec, &[1, 2]), Err(Error::Device(_))));
        assert_eq!(engine.execute_on(&spec, &[1, 2]).unwrap().result().to_string(), "3");
    }
}
