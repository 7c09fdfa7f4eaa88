//! The playhead, and what is selected and followed: all that the linked views share.

use super::playback::{Move, Playback};
use crate::pattern::Dialect;
use crate::replay::{Provenance, SpanId, Subject, activity, pass_at, time_of};
use crate::run::Report;
use crate::spec::{MemoryModel, Moment, View};
use crate::trace::{Place, Trace};

const ACTIVITY_SLICES: usize = 2048;

/// Changes what is lit or shown of a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Look {
    Hover(SpanId),
    Select(Option<SpanId>),
    /// Selects the span at the playhead this many rows down, or a network's next output.
    SelectNext(isize),
    FitSelection,
    /// Shows where a value came from, or stops showing that.
    Follow(Option<Subject>),
    /// The plane of a multi-dimensional range, the first lane of a wide network, or a GPU's first unit.
    Slice(u64),
    View(View),
    Memory(MemoryModel),
    Dialect(Dialect),
    /// Turns the code pane's variables, and a crowded data flow, to this worker.
    Worker(usize),
    GoToFault,
}

/// The runs that a [`Viewer`] works on.
#[derive(Clone, Copy)]
pub struct Runs<'a> {
    /// The one that selections refer to.
    pub report: Option<&'a Report>,
    /// The one that the playhead moves through. None while it may not move.
    pub played: Option<&'a Report>,
}

#[derive(Clone, Default)]
pub struct Viewer {
    pub playback: Playback,
    /// How busy the workers were in each equal slice of the run.
    pub activity: Vec<f32>,
    pub hovered: Option<SpanId>,
    pub selected: Option<SpanId>,
    pub followed: Option<(Subject, Provenance)>,
    pub slice: u64,
    /// The view last chosen, among tabs or for presenting.
    pub view: View,
    pub memory: MemoryModel,
    pub dialect: Dialect,
    /// The worker that was chosen, or whose span was.
    pub worker: Option<usize>,
}

impl Viewer {
    pub fn look(&mut self, look: Look, runs: Runs) {
        let trace = trace_of(runs.report);
        match look {
            Look::Hover(span) => self.hovered = Some(span),
            Look::Select(span) => self.select(span),
            Look::SelectNext(rows) => trace.into_iter().for_each(|trace| self.select_next(trace, rows)),
            Look::Follow(subject) => {
                self.followed =
                    subject.zip(trace).map(|(subject, trace)| (subject, subject.provenance(trace)));
            }
            Look::Slice(slice) => self.slice = slice,
            Look::View(view) => self.view = view,
            Look::Memory(model) => self.memory = model,
            Look::Dialect(dialect) => self.dialect = dialect,
            Look::Worker(worker) => self.worker = Some(worker).filter(|_| self.worker != Some(worker)),
            Look::FitSelection => {
                // A GPU's timeline shows some of its rows at a time.
                if let Some((id, trace)) =
                    self.selected.zip(trace).filter(|(_, trace)| trace.is_on_gpu() && trace.network.is_none())
                {
                    self.slice = trace.unit_of(id.place.lane);
                }
                let time = self.selected.zip(trace).map(|(id, trace)| id.get(trace).time);
                self.play(time.map_or(Move::ResetView, Move::Fit), runs);
            }
            Look::GoToFault => self.go_to_fault(runs),
        }
    }

    pub fn play(&mut self, wanted: Move, runs: Runs) {
        if let Some(trace) = trace_of(runs.played) {
            self.playback.apply(trace, wanted);
        }
    }

    /// Pauses at `moment` of the run, whose end is that of the longer of two.
    pub fn go_to(&mut self, moment: Moment, runs: Runs) {
        let report = if matches!(moment, Moment::End | Moment::Share(_)) { runs.played } else { runs.report };
        self.play(Move::Seek(report.map_or(0, |report| time_of(moment, report)) as f64), runs);
    }

    /// Plays `played` from its start.
    pub fn rewind(&mut self, played: Option<&Report>) {
        let trace = trace_of(played);
        self.playback.start(trace);
        self.activity = trace.map(|trace| activity(trace, ACTIVITY_SLICES)).unwrap_or_default();
    }

    /// Turns a GPU's timeline to the unit that ended last, where any late wave is.
    pub fn turn_to_last_unit(&mut self, report: Option<&Report>) {
        let Some(trace) = trace_of(report).filter(|trace| trace.units().is_some() && trace.network.is_none())
        else {
            return;
        };
        let last = trace
            .longest_pass()
            .and_then(|pass| (0..pass.lanes.len()).max_by_key(|lane| pass.lanes[*lane].end()));
        self.slice = trace.unit_of(last.unwrap_or(0)).saturating_sub(2);
    }

    pub fn select(&mut self, span: Option<SpanId>) {
        (self.selected, self.followed, self.worker) = (span, None, span.map(|id| id.place.lane));
    }

    fn follow(&mut self, subject: Subject, trace: &Trace) {
        self.followed = Some((subject, subject.provenance(trace)));
    }

    fn go_to_fault(&mut self, runs: Runs) {
        let Some(report) = runs.report.filter(|_| runs.played.is_some()) else { return };
        let Some((trace, time)) = report.trace.as_ref().zip(report.verdict.wrong_at) else { return };
        self.play(Move::Seek(time as f64), runs);
        self.select(faulty_span(report));
        // A span too brief to see is brought close.
        let is_brief = |id: &SpanId| id.get(trace).time.count() as u64 <= trace.end / 300;
        let fitted = self.selected.filter(is_brief).map(|id| id.get(trace).time);
        self.play(fitted.map_or(Move::ResetView, Move::Fit), runs);
        if let Some((number, network)) = report.verdict.wrong_node.zip(trace.network.as_ref())
            && let Some(node) = network.nodes.get(number)
        {
            self.slice = u64::from(node.cell).saturating_sub(8);
            self.follow(Subject::Node(number), trace);
        }
        if self.view == View::Plan {
            self.view = View::Window;
        }
    }

    fn select_next(&mut self, trace: &Trace, rows: isize) {
        if let Some(network) = &trace.network {
            let (circuit, lit) = (&network.circuit, self.followed.as_ref().map(|(subject, _)| *subject));
            let outputs = if circuit.outputs.is_empty() { &[circuit.total] } else { &circuit.outputs[..] };
            let current = outputs.iter().position(|node| lit == Some(Subject::Node(*node)));
            return self.follow(Subject::Node(outputs[stepped(current, rows, outputs.len())]), trace);
        }
        let spans = spans_at(trace, self.playback.cursor());
        let current = spans
            .iter()
            .position(|id| self.selected.is_some_and(|selected| selected.place.lane == id.place.lane));
        self.select(spans.get(stepped(current, rows, spans.len().max(1))).copied());
    }
}

/// The span in which the verifier found the first wrong value.
pub fn faulty_span(report: &Report) -> Option<SpanId> {
    let (pass, unit) = report.verdict.wrong_unit?;
    let own = report.trace.as_ref()?.passes.get(pass)?;
    let leader = own.span_of(unit)?;
    // Every member of a team has a span for each of its leader's.
    let has_it = |lane: &usize| own.lanes.get(*lane).is_some_and(|lane| leader.position < lane.len());
    Some(SpanId {
        pass,
        place: Place { lane: report.verdict.wrong_lane.filter(has_it).unwrap_or(leader.lane), ..leader },
    })
}

fn trace_of(report: Option<&Report>) -> Option<&Trace> {
    report?.trace.as_ref()
}

fn stepped(current: Option<usize>, by: isize, count: usize) -> usize {
    current.map_or(0, |current| (current as isize + by).rem_euclid(count as isize) as usize)
}

/// The latest span of each lane that has begun any.
fn spans_at(trace: &Trace, cursor: u64) -> Vec<SpanId> {
    let pass = pass_at(trace, cursor);
    let lanes = trace.passes.get(pass).into_iter().flat_map(|pass| pass.lanes.iter().enumerate());
    lanes
        .filter_map(|(lane, own)| {
            Some(SpanId { pass, place: Place { lane, position: own.started_by(cursor).checked_sub(1)? } })
        })
        .collect()
}
