//! One loop over a row's entries, under each of the three ways of sharing them out.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytemuck::{cast_slice, cast_slice_mut};

use super::plan::Shared;
use crate::Result;
use crate::cpu::{ArrayScan, BuiltIn, Job, Raw, Workers, lock};
use crate::data::Sparse;
use crate::op::{Element, ElementType, Sum, Value, with_element};
use crate::pattern::CpuEngine;
use crate::pattern::scan::parts::{Ends, InParts, Parts};
use crate::pattern::teams::{RowEnding, RowJob, Rows, Share};
use crate::plan::{Space, TeamPlan, member_share};
use crate::trace::{Pass, Record, Running, partition_point};

pub struct CpuPlan {
    pub sparse: Arc<Sparse>,
    pub element: ElementType,
    pub shared: Shared,
    pub loses_carry: Option<u64>,
}

impl CpuEngine for CpuPlan {
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Value> {
        let Sparse { rows, vector } = &*self.sparse;
        with_element!(self.element, T => {
            let product = Product::<T> { starts: &rows.starts, columns: &rows.columns, values: cast_slice(job.input), vector: vector.numbers() };
            product.run(job.workers, (&self.shared, self.loses_carry), cast_slice_mut(array.output), record)?
        });
        Ok(Value::default())
    }
}

/// A matrix whose starts rise and whose columns lie within `vector`.
#[derive(Clone, Copy)]
pub struct Product<'a, T> {
    pub starts: &'a [u32],
    pub columns: &'a [u32],
    pub values: &'a [T],
    pub vector: &'a [T],
}

impl<T: Element> Product<'_, T> {
    pub fn run(
        self,
        workers: Workers,
        (shared, loses_carry): (&Shared, Option<u64>),
        output: &mut [T],
        record: &mut impl Record,
    ) -> Result<()> {
        let (Shared::Rows(plan) | Shared::Path(plan) | Shared::Teams(TeamPlan { league: plan, .. })) = shared;
        record.live().into_iter().for_each(|live| live.trace_mut().length = plan.count);
        let parts = InParts { workers, plan, reducer: &Sum::<T>::new(), loses_carry };
        let space = |noun| Space::blocks(noun, plan.count, 1, plan.count);
        let pass = |name, noun| move || Pass::new(name, space(noun), Running::Prefix, plan.chunk);
        match shared {
            Shared::Rows(_) => parts.run(pass("Rows", "row"), &ByRows(self), output, record),
            Shared::Path(_) => parts.run(pass("Merge path", "step"), &ByPath(self), output, record),
            Shared::Teams(teams) => {
                let (reducer, chunk) = (&BuiltIn::of::<Sum<T>>(), plan.longest_chunk().max(1) as usize);
                let chunks = output.chunks_mut(chunk).map(Mutex::new).collect();
                let rows = &ByTeams { product: self, reducer, team_size: teams.team_size, chunk, chunks };
                let job = RowJob {
                    workers,
                    reducer,
                    plan: teams,
                    space: &space("row"),
                    ending: RowEnding::Collective,
                    rows,
                };
                job.reduce(record.live()).map(drop)
            }
        }
    }

    #[inline(always)]
    fn sum(&self, entries: Range<usize>) -> T {
        let terms = self.values[entries.clone()].iter().zip(&self.columns[entries]);
        terms.fold(T::ZERO, |sum, (value, column)| sum.plus(value.times(self.vector[*column as usize])))
    }

    /// The rows from `first` on, as many as `output` holds.
    #[inline(never)]
    fn whole_rows(&self, first: usize, output: &mut [T]) {
        for (slot, ends) in output.iter_mut().zip(self.starts[first..].windows(2)) {
            *slot = self.sum(ends[0] as usize..ends[1] as usize);
        }
    }

    fn entries_of(&self, rows: Range<u64>) -> Range<usize> {
        self.starts[rows.start as usize] as usize..self.starts[rows.end as usize] as usize
    }
}

struct ByRows<'a, T>(Product<'a, T>);

impl<T: Element> Parts<T> for ByRows<'_, T> {
    type Cell = T;

    fn cells_before(&self, row: u64) -> usize {
        row as usize
    }

    fn items_in(&self, rows: &Range<u64>) -> u64 {
        rows.end - rows.start + self.0.entries_of(rows.clone()).len() as u64
    }

    fn run(&self, rows: Range<u64>, cells: &mut [T]) -> Ends<T> {
        self.0.whole_rows(rows.start as usize, cells);
        Ends { front: None, tail: None }
    }

    fn write(&self, _: T, _: &mut [T]) {}
}

struct ByPath<'a, T>(Product<'a, T>);

impl<T: Element> Parts<T> for ByPath<'_, T> {
    type Cell = T;

    /// The search on a diagonal: row r ends at step r + its end.
    fn cells_before(&self, step: u64) -> usize {
        let ends = &self.0.starts[1..];
        partition_point(ends.len(), |row| u64::from(ends[row]) + (row as u64) < step)
    }

    fn items_in(&self, steps: &Range<u64>) -> u64 {
        steps.end - steps.start
    }

    fn run(&self, steps: Range<u64>, cells: &mut [T]) -> Ends<T> {
        let (product, row) = (&self.0, self.cells_before(steps.start));
        let (first, end) = (steps.start as usize - row, steps.end as usize - row - cells.len());
        let open = first.max(product.starts[row + cells.len()] as usize)..end;
        let front = cells.split_first_mut().map(|(_, whole)| {
            product.whole_rows(row + 1, whole);
            product.sum(first..product.starts[row + 1] as usize)
        });
        Ends { front, tail: (!open.is_empty()).then(|| product.sum(open)) }
    }

    fn write(&self, total: T, cells: &mut [T]) {
        cells[0] = total;
    }
}

struct ByTeams<'a, T> {
    product: Product<'a, T>,
    reducer: &'a BuiltIn<'a>,
    team_size: usize,
    chunk: usize,
    /// One team has a chunk, so nobody waits for its lock.
    chunks: Vec<Mutex<&'a mut [T]>>,
}

impl<T: Element> Rows for ByTeams<'_, T> {
    fn share(&self, row: u64, rank: usize) -> Share {
        let own = member_share(self.product.entries_of(row..row + 1), rank, self.team_size);
        Share { items: own.start as u64..own.end as u64, rounds: 0 }
    }

    fn fold(&self, entries: Range<u64>) -> Raw {
        self.reducer.load(bytemuck::bytes_of(&self.product.sum(entries.start as usize..entries.end as usize)))
    }

    fn keep(&self, row: u64, total: &Raw) {
        lock(&self.chunks[row as usize / self.chunk])[row as usize % self.chunk] =
            BuiltIn::typed::<Sum<T>>(total);
    }
}
