//! What a student hands in: answers and settings, and no score.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::spec::{Changes, newer_version, read_ron};
use crate::{Error, Result, host};

const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 1 << 20;

/// Fields that it does not know are ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandIn {
    version: u32,
    /// The student's.
    #[serde(default)]
    pub name: String,
    /// Its title, and how many steps it had.
    pub lesson: String,
    pub steps: usize,
    pub work: Vec<Attempt>,
}

/// What a student did in one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// From 1.
    pub step: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// Those that differ from the step's, an operator's text among them.
    #[serde(skip_serializing_if = "is_unchanged")]
    pub settings: Changes,
    /// How many were read.
    pub hints: usize,
}

fn is_unchanged(settings: &Changes) -> bool {
    *settings == Changes::default()
}

impl HandIn {
    #[cfg(any(test, feature = "gui"))]
    pub fn new(name: &str, lesson: &crate::Preset, work: Vec<Attempt>) -> Self {
        Self {
            version: VERSION,
            name: name.to_owned(),
            lesson: lesson.title.clone(),
            steps: lesson.steps.len(),
            work,
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let text = host::read_text(path, SIZE_LIMIT)?;
        if text.trim().is_empty() {
            return Err(Error::file(path, "it is empty"));
        }
        let read = newer_version(&text, "hand-in", VERSION).map_or_else(|| read_ron(&text), Err);
        read.map_err(|reason| Error::file(path, reason))
    }

    /// A failure leaves any old file whole.
    #[cfg(any(test, feature = "gui"))]
    pub fn save(&self, path: &Path) -> Result<()> {
        host::require_extension(path, &["handin"], "a hand-in's name must end in .handin")?;
        // An operator's text keeps its lines.
        let style = crate::spec::ron_style().depth_limit(2).compact_arrays(false).escape_strings(false);
        let text = crate::spec::ron_options()
            .to_string_pretty(self, style)
            .map_err(|error| Error::file(path, error))?;
        if text.len() as u64 >= SIZE_LIMIT {
            return Err(Error::file(
                path,
                "a hand-in may take 1 MiB; shorten the values or operators that you typed",
            ));
        }
        host::save(path, |out| writeln!(out, "{text}"))
    }
}
