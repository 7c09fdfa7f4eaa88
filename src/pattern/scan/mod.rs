//! What the families of scans share.

#[cfg(feature = "gpu")]
mod gpu;
pub mod parts;

use super::Planner;
use crate::Result;
use crate::cpu::{Scan, ScanBody, ScanEngine};
use crate::error::refuse;
use crate::op::Reducer;
use crate::plan::{DeviceLimits, Plan, Policy, Problem, RangePlan, SCAN_LANES, TeamShape, Workgroup};
use crate::spec::{Algorithm, Fault, Join, RunSpec, Setting};
use crate::text::bytes;
use crate::trace::Record;

pub const FAULTS: &[Fault] =
    &[Fault::DropChunk, Fault::DoubleChunk, Fault::WrongIdentity, Fault::SwapOperands, Fault::SkipCarry];

/// Whether every scan uses `setting`.
pub fn uses(setting: Setting, spec: &RunSpec) -> bool {
    use Setting::*;
    match setting {
        TeamSize => spec.backend == crate::Backend::Gpu,
        _ => matches!(setting, Workload | Costs | Exclusive | InPlace | Subgroups),
    }
}

/// Whether something was given that only a scan has a use for.
pub fn is_asked_for(spec: &RunSpec, given: &[Setting]) -> bool {
    given.iter().any(|setting| matches!(setting, Setting::Exclusive | Setting::InPlace | Setting::Reverse))
        || (given.contains(&Setting::Fault) && spec.fault == Some(Fault::SkipCarry))
}

/// The four sizes of a scan by levels; see the fields of [`RunSpec`].
#[derive(Clone, Copy, Debug)]
pub struct Constants {
    pub per_thread: u64,
    pub per_thread_small: u64,
    pub small_level: u64,
    pub final_entries: u64,
}

impl From<&RunSpec> for Constants {
    fn from(spec: &RunSpec) -> Self {
        let RunSpec { per_thread, per_thread_small, small_level, final_entries, .. } = *spec;
        Self { per_thread, per_thread_small, small_level, final_entries }
    }
}

impl Default for Constants {
    fn default() -> Self {
        Self::from(&RunSpec::default())
    }
}

/// What a scan on the CPU is planned from.
pub struct ScanRequest {
    pub algorithm: Algorithm,
    pub length: u64,
    pub item_bytes: usize,
    pub workers: usize,
    pub chunk: Option<u64>,
    pub join: Join,
    pub constants: Constants,
}

impl ScanRequest {
    /// For the scan that reads its items once.
    pub fn in_tiles(length: u64, workers: usize, item_bytes: usize, chunk: Option<u64>) -> Self {
        let (algorithm, join, constants) = (Algorithm::LOOP_SCAN, Join::Auto, Constants::default());
        Self { algorithm, length, item_bytes, workers, chunk, join, constants }
    }

    /// The items in chunks of `chunk`, with a static block of them for each worker.
    pub fn blocks(&self, chunk: Option<u64>) -> Result<RangePlan> {
        Policy { join: self.join, ..Policy::chunked(chunk) }.plan(self.length, self.workers, true, true)
    }
}

/// A scan that the library can run on a user's own loop.
pub trait LoopScan: ScanEngine + Sized {
    fn new(request: &ScanRequest) -> Result<Self>;
}

/// The scan of a family that has none.
pub enum NoScan {}

impl LoopScan for NoScan {
    fn new(request: &ScanRequest) -> Result<Self> {
        refuse!("{} is not a scan for arrays of any length", request.algorithm)
    }
}

impl ScanEngine for NoScan {
    fn summary(&self) -> Plan {
        match *self {}
    }

    fn run<R: Reducer, B: ScanBody<R::Value>>(
        &self,
        _: Scan<R, B>,
        _: &mut [B::Cell],
        _: &mut impl Record,
    ) -> Result<R::Value> {
        match *self {}
    }
}

/// How a scan's data lies on the GPU, and the workgroups that take it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuScan {
    pub problem: Problem,
    pub group: Workgroup,
    /// The most items in one binding.
    pub piece: u64,
    pub exclusive: bool,
    pub in_place: bool,
}

impl GpuScan {
    /// Cuts the data into pieces that are multiples of `unit`, if `side_entries` values fit beside them.
    pub fn cut(&mut self, unit: u64, side_entries: u64, planner: &mut Planner) -> Result<()> {
        let (problem, limits): (_, &DeviceLimits) = (self.problem, &planner.machine.device);
        let side_bytes = side_entries.saturating_mul(problem.value_bytes);
        if side_bytes > limits.binding_bytes {
            return Err(crate::Error::Unsupported(format!(
                "the scan's totals take {}, and one of the device's bindings holds {}; give each thread or tile more items",
                bytes(side_bytes),
                bytes(limits.binding_bytes)
            )));
        }
        let piece = limits.piece(problem.item_bytes.max(problem.value_bytes), unit);
        if problem.length > piece {
            planner.notes.push(format!(
                "The data goes through in {} pieces, one for each binding.",
                problem.length.div_ceil(piece)
            ));
        }
        self.piece = piece;
        Ok(())
    }
}

impl Planner<'_> {
    pub fn scan_request(&mut self) -> Result<ScanRequest> {
        Ok(ScanRequest {
            algorithm: self.spec.algorithm,
            length: self.length,
            item_bytes: self.operation.item_bytes(),
            workers: self.threads(1)?,
            chunk: self.spec.chunk,
            join: self.spec.join,
            constants: self.spec.into(),
        })
    }

    /// A scan whose data is yet to be [`cut`](GpuScan::cut).
    pub fn gpu_scan(&mut self) -> Result<GpuScan> {
        let (problem, RunSpec { team_size, exclusive, in_place, .. }) = (self.problem()?, self.spec);
        let team = TeamShape { team_size: *team_size, ..TeamShape::new(0) };
        let group = Workgroup::new(
            &team,
            SCAN_LANES..=crate::plan::DEFAULT_INVOCATIONS,
            &problem,
            &self.machine.device,
            &mut self.notes,
        )?;
        Ok(GpuScan {
            problem,
            group,
            piece: problem.length.max(1),
            exclusive: *exclusive,
            in_place: *in_place,
        })
    }
}
