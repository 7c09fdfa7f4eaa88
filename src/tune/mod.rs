//! From a slow run to a better setting: sweeps, predictions, diagnoses and code to paste.

mod axis;
#[cfg(feature = "cli")]
mod code;
mod diagnosis;
mod file;
mod own_code;
#[cfg(feature = "cli")]
mod predict;
mod rounds;
mod statistics;
mod suggest;
mod summary;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
#[cfg(feature = "cli")]
mod through_engine;

pub use axis::Axis;
#[cfg(feature = "cli")]
pub use code::{Language, Snippet};
pub use diagnosis::{Diagnosis, Loss};
pub use own_code::{Trial, Tuner};
pub use rounds::Effort;
pub use statistics::Estimate;
pub use sweep::{Cell, CellStatus, Stage, Sweep};

pub use crate::spec::{Choice, Setting};
