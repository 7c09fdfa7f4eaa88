//! The code pane's lines for the two-pass scan.

use crate::pattern::listing::{Dialect, Stage, Variant, indented, scan_step};

pub fn stages() -> Vec<Stage> {
    vec![Stage { name: "first pass", passes: 0..1 }, Stage { name: "second pass", passes: 1..2 }]
}

pub fn listing(dialect: Dialect, variant: Variant) -> Option<String> {
    let step = |take_in, write, levels| indented(&scan_step(variant, take_in, write), levels);
    match dialect {
        Dialect::Pseudocode => {
            let [keep, totals, first, each] = match variant.ordered {
                true => [
                    "    totals[chunk] = partial; start afresh",
                    "the chunks' totals, in a tree",
                    "",
                    "    carry = bases[chunk]",
                ],
                false => ["", "the workers' partials", "carry = bases[me]", ""],
            };
            Some(format!(
                "partial = identity() ~ 0.start
for chunk in my_queue: ~ 0.claim
    for i in chunk:
        partial = join(partial, item(i)) ~ 0.work
{keep}
wait for the others ~ 0.wait
bases = scan of {totals} ~ join tree
{first}
for chunk in my_queue: ~ 1.start 1.claim
{each}
    for i in chunk:
{}
wait for the others ~ 1.wait
return out ~ done",
                step("carry = join(carry, item(i)) ~ 1.work", "out[i] = carry", 2)
            ))
        }
        // Neither fixes the grouping whatever the thread count.
        Dialect::OpenMp | Dialect::Kokkos if variant.ordered => None,
        Dialect::OpenMp => Some(format!(
            "#pragma omp parallel
{{
    int me = omp_get_thread_num(), all = omp_get_num_threads();
    long from = n * me / all, to = n * (me + 1) / all;
    Value partial = identity(); ~ 0.start
    for (long i = from; i < to; i++) ~ 0.claim
        partial = join(partial, item(i)); ~ 0.work
    partials[me] = partial;
    #pragma omp barrier ~ 0.wait
    #pragma omp single
    for (int w = 1; w < all; w++)
        partials[w] = join(partials[w - 1], partials[w]); ~ join
    Value carry = me ? partials[me - 1] : identity(); ~ 1.start
    for (long i = from; i < to; i++) {{ ~ 1.claim
{}
    }}
}} // an implicit barrier ~ 1.wait done",
            step("carry = join(carry, item(i)); ~ 1.work", "out[i] = carry;", 2)
        )),
        Dialect::Kokkos => Some(format!(
            "// Kokkos calls the body twice for each item.
parallel_scan(RangePolicy<>(0, n), ~ start claim
    KOKKOS_LAMBDA(long i, Value& carry, bool second) {{
{}
    }}, ~ wait
    total); // the join of the blocks is + ~ join done",
            step("carry += item(i); ~ 0.work", "if (second) out(i) = carry; ~ 1.work", 2)
        )),
        Dialect::Wgsl => None,
    }
}
