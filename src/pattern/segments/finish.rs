//! From what an engine wrote to the run's outputs: with empty segments and missing rows, in the file's order.

use super::check::SegmentChecks;
use super::plan::Segmented;
use super::runs::{ItemRuns, Runs};
use crate::cpu::{BuiltIn, Stores};
use crate::data::{Output, Segments};
use crate::op::{Form, Layout, Number, Operation, Reducer, Value};
use crate::pattern::{Finished, Finisher, Written};
use crate::trace::{Trace, Track};
use crate::{Control, Result};

/// A reduction's result repeats its first outputs, up to this many numbers.
const MOST_RESULT_NUMBERS: usize = 4096;

/// Adds what the Segments view draws. `output` is given an item, and the number of its segment among those with items.
pub fn segment_tracks(
    trace: &mut Trace,
    segments: &Segments,
    input: impl Fn(u64) -> Value,
    output: impl Fn(u64, u64) -> Value,
) {
    let watched = Track::watched(segments.length, trace.levels.first().map_or(1, |level| level.stride));
    let (first, last) = (watched.start, trace.passes.len().saturating_sub(1));
    let mut head = segments.head_of(first);
    let heads = watched.clone().map(|item| {
        head = if segments.is_head(item) { item } else { head };
        head
    });
    trace.tracks.extend([
        Track::new(Track::HEAD, 0, first, heads),
        Track::new(Track::INPUT, 0, first, watched.clone().map(input)),
        Track::new(Track::OUTPUT, last, first, watched.map(|item| output(item, segments.ended_before(item)))),
    ]);
}

impl Finisher for Segmented {
    fn room(&self, operation: &Operation) -> (Layout, u64) {
        (operation.layout(), if self.is_scan { self.segments.length } else { self.segments.filled })
    }

    fn finish(&self, mut run: Written, control: &Control) -> Result<Finished> {
        let (Self { segments, order, is_scan, .. }, reducer) = (self, &BuiltIn::new(run.operation, control));
        let renumbered = self.renumbers.then_some(&**order);
        let items = &ItemRuns {
            reducer,
            input: run.input.bytes(),
            exclusive: false,
            stores: Stores::Cached,
            renumbered,
        };
        let mut of_nothing = self.start(reducer).unwrap_or_else(|| reducer.init());
        reducer.finish(&mut of_nothing);
        let of_nothing = reducer.describe(&of_nothing).finished();

        if let Some(trace) = &mut run.trace {
            let written = |index: u64| run.output.get(index as usize).unwrap_or_default();
            let output = |item, segment| if *is_scan { written(item) } else { written(segment).finished() };
            segment_tracks(
                trace,
                segments,
                |item| reducer.describe(&items.fold(item..item + 1, &[])),
                output,
            );
        }
        if !is_scan {
            run.output = self.one_for_each(run.output, &of_nothing)?;
            let shown = (MOST_RESULT_NUMBERS / of_nothing.numbers().len()).clamp(1, run.output.len().max(1));
            let numbers = (0..shown).flat_map(|index| run.output.get(index).unwrap_or_default().numbers);
            run.results = vec![Value::new(of_nothing.form, numbers)];
        } else if segments.length == 0
            || segments.empty.positions().last() == Some(&(segments.count() as usize - 1))
        {
            run.results = vec![of_nothing];
        }
        let initial = self.initial.as_ref().map(|item| (0..item.len()).map(|lane| item.get(lane)).collect());
        let checks = SegmentChecks {
            operation: run.operation,
            input: run.input,
            segments,
            order,
            initial,
            is_scan: *is_scan,
        };
        let mut verdict = run.verify(&checks, self.exclusive, control)?;

        let (mut result, mut output) = (run.results.pop().unwrap_or_default(), run.output);
        if let Some(rows) = &order.with_gaps {
            if *is_scan {
                output = self.spread_over(rows, run.missing_rows.marks(), (&output, items), control)?;
            }
            let relocate = |value: &mut Value| {
                let is_found = |index: &&mut Number| **index != Number::from_raw(index.element(), u64::MAX);
                let count = if value.form == Form::Located { usize::MAX } else { 0 };
                for index in value.numbers.iter_mut().skip(1).step_by(2).take(count).filter(is_found) {
                    let row =
                        order.row_of(index.raw().min(segments.length - 1), segments.length, run.missing_rows);
                    *index = Number::from_raw(index.element(), row);
                }
            };
            [&mut result, &mut verdict.reference].into_iter().for_each(relocate);
            let layout = output.layout().clone();
            for slot in
                output.bytes_mut().chunks_mut(layout.bytes()).take_while(|_| layout.form == Form::Located)
            {
                let mut value = layout.read(slot);
                relocate(&mut value);
                value.write(slot);
            }
        }
        if *is_scan {
            order.apply(output.bytes_mut(), reducer.value_bytes, true, control)?;
        }
        output.shape =
            order.along.as_ref().map(|along| if *is_scan { along.shape.clone() } else { along.others() });
        Ok(Finished { result, verdict, output })
    }
}

impl Segmented {
    /// A reduction's values as `final` leaves them, with `of_nothing` for each empty segment.
    fn one_for_each(&self, filled: Output, of_nothing: &Value) -> Result<Output> {
        let layout = of_nothing.layout();
        if self.segments.empty.positions().is_empty() && layout.types == filled.layout().types {
            return Ok(filled);
        }
        let (width, mut all) = (layout.bytes(), Output::zeroed(layout, self.segments.count())?);
        let mut values = (0..).map_while(|index| filled.get(index)).map(Value::finished);
        for (slot, is_empty) in all.bytes_mut().chunks_mut(width).zip(self.segments.empty.marks()) {
            (!is_empty).then(|| values.next()).flatten().as_ref().unwrap_or(of_nothing).write(slot);
        }
        Ok(all)
    }

    /// An output for every row. A missing one repeats its segment's running value.
    fn spread_over(
        &self,
        rows: &Segments,
        gaps: impl Iterator<Item = bool>,
        (present, items): (&Output, &ItemRuns),
        control: &Control,
    ) -> Result<Output> {
        let (reducer, mut spread) = (items.reducer, Output::zeroed(present.layout().clone(), rows.length)?);
        let start = self.start(reducer).unwrap_or_else(|| reducer.init());
        let (mut running, mut item) = (start.clone(), 0);
        for ((row, slot), is_gap) in (0..).zip(spread.bytes_mut().chunks_mut(reducer.value_bytes)).zip(gaps) {
            control.check()?;
            if !is_gap {
                running = reducer.load(&present.bytes()[item as usize * reducer.value_bytes..]);
            } else if rows.is_head(row) {
                running.clone_from(&start);
            }
            reducer.store(&running, slot);
            if !is_gap && self.exclusive {
                reducer.join(&mut running, &items.fold(item..item + 1, &[]));
            }
            item += u64::from(!is_gap);
        }
        Ok(spread)
    }
}
