//! What the verifier concludes, and how it says so.

use serde::{Deserialize, Serialize};

use super::Finding;
use super::values::Checked;
use crate::op::reference::{Expected, Latitude};
use crate::op::{Number, Value};
use crate::text::significant;

/// A bound above this share of the value is called too wide.
const WIDE_BOUND: f64 = 0.01;

/// How a run compares with the serial reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Equal to the reference.
    Exact,
    /// A float result that differs by no more than rounding, or a grouping that overflows, allows.
    Rounding,
    /// The result or the trace disagrees with the reference.
    Wrong,
    /// The schedule is right, but the values came from the user's own code and have no reference.
    Unchecked,
}

/// Why a result is not the true value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// Floats were rounded, within their bound. This is no fault.
    Rounding,
    /// The true value does not fit the type. This is no fault either.
    Overflow,
    /// The right items were joined in the wrong order.
    OperandOrder,
    /// Some items, or a scan's carry, were left out.
    LostWork,
    /// Some items were counted more than once.
    RepeatedWork,
    /// Accumulators did not start from the identity.
    WrongIdentity,
    /// A value was read before, or after, the write that it needed.
    Race,
}

/// The verifier's conclusion.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The conclusion in a word.
    pub status: Status,
    /// Where a wrong run first went wrong, if that can be told.
    pub first_wrong_index: Option<u64>,
    /// The conclusion in a few sentences.
    pub explanation: String,
    /// What kind of error there is, if there is one and that can be told.
    #[serde(default)]
    pub cause: Option<Cause>,
    /// What the result should be.
    pub reference: Value,
    /// How far a float result is from the reference.
    pub error: Option<f64>,
    /// How far rounding could have taken it.
    pub bound: Option<f64>,
    /// When the trace first went wrong.
    pub(crate) wrong_at: Option<u64>,
    /// The pass and the unit at fault, or else the node of a network.
    #[serde(default)]
    pub(crate) wrong_unit: Option<(usize, u64)>,
    #[serde(default)]
    pub(crate) wrong_node: Option<usize>,
    /// The error as a share of the reference, or of a scan's largest output.
    #[serde(default)]
    pub(crate) lost: Option<f64>,
}

impl Verdict {
    /// Whether overflow, or a value that WGSL leaves undefined, excuses a result that is not near.
    pub(crate) fn is_excused(&self) -> bool {
        self.status == Status::Rounding && self.error.is_none()
    }

    pub(crate) fn headline(&self) -> &'static str {
        match self.status {
            _ if self.is_excused() => "Out of the type's range",
            Status::Exact if self.cause == Some(Cause::Overflow) => "Right, but it overflowed",
            Status::Exact => "Exactly right",
            Status::Rounding => "Correct within rounding",
            Status::Wrong => match self.cause {
                Some(Cause::OperandOrder) => "Wrong: operand order",
                Some(Cause::LostWork) => "Wrong: lost work",
                Some(Cause::RepeatedWork) => "Wrong: repeated work",
                Some(Cause::WrongIdentity) => "Wrong: bad identity",
                Some(Cause::Race) => "Wrong: a race",
                Some(Cause::Rounding | Cause::Overflow) | None => "Wrong",
            },
            Status::Unchecked => "Schedule verified",
        }
    }

    fn new(status: Status, explanation: String) -> Self {
        let reference = Value::default();
        Self {
            status,
            first_wrong_index: None,
            explanation,
            reference,
            error: None,
            bound: None,
            cause: None,
            wrong_at: None,
            wrong_unit: None,
            wrong_node: None,
            lost: None,
        }
    }

    fn wrong(finding: Finding) -> Self {
        Self {
            first_wrong_index: finding.index,
            cause: finding.cause,
            wrong_at: finding.time,
            wrong_unit: finding.unit,
            wrong_node: finding.node,
            ..Self::new(Status::Wrong, finding.sentence)
        }
    }

    pub(super) fn of_schedule(finding: Option<Finding>) -> Self {
        let sound = "Every recorded index ran exactly once, and every steal was possible. The values \
                     came from your own code, so there is no reference to compare them with.";
        finding.map_or_else(|| Self::new(Status::Unchecked, sound.to_owned()), Self::wrong)
    }

    pub(super) fn of_run(checked: Checked, misscheduled: Option<Finding>, traced: bool) -> Self {
        let floats = checked.result.iter().filter_map(|(got, expected)| FloatCheck::new(*got, *expected));
        let worst = floats.max_by(|a, b| a.severity().total_cmp(&b.severity()));
        let reference =
            Value::new(checked.form, checked.result.iter().map(|(_, expected)| expected.number()));

        let first_wrong_output = checked.in_output.as_ref().and_then(|finding| finding.index);
        let mut verdict = match misscheduled.or(checked.in_trace).or(checked.in_output).or(checked.in_result)
        {
            Some(finding) => Self::wrong(Finding { index: first_wrong_output.or(finding.index), ..finding }),
            None => {
                let mut sentences = vec![match &worst {
                    Some(worst) if checked.rounded => worst.describe(),
                    _ => "It equals the reference.".to_owned(),
                }];
                sentences.extend(worst.iter().flat_map(|worst| worst.caveats(checked.rounded)));
                if checked.wrapped {
                    sentences.push("The true value does not fit the type, so it wrapped.".to_owned());
                }
                let trace = if traced { "The trace agrees too." } else { "There was no trace to check." };
                sentences.push(trace.to_owned());
                let left_range =
                    checked.rounded && worst.as_ref().is_some_and(|worst| !worst.error.is_finite());
                let cause = (checked.wrapped || left_range)
                    .then_some(Cause::Overflow)
                    .or(checked.rounded.then_some(Cause::Rounding));
                Self {
                    cause,
                    ..Self::new(
                        if checked.rounded { Status::Rounding } else { Status::Exact },
                        sentences.join(" "),
                    )
                }
            }
        };
        let finite = worst.filter(|worst| worst.error.is_finite());
        (verdict.error, verdict.bound) = finite.map(|worst| (worst.error, worst.bound)).unzip();
        Self { reference, ..verdict }
    }
}

/// One float of the result beside its reference.
struct FloatCheck {
    reference: f64,
    error: f64,
    bound: f64,
    latitude: Latitude,
}

impl FloatCheck {
    fn new(got: Number, expected: Expected) -> Option<Self> {
        let Expected::Near { high, bound, latitude, .. } = expected else { return None };
        Some(Self { reference: high, error: expected.error(got), bound, latitude })
    }

    /// The relative error, with anything that is not finite ranked highest.
    fn severity(&self) -> f64 {
        if self.error == 0.0 { 0.0 } else { (self.error / self.reference).abs() }
    }

    fn describe(&self) -> String {
        if !self.error.is_finite() {
            return "The result or the reference is not a finite number.".to_owned();
        }
        if self.error == 0.0 {
            return "The total is exact, and every output is within its rounding bound.".to_owned();
        }
        let share = match self.severity() {
            share if share.is_finite() && share >= 0.001 => {
                format!(" ({}% off)", significant(100.0 * share, 2))
            }
            _ => String::new(),
        };
        let (error, bound) = (significant(self.error, 2), significant(self.bound, 2));
        format!("The error of {error}{share} is within the rounding bound of {bound}.")
    }

    fn caveats(&self, rounded: bool) -> impl Iterator<Item = String> {
        let latitude = match self.latitude {
            Latitude::OutsideWgsl => {
                Some("The data is not all finite, so the result is outside what WGSL defines.")
            }
            Latitude::MayOverflow => Some("These values can overflow, depending on how they are grouped."),
            Latitude::None => None,
        };
        let is_wide = rounded && self.error.is_finite() && self.bound > WIDE_BOUND * self.reference.abs();
        is_wide
            .then_some("That bound is too wide to mean much.")
            .into_iter()
            .chain(latitude)
            .map(str::to_owned)
    }
}
