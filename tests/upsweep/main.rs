//! Every integration test, in one binary so that it links once.

#![allow(clippy::unwrap_used)]

mod cases;
#[cfg(feature = "cli")]
mod command_line;
#[cfg(capture)]
mod compilers;
mod data_files;
mod faults;
mod files;
#[cfg(feature = "gpu")]
mod gpu_clock;
#[cfg(feature = "gpu")]
mod gpu_engines;
#[cfg(feature = "gpu")]
mod gpu_library;
#[cfg(feature = "gpu")]
mod gpu_teams;
#[cfg(feature = "cli")]
mod grading;
#[cfg(feature = "cli")]
mod hints;
mod histograms;
mod honesty;
mod kokkos;
mod ladder;
mod layout;
mod library;
mod missing_values;
mod networks;
mod never_hangs;
mod own_operators;
mod own_reducers;
#[cfg(feature = "gui")]
mod pictures;
#[cfg(all(unix, feature = "cli"))]
mod pipes;
#[cfg(capture)]
mod program_tuning;
#[cfg(capture)]
mod programs;
mod properties;
mod protocols;
mod reordering;
mod repeats;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod resources;
mod segments;
mod skipping;
mod sparse;
#[cfg(all(unix, feature = "cli"))]
mod stopping;
#[cfg(feature = "cli")]
mod strangers;
mod support;
mod teams;
mod tuning;
mod verdicts;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod window;
mod workloads;
