//! What each part of a loop's range cost, as one launch measured it.

use crate::trace::Pass;

/// The time that the iterations before any point take. Within a measured span it is spread evenly.
#[derive(Clone, Debug)]
pub struct Costs {
    /// Shares of the range, from 0 to 1, and the nanoseconds up to each.
    points: Vec<(f64, f64)>,
}

impl Costs {
    /// From spans as a start, an end and a time. Those that were merged may overlap.
    pub fn new(spans: impl Iterator<Item = (f64, f64, f64)>) -> Self {
        let steps = spans.filter(|(start, end, _)| start < end);
        let mut steps =
            Vec::from_iter(steps.flat_map(|(start, end, time)| {
                [(start, time / (end - start)), (end, -time / (end - start))]
            }));
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut points, mut density) = (vec![(0.0, 0.0)], 0.0_f64);
        for (at, change) in steps.into_iter().chain([(1.0, 0.0)]) {
            let (last, so_far) = points[points.len() - 1];
            points.extend((at > last).then_some((at, so_far + density.max(0.0) * (at - last))));
            density += change;
        }
        Self { points }
    }

    /// Its times are multiplied by `scale`.
    pub fn of(pass: &Pass, scale: f64) -> Self {
        let count = pass.space.count.max(1) as f64;
        Self::new((0..pass.span_count()).map(|rank| pass.place(rank)).map(|place| {
            let (units, time) = (pass.units(place), pass.lanes[place.lane].time(place.position));
            (units.start as f64 / count, units.end as f64 / count, (time.end - time.start) as f64 * scale)
        }))
    }

    pub fn before(&self, share: f64) -> f64 {
        let next = self.points.partition_point(|(at, _)| *at < share).clamp(1, self.points.len() - 1);
        let ((from, low), (to, high)) = (self.points[next - 1], self.points[next]);
        low + (high - low) * (share - from) / (to - from)
    }
}
