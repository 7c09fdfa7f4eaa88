//! An algorithm as a few lines of code, each with the recorded events that belong to it.
//!
//! A family writes its listing as text. A line may end in ` ~ ` and tags: `work` is that event in any
//! stage, and `1.work` is that event in the second stage only.

use std::ops::{BitOr, Range};

use super::Family;
use crate::named::{Named, named_enum};
use crate::plan::Plan;
use crate::spec::{Accumulator, Rung, Schedule};

named_enum! {
    /// A language that the code pane shows.
    pub enum Dialect as "dialect" {
        /// What the engine does, in plain steps
        #[default]
        Pseudocode = "Pseudocode",
        /// The same pattern as you would write it with OpenMP
        OpenMp = "OpenMP",
        /// The same pattern as you would write it with Kokkos
        Kokkos = "Kokkos",
        /// The GPU's kernel, less its tuning
        Wgsl = "WGSL",
    }
}

named_enum! {
    /// What a trace can show a worker doing.
    pub enum Doing as "event" {
        /// is starting
        #[default]
        Start = "start",
        /// takes its next piece of work
        Claim = "claim",
        /// steals from another worker
        Steal = "steal",
        /// is working
        Work = "work",
        /// waits at a barrier
        Barrier = "barrier",
        /// waits for its team between rows
        Rendezvous = "rendezvous",
        /// waits for its team at a collective
        Collective = "collective",
        /// acts for its whole team
        Single = "single",
        /// takes scratch memory
        Scratch = "scratch",
        /// looks back
        LookBack = "look-back",
        /// joins values in a tree
        Tree = "tree",
        /// writes its outputs
        Write = "write",
        /// joins the partials
        Join = "join",
        /// waits for the others
        Wait = "wait",
        /// has no team
        Idle = "idle",
        /// has finished
        Done = "done",
    }
}

const MOST_STAGES: usize = u64::BITS as usize / Doing::ALL.len();

/// A set of events, each in one stage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Events(u64);

impl Events {
    pub fn one(stage: usize, doing: Doing) -> Self {
        Self(1 << (stage.min(MOST_STAGES - 1) * Doing::ALL.len() + doing as usize))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Without `other` if it has any of those, and otherwise with them.
    pub fn toggled(self, other: Self) -> Self {
        Self(if self.meets(other) { self.0 & !other.0 } else { self.0 | other.0 })
    }

    fn of_tag(tag: &str) -> Option<Self> {
        let (stages, name) = match tag.split_once('.') {
            Some((stage, name)) => (stage.parse().ok().map(|stage| stage..stage + 1)?, name),
            None => (0..MOST_STAGES, tag),
        };
        let doing = Doing::ALL.iter().find(|doing| doing.name() == name)?;
        stages.map(|stage| Self::one(stage, *doing)).reduce(BitOr::bitor)
    }
}

impl BitOr for Events {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A part of an algorithm that has lines of its own, such as an up-sweep. One that recurs is listed again.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub name: &'static str,
    /// Or the steps of a network, from 0.
    pub passes: Range<usize>,
}

/// What a run's listing depends on.
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub plan: &'a Plan,
    pub on_gpu: bool,
    /// Whether the loop's body is the user's own.
    pub own_code: bool,
    /// A recording of someone's own code may not say.
    pub schedule: Option<Schedule>,
    /// Whether partials are joined in the order of their items.
    pub ordered: bool,
    pub exclusive: bool,
    pub uses_scratch: bool,
    pub second_dispatch: bool,
    pub rung: Rung,
    pub accumulator: Accumulator,
}

pub struct Line {
    pub text: String,
    pub events: Events,
}

pub struct Listing(pub Vec<Line>);

impl Listing {
    /// Absent where the dialect cannot express the run.
    pub fn of(family: &dyn Family, dialect: Dialect, variant: Variant) -> Option<Self> {
        let line = |line: &str| {
            let (text, tags) = line.split_once(" ~ ").unwrap_or((line, ""));
            let events = tags.split_whitespace().filter_map(Events::of_tag).reduce(BitOr::bitor);
            Line { text: text.trim_end().to_owned(), events: events.unwrap_or_default() }
        };
        let text = family.listing(dialect, variant)?;
        Some(Self(text.lines().filter(|line| !line.trim().is_empty()).map(line).collect()))
    }

    pub fn line_of(&self, event: Events) -> Option<usize> {
        self.0.iter().position(|line| line.events.meets(event))
    }

    /// What a breakpoint on `line` stops at. As in any debugger, it slides to the next line with an event.
    pub fn breaks_at(&self, line: usize) -> Events {
        let mut later = self.0.iter().skip(line).map(|line| line.events);
        later.find(|events| !events.is_empty()).unwrap_or_default()
    }
}

/// `lines`, each moved `levels` to the right.
pub fn indented(lines: &str, levels: usize) -> String {
    Vec::from_iter(lines.lines().map(|line| "    ".repeat(levels) + line)).join("\n")
}

/// The two statements that scan one item, in the order that suits the scan.
pub fn scan_step(variant: Variant, take_in: &str, write: &str) -> String {
    if variant.exclusive { format!("{write}\n{take_in}") } else { format!("{take_in}\n{write}") }
}

/// The head of a WGSL entry point, with `tags` on its last line.
pub fn entry_point(name: &str, tags: &str) -> String {
    format!(
        "@compute @workgroup_size(SIZE)
fn {name}(@builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32) {{ ~ {tags}"
    )
}

/// The head of each worker's loop over its chunks.
pub fn claims(variant: Variant) -> &'static str {
    match variant.schedule {
        None | Some(Schedule::Stealing | Schedule::Rayon) => {
            "in each worker: ~ start\n    while chunk = my next chunk, ~ claim\n            or one from the back of another's: ~ steal"
        }
        Some(_) => "in each worker: ~ start\n    while chunk = my next chunk: ~ claim",
    }
}
