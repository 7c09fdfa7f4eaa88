//! The reductions.

use super::wiring::Strides::{Counting, Doubling, Halving};
use super::wiring::{Leaves, Loop, Wired, Wiring, join, strides};
use crate::spec::Fault;

const TAKE_IN_LATER: &str = "x[i] = join(x[i], x[i + d]);";

/// Each cell takes in the one before it, one at a time.
pub struct SerialReduce;

impl Wired for SerialReduce {
    const WIRING: Wiring = Wiring {
        title: "Serial loop",
        leaves: Leaves::TotalInLast,
        keeps_order: true,
        faults: &[Fault::SwapOperands],
        loops: &[Loop::new(Counting, "i == d", "x[i] = join(x[i - 1], x[i]);")],
        steps: |n| (1..n).map(|cell| vec![join(cell, cell - 1, cell)]).collect(),
    };
}

/// Neighbours are joined in pairs, then pairs of pairs, and so on.
pub struct PairwiseReduce;

impl Wired for PairwiseReduce {
    const WIRING: Wiring = Wiring {
        title: "Pairwise tree",
        leaves: Leaves::TotalInFirst,
        keeps_order: true,
        faults: &[Fault::SwapOperands],
        loops: &[Loop::new(Doubling, "i % (2 * d) == 0 && i + d < n", TAKE_IN_LATER)],
        steps: |n| {
            let lefts = |stride: u32| (0..n - stride).step_by(2 * stride as usize);
            strides(n)
                .map(|stride| lefts(stride).map(|cell| join(cell, cell, cell + stride)).collect())
                .collect()
        },
    };
}

/// The upper half is folded onto the lower, again and again.
pub struct StridedReduce;

impl Wired for StridedReduce {
    const WIRING: Wiring = Wiring {
        title: "Strided tree",
        leaves: Leaves::TotalInFirst,
        keeps_order: false,
        faults: &[Fault::SwapOperands],
        loops: &[Loop::new(Halving, "i < d && i + d < n", TAKE_IN_LATER)],
        steps: |n| {
            let step =
                |half: u32| (0..half.min(n - half)).map(|cell| join(cell, cell, cell + half)).collect();
            strides(n).rev().map(step).collect()
        },
    };
}
