//! Where a launch's recording goes.

use std::path::Path;

use crate::Result;
use crate::error::refuse;
use crate::op::Reducer;
use crate::plan::Plan;
use crate::run::{Report, Timing};
use crate::trace::Live;

/// Holds the recording of the last launch that it was given to.
#[derive(Debug)]
pub struct Recorder {
    title: String,
    report: Option<Report>,
}

impl Recorder {
    /// An empty recorder. The window shows `title` above the run.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), report: None }
    }

    /// The last launch, unless it failed.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// Saves the last launch as a `.upsweep` file, which `upsweep FILE` opens.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let Some(report) = &self.report else { refuse!("nothing has been recorded: no launch has finished") };
        report.save(path)
    }

    pub(super) fn keep<R: Reducer>(
        &mut self,
        reducer: &R,
        plan: Plan,
        run: impl FnOnce(&mut Live) -> Result<R::Value>,
    ) -> Result<R::Value> {
        self.report = None;
        let mut live = Live::measured(plan.length);
        let value = run(&mut live)?;
        let timing = Timing { nanoseconds: vec![live.now()], ..Timing::default() };
        let result = reducer.describe(&value).finished();
        self.report = Some(Report::of_launch(&self.title, plan, result, timing, live.into_trace()));
        Ok(value)
    }
}

/// Runs what is prepared on the device once, and records it if there is a recorder.
#[cfg(feature = "gpu")]
pub(super) fn run_on_gpu(
    gpu: &crate::Gpu,
    prepared: &crate::gpu::Prepared,
    plan: Plan,
    mut recorder: Option<&mut Recorder>,
) -> Result<crate::op::Value> {
    recorder.iter_mut().for_each(|recorder| recorder.report = None);
    let ran = prepared.run(&super::NEVER_CANCELLED)?;
    if let Some(recorder) = recorder {
        let trace = prepared.trace(&ran, &super::NEVER_CANCELLED)?;
        let timing = Timing::on(gpu, vec![ran.nanoseconds], ran.timer);
        recorder.report = Some(Report::of_launch(&recorder.title, plan, ran.result.clone(), timing, trace));
    }
    Ok(ran.result)
}
