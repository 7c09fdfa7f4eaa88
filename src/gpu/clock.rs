//! A clock inside a dispatch. WGSL has none, so the device is opened with Vulkan's, and a kernel that
//! records is given to it as patched SPIR-V. All of the GPU's `unsafe` code is here.

#![allow(unsafe_code)]

use ash::{khr, nv, vk};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use wgpu::hal::api::Vulkan;

use super::patch::with_clock;
use super::shader::Used;
use crate::{Error, Result};

/// What a device with a clock can do. Only [`open`] makes one.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub names_units: bool,
    /// Whether the device checks every access to a buffer itself, which wgpu then turns on.
    checks_buffers: bool,
}

/// None unless the adapter is Vulkan's and has a clock that all of its workgroups share.
pub fn open(
    adapter: &wgpu::Adapter,
    wanted: &wgpu::DeviceDescriptor,
) -> Option<(wgpu::Device, wgpu::Queue, Clock)> {
    let required_features = wanted.required_features | wgpu::Features::PASSTHROUGH_SHADERS;
    let needed = required_features | wgpu::Features::TIMESTAMP_QUERY;
    // SAFETY: nothing destroys the adapter's handle.
    let hal = unsafe { adapter.as_hal::<Vulkan>() }.filter(|_| adapter.features().contains(needed))?;
    let (capabilities, instance) = (hal.physical_device_capabilities(), hal.shared_instance());
    let has = |extension| capabilities.supports_extension(extension);
    if !has(khr::shader_clock::NAME)
        || capabilities.properties().api_version.min(instance.instance_api_version()) < vk::API_VERSION_1_1
    {
        return None;
    }
    let mut clock = vk::PhysicalDeviceShaderClockFeaturesKHR::default();
    let mut units = vk::PhysicalDeviceShaderSMBuiltinsFeaturesNV::default();
    let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut clock);
    if has(nv::shader_sm_builtins::NAME) {
        features = features.push_next(&mut units);
    }
    if has(ash::ext::robustness2::NAME) {
        features = features.push_next(&mut robustness);
    }
    // SAFETY: Vulkan 1.1 has the call, and the chain holds only structures of extensions that are there.
    unsafe {
        instance.raw_instance().get_physical_device_features2(hal.raw_physical_device(), &mut features)
    };
    let found = Clock {
        names_units: units.shader_sm_builtins != 0,
        checks_buffers: robustness.robust_buffer_access2 != 0,
    };
    if clock.shader_device_clock == 0 {
        return None;
    }
    let clock = &mut vk::PhysicalDeviceShaderClockFeaturesKHR::default().shader_device_clock(true);
    let units = &mut vk::PhysicalDeviceShaderSMBuiltinsFeaturesNV::default().shader_sm_builtins(true);
    // SAFETY: the adapter has every feature and limit that is asked for, and the callback only adds what
    // it was just found to support. The device that is handed to wgpu was opened with that descriptor.
    let (device, queue) = unsafe {
        let callback: Box<wgpu::hal::vulkan::CreateDeviceCallback> = Box::new(move |device| {
            device.extensions.push(khr::shader_clock::NAME);
            *device.create_info = device.create_info.push_next(clock);
            if found.names_units {
                device.extensions.push(nv::shader_sm_builtins::NAME);
                *device.create_info = device.create_info.push_next(units);
            }
        });
        let opened = hal.open_with_callback(
            required_features,
            &wanted.required_limits,
            &wanted.memory_hints,
            Some(callback),
        );
        adapter
            .create_device_from_hal(
                opened.ok()?,
                &wgpu::DeviceDescriptor { required_features, ..wanted.clone() },
            )
            .ok()?
    };
    Some((device, queue, found))
}

impl Clock {
    /// The kernel `entry`, which binds each of `used` at its position in its group. wgpu checks nothing of
    /// such a kernel, so naga is asked for all that wgpu would ask of it.
    pub fn compile(
        self,
        device: &wgpu::Device,
        (module, info): (&naga::Module, &naga::valid::ModuleInfo),
        (entry, used): (&str, &[Used]),
        zeroes_memory: bool,
    ) -> Result<wgpu::ComputePipeline> {
        let failed = |error: &dyn std::fmt::Display| {
            Error::Device(format!("the clock could not be put into a kernel: {error}"))
        };
        let stage = naga::ShaderStage::Compute;
        let (module, info) = naga::back::pipeline_constants::process_overrides(
            module,
            info,
            Some((stage, entry)),
            &Default::default(),
        )
        .map_err(|error| failed(&error))?;
        let placed = |it: &Used| spv::BindingInfo {
            descriptor_set: it.at.group,
            binding: it.binding,
            binding_array_size: None,
        };
        let buffer =
            if self.checks_buffers { BoundsCheckPolicy::Unchecked } else { BoundsCheckPolicy::Restrict };
        let options = spv::Options {
            lang_version: (1, 3),
            // The patch finds its placeholders by name.
            flags: spv::WriterFlags::DEBUG,
            binding_map: used.iter().map(|it| (it.at, placed(it))).collect(),
            bounds_check_policies: BoundsCheckPolicies {
                index: BoundsCheckPolicy::Restrict,
                buffer,
                ..Default::default()
            },
            zero_initialize_workgroup_memory: match zeroes_memory {
                true => spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
                false => spv::ZeroInitializeWorkgroupMemoryMode::None,
            },
            ..Default::default()
        };
        let pipeline = spv::PipelineOptions { shader_stage: stage, entry_point: entry.to_owned() };
        let words =
            spv::write_vec(&module, &info, &options, Some(&pipeline)).map_err(|error| failed(&error))?;
        let spirv = Some(with_clock(&words, self.names_units).map_err(|error| failed(&error))?.into());
        let [x, y, z] = module
            .entry_points
            .iter()
            .find(|point| point.name == entry)
            .map_or([1; 3], |point| point.workgroup_size);
        let entry_points =
            vec![wgpu::PassthroughShaderEntryPoint { name: entry.into(), workgroup_size: (x, y, z) }].into();
        // SAFETY: naga wrote it from a validated module, with bounds checks and bounded loops. The patch
        // only swaps calls for instructions that this device was opened with. The layout below is made
        // from the same list as its bindings.
        let module = unsafe {
            device.create_shader_module_passthrough(wgpu::ShaderModuleDescriptorPassthrough {
                spirv,
                entry_points,
                ..Default::default()
            })
        };
        let groups =
            Vec::from_iter((0..=used.iter().map(|it| it.at.group).max().unwrap_or(0)).map(|group| {
                let entries = Vec::from_iter(used.iter().filter(|it| it.at.group == group).map(Used::layout));
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                    label: None,
                    entries: &entries,
                })
            }));
        let bind_group_layouts = &Vec::from_iter(groups.iter().map(Some));
        Ok(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts,
                immediate_size: 0,
            })),
            module: &module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        }))
    }
}
