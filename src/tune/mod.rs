//! From a slow run to a better setting: sweeps, predictions, diagnoses and code to paste.

mod axis;
#[cfg(feature = "cli")]
mod calibration;
#[cfg(feature = "cli")]
mod code;
mod diagnosis;
mod effort;
mod file;
mod notes;
mod own_code;
#[cfg(feature = "cli")]
mod predict;
#[cfg(feature = "cli")]
mod probes;
mod ranking;
mod rounds;
mod samples;
mod statistics;
#[cfg(feature = "gui")]
mod stops;
mod subject;
mod suggest;
mod summary;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
#[cfg(feature = "cli")]
mod through_engine;
#[cfg(feature = "cli")]
mod work_span;

pub use axis::Axis;
#[cfg(feature = "cli")]
pub use code::Language;
#[cfg(feature = "cli")]
pub use diagnosis::Shares;
pub use diagnosis::{Diagnosis, Loss};
pub use effort::Effort;
pub use own_code::{Trial, Tuner};
pub use statistics::Estimate;
#[cfg(feature = "gui")]
pub use stops::Time;
pub use sweep::{Cell, CellStatus, Stage, Sweep};
#[cfg(feature = "gui")]
pub use work_span::Amdahl;
#[cfg(feature = "cli")]
pub use work_span::WorkAndSpan;

pub use crate::spec::{Choice, Setting};
