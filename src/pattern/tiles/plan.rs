//! A grid in tiles, which are then shared out as a range.

use crate::Result;
use crate::error::refuse;
use crate::pattern::range::Reduction;
use crate::pattern::{Planner, Work};
use crate::plan::{Plan, Policy, Space, Tiling};
use crate::spec::RunSpec;
use crate::text::{grouped, shape};

pub fn on_cpu(planner: &mut Planner) -> Result<Work> {
    let (spec, threads) = (planner.spec, planner.threads(1)?);
    let tiling = tiling(spec, planner.length)?;
    let extents = shape(&tiling.extents);
    if tiling.points() != planner.length {
        let (points, length) = (grouped(tiling.points()), grouped(planner.length));
        refuse!("the extents {extents} hold {points} items, but the data has {length}");
    }
    if !spec.commutes() && !tiling.keeps_order() {
        refuse!(
            "{} does not commute, and these tiles reorder the items; use tiles of whole rows",
            spec.op_name()
        );
    }
    if spec.extents.is_empty() {
        planner.notes.push(format!("The automatic extents are {extents}."));
    }
    if spec.tile.is_empty() {
        planner.notes.push(format!("The automatic tile is {}.", shape(&tiling.tile)));
    }
    let policy = Policy { chunk: spec.chunk.or(Some(1)), ..planner.policy() };
    let mut plan = policy.plan(tiling.tiles(), threads, planner.commutes(), true)?;
    planner.explain_join(&plan);
    planner.miscount(&mut plan)?;
    let in_claim = tiling.sides().product::<u64>().saturating_mul(plan.longest_chunk());
    let depth = in_claim.saturating_add(plan.join_depth());
    let engine = Reduction { plan, space: Space::tiles(&tiling) };
    Ok(Work::on_cpu(engine, Plan::of_tiles(&tiling, &plan), depth, plan.dependence()))
}

pub fn tiling(spec: &RunSpec, length: u64) -> Result<Tiling> {
    Tiling {
        lower: spec.lower_bounds.clone(),
        extents: if spec.extents.is_empty() { near_square(length) } else { spec.extents.clone() },
        tile: spec.tile.clone(),
        tile_order: spec.tile_order,
        point_order: spec.point_order,
    }
    .completed()
}

/// Two extents, as near to equal as `points` divides.
fn near_square(points: u64) -> Vec<u64> {
    // Bounds the search for lengths that only a plan would see.
    let start = points.isqrt().min(1 << 20);
    let rows = (1..=start).rev().find(|rows| points.is_multiple_of(*rows)).unwrap_or(1);
    vec![rows, points / rows]
}
