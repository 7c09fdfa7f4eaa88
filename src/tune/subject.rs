//! What a sweep asks of the thing that it sweeps.

use super::CellStatus;
use crate::Result;
use crate::data::Prices;
use crate::plan::Plan;
use crate::run::{Disturbance, Report, Watch};
use crate::spec::RunSpec;
use crate::verify::Status;

/// A verified run of a cell.
pub(super) struct Verified {
    pub status: CellStatus,
    pub reason: Option<String>,
    pub report: Report,
}

/// What is swept: an engine, or the user's own code.
pub(super) trait Subject {
    fn plan(&mut self, spec: &RunSpec) -> Result<Plan>;

    /// Runs `spec.repeat` times, recording where that is affordable.
    fn verify(&mut self, spec: &RunSpec) -> Result<Verified>;

    /// The median nanoseconds of `spec.repeat` warm runs, with recording off.
    fn time(&mut self, spec: &RunSpec) -> Result<f64>;

    /// As [`time`](Self::time), and how its `threads` fared meanwhile. A GPU has none.
    fn sample(&mut self, spec: &RunSpec, threads: Option<u64>) -> Result<(f64, Disturbance)> {
        let watch = threads.map(|threads| Watch::start(threads as usize, spec.pin));
        Ok((self.time(spec)?.max(1.0), watch.map_or(Disturbance::None, |watch| watch.end(None))))
    }

    /// What a prediction charges for `spec`, or why it will not.
    fn prices(&mut self, _spec: &RunSpec) -> Result<Option<Prices>> {
        Ok(None)
    }

    /// What a run reads and writes.
    fn bytes(&self, _spec: &RunSpec, _plan: &Plan) -> Option<u64> {
        None
    }
}

impl Verified {
    pub fn by_verdict(report: Report) -> Self {
        let status = match report.verdict.status {
            Status::Exact => CellStatus::Exact,
            Status::Rounding => CellStatus::Rounding,
            Status::Unchecked => CellStatus::Unchecked,
            Status::Inconclusive => CellStatus::Inconclusive,
            Status::Wrong => CellStatus::Wrong,
        };
        let verdict = &report.verdict;
        let reason = match verdict.status {
            Status::Wrong => Some(verdict.explanation.clone()),
            // A fast cell is no bargain if its grouping loses the answer.
            _ if !verdict.is_accurate() => Some(verdict.headline().to_lowercase()),
            _ => None,
        };
        Self { status, reason, report }
    }
}
