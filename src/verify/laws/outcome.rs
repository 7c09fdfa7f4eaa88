//! What was found of each law, in the words and values that are shown.

use serde::{Deserialize, Serialize};

use crate::verify::verdict::Cause;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    #[default]
    Holds,
    Broken,
    /// It did no harm on this data.
    Warning,
    /// It was not claimed, or could not be tried.
    Aside,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LawCheck {
    pub outcome: Outcome,
    /// What breaking it causes.
    pub cause: Option<Cause>,
    /// Such as "Not associative".
    pub title: String,
    /// The counterexample, or the count of trials.
    pub detail: String,
    /// Sentences on what to change, if that can be told.
    pub advice: String,
    /// The name of an example that does it right.
    pub example: Option<String>,
    /// The counterexample's two sides.
    pub groupings: Vec<Grouping>,
}

/// One to three values, and what comes of joining them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grouping<V = String> {
    pub leaves: Vec<V>,
    /// Of three, the join that is made first.
    pub inner: Option<V>,
    /// Whether that is of the first two.
    pub leans_left: bool,
    pub result: V,
}

impl LawCheck {
    /// Absent unless it is broken.
    pub fn fault(&self) -> Option<Cause> {
        self.cause.filter(|_| self.outcome == Outcome::Broken)
    }

    pub fn sentence(&self) -> String {
        format!("{}: {}.", self.title, self.detail)
    }
}
