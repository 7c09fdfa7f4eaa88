//! A recorded program, loop by loop: what each loses and why, what another schedule or more threads
//! would give, and how two recordings differ.

mod clause;
mod costs;
mod diagnosis;
mod diff;
mod loops;
mod predict;
mod simulate;
mod table;
#[cfg(test)]
mod tests;
mod tuning;

pub use diagnosis::diagnose;
pub use diff::Diff;
pub use loops::typical_launch;
pub use predict::{Prediction, Variations};
pub use tuning::Tuning;
#[cfg(feature = "gui")]
pub use {
    diff::Pair, diff::change, tuning::Tuned, tuning::TunedLoop, tuning::record_apart, tuning::why_fixed,
};

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// `1.88×`.
pub fn times(ratio: f64) -> String {
    format!("{}×", crate::text::significant(ratio, 3))
}
