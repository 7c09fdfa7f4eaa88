//! Level of detail: spans too narrow to see are folded together, so drawing costs follow pixels.

use std::ops::Range;

use crate::trace::{Event, Lane, Mark, Pass, Place, Trace};

/// One span, or several folded into one.
#[derive(Debug, PartialEq)]
pub struct Piece {
    pub time: Range<u64>,
    /// The first of its spans.
    pub position: usize,
    pub spans: usize,
}

/// The spans of `lane` that touch `view`. Those shorter than `grain` are folded, a grain at a time.
pub fn by_time(lane: &Lane, view: Range<u64>, grain: u64) -> impl Iterator<Item = Piece> {
    let (mut next, mut spans) = (lane.ended_by(view.start), 1);
    std::iter::from_fn(move || {
        let first = (next < lane.len()).then(|| lane.time(next)).filter(|time| time.start < view.end)?;
        let position = next;
        next = lane.ended_by_near(first.start.saturating_add(grain), position + spans).max(position + 1);
        spans = next - position;
        Some(Piece { time: first.start..lane.time(next - 1).end, position, spans })
    })
}

/// A pass's spans in the order of their units, each with the units up to the next one shown. Of
/// those narrower than `grain`, one stands for its neighbours.
pub fn by_unit(pass: &Pass, grain: u64) -> impl Iterator<Item = (Place, Range<u64>)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let place = (next < pass.span_count()).then(|| pass.place(next))?;
        let units = pass.units(place);
        let following = pass.begun_by(units.start.saturating_add(grain.saturating_sub(1))).max(next + 1);
        next = following;
        let end = pass.units(pass.place(following - 1)).end.next_multiple_of(pass.sampled_every);
        Some((place, units.start..end.min(pass.space.count)))
    })
}

/// The share of the workers that are busy in each of `bars` equal slices of the run.
pub fn activity(trace: &Trace, bars: usize) -> Vec<f32> {
    /// Of more lanes, an even sample is taken.
    const MOST_LANES: usize = 32;
    if trace.is_on_gpu() {
        let most = trace.passes.iter().map(|pass| pass.crowd.peak).max().unwrap_or(0).max(1) as f32;
        let running = |time| trace.passes.iter().map(|pass| pass.crowd.running_at(time)).sum::<u64>() as f32;
        return (0..bars)
            .map(|bar| running((trace.end as f64 * (bar as f64 + 0.5) / bars as f64) as u64) / most)
            .collect();
    }
    let workers = (0..trace.lane_count()).step_by(trace.lane_count().div_ceil(MOST_LANES).max(1));
    let edge = |bar: usize| (trace.end as f64 * bar as f64 / bars as f64) as u64;
    let busy_until = |time: u64| -> f64 {
        let lanes = workers.clone().flat_map(|worker| trace.lanes_of(worker));
        lanes.map(|lane| lane.busy_until(time) as f64).sum()
    };
    let share = |bar: usize| {
        // In a very short run, several slices lie within one nanosecond.
        let (start, end) = (edge(bar), edge(bar + 1).max(edge(bar) + 1));
        (busy_until(end) - busy_until(start)) / ((end - start) as f64 * workers.len().max(1) as f64)
    };
    let mut shares = Vec::from_iter((0..bars).map(share));
    // A wait inside a span is no work. One between two rows is in no span.
    let marks = workers.clone().flat_map(|worker| trace.lanes_of(worker)).flat_map(|lane| &lane.marks);
    for Mark { time, .. } in marks.filter(|mark| mark.event.is_wait() && mark.event != Event::Rendezvous) {
        let first = (time.start as f64 / trace.end as f64 * bars as f64) as usize;
        for bar in (first..bars).take_while(|bar| edge(*bar) < time.end) {
            let (start, end) = (edge(bar), edge(bar + 1).max(edge(bar) + 1));
            let waited = end.min(time.end).saturating_sub(start.max(time.start));
            shares[bar] -= waited as f64 / ((end - start) as f64 * workers.len() as f64);
        }
    }
    shares.into_iter().map(|share| share.max(0.0) as f32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Clock, Engine, RunSpec, Schedule, Source, Workload};

    #[test]
    fn folding_bounds_the_pieces_and_loses_no_span() {
        let (data, workload) = (Source::random(100_000, 1), Workload::Ramp);
        let (threads, chunk, schedule) = (Some(2), Some(1), Schedule::Stealing);
        let spec = RunSpec {
            data,
            workload,
            threads,
            chunk,
            schedule,
            clock: Clock::Simulated,
            ..RunSpec::default()
        };
        let trace = Engine::new().execute(&spec).unwrap().trace.unwrap();
        let (pass, lane) = (&trace.passes[0], &trace.passes[0].lanes[0]);

        let pieces: Vec<_> = by_time(lane, 0..trace.end, trace.end / 500).collect();
        assert!(pieces.len() < 600);
        assert_eq!(pieces.iter().map(|piece| piece.spans).sum::<usize>(), lane.len());
        assert_eq!(
            by_time(lane, lane.time(7), 1).collect::<Vec<_>>(),
            [Piece { time: lane.time(7), position: 7, spans: 1 }]
        );
        assert!(
            by_unit(pass, 200)
                .map(|(_, units)| units)
                .eq((0..500).map(|piece| piece * 200..piece * 200 + 200))
        );
        // Each claim is a gap, which counts for less as the items grow costlier.
        let busy = activity(&trace, 10);
        assert!(busy[..9].is_sorted() && (0.5..0.8).contains(&busy[8]), "{busy:?}");
    }
}
