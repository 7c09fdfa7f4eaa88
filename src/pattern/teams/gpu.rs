//! A league of workgroups, whose body folds a row or is the user's own.

use super::league::{LeaguePlan, Wave};
use crate::Result;
use crate::gpu::hook::Hook;
use crate::gpu::{
    Arrays, ComputePass, DeviceArray, Extras, Gpu, GpuEngine, LOG_COUNTS, LOG_LANES, Logged, Logs, MAILBOX,
    Params, Prepared, Reads, Shader, Shape, Slot, WgslReducer, write_loads,
};
use crate::op::Operation;
use crate::plan::Space;
use crate::spec::{Ending, Fault};
use crate::trace::{JoinEvent, Operands, Pass, Running, Trace};

/// Packs that each invocation has in flight.
const LOADS: u64 = 4;

/// What an invocation contributes to its row.
const SHARE: Hook = Hook {
    sound: "fn hook_share(share: Value) -> Value { return share; }",
    broken: &[
        (Fault::MissingSingle, include_str!("missing_single.wgsl")),
        (Fault::MissingBarrier, include_str!("missing_barrier.wgsl")),
    ],
};

const FREE_ROW: &str = "fn paid_for_row(value: Value, member: Member) -> Value { return value; }";

impl GpuEngine for LeaguePlan {
    fn reducer(&self, operation: &Operation) -> Result<WgslReducer> {
        if self.problem.shares_counts {
            WgslReducer::binning(operation)
        } else {
            WgslReducer::built_in(operation)
        }
    }

    fn input(&self) -> Shape {
        Shape::of_items(&self.problem, self.piece)
    }

    fn output(&self) -> Option<Shape> {
        None
    }

    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader> {
        if self.problem.shares_counts {
            return vec![self.counting(reducer, extras)];
        }
        let mut shader = self.without_body(reducer, extras, self.scratch_bytes != [0, 0]);
        // An array value in every lane of every load would not fit in registers.
        let loads = if self.problem.is_array { 1 } else { LOADS };
        let splits_cost = extras.pays() && self.row == 1;
        let reads = Reads::Items { paid: extras.pays() && !splits_cost };
        write_loads(&mut shader, reducer, self.problem.pack(), reads, extras);
        // A race loses whole shares, which must be runs of items for the verifier to recognise them.
        let is_striped = self.problem.commutes && extras.fault() != Some(Fault::MissingBarrier);
        shader
            .number("LOADS", loads)
            .marker("$load", loads)
            .flag("STRIPED", is_striped)
            .file(include_str!("striped.wgsl"))
            .file(include_str!("rows.wgsl"))
            .file(extras.hook(&SHARE))
            .file(if splits_cost { include_str!("shared_item.wgsl") } else { FREE_ROW });
        vec![shader]
    }

    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        add_passes(self, prepared, &shaders[0], Some(arrays.input), &[])
    }
}

impl LeaguePlan {
    /// With the user's own `body`, which reads `buffers` as its group 1.
    pub fn prepare_body<'a>(
        &self,
        gpu: &'a Gpu,
        reducer: &WgslReducer,
        (body, buffers): (&str, &[&wgpu::Buffer]),
        extras: &Extras,
    ) -> Result<Prepared<'a>> {
        let mut prepared = Prepared::new(gpu, reducer, self.problem.length, extras);
        add_passes(
            self,
            &mut prepared,
            self.without_body(reducer, extras, true).user_text("body", body),
            None,
            buffers,
        )?;
        Ok(prepared)
    }

    fn counting(&self, binning: &WgslReducer, extras: &Extras) -> Shader {
        let mut shader = extras.shader(binning, &self.group);
        write_loads(&mut shader, binning, self.problem.pack(), Reads::Items { paid: extras.pays() }, extras);
        shader
            .number("LOADS", LOADS)
            .marker("$load", LOADS)
            .flag("COMMUTES", self.problem.commutes)
            .file(if extras.record { LOG_COUNTS } else { "fn log_counts() {}" })
            .file(include_str!("striped.wgsl"))
            .file(include_str!("counts.wgsl"));
        shader
    }

    fn without_body(&self, reducer: &WgslReducer, extras: &Extras, shares_memory: bool) -> Shader {
        let mut shader = extras.shader(reducer, &self.group);
        shader
            .number("VECTOR_LENGTH", self.group.vector_length)
            .number("SMALL_SCRATCH_WORDS", self.scratch_bytes[0] / 4)
            .number("LARGE_SCRATCH_WORDS", self.scratch_bytes[1] / 4)
            .flag("COMMUTES", self.problem.commutes)
            .flag("SHARES_MEMORY", shares_memory)
            .flag("LAST_CONCLUDES", self.ending == Ending::LastWorkgroup)
            .number("SLOT_WORDS", 2 * reducer.words())
            .flag("WITHHOLD", self.withhold)
            .file(if extras.record { LOG_LANES } else { "" })
            .file(MAILBOX)
            .file(include_str!("team.wgsl"))
            .file(include_str!("league.wgsl"));
        shader
    }
}

fn add_passes(
    plan: &LeaguePlan,
    prepared: &mut Prepared,
    shader: &Shader,
    input: Option<&DeviceArray>,
    user: &[&wgpu::Buffer],
) -> Result<()> {
    let gpu = prepared.gpu;
    let kernel = gpu.kernel(shader, "run_league")?;
    let partials = gpu.storage(plan.partials() * 4 * prepared.words());
    let mailbox = prepared.mailbox(plan.partials().max(1), 2 * prepared.words());
    prepared.resets.push(mailbox.clone());
    let scratch = gpu.storage(plan.workgroups * plan.scratch_bytes[1].next_multiple_of(4));
    let shared = Params { league: plan.league as u32, partials: plan.partials() as u32, ..Params::default() };

    let logs = if plan.problem.shares_counts { Logs::Counts } else { Logs::Partials(plan.group) };
    let mut first_partial = 0;
    for (number, wave) in plan.waves.iter().enumerate() {
        let name =
            if plan.waves.len() > 1 { format!("Reduce, part {}", number + 1) } else { "Reduce".to_owned() };
        let pass = Pass::new(name, plan.space(wave), Running::Accumulator, 1).covering_input();
        let capture = prepared.capture(pass, logs);
        let piece = wave.items.start.min(plan.problem.length.saturating_sub(1)) / plan.piece;
        let mut slots = vec![(Slot::Side, &partials), (Slot::Mailbox, &mailbox), (Slot::Scratch, &scratch)];
        slots.extend(input.map(|input| (Slot::Input, &input.pieces[piece as usize])));
        let params = Params { first_partial, ..wave_params(plan, wave, piece * plan.piece, shared) };
        let dispatches = vec![prepared.dispatch(&kernel, params, &capture, &slots, user)?];
        prepared.passes.push(ComputePass { dispatches, capture });
        first_partial += params.groups;
    }

    let pass = Pass::new("Join the partials", Space::blocks("workgroup", 0, 1, 0), Running::Accumulator, 1);
    let capture = prepared.capture(pass, Logs::Phases(&[]));
    let kernel = gpu.kernel(shader, "conclude")?;
    let dispatch = prepared.dispatch(
        &kernel,
        Params { groups: 1, ..shared },
        &capture,
        &[(Slot::Side, &partials), (Slot::Mailbox, &mailbox)],
        &[],
    )?;
    let conclusion = ComputePass { dispatches: vec![dispatch], capture };
    if plan.ending == Ending::LastWorkgroup && !plan.waves.is_empty() {
        prepared.rescue = Some(conclusion);
    } else {
        prepared.passes.push(conclusion);
    }
    prepared.epilogues.push(Box::new(record_the_join));
    Ok(())
}

fn record_the_join(logged: Logged, trace: &mut Trace) -> Result<()> {
    let time = trace.passes.last().map_or(0, |pass| pass.time.end);
    let operands = Operands::Workgroups { last: logged.last };
    trace.joins.push(JoinEvent { time, by: 0, operands, value: logged.total.clone() });
    Ok(())
}

/// The wave's rows as positions in the piece that starts at item `origin`.
fn wave_params(plan: &LeaguePlan, wave: &Wave, origin: u64, shared: Params) -> Params {
    let Wave { ranks, items, workgroups } = wave;
    let first_row_end = (ranks.start + 1).saturating_mul(plan.row).min(items.end);
    let filled_rows = if items.is_empty() { 0 } else { items.end.div_ceil(plan.row) - ranks.start };
    Params {
        groups: *workgroups as u32,
        first_index: origin as u32,
        begin: (items.start - origin) as u32,
        end: (items.end - origin) as u32,
        first_rank: ranks.start as u32,
        ranks: (ranks.end - ranks.start) as u32,
        trips: wave.trips() as u32,
        row: plan.row.min(plan.piece) as u32,
        first_row_end: (first_row_end - origin) as u32,
        filled_rows: filled_rows as u32,
        ..shared
    }
}
