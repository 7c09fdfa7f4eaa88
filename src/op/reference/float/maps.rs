//! Float maps ax + b. A product is the `a` of maps whose `b` is 0.

use super::{Rounding, Wide};
use crate::op::Number;
use crate::op::reference::{Expected, Near, NonFinite, Reference};

pub struct Maps {
    pub rounding: Rounding,
    /// Whether an engine may multiply any of the factors together, and not only neighbours.
    pub commutes: bool,
}

/// How many doublings a product on the way can take in one direction.
#[derive(Clone, Copy, Default)]
struct Swing {
    /// Of all the factors.
    whole: f64,
    /// The most that any first few take, any last few, any neighbours, and any choice of them at all.
    leading: f64,
    trailing: f64,
    neighbours: f64,
    any: f64,
}

impl Swing {
    fn of(doublings: f64) -> Self {
        let most = doublings.max(0.0);
        Self { whole: doublings, leading: most, trailing: most, neighbours: most, any: most }
    }

    #[inline]
    fn then(self, later: Self) -> Self {
        Self {
            whole: self.whole + later.whole,
            leading: self.leading.max(self.whole + later.leading),
            trailing: later.trailing.max(self.trailing + later.whole),
            neighbours: self.neighbours.max(later.neighbours).max(self.trailing + later.leading),
            any: self.any + later.any,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Map {
    factor: Wide,
    offset: Wide,
    /// The share of the offset's magnitude that it can lose to the joins with later items. A term that
    /// later factors have shrunk counts for little, however many joins it has been through.
    worn: f64,
    growth: Swing,
    shrinkage: Swing,
    /// The finite terms' magnitudes, summed.
    terms: f64,
    met_non_finite: bool,
    count: u64,
}

impl Maps {
    fn most(&self, swing: Swing) -> f64 {
        if self.commutes { swing.any } else { swing.neighbours }
    }

    fn may_overflow(&self, map: &Map, doublings: f64) -> bool {
        let by_rounding = 3.0 * map.count as f64 * self.rounding.unit + 1e-6;
        doublings + by_rounding >= self.rounding.largest.log2()
    }

    fn may_underflow(&self, map: &Map) -> bool {
        let by_rounding = 3.0 * map.count as f64 * self.rounding.unit + 1.0;
        self.most(map.shrinkage) + by_rounding >= -self.rounding.smallest_normal.log2()
    }

    /// What underflow can take from `exact`, if what it takes then grows by `doublings`.
    fn underflow(&self, map: &Map, exact: Wide, doublings: f64) -> f64 {
        let lost = (4.0 * map.count as f64 * self.rounding.underflow).log2() + doublings;
        if exact.is_finite() && (exact.parts().0.is_finite() || lost + 1.0 >= exact.doublings()) {
            lost.exp2()
        } else {
            0.0
        }
    }

    fn factor(&self, map: &Map) -> Near {
        let (exact, growth) = (map.factor, map.growth);
        // Every multiplication rounds, whatever the grouping.
        let near = self.rounding.near(exact, self.rounding.share(map.count.saturating_sub(1)));
        let infinite = !exact.is_finite() || self.may_overflow(map, self.most(growth));
        let shrinks = !exact.is_zero() && self.may_underflow(map);
        let signed = infinite && !exact.is_zero() && !near.high.is_nan();
        let rest = if self.commutes { growth.any } else { growth.leading + growth.trailing };
        Near {
            underflow: if shrinks { self.underflow(map, exact, rest) } else { 0.0 },
            non_finite: NonFinite {
                above: signed && !exact.is_negative(),
                below: signed && exact.is_negative(),
                nan: infinite && (shrinks || exact.is_zero()),
            },
            ..near
        }
    }

    fn offset(&self, map: &Map) -> Near {
        let (rounding, growth) = (self.rounding, map.growth);
        // A term is also added to what came before it.
        let added = rounding.share((rounding.depth + 1).min(map.count.saturating_sub(1)));
        let reach = growth.neighbours + map.terms.max(1.0).log2();
        let infinite = map.met_non_finite || self.may_overflow(map, reach);
        let rest = growth.trailing + if self.may_underflow(map) { reach } else { 0.0 };
        Near {
            underflow: if map.terms > 0.0 { self.underflow(map, map.offset, rest) } else { 0.0 },
            non_finite: NonFinite { above: infinite, below: infinite, nan: infinite },
            ..rounding.near(map.offset, map.worn + added + map.worn * added)
        }
    }
}

impl Reference for Maps {
    type Exact = Map;
    const ERRORS_COMPOUND: bool = true;

    fn empty(&self) -> Map {
        Map { count: 0, ..self.single(0, Number::F64(1.0), None) }
    }

    fn single(&self, _index: u64, factor: Number, term: Option<Number>) -> Map {
        let (a, b) = (factor.to_f64(), term.map_or(0.0, Number::to_f64));
        let doublings = if a.is_finite() && a != 0.0 { a.abs().log2() } else { 0.0 };
        Map {
            factor: Wide::new(a),
            offset: Wide::new(b),
            worn: 0.0,
            growth: Swing::of(doublings),
            shrinkage: Swing::of(-doublings),
            terms: if b.is_finite() { b.abs() } else { 0.0 },
            met_non_finite: !a.is_finite() || !b.is_finite(),
            count: 1,
        }
    }

    fn append(&self, earlier: &mut Map, later: &Map) {
        // The identity's 0 must not meet an infinite factor.
        if earlier.count == 0 {
            *earlier = *later;
            return;
        }
        earlier.factor = earlier.factor.times(later.factor);
        if !self.commutes {
            let scaled = earlier.offset.times(later.factor);
            earlier.offset = scaled.plus(later.offset);
            let wear = self.rounding.share(2 * later.count);
            earlier.worn = (earlier.worn + wear + earlier.worn * wear).min(1e250)
                * scaled.weight_in(earlier.offset)
                + later.worn * later.offset.weight_in(earlier.offset);
        }
        earlier.growth = earlier.growth.then(later.growth);
        earlier.shrinkage = earlier.shrinkage.then(later.shrinkage);
        earlier.terms += later.terms;
        earlier.met_non_finite |= later.met_non_finite;
        earlier.count += later.count;
    }

    fn expect(&self, map: &Map, slot: usize) -> Expected {
        Expected::Near(if slot == 0 { self.factor(map) } else { self.offset(map) })
    }

    fn operand(&self, recorded: &[Number]) -> Option<Map> {
        let (factor, term) = (*recorded.first()?, recorded.get(1).copied());
        let is_identity = factor.to_f64() == 1.0 && term.is_none_or(|term| term.to_f64() == 0.0);
        Some(if is_identity { self.empty() } else { self.single(0, factor, term) })
    }

    fn regrouped(&self, recorded: &[Number], prefix: &Map, joins: u64) -> Option<Map> {
        let own = self.single(0, *recorded.first()?, recorded.get(1).copied());
        let count = joins.min(2 * prefix.count).max(1);
        // Outside its leaves, a scan joins only neighbours.
        let in_order = |swing: Swing| Swing { any: swing.neighbours, ..swing };
        Some(Map {
            factor: own.factor,
            offset: own.offset.widened(prefix.offset, 1.0),
            worn: self.rounding.share(2 * count),
            growth: in_order(prefix.growth),
            shrinkage: in_order(prefix.shrinkage),
            met_non_finite: own.met_non_finite || prefix.met_non_finite,
            terms: prefix.terms,
            count,
        })
    }
}
