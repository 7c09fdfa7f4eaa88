//! Sends dispatches to the device, and times their passes.

use std::ops::Range;

use web_time::Instant;

use super::Gpu;
use super::array::Binding;
use super::shader::Shader;
use crate::{Control, Result};

/// What every device allows in one dimension of a dispatch.
const GRID_SIDE: u64 = 65_535;

pub struct Dispatch {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) bind_groups: Vec<wgpu::BindGroup>,
    pub(super) groups: u64,
}

impl Dispatch {
    pub(super) fn encode(&self, commands: &mut wgpu::ComputePass) {
        commands.set_pipeline(&self.pipeline);
        (0..)
            .zip(&self.bind_groups)
            .for_each(|(group, bindings)| commands.set_bind_group(group, bindings, &[]));
        let rows = self.groups.div_ceil(GRID_SIDE).max(1);
        commands.dispatch_workgroups(self.groups.div_ceil(rows) as u32, rows as u32, 1);
    }
}

/// One submission's times, in nanoseconds from its start, and what was read back.
pub struct Submitted {
    pub passes: Vec<Range<u64>>,
    /// The timestamp of its start, if the passes' times are the device's own.
    pub first_tick: Option<u64>,
    pub outcome: Vec<u8>,
}

impl Gpu {
    /// A dispatch of a kernel that binds only `target`.
    pub(super) fn dispatch_on(
        &self,
        shader: &Shader,
        entry: &'static str,
        target: &Binding,
        groups: u64,
    ) -> Result<Dispatch> {
        let kernel = self.kernel(shader, entry)?;
        let bind_group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &kernel.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: target.resource() }],
        });
        self.compiled(&kernel, vec![bind_group], groups)
    }

    /// A driver may put off compiling until a kernel is first dispatched, so that is done with no
    /// workgroups, outside any run's time.
    pub(super) fn compiled(
        &self,
        kernel: &super::shader::Kernel,
        bind_groups: Vec<wgpu::BindGroup>,
        groups: u64,
    ) -> Result<Dispatch> {
        let empty = Dispatch { pipeline: kernel.pipeline.clone(), bind_groups, groups: 0 };
        if kernel.was_dispatched.set(()).is_ok() {
            let mut encoder = self.encoder();
            empty.encode(&mut encoder.begin_compute_pass(&Default::default()));
            self.queue.submit([encoder.finish()]);
            self.wait(&Control::new())?;
        }
        Ok(Dispatch { groups, ..empty })
    }

    /// Runs the passes, and then reads `outcome`.
    pub(super) fn submit(
        &self,
        passes: &[Vec<&Dispatch>],
        outcome: Option<&Binding>,
        control: &Control,
    ) -> Result<Submitted> {
        // A pass of wgpu's costs several microseconds, so where it can be done, ours all lie in one.
        let is_joined = self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);
        let stamps = if is_joined { passes.len() + 1 } else { 2 * passes.len() } as u32;
        let queries = self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            self.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: stamps,
            })
        });
        let descriptor = |begin: u32, end: u32| wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(begin),
                end_of_pass_write_index: Some(end),
            }),
        };
        let (mut work, mut reading) = (self.encoder(), self.encoder());
        if is_joined {
            let mut commands = work.begin_compute_pass(&descriptor(0, stamps - 1));
            for (number, pass) in (0..).zip(passes) {
                queries.iter().filter(|_| number > 0).for_each(|set| commands.write_timestamp(set, number));
                pass.iter().for_each(|dispatch| dispatch.encode(&mut commands));
            }
        } else {
            for (number, pass) in (0..).zip(passes) {
                let mut commands = work.begin_compute_pass(&descriptor(2 * number, 2 * number + 1));
                pass.iter().for_each(|dispatch| dispatch.encode(&mut commands));
            }
        }
        let stamp_bytes = 8 * u64::from(stamps);
        let staging = self.staging(stamp_bytes + outcome.map_or(0, |outcome| outcome.size));
        if let Some(queries) = &queries {
            let resolved =
                self.buffer(stamp_bytes, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
            reading.resolve_query_set(queries, 0..stamps, &resolved, 0);
            reading.copy_buffer_to_buffer(&resolved, 0, &staging, 0, stamp_bytes);
        }
        if let Some(outcome) = outcome {
            reading.copy_buffer_to_buffer(&outcome.buffer, 0, &staging, stamp_bytes, outcome.size);
        }
        let (work, reading) = (work.finish(), reading.finish());

        let started = Instant::now();
        self.queue.submit([work]);
        // On Apple's GPUs, a timestamp that is resolved before its commands have ended can be stale.
        if cfg!(target_vendor = "apple") {
            self.wait(control)?;
        }
        self.queue.submit([reading]);
        let mut stamps = self.read_staging(&staging, control)?;
        let on_host = started.elapsed().as_nanos() as u64;

        let outcome = stamps.split_off(stamp_bytes as usize);
        let ticks: Vec<u64> = stamps.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let ticks = if is_joined { ticks.windows(2).flatten().copied().collect() } else { ticks };
        let measured = pass_times(&ticks, self.queue.get_timestamp_period().into());
        let count = passes.len() as u64;
        let evenly = || (0..count).map(|pass| on_host * pass / count..on_host * (pass + 1) / count).collect();
        Ok(Submitted {
            first_tick: measured.as_ref().map(|_| ticks[0]),
            passes: measured.unwrap_or_else(evenly),
            outcome,
        })
    }
}

/// From each pass's two timestamps, unless they are missing or run backwards.
fn pass_times(ticks: &[u64], period: f64) -> Option<Vec<Range<u64>>> {
    let start = ticks.first()?;
    let time = |tick: u64| ((tick - start) as f64 * period) as u64;
    let usable = *start > 0 && ticks.is_sorted() && ticks.last().is_some_and(|end| time(*end) > 0);
    usable.then(|| ticks.as_chunks().0.iter().map(|[begin, end]| time(*begin)..time(*end)).collect())
}

#[cfg(test)]
mod tests {
    use super::pass_times;

    #[test]
    fn timestamps_that_are_missing_or_run_backwards_are_not_used() {
        assert_eq!(pass_times(&[100, 140, 150, 200], 2.0), Some(vec![0..80, 100..200]));
        for ticks in [[0, 0], [100, 100], [150, 120], [0, 9]] {
            assert_eq!(pass_times(&ticks, 1.0), None);
        }
    }
}
