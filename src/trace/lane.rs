//! What one worker did during one pass.

use std::ops::Range;

use super::column::{Integers, Values, partition_point};
use crate::op::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Worker,
    Member {
        team: u32,
        rank: u32,
    },
    /// A pool thread that no team had a place for.
    Idle,
    /// Workgroups that did not overlap. It is not a hardware unit.
    Slot,
    /// Workgroups that did not overlap on one compute unit.
    Unit {
        unit: u32,
        slot: u32,
    },
}

impl Role {
    pub fn is_on_gpu(self) -> bool {
        matches!(self, Self::Slot | Self::Unit { .. })
    }

    /// Whether its spans count as running their units. Teammates repeat their leader's.
    pub fn leads(self) -> bool {
        !matches!(self, Self::Member { rank: 1.., .. })
    }
}

/// One chunk, league rank, tile or workgroup. Times are nanoseconds from the start of the run.
#[derive(Clone, Debug, Default)]
pub struct Span {
    pub time: Range<u64>,
    pub units: Range<u64>,
    /// The lane that it was stolen from.
    pub stolen_from: Option<usize>,
    /// The join of its own items.
    pub partial: Value,
    /// What the pass's [`Running`](super::Running) names, once the span had ended.
    pub running: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A barrier that the body asked for.
    Barrier,
    /// The barrier between league ranks, or the wait for the leader's claim.
    Rendezvous,
    Broadcast,
    Reduce,
    Scan,
    Single,
    Scratch {
        level: u8,
        bytes: u64,
        granted: bool,
    },
    /// A tile looked back over `distance` tiles, and computed `fallbacks` of their totals itself.
    LookBack {
        tile: u64,
        distance: u32,
        fallbacks: u32,
    },
    Phase(Phase),
}

/// A part of a workgroup's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Reading its items, or running a body.
    Load,
    Tree,
    Write,
    /// The last workgroup joins the partials.
    Finish,
}

impl Phase {
    #[cfg(feature = "gui")]
    pub fn word(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Tree => "tree",
            Self::Write => "write",
            Self::Finish => "finish",
        }
    }
}

impl Event {
    pub fn name(self) -> &'static str {
        match self {
            Self::Barrier | Self::Rendezvous => "Barrier wait",
            Self::Broadcast => "Broadcast",
            Self::Reduce => "Team reduce",
            Self::Scan => "Team scan",
            Self::Single => "Single",
            Self::Scratch { .. } => "Scratch",
            Self::LookBack { .. } => "Looked back",
            Self::Phase(Phase::Load) => "Loading",
            Self::Phase(Phase::Tree) => "The tree",
            Self::Phase(Phase::Write) => "Writing",
            Self::Phase(Phase::Finish) => "Joining the partials",
        }
    }

    pub fn is_barrier(self) -> bool {
        !matches!(self, Self::Single | Self::Scratch { .. } | Self::LookBack { .. } | Self::Phase(_))
    }

    pub fn is_wait(self) -> bool {
        self.is_barrier() || matches!(self, Self::LookBack { .. })
    }
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub time: Range<u64>,
    pub event: Event,
}

/// Spans in time order, as columns.
#[derive(Clone, Debug, Default)]
pub struct Lane {
    pub role: Role,
    /// The units that it owned at the start.
    pub owned: Option<Range<u64>>,
    /// In the order that they ended.
    pub marks: Vec<Mark>,
    /// Time inside its spans that was spent waiting for others.
    pub waited: u64,
    /// Claims and steals, which outnumber the spans where those were merged.
    pub claims: u64,
    pub steals: u64,
    /// The wrapping sum of [`fingerprint`](super::fingerprint) over all that it ran.
    pub fingerprint: u64,
    /// The columns have an entry for each span. Only [`push`](Self::push) and files fill them.
    pub starts: Integers,
    /// The total length of the spans up to and including each.
    pub busy: Integers,
    pub begins: Integers,
    pub ends: Integers,
    /// The owner's lane plus one, or zero.
    pub stolen_from: Integers,
    pub partials: Values,
    pub running: Values,
}

impl Lane {
    pub fn new(role: Role, owned: Option<Range<u64>>) -> Self {
        Self { role, owned, ..Self::default() }
    }

    /// Counts a claim, whether or not it gets a span of its own.
    #[inline]
    pub fn tally(&mut self, span: &Span) {
        self.claims += 1;
        self.steals += u64::from(span.stolen_from.is_some());
        self.fingerprint = self.fingerprint.wrapping_add(super::fingerprint(&span.units));
    }

    /// Appends a span. Its time is moved as far as it takes to follow the last and to last a
    /// nanosecond, since a coarse clock can give equal readings.
    #[inline]
    pub fn push(&mut self, span: &Span) {
        let start = span.time.start.max(self.end());
        self.busy.push(self.busy_before(self.len()) + span.time.end.saturating_sub(start).max(1));
        self.starts.push(start);
        self.begins.push(span.units.start);
        self.ends.push(span.units.end);
        self.stolen_from.push(span.stolen_from.map_or(0, |owner| owner as u64 + 1));
        self.partials.push(&span.partial);
        self.running.push(&span.running);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub fn time(&self, index: usize) -> Range<u64> {
        let start = self.starts.get(index);
        start..start + (self.busy.get(index) - self.busy_before(index))
    }

    #[inline]
    pub fn units(&self, index: usize) -> Range<u64> {
        self.begins.get(index)..self.ends.get(index)
    }

    #[inline]
    pub fn stolen_from(&self, index: usize) -> Option<usize> {
        self.stolen_from.get(index).checked_sub(1).map(|owner| owner as usize)
    }

    pub fn span(&self, index: usize) -> Span {
        Span {
            time: self.time(index),
            units: self.units(index),
            stolen_from: self.stolen_from(index),
            partial: self.partials.get(index),
            running: self.running.get(index),
        }
    }

    /// When its last span ends.
    #[inline]
    pub fn end(&self) -> u64 {
        self.len().checked_sub(1).map_or(0, |last| self.time(last).end)
    }

    #[inline]
    fn busy_before(&self, index: usize) -> u64 {
        index.checked_sub(1).map_or(0, |previous| self.busy.get(previous))
    }

    /// Time spent working.
    pub fn busy(&self) -> u64 {
        self.busy_before(self.len()).saturating_sub(self.waited)
    }

    /// How many spans have started by `time`.
    pub fn started_by(&self, time: u64) -> usize {
        partition_point(self.len(), |index| self.starts.get(index) <= time)
    }

    /// How many spans have ended by `time`.
    pub fn ended_by(&self, time: u64) -> usize {
        self.ended_of(self.started_by(time), time)
    }

    /// As [`ended_by`](Self::ended_by), where the answer is probably near `guess`.
    #[cfg(feature = "gui")]
    pub fn ended_by_near(&self, time: u64, guess: usize) -> usize {
        let has_started = |index| self.starts.get(index) <= time;
        self.ended_of(super::partition_point_near(self.len(), guess, has_started), time)
    }

    /// Of the spans that have started, only the last can still be running.
    fn ended_of(&self, started: usize, time: u64) -> usize {
        started - usize::from(started > 0 && self.time(started - 1).end > time)
    }

    /// Time spent in spans before `time`.
    #[cfg(feature = "gui")]
    pub fn busy_until(&self, time: u64) -> u64 {
        let ended = self.ended_by(time);
        let current = (ended < self.len()).then(|| time.saturating_sub(self.starts.get(ended)));
        self.busy_before(ended) + current.unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        let integers = [&self.starts, &self.busy, &self.begins, &self.ends, &self.stolen_from];
        integers.into_iter().map(Integers::bytes).sum::<usize>()
            + self.partials.bytes()
            + self.running.bytes()
            + self.marks.len() * size_of::<Mark>()
    }

    pub(super) fn shrink(&mut self) {
        let Self { starts, busy, begins, ends, stolen_from, .. } = self;
        [starts, busy, begins, ends, stolen_from].into_iter().for_each(Integers::shrink);
        self.partials.shrink();
        self.running.shrink();
        self.marks.shrink_to_fit();
    }

    /// Whether a lane from a file keeps the promises that its readers rely on.
    pub(super) fn is_sound(&self, lanes: usize, units: u64, end: u64) -> bool {
        let columns = [&self.busy, &self.begins, &self.ends, &self.stolen_from];
        let mut previous_end = 0;
        columns.iter().all(|column| column.len() == self.len())
            && self.owned.as_ref().is_none_or(|owned| owned.start <= owned.end && owned.end <= units)
            && self.claims.max(self.steals).max(self.waited) <= super::LARGEST
            && self.marks.iter().all(|mark| mark.time.start <= mark.time.end && mark.time.end <= end)
            && (0..self.len()).all(|index| {
                let (start, busy) = (self.starts.get(index), self.busy.get(index));
                let timed = previous_end <= start && start.max(busy) <= end && self.busy_before(index) < busy;
                timed && {
                    previous_end = self.time(index).end;
                    let own = self.units(index);
                    previous_end <= end
                        && own.start < own.end
                        && own.end <= units
                        && self.stolen_from(index).is_none_or(|owner| owner < lanes)
                }
            })
    }
}
