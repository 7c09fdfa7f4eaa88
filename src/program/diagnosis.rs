//! Where a captured loop's time went over all of its launches, in OpenMP's words.

use super::percent;
use crate::format::stored::{Kind, Traits};
use crate::format::{Loop, Outline};
use crate::run::Report;
use crate::text::{counted, duration, grouped};
use crate::trace::{Pass, Place};
use crate::tune::{Diagnosis, Loss, Shares};

const NEGLIGIBLE: f64 = 0.05;

/// With the span of `launch` that the finding is about. A loop of the Rust library gets its launch's own.
pub fn diagnose(outline: &Outline, at: usize, launch: &Report) -> Option<(Diagnosis, Option<Place>)> {
    let each = &outline.loops[at];
    if each.captured.is_none() {
        return Some((Diagnosis::of(launch)?, None));
    }
    let (work, span) = (outline.work(each)?, outline.span_of(each) as f64);
    let idle = each.imbalance() as f64 / span;
    let scheduling = (1.0 - work - idle).max(0.0);
    let claims = (each.totals.claiming as f64 / span).min(scheduling);
    let losses =
        [(Loss::Imbalance, idle), (Loss::SchedulingOverhead, claims), (Loss::Launch, scheduling - claims)];
    let largest =
        losses.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| idle.max(scheduling) >= NEGLIGIBLE);
    let crowding = outline.crowding().filter(|(_, cores)| each.totals.threads > *cores);
    let loss = crowding.map(|_| Loss::Oversubscription).or(largest.map(|(loss, _)| loss));
    let (mut culprit, pass) = (None, launch.trace.as_ref()?.passes.first()?);
    let (finding, advice) = match loss {
        Some(Loss::Oversubscription) => (
            format!("Its {} threads take turns on {}, so they wait for one another.", each.totals.threads, counted(crowding?.1, "core")),
            "Record it on fewer threads, or as a profile to predict more.".to_owned(),
        ),
        Some(Loss::Imbalance) => {
            let cause;
            (cause, culprit) = uneven(each, pass).unzip();
            let cause = cause.unwrap_or_default();
            (format!("Threads wait for the slowest for {} of the loop's time. {cause}", percent(idle)), rebalance(outline, each))
        }
        Some(Loss::SchedulingOverhead) => {
            let chunks = each.totals.chunks.unwrap_or(1).max(1);
            let [work, claim] = [each.totals.mean_busy, each.totals.claiming]
                .map(|time| duration(time as f64 * each.totals.threads as f64 / chunks as f64));
            let remedy = if each.is_tunable() { "Tune it: a larger chunk should be faster." } else { "Write a larger chunk." };
            (format!("Handing out {} takes {} of its time: about {claim} for each {work} of work.", counted(chunks, "chunk"), percent(claims)), remedy.to_owned())
        }
        Some(_) => (
            format!(
                "Starting the threads and meeting at the end takes {} of its time. A launch lasts {}.",
                percent(scheduling - claims),
                duration(span / each.totals.launches.max(1) as f64)
            ),
            "Give each launch more work. If each loop has a parallel region of its own, put one around several.".to_owned(),
        ),
        None if each.totals.threads == 1 => ("It ran on one thread.".to_owned(), String::new()),
        None => (format!("No loss is large: {} of the time is work.", percent(work)), String::new()),
    };
    let shares = Shares { work, scheduling, barriers: 0.0, idle };
    Some((
        Diagnosis {
            shares,
            loss,
            finding: finding.trim_end().to_owned(),
            advice,
            setting: None,
            trial: None,
            bandwidth: None,
        },
        culprit,
    ))
}

/// What made one launch uneven.
fn uneven(each: &Loop, pass: &Pass) -> Option<(String, Place)> {
    let length = |place: &Place| pass.lanes[place.lane].time(place.position).count();
    let total = pass.lanes.iter().map(|lane| lane.busy() as f64).sum::<f64>().max(1.0);
    let (threads, spans) = (pass.lanes.len(), (0..pass.span_count()).map(|rank| pass.place(rank)));
    let longest = spans.max_by_key(length)?;
    let (last, lane) = pass
        .lanes
        .iter()
        .enumerate()
        .filter(|(_, lane)| lane.len() > 0)
        .max_by_key(|(_, lane)| lane.end())?;
    let (held, fair) = (length(&longest) as f64 / total, 1.0 / threads as f64);
    if each.is_static() || each.has(Traits::HIDDEN) {
        let (busiest, lane) = pass.lanes.iter().enumerate().max_by_key(|(_, lane)| lane.busy())?;
        let text = format!(
            "In this launch, thread {busiest} has {} of the work, where {} would be even.",
            percent(lane.busy() as f64 / total),
            percent(fair)
        );
        return Some((text, Place { lane: busiest, position: lane.len().checked_sub(1)? }));
    }
    if pass.merged == 1 && held > fair {
        let (chunks, units) = (pass.span_count() as u64, pass.units(longest));
        let count = if chunks <= 4 * threads as u64 {
            format!("only {}", counted(chunks, "chunk"))
        } else {
            counted(chunks, "chunk")
        };
        let which = if units.start == 0 {
            "the first".to_owned()
        } else {
            format!("the one from iteration {}", grouped(units.start))
        };
        return Some((
            format!("This launch has {count}, and {which} holds {} of the work.", percent(held)),
            longest,
        ));
    }
    let place = Place { lane: last, position: lane.len() - 1 };
    Some((
        format!(
            "In this launch, thread {last} ends last, in a chunk of {}.",
            duration(length(&place) as f64)
        ),
        place,
    ))
}

fn rebalance(outline: &Outline, each: &Loop) -> String {
    let is_few = each.iterations_a_launch().is_some_and(|count| count < 2 * each.totals.threads);
    let is_finest = each.totals.clause.is_some_and(|it| it.kind == Kind::Dynamic && it.chunk == Some(1));
    let advice = match () {
        () if each.has(Traits::NOWAIT) => {
            "It is nowait, so its early threads go on to what follows, and may lose nothing."
        }
        () if each.totals.clause.is_none() => {
            "The runtime does not divide this work, so no schedule can change it."
        }
        () if is_few || is_finest => {
            "Single iterations are too large to even out. Split them, or collapse the loop with the one inside it."
        }
        () if each.is_tunable() => "Tune it: a smaller chunk should even it out.",
        () if each.has(Traits::ORDERED) => "An ordered loop is not tuned. Try a smaller chunk by hand.",
        () if each.is_kokkos() => {
            "Give its policy Kokkos::Schedule<Kokkos::Dynamic> and rebuild, and a parallel_for can be tuned."
        }
        () if outline.is_profile() => {
            "Write schedule(runtime) and rebuild, and tuning can try other schedules for real."
        }
        () => {
            "A static loop cannot be changed without rebuilding. Record a profile to predict other schedules, or write schedule(runtime) and tune it."
        }
    };
    advice.to_owned()
}
