//! Compares every value in a trace with the reference for the items that it holds.

use std::ops::Range;

use super::cause::NOT_THE_LEADER;
use super::oracle::Oracle;
use super::{Cause, Finding, Mismatch};
use crate::op::reference::Reference;
use crate::plan::Space;
use crate::trace::{Kept, LevelState, Operands, Place, Running, Trace};

/// Guessing at a cause takes a list of a span's runs of items, which must not grow without bound.
const MOST_RUNS: usize = 1 << 20;

/// The runs of items in `units`, unless there are too many.
pub fn runs_of(space: &Space, units: Range<u64>) -> Option<Vec<Range<u64>>> {
    let mut runs = Vec::new();
    space.for_each_run(units, |run| runs.extend((runs.len() <= MOST_RUNS).then_some(run)));
    (runs.len() <= MOST_RUNS).then_some(runs)
}

impl<R: Reference> Oracle<'_, R> {
    /// The first wrong value, in the order that the run made them.
    pub fn check_trace(&self, trace: &Trace) -> Option<Finding> {
        if let Some(complaint) = self.mismatch(&trace.identity, &self.reference.empty()) {
            let finding = Finding::new(format!("The value that accumulators start from {complaint}."));
            let reason =
                (Cause::WrongIdentity, "It is not the identity, so it changes whatever it is joined with.");
            return Some(Finding {
                index: (self.length > 0).then_some(0),
                time: Some(0),
                ..finding.because(reason)
            });
        }
        if let Some(finding) = self.evidence.checks.first_wrong_value(trace, self) {
            return Some(finding);
        }
        let mut accumulators = Vec::new();
        for (number, pass) in trace.passes.iter().enumerate() {
            // Merged spans have no partials, and their units have gaps.
            if pass.merged == 1 {
                let lanes = match self.check_spans(trace, number) {
                    Ok(lanes) => lanes,
                    Err(finding) => return Some(*finding),
                };
                if number == trace.joined_pass {
                    accumulators = lanes;
                }
            }
            let in_level = |level: &LevelState| {
                let totals =
                    (level.totalled_in.unwrap_or(0) == number).then(|| self.check_level(level, false));
                let prefixes =
                    (level.scanned_in.unwrap_or(0) == number).then(|| self.check_level(level, true));
                totals.flatten().or(prefixes.flatten())
            };
            // The data's own prefixes are the output, which is checked whole.
            if let Some(finding) = trace.levels.iter().skip(1).find_map(in_level) {
                return Some(finding.made_in(trace, number));
            }
        }
        self.check_joins(trace, &accumulators)
    }

    /// Returns what each lane should have accumulated.
    fn check_spans(&self, trace: &Trace, number: usize) -> Result<Vec<R::Exact>, Box<Finding>> {
        let (pass, mut first) = (&trace.passes[number], None::<Finding>);
        let mut report = |place: Place, what: &str, complaint: String, why: &dyn Fn() -> _| {
            let index = pass.space.first_item(pass.units(place).start);
            if first.as_ref().is_none_or(|first| Some(index) < first.index) {
                first =
                    Some(Finding::in_span(trace, number, place, what, Mismatch { complaint, reason: why() }));
            }
        };
        let mut accumulators = Vec::new();
        for (worker, lane) in pass.lanes.iter().enumerate() {
            let (mut accumulator, mut sound) = (self.reference.empty(), true);
            for position in (0..lane.len()).take_while(|_| !self.control.is_cancelled()) {
                let (span, place) = (lane.span(position), Place { lane: worker, position });
                let own = if lane.role.leads() {
                    self.of_units(&pass.space, span.units.clone())
                } else {
                    self.reference.empty()
                };
                self.reference.append(&mut accumulator, &own);
                if let Some(complaint) = self.mismatch(&span.partial, &own) {
                    report(place, "the partial of", complaint, &|| {
                        if !lane.role.leads() {
                            return Some(NOT_THE_LEADER);
                        }
                        self.why_total(&span.partial, &own, &runs_of(&pass.space, span.units.clone())?)
                    });
                    sound = false;
                // After a lane's first fault its accumulator stays wrong, which is no news.
                } else if sound
                    && pass.running == Running::Accumulator
                    && let Some(complaint) = self.mismatch(&span.running, &accumulator)
                {
                    report(place, "the accumulator after", complaint, &|| {
                        let runs = (0..=position).map(|at| runs_of(&pass.space, lane.units(at)));
                        self.why_reordered(&span.running, &runs.collect::<Option<Vec<_>>>()?.concat())
                    });
                    sound = false;
                }
            }
            accumulators.push(accumulator);
        }
        let mut prefix = self.prefix();
        for place in
            (0..pass.span_count()).filter(|_| pass.running == Running::Prefix).map(|rank| pass.place(rank))
        {
            let span = pass.lanes[place.lane].span(place.position);
            let Some(items) = pass.space.contiguous(&span.units).filter(|_| !span.running.is_hidden()) else {
                continue;
            };
            let exact = self.up_to(&mut prefix, items.end);
            if let Some(complaint) = self.mismatch(&span.running, exact) {
                // Of several blocks in a span, the last is the one whose prefix was kept.
                let last = pass.space.first_item(span.units.end - 1);
                let why = || self.why_prefix(&span.running, exact, items.end, &[items.start, last]);
                report(place, "the prefix after", complaint, &why);
            }
        }
        first.map_or(Ok(accumulators), |first| Err(Box::new(first)))
    }

    fn check_level(&self, level: &LevelState, scanned: bool) -> Option<Finding> {
        let mut prefix = self.prefix();
        Kept::windows(level.entries).flatten().find_map(|entry| {
            let items = level.items(entry, self.length);
            let (what, complaint, reason) = if scanned {
                let (got, exact) = (level.prefixes.get(entry), self.up_to(&mut prefix, items.end));
                (
                    "prefix",
                    self.mismatch(&got, exact)?,
                    self.why_prefix(&got, exact, items.end, &[items.start]),
                )
            } else {
                let (got, exact) = (level.totals.get(entry), self.of_items(items.clone()));
                (
                    "total",
                    self.mismatch(&got, &exact)?,
                    self.why_total(&got, &exact, std::slice::from_ref(&items)),
                )
            };
            Some(Finding::in_level(level, entry, self.length, what, Mismatch { complaint, reason }))
        })
    }

    fn check_joins(&self, trace: &Trace, accumulators: &[R::Exact]) -> Option<Finding> {
        let space = &trace.joined_pass()?.space;
        let (mut so_far, mut lanes_joined) = (self.reference.empty(), 0);
        trace.joins.iter().find_map(|join| {
            let (exact, units) = match join.operands {
                Operands::Lane(lane) => {
                    accumulators
                        .get(lanes_joined..=lane)?
                        .iter()
                        .for_each(|own| self.reference.append(&mut so_far, own));
                    lanes_joined = lane + 1;
                    let joined = &trace.joined_pass()?.lanes[lane];
                    (
                        so_far.clone(),
                        Some(0..joined.len().checked_sub(1).map_or(0, |last| joined.units(last).end)),
                    )
                }
                Operands::Halves { begin, end, .. } => (self.of_units(space, begin..end), Some(begin..end)),
                Operands::Alone | Operands::Workgroups { .. } => (self.of_items(0..self.length), None),
            };
            let complaint = self.mismatch(&join.value, &exact)?;
            let runs = units.map_or_else(|| Some(vec![0..self.length; 1]), |units| runs_of(space, units));
            let reason = runs.and_then(|runs| self.why_reordered(&join.value, &runs));
            Some(Finding::in_join(trace, join, Mismatch { complaint, reason }))
        })
    }
}
