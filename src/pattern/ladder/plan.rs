//! A block of items for each workgroup, or chunks for workers whose accumulators lie in memory.

use super::cpu::CpuPlan;
use crate::Result;
use crate::error::{refuse, within};
use crate::pattern::{Planner, Work};
use crate::plan::{DEFAULT_INVOCATIONS, Dependence, Plan, Policy, Problem, TeamShape, Workgroup};
use crate::spec::{Accumulator, Backend, Join, Rung, Schedule, Setting};
use crate::text::{counted, grouped};

/// The items that an invocation takes on the rungs where it takes several.
const ROUNDS: u64 = 32;
const MOST_ROUNDS: u64 = 4096;
/// Each success makes all the others try again, so the time grows with the square of the items.
const MOST_SWAPPED: u64 = 1 << 14;
const MOST_WORKGROUPS: u64 = 1 << 24;
/// Padding follows every so many values.
pub const BANKS: u64 = 32;
/// The partials that an invocation joins in a later dispatch.
pub const PARTIALS_EACH: u64 = 16;

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuPlan {
    pub rung: Rung,
    pub problem: Problem,
    pub group: Workgroup,
    /// Items for each invocation.
    pub rounds: u64,
    pub stride: u64,
    pub is_padded: bool,
    /// WGSL's own atomic for the join, if it has one.
    pub atomic: Option<&'static str>,
}

pub fn plan(planner: &mut Planner) -> Result<Work> {
    if planner.operation.op.has_bins() {
        let op = planner.spec.op;
        refuse!("{op} counts in a whole array, so it takes neither a rung nor an accumulator");
    }
    match planner.spec.backend {
        Backend::Cpu => on_cpu(planner),
        Backend::Gpu => on_gpu(planner),
    }
}

fn on_cpu(planner: &mut Planner) -> Result<Work> {
    let (spec, length, bytes) = (planner.spec, planner.length, planner.operation.layout().bytes());
    let (op, is_shared) = (spec.op_name(), spec.accumulator == Accumulator::Atomic);
    if is_shared && bytes > size_of::<u64>() {
        refuse!("an atomic holds 8 bytes, and a value of {op} takes {bytes} here; use padded accumulators");
    }
    if !planner.commutes() && (is_shared || spec.schedule != Schedule::Static) {
        refuse!("{op} does not commute, so each worker needs a static block and an accumulator of its own");
    }
    let policy = Policy { join: Join::Worker, ..planner.policy() };
    let mut plan = policy.plan(length, planner.threads(1)?, planner.commutes(), true)?;
    planner.explain(&plan);
    planner.miscount(&mut plan)?;
    let grouping = if is_shared && plan.workers > 1 { Dependence::Timing } else { plan.dependence() };
    let depth = length.saturating_add(plan.workers as u64);
    Ok(Work::on_cpu(CpuPlan { plan, accumulator: spec.accumulator }, Plan::of_range(&plan), depth, grouping))
}

fn on_gpu(planner: &mut Planner) -> Result<Work> {
    let (spec, length, problem) = (planner.spec, planner.length, planner.problem()?);
    let (rung, limits) = (spec.rung, &planner.machine.device);
    if !problem.commutes && !matches!(rung, Rung::Divergent | Rung::BankConflicts) {
        let op = spec.op_name();
        refuse!(
            "the {rung} rung reorders the items, and {op} does not commute; the two interleaved trees do not"
        );
    }
    limits.bind_whole("a rung's input", (length + 1) * problem.item_bytes)?;
    let is_padded = spec.padding && spec.uses(Setting::Padding);
    let padded_bytes =
        problem.padded_bytes + if is_padded { problem.padded_bytes.div_ceil(BANKS) } else { 0 };
    let shape = TeamShape { team_size: spec.team_size, ..TeamShape::new(0) };
    let sizes = 2..=DEFAULT_INVOCATIONS;
    let group =
        Workgroup::new(&shape, sizes, &Problem { padded_bytes, ..problem }, limits, &mut planner.notes)?;
    if rung == Rung::Shuffles && group.cluster == 1 {
        planner.notes.push("This run has no subgroups, so its whole tree is in workgroup memory.".to_owned());
    }
    let (invocations, mut rounds, mut stride) = (group.invocations(), 1, 1);
    if rung.is_coarse() {
        let asked = spec.chunk.map_or(Ok(ROUNDS * invocations), |chunk| Setting::Chunk.check(chunk))?;
        let most = MOST_ROUNDS.min(limits.loop_budget() / (problem.item_rounds + 2));
        stride = Setting::Stride.check(spec.stride)?;
        rounds = asked.div_ceil(invocations).min(most).next_multiple_of(stride);
        if spec.chunk != Some(rounds * invocations) {
            let (block, each) = (counted(rounds * invocations, "item"), grouped(rounds));
            planner.notes.push(format!("A workgroup takes {block}, which is {each} for each invocation."));
        }
    }
    let block = rounds * invocations;
    let why = "a partial is kept for each; use a larger team";
    let workgroups = within("the count of workgroups", length.div_ceil(block), 0..=MOST_WORKGROUPS, why)?;
    limits.bind_whole("the partials", 2 * (workgroups + 1) * problem.value_bytes)?;
    let atomic = if rung == Rung::Atomic { atomic_for(planner)? } else { None };
    planner.aim(workgroups, block, length)?;
    let (depth, grouping) = match rung {
        Rung::Atomic => (length, Dependence::Timing),
        _ => {
            let later = u64::from(workgroups.max(1).ilog(PARTIALS_EACH * invocations)) + 1;
            (
                rounds + later * PARTIALS_EACH + (later + 1) * u64::from(invocations.ilog2()),
                Dependence::Device,
            )
        }
    };
    let (team_size, chunk, chunks) = (Some(group.team_size), Some(block), Some(workgroups));
    let summary = Plan { team_size, chunk, chunks, workgroups: chunks, ..Plan::default() };
    Ok(Work::on_gpu(
        GpuPlan { rung, problem, group, rounds, stride, is_padded, atomic },
        summary,
        depth,
        grouping,
    ))
}

/// None where the kernel must compare and swap.
fn atomic_for(planner: &mut Planner) -> Result<Option<&'static str>> {
    let (operation, op) = (planner.operation, planner.spec.op_name());
    let (bytes, element) = (operation.layout().bytes(), operation.element);
    if bytes > size_of::<u32>() {
        refuse!(
            "WGSL's atomics hold 4 bytes, and a value of {op} on {element} takes {bytes}; try a sum of u32"
        );
    }
    // A minimum or maximum is held as an unsigned key, whatever its type.
    let atomic = match operation
        .op
        .definition()
        .openmp
        .filter(|_| operation.own.is_none() && !operation.rounds())
    {
        Some("+") => "atomicAdd",
        Some("min") => "atomicMin",
        Some("max") => "atomicMax",
        Some("&" | "&&") => "atomicAnd",
        Some("|" | "||") => "atomicOr",
        Some("^") => "atomicXor",
        _ => {
            let why =
                "WGSL has no atomic for this join, so each item must compare and swap; a sum of u32 need not";
            within("the length", planner.length, 0..=MOST_SWAPPED, why)?;
            planner
                .notes
                .push(format!("WGSL has no atomic for {op} on {element}, so each item compares and swaps."));
            return Ok(None);
        }
    };
    Ok(Some(atomic))
}
