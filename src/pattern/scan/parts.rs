//! One value for each segment or row, where the chunks may cut them anywhere.
//!
//! A chunk writes the values that end in it, except for the first, which may have begun earlier. Then the
//! caller scans the chunks' tails, and joins each carry to that first value.

use std::ops::Range;
use std::sync::Mutex;

use crate::Result;
use crate::cpu::{Workers, filled, joined, lock, unlocked, value_bytes};
use crate::op::{Reducer, Value};
use crate::plan::RangePlan;
use crate::trace::{Kept, LevelState, Log, Pass, Record, Span};

/// What a chunk leaves unfinished.
pub struct Ends<V> {
    /// Its items up to the first end in it, if any segment ends there.
    pub front: Option<V>,
    /// Its items after the last end, if there are any.
    pub tail: Option<V>,
}

pub trait Parts<V>: Sync {
    type Cell: Send;

    /// The cells of the values that have ended before `unit`.
    fn cells_before(&self, unit: u64) -> usize;

    /// What the simulated clock charges for `units`.
    fn items_in(&self, units: &Range<u64>) -> u64;

    fn run(&self, units: Range<u64>, cells: &mut [Self::Cell]) -> Ends<V>;

    /// Finishes `total` into the first of `cells`.
    fn write(&self, total: V, cells: &mut [Self::Cell]);
}

/// Who runs the chunks, and how their values are joined.
pub struct InParts<'a, R> {
    pub workers: Workers<'a>,
    pub plan: &'a RangePlan,
    pub reducer: &'a R,
    /// The chunk that a fault robs of its carry.
    pub loses_carry: Option<u64>,
}

impl<R: Reducer> InParts<'_, R> {
    pub fn run<P: Parts<R::Value>>(
        &self,
        pass: impl FnOnce() -> Pass,
        parts: &P,
        mut cells: &mut [P::Cell],
        record: &mut impl Record,
    ) -> Result<()> {
        let &Self { workers, plan, reducer, loses_carry } = self;
        let (mut chunk, mut taken) = (0, 0);
        let chunks = filled("the chunks' carries", plan.chunks, workers.control, || {
            chunk += 1;
            let end = parts.cells_before(plan.units(0..chunk).end);
            let own = cells.split_off_mut(..end - std::mem::replace(&mut taken, end)).unwrap_or_default();
            Mutex::new((own, Ends { front: None, tail: None }))
        })?;
        let shown = |value: Option<&R::Value>| reducer.describe(value.unwrap_or(&reducer.init()));
        let bytes = value_bytes(reducer, record);
        record.open(plan.chunks, bytes, || pass().covering_input());
        workers.drive(plan, record, (0..plan.workers).map(drop), |(), log, claim| {
            for chunk in claim.chunks.take_while(|_| !workers.control.is_cancelled()) {
                let (start, units) = (log.now(), plan.units(chunk..chunk + 1));
                let (cells, ends) = &mut *lock(&chunks[chunk as usize]);
                *ends = parts.run(units.clone(), cells);
                log.on_record(|log| {
                    let (items, partial) = (parts.items_in(&units), shown(ends.tail.as_ref()));
                    log.ran_for(
                        start,
                        items,
                        Span { units, stolen_from: claim.stolen_from, partial, ..Span::default() },
                    );
                });
            }
        })?;

        let (mut carry, mut level) = (None::<R::Value>, Vec::<[Value; 2]>::new());
        let mut kept =
            Kept::windows(if record.live().is_some() { plan.chunks } else { 0 }).flatten().peekable();
        for (chunk, (cells, Ends { front, tail })) in (0..).zip(chunks.into_iter().map(unlocked)) {
            let after = |carry: Option<R::Value>, own| match carry {
                Some(carry) => joined(reducer, &carry, &own),
                None => own,
            };
            carry.take_if(|_| loses_carry == Some(chunk));
            front.into_iter().for_each(|front| parts.write(after(carry.take(), front), cells));
            let total = kept.next_if_eq(&chunk).map(|_| shown(tail.as_ref()));
            tail.into_iter().for_each(|tail| carry = Some(after(carry.take(), tail)));
            level.extend(total.map(|total| [total, shown(carry.as_ref())]));
        }
        if let Some(live) = record.live() {
            let column = |side: usize| Kept {
                entries: plan.chunks,
                values: level.iter().map(|own| own[side].clone()).collect(),
            };
            live.level(LevelState {
                name: "Chunks".to_owned(),
                entries: plan.chunks,
                stride: plan.chunk,
                totals: column(0),
                prefixes: column(1),
                exclusive: false,
                totalled_in: Some(0),
                scanned_in: None,
            });
        }
        Ok(())
    }
}
