//! A fault that the user switched on, and where it strikes. The verifier never sees either.

use std::ops::Range;

use crate::spec::Fault;

/// The items that a fault strikes: every `period`-th block of `size`, from block `first`, below `end`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    pub size: u64,
    pub first: u64,
    pub period: u64,
    pub end: u64,
}

impl Target {
    /// Its first block.
    pub fn items(&self) -> Range<u64> {
        self.first * self.size..(self.first + 1).saturating_mul(self.size).min(self.end)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Injection {
    pub fault: Fault,
    pub target: Target,
}
