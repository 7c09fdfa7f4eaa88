//! Filtering and sorting a slice.

use bytemuck::Pod;

use super::space::{Slice, SliceMut};
use super::{Launch, Settings, recorded};
use crate::cpu::ScanEngine;
use crate::error::within;
use crate::op::{Element, Sum};
use crate::pattern::{AnyScan, Filter, ScanRequest, Sorter};
use crate::plan::{Dependence, Plan, Policy};
use crate::{Result, host};

impl<T: Pod + Send + Sync> Launch<'_, Slice<'_, T>> {
    /// The items that `keep` passes, in their order. It is asked about each item more than once, and must give the
    /// same answer each time.
    ///
    /// ```
    /// let (pool, items) = (upsweep::Pool::new(2)?, [3u32, 1, 7, 0, 4]);
    /// assert_eq!(pool.slice(&items).filter(|item| *item > 2)?, [3, 7, 4]);
    /// assert_eq!(pool.slice(&items).argsort()?, [3, 1, 0, 4, 2]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn filter(self, keep: impl Fn(&T) -> bool + Sync) -> Result<Vec<T>> {
        let Self { settings, recorder, space: Slice { items, .. }, .. } = self;
        let (length, threads) = (items.len() as u64, settings.pool.threads());
        let scan =
            AnyScan::new(&ScanRequest::in_tiles(length, threads, size_of::<T>(), settings.policy.chunk))?;
        let (filter, mut output) =
            (Filter { items, keeps: keep, is_inclusive: false }, host::zeroed("the kept items", length)?);
        let summary = || Plan { depends_on: Some(Dependence::Nothing), ..scan.summary() };
        let kept = recorded!(recorder, &Sum::new(), summary(), |record| filter.run(
            settings.workers(),
            &scan,
            &mut output,
            record
        ))?;
        output.truncate(kept as usize);
        output.shrink_to_fit();
        Ok(output)
    }

    /// The indices that would [`sort`](Launch::sort) the items.
    pub fn argsort(self) -> Result<Vec<u32>>
    where
        T: Element,
    {
        let Self { settings, recorder, space: Slice { items, .. }, .. } = self;
        let ((sorter, summary), mut indices) = (settings.sorter(items)?, Vec::new());
        recorded!(recorder, &super::Nothing, summary, |record| sorter
            .argsort(settings.workers(), items, record)
            .map(|own| indices = own))?;
        Ok(indices)
    }
}

impl<T: Element> Launch<'_, SliceMut<'_, T>> {
    /// Sorts the items, ascending and stably. -0 ties with 0, and NaNs come last. It takes one more copy of them.
    pub fn sort(self) -> Result<()> {
        let Self { settings, recorder, space: SliceMut { items, .. }, .. } = self;
        let (sorter, summary) = settings.sorter(items)?;
        recorded!(recorder, &super::Nothing, summary, |record| sorter.sort(settings.workers(), items, record))
    }
}

impl Settings<'_> {
    fn sorter<T: Element>(self, items: &[T]) -> Result<(Sorter, Plan)> {
        let length =
            within("the length", items.len() as u64, 0..=i32::MAX as u64, "a sort counts places in 31 bits")?;
        let plan = Policy::chunked(self.policy.chunk).plan(length, self.pool.threads(), true, true)?;
        Ok((
            Sorter::new(plan, T::TYPE),
            Plan { depends_on: Some(Dependence::Nothing), ..Plan::of_range(&plan) },
        ))
    }
}
