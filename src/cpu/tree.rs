//! The ordered join: chunks' partials meet in a binary tree that their indices alone decide.
//!
//! A node is joined as soon as both its halves are at hand, so only the frontier is stored. Workers
//! keep that on a stack of their own, and share it when it grows.

use std::collections::HashMap;
use std::sync::Mutex;

use super::{lock, unlocked};
use crate::op::Reducer;
use crate::plan::RangePlan;
use crate::trace::Operands;

/// Nodes that a worker holds before it shares them.
const STACK_LIMIT: usize = 256;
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
    shared: Mutex<HashMap<(u32, u64), R::Value>>,
}

impl<'a, R: Reducer> Tree<'a, R> {
    pub fn new(reducer: &'a R, plan: &'a RangePlan) -> Self {
        let height = u64::BITS - plan.chunks.saturating_sub(1).leading_zeros();
        Self { reducer, plan, height, shared: Mutex::default() }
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
        if stack.len() > STACK_LIMIT {
            self.share(stack.drain(..), &mut report);
        }
    }

    /// Joins what the workers still hold.
    pub fn root(
        self,
        stacks: impl Iterator<Item = Vec<Node<R::Value>>>,
        mut report: impl FnMut(Operands, &R::Value),
    ) -> R::Value {
        self.share(stacks.flatten(), &mut report);
        unlocked(self.shared).into_values().next().unwrap_or_else(|| self.reducer.init())
    }

    fn share(
        &self,
        nodes: impl Iterator<Item = Node<R::Value>>,
        report: &mut impl FnMut(Operands, &R::Value),
    ) {
        let mut shared = lock(&self.shared);
        for node in nodes {
            let Node { level, index, value } = self.climb(node, |key| shared.remove(&key), report);
            shared.insert((level, index), value);
        }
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
