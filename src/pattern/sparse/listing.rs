//! The code pane's lines for a sparse product.

use crate::pattern::listing::{Variant, claims, indented};

const WALK: &str = "(row, entry) = where the path crosses its start
for each of its steps: ~ work
    if entry < end[row]:
        sum += value[entry] * x[column[entry]]
        entry += 1
    else:
        y[row] = sum; sum = 0; row += 1";

pub fn pseudocode(variant: Variant) -> String {
    let claims = claims(variant);
    let (plan, end) = (variant.plan, "return y ~ done");
    let add = "sum += value[entry] * x[column[entry]]";
    match (variant.on_gpu, plan.league.is_some(), plan.path.is_some()) {
        (false, _, true) => format!(
            "{claims}\n{}
        tail = sum
wait for the others ~ wait
for chunk in order:
    if a row ends in it:
        y[its first row] += carry; carry = 0
    carry += tail
{end}",
            indented(WALK, 2)
        ),
        (false, true, _) => format!(
            "{claims}
        for row in chunk:
            for entry in my share of row: ~ work
                {add}
            sum = team_reduce(sum) ~ collective
            if I lead: y[row] = sum ~ single
            wait for my team ~ rendezvous
wait for the others ~ wait idle
add up the teams' sums ~ join
{end}"
        ),
        (false, ..) => format!(
            "{claims}
        for row in chunk: ~ work
            for entry in row:
                {add}
            y[row] = sum
wait for the others ~ wait
{end}"
        ),
        (true, _, true) => format!(
            "for each tile: search the path for its start ~ 0.start 0.claim 0.work 0.wait
in each workgroup: ~ start
    tile = the next ticket ~ claim
    in each invocation, for its part of the tile:\n{}
    scan the sums, which a row's end stops ~ tree
    carry = the open row's sum in earlier tiles ~ look-back
    y[my first row] += carry ~ write
wait for the others ~ wait
{end}",
            indented(WALK, 2)
        ),
        (true, true, _) => format!(
            "in each workgroup: ~ start
    row = my number ~ claim
    for entry in row, my team's size apart: ~ work
        {add}
    y[row] = team_reduce(sum) ~ tree
wait for the others ~ wait
{end}"
        ),
        (true, ..) => format!(
            "in each invocation: ~ start
    row = my number ~ claim
    for entry in row: ~ work
        {add}
    y[row] = sum
wait for the others ~ wait
{end}"
        ),
    }
}
