//! Holds the output against a plain loop that filters the items.

use super::test::Test;
use crate::data::{Array, Output};
use crate::op::{Layout, Operation, Value};
use crate::pattern::{Finished, Finisher, Written};
use crate::text::{counted, grouped};
use crate::trace::{Trace, Track};
use crate::verify::{Finding, Mismatch, WrongOutput, verify_moves};
use crate::{Control, Result};

const STEP: u64 = 1 << 16;

pub struct Kept {
    pub test: Test,
    pub length: u64,
}

impl Finisher for Kept {
    fn room(&self, operation: &Operation) -> (Layout, u64) {
        (Layout::plain(operation.element), self.length)
    }

    fn finish(&self, run: Written, control: &Control) -> Result<Finished> {
        let Written { input, results, mut output, mut trace, .. } = run;
        if let Some(trace) = &mut trace {
            let watched = trace.track(Track::FLAG).map(Track::indices).unwrap_or_default();
            trace.tracks.push(Track::new(
                Track::INPUT,
                0,
                watched.start,
                watched.map(|item| input.get(item as usize)),
            ));
        }
        let (trace, mut kept, mut finding) = (trace.as_deref(), 0, None);
        control.begin("Verifying", self.length);
        for item in 0..self.length {
            if item.is_multiple_of(STEP) {
                control.advance(STEP)?;
            }
            let number = input.get(item as usize);
            if self.test.passes(number) {
                if finding.is_none() && output.number(kept, 0).raw() != number.raw() {
                    finding = Some(self.misplaced(input, &output, item, kept));
                }
                kept += 1;
            }
        }
        let counts = Vec::from_iter(
            results.iter().map(|result| result.numbers().first().map_or(0, |count| count.raw())),
        );
        let miscounted = counts.iter().find(|count| **count != kept as u64).map(|count| {
            Finding::new(format!(
                "It kept {}, where the reference keeps {}.",
                counted(*count, "item"),
                grouped(kept as u64)
            ))
        });
        let finding = match trace {
            Some(trace) => {
                self.first_wrong_tile(input, trace).or(finding.map(|finding| finding.made_in(trace, 0)))
            }
            None => finding,
        };
        let count = counts.last().copied().unwrap_or(0);
        output.truncate(count as usize);
        let sound = "It kept the same items as a plain loop, in their order.";
        Ok(Finished {
            result: count.into(),
            verdict: verify_moves(finding.or(miscounted), (kept as u64).into(), trace, sound),
            output,
        })
    }
}

impl Kept {
    /// For the first `item` that is not at its `place`.
    fn misplaced(&self, input: &Array, output: &Output, item: u64, place: usize) -> Finding {
        let (got, expected) = (output.number(place, 0), input.get(item as usize));
        let mut sentence = format!(
            "Output {} has {got}, where item {}, which is {expected}, belongs.",
            grouped(place as u64),
            grouped(item)
        );
        let kept = (0..input.len()).map(|item| input.get(item)).filter(|number| self.test.passes(*number));
        if kept.zip(1..output.len()).all(|(number, next)| output.number(next, 0).raw() == number.raw()) {
            sentence += " Every kept item lies one place too far on, so the scan of the flags was inclusive, and not exclusive.";
        }
        let output = Some(WrongOutput { index: place as u64, got: got.into(), expected: expected.into() });
        Finding { index: Some(item), output, ..Finding::new(sentence) }
    }

    /// The first whose recorded prefix is not the count of the items kept so far.
    fn first_wrong_tile(&self, input: &Array, trace: &Trace) -> Option<Finding> {
        let (pass, mut passed, mut kept) = (trace.passes.first().filter(|pass| pass.merged == 1)?, 0, 0);
        (0..pass.span_count()).map(|rank| pass.place(rank)).find_map(|place| {
            let span = pass.lanes[place.lane].span(place.position);
            let end = pass.space.contiguous(&span.units)?.end.max(passed);
            kept += (passed..end).filter(|item| self.test.passes(input.get(*item as usize))).count() as u64;
            passed = end;
            let got =
                span.running.numbers().first().map(|count| count.raw()).filter(|count| *count != kept)?;
            let complaint =
                format!("has {}, where the reference has {}", Value::from(got), Value::from(kept));
            Some(Finding::in_span(trace, 0, place, "the count after", Mismatch { complaint, reason: None }))
        })
    }
}
