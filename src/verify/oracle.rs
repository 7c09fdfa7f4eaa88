//! The serial reference for one channel: what any range of items should give.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Evidence;
use super::parts::in_parts;
use crate::op::reference::Reference;
use crate::op::{Number, Value, with_element};
use crate::plan::Space;
use crate::{Control, Error, Result};

/// The reference keeps one value for each block of this many items, so that any range is cheap.
const BLOCK: u64 = 1 << 12;

/// Each channel's blocks, for a series of runs of one operation on one input.
#[derive(Debug, Default)]
pub struct KeptReference([OnceLock<Arc<dyn Any + Send + Sync>>; 4]);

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
    blocks: Arc<Vec<R::Exact>>,
    /// The first step that agrees with its operands only because its bound is wide.
    pub unexplained: OnceLock<String>,
}

/// A prefix of the input that grows.
pub struct Prefix<E> {
    exact: E,
    end: u64,
}

impl<'a, R: Reference> Oracle<'a, R> {
    pub fn new(
        reference: &'a R,
        evidence: &'a Evidence,
        control: &'a Control,
        channel: usize,
    ) -> Result<Self> {
        let operation = evidence.operation;
        let mut oracle = Self {
            reference,
            evidence,
            control,
            channel,
            slots: operation.layout().types.len() / operation.channels,
            arity: operation.op.arity(),
            length: evidence.length(),
            blocks: Arc::default(),
            unexplained: OnceLock::new(),
        };
        let slot = evidence.kept.and_then(|kept| kept.0.get(channel));
        let kept = slot.and_then(|slot| Arc::clone(slot.get()?).downcast().ok());
        oracle.blocks = kept.map_or_else(|| oracle.fill_blocks().map(Arc::new), Ok)?;
        slot.into_iter().for_each(|slot| _ = slot.set(oracle.blocks.clone()));
        Ok(oracle)
    }

    /// Blocks grow with the numbers in a value, so that they stay a small part of the input.
    fn block(&self) -> u64 {
        let has_use = self.reference.can_regroup() && self.evidence.segments.is_none();
        if has_use { BLOCK * (self.slots as u64).div_ceil(4) } else { self.length + 1 }
    }

    #[inline(always)]
    pub fn push(&self, exact: &mut R::Exact, index: u64) {
        let Evidence { input, operation, .. } = *self.evidence;
        let arity = self.arity;
        let position = (index as usize * operation.channels + self.channel) * arity;
        self.reference.push(exact, index, input.get(position), (arity == 2).then(|| input.get(position + 1)));
    }

    /// Pushes a range of items. Looking up the type for each would double the time of a plain sum.
    fn push_all(&self, exact: &mut R::Exact, items: Range<u64>) {
        let Evidence { input, operation, .. } = *self.evidence;
        if operation.channels * self.arity > 1 {
            return items.for_each(|index| self.push(exact, index));
        }
        with_element!(input.element(), T => {
            let numbers = &bytemuck::cast_slice::<u8, T>(input.bytes())[items.start as usize..items.end as usize];
            numbers.iter().zip(items).for_each(|(number, index)| self.reference.push(exact, index, (*number).into(), None));
        });
    }

    pub fn first_number(&self, index: u64) -> Number {
        self.evidence
            .input
            .get((index as usize * self.evidence.operation.channels + self.channel) * self.arity)
    }

    fn fill_blocks(&self) -> Result<Vec<R::Exact>> {
        let (size, mut blocks) = (self.block(), Vec::new());
        let refused = |_| Error::OutOfMemory("the system refused room for the reference".to_owned());
        blocks.try_reserve_exact((self.length / size) as usize).map_err(refused)?;
        let of_block = |block: u64| {
            let mut exact = self.reference.empty();
            self.push_all(&mut exact, block * size..(block + 1) * size);
            self.control.advance(size).map(|()| exact)
        };
        let of_part = |items: Range<u64>| {
            (items.start / size..items.end / size).map(of_block).collect::<Result<Vec<_>>>()
        };
        blocks.extend(in_parts(self.length, size, of_part)?.into_iter().flatten());
        Ok(blocks)
    }

    pub fn extend(&self, exact: &mut R::Exact, items: Range<u64>) {
        let (size, end) = (self.block(), items.end.min(self.length));
        let mut index = items.start;
        while index < end {
            let block_end = (index / size + 1) * size;
            if block_end - index == size && block_end <= end {
                self.reference.append(exact, &self.blocks[(index / size) as usize]);
            } else {
                self.push_all(exact, index..block_end.min(end));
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

    pub fn joined(&self, parts: &[R::Exact]) -> R::Exact {
        let mut exact = self.reference.empty();
        parts.iter().for_each(|part| self.reference.append(&mut exact, part));
        exact
    }

    /// This channel's numbers of a value, unless it was not recorded.
    pub fn own<'v>(&self, value: &'v Value) -> Option<&'v [Number]> {
        value.numbers().get(self.channel * self.slots..(self.channel + 1) * self.slots)
    }

    pub fn operand(&self, recorded: &Value) -> Option<R::Exact> {
        self.reference.operand(self.own(recorded)?)
    }

    pub fn leave_unexplained(&self, place: impl FnOnce() -> String) {
        self.unexplained.get_or_init(place);
    }

    /// `exact`, as the run's type would hold it.
    fn rounded(&self, exact: &R::Exact) -> Option<R::Exact> {
        let element = self.evidence.operation.element;
        let number =
            |slot: usize| self.reference.expect(exact, slot.min(self.slots - 1)).number().cast(element);
        self.reference.operand([0, 1].map(number).get(..self.slots)?)
    }

    /// What one loop makes of `count` parts, if it rounds to the run's type after each.
    pub fn by_plain_loop(&self, count: u64, part: &dyn Fn(u64) -> R::Exact) -> Option<R::Exact> {
        (0..count).try_fold(self.reference.empty(), |mut looped, number| {
            self.control.check().ok()?;
            self.reference.append(&mut looped, &part(number));
            self.rounded(&looped)
        })
    }

    /// What a tree of halves makes of at least one part, likewise.
    pub fn by_plain_tree(&self, parts: Range<u64>, part: &dyn Fn(u64) -> R::Exact) -> Option<R::Exact> {
        let middle = parts.start.midpoint(parts.end);
        if middle == parts.start {
            return Some(part(middle));
        }
        self.control.check().ok()?;
        let halves =
            [self.by_plain_tree(parts.start..middle, part)?, self.by_plain_tree(middle..parts.end, part)?];
        self.rounded(&self.joined(&halves))
    }

    pub fn of_item(&self, index: u64) -> R::Exact {
        let mut exact = self.reference.empty();
        self.push(&mut exact, index);
        exact
    }
}
