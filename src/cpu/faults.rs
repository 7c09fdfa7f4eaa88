//! Wrappers that break an operator or a scan's body on purpose.

use std::ops::Range;

use super::kernel::{BuiltIn, Kernel, Raw, Scanner};
use super::{Pass, ScanBody};
use crate::op::{Operation, Reducer};
use crate::plan::Sabotage;
use crate::spec::Fault;

struct BrokenKernel {
    sound: Box<dyn Kernel>,
    identity: Raw,
    swaps: bool,
}

impl BuiltIn {
    /// The operation, with a wrong identity or swapped operands if `sabotage` is one of those.
    pub fn sabotaged(operation: &Operation, sabotage: Option<Sabotage>) -> Self {
        let sound = Self::new(operation);
        let (identity, swaps) = match sabotage.map(|sabotage| sabotage.fault) {
            Some(Fault::SwapOperands) => (sound.init(), true),
            Some(Fault::WrongIdentity) => {
                let item = operation.item_unlike_identity();
                (sound.fold(&bytemuck::cast_slice(&item)[..sound.item_bytes], 0), false)
            }
            _ => return sound,
        };
        sound.wrapped(|sound| Box::new(BrokenKernel { sound, identity, swaps }))
    }
}

impl Kernel for BrokenKernel {
    fn init(&self) -> Raw {
        self.identity.clone()
    }

    fn join(&self, earlier: &mut Raw, later: &Raw) {
        let other = if self.swaps { std::mem::replace(earlier, later.clone()) } else { later.clone() };
        self.sound.join(earlier, &other);
    }

    fn finish(&self, result: &mut Raw) {
        self.sound.finish(result);
    }

    fn fold(&self, items: &[u8], first_index: usize) -> Raw {
        self.sound.fold(items, first_index)
    }

    fn scanner(&self) -> Option<&dyn Scanner> {
        self.sound.scanner()
    }
}

/// A body that loses or repeats one block's total, or forgets the carry into it.
pub struct BrokenBody<'a, B> {
    pub sound: &'a B,
    pub reducer: &'a BuiltIn,
    pub sabotage: Sabotage,
}

impl<B> BrokenBody<'_, B> {
    fn fault_at(&self, items: &Range<u64>) -> Option<Fault> {
        Some(self.sabotage.fault).filter(|_| *items == self.sabotage.victim.items())
    }

    fn spoiled(&self, items: &Range<u64>, mut total: Raw) -> Raw {
        match self.fault_at(items) {
            Some(Fault::DropChunk) => total = self.reducer.init(),
            Some(Fault::DoubleChunk) => {
                let again = total.clone();
                self.reducer.join(&mut total, &again);
            }
            _ => {}
        }
        total
    }
}

impl<B: ScanBody<Raw>> ScanBody<Raw> for BrokenBody<'_, B> {
    type Cell = B::Cell;

    fn cells_per_item(&self) -> usize {
        self.sound.cells_per_item()
    }

    fn total(&self, items: Range<u64>, cells: &[B::Cell]) -> Raw {
        self.spoiled(&items, self.sound.total(items.clone(), cells))
    }

    fn total_of_other(&self, items: Range<u64>) -> Option<Raw> {
        Some(self.spoiled(&items, self.sound.total_of_other(items.clone())?))
    }

    fn scan(&self, items: Range<u64>, cells: &mut [B::Cell], carry: &mut Raw, pass: &Pass) {
        if self.fault_at(&items) == Some(Fault::SkipCarry) {
            *carry = self.reducer.init();
        }
        self.sound.scan(items, cells, carry, pass);
    }
}
