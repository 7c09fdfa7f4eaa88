//! The serial reference for one channel: what any range of items should give.

use std::ops::Range;

use super::Evidence;
use super::agreement::Agreement;
use crate::op::reference::{Expected, Reference};
use crate::op::{Form, Number, Value};
use crate::plan::Space;
use crate::{Control, Result};

/// The reference keeps one value for each block of this many items, so that any range is cheap.
const BLOCK: u64 = 1 << 12;

/// The reference for one channel.
pub struct Oracle<'a, R: Reference> {
    pub reference: &'a R,
    pub evidence: &'a Evidence<'a>,
    pub control: &'a Control,
    pub channel: usize,
    /// Numbers in one channel of a value.
    pub slots: usize,
    /// Numbers in one channel of an item. Looking that up for each item would double the time.
    pub arity: usize,
    pub length: u64,
    pub blocks: Vec<R::Exact>,
}

/// A prefix of the input that grows.
pub struct Prefix<E> {
    exact: E,
    end: u64,
}

impl<R: Reference> Oracle<'_, R> {
    /// Blocks grow with the numbers in a value, so that they stay a small part of the input.
    pub fn block(&self) -> u64 {
        BLOCK * (self.slots as u64).div_ceil(4)
    }

    #[inline]
    pub fn push(&self, exact: &mut R::Exact, index: u64) {
        let Evidence { input, operation, .. } = *self.evidence;
        let arity = self.arity;
        let position = (index as usize * operation.channels + self.channel) * arity;
        self.reference.push(exact, index, input.get(position), (arity == 2).then(|| input.get(position + 1)));
    }

    pub fn fill_blocks(&mut self) -> Result<()> {
        let size = self.block();
        for block in 0..self.length / size {
            let mut exact = self.reference.empty();
            (block * size..(block + 1) * size).for_each(|index| self.push(&mut exact, index));
            self.blocks.push(exact);
            self.control.advance(size)?;
        }
        Ok(())
    }

    pub fn extend(&self, exact: &mut R::Exact, items: Range<u64>) {
        let (size, end) = (self.block(), items.end.min(self.length));
        let mut index = items.start;
        while index < end {
            let block_end = (index / size + 1) * size;
            if block_end - index == size && block_end <= end {
                self.reference.append(exact, &self.blocks[(index / size) as usize]);
            } else {
                (index..block_end.min(end)).for_each(|index| self.push(exact, index));
            }
            index = block_end;
        }
    }

    pub fn of_items(&self, items: Range<u64>) -> R::Exact {
        let mut exact = self.reference.empty();
        self.extend(&mut exact, items);
        exact
    }

    pub fn of_runs(&self, runs: &[Range<u64>]) -> R::Exact {
        let mut exact = self.reference.empty();
        runs.iter().for_each(|run| self.extend(&mut exact, run.clone()));
        exact
    }

    pub fn of_units(&self, space: &Space, units: Range<u64>) -> R::Exact {
        let mut exact = self.reference.empty();
        space.for_each_run(units, |items| self.extend(&mut exact, items));
        exact
    }

    pub fn prefix(&self) -> Prefix<R::Exact> {
        Prefix { exact: self.reference.empty(), end: 0 }
    }

    pub fn up_to<'p>(&self, prefix: &'p mut Prefix<R::Exact>, end: u64) -> &'p R::Exact {
        if end < prefix.end {
            *prefix = self.prefix();
        }
        self.extend(&mut prefix.exact, prefix.end..end);
        prefix.end = end;
        &prefix.exact
    }

    /// `has 5, where the reference has 7`, if a recorded value is wrong. One that was not recorded
    /// cannot be.
    pub fn mismatch(&self, recorded: &Value, exact: &R::Exact) -> Option<String> {
        self.disagreement(recorded, self.slots, |slot| self.reference.expect(exact, slot))
    }

    /// As [`mismatch`](Self::mismatch), for a value with `slots` numbers in each channel.
    pub fn disagreement(
        &self,
        got: &Value,
        slots: usize,
        expect: impl Fn(usize) -> Expected,
    ) -> Option<String> {
        let own = got.numbers().get(self.channel * slots..(self.channel + 1) * slots)?;
        let is_wrong = |slot: &usize| expect(*slot).judge(own[*slot]) == Agreement::Wrong;
        let first = (0..slots).find(is_wrong)?;
        let shown = if got.form == Form::List { first..first + 1 } else { 0..slots };
        let written = |numbers: &mut dyn Iterator<Item = Number>| Value::new(got.form, numbers);
        let (got, expected) = (
            written(&mut own[shown.clone()].iter().copied()),
            written(&mut shown.map(|slot| expect(slot).number())),
        );
        let place = match (self.evidence.operation.channels, got.form) {
            (2.., _) => format!(" in channel {}", self.channel),
            (_, Form::List) if self.evidence.operation.op.has_bins() => format!(" in bin {first}"),
            _ => String::new(),
        };
        Some(format!("has {got}{place}, where the reference has {expected}"))
    }
}
