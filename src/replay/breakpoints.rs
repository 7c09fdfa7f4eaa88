//! Where playing stops by itself.

use crate::pattern::Events;
use crate::trace::{Lane, Trace};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Breakpoints {
    pub steal: bool,
    /// A barrier or a collective.
    pub barrier: bool,
    /// The start of a pass, such as a scan's next level.
    pub level: bool,
    /// The start of any span that holds this item.
    pub item: Option<u64>,
    /// The first value that the verifier found wrong.
    pub wrong: bool,
    /// The events of the code pane's marked lines, which [`Code`](super::Code) finds.
    pub lines: Events,
}

impl Breakpoints {
    /// The first stop later than `after` and no later than `until`.
    pub fn first_between(&self, trace: &Trace, wrong_at: Option<u64>, after: u64, until: u64) -> Option<u64> {
        let steal = |lane: &Lane| {
            let stolen =
                (lane.started_by(after)..lane.started_by(until)).find(|at| lane.stolen_from(*at).is_some());
            stolen.map(|position| lane.time(position).start)
        };
        let barrier = |lane: &Lane| {
            let later = &lane.marks[lane.marks.partition_point(|mark| mark.time.end <= after)..];
            let marks = later.iter().take_while(|mark| mark.time.start <= until);
            marks
                .filter(|mark| mark.event.is_barrier())
                .map(|mark| mark.time.start)
                .find(|time| *time > after)
        };
        let stops = trace.passes.iter().flat_map(|pass| {
            let item = self.item.and_then(|item| pass.space.unit_of(item)).and_then(|unit| {
                let place = pass.span_of(unit)?;
                Some(pass.lanes[place.lane].time(place.position).start)
            });
            let steals = pass.lanes.iter().filter(|_| self.steal).filter_map(steal);
            let barriers = pass.lanes.iter().filter(|_| self.barrier).filter_map(barrier);
            steals.chain(barriers).chain(self.level.then_some(pass.time.start)).chain(item)
        });
        let steps = trace
            .network
            .iter()
            .filter(|_| self.barrier)
            .flat_map(|network| &network.times)
            .map(|step| step.end);
        // Playing starts after time 0, and must still meet a fault there.
        let wrong = wrong_at.filter(|_| self.wrong).map(|time| time.clamp(1, trace.end));
        stops.chain(steps).chain(wrong).filter(|time| after < *time && *time <= until).min()
    }
}
