//! Range and team reductions.

use super::capture::Logs;
use super::hook::Hook;
use super::packs::{Reads, write_loads};
use super::program::{Params, Pass, Prepared, Slot};
use super::shader::{Shader, wgsl};
use super::{DeviceArray, Extras, Gpu, WgslReducer};
use crate::Result;
use crate::plan::{LeaguePlan, Space, Wave};
use crate::spec::{Ending, Fault};
use crate::trace::{Phase, Running};

/// Packs that each invocation has in flight.
const LOADS: u64 = 4;

/// What an invocation contributes to its row.
const SHARE: Hook = Hook {
    sound: "fn hook_share(share: Value) -> Value { return share; }",
    broken: &[
        (Fault::MissingSingle, wgsl!("fault/missing_single")),
        (Fault::MissingBarrier, wgsl!("fault/missing_barrier")),
    ],
};

const FREE_ROW: &str = "fn paid_for_row(value: Value, member: Member) -> Value { return value; }";

/// What a team does with a league rank.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    /// Folds its row of this array.
    Rows(&'a DeviceArray),
    /// The user's own WGSL, and the buffers of its group 1.
    Wgsl(&'a str, &'a [&'a wgpu::Buffer]),
}

/// `user_body` replaces the built-in one.
pub(super) fn compose(
    plan: &LeaguePlan,
    reducer: &WgslReducer,
    user_body: Option<&str>,
    extras: &Extras,
) -> Shader {
    let mut shader = extras.shader(reducer, &plan.group);
    shader
        .number("VECTOR_LENGTH", plan.group.vector_length)
        .number("SMALL_SCRATCH_WORDS", plan.scratch_bytes[0] / 4)
        .number("LARGE_SCRATCH_WORDS", plan.scratch_bytes[1] / 4)
        .flag("COMMUTES", plan.cargo.commutes)
        .flag("SHARES_MEMORY", user_body.is_some() || plan.scratch_bytes != [0, 0])
        .flag("LAST_CONCLUDES", plan.ending == Ending::LastWorkgroup)
        .number("SLOT_WORDS", 2 * reducer.words())
        .flag("WITHHOLD", plan.withhold)
        .file(if extras.record { wgsl!("log_lanes") } else { "" })
        .file(wgsl!("mailbox"))
        .file(wgsl!("team"))
        .file(wgsl!("league"));
    if let Some(source) = user_body {
        shader.user_text("body", source);
    } else {
        // An array value in every lane of every load would not fit in registers.
        let loads = if plan.cargo.is_array { 1 } else { LOADS };
        let splits_cost = extras.pays() && plan.row == 1;
        let reads = Reads::Items { paid: extras.pays() && !splits_cost };
        write_loads(&mut shader, reducer, plan.cargo.pack(), reads, extras);
        // A race loses whole shares, which must be runs of items for the verifier to recognise them.
        let is_striped = plan.cargo.commutes && extras.fault() != Some(Fault::MissingBarrier);
        shader
            .number("LOADS", loads)
            .marker("$load", loads)
            .flag("STRIPED", is_striped)
            .file(wgsl!("rows"))
            .file(extras.hook(&SHARE))
            .file(if splits_cost { wgsl!("shared_item") } else { FREE_ROW });
    }
    shader
}

pub fn prepare_reduction<'a>(
    gpu: &'a Gpu,
    plan: &LeaguePlan,
    reducer: &WgslReducer,
    body: Body,
    extras: &Extras,
) -> Result<Prepared<'a>> {
    let (input, source, user) = match body {
        Body::Rows(input) => (Some(input), None, &[][..]),
        Body::Wgsl(source, buffers) => (None, Some(source), buffers),
    };
    let shader = compose(plan, reducer, source, extras);
    let kernel = gpu.kernel(&shader, "run_league")?;
    let mut prepared = Prepared::new(gpu, reducer, plan.cargo.length, extras);
    let partials = gpu.storage(plan.partials() * 4 * reducer.words());
    let mailbox = prepared.mailbox(plan.partials(), 2 * reducer.words());
    prepared.resets.push(mailbox.clone());
    let scratch = gpu.storage(plan.workgroups * plan.scratch_bytes[1].next_multiple_of(4));
    let shared = Params { league: plan.league as u32, partials: plan.partials() as u32, ..Params::default() };

    let mut first_partial = 0;
    for (number, wave) in plan.waves.iter().enumerate() {
        let name =
            if plan.waves.len() > 1 { format!("Reduce, part {}", number + 1) } else { "Reduce".to_owned() };
        let phase = Phase::new(name, plan.space(wave), Running::Accumulator, 1).covering_input();
        let capture = prepared.capture(phase, Logs::Partials(plan.group));
        let piece = wave.items.start.min(plan.cargo.length.saturating_sub(1)) / plan.piece;
        let mut slots = vec![(Slot::Side, &partials), (Slot::Mailbox, &mailbox), (Slot::Scratch, &scratch)];
        slots.extend(input.map(|input| (Slot::Input, &input.pieces[piece as usize])));
        let params = Params { first_partial, ..wave_params(plan, wave, piece * plan.piece, shared) };
        let dispatches = vec![prepared.dispatch(&kernel, params, &capture, &slots, user)?];
        prepared.passes.push(Pass { dispatches, capture });
        first_partial += params.groups;
    }

    let phase = Phase::new("Join the partials", Space::blocks("workgroup", 0, 1, 0), Running::Accumulator, 1);
    let capture = prepared.capture(phase, Logs::Order);
    let kernel = gpu.kernel(&shader, "conclude")?;
    let dispatch = prepared.dispatch(
        &kernel,
        Params { groups: 1, ..shared },
        &capture,
        &[(Slot::Side, &partials)],
        &[],
    )?;
    let conclusion = Pass { dispatches: vec![dispatch], capture };
    if plan.ending == Ending::LastWorkgroup && !plan.waves.is_empty() {
        prepared.rescue = Some(conclusion);
    } else {
        prepared.passes.push(conclusion);
    }
    Ok(prepared)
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
