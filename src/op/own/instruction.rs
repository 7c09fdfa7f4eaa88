//! What an operator is lowered to: steps on single numbers, in registers. WGSL has no recursion, so
//! each function has registers of its own, and a pointer is a register's number.

use naga::BinaryOperator;

use crate::op::ElementType;

pub type Register = u32;

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Copy {
        to: Register,
        from: Register,
    },
    Unary {
        operator: Unary,
        element: ElementType,
        to: Register,
        from: Register,
    },
    Binary {
        operator: Binary,
        element: ElementType,
        to: Register,
        left: Register,
        right: Register,
    },
    Select {
        to: Register,
        condition: Register,
        accept: Register,
        reject: Register,
    },
    /// `base + index × stride`. An index past `last` is taken as that, as on a GPU.
    Index {
        to: Register,
        base: Register,
        index: Register,
        stride: u32,
        last: u32,
    },
    Load {
        to: Register,
        pointer: Register,
        offset: u32,
    },
    Store {
        pointer: Register,
        offset: u32,
        from: Register,
    },
    Jump {
        target: u32,
    },
    JumpUnless {
        condition: Register,
        target: u32,
    },
    /// Back to the start of the loop that stands at `offset` in the text.
    Repeat {
        target: u32,
        offset: u32,
    },
    Call {
        target: u32,
    },
    Return,
}

#[derive(Clone, Copy, Debug)]
pub enum Unary {
    Negate,
    Abs,
    Convert(ElementType),
    Bitcast(ElementType),
    /// A function of floats that has no jumps.
    Smooth(fn(f64) -> f64, Accuracy),
    /// One that is exact, and never falls.
    Stepped(fn(f64) -> f64),
    /// Of an integer's bits, and their count.
    Bits(fn(u64, u32) -> u64),
}

/// How WGSL bounds a function's error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accuracy {
    /// By a share of its value, which grows with its argument.
    Relative,
    /// By a few roundings of 1, or of its value.
    Absolute,
    /// By 2^-11.
    Coarse,
}

#[derive(Clone, Copy, Debug)]
pub enum Binary {
    Plain(BinaryOperator),
    Min,
    Max,
    Smooth(fn(f64, f64) -> f64, Accuracy),
}

/// A function's first instruction, and where its arguments and its result lie.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub start: u32,
    pub arguments: Vec<Vec<Register>>,
    pub result: Vec<Register>,
    /// Where it stands in the text.
    pub offset: u32,
}
