//! How far apart the single-pass scan's neighbouring outputs can round.

use crate::plan::Plan;
use crate::verify::{Seam, Seams};

/// A tile is read twice, and two tiles may look back along different chains of prefixes.
pub fn seams(plan: &Plan) -> Seams {
    let tile = plan.chunk.unwrap_or(plan.length).min(plan.length);
    let chains = 2 * plan.tiles.unwrap_or(0) + 8;
    // A workgroup that totals another's tile groups its items in its own way.
    let regrouped = if plan.workgroups.is_some() { 2 * tile } else { 0 };
    Seams::always(Seam { neighbours: chains + 2 * tile, carries: chains + regrouped })
}
