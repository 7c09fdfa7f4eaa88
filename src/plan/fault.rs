//! How a fault that the user switched on changes a plan. The verifier never sees any of this.

use std::ops::Range;

use super::{RowEnding, ScanMethod, ScanPlan, Work};
use crate::Result;
use crate::data::Workload;
use crate::error::refuse;
use crate::op::Op;
use crate::spec::{Backend, Fault, Join, RunSpec, Schedule};

/// The items that a fault strikes: every `period`-th block of `size`, from block `first`, below `end`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Victim {
    pub size: u64,
    pub first: u64,
    pub period: u64,
    pub end: u64,
}

impl Victim {
    /// One of `count` blocks, about a third of the way along, and at least block `least`.
    fn among(count: u64, size: u64, least: u64, end: u64) -> Option<Self> {
        let first = (count / 3).max(least);
        (first < count).then_some(Self { size, first, period: count, end })
    }

    /// Its first block.
    pub fn items(&self) -> Range<u64> {
        self.first * self.size..(self.first + 1).saturating_mul(self.size).min(self.end)
    }
}

/// A fault that the engine's operator or body is wrapped in.
#[derive(Clone, Copy, Debug)]
pub struct Sabotage {
    pub fault: Fault,
    pub victim: Victim,
}

/// Refuses a fault that the algorithm has no place for, and changes the settings that would hide it.
pub fn exposed(spec: &RunSpec, notes: &mut Vec<String>) -> Result<RunSpec> {
    let mut spec = spec.clone();
    let Some(fault) = spec.fault else { return Ok(spec) };
    if !fault.applies_to(spec.algorithm) {
        refuse!("{} has no place for {fault}, which needs {}", spec.algorithm, fault.needs());
    }
    match fault {
        Fault::UnorderedJoin if spec.backend == Backend::Cpu => {
            spec.join = Join::Worker;
            let is_even = spec.workload == Workload::Uniform && spec.costs.is_none();
            if spec.schedule == Schedule::Static || (is_even && spec.schedule != Schedule::Cyclic) {
                notes.push(format!(
                    "Here the {} schedule may keep the chunks in order, so the fault deals them round.",
                    spec.schedule
                ));
                spec.schedule = Schedule::Cyclic;
            }
        }
        Fault::MissingBarrier | Fault::MissingSingle if !spec.algorithm.is_network() => {
            if spec.backend == Backend::Cpu && *spec.team_size.get_or_insert(2) < 2 {
                refuse!("{fault} needs a team of at least 2");
            }
            spec.scratch = (fault == Fault::MissingBarrier).then(|| spec.scratch.unwrap_or(0));
        }
        _ => {}
    }
    Ok(spec)
}

/// For a run that was verified in spite of its fault.
pub fn why_harmless(fault: Fault, op: Op) -> String {
    let reason = match fault {
        Fault::SwapOperands | Fault::UnorderedJoin if op.commutes() => format!("{op} commutes. Try affine"),
        Fault::UnorderedJoin => {
            "the chunks happened to be joined in order. Try more threads or chunks".to_owned()
        }
        _ => format!(
            "on this data it changed no value of {op} that was checked. Try a sum of more items, recorded"
        ),
    };
    format!("The fault {fault} did no harm: {reason}.")
}

/// Writes `fault` into `work` where that is a matter of the plan, and otherwise says what to wrap.
pub fn sabotage(fault: Fault, work: &mut Work, length: u64) -> Result<Option<Sabotage>> {
    let wrapped = |victim| Ok(Some(Sabotage { fault, victim }));
    let runs = match (fault, &mut *work) {
        (Fault::WrongIdentity | Fault::SwapOperands, _) => return wrapped(Victim::default()),
        (Fault::MissingBarrier | Fault::MissingSingle, Work::GpuReduce(_)) => {
            return wrapped(Victim::default());
        }
        (Fault::MissingBarrier | Fault::MissingSingle, Work::Teams { ending, .. }) => {
            *ending = match *ending {
                RowEnding::Scratch(level) => RowEnding::ReadTooSoon(level),
                _ => RowEnding::AddedByAll,
            };
            return Ok(None);
        }
        (Fault::UnorderedJoin | Fault::MissingBarrier | Fault::MissingSingle, _) => return Ok(None),
        (Fault::DropChunk, _) => 0,
        (Fault::DoubleChunk | Fault::SkipCarry, _) => 2,
    };
    let Some(victim) = victim_in(work, fault == Fault::SkipCarry, length) else {
        let lacking = if fault == Fault::SkipCarry { "a second block" } else { "a whole block" };
        refuse!("{fault} needs {lacking} to strike, and this run is too short; use more items");
    };
    match work {
        Work::Range { plan, .. } => plan.miscount = Some((victim.first, runs)),
        Work::Teams { plan, .. } => plan.league.miscount = Some((victim.first, runs)),
        _ => return wrapped(victim),
    }
    Ok(None)
}

/// A carry can be skipped in any block but the first, and a total spoiled in any that is totalled.
fn victim_in(work: &Work, of_carry: bool, length: u64) -> Option<Victim> {
    let among = |count, size| Victim::among(count, size, of_carry.into(), length);
    let in_level = |level: &super::Level, has_level_above: bool| {
        let threads = if of_carry { level.threads } else { level.whole_threads() };
        among(threads, level.per_thread).filter(|_| has_level_above)
    };
    match work {
        Work::Range { plan, .. }
        | Work::Teams { plan: super::TeamPlan { league: plan, .. }, .. }
        | Work::Scan(ScanPlan::TwoPass(plan) | ScanPlan::SinglePass { tiles: plan, .. }) => {
            among(plan.chunks, plan.chunk)
        }
        Work::Scan(ScanPlan::Hierarchical { pyramid, .. }) => in_level(&pyramid.levels[0], pyramid.top() > 0),
        Work::GpuScan(plan) => match &plan.method {
            ScanMethod::Hierarchical(pyramid) => in_level(&pyramid.levels[0], pyramid.top() > 0),
            ScanMethod::SinglePass { tile, .. } => among(length.min(plan.piece).div_ceil(*tile), *tile)
                .map(|victim| Victim { end: length.min(plan.piece), ..victim }),
        },
        Work::GpuReduce(plan) => {
            let wave = plan.waves.first()?;
            let size = if plan.cargo.commutes { plan.row } else { plan.row.saturating_mul(wave.trips()) };
            let filled = wave.items.end.div_ceil(size).min(wave.workgroups);
            let victim = Victim::among(filled, size, 0, wave.items.end)?;
            Some(Victim { period: wave.workgroups, ..victim })
        }
        Work::Network { .. } => None,
    }
}
