//! From a slow run to a better setting: sweeps, predictions, diagnoses and code to paste.

mod axis;
mod code;
mod diagnosis;
mod file;
mod own_code;
mod predict;
mod rounds;
mod statistics;
mod suggest;
mod summary;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod through_engine;

pub use axis::Axis;
pub use code::{Language, Snippet};
pub use diagnosis::{Diagnosis, Loss};
pub use own_code::{Trial, Tuner};
pub use rounds::Effort;
pub use statistics::Estimate;
pub use sweep::{Cell, CellStatus, Stage, Sweep};

pub use crate::spec::{Choice, Setting};
