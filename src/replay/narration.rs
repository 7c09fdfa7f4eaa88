//! The events that stepping stops on, and a sentence for each.

use super::SpanId;
use crate::text::{grouped, span};
use crate::trace::{JoinEvent, Lane, Operands, Place, Role, Trace};

fn lanes(trace: &Trace) -> impl Iterator<Item = (usize, usize, &Lane)> {
    let phases = trace.phases.iter().enumerate();
    phases.flat_map(|(phase, own)| {
        own.lanes.iter().enumerate().map(move |(worker, lane)| (phase, worker, lane))
    })
}

/// The first event after `cursor`: a span's start, a lane's end, a join, or the end of the run.
pub fn next_event(trace: &Trace, cursor: u64) -> u64 {
    let in_lane = |(_, _, lane): (_, _, &Lane)| match lane.started_by(cursor) {
        next if next < lane.len() => lane.time(next).start,
        _ => lane.end(),
    };
    let joins = trace.joins.iter().map(|join| join.time);
    lanes(trace).map(in_lane).chain(joins).filter(|time| *time > cursor).min().unwrap_or(trace.end)
}

pub fn previous_event(trace: &Trace, cursor: u64) -> u64 {
    cursor.checked_sub(1).and_then(|before| latest(trace, before)).map_or(0, |(time, _)| time)
}

enum Event<'a> {
    Started(SpanId),
    Finished { worker: usize },
    Joined(&'a JoinEvent),
}

/// The last event at or before `cursor`. Of several at one instant, it is the most telling.
fn latest(trace: &Trace, cursor: u64) -> Option<(u64, Event<'_>)> {
    let in_lane = |(phase, worker, lane): (usize, usize, &Lane)| {
        let position = lane.started_by(cursor).checked_sub(1)?;
        if lane.end() <= cursor {
            return Some((lane.end(), 0, Event::Finished { worker }));
        }
        let id = SpanId { phase, place: Place { lane: worker, position } };
        Some((lane.time(position).start, 1 + u8::from(lane.victim(position).is_some()), Event::Started(id)))
    };
    let join =
        trace.joins.iter().rfind(|join| join.time <= cursor).map(|join| (join.time, 3, Event::Joined(join)));
    let events = lanes(trace).filter_map(in_lane).chain(join);
    events.max_by_key(|(time, weight, _)| (*time, *weight)).map(|(time, _, event)| (time, event))
}

/// What happened last, and the span that it concerned.
pub fn narrate(trace: &Trace, cursor: u64) -> (String, Option<SpanId>) {
    let sentence = match latest(trace, cursor) {
        None if cursor < trace.end => "The launch has begun.".to_owned(),
        Some((_, Event::Started(id))) => return (started(trace, id), Some(id)),
        Some((_, Event::Joined(join))) => joined(trace, join),
        Some((_, Event::Finished { worker })) if cursor < trace.end => match trace.role(worker) {
            Role::Slot => "A workgroup finished.".to_owned(),
            _ => format!("{} has nothing left to do.", trace.lane_name(worker)),
        },
        _ => "The run has finished.".to_owned(),
    };
    (sentence, None)
}

fn started(trace: &Trace, id: SpanId) -> String {
    let (phase, span) = (&trace.phases[id.phase], id.get(trace));
    let (who, what) = (trace.lane_name(id.place.lane), phase.label(&span.units));
    let sentence = match span.victim {
        Some(victim) => {
            format!("{who} ran dry and took {what} from the back of {}.", trace.lane_name(victim))
        }
        None if trace.ordered_only => format!("The device started {what}."),
        None => format!("{who} started {what}."),
    };
    if trace.phases.len() > 1 { format!("{}: {sentence}", phase.name) } else { sentence }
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
        Operands::Workgroups { last: None } => "A second dispatch joined the partials".to_owned(),
    };
    if join.value.is_hidden() { format!("{what}.") } else { format!("{what}: {}.", join.value.rounded(7)) }
}
