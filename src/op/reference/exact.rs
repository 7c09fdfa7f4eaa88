//! References that do not round, and that several operators share.

use std::cmp::Ordering;

use super::{Expected, Reference};
use crate::op::{ElementType, Number};

pub fn integer(number: Number) -> i128 {
    number.to_integer().unwrap_or(0)
}

#[inline]
pub fn fits(value: i128, element: ElementType) -> bool {
    integer(Number::from_raw(element, value as u64)) == value
}

/// Integer maps ax + b. A product is the `a` of maps whose `b` is 0.
pub struct Maps(pub ElementType);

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

impl Reference for Maps {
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

/// Any operator whose whole state fits in 64 bits.
pub struct Word {
    pub empty: u64,
    pub of_item: fn(Number) -> u64,
    pub append: fn(u64, u64) -> u64,
    /// The word is converted to this type as by `as`.
    pub result: ElementType,
}

impl Reference for Word {
    type Exact = u64;

    fn empty(&self) -> u64 {
        self.empty
    }

    #[inline]
    fn single(&self, _index: u64, value: Number, _second: Option<Number>) -> u64 {
        (self.of_item)(value)
    }

    #[inline]
    fn append(&self, earlier: &mut u64, later: &u64) {
        *earlier = (self.append)(*earlier, *later);
    }

    fn expect(&self, word: &u64, _slot: usize) -> Expected {
        Expected::Exactly(Number::U64(*word).cast(self.result))
    }
}

/// Orders two numbers of one type that are not NaN, with -0 below +0.
#[inline]
pub fn compare(a: Number, b: Number) -> Ordering {
    match a.to_integer().zip(b.to_integer()) {
        Some((a, b)) => a.cmp(&b),
        None => a.to_f64().total_cmp(&b.to_f64()),
    }
}

/// The least and the greatest value, each with its index.
pub struct Extremes {
    pub element: ElementType,
    /// What the operator's value keeps of them.
    pub kept: &'static [Extreme],
}

#[derive(Clone, Copy)]
pub enum Extreme {
    Least,
    Greatest,
    IndexOfLeast,
    IndexOfGreatest,
}

type Found = Option<(Number, u64)>;

impl Reference for Extremes {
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

    fn expect(&self, [least, greatest]: &[Found; 2], slot: usize) -> Expected {
        // Conversion saturates, so an infinity becomes an integer type's own extreme.
        let value =
            |found: &Found, start| found.map_or(Number::F64(start).cast(self.element), |found| found.0);
        let index =
            |found: &Found| Number::from_raw(self.element.counter(), found.map_or(u64::MAX, |found| found.1));
        Expected::Exactly(match self.kept[slot] {
            Extreme::Least => value(least, f64::INFINITY),
            Extreme::Greatest => value(greatest, f64::NEG_INFINITY),
            Extreme::IndexOfLeast => index(least),
            Extreme::IndexOfGreatest => index(greatest),
        })
    }
}
