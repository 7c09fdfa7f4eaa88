//! The float sum, and the mean.

use super::{Rounding, Wide};
use crate::op::Number;
use crate::op::reference::{Expected, Near, NonFinite, Reference};

/// Items between full additions, which keep the low part of a sum small enough to be nearly exact.
const TIDY_EVERY: u64 = 1 << 10;

/// A float sum, and then its count.
pub struct Sum {
    pub rounding: Rounding,
    /// Whether `final` divides it by the count.
    pub divides: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Total {
    /// Of the finite items.
    sum: Wide,
    /// The sum of the items that are not finite, which no order changes.
    non_finite: f64,
    count: u64,
}

impl Sum {
    #[cold]
    fn with_item(&self, mut total: Total, index: u64, value: Number) -> Total {
        self.append(&mut total, &self.single(index, value, None));
        total
    }

    #[inline(always)]
    fn near(&self, total: &Total) -> Near {
        let rounding = self.rounding;
        let share = rounding.share(rounding.depth.min(total.count.saturating_sub(1)));
        let [above, below] = total.sum.reach(share).map(|reach| reach > rounding.largest);
        if total.non_finite != 0.0 {
            let nan = if total.non_finite > 0.0 { below } else { above };
            let non_finite = NonFinite { nan, ..NonFinite::default() };
            return Near { non_finite, ..rounding.near(Wide::new(total.non_finite), 0.0) };
        }
        // Subnormals add exactly, unless each item and each sum is flushed to zero.
        let underflow = if rounding.on_gpu { 2.0 * total.count as f64 * rounding.underflow } else { 0.0 };
        let non_finite = NonFinite { above, below, nan: above && below };
        Near { underflow, non_finite, ..rounding.near(total.sum, share) }
    }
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
        Total { sum: Wide::new(finite), non_finite, count: 1 }
    }

    #[inline]
    fn append(&self, earlier: &mut Total, later: &Total) {
        earlier.sum = earlier.sum.plus(later.sum);
        earlier.non_finite += later.non_finite;
        earlier.count += later.count;
    }

    #[inline(always)]
    fn push(&self, earlier: &mut Total, index: u64, value: Number, _second: Option<Number>) {
        if earlier.count % TIDY_EVERY != TIDY_EVERY - 1 && earlier.sum.try_add(value.to_f64()) {
            earlier.count += 1;
        } else {
            *earlier = self.with_item(*earlier, index, value);
        }
    }

    #[inline(always)]
    fn expect(&self, total: &Total, slot: usize) -> Expected {
        match slot {
            0 => Expected::Near(self.near(total)),
            _ => Expected::Exactly(Number::from_raw(self.rounding.element.counter(), total.count)),
        }
    }

    fn expect_finished(&self, total: &Total, slot: usize) -> Expected {
        if !self.divides {
            return self.expect(total, slot);
        }
        let (rounding, count, sum) = (self.rounding, total.count as f64, self.near(total));
        let exact = if total.non_finite == 0.0 { total.sum } else { Wide::new(total.non_finite) };
        // The count's conversion, and a division that WGSL allows 2.5 ULP.
        let share = rounding.share(rounding.depth.min(total.count) + 4);
        let underflow = sum.underflow / count.max(1.0) + rounding.underflow;
        Expected::Near(Near {
            underflow,
            non_finite: sum.non_finite,
            ..rounding.near(exact.over(count), share)
        })
    }

    fn refine(&self, total: &mut Total, items: &mut dyn Iterator<Item = Number>) {
        if total.sum.has_cancelled() && total.non_finite == 0.0 {
            total.sum = Wide::exact_sum(items.map(Number::to_f64)).with_magnitude_of(total.sum);
        }
    }

    fn operand(&self, recorded: &[Number]) -> Option<Total> {
        Some(self.single(0, *recorded.first()?, None))
    }

    fn regrouped(&self, recorded: &[Number], prefix: &Total, joins: u64) -> Option<Total> {
        let own = self.operand(recorded)?;
        // Both groupings err.
        Some(Total { sum: own.sum.widened(prefix.sum, 2.0), count: joins.min(prefix.count), ..own })
    }
}
