//! The loops over keys: counting one digit, and moving keys through a small buffer for each digit.

use std::ops::Range;

use crate::op::{Element, sort_key};

pub const RADIX: usize = 256;
/// Keys are copied out this many at a time. Writing each to its place would miss the cache and the TLB.
const BUFFERED: usize = 256;
/// A buffer's room. With a power of two, the buffers' fronts would all fall in a few sets of the cache.
const ROOM: usize = BUFFERED + 16;

#[derive(Clone, Copy)]
pub struct Digit {
    /// From 0, the lowest first.
    pub number: u32,
    pub bits: u32,
}

impl Digit {
    #[inline(always)]
    pub fn of_key(self, key: u64) -> usize {
        usize::from((key >> (self.number * self.bits)) as u8 & (u8::MAX >> (8 - self.bits)))
    }

    #[inline(always)]
    pub fn of<T: Element>(self, number: T) -> usize {
        self.of_key(sort_key(number))
    }

    /// Returns the bits in which any key differs from `first`. With four tables, equal neighbours do not wait
    /// for each other.
    #[inline(never)]
    pub fn count<T: Element>(self, numbers: &[T], first: u64, counts: &mut [[u32; RADIX]; 4]) -> u64 {
        let ((fours, rest), mut differing) = (numbers.as_chunks::<4>(), 0);
        let mut add = |number: T, counts: &mut [u32; RADIX]| {
            counts[self.of(number)] += 1;
            differing |= sort_key(number) ^ first;
        };
        fours
            .iter()
            .for_each(|four| four.iter().zip(&mut *counts).for_each(|(number, own)| add(*number, own)));
        rest.iter().for_each(|number| add(*number, &mut counts[0]));
        differing
    }
}

/// The places of one digit that a worker has yet to fill.
struct Bin<'a, T> {
    first_place: u32,
    keys: &'a mut [T],
    indices: &'a mut [u32],
}

/// One worker's places, and the keys that are on their way there.
pub struct Bins<'a, T> {
    digit: Digit,
    /// In an argsort: where each key came from, unless that is where it is.
    origins: Option<Option<&'a [u32]>>,
    is_unstable: bool,
    bins: Vec<Bin<'a, T>>,
    held: Box<[u32; RADIX]>,
    keys: Box<[[T; ROOM]; RADIX]>,
    /// Never touched, and so never resident, unless it is an argsort.
    indices: Box<[[u32; ROOM]; RADIX]>,
}

impl<'a, T: Element> Bins<'a, T> {
    pub fn new(digit: Digit, origins: Option<Option<&'a [u32]>>, is_unstable: bool) -> Self {
        let (held, keys, indices) = (bytemuck::zeroed_box(), bytemuck::zeroed_box(), bytemuck::zeroed_box());
        Self { digit, origins, is_unstable, bins: Vec::new(), held, keys, indices }
    }

    /// The next digit's places.
    pub fn add(&mut self, first_place: u32, keys: &'a mut [T], indices: &'a mut [u32]) {
        self.bins.push(Bin { first_place, keys, indices });
    }

    /// Where `key` will go, if it is taken next.
    pub fn next_place(&self, key: T) -> u32 {
        let (bin, held) = (&self.bins[self.digit.of(key)], self.held[self.digit.of(key)]);
        bin.first_place + if self.is_unstable { bin.keys.len() as u32 - 1 - held } else { held }
    }

    #[inline(never)]
    pub fn take(&mut self, all: &[T], items: Range<u64>) {
        let items = items.start as usize..items.end as usize;
        let keys = all[items.clone()].iter();
        match self.origins {
            None => keys.for_each(|key| self.put(*key, None)),
            Some(None) => keys.zip(items).for_each(|(key, index)| self.put(*key, Some(index as u32))),
            Some(Some(origins)) => {
                keys.zip(&origins[items]).for_each(|(key, index)| self.put(*key, Some(*index)))
            }
        }
    }

    #[inline(always)]
    fn put(&mut self, key: T, index: Option<u32>) {
        let digit = self.digit.of(key);
        let held = self.held[digit] as usize % BUFFERED;
        self.keys[digit][held] = key;
        index.into_iter().for_each(|index| self.indices[digit][held] = index);
        self.held[digit] = held as u32 + 1;
        if held + 1 == BUFFERED {
            self.flush(digit);
        }
    }

    pub fn flush_all(&mut self) {
        (0..self.bins.len()).for_each(|digit| self.flush(digit));
    }

    #[inline(never)]
    fn flush(&mut self, digit: usize) {
        let (bin, held) = (&mut self.bins[digit], std::mem::take(&mut self.held[digit]));
        pour(&mut bin.keys, &self.keys[digit][..held as usize], self.is_unstable);
        if self.origins.is_some() {
            pour(&mut bin.indices, &self.indices[digit][..held as usize], self.is_unstable);
        }
        bin.first_place += if self.is_unstable { 0 } else { held };
    }
}

/// Fills the front of `places` or, as the fault has it, their back in reverse.
#[inline(always)]
fn pour<T: Copy>(places: &mut &mut [T], held: &[T], from_the_back: bool) {
    if from_the_back {
        let own = places.split_off_mut(places.len() - held.len()..).unwrap_or_default();
        own.iter_mut().rev().zip(held).for_each(|(place, item)| *place = *item);
    } else if let Some(own) = places.split_off_mut(..held.len()) {
        own.copy_from_slice(held);
    }
}
