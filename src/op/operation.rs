//! An operator as one run uses it.

use super::{Arithmetic, ElementType, Field, Fields, Layout, Number, Op, Tuples, Types, with_element};
use crate::Result;
use crate::error::refuse;

/// An operator with its type, its tuple size and, if it has bins, their edges.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub op: Op,
    pub element: ElementType,
    pub channels: usize,
    pub edges: Vec<Number>,
}

impl Operation {
    /// The edges start as zeros, to be set once the data is known.
    pub fn new(op: Op, element: ElementType, channels: usize, bins: usize) -> Result<Self> {
        if let Some(why) = op.why_converted(element) {
            refuse!("{op} {why}, so it needs f32 or f64, not {element}");
        }
        if let Types::Integers { why } = op.definition().types
            && element.is_float()
        {
            refuse!("{op} {why}, so it needs an integer type, not {element}");
        }
        if op.takes_letters() && (element, channels) != (ElementType::U32, 1) {
            refuse!("{op} joins single letters, so leave the type automatic and the tuple size 1");
        }
        if let Tuples::OnlyOne { why } = op.definition().tuples
            && channels != 1
        {
            refuse!("{op} {why}, so the tuple size must be 1, not {channels}");
        }
        let edge_count = if op.has_bins() { bins - 1 } else { 0 };
        Ok(Self { op, element, channels, edges: vec![Number::from_raw(element, 0); edge_count] })
    }

    pub fn numbers_per_item(&self) -> usize {
        self.channels * self.op.arity()
    }

    /// Whether the grouping of its joins can change its result.
    pub fn rounds(&self) -> bool {
        self.op.definition().rounds && self.element.is_float()
    }

    pub fn item_bytes(&self) -> usize {
        self.numbers_per_item() * self.element.bytes()
    }

    /// The bytes, in whole words, of an item that changes nearly any value it is joined with.
    pub fn item_unlike_identity(&self) -> Vec<u64> {
        let number = Number::F64(self.op.definition().unlike_identity);
        with_element!(self.element, T => {
            bytemuck::pod_collect_to_vec(&vec![T::cast(number); self.numbers_per_item()])
        })
    }

    /// A value as arrays and devices hold it.
    pub fn layout(&self) -> Layout {
        let type_of = |field: &Field| match field {
            Field::Element => self.element,
            Field::Counter => self.element.counter(),
        };
        let channel = match self.op.definition().fields {
            Fields::Fixed(fields) => fields.iter().map(type_of).collect(),
            Fields::Bins => vec![self.element.counter(); self.edges.len() + 1],
        };
        Layout { form: self.op.form(), types: channel.repeat(self.channels) }
    }
}
