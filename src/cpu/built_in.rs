//! The built-in operators over an array, under every policy.

use std::ops::Range;

use super::kernel::{BuiltIn, Raw, ScanBlock, Scanner};
use super::prefix_sum::Stores;
use super::{Crew, Member, Pass, ScanBody, ScratchLevel, TeamLaunch};
use crate::Result;
use crate::data::Costs;
use crate::error::refuse;
use crate::op::Reducer;
use crate::plan::{RangePlan, ScanPlan, Space, TeamPlan};
use crate::trace::Record;

/// A built-in operator and its input.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub crew: Crew<'a>,
    pub reducer: &'a BuiltIn,
    pub input: &'a [u8],
    pub costs: Costs,
}

/// Where a scan writes, and what.
pub struct ArrayScan<'a> {
    pub output: &'a mut [u8],
    pub exclusive: bool,
    /// Whether `output` holds the input, in place of the job's.
    pub in_place: bool,
}

impl<'a> Job<'a> {
    #[inline]
    fn bytes(&self, items: &Range<u64>) -> &'a [u8] {
        let width = self.reducer.item_bytes;
        &self.input[items.start as usize * width..items.end as usize * width]
    }

    #[inline]
    fn fold_bytes(&self, items: Range<u64>, bytes: &[u8]) -> Raw {
        self.costs.pay(items.clone(), self.crew.control);
        self.reducer.fold(bytes, items.start as usize)
    }

    #[inline]
    pub fn fold(&self, items: Range<u64>) -> Raw {
        self.fold_bytes(items.clone(), self.bytes(&items))
    }

    pub fn reduce(&self, plan: &RangePlan, space: &Space, record: &mut impl Record) -> Result<Raw> {
        super::reduce(
            self.crew,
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

    /// Each league rank has a row. Its members fold their shares of it, these are joined in rank
    /// order, and rank 0 adds the row to its accumulator.
    pub fn reduce_rows(
        &self,
        plan: &TeamPlan,
        rows: &Space,
        scratch: Option<usize>,
        record: &mut impl Record,
    ) -> Result<Raw> {
        let Some(pool) = self.crew.pool else { refuse!("teams need real threads") };
        let level = scratch.map(|level| [ScratchLevel::Small, ScratchLevel::Large][level]);
        let launch = TeamLaunch { pool, control: self.crew.control, plan };
        launch.reduce(
            || rows.clone(),
            self.reducer,
            record.live(),
            |member, partial| {
                let rank = member.league_rank() as u64;
                let row = rows.contiguous(&(rank..rank + 1)).unwrap_or_default();
                let share = member.share(row.start as usize..row.end as usize);
                let own = self.fold(share.start as u64..share.end as u64);
                let staged = level.and_then(|level| self.join_through_scratch(member, level, &own));
                let total = staged.unwrap_or_else(|| member.reduce(self.reducer, own));
                member.single(|| *partial = total);
            },
        )
    }

    /// The join of the members' values, on rank 0. The plan has reserved room for them.
    fn join_through_scratch(&self, member: Member, level: ScratchLevel, own: &Raw) -> Option<Raw> {
        let words = own.len();
        let shares = member.scratch::<u64>(level, words * member.team_size())?;
        own.iter().enumerate().for_each(|(word, bits)| shares.set(member.team_rank() * words + word, *bits));
        member.barrier();
        let mut total = self.reducer.init();
        for rank in (0..member.team_size()).filter(|_| member.team_rank() == 0) {
            self.reducer.join(&mut total, &(0..words).map(|word| shares.get(rank * words + word)).collect());
        }
        Some(total)
    }

    pub fn scan(&self, plan: &ScanPlan, scan: ArrayScan, record: &mut impl Record) -> Result<Raw> {
        let Some(scanner) = self.reducer.scanner() else { refuse!("this operator cannot be scanned") };
        let ArrayScan { output, exclusive, in_place } = scan;
        let body =
            ArrayBody { job: *self, scanner, exclusive, in_place, stores: Stores::for_output(output.len()) };
        super::scan(self.crew, plan, (self.reducer, &body), output, record)
    }
}

struct ArrayBody<'a> {
    job: Job<'a>,
    scanner: &'a dyn Scanner,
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

    fn scan(&self, items: Range<u64>, output: &mut [u8], carry: &mut Raw, pass: &Pass) {
        // The body runs again for the second reading, as it does in Kokkos.
        self.job.costs.pay(items.clone(), self.job.crew.control);
        let block = ScanBlock {
            input: (!self.in_place).then(|| self.job.bytes(&items)),
            output,
            first_index: items.start as usize,
            exclusive: self.exclusive,
            by_network: pass.by_network,
            stores: self.stores,
            upcoming: if self.in_place { &[] } else { self.job.bytes(&pass.upcoming) },
        };
        self.scanner.scan(block, carry);
    }
}
