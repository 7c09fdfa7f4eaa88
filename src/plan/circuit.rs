//! The wiring of the scan networks and the reduction trees.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{refuse, within};
use crate::spec::Algorithm;

pub const MAX_NETWORK: u64 = 4096;

/// Writes to the cell `target` the join of two cells, or a copy of one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub target: u32,
    pub earlier: u32,
    pub later: Option<u32>,
}

/// Gates that all read before any of them writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub gates: Vec<Gate>,
    /// With no barrier between reading and writing, each gate writes before the next one reads.
    pub races: bool,
}

/// A value that the circuit holds at some time: one for each cell at the start, then one for each gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// From 1; the values that are there at the start have 0.
    pub step: usize,
    pub cell: u32,
    /// The nodes that it was made from.
    pub earlier: Option<usize>,
    pub later: Option<usize>,
}

/// Cells that start with the items, and then the identity, and are overwritten in place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circuit {
    pub length: u32,
    /// The items' cells and any padding. One more cell, after them, always holds the identity.
    pub lanes: u32,
    pub steps: Vec<Step>,
    /// The node of each output of a scan.
    pub outputs: Vec<usize>,
    /// The node that holds every item.
    pub total: usize,
}

fn join(target: u32, earlier: u32, later: u32) -> Gate {
    Gate { target, earlier, later: Some(later) }
}

/// 1, 2, 4 and so on, below `length`.
fn strides(length: u32) -> impl DoubleEndedIterator<Item = u32> + Clone {
    (0..length.next_power_of_two().ilog2()).map(|power| 1 << power)
}

/// Every `2 × stride`-th cell, from `first`, takes in the one `stride` before it.
fn sweep(first: u32, stride: u32, length: u32) -> Vec<Gate> {
    (first..length).step_by(2 * stride as usize).map(|cell| join(cell, cell - stride, cell)).collect()
}

fn up_sweep(length: u32) -> impl Iterator<Item = Vec<Gate>> {
    strides(length).map(move |stride| sweep(2 * stride - 1, stride, length))
}

/// Each parent hands its prefix to its left child, and that plus the child's total to itself. The
/// root's prefix is the identity.
fn down_sweep(lanes: u32) -> impl Iterator<Item = Vec<Gate>> {
    strides(lanes).rev().map(move |stride| {
        let parents = (2 * stride - 1..lanes).step_by(2 * stride as usize);
        let hand_down = |parent: u32| {
            let (left, prefix) = (parent - stride, if 2 * stride == lanes { lanes } else { parent });
            [Gate { target: left, earlier: prefix, later: None }, join(parent, prefix, left)]
        };
        parents.flat_map(hand_down).collect()
    })
}

fn gates_of(algorithm: Algorithm, n: u32) -> Result<Vec<Vec<Gate>>> {
    Ok(match algorithm {
        Algorithm::KoggeStone => strides(n)
            .map(|stride| (stride..n).map(|cell| join(cell, cell - stride, cell)).collect())
            .collect(),
        Algorithm::Sklansky => {
            let upper_halves = |half: u32| (0..n).filter(move |cell| cell & half != 0);
            let step =
                |half| upper_halves(half).map(|cell| join(cell, cell / half * half - 1, cell)).collect();
            strides(n).map(step).collect()
        }
        Algorithm::BrentKung => {
            up_sweep(n).chain(strides(n).rev().map(|stride| sweep(3 * stride - 1, stride, n))).collect()
        }
        Algorithm::Blelloch => up_sweep(n).chain(down_sweep(n)).collect(),
        Algorithm::SerialReduce => (1..n).map(|cell| vec![join(cell, cell - 1, cell)]).collect(),
        Algorithm::PairwiseReduce => {
            let lefts = |stride: u32| (0..n - stride).step_by(2 * stride as usize);
            strides(n)
                .map(|stride| lefts(stride).map(|cell| join(cell, cell, cell + stride)).collect())
                .collect()
        }
        Algorithm::StridedReduce => {
            let step =
                |half: u32| (0..half.min(n - half)).map(|cell| join(cell, cell, cell + half)).collect();
            strides(n).rev().map(step).collect()
        }
        other => refuse!("{other} is not a network"),
    })
}

impl Circuit {
    pub fn new(algorithm: Algorithm, length: u64, exclusive: bool, races: bool) -> Result<Self> {
        let why = "a network records every value; the other scans and reductions take any length";
        let length = within("the length", length, 0..=MAX_NETWORK, why)? as u32;
        let is_blelloch = algorithm == Algorithm::Blelloch && length > 1;
        let lanes = if is_blelloch { length.next_power_of_two() } else { length };
        let steps = gates_of(algorithm, lanes)?.into_iter().filter(|gates| !gates.is_empty());
        let steps = steps.map(|gates| Step { gates, races }).collect();
        let mut circuit = Self { length, lanes, steps, outputs: Vec::new(), total: 0 };

        let (nodes, identity) = (circuit.nodes(), circuit.identity());
        let mut ends = vec![identity; lanes as usize + 1];
        nodes.iter().enumerate().for_each(|(number, node)| ends[node.cell as usize] = number);
        ends.truncate(length as usize);
        // The prefix before each item, and then the one after the last.
        let prefixes = if is_blelloch {
            let root = nodes.iter().rposition(|node| node.step == circuit.steps.len() / 2);
            [ends, Vec::from_iter(root)].concat()
        } else {
            [vec![identity], ends].concat()
        };
        let gathers_left = matches!(algorithm, Algorithm::PairwiseReduce | Algorithm::StridedReduce);
        circuit.total = prefixes[if gathers_left { length.min(1) } else { length } as usize];
        if algorithm.is_scan() {
            circuit.outputs = prefixes[usize::from(!exclusive)..][..length as usize].to_vec();
        }
        Ok(circuit)
    }

    /// The cell that holds the identity, which is also its node.
    pub fn identity(&self) -> usize {
        self.lanes as usize
    }

    pub fn cells(&self) -> usize {
        self.lanes as usize + 1
    }

    pub fn gates(&self) -> impl Iterator<Item = &Gate> {
        self.steps.iter().flat_map(|step| &step.gates)
    }

    /// The joins; a copy is not one.
    pub fn operations(&self) -> u64 {
        self.gates().filter(|gate| gate.later.is_some()).count() as u64
    }

    pub fn nodes(&self) -> Vec<Node> {
        let start = |cell| Node { step: 0, cell, earlier: None, later: None };
        let mut nodes: Vec<_> = (0..=self.lanes).map(start).collect();
        let mut held: Vec<usize> = (0..self.cells()).collect();
        for (number, step) in self.steps.iter().enumerate() {
            for wave in step.waves() {
                let (first, read) = (nodes.len(), |cell: u32| held[cell as usize]);
                nodes.extend(wave.iter().map(|gate| Node {
                    step: number + 1,
                    cell: gate.target,
                    earlier: Some(read(gate.earlier)),
                    later: gate.later.map(read),
                }));
                wave.iter().zip(first..).for_each(|(gate, node)| held[gate.target as usize] = node);
            }
        }
        nodes
    }

    /// Whether a circuit from a file names only cells and nodes that it has.
    pub fn is_sound(&self) -> bool {
        let nodes = self.cells() + self.gates().count();
        self.length <= self.lanes
            && u64::from(self.lanes) <= MAX_NETWORK
            && self.outputs.len() <= self.length as usize
            && self.outputs.iter().chain([&self.total]).all(|node| *node < nodes)
            && self
                .gates()
                .all(|gate| gate.target.max(gate.earlier).max(gate.later.unwrap_or(0)) <= self.lanes)
    }
}

impl Step {
    /// The runs of gates that read together and then write together.
    pub fn waves(&self) -> impl Iterator<Item = &[Gate]> + Clone {
        self.gates.chunks(if self.races { 1 } else { self.gates.len().max(1) })
    }
}
