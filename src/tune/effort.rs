//! How long a sweep measures, and how it shares that time out.

use std::time::Duration;

/// A cell that could win gets this many samples, whatever the budget.
pub(super) const FEWEST_ROUNDS: u64 = 3;
/// The first rounds' share of the time for timing. The rest is for the contenders.
const SURVEY_SHARE: f64 = 0.6;
/// Timing keeps this share of the budget, however long verifying took.
const LEAST_TIMING_SHARE: f64 = 0.25;
/// A sweep is late once it takes this many times its budget, and a moment more.
const LATE: f64 = 1.5;
const MOMENT_SECONDS: f64 = 0.5;

/// How long a sweep measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effort {
    /// Rounds over all the cells. The contenders get twice as many more.
    pub rounds: u64,
    /// For the whole sweep. Every cell is verified, and gets the few rounds that a ranking needs, even so.
    pub budget: Duration,
    /// Of the order within each round.
    pub seed: u64,
}

impl Default for Effort {
    fn default() -> Self {
        Self { rounds: 15, budget: Duration::from_secs(10), seed: 1 }
    }
}

impl Effort {
    pub(super) fn is_exceeded_by(self, seconds: f64) -> bool {
        seconds > LATE * self.budget.as_secs_f64() + MOMENT_SECONDS
    }

    /// What is left for timing once `spent` seconds have gone on other things.
    pub(super) fn after(self, spent: f64) -> Allowance {
        let budget = self.budget.as_secs_f64();
        let timing = (budget - spent).max(LEAST_TIMING_SHARE * budget);
        Allowance {
            rounds: self.rounds,
            survey: SURVEY_SHARE * timing,
            finals: (1.0 - SURVEY_SHARE) * timing,
        }
    }
}

/// Seconds for the two stages of timing.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    rounds: u64,
    pub survey: f64,
    pub finals: f64,
}

impl Allowance {
    /// The seconds of the survey that are left after `done` rounds have taken `spent`.
    pub fn left_of_survey(self, round: f64, done: u64, spent: f64) -> f64 {
        fitted(self.survey - spent, self.rounds, done, round)
    }

    /// The seconds of the finals that are left, likewise.
    pub fn left_of_finals(self, round: f64, done: u64, spent: f64) -> f64 {
        fitted(self.finals - spent, 2 * self.rounds, done, round)
    }
}

/// `seconds`, but no more than all the `rounds` need and no less than the fewest do.
fn fitted(seconds: f64, rounds: u64, done: u64, round: f64) -> f64 {
    let [all, fewest] = [rounds, rounds.min(FEWEST_ROUNDS)].map(|it| it.saturating_sub(done) as f64 * round);
    seconds.min(all).max(fewest)
}
