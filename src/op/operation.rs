//! The built-in operators as run-time values.

use super::{Arithmetic, ElementType, Form, Layout, Number, TEXT_WORDS, with_element};
use crate::Result;
use crate::error::refuse;
use crate::named::named_enum;

named_enum! {
    /// A built-in operator.
    pub enum Op as "operator" {
        /// Adds; integers wrap
        #[default]
        Sum = "sum",
        /// Multiplies; integers wrap
        Product = "product",
        /// The least value
        Min = "min",
        /// The greatest value
        Max = "max",
        /// The least and the greatest value
        MinMax = "minmax",
        /// The least value and its lowest index
        MinLoc = "minloc",
        /// The greatest value and its lowest index
        MaxLoc = "maxloc",
        /// Bitwise and
        And = "and",
        /// Bitwise or
        Or = "or",
        /// Bitwise exclusive or
        Xor = "xor",
        /// 1 if no value is zero
        All = "all",
        /// 1 if some value is not zero
        Any = "any",
        /// Sums and counts, then divides once
        Mean = "mean",
        /// Counts values into equal bins
        Histogram = "histogram",
        /// Composes pairs (a, b) as maps ax + b; does not commute
        Affine = "affine",
        /// Joins letters into text, in a network or a tree; does not commute
        Concat = "concat",
    }
}

impl Op {
    pub(crate) fn form(self) -> Form {
        match self {
            Self::MinLoc | Self::MaxLoc => Form::Located,
            Self::MinMax => Form::Extremes,
            Self::Mean => Form::Average,
            Self::Histogram => Form::List,
            Self::Affine => Form::Affine,
            Self::Concat => Form::Text,
            _ => Form::Plain,
        }
    }

    pub(crate) fn commutes(self) -> bool {
        !matches!(self, Self::Affine | Self::Concat)
    }

    pub(crate) fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    /// How many input numbers make one channel of an item.
    pub(crate) fn arity(self) -> usize {
        if self == Self::Affine { 2 } else { 1 }
    }

    /// Whether a value has the shape of an item, so that a scan can overwrite its input.
    pub(crate) fn is_closed(self) -> bool {
        matches!(self.form(), Form::Plain | Form::Affine)
    }

    /// Whether a value holds an index or a count.
    pub(crate) fn counts(self) -> bool {
        matches!(self.form(), Form::Located | Form::Average | Form::List)
    }
}

/// An operator with its type, its tuple size and, for a histogram, its edges.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub op: Op,
    pub element: ElementType,
    pub channels: usize,
    pub edges: Vec<Number>,
}

impl Operation {
    /// The edges of a histogram start as zeros, to be set once the data is known.
    pub fn new(op: Op, element: ElementType, channels: usize, bins: usize) -> Result<Self> {
        if op.is_bitwise() && element.is_float() {
            refuse!("{op} works on bits, so it needs an integer type, not {element}");
        }
        if op == Op::Mean && !element.is_float() {
            refuse!("mean divides, so it needs f32 or f64, not {element}");
        }
        if op == Op::Histogram && channels != 1 {
            refuse!("histogram counts one channel, so the tuple size must be 1, not {channels}");
        }
        if op == Op::Concat && (element, channels) != (ElementType::U32, 1) {
            refuse!("concat joins single letters, so leave the type automatic and the tuple size 1");
        }
        let edge_count = if op == Op::Histogram { bins - 1 } else { 0 };
        Ok(Self { op, element, channels, edges: vec![Number::from_raw(element, 0); edge_count] })
    }

    pub fn numbers_per_item(&self) -> usize {
        self.channels * self.op.arity()
    }

    pub fn item_bytes(&self) -> usize {
        self.numbers_per_item() * self.element.bytes()
    }

    /// The bytes, in whole words, of an item that changes nearly any value it is joined with.
    pub fn item_unlike_identity(&self) -> Vec<u64> {
        with_element!(self.element, T => {
            let number = match self.op {
                Op::Min | Op::MinLoc | Op::MinMax => T::LOWEST,
                Op::Max | Op::MaxLoc | Op::Or => T::HIGHEST,
                Op::And | Op::All => T::ZERO,
                Op::Product => T::cast(Number::U32(3)),
                Op::Concat => T::cast(Number::U32('?'.into())),
                _ => T::ONE,
            };
            bytemuck::pod_collect_to_vec(&vec![number; self.numbers_per_item()])
        })
    }

    /// A value as arrays and devices hold it. Indices and counts are as wide as the element.
    pub fn layout(&self) -> Layout {
        let (element, form) = (self.element, self.op.form());
        let channel = match form {
            Form::Plain => vec![element],
            Form::Extremes | Form::Affine => vec![element, element],
            Form::Located | Form::Average => vec![element, element.counter()],
            Form::List => vec![element.counter(); self.edges.len() + 1],
            Form::Text => vec![element; TEXT_WORDS],
        };
        Layout { form, types: channel.repeat(self.channels) }
    }
}
