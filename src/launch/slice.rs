//! Reductions and scans of slices, through the vectorised loops where the reducer is built in.

use super::space::{Slice, SliceMut};
use super::verified::{Checks, Repeatable};
use super::{Launch, Recorder, Settings, recorded};
use crate::Result;
use crate::cpu::{self, ArrayScan, BuiltIn, Job, Pool, ScanEngine, Stores};
use crate::data::Costs;
use crate::error::refuse;
use crate::op::{Operator, Reducer};
use crate::pattern::check_countable;
use crate::plan::{Dependence, Plan, Policy, Space};
use crate::spec::{Join, Schedule};
use crate::verify::closures::Items;

/// One thread folds this much before another could be woken.
const MOST_BYTES_ALONE: usize = 32 << 10;

static FREE: std::sync::LazyLock<Costs> = std::sync::LazyLock::new(Costs::default);

impl Pool {
    /// A reduction or scan of `items` with a built-in operator.
    ///
    /// ```
    /// use upsweep::{Pool, op::{MaxLoc, Sum}};
    ///
    /// let (pool, items) = (Pool::new(2)?, [3u32, 1, 7, 0]);
    /// assert_eq!(pool.slice(&items).reduce(&MaxLoc::new())?.index, 2);
    ///
    /// let mut prefixes = [0; 4];
    /// pool.slice(&items).exclusive().scan_into(&Sum::new(), &mut prefixes)?;
    /// assert_eq!(prefixes, [0, 3, 4, 11]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn slice<'a, T>(&'a self, items: &'a [T]) -> Launch<'a, Slice<'a, T>> {
        Launch::new(self, Slice { items, exclusive: false })
    }

    /// A scan of `items` in place.
    pub fn slice_mut<'a, T>(&'a self, items: &'a mut [T]) -> Launch<'a, SliceMut<'a, T>> {
        Launch::new(self, SliceMut { items, exclusive: false })
    }
}

impl<T: bytemuck::Pod> Launch<'_, Slice<'_, T>> {
    /// Makes a scan leave each item out of its own output.
    pub fn exclusive(mut self) -> Self {
        self.space.exclusive = true;
        self
    }

    /// The join of all the items. Up to 32 KiB are joined on the calling thread, unless the launch is
    /// recorded or has been given a policy.
    pub fn reduce<O: Operator<Item = T>>(self, operator: &O) -> Result<O::Value> {
        let Self { settings, recorder, space: Slice { items, .. }, .. } = self;
        let length = items.len() as u64;
        check_countable(O::OP, length)?;
        let is_left_alone =
            matches!(settings.policy, Policy { schedule: Schedule::Static, chunk: None, join: Join::Auto });
        if is_left_alone && recorder.is_none() && size_of_val(items) <= MOST_BYTES_ALONE {
            return settings.control.check().map(|()| cpu::reduce_alone::<O>(items));
        }
        let reducer = BuiltIn::of::<O>();
        let plan = settings.policy.plan(length, settings.pool.threads(), operator.commutes(), true)?;
        let job = Job {
            workers: settings.workers(),
            reducer: &reducer,
            input: bytemuck::cast_slice(items),
            costs: &FREE,
        };
        let space = Space::items(length);
        let raw =
            recorded!(recorder, &reducer, Plan::of_range(&plan), |record| job.reduce(&plan, &space, record))?;
        Ok(BuiltIn::typed::<O>(&raw))
    }

    /// Scans the items into `output`, which must be as long, and returns the total.
    pub fn scan_into<O: Operator<Item = T, Value = T>>(self, _operator: &O, output: &mut [T]) -> Result<T> {
        let Self { settings, recorder, space: Slice { items, exclusive }, .. } = self;
        if output.len() != items.len() {
            refuse!("the output has room for {} items, but there are {}", output.len(), items.len());
        }
        scan_built_in::<O, T>(settings, recorder, Some(items), output, exclusive)
    }
}

impl<T> Launch<'_, SliceMut<'_, T>> {
    /// Scans with a built-in operator, and returns the total.
    pub fn scan<O: Operator<Item = T, Value = T>>(self, _operator: &O) -> Result<T>
    where
        T: bytemuck::Pod,
    {
        scan_built_in::<O, T>(self.settings, self.recorder, None, self.space.items, self.space.exclusive)
    }
}

impl<T> Repeatable for SliceMut<'_, T> {}

impl<T, C> Launch<'_, SliceMut<'_, T>, C> {
    /// Makes the scan leave each item out of its own output.
    pub fn exclusive(mut self) -> Self {
        self.space.exclusive = true;
        self
    }

    /// Scans with any reducer, and returns the total.
    pub fn scan_with<R: Reducer<Value = T>>(self, reducer: &R) -> Result<T>
    where
        T: Clone + Send,
        C: Checks<T>,
    {
        let Self { settings, recorder, space: SliceMut { items, exclusive }, .. } = self;
        let (plan, body) = (
            settings.scan_plan(items.len(), size_of::<T>())?,
            cpu::Values { reducer, exclusive, length: items.len() },
        );
        let is_judged = C::VERIFIES && (!settings.is_timed || recorder.is_some());
        let values = if is_judged { items.to_vec() } else { Vec::new() };
        recorded!(
            recorder,
            reducer,
            plan.summary(),
            |record| cpu::scan(settings.workers(), &plan, (reducer, &body), items, record),
            is_judged,
            |result, trace| {
                let sizes = (values.len() as u64, plan.summary().chunk.unwrap_or(1));
                settings.verdict::<C, R>((reducer, Items::Values(&values, None)), sizes, (result, trace))
            }
        )
    }
}

fn scan_built_in<O: Operator<Item = T, Value = T>, T: bytemuck::Pod>(
    settings: Settings,
    recorder: Option<&mut Recorder>,
    input: Option<&[T]>,
    output: &mut [T],
    exclusive: bool,
) -> Result<T> {
    let (reducer, plan) = (BuiltIn::of::<O>(), settings.scan_plan(output.len(), size_of::<T>())?);
    let bytes = bytemuck::cast_slice(input.unwrap_or_default());
    let job = Job { workers: settings.workers(), reducer: &reducer, input: bytes, costs: &FREE };
    // Unlike an engine's own arrays, the caller's may start anywhere within a cache line.
    let follows_address = input.is_some() && Stores::for_output(size_of_val(output)) == Stores::Streaming;
    let summary = || match plan.summary() {
        summary if follows_address && summary.depends_on == Some(Dependence::Threads) => {
            Plan { depends_on: Some(Dependence::Timing), ..summary }
        }
        summary => summary,
    };
    let scan = ArrayScan {
        output: bytemuck::cast_slice_mut(output),
        exclusive,
        in_place: input.is_none(),
        injection: None,
    };
    let raw = recorded!(recorder, &reducer, summary(), |record| job.scan(&plan, scan, record))?;
    Ok(BuiltIn::typed::<O>(&raw))
}
