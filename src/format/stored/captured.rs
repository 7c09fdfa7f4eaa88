//! What `upsweep record` stores. Times are in nanoseconds.
//!
//! A program can make millions of launches, so [`Head`] and [`Team`] are in postcard's encoding, which
//! has no field names. Neither they nor the types within them can gain a field.

use serde::{Deserialize, Serialize};

use super::SourceLine;

/// How a program was run. It is shown, and never run without being asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub words: Vec<String>,
    pub folder: String,
    /// From `--threads`.
    pub threads: Option<u64>,
    /// Whether it ran on many threads, each timed by its own CPU clock.
    pub is_profile: bool,
    pub cores: u64,
    pub rank: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ending {
    pub elapsed: u64,
    /// How the program ended if it failed, and what could not be recorded.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Static,
    Dynamic,
    Guided,
    Auto,
}

/// What is inside `schedule(…)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Clause {
    pub kind: Kind,
    pub chunk: Option<u64>,
}

/// What was true of a launch, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits(pub u32);

#[cfg_attr(not(capture), allow(dead_code, reason = "only recording sets some"))]
impl Traits {
    pub const LLVM: Self = Self(1);
    /// Only each thread's span could be seen.
    pub const HIDDEN: Self = Self(1 << 1);
    pub const TUNABLE: Self = Self(1 << 2);
    pub const MONOTONIC: Self = Self(1 << 3);
    pub const ORDERED: Self = Self(1 << 4);
    /// `schedule(runtime)`.
    pub const RUNTIME: Self = Self(1 << 5);
    /// It ran under another schedule than its own.
    pub const OVERRIDDEN: Self = Self(1 << 6);
    /// Its threads went on to other work without waiting.
    pub const NOWAIT: Self = Self(1 << 7);
    pub const TASKS: Self = Self(1 << 8);
    pub const SECTIONS: Self = Self(1 << 9);
    /// It started regions of its own, which were passed through.
    pub const NESTED: Self = Self(1 << 10);
    pub const SCAN: Self = Self(1 << 11);
    /// It was cancelled, or the program ended in it.
    pub const UNFINISHED: Self = Self(1 << 12);
    /// In totals: its launches had different clauses.
    pub const VARIED: Self = Self(1 << 13);
    /// In totals: some of its launches are counted but not listed.
    pub const THINNED: Self = Self(1 << 14);
}

/// Some launches of one loop, added up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub launches: u64,
    pub time: u64,
    /// Of each launch's mean and largest busy time, and of its mean time spent getting chunks.
    pub mean_busy: u64,
    pub most_busy: u64,
    pub claiming: u64,
    pub iterations: Option<u64>,
    pub chunks: Option<u64>,
    /// Launches in which an iteration was lost or repeated.
    pub wrong: u64,
    /// The largest team.
    pub threads: u64,
    /// The first launch's.
    pub clause: Option<Clause>,
    /// Those that any launch had.
    pub traits: Traits,
}

/// The lines around a loop, as they were when it was recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub first_line: u32,
    pub lines: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoopSite {
    pub function: Option<String>,
    /// Kokkos's.
    pub label: Option<String>,
    pub place: Option<SourceLine>,
    /// The file name of the program or library, and where in it the loop is.
    pub module: String,
    pub offset: u64,
    /// Such as `libgomp`.
    pub runtime: String,
    pub source: Option<Excerpt>,
}

#[derive(Serialize, Deserialize)]
pub struct NumberedSite {
    pub number: u32,
    pub site: LoopSite,
}

/// Up to 65,536 launches.
#[derive(Default, Serialize, Deserialize)]
pub struct Pack {
    /// How long the program had run.
    pub elapsed: u64,
    /// By site, with the launches that are not listed.
    pub totals: Vec<(u32, Totals)>,
    /// For each, a [`Head`] and then a [`Team`] as a byte string.
    #[serde(with = "serde_bytes")]
    pub launches: Vec<u8>,
}

/// Whether every iteration was handed out exactly once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Check {
    #[default]
    Impossible,
    Passed,
    Failed,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Head {
    pub site: u32,
    pub start: u64,
    /// Without any time that it shares with a `nowait` loop before it.
    pub duration: u64,
    pub check: Check,
    pub mean_busy: u64,
    pub most_busy: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Team {
    pub traits: Traits,
    pub clause: Option<Clause>,
    pub iterations: Option<u64>,
    pub duration: u64,
    /// By thread number.
    pub shares: Vec<Share>,
    /// The first thread's, then the second's, and so on.
    pub pieces: Vec<Piece>,
}

/// One thread's part in a launch.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Share {
    /// From the start of the launch.
    pub start: u64,
    pub time: u64,
    /// At the barrier that follows.
    pub waited: u64,
    pub pieces: u32,
    /// Whether it ran every `threads`-th chunk of a static loop, which have no times of their own.
    pub is_dealt: bool,
}

/// One chunk, or several that a thread ran in turn.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Piece {
    /// Since the end of the thread's last piece, or the start of its share.
    pub gap: u64,
    pub time: u64,
    pub first: u64,
    pub iterations: u64,
    /// How many iterations between its first and its last were other threads'.
    pub skipped: u64,
    pub chunks: u64,
}
