//! The time of a moment that a lesson names.

use super::{Breakpoints, next_event};
use crate::run::Report;
use crate::spec::Moment;

/// The time of `moment`, or the end of a run that has no such moment.
pub fn time_of(moment: Moment, report: &Report) -> u64 {
    let Some(trace) = &report.trace else { return 0 };
    let (none, first) =
        (Breakpoints::default(), |on: Breakpoints| on.first_between(trace, None, 0, trace.end));
    let time = match moment {
        Moment::Play | Moment::Start => Some(0),
        Moment::End => None,
        Moment::Share(share) => Some((share.clamp(0.0, 1.0) * trace.end as f64) as u64),
        Moment::Step(step) => {
            let later = |cursor: &u64| Some(next_event(trace, *cursor)).filter(|next| next > cursor);
            std::iter::successors(Some(0), later).nth(step as usize)
        }
        Moment::FirstSteal => first(Breakpoints { steal: true, ..none }),
        Moment::FirstBarrier => first(Breakpoints { barrier: true, ..none }),
        Moment::Fault => report.verdict.wrong_at,
    };
    time.unwrap_or(trace.end).min(trace.end)
}
