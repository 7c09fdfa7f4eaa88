//! What a trace looks like at a cursor. Everything here is a pure function of the two, so stepping
//! back needs no undo log.

mod breakpoints;
mod code;
mod comparison;
mod detail;
mod levels;
mod moments;
mod narration;
mod provenance;
mod tracked;
mod variables;

pub use breakpoints::Breakpoints;
pub use code::{Code, Position};
pub use comparison::{Comparison, Difference};
pub use detail::{activity, by_time, by_unit};
pub use levels::{EntryState, entry_at, front_at};
pub use moments::time_of;
pub use narration::{joined, narrate, next_event, previous_event};
pub use provenance::{Provenance, Subject};
pub use tracked::{Tracked, span_of_item};
pub use variables::variables;

use std::ops::Range;

use crate::op::Value;
use crate::trace::{Lane, Pass, Place, Span, Trace};

/// One span of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpanId {
    pub pass: usize,
    pub place: Place,
}

impl SpanId {
    pub fn get(self, trace: &Trace) -> Span {
        trace.passes[self.pass].lanes[self.place.lane].span(self.place.position)
    }
}

/// The latest pass with any spans that has begun by `cursor`.
pub fn pass_at(trace: &Trace, cursor: u64) -> usize {
    trace.passes.iter().rposition(|pass| pass.time.start <= cursor && pass.span_count() > 0).unwrap_or(0)
}

/// One worker at the cursor.
pub struct WorkerFrame {
    /// Its accumulator, hidden before its first span has ended.
    pub accumulated: Value,
    /// The span that it is in, and how far through.
    pub current: Option<(Span, f32)>,
}

pub fn worker_at(lane: &Lane, cursor: u64) -> WorkerFrame {
    let ended = lane.ended_by(cursor);
    let current = (ended < lane.len() && lane.time(ended).start <= cursor).then(|| lane.span(ended));
    WorkerFrame {
        accumulated: ended.checked_sub(1).map(|last| lane.span(last).running).unwrap_or_default(),
        current: current.map(|span| {
            let through = progress(&span.time, cursor);
            (span, through)
        }),
    }
}

/// How much of `time` has passed at `cursor`, from 0 to 1.
pub fn progress(time: &Range<u64>, cursor: u64) -> f32 {
    (cursor.saturating_sub(time.start) as f64 / (time.end - time.start).max(1) as f64).min(1.0) as f32
}

/// Whether nobody has yet claimed `unit` at `cursor`.
pub fn is_queued(pass: &Pass, unit: u64, cursor: u64) -> bool {
    pass.span_near(unit).is_some_and(|place| pass.lanes[place.lane].time(place.position).start > cursor)
}

#[cfg(test)]
mod code_tests;
#[cfg(test)]
mod listing_tests;
#[cfg(test)]
mod tests;
