//! A device's limits, and the workgroups and pieces that fit them.

use super::TeamShape;
use crate::error::within;
use crate::op::ElementType;
use crate::text::grouped;
use crate::{Error, Result};

pub const DEFAULT_INVOCATIONS: u64 = 256;
/// lavapipe silently ends an invocation's loops after 65,535 iterations in all. Planning for a
/// quarter of that leaves room for the trees and the ending.
pub const SOFTWARE_LOOP_BUDGET: u64 = 16_384;
/// Keeps one dispatch short enough for a desktop's watchdog.
const HARDWARE_LOOP_BUDGET: u64 = 1 << 22;
/// The rounds of a workload that one invocation does on a software adapter. Its lanes take turns, so
/// their rounds add up against the one budget.
pub const SOFTWARE_ROUNDS: u64 = 2048;
const MOST_ITEM_ROUNDS: u64 = 1 << 20;
/// Workgroup memory for the kernels' own flags and counters.
const RESERVED_WORKGROUP_BYTES: u64 = 256;
/// Pieces are multiples of this many items, which aligns their bindings and their packs.
const PIECE_ALIGNMENT: u64 = 256;

pub struct Machine {
    pub cores: usize,
    pub device: DeviceLimits,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeviceLimits {
    pub invocations: u64,
    pub workgroup_bytes: u64,
    pub binding_bytes: u64,
    /// Invocations that are sure to share a subgroup; 1 without subgroups.
    pub cluster: u64,
    /// The widest that a subgroup may be.
    pub widest_subgroup: u64,
    /// None where it was not measured.
    pub residency: Option<Residency>,
    pub int64: bool,
    pub float64: bool,
    pub software: bool,
}

/// The most that a device holds at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Residency {
    pub workgroups: u64,
    pub invocations: u64,
}

impl Residency {
    /// How many workgroups of this size that is.
    pub fn of(self, invocations: u64) -> u64 {
        self.workgroups.min(self.invocations / invocations.max(1)).max(1)
    }
}

impl DeviceLimits {
    /// What WebGPU promises of every device.
    pub const PORTABLE: Self = Self {
        invocations: 256,
        workgroup_bytes: 16 << 10,
        binding_bytes: 128 << 20,
        cluster: 1,
        widest_subgroup: 1,
        residency: None,
        int64: false,
        float64: false,
        software: false,
    };

    #[cfg(feature = "gpu")]
    pub fn with_subgroups(self, widths: std::ops::RangeInclusive<u64>) -> Self {
        /// A ballot's first word covers it.
        const WIDEST_CLUSTER: u64 = 32;
        Self { cluster: (*widths.start()).clamp(1, WIDEST_CLUSTER), widest_subgroup: *widths.end(), ..self }
    }

    /// The loop iterations to allow for an item, when the costliest has `rounds` of workload.
    pub fn rounds_to_plan_for(&self, rounds: u64, notes: &mut Vec<String>) -> Result<u64> {
        if self.software && rounds > 0 {
            let most = grouped(SOFTWARE_ROUNDS);
            notes.push(format!(
                "A software adapter cuts long loops short, so an invocation pays at most {most} rounds."
            ));
            return Ok(0);
        }
        within("the highest cost of an item", rounds, 0..=MOST_ITEM_ROUNDS, "rounds in one GPU invocation")
    }

    /// The loop iterations that one invocation may spend on a dispatch.
    pub fn loop_budget(&self) -> u64 {
        if self.software { SOFTWARE_LOOP_BUDGET } else { HARDWARE_LOOP_BUDGET }
    }

    /// The kernels move every value as words, so `f64` needs 64-bit integers too.
    pub fn require(&self, element: ElementType) -> Result<()> {
        let missing = match element {
            ElementType::F64 if !self.float64 => "SHADER_F64",
            _ if element.bytes() == 8 && !self.int64 => "SHADER_INT64",
            _ => return Ok(()),
        };
        Err(Error::Unsupported(format!("{element} needs the GPU feature {missing}, which this device lacks")))
    }

    /// Refuses an array that cannot go through in pieces, and is too large for one binding.
    pub fn bind_whole(&self, what: &str, size: u64) -> Result<()> {
        let most = self.binding_bytes.min(1 << 32);
        if size <= most {
            return Ok(());
        }
        let (size, most) = (crate::text::bytes(size), crate::text::bytes(most));
        Err(Error::Unsupported(format!(
            "{what} must fit in one of the device's bindings, of {most}, but would take {size}; use the CPU"
        )))
    }

    /// The most items in one binding, as a multiple of `unit`.
    pub fn piece(&self, item_bytes: u64, unit: u64) -> u64 {
        // Below 2^31, so that a kernel's 32-bit positions cannot wrap.
        let fitting = (self.binding_bytes / item_bytes.max(1)).min(1 << 30);
        let step = unit << PIECE_ALIGNMENT.ilog2().saturating_sub(unit.trailing_zeros());
        (fitting / step).max(1) * step
    }
}

/// What a plan needs to know of the data and the reducer.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    pub length: u64,
    /// Zero for a body that reads its own buffers.
    pub item_bytes: u64,
    pub value_bytes: u64,
    /// What a scan writes for an item: its value, less any flags.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub output_bytes: u64,
    /// What a value takes in workgroup memory, where it may have padding.
    pub padded_bytes: u64,
    /// Array values go through workgroup memory rather than shuffles.
    pub is_array: bool,
    pub commutes: bool,
    /// A workgroup counts a histogram with atomics, so its invocations hold no values.
    pub shares_counts: bool,
    /// Whether several small items share a load.
    pub is_packed: bool,
    /// Loop iterations that the costliest item's workload takes.
    pub item_rounds: u64,
}

impl Problem {
    /// Items in one load, which has at least 16 bytes if they are packed.
    pub fn pack(&self) -> u64 {
        if self.is_packed { (16 / self.item_bytes.max(4)).max(1) } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Workgroup {
    pub team_size: u64,
    pub vector_length: u64,
    /// Invocations that exchange values by shuffles.
    pub cluster: u64,
}

impl Workgroup {
    /// `sizes` runs from the least team to the most invocations that an automatic one takes.
    pub fn new(
        shape: &TeamShape,
        sizes: std::ops::RangeInclusive<u64>,
        problem: &Problem,
        limits: &DeviceLimits,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (least_team, automatic) = sizes.into_inner();
        let why = "the device's invocations in a workgroup, which is team size × vector length";
        let mut rounded = |what: &'static str, asked: u64, least: u64, most: u64| {
            let size = (1 << within(what, asked, 1..=most, why)?.ilog2()).max(least);
            if size != asked {
                let what = what.trim_start_matches("the ");
                notes.push(format!("The {what} {asked} became {size}: a power of two, at least {least}."));
            }
            Ok::<_, Error>(size)
        };
        let vector_length = rounded("the vector length", shape.vector_length, 1, limits.invocations / 2)?;
        // One value for each invocation, and two more for carries.
        let memory = |team: u64| (team * vector_length + 2) * problem.padded_bytes + RESERVED_WORKGROUP_BYTES;
        let fits = |team| memory(team).saturating_add(shape.scratch[0].bytes(team)) <= limits.workgroup_bytes;
        let most_team = limits.invocations / vector_length;
        let team_size = match shape.team_size {
            Some(asked) => rounded("the team size", asked, least_team, most_team)?,
            None => {
                let mut team = (automatic / vector_length).min(1 << most_team.ilog2()).max(least_team);
                while team > least_team && !fits(team) {
                    team /= 2;
                }
                notes.push(format!("The automatic team size is {team}."));
                team
            }
        };
        let why = "bytes of the device's workgroup memory; a smaller team needs less";
        within("the space for a team's values", memory(team_size), 0..=limits.workgroup_bytes, why)?;
        let why = "bytes of the device's workgroup memory that the reduction leaves free";
        let free = limits.workgroup_bytes - memory(team_size);
        within("level-0 scratch", shape.scratch[0].bytes(team_size), 0..=free, why)?;
        // A workgroup that may not fill a subgroup has inactive lanes, which a shuffle must not read.
        let cluster = if problem.is_array || team_size * vector_length < limits.widest_subgroup {
            1
        } else {
            limits.cluster
        };
        Ok(Self { team_size, vector_length, cluster })
    }

    pub fn invocations(&self) -> u64 {
        self.team_size * self.vector_length
    }
}
