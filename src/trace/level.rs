//! The recorded state of a scan's levels.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::column::Values;
use crate::op::Value;
use crate::plan::Pyramid;

/// A longer level keeps this many entries from each end.
const KEPT_AT_EACH_END: u64 = 1 << 13;

/// A level's values at one moment: all of them, or those at its two ends.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Kept {
    head: Values,
    tail: Values,
    tail_start: u64,
}

impl Kept {
    /// The entries that are kept of a level this long.
    pub fn windows(entries: u64) -> [Range<u64>; 2] {
        let head_end = entries.min(KEPT_AT_EACH_END);
        [0..head_end, entries.saturating_sub(KEPT_AT_EACH_END).max(head_end)..entries]
    }

    pub fn new(entries: u64, mut value: impl FnMut(u64) -> Value) -> Self {
        let [head, tail] = Self::windows(entries);
        let tail_start = tail.start;
        Self { head: head.map(&mut value).collect(), tail: tail.map(value).collect(), tail_start }
    }

    /// The value of `entry`, hidden if it was not kept.
    pub fn get(&self, entry: u64) -> Value {
        match entry.checked_sub(self.tail_start) {
            Some(offset) => self.tail.get(offset as usize),
            None => self.head.get(entry as usize),
        }
    }

    pub fn bytes(&self) -> usize {
        self.head.bytes() + self.tail.bytes()
    }
}

/// Entry i stands for the items from i × `stride`, up to `stride` of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LevelState {
    pub name: String,
    pub entries: u64,
    pub stride: u64,
    /// Each entry's own items, joined.
    pub totals: Kept,
    /// Everything up to the end of each entry, or up to its start if `exclusive`.
    pub prefixes: Kept,
    pub exclusive: bool,
    /// The phase that made the totals. The data's own were there from the start.
    pub totalled_in: Option<usize>,
    /// The phase that made the prefixes, unless the joins did.
    pub scanned_in: Option<usize>,
}

impl LevelState {
    /// A level above the data, with the phases that totalled and scanned it.
    pub fn of_pyramid(
        pyramid: &Pyramid,
        number: usize,
        (totals, prefixes): (Kept, Kept),
        (totalled_in, scanned_in): (usize, usize),
    ) -> Self {
        Self {
            name: if number == pyramid.top() { "Final".to_owned() } else { format!("Level {number}") },
            entries: pyramid.levels[number].entries,
            stride: pyramid.levels[number].stride,
            totals,
            prefixes,
            exclusive: false,
            totalled_in: Some(totalled_in),
            scanned_in: Some(scanned_in),
        }
    }

    /// The tiles of a single-pass scan, which its one phase both totals and scans.
    pub fn of_tiles(entries: u64, tile: u64, (totals, prefixes): (Kept, Kept)) -> Self {
        let (name, phase) = ("Tiles".to_owned(), Some(0));
        Self {
            name,
            entries,
            stride: tile,
            totals,
            prefixes,
            exclusive: false,
            totalled_in: phase,
            scanned_in: phase,
        }
    }

    pub fn items(&self, entry: u64, length: u64) -> Range<u64> {
        let edge = |entry: u64| entry.saturating_mul(self.stride).min(length);
        edge(entry)..edge(entry + 1)
    }

    pub fn is_whole(&self) -> bool {
        self.entries <= 2 * KEPT_AT_EACH_END
    }
}
