//! The user's operator as a reference: one item after another, with a bound on each float's error.

use crate::op::Number;
use crate::op::own::{Evaluated, Evaluator, roundoff};
use crate::op::reference::{Expected, Fit, Near, NonFinite, Reference};
use crate::verify::Evidence;

/// The bound is of first order, and of the reference's own grouping.
pub const MARGIN: f64 = 4.0;
/// About the most identities that a run joins to one value.
const PADDING_JOINS: f64 = 64.0;

pub struct Serial<'a> {
    pub evaluator: Evaluator<'a>,
    evidence: &'a Evidence<'a>,
    /// Without its laws, it can neither start from its identity nor be regrouped.
    is_lawful: bool,
    identity: Evaluated,
}

#[derive(Clone)]
pub struct Joined {
    value: Evaluated,
    items: u64,
}

impl<'a> Serial<'a> {
    pub fn new(evaluator: Evaluator<'a>, evidence: &'a Evidence<'a>, is_lawful: bool) -> Self {
        Self { identity: evaluator.identity(), evaluator, evidence, is_lawful }
    }

    fn expected(&self, value: &Evaluated, items: u64, slot: usize) -> Expected {
        let (cell, element) = (value.cells[slot], self.evaluator.program.layout.types[slot]);
        if !element.is_float() && !value.is_uncertain {
            return Expected::Exactly(cell.number(element));
        }
        let high = if element.is_float() { cell.float() } else { cell.number(element).to_f64() };
        let depth = self.evidence.depth as f64;
        let padding = (depth.min(PADDING_JOINS) / items.max(1) as f64).max(1.0);
        let bound = MARGIN * (padding * cell.error + depth * roundoff(element) * high.abs());
        let is_unknown = value.is_uncertain || !cell.error.is_finite();
        Expected::Near(Near {
            high: if is_unknown && high.is_nan() { 0.0 } else { high },
            low: 0.0,
            bound: if is_unknown { f64::INFINITY } else { bound },
            underflow: 0.0,
            // Which groupings overflow cannot be told.
            non_finite: NonFinite { above: true, below: true, nan: true },
            fit: if is_unknown && high.is_infinite() { Fit::TooLarge } else { Fit::Inside },
        })
    }
}

impl Reference for Serial<'_> {
    type Exact = Joined;

    fn empty(&self) -> Joined {
        Joined { value: self.identity.clone(), items: 0 }
    }

    /// An item may be four numbers, so it is read here.
    fn single(&self, index: u64, _: Number, _: Option<Number>) -> Joined {
        Joined { value: self.evaluator.item(self.evidence.item(index), index), items: 1 }
    }

    fn push_item(&self, earlier: &mut Joined, index: u64, item: &[Number]) {
        self.append(earlier, &Joined { value: self.evaluator.item(item.iter().copied(), index), items: 1 });
    }

    fn append(&self, earlier: &mut Joined, later: &Joined) {
        if earlier.items == 0 && !self.is_lawful {
            earlier.clone_from(later);
        } else if later.items > 0 {
            *earlier = Joined {
                value: self.evaluator.join(&earlier.value, &later.value),
                items: earlier.items + later.items,
            };
        }
    }

    fn can_regroup(&self) -> bool {
        self.is_lawful
    }

    fn expect(&self, joined: &Joined, slot: usize) -> Expected {
        self.expected(&joined.value, joined.items, slot)
    }

    fn expect_finished(&self, joined: &Joined, slot: usize) -> Expected {
        // What `finish` makes of its argument's error must cover another grouping's too.
        let (mut total, types) = (joined.value.clone(), &self.evaluator.program.layout.types);
        for (cell, element) in total.cells.iter_mut().zip(types).filter(|(cell, _)| cell.error > 0.0) {
            cell.error += self.evidence.depth as f64 * roundoff(*element) * cell.float().abs();
        }
        self.expected(&self.evaluator.finish(&total), joined.items, slot)
    }
}
