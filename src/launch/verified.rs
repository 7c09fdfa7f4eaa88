//! Holding the user's own Rust to its laws, and to a serial run.

use std::fmt::Debug;

use super::space::{Unverified, Verified};
use super::{NEVER_CANCELLED, Settings};
use crate::op::Reducer;
use crate::trace::Trace;
use crate::verify::closures::{self, Comparable, Items, Loop};
use crate::verify::{Status, Verdict};
use crate::{Error, Result};

/// Tries a reducer's laws on `values` and on joins of them: that it is associative, that `init` is an
/// identity, and that it commutes if it says so. Floats may differ by rounding.
///
/// A broken law is an [`Error::Wrong`] with the smallest counterexample found. Otherwise it returns
/// warnings, such as that a field never changes.
///
/// ```
/// let larger = upsweep::reducer(|| 0, i32::max);
/// assert!(upsweep::check_laws(&larger, [3, 1, 7]).is_ok());
/// let broken = upsweep::check_laws(&larger, [-3, -1, -7]).unwrap_err();
/// assert!(broken.to_string().starts_with("0 is not an identity: 0 • -"));
/// ```
///
/// To check a loop's body too, use [`Launch::verified`](crate::Launch::verified).
pub fn check_laws<R: Reducer>(reducer: &R, values: impl IntoIterator<Item = R::Value>) -> Result<Vec<String>>
where
    R::Value: PartialEq + Debug + 'static,
{
    let values = Vec::from_iter(values);
    if values.is_empty() {
        return Err(Error::Invalid("there are no values to try the laws on".to_owned()));
    }
    let (length, items) = (values.len() as u64, Items::Values(&values, None));
    let own = Loop { reducer, length, chunk: length.div_ceil(8), items, control: &NEVER_CANCELLED };
    let verdict = closures::verify(&own, None, None);
    match verdict.laws.iter().find(|law| law.fault().is_some()) {
        Some(law) => Err(Error::Wrong(format!("{} {}", law.sentence(), law.advice).trim_end().to_owned())),
        None => Ok(verdict.warnings()),
    }
}

/// Whether a launch's values are verified. It is not exported, which seals it.
pub trait Checks<V> {
    const VERIFIES: bool;

    fn verdict(own: &Loop<V>, result: &V, trace: Option<&Trace>) -> Option<Verdict>;
}

impl<V> Checks<V> for Unverified {
    const VERIFIES: bool = false;

    fn verdict(_: &Loop<V>, _: &V, _: Option<&Trace>) -> Option<Verdict> {
        None
    }
}

impl<V: Comparable> Checks<V> for Verified {
    const VERIFIES: bool = true;

    fn verdict(own: &Loop<V>, result: &V, trace: Option<&Trace>) -> Option<Verdict> {
        Some(closures::verify(own, Some(result), trace))
    }
}

/// The spaces whose body can be run again. It is not exported.
pub trait Repeatable {}

impl Settings<'_> {
    /// The verdict on a launch of `length` units in chunks of `chunk`, if `C` asks for one.
    pub(super) fn verdict<C: Checks<R::Value>, R: Reducer>(
        self,
        (reducer, items): (&R, Items<R::Value>),
        (length, chunk): (u64, u64),
        (result, trace): (&R::Value, Option<&Trace>),
    ) -> Result<Option<Verdict>> {
        let verdict =
            C::verdict(&Loop { reducer, length, chunk, items, control: self.control }, result, trace);
        verdict.map(|verdict| self.control.check().map(|()| verdict)).transpose()
    }
}

/// For a launch with no recording to keep its verdict in.
pub fn refuse_if_wrong(verdict: Option<Verdict>) -> Result<()> {
    verdict
        .filter(|verdict| verdict.status == Status::Wrong)
        .map_or(Ok(()), |wrong| Err(Error::Wrong(wrong.explanation)))
}
