//! The reduction of a built-in operator over any space of units.

use crate::Result;
use crate::cpu::{ArrayScan, Job};
use crate::op::Value;
use crate::pattern::CpuEngine;
use crate::plan::{RangePlan, Space};
use crate::trace::Record;

pub struct Reduction {
    pub plan: RangePlan,
    pub space: Space,
}

impl CpuEngine for Reduction {
    fn execute(&self, job: Job, _: ArrayScan, record: &mut impl Record) -> Result<Value> {
        job.reduce(&self.plan, &self.space, record).map(|total| job.result(&total))
    }
}
