//! The code pane's lines for each rung and accumulator.

use crate::pattern::listing::{Dialect, Variant, entry_point, indented};
use crate::pattern::range::listing::claiming;
use crate::spec::{Accumulator, Rung};

pub fn listing(dialect: Dialect, variant: Variant) -> Option<String> {
    match (dialect, variant.on_gpu) {
        (Dialect::Pseudocode, false) => Some(by_workers(variant)),
        (Dialect::Pseudocode, true) => Some(by_workgroups(variant.rung)),
        (Dialect::Wgsl, true) => Some(in_wgsl(variant.rung)),
        _ => None,
    }
}

fn by_workers(variant: Variant) -> String {
    let (head, update, result) = match variant.accumulator {
        Accumulator::Atomic => ("total = identity()", "atomically: total = join(total, item(i))", "total"),
        own => (
            if own == Accumulator::Padded {
                "partials = a cache line each"
            } else {
                "partials = side by side"
            },
            "partials[me] = join(partials[me], item(i))",
            "join the partials in order",
        ),
    };
    let chunks = claiming(variant, &format!("for i in chunk:\n    {update} ~ work"));
    format!(
        "{head} ~ start\n{chunks}\nwait for the others ~ wait idle\nresult = {result} ~ join\nreturn result ~ done"
    )
}

fn by_workgroups(rung: Rung) -> String {
    let load = if rung.is_coarse() { "join of my items" } else { "my item" };
    let halves = "for half in size / 2, size / 4, …, 1:
    barrier()
    if lane < half:
        x[lane] = join(x[lane], x[lane + half]) ~ tree";
    let tree = match rung {
        Rung::Atomic => {
            return "in each lane of each workgroup: ~ start claim
    own = my item ~ work
    atomically: total = join(total, own) ~ write
result = total ~ wait join
return result ~ done"
                .to_owned();
        }
        Rung::Divergent => "x[lane] = own
for d in 1, 2, 4, …:
    barrier()
    if lane % (2 * d) == 0:
        x[lane] = join(x[lane], x[lane + d]) ~ tree"
            .to_owned(),
        Rung::BankConflicts => "x[lane] = own
for d in 1, 2, 4, …:
    barrier()
    i = 2 * d * lane
    if i < size: x[i] = join(x[i], x[i + d]) ~ tree"
            .to_owned(),
        Rung::Sequential | Rung::Coarsened => format!("x[lane] = own\n{halves}"),
        Rung::Shuffles | Rung::Tuned => "for d in 1, 2, 4, … within my subgroup:
    own = join(own, shuffle_down(own, d)) ~ tree
if I lead my subgroup: x[subgroup] = own
x[0] = join of those, by halves"
            .to_owned(),
    };
    format!(
        "in each lane of each workgroup: ~ start claim
    own = {load} ~ work
{}
    partials[group] = x[0]
in later dispatches: ~ wait
    result = join the partials in order ~ join
return result ~ done",
        indented(&tree, 1)
    )
}

fn in_wgsl(rung: Rung) -> String {
    let load = match rung.is_coarse() {
        true => {
            "var own = identity();
for (var k = 0u; k < EACH; k++) {
    let row = group.x * EACH + k / STRIDE * STRIDE;
    let i = row * SIZE + lane * STRIDE + k % STRIDE;
    own = join(own, item(i)); ~ work
}"
        }
        false => "var own = item(group.x * SIZE + lane); ~ work",
    };
    let level = |head: &str, test: &str, own: &str| {
        format!(
            "for ({head}) {{\n    workgroupBarrier();\n    let i = {own};\n    if {test} {{ x[i] = join(x[i], x[i + d]); }} ~ tree\n}}"
        )
    };
    let doubling = "var d = 1u; d < SIZE; d *= 2u";
    let halves = |count| level(&format!("var d = {count} / 2u; d > 0u; d /= 2u"), "i < d", "lane");
    let tree = match rung {
        Rung::Atomic => "atomicAdd(&total, own); ~ write".to_owned(),
        Rung::Divergent => format!("x[lane] = own;\n{}", level(doubling, "i % (2u * d) == 0u", "lane")),
        Rung::BankConflicts => format!("x[lane] = own;\n{}", level(doubling, "i < SIZE", "2u * d * lane")),
        Rung::Sequential | Rung::Coarsened => format!("x[lane] = own;\n{}", halves("SIZE")),
        Rung::Shuffles | Rung::Tuned => format!(
            "for (var d = 1u; d < WIDTH; d *= 2u) {{
    own = join(own, subgroupShuffleDown(own, d)); ~ tree
}}
if lane % WIDTH == 0u {{ x[lane / WIDTH] = own; }}
{}",
            halves("SIZE / WIDTH")
        ),
    };
    let partial = if rung == Rung::Atomic { "" } else { "if lane == 0u { partials[group.x] = x[0]; }" };
    let body = indented(&format!("{load}\n{tree}\n{partial}"), 1);
    format!("{}\n{body}\n}} ~ wait join done", entry_point("reduce", "start claim"))
}
