//! Loops over a range of indices.

use std::ops::Range;

use super::space::Indices;
use super::verified::{Checks, Repeatable};
use super::{Launch, Nothing, Recorder, Settings, recorded};
use crate::Result;
use crate::cpu::{self, Pool, ScanBody, ScanEngine, ScanHint, vectors};
use crate::op::Reducer;
use crate::plan::{Plan, RangePlan, Space};
use crate::verify::closures::Items;

impl Pool {
    /// A loop over `indices`. A recording counts them from the range's start.
    pub fn range(&self, indices: Range<usize>) -> Launch<'_, Indices> {
        Launch::new(self, Indices(indices))
    }
}

impl Repeatable for Indices {}

impl Settings<'_> {
    #[inline]
    pub(super) fn range_plan(self, length: usize, reducer: &impl Reducer) -> Result<RangePlan> {
        self.policy.plan(length as u64, self.pool.threads(), reducer.commutes(), true)
    }

    /// `add` adds some of the plan's units to a partial.
    #[inline]
    pub(super) fn reduce_range<C: Checks<R::Value>, R: Reducer>(
        self,
        recorder: Option<&mut Recorder>,
        plan: &RangePlan,
        reducer: &R,
        add: impl Fn(Range<u64>, &mut R::Value) + Sync,
    ) -> Result<R::Value> {
        let fold = |units| vectors::run(vectors::Body { add: &add, units, start: reducer.init() });
        recorded!(
            recorder,
            reducer,
            Plan::of_range(plan),
            |record| cpu::reduce(self.workers(), plan, || Space::items(plan.count), reducer, record, fold),
            C::VERIFIES && !self.is_timed,
            |result, trace| self.verdict::<C, R>(
                (reducer, Items::Body(&add)),
                (plan.count, plan.chunk),
                (result, trace)
            )
        )
    }
}

impl<C> Launch<'_, Indices, C> {
    /// Runs `body` for each index.
    pub fn for_each(self, body: impl Fn(usize) + Sync) -> Result<()>
    where
        C: Checks<()>,
    {
        self.reduce(&Nothing, |index, ()| body(index))
    }

    /// Runs `body` for each chunk's indices.
    pub fn for_each_chunk(self, body: impl Fn(Range<usize>) + Sync) -> Result<()>
    where
        C: Checks<()>,
    {
        self.reduce_chunks(&Nothing, |indices, ()| body(indices))
    }

    /// Runs `body` for each index, with a partial value to add to, and returns their join.
    pub fn reduce<R: Reducer>(
        self,
        reducer: &R,
        body: impl Fn(usize, &mut R::Value) + Sync,
    ) -> Result<R::Value>
    where
        C: Checks<R::Value>,
    {
        self.reduce_chunks(
            reducer,
            #[inline(always)]
            |indices, partial| {
                for index in indices {
                    body(index, partial);
                }
            },
        )
    }

    /// As [`reduce`](Self::reduce), for a body that loops over its chunk's indices itself.
    pub fn reduce_chunks<R: Reducer>(
        self,
        reducer: &R,
        body: impl Fn(Range<usize>, &mut R::Value) + Sync,
    ) -> Result<R::Value>
    where
        C: Checks<R::Value>,
    {
        let Self { settings, recorder, space: Indices(indices), .. } = self;
        let plan = settings.range_plan(indices.len(), reducer)?;
        settings.reduce_range::<C, R>(
            recorder,
            &plan,
            reducer,
            #[inline(always)]
            |units, partial| body(offset(units, indices.start), partial),
        )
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
    ) -> Result<R::Value>
    where
        C: Checks<R::Value>,
    {
        let Self { settings, recorder, space: Indices(indices), .. } = self;
        let plan = settings.scan_plan(indices.len(), size_of::<R::Value>())?;
        let body = Closure { reducer, body, first: indices.start };
        let mut cells = vec![(); indices.len()];
        let add = |items, total: &mut R::Value| {
            offset(items, body.first).for_each(|index| (body.body)(index, total, false))
        };
        recorded!(
            recorder,
            reducer,
            plan.summary(),
            |record| cpu::scan(settings.workers(), &plan, (reducer, &body), &mut cells, record),
            C::VERIFIES && !settings.is_timed,
            |result, trace| {
                let sizes = (indices.len() as u64, plan.summary().chunk.unwrap_or(1));
                settings.verdict::<C, R>((reducer, Items::Body(&add)), sizes, (result, trace))
            }
        )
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
