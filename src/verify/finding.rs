//! A disagreement with the reference, and where in the run it lies.

use super::Cause;
use super::cause::Reason;
use crate::trace::Trace;

#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// The first item concerned.
    pub index: Option<u64>,
    /// When it happened, if the trace shows that.
    pub time: Option<u64>,
    /// The pass and the unit at fault, or else the node of a network.
    pub unit: Option<(usize, u64)>,
    pub node: Option<usize>,
    pub cause: Option<Cause>,
    pub sentence: String,
}

impl Finding {
    pub fn new(sentence: String) -> Self {
        Self { sentence, ..Self::default() }
    }

    pub fn because(self, (cause, why): Reason) -> Self {
        Self {
            cause: Some(cause),
            sentence: format!("{} {why}", self.sentence).trim_end().to_owned(),
            ..self
        }
    }

    pub fn explained(self, reason: Option<Reason>) -> Self {
        reason.into_iter().fold(self, Self::because)
    }

    /// At the end of the span that ran `unit`, or of its pass if none did.
    pub fn in_unit(self, trace: &Trace, number: usize, unit: u64) -> Self {
        let pass = &trace.passes[number];
        let end =
            pass.span_of(unit).map_or(pass.time.end, |place| pass.lanes[place.lane].time(place.position).end);
        Self { time: Some(end), unit: Some((number, unit)), ..self }
    }

    /// Says which span of a pass worked on its item.
    pub fn made_in(mut self, trace: &Trace, number: usize) -> Self {
        let pass = &trace.passes[number];
        let Some(unit) = self.index.and_then(|item| pass.space.unit_of(item)) else {
            return Self { time: Some(pass.time.end), ..self };
        };
        let label = pass.label(&pass.span_of(unit).map_or(unit..unit + 1, |place| pass.units(place)));
        self.sentence += &format!(" It comes from {label} of \"{}\".", pass.name);
        self.in_unit(trace, number, unit)
    }
}
