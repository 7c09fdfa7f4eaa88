//! Which inputs a value holds, through which joins, and by which workers.

use std::collections::BTreeSet;
use std::ops::Range;

use super::narration::joined;
use super::{SpanId, Tracked};
use crate::op::Value;
use crate::text::{counted, grouped, span};
use crate::trace::{Network, Operands, Pass, Place, Trace};

/// Beyond this many spans or joins, a list says that there are more.
const MOST_LISTED: usize = 6;

/// A recorded value that can be asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The partial of one span.
    Span(SpanId),
    /// A value of a network.
    Node(usize),
    /// A worker's accumulator, once this span of the first pass had ended.
    Accumulator(Place),
    /// The value of the join with this number. The last is the result, before `final`.
    Join(usize),
    /// An entry of a scan's level, holding its prefix or else its total.
    Entry {
        level: usize,
        entry: u64,
        is_prefix: bool,
    },
    Tracked(Tracked),
}

#[derive(Clone, Default)]
pub struct Provenance {
    pub value: Value,
    /// The inputs, in words.
    pub holds: String,
    /// The lanes that took part.
    pub workers: BTreeSet<usize>,
    /// How the value came together, the last step first.
    pub route: Vec<String>,
    /// For each node of a network, whether the value was made from it.
    pub ancestry: Vec<bool>,
}

impl Subject {
    /// A reduction's result, or a scan's last output.
    pub fn result(trace: &Trace) -> Option<Self> {
        match (&trace.network, trace.levels.first().filter(|level| level.stride == 1)) {
            (Some(network), _) => Some(Self::Node(network.circuit.total)),
            _ if !trace.tracks.is_empty() => None,
            (None, Some(data)) => {
                Some(Self::Entry { level: 0, entry: data.entries.checked_sub(1)?, is_prefix: true })
            }
            (None, None) => trace.joins.len().checked_sub(1).map(Self::Join),
        }
    }

    fn items(self, trace: &Trace) -> Option<Range<u64>> {
        let Self::Entry { level, entry, is_prefix } = self else { return None };
        let (level, own) = (&trace.levels[level], trace.levels[level].items(entry, trace.length));
        Some(match (is_prefix, level.exclusive) {
            (false, _) => own,
            (true, false) => 0..own.end,
            (true, true) => 0..own.start,
        })
    }

    /// Whether the span `id` worked on any input that the value holds.
    pub fn draws_on(self, trace: &Trace, id: SpanId) -> bool {
        let (pass, Place { lane, position }) = (&trace.passes[id.pass], id.place);
        let units = pass.units(id.place);
        let overlaps = |a: &Range<u64>, b: &Range<u64>| a.start < b.end && b.start < a.end;
        match self {
            Self::Span(own) => own == id,
            Self::Node(_) => true,
            Self::Accumulator(last) => {
                id.pass == trace.joined_pass && lane == last.lane && position <= last.position
            }
            Self::Join(number) => match trace.joins[number].operands {
                Operands::Lane(last) => id.pass == trace.joined_pass && lane <= last,
                Operands::Halves { begin, end, .. } => {
                    id.pass == trace.joined_pass && overlaps(&units, &(begin..end))
                }
                Operands::Workgroups { .. } | Operands::Alone => true,
            },
            Self::Tracked(own) => {
                own.pass == id.pass
                    && pass.space.contiguous(&units).is_some_and(|ran| overlaps(&own.items(trace), &ran))
            }
            Self::Entry { .. } => self
                .items(trace)
                .zip(pass.space.contiguous(&units))
                .is_some_and(|(held, own)| overlaps(&held, &own)),
        }
    }

    /// This walks the spans concerned, so it is worked out once for each question.
    pub fn provenance(self, trace: &Trace) -> Provenance {
        match (self, &trace.network) {
            (Self::Node(node), Some(network)) => return of_node(network, node),
            (Self::Tracked(own), _) => return own.provenance(trace),
            (Self::Span(id), _) => return of_span(trace, id),
            _ => {}
        }
        let (Some(first), ancestry) = (trace.joined_pass(), Vec::new()) else {
            return Provenance::default();
        };
        let (mut workers, mut runs) = (BTreeSet::new(), Vec::<Range<u64>>::new());
        for place in (0..first.span_count()).map(|rank| first.place(rank)) {
            if self.draws_on(trace, SpanId { pass: trace.joined_pass, place }) {
                workers.insert(place.lane);
                extend_runs(&mut runs, first.units(place));
            }
        }
        let in_units = || listed(&first.space.noun, &runs);
        match self {
            Self::Span(_) | Self::Node(_) | Self::Tracked(_) => Provenance::default(),
            Self::Accumulator(place) => {
                let (lane, name) = (&first.lanes[place.lane], trace.lane_name(place.lane));
                let step = |position| format!("{name} added {}.", first.label(&lane.units(position)));
                Provenance {
                    value: lane.span(place.position).running,
                    holds: in_units(),
                    workers,
                    route: shortened((0..=place.position).rev().map(step)),
                    ancestry,
                }
            }
            Self::Join(number) => {
                let own = &trace.joins[number];
                let leads_here = |join: &&crate::trace::JoinEvent| match (&join.operands, &own.operands) {
                    (Operands::Halves { begin, end, .. }, Operands::Halves { begin: low, end: high, .. }) => {
                        low <= begin && end <= high
                    }
                    _ => true,
                };
                let route = shortened(
                    trace.joins[..=number].iter().rev().filter(leads_here).map(|join| joined(trace, join)),
                );
                let holds = if trace.is_on_gpu() {
                    listed("item", std::slice::from_ref(&(0..trace.length)))
                } else {
                    in_units()
                };
                Provenance { value: own.value.clone(), holds, workers, route, ancestry }
            }
            Self::Entry { level, entry, is_prefix } => {
                let state = &trace.levels[level];
                let value = if is_prefix { state.prefixes.get(entry) } else { state.totals.get(entry) };
                let route = if is_prefix {
                    route_of_prefix(trace, level, entry)
                } else {
                    vec![origin_of_total(trace, level, entry)]
                };
                Provenance {
                    value,
                    holds: listed("item", self.items(trace).as_slice()),
                    workers,
                    route,
                    ancestry,
                }
            }
        }
    }
}

fn of_span(trace: &Trace, id: SpanId) -> Provenance {
    let (pass, span, mut runs) = (&trace.passes[id.pass], id.get(trace), Vec::new());
    pass.space.for_each_run(span.units.clone(), |items| extend_runs(&mut runs, items));
    let route = vec![format!("Folded by {}.", who_ran(trace, pass, pass.space.first_item(span.units.start)))];
    Provenance {
        value: span.partial,
        holds: listed("item", &runs),
        workers: [id.place.lane].into(),
        route,
        ancestry: Vec::new(),
    }
}

fn of_node(network: &Network, node: usize) -> Provenance {
    let (ancestry, mut runs) = (network.ancestry(node), Vec::new());
    (0..u64::from(network.circuit.length))
        .filter(|item| ancestry[*item as usize])
        .for_each(|item| extend_runs(&mut runs, item..item + 1));
    let describe = |(number, node): (usize, &crate::plan::Node)| {
        let [earlier, later, made] =
            [node.earlier?, node.later?, number].map(|node| network.value(node).rounded(6));
        Some(format!("Step {}, lane {}: {earlier} and {later} gave {made}.", node.step, node.cell))
    };
    let route = shortened(
        network.nodes.iter().enumerate().rev().filter(|(number, _)| ancestry[*number]).filter_map(describe),
    );
    Provenance {
        value: network.value(node),
        holds: listed("item", &runs),
        workers: BTreeSet::new(),
        route,
        ancestry,
    }
}

fn extend_runs(runs: &mut Vec<Range<u64>>, next: Range<u64>) {
    match runs.last_mut() {
        Some(run) if run.end == next.start => run.end = next.end,
        _ => runs.push(next),
    }
}

pub(super) fn listed(noun: &str, runs: &[Range<u64>]) -> String {
    let count = counted(runs.iter().map(|run| run.end - run.start).sum(), noun);
    if runs.is_empty() {
        return count;
    }
    format!("{count}: {}", shortened(runs.iter().map(span)).join(", "))
}

pub(super) fn shortened(mut lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut shown: Vec<_> = lines.by_ref().take(MOST_LISTED).collect();
    shown.extend(lines.next().map(|_| "…".to_owned()));
    shown
}

/// `W2, in "Down, level 1"`.
pub(super) fn who_ran(trace: &Trace, pass: &Pass, item: u64) -> String {
    let unit = pass.space.unit_of(item);
    let who = match unit.and_then(|unit| pass.span_near(unit)) {
        Some(place) if !trace.is_on_gpu() => trace.lane_name(place.lane),
        _ => unit.map_or("a worker".to_owned(), |unit| pass.label(&(unit..unit + 1))),
    };
    format!("{who}, in \"{}\"", pass.name)
}

fn origin_of_total(trace: &Trace, level: usize, entry: u64) -> String {
    let state = &trace.levels[level];
    match state.totalled_in {
        Some(pass) => format!(
            "Totalled by {}.",
            who_ran(trace, &trace.passes[pass], state.items(entry, trace.length).start)
        ),
        None => "It is an input.".to_owned(),
    }
}

/// A block is scanned from the entry above that ends just before it, and so on up the levels.
fn route_of_prefix(trace: &Trace, level: usize, entry: u64) -> Vec<String> {
    let base = |&(level, entry): &(usize, u64)| {
        let item = trace.levels[level].items(entry, trace.length).start;
        Some((level + 1, (item / trace.levels.get(level + 1)?.stride).checked_sub(1)?))
    };
    let describe = |(level, entry): (usize, u64)| {
        let state = &trace.levels[level];
        let item = state.items(entry, trace.length).start;
        let by =
            state.scanned_in.map_or("the joins".to_owned(), |pass| who_ran(trace, &trace.passes[pass], item));
        let from = if base(&(level, entry)).is_some() { ", starting from:" } else { "." };
        format!("{} entry {} was scanned by {by}{from}", state.name, grouped(entry))
    };
    std::iter::successors(Some((level, entry)), base).map(describe).collect()
}
