//! What is selected, followed and shown of a run.

use super::{Action, Look, State};
use crate::gui::playback::Move;
use crate::replay::{SpanId, Subject, phase_at};
use crate::spec::View;
use crate::trace::{Place, Trace};

impl State {
    pub(super) fn on_look(&mut self, look: Look) {
        match look {
            Look::Hover(span) => self.hovered = Some(span),
            Look::Select(span) => (self.selected, self.followed) = (span, None),
            Look::SelectNext(rows) => self.select_next(rows),
            Look::Follow(subject) => {
                self.followed =
                    subject.zip(self.trace()).map(|(subject, trace)| (subject, subject.provenance(trace)));
            }
            Look::Slice(slice) => self.slice = slice,
            Look::View(view) => self.view = view,
            Look::FitSelection => {
                let time = self.selected.zip(self.trace()).map(|(id, trace)| id.get(trace).time);
                self.apply(Action::Play(time.map_or(Move::ResetView, Move::Fit)));
            }
            Look::GoToFault => self.go_to_fault(),
        }
    }

    /// The span in which the verifier found the first wrong value.
    pub fn faulty_span(&self) -> Option<SpanId> {
        let (phase, unit) = self.report.as_ref()?.verdict.wrong_unit?;
        Some(SpanId { phase, place: self.trace()?.phases.get(phase)?.span_of(unit)? })
    }

    pub(super) fn go_to_fault(&mut self) {
        let Some((report, time)) =
            self.report.clone().and_then(|report| Some((report.clone(), report.verdict.wrong_at?)))
        else {
            return;
        };
        let Some(trace) = report.trace.as_ref().filter(|_| !self.is_veiled()) else { return };
        self.apply(Action::Play(Move::Seek(time as f64)));
        self.on_look(Look::Select(self.faulty_span()));
        // A span too brief to see is brought close.
        let is_brief = |id: &SpanId| id.get(trace).time.count() as u64 <= trace.end / 300;
        let fitted = self.selected.filter(is_brief).map(|id| id.get(trace).time);
        self.apply(Action::Play(fitted.map_or(Move::ResetView, Move::Fit)));
        let nodes = trace.network.as_ref().map_or(0, |network| network.nodes.len());
        if let Some(node) = report.verdict.wrong_node.filter(|node| *node < nodes) {
            self.slice = trace
                .network
                .iter()
                .map(|network| u64::from(network.nodes[node].cell).saturating_sub(8))
                .sum();
            self.on_look(Look::Follow(Some(Subject::Node(node))));
        }
        self.view = if self.view == View::Plan { View::Window } else { self.view };
    }

    fn select_next(&mut self, rows: isize) {
        let Some(trace) = self.trace() else { return };
        if let Some(network) = &trace.network {
            let (circuit, lit) = (&network.circuit, self.followed.as_ref().map(|(subject, _)| *subject));
            let outputs = if circuit.outputs.is_empty() { &[circuit.total] } else { &circuit.outputs[..] };
            let current = outputs.iter().position(|node| lit == Some(Subject::Node(*node)));
            return self
                .on_look(Look::Follow(Some(Subject::Node(outputs[stepped(current, rows, outputs.len())]))));
        }
        let spans = spans_at(trace, self.playback.cursor());
        let current = spans
            .iter()
            .position(|id| self.selected.is_some_and(|selected| selected.place.lane == id.place.lane));
        self.on_look(Look::Select(spans.get(stepped(current, rows, spans.len().max(1))).copied()));
    }
}

fn stepped(current: Option<usize>, by: isize, count: usize) -> usize {
    current.map_or(0, |current| (current as isize + by).rem_euclid(count as isize) as usize)
}

/// The latest span of each lane that has begun any.
fn spans_at(trace: &Trace, cursor: u64) -> Vec<SpanId> {
    let phase = phase_at(trace, cursor);
    let lanes = trace.phases.get(phase).into_iter().flat_map(|phase| phase.lanes.iter().enumerate());
    lanes
        .filter_map(|(lane, own)| {
            Some(SpanId { phase, place: Place { lane, position: own.started_by(cursor).checked_sub(1)? } })
        })
        .collect()
}
