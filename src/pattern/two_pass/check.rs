//! How far apart the two-pass scan's neighbouring outputs can round.

use crate::plan::{Plan, SCAN_BLOCK};
use crate::verify::{Seam, Seams};

/// The joins by which two neighbouring prefixes of a tree over the chunks can differ.
const TREE_JOINS: u64 = 128;

pub fn seams(plan: &Plan) -> Seams {
    let in_block = 2 * SCAN_BLOCK as u64 + 8;
    let chunk = plan.chunk.unwrap_or(plan.length).min(plan.length);
    Seams {
        // A worker's carry is the first pass's total of all that the worker before it scans.
        untraced: 2 * plan.length + in_block,
        // Only an ordered scan, with a carry for each chunk, has too many to keep.
        sampled: 2 * chunk + TREE_JOINS + in_block,
        traced: Seam { neighbours: in_block, carries: 0 },
    }
}
