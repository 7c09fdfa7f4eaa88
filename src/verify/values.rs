//! Compares every value that a run produced or recorded with the reference, channel by channel.

use std::ops::Range;

use super::model::{Agreement, Expected, Model};
use super::{Evidence, Finding};
use crate::data::Output;
use crate::op::{Form, Number, Value};
use crate::plan::Space;
use crate::text::{grouped, span};
use crate::trace::{Kept, LevelState, Operands, Phase, Running, Trace};
use crate::{Control, Result};

/// The reference keeps one value for each block of this many items, so that any range is cheap.
const BLOCK: u64 = 1 << 12;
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

pub fn check<M: Model>(model: &M, evidence: &Evidence, control: &Control) -> Result<Checked> {
    let operation = evidence.operation;
    let length = (evidence.input.len() / operation.numbers_per_item()) as u64;
    let passes = operation.channels as u64 * (1 + u64::from(evidence.output.is_some()));
    control.begin("Verifying", length * passes);
    let mut checked = Checked::default();
    for channel in 0..operation.channels {
        let slots = operation.layout().types.len() / operation.channels;
        let mut oracle = Oracle { model, evidence, control, channel, slots, length, blocks: Vec::new() };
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

/// The reference for one channel.
struct Oracle<'a, M: Model> {
    model: &'a M,
    evidence: &'a Evidence<'a>,
    control: &'a Control,
    channel: usize,
    /// Numbers in one channel of a value.
    slots: usize,
    length: u64,
    blocks: Vec<M::Exact>,
}

/// A prefix of the input that grows.
struct Prefix<E> {
    exact: E,
    end: u64,
}

impl<M: Model> Oracle<'_, M> {
    /// A histogram's blocks grow with its bins, so that they stay a small part of the input.
    fn block(&self) -> u64 {
        BLOCK * (self.slots as u64).div_ceil(4)
    }

    #[inline]
    fn push(&self, exact: &mut M::Exact, index: u64) {
        let Evidence { input, operation, .. } = *self.evidence;
        let arity = operation.op.arity();
        let position = (index as usize * operation.channels + self.channel) * arity;
        self.model.push(exact, index, input.get(position), (arity == 2).then(|| input.get(position + 1)));
    }

    fn fill_blocks(&mut self) -> Result<()> {
        let size = self.block();
        for block in 0..self.length / size {
            let mut exact = self.model.empty();
            (block * size..(block + 1) * size).for_each(|index| self.push(&mut exact, index));
            self.blocks.push(exact);
            self.control.advance(size)?;
        }
        Ok(())
    }

    fn extend(&self, exact: &mut M::Exact, items: Range<u64>) {
        let (size, end) = (self.block(), items.end.min(self.length));
        let mut index = items.start;
        while index < end {
            let block_end = (index / size + 1) * size;
            if block_end - index == size && block_end <= end {
                self.model.append(exact, &self.blocks[(index / size) as usize]);
            } else {
                (index..block_end.min(end)).for_each(|index| self.push(exact, index));
            }
            index = block_end;
        }
    }

    fn of_items(&self, items: Range<u64>) -> M::Exact {
        let mut exact = self.model.empty();
        self.extend(&mut exact, items);
        exact
    }

    fn of_units(&self, space: &Space, units: Range<u64>) -> M::Exact {
        let mut exact = self.model.empty();
        space.for_each_run(units, |items| self.extend(&mut exact, items));
        exact
    }

    fn prefix(&self) -> Prefix<M::Exact> {
        Prefix { exact: self.model.empty(), end: 0 }
    }

    fn up_to<'p>(&self, prefix: &'p mut Prefix<M::Exact>, end: u64) -> &'p M::Exact {
        if end < prefix.end {
            *prefix = self.prefix();
        }
        self.extend(&mut prefix.exact, prefix.end..end);
        prefix.end = end;
        &prefix.exact
    }

    /// `is 5, not 7`, if a recorded value is wrong. One that was not recorded cannot be.
    fn mismatch(&self, recorded: &Value, exact: &M::Exact) -> Option<String> {
        let own = recorded.numbers().iter().skip(self.channel * self.slots).take(self.slots);
        own.enumerate().find_map(|(slot, got)| self.complaint(*got, self.model.expect(exact, slot)))
    }

    #[inline]
    fn complaint(&self, got: Number, expected: Expected) -> Option<String> {
        (expected.judge(got) == Agreement::Wrong).then(|| {
            let several = self.evidence.operation.channels > 1;
            let channel = if several { format!(" in channel {}", self.channel) } else { String::new() };
            format!("has {got}{channel}, where the reference has {}", expected.number())
        })
    }

    /// The first wrong value, in the order that the run made them.
    fn check_trace(&self, trace: &Trace) -> Option<Finding> {
        let mut accumulators = Vec::new();
        for (number, phase) in trace.phases.iter().enumerate() {
            // Merged spans have no partials, and their units have gaps.
            if phase.merged == 1 {
                let lanes = match self.check_spans(trace, phase) {
                    Ok(lanes) => lanes,
                    Err(finding) => return Some(finding),
                };
                if number == 0 {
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
            if let Some(finding) = trace.levels.iter().find_map(in_level) {
                return Some(Finding { time: Some(phase.time.end), ..finding });
            }
        }
        self.check_joins(trace, &accumulators)
    }

    /// Returns what each lane should have accumulated.
    fn check_spans(&self, trace: &Trace, phase: &Phase) -> Result<Vec<M::Exact>, Finding> {
        let mut first = None;
        let mut report = |worker: usize, position: usize, what: &str, complaint: Option<String>| {
            let finding = complaint.map(|complaint| {
                let lane = &phase.lanes[worker];
                let units = lane.units(position);
                let (label, name) = (phase.label(&units), trace.lane_name(worker));
                Finding {
                    index: Some(phase.space.first_item(units.start)),
                    time: Some(lane.time(position).end),
                    sentence: format!("In \"{}\", {what} {label} on {name} {complaint}.", phase.name),
                }
            });
            keep_first(&mut first, finding);
        };
        let mut accumulators = Vec::new();
        for (worker, lane) in phase.lanes.iter().enumerate() {
            let (mut accumulator, mut sound) = (self.model.empty(), true);
            for position in (0..lane.len()).take_while(|_| !self.control.is_cancelled()) {
                let span = lane.span(position);
                let own = if lane.role.leads() {
                    self.of_units(&phase.space, span.units)
                } else {
                    self.model.empty()
                };
                self.model.append(&mut accumulator, &own);
                let mut wrong = ("the partial of", self.mismatch(&span.partial, &own));
                // After a lane's first fault its accumulator stays wrong, which is no news.
                if wrong.1.is_none() && sound && phase.running == Running::Accumulator {
                    wrong = ("the accumulator after", self.mismatch(&span.running, &accumulator));
                }
                sound &= wrong.1.is_none();
                report(worker, position, wrong.0, wrong.1);
            }
            accumulators.push(accumulator);
        }
        let mut prefix = self.prefix();
        for rank in (0..phase.span_count()).filter(|_| phase.running == Running::Prefix) {
            let place = phase.place(rank);
            let span = phase.lanes[place.lane].span(place.position);
            if let Some(items) = phase.space.contiguous(&span.units).filter(|_| !span.running.is_hidden()) {
                let complaint = self.mismatch(&span.running, self.up_to(&mut prefix, items.end));
                report(place.lane, place.position, "the prefix after", complaint);
            }
        }
        first.map_or(Ok(accumulators), Err)
    }

    fn check_level(&self, level: &LevelState, scanned: bool) -> Option<Finding> {
        let mut prefix = self.prefix();
        Kept::windows(level.entries).flatten().find_map(|entry| {
            let items = level.items(entry, self.length);
            let complaint = if scanned {
                let end = if level.exclusive { items.start } else { items.end };
                self.mismatch(&level.prefixes.get(entry), self.up_to(&mut prefix, end))
            } else {
                self.mismatch(&level.totals.get(entry), &self.of_items(items.clone()))
            }?;
            let what = if scanned { "prefix" } else { "total" };
            let sentence =
                format!("In \"{}\", the {what} at entry {} {complaint}.", level.name, grouped(entry));
            Some(Finding { index: Some(items.start), time: None, sentence })
        })
    }

    fn check_joins(&self, trace: &Trace, accumulators: &[M::Exact]) -> Option<Finding> {
        let space = &trace.phases.first()?.space;
        let (mut so_far, mut lanes_joined) = (self.model.empty(), 0);
        trace.joins.iter().find_map(|join| {
            let (what, index, complaint) = match join.operands {
                Operands::Lane(lane) => {
                    accumulators
                        .get(lanes_joined..=lane)?
                        .iter()
                        .for_each(|own| self.model.append(&mut so_far, own));
                    lanes_joined = lane + 1;
                    let joined = &trace.phases[0].lanes[lane];
                    let index = (0..joined.len()).map(|at| space.first_item(joined.units(at).start)).min();
                    (trace.lane_name(lane), index, self.mismatch(&join.value, &so_far)?)
                }
                Operands::Halves { begin, middle, end } => {
                    let complaint = self.mismatch(&join.value, &self.of_units(space, begin..end))?;
                    let what =
                        format!("{}s {} and {}", space.noun, span(&(begin..middle)), span(&(middle..end)));
                    (what, Some(space.first_item(begin)), complaint)
                }
                Operands::Workgroups { .. } => {
                    let complaint = self.mismatch(&join.value, &self.of_items(0..self.length))?;
                    ("the workgroups' partials".to_owned(), None, complaint)
                }
            };
            Some(Finding {
                index,
                time: Some(join.time),
                sentence: format!("The join of {what} {complaint}."),
            })
        })
    }

    fn check_output(&self, output: &Output, exclusive: bool, checked: &mut Checked) -> Result<()> {
        let mut exact = self.model.empty();
        for index in 0..self.length {
            if index % PROGRESS_STEP == 0 {
                self.control.advance(PROGRESS_STEP)?;
            }
            if !exclusive {
                self.push(&mut exact, index);
            }
            for slot in 0..self.slots {
                let got = output.number(index as usize, self.channel * self.slots + slot);
                let expected = self.model.expect(&exact, slot);
                match expected.judge(got) {
                    Agreement::Exact => {}
                    Agreement::Rounding => checked.rounded = true,
                    Agreement::Wrong => {
                        let sentence = |complaint| format!("Output {} {complaint}.", grouped(index));
                        let finding = |complaint| Finding {
                            index: Some(index),
                            time: None,
                            sentence: sentence(complaint),
                        };
                        keep_first(&mut checked.in_output, self.complaint(got, expected).map(finding));
                        return Ok(());
                    }
                }
            }
            checked.wrapped |= self.model.wrapped(&exact);
            if exclusive {
                self.push(&mut exact, index);
            }
        }
        Ok(())
    }

    fn check_results(&self, checked: &mut Checked) {
        let whole = self.of_items(0..self.length);
        checked.wrapped |= self.model.wrapped(&whole);
        let Evidence { results, operation, .. } = *self.evidence;
        for (repeat, result) in results.iter().enumerate() {
            // A mean's `final` drops its count.
            let slots = if operation.op.form() == Form::Average { 1 } else { self.slots };
            if result.numbers().len() != slots * operation.channels {
                let sentence = format!("The result, {result}, does not have the shape of {}.", operation.op);
                return keep_first(
                    &mut checked.in_result,
                    Some(Finding { index: None, time: None, sentence }),
                );
            }
            for (slot, got) in result.numbers()[self.channel * slots..][..slots].iter().enumerate() {
                let expected = self.model.expect_finished(&whole, slot);
                let finding = self.complaint(*got, expected).map(|complaint| {
                    let which =
                        if results.len() > 1 { format!(" of repeat {}", repeat + 1) } else { String::new() };
                    Finding { index: None, time: None, sentence: format!("The result{which} {complaint}.") }
                });
                keep_first(&mut checked.in_result, finding);
                if repeat + 1 == results.len() {
                    checked.rounded |= expected.judge(*got) == Agreement::Rounding;
                    checked.result.push((*got, expected));
                    checked.form = result.form;
                }
            }
        }
    }
}
