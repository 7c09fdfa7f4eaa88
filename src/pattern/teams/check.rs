//! The mistakes that only a team can make.

use std::ops::Range;

use crate::plan::Plan;
use crate::trace::Trace;
use crate::verify::{Cause, Checks, Finding, Guess, Judge, Seam};

/// A guess lists a run of items for each row.
const MOST_ROWS: u64 = 1 << 20;

pub struct TeamChecks {
    row: u64,
    /// The threads or invocations that share a row.
    members: u64,
}

impl TeamChecks {
    pub fn of(plan: &Plan) -> Self {
        Self {
            row: plan.row.unwrap_or(1),
            members: plan.team_size.unwrap_or(1) * plan.vector_length.unwrap_or(1),
        }
    }
}

impl Checks for TeamChecks {
    fn first_wrong_value(&self, _: &Trace, _: &dyn Judge) -> Option<Finding> {
        None
    }

    fn guesses(&self, runs: &[Range<u64>]) -> Vec<Guess> {
        let Self { row, members } = *self;
        let rows: u64 = runs.iter().map(|run| (run.end - run.start).div_ceil(row.max(1))).sum();
        if members < 2 || rows > MOST_ROWS {
            return Vec::new();
        }
        let leaders_shares = |run: &Range<u64>| {
            let end = run.end;
            run.clone()
                .step_by(row as usize)
                .map(move |start| start..start + row.min(end - start).div_ceil(members))
        };
        let by_all = "That is its items once for each member of the team, as when a `single` is missing.";
        let raced = "That is the leader's share alone: it read the others' before they were there, so a barrier is missing.";
        vec![
            Guess { runs: runs.to_vec(), times: members, reason: (Cause::RepeatedWork, by_all) },
            Guess {
                runs: runs.iter().flat_map(leaders_shares).collect(),
                times: 1,
                reason: (Cause::Race, raced),
            },
        ]
    }

    fn blame(&self, _: &Trace) -> Option<Finding> {
        None
    }

    fn seam(&self, _: Option<&Trace>) -> Option<Seam> {
        None
    }
}
