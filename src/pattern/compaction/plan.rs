//! The scan of the flags, and the test that makes them.

use super::check::Kept;
use super::test::{Interval, Test};
use crate::Result;
use crate::data::{Generator, Source};
use crate::error::within;
use crate::op::ElementType;
use crate::pattern::work::GpuEngine;
use crate::pattern::{AnyScan, Planner, Runner, ScanRequest, Work};
use crate::plan::{Dependence, Problem};
use crate::spec::{Algorithm, Backend, Fault, Join, RunSpec};

pub struct CpuPlan {
    pub scan: AnyScan,
    pub element: ElementType,
    pub keeps: Interval,
    pub is_inclusive: bool,
}

#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuPlan {
    pub scan: Box<dyn GpuEngine>,
    pub length: u64,
    pub tile: u64,
    pub element: ElementType,
    pub keeps: Interval,
}

pub fn plan(planner: &mut Planner) -> Result<Work> {
    let (spec, length, element) = (planner.spec, planner.length, planner.operation.element);
    let automatic = match (&spec.data, element) {
        (Source::Generate { kind: Generator::Random, .. }, ElementType::F32 | ElementType::F64) => ">=0.5",
        (Source::Generate { kind: Generator::Random, .. }, ElementType::U32 | ElementType::U64) => ">=50",
        (Source::Generate { kind: Generator::Random, .. }, _) => ">=0",
        _ => "!=0",
    };
    planner.notes.extend(
        spec.keep.is_none().then(|| format!("The automatic test keeps the items that are {automatic}.")),
    );
    let test = Test::parse(spec.keep.as_deref().unwrap_or(automatic))?;
    let (keeps, is_inclusive) = (test.interval(element), planner.has(Fault::InclusivePlaces));
    let inner = RunSpec {
        algorithm: Algorithm::LOOP_SCAN,
        exclusive: !is_inclusive,
        join: Join::Auto,
        ..spec.clone()
    };
    let mut problem = None;
    if spec.backend == Backend::Gpu {
        within("the length", length, 0..=i32::MAX as u64, "a GPU counts places in 31 bits")?;
        planner.machine.device.bind_whole("the output", length * element.bytes() as u64)?;
        problem = Some(Problem { value_bytes: 4, padded_bytes: 4, is_packed: false, ..planner.problem()? });
    }
    let mut work = planner.inner_scan(inner, problem)?;
    let tile = work.summary.chunk.unwrap_or(1);
    work.runner = match work.runner {
        Runner::Gpu(scan) => Runner::Gpu(Box::new(GpuPlan { scan, length, tile, element, keeps })),
        Runner::Cpu(_) => {
            let workers = work.summary.threads.unwrap_or(1) as usize;
            let scan = AnyScan::new(&ScanRequest::in_tiles(length, workers, element.bytes(), Some(tile)))?;
            Runner::Cpu(Box::new(CpuPlan { scan, element, keeps, is_inclusive }))
        }
    };
    work.summary.depends_on = Some(Dependence::Nothing);
    Ok(work.finished_by(Kept { test, length }))
}
