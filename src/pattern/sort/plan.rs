//! A static block of keys for each thread, or for each workgroup.

use super::check::Sorted;
use super::cpu::CpuPlan;
use crate::Result;
use crate::error::{refuse, within};
use crate::host;
use crate::op::ElementType;
use crate::pattern::{Planner, Work};
use crate::plan::{Dependence, Plan, Policy, Problem, TeamShape, Workgroup};
use crate::spec::{Backend, Fault, Setting};
use crate::text::{bytes, grouped};

/// Few enough that their counts are a small part of the keys, and enough to end together.
const MOST_AUTOMATIC_BLOCKS: u64 = 4096;
/// The keys that an invocation holds, if workgroup memory has room.
const MOST_ROUNDS: u64 = 16;
/// A workgroup's bands each count the digits for themselves.
const AUTOMATIC_BANDS: u64 = 8;
/// With this much workgroup memory, twice as many bands that each hold half as many narrow keys are faster.
const ROOMY_BYTES: u64 = 48 << 10;
/// Without subgroups, a band is the bits of a word.
const EMULATED_BAND: u64 = 32;
/// More than an invocation's loops turn for one tile.
const TURNS_PER_TILE: u64 = 256;

/// What both engines are asked for.
#[derive(Clone, Copy)]
pub struct Digits {
    pub element: ElementType,
    pub bits: u32,
    pub argsort: bool,
    /// The fault: keys with the same digit are moved in reverse.
    pub is_unstable: bool,
}

impl Digits {
    pub fn passes(&self) -> u32 {
        (8 * self.element.bytes() as u32).div_ceil(self.bits)
    }
}

/// A *band* of invocations ranks its keys together. A workgroup takes its block a tile at a time.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuPlan {
    pub digits: Digits,
    pub problem: Problem,
    pub group: Workgroup,
    pub band: u64,
    /// Whether no subgroup can hold two bands.
    pub subgroup_is_band: bool,
    pub rounds: u64,
    pub block: u64,
}

pub fn plan(planner: &mut Planner) -> Result<Work> {
    let (spec, length, element) = (planner.spec, planner.length, planner.operation.element);
    within("the length", length, 0..=i32::MAX as u64, "a sort counts places in 31 bits")?;
    let bits = Setting::DigitBits.check(spec.digit_bits)? as u32;
    let digits =
        Digits { element, bits, argsort: spec.argsort, is_unstable: planner.has(Fault::UnstableScatter) };
    let work = match spec.backend {
        Backend::Gpu => on_gpu(digits, planner)?,
        Backend::Cpu => {
            let plan = Policy::chunked(spec.chunk).plan(length, planner.threads(1)?, true, true)?;
            planner.explain(&plan);
            let key = element.bytes() as u64;
            host::reserve("the sort's copies", length * if spec.argsort { 3 * key + 8 } else { 3 * key })?;
            Work::on_cpu(CpuPlan::new(plan, digits), Plan::of_range(&plan), 0, Dependence::Nothing)
        }
    };
    Ok(work.finished_by(Sorted { length, argsort: spec.argsort }))
}

fn on_gpu(digits: Digits, planner: &mut Planner) -> Result<Work> {
    let (spec, length, limits) = (planner.spec, planner.length, &planner.machine.device);
    let (key, radix) = (digits.element.bytes() as u64, 1 << digits.bits);
    limits.bind_whole("the keys", (length + 4) * key)?;
    let problem = Problem { value_bytes: 4, padded_bytes: 4, ..planner.problem()? };
    let is_roomy = limits.workgroup_bytes >= ROOMY_BYTES && key == 4 && !digits.argsort;
    let bands = if is_roomy { 2 * AUTOMATIC_BANDS } else { AUTOMATIC_BANDS };
    let automatic = if limits.cluster > 1 { bands * limits.cluster } else { 4 * EMULATED_BAND };
    let shape = TeamShape { team_size: spec.team_size, ..TeamShape::new(0) };
    let group = Workgroup::new(&shape, EMULATED_BAND..=automatic, &problem, limits, &mut planner.notes)?;
    let (band, tables) = if group.cluster > 1 { (group.cluster, 1) } else { (EMULATED_BAND, 2) };
    let invocations = group.invocations();
    let memory = |rounds: u64| {
        let staged = rounds * (key + if digits.argsort { 4 } else { 0 });
        4 * radix * (tables * invocations / band + 1) + invocations * (staged + 4) + 64
    };
    let fitting = (0..=MOST_ROUNDS.ilog2())
        .rev()
        .map(|power| 1 << power)
        .find(|rounds| memory(*rounds) <= limits.workgroup_bytes);
    let Some(rounds) = fitting else {
        let (needed, most) = (bytes(memory(1)), bytes(limits.workgroup_bytes));
        refuse!(
            "a team of {invocations} needs {needed} of workgroup memory to sort, and the device has {most}; use a smaller team or fewer digit bits"
        );
    };
    let tile = rounds * invocations;
    let asked = Setting::Chunk.check(spec.chunk.unwrap_or(length.div_ceil(MOST_AUTOMATIC_BLOCKS).max(1)))?;
    let block = asked.div_ceil(tile).min(limits.loop_budget() / TURNS_PER_TILE) * tile;
    if spec.chunk != Some(block) {
        let (block, tile) = (grouped(block), grouped(tile));
        planner.notes.push(format!("A workgroup's block is {block} keys, which it ranks {tile} at a time."));
    }
    let blocks = length.div_ceil(block);
    within(
        "the count of blocks",
        blocks,
        0..=limits.loop_budget().min(1 << 16),
        "one workgroup scans a digit's counts; use a larger chunk",
    )?;
    let summary = Plan {
        team_size: Some(group.team_size),
        chunk: Some(block),
        workgroups: Some(blocks),
        ..Plan::default()
    };
    let subgroup_is_band = limits.widest_subgroup == band;
    Ok(Work::on_gpu(
        GpuPlan { digits, problem, group, band, subgroup_is_band, rounds, block },
        summary,
        0,
        Dependence::Nothing,
    ))
}
