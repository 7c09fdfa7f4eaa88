//! The scan networks.

use super::wiring::Strides::{Doubling, Halving, Once};
use super::wiring::{Leaves, Loop, Wired, Wiring, join, strides};
use crate::plan::Gate;
use crate::spec::Fault;

const TAKE_IN: &str = "x[i] = join(x[i - d], x[i]);";
const TAKE_IN_OLD: &str = "x[i] = join(old[i - d], old[i]);";
const UP_SWEEP: Loop = Loop::new(Doubling, "(i + 1) % (2 * d) == 0", TAKE_IN).named("up-sweep");

/// Every cell takes in the one a stride before it, and the stride doubles.
pub struct KoggeStone;

impl Wired for KoggeStone {
    const WIRING: Wiring = Wiring {
        title: "Kogge-Stone",
        leaves: Leaves::Prefixes,
        keeps_order: true,
        faults: &[Fault::SwapOperands, Fault::MissingBarrier],
        loops: &[Loop::new(Doubling, "i >= d", TAKE_IN_OLD)],
        steps: |n| {
            strides(n)
                .map(|stride| (stride..n).map(|cell| join(cell, cell - stride, cell)).collect())
                .collect()
        },
    };
}

/// The upper half of every group takes in the last of its lower half, and the groups double.
pub struct Sklansky;

impl Wired for Sklansky {
    const WIRING: Wiring = Wiring {
        title: "Sklansky",
        leaves: Leaves::Prefixes,
        keeps_order: true,
        faults: &[Fault::SwapOperands],
        loops: &[Loop::new(Doubling, "(i & d) != 0", "x[i] = join(x[i / d * d - 1], x[i]);")],
        steps: |n| {
            let upper_halves = |half: u32| (0..n).filter(move |cell| cell & half != 0);
            let step =
                |half| upper_halves(half).map(|cell| join(cell, cell / half * half - 1, cell)).collect();
            strides(n).map(step).collect()
        },
    };
}

/// A tree of totals, and then a tree that fills in the cells between them.
pub struct BrentKung;

impl Wired for BrentKung {
    const WIRING: Wiring = Wiring {
        title: "Brent-Kung",
        leaves: Leaves::Prefixes,
        keeps_order: true,
        faults: &[Fault::SwapOperands],
        loops: &[
            UP_SWEEP,
            Loop::new(Halving, "(i + 1) % (2 * d) == d && i > d", TAKE_IN).named("down-sweep"),
        ],
        steps: |n| {
            up_sweep(n).chain(strides(n).rev().map(|stride| sweep(3 * stride - 1, stride, n))).collect()
        },
    };
}

/// A tree of totals, and then prefixes handed down from its root.
pub struct Blelloch;

impl Wired for Blelloch {
    const WIRING: Wiring = Wiring {
        title: "Blelloch",
        leaves: Leaves::ExclusivePrefixes,
        keeps_order: true,
        faults: &[Fault::WrongIdentity, Fault::SwapOperands],
        loops: &[
            UP_SWEEP,
            Loop {
                name: "down-sweep",
                before: "x[n - 1] = identity();",
                strides: Halving,
                gate: "let left = x[i - d];\nx[i - d] = x[i];\nx[i] = join(x[i], left);",
                ..UP_SWEEP
            },
        ],
        steps: |n| up_sweep(n).chain(down_sweep(n)).collect(),
    };
}

/// Pairs are joined, Kogge-Stone runs on the odd cells alone, and a last step fills in the even ones.
pub struct HanCarlson;

impl Wired for HanCarlson {
    const WIRING: Wiring = Wiring {
        title: "Han-Carlson",
        leaves: Leaves::Prefixes,
        keeps_order: true,
        faults: &[Fault::SwapOperands, Fault::MissingBarrier],
        loops: &[
            Loop::new(Doubling, "i % 2 == 1 && i >= d", TAKE_IN_OLD).named("odd cells"),
            Loop::new(Once, "i % 2 == 0 && i > 0", TAKE_IN).named("even cells"),
        ],
        steps: |n| {
            let odd_cells = |stride: u32| (stride | 1..n).step_by(2);
            let step = |stride| odd_cells(stride).map(|cell| join(cell, cell - stride, cell)).collect();
            strides(n).map(step).chain([sweep(2, 1, n)]).collect()
        },
    };
}

/// Every `2 × stride`-th cell, from `first`, takes in the one `stride` before it.
fn sweep(first: u32, stride: u32, length: u32) -> Vec<Gate> {
    (first..length).step_by(2 * stride as usize).map(|cell| join(cell, cell - stride, cell)).collect()
}

fn up_sweep(length: u32) -> impl Iterator<Item = Vec<Gate>> {
    strides(length).map(move |stride| sweep(2 * stride - 1, stride, length))
}

/// Each parent hands its prefix to its left child, and that plus the child's total to itself. The
/// root's prefix is the identity.
fn down_sweep(lanes: u32) -> impl Iterator<Item = Vec<Gate>> {
    strides(lanes).rev().map(move |stride| {
        let parents = (2 * stride - 1..lanes).step_by(2 * stride as usize);
        let hand_down = |parent: u32| {
            let (left, prefix) = (parent - stride, if 2 * stride == lanes { lanes } else { parent });
            [Gate { target: left, earlier: prefix, later: None }, join(parent, prefix, left)]
        };
        parents.flat_map(hand_down).collect()
    })
}
