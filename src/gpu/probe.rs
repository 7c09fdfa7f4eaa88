//! What is measured of a device, because its driver does not say.

use std::sync::PoisonError;

use super::Gpu;
use super::shader::{Shader, wgsl};
use crate::plan::{DEFAULT_INVOCATIONS, DeviceLimits, Residency};
use crate::{Control, Result};

/// More than any device holds at once.
const CENSUS_GROUPS: u64 = 1 << 15;
/// About a millisecond, which is far longer than a device takes to fill.
const CENSUS_ROUNDS: u64 = 1 << 16;
const COPY_LOADS: u64 = 4;
/// Below this a copy's time is that of its launch, and above it no cache helps.
const COPY_BYTES: std::ops::RangeInclusive<u64> = 1 << 16..=1 << 30;
const MOST_SOFTWARE_COPY_BYTES: u64 = 1 << 22;
const COPIES: usize = 7;

fn census_shader(invocations: u64, rounds: u64) -> Shader {
    Shader::default()
        .number("INVOCATIONS", invocations)
        .number("ROUNDS", rounds)
        .file(wgsl!("census"))
        .clone()
}

fn width_shader() -> Shader {
    Shader::default().needing_subgroups().file(wgsl!("width")).clone()
}

fn copy_shader() -> Shader {
    let mut shader = Shader::default();
    shader.number("INVOCATIONS", DEFAULT_INVOCATIONS).number("LOADS", COPY_LOADS);
    shader.marker("$load", COPY_LOADS).file(wgsl!("copy")).clone()
}

/// Every shader that belongs to no algorithm.
#[cfg(test)]
pub fn helper_shaders() -> [Shader; 4] {
    [census_shader(32, CENSUS_ROUNDS), width_shader(), copy_shader(), super::program::clear_shader()]
}

impl Gpu {
    /// Its limits, with what is measured the first time that they are asked for.
    pub(crate) fn limits(&self) -> DeviceLimits {
        *self.measured.get_or_init(|| {
            let (mut limits, info) = (self.stated, self.device.adapter_info());
            // A software adapter holds as many as it has threads free, which would change the plans.
            limits.residency = (!limits.software).then(|| self.guarded(|| self.residency()).ok()).flatten();
            // Metal reports 4 to 64 for every device. On Apple's own, all kernels get one width.
            if info.backend == wgpu::Backend::Metal && info.name.starts_with("Apple") && limits.cluster > 1 {
                limits = self
                    .guarded(|| self.subgroup_width())
                    .map_or(limits, |width| limits.with_subgroups(width..=width));
            }
            limits
        })
    }

    /// The first word of a buffer that `groups` workgroups have had.
    fn answer(&self, shader: &Shader, entry: &'static str, groups: u64) -> Result<u64> {
        let (words, control) = (self.storage(8), &Control::new());
        self.submit(&[vec![&self.dispatch_on(shader, entry, &words, groups)?]], None, control)?;
        Ok(bytemuck::pod_read_unaligned::<u32>(&self.read(&words, 0..4, control)?).into())
    }

    pub(super) fn census(&self, invocations: u64, rounds: u64) -> Result<u64> {
        self.answer(&census_shader(invocations, rounds), "take_census", CENSUS_GROUPS)
    }

    fn residency(&self) -> Result<Residency> {
        let large = DEFAULT_INVOCATIONS.min(self.stated.invocations);
        // The first run of a kernel may begin before all of the device is awake.
        let count = |invocations| {
            Ok::<_, crate::Error>(
                self.census(invocations, CENSUS_ROUNDS)?.max(self.census(invocations, CENSUS_ROUNDS)?),
            )
        };
        Ok(Residency { workgroups: count(32)?, invocations: count(large)? * large })
    }

    pub(super) fn subgroup_width(&self) -> Result<u64> {
        self.answer(&width_shader(), "read_width", 1)
    }

    /// Bytes read and written in a nanosecond by a copy that touches about `bytes`, and so meets the same
    /// caches. It is measured once for each size.
    pub(crate) fn copy_speed(&self, bytes: u64, control: &Control) -> Result<f64> {
        let most = if self.stated.software {
            MOST_SOFTWARE_COPY_BYTES
        } else {
            self.stated.binding_bytes.min(*COPY_BYTES.end())
        };
        let bytes = 1 << bytes.max(*COPY_BYTES.start()).min(most).ilog2();
        let speeds = || self.copy_speeds.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(speed) = speeds().get(&bytes) {
            return Ok(*speed);
        }
        let groups = bytes / (2 * 16 * DEFAULT_INVOCATIONS * COPY_LOADS);
        let copy = self.dispatch_on(&copy_shader(), "copy_half", &self.storage(bytes), groups)?;
        let times = self.submit(&vec![vec![&copy]; COPIES], None, control)?.passes;
        let speed =
            bytes as f64 / times.iter().map(|time| time.end - time.start).min().unwrap_or(0).max(1) as f64;
        speeds().insert(bytes, speed);
        Ok(speed)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Gpu, GpuOptions};

    #[test]
    fn a_kernel_finds_the_width_of_a_subgroup_and_how_many_workgroups_fit() {
        let gpu = match Gpu::open(&GpuOptions::default()) {
            Ok(gpu) => gpu,
            Err(reason) => return crate::skipping::skip("the probes of a device", &reason),
        };
        let info = gpu.device.adapter_info();
        if gpu.stated.cluster > 1 {
            assert!(
                (info.subgroup_min_size..=info.subgroup_max_size)
                    .contains(&(gpu.subgroup_width().unwrap() as u32))
            );
        }
        let most =
            if gpu.is_software() { 2 * crate::host::cores() as u64 + 64 } else { super::CENSUS_GROUPS - 1 };
        assert!((1..=most).contains(&gpu.census(32, 1 << 14).unwrap()));
    }
}
