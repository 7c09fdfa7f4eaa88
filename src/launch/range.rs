//! Loops over a range of indices.

use std::ops::Range;

use super::space::Indices;
use super::{Launch, Nothing, recorded};
use crate::Result;
use crate::cpu::{self, Pool, ScanBody, ScanEngine, ScanHint};
use crate::op::Reducer;
use crate::plan::{Plan, Space};

impl Pool {
    /// A loop over `indices`. A recording counts them from the range's start.
    pub fn range(&self, indices: Range<usize>) -> Launch<'_, Indices> {
        Launch::new(self, Indices(indices))
    }
}

impl Launch<'_, Indices> {
    /// Runs `body` for each index.
    pub fn for_each(self, body: impl Fn(usize) + Sync) -> Result<()> {
        self.reduce(&Nothing, |index, ()| body(index))
    }

    /// Runs `body` for each index, with a partial value to add to, and returns their join.
    pub fn reduce<R: Reducer>(
        self,
        reducer: &R,
        body: impl Fn(usize, &mut R::Value) + Sync,
    ) -> Result<R::Value> {
        let Self { settings, recorder, space: Indices(indices) } = self;
        let plan =
            settings.policy.plan(indices.len() as u64, settings.pool.threads(), reducer.commutes(), true)?;
        let fold = |units: Range<u64>| {
            let mut partial = reducer.init();
            offset(units, indices.start).for_each(|index| body(index, &mut partial));
            partial
        };
        recorded!(recorder, reducer, Plan::of_range(&plan), |record| {
            cpu::reduce(settings.workers(), &plan, || Space::items(plan.count), reducer, record, fold)
        })
    }

    /// Kokkos's `parallel_scan`. Returns the total.
    ///
    /// `body` adds its index's contribution to the value. It is called at most once with `false`,
    /// when that value means nothing, and then once with `true`, when the value is the join of all
    /// earlier indices: read it before adding for an exclusive scan, or after for an inclusive one.
    pub fn scan<R: Reducer>(
        self,
        reducer: &R,
        body: impl Fn(usize, &mut R::Value, bool) + Sync,
    ) -> Result<R::Value> {
        let Self { settings, recorder, space: Indices(indices) } = self;
        let plan = settings.scan_plan(indices.len(), size_of::<R::Value>())?;
        let body = Closure { reducer, body, first: indices.start };
        let mut cells = vec![(); indices.len()];
        recorded!(recorder, reducer, plan.summary(), |record| {
            cpu::scan(settings.workers(), &plan, (reducer, &body), &mut cells, record)
        })
    }
}

#[inline]
fn offset(units: Range<u64>, first: usize) -> Range<usize> {
    first + units.start as usize..first + units.end as usize
}

struct Closure<'a, R, F> {
    reducer: &'a R,
    body: F,
    first: usize,
}

impl<R: Reducer, F: Fn(usize, &mut R::Value, bool) + Sync> ScanBody<R::Value> for Closure<'_, R, F> {
    type Cell = ();

    fn total(&self, items: Range<u64>, _cells: &[()]) -> R::Value {
        let mut total = self.reducer.init();
        offset(items, self.first).for_each(|index| (self.body)(index, &mut total, false));
        total
    }

    fn scan(&self, items: Range<u64>, _cells: &mut [()], carry: &mut R::Value, _hint: &ScanHint) {
        offset(items, self.first).for_each(|index| (self.body)(index, carry, true));
    }
}
