//! Checks a trace's shape: everything ran exactly once, and every steal was possible.

use std::ops::Range;

use super::{Cause, Finding};
use crate::text::{grouped, span};
use crate::trace::{Pass, Role, Trace, fingerprint};

pub fn check(trace: &Trace) -> Option<Finding> {
    let in_pass = |(number, pass): (usize, &Pass)| {
        let found = coverage(pass).or_else(|| steals(trace, pass)).or_else(|| teammates(trace, pass))?;
        Some(Finding { unit: found.unit.map(|(_, unit)| (number, unit)), ..found })
    };
    trace.passes.iter().enumerate().find_map(in_pass).or_else(|| input_coverage(trace))
}

fn finding(pass: &Pass, unit: Option<u64>, time: u64, sentence: String) -> Option<Finding> {
    let (index, found) = (
        unit.map(|unit| pass.space.first_item(unit)),
        Finding::new(format!("In \"{}\", {sentence}.", pass.name)),
    );
    Some(Finding { index, time: Some(time), unit: unit.map(|unit| (0, unit)), ..found })
}

fn named(pass: &Pass, units: &Range<u64>) -> String {
    let several = format!("{}s {}", pass.space.noun, span(units));
    match units.end - units.start {
        1 => format!("{} {}", pass.space.noun, grouped(units.start)),
        count if count <= pass.chunk => format!("{} ({several})", pass.label(units)),
        _ => several,
    }
}

fn coverage(pass: &Pass) -> Option<Finding> {
    let count = pass.space.count;
    if pass.merged > 1 {
        let leaders = pass.lanes.iter().filter(|lane| lane.role.leads());
        if leaders.fold(0u64, |sum, lane| sum.wrapping_add(lane.fingerprint)) == fingerprint(&(0..count)) {
            return None;
        }
        return finding(pass, None, pass.time.end, "some work was lost or repeated".to_owned());
    }
    let lost = |units: Range<u64>| {
        finding(pass, Some(units.start), pass.time.end, format!("{} never ran", named(pass, &units)))
            .map(|found| found.because((Cause::LostWork, "That work was lost.")))
    };
    let mut next = 0;
    for rank in 0..pass.span_count() {
        let place = pass.place(rank);
        let units = pass.units(place);
        if units.start > next {
            return lost(next..units.start);
        }
        if units.start < next {
            let twice = named(pass, &(units.start..units.end.min(next)));
            let time = pass.lanes[place.lane].time(place.position).end;
            return finding(pass, Some(units.start), time, format!("{twice} ran more than once"))
                .map(|found| found.because((Cause::RepeatedWork, "That work was repeated.")));
        }
        if units.end > count {
            let beyond = named(pass, &(count..units.end));
            return finding(pass, None, pass.time.end, format!("{beyond} ran, beyond the end"));
        }
        next = units.end.next_multiple_of(pass.sampled_every);
    }
    if next < count { lost(next..count) } else { None }
}

/// An owner takes from its front and thieves from its back, so a stolen chunk must lie in the
/// owner's block, beyond all that the owner ran of it.
fn steals(trace: &Trace, pass: &Pass) -> Option<Finding> {
    let own_end = |lane: &crate::trace::Lane| {
        (0..lane.len()).filter(|at| lane.stolen_from(*at).is_none()).map(|at| lane.units(at).end).max()
    };
    let fronts: Vec<_> = pass.lanes.iter().map(own_end).collect();
    for (worker, lane) in pass.lanes.iter().enumerate().filter(|(_, lane)| lane.role.leads()) {
        for position in 0..lane.len() {
            let units = lane.units(position);
            let holds = |owned: &Range<u64>| owned.start <= units.start && units.end <= owned.end;
            let complaint = match lane.stolen_from(position) {
                None if lane.owned.as_ref().is_none_or(holds) => continue,
                None => "ran, without stealing it or owning it,".to_owned(),
                Some(owner) => {
                    let owned = pass.lanes[owner].owned.as_ref().is_some_and(holds);
                    if owner != worker && owned && fronts[owner].is_none_or(|front| front <= units.start) {
                        continue;
                    }
                    format!("stole from {}, which did not hold it at its back,", trace.lane_name(owner))
                }
            };
            let sentence = format!("{} {complaint} {}", trace.lane_name(worker), pass.label(&units));
            return finding(pass, Some(units.start), lane.time(position).start, sentence);
        }
    }
    None
}

fn teammates(trace: &Trace, pass: &Pass) -> Option<Finding> {
    pass.lanes.iter().enumerate().find_map(|(thread, lane)| {
        let Role::Member { rank, .. } = lane.role else { return None };
        let leader = &pass.lanes[thread.checked_sub(rank as usize)?];
        if leader.fingerprint == lane.fingerprint {
            return None;
        }
        let sentence = format!("{} did not run the same league ranks as its leader", trace.lane_name(thread));
        finding(pass, None, pass.time.end, sentence)
    })
}

/// A large GPU run takes several passes, which must meet end to end.
fn input_coverage(trace: &Trace) -> Option<Finding> {
    let mut next = 0;
    for items in trace.passes.iter().filter(|pass| pass.covers_input).map(|pass| &pass.space.items) {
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
