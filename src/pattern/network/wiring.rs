//! What a network must say of itself, and the pieces that networks are wired from.

use crate::plan::Gate;
use crate::spec::Fault;

/// One network or tree.
pub trait Wired: Sync {
    const WIRING: Wiring;
}

#[derive(Clone, Copy)]
pub struct Wiring {
    pub title: &'static str,
    pub leaves: Leaves,
    /// Whether each join takes in the items that come straight after its own.
    pub keeps_order: bool,
    pub faults: &'static [Fault],
    /// The gates of each step, for this many cells. Empty steps are dropped.
    pub steps: fn(u32) -> Vec<Vec<Gate>>,
}

/// What the cells hold at the end.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaves {
    /// Everything up to and including their own item.
    Prefixes,
    /// Everything before their own item. The cells are padded to a power of two, and the total is the
    /// last value that the first half of the steps makes.
    ExclusivePrefixes,
    TotalInFirst,
    TotalInLast,
}

pub fn join(target: u32, earlier: u32, later: u32) -> Gate {
    Gate { target, earlier, later: Some(later) }
}

/// 1, 2, 4 and so on, below `length`.
pub fn strides(length: u32) -> impl DoubleEndedIterator<Item = u32> + Clone {
    (0..length.next_power_of_two().ilog2()).map(|power| 1 << power)
}
