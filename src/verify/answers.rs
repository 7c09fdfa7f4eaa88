//! Compares what a run answered with the reference: a scan's outputs, and every repeat's result.

use std::ops::Range;

use super::finding::{Finding, WrongOutput};
use super::oracle::Oracle;
use super::parts::in_parts;
use super::tally::Tally;
use super::values::{Checked, keep_first};
use crate::Result;
use crate::data::Output;
use crate::op::reference::{Expected, Fit, Reference};
use crate::op::{Form, Value};
use crate::text::grouped;

pub const PROGRESS_STEP: u64 = 1 << 16;

/// What some of the outputs showed.
struct Part<E> {
    tallies: Vec<Tally>,
    wrapped: bool,
    /// With what it should have been.
    first_wrong: Option<(u64, E)>,
}

impl<R: Reference> Oracle<'_, R> {
    pub fn check_output(&self, tallies: &mut [Tally], checked: &mut Checked) -> Result<()> {
        let Some((output, exclusive)) = self.evidence.output else { return Ok(()) };
        let mut first_wrong = None;
        for part in
            in_parts(self.length, PROGRESS_STEP, |items| self.check_outputs(output, exclusive, items))?
        {
            tallies.iter_mut().zip(&part.tallies).for_each(|(tally, own)| tally.take_in(own));
            (checked.wrapped, first_wrong) =
                (checked.wrapped | part.wrapped, first_wrong.or(part.first_wrong));
        }
        let finding = first_wrong.and_then(|(index, exact)| {
            let complaint = self.mismatch(&output.get(index as usize)?, &exact)?;
            self.wrong_output(index, &complaint, &exact)
        });
        keep_first(&mut checked.in_output, finding);
        Ok(())
    }

    fn check_outputs(&self, output: &Output, exclusive: bool, items: Range<u64>) -> Result<Part<R::Exact>> {
        let (mut exact, mut tallies) = (self.of_items(0..items.start), vec![Tally::default(); self.slots]);
        let (mut wrapped, mut first_wrong) = (false, None);
        for index in items {
            if index % PROGRESS_STEP == 0 {
                self.control.advance(PROGRESS_STEP)?;
            }
            if !exclusive {
                self.push(&mut exact, index);
            }
            for (slot, tally) in tallies.iter_mut().enumerate() {
                let got = output.number(index as usize, self.channel * self.slots + slot);
                if tally.see(
                    got,
                    #[inline(always)]
                    || self.reference.expect(&exact, slot),
                ) && first_wrong.is_none()
                {
                    first_wrong = Some((index, exact.clone()));
                }
            }
            wrapped |= self.reference.wrapped(&exact);
            if exclusive {
                self.push(&mut exact, index);
            }
        }
        Ok(Part { tallies, wrapped, first_wrong })
    }

    /// For the output at `index`, which should be `exact`.
    pub fn wrong_output(&self, index: u64, complaint: &str, exact: &R::Exact) -> Option<Finding> {
        let (output, exclusive) = self.evidence.output?;
        let (got, end) = (output.get(index as usize)?, index + u64::from(!exclusive));
        let reason = self.why_prefix(&got, exact, end, &[index]);
        let sentence = format!("Output {} {complaint}.", grouped(index));
        let own = got.numbers().iter().copied().skip(self.channel * self.slots).take(self.slots);
        let expected = (0..self.slots).map(|slot| self.reference.expect(exact, slot).number());
        let (got, expected) = (Value::new(got.form, own), Value::new(got.form, expected));
        let output = Some(WrongOutput { index, got, expected });
        let finding = Finding { index: Some(index), output, ..Finding::new(sentence).explained(reason) };
        Some(match self.evidence.trace.filter(|trace| !trace.passes.is_empty() && trace.network.is_none()) {
            Some(trace) => finding.made_in(trace, trace.passes.len() - 1),
            None => finding,
        })
    }

    pub fn check_results(&self, tallies: &mut [Tally], checked: &mut Checked) {
        let mut whole = self.of_items(0..self.length);
        self.reference.refine(&mut whole, &mut (0..self.length).map(|index| self.first_number(index)));
        checked.wrapped |= self.reference.wrapped(&whole);
        let (results, operation) = (self.evidence.results, self.evidence.operation);
        let slots = self.finished_slots();
        let expect = |slot| self.reference.expect_finished(&whole, slot);
        for (repeat, result) in results.iter().enumerate() {
            if result.numbers().len() != slots * operation.channels {
                let sentence = format!("The result, {result}, does not have the shape of {}.", operation.op);
                return keep_first(&mut checked.in_result, Some(Finding::new(sentence)));
            }
            if let Some(complaint) =
                self.disagreement(result, slots, expect).filter(|_| checked.in_result.is_none())
            {
                let which =
                    if results.len() > 1 { format!(" of repeat {}", repeat + 1) } else { String::new() };
                let reason = self.why_reordered(result, std::slice::from_ref(&(0..self.length)));
                checked.in_result =
                    Some(Finding::new(format!("The result{which} {complaint}.")).explained(reason));
            }
        }
        let Some(last) = results.last() else { return };
        checked.form = last.form;
        // A map's factor that dies away, as in a moving average, is measured against the identity's.
        if last.form == Form::Affine && matches!(expect(0), Expected::Near(near) if near.fit == Fit::TooSmall)
        {
            tallies[0].widen(1.0);
        }
        for (slot, got) in last.numbers()[self.channel * slots..][..slots].iter().enumerate() {
            tallies[slot].see(*got, || expect(slot));
            checked.result.push((*got, expect(slot)));
        }
    }

    /// A mean's `final` drops its count.
    pub fn finished_slots(&self) -> usize {
        if self.evidence.operation.op.form() == Form::Average { 1 } else { self.slots }
    }

    pub fn result_is_like_a_plain_loop(&self) -> bool {
        let (Some(result), Some(looped)) =
            (self.evidence.results.last(), self.by_plain_loop(self.length, &|index| self.of_item(index)))
        else {
            return false;
        };
        match self.evidence.operation.op.form() {
            Form::Average => {
                let sum = result.numbers()[self.channel].to_f64() * self.length as f64;
                self.reference.expect(&looped, 0).is_near(sum.into())
            }
            _ => self.is_near(result, &looped),
        }
    }
}
