//! An operator as one run uses it.

use std::sync::Arc;

use super::own::Program;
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
    /// The user's own operator, which takes the place of `op`.
    pub own: Option<Arc<Program>>,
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
        Ok(Self { op, element, channels, edges: vec![Number::from_raw(element, 0); edge_count], own: None })
    }

    pub fn own(program: Arc<Program>) -> Self {
        Self {
            op: Op::default(),
            element: program.element,
            channels: 1,
            edges: Vec::new(),
            own: Some(program),
        }
    }

    pub fn commutes(&self) -> bool {
        self.own.as_ref().map_or(self.op.commutes(), |own| own.commutes)
    }

    pub fn numbers_per_item(&self) -> usize {
        self.own.as_ref().map_or_else(|| self.channels * self.op.arity(), |own| own.arity)
    }

    /// Whether the grouping of its joins can change its result.
    pub fn rounds(&self) -> bool {
        match &self.own {
            Some(own) => own.elements.iter().any(|element| element.is_float()),
            None => self.op.definition().rounds && self.element.is_float(),
        }
    }

    pub fn item_bytes(&self) -> usize {
        self.numbers_per_item() * self.element.bytes()
    }

    /// The bytes, in whole words, of an item that changes nearly any value it is joined with.
    pub fn item_unlike_identity(&self) -> Vec<u64> {
        // Neither a sum's identity nor a product's.
        let number = Number::F64(if self.own.is_some() { 3.0 } else { self.op.definition().unlike_identity });
        with_element!(self.element, T => {
            bytemuck::pod_collect_to_vec(&vec![T::cast(number); self.numbers_per_item()])
        })
    }

    /// Whether a device passes a value through workgroup memory, since shuffles of it would be too many.
    pub fn is_array(&self) -> bool {
        self.op.has_bins() || self.own.as_ref().is_some_and(|own| own.layout.bytes() > 64)
    }

    /// A value as arrays and devices hold it.
    pub fn layout(&self) -> Layout {
        if let Some(own) = &self.own {
            return own.layout.clone();
        }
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
