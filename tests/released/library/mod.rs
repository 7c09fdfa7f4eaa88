//! Every public item of the library, with its signature and its result.

#![allow(clippy::type_complexity)]

mod choices;
mod engine;
#[cfg(feature = "gpu")]
mod gpu;
mod launches;
mod reducers;
mod serde_forms;
mod teams;
mod traits;
mod tuner;

/// Compiles only while each function has the signature after it.
macro_rules! signatures {
    ($($function:expr => $signature:ty;)*) => { $(let _: $signature = $function;)* };
}
use signatures;

#[cfg(feature = "cli")]
const _: fn() -> std::process::ExitCode = upsweep::main;
