//! Stands in for `clock.rs` on systems where wgpu has no Vulkan.

use super::shader::Used;
use crate::Result;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub names_units: bool,
    never: std::convert::Infallible,
}

pub fn open(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor) -> Option<(wgpu::Device, wgpu::Queue, Clock)> {
    None
}

impl Clock {
    pub fn compile(
        self,
        _: &wgpu::Device,
        _: (&naga::Module, &naga::valid::ModuleInfo),
        _: (&str, &[Used]),
        _: bool,
    ) -> Result<wgpu::ComputePipeline> {
        match self.never {}
    }
}
