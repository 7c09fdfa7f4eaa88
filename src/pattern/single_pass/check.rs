//! How far apart the single-pass scan's neighbouring outputs can round.

use crate::plan::Plan;
use crate::verify::Seams;

/// A tile is read twice, and two tiles may look back along different chains of prefixes.
pub fn seams(plan: &Plan) -> Seams {
    let tile = plan.chunk.unwrap_or(plan.length).min(plan.length);
    Seams::always(2 * (tile + plan.tiles.unwrap_or(0)) + 8)
}
