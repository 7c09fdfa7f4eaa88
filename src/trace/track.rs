//! Rows of values that a pattern records besides its spans, such as the place that each item went to.

use std::ops::Range;

use super::{Trace, Values};
use crate::op::Value;

/// A longer run records only this many of its items one by one.
const MOST_WATCHED: u64 = 4096;

/// Values for consecutive indices from `first`.
#[derive(Clone, Debug)]
pub struct Track {
    /// One of the constants below. A reader ignores the names that it does not know.
    pub name: String,
    /// The pass that read or made them.
    pub pass: usize,
    pub first: u64,
    pub values: Values,
}

impl Track {
    /// By item: what it holds.
    pub const INPUT: &str = "input";
    /// By item: its output or, in a reduction, that of its segment or row.
    pub const OUTPUT: &str = "output";
    /// By item: the first item of its segment. By sample: the first entry of its row.
    pub const HEAD: &str = "head";
    /// By item: 1 if it passed the test.
    pub const FLAG: &str = "flag";
    /// By item: where it went, or would have gone.
    pub const PLACE: &str = "place";
    /// By key: the digit that the pass sorted on.
    pub const DIGIT: &str = "digit";
    /// By digit: where the first key with that digit went. One more value ends the last digit's.
    pub const FIRST_PLACE: &str = "first place";
    /// Evenly spaced entries of a matrix. A matrix's other tracks go by these samples.
    pub const ENTRY: &str = "entry";
    /// By sample: the entry after its row's last.
    pub const END: &str = "end";
    /// By sample: its row.
    pub const ROW: &str = "row";
    /// By sample: the item of the pass that took it up.
    pub const ITEM: &str = "item";

    pub fn new<V: Into<Value>>(name: &str, pass: usize, first: u64, values: impl Iterator<Item = V>) -> Self {
        Self { name: name.to_owned(), pass, first, values: values.map(Into::into).collect() }
    }

    /// All the items of a short run, or else those around the edge of a `block`, a third of the way along.
    pub fn watched(length: u64, block: u64) -> Range<u64> {
        let edge = (length / 3).next_multiple_of(block.clamp(1, length.max(1))).min(length);
        let first = edge.saturating_sub(MOST_WATCHED / 2).min(length.saturating_sub(MOST_WATCHED));
        first..length.min(first + MOST_WATCHED)
    }

    /// Evenly spaced indices below `length`, or all of them.
    pub fn samples(length: u64) -> impl Iterator<Item = u64> + Clone {
        let count = length.min(MOST_WATCHED);
        (0..count).map(move |sample| sample * length / count)
    }

    pub fn indices(&self) -> Range<u64> {
        self.first..self.first + self.values.len() as u64
    }

    /// Hidden if it was not recorded.
    pub fn get(&self, index: u64) -> Value {
        index.checked_sub(self.first).map(|offset| self.values.get(offset as usize)).unwrap_or_default()
    }

    /// A value that is an index or a count.
    pub fn count(&self, index: u64) -> Option<u64> {
        self.get(index).numbers().first().map(|number| number.raw().min(super::LARGEST))
    }
}

impl Trace {
    pub fn tracks(&self, name: &'static str) -> impl DoubleEndedIterator<Item = &Track> {
        self.tracks.iter().filter(move |track| track.name == name)
    }

    pub fn track(&self, name: &'static str) -> Option<&Track> {
        self.tracks(name).next()
    }

    pub fn track_in(&self, name: &'static str, pass: usize) -> Option<&Track> {
        self.tracks(name).find(|track| track.pass == pass)
    }
}
