//! A Rust reducer and its items, as the laws see them. Nothing is known of its arithmetic, so a float's
//! tolerance comes from the sizes of the numbers at hand.

use std::ops::Range;

use super::written::{Field, Written};
use super::{Comparable, Items, Loop};
use crate::op::ElementType;
use crate::op::own::roundoff;
use crate::verify::laws::{Advice, Claim, Subject};

/// The share of a field's size by which it may always differ, if it may be an `f32` and if not.
const TOLERANCES: [f64; 2] = [1e-4, 1e-6];
/// Of each operand, this many items at most are read for their sizes.
const MOST_SIZED: u64 = 1 << 12;
/// Items between two looks at whether the launch is cancelled.
const STRIDE: u64 = 1 << 16;

pub struct Compiled<'a, V> {
    own: &'a Loop<'a, V>,
    /// What a body's partial starts from, if not from `init`.
    start: Option<V>,
}

impl<'a, V: Comparable> Compiled<'a, V> {
    pub fn new(own: &'a Loop<'a, V>, start: Option<V>) -> Self {
        Self { own, start }
    }

    pub fn brief(&self, value: &V) -> String {
        const LONGEST: usize = 200;
        let mut text = self.written(value);
        if let Some((cut, _)) = text.char_indices().nth(LONGEST) {
            text.replace_range(cut.., "…");
        }
        text
    }

    /// The largest share by which a float differs, unless anything else does.
    pub fn gap(&self, left: &V, right: &V) -> Option<f64> {
        let (left, right) =
            Some((Written::of(left), Written::of(right))).filter(|(a, b)| a.rest == b.rest)?;
        let floats = right.numbers.iter().filter_map(|field| field.float);
        // A field that holds only another's rounding error has no digits to lose.
        let least = 1e-4 * floats.map(f64::abs).filter(|size| size.is_finite()).fold(0.0, f64::max);
        let share = |(a, b): (&Field, &Field)| match a.float.zip(b.float) {
            _ if a.text == b.text => Some(0.0),
            Some((a, b)) if a == b => Some(0.0),
            Some((a, b)) => Some(((a - b).abs() / a.abs().max(b.abs()).max(least)).min(1.0)),
            None => None,
        };
        left.numbers.iter().zip(&right.numbers).map(share).try_fold(0.0, |most, share| Some(share?.max(most)))
    }

    /// For each number, the largest size that it has in single items, beyond the identity's own.
    fn item_sizes(&self, items: &[Range<u64>], count: usize) -> Vec<f64> {
        let (mut sizes, identity) = (vec![0.0_f64; count], Written::of(&self.identity()));
        let sampled = |run: &Range<u64>| {
            run.clone().step_by((run.end - run.start).div_ceil(MOST_SIZED).max(1) as usize)
        };
        for index in items.iter().flat_map(sampled) {
            for (slot, field) in
                Written::of(&self.fold(None, index..index + 1, &[])).numbers.iter().enumerate().take(count)
            {
                let is_own = identity.numbers.get(slot).is_none_or(|start| start.text != field.text);
                sizes[slot] = sizes[slot]
                    .max(field.float.filter(|own| is_own && own.is_finite()).map_or(0.0, f64::abs));
            }
        }
        sizes
    }
}

impl<V: Comparable> Subject for Compiled<'_, V> {
    type Value = V;
    type Item = ();

    fn length(&self) -> u64 {
        self.own.length
    }

    fn chunk(&self) -> u64 {
        self.own.chunk
    }

    /// A body may be slow, so a short loop gets few.
    fn trials(&self) -> u64 {
        if self.has_loop() { (self.length() / 8).clamp(100, 1000) } else { 1000 }
    }

    fn commutes(&self) -> bool {
        self.own.reducer.commutes()
    }

    fn has_loop(&self) -> bool {
        matches!(self.own.items, Items::Body(_))
    }

    fn is_stopped(&self) -> bool {
        self.own.control.is_cancelled()
    }

    fn identity(&self) -> V {
        self.own.reducer.init()
    }

    fn join(&self, earlier: &V, later: &V) -> V {
        let mut joined = earlier.clone();
        self.own.reducer.join(&mut joined, later);
        joined
    }

    fn finish(&self, total: &V) -> V {
        let mut result = total.clone();
        self.own.reducer.finish(&mut result);
        result
    }

    fn fold(&self, so_far: Option<V>, mut items: Range<u64>, _: &[(u64, ())]) -> V {
        match self.own.items {
            Items::Values(values, _) => {
                let mut total = so_far.unwrap_or_else(|| values[items.next().unwrap_or(0) as usize].clone());
                items.for_each(|index| self.own.reducer.join(&mut total, &values[index as usize]));
                total
            }
            Items::Body(body) => {
                let mut total = so_far.or_else(|| self.start.clone()).unwrap_or_else(|| self.identity());
                for start in items.clone().step_by(STRIDE as usize).take_while(|_| !self.is_stopped()) {
                    body(start..items.end.min(start + STRIDE), &mut total);
                }
                total
            }
        }
    }

    fn differing(&self, [left, right]: [&V; 2], items: &[Range<u64>]) -> Option<String> {
        let (left, right) = (left != right).then(|| (Written::of(left), Written::of(right)))?;
        if left.rest != right.rest {
            return Some(String::new());
        }
        let count = items.iter().map(|run| run.end - run.start).sum::<u64>() as f64;
        let sizes = std::cell::LazyCell::new(|| self.item_sizes(items, left.numbers.len()));
        let differs = |(slot, (a, b)): &(usize, (&Field, &Field))| {
            let Some((x, y)) = a.float.zip(b.float).filter(|_| a.text != b.text) else {
                return a.text != b.text;
            };
            if !x.is_finite() || !y.is_finite() {
                // Grouping may decide an overflow, but only in a long loop.
                return count <= 3.0 && (x.is_nan() || y.is_nan() || sizes[*slot] < 1e12);
            }
            let is_single = a.may_be_single() && b.may_be_single();
            let unit = roundoff(if is_single { ElementType::F32 } else { ElementType::F64 });
            let (gap, size) = ((x - y).abs(), x.abs().max(y.abs()));
            let allowed = (TOLERANCES[usize::from(!is_single)] + 4.0 * unit * count) * size;
            gap > allowed && {
                // Items may cancel. A field that only joins fill may hold squares of the others' differences.
                let largest = sizes.iter().copied().fold(0.0, f64::max);
                let reach = if sizes[*slot] > 0.0 {
                    sizes[*slot] * count
                } else {
                    largest * (count + (size * count).sqrt())
                };
                gap > allowed + 16.0 * unit * reach * count.sqrt()
            }
        };
        left.numbers
            .iter()
            .zip(&right.numbers)
            .enumerate()
            .find(differs)
            .map(|(_, (field, _))| field.name.clone())
    }

    fn written(&self, value: &V) -> String {
        format!("{value:?}")
    }

    fn fields(&self, value: &V) -> Vec<(String, String)> {
        Written::of(value).numbers.into_iter().map(|field| (field.name, field.text)).collect()
    }

    fn extremes(&self) -> Vec<u64> {
        Vec::new()
    }

    fn others(&self) -> Vec<()> {
        Vec::new()
    }

    fn simpler(&self, _: u64, _: Option<&()>) -> Vec<()> {
        Vec::new()
    }

    fn advice(&self, claim: Claim, _: &V) -> Advice {
        let sentence = match (claim, &self.start) {
            (Claim::IdentityBefore | Claim::IdentityAfter, Some(start)) => format!("Start from {start:?}."),
            (Claim::Commutes, _) => "Drop that claim, and every schedule will keep the order.".to_owned(),
            _ => String::new(),
        };
        Advice { sentence, example: None }
    }
}
