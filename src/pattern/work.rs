//! What a family's plan gives the one who runs it.

use crate::Result;
use crate::cpu::{ArrayScan, Job, Raw, ScanEngine};
use crate::data::Output;
#[cfg(feature = "gpu")]
use crate::gpu::GpuEngine;
use crate::op::Layout;
use crate::plan::{Dependence, Plan};
use crate::trace::{Live, Off, Record, Trace};

pub struct Work {
    pub runner: Runner,
    pub summary: Plan,
    /// The most joins that any item passes through.
    pub depth: u64,
    /// For an engine that writes other values than a scan's outputs.
    pub collector: Option<Box<dyn Collector>>,
}

pub enum Runner {
    Cpu(Box<dyn AnyCpuEngine>),
    Gpu(#[cfg_attr(not(feature = "gpu"), expect(dead_code))] Box<dyn GpuEngine>),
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
        Self { runner, summary: Plan { depends_on: Some(grouping), ..summary }, depth, collector: None }
    }
}

/// Reads a run's outputs, and part of its trace, off the values that its engine wrote.
pub trait Collector {
    /// How many values the engine writes.
    fn values(&self) -> usize;

    fn collect(&self, values: &[u8], layout: &Layout, output: Option<&mut Output>, trace: Option<&mut Trace>);
}

/// A plan that the CPU can run with a built-in operator.
pub trait CpuEngine {
    /// Returns the total, after `final`. Any other values that it makes go into `array`.
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Raw>;
}

impl<S: ScanEngine> CpuEngine for S {
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Raw> {
        job.scan(self, array, record)
    }
}

/// A [`CpuEngine`] as a trait object. Recording is still chosen once for the whole run.
pub trait AnyCpuEngine {
    fn once(&self, job: Job, array: ArrayScan, live: Option<&mut Live>) -> Result<Raw>;
}

impl<E: CpuEngine> AnyCpuEngine for E {
    fn once(&self, job: Job, array: ArrayScan, live: Option<&mut Live>) -> Result<Raw> {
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
