//! Checks a trace's shape: everything ran exactly once, and every steal was possible.

use std::ops::Range;

use super::{Cause, Finding};
use crate::text::{grouped, span};
use crate::trace::{Phase, Role, Trace, fingerprint};

pub fn check(trace: &Trace) -> Option<Finding> {
    let in_phase = |(number, phase): (usize, &Phase)| {
        let found = coverage(phase).or_else(|| steals(trace, phase)).or_else(|| teammates(trace, phase))?;
        Some(Finding { unit: found.unit.map(|(_, unit)| (number, unit)), ..found })
    };
    trace.phases.iter().enumerate().find_map(in_phase).or_else(|| input_coverage(trace))
}

fn finding(phase: &Phase, unit: Option<u64>, time: u64, sentence: String) -> Option<Finding> {
    let (index, found) = (
        unit.map(|unit| phase.space.first_item(unit)),
        Finding::new(format!("In \"{}\", {sentence}.", phase.name)),
    );
    Some(Finding { index, time: Some(time), unit: unit.map(|unit| (0, unit)), ..found })
}

fn named(phase: &Phase, units: &Range<u64>) -> String {
    let several = format!("{}s {}", phase.space.noun, span(units));
    match units.end - units.start {
        1 => format!("{} {}", phase.space.noun, grouped(units.start)),
        count if count <= phase.chunk => format!("{} ({several})", phase.label(units)),
        _ => several,
    }
}

fn coverage(phase: &Phase) -> Option<Finding> {
    let count = phase.space.count;
    if phase.merged > 1 {
        let leaders = phase.lanes.iter().filter(|lane| lane.role.leads());
        if leaders.fold(0u64, |sum, lane| sum.wrapping_add(lane.fingerprint)) == fingerprint(&(0..count)) {
            return None;
        }
        return finding(phase, None, phase.time.end, "some work was lost or repeated".to_owned());
    }
    let lost = |units: Range<u64>| {
        finding(phase, Some(units.start), phase.time.end, format!("{} never ran", named(phase, &units)))
            .map(|found| found.because((Cause::LostWork, "That work was lost.")))
    };
    let mut next = 0;
    for rank in 0..phase.span_count() {
        let place = phase.place(rank);
        let units = phase.units(place);
        if units.start > next {
            return lost(next..units.start);
        }
        if units.start < next {
            let twice = named(phase, &(units.start..units.end.min(next)));
            let time = phase.lanes[place.lane].time(place.position).end;
            return finding(phase, Some(units.start), time, format!("{twice} ran more than once"))
                .map(|found| found.because((Cause::RepeatedWork, "That work was repeated.")));
        }
        if units.end > count {
            let beyond = named(phase, &(count..units.end));
            return finding(phase, None, phase.time.end, format!("{beyond} ran, beyond the end"));
        }
        next = units.end.next_multiple_of(phase.sampled_every);
    }
    if next < count { lost(next..count) } else { None }
}

/// An owner takes from its front and thieves from its back, so a stolen chunk must lie in the
/// victim's block, beyond all that the victim ran of it.
fn steals(trace: &Trace, phase: &Phase) -> Option<Finding> {
    let own_end = |lane: &crate::trace::Lane| {
        (0..lane.len()).filter(|at| lane.victim(*at).is_none()).map(|at| lane.units(at).end).max()
    };
    let fronts: Vec<_> = phase.lanes.iter().map(own_end).collect();
    for (worker, lane) in phase.lanes.iter().enumerate().filter(|(_, lane)| lane.role.leads()) {
        for position in 0..lane.len() {
            let units = lane.units(position);
            let holds = |owned: &Range<u64>| owned.start <= units.start && units.end <= owned.end;
            let complaint = match lane.victim(position) {
                None if lane.owned.as_ref().is_none_or(holds) => continue,
                None => "ran, without stealing it or owning it,".to_owned(),
                Some(victim) => {
                    let owned = phase.lanes[victim].owned.as_ref().is_some_and(holds);
                    if victim != worker && owned && fronts[victim].is_none_or(|front| front <= units.start) {
                        continue;
                    }
                    format!("stole from {}, which did not hold it at its back,", trace.lane_name(victim))
                }
            };
            let sentence = format!("{} {complaint} {}", trace.lane_name(worker), phase.label(&units));
            return finding(phase, Some(units.start), lane.time(position).start, sentence);
        }
    }
    None
}

fn teammates(trace: &Trace, phase: &Phase) -> Option<Finding> {
    phase.lanes.iter().enumerate().find_map(|(thread, lane)| {
        let Role::Member { rank, .. } = lane.role else { return None };
        let leader = &phase.lanes[thread.checked_sub(rank as usize)?];
        if leader.fingerprint == lane.fingerprint {
            return None;
        }
        let sentence = format!("{} did not run the same league ranks as its leader", trace.lane_name(thread));
        finding(phase, None, phase.time.end, sentence)
    })
}

/// A large GPU run takes several passes, which must meet end to end.
fn input_coverage(trace: &Trace) -> Option<Finding> {
    let mut next = 0;
    for items in trace.phases.iter().filter(|phase| phase.covers_input).map(|phase| &phase.space.items) {
        if items.start != next {
            break;
        }
        next = items.end;
    }
    let sentence = format!("No pass took up the items from {}.", grouped(next));
    let found = Finding {
        index: Some(next),
        time: Some(trace.end),
        cause: Some(Cause::LostWork),
        ..Finding::new(sentence)
    };
    // A network's items are followed along its wires instead.
    (next != trace.length && trace.network.is_none()).then_some(found)
}
