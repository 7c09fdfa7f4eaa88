//! Reductions over a range of items or tiles.

use std::ops::Range;

use super::Workers;
use super::tree::{Node, REPORTED_LEVELS, Tree};
use crate::Result;
use crate::op::{Reducer, Value};
use crate::plan::{RangePlan, Space};
use crate::trace::{Live, Log, Operands, Pass, Record, Running, Span};

/// What one worker has gathered: an accumulator, or its part of the ordered join's tree.
pub struct Gathered<V> {
    pub accumulator: V,
    pub stack: Vec<Node<V>>,
}

impl<V> Gathered<V> {
    pub fn new(accumulator: V) -> Self {
        Self { accumulator, stack: Vec::new() }
    }
}

/// The bytes that recording one of this reducer's values takes.
pub fn value_bytes<R: Reducer>(reducer: &R, record: &mut impl Record) -> usize {
    record.live().map_or(0, |_| reducer.describe(&reducer.init()).layout().bytes())
}

/// Reduces the units of `plan`. `fold` gives the partial of some consecutive units.
pub fn reduce<R: Reducer, P: Record>(
    workers: Workers,
    plan: &RangePlan,
    space: impl FnOnce() -> Space,
    reducer: &R,
    record: &mut P,
    fold: impl Fn(Range<u64>) -> R::Value + Sync,
) -> Result<R::Value> {
    let bytes = value_bytes(reducer, record);
    record.open(plan.chunks, bytes, || {
        Pass::new("Reduce", space(), Running::Accumulator, plan.chunk).covering_input()
    });
    let tree = Tree::new(reducer, plan, plan.workers)?;
    let states = (0..plan.workers).map(|_| Gathered::new(reducer.init()));
    let gathered = workers.drive(plan, record, states, |gathered, log, claim| {
        // The tree's leaves are single chunks, however many were claimed at once.
        let one_by_one = plan.ordered || plan.miscount.is_some();
        let stride = if one_by_one { 1 } else { claim.chunks.end - claim.chunks.start };
        let mut first = claim.chunks.start;
        while first < claim.chunks.end && !workers.control.is_cancelled() {
            let mut leaf = None;
            for _ in 0..plan.runs(first) {
                let (start, units) = (log.now(), plan.units(first..first + stride));
                let mut partial = fold(plan.units(first..first + 1));
                // Chunk by chunk, so that a cancel need not wait for the whole of a long claim.
                for chunk in (first + 1..first + stride).take_while(|_| !workers.control.is_cancelled()) {
                    reducer.join(&mut partial, &fold(plan.units(chunk..chunk + 1)));
                }
                if !plan.ordered {
                    reducer.join(&mut gathered.accumulator, &partial);
                }
                if let Some(log) = log.live() {
                    let time = log.ran(start, &units);
                    let running =
                        if plan.ordered { Value::default() } else { reducer.describe(&gathered.accumulator) };
                    log.span(Span {
                        time,
                        units,
                        stolen_from: claim.stolen_from,
                        partial: reducer.describe(&partial),
                        running,
                    });
                }
                match &mut leaf {
                    Some(leaf) => reducer.join(leaf, &partial),
                    None => leaf = plan.ordered.then_some(partial),
                }
            }
            if plan.ordered {
                tree.add(
                    &mut gathered.stack,
                    first,
                    leaf.unwrap_or_else(|| reducer.init()),
                    |operands, value| {
                        if let Some(log) = log.live() {
                            log.join(operands, reducer.describe(value));
                        }
                    },
                );
            }
            first += stride;
        }
    })?;
    conclude(reducer, plan, tree, gathered, record.live())
}

/// Joins what the workers gathered, on the caller, and applies `final`.
pub fn conclude<R: Reducer>(
    reducer: &R,
    plan: &RangePlan,
    tree: Tree<R>,
    gathered: Vec<Gathered<R::Value>>,
    mut live: Option<&mut Live>,
) -> Result<R::Value> {
    if let Some(live) = live.as_deref_mut().filter(|_| plan.ordered && !tree.reports_every_join()) {
        live.note(format!("The trace keeps the top {REPORTED_LEVELS} levels of the join's tree."));
    }
    let mut report = |operands, value: &R::Value| {
        if let Some(live) = &mut live {
            live.join(operands, reducer.describe(value));
        }
    };
    let mut result = if plan.ordered {
        let root = tree.root(gathered.into_iter().map(|worker| worker.stack), &mut report)?;
        if plan.chunks <= 1 {
            report(Operands::Alone, &root);
        }
        root
    } else {
        let mut total = reducer.init();
        for (lane, worker) in gathered.iter().enumerate() {
            reducer.join(&mut total, &worker.accumulator);
            report(Operands::Lane(lane), &total);
        }
        total
    };
    reducer.finish(&mut result);
    Ok(result)
}
