//! Sweeps of a spec, run by an engine.

use std::sync::{Mutex, PoisonError};

use web_time::Instant;

use super::predict::Prediction;
use super::rounds::{Session, Subject, Verified};
use super::{Effort, Setting, Stage, Sweep};
use crate::cpu::Pool;
use crate::data::Prices;
use crate::plan::Plan;
use crate::run::{Engine, median};
use crate::spec::RunSpec;
use crate::{Control, Error, Result, host};

/// A run of more chunks is verified by its values alone, since its trace would cost more than it.
const MOST_RECORDED_CHUNKS: u64 = 1 << 20;
/// Below this, a copy's time is that of its launch; above, no cache holds it anyway.
const COPY_BYTES: std::ops::RangeInclusive<u64> = 1 << 18..=1 << 28;
const COPIES: usize = 9;

struct Specs<'a> {
    engine: &'a mut Engine,
    control: &'a Control,
    prediction: Option<Prediction>,
}

impl Subject for Specs<'_> {
    fn plan(&mut self, spec: &RunSpec) -> Result<Plan> {
        self.engine.plan(spec)
    }

    fn verify(&mut self, spec: &RunSpec) -> Result<Verified> {
        let trace = spec.trace && self.plan(spec)?.chunks <= Some(MOST_RECORDED_CHUNKS);
        let mut report = self.engine.execute_with(&RunSpec { trace, ..spec.clone() }, self.control)?;
        self.engine.spare = report.output.take();
        Ok(Verified::by_verdict(report))
    }

    fn time(&mut self, spec: &RunSpec) -> Result<f64> {
        Ok(self.engine.time(spec, self.control)?.median_ns())
    }

    fn prices(&mut self, spec: &RunSpec) -> Result<Option<Prices>> {
        self.prediction
            .as_ref()
            .map(|prediction| prediction.prices(spec, &self.engine.plan(spec)?))
            .transpose()
    }

    fn bytes(&self, spec: &RunSpec, plan: &Plan) -> Option<u64> {
        let operation = spec.operation(plan.element?).ok()?;
        let written = if spec.algorithm.is_scan() { operation.layout().bytes() } else { 0 };
        Some(plan.length.saturating_mul((operation.item_bytes() + written) as u64))
    }
}

impl Sweep {
    /// Fills in the cells of a new sweep, showing it to `watch` up to ten times a second and at the end.
    ///
    /// `engine` should keep its data. Cancelling is not an error: the cells so far are kept.
    pub(crate) fn run(
        mut self,
        engine: &mut Engine,
        effort: Effort,
        control: &Control,
        mut watch: impl FnMut(&Self),
    ) -> Result<Self> {
        self.progress.started = Some(Instant::now());
        let mut subject = Specs { engine, control, prediction: None };
        if self.predicted && !self.balance_only {
            self.progress.stage = Stage::Calibrating;
            watch(&self);
            match self.calibrate(&mut subject, (effort, control), &mut watch) {
                Ok(prediction) => subject.prediction = Some(prediction),
                // The session sees the cancel too, and ends the sweep.
                Err(Error::Cancelled) => {}
                Err(error) => return Err(error),
            }
        }
        if !self.is_simulated() {
            // Without it the sweep still stands, and its notes say nothing of a copy.
            self.copy_speed = self.most_bytes(&mut subject).and_then(|bytes| copy_speed(bytes, control).ok());
        }
        #[cfg(feature = "gpu")]
        if self.axis_of(Setting::Length).is_none() {
            watch(&self);
            subject.engine.compile_ahead(self.cells.iter().map(|cell| self.spec_to_time(cell)), control);
        }
        Session::run(&mut self, &mut subject, (effort, control), &mut watch)?;
        Ok(self)
    }

    /// What the longest cell on the CPU reads and writes.
    fn most_bytes(&self, subject: &mut Specs) -> Option<u64> {
        let on_cpu = |options| self.with_options(self.policy_only(), options).uses(Setting::Threads);
        let length = self.axis_of(Setting::Length);
        let cells = self.cells.iter().rev().filter(|cell| on_cpu(&cell.options));
        let longest = cells.max_by_key(|cell| length.and_then(|axis| cell.options[axis].count()))?;
        // Only the data matters here, and the cell's own policy may be one that is refused.
        let spec = self.with_options(self.base.clone(), &self.left_alone(&longest.options));
        let plan = subject.plan(&spec).ok()?;
        subject.bytes(&spec, &plan)
    }
}

/// Bytes read and written in a nanosecond by a copy that touches about `bytes`, and so meets the same
/// caches as the run: on one core or on all, whichever is faster.
fn copy_speed(bytes: u64, control: &Control) -> Result<f64> {
    let half = bytes.clamp(*COPY_BYTES.start(), *COPY_BYTES.end()) / 2;
    host::reserve("the copy", 2 * half)?;
    let (mut from, mut to) = (host::zeroed::<u8>("the copy", half)?, host::zeroed::<u8>("the copy", half)?);
    // Untouched pages would all be the same page of zeros.
    from.fill(1);
    let mut fastest = f64::INFINITY;
    for threads in [1, host::cores()] {
        let (pool, share) = (Pool::new(threads)?, from.len().div_ceil(threads));
        let blocks: Vec<_> = to.chunks_mut(share).map(Mutex::new).zip(from.chunks(share)).collect();
        let copy = |_| {
            let started = Instant::now();
            pool.range(0..blocks.len()).chunk(1).control(control).for_each(|block| {
                let (to, from) = &blocks[block];
                to.lock().unwrap_or_else(PoisonError::into_inner).copy_from_slice(std::hint::black_box(from));
            })?;
            Ok(started.elapsed().as_nanos() as f64)
        };
        fastest = fastest.min(median((0..COPIES).map(copy).collect::<Result<_>>()?));
    }
    Ok(2.0 * half as f64 / fastest.max(1.0))
}
