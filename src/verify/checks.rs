//! What a family of algorithms adds to the checks that hold for any trace.

use std::ops::Range;

use super::{Finding, Reason};
use crate::op::Value;
use crate::trace::Trace;

/// They see the plan's figures and the evidence, and never an engine or the fault.
pub trait Checks {
    /// The first wrong value in a part of the trace that only this family can read.
    fn first_wrong_value(&self, trace: &Trace, judge: &dyn Judge) -> Option<Finding>;

    /// Mistakes of this family's own that could have spoiled the total of `runs`.
    fn guesses(&self, runs: &[Range<u64>]) -> Vec<Guess>;

    /// What to blame for a wrong result when every recorded value on the way was right.
    fn blame(&self, trace: &Trace) -> Option<Finding>;
}

/// The serial reference, for one channel.
pub trait Judge {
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

/// For a family whose spans, levels and joins are all that it records.
pub struct NoChecks;

impl Checks for NoChecks {
    fn first_wrong_value(&self, _: &Trace, _: &dyn Judge) -> Option<Finding> {
        None
    }

    fn guesses(&self, _: &[Range<u64>]) -> Vec<Guess> {
        Vec::new()
    }

    fn blame(&self, _: &Trace) -> Option<Finding> {
        None
    }
}
