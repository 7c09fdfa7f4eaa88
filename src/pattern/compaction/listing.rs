//! The code pane's lines for compaction.

use crate::pattern::listing::Variant;

pub fn pseudocode(variant: Variant) -> String {
    let (head, count) = match variant.on_gpu {
        true => (
            "in each workgroup: ~ start\n    tile = the next ticket ~ claim",
            "each subgroup scans its flags ~ work\n    total = sum of the subgroups ~ tree",
        ),
        false => {
            ("while tile = the next ticket: ~ start claim", "total = count of its items that pass ~ work")
        }
    };
    format!(
        "{head}
    {count}
    post(tile, total)
    place = sum of the earlier tiles' totals ~ look-back
    for item in tile: ~ write
        if keep(item):
            out[place] = item
            place += 1
wait for the others ~ wait
return out[..kept] ~ done"
    )
}
