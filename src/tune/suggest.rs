//! What to sweep when the user does not say.

use std::ops::RangeInclusive;

use super::Axis;
use crate::host;
use crate::named::Named;
use crate::plan::Plan;
use crate::spec::{Backend, Choice, CostScale, Join, Kind, Order, RunSpec, Schedule, Setting, Tried};

/// Kokkos's limit on a GPU, so that a suggested tile can be pasted anywhere.
const MOST_TILE_POINTS: u64 = 1024;
const MOST_VALUES: u32 = 7;
const MOST_SIMULATED_THREADS: u64 = 64;

/// Powers of two from `least` to `most`, spaced so that there are few.
fn powers(range: RangeInclusive<u64>) -> Vec<Choice> {
    let (least, most) = range.into_inner();
    let (low, high) = (least.max(1).ilog2(), most.max(least).max(1).ilog2());
    let step = (high - low).div_ceil(MOST_VALUES - 1).max(1);
    (low..=high).step_by(step as usize).map(|power| Choice::Count(1 << power)).collect()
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
        let and_auto = |values: Vec<Choice>| [values, vec![Choice::Auto]].concat();
        let (gpu, simulated) = (spec.backend == Backend::Gpu, spec.is_simulated());
        let cores = host::cores() as u64;
        let values = match (self, &self.row().sweep) {
            (_, Some(Tried::Powers(range))) => powers(range.clone()),
            (Self::Schedule, _) => {
                // A sweep of costs is simulated too, and rayon's own choices cannot be.
                let is_real = !simulated && spec.cost_scale() == CostScale::Absent;
                let possible = Schedule::ALL.iter().filter(|each| is_real || **each != Schedule::Rayon);
                possible.copied().map(Choice::named).collect()
            }
            (Self::Chunk, _) => and_auto(powers(spec.family().chunks_to_try(spec, plan))),
            (Self::Threads, _) if simulated => powers(1..=MOST_SIMULATED_THREADS),
            (Self::Threads, _) => [powers(1..=cores), vec![Choice::Count(cores)]].concat(),
            (Self::TeamSize, _) if gpu => {
                let lanes = if spec.uses(Self::VectorLength) { spec.vector_length.max(1) } else { 1 };
                powers(32 / lanes..=if spec.portable { 256 } else { 1024 } / lanes)
            }
            (Self::TeamSize, _) => powers(1..=plan.threads.unwrap_or(cores).min(64)),
            (Self::League, _) => powers(plan.length >> 14..=plan.length >> 5),
            (Self::Tile, _) => and_auto(tiles(spec, plan)),
            (Self::WorkgroupCap, _) => and_auto(powers(64..=4096)),
            (Self::Join, _) => [Join::Auto, Join::Ordered].map(Choice::named).into(),
            (Self::Split | Self::Rung | Self::Accumulator, _)
                if let Kind::Name { entries, .. } = self.kind() =>
            {
                entries().into_iter().map(|entry| Choice::Name(entry.name)).collect()
            }
            (Self::Length, _) => powers(1 << 10..=1 << 22),
            (Self::Backend, _) => {
                let possible = Backend::ALL.iter().filter(|backend| spec.algorithm.runs_on(**backend));
                possible.copied().map(Choice::named).collect()
            }
            _ => vec![self.get(spec)],
        };
        Axis::new(self, values)
    }
}

impl Axis {
    /// The one or two axes that matter most to `spec`.
    #[cfg(feature = "cli")]
    pub fn defaults(spec: &RunSpec, plan: &Plan) -> Vec<Self> {
        let wanted = spec.family().axes(spec.backend);
        wanted.iter().map(|setting| setting.suggested(spec, plan)).collect()
    }
}
