//! Compares every value that a run produced or recorded with the reference, channel by channel.

use super::agreement::Agreement;
use super::cause::NOT_THE_LEADER;
use super::oracle::Oracle;
use super::{Cause, Evidence, Finding};
use crate::data::Output;
use crate::op::reference::{Expected, Reference};
use crate::op::{Form, Number};
use crate::text::{grouped, span};
use crate::trace::{Kept, LevelState, Operands, Pass, Place, Running, Trace};
use crate::{Control, Result};

const PROGRESS_STEP: u64 = 1 << 16;

/// What the comparison found.
#[derive(Default)]
pub struct Checked {
    pub in_trace: Option<Finding>,
    pub in_output: Option<Finding>,
    pub in_result: Option<Finding>,
    /// Whether the result or any output differs from the reference within its bound.
    pub rounded: bool,
    pub wrapped: bool,
    /// Each number of the last result, with what it should be.
    pub result: Vec<(Number, Expected)>,
    pub form: Form,
}

/// Keeps whichever finding concerns the earlier item.
fn keep_first(held: &mut Option<Finding>, found: Option<Finding>) {
    let position = |finding: &Finding| finding.index.unwrap_or(u64::MAX);
    if found.as_ref().is_some_and(|found| held.as_ref().is_none_or(|held| position(found) < position(held))) {
        *held = found;
    }
}

pub fn check<R: Reference>(reference: &R, evidence: &Evidence, control: &Control) -> Result<Checked> {
    let operation = evidence.operation;
    let length = (evidence.input.len() / operation.numbers_per_item()) as u64;
    let passes = operation.channels as u64 * (1 + u64::from(evidence.output.is_some()));
    control.begin("Verifying", length * passes);
    let mut checked = Checked::default();
    for channel in 0..operation.channels {
        let slots = operation.layout().types.len() / operation.channels;
        let mut oracle = Oracle {
            reference,
            evidence,
            control,
            channel,
            slots,
            arity: operation.op.arity(),
            length,
            blocks: Vec::new(),
        };
        oracle.fill_blocks()?;
        if let Some(trace) = evidence.trace {
            keep_first(&mut checked.in_trace, oracle.check_trace(trace));
        }
        if let Some((output, exclusive)) = evidence.output {
            oracle.check_output(output, exclusive, &mut checked)?;
        }
        oracle.check_results(&mut checked);
        control.check()?;
    }
    Ok(checked)
}

impl<R: Reference> Oracle<'_, R> {
    /// The first wrong value, in the order that the run made them.
    fn check_trace(&self, trace: &Trace) -> Option<Finding> {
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
            let units = pass.units(place);
            let index = pass.space.first_item(units.start);
            if first.as_ref().is_none_or(|first| Some(index) < first.index) {
                let (label, name) = (pass.label(&units), trace.lane_name(place.lane));
                let by = if trace.ordered_only { String::new() } else { format!(" on {name}") };
                let finding = Finding::new(format!("In \"{}\", {what} {label}{by} {complaint}.", pass.name));
                let time = Some(pass.lanes[place.lane].time(place.position).end);
                first = Some(Finding {
                    index: Some(index),
                    time,
                    unit: Some((number, units.start)),
                    ..finding.explained(why())
                });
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
                        let mut runs = Vec::new();
                        pass.space.for_each_run(span.units.clone(), |run| runs.push(run));
                        if lane.role.leads() {
                            self.why_total(&span.partial, &own, &runs)
                        } else {
                            Some(NOT_THE_LEADER)
                        }
                    });
                    sound = false;
                // After a lane's first fault its accumulator stays wrong, which is no news.
                } else if sound
                    && pass.running == Running::Accumulator
                    && let Some(complaint) = self.mismatch(&span.running, &accumulator)
                {
                    report(place, "the accumulator after", complaint, &|| {
                        self.why_reordered(&span.running, &accumulator)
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
                let why = || {
                    [items.start, last]
                        .into_iter()
                        .find_map(|from| self.why_prefix(&span.running, exact, from..items.end))
                };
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
                ("prefix", self.mismatch(&got, exact)?, self.why_prefix(&got, exact, items.clone()))
            } else {
                let (got, exact) = (level.totals.get(entry), self.of_items(items.clone()));
                (
                    "total",
                    self.mismatch(&got, &exact)?,
                    self.why_total(&got, &exact, std::slice::from_ref(&items)),
                )
            };
            let sentence =
                format!("In \"{}\", the {what} at entry {} {complaint}.", level.name, grouped(entry));
            Some(Finding { index: Some(items.start), ..Finding::new(sentence).explained(reason) })
        })
    }

    fn check_joins(&self, trace: &Trace, accumulators: &[R::Exact]) -> Option<Finding> {
        let Pass { space, lanes, .. } = trace.joined_pass()?;
        let (mut so_far, mut lanes_joined) = (self.reference.empty(), 0);
        trace.joins.iter().find_map(|join| {
            let (what, index, exact) = match join.operands {
                Operands::Lane(lane) => {
                    accumulators
                        .get(lanes_joined..=lane)?
                        .iter()
                        .for_each(|own| self.reference.append(&mut so_far, own));
                    lanes_joined = lane + 1;
                    let joined = &lanes[lane];
                    let index = (0..joined.len()).map(|at| space.first_item(joined.units(at).start)).min();
                    (trace.lane_name(lane), index, so_far.clone())
                }
                Operands::Halves { begin, middle, end } => {
                    let what =
                        format!("{}s {} and {}", space.noun, span(&(begin..middle)), span(&(middle..end)));
                    (what, Some(space.first_item(begin)), self.of_units(space, begin..end))
                }
                Operands::Alone => ("the only chunk".to_owned(), None, self.of_items(0..self.length)),
                Operands::Workgroups { .. } => {
                    ("the workgroups' partials".to_owned(), None, self.of_items(0..self.length))
                }
            };
            let finding =
                Finding::new(format!("The join of {what} {}.", self.mismatch(&join.value, &exact)?));
            Some(Finding {
                index,
                time: Some(join.time),
                ..finding.explained(self.why_reordered(&join.value, &exact))
            })
        })
    }

    fn check_output(&self, output: &Output, exclusive: bool, checked: &mut Checked) -> Result<()> {
        let mut exact = self.reference.empty();
        for index in 0..self.length {
            if index % PROGRESS_STEP == 0 {
                self.control.advance(PROGRESS_STEP)?;
            }
            if !exclusive {
                self.push(&mut exact, index);
            }
            for slot in 0..self.slots {
                let got = output.number(index as usize, self.channel * self.slots + slot);
                match self.reference.expect(&exact, slot).judge(got) {
                    Agreement::Exact => {}
                    Agreement::Rounding => checked.rounded = true,
                    Agreement::Wrong => {
                        keep_first(
                            &mut checked.in_output,
                            self.wrong_output((output, exclusive), index, &exact),
                        );
                        return Ok(());
                    }
                }
            }
            checked.wrapped |= self.reference.wrapped(&exact);
            if exclusive {
                self.push(&mut exact, index);
            }
        }
        Ok(())
    }

    #[cold]
    fn wrong_output(
        &self,
        (output, exclusive): (&Output, bool),
        index: u64,
        exact: &R::Exact,
    ) -> Option<Finding> {
        let got = output.get(index as usize)?;
        let reason = self.why_prefix(&got, exact, index..index + u64::from(!exclusive));
        let sentence = format!("Output {} {}.", grouped(index), self.mismatch(&got, exact)?);
        let finding = Finding { index: Some(index), ..Finding::new(sentence).explained(reason) };
        Some(match self.evidence.trace.filter(|trace| !trace.passes.is_empty() && trace.network.is_none()) {
            Some(trace) => finding.made_in(trace, trace.passes.len() - 1),
            None => finding,
        })
    }

    fn check_results(&self, checked: &mut Checked) {
        let whole = self.of_items(0..self.length);
        checked.wrapped |= self.reference.wrapped(&whole);
        let Evidence { results, operation, .. } = *self.evidence;
        // A mean's `final` drops its count.
        let slots = if operation.op.form() == Form::Average { 1 } else { self.slots };
        let expect = |slot| self.reference.expect_finished(&whole, slot);
        for (repeat, result) in results.iter().enumerate() {
            if result.numbers().len() != slots * operation.channels {
                let sentence = format!("The result, {result}, does not have the shape of {}.", operation.op);
                return keep_first(&mut checked.in_result, Some(Finding::new(sentence)));
            }
            let finding = self.disagreement(result, slots, expect).map(|complaint| {
                let which =
                    if results.len() > 1 { format!(" of repeat {}", repeat + 1) } else { String::new() };
                let reason = self.why_reordered(result, &whole).filter(|_| !operation.op.commutes());
                Finding::new(format!("The result{which} {complaint}.")).explained(reason)
            });
            keep_first(&mut checked.in_result, finding);
        }
        let Some(last) = results.last() else { return };
        checked.form = last.form;
        for (slot, got) in last.numbers()[self.channel * slots..][..slots].iter().enumerate() {
            checked.rounded |= expect(slot).judge(*got) == Agreement::Rounding;
            checked.result.push((*got, expect(slot)));
        }
    }
}
