//! What the verifier concludes, and how it says so.

use serde::{Deserialize, Serialize};

use super::finding::{Finding, WrongOutput};
use super::laws::{LawCheck, Outcome};
use super::tally::ACCURATE;
use crate::op::Value;

/// An error of this share of the largest value is more than a few digits.
const RUINED: f64 = 0.01;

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
    /// Nothing wrong was found, but the checks could not have found it. The explanation says what
    /// would decide it.
    Inconclusive,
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
    /// A value was too small for the type. This is no fault.
    Underflow,
    /// The user's join gives another answer for another grouping.
    NotAssociative,
}

/// How far a verdict can be trusted, which decides its colour and its icon.
#[cfg(feature = "gui")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    /// Checked, and accurate.
    Good,
    /// No fault was found, but the answer is off or in doubt.
    Caution,
    Bad,
    /// There is no reference.
    Neutral,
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
    /// A sentence with the values on which the user's own operator breaks a law, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<String>,
    /// Empty for a built-in operator.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) laws: Vec<LawCheck>,
    /// For the user's own operator in a wrong run, if that can be told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) schedule_is_right: Option<bool>,
    /// When the trace first went wrong.
    pub(crate) wrong_at: Option<u64>,
    /// The pass and the unit at fault, or else the node of a network.
    #[serde(default)]
    pub(crate) wrong_unit: Option<(usize, u64)>,
    #[serde(default)]
    pub(crate) wrong_node: Option<usize>,
    /// The member of a team at fault, if that is not its leader.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) wrong_lane: Option<usize>,
    /// The error as a share of the reference, or of a scan's largest output.
    #[serde(default)]
    pub(crate) lost: Option<f64>,
    /// A recording keeps no outputs, and so has none.
    #[serde(skip)]
    pub(crate) wrong_output: Option<WrongOutput>,
}

impl Verdict {
    /// False if the error is above 0.1% of the reference, or of a scan's largest output, whatever the
    /// cause.
    pub fn is_accurate(&self) -> bool {
        // The first release recorded only the result's error, and none that was not finite.
        match (self.lost, self.error) {
            (Some(lost), _) => lost <= ACCURATE,
            (None, Some(_)) => !self.result_is_off(),
            (None, None) => matches!(self.status, Status::Exact | Status::Unchecked),
        }
    }

    /// A scan's total can be, beside outputs so much larger that the scan is still accurate.
    fn result_is_off(&self) -> bool {
        let sizes = self.reference.numbers().iter().map(|number| number.to_f64().abs());
        self.error.is_some_and(|error| error > ACCURATE * sizes.fold(0.0, f64::max))
    }

    #[cfg(feature = "gui")]
    pub(crate) fn tone(&self) -> Tone {
        match self.status {
            Status::Wrong => Tone::Bad,
            Status::Unchecked => Tone::Neutral,
            Status::Exact | Status::Rounding
                if self.is_accurate()
                    && !self.result_is_off()
                    && self.cause != Some(Cause::Overflow)
                    && self.warnings().is_empty() =>
            {
                Tone::Good
            }
            Status::Exact | Status::Rounding | Status::Inconclusive => Tone::Caution,
        }
    }

    pub(crate) fn headline(&self) -> &'static str {
        match self.status {
            Status::Exact | Status::Rounding if self.is_accurate() && !self.warnings().is_empty() => {
                "Passed, with a warning"
            }
            Status::Exact if self.cause == Some(Cause::Overflow) => "Right, but it overflowed",
            Status::Exact => "Exactly right",
            Status::Rounding | Status::Inconclusive if !self.is_accurate() => match self.cause {
                Some(Cause::Overflow) if self.status == Status::Inconclusive => {
                    "Inconclusive: the run overflowed"
                }
                Some(Cause::Overflow) => "The run overflowed",
                Some(Cause::Underflow) => "The run underflowed",
                Some(_) if self.lost.is_some_and(|lost| lost < RUINED) => "Rounding cost some digits",
                Some(_) => "Rounding lost the answer",
                // A recorded program has no values, so nothing is known of their accuracy.
                None if self.lost.or(self.error).is_none() => "Inconclusive",
                None => "Inconclusive, and not accurate",
            },
            Status::Rounding if self.result_is_off() => "Rounding lost the total",
            Status::Rounding => "Correct within rounding",
            Status::Inconclusive => "Inconclusive",
            Status::Wrong if self.counterexample.is_some() => "The operator is at fault",
            Status::Wrong => match self.cause {
                Some(Cause::OperandOrder) => "Wrong: operand order",
                Some(Cause::LostWork) => "Wrong: lost work",
                Some(Cause::RepeatedWork) => "Wrong: repeated work",
                Some(Cause::WrongIdentity) => "Wrong: bad identity",
                Some(Cause::Race) => "Wrong: a race",
                Some(Cause::Rounding | Cause::Overflow | Cause::Underflow | Cause::NotAssociative) | None => {
                    "Wrong"
                }
            },
            Status::Unchecked => "Schedule verified",
        }
    }

    pub(crate) fn new(status: Status, explanation: String) -> Self {
        let reference = Value::default();
        Self {
            status,
            first_wrong_index: None,
            explanation,
            reference,
            error: None,
            bound: None,
            cause: None,
            counterexample: None,
            laws: Vec::new(),
            schedule_is_right: None,
            wrong_at: None,
            wrong_unit: None,
            wrong_node: None,
            lost: None,
            wrong_output: None,
            wrong_lane: None,
        }
    }

    pub(super) fn wrong(finding: Finding) -> Self {
        Self {
            first_wrong_index: finding.index,
            cause: finding.cause,
            wrong_at: finding.time,
            wrong_unit: finding.unit,
            wrong_node: finding.node,
            wrong_lane: finding.lane,
            ..Self::new(Status::Wrong, finding.sentence)
        }
    }

    /// A sentence for each thing about the user's operator that did no harm here, and may elsewhere.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let warnings = self.laws.iter().filter(|law| law.outcome == Outcome::Warning);
        warnings.map(|law| format!("{} {}", law.sentence(), law.advice).trim_end().to_owned()).collect()
    }

    pub(super) fn with_laws(self, laws: Vec<LawCheck>) -> Self {
        Self { laws, ..self }
    }

    /// `parting` is where the run first differs from one loop. `misscheduled` is absent without a trace.
    pub(super) fn of_broken_law(
        laws: Vec<LawCheck>,
        parting: Option<Finding>,
        misscheduled: Option<Option<Finding>>,
    ) -> Self {
        let law = laws.iter().find(|law| law.fault().is_some()).cloned().unwrap_or_default();
        let on_schedule = match &misscheduled {
            Some(Some(finding)) => format!("The schedule is wrong too. {}", finding.sentence),
            Some(None) => "Every item was handed out once.".to_owned(),
            None => String::new(),
        };
        let on_parting = match &parting {
            Some(finding) => format!("Here the run parted from the serial order: {}", finding.sentence),
            None => "A plain loop with this operator gives the same as this run did.".to_owned(),
        };
        let sentences = [law.sentence(), law.advice.clone(), on_schedule, on_parting];
        Self {
            explanation: Vec::from_iter(sentences.into_iter().filter(|own| !own.is_empty())).join(" "),
            cause: law.cause,
            counterexample: Some(law.sentence()),
            schedule_is_right: misscheduled.map(|finding| finding.is_none()),
            laws,
            ..Self::wrong(parting.unwrap_or_default())
        }
    }

    pub(super) fn of_schedule(finding: Option<Finding>) -> Self {
        let sound = "Every recorded index ran exactly once, and every steal was possible. The values \
                     came from your own code, so there is no reference to compare them with.";
        finding.map_or_else(|| Self::new(Status::Unchecked, sound.to_owned()), Self::wrong)
    }
}
