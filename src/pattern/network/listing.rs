//! The code pane's lines for a network, from the loops that its wiring states.

use super::wiring::{Leaves, Loop, Strides, Wiring};
use crate::pattern::listing::{Dialect, Stage, Variant, indented};
use crate::plan::Circuit;

/// None if it is all one loop.
pub fn stages(wiring: Wiring, circuit: &Circuit) -> Vec<Stage> {
    let [first, second] = wiring.loops else { return Vec::new() };
    let split = match second.strides {
        Strides::Once if circuit.lanes > 2 => circuit.steps.len().saturating_sub(1),
        // A tree of totals has a step for each stride that fits twice.
        _ => (circuit.lanes.max(1).ilog2() as usize).min(circuit.steps.len()),
    };
    vec![
        Stage { name: first.name, passes: 0..split },
        Stage { name: second.name, passes: split..circuit.steps.len() },
    ]
}

impl Strides {
    fn head(self, dialect: Dialect) -> String {
        let (in_words, first, test, next) = match self {
            Self::Doubling => ("for d in 1, 2, 4, … below n:", "1", "d < n", "d *= 2"),
            Self::Halving => ("for d in …, 4, 2, 1, from below n:", "padded / 2", "d > 0", "d /= 2"),
            Self::Counting => ("for d in 1, 2, 3, … below n:", "1", "d < n", "d++"),
            Self::Once => ("once, with d = 1:", "1", "d == 1", "d++"),
        };
        match dialect {
            Dialect::Pseudocode => in_words.to_owned(),
            Dialect::Wgsl => format!("for (var d: u32 = {first}; {test}; {next}) {{"),
            Dialect::OpenMp | Dialect::Kokkos => format!("for (long d = {first}; {test}; {next}) {{"),
        }
    }
}

fn of_loop(own: &Loop, stage: usize, dialect: Dialect) -> String {
    let Loop { name, before, strides, cells, gate } = *own;
    let (head, reads_old) = (strides.head(dialect), gate.contains("old["));
    let [start, claim, work, wait] = ["start", "claim", "work", "wait"].map(|tag| format!("{stage}.{tag}"));
    let when = |text: &str| if reads_old { text.to_owned() } else { String::new() };
    let name = |mark| if name.is_empty() { String::new() } else { format!("{mark} {name}") };
    match dialect {
        Dialect::Pseudocode => format!(
            "{}\n{}\n{head} ~ {start}\n{}\n    each i with {}: ~ {claim}\n{} ~ {work}\n    barrier ~ {wait}\n",
            name("#"),
            before.replace(';', ""),
            when("    old = a copy of x"),
            cells.replace("&&", "and"),
            indented(&gate.replace("let ", "").replace(';', ""), 2),
        ),
        Dialect::Wgsl => format!(
            "{}\n{}\n{head} ~ {start}\n{}\n    if {cells} {{ ~ {claim}\n{} ~ {work}\n    }}\n    workgroupBarrier(); ~ {wait}\n}}\n",
            name("//"),
            if before.is_empty() {
                String::new()
            } else {
                format!("if i == 0 {{ {before} }}\nworkgroupBarrier();")
            },
            when("    old[i] = x[i];\n    workgroupBarrier();"),
            indented(gate, 2),
        ),
        Dialect::OpenMp | Dialect::Kokkos => format!(
            "{}\n{before}\n{head} ~ {start}\n{}\n    #pragma omp parallel for ~ {claim}
    for (long i = 0; i < n; i++)\n        if ({cells}) {{\n{} ~ {work}\n        }}\n}} ~ {wait}\n",
            name("//"),
            when("    memcpy(old, x, n * sizeof *x);"),
            indented(&gate.replace("let ", "Value "), 3),
        ),
    }
}

pub fn listing(wiring: Wiring, dialect: Dialect, variant: Variant) -> Option<String> {
    let loops = String::from_iter((0..).zip(wiring.loops).map(|(stage, own)| of_loop(own, stage, dialect)));
    let outcome = match (wiring.leaves, variant.exclusive) {
        (Leaves::TotalInFirst, _) => "x[0] is the result",
        (Leaves::TotalInLast, _) => "x[n - 1] is the result",
        (Leaves::Prefixes, false) | (Leaves::ExclusivePrefixes, true) => "x[i] is output i",
        (Leaves::Prefixes, true) => "x[i] is output i + 1",
        (Leaves::ExclusivePrefixes, false) => "x[i + 1] is output i, and the old root the last",
    };
    match dialect {
        Dialect::Pseudocode => Some(format!("x[i] = item(i), for every i\n{loops}{outcome} ~ done")),
        Dialect::OpenMp if variant.on_gpu => None,
        Dialect::OpenMp => {
            Some(format!("for (long i = 0; i < n; i++) x[i] = item(i);\n{loops}// {outcome} ~ done"))
        }
        Dialect::Kokkos => None,
        Dialect::Wgsl => Some(format!(
            "@compute @workgroup_size(n)
fn run(@builtin(local_invocation_index) i: u32) {{
    x[i] = item(i);
    workgroupBarrier();
{}
}} // {outcome} ~ done",
            indented(&loops, 1)
        )),
    }
}
