//! References for the float operators that round, in about 106 bits, with their error bounds.

use super::{Expected, Latitude, Reference};
use crate::op::{ElementType, Number};

/// An unevaluated sum of two `f64`s, the second below the first's last bit.
#[derive(Clone, Copy, Default)]
struct Double(f64, f64);

impl Double {
    /// Knuth's error-free sum.
    #[inline]
    fn sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let from_b = sum - a;
        Self(sum, if sum.is_finite() { (a - (sum - from_b)) + (b - from_b) } else { 0.0 })
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        let Self(high, low) = Self::sum(self.0, other.0);
        Self::sum(high, low + (self.1 + other.1))
    }

    fn times(self, other: Self) -> Self {
        let high = self.0 * other.0;
        if !high.is_finite() {
            return Self(high, 0.0);
        }
        Self::sum(high, self.0.mul_add(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }
}

/// How the engine's arithmetic may err.
#[derive(Clone, Copy)]
pub struct Rounding {
    element: ElementType,
    /// The unit roundoff, doubled in WGSL, which does not promise to round to nearest.
    unit: f64,
    smallest_normal: f64,
    largest: f64,
    depth: u64,
    on_gpu: bool,
}

impl Rounding {
    pub fn new(element: ElementType, depth: u64, on_gpu: bool) -> Self {
        let (epsilon, smallest_normal, largest) = match element {
            ElementType::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into(), f32::MAX.into()),
            _ => (f64::EPSILON, f64::MIN_POSITIVE, f64::MAX),
        };
        let unit = if on_gpu { epsilon } else { epsilon / 2.0 };
        Self { element, unit, smallest_normal, largest, depth, on_gpu }
    }

    /// γ × `magnitude`, where γ = du / (1 - du) for d roundings.
    #[inline]
    fn bound(self, roundings: u64, magnitude: f64) -> f64 {
        // The magnitude was itself summed in floats.
        let loss = roundings as f64 * self.unit * 1.000_001;
        match loss {
            _ if magnitude == 0.0 => 0.0,
            ..1.0 => loss / (1.0 - loss) * magnitude,
            _ => f64::INFINITY,
        }
    }

    /// `reach` is the largest that any intermediate value could be.
    #[inline]
    fn near(self, value: Double, bound: f64, reach: f64, met_non_finite: bool) -> Expected {
        let latitude = if self.on_gpu && met_non_finite {
            Latitude::OutsideWgsl
        } else if reach + bound.min(reach) > self.largest {
            Latitude::MayOverflow
        } else {
            Latitude::None
        };
        Expected::Near { high: value.0, low: value.1, bound, latitude }
    }
}

/// A float sum, and then its count.
pub struct Sum {
    pub rounding: Rounding,
    /// Whether `final` divides it by the count.
    pub divides: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Total {
    /// Of the finite items.
    sum: Double,
    magnitude: f64,
    /// The sum of the items that are not finite, which no order changes.
    non_finite: f64,
    count: u64,
}

impl Reference for Sum {
    type Exact = Total;

    fn empty(&self) -> Total {
        Total::default()
    }

    #[inline]
    fn single(&self, _index: u64, value: Number, _second: Option<Number>) -> Total {
        let value = value.to_f64();
        let (finite, non_finite) = if value.is_finite() { (value, 0.0) } else { (0.0, value) };
        Total { sum: Double(finite, 0.0), magnitude: finite.abs(), non_finite, count: 1 }
    }

    #[inline]
    fn append(&self, earlier: &mut Total, later: &Total) {
        earlier.sum = earlier.sum.plus(later.sum);
        earlier.magnitude += later.magnitude;
        earlier.non_finite += later.non_finite;
        earlier.count += later.count;
    }

    #[inline]
    fn expect(&self, total: &Total, slot: usize) -> Expected {
        let rounding = self.rounding;
        if slot == 1 {
            return Expected::Exactly(Number::from_raw(rounding.element.counter(), total.count));
        }
        let mut bound = rounding.bound(rounding.depth.min(total.count.saturating_sub(1)), total.magnitude);
        if rounding.on_gpu {
            // Each item and each sum may be flushed to zero.
            bound += 2.0 * total.count as f64 * rounding.smallest_normal;
        }
        let finite = total.non_finite == 0.0;
        rounding.near(
            if finite { total.sum } else { Double(total.non_finite, 0.0) },
            bound,
            total.magnitude,
            !finite,
        )
    }

    fn expect_finished(&self, total: &Total, slot: usize) -> Expected {
        match self.expect(total, slot) {
            Expected::Near { high, low, bound, latitude } if self.divides => {
                let count = total.count as f64;
                let mean = high / count;
                let low = if mean.is_finite() { (low - mean.mul_add(count, -high)) / count } else { 0.0 };
                // The count's conversion, and a division that WGSL allows 2.5 ULP.
                let division =
                    self.rounding.bound(4, mean.abs() + bound / count) + self.rounding.smallest_normal;
                Expected::Near { high: mean, low, bound: bound / count + division, latitude }
            }
            sum => sum,
        }
    }
}

/// Float maps ax + b. A product is the `a` of maps whose `b` is 0.
pub struct Maps {
    pub rounding: Rounding,
    /// Whether an engine may multiply any of the factors together, and not only neighbours.
    pub commutes: bool,
}

/// The largest sum of any consecutive terms, with what it takes to join two of these.
#[derive(Clone, Copy)]
struct BestRun {
    whole: f64,
    leading: f64,
    trailing: f64,
    best: f64,
}

impl BestRun {
    fn of(term: f64) -> Self {
        let best = term.max(0.0);
        Self { whole: term, leading: best, trailing: best, best }
    }

    fn then(self, later: Self) -> Self {
        Self {
            whole: self.whole + later.whole,
            leading: self.leading.max(self.whole + later.leading),
            trailing: later.trailing.max(self.trailing + later.whole),
            best: self.best.max(later.best).max(self.trailing + later.leading),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Map {
    parts: [Double; 2],
    /// The same map, of the items' magnitudes.
    magnitudes: [f64; 2],
    /// How many doublings above 1, and how many below, a product on the way can reach.
    growth: BestRun,
    shrinkage: BestRun,
    /// The finite terms' magnitudes, summed.
    terms: f64,
    met_non_finite: bool,
    count: u64,
}

impl Reference for Maps {
    type Exact = Map;

    fn empty(&self) -> Map {
        Map { count: 0, ..self.single(0, Number::F64(1.0), None) }
    }

    fn single(&self, _index: u64, factor: Number, term: Option<Number>) -> Map {
        let (a, b) = (factor.to_f64(), term.map_or(0.0, Number::to_f64));
        let doublings = if a.is_finite() && a != 0.0 { a.abs().log2() } else { 0.0 };
        let run = |term: f64| BestRun::of(if self.commutes { term.max(0.0) } else { term });
        Map {
            parts: [Double(a, 0.0), Double(b, 0.0)],
            magnitudes: [a.abs(), b.abs()],
            growth: run(doublings),
            shrinkage: run(-doublings),
            terms: if b.is_finite() { b.abs() } else { 0.0 },
            met_non_finite: !a.is_finite() || !b.is_finite(),
            count: 1,
        }
    }

    fn append(&self, earlier: &mut Map, later: &Map) {
        let ([a, b], [c, d]) = (earlier.parts, later.parts);
        earlier.parts = [a.times(c), b.times(c).plus(d)];
        let ([a, b], [c, d]) = (earlier.magnitudes, later.magnitudes);
        earlier.magnitudes = [a * c, b * c + d];
        earlier.growth = earlier.growth.then(later.growth);
        earlier.shrinkage = earlier.shrinkage.then(later.shrinkage);
        earlier.terms += later.terms;
        earlier.met_non_finite |= later.met_non_finite;
        earlier.count += later.count;
    }

    fn expect(&self, map: &Map, slot: usize) -> Expected {
        let (rounding, growth) = (self.rounding, map.growth.best.exp2());
        // Every multiplication rounds, whatever the grouping; a term is also added at each.
        let roundings = map.count.saturating_sub(1) << slot;
        let mut reach = if slot == 0 { growth } else { growth * map.terms.max(1.0) };
        let mut bound = rounding.bound(roundings, map.magnitudes[slot]);
        let may_underflow = slot == 1 || (-map.shrinkage.best).exp2() < 2.0 * rounding.smallest_normal;
        if may_underflow {
            bound += 2.0 * map.count as f64 * rounding.smallest_normal * reach;
        }
        if map.met_non_finite && may_underflow {
            // An infinity may meet a zero, or not, depending on the grouping.
            reach = f64::INFINITY;
        }
        rounding.near(
            map.parts[slot],
            if bound.is_nan() { f64::INFINITY } else { bound },
            reach,
            map.met_non_finite,
        )
    }
}
