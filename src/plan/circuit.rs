//! A network as data: its gates, step by step.

pub const MAX_NETWORK: u64 = 4096;

/// Writes to the cell `target` the join of two cells, or a copy of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    pub target: u32,
    pub earlier: u32,
    pub later: Option<u32>,
}

/// Gates that all read before any of them writes.
#[derive(Clone, Debug, PartialEq)]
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
#[derive(Clone, Debug, PartialEq)]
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

impl Circuit {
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
