//! Counts by bin: a value whose length is known only at run time.

use super::{Element, Reducer, Value};

/// Counts values into the bins between sorted edges.
///
/// With k edges there are k + 1 bins. A value equal to an edge goes above it, and NaN goes into the
/// last bin.
#[derive(Clone, Debug)]
pub struct Histogram<T> {
    edges: Vec<T>,
}

impl<T: Element> Histogram<T> {
    /// A histogram with these edges, which it sorts.
    pub fn new(edges: impl IntoIterator<Item = T>) -> Self {
        let mut edges: Vec<T> = edges.into_iter().collect();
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
        true
    }

    fn describe(&self, counts: &Vec<u64>) -> Value {
        Value::list(counts.iter().copied())
    }
}
