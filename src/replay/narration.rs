//! The events that stepping stops on, and a sentence for each.

use super::SpanId;
use crate::pattern::Wait;
use crate::run::Report;
use crate::text::{grouped, span};
use crate::trace::{JoinEvent, Lane, Mark, Operands, Place, Role, Trace};

fn lanes(trace: &Trace) -> impl Iterator<Item = (usize, usize, &Lane)> {
    let passes = trace.passes.iter().enumerate();
    passes
        .flat_map(|(pass, own)| own.lanes.iter().enumerate().map(move |(worker, lane)| (pass, worker, lane)))
}

/// A lane's waits that have begun by `cursor`, and those that have not. With only an order, they
/// have no time.
fn waits<'a>(
    trace: &Trace,
    lane: &'a Lane,
    cursor: u64,
) -> [impl DoubleEndedIterator<Item = &'a Mark> + use<'a>; 2] {
    let marks = if trace.ordered_only { &[] } else { &lane.marks[..] };
    let parts: [_; 2] = marks.split_at(marks.partition_point(|mark| mark.time.start <= cursor)).into();
    parts.map(|marks| marks.iter().filter(|mark| mark.event.is_wait()))
}

/// The first event after `cursor`: a span's start, a wait, a lane's end, a join, or the end of the
/// run. A network's events are the ends of its steps.
pub fn next_event(trace: &Trace, cursor: u64) -> u64 {
    if let Some(network) = &trace.network {
        return network.times.get(network.steps_by(cursor)).map_or(trace.end, |step| step.end);
    }
    let in_lane = |(_, _, lane): (_, _, &Lane)| {
        let span = match lane.started_by(cursor) {
            next if next < lane.len() => lane.time(next).start,
            _ => lane.end(),
        };
        let [_, mut later] = waits(trace, lane, cursor);
        [Some(span), later.next().map(|mark| mark.time.start)]
    };
    let joins = trace.joins.iter().map(|join| join.time);
    lanes(trace)
        .flat_map(in_lane)
        .flatten()
        .chain(joins)
        .filter(|time| *time > cursor)
        .min()
        .unwrap_or(trace.end)
}

pub fn previous_event(trace: &Trace, cursor: u64) -> u64 {
    let Some(before) = cursor.checked_sub(1) else { return 0 };
    match &trace.network {
        Some(network) => network.end_of(network.steps_by(before)),
        None => latest(trace, before).map_or(0, |(time, _)| time),
    }
}

enum Event<'a> {
    Started(SpanId),
    Waited { worker: usize, mark: &'a Mark, within: Option<SpanId> },
    Finished { worker: usize },
    Joined(&'a JoinEvent),
}

/// The last event at or before `cursor`. Of several at one instant, it is the most telling.
fn latest<'a>(trace: &'a Trace, cursor: u64) -> Option<(u64, Event<'a>)> {
    let in_lane = |(pass, worker, lane): (usize, usize, &'a Lane)| {
        let id = lane
            .started_by(cursor)
            .checked_sub(1)
            .map(|position| SpanId { pass, place: Place { lane: worker, position } });
        let span = id.map(|id| match id.place.position {
            _ if lane.end() <= cursor => (lane.end(), 0, Event::Finished { worker }),
            position => (
                lane.time(position).start,
                2 + u8::from(lane.stolen_from(position).is_some()),
                Event::Started(id),
            ),
        });
        let [mut earlier, _] = waits(trace, lane, cursor);
        [
            span,
            earlier.next_back().map(|mark| (mark.time.start, 1, Event::Waited { worker, mark, within: id })),
        ]
    };
    let join =
        trace.joins.iter().rfind(|join| join.time <= cursor).map(|join| (join.time, 4, Event::Joined(join)));
    let events = lanes(trace).flat_map(in_lane).flatten().chain(join);
    events.max_by_key(|(time, weight, _)| (*time, *weight)).map(|(time, _, event)| (time, event))
}

/// What happened last, and the span that it concerned.
pub fn narrate(report: &Report, trace: &Trace, cursor: u64) -> (String, Option<SpanId>) {
    // A network has too many passes to search on every frame, and its steps are its events.
    let last = trace.network.is_none().then(|| latest(trace, cursor)).flatten();
    let (wait, within) = match last {
        Some((_, Event::Waited { worker, mark, within })) if cursor < trace.end => {
            (Some(Wait { worker, event: mark.event }), within)
        }
        _ => (None, None),
    };
    if let Some(sentence) = report.family().narrate(trace, cursor, wait) {
        return (sentence, within);
    }
    let sentence = match last {
        None if cursor < trace.end => "The launch has begun.".to_owned(),
        Some((_, Event::Started(id))) => return (started(trace, id), Some(id)),
        Some((_, Event::Waited { worker, .. })) if cursor < trace.end => {
            format!("{} waits.", trace.lane_name(worker))
        }
        Some((_, Event::Joined(join))) => joined(trace, join),
        Some((_, Event::Finished { worker })) if cursor < trace.end => match trace.role(worker) {
            Role::Slot | Role::Unit { .. } => "A workgroup finished.".to_owned(),
            _ => format!("{} has nothing left to do.", trace.lane_name(worker)),
        },
        _ => "The run has finished.".to_owned(),
    };
    (sentence, within)
}

fn started(trace: &Trace, id: SpanId) -> String {
    let (pass, span) = (&trace.passes[id.pass], id.get(trace));
    let (who, what) = (trace.lane_name(id.place.lane), pass.label(&span.units));
    let sentence = match span.stolen_from {
        Some(owner) => {
            format!("{who} ran dry and took {what} from the back of {}.", trace.lane_name(owner))
        }
        None if trace.is_on_gpu() => format!("The device started {what}."),
        None => format!("{who} started {what}."),
    };
    if trace.passes.len() > 1 { format!("{}: {sentence}", pass.name) } else { sentence }
}

pub fn joined(trace: &Trace, join: &JoinEvent) -> String {
    let what = match join.operands {
        Operands::Lane(lane) => format!("{}'s accumulator was joined", trace.lane_name(lane)),
        Operands::Halves { begin, middle, end } => {
            format!(
                "{} joined {} with {}",
                trace.lane_name(join.by),
                span(&(begin..middle)),
                span(&(middle..end))
            )
        }
        Operands::Workgroups { last: Some(last) } => {
            format!("Workgroup {} arrived last and joined the partials", grouped(last))
        }
        Operands::Alone if !trace.accesses.is_empty() => "The shared total was read".to_owned(),
        Operands::Alone => "There was nothing to join".to_owned(),
        Operands::Workgroups { last: None } => "A second dispatch joined the partials".to_owned(),
    };
    if join.value.is_hidden() { format!("{what}.") } else { format!("{what}: {}.", join.value.rounded(7)) }
}
