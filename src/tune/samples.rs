//! The samples of one thing that is timed, and which of them to believe.
//!
//! A visit gives one sample, the median of enough runs to outlast a hiccup. Runs back to back share
//! the machine's mood, so only samples from different rounds count as independent.

use super::effort::FEWEST_ROUNDS;
use crate::run::Disturbance;

pub(super) const VISIT_NS: f64 = 3e6;
const MOST_RUNS_IN_A_VISIT: f64 = 255.0;

/// How many runs of `run_ns` each make one sample.
pub(super) fn runs_in_a_visit(run_ns: f64) -> u64 {
    (VISIT_NS / run_ns).clamp(1.0, MOST_RUNS_IN_A_VISIT) as u64
}

#[derive(Clone, Debug, Default)]
pub(super) struct Samples {
    clean: Vec<f64>,
    /// Those in which a worker was kept from its core, and that have not been replaced.
    spoiled: Vec<f64>,
    /// Of all the visits, the retimed among them.
    spoiled_visits: usize,
    met_other_work: bool,
}

impl Samples {
    pub fn add(&mut self, (nanoseconds, disturbance): (f64, Disturbance)) {
        self.met_other_work |= disturbance == Disturbance::Lasting;
        if disturbance == Disturbance::None {
            return self.clean.push(nanoseconds);
        }
        self.spoiled.push(nanoseconds);
        self.spoiled_visits += 1;
    }

    /// Puts `sample` in the place of a spoiled one.
    pub fn replace(&mut self, sample: (f64, Disturbance)) {
        self.spoiled.pop();
        self.add(sample);
    }

    pub fn spoiled(&self) -> usize {
        self.spoiled.len()
    }

    /// Leaves out what other work spoiled, if enough remain.
    pub fn believed(&self) -> Vec<f64> {
        let is_enough = self.met_other_work && self.clean.len() as u64 >= FEWEST_ROUNDS;
        self.clean.iter().chain(self.spoiled.iter().filter(|_| !is_enough)).copied().collect()
    }

    /// Whether other work spoiled so many visits that the rest may only have been lucky.
    pub fn are_disturbed(&self) -> bool {
        self.met_other_work && self.spoiled_visits >= self.clean.len()
    }
}
