//! Runs every check of a run's values, channel by channel.

use super::oracle::Oracle;
use super::tally::{ACCURATE, Tally};
use super::{Cause, Evidence, Finding};
use crate::op::reference::{Expected, Reference};
use crate::op::{Form, Number};
use crate::{Control, Result};

/// What the comparison found.
#[derive(Default)]
pub struct Checked {
    pub in_trace: Option<Finding>,
    pub in_output: Option<Finding>,
    pub in_result: Option<Finding>,
    /// One for each number of a value.
    pub tallies: Vec<Tally>,
    pub wrapped: bool,
    /// The first recorded step that is far from its operands' join, yet within its bound.
    pub unexplained: Option<String>,
    /// Whether a plain loop in the run's type goes as far wrong as the run did.
    pub like_a_plain_loop: bool,
    /// Each number of the last result, with what it should be.
    pub result: Vec<(Number, Expected)>,
    pub form: Form,
}

impl Checked {
    pub fn is_exact(&self) -> bool {
        self.tallies.iter().all(|tally| !tally.is_inexact)
    }

    pub fn is_wrong(&self) -> bool {
        self.in_trace.is_some() || self.in_output.is_some() || self.in_result.is_some()
    }

    /// The largest error as a share of the largest value, and what allowed it.
    pub fn lost(&self) -> (f64, Option<Cause>) {
        let worst = self.tallies.iter().max_by(|a, b| a.lost().total_cmp(&b.lost()));
        worst.map_or((0.0, None), |worst| (worst.lost(), worst.excuse()))
    }

    pub fn is_accurate(&self) -> bool {
        self.lost().0 <= ACCURATE
    }
}

/// Keeps whichever finding concerns the earlier item.
pub fn keep_first(held: &mut Option<Finding>, found: Option<Finding>) {
    let position = |finding: &Finding| finding.index.unwrap_or(u64::MAX);
    if found.as_ref().is_some_and(|found| held.as_ref().is_none_or(|held| position(found) < position(held))) {
        *held = found;
    }
}

pub fn check<R: Reference>(reference: &R, evidence: &Evidence, control: &Control) -> Result<Checked> {
    let operation = evidence.operation;
    let passes = operation.channels as u64 * (1 + u64::from(evidence.output.is_some()));
    control.begin("Verifying", evidence.length() * passes);
    let mut checked = Checked { like_a_plain_loop: true, ..Checked::default() };
    for channel in 0..operation.channels {
        let oracle = Oracle::new(reference, evidence, control, channel)?;
        let mut tallies = vec![Tally::default(); oracle.slots];
        if let Some(segments) = evidence.segments {
            oracle.check_segments(segments, &mut tallies, &mut checked)?;
            checked.like_a_plain_loop = false;
            checked.tallies.extend(tallies);
            continue;
        }
        let mut in_trace = evidence.trace.and_then(|trace| oracle.check_trace(trace));
        oracle.check_output(&mut tallies, &mut checked)?;
        oracle.check_results(&mut tallies, &mut checked);

        let is_accurate = tallies.iter().all(|tally| tally.lost() <= ACCURATE);
        // The next checks know the built-in operators' arithmetic.
        let is_known = operation.own.is_none();
        if is_known && operation.rounds() && (R::ERRORS_COMPOUND || !is_accurate) {
            in_trace = in_trace.or_else(|| oracle.check_steps(evidence.trace?));
            keep_first(&mut checked.in_output, oracle.check_seams());
        }
        keep_first(&mut checked.in_trace, in_trace);
        if is_known && !is_accurate && evidence.trace.is_none() && !checked.is_wrong() {
            checked.like_a_plain_loop &= oracle.result_is_like_a_plain_loop();
        }
        checked.unexplained =
            checked.unexplained.or(oracle.unexplained.into_inner().filter(|_| !is_accurate));
        checked.tallies.extend(tallies);
        control.check()?;
    }
    Ok(checked)
}
