//! Wrappers that break an operator or a scan's body on purpose.

use std::ops::Range;

use super::kernel::{BuiltIn, Channels, Kernel, Raw, Scanner};
use super::{Pass, ScanBody};
use crate::op::{Affine, Concat, Leaf, Op, Operation, Reducer, with_element};
use crate::plan::Sabotage;
use crate::spec::Fault;

impl BuiltIn {
    /// The operation, with a wrong identity or swapped operands if `sabotage` is one of those.
    pub fn sabotaged(operation: &Operation, sabotage: Option<Sabotage>) -> Self {
        let (sound, channels) = (Self::new(operation), operation.channels);
        match (sabotage.map(|sabotage| sabotage.fault), operation.op) {
            (Some(Fault::SwapOperands), Op::Affine) => sound.wrapped(
                |_| with_element!(operation.element, T => Channels::<Swapped<Affine<T>>>::boxed(channels)),
            ),
            (Some(Fault::SwapOperands), Op::Concat) => {
                sound.wrapped(|_| Channels::<Swapped<Concat>>::boxed(channels))
            }
            (Some(Fault::WrongIdentity), _) => {
                let item = operation.item_unlike_identity();
                let identity = sound.fold(&bytemuck::cast_slice(&item)[..sound.item_bytes], 0);
                sound.wrapped(|sound| Box::new(WrongIdentity { sound, identity }))
            }
            // The other operators give the same bits with their operands swapped.
            _ => sound,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Swapped<L>(L);

impl<L: Leaf> Reducer for Swapped<L> {
    type Value = L::Value;

    fn init(&self) -> L::Value {
        self.0.init()
    }

    fn join(&self, earlier: &mut L::Value, later: &L::Value) {
        let other = std::mem::replace(earlier, *later);
        self.0.join(earlier, &other);
    }
}

impl<L: Leaf> Leaf for Swapped<L> {
    type Element = L::Element;
    type Item = L::Item;
    type Stored = L::Stored;
    const OP: Op = L::OP;

    fn lift(item: L::Item, index: usize) -> L::Value {
        L::lift(item, index)
    }

    fn store(value: L::Value) -> L::Stored {
        L::store(value)
    }

    fn load(stored: L::Stored) -> L::Value {
        L::load(stored)
    }
}

struct WrongIdentity {
    sound: Box<dyn Kernel>,
    identity: Raw,
}

impl Kernel for WrongIdentity {
    fn init(&self) -> Raw {
        self.identity.clone()
    }

    fn join(&self, earlier: &mut Raw, later: &Raw) {
        self.sound.join(earlier, later);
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
