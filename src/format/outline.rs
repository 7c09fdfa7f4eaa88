//! A recording without its launches: the program, and each loop's totals.

use std::{fmt, ops};

use super::stored::{Clause, Command, Ending, Kind, LoopSite, Site, Totals, Traits};
use crate::spec::Schedule;
use crate::trace::LARGEST;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub title: String,
    /// Only for a program that `upsweep record` ran.
    pub command: Option<Command>,
    /// Nanoseconds from the start to the last that is known.
    pub elapsed: u64,
    pub notes: Vec<String>,
    /// In the order that they were first met.
    pub loops: Vec<Loop>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub site: Site,
    /// None for a loop of the Rust library.
    pub captured: Option<LoopSite>,
    pub totals: Totals,
}

impl Outline {
    pub fn last_until(&mut self, time: u64) {
        self.elapsed = self.elapsed.max(time.min(LARGEST));
    }

    pub fn end(&mut self, ending: Ending) {
        self.last_until(ending.elapsed);
        self.notes = ending.notes;
    }

    pub fn is_profile(&self) -> bool {
        self.command.as_ref().is_some_and(|command| command.is_profile)
    }
}

impl Loop {
    pub fn at(site: Site) -> Self {
        Self { site, captured: None, totals: Totals::default() }
    }

    pub fn unnamed() -> Self {
        let site = Site { name: "a loop whose name was lost".to_owned(), place: None };
        Self { captured: Some(LoopSite::default()), ..Self::at(site) }
    }

    pub fn describe(&mut self, site: LoopSite) {
        let name = site.label.clone().or_else(|| site.function.clone()).unwrap_or_else(|| site.address());
        (self.site, self.captured) = (Site { name, place: site.place.clone() }, Some(site));
    }
}

impl LoopSite {
    pub fn address(&self) -> String {
        format!("{}+{:#x}", self.module, self.offset)
    }
}

impl Totals {
    /// Whatever a file said, the sums stay small enough to add up.
    pub fn add(&mut self, more: &Self) {
        if self.launches == 0 {
            (self.clause, self.iterations, self.chunks) = (more.clause, Some(0), Some(0));
        }
        let sum = |a: u64, b: u64| a.saturating_add(b).min(LARGEST);
        let count = |a: Option<u64>, b: Option<u64>| Some(a?.saturating_add(b?));
        *self = Self {
            launches: sum(self.launches, more.launches),
            time: sum(self.time, more.time),
            mean_busy: sum(self.mean_busy, more.mean_busy),
            most_busy: sum(self.most_busy, more.most_busy),
            claiming: sum(self.claiming, more.claiming),
            iterations: count(self.iterations, more.iterations),
            chunks: count(self.chunks, more.chunks),
            wrong: sum(self.wrong, more.wrong),
            threads: self.threads.max(more.threads).min(u32::MAX.into()),
            clause: self.clause,
            traits: self.traits | more.traits | Traits::VARIED.when(self.clause != more.clause),
        };
    }
}

impl Traits {
    /// Whether it has any of them.
    pub fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::default() }
    }
}

impl ops::BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Static => "static",
            Self::Dynamic => "dynamic",
            Self::Guided => "guided",
            Self::Auto => "auto",
        }
    }
}

impl Clause {
    pub const STATIC: Self = Self { kind: Kind::Static, chunk: None };

    /// OpenMP's nearest to one of the engines' schedules.
    pub fn like(schedule: Schedule, chunk: Option<u64>) -> Self {
        match schedule {
            Schedule::Static => Self::STATIC,
            Schedule::Cyclic => Self { kind: Kind::Static, chunk },
            Schedule::Stealing | Schedule::SharedQueue => Self { kind: Kind::Dynamic, chunk },
            Schedule::Guided => Self { kind: Kind::Guided, chunk },
            Schedule::Rayon => Self { kind: Kind::Auto, chunk },
        }
    }
}

/// `dynamic, 256`.
impl fmt::Display for Clause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chunk = self.chunk.map(|chunk| format!(", {chunk}")).unwrap_or_default();
        out.pad(&format!("{}{chunk}", self.kind.name()))
    }
}
