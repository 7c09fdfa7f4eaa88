//! What a family of algorithms adds to the checks that hold for any trace.

use std::ops::Range;

use super::{Finding, Reason};
use crate::op::Value;
use crate::trace::Trace;

/// They see the plan's figures and the evidence, and never an engine or the fault.
pub trait Checks: Sync {
    /// The first wrong value in a part of the trace that only this family can read.
    fn first_wrong_value(&self, trace: &Trace, judge: &dyn Judge) -> Option<Finding>;

    /// Mistakes of this family's own that could have spoiled the total of `runs`.
    fn guesses(&self, runs: &[Range<u64>]) -> Vec<Guess>;

    /// A flaw that spoils the answer though every recorded value on the way is right.
    fn blame(&self, trace: &Trace) -> Option<Finding>;

    /// For a scan that hands carries from block to block.
    fn seam(&self, trace: Option<&Trace>) -> Option<Seam>;
}

/// The most joins that two of a scan's values do not share, and so can round differently.
#[derive(Clone, Copy)]
pub struct Seam {
    /// Of neighbouring outputs. Where the trace holds the carry between them, it stands for the earlier.
    pub neighbours: u64,
    /// Of a recorded carry and the one that the block after it started from.
    pub carries: u64,
}

/// The serial reference, for one channel.
pub trait Judge {
    fn commutes(&self) -> bool;

    /// What is wrong with `got` as the join of two values that the run recorded, if it rounds.
    fn judge_join(&self, got: &Value, earlier: &Value, later: &Value) -> Option<Mismatch>;

    /// What is wrong with `got` as the join of the items in `runs`, if anything.
    fn judge(&self, got: &Value, runs: &[Range<u64>]) -> Option<Mismatch>;
}

pub struct Mismatch {
    /// `has 5, where the reference has 7`.
    pub complaint: String,
    pub reason: Option<Reason>,
}

/// A wrong total might be the join of `runs`, taken `times` over.
pub struct Guess {
    pub runs: Vec<Range<u64>>,
    pub times: u64,
    pub reason: Reason,
}

/// For a family whose spans, levels and joins are all that it records. A scan adds its seams.
pub struct PlainChecks(pub Option<Seams>);

/// A scan's neighbours lie closer the more carries its trace holds.
pub struct Seams {
    pub untraced: u64,
    pub sampled: u64,
    pub traced: Seam,
}

impl Seams {
    pub fn always(seam: Seam) -> Self {
        Self { untraced: seam.neighbours, sampled: seam.neighbours, traced: seam }
    }
}

impl Checks for PlainChecks {
    fn first_wrong_value(&self, _: &Trace, _: &dyn Judge) -> Option<Finding> {
        None
    }

    fn guesses(&self, _: &[Range<u64>]) -> Vec<Guess> {
        Vec::new()
    }

    fn blame(&self, _: &Trace) -> Option<Finding> {
        None
    }

    fn seam(&self, trace: Option<&Trace>) -> Option<Seam> {
        let seams = self.0.as_ref()?;
        let is_whole = |trace: &Trace| trace.levels.iter().skip(1).all(|level| level.is_whole());
        let neighbours = match trace {
            None => seams.untraced,
            Some(trace) if is_whole(trace) => seams.traced.neighbours,
            Some(_) => seams.sampled,
        };
        Some(Seam { neighbours, ..seams.traced })
    }
}
