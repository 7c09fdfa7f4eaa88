//! Workgroups, pieces and dispatches, within a device's limits.

use std::ops::Range;

use super::scan::SCAN_LANES;
use super::{Arrangement, Circuit, Constants, Pyramid, Space, TeamShape};
use crate::error::{refuse, within};
use crate::spec::{Algorithm, Ending};
use crate::text::{bytes, grouped};
use crate::{Error, Result};

/// The default cap on a reduction's workgroups; `docs/performance.md` has the measurement.
const WORKGROUP_CAP: u64 = 512;
const MAX_WORKGROUP_CAP: u64 = 16_384;
const DEFAULT_INVOCATIONS: u64 = 256;
/// Loads of 16 bytes that each invocation of the single-pass scan keeps in registers.
const SCAN_ROUNDS: u64 = 8;
const MAX_SCAN_ROUNDS: u64 = 32;
/// lavapipe silently ends an invocation's loops after 65,535 iterations in all. Planning for a
/// quarter of that leaves room for the trees and the ending.
const SOFTWARE_LOOP_BUDGET: u64 = 16_384;
/// Keeps one dispatch short enough for a desktop's watchdog.
const HARDWARE_LOOP_BUDGET: u64 = 1 << 22;
/// The rounds of a workload that one invocation does on a software adapter. Its lanes take turns, so
/// their rounds add up against the one budget.
pub const SOFTWARE_ROUNDS: u64 = 2048;
const MOST_ITEM_ROUNDS: u64 = 1 << 20;
/// Iterations that a league rank may cost besides its items.
const RANK_OVERHEAD: u64 = 32;
const MAX_WAVES: usize = 1024;
/// Workgroup memory for the kernels' own flags and counters.
const RESERVED_WORKGROUP_BYTES: u64 = 256;
/// Pieces are multiples of this many items, which aligns their bindings and their packs.
const PIECE_ALIGNMENT: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeviceLimits {
    pub invocations: u64,
    pub workgroup_bytes: u64,
    pub binding_bytes: u64,
    /// Invocations that are sure to share a subgroup; 1 without subgroups.
    pub cluster: u64,
    pub int64: bool,
    pub float64: bool,
    pub software: bool,
}

impl DeviceLimits {
    /// What WebGPU promises of every device.
    pub const PORTABLE: Self = Self {
        invocations: 256,
        workgroup_bytes: 16 << 10,
        binding_bytes: 128 << 20,
        cluster: 1,
        int64: false,
        float64: false,
        software: false,
    };

    /// The loop iterations to allow for an item, when the dearest has `rounds` of workload.
    pub fn rounds_to_plan_for(&self, rounds: u64, notes: &mut Vec<String>) -> Result<u64> {
        if self.software && rounds > 0 {
            let most = grouped(SOFTWARE_ROUNDS);
            notes.push(format!(
                "A software adapter cuts long loops short, so an invocation pays at most {most} rounds."
            ));
            return Ok(0);
        }
        within("the cost of the dearest item", rounds, 0..=MOST_ITEM_ROUNDS, "rounds in one GPU invocation")
    }

    /// The most items in one binding, as a multiple of `unit`.
    fn piece(&self, item_bytes: u64, unit: u64) -> u64 {
        // Below 2^31, so that a kernel's 32-bit positions cannot wrap.
        let fitting = (self.binding_bytes / item_bytes.max(1)).min(1 << 30);
        let step = unit << PIECE_ALIGNMENT.ilog2().saturating_sub(unit.trailing_zeros());
        (fitting / step).max(1) * step
    }
}

/// What a plan needs to know of the data and the reducer.
#[derive(Clone, Copy, Debug)]
pub struct Cargo {
    pub length: u64,
    /// Zero for a body that reads its own buffers.
    pub item_bytes: u64,
    pub value_bytes: u64,
    /// Array values go through workgroup memory rather than shuffles.
    pub is_array: bool,
    pub commutes: bool,
    /// Loop iterations that the dearest item's workload takes.
    pub item_rounds: u64,
}

impl Cargo {
    /// Items in one load of at least 16 bytes.
    pub fn pack(&self) -> u64 {
        (16 / self.item_bytes.max(4)).max(1)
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
    fn new(
        shape: &TeamShape,
        least_team: u64,
        cargo: &Cargo,
        limits: &DeviceLimits,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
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
        let memory = |team: u64| (team * vector_length + 2) * cargo.value_bytes + RESERVED_WORKGROUP_BYTES;
        let fits = |team| memory(team).saturating_add(shape.scratch[0].bytes(team)) <= limits.workgroup_bytes;
        let most_team = limits.invocations / vector_length;
        let team_size = match shape.team_size {
            Some(asked) => rounded("the team size", asked, least_team, most_team)?,
            None => {
                let mut team =
                    (DEFAULT_INVOCATIONS / vector_length).min(1 << most_team.ilog2()).max(least_team);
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
        let cluster = if cargo.is_array { 1 } else { limits.cluster.min(team_size * vector_length) };
        Ok(Self { team_size, vector_length, cluster })
    }

    /// A network's cells lie in workgroup memory.
    pub fn for_network(circuit: &Circuit, cargo: &Cargo, limits: &DeviceLimits) -> Result<Self> {
        let cells = (limits.workgroup_bytes / cargo.value_bytes).saturating_sub(1);
        within(
            "the network's width",
            circuit.lanes.into(),
            0..=cells,
            "values in the device's workgroup memory",
        )?;
        let waves = circuit.steps.iter().map(|step| step.waves().count() as u64).sum();
        within("the count of barriers", waves, 0..=SOFTWARE_LOOP_BUDGET / 4, "one workgroup's loop")?;
        let team_size = u64::from(circuit.lanes).next_power_of_two().clamp(SCAN_LANES, DEFAULT_INVOCATIONS);
        Ok(Self { team_size: team_size.min(limits.invocations), vector_length: 1, cluster: 1 })
    }

    pub fn invocations(&self) -> u64 {
        self.team_size * self.vector_length
    }
}

/// One dispatch of a reduction. Its rows are clipped to `items`, which lie in one piece.
#[derive(Clone, Debug)]
pub struct Wave {
    pub ranks: Range<u64>,
    pub items: Range<u64>,
    pub workgroups: u64,
}

impl Wave {
    /// League ranks for each workgroup.
    pub fn trips(&self) -> u64 {
        (self.ranks.end - self.ranks.start).div_ceil(self.workgroups)
    }
}

/// A GPU reduction. A range reduction is one too, with a row for each chunk.
#[derive(Clone, Debug)]
pub struct LeaguePlan {
    pub cargo: Cargo,
    pub group: Workgroup,
    pub league: u64,
    pub row: u64,
    pub workgroups: u64,
    pub scratch_bytes: [u64; 2],
    pub ending: Ending,
    pub withhold: bool,
    pub piece: u64,
    pub waves: Vec<Wave>,
}

pub fn workgroup_cap(asked: Option<u64>) -> Result<u64> {
    let why = "one workgroup joins all the partials";
    within("the workgroup cap", asked.unwrap_or(WORKGROUP_CAP), 1..=MAX_WORKGROUP_CAP, why)
}

/// The automatic chunk of a range reduction: one for each workgroup, in whole rounds of loads.
pub fn automatic_share(cargo: &Cargo, cap: u64) -> u64 {
    let round = DEFAULT_INVOCATIONS * cargo.pack();
    cargo.length.div_ceil(cap).div_ceil(round).max(1).saturating_mul(round)
}

impl LeaguePlan {
    pub fn new(
        shape: &TeamShape,
        (row, cap): (u64, u64),
        cargo: Cargo,
        limits: &DeviceLimits,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let league = within("the league", shape.league, 0..=u32::MAX.into(), "WGSL counts in 32 bits")?;
        let group = Workgroup::new(shape, 2, &cargo, limits, notes)?;
        let scratch_bytes = shape.scratch.map(|request| request.bytes(group.team_size));
        let why = "bytes in one of the device's bindings";
        within("level-1 scratch", scratch_bytes[1], 0..=limits.binding_bytes, why)?;
        let cap = cap.min(limits.binding_bytes / scratch_bytes[1].next_multiple_of(4).max(1)).max(1);
        let halved = (0..=32).map(|halvings| league.div_ceil(1 << halvings));
        let workgroups = halved.filter(|count| *count <= cap).max().unwrap_or(1);
        if workgroups < league {
            let (league, workgroups, cap) = (grouped(league), grouped(workgroups), grouped(cap));
            notes.push(format!(
                "{league} rows were halved to {workgroups} workgroups, to fit the cap of {cap}."
            ));
        }
        let piece = limits.piece(cargo.item_bytes, 1);
        let (ending, withhold, waves) = (Ending::default(), false, Vec::new());
        let mut plan =
            Self { cargo, group, league, row, workgroups, scratch_bytes, ending, withhold, piece, waves };
        plan.waves = plan.cut_into_waves(limits)?;
        if plan.waves.len() > 1 {
            notes.push(format!(
                "It takes {} dispatches, to stay within the device's limits.",
                plan.waves.len()
            ));
        }
        Ok(plan)
    }

    fn cut_into_waves(&self, limits: &DeviceLimits) -> Result<Vec<Wave>> {
        let budget = if limits.software { SOFTWARE_LOOP_BUDGET } else { HARDWARE_LOOP_BUDGET };
        let (length, invocations) = (self.cargo.length, self.group.invocations());
        let per_item = self.cargo.item_rounds + 2;
        let longest_row = budget / per_item * invocations;
        let window = if self.row > longest_row { longest_row } else { self.piece };
        // Staging shares in scratch makes one invocation loop over the whole team.
        let staged = if self.scratch_bytes == [0, 0] { 0 } else { invocations };
        let per_rank = self.row.min(window).div_ceil(invocations) * per_item + RANK_OVERHEAD + staged;
        let most_ranks = (budget / per_rank).max(1) * self.workgroups;

        let (mut rank, mut item, mut partials, mut waves) = (0, 0u64, 0, Vec::new());
        while rank < self.league {
            let rank_limit = self.league.min(rank + most_ranks);
            let piece_end = (item / self.piece + 1) * self.piece;
            let end = rank_limit.saturating_mul(self.row).min(length).min(piece_end).min(item + window);
            let end_rank = if end == length { rank_limit } else { end.div_ceil(self.row) };
            let workgroups = self.workgroups.min(end_rank - rank);
            waves.push(Wave { ranks: rank..end_rank, items: item..end, workgroups });
            (rank, item) = (if end == length { end_rank } else { end / self.row }, end);
            partials += workgroups;
            if waves.len() > MAX_WAVES || partials / invocations > budget {
                return Err(Error::Unsupported(format!(
                    "this adapter would need too many dispatches for {} rows with workgroups of \
                     {invocations}; use larger teams, fewer rows or less data",
                    grouped(self.league)
                )));
            }
        }
        Ok(waves)
    }

    pub fn partials(&self) -> u64 {
        self.waves.iter().map(|wave| wave.workgroups).sum()
    }

    /// What each workgroup of `wave` folds: every G-th row, or a block if order matters.
    pub fn space(&self, wave: &Wave) -> Space {
        let origin = wave.ranks.start.saturating_mul(self.row);
        let arrangement = if self.cargo.commutes && wave.trips() > 1 {
            Arrangement::Dealt { origin, size: self.row }
        } else {
            Arrangement::Blocks { origin, size: self.row.saturating_mul(wave.trips()) }
        };
        Space { noun: "workgroup".to_owned(), count: wave.workgroups, items: wave.items.clone(), arrangement }
    }

    pub fn depth(&self) -> u64 {
        let invocations = self.group.invocations();
        let trips = self.waves.iter().map(Wave::trips).max().unwrap_or(0);
        let staged = if self.scratch_bytes == [0, 0] { 0 } else { invocations };
        let per_row = self.row.div_ceil(invocations) + self.cargo.pack() + 2;
        trips * per_row + staged + self.partials().div_ceil(invocations) + 3 * u64::from(invocations.ilog2())
    }
}

#[derive(Clone, Debug)]
pub struct GpuScanPlan {
    pub cargo: Cargo,
    pub group: Workgroup,
    pub piece: u64,
    pub exclusive: bool,
    pub in_place: bool,
    pub method: ScanMethod,
}

#[derive(Clone, Debug)]
pub enum ScanMethod {
    Hierarchical(Pyramid),
    /// Each invocation loads `rounds` packs, which makes a tile of `tile` items.
    SinglePass {
        rounds: u64,
        tile: u64,
        withhold: bool,
    },
}

/// What a user may choose about a GPU scan.
#[derive(Clone, Copy, Debug)]
pub struct ScanShape {
    pub algorithm: Algorithm,
    pub team_size: Option<u64>,
    pub tile: Option<u64>,
    pub constants: Constants,
    pub exclusive: bool,
    pub in_place: bool,
    pub withhold: bool,
}

impl GpuScanPlan {
    pub fn new(
        shape: &ScanShape,
        cargo: Cargo,
        limits: &DeviceLimits,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let team = TeamShape { team_size: shape.team_size, ..TeamShape::new(0) };
        let group = Workgroup::new(&team, SCAN_LANES, &cargo, limits, notes)?;
        let (method, unit, side_entries) = match shape.algorithm {
            Algorithm::HierarchicalScan => {
                let pyramid = Pyramid::new(cargo.length, shape.constants)?;
                let unit = pyramid.levels[0].per_thread * (group.invocations() / SCAN_LANES);
                let above = pyramid.levels.get(1).map_or(0, |level| level.entries);
                (ScanMethod::Hierarchical(pyramid), unit, above)
            }
            Algorithm::SinglePassScan if shape.in_place => {
                refuse!("on the GPU the single-pass scan cannot run in place: its fallback rereads the input")
            }
            Algorithm::SinglePassScan => {
                let round = group.invocations() * cargo.pack();
                // Values wider than their items take more registers.
                let automatic = (SCAN_ROUNDS * 16 / (cargo.pack() * cargo.value_bytes)).max(1);
                let rounds = shape.tile.map_or(automatic, |tile| (tile / round).clamp(1, MAX_SCAN_ROUNDS));
                let tile = rounds * round;
                if shape.tile != Some(tile) {
                    let (tile, round) = (grouped(tile), grouped(round));
                    notes.push(format!(
                        "A tile is {tile} items: {rounds} × the {round} that a workgroup loads at once."
                    ));
                }
                let method = ScanMethod::SinglePass { rounds, tile, withhold: shape.withhold };
                (method, tile, 2 * cargo.length.div_ceil(tile))
            }
            other => refuse!("{other} is not a scan that the GPU runs"),
        };
        let side_bytes = side_entries.saturating_mul(cargo.value_bytes);
        if side_bytes > limits.binding_bytes {
            return Err(Error::Unsupported(format!(
                "the scan's totals take {}, and one of the device's bindings holds {}; give each thread or tile more items",
                bytes(side_bytes),
                bytes(limits.binding_bytes)
            )));
        }
        let piece = limits.piece(cargo.item_bytes.max(cargo.value_bytes), unit);
        if cargo.length > piece {
            notes.push(format!(
                "The data goes through in {} pieces, one for each binding.",
                cargo.length.div_ceil(piece)
            ));
        }
        Ok(Self { cargo, group, piece, exclusive: shape.exclusive, in_place: shape.in_place, method })
    }

    pub fn depth(&self) -> u64 {
        match &self.method {
            ScanMethod::Hierarchical(pyramid) => 2 * pyramid.down_depth(),
            ScanMethod::SinglePass { rounds, tile, .. } => {
                let within_tile =
                    rounds + self.cargo.pack() + u64::from(self.group.invocations().ilog2()) + 4;
                within_tile + self.cargo.length.div_ceil(*tile)
            }
        }
    }
}
