//! The code pane's lines for the radix sort.

use super::{COUNT, MOVE, SCAN};
use crate::pattern::listing::{Stage, Variant};
use crate::trace::{Pass, Trace};

pub fn pseudocode(variant: Variant) -> String {
    let (who, scan) = match variant.on_gpu {
        true => ("workgroup", " ~ 1.start 1.claim 1.work 1.wait"),
        false => ("worker", ""),
    };
    format!(
        "for each digit, the lowest first:
    in each {who}: ~ 0.start 0.claim
        for key in my block: ~ 0.work
            count[digit of key][me] += 1
    wait for the others ~ 0.wait
    if every key has the same digit: continue
    place = exclusive scan of count, digit by digit{scan}
    in each {who}: ~ 2.start 2.claim
        for key in my block, in order: ~ 2.work
            moved[place[digit of key][me]++] = key
    wait for the others ~ 2.wait
    keys = moved
return keys ~ done"
    )
}

pub fn stages(trace: &Trace) -> Vec<Stage> {
    let steps = [(COUNT, "counting"), (SCAN, "scanning the counts"), (MOVE, "moving")];
    let of_pass = |(number, pass): (usize, &Pass)| {
        let (_, name) = steps.into_iter().find(|(step, _)| pass.name.starts_with(step))?;
        Some(Stage { name, passes: number..number + 1 })
    };
    // Each has its number, whether or not it has a pass.
    let numbered = steps.map(|(_, name)| Stage { name, passes: 0..0 });
    numbered.into_iter().chain(trace.passes.iter().enumerate().filter_map(of_pass)).collect()
}
