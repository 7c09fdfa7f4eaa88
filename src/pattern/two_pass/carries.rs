//! Between the two passes: the caller turns totals into prefixes, in place.

use crate::cpu::{REPORTED_LEVELS, joined};
use crate::op::Reducer;
use crate::plan::RangePlan;
use crate::trace::{Live, Operands};
use crate::{Control, Result};

/// The workers' totals, one after another.
pub fn by_worker<R: Reducer>(reducer: &R, totals: &mut [R::Value], mut live: Option<&mut Live>) {
    let mut prefix = reducer.init();
    for (lane, total) in totals.iter_mut().enumerate() {
        reducer.join(&mut prefix, total);
        total.clone_from(&prefix);
        if let Some(live) = &mut live {
            live.join(Operands::Lane(lane), reducer.describe(&prefix));
        }
    }
}

/// The chunks' totals, up the tree of an ordered reduction and down again. Each node of the tree
/// lies in the place of its last chunk.
pub fn in_order<R: Reducer>(
    reducer: &R,
    plan: &RangePlan,
    totals: &mut [R::Value],
    control: &Control,
    mut live: Option<&mut Live>,
) -> Result<()> {
    let (count, edge) = (totals.len(), |chunk: usize| plan.units(0..chunk as u64).end);
    let height = count.next_power_of_two().ilog2();
    for level in 0..height {
        let half = 1 << level;
        for middle in (half..count).step_by(2 * half) {
            control.check()?;
            let end = count.min(middle + half);
            totals[end - 1] = joined(reducer, &totals[middle - 1], &totals[end - 1]);
            if let Some(live) = live.as_deref_mut().filter(|_| level + REPORTED_LEVELS >= height) {
                let halves =
                    Operands::Halves { begin: edge(middle - half), middle: edge(middle), end: edge(end) };
                live.join(halves, reducer.describe(&totals[end - 1]));
            }
        }
    }
    if let (Some(live), [only]) = (live, &*totals) {
        live.join(Operands::Alone, reducer.describe(only));
    }
    for half in (0..height).rev().map(|level| 1 << level) {
        // The last place holds the root, which is its prefix already.
        for place in (3 * half - 1..count - 1).step_by(2 * half) {
            control.check()?;
            totals[place] = joined(reducer, &totals[place - half], &totals[place]);
        }
    }
    Ok(())
}
