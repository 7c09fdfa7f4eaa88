//! Leaving missing values out of a run, and lining its results up with the file's rows again.
//!
//! No number can stand in for a missing one under every operator: a mean would count it. So the
//! engines and the verifier see only the items that are there.

use crate::cpu::BuiltIn;
use crate::data::{Array, Gaps, Opened, Output, Wanted};
use crate::error::refuse;
use crate::op::{Form, Number, Operation, Reducer, Value};
use crate::text::{counted, grouped};
use crate::{Control, Result};

fn identity(operation: &Operation, control: &Control) -> Value {
    let reducer = BuiltIn::new(operation, control);
    reducer.describe(&reducer.init())
}

/// The data without its missing items, and the rows that those were in.
pub fn leave_out(mut opened: Opened, wanted: &Wanted, control: &Control) -> Result<(Opened, Gaps)> {
    let (numbers, mut notes) = (std::mem::take(&mut opened.gaps), std::mem::take(&mut opened.notes));
    if numbers.positions().is_empty() {
        opened.notes = notes;
        return Ok((opened, numbers));
    }
    let (op, width, length) = (wanted.op, wanted.numbers_per_item, opened.length);
    let (mut all, mut rows, channels) = (opened.load(control)?, Gaps::default(), width / wanted.arity);
    // Where a value is an item, the identity can stand in for one channel of a tuple.
    let stand_in = (op.is_closed() && channels > 1)
        .then(|| {
            Operation::new(op, all.element(), channels, 1).map(|operation| identity(&operation, control))
        })
        .transpose()?;
    for gaps in numbers.positions().chunk_by(|a, b| a / width == b / width) {
        let (row, by_channel) =
            (gaps[0] / width, || gaps.chunk_by(|a, b| a / wanted.arity == b / wanted.arity));
        if by_channel().count() == channels {
            rows.push(row)?;
            continue;
        }
        let Some(stand_in) = &stand_in else {
            refuse!(
                "the tuple at index {} lacks only some of its values, and {op} cannot leave those out alone; \
                 run each channel by itself",
                grouped(row as u64)
            );
        };
        for first in by_channel().map(|channel| channel[0] - channel[0] % wanted.arity) {
            (first..first + wanted.arity).for_each(|at| all.set(at, stand_in.numbers()[at % width]));
        }
    }
    let left = length - rows.positions().len() as u64;
    if left == 0 {
        refuse!("every item is missing, so there is nothing to run on");
    }
    let (mut present, bytes) =
        (Array::zeroed(all.element(), left * width as u64)?, width * all.element().bytes());
    let items = all.bytes().chunks(bytes).zip(rows.marks()).filter(|(_, is_gap)| !is_gap);
    present.bytes_mut().chunks_mut(bytes).zip(items).for_each(|(to, (from, _))| to.copy_from_slice(from));

    let mut note = format!("Left out {}.", counted(numbers.positions().len() as u64, "missing value"));
    if left < length {
        let (left, rows) = (counted(left, "item"), counted(length, "row"));
        note += &format!(
            " The plan, trace and verdict count the {left} left; results and outputs count all {rows}."
        );
    }
    notes.push(note);
    let mut opened = Opened::ready(present, wanted)?;
    opened.notes = notes;
    Ok((opened, rows))
}

/// `value`, with any location as a row.
pub fn relocated(mut value: Value, rows: &Gaps) -> Value {
    if value.form == Form::Located {
        for index in value.numbers.iter_mut().skip(1).step_by(2) {
            if *index != Number::from_raw(index.element(), u64::MAX) {
                *index = Number::from_raw(index.element(), rows.position_of(index.raw() as usize) as u64);
            }
        }
    }
    value
}

/// A scan of the items that were there.
pub struct Scanned<'a> {
    pub operation: &'a Operation,
    pub input: &'a Array,
    pub output: &'a Output,
    pub exclusive: bool,
    pub result: &'a Value,
}

impl Scanned<'_> {
    /// An output for every row. A missing one repeats the running value.
    pub fn spread_over(&self, rows: &Gaps, control: &Control) -> Result<Output> {
        let (present, layout) = (self.output.len(), self.operation.layout());
        let mut spread = Output::zeroed(layout.clone(), (present + rows.positions().len()) as u64)?;
        let (before_all, after_all, mut passed) =
            (identity(self.operation, control), self.total(control), 0usize);
        for (slot, is_gap) in spread.bytes_mut().chunks_mut(layout.bytes()).zip(rows.marks()) {
            control.check()?;
            let own = if is_gap && !self.exclusive { passed.checked_sub(1) } else { Some(passed) };
            passed += usize::from(!is_gap);
            if let Some(own) = own.filter(|own| *own < present && layout.form != Form::Located) {
                slot.copy_from_slice(&self.output.bytes()[own * layout.bytes()..][..layout.bytes()]);
                continue;
            }
            let value = match own {
                Some(own) => self.output.get(own).unwrap_or_else(|| after_all.clone()),
                None => before_all.clone(),
            };
            relocated(value, rows).write(slot);
        }
        Ok(spread)
    }

    /// The running value after the last item. A result that has been through `final` is made anew.
    fn total(&self, control: &Control) -> Value {
        let (count, channels) = (self.output.len(), self.operation.channels);
        if let Some(last) = count.checked_sub(1).filter(|_| self.operation.own.is_some()) {
            let reducer = BuiltIn::new(self.operation, control);
            let mut total = reducer.load(&self.output.bytes()[last * reducer.value_bytes..]);
            reducer.join(&mut total, &reducer.fold(&self.input.bytes()[last * reducer.item_bytes..], last));
            return reducer.describe(&total);
        }
        let Some(last) = self.output.get(count.wrapping_sub(1)).filter(|last| last.form == Form::Average)
        else {
            return self.result.clone();
        };
        let channel = |(channel, pair): (usize, &[Number])| {
            let sum = pair[0].to_f64() + self.input.get((count - 1) * channels + channel).to_f64();
            [Number::F64(sum).cast(pair[0].element()), Number::from_raw(pair[1].element(), count as u64)]
        };
        Value::new(Form::Average, last.numbers().chunks(2).enumerate().flat_map(channel))
    }
}
