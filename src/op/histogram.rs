//! Counts by bin: a value whose length is known only at run time.

use super::random::Draw;
use super::reference::exact::compare;
use super::reference::{Check, Expected, Reference, Rounding};
use super::{
    Definition, Element, ElementType, Fields, Form, Glyph, JoinKind, Loops, Number, Operation, Reducer, Runs,
    Tuples, Types, Value,
};

pub const DEFINITION: Definition = Definition {
    name: "histogram",
    help: "Counts values into equal bins",
    commutes: true,
    rounds: false,
    join: JoinKind::Plain,
    types: Types::All,
    tuples: Tuples::OnlyOne { why: "counts one channel" },
    arity: 1,
    form: Form::List,
    fields: Fields::Bins,
    runs: Runs::InReductions,
    wgsl: include_str!("histogram.wgsl"),
    random: Draw::term,
    random_type: ElementType::F32,
    unlike_identity: 1.0,
    openmp: None,
    formulas: |_| Vec::new(),
    glyph: Glyph::Plus,
};

/// Counts values into the bins between sorted edges.
///
/// With k edges there are k + 1 bins. A value equal to an edge goes above it, and NaN goes into the
/// last bin.
#[derive(Clone, Debug)]
pub struct Histogram<T> {
    edges: Vec<T>,
}

/// The keys put -0 below +0, and both must go above an edge at zero.
pub fn lowest_equal<T: Element>(edge: T) -> T {
    if edge == T::ZERO { T::cast(Number::F64(-0.0)) } else { edge }
}

impl<T: Element> Histogram<T> {
    /// A histogram with these edges, which it sorts.
    pub fn new(edges: impl IntoIterator<Item = T>) -> Self {
        let mut edges: Vec<T> = edges.into_iter().map(lowest_equal).collect();
        edges.sort_by_key(|edge| edge.max_key());
        Self { edges }
    }

    /// The number of bins.
    pub fn bins(&self) -> usize {
        self.edges.len() + 1
    }

    /// The bin that counts `value`.
    #[inline]
    pub fn bin(&self, value: T) -> usize {
        self.edges.partition_point(|edge| edge.max_key() <= value.max_key())
    }

    pub(crate) fn edges(&self) -> &[T] {
        &self.edges
    }
}

impl<T: Element> Reducer for Histogram<T> {
    type Value = Vec<u64>;

    fn init(&self) -> Vec<u64> {
        vec![0; self.bins()]
    }

    fn join(&self, earlier: &mut Vec<u64>, later: &Vec<u64>) {
        earlier.iter_mut().zip(later).for_each(|(count, more)| *count += more);
    }

    fn commutes(&self) -> bool {
        DEFINITION.commutes
    }

    fn describe(&self, counts: &Vec<u64>) -> Value {
        Value::list(counts.iter().copied())
    }
}

pub fn loops<T: Element, L: Loops>(operation: &Operation, loops: L) -> L::Output {
    let histogram = Histogram::new(operation.edges.iter().map(|edge| T::cast(*edge)));
    loops.count_in_bins(histogram)
}

pub fn reference<C: Check>(operation: &Operation, _rounding: Rounding, check: C) -> C::Output {
    check.against(&Bins(&operation.edges, operation.element))
}

/// A histogram with these edges.
struct Bins<'a>(&'a [Number], ElementType);

impl Reference for Bins<'_> {
    type Exact = Vec<u64>;

    fn empty(&self) -> Vec<u64> {
        vec![0; self.0.len() + 1]
    }

    fn single(&self, index: u64, value: Number, second: Option<Number>) -> Vec<u64> {
        let mut counts = self.empty();
        self.push(&mut counts, index, value, second);
        counts
    }

    fn push(&self, counts: &mut Vec<u64>, _index: u64, value: Number, _second: Option<Number>) {
        let float = value.to_f64();
        let reaches = |edge: &Number| {
            float.is_nan() || compare(*edge, value).is_le() || (float == 0.0 && edge.to_f64() == 0.0)
        };
        counts[self.0.partition_point(reaches)] += 1;
    }

    fn append(&self, earlier: &mut Vec<u64>, later: &Vec<u64>) {
        earlier.iter_mut().zip(later).for_each(|(count, more)| *count += more);
    }

    fn expect(&self, counts: &Vec<u64>, bin: usize) -> Expected {
        Expected::Exactly(Number::from_raw(self.1.counter(), counts[bin]))
    }
}
