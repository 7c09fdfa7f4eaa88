//! What one worker's variables hold at the cursor. Each is read from the trace, under its name in the code.

use super::code::{Code, Position};
use super::is_queued;
use crate::op::Value;
use crate::pattern::Doing;
use crate::text::{counted, grouped, span};
use crate::trace::{Lane, Network, Pass, Running, Trace};

const DIGITS: usize = 7;
const MOST_GATES: usize = 3;

pub type Variables = Vec<(String, String)>;

pub fn variables(code: &Code, position: &Position, cursor: u64) -> Variables {
    let trace = code.trace;
    if let Some(network) = &trace.network {
        return of_network(trace, network, position);
    }
    let mut all = Variables::new();
    let mut add = |name: &str, value: String| all.push((name.to_owned(), value));
    let Some(pass) = trace.passes.get(position.pass) else { return all };
    if trace.passes.len() > 1 {
        add("pass", pass.name.clone());
    }
    let Some(lane) = position.lane.and_then(|lane| pass.lanes.get(lane)) else { return all };
    queue(pass, lane, cursor).into_iter().for_each(|left| add("my_queue", left));
    let current = position.span.map(|id| id.get(trace));
    if let Some(own) = &current {
        let (noun, number) = pass.numbered(&own.units);
        let from = own.stolen_from.map(|owner| format!(", from the back of {}", trace.lane_name(owner)));
        add(noun, grouped(number) + &from.unwrap_or_default());
        pass.space.contiguous(&own.units).iter().for_each(|items| add("items", span(items)));
    }
    let mut show = |name: &str, value: &Value, when: &str| {
        if !value.is_hidden() {
            add(name, value.rounded(DIGITS) + when);
        }
    };
    let last = lane.ended_by(cursor).checked_sub(1).map(|last| lane.span(last));
    let is = |doing| position.doing.contains(&doing);
    match (pass.running, current, last) {
        (_, Some(own), _) if is(Doing::LookBack) || is(Doing::Write) => {
            show("total", &own.partial, "");
            if !is(Doing::LookBack) {
                show("prefix", &own.running, "");
            }
        }
        // A workgroup logs its values as it ends.
        (running, Some(own), _) if trace.is_on_gpu() => {
            show(if running == Running::Prefix { "total" } else { "partial" }, &own.partial, ", by its end")
        }
        (Running::Accumulator, _, None) => show("partial", &trace.identity, ""),
        (Running::Accumulator, _, Some(last)) if last.running.is_hidden() => {
            show("last partial", &last.partial, "")
        }
        (Running::Accumulator, _, Some(last)) => show("partial", &last.running, ""),
        (Running::Prefix, _, Some(last)) => {
            show("last total", &last.partial, "");
            show("last carry", &last.running, "");
        }
        (Running::Prefix, _, None) => {}
    }
    if is(Doing::Join) || is(Doing::Done) {
        let joined = trace.joins[..trace.joins.partition_point(|join| join.time <= cursor)].last();
        joined.into_iter().for_each(|join| show("result", &join.value, ""));
    }
    all
}

/// What is left of the units that a worker owned. It takes them from the front, and thieves from the back.
fn queue(pass: &Pass, lane: &Lane, cursor: u64) -> Option<String> {
    let owned = lane.owned.clone().filter(|_| lane.role.leads() && pass.merged == 1)?;
    let taken = lane.started_by(cursor).checked_sub(1).map(|last| lane.span(last));
    let front = match taken {
        Some(taken) if taken.stolen_from.is_some() => owned.end,
        Some(taken) => taken.units.end.clamp(owned.start, owned.end),
        None => owned.start,
    };
    let (mut back, mut beyond) = (front, owned.end);
    while back < beyond {
        let middle = back.midpoint(beyond);
        (back, beyond) = if is_queued(pass, middle, cursor) { (middle + 1, beyond) } else { (back, middle) };
    }
    let noun = if pass.chunk > 1 || pass.space.noun == "item" { "chunk" } else { &pass.space.noun };
    Some(match (back - front).div_ceil(pass.chunk) {
        0 => "empty".to_owned(),
        left => counted(left, noun),
    })
}

fn of_network(trace: &Trace, network: &Network, position: &Position) -> Variables {
    let steps = &network.circuit.steps;
    let Some(step) = steps.get(position.pass).filter(|_| !position.doing.contains(&Doing::Done)) else {
        return vec![("total".to_owned(), network.value(network.circuit.total).rounded(DIGITS))];
    };
    let first =
        network.circuit.cells() + steps[..position.pass].iter().map(|step| step.gates.len()).sum::<usize>();
    let gates = match position.span {
        Some(id) => trace.passes[id.pass].units(id.place),
        None if trace.is_on_gpu() => 0..step.gates.len() as u64,
        None => 0..0,
    };
    let nodes = gates.clone().take(MOST_GATES).filter_map(|gate| network.nodes.get(first + gate as usize));
    let operands = nodes.map(|node| {
        let [earlier, later] =
            [node.earlier, node.later].map(|node| node.map(|node| network.value(node).rounded(4)));
        let earlier = earlier.unwrap_or_default();
        (
            format!("x[{}]", node.cell),
            later.map_or(earlier.clone(), |later| format!("join({earlier}, {later})")),
        )
    });
    let number = format!("{} of {}", position.pass + 1, steps.len());
    let counts = [("step", number), ("gates", grouped(gates.end - gates.start))];
    counts.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(operands).collect()
}
