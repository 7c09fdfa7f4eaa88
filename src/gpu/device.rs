//! Adapters, the compute device, and turning its failures into errors.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::clock::{self, Clock};
use super::shader::{Kernel, Shader};
use crate::error::refuse;
use crate::plan::DeviceLimits;
use crate::{Error, Result, host};

/// Compiled kernels that are kept. A sweep over constants makes many.
const MOST_KERNELS: usize = 256;

/// Which adapter to open, and how much of it to use.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GpuOptions {
    /// Its number in `upsweep devices`, or part of its name. By default, the most capable.
    pub adapter: Option<String>,
    /// Whether to use subgroups where it has them.
    pub subgroups: bool,
    /// Whether to keep to WebGPU's default limits, and like it to have no clock inside a dispatch.
    pub portable: bool,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self { adapter: None, subgroups: true, portable: false }
    }
}

/// A device that runs the GPU engines, and the kernels compiled for it.
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// As the driver gives them.
    pub(super) stated: DeviceLimits,
    pub(super) measured: OnceLock<DeviceLimits>,
    pub(super) copy_speeds: Mutex<HashMap<u64, f64>>,
    pub(super) clock: Option<Clock>,
    name: String,
    lost: Arc<OnceLock<String>>,
    kernels: Mutex<HashMap<(String, String), Kernel>>,
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Gpu").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The adapters that can compute, the most capable first.
fn adapters() -> Vec<wgpu::Adapter> {
    if !host::can_pause() {
        return Vec::new();
    }
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.flags) = (wgpu::Backends::PRIMARY, wgpu::InstanceFlags::empty());
    let instance = wgpu::Instance::new(descriptor.with_env());
    let mut adapters = host::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

/// Each adapter's details, features and limits, in the order that they are numbered.
#[cfg(feature = "cli")]
pub fn list_adapters() -> Vec<(wgpu::AdapterInfo, DeviceLimits)> {
    let describe = |adapter: &wgpu::Adapter| {
        let info = adapter.get_info();
        let limits = limits_of(&info, adapter.features(), &adapter.limits());
        (info, limits)
    };
    adapters().iter().map(describe).collect()
}

fn limits_of(info: &wgpu::AdapterInfo, features: wgpu::Features, limits: &wgpu::Limits) -> DeviceLimits {
    let invocations = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    let widths = if features.contains(wgpu::Features::SUBGROUP) {
        info.subgroup_min_size.into()..=info.subgroup_max_size.into()
    } else {
        1..=1
    };
    DeviceLimits {
        invocations: invocations.into(),
        workgroup_bytes: limits.max_compute_workgroup_storage_size.into(),
        binding_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        int64: features.contains(wgpu::Features::SHADER_INT64),
        float64: features.contains(wgpu::Features::SHADER_F64),
        software: info.device_type == wgpu::DeviceType::Cpu,
        ..DeviceLimits::PORTABLE
    }
    .with_subgroups(widths)
}

fn choose_adapter(wanted: Option<&str>) -> Result<wgpu::Adapter> {
    let mut adapters = adapters();
    if adapters.is_empty() {
        let advice = match host::IS_PAGE {
            true => "this browser lacks WebGPU, or cannot wait for it. Use the desktop program",
            false => "install a Vulkan, Metal or Direct3D 12 driver",
        };
        return Err(Error::Unsupported(format!("there is no GPU adapter; {advice}, or use the CPU backend")));
    }
    let Some(wanted) = wanted else { return Ok(adapters.swap_remove(0)) };
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let by_number = wanted.parse().ok().filter(|number| *number < names.len());
    let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
    match by_number.or_else(|| by_name().filter(|_| wanted.len() > 2)) {
        Some(number) => Ok(adapters.swap_remove(number)),
        None => {
            let listed: Vec<_> =
                names.iter().enumerate().map(|(number, name)| format!("{number}: {name}")).collect();
            refuse!("no adapter is called \"{wanted}\"; choose from {}", listed.join(", "))
        }
    }
}

impl Gpu {
    /// Opens a device of its own, so that nothing else queues behind its kernels.
    pub fn open(options: &GpuOptions) -> Result<Self> {
        let adapter = choose_adapter(options.adapter.as_deref())?;
        let mut features = wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES
            | wgpu::Features::SHADER_F64
            | wgpu::Features::SHADER_INT64;
        features.set(wgpu::Features::SUBGROUP, options.subgroups);
        let wanted = wgpu::DeviceDescriptor {
            label: Some("upsweep"),
            required_features: features & adapter.features(),
            required_limits: if options.portable { wgpu::Limits::default() } else { adapter.limits() },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        // WebGPU has no clock, so a device that keeps to its limits has none either.
        let gpu = match (!options.portable).then(|| clock::open(&adapter, &wanted)).flatten() {
            Some((device, queue, clock)) => Self { clock: Some(clock), ..Self::from_device(device, queue) },
            None => {
                let (device, queue) = host::block_on(adapter.request_device(&wanted))
                    .map_err(|error| Error::Device(error.to_string()))?;
                Self::from_device(device, queue)
            }
        };
        let lost = Arc::clone(&gpu.lost);
        gpu.device.set_device_lost_callback(move |reason, message| {
            lost.get_or_init(|| format!("the device was lost ({reason:?}) {message}").trim_end().to_owned());
        });
        Ok(gpu)
    }

    /// Runs on the caller's own device, with whatever features and limits that was given. Such a device has no
    /// clock inside a dispatch, so recordings show only the order of its workgroups.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let info = device.adapter_info();
        let stated = limits_of(&info, device.features(), &device.limits());
        // A browser may keep the name to itself.
        let name = if info.name.is_empty() { "an unnamed WebGPU adapter".to_owned() } else { info.name };
        let (measured, copy_speeds, lost, kernels) = Default::default();
        Self { device, queue, stated, measured, copy_speeds, clock: None, name, lost, kernels }
    }

    /// The device, for making buffers.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The queue that the kernels run on.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the adapter is a program on the CPU, whose times say nothing about a GPU.
    pub fn is_software(&self) -> bool {
        self.stated.software
    }

    /// Runs `work`, turning what wgpu would panic over into an error.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [validation, internal, memory] =
            [Validation, Internal, OutOfMemory].map(|kind| self.device.push_error_scope(kind));
        let outcome = catch_unwind(AssertUnwindSafe(work));
        let caught = [memory, internal, validation].map(|scope| host::block_on(scope.pop()));
        match (caught, self.lost.get(), outcome) {
            ([Some(_), ..], ..) => {
                Err(Error::OutOfMemory(format!("{} has too little free for this run", self.name)))
            }
            (_, Some(reason), _) => Err(Error::Device(reason.clone())),
            (_, _, Ok(Err(error))) if !matches!(error, Error::Device(_)) => Err(error),
            ([_, Some(error), _] | [_, _, Some(error)], ..) => Err(Error::Device(error.to_string())),
            (_, _, Ok(outcome)) => outcome,
            // The device is well, so the fault is the host's.
            (_, _, Err(panic)) => std::panic::resume_unwind(panic),
        }
    }

    pub(crate) fn kernel(&self, shader: &Shader, entry: &str) -> Result<Kernel> {
        let key = (shader.text().to_owned(), entry.to_owned());
        let kernels = || self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernel) = kernels().get(&key) {
            return Ok(kernel.clone());
        }
        let kernel = self.guarded(|| shader.compile(self, entry))?;
        let mut kernels = kernels();
        if kernels.len() >= MOST_KERNELS {
            kernels.clear();
        }
        kernels.insert(key, kernel.clone());
        Ok(kernel)
    }
}
