//! What the verifier needs to know of segments, and where a wrong output went wrong.

use std::ops::Range;

use smallvec::SmallVec;

use crate::data::{Array, Order, Segments};
use crate::op::{Number, Operation};
use crate::text::{grouped, span};
use crate::trace::Trace;
use crate::verify::{Answers, Cause, Finding, Segmentation, WrongValue};

pub struct SegmentChecks<'a> {
    pub operation: &'a Operation,
    pub input: &'a Array,
    pub segments: &'a Segments,
    pub order: &'a Order,
    pub initial: Option<Vec<Number>>,
    pub is_scan: bool,
}

impl Segmentation for SegmentChecks<'_> {
    fn segments(&self) -> Box<dyn Iterator<Item = Range<u64>> + '_> {
        Box::new(self.segments.all())
    }

    fn initial(&self) -> Option<(u64, &[Number])> {
        Some((if self.operation.own.is_some() { 0 } else { u64::MAX }, self.initial.as_ref()?))
    }

    fn terms(&self, item: u64, push: &mut dyn FnMut(u64, &[Number])) {
        let (index, width) =
            (self.order.index_of(item, self.segments.length), self.operation.numbers_per_item());
        if width == 1 {
            return push(index, &[self.input.get(item as usize)]);
        }
        let numbers: SmallVec<[_; 8]> =
            (0..width).map(|lane| self.input.get(item as usize * width + lane)).collect();
        push(index, &numbers);
    }

    fn answers(&self) -> Answers {
        if self.is_scan { Answers::Prefixes } else { Answers::Totals }
    }

    fn locate(&self, wrong: WrongValue, trace: Option<&Trace>, fits: &dyn Fn(Range<u64>) -> bool) -> Finding {
        let WrongValue { output, segment, held, complaint } = wrong;
        let (index, number) = (if self.is_scan { output } else { segment.start }, grouped(output));
        let sentence = format!("Output {number}, of the segment of items {}, {complaint}.", span(&segment));
        let mut finding = Finding { index: Some(index), ..Finding::new(sentence) };
        if segment.start > 0 && fits(self.segments.head_of(segment.start - 1)..held.end) {
            let head = grouped(segment.start);
            finding.sentence +=
                &format!(" That takes in the segment before, so a carry crossed the head at item {head}.");
            finding.cause = Some(Cause::RepeatedWork);
        }
        match trace.and_then(|trace| Some((trace, trace.passes.len().checked_sub(1)?))) {
            Some((trace, last)) => finding.made_in(trace, last),
            None => finding,
        }
    }
}
