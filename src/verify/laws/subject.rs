//! What the laws need of a reducer and its data, whether that is WGSL or Rust.

use std::ops::Range;

use super::claim::Claim;

#[derive(Default)]
pub struct Advice {
    pub sentence: String,
    pub example: Option<&'static str>,
}

pub trait Subject {
    type Value: Clone;
    /// What can be put in an item's place.
    type Item: Clone;

    fn length(&self) -> u64;

    /// The items in one of the run's partials.
    fn chunk(&self) -> u64;

    /// Of each law.
    fn trials(&self) -> u64;

    fn commutes(&self) -> bool;

    /// Whether items are added by code of their own, which the join must agree with.
    fn has_loop(&self) -> bool;

    fn is_stopped(&self) -> bool;

    fn identity(&self) -> Self::Value;

    fn join(&self, earlier: &Self::Value, later: &Self::Value) -> Self::Value;

    fn finish(&self, total: &Self::Value) -> Self::Value;

    /// Adds at least one item to `so_far`, one by one. Those that are `replaced` are not read from the data.
    fn fold(
        &self,
        so_far: Option<Self::Value>,
        items: Range<u64>,
        replaced: &[(u64, Self::Item)],
    ) -> Self::Value;

    /// The first field in which two values differ by more than rounding. They were made from `items`.
    fn differing(&self, values: [&Self::Value; 2], items: &[Range<u64>]) -> Option<String>;

    fn written(&self, value: &Self::Value) -> String;

    /// Each number's name and text.
    fn fields(&self, value: &Self::Value) -> Vec<(String, String)>;

    /// Where the least and the greatest item lie, if that is known.
    fn extremes(&self) -> Vec<u64>;

    /// Items of the same type, which the data may lack.
    fn others(&self) -> Vec<Self::Item>;

    /// Plainer items than the one at `index`, or than what replaces it. The plainest comes first.
    fn simpler(&self, index: u64, replaced: Option<&Self::Item>) -> Vec<Self::Item>;

    /// How to mend a broken claim, which `operand` shows.
    fn advice(&self, claim: Claim, operand: &Self::Value) -> Advice;
}
