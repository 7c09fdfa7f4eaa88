//! Wrappers that break an operator or a scan's body on purpose.

use std::ops::Range;

use super::interpreted::Interpreted;
use super::kernel::{BuiltIn, Kernel, Kernels, Raw, Scanner};
use super::{ScanBody, ScanHint};
use crate::op::{Element, Histogram, ItemReducer, Lanes, Loops, Op, Operation, Reducer, Vector};
use crate::plan::Injection;
use crate::spec::Fault;
use crate::{Control, Result};

impl<'a> BuiltIn<'a> {
    /// The operation, with a wrong identity or swapped operands if `injection` is one of those.
    pub fn with_fault(operation: &'a Operation, injection: Option<Injection>, control: &'a Control) -> Self {
        let (sound, fault) = (Self::new(operation, control), injection.map(|injection| injection.fault));
        if let (Some(Fault::SwapOperands), Some(program)) = (fault, &operation.own) {
            sound.wrapped(|_| Box::new(Interpreted::new(program, true, control)))
        } else if fault == Some(Fault::SwapOperands) {
            sound.wrapped(|_| operation.with_loops(SwappedKernels(Kernels { channels: operation.channels })))
        } else if fault == Some(Fault::WrongIdentity) {
            let item = operation.item_unlike_identity();
            let identity = sound.fold(&bytemuck::cast_slice(&item)[..sound.item_bytes], 0);
            sound.wrapped(|sound| Box::new(WrongIdentity { sound, identity }))
        } else {
            sound
        }
    }
}

/// Makes kernels whose joins swap their operands.
struct SwappedKernels(Kernels);

impl Loops for SwappedKernels {
    type Output = Box<dyn Kernel>;

    fn join_items<R: ItemReducer>(self) -> Box<dyn Kernel> {
        // Swapping changes nothing if the operator commutes, and `const` spares it a second set of loops.
        if const { R::OP.commutes() } { self.0.join_items::<R>() } else { self.0.join_items::<Swapped<R>>() }
    }

    fn count_in_bins<T: Element>(self, histogram: Histogram<T>) -> Box<dyn Kernel> {
        self.0.count_in_bins(histogram)
    }
}

#[derive(Clone, Copy, Default)]
struct Swapped<R>(R);

impl<R: ItemReducer> Reducer for Swapped<R> {
    type Value = R::Value;

    fn init(&self) -> R::Value {
        self.0.init()
    }

    fn join(&self, earlier: &mut R::Value, later: &R::Value) {
        let other = std::mem::replace(earlier, *later);
        self.0.join(earlier, &other);
    }

    fn finish(&self, result: &mut R::Value) {
        self.0.finish(result);
    }
}

impl<R: ItemReducer> ItemReducer for Swapped<R> {
    type Element = R::Element;
    type Item = R::Item;
    type Stored = R::Stored;
    const OP: Op = R::OP;

    fn lift(item: R::Item, index: usize) -> R::Value {
        R::lift(item, index)
    }

    fn store(value: R::Value) -> R::Stored {
        R::store(value)
    }

    fn load(stored: R::Stored) -> R::Value {
        R::load(stored)
    }

    #[inline(always)]
    fn join_lanes<V: Vector>(earlier: Lanes<V>, later: Lanes<V>) -> Lanes<V> {
        R::join_lanes(later, earlier)
    }

    #[inline(always)]
    fn load_lanes<V: Vector>(stored: Lanes<V>) -> Lanes<V> {
        R::load_lanes(stored)
    }

    #[inline(always)]
    fn store_lanes<V: Vector>(values: Lanes<V>) -> Lanes<V> {
        R::store_lanes(values)
    }

    #[inline(always)]
    fn lift_lanes<V: Vector>(items: Lanes<V>, indices: V) -> Lanes<V> {
        R::lift_lanes(items, indices)
    }
}

struct WrongIdentity<'a> {
    sound: Box<dyn Kernel + 'a>,
    identity: Raw,
}

impl Kernel for WrongIdentity<'_> {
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

    fn check(&self) -> Result<()> {
        self.sound.check()
    }
}

/// A body that loses or repeats one block's total, or forgets the carry into it.
pub struct FaultyBody<'a, B> {
    pub sound: &'a B,
    pub reducer: &'a BuiltIn<'a>,
    pub injection: Injection,
}

impl<B> FaultyBody<'_, B> {
    fn fault_at(&self, items: &Range<u64>) -> Option<Fault> {
        Some(self.injection.fault).filter(|_| *items == self.injection.target.items())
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

impl<B: ScanBody<Raw>> ScanBody<Raw> for FaultyBody<'_, B> {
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

    fn scan(&self, items: Range<u64>, cells: &mut [B::Cell], carry: &mut Raw, hint: &ScanHint) {
        if self.fault_at(&items) == Some(Fault::SkipCarry) {
            *carry = self.reducer.init();
        }
        self.sound.scan(items, cells, carry, hint);
    }
}
