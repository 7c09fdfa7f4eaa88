//! What to sweep when the user does not say.

use super::{Axis, Choice, Setting};
use crate::host;
use crate::named::Named;
use crate::plan::Plan;
use crate::spec::{Algorithm, Backend, Clock, Join, Order, RunSpec, Schedule};

/// Kokkos's limit on a GPU, so that a suggested tile can be pasted anywhere.
const MOST_TILE_POINTS: u64 = 1024;
const MOST_VALUES: u32 = 7;
/// Smaller chunks would make a cell take far longer than the run that is being tuned.
const MOST_CHUNKS: u64 = 1 << 18;
const MOST_SIMULATED_THREADS: u64 = 64;

/// Powers of two from `least` to `most`, spaced so that there are few.
fn powers(least: u64, most: u64) -> Vec<u64> {
    let (low, high) = (least.max(1).ilog2(), most.max(least).max(1).ilog2());
    let step = (high - low).div_ceil(MOST_VALUES - 1).max(1);
    (low..=high).step_by(step as usize).map(|power| 1 << power).collect()
}

fn chunks(spec: &RunSpec, plan: &Plan) -> Vec<u64> {
    let gpu = spec.backend == Backend::Gpu;
    let units = match spec.algorithm {
        Algorithm::TeamReduce => plan.league,
        Algorithm::MdrangeReduce => plan.tiles,
        Algorithm::HierarchicalScan => plan.levels.iter().flatten().next().map(|level| level.threads),
        _ => None,
    };
    let units = units.unwrap_or(plan.length);
    match spec.algorithm {
        Algorithm::SinglePassScan if gpu => powers(1 << 10, 1 << 14),
        Algorithm::SinglePassScan => powers(units.min(1 << 8), units.min(1 << 20)),
        _ if gpu => powers((units >> 14).max(1 << 8), units >> 4),
        _ => powers(units / MOST_CHUNKS, units / plan.teams.or(plan.threads).unwrap_or(1).max(1)),
    }
}

/// Tiles that are square or long in the two fastest dimensions, and 1 in the others.
fn tiles(spec: &RunSpec, plan: &Plan) -> Vec<Choice> {
    let tile = |(slow, fast): (u64, u64)| {
        let mut sides = vec![1; plan.extents.len().saturating_sub(2)];
        sides.extend([slow, fast]);
        if spec.point_order == Order::FirstFastest {
            sides.reverse();
        }
        sides.iter_mut().zip(&plan.extents).for_each(|(side, extent)| *side = (*extent).clamp(1, *side));
        Choice::Shape(sides)
    };
    let largest = [32, 16, 4, 1].map(|slow| (slow, MOST_TILE_POINTS / slow));
    [(4, 4), (8, 8), (16, 16), (4, 64)].into_iter().chain(largest).map(tile).collect()
}

impl Setting {
    /// Values worth trying for `spec`, whose plan is `plan`.
    pub fn suggested(self, spec: &RunSpec, plan: &Plan) -> Axis {
        let counts = |counts: Vec<u64>| counts.into_iter().map(Choice::Count).collect::<Vec<_>>();
        let and_auto = |values: Vec<Choice>| [values, vec![Choice::Auto]].concat();
        let (gpu, simulated) = (spec.backend == Backend::Gpu, spec.clock == Clock::Simulated);
        let cores = host::cores() as u64;
        let values = match self {
            Self::Schedule => {
                let possible = Schedule::ALL.iter().filter(|each| !simulated || **each != Schedule::Rayon);
                possible.copied().map(Choice::Schedule).collect()
            }
            Self::Chunk => and_auto(counts(chunks(spec, plan))),
            Self::Threads if simulated => counts(powers(1, MOST_SIMULATED_THREADS)),
            Self::Threads => counts([powers(1, cores), vec![cores]].concat()),
            Self::TeamSize if gpu => {
                let lanes = if Self::VectorLength.applies_to(spec) { spec.vector_length.max(1) } else { 1 };
                counts(powers(32 / lanes, if spec.portable { 256 } else { 1024 } / lanes))
            }
            Self::TeamSize => counts(powers(1, plan.threads.unwrap_or(cores).min(64))),
            Self::VectorLength => counts(powers(1, 32)),
            Self::League => counts(powers(plan.length >> 14, plan.length >> 5)),
            Self::Tile => and_auto(tiles(spec, plan)),
            Self::PerThread => counts(powers(32, 2048)),
            Self::PerThreadSmall => counts(powers(8, 256)),
            Self::SmallLevel => counts(powers(1 << 8, 1 << 16)),
            Self::FinalEntries => counts(powers(16, 1024)),
            Self::WorkgroupCap => and_auto(counts(powers(64, 4096))),
            Self::Join => vec![Choice::Join(Join::Auto), Choice::Join(Join::Ordered)],
            Self::Length => counts(powers(1 << 10, 1 << 22)),
            Self::Backend => {
                let possible = Backend::ALL.iter().filter(|backend| spec.algorithm.runs_on(**backend));
                possible.copied().map(Choice::Backend).collect()
            }
        };
        Axis::new(self, values)
    }
}

impl Axis {
    /// The one or two axes that matter most to `spec`.
    pub fn defaults(spec: &RunSpec, plan: &Plan) -> Vec<Self> {
        use Setting::{Chunk, PerThread, PerThreadSmall, Schedule, TeamSize, Threads, Tile, WorkgroupCap};
        let wanted: &[Setting] = match (spec.algorithm, spec.backend) {
            (Algorithm::RangeReduce, Backend::Cpu) => &[Schedule, Chunk],
            (Algorithm::RangeReduce, Backend::Gpu) => &[TeamSize, WorkgroupCap],
            (Algorithm::MdrangeReduce, _) => &[Schedule, Tile],
            (Algorithm::TeamReduce, Backend::Cpu) => &[TeamSize, Chunk],
            (Algorithm::HierarchicalScan, _) => &[PerThread, PerThreadSmall],
            (_, Backend::Cpu) => &[Threads, Chunk],
            (_, Backend::Gpu) => &[TeamSize],
        };
        let useful = wanted.iter().filter(|setting| setting.applies_to(spec));
        useful.map(|setting| setting.suggested(spec, plan)).collect()
    }
}
