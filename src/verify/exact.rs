//! References for the operators that do not round.

use std::cmp::Ordering;

use super::model::{Expected, Model};
use crate::op::{ElementType, Number, Op};

fn integer(number: Number) -> i128 {
    number.to_integer().unwrap_or(0)
}

#[inline]
fn fits(value: i128, element: ElementType) -> bool {
    integer(Number::from_raw(element, value as u64)) == value
}

/// Sums in 128 bits, and wraps only at the end.
pub struct Sum(pub ElementType);

impl Model for Sum {
    type Exact = i128;

    fn empty(&self) -> i128 {
        0
    }

    #[inline]
    fn single(&self, _index: u64, value: Number, _second: Option<Number>) -> i128 {
        integer(value)
    }

    #[inline]
    fn append(&self, earlier: &mut i128, later: &i128) {
        *earlier += later;
    }

    #[inline]
    fn expect(&self, sum: &i128, _slot: usize) -> Expected {
        Expected::Exactly(Number::from_raw(self.0, *sum as u64))
    }

    #[inline]
    fn wrapped(&self, sum: &i128) -> bool {
        !fits(*sum, self.0)
    }
}

/// Integer maps ax + b. A product is the `a` of maps whose `b` is 0.
pub struct Affine(pub ElementType);

/// An integer's low bits, and its true value while 128 bits hold that.
#[derive(Clone, Copy)]
pub struct Wide(u64, Option<i128>);

impl Wide {
    fn new(value: i128) -> Self {
        Self(value as u64, Some(value))
    }

    fn times_plus(self, factor: Self, term: Self) -> Self {
        let product = match (self.1, factor.1) {
            (Some(0), _) | (_, Some(0)) => Some(0),
            (a, b) => a.zip(b).and_then(|(a, b)| a.checked_mul(b)),
        };
        let whole = product.zip(term.1).and_then(|(product, term)| product.checked_add(term));
        Self(self.0.wrapping_mul(factor.0).wrapping_add(term.0), whole)
    }
}

impl Model for Affine {
    type Exact = [Wide; 2];

    fn empty(&self) -> [Wide; 2] {
        [1, 0].map(Wide::new)
    }

    fn single(&self, _index: u64, factor: Number, term: Option<Number>) -> [Wide; 2] {
        [integer(factor), term.map_or(0, integer)].map(Wide::new)
    }

    fn append(&self, [a, b]: &mut [Wide; 2], &[c, d]: &[Wide; 2]) {
        (*a, *b) = (a.times_plus(c, Wide::new(0)), b.times_plus(c, d));
    }

    fn expect(&self, map: &[Wide; 2], slot: usize) -> Expected {
        Expected::Exactly(Number::from_raw(self.0, map[slot].0))
    }

    fn wrapped(&self, map: &[Wide; 2]) -> bool {
        map.iter().any(|part| part.1.is_none_or(|whole| !fits(whole, self.0)))
    }
}

/// The bitwise operators, and `all` and `any` as those on one bit.
pub struct Logic(pub Op, pub ElementType);

impl Model for Logic {
    type Exact = u64;

    fn empty(&self) -> u64 {
        match self.0 {
            Op::And => u64::MAX,
            Op::All => 1,
            _ => 0,
        }
    }

    #[inline]
    fn single(&self, _index: u64, value: Number, _second: Option<Number>) -> u64 {
        if self.0.is_bitwise() { value.raw() } else { u64::from(value.to_f64() != 0.0) }
    }

    #[inline]
    fn append(&self, earlier: &mut u64, later: &u64) {
        match self.0 {
            Op::And | Op::All => *earlier &= later,
            Op::Xor => *earlier ^= later,
            _ => *earlier |= later,
        }
    }

    fn expect(&self, bits: &u64, _slot: usize) -> Expected {
        Expected::Exactly(if self.0.is_bitwise() {
            Number::from_raw(self.1, *bits)
        } else {
            Number::U64(*bits).cast(self.1)
        })
    }
}

/// Orders two numbers of one type that are not NaN, with -0 below +0.
#[inline]
fn compare(a: Number, b: Number) -> Ordering {
    match a.to_integer().zip(b.to_integer()) {
        Some((a, b)) => a.cmp(&b),
        None => a.to_f64().total_cmp(&b.to_f64()),
    }
}

/// The least and the greatest value, each with its index.
pub struct Extremes(pub Op, pub ElementType);

type Found = Option<(Number, u64)>;

impl Model for Extremes {
    type Exact = [Found; 2];

    fn empty(&self) -> [Found; 2] {
        [None; 2]
    }

    #[inline]
    fn single(&self, index: u64, value: Number, _second: Option<Number>) -> [Found; 2] {
        [Some((value, index)); 2]
    }

    #[inline]
    fn append(&self, earlier: &mut [Found; 2], later: &[Found; 2]) {
        for (side, better) in [Ordering::Less, Ordering::Greater].into_iter().enumerate() {
            let Some((offered, index)) = later[side] else { continue };
            let wins = earlier[side].is_none_or(|(held, held_index)| {
                match (offered.to_f64().is_nan(), held.to_f64().is_nan()) {
                    (true, true) => index < held_index,
                    (false, false) => match compare(offered, held) {
                        Ordering::Equal => index < held_index,
                        order => order == better,
                    },
                    (offered_is_nan, _) => offered_is_nan,
                }
            });
            if wins {
                earlier[side] = later[side];
            }
        }
    }

    fn expect(&self, found: &[Found; 2], slot: usize) -> Expected {
        let side = match self.0 {
            Op::MinMax => slot,
            Op::Min | Op::MinLoc => 0,
            _ => 1,
        };
        // Conversion saturates, so an infinity becomes an integer type's own extreme.
        let start = Number::F64([f64::INFINITY, f64::NEG_INFINITY][side]).cast(self.1);
        let (value, index) = found[side].unwrap_or((start, u64::MAX));
        let is_index = slot == 1 && self.0 != Op::MinMax;
        Expected::Exactly(if is_index { Number::from_raw(self.1.counter(), index) } else { value })
    }
}

/// A histogram with these edges.
pub struct Bins<'a>(pub &'a [Number], pub ElementType);

impl Model for Bins<'_> {
    type Exact = Vec<u64>;

    fn empty(&self) -> Vec<u64> {
        vec![0; self.0.len() + 1]
    }

    fn single(&self, index: u64, value: Number, second: Option<Number>) -> Vec<u64> {
        let mut counts = self.empty();
        self.push(&mut counts, index, value, second);
        counts
    }

    fn push(&self, counts: &mut Vec<u64>, _index: u64, value: Number, _second: Option<Number>) {
        counts[self.0.partition_point(|edge| value.to_f64().is_nan() || compare(*edge, value).is_le())] += 1;
    }

    fn append(&self, earlier: &mut Vec<u64>, later: &Vec<u64>) {
        earlier.iter_mut().zip(later).for_each(|(count, more)| *count += more);
    }

    fn expect(&self, counts: &Vec<u64>, bin: usize) -> Expected {
        Expected::Exactly(Number::from_raw(self.1.counter(), counts[bin]))
    }
}

/// Text, as a list of its letters.
pub struct Letters;

impl Model for Letters {
    type Exact = Vec<u8>;

    fn empty(&self) -> Vec<u8> {
        Vec::new()
    }

    fn single(&self, _index: u64, code: Number, _second: Option<Number>) -> Vec<u8> {
        vec![
            u8::try_from(code.raw())
                .ok()
                .filter(u8::is_ascii_graphic)
                .unwrap_or(b'a' + (code.raw() % 26) as u8),
        ]
    }

    fn append(&self, earlier: &mut Vec<u8>, later: &Vec<u8>) {
        earlier.extend(later);
    }

    fn expect(&self, text: &Vec<u8>, slot: usize) -> Expected {
        let word = |word: usize| {
            u32::from_le_bytes(std::array::from_fn(|byte| *text.get(4 * word + byte).unwrap_or(&0)))
        };
        Expected::Exactly(Number::U32(slot.checked_sub(1).map_or(text.len() as u32, word)))
    }
}
