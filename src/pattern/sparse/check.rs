//! Holds each row against the exact sum of its products, and finds the carry that a wrong one lost.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::data::{Array, Output, Sparse};
use crate::op::{ElementType, Layout, Number, Operation, Value};
use crate::pattern::{Finished, Finisher, Written};
use crate::text::grouped;
use crate::trace::{Trace, Track};
use crate::verify::{Answers, Cause, Finding, Segmentation, WrongValue};
use crate::{Control, Result};

/// The parts of the path that hold `row`'s first entry and its end.
pub fn part_of_path(starts: &[u32], row: usize, part: u64) -> RangeInclusive<u64> {
    let at = |entry: u32| (u64::from(entry) + row as u64) / part;
    at(starts[row])..=at(starts[row + 1])
}

/// Adds what the Sparse view draws. An item of the passes is a row, or else a step of the path.
pub fn sparse_tracks(trace: &mut Trace, starts: &[u32], by_path: bool, output: impl Fn(usize) -> Number) {
    let entries = Track::samples(starts.last().copied().unwrap_or(0).into());
    let rows =
        entries.clone().map(|entry| starts.partition_point(|start| u64::from(*start) <= entry) as u64 - 1);
    let items = entries.clone().zip(rows.clone()).map(|(entry, row)| if by_path { entry + row } else { row });
    let pass = trace.passes.iter().position(|pass| pass.covers_input).unwrap_or(0);
    trace.tracks.extend([
        Track::new(Track::ENTRY, pass, 0, entries),
        Track::new(Track::ROW, pass, 0, rows.clone()),
        Track::new(Track::HEAD, pass, 0, rows.clone().map(|row| starts[row as usize])),
        Track::new(Track::END, pass, 0, rows.clone().map(|row| starts[row as usize + 1])),
        Track::new(Track::ITEM, pass, 0, items),
        Track::new(Track::OUTPUT, pass, 0, rows.map(|row| output(row as usize))),
    ]);
}

pub struct Multiplied {
    pub sparse: Arc<Sparse>,
    /// The steps in a part of the path, if that is how the matrix was shared out.
    pub part: Option<u64>,
}

impl Finisher for Multiplied {
    fn room(&self, operation: &Operation) -> (Layout, u64) {
        (Layout::plain(operation.element), self.sparse.rows.starts.len() as u64 - 1)
    }

    fn finish(&self, mut run: Written, control: &Control) -> Result<Finished> {
        if let Some(trace) = &mut run.trace {
            sparse_tracks(trace, &self.sparse.rows.starts, self.part.is_some(), |row| {
                run.output.number(row, 0)
            });
        }
        let result = Value::from(sum_of(&run.output, run.operation.element));
        run.results = vec![result.clone()];
        let verdict = run.verify(&Terms { run: self, values: run.input }, false, control)?;
        Ok(Finished { result, verdict, output: run.output })
    }
}

/// With compensation, so that the sum adds one rounding to those of the rows.
fn sum_of(output: &Output, element: ElementType) -> Number {
    let numbers = (0..output.len()).map(|row| output.number(row, 0));
    if !element.is_float() {
        return Number::from_raw(element, numbers.fold(0, |sum, number| sum.wrapping_add(number.raw())));
    }
    let (sum, lost) = numbers.map(Number::to_f64).fold((0.0, 0.0), |(sum, lost): (f64, f64), value| {
        let next = sum + value;
        (next, lost + if sum.abs() >= value.abs() { sum - next + value } else { value - next + sum })
    });
    Number::F64(if sum.is_finite() { sum + lost } else { sum }).cast(element)
}

struct Terms<'a> {
    run: &'a Multiplied,
    values: &'a Array,
}

impl Segmentation for Terms<'_> {
    fn segments(&self) -> Box<dyn Iterator<Item = Range<u64>> + '_> {
        Box::new(self.run.sparse.rows.starts.windows(2).map(|ends| ends[0].into()..ends[1].into()))
    }

    fn initial(&self) -> Option<(u64, &[Number])> {
        None
    }

    /// A product is two terms: what its type holds of it, and the rest.
    fn terms(&self, entry: u64, push: &mut dyn FnMut(u64, &[Number])) {
        let Sparse { rows, vector } = &*self.run.sparse;
        let (value, factor) =
            (self.values.get(entry as usize), vector.get(rows.columns[entry as usize] as usize));
        let element = value.element();
        let terms = match value.to_integer().zip(factor.to_integer()) {
            Some((a, b)) => {
                let held = Number::from_raw(element, a.wrapping_mul(b) as u64);
                // Whole turns of the type change no output, and show that it wrapped.
                let half_turn = Number::U64(if a.checked_mul(b) == held.to_integer() {
                    0
                } else {
                    1 << (8 * element.bytes() - 1)
                });
                push(entry, &[half_turn]);
                [held, half_turn]
            }
            None => {
                let (a, b) = (value.to_f64(), factor.to_f64());
                let held = Number::F64(a * b).cast(element);
                let is_normal =
                    if let Number::F32(own) = held { own.is_normal() } else { held.to_f64().is_normal() };
                [held, Number::F64(if is_normal { a.mul_add(b, -held.to_f64()) } else { 0.0 })]
            }
        };
        terms.iter().for_each(|term| push(entry, &[*term]));
    }

    fn answers(&self) -> Answers {
        Answers::TotalsAndWhole
    }

    fn locate(&self, wrong: WrongValue, trace: Option<&Trace>, fits: &dyn Fn(Range<u64>) -> bool) -> Finding {
        let WrongValue { output: row, segment, complaint, .. } = wrong;
        let (mut finding, mut item) = (Finding::new(format!("Row {} {complaint}.", grouped(row))), row);
        if let Some(part) = self.run.part {
            item = segment.end + row;
            let first_own = (item / part * part).saturating_sub(row);
            if first_own > segment.start && fits(first_own..segment.end) {
                let entry = grouped(first_own);
                finding.sentence += &format!(
                    " That is only its entries from {entry} on, so the carry from the part before was lost."
                );
                finding.cause = Some(Cause::LostWork);
            }
        }
        if let Some((trace, pass)) = trace.and_then(|trace| Some((trace, trace.track(Track::ITEM)?.pass))) {
            finding = Finding { index: Some(item), ..finding }.made_in(trace, pass);
        }
        Finding { index: Some(row), ..finding }
    }
}
