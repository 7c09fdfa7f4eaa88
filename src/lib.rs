//! Parallel reductions and scans that record what every worker did.
//!
//! There are two ways in. A [`Pool`] runs your own closures under a policy, and a [`Recorder`] saves
//! such a launch as a file that the `upsweep` window opens:
//!
//! ```
//! use upsweep::{Pool, Recorder, Schedule, op::Sum};
//!
//! let pool = Pool::new(4)?;
//! let mut recorder = Recorder::new("Squares");
//! let launch = pool.range(0..10_000).schedule(Schedule::Stealing).record(&mut recorder);
//! let sum = launch.reduce(&Sum::new(), |i, sum: &mut u64| *sum += (i * i) as u64)?;
//! assert_eq!(sum, 333_283_335_000);
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("squares.upsweep");
//! recorder.save(path)?;
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! An [`Engine`] runs a [`RunSpec`], as the window and the command line do, and verifies it:
//!
//! ```
//! use upsweep::{Engine, Op, RunSpec, Source, Status};
//!
//! let mut spec = RunSpec::default();
//! spec.op = Op::Product;
//! spec.data = Source::Values("3, 1, 7".into());
//! let report = Engine::new().execute(&spec)?;
//! assert_eq!(report.result().to_string(), "21");
//! assert_eq!(report.verdict().status, Status::Exact);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! With `default-features = false` the crate builds without eframe or wgpu. The `gpu` feature adds
//! the GPU engines.

// The page has no command line, and so leaves out what only that uses.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

// Each imports only those before it.
mod control;
mod error;
mod host;
mod named;
mod text;

pub mod op;

mod data;

mod spec;

mod plan;

mod trace;

mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
mod verify;

mod pattern;

mod run;

mod format;

mod launch;

#[cfg(feature = "cli")]
mod capture;

mod tune;

#[cfg(feature = "cli")]
mod program;

#[cfg(feature = "cli")]
mod course;

#[cfg(feature = "gui")]
mod replay;

#[cfg(feature = "gui")]
mod app;

#[cfg(feature = "gui")]
mod gui;

#[cfg(all(feature = "cli", not(target_family = "wasm")))]
mod cli;

#[cfg(all(test, capture))]
#[path = "../tests/upsweep/compilers.rs"]
mod compilers;
#[cfg(all(test, any(capture, feature = "gpu")))]
#[path = "../tests/upsweep/skipping.rs"]
mod skipping;

#[cfg(all(feature = "cli", not(target_family = "wasm")))]
#[doc(hidden)]
pub use cli::main;
pub use control::Control;
pub use cpu::{Member, Pool, Scratch, ScratchLevel};
pub use data::{CostUnit, Decimal, Generator, Output, Prices, RowLengths, Source, Workload};
pub use error::{Error, Result};
pub use format::Recording;
#[cfg(feature = "gpu")]
pub use gpu::{Gpu, GpuOptions, WgslReducer};
#[cfg(all(feature = "gui", target_family = "wasm"))]
#[doc(hidden)]
pub use gui::main;
pub use launch::{Csr, Launch, Recorder, check_laws, space};
#[cfg(feature = "gpu")]
pub use launch::{GpuArray, GpuTeams};
pub use op::{ElementType, Op, Reducer, reducer};
pub use plan::{Dependence, Plan};
pub use run::{Engine, Report, TraceSummary};
pub use spec::{
    Accumulator, Algorithm, Backend, Clock, Ending, Fault, Join, Order, Preset, RunSpec, Rung, Schedule,
    Split,
};
pub use trace::Timer;
pub use tune::{Sweep, Trial, Tuner};
pub use verify::{Cause, Status, Verdict};
/// The version of wgpu whose devices and buffers [`Gpu`] takes.
#[cfg(feature = "gpu")]
pub use wgpu;
