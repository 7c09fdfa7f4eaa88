//! Where segments begin: a bit for each item.

use std::ops::Range;

use super::Gaps;
use crate::{Result, host};

/// Heads are counted ahead for each block of this many items.
const BLOCK: u64 = 1 << 10;
/// The bits that one unaligned load is sure to hold.
const LOADED: u64 = 56;

/// The axis of an array that its segments lie along.
#[derive(Clone, Debug, PartialEq)]
pub struct Along {
    pub shape: Vec<u64>,
    pub axis: usize,
}

/// A segment's *head* is its first item. The end of the data counts as one too. Engines see only the segments
/// that have items.
#[derive(Clone, Debug)]
pub struct Segments {
    pub length: u64,
    /// Little-endian, and padded so that 8 bytes can be loaded at any item.
    bits: Vec<u8>,
    before_block: Vec<u64>,
    /// Those that have items.
    pub filled: u64,
    /// The numbers of the others.
    pub empty: Gaps,
    pub longest: u64,
}

impl Segments {
    /// `lengths` add up to `length`.
    pub fn new(length: u64, lengths: impl Iterator<Item = u64>) -> Result<Self> {
        host::reserve("the segments' heads", length / 7)?;
        let mut bits: Vec<u8> = host::zeroed("the segments' heads", (length / 8 + 16).next_multiple_of(8))?;
        let (mut empty, mut head, mut filled, mut longest) = (Gaps::default(), 0, 0, 0);
        for (number, own) in lengths.enumerate() {
            if own == 0 {
                empty.push(number)?;
            }
            bits[(head / 8) as usize] |= 1 << (head % 8);
            (head, filled, longest) = (head + own, filled + u64::from(own > 0), longest.max(own));
        }
        bits[(length / 8) as usize] |= 1 << (length % 8);
        let mut so_far = 0;
        let count = |block: &[u8]| {
            let own: u32 =
                block.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word).count_ones()).sum();
            so_far += u64::from(own);
            so_far - u64::from(own)
        };
        let before_block = bits.chunks(BLOCK as usize / 8).map(count).collect();
        Ok(Self { length, bits, before_block, filled, empty, longest })
    }

    pub fn count(&self) -> u64 {
        self.filled + self.empty.positions().len() as u64
    }

    #[cfg(feature = "gpu")]
    pub fn bytes(&self) -> &[u8] {
        &self.bits
    }

    /// The flags of at least 56 items from `item` on, the first in the lowest bit.
    #[inline(always)]
    pub fn flags(&self, item: u64) -> u64 {
        let bytes = self.bits[(item / 8) as usize..].first_chunk();
        bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes)) >> (item % 8)
    }

    #[inline(always)]
    pub fn is_head(&self, item: u64) -> bool {
        self.flags(item) & 1 == 1
    }

    /// The first head after `item`, or else `end`.
    #[inline(always)]
    pub fn next_head(&self, item: u64, end: u64) -> u64 {
        let mut at = item + 1;
        while at < end {
            match self.flags(at) {
                0 => at += LOADED,
                flags => return end.min(at + u64::from(flags.trailing_zeros())),
            }
        }
        end
    }

    pub fn last_head_in(&self, Range { start, mut end }: Range<u64>) -> Option<u64> {
        while start < end {
            let from = start.max(end.saturating_sub(LOADED));
            match self.flags(from) & ((1 << (end - from)) - 1) {
                0 => end = from,
                flags => return Some(from + u64::from(flags.ilog2())),
            }
        }
        None
    }

    /// The head of the segment that holds `item`.
    pub fn head_of(&self, item: u64) -> u64 {
        self.last_head_in(0..item + 1).unwrap_or(0)
    }

    /// How many segments have ended before `item`.
    pub fn ended_before(&self, item: u64) -> u64 {
        let in_block = (item / BLOCK * BLOCK..=item).step_by(LOADED as usize);
        let count = |from: u64| (self.flags(from) & ((1 << (item + 1 - from).min(LOADED)) - 1)).count_ones();
        self.before_block[(item / BLOCK) as usize] + u64::from(in_block.map(count).sum::<u32>()) - 1
    }

    /// Every segment's items, the empty ones' too.
    pub fn all(&self) -> impl Iterator<Item = Range<u64>> {
        let mut end = 0;
        self.empty.marks().take(self.count() as usize).map(move |is_empty| {
            let start = end;
            end = if is_empty { start } else { self.next_head(start, self.length) };
            start..end
        })
    }

    /// The same, with a head that no longer counts.
    pub fn without(&self, head: u64) -> Self {
        let mut other = self.clone();
        other.bits[(head / 8) as usize] &= !(1 << (head % 8));
        other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heads_are_found_and_counted_at_any_distance() {
        let lengths = [0, 1, 55, 56, 57, 0, 0, 64, 3000, 1, 1, 7, 0];
        let segments = Segments::new(lengths.iter().sum(), lengths.into_iter()).unwrap();
        assert_eq!(Vec::from_iter(segments.all().map(|items| items.end - items.start)), lengths);
        for (items, number) in segments.all().filter(|items| !items.is_empty()).zip(0..) {
            for item in items.clone() {
                let found =
                    (segments.head_of(item), segments.next_head(item, u64::MAX), segments.ended_before(item));
                assert_eq!(found, (items.start, items.end, number));
            }
        }
        assert_eq!((segments.ended_before(segments.length), segments.filled, segments.longest), (9, 9, 3000));
    }
}
