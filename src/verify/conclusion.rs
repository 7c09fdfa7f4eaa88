//! From what the checks found to a verdict and its sentences.

use super::tally::{ACCURATE, Tally};
use super::values::Checked;
use super::{Answers, Cause, Evidence, Finding, Status, Verdict};
use crate::op::reference::{Expected, Fit, Near};
use crate::op::{Number, Value};
use crate::text::significant;

const OUTSIDE_WGSL: &str = "A value that is not finite is outside what WGSL defines.";
const UNTRACED: &str =
    "With no trace that is inconclusive, since a fault could hide in it. Record the run to decide.";
const NO_STEPS: &str = "That bound is so wide that a fault could hide in it. A wider type, or shorter segments or rows, would decide.";

/// A smaller loss is too near the tolerance with which a plain loop is called the same.
const PLAINLY_LOST: f64 = 0.05;

pub fn of_run(mut checked: Checked, misscheduled: Option<Finding>, evidence: &Evidence) -> Verdict {
    // A result of many totals is judged as the outputs that it repeats.
    let has_total = evidence.segments.is_none_or(|segments| segments.answers() != Answers::Totals);
    let floats = checked
        .result
        .iter()
        .filter(|_| has_total)
        .filter_map(|(got, expected)| FloatCheck::new(*got, *expected));
    let worst = floats.max_by(|a, b| a.severity().total_cmp(&b.severity()));
    let wrong_output = checked.in_output.as_ref().and_then(|finding| finding.output.clone());
    let verdict = match misscheduled
        .map(|finding| located(finding, &checked))
        .or_else(|| first_finding(&mut checked))
    {
        Some(finding) => Verdict::wrong(finding),
        None => passed(&checked, worst.as_ref(), evidence),
    };
    let finite = worst.filter(|worst| worst.error.is_finite());
    let (error, bound) = finite.map(|worst| (worst.error, worst.near.bound)).unzip();
    let reference = Value::new(checked.form, checked.result.iter().map(|(_, expected)| expected.number()));
    Verdict { reference, error, bound, wrong_output, lost: Some(checked.lost().0), ..verdict }
}

/// A scan went wrong where its outputs did.
fn located(finding: Finding, checked: &Checked) -> Finding {
    Finding { index: checked.in_output.as_ref().and_then(|output| output.index).or(finding.index), ..finding }
}

/// The trace shows a fault at its source, unless an output shows sooner that a carry was lost.
fn first_finding(checked: &mut Checked) -> Option<Finding> {
    let tells_more = |in_trace: &Finding| {
        let sooner =
            |output: &Finding| output.cause == Some(Cause::LostWork) && output.index <= in_trace.index;
        in_trace.cause.is_none() && checked.in_output.as_ref().is_some_and(sooner)
    };
    let in_trace = checked.in_trace.take().filter(|finding| !tells_more(finding));
    in_trace
        .map(|finding| located(finding, checked))
        .or(checked.in_output.take())
        .or(checked.in_result.take())
}

/// For a run in which nothing wrong was found.
fn passed(checked: &Checked, worst: Option<&FloatCheck>, evidence: &Evidence) -> Verdict {
    let traced = evidence.trace.is_some();
    let on_trace = evidence.on_trace();
    if checked.is_exact() {
        let is_swamped = worst.is_some_and(|worst| !worst.near.high.is_finite());
        let sentences = [
            Some("It equals the reference."),
            checked.wrapped.then_some("The true value does not fit the type, so it wrapped."),
            (is_swamped && !traced)
                .then_some("That is not a finite number, so it says little of the other items."),
            (is_swamped && evidence.on_gpu).then_some(OUTSIDE_WGSL),
            Some(on_trace),
        ];
        let verdict = Verdict::new(Status::Exact, Vec::from_iter(sentences.into_iter().flatten()).join(" "));
        return Verdict { cause: checked.wrapped.then_some(Cause::Overflow), ..verdict };
    }
    let ((lost, excuse), is_accurate) = (checked.lost(), checked.is_accurate());
    let is_doubtful = checked.tallies.iter().any(Tally::is_doubtful);
    let is_inconclusive =
        is_doubtful && (!traced || checked.unexplained.is_some() || evidence.segments.is_some());
    let element = evidence.operation.element;
    let mut sentences = what_is_off(checked, worst, evidence);
    let like_a_plain_loop = !traced && lost > PLAINLY_LOST && checked.like_a_plain_loop;
    sentences.extend(like_a_plain_loop.then(|| format!("A plain loop in {element} does the same.")));
    if evidence.on_gpu && excuse == Some(Cause::Overflow) {
        sentences.push(OUTSIDE_WGSL.to_owned());
    }
    sentences.push(match &checked.unexplained {
        Some(place) if is_inconclusive => format!(
            "The trace cannot show whether a fault did that, since it has no steps inside {place}. Smaller chunks would decide."
        ),
        _ if is_inconclusive && evidence.segments.is_some() => NO_STEPS.to_owned(),
        _ if is_inconclusive => UNTRACED.to_owned(),
        _ if is_doubtful && is_accurate => "That bound is too wide to rely on, but each recorded value agrees too.".to_owned(),
        _ if is_doubtful => "Each recorded step agrees with its operands.".to_owned(),
        _ => on_trace.to_owned(),
    });
    let cause = match excuse {
        // Only overflow makes what is not finite.
        Some(Cause::Overflow) => excuse,
        _ if is_inconclusive && !like_a_plain_loop => None,
        _ if is_accurate => Some(Cause::Rounding),
        _ => excuse,
    };
    let status = if is_inconclusive { Status::Inconclusive } else { Status::Rounding };
    Verdict { cause, ..Verdict::new(status, sentences.join(" ")) }
}

/// For an answer that differs from the reference.
fn what_is_off(checked: &Checked, worst: Option<&FloatCheck>, evidence: &Evidence) -> Vec<String> {
    let ((lost, excuse), is_accurate) = (checked.lost(), checked.is_accurate());
    let element = evidence.operation.element;
    let has_non_finite = || (0..evidence.input.len()).any(|at| !evidence.input.get(at).to_f64().is_finite());
    let mut sentences = vec![match (worst, excuse) {
        (Some(worst), _) if worst.near.fit == Fit::TooLarge => {
            format!("The true value is too large for {element}.")
        }
        (Some(worst), Some(Cause::Underflow)) if worst.near.fit == Fit::TooSmall && !is_accurate => {
            format!("The true value is too small for {element}.")
        }
        (_, Some(Cause::Overflow)) if has_non_finite() => {
            "Some items are not finite, and what comes of them depends on the grouping.".to_owned()
        }
        (_, Some(Cause::Overflow)) => format!("A value on the way was too large for {element}."),
        (_, Some(Cause::Underflow)) if !is_accurate => {
            format!("A value on the way was too small for {element}.")
        }
        _ if evidence.output.is_some() && !is_accurate => {
            format!(
                "Outputs are off by up to {} of the largest, which is within their rounding bound.",
                percent(lost)
            )
        }
        _ if evidence.segments.is_some() => "Every output is within its rounding bound.".to_owned(),
        _ => worst.map(FloatCheck::describe).unwrap_or_default(),
    }];
    if let Some(worst) =
        worst.filter(|worst| is_accurate && worst.severity() > ACCURATE && evidence.output.is_some())
    {
        let total = significant(worst.near.high, 6);
        sentences.push(format!("The total should be {total}, but no output is off by 0.1% of the largest."));
    }
    sentences
}

fn percent(share: f64) -> String {
    format!("{}%", significant(100.0 * share, 2))
}

/// One float of the result beside its reference.
struct FloatCheck {
    near: Near,
    error: f64,
}

impl FloatCheck {
    fn new(got: Number, expected: Expected) -> Option<Self> {
        let Expected::Near(near) = expected else { return None };
        Some(Self { near, error: expected.error(got) })
    }

    /// The relative error, with anything that is not finite ranked highest.
    fn severity(&self) -> f64 {
        if self.error == 0.0 { 0.0 } else { (self.error / self.near.high).abs() }
    }

    fn describe(&self) -> String {
        if self.error > self.near.bound && self.near.fit == Fit::Inside {
            return format!(
                "A value on the way underflowed, which left an error of {}.",
                significant(self.error, 2)
            );
        }
        if self.error == 0.0 || self.near.fit == Fit::TooSmall {
            let total = if self.error == 0.0 {
                "The total is exact"
            } else {
                "A number too small for the type was lost"
            };
            return format!("{total}, and the rest is within its rounding bound.");
        }
        let share = match self.severity() {
            share if share.is_finite() && share >= 0.001 => format!(" ({} off)", percent(share)),
            _ => String::new(),
        };
        let (error, bound) = (significant(self.error, 2), significant(self.near.bound, 2));
        format!("The error of {error}{share} is within the rounding bound of {bound}.")
    }
}
