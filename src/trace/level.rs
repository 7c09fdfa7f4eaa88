//! The recorded state of a scan's levels.

use std::ops::Range;

use super::column::Values;
use crate::op::Value;

/// A long level keeps this many evenly spaced windows, of which two lie at its ends.
const WINDOWS: u64 = 128;
const WINDOW: u64 = 128;

/// A level's values at one moment: all of them, or those in its windows.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    pub entries: u64,
    pub values: Values,
}

impl Kept {
    /// The entries that are kept of a level this long.
    pub fn windows(entries: u64) -> impl Iterator<Item = Range<u64>> {
        let (count, width) = if entries <= WINDOWS * WINDOW { (1, entries) } else { (WINDOWS, WINDOW) };
        let start = move |window: u64| (entries - width) * window / (WINDOWS - 1);
        (0..count).map(move |window| start(window)..start(window) + width)
    }

    /// Asks `value` for each entry that is kept, in order.
    pub fn new(entries: u64, value: impl FnMut(u64) -> Value) -> Self {
        Self { entries, values: Self::windows(entries).flatten().map(value).collect() }
    }

    /// The value of `entry`, hidden if it was not kept.
    pub fn get(&self, entry: u64) -> Value {
        let found = Self::windows(self.entries.min(super::LARGEST))
            .enumerate()
            .find(|(_, window)| window.contains(&entry));
        let position = |(number, window): (usize, Range<u64>)| {
            number * WINDOW as usize + (entry - window.start) as usize
        };
        found.map(|found| self.values.get(position(found))).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        self.values.bytes()
    }
}

/// Entry i stands for the items from i × `stride`, up to `stride` of them.
#[derive(Clone, Debug)]
pub struct LevelState {
    pub name: String,
    pub entries: u64,
    pub stride: u64,
    /// Each entry's own items, joined.
    pub totals: Kept,
    /// Everything up to the end of each entry, or up to its start if `exclusive`.
    pub prefixes: Kept,
    pub exclusive: bool,
    /// The pass that made the totals. The data's own were there from the start.
    pub totalled_in: Option<usize>,
    /// The pass that made the prefixes, unless the joins did.
    pub scanned_in: Option<usize>,
}

impl LevelState {
    pub fn items(&self, entry: u64, length: u64) -> Range<u64> {
        let edge = |entry: u64| entry.saturating_mul(self.stride).min(length);
        edge(entry)..edge(entry + 1)
    }

    /// The `count` kept entries that lie nearest to `entry`, or as many as there are.
    #[cfg(feature = "gui")]
    pub fn kept_around(&self, entry: u64, count: u64) -> Range<u64> {
        let distance =
            |window: &Range<u64>| window.start.saturating_sub(entry) + entry.saturating_sub(window.end);
        let window = Kept::windows(self.entries).min_by_key(distance).unwrap_or_default();
        let count = count.min(window.end - window.start);
        let first = entry.saturating_sub(count / 2).clamp(window.start, window.end - count);
        first..first + count
    }

    pub fn is_whole(&self) -> bool {
        self.entries <= WINDOWS * WINDOW
    }
}
