//! The code pane's lines for the single-pass scan.

use crate::pattern::listing::{Dialect, Variant, entry_point};

pub fn listing(dialect: Dialect, variant: Variant) -> Option<String> {
    match dialect {
        Dialect::Pseudocode => {
            let (head, total) = match variant.on_gpu {
                true => (
                    "in each workgroup: ~ start\n    tile = the next ticket ~ claim",
                    "each subgroup scans its items ~ work\n    total = join of the subgroups ~ tree",
                ),
                false => {
                    ("while tile = the next ticket: ~ start claim", "total = join of the tile's items ~ work")
                }
            };
            let order = if variant.ordered { "# joined from left to right" } else { "" };
            Some(format!(
                "{head}
    {total}
    post(tile, total)
    carry = identity() {order}
    for earlier in tile - 1, tile - 2, …: ~ look-back
        if it has posted its prefix:
            carry = join(prefix, carry); break
        carry = join(its total, carry)
    post(tile, prefix = join(carry, total))
    write the tile's outputs from carry ~ write
wait for the others ~ wait
return out ~ done"
            ))
        }
        // Neither has a way to wait for another iteration's value and then give up on it.
        Dialect::OpenMp | Dialect::Kokkos => None,
        Dialect::Wgsl => Some(format!(
            "{}
    let tile = draw_ticket(); ~ claim
    let own = scan_in_subgroup(tile, lane); ~ work
    let total = scan_subgroups(own); ~ tree
    if lane == 0 {{ post(tile, TOTAL, total); }}
    var carry = identity();
    for (var next = tile; next > 0; next--) {{ ~ look-back
        var entry = wait_briefly_for(next - 1);
        if entry.flag == EMPTY {{
            entry.value = total_of_tile(next - 1);
        }}
        carry = join(entry.value, carry);
        if entry.flag == PREFIX {{ break; }}
    }}
    if lane == 0 {{ post(tile, PREFIX, join(carry, total)); }}
    write_outputs(tile, lane, carry); ~ write
}} ~ wait done",
            entry_point("scan_tiles", "start")
        )),
    }
}
