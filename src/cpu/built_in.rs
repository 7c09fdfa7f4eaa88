//! The built-in operators over an array, under every policy.

use std::ops::Range;

use super::faults::FaultyBody;
use super::kernel::{BuiltIn, Raw, Scanner};
use super::scan::last_alone;
use super::vectors::{ScanBlock, Stores};
use super::{ScanBody, ScanEngine, ScanHint, Workers};
use crate::Result;
use crate::data::Costs;
use crate::error::refuse;
use crate::op::{Reducer, Value};
use crate::plan::{Dependence, Injection, RangePlan, Space};
use crate::trace::Record;

/// A built-in operator and its input.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub workers: Workers<'a>,
    pub reducer: &'a BuiltIn<'a>,
    pub input: &'a [u8],
    pub costs: &'a Costs,
}

/// Where a scan writes, and what.
pub struct ArrayScan<'a> {
    pub output: &'a mut [u8],
    pub exclusive: bool,
    /// Whether `output` holds the input, in place of the job's.
    pub in_place: bool,
    pub injection: Option<Injection>,
}

impl<'a> Job<'a> {
    #[inline]
    pub fn bytes(&self, items: &Range<u64>) -> &'a [u8] {
        let width = self.reducer.item_bytes;
        &self.input[items.start as usize * width..items.end as usize * width]
    }

    #[inline(always)]
    fn fold_bytes(&self, items: Range<u64>, bytes: &[u8]) -> Raw {
        self.costs.pay(items.clone(), self.workers.control);
        self.reducer.fold(bytes, items.start as usize)
    }

    // A call here costs a small chunk a fifth of its time.
    #[inline(always)]
    pub fn fold(&self, items: Range<u64>) -> Raw {
        self.fold_bytes(items.clone(), self.bytes(&items))
    }

    /// For a caller that has paid the items' workload itself.
    #[inline]
    pub fn fold_unpaid(&self, items: Range<u64>) -> Raw {
        self.reducer.fold(self.bytes(&items), items.start as usize)
    }

    /// A total on which `final` has run, as a report shows it.
    pub fn result(&self, total: &Raw) -> Value {
        self.reducer.describe(total).finished()
    }

    pub fn reduce(&self, plan: &RangePlan, space: &Space, record: &mut impl Record) -> Result<Raw> {
        super::reduce(
            self.workers,
            plan,
            || space.clone(),
            self.reducer,
            record,
            |units| {
                if let Some(items) = space.contiguous(&units) {
                    return self.fold(items);
                }
                let mut partial = self.reducer.init();
                space.for_each_run(units, |items| self.reducer.join(&mut partial, &self.fold(items)));
                partial
            },
        )
    }

    pub fn scan(&self, plan: &impl ScanEngine, scan: ArrayScan, record: &mut impl Record) -> Result<Raw> {
        let Some(scanner) = self.reducer.scanner() else { refuse!("this operator cannot be scanned") };
        let ArrayScan { output, exclusive, in_place, injection } = scan;
        let must_repeat = || plan.summary().depends_on == Some(Dependence::Nothing);
        let stores = Stores::for_output(output.len()).unshifted_if(must_repeat);
        let length = (output.len() / self.reducer.value_bytes) as u64;
        let body = ArrayBody { job: *self, scanner, length, exclusive, in_place, stores };
        let Some(injection) = injection else {
            return super::scan(self.workers, plan, (self.reducer, &body), output, record);
        };
        let faulty = FaultyBody { sound: &body, reducer: self.reducer, injection };
        super::scan(self.workers, plan, (self.reducer, &faulty), output, record)
    }
}

struct ArrayBody<'a> {
    job: Job<'a>,
    scanner: &'a dyn Scanner,
    length: u64,
    exclusive: bool,
    in_place: bool,
    stores: Stores,
}

impl ScanBody<Raw> for ArrayBody<'_> {
    type Cell = u8;

    fn cells_per_item(&self) -> usize {
        self.job.reducer.value_bytes
    }

    fn total(&self, items: Range<u64>, cells: &[u8]) -> Raw {
        if self.in_place { self.job.fold_bytes(items, cells) } else { self.job.fold(items) }
    }

    fn total_of_other(&self, items: Range<u64>) -> Option<Raw> {
        (!self.in_place).then(|| self.job.fold(items))
    }

    fn can_skip_totals(&self) -> bool {
        self.job.reducer.is_exact && self.job.costs.is_uniform()
    }

    fn scan(&self, items: Range<u64>, output: &mut [u8], carry: &mut Raw, hint: &ScanHint) {
        // The body runs again for the second reading, as it does in Kokkos.
        self.job.costs.pay(items.clone(), self.job.workers.control);
        let split = last_alone(&items, self.length, self.exclusive);
        let (most, last) = output.split_at_mut((split - items.start) as usize * self.cells_per_item());
        self.scan_block(items.start..split, most, carry, hint);
        if !last.is_empty() {
            self.scan_block(split..items.end, last, carry, hint);
        }
    }
}

impl ArrayBody<'_> {
    #[inline]
    fn scan_block(&self, items: Range<u64>, output: &mut [u8], carry: &mut Raw, hint: &ScanHint) {
        let block = ScanBlock {
            input: (!self.in_place).then(|| self.job.bytes(&items)),
            output,
            first_index: items.start as usize,
            exclusive: self.exclusive,
            by_network: hint.by_network,
            stores: self.stores,
            upcoming: if self.in_place { &[] } else { self.job.bytes(&hint.upcoming) },
        };
        self.scanner.scan(block, carry);
    }
}
