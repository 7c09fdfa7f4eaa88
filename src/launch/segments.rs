//! Reductions and scans of a slice that restart at each of some offsets.

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};

use super::space::{self, SegmentsMut, Slice, SliceMut};
use super::{Launch, Recorder, Settings, recorded};
use crate::cpu::{BuiltIn, ScanEngine, Stores};
use crate::data::Segments;
use crate::error::refuse;
use crate::op::{Operator, Reducer, Value};
use crate::pattern::{ItemRuns, Restarts, Runs, ValueRuns, check_countable, segment_tracks};
use crate::plan::{Plan, Policy};
use crate::spec::Join;
use crate::trace::Record;
use crate::{Result, host};

impl<'a, T> Launch<'a, Slice<'a, T>> {
    /// Makes segment `i` of the items from `offsets[i]` up to `offsets[i + 1]`. The offsets run from 0 to the count
    /// of items and never fall, so a segment may be empty.
    ///
    /// ```
    /// use upsweep::{Pool, op::Sum};
    ///
    /// let (pool, items) = (Pool::new(2)?, [3u32, 1, 7, 0, 4]);
    /// assert_eq!(pool.slice(&items).segments(&[0, 2, 2, 5]).reduce_each(&Sum::new())?, [4, 0, 11]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn segments(self, offsets: &'a [usize]) -> Launch<'a, space::Segments<'a, T>> {
        self.over(|slice| space::Segments { slice, offsets, initial: None })
    }
}

impl<'a, T> Launch<'a, SliceMut<'a, T>> {
    /// As for a slice that is read. `&[0, len]` makes one segment, for a scan in reverse or from an initial value.
    pub fn segments(self, offsets: &'a [usize]) -> Launch<'a, SegmentsMut<'a, T>> {
        self.over(|slice| SegmentsMut { slice, offsets, initial: None, reverse: false })
    }
}

impl<T> Launch<'_, space::Segments<'_, T>> {
    /// Starts each segment from `item`, which is joined once and has no location.
    pub fn initial(mut self, item: T) -> Self {
        self.space.initial = Some(item);
        self
    }

    /// Each segment's result, with a built-in operator.
    pub fn reduce_each<O: Operator<Item = T>>(self, _operator: &O) -> Result<Vec<O::Value>>
    where
        T: Pod,
    {
        let Self {
            settings,
            recorder,
            space: space::Segments { slice: Slice { items, .. }, offsets, initial },
            ..
        } = self;
        check_countable(O::OP, items.len() as u64)?;
        let (reducer, segments) = (&BuiltIn::of::<O>(), &cut(offsets, items.len(), false)?);
        let runs = &ItemRuns {
            reducer,
            input: cast_slice(items),
            exclusive: false,
            stores: Stores::Cached,
            renumbered: None,
        };
        let initial = initial.map(|item| reducer.load(bytes_of(&O::store(O::lift(item, usize::MAX)))));
        let restarts =
            Restarts { workers: settings.workers(), reducer, runs, segments, initial, crossed: None };
        let mut stored: Vec<O::Stored> = host::zeroed("the segments' values", segments.filled)?;
        let shown = |cells: &[u8]| reducer.describe(&reducer.load(cells)).finished();
        let of_nothing =
            BuiltIn::typed::<O>(&reduce(settings, recorder, restarts, cast_slice_mut(&mut stored), shown)?);
        Ok(with_empty_ones(segments, stored.into_iter().map(O::load), &of_nothing))
    }

    /// Each segment's result, with any reducer.
    pub fn reduce_each_with<R: Reducer<Value = T>>(self, reducer: &R) -> Result<Vec<T>>
    where
        T: Clone + Send + Sync,
    {
        let Self {
            settings,
            recorder,
            space: space::Segments { slice: Slice { items, .. }, offsets, initial },
            ..
        } = self;
        let (segments, runs) = (
            &cut(offsets, items.len(), false)?,
            &ValueRuns { reducer, values: Some(items), exclusive: false },
        );
        let restarts =
            Restarts { workers: settings.workers(), reducer, runs, segments, initial, crossed: None };
        let mut values = vec![reducer.init(); segments.filled as usize];
        let of_nothing = reduce(settings, recorder, restarts, &mut values, |cells| {
            reducer.describe(&cells[0]).finished()
        })?;
        Ok(with_empty_ones(segments, values.into_iter(), &of_nothing))
    }

    /// Scans each segment into `output`, which must be as long as the items.
    pub fn scan_each_into<O: Operator<Item = T, Value = T>>(
        self,
        _operator: &O,
        output: &mut [T],
    ) -> Result<()>
    where
        T: Pod,
    {
        let Self {
            settings,
            recorder,
            space: space::Segments { slice: Slice { items, exclusive }, offsets, initial },
            ..
        } = self;
        if output.len() != items.len() {
            refuse!("the output has room for {} items, but there are {}", output.len(), items.len());
        }
        let (reducer, segments) = (&BuiltIn::of::<O>(), &cut(offsets, items.len(), false)?);
        let stores = Stores::for_output(size_of_val(output)).unshifted_if(|| true);
        let runs = &ItemRuns { reducer, input: cast_slice(items), exclusive, stores, renumbered: None };
        let initial = initial.map(|item| reducer.load(bytes_of(&O::store(O::lift(item, 0)))));
        let restarts =
            Restarts { workers: settings.workers(), reducer, runs, segments, initial, crossed: None };
        scan(settings, recorder, restarts, cast_slice_mut(output), |cells| {
            reducer.describe(&reducer.load(cells))
        })
    }
}

impl<T: Clone + Send + Sync> Launch<'_, SegmentsMut<'_, T>> {
    /// Starts each segment from `value`, which is joined once.
    pub fn initial(mut self, value: T) -> Self {
        self.space.initial = Some(value);
        self
    }

    /// Scans each segment from its end. An item is then the later operand of those that follow it.
    pub fn reverse(mut self) -> Self {
        self.space.reverse = true;
        self
    }

    /// Scans each segment in place, with any reducer.
    pub fn scan_each_with<R: Reducer<Value = T>>(self, reducer: &R) -> Result<()> {
        let Self {
            settings,
            recorder,
            space: SegmentsMut { slice: SliceMut { items, exclusive }, offsets, initial, reverse },
            ..
        } = self;
        let (segments, runs) =
            (&cut(offsets, items.len(), reverse)?, &ValueRuns { reducer, values: None, exclusive });
        let restarts =
            Restarts { workers: settings.workers(), reducer, runs, segments, initial, crossed: None };
        reverse.then(|| items.reverse());
        let outcome = scan(settings, recorder, restarts, items, |cells| reducer.describe(&cells[0]));
        reverse.then(|| items.reverse());
        outcome
    }
}

fn cut(offsets: &[usize], length: usize, reverse: bool) -> Result<Segments> {
    if (offsets.first(), offsets.last()) != (Some(&0), Some(&length)) || !offsets.is_sorted() {
        refuse!("the offsets must run from 0 to {length}, the count of items, and never fall");
    }
    let lengths = offsets.windows(2).map(|pair| (pair[1] - pair[0]) as u64);
    if reverse { Segments::new(length as u64, lengths.rev()) } else { Segments::new(length as u64, lengths) }
}

fn with_empty_ones<V: Clone>(
    segments: &Segments,
    mut filled: impl Iterator<Item = V>,
    of_nothing: &V,
) -> Vec<V> {
    let value = |is_empty: bool| if is_empty { Some(of_nothing.clone()) } else { filled.next() };
    segments.empty.marks().map_while(value).collect()
}

/// Returns the result of an empty segment. `shown` describes the value that some cells begin with.
fn reduce<R: Reducer, B: Runs<R::Value>>(
    settings: Settings,
    recorder: Option<&mut Recorder>,
    restarts: Restarts<R, B>,
    cells: &mut [B::Cell],
    shown: impl Fn(&[B::Cell]) -> Value,
) -> Result<R::Value> {
    let Restarts { reducer, runs, segments, .. } = restarts;
    let plan = Policy { join: Join::Auto, ..settings.policy }.plan(
        segments.length,
        settings.pool.threads(),
        true,
        true,
    )?;
    let mut of_nothing = restarts.initial.clone().unwrap_or_else(|| reducer.init());
    reducer.finish(&mut of_nothing);
    let summary = Plan { segments: Some(segments.count()), depends_on: None, ..Plan::of_range(&plan) };
    recorded!(recorder, &super::Nothing, summary, |record| restarts.reduce(&plan, cells, record).map(
        |()| {
            let input = |item| reducer.describe(&runs.fold(item..item + 1, &[]));
            let output = |_, segment| shown(&cells[segment as usize * runs.cells_per_value()..]);
            record
                .live()
                .into_iter()
                .for_each(|live| segment_tracks(live.trace_mut(), segments, input, output));
        }
    ))?;
    Ok(of_nothing)
}

fn scan<R: Reducer, B: Runs<R::Value>>(
    settings: Settings,
    recorder: Option<&mut Recorder>,
    restarts: Restarts<R, B>,
    cells: &mut [B::Cell],
    shown: impl Fn(&[B::Cell]) -> Value,
) -> Result<()> {
    let Restarts { reducer, runs, segments, .. } = restarts;
    let plan = settings.scan_plan(segments.length as usize, runs.cells_per_value() * size_of::<B::Cell>())?;
    let summary = || Plan { segments: Some(segments.count()), ..plan.summary() };
    recorded!(recorder, reducer, summary(), |record| restarts.scan(&plan, cells, record).inspect(|_| {
        // A scan in place has overwritten its items.
        let input = |item| {
            if runs.has_input() {
                reducer.describe(&runs.fold(item..item + 1, &[]))
            } else {
                Default::default()
            }
        };
        let output = |item, _| shown(&cells[item as usize * runs.cells_per_value()..]);
        record.live().into_iter().for_each(|live| segment_tracks(live.trace_mut(), segments, input, output));
    }))
    .map(drop)
}
