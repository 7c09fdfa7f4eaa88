//! How far apart the hierarchical scan's neighbouring outputs can round.

use crate::plan::{Plan, SCAN_LANES};
use crate::verify::{Seam, Seams};

/// On each level, one block is totalled on the way up and scanned on the way down.
pub fn seams(plan: &Plan) -> Seams {
    let blocks = plan.levels.iter().flatten().map(|level| level.per_thread).chain(plan.final_entries);
    Seams::always(Seam { neighbours: blocks.map(|entries| 2 * (entries + SCAN_LANES)).sum(), carries: 0 })
}
