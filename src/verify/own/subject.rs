//! The user's WGSL and the run's data, as the laws see them.

use std::ops::Range;

use super::reference::MARGIN;
use crate::Control;
use crate::op::own::{Cell, Evaluated, Evaluator, Program, Slack};
use crate::op::{ElementType, Number};
use crate::text::significant;
use crate::verify::Evidence;
use crate::verify::laws::{Advice, Claim, Subject};

const TRIALS: u64 = 1000;
/// Longer operands take time, and have bounds too wide to show much.
const LONGEST_OPERAND: u64 = 1024;
const OTHERS: [f64; 13] = [0.0, 1.0, 2.0, 3.0, 7.0, 40.0, 0.5, -1.0, -2.0, -3.0, -7.0, -40.0, -0.5];

pub struct Interpreted<'a> {
    pub evaluator: Evaluator<'a>,
    evidence: &'a Evidence<'a>,
    /// The least and the greatest finite number, each with its position.
    ends: Option<[(f64, usize); 2]>,
}

impl<'a> Interpreted<'a> {
    pub fn new(program: &'a Program, evidence: &'a Evidence<'a>, control: &'a Control) -> Self {
        let numbers = (0..evidence.input.len()).map(|at| (evidence.input.get(at).to_f64(), at));
        let widened = |ends: Option<[(f64, usize); 2]>, own: (f64, usize)| {
            let [least, most] = ends.unwrap_or([own; 2]);
            Some([if own.0 < least.0 { own } else { least }, if own.0 > most.0 { own } else { most }])
        };
        let ends = numbers.filter(|(number, _)| number.is_finite()).fold(None, widened);
        Self {
            evaluator: Evaluator::new(program, Some(Slack { depth: 1.0, on_gpu: false }), control),
            evidence,
            ends,
        }
    }

    fn types(&self) -> &[ElementType] {
        &self.evaluator.program.layout.types
    }

    fn holding(&self, value: f64, slot: usize) -> Cell {
        Cell::of(Number::F64(value).cast(self.types()[slot]))
    }

    /// Whether the value is one number, and the join does to it what `formula` does.
    fn joins_like(&self, formula: fn(f64, f64) -> f64) -> bool {
        let of =
            |value| Evaluated { cells: smallvec::smallvec![self.holding(value, 0)], is_uncertain: false };
        let agrees =
            |[a, b]: [f64; 2]| self.join(&of(a), &of(b)).cells[0].bits == of(formula(a, b)).cells[0].bits;
        self.types().len() == 1 && [[8.0, 2.0], [7.0, 5.0]].into_iter().all(agrees)
    }

    /// A number that would make the identity one for `operand`, in place of one of its own.
    fn better_start(&self, operand: &Evaluated) -> Option<String> {
        let starts = [(0.0, "0"), (1.0, "1"), (f64::MIN, "the lowest"), (f64::MAX, "the highest")];
        (0..self.types().len()).flat_map(|slot| starts.map(|start| (slot, start))).find_map(
            |(slot, (start, name))| {
                let (mut identity, element) = (self.identity(), self.types()[slot]);
                let most = if element == ElementType::F32 { f32::MAX.into() } else { f64::MAX };
                identity.cells[slot] = self.holding(start.clamp(-most, most), slot);
                let keeps =
                    |joined: Evaluated| self.evaluator.describe(&joined) == self.evaluator.describe(operand);
                let what = match self.evaluator.program.name_of(slot) {
                    "" => String::new(),
                    field => format!(" `{field}`"),
                };
                let kind = if start.abs() > 1.0 { format!(" {element}") } else { String::new() };
                let larger = self.join(operand, operand);
                let suits = keeps(self.join(&identity, operand))
                    && keeps(self.join(operand, &identity))
                    && self.differing([&self.join(&identity, &larger), &larger], &[]).is_none()
                    && self.others().iter().all(|item| {
                        let other = self.evaluator.item(item.iter().copied(), 0);
                        self.differing([&self.join(&identity, &other), &other], &[]).is_none()
                    });
                suits.then(|| format!("Start{what} from {name}{kind}."))
            },
        )
    }
}

/// Fewer digits are plainer, and then a smaller size.
fn plainness(number: Number) -> (usize, u64, bool) {
    let value = number.to_f64();
    (number.to_string().trim_start_matches('-').len(), value.abs().to_bits(), value < 0.0)
}

impl Subject for Interpreted<'_> {
    type Value = Evaluated;
    type Item = Vec<Number>;

    fn length(&self) -> u64 {
        self.evidence.length()
    }

    fn chunk(&self) -> u64 {
        (self.length() / 8).clamp(1, LONGEST_OPERAND)
    }

    fn trials(&self) -> u64 {
        TRIALS
    }

    fn commutes(&self) -> bool {
        self.evaluator.program.commutes
    }

    fn has_loop(&self) -> bool {
        false
    }

    fn is_stopped(&self) -> bool {
        self.evaluator.is_stopped()
    }

    fn identity(&self) -> Evaluated {
        self.evaluator.identity()
    }

    fn join(&self, earlier: &Evaluated, later: &Evaluated) -> Evaluated {
        self.evaluator.join(earlier, later)
    }

    fn finish(&self, total: &Evaluated) -> Evaluated {
        self.evaluator.finish(total)
    }

    fn fold(
        &self,
        so_far: Option<Evaluated>,
        items: Range<u64>,
        replaced: &[(u64, Vec<Number>)],
    ) -> Evaluated {
        let item = |index: u64| match replaced.iter().find(|(own, _)| *own == index) {
            Some((_, numbers)) => {
                let value = self.evaluator.item(numbers.iter().copied(), index);
                // An item that it turns into a NaN is none of those that it was written for.
                let is_foreign = value
                    .cells
                    .iter()
                    .zip(self.types())
                    .any(|(cell, own)| own.is_float() && cell.float().is_nan());
                Evaluated { is_uncertain: value.is_uncertain || is_foreign, ..value }
            }
            None => self.evaluator.item(self.evidence.item(index), index),
        };
        let values = so_far.into_iter().chain(items.map(item));
        values.reduce(|total, item| self.join(&total, &item)).unwrap_or_else(|| self.identity())
    }

    fn differing(&self, [left, right]: [&Evaluated; 2], _: &[Range<u64>]) -> Option<String> {
        let differs = |slot: &usize| {
            let (a, b) = (left.cells[*slot], right.cells[*slot]);
            let (x, y, bound) = (a.float(), b.float(), MARGIN * (a.error + b.error));
            match self.types()[*slot].is_float() {
                true => bound.is_finite() && (x.is_nan() != y.is_nan() || (x - y).abs() > bound),
                false => a.bits != b.bits,
            }
        };
        let slot =
            (0..self.types().len()).find(differs).filter(|_| !left.is_uncertain && !right.is_uncertain)?;
        Some(self.evaluator.program.name_of(slot).to_owned())
    }

    fn written(&self, value: &Evaluated) -> String {
        self.evaluator.describe(value).to_string()
    }

    fn fields(&self, value: &Evaluated) -> Vec<(String, String)> {
        let named = |(slot, number): (usize, &Number)| {
            (self.evaluator.program.name_of(slot).to_owned(), number.to_string())
        };
        self.evaluator.describe(value).numbers().iter().enumerate().map(named).collect()
    }

    fn extremes(&self) -> Vec<u64> {
        self.ends.into_iter().flatten().map(|(_, at)| (at / self.evaluator.program.arity) as u64).collect()
    }

    fn others(&self) -> Vec<Vec<Number>> {
        let Program { element, arity, .. } = *self.evaluator.program;
        let held = OTHERS.into_iter().map(|value| (value, Number::F64(value).cast(element)));
        let held = Vec::from_iter(
            held.filter(|(value, number)| number.to_f64() == *value).map(|(_, number)| number),
        );
        (0..held.len())
            .map(|first| (0..arity).map(|lane| held[(first + 2 * lane) % held.len()]).collect())
            .collect()
    }

    /// They stay within the whole numbers round the data, so that the counterexample is of its kind.
    fn simpler(&self, index: u64, replaced: Option<&Vec<Number>>) -> Vec<Vec<Number>> {
        let item = replaced.cloned().unwrap_or_else(|| self.evidence.item(index).collect());
        let of_lane = |lane: usize| {
            let (held, value) = (item[lane], item[lane].to_f64());
            let [least, most] = self.ends.map_or([value; 2], |ends| ends.map(|(end, _)| end));
            let allowed = least.min(value).floor()..=most.max(value).ceil();
            let shortened =
                [1, 2, 3].map(|digits| significant(value, digits).replace(',', "").parse().unwrap_or(value));
            let near = [value.floor(), value.ceil(), (value / 2.0).trunc(), *allowed.start(), *allowed.end()];
            let all = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, 4.0].into_iter().chain(near).chain(shortened);
            let mut all = Vec::from_iter(
                all.filter(|own| allowed.contains(own))
                    .map(|own| Number::F64(own + 0.0).cast(held.element())),
            );
            all.retain(|own| plainness(*own) < plainness(held));
            all.sort_by_key(|own| plainness(*own));
            all.dedup();
            Vec::from_iter(all.into_iter().map(|own| [&item[..lane], &[own], &item[lane + 1..]].concat()))
        };
        (0..item.len()).flat_map(of_lane).collect()
    }

    fn advice(&self, claim: Claim, operand: &Evaluated) -> Advice {
        let (sentence, example) = match claim {
            Claim::Associative if self.joins_like(|a, b| (a + b) / 2.0) => (
                "To average in parallel, carry a sum and a count, and divide once at the end.".to_owned(),
                Some("mean"),
            ),
            Claim::Associative if self.joins_like(|a, b| a - b) => {
                ("To subtract in parallel, negate each item in `item`, and add.".to_owned(), None)
            }
            Claim::IdentityBefore | Claim::IdentityAfter => {
                (self.better_start(operand).unwrap_or_default(), None)
            }
            Claim::Commutes => ("Remove COMMUTES, and every schedule will keep the order.".to_owned(), None),
            Claim::Associative | Claim::Splits | Claim::EmptiesBefore | Claim::EmptiesAfter => {
                (String::new(), None)
            }
        };
        Advice { sentence, example }
    }
}
