//! Checking a long input in parts, on all the cores.

use std::ops::Range;

use rayon::prelude::*;

use crate::{Result, host};

/// The parts do not depend on the cores, so neither does any verdict.
const PART: u64 = 1 << 21;

/// `work` on each part of `0..length`, in order. Each part but the last is a multiple of `unit`.
pub fn in_parts<T: Send>(
    length: u64,
    unit: u64,
    work: impl Fn(Range<u64>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let size = PART.next_multiple_of(unit);
    let (count, work) = (length.div_ceil(size), |part: u64| work(part * size..length.min((part + 1) * size)));
    let threads = host::cores().min(count as usize);
    // Its own threads end with it, and so cannot disturb a run that is timed next.
    match (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build()) {
        Some(Ok(pool)) => pool.install(|| (0..count).into_par_iter().map(work).collect()),
        _ => (0..count).map(work).collect(),
    }
}
