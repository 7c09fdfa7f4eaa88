//! The ordered join: chunks' partials meet in a binary tree that their indices alone decide.
//!
//! A node is joined as soon as both its halves are at hand, so only the frontier is stored. Workers
//! keep that on a stack of their own, and share it when it grows. Where one worker lags behind on a
//! schedule that deals the chunks round, the shared frontier can grow with the input.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use super::memory::{refused, room_for};
use super::{lock, unlocked};
use crate::op::Reducer;
use crate::plan::RangePlan;
use crate::trace::Operands;
use crate::{Error, Result};

/// Nodes that a worker holds before it shares them.
const STACK_LIMIT: usize = 256;
/// It holds fewer of large values, such as histograms.
const STACK_BYTES: usize = 16 << 10;
const FEW_THREADS: usize = 16;
/// Less than this is not worth asking the system about.
const SMALL_BYTES: u64 = 1 << 20;
/// Joins are reported for this many levels from the root.
pub const REPORTED_LEVELS: u32 = 10;

/// Covers chunks `index << level` up to `(index + 1) << level`.
pub struct Node<V> {
    level: u32,
    index: u64,
    value: V,
}

pub struct Tree<'a, R: Reducer> {
    reducer: &'a R,
    plan: &'a RangePlan,
    height: u32,
    /// What a value takes, as far as the reducer shows it.
    value_bytes: usize,
    shared: Mutex<Frontier<R::Value>>,
    /// Once memory has run out, nodes are let go.
    failure: OnceLock<Error>,
}

type Frontier<V> = HashMap<(u32, u64), V>;

impl<'a, R: Reducer> Tree<'a, R> {
    /// Also checks that there is room for the values that `threads` threads hold, on either join.
    pub fn new(reducer: &'a R, plan: &'a RangePlan, threads: usize) -> Result<Self> {
        let height = u64::BITS - plan.chunks.saturating_sub(1).leading_zeros();
        let can_grow = threads > FEW_THREADS || (plan.ordered && plan.chunks > STACK_LIMIT as u64);
        let value_bytes = if can_grow { reducer.describe(&reducer.init()).layout().bytes() } else { 0 };
        // An accumulator, a partial, a copy for a teammate, and a node.
        let held = (4 * threads * value_bytes) as u64;
        if held > SMALL_BYTES {
            room_for("the workers' values", held)?;
        }
        Ok(Self { reducer, plan, height, value_bytes, shared: Mutex::default(), failure: OnceLock::new() })
    }

    pub fn reports_every_join(&self) -> bool {
        self.height <= REPORTED_LEVELS
    }

    pub fn add(
        &self,
        stack: &mut Vec<Node<R::Value>>,
        chunk: u64,
        value: R::Value,
        mut report: impl FnMut(Operands, &R::Value),
    ) {
        let from_stack = |key| stack.pop_if(|top| (top.level, top.index) == key).map(|top| top.value);
        let node = self.climb(Node { level: 0, index: chunk, value }, from_stack, &mut report);
        stack.push(node);
        if stack.len() > STACK_LIMIT || stack.len() * self.value_bytes > STACK_BYTES {
            self.share(stack.drain(..), &mut report);
        }
    }

    /// Joins what the workers still hold.
    pub fn root(
        self,
        stacks: impl Iterator<Item = Vec<Node<R::Value>>>,
        mut report: impl FnMut(Operands, &R::Value),
    ) -> Result<R::Value> {
        self.share(stacks.flatten(), &mut report);
        self.failure.into_inner().map_or(Ok(()), Err)?;
        Ok(unlocked(self.shared).into_values().next().unwrap_or_else(|| self.reducer.init()))
    }

    fn share(
        &self,
        nodes: impl Iterator<Item = Node<R::Value>>,
        report: &mut impl FnMut(Operands, &R::Value),
    ) {
        let mut shared = lock(&self.shared);
        for node in nodes.take_while(|_| self.failure.get().is_none()) {
            let Node { level, index, value } = self.climb(node, |key| shared.remove(&key), report);
            match self.make_room(&mut shared) {
                Ok(()) => drop(shared.insert((level, index), value)),
                Err(error) => drop((self.failure.set(error), std::mem::take(&mut *shared))),
            }
        }
    }

    /// A full table doubles, and as many values again will follow.
    fn make_room(&self, shared: &mut Frontier<R::Value>) -> Result<()> {
        const WHAT: &str = "the partials that wait to be joined in order";
        if shared.len() < shared.capacity() {
            return Ok(());
        }
        let bytes = (shared.len() * (3 * size_of::<Node<R::Value>>() + self.value_bytes)) as u64;
        if bytes > SMALL_BYTES {
            room_for(WHAT, bytes)?;
        }
        shared.try_reserve(shared.len().max(1)).map_err(|_| refused(WHAT, bytes))
    }

    /// Takes `node` up the tree for as long as `take` has its siblings.
    fn climb(
        &self,
        mut node: Node<R::Value>,
        mut take: impl FnMut((u32, u64)) -> Option<R::Value>,
        report: &mut impl FnMut(Operands, &R::Value),
    ) -> Node<R::Value> {
        while node.level < self.height {
            let (level, left) = (node.level, node.index & !1);
            let edge = |index: u64| self.plan.units(0..index.saturating_mul(1 << level)).end;
            let (begin, middle, end) = (edge(left), edge(left + 1), edge(left + 2));
            if middle < end {
                let Some(mut sibling) = take((level, node.index ^ 1)) else { break };
                if node.index != left {
                    std::mem::swap(&mut node.value, &mut sibling);
                }
                self.reducer.join(&mut node.value, &sibling);
                if level + REPORTED_LEVELS >= self.height {
                    report(Operands::Halves { begin, middle, end }, &node.value);
                }
            }
            (node.level, node.index) = (level + 1, node.index / 2);
        }
        node
    }
}
