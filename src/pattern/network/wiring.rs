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
    /// The same gates as one or two loops, for the code pane.
    #[cfg_attr(not(feature = "gui"), expect(dead_code))]
    pub loops: &'static [Loop],
}

/// A step for each stride `d`, in which some of the `n` cells of `x` run a gate. Its code is in the
/// words that C and WGSL share.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gui"), expect(dead_code))]
pub struct Loop {
    /// Empty for a network's only loop.
    pub name: &'static str,
    /// A statement that comes first, if any.
    pub before: &'static str,
    pub strides: Strides,
    /// Which cells `i` take part.
    pub cells: &'static str,
    /// It reads `old` where another gate of the same step writes its operand.
    pub gate: &'static str,
}

impl Loop {
    pub const fn new(strides: Strides, cells: &'static str, gate: &'static str) -> Self {
        Self { name: "", before: "", strides, cells, gate }
    }

    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strides {
    Doubling,
    Halving,
    Counting,
    Once,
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
