//! The GPU engines, through wgpu and WGSL.
//!
//! A plan becomes shaders (`shader`) and a list of passes (`program`), which one executor runs and
//! times. `capture` turns what the device logged into a trace.

mod array;
mod capture;
mod device;
mod extras;
mod hook;
mod network;
mod operator;
mod packs;
mod program;
mod reduce;
mod reflect;
mod scan;
mod shader;

pub use array::{DeviceArray, Shape};
#[cfg(feature = "cli")]
pub use device::list_adapters;
pub use device::{Gpu, GpuOptions};
pub use extras::Extras;
pub use network::prepare_network;
pub use operator::WgslReducer;
pub use program::Prepared;
pub use reduce::{Body, prepare_reduction};
pub use scan::prepare_scan;

#[cfg(test)]
mod tests;
