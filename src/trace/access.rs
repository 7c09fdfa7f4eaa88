//! The addresses that one step of a kernel used, and a model of the turns that memory takes to serve them.

use std::collections::{BTreeMap, BTreeSet};

use super::Trace;
use crate::spec::MemoryModel;
use crate::text::counted;

const WORD_BYTES: u64 = 4;
/// A cache line of a GPU, and of a CPU.
const DEVICE_LINE_BYTES: u64 = 128;
const HOST_LINE_BYTES: u64 = 64;
/// No value is larger.
const MOST_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Memory {
    /// Loads from a GPU's main memory, which serves a cache line in a turn.
    Device,
    /// Atomics on that memory, which serves one lane at an address in a turn.
    Atomic,
    /// Reads of workgroup memory, each of whose banks serves one word in a turn.
    Workgroup,
    /// Shuffles. The address is the invocation that is read.
    Registers,
    /// Writes by a CPU's workers, one of which at a time can hold a cache line.
    Host,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub name: String,
    pub memory: Memory,
    /// From each address.
    pub bytes: u64,
    /// For each invocation of the first workgroup, or each worker, unless it sat the step out. They count
    /// bytes from the start of a cache line.
    pub addresses: Vec<Option<u64>>,
}

/// What the model makes of one subgroup's part in an [`Access`].
#[derive(Debug)]
pub struct Turns {
    /// The invocation or worker in its first lane.
    pub first: u64,
    pub lanes: Vec<Option<u64>>,
    /// How many turns each bank, line or address that was touched must give.
    pub queues: BTreeMap<u64, u64>,
    pub count: u64,
    /// What as many bytes would take, laid out in the best way.
    pub least: u64,
}

impl Turns {
    pub fn active(&self) -> u64 {
        self.lanes.iter().flatten().count() as u64
    }
}

impl Access {
    pub(super) fn is_sound(&self) -> bool {
        (1..=MOST_BYTES).contains(&self.bytes)
            && self.addresses.iter().flatten().all(|at| *at <= super::LARGEST)
    }

    pub fn line_bytes(&self) -> u64 {
        if self.memory == Memory::Host { HOST_LINE_BYTES } else { DEVICE_LINE_BYTES }
    }

    pub fn subgroups(&self, model: MemoryModel) -> std::slice::Chunks<'_, Option<u64>> {
        self.addresses.chunks(model.lanes.max(1) as usize)
    }

    /// Those with any active lane. Each of them runs the whole step.
    pub fn busy_subgroups(&self, model: MemoryModel) -> u64 {
        self.subgroups(model).filter(|lanes| lanes.iter().any(Option::is_some)).count() as u64
    }

    /// The bank, line, address or lane that serves the byte at `address`.
    pub fn place_of(&self, address: u64, model: MemoryModel) -> u64 {
        match self.memory {
            Memory::Workgroup => address / WORD_BYTES % model.banks.max(1),
            Memory::Device | Memory::Host => address / self.line_bytes(),
            Memory::Atomic | Memory::Registers => address,
        }
    }

    pub fn turns(&self, model: MemoryModel) -> Turns {
        let number = model.subgroup.min((self.subgroups(model).len() as u64).saturating_sub(1));
        let lanes = self.subgroups(model).nth(number as usize).unwrap_or_default().to_vec();
        let words = if self.memory == Memory::Registers { 1 } else { self.bytes.div_ceil(WORD_BYTES) };
        // What a place must serve separately: each word, each lane, or the whole of itself once.
        let mut wanted = BTreeMap::<u64, BTreeSet<u64>>::new();
        for (lane, first) in (0..).zip(&lanes).filter_map(|(lane, address)| Some((lane, (*address)?))) {
            for address in (0..words).map(|word| first + word * WORD_BYTES) {
                wanted.entry(self.place_of(address, model)).or_default().insert(match self.memory {
                    Memory::Workgroup => address,
                    Memory::Atomic | Memory::Host => lane,
                    Memory::Device | Memory::Registers => 0,
                });
            }
        }
        let queues = BTreeMap::from_iter(wanted.into_iter().map(|(place, own)| (place, own.len() as u64)));
        let longest = queues.values().copied().max().unwrap_or(0);
        let distinct = BTreeSet::from_iter(lanes.iter().flatten()).len() as u64 * words;
        let (count, least) = match self.memory {
            Memory::Workgroup => (longest, distinct.div_ceil(model.banks.max(1))),
            Memory::Device => (queues.len() as u64, (distinct * WORD_BYTES).div_ceil(DEVICE_LINE_BYTES)),
            Memory::Atomic | Memory::Host | Memory::Registers => (longest, longest.min(1)),
        };
        Turns { first: number * model.lanes, lanes, queues, count, least }
    }

    /// `4 words queue at each of 4 banks: 4 turns, not 1`.
    pub fn finding(&self, turns: &Turns) -> String {
        let Turns { queues, count, least, .. } = turns;
        let longest = queues.values().filter(|own| *own == count).count() as u64;
        let at = |noun| {
            if longest > 1 { format!("each of {}", counted(longest, noun)) } else { format!("one {noun}") }
        };
        let cause = match self.memory {
            _ if turns.active() == 0 => {
                return "No lane is active, so this subgroup skips the step".to_owned();
            }
            Memory::Registers => {
                return "The lanes read each other's registers, and touch no memory".to_owned();
            }
            Memory::Device => format!("The loads touch {}", counted(*count, "cache line")),
            Memory::Workgroup if count > least => format!("{count} words queue at {}", at("bank")),
            Memory::Workgroup => "No bank has more than its share".to_owned(),
            Memory::Atomic => format!("{} at {}", counted(*count, "lane"), at("address")),
            Memory::Host if count > least => format!("{count} workers write to {}", at("cache line")),
            Memory::Host => return "No two workers write to the same cache line".to_owned(),
        };
        let instead = if count > least { format!(", not {least}") } else { String::new() };
        format!("{cause}: {}{instead}", counted(*count, "turn"))
    }
}

impl Trace {
    /// The step that `model` names, or else the first of those that lose most turns or idle most lanes.
    pub fn access(&self, model: MemoryModel) -> Option<(usize, &Access)> {
        let waste = |access: &Access| {
            let turns = access.turns(model);
            let idle =
                access.busy_subgroups(model) * model.lanes - access.addresses.iter().flatten().count() as u64;
            (turns.count.saturating_sub(turns.least), idle)
        };
        let steps = self.accesses.iter().enumerate();
        match model.step {
            Some(step) => steps.take((step as usize).saturating_add(1)).next_back(),
            None => steps.rev().max_by_key(|(_, access)| waste(access)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The turns, and the fewest possible, for lanes that each take `bytes` at a `stride` of words.
    fn strided(memory: Memory, (lanes, banks): (u64, u64), stride: u64, bytes: u64) -> (u64, u64) {
        let addresses = (0..lanes).map(|lane| Some(4 * stride * lane)).collect();
        let model = MemoryModel { lanes, banks, ..MemoryModel::default() };
        let turns = Access { name: String::new(), memory, bytes, addresses }.turns(model);
        (turns.count, turns.least)
    }

    #[test]
    fn the_counts_match_worked_examples() {
        let banks = |stride| strided(Memory::Workgroup, (32, 32), stride, 4).0;
        // A stride of 0 is a broadcast, and an odd one visits every bank.
        assert_eq!([0, 1, 2, 3, 4, 32, 33].map(banks), [1, 1, 2, 1, 4, 32, 1]);
        assert_eq!(strided(Memory::Workgroup, (16, 16), 4, 4), (4, 1));
        assert_eq!(strided(Memory::Workgroup, (64, 32), 1, 4), (2, 2));
        assert_eq!(strided(Memory::Workgroup, (32, 32), 2, 8), (2, 2));
        let lines = |stride| strided(Memory::Device, (32, 32), stride, 4);
        assert_eq!([0, 1, 2, 32, 100].map(lines), [(1, 1), (1, 1), (2, 1), (32, 1), (32, 1)]);
        assert_eq!(strided(Memory::Atomic, (32, 32), 0, 4), (32, 1));
        assert_eq!([0, 2, 16].map(|stride| strided(Memory::Host, (12, 32), stride, 8).0), [12, 8, 1]);
    }
}
