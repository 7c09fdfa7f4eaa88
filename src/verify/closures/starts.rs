//! Finding the true identity of a join of plain numbers. A body that starts from it shows each item as it is.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::subject::Compiled;
use super::{Comparable, Items, Loop};
use crate::verify::laws::{self, Effort, LawCheck, Subject};

/// Numbers that an identity is tried on, and those that may be one. Both are empty unless `V` is a number.
fn numbers<V: Comparable>() -> [Vec<V>; 2] {
    macro_rules! of_types {
        ($($type:ty),*) => {$(
            let (small, zero) = ([1 as $type, 2 as $type, 7 as $type], 0 as $type);
            let negated = small.into_iter().filter(|_| <$type>::MIN < zero).map(|own| zero - own);
            let probes = Vec::from_iter(small.into_iter().chain(negated));
            let both = [probes, vec![zero, 1 as $type, <$type>::MIN, <$type>::MAX]];
            if let Some(both) = (&both as &dyn Any).downcast_ref::<[Vec<V>; 2]>() {
                return both.clone();
            }
        )*};
    }
    of_types!(f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
    Default::default()
}

/// The laws on the items' own values, if `init` is not the identity and another number is.
pub fn check_from_true_identity<V: Comparable>(own: &Loop<V>) -> Option<Vec<LawCheck>> {
    let ([probes, candidates], plain) = (numbers::<V>(), Compiled::new(own, None));
    let is_identity =
        |start: &V| probes.iter().all(|x| plain.join(start, x) == *x && plain.join(x, start) == *x);
    let check = || {
        let start = (!is_identity(&plain.identity())).then(|| candidates.into_iter().find(is_identity))??;
        let check = |own: &Loop<V>| {
            let lifted = Compiled::new(own, Some(start.clone()));
            laws::check(&lifted, &lifted, Effort::Sampled)
        };
        let Items::Values(_, remake) = own.items else { return Some(check(own)) };
        let values = Vec::from_iter(remake?(&start)?.into_iter().filter(|value| *value != start));
        Some(check(&Loop { length: values.len() as u64, items: Items::Values(&values, None), ..*own }))
    };
    // These numbers are ours, and the user's code may not be written for them.
    catch_unwind(AssertUnwindSafe(check)).ok()?
}
