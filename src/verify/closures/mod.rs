//! Judges a launch of the user's own Rust: its reducer by the laws, and its result by a serial run.

mod starts;
mod subject;
mod written;

use std::fmt::Debug;
use std::ops::Range;

use subject::Compiled;

use super::laws::{self, Effort, LawCheck, Outcome, Subject, first_parting};
use super::{Cause, Finding, Status, Verdict, schedule};
use crate::Control;
use crate::op::Reducer;
use crate::text::{significant, span};
use crate::trace::Trace;

/// A value that can be verified. Its floats are read from its `Debug` text, so that it needs no trait of ours.
pub trait Comparable: Clone + Send + Sync + PartialEq + Debug + 'static {}

impl<V: Clone + Send + Sync + PartialEq + Debug + 'static> Comparable for V {}

/// A reducer and its items.
pub struct Loop<'a, V> {
    pub reducer: &'a dyn Reducer<Value = V>,
    pub length: u64,
    pub chunk: u64,
    pub items: Items<'a, V>,
    pub control: &'a Control,
}

pub enum Items<'a, V> {
    /// It adds some of them to a value.
    Body(&'a dyn Fn(Range<u64>, &mut V)),
    /// With the means to make them again from another start, if they are a body's.
    Values(&'a [V], Option<Remake<'a, V>>),
}

pub type Remake<'a, V> = &'a dyn Fn(&V) -> Option<Vec<V>>;

/// Without a `result`, only the laws are tried.
pub fn verify<V: Comparable>(own: &Loop<V>, result: Option<&V>, trace: Option<&Trace>) -> Verdict {
    let subject = Compiled::new(own, None);
    let total = if own.length == 0 { subject.identity() } else { subject.fold(None, 0..own.length, &[]) };
    let (serial, all) = (subject.finish(&total), std::slice::from_ref(&(0..own.length)).to_vec());
    let differing = result.and_then(|result| subject.differing([result, &serial], &all));
    let is_broken = |laws: &[LawCheck]| laws.iter().any(|law| law.outcome == Outcome::Broken);
    let mut laws = laws::check(&subject, &subject, Effort::Sampled);
    if !is_broken(&laws) && (differing.is_some() || result.is_none()) {
        laws = laws::check(&subject, &subject, Effort::Thorough);
    }
    // A body that starts from a wrong identity may never leave it, and then no partial shows the items.
    if !is_broken(&laws) && total == subject.identity() {
        let lifted = starts::check_from_true_identity(own).filter(|laws| is_broken(laws));
        laws = lifted.unwrap_or(laws);
    }
    let misscheduled = trace.map(schedule::check);
    let both = || {
        let [got, wanted] = [result.unwrap_or(&serial), &serial].map(|value| subject.brief(value));
        format!("The result is {got}, where one loop gives {wanted}.")
    };
    let verdict = if is_broken(&laws) {
        let parting = differing.map(|_| parting(&subject, both(), trace));
        Verdict::of_broken_law(laws, parting, misscheduled)
    } else if let Some(finding) = misscheduled.flatten() {
        Verdict { schedule_is_right: Some(false), ..Verdict::wrong(finding) }.with_laws(laws)
    } else {
        let gap = result.map_or(Some(0.0), |result| subject.gap(result, &serial));
        lawful(result.is_none_or(|result| *result == serial), differing.is_some(), gap, both())
            .with_laws(laws)
    };
    Verdict { reference: own.reducer.describe(&serial).finished(), ..verdict }
}

fn parting<V: Comparable>(subject: &Compiled<V>, sentence: String, trace: Option<&Trace>) -> Finding {
    let Some(units) = first_parting(subject, subject.chunk()) else { return Finding::new(sentence) };
    let Some((trace, pass)) = trace
        .and_then(|trace| Some((trace, trace.joined_pass()?)))
        .filter(|(trace, pass)| trace.passes.len() == 1 && pass.space.count == subject.length())
    else {
        let sentence =
            format!("{sentence} Joined in order, the partial of {} is the first to differ.", span(&units));
        return Finding { index: Some(units.start), ..Finding::new(sentence) };
    };
    let sentence = format!("{sentence} Joined in order, {} is the first to differ.", pass.label(&units));
    let finding = Finding::new(sentence).in_unit(trace, trace.joined_pass, units.start);
    Finding { index: Some(pass.space.first_item(units.start)), ..finding }
}

/// `gap` is the share by which the floats differ, unless something else does.
fn lawful(is_equal: bool, is_beyond_rounding: bool, gap: Option<f64>, both: String) -> Verdict {
    const KEPT: &str = "The reducer kept its laws in every trial.";
    match gap {
        _ if is_equal || gap == Some(0.0) => {
            Verdict::new(Status::Exact, format!("It equals one loop's result. {KEPT}"))
        }
        Some(gap) => {
            let share = significant(100.0 * gap, 2);
            let (status, cause, reading) = match is_beyond_rounding {
                true => (Status::Inconclusive, None, "That is more than rounding usually does"),
                false => {
                    (Status::Rounding, Some(Cause::Rounding), "Both are rounded, so either may be the nearer")
                }
            };
            let sentences = format!("It is {share}% from one loop's result. {reading}. {KEPT}");
            Verdict { cause, lost: Some(gap), ..Verdict::new(status, sentences) }
        }
        None => Verdict::new(
            Status::Wrong,
            format!("{both} {KEPT} So the body may not give the same each time, or on each thread."),
        ),
    }
}
