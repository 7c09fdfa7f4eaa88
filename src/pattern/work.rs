//! What a family's plan gives the one who runs it.

use crate::cpu::{ArrayScan, Job, ScanEngine};
use crate::data::{Array, Gaps, Output};
#[cfg(feature = "gpu")]
pub use crate::gpu::GpuEngine;
use crate::op::{Layout, Operation, Value};
use crate::plan::{Dependence, Plan};
use crate::trace::{Live, Off, Record, Trace};
use crate::verify::{Evidence, PlainChecks, Segmentation, Verdict, verify};
use crate::{Control, Result};

pub struct Work {
    pub runner: Runner,
    pub summary: Plan,
    /// The most joins that any item passes through.
    pub depth: u64,
    /// For an engine that writes other values than a scan's outputs.
    pub collector: Option<Box<dyn Collector>>,
    /// For a pattern that is built on scans, and so has outputs and checks of its own.
    pub finisher: Option<Box<dyn Finisher>>,
}

pub enum Runner {
    Cpu(Box<dyn AnyCpuEngine>),
    Gpu(#[cfg_attr(not(feature = "gpu"), allow(dead_code))] Box<dyn GpuEngine>),
}

impl Work {
    /// `grouping` is what decides which values are joined with which.
    pub fn on_cpu(engine: impl CpuEngine + 'static, summary: Plan, depth: u64, grouping: Dependence) -> Self {
        Self::new(Runner::Cpu(Box::new(engine)), summary, depth, grouping)
    }

    pub fn on_gpu(engine: impl GpuEngine + 'static, summary: Plan, depth: u64, grouping: Dependence) -> Self {
        Self::new(Runner::Gpu(Box::new(engine)), summary, depth, grouping)
    }

    fn new(runner: Runner, summary: Plan, depth: u64, grouping: Dependence) -> Self {
        Self {
            runner,
            summary: Plan { depends_on: Some(grouping), ..summary },
            depth,
            collector: None,
            finisher: None,
        }
    }

    pub fn finished_by(self, finisher: impl Finisher + 'static) -> Self {
        Self { finisher: Some(Box::new(finisher)), ..self }
    }
}

/// Reads a run's outputs, and part of its trace, off the values that its engine wrote.
pub trait Collector {
    /// How many values the engine writes.
    fn values(&self) -> usize;

    fn collect(&self, values: &[u8], layout: &Layout, output: Option<&mut Output>, trace: Option<&mut Trace>);
}

/// Judges what an engine wrote, and makes a run's output of it.
pub trait Finisher {
    /// The kind and count of the values that the engine may write.
    fn room(&self, operation: &Operation) -> (Layout, u64);

    fn finish(&self, written: Written, control: &Control) -> Result<Finished>;
}

pub struct Written<'a> {
    pub operation: &'a Operation,
    pub input: &'a Array,
    /// Those that `input` leaves out.
    pub missing_rows: &'a Gaps,
    pub depth: u64,
    pub on_gpu: bool,
    /// Of each repeat.
    pub results: Vec<Value>,
    pub output: Output,
    pub trace: Option<&'a mut Trace>,
}

pub struct Finished {
    pub result: Value,
    pub verdict: Verdict,
    pub output: Output,
}

impl Written<'_> {
    /// Holds its outputs against a serial loop over `segments`.
    pub fn verify(&self, segments: &dyn Segmentation, exclusive: bool, control: &Control) -> Result<Verdict> {
        let &Self { operation, input, depth, on_gpu, .. } = self;
        let (output, trace, segments) =
            (Some((&self.output, exclusive)), self.trace.as_deref(), Some(segments));
        let (checks, results) = (&PlainChecks(None), &self.results[..]);
        verify(
            &Evidence {
                operation,
                input,
                depth,
                checks,
                on_gpu,
                results,
                output,
                trace,
                kept: None,
                segments,
            },
            control,
        )
    }
}

/// A plan that the CPU can run with a built-in operator.
pub trait CpuEngine {
    /// Returns the total, after `final`. Any other values that it makes go into `array`.
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Value>;
}

impl<S: ScanEngine> CpuEngine for S {
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Value> {
        job.scan(self, array, record).map(|total| job.result(&total))
    }
}

/// A [`CpuEngine`] as a trait object. Recording is still chosen once for the whole run.
pub trait AnyCpuEngine {
    fn once(&self, job: Job, array: ArrayScan, live: Option<&mut Live>) -> Result<Value>;
}

impl<E: CpuEngine> AnyCpuEngine for E {
    fn once(&self, job: Job, array: ArrayScan, live: Option<&mut Live>) -> Result<Value> {
        match live {
            Some(live) => self.execute(job, array, live),
            None => self.execute(job, array, &mut Off),
        }
    }
}

/// A build with no GPU engines still makes their plans, for `upsweep plan`.
#[cfg(not(feature = "gpu"))]
pub trait GpuEngine {}

#[cfg(not(feature = "gpu"))]
impl<T> GpuEngine for T {}
