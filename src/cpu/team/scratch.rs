//! Memory that a team's members share. It is made of relaxed atomics, so that a missing barrier
//! gives stale values rather than undefined behaviour.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Pod;

use crate::plan::SCRATCH_ADVERTISED;
use crate::{Result, host};

const WORD: usize = 8;

/// One of a team's two kinds of scratch memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScratchLevel {
    /// Level 0: small and near. On the GPU it is workgroup memory.
    Small = 0,
    /// Level 1: as large as memory allows. On the GPU it is a slice of a device buffer.
    Large = 1,
}

impl ScratchLevel {
    /// The bytes that a CPU team can count on: 32 KiB and 20 MiB. Level 1 may exceed its figure.
    pub fn advertised_bytes(self) -> usize {
        SCRATCH_ADVERTISED[self as usize] as usize
    }
}

pub struct Arena {
    bytes: u64,
    words: Vec<AtomicU64>,
}

impl Arena {
    pub fn new(bytes: u64) -> Result<Self> {
        Ok(Self { bytes, words: host::zeroed("a team's scratch", bytes.div_ceil(WORD as u64))? })
    }

    /// Bumps `used`, the words that this member has taken so far.
    pub fn take<T: Pod>(&self, used: &Cell<u64>, len: usize) -> Option<Scratch<'_, T>> {
        let (first, bytes) = (used.get() as usize, len.checked_mul(size_of::<T>())?);
        if bytes > (self.bytes as usize).saturating_sub(first * WORD) {
            return None;
        }
        let words = &self.words[first..][..bytes.div_ceil(WORD)];
        used.set((first + words.len()) as u64);
        Some(Scratch { words, len, value: PhantomData })
    }
}

/// An array in a team's scratch. Call [`Member::barrier`](crate::Member::barrier) between one
/// member's write and another's read.
#[derive(Clone, Copy, Debug)]
pub struct Scratch<'a, T> {
    words: &'a [AtomicU64],
    len: usize,
    value: PhantomData<T>,
}

impl<T: Pod> Scratch<'_, T> {
    /// The number of values.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The value at `index`.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    pub fn get(&self, index: usize) -> T {
        let mut value = T::zeroed();
        self.for_each_part(index, bytemuck::bytes_of_mut(&mut value), |word, offset, part| {
            part.copy_from_slice(&word.load(Relaxed).to_ne_bytes()[offset..][..part.len()]);
        });
        value
    }

    /// Stores `value` at `index`.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    pub fn set(&self, index: usize, mut value: T) {
        self.for_each_part(index, bytemuck::bytes_of_mut(&mut value), |word, offset, part| {
            let patched = |old: u64| {
                let mut bytes = old.to_ne_bytes();
                bytes[offset..][..part.len()].copy_from_slice(part);
                u64::from_ne_bytes(bytes)
            };
            if part.len() == WORD {
                word.store(patched(0), Relaxed);
            } else {
                // A teammate may be writing the rest of the word.
                let _ = word.fetch_update(Relaxed, Relaxed, |old| Some(patched(old)));
            }
        });
    }

    /// Splits a value's bytes among the words that hold them.
    #[inline]
    fn for_each_part(
        &self,
        index: usize,
        mut bytes: &mut [u8],
        visit: impl Fn(&AtomicU64, usize, &mut [u8]),
    ) {
        assert!(index < self.len, "index {index} is outside a scratch array of {}", self.len);
        let mut position = index * size_of::<T>();
        while !bytes.is_empty() {
            let offset = position % WORD;
            let (part, rest) = bytes.split_at_mut(bytes.len().min(WORD - offset));
            visit(&self.words[position / WORD], offset, part);
            (position, bytes) = (position + part.len(), rest);
        }
    }
}
