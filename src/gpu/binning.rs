//! Finds an item's bin on the device: a guess from its distance, and as short a search as the edges allow.

use super::operator::literal;
use super::shader::{Shader, wgsl};
use crate::op::{Arithmetic, ElementType, Number, lowest_equal, with_element};

/// In bins: far more than a device's rounding can move a guess.
const SLACK: f64 = 0.01;
/// Distances that an `f32` holds, with room to spare at both ends.
const SAFE_SPANS: std::ops::Range<f64> = 1e-25..1e25;

/// An item's bin is among the `1 << steps` that start at `distance × scale + shift`, rounded down.
#[derive(Debug, PartialEq)]
struct Guess {
    scale: f32,
    shift: f32,
    steps: u32,
}

fn distance(from: Number, to: Number) -> f64 {
    match from.to_integer().zip(to.to_integer()).filter(|_| !from.element().is_float()) {
        Some((from, to)) => (to - from) as f64,
        None => to.to_f64() - from.to_f64(),
    }
}

impl Guess {
    fn new(edges: &[Number]) -> Self {
        let distances = Vec::from_iter(edges.iter().map(|edge| distance(edges[0], *edge)));
        let Some(span) = distances.last().filter(|span| SAFE_SPANS.contains(span)) else {
            return Self { scale: 0.0, shift: 0.0, steps: (edges.len() + 1).next_power_of_two().ilog2() };
        };
        let scale = (edges.len() - 1) as f64 / span;
        // Integer edges are rounded up, and may coincide.
        let strays = distances.iter().enumerate().map(|(edge, distance)| distance * scale - edge as f64);
        let (least, most) = strays.fold((0.0, 0.0), |(least, most), it| (it.min(least), it.max(most)));
        let candidates = (2.0 + most - least + 2.0 * SLACK) as u32;
        Self {
            scale: scale as f32,
            shift: (1.0 - most - SLACK) as f32,
            steps: candidates.next_power_of_two().ilog2(),
        }
    }
}

pub fn write_binning(shader: &mut Shader, edges: &[Number], element: ElementType) {
    let (Guess { scale, shift, steps }, count) = (Guess::new(edges), edges.len() as u64);
    let reached = |edge: Number| with_element!(element, T => Number::from(lowest_equal(T::cast(edge))));
    let listed: String = edges.iter().map(|edge| literal(reached(*edge)) + ", ").collect();
    shader
        // An array cannot be empty.
        .line(format_args!("const EDGES = array({listed}HIGHEST);"))
        .line(format_args!("const SCALE = {scale:e}f;\nconst SHIFT = {shift:e}f;"))
        .number("BINS", count + 1)
        .number("COUNT_WORDS", element.bytes() as u64 / 4)
        .number("SEARCH_STEPS", steps.into())
        .marker("$edge", count)
        .marker("$padding", 1 << steps)
        .marker("$halving", steps.into())
        .file(wgsl!("op/binning"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_edges_take_one_step_and_others_no_more_than_they_need() {
        let steps = |edges: Vec<Number>| Guess::new(&edges).steps;
        let integers = |range: u32| (1..64).map(|bin| Number::U32((range * bin).div_ceil(64))).collect();
        assert_eq!(steps((1..64).map(|bin| Number::F32(bin as f32 / 7.0 - 3.0)).collect()), 1);
        assert_eq!([1000, 100, 10, 1].map(|range| steps(integers(range))), [1, 1, 4, 6]);
        assert_eq!(steps((1..64).map(|bin| Number::F64(f64::from(bin) * 1e300)).collect()), 6);
        assert_eq!(steps(Vec::new()), 0);
    }
}
