//! A loop as this crate's own launches.

use super::timed::{Body, Timed};
use super::{Snippet, lines, listed};
use crate::pattern::LoopKind;
use crate::spec::{Choice, Ending, Join, RunSpec, Schedule, Setting};

pub fn write(timed: &Timed, snippet: &mut Snippet) {
    let RunSpec { chunk, workgroup_cap, subgroups, portable, withhold, .. } = timed.spec;
    let uses = |setting| timed.spec.uses(setting);
    let is_plain = (chunk.is_none() || !uses(Setting::Chunk))
        && (workgroup_cap.is_none() || !uses(Setting::WorkgroupCap))
        && (timed.spec.ending == Ending::default() || !uses(Setting::Ending))
        && (subgroups && !portable && !withhold)
        && timed.bins().is_none()
        && timed.spec.kernel.is_none();
    let is_league = timed.kind() == LoopKind::Teams;
    snippet.code = match timed.on_gpu() {
        false => on_cpu(timed),
        true if is_league => gpu_teams(timed),
        true if is_plain => gpu_array(timed),
        true => gpu_run(timed),
    };
    snippet.warn(
        timed.on_gpu() && !is_league && !is_plain,
        "Gpu::array does not take all of these settings, so this runs them on a copy of a slice.",
    );
    snippet.warn(
        timed.on_gpu() && is_league && (portable || !subgroups),
        format!("Open the Gpu with GpuOptions that have subgroups = {subgroups} and portable = {portable}."),
    );
}

fn constants(spec: &RunSpec) -> String {
    let RunSpec { per_thread, per_thread_small, small_level, final_entries, .. } = *spec;
    let constants = listed([per_thread, per_thread_small, small_level, final_entries]);
    if spec.uses(Setting::PerThread) { format!(".scan_constants({constants})") } else { String::new() }
}

fn scratch(timed: &Timed) -> String {
    let call = |(level, bytes)| {
        format!(
            "\n    .scratch(upsweep::ScratchLevel::{}, 0, {bytes})",
            if level == 0 { "Small" } else { "Large" }
        )
    };
    timed.scratch().map(call).unwrap_or_default()
}

fn reducer(timed: &Timed) -> Option<String> {
    let edges = if timed.bins().is_some() { "edges" } else { "" };
    let one = format!("upsweep::op::{:?}::<{}>::new({edges})", timed.spec.op, timed.element());
    let all = if timed.channels() > 1 { format!("[{one}; {}]", timed.channels()) } else { one };
    (timed.body == Body::Operator).then(|| format!("let reducer = {all};"))
}

fn on_cpu(timed: &Timed) -> String {
    let RunSpec { algorithm, schedule, team_grain, tile_order, point_order, .. } = timed.spec;
    let (threads, dimensions) = (timed.plan.threads.unwrap_or(1), timed.dimensions());
    let mut pool =
        format!("let pool = upsweep::Pool::{}({threads})?", if timed.is_pinned() { "pinned" } else { "new" });
    let mut launch = match timed.kind() {
        LoopKind::Tiles => format!(
            "pool.tiles([{}]).tile([{}])\n    .order(upsweep::Order::{tile_order:?}, upsweep::Order::{point_order:?})",
            listed(dimensions.iter().map(|it| format!(
                "{}..{}",
                it.lower,
                i128::from(it.lower) + i128::from(it.extent)
            ))),
            listed(dimensions.iter().map(|it| it.side))
        ),
        LoopKind::Teams => format!("pool.teams(league).team_size({}){}", timed.team_size(), scratch(timed)),
        _ => "pool.range(0..n)".to_owned(),
    };
    if timed.kind() == LoopKind::Teams && team_grain > 1 {
        pool += &format!(".with_team_grain({team_grain})?");
    }
    launch += &match timed.is_scan() {
        true => format!(".scan_algorithm(upsweep::Algorithm::{algorithm:?}){}", constants(&timed.spec)),
        false => format!(".schedule(upsweep::Schedule::{schedule:?})"),
    };
    launch.extend(timed.plan.chunk.map(|chunk| format!(".chunk({chunk})")));
    // A reducer that does not commute is given the ordered join where it needs it.
    if timed.ordered
        && (timed.commutes() || timed.schedule() == Schedule::Static || timed.spec.join == Join::Ordered)
    {
        launch += ".join(upsweep::Join::Ordered)";
    }
    let call = match timed.body {
        Body::Effects => "launch.for_each(body)?;".to_owned(),
        _ => format!("let result = launch.{}(&reducer, body)?;", timed.function_name()),
    };
    lines([Some(pool + ";"), reducer(timed), Some(format!("let launch = {launch};")), Some(call)])
}

fn gpu_teams(timed: &Timed) -> String {
    let cap = timed.spec.workgroup_cap.map(|cap| format!(".workgroup_cap({cap})")).unwrap_or_default();
    format!(
        "let launch = gpu.teams(league).team_size({}).vector_length({}){cap}{}\n    \
         .ending(upsweep::Ending::{:?});\nlet result = launch.reduce(&reducer, body)?;",
        timed.team_size(),
        timed.vector_length(),
        scratch(timed),
        timed.spec.ending
    )
}

fn gpu_array(timed: &Timed) -> String {
    let RunSpec { algorithm, op, tuple, exclusive, in_place, .. } = timed.spec;
    let tuple = if tuple > 1 { format!(".tuple({tuple})") } else { String::new() };
    let exclusive = if timed.is_scan() && exclusive { ".exclusive()" } else { "" };
    let call = match timed.is_scan() {
        true if in_place => format!("scan_in_place(upsweep::Op::{op:?})"),
        true => format!("scan_into(upsweep::Op::{op:?}, upsweep::Algorithm::{algorithm:?}, &output)"),
        false => format!("reduce(upsweep::Op::{op:?})"),
    };
    format!(
        "let array = gpu.array(&buffer, upsweep::ElementType::{:?}, n){tuple}{exclusive}.team_size({}){};\n\
         let result = array.{call}?;",
        timed.element(),
        timed.team_size(),
        constants(&timed.spec)
    )
}

/// Sets every field that the run used and that is not at its default, with sizes as they were rounded.
fn gpu_run(timed: &Timed) -> String {
    let (spec, usual) = (&timed.spec, RunSpec::default());
    let changed = spec.differing(&usual);
    let value = |setting: Setting| match setting {
        _ if !spec.uses(setting) => None,
        Setting::TeamSize => Some(format!("Some({})", timed.team_size())),
        _ if !changed.contains(&setting) => None,
        Setting::Algorithm => Some(format!("upsweep::Algorithm::{:?}", spec.algorithm)),
        Setting::Backend => Some(format!("upsweep::Backend::{:?}", spec.backend)),
        Setting::Op => Some(format!("upsweep::Op::{:?}", spec.op)),
        Setting::Kernel => spec.kernel.as_ref().map(|text| format!("Some({text:?}.to_owned())")),
        Setting::Ending => Some(format!("upsweep::Ending::{:?}", spec.ending)),
        Setting::Chunk => Some(format!("Some({})", timed.chunk())),
        Setting::WorkgroupCap => Some(format!("{:?}", spec.workgroup_cap)),
        Setting::Trace | Setting::SkipMissing => None,
        _ => match setting.get(spec) {
            Choice::Switch(is_on) => Some(is_on.to_string()),
            Choice::Count(count) if setting.automatic() != Choice::Auto => Some(count.to_string()),
            _ => None,
        },
    };
    let fields = Setting::ALL.iter().filter_map(|it| Some(format!("spec.{} = {};\n", it.key(), value(*it)?)));
    format!(
        "let mut spec = upsweep::RunSpec::default();\n{}\
         let report = upsweep::Engine::new().execute_on::<{}>(&spec, items)?;",
        fields.collect::<String>(),
        timed.element()
    )
}
