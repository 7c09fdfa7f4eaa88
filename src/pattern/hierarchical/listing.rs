//! The code pane's lines for the hierarchical scan.

use crate::pattern::listing::{Dialect, Stage, Variant, entry_point, indented};
use crate::trace::Trace;

/// There is a pass up and a pass down for each level, and the final step between them.
pub fn stages(trace: &Trace) -> Vec<Stage> {
    let top = trace.passes.len() / 2;
    vec![
        Stage { name: "going up", passes: 0..top },
        Stage { name: "final step", passes: top..top + 1 },
        Stage { name: "coming down", passes: top + 1..trace.passes.len() },
    ]
}

pub fn listing(dialect: Dialect, variant: Variant) -> Option<String> {
    let note = |mark| match variant.exclusive {
        true => format!("{mark} Level 0 writes each carry before it takes in the item."),
        false => String::new(),
    };
    match dialect {
        Dialect::Pseudocode => Some(format!(
            "for level in 0, 1, … below the top: ~ 0.start
    for block in my share of the level: ~ 0.claim
        total = join of the block's entries ~ 0.work
        above[block] = total ~ 0.tree
    wait for the others ~ 0.wait
on one thread: ~ 1.start 1.claim
    scan the top level ~ 1.work
wait for that thread ~ 1.wait
for level from below the top down to 0: ~ 2.start
    for block in my share of the level: ~ 2.claim
        carry = above[block - 1]
        scan the block's entries from carry ~ 2.work
    wait for the others ~ 2.wait
{}
return level 0 ~ done",
            note("#")
        )),
        Dialect::OpenMp if variant.on_gpu => None,
        Dialect::OpenMp => Some(format!(
            "for (int l = 0; l < top; l++) {{ ~ 0.start
    #pragma omp parallel for
    for (long b = 0; b < entries[l + 1]; b++) ~ 0.claim
        level[l + 1][b] = total_of_block(l, b); ~ 0.work
}} ~ 0.wait
scan_block(top, 0, identity()); ~ 1.start 1.claim 1.work 1.wait
for (int l = top - 1; l >= 0; l--) {{ ~ 2.start
    #pragma omp parallel for
    for (long b = 0; b < blocks[l]; b++) ~ 2.claim
        scan_block(l, b, b ? level[l + 1][b - 1] : identity()); ~ 2.work
}} ~ 2.wait done
{}",
            note("//")
        )),
        Dialect::Kokkos => None,
        Dialect::Wgsl => {
            let block = "let block = group.x * (SIZE / 32) + lane / 32;";
            let rounds =
                "for (var k = lane % 32; k < PER_THREAD; k += 32) {\n    let at = block * PER_THREAD + k;";
            let up = format!(
                "{block}
var total = identity();
{rounds}
    total = join(total, last_lane(scan_lanes(level[at]))); ~ 0.work
}}
if lane % 32 == 0 {{ above[block] = total; }} ~ 0.tree"
            );
            let down = format!(
                "{block}
var carry = identity();
if block > 0 {{ carry = above[block - 1]; }}
{rounds}
    let prefix = join(carry, scan_lanes(level[at])); ~ 1.work 2.work
    level[at] = prefix;
    carry = last_lane(prefix);
}}"
            );
            Some(format!(
                "{}\n{}\n}} ~ 0.wait\n{}\n{}\n}} ~ 1.wait 2.wait done\n{}",
                entry_point("go_up", "0.start 0.claim"),
                indented(&up, 1),
                entry_point("come_down", "1.start 1.claim 2.start 2.claim"),
                indented(&down, 1),
                note("//")
            ))
        }
    }
}
