//! A reducer made of two closures.

use std::fmt;

use super::{Reducer, Value};

/// A reducer from its identity and its join, as rayon's `reduce` takes them.
///
/// ```
/// use upsweep::{Pool, reducer};
///
/// let longest = reducer(|| 0, usize::max).commutative();
/// let words = ["a", "parallel", "scan"];
/// let length = Pool::new(2)?.range(0..3).reduce(&longest, |i, most| *most = words[i].len().max(*most))?;
/// assert_eq!(length, 8);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn reducer<V, I: Fn() -> V, J: Fn(V, V) -> V>(identity: I, join: J) -> FnReducer<V, I, J> {
    FnReducer { identity, join, commutes: false, describe: |_| Value::default() }
}

/// What [`reducer`] makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct FnReducer<V, I, J> {
    identity: I,
    join: J,
    commutes: bool,
    describe: fn(&V) -> Value,
}

impl<V, I, J> FnReducer<V, I, J> {
    /// Says that the operands of its join may be swapped. At first their order is kept.
    pub fn commutative(self) -> Self {
        Self { commutes: true, ..self }
    }

    /// Lets a recording show its values, as [`Reducer::describe`] does.
    pub fn described(self, describe: fn(&V) -> Value) -> Self {
        Self { describe, ..self }
    }
}

impl<V: Clone + Send + Sync, I: Fn() -> V + Sync, J: Fn(V, V) -> V + Sync> Reducer for FnReducer<V, I, J> {
    type Value = V;

    #[inline]
    fn init(&self) -> V {
        (self.identity)()
    }

    #[inline]
    fn join(&self, earlier: &mut V, later: &V) {
        *earlier = (self.join)(std::mem::replace(earlier, self.init()), later.clone());
    }

    fn commutes(&self) -> bool {
        self.commutes
    }

    fn describe(&self, value: &V) -> Value {
        (self.describe)(value)
    }
}

impl<V, I, J> fmt::Debug for FnReducer<V, I, J> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("FnReducer").field("commutes", &self.commutes).finish_non_exhaustive()
    }
}
