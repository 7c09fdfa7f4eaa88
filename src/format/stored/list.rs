//! What version 2 of recordings puts around its launches' reports.

use serde::{Deserialize, Serialize};

use super::{Clause, Command, Ending};
use crate::verify::Status;

/// The first block.
#[derive(Serialize, Deserialize)]
pub struct Program {
    pub title: String,
    /// Only for a program that `upsweep record` ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<Command>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

/// What the launches of one loop have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub name: String,
    pub place: Option<SourceLine>,
}

/// What a launch's block holds before its report. Times are in nanoseconds.
#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub site: Site,
    /// From the start of the recording.
    pub start: u64,
    pub duration: u64,
    pub status: Status,
    /// The mean and the largest of the workers' busy times, or zeros where they are not known.
    pub mean_busy: u64,
    pub most_busy: u64,
    #[serde(default)]
    pub division: Division,
}

/// How a launch was shared out, as far as that is known.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Division {
    pub clause: Option<Clause>,
    pub threads: u64,
    pub iterations: Option<u64>,
    pub chunks: Option<u64>,
}

/// The headings of the launches that follow it, as columns, so that a reader can step over them all.
#[derive(Default, Serialize, Deserialize)]
pub struct List {
    pub sites: Vec<Site>,
    /// From the start of each launch's block to the start of the next launch or list.
    pub bytes: Vec<u64>,
    /// Positions in `sites`.
    pub site: Vec<u64>,
    pub start: Vec<u64>,
    pub duration: Vec<u64>,
    pub status: Vec<Status>,
    pub mean_busy: Vec<u64>,
    pub most_busy: Vec<u64>,
    /// What these launches add up to, for each of `sites`.
    #[serde(default)]
    pub totals: Vec<super::Totals>,
}

/// The last block. A recording without one was cut short.
#[derive(Serialize, Deserialize)]
pub struct End {
    pub launches: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
}
