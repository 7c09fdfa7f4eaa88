//! Holds the outputs of a run in segments against a serial loop that restarts at each.

use std::ops::Range;

use super::answers::PROGRESS_STEP;
use super::finding::{Finding, WrongOutput};
use super::oracle::Oracle;
use super::tally::Tally;
use super::values::{Checked, keep_first};
use crate::Result;
use crate::data::Output;
use crate::op::reference::{Expected, Reference};
use crate::op::{Form, Number, Value};
use crate::trace::Trace;

/// How a run's items fall into segments, and what they add.
pub trait Segmentation: Sync {
    /// Each segment's items, in order.
    fn segments(&self) -> Box<dyn Iterator<Item = Range<u64>> + '_>;

    /// The item that each starts from, and the index that the operator sees for it.
    fn initial(&self) -> Option<(u64, &[Number])>;

    /// Gives `push` each term that `item` adds, with the index that the operator sees.
    fn terms(&self, item: u64, push: &mut dyn FnMut(u64, &[Number]));

    fn answers(&self) -> Answers;

    /// Says where and why. `fits` tells whether the wrong value is the join of some other items.
    fn locate(&self, wrong: WrongValue, trace: Option<&Trace>, fits: &dyn Fn(Range<u64>) -> bool) -> Finding;
}

/// What the outputs and the result are.
#[derive(Clone, Copy, PartialEq)]
pub enum Answers {
    /// An output for each item. The result is the last segment's total.
    Prefixes,
    /// An output for each segment. The result is the first of them.
    Totals,
    /// An output for each segment. The result is the join of them all.
    TotalsAndWhole,
}

pub struct WrongValue {
    pub output: u64,
    pub segment: Range<u64>,
    /// The items that it should hold.
    pub held: Range<u64>,
    /// `has 5, where the reference has 7`.
    pub complaint: String,
}

impl<R: Reference> Oracle<'_, R> {
    fn push_numbers(&self, exact: &mut R::Exact, index: u64, item: &[Number]) {
        let width = item.len() / self.evidence.operation.channels;
        self.reference.push_item(exact, index, &item[self.channel * width..][..width]);
    }

    fn started(&self, all: &dyn Segmentation) -> R::Exact {
        let mut exact = self.reference.empty();
        all.initial().into_iter().for_each(|(index, item)| self.push_numbers(&mut exact, index, item));
        exact
    }

    fn take_in(&self, all: &dyn Segmentation, exact: &mut R::Exact, item: u64) {
        all.terms(item, &mut |index, numbers| self.push_numbers(exact, index, numbers));
    }

    pub fn check_segments(
        &self,
        all: &dyn Segmentation,
        tallies: &mut [Tally],
        checked: &mut Checked,
    ) -> Result<()> {
        let Some((output, exclusive)) = self.evidence.output else { return Ok(()) };
        let (answers, start, result) = (all.answers(), self.started(all), self.evidence.results.last());
        let (is_scan, finished) = (answers == Answers::Prefixes, self.finished_slots());
        let slots = if is_scan { self.slots } else { finished };
        let expect = |exact: &R::Exact, slot| match is_scan {
            true => self.reference.expect(exact, slot),
            false => self.reference.expect_finished(exact, slot),
        };
        let (mut first_wrong, mut wrapped) = (None, false);
        let mut see = |index: u64, exact: &R::Exact, segment: &Range<u64>, end: u64| {
            for (slot, tally) in tallies.iter_mut().enumerate().take(slots) {
                let got = output.number(index as usize, self.channel * slots + slot);
                if tally.see(got, || expect(exact, slot)) && first_wrong.is_none() {
                    first_wrong = Some((index, exact.clone(), segment.clone(), segment.start..end));
                }
            }
            wrapped |= self.reference.wrapped(exact);
        };
        let (mut exact, mut whole) = (start.clone(), self.reference.empty());
        for (number, segment) in (0..).zip(all.segments()) {
            exact.clone_from(&start);
            for item in segment.clone() {
                if item.is_multiple_of(PROGRESS_STEP) {
                    self.control.advance(2 * PROGRESS_STEP)?;
                }
                if is_scan && exclusive {
                    see(item, &exact, &segment, item);
                }
                self.take_in(all, &mut exact, item);
                if is_scan && !exclusive {
                    see(item, &exact, &segment, item + 1);
                }
            }
            if !is_scan {
                see(number, &exact, &segment, segment.end);
            }
            match answers {
                Answers::Totals => self.note_result(checked, result, number as usize, &exact),
                Answers::TotalsAndWhole => self.reference.append(&mut whole, &exact),
                Answers::Prefixes => {}
            }
        }
        checked.wrapped |= wrapped;
        if answers != Answers::Totals {
            let total = if is_scan { &exact } else { &whole };
            checked.wrapped |= self.reference.wrapped(total);
            self.note_result(checked, result, 0, total);
            let expect = |slot| self.reference.expect_finished(total, slot);
            let own = result.and_then(|result| result.numbers().get(self.channel * finished..));
            tallies
                .iter_mut()
                .zip(own.unwrap_or_default())
                .take(finished)
                .enumerate()
                .for_each(|(slot, (tally, got))| _ = tally.see(*got, || expect(slot)));
            let complaint =
                self.evidence.results.iter().find_map(|own| self.disagreement(own, finished, expect));
            keep_first(&mut checked.in_result, complaint.map(|it| Finding::new(format!("The result {it}."))));
        }
        let finding = first_wrong.and_then(|(index, exact, segment, held)| {
            let wrong = WrongValue { output: index, segment, held, complaint: String::new() };
            self.located(all, (output, slots), wrong, &exact, &expect)
        });
        keep_first(&mut checked.in_output, finding);
        Ok(())
    }

    /// Keeps what the value at `place` in the result should be, if the result has so many.
    fn note_result(&self, checked: &mut Checked, result: Option<&Value>, place: usize, exact: &R::Exact) {
        let (Some(result), slots) = (result, self.finished_slots()) else { return };
        let first = (place * self.evidence.operation.channels + self.channel) * slots;
        if first == 0 {
            checked.form = result.form;
            checked.result = result.numbers().iter().map(|got| (*got, Expected::Exactly(*got))).collect();
        }
        for (slot, (_, expected)) in checked.result.iter_mut().skip(first).take(slots).enumerate() {
            *expected = self.reference.expect_finished(exact, slot);
        }
    }

    #[cold]
    fn located(
        &self,
        all: &dyn Segmentation,
        (output, slots): (&Output, usize),
        wrong: WrongValue,
        exact: &R::Exact,
        expect: &dyn Fn(&R::Exact, usize) -> Expected,
    ) -> Option<Finding> {
        let (index, got) = (wrong.output, output.get(wrong.output as usize)?);
        let complaint = self.disagreement(&got, slots, |slot| expect(exact, slot))?;
        let own = &got.numbers()[self.channel * slots..][..slots];
        let fits = |items: Range<u64>| {
            let mut guess = self.started(all);
            items
                .take_while(|_| !self.control.is_cancelled())
                .for_each(|item| self.take_in(all, &mut guess, item));
            self.reference.can_regroup() && (0..slots).all(|slot| expect(&guess, slot).is_close(own[slot]))
        };
        let finding = all.locate(WrongValue { complaint, ..wrong }, self.evidence.trace, &fits);
        let form = if slots == 1 { Form::Plain } else { got.form };
        let expected = Value::new(form, (0..slots).map(|slot| expect(exact, slot).number()));
        let output = WrongOutput { index, got: Value::new(form, own.iter().copied()), expected };
        Some(Finding { output: Some(output), ..finding })
    }
}
