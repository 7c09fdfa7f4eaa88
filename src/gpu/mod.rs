//! What the GPU's engines are made of, through wgpu and WGSL.
//!
//! A [`GpuEngine`] turns its plan into shaders (`shader`) and a list of passes (`program`), which one
//! executor runs and times. `capture` turns what the device logged in its `journal` into a trace.

mod array;
mod binning;
mod capture;
#[cfg_attr(not(any(windows, target_os = "linux")), path = "no_clock.rs")]
mod clock;
mod device;
mod extras;
pub mod hook;
mod journal;
mod operator;
mod packs;
#[cfg(any(windows, target_os = "linux"))]
mod patch;
mod placing;
mod probe;
mod program;
mod reflect;
mod shader;
mod submit;

pub use array::{Binding, DeviceArray, Shape, pieces};
pub use capture::Logged;
#[cfg(feature = "cli")]
pub use device::list_adapters;
pub use device::{Gpu, GpuOptions};
pub use extras::Extras;
pub use journal::Logs;
pub use operator::{WgslReducer, literal};
pub use packs::{Reads, write_loads, write_stores};
#[cfg(test)]
pub use probe::helper_shaders;
pub use program::{ComputePass, Params, Prepared, Slot};
pub use shader::Shader;

use crate::Result;
use crate::op::Operation;

/// Posting values to other workgroups.
pub const MAILBOX: &str = shader::wgsl!("mailbox");
/// Logging each invocation's accumulator.
pub const LOG_LANES: &str = shader::wgsl!("log_lanes");
/// Logging a workgroup's counts by bin.
pub const LOG_COUNTS: &str = shader::wgsl!("log_counts");

/// A plan that the GPU can run with a built-in operator.
pub trait GpuEngine {
    /// What its kernels join, in a run of `operation`.
    fn reducer(&self, operation: &Operation) -> Result<WgslReducer>;

    fn input(&self) -> Shape;

    /// The array that it writes besides its total, if any.
    fn output(&self) -> Option<Shape>;

    /// Every shader that it runs. This needs no device.
    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader>;

    /// Adds its passes to `prepared`, with the `shaders` that it gave.
    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()>;
}

/// A run that has no output of its own, or that overwrites its input, is given one array twice.
#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub input: &'a DeviceArray,
    pub output: &'a DeviceArray,
}

impl Gpu {
    pub(crate) fn prepare(
        &self,
        engine: &dyn GpuEngine,
        reducer: &WgslReducer,
        arrays: Arrays,
        extras: &Extras,
    ) -> Result<Prepared<'_>> {
        let mut prepared = Prepared::new(self, reducer, engine.input().length, extras);
        engine.add_passes(&mut prepared, &engine.shaders(reducer, extras), arrays)?;
        Ok(prepared)
    }
}
