//! The kernel of the user's own WGSL operator.

use bytemuck::{cast_slice, cast_slice_mut};

use super::kernel::{Kernel, Raw, Scanner};
use super::scan::scan_values;
use super::vectors::ScanBlock;
use crate::op::own::{Cell, Evaluated, Evaluator, Program};
use crate::op::{Number, Reducer};
use crate::plan::SCAN_BLOCK;
use crate::{Control, Result};

pub(super) struct Interpreted<'a> {
    evaluator: Evaluator<'a>,
    /// The fault of that name.
    swaps_operands: bool,
}

impl<'a> Interpreted<'a> {
    pub fn new(program: &'a Program, swaps_operands: bool, control: &'a Control) -> Self {
        Self { evaluator: Evaluator::new(program, None, control), swaps_operands }
    }

    fn loaded(&self, raw: &Raw) -> Evaluated {
        let value = self.evaluator.program.layout.read(cast_slice(raw));
        Evaluated { cells: value.numbers().iter().copied().map(Cell::of).collect(), is_uncertain: false }
    }

    fn stored(&self, value: &Evaluated) -> Raw {
        let mut raw = smallvec::smallvec![0; self.evaluator.program.layout.bytes().div_ceil(8)];
        self.evaluator.describe(value).write(cast_slice_mut(&mut raw));
        raw
    }

    fn item_bytes(&self) -> usize {
        self.evaluator.program.arity * self.evaluator.program.element.bytes()
    }

    fn lifted(&self, items: &[u8], first_index: usize) -> impl Iterator<Item = Evaluated> {
        let element = self.evaluator.program.element;
        items.chunks(self.item_bytes()).zip(first_index as u64..).map(move |(item, index)| {
            self.evaluator.item(item.chunks(element.bytes()).map(|bytes| Number::read(element, bytes)), index)
        })
    }

    fn joined(&self, earlier: &Evaluated, later: &Evaluated) -> Evaluated {
        if self.swaps_operands {
            self.evaluator.join(later, earlier)
        } else {
            self.evaluator.join(earlier, later)
        }
    }
}

impl Reducer for Interpreted<'_> {
    type Value = Evaluated;

    fn init(&self) -> Evaluated {
        self.evaluator.identity()
    }

    fn join(&self, earlier: &mut Evaluated, later: &Evaluated) {
        *earlier = self.joined(earlier, later);
    }
}

impl Kernel for Interpreted<'_> {
    fn init(&self) -> Raw {
        self.stored(&self.evaluator.identity())
    }

    fn join(&self, earlier: &mut Raw, later: &Raw) {
        *earlier = self.stored(&self.joined(&self.loaded(earlier), &self.loaded(later)));
    }

    fn finish(&self, result: &mut Raw) {
        *result = self.stored(&self.evaluator.finish(&self.loaded(result)));
    }

    /// From the identity, as the user's own loop would. One item alone is itself, as on a network's wire.
    fn fold(&self, items: &[u8], first_index: usize) -> Raw {
        let start = (items.len() != self.item_bytes()).then(|| self.evaluator.identity());
        let items = self.lifted(items, first_index).take_while(|_| !self.evaluator.is_stopped());
        self.stored(
            &start
                .into_iter()
                .chain(items)
                .reduce(|total, item| self.joined(&total, &item))
                .unwrap_or_default(),
        )
    }

    fn scanner(&self) -> Option<&dyn Scanner> {
        Some(self)
    }

    fn check(&self) -> Result<()> {
        self.evaluator.check()
    }
}

impl Scanner for Interpreted<'_> {
    fn scan(&self, block: ScanBlock, carry: &mut Raw) {
        let (width, mut running) = (self.evaluator.program.layout.bytes(), self.loaded(carry));
        let parts = block.output.chunks_mut(SCAN_BLOCK * width).zip((0..).step_by(SCAN_BLOCK));
        for (slots, first) in parts.take_while(|_| !self.evaluator.is_stopped()) {
            let bytes = first * self.item_bytes()..(first + slots.len() / width) * self.item_bytes();
            let items = block.input.map_or(&*slots, |input| &input[bytes]);
            let mut values = Vec::from_iter(self.lifted(items, block.first_index + first));
            scan_values(self, &mut values, &mut running, block.exclusive, block.by_network);
            slots
                .chunks_mut(width)
                .zip(&values)
                .for_each(|(slot, value)| self.evaluator.describe(value).write(slot));
        }
        *carry = self.stored(&running);
    }
}
