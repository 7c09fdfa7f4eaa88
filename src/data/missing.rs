//! Values that a file marks as missing.

use crate::text::quoted;
use crate::{Result, host};

/// As R, Excel, databases and C write them.
const MARKS: [&str; 7] = ["na", "<na>", "n/a", "#n/a", "null", "nan", "-nan"];

pub fn is_missing(text: &str) -> bool {
    MARKS.iter().any(|mark| text.eq_ignore_ascii_case(mark))
}

pub fn not_a_number(text: &str) -> String {
    format!("{} is not a number{}", quoted(text), advice_on(text))
}

/// What to add to the refusal of `text`.
pub fn advice_on(text: &str) -> &'static str {
    if is_missing(text) { "; use --skip-missing to leave it out" } else { "" }
}

/// Positions in a list, in order.
#[derive(Clone, Debug, Default)]
pub struct Gaps(Vec<usize>);

impl Gaps {
    pub fn push(&mut self, position: usize) -> Result<()> {
        host::grow("the missing values", &mut self.0, 1).map(|()| self.0.push(position))
    }

    pub fn sort(&mut self) {
        self.0.sort_unstable();
    }

    /// Gives each gap its position in another order.
    pub fn reorder(&mut self, moved: impl Fn(usize) -> usize) {
        self.0.iter_mut().for_each(|position| *position = moved(*position));
        self.sort();
    }

    /// The entries before `position` that are no gaps.
    pub fn present_before(&self, position: u64) -> u64 {
        position - self.0.partition_point(|gap| (*gap as u64) < position) as u64
    }

    pub fn positions(&self) -> &[usize] {
        &self.0
    }

    /// Whether each position, from 0 on, is a gap.
    pub fn marks(&self) -> impl Iterator<Item = bool> {
        let mut gaps = self.0.iter().peekable();
        (0..).map(move |position| gaps.next_if_eq(&&position).is_some())
    }

    /// Where the entry stood that is at `index` once the gaps are closed.
    pub fn position_of(&self, index: usize) -> usize {
        // Gap g has `self.0[g] - g` entries before it, which never falls.
        let (mut low, mut high) = (0, self.0.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.0[middle] - middle <= index { (middle + 1, high) } else { (low, middle) };
        }
        index + low
    }
}
