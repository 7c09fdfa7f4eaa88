//! The record of a network: its wiring, and every value that it made.

use std::ops::Range;

use super::column::Values;
use crate::op::Value;
use crate::plan::{Circuit, Node};

#[derive(Clone, Debug)]
pub struct Network {
    pub circuit: Circuit,
    /// When each step ran.
    pub times: Vec<Range<u64>>,
    /// One for each node.
    pub values: Values,
    pub nodes: Vec<Node>,
}

impl Network {
    pub fn new(circuit: Circuit, times: Vec<Range<u64>>, values: impl Iterator<Item = Value>) -> Self {
        Self { nodes: circuit.nodes(), circuit, times, values: values.collect() }
    }

    pub(super) fn restored(self, end: u64) -> Option<Self> {
        let is_sound = self.circuit.is_sound()
            && self.times.len() == self.circuit.steps.len()
            && self.times.iter().all(|time| time.start <= time.end && time.end <= end)
            && self.times.is_sorted_by_key(|time| time.end);
        is_sound.then(|| Self { nodes: self.circuit.nodes(), ..self })
    }

    pub fn value(&self, node: usize) -> Value {
        self.values.get(node)
    }

    /// How many steps have ended by `time`.
    pub fn steps_by(&self, time: u64) -> usize {
        self.times.partition_point(|step| step.end <= time)
    }

    /// When the values of `step` are there. Step 0 is the inputs.
    pub fn end_of(&self, step: usize) -> u64 {
        step.min(self.times.len()).checked_sub(1).map_or(0, |last| self.times[last].end)
    }

    /// What each lane holds once `step` has ended.
    pub fn state_after(&self, step: usize) -> Vec<Value> {
        let mut held = vec![0; self.circuit.cells()];
        for (number, node) in self.nodes.iter().enumerate().take_while(|(_, node)| node.step <= step) {
            held[node.cell as usize] = number;
        }
        held[..self.circuit.lanes as usize].iter().map(|node| self.value(*node)).collect()
    }

    /// For each node, whether `node` was made from it, or is it.
    #[cfg(feature = "gui")]
    pub fn ancestry(&self, node: usize) -> Vec<bool> {
        let mut feeds = vec![false; self.nodes.len()];
        feeds[node] = true;
        for (number, own) in self.nodes.iter().enumerate().rev() {
            if feeds[number] {
                own.earlier.into_iter().chain(own.later).for_each(|operand| feeds[operand] = true);
            }
        }
        feeds
    }

    pub(super) fn bytes(&self) -> usize {
        self.values.bytes() + self.nodes.len() * size_of::<Node>()
    }
}
