//! Numbers the addresses and labels that threads report, which many threads report alike.

use std::collections::HashMap;
use std::hash::Hash;

use super::wire;
use crate::format::stored::{Clause, Team, Traits};

/// An address's or a label's number. 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Known(u32);

impl Known {
    pub fn is_some(self) -> bool {
        self.0 != 0
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Address {
    pub offset: u64,
    /// Paths.
    pub module: Vec<u8>,
    pub runtime: Vec<u8>,
    /// LLVM's `;file;function;line;column;;`.
    pub note: Vec<u8>,
}

#[derive(Default)]
struct Numbered<T> {
    all: Vec<T>,
    numbers: HashMap<T, Known>,
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    fn number(&mut self, value: T) -> Known {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.all.push(value.clone());
            Known(self.all.len() as u32)
        })
    }

    fn get(&self, known: Known) -> Option<&T> {
        self.all.get(known.0.checked_sub(1)? as usize)
    }
}

#[derive(Default)]
pub struct Sites {
    addresses: Numbered<Address>,
    labels: Numbered<Vec<u8>>,
}

/// What tells one loop from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    pub anchor: Known,
    pub role: Role,
    pub label: Known,
}

/// How a loop lies with respect to its anchor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// The anchor is the call that starts it.
    Started,
    /// It starts the region whose code the anchor is.
    First,
    /// It ends at the anchor, which is a barrier.
    Before,
    /// It comes after the anchor.
    After,
}

/// All that a loop's name is found from.
pub struct Clues {
    pub anchor: Address,
    pub role: Role,
    pub code: Address,
    pub caller: Address,
    pub label: Option<String>,
    pub traits: Traits,
    pub clause: Option<Clause>,
}

/// Labels can be made up as a program runs. Past this many, launches go by their addresses alone.
const MOST_LABELS: usize = 4096;

impl Sites {
    pub fn address(&mut self, address: Address) -> Known {
        self.addresses.number(address)
    }

    pub fn label(&mut self, label: Vec<u8>) -> Known {
        let is_refused = self.labels.all.len() >= MOST_LABELS && !self.labels.numbers.contains_key(&label);
        if label.is_empty() || is_refused { Known::default() } else { self.labels.number(label) }
    }

    /// What names a loop in every run.
    pub fn key(&self, Identity { anchor, role, label }: Identity) -> u64 {
        let (module, offset) =
            self.addresses.get(anchor).map_or((0, 0), |it| (wire::hash(&it.module), it.offset));
        wire::loop_key(module, offset, self.labels.get(label).map_or(0, |label| wire::hash(label)))
            ^ role as u64
    }

    pub fn clues(&self, identity: Identity, code: Known, caller: Known, team: &Team) -> Clues {
        let [anchor, code, caller] =
            [identity.anchor, code, caller].map(|it| self.addresses.get(it).cloned().unwrap_or_default());
        let label = self.labels.get(identity.label).map(|label| String::from_utf8_lossy(label).into_owned());
        Clues { anchor, role: identity.role, code, caller, label, traits: team.traits, clause: team.clause }
    }
}
