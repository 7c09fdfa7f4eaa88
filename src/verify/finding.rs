//! A disagreement with the reference, and where in the run it lies.

use super::cause::Reason;
use super::{Cause, Mismatch};
use crate::op::Value;
use crate::text::{grouped, span};
use crate::trace::{JoinEvent, LevelState, Operands, Place, Trace};

/// A scan's first wrong output. Of several channels, it has the one that is wrong.
#[derive(Clone, Debug)]
pub struct WrongOutput {
    pub index: u64,
    pub got: Value,
    pub expected: Value,
}

#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// The first item concerned.
    pub index: Option<u64>,
    /// When it happened, if the trace shows that.
    pub time: Option<u64>,
    /// The pass and the unit at fault, or else the node of a network.
    pub unit: Option<(usize, u64)>,
    pub node: Option<usize>,
    /// Where a team's members each have a span for that unit, the one whose value is wrong.
    pub lane: Option<usize>,
    pub cause: Option<Cause>,
    pub sentence: String,
    pub output: Option<WrongOutput>,
}

impl Finding {
    pub fn new(sentence: String) -> Self {
        Self { sentence, ..Self::default() }
    }

    /// `what` is the kind of value, as in "the partial of".
    pub fn in_span(trace: &Trace, number: usize, place: Place, what: &str, wrong: Mismatch) -> Self {
        let pass = &trace.passes[number];
        let (units, name) = (pass.units(place), trace.lane_name(place.lane));
        let by = if trace.is_on_gpu() { String::new() } else { format!(" on {name}") };
        let sentence =
            format!("In \"{}\", {what} {}{by} {}.", pass.name, pass.label(&units), wrong.complaint);
        Self {
            index: Some(pass.space.first_item(units.start)),
            time: Some(pass.lanes[place.lane].time(place.position).end),
            unit: Some((number, units.start)),
            lane: Some(place.lane).filter(|lane| !pass.lanes[*lane].role.leads()),
            ..Self::new(sentence).explained(wrong.reason)
        }
    }

    pub fn in_level(level: &LevelState, entry: u64, length: u64, what: &str, wrong: Mismatch) -> Self {
        let sentence =
            format!("In \"{}\", the {what} at entry {} {}.", level.name, grouped(entry), wrong.complaint);
        Self { index: Some(level.items(entry, length).start), ..Self::new(sentence).explained(wrong.reason) }
    }

    pub fn in_join(trace: &Trace, join: &JoinEvent, wrong: Mismatch) -> Self {
        let pass = &trace.passes[trace.joined_pass];
        let (what, first_unit) = match join.operands {
            Operands::Lane(lane) => {
                let joined = &pass.lanes[lane];
                (trace.lane_name(lane), (0..joined.len()).map(|at| joined.units(at).start).min())
            }
            Operands::Halves { begin, middle, end } => (
                format!("{}s {} and {}", pass.space.noun, span(&(begin..middle)), span(&(middle..end))),
                Some(begin),
            ),
            Operands::Alone if !trace.accesses.is_empty() => {
                ("the items, in the shared total,".to_owned(), None)
            }
            Operands::Alone => ("the only chunk".to_owned(), None),
            Operands::Workgroups { .. } => ("the workgroups' partials".to_owned(), None),
        };
        Self {
            index: first_unit.map(|unit| pass.space.first_item(unit)),
            time: Some(join.time),
            ..Self::new(format!("The join of {what} {}.", wrong.complaint)).explained(wrong.reason)
        }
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
