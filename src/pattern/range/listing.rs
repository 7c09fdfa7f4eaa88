//! The code pane's lines for a range, and the parts that other reductions share.

use crate::pattern::listing::{Dialect, Variant, entry_point, indented};
use crate::spec::Schedule;

pub fn listing(dialect: Dialect, variant: Variant) -> Option<String> {
    match dialect {
        Dialect::Pseudocode if variant.on_gpu => Some(on_gpu(variant, "chunk")),
        Dialect::Pseudocode => {
            Some(by_workers(variant, "for i in chunk:\n    partial = join(partial, item(i)) ~ work"))
        }
        Dialect::OpenMp if variant.ordered => {
            let body = "for (long i = begin(c); i < begin(c + 1); i++)
    partial = join(partial, item(i)); ~ work";
            in_openmp(variant, ("c", "chunks"), Some(1), body)
        }
        Dialect::OpenMp => {
            in_openmp(variant, ("i", "n"), variant.plan.chunk, "partial = join(partial, item(i)); ~ work")
        }
        Dialect::Kokkos => {
            let policy = format!("RangePolicy<{}>(0, n){}", kokkos_schedule(variant)?, kokkos_chunk(variant));
            let body = "partial = join(partial, item(i)); ~ work tree";
            Some(in_kokkos(&policy, "long i", body))
        }
        Dialect::Wgsl => Some(in_wgsl(variant)),
    }
}

/// A loop over a worker's chunks, with `body` inside it.
pub fn claiming(variant: Variant, body: &str) -> String {
    let head = match variant.schedule {
        Some(Schedule::Static) => "for chunk in my_queue: ~ claim",
        Some(Schedule::Stealing) => {
            "while true:
    chunk = my_queue.take_front() ~ claim
    if chunk is none:
        chunk = steal_from_back() ~ steal
    if chunk is none: break"
        }
        Some(Schedule::Cyclic) => "for chunk in me, me + workers, …: ~ claim",
        Some(Schedule::SharedQueue) => "while chunk = queue.take_front(): ~ claim",
        Some(Schedule::Guided) => "while chunk = queue.take(left / workers): ~ claim",
        Some(Schedule::Rayon) => "while chunk = split_or_steal(): ~ claim steal",
        None => "while chunk = next_chunk(): ~ claim steal",
    };
    format!("{head}\n{}", indented(body, 1))
}

/// A whole reduction on the CPU, whose `body` folds one chunk into `partial`.
pub fn by_workers(variant: Variant, body: &str) -> String {
    let (body, join) = match variant.ordered {
        true => (format!("{body}\ntree.add(chunk, partial) ~ tree\npartial = identity()"), "tree.root()"),
        false => (body.to_owned(), "join the partials in order"),
    };
    let waits = if variant.plan.league.is_some() { "" } else { "barrier" };
    format!(
        "partial = identity() ~ start
{}
wait for the others ~ wait idle {waits}
result = {join} ~ join
return result ~ done",
        claiming(variant, &body)
    )
}

pub fn on_gpu(variant: Variant, noun: &str) -> String {
    let fold = match variant {
        Variant { own_code: true, .. } => "body(lane, partial) ~ work".to_owned(),
        _ => format!("for i in my lane's share of the {noun}:\n    partial = join(partial, item(i)) ~ work"),
    };
    let fold = if variant.ordered { fold + "\njoin the lanes' shares in order" } else { fold };
    let last = if variant.second_dispatch { "in a second dispatch:" } else { "if I am the last to arrive:" };
    format!(
        "in each lane of each workgroup: ~ start
    partial = identity() ~ claim
    for {noun} in my workgroup's {noun}s:
{}
    partials[group] = join of all lanes ~ tree
{last} ~ wait
    result = join the partials in order ~ join
return result ~ done",
        indented(&fold, 2)
    )
}

/// OpenMP's clause for the run's schedule, on the CPU. It has none for rayon's.
pub fn clause(variant: Variant, chunk: Option<u64>) -> Option<String> {
    let size = chunk.map(|chunk| format!(", {chunk}")).unwrap_or_default();
    let kind = match variant.schedule {
        _ if variant.on_gpu => return None,
        Some(Schedule::Rayon) => return None,
        Some(Schedule::Static) => "static".to_owned(),
        Some(Schedule::Stealing) => format!("nonmonotonic: dynamic{size}"),
        Some(Schedule::Cyclic) => format!("static{size}"),
        Some(Schedule::SharedQueue) => format!("monotonic: dynamic{size}"),
        Some(Schedule::Guided) => format!("guided{size}"),
        None => "runtime".to_owned(),
    };
    Some(format!("schedule({kind})"))
}

/// A parallel loop of `index` below `count`, whose `body` adds to `partial`.
pub fn in_openmp(
    variant: Variant,
    (index, count): (&str, &str),
    chunk: Option<u64>,
    body: &str,
) -> Option<String> {
    let (clause, body) = (clause(variant, chunk)?, indented(body, 1));
    let head = format!("for (long {index} = 0; {index} < {count}; {index}++) {{");
    let barrier = format!(
        "}} // an implicit barrier ~ wait idle {}",
        if body.contains("barrier") { "" } else { "barrier" }
    );
    Some(match variant.ordered {
        // A reduction clause joins in any order.
        true => format!(
            "#pragma omp parallel for \\ ~ start
    {clause} ~ claim steal
{head}
    Value partial = identity();
{body}
    partials[{index}] = partial; ~ tree
{barrier}
Value result = join_in_a_tree(partials, {count}); ~ join
return result; ~ done"
        ),
        false => format!(
            "Value partial = identity(); ~ start
#pragma omp parallel for \\
    {clause} \\ ~ claim steal
    reduction(join: partial) ~ join
{head}
{body}
{barrier}
return partial; ~ done"
        ),
    })
}

/// The policy's template argument. Kokkos has two schedules, and promises no order of joins.
pub fn kokkos_schedule(variant: Variant) -> Option<&'static str> {
    match variant.schedule {
        _ if variant.ordered => None,
        _ if variant.on_gpu => Some(""),
        Some(Schedule::Static) => Some("Schedule<Static>"),
        Some(Schedule::Stealing) => Some("Schedule<Dynamic>"),
        _ => None,
    }
}

pub fn kokkos_chunk(variant: Variant) -> String {
    let chunk = variant.plan.chunk.filter(|_| !variant.on_gpu);
    chunk.map(|chunk| format!("\n    .set_chunk_size({chunk})")).unwrap_or_default()
}

pub fn in_kokkos(policy: &str, parameters: &str, body: &str) -> String {
    let waits = if body.contains("barrier") { "" } else { "barrier" };
    format!(
        "auto policy = {policy}; ~ claim steal
parallel_reduce(policy, ~ start
    KOKKOS_LAMBDA({parameters}, Value& partial) {{
{}
    }}, ~ wait idle {waits}
    Reducer(result)); ~ join
return result; ~ done",
        indented(body, 2)
    )
}

pub fn in_wgsl(variant: Variant) -> String {
    let fold = match variant.ordered {
        true => {
            "var total = identity();
for (var trip = 0u; trip < TRIPS; trip++) {
    let row = group.x * TRIPS + trip;
    var partial = identity();
    for (var k = 0u; k < EACH; k++) {
        let i = row * ROW + lane * EACH + k;
        partial = join(partial, item(i)); ~ work
    }
    total = join(total, team_reduce(partial)); ~ tree
}"
        }
        false => {
            "var partial = identity();
for (var row = group.x; row < ROWS; row += GROUPS) {
    for (var k = lane; k < ROW; k += SIZE) {
        partial = join(partial, item(row * ROW + k)); ~ work
    }
}
let total = team_reduce(partial); ~ tree"
        }
    };
    let ending = match variant.second_dispatch {
        true => {
            "} ~ wait
@compute @workgroup_size(SIZE)
fn conclude() {
    result = join_the_partials(); ~ join
} ~ done"
        }
        false => {
            "    if arrives_last() { ~ wait
        result = join_the_partials(); ~ join
    }
} ~ done"
        }
    };
    let head = entry_point("reduce", "start claim");
    format!("{head}\n{}\n    if lane == 0 {{ partials[group.x] = total; }}\n{ending}", indented(fold, 1))
}
