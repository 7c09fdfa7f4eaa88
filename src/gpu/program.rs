//! GPU work as a plain list of passes, and the one executor that runs and times it.

use std::cell::Cell;
use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::array::Binding;
use super::capture::Epilogue;
use super::journal::Capture;
use super::shader::{Kernel, Shader, wgsl};
use super::submit::{Dispatch, Submitted};
use super::{Extras, Gpu, WgslReducer};
use crate::error::refuse;
use crate::op::{Layout, Value};
use crate::trace::Timer;
use crate::{Control, Error, Result};

/// A workgroup of `wgsl/clear.wgsl`, and the words that each of its invocations zeroes.
const CLEAR_INVOCATIONS: u64 = 128;
const CLEAR_STORES: u64 = 8;
/// The work in one submission of a warm-up, and the most runs that make it up.
const BURST_NANOSECONDS: u64 = 20_000_000;
const MOST_BURST_RUNS: u64 = 256;

/// The bindings of group 0, as the WGSL files number them.
#[derive(Clone, Copy)]
pub enum Slot {
    Input = 1,
    Output = 2,
    Outcome = 3,
    Side = 4,
    Mailbox = 5,
    Journal = 6,
    Scratch = 7,
    Costs = 8,
    /// What the items are part of: heads, rows, or the indices that keys came from.
    Structure = 9,
    Extra = 10,
}

/// Mirrors `Params` in `wgsl/launch.wgsl`, which describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Params {
    pub groups: u32,
    pub first_group: u32,
    pub first_index: u32,
    pub begin: u32,
    pub end: u32,
    pub cell_shift: u32,
    pub logged_every: u32,
    pub league: u32,
    pub first_rank: u32,
    pub ranks: u32,
    pub trips: u32,
    pub row: u32,
    pub first_row_end: u32,
    pub filled_rows: u32,
    pub first_partial: u32,
    pub partials: u32,
    pub first_thread: u32,
    pub threads: u32,
    pub piece: u32,
    pub is_last_piece: u32,
    pub entry_words: u32,
    pub opened_groups: u32,
    pub first_watched: u32,
    pub watched: u32,
}

pub struct ComputePass {
    pub dispatches: Vec<Dispatch>,
    pub capture: Capture,
}

/// A run that is ready on the device, and can be repeated.
pub struct Prepared<'a> {
    pub gpu: &'a Gpu,
    pub(super) layout: Layout,
    /// With any flags, which `layout` leaves out.
    pub(super) value_bytes: usize,
    pub length: u64,
    pub record: bool,
    pub(super) has_clock: bool,
    /// What the insides of all its workgroups so far would take.
    pub(super) lane_bytes: u64,
    pub(super) outcome: Binding,
    /// The workload's rounds for each cell, and the shift from an item to its cell.
    costs: Option<(Binding, u32)>,
    /// Offered to every dispatch.
    pub shared: Vec<(Slot, Binding)>,
    /// The items whose places a recorded run keeps one by one.
    pub watched: Range<u64>,
    /// Copied before each run and outside its time: the input of a scan in place.
    pub restores: Vec<(Binding, Binding)>,
    /// Zeroed at the start of each run and within its time, so an aborted run leaves nothing behind.
    pub clears: Vec<Binding>,
    /// Like `clears`, but a run that completes leaves them ready, so they are zeroed only otherwise.
    pub resets: Vec<Binding>,
    /// The outcome's count of runs, if the last run is known to have completed without a rescue.
    completed: Cell<Option<u32>>,
    pub passes: Vec<ComputePass>,
    /// Run afterwards if the passes leave the outcome incomplete.
    pub rescue: Option<ComputePass>,
    /// Adds to a run's trace what its passes do not show, such as levels or the last join.
    pub epilogues: Vec<Box<Epilogue>>,
}

/// What one run gave. Times are nanoseconds from its start.
pub struct Ran {
    /// After `final`.
    pub result: Value,
    pub nanoseconds: u64,
    pub timer: Timer,
    pub(super) total: Value,
    pub(super) identity: Value,
    /// The passes' times, followed by the rescue's if it ran.
    pub(super) passes: Vec<Range<u64>>,
    /// The timestamp of its start, if the passes' times are the device's own.
    pub(super) first_tick: Option<u64>,
}

pub(super) fn clear_shader() -> Shader {
    let mut shader = Shader::default();
    shader.number("INVOCATIONS", CLEAR_INVOCATIONS).number("STORES", CLEAR_STORES);
    shader.marker("$store", CLEAR_STORES).file(wgsl!("clear")).clone()
}

impl<'a> Prepared<'a> {
    pub fn new(gpu: &'a Gpu, reducer: &WgslReducer, length: u64, extras: &Extras) -> Self {
        let layout = reducer.counts.as_ref().unwrap_or(&reducer.layout).clone();
        let value_bytes = layout.bytes() + 4 * reducer.flag_words as usize;
        let outcome = gpu.storage(4 + 3 * value_bytes as u64);
        let rounds = || Vec::from_iter(extras.costs.by_cell().map(|rounds| rounds as u32));
        Self {
            gpu,
            layout,
            value_bytes,
            shared: Vec::new(),
            watched: 0..0,
            length,
            record: extras.record,
            has_clock: extras.has_clock,
            lane_bytes: 0,
            costs: extras.pays().then(|| (gpu.filled(&rounds()), extras.costs.cell_shift.min(31))),
            resets: vec![outcome.clone()],
            outcome,
            restores: Vec::new(),
            clears: Vec::new(),
            completed: Cell::new(None),
            passes: Vec::new(),
            rescue: None,
            epilogues: Vec::new(),
        }
    }

    /// The 32-bit words of one value.
    pub fn words(&self) -> u64 {
        self.value_bytes as u64 / 4
    }

    /// Room for a counter and `slots` posted values; see `wgsl/mailbox.wgsl`.
    pub fn mailbox(&self, slots: u64, slot_words: u64) -> Binding {
        self.gpu.storage(128 + 4 * slots * slot_words)
    }

    fn clearing(&self, target: &Binding) -> Result<Dispatch> {
        self.gpu.dispatch_on(
            &clear_shader(),
            "clear",
            target,
            target.size.div_ceil(4 * CLEAR_INVOCATIONS * CLEAR_STORES),
        )
    }

    /// Binds what `kernel` uses of `slots`, and of `user`, which is group 1.
    pub fn dispatch(
        &self,
        kernel: &Kernel,
        params: Params,
        capture: &Capture,
        slots: &[(Slot, &Binding)],
        user: &[&wgpu::Buffer],
    ) -> Result<Dispatch> {
        let device = &self.gpu.device;
        let cell_shift = self.costs.as_ref().map_or(0, |(_, shift)| *shift);
        let [logged_every, entry_words, opened_groups] =
            [capture.pass.sampled_every, capture.entry_words, capture.opened].map(|it| it as u32);
        let (first_watched, watched) =
            (self.watched.start as u32, (self.watched.end - self.watched.start) as u32);
        let params =
            Params { logged_every, entry_words, opened_groups, cell_shift, first_watched, watched, ..params };
        // Not mapped at its creation, which would panic on a lost device.
        let uniform = self
            .gpu
            .buffer(size_of::<Params>() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        self.gpu.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(&params));
        let always = [(Slot::Outcome, &self.outcome)]
            .into_iter()
            .chain(self.shared.iter().map(|(slot, binding)| (*slot, binding)))
            .chain(capture.journal.iter().map(|log| (Slot::Journal, log)))
            .chain(self.costs.iter().map(|(rounds, _)| (Slot::Costs, rounds)));
        let mut offered: Vec<_> =
            slots.iter().copied().chain(always).map(|(slot, at)| ((0, slot as u32), at.clone())).collect();
        offered.push(((0, 0), Binding::whole(&uniform)));
        offered.extend((0..).zip(user).map(|(binding, buffer)| ((1, binding), Binding::whole(buffer))));

        let mut groups = vec![Vec::new(); 1 + usize::from(kernel.used.iter().any(|used| used.at.group == 1))];
        for used in &kernel.used {
            let naga::ResourceBinding { group, binding } = used.at;
            let Some((_, offer)) = offered.iter().find(|(at, _)| *at == (group, binding)) else {
                refuse!(
                    "the body uses @group({group}) @binding({binding}), but the buffers given fill only @group(1) bindings 0..{}",
                    user.len()
                );
            };
            groups[group as usize]
                .push(wgpu::BindGroupEntry { binding: used.binding, resource: offer.resource() });
        }
        let bind = |(group, entries): (u32, &Vec<_>)| {
            let layout = kernel.pipeline.get_bind_group_layout(group);
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries })
        };
        let bind_groups = (0..).zip(&groups).map(bind).collect();
        self.gpu.compiled(kernel, bind_groups, params.groups.into())
    }

    pub fn run(&self, control: &Control) -> Result<Ran> {
        if !self.restores.is_empty() {
            let mut encoder = self.gpu.encoder();
            for (from, to) in &self.restores {
                encoder.copy_buffer_to_buffer(&from.buffer, from.offset, &to.buffer, to.offset, from.size);
            }
            self.gpu.queue.submit([encoder.finish()]);
            self.gpu.wait(control)?;
        }
        // Taken, so that every early return leaves the next run to reset.
        let completed = self.completed.take();
        let resets = self.resets.iter().filter(|_| completed.is_none());
        let clears: Vec<_> =
            resets.chain(&self.clears).map(|target| self.clearing(target)).collect::<Result<_>>()?;
        let count = completed.unwrap_or(0).wrapping_add(1);
        let is_complete = |submitted: &Submitted| submitted.outcome[..4] == count.to_le_bytes();
        let mut submitted = self.submit(&clears, &self.passes, control)?;
        if is_complete(&submitted) {
            self.completed.set(Some(count));
        } else if let Some(rescue) = &self.rescue {
            let second = self.submit(&[], std::slice::from_ref(rescue), control)?;
            let offset = submitted.passes.last().map_or(0, |pass| pass.end);
            submitted.passes.extend(second.passes.iter().map(|pass| pass.start + offset..pass.end + offset));
            submitted.first_tick = submitted.first_tick.filter(|_| second.first_tick.is_some());
            submitted.outcome = second.outcome;
        }
        if !is_complete(&submitted) {
            return Err(Error::Device("the kernels ended without a result".to_owned()));
        }
        let Submitted { passes, first_tick, outcome } = submitted;
        Ok(Ran {
            total: self.layout.read(&outcome[4..]),
            identity: self.layout.read(&outcome[4 + 2 * self.value_bytes..]),
            result: self.layout.read(&outcome[4 + self.value_bytes..]).finished(),
            nanoseconds: passes.last().map_or(0, |pass| pass.end),
            // A software adapter's timestamps come from the host's clock.
            timer: if first_tick.is_some() && !self.gpu.is_software() { Timer::Device } else { Timer::Host },
            passes,
            first_tick,
        })
    }

    /// Keeps the device busy for `time`. Single runs leave it idle while the host reads each back,
    /// and a device that is mostly idle may not raise its clock.
    pub fn warm_up(&self, time: Duration, control: &Control) -> Result<()> {
        let runs = (BURST_NANOSECONDS.min(time.as_nanos() as u64) / self.run(control)?.nanoseconds.max(1))
            .clamp(1, MOST_BURST_RUNS);
        self.completed.set(None);
        let targets = self.resets.iter().chain(&self.clears);
        let clears: Vec<_> = targets.map(|target| self.clearing(target)).collect::<Result<_>>()?;
        let started = Instant::now();
        while started.elapsed() < time {
            let mut encoder = self.gpu.encoder();
            let mut commands = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            for _ in 0..runs {
                let dispatches = self.passes.iter().flat_map(|pass| &pass.dispatches);
                clears.iter().chain(dispatches).for_each(|dispatch| dispatch.encode(&mut commands));
            }
            drop(commands);
            // Encoded while the burst before it runs.
            let burst = encoder.finish();
            self.gpu.wait(control)?;
            control.check()?;
            self.gpu.queue.submit([burst]);
        }
        self.run(control).map(drop)
    }

    /// Copies the last run's result, after `final`, to the start of `target`.
    pub fn copy_result(&self, target: &wgpu::Buffer) -> Result<()> {
        let size = self.value_bytes as u64;
        if target.size() < size || !target.usage().contains(wgpu::BufferUsages::COPY_DST) {
            refuse!("the result buffer needs {size} bytes and the COPY_DST usage");
        }
        let mut encoder = self.gpu.encoder();
        encoder.copy_buffer_to_buffer(&self.outcome.buffer, 4 + size, target, 0, size);
        self.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// The clears open the first pass, so that they are timed too.
    fn submit(&self, clears: &[Dispatch], passes: &[ComputePass], control: &Control) -> Result<Submitted> {
        let mut passes = Vec::from_iter(passes.iter().map(|pass| Vec::from_iter(&pass.dispatches)));
        passes.iter_mut().take(1).for_each(|first| _ = first.splice(0..0, clears));
        if !self.record {
            // Each timed pass costs some microseconds, and only a trace needs their times.
            passes = vec![passes.concat()];
        }
        self.gpu.submit(&passes, Some(&self.outcome), control)
    }
}
