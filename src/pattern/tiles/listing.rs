//! The code pane's lines for tiles.

use crate::pattern::listing::{Dialect, Variant};
use crate::pattern::range::listing::{by_workers, in_kokkos, in_openmp, kokkos_schedule};

pub fn listing(dialect: Dialect, variant: Variant) -> Option<String> {
    match dialect {
        Dialect::Pseudocode => Some(by_workers(
            variant,
            "for tile in chunk:\n    for p in tile:\n        partial = join(partial, item(p)) ~ work",
        )),
        Dialect::OpenMp => {
            let body = "for (long p = 0; p < points_in(tile); p++)
    partial = join(partial, item(point(tile, p))); ~ work";
            in_openmp(variant, ("tile", "tiles"), variant.plan.chunk, body)
        }
        Dialect::Kokkos => {
            // Kokkos goes up to six dimensions.
            let indices = ["i", "j", "k", "l", "m", "n"].get(..variant.plan.extents.len())?;
            let tile = Vec::from_iter(variant.plan.tile.iter().map(u64::to_string)).join(", ");
            let (rank, schedule) = (indices.len(), kokkos_schedule(variant)?);
            let policy = format!("MDRangePolicy<Rank<{rank}>,\n    {schedule}>(lower, upper, {{{tile}}})");
            let body = format!("partial = join(partial, item({})); ~ work", indices.join(", "));
            Some(in_kokkos(&policy, &format!("long {}", indices.join(", long ")), &body))
        }
        Dialect::Wgsl => None,
    }
}
