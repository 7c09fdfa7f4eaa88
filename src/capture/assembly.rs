//! Decides which of a region's phases are launches, and where each begins and ends.
//!
//! Between the calls that a runtime sees there may be a static loop that GCC compiled in, or next to
//! nothing. Code that runs from one barrier to the next is taken for a loop. Any other counts only once
//! it has shown itself to take time; until then it belongs to the launches on either side.

use std::collections::HashMap;

use super::launch::{Launch, Phase, Watch};
use super::ring::Boundary;
use super::sites::Identity;
use super::wire::flag;
use crate::format::stored::Traits;

/// Nanoseconds. Code that does nothing takes less than the first, and cannot add up to the second
/// through cold caches and first calls alone.
const NOTICEABLE: u64 = 1000;
const PROOF: u64 = 100_000;
const LONGEST_TRIAL: u64 = 128;
/// A turn on a core lasts a millisecond or more, so at most one in this many short launches meets its end.
const SHORT_FOR_A_STALL: u64 = 1000;
/// A prime, so that the samples do not keep step with a program's loops.
const SAMPLED: u64 = 61;

/// The launches of some code that has yet to show that it takes time.
#[derive(Default)]
struct Trial {
    time: u64,
    launches: Vec<Launch>,
    /// How many launches have been too short to notice since the first of those.
    misses: u64,
    has_passed: bool,
}

/// Tells a loop that is seldom long from empty code whose thread lost its core.
#[derive(Default)]
struct Stalls {
    /// Estimated, from one in [`SAMPLED`].
    short: u64,
    long: u64,
}

impl Stalls {
    /// Counts a long launch, and says whether chance accounts for it.
    fn excuse_another(&mut self) -> bool {
        self.long += 1;
        self.long <= self.short.div_ceil(SHORT_FOR_A_STALL)
    }
}

#[derive(Default)]
pub struct Trials {
    by_identity: HashMap<Identity, Trial>,
    stalls: HashMap<Identity, Stalls>,
    /// How many launches of any code have been too short to notice.
    short: u64,
    /// Whether any has launches or has passed. Most programs have none, and are spared the look-up.
    is_active: bool,
}

/// The region that one thread leads.
#[derive(Default)]
pub struct Assembly {
    /// The last launch, which the waits after it are still being added to.
    held: Launch,
    is_holding: bool,
    has_waited: bool,
    /// When the region started, until a launch has taken that in.
    forked: Option<u64>,
}

impl Assembly {
    pub fn take(
        &mut self,
        phase: Phase,
        watch: &Watch,
        trials: &mut Trials,
        emit: &mut impl FnMut(&mut Launch),
    ) {
        let lead = phase.lead;
        if lead.position == 0 {
            self.release(emit);
            self.forked = Some(watch.clock.since_start(lead.forked));
        }
        if is_launch(phase) || trials.admit(phase, watch, emit) {
            let earliest = if self.is_holding { self.held.end } else { 0 };
            self.held.team.traits = self.held.team.traits | Traits::NOWAIT.when(!self.has_waited);
            self.release(emit);
            self.held.fill(phase, watch);
            self.held.start =
                self.forked.take().map_or(self.held.start, |forked| forked.min(self.held.start));
            (self.held.earliest, self.is_holding, self.has_waited) = (earliest, true, false);
        }
        if self.is_holding && !self.has_waited || lead.closed_by == Boundary::Region {
            self.held.wait_for(phase, watch);
        }
        match lead.closed_by {
            Boundary::Region => self.release(emit),
            // What came before this barrier is no part of the next launch.
            Boundary::Barrier => (self.has_waited, self.forked) = (true, None),
            Boundary::Loop => {}
        }
    }

    pub fn release(&mut self, emit: &mut impl FnMut(&mut Launch)) {
        if std::mem::take(&mut self.is_holding) {
            emit(&mut self.held);
        }
    }
}

fn is_launch(phase: Phase) -> bool {
    let (lead, flags) = (phase.lead, phase.flags());
    let is_whole_region = lead.opened_by == Boundary::Region && lead.closed_by == Boundary::Region;
    let is_between_barriers = lead.opened_by != Boundary::Loop && lead.closed_by == Boundary::Barrier;
    lead.is_loop
        || flags & (flag::TASKS | flag::SECTIONS) != 0
        || is_whole_region && flags & flag::SINGLE == 0
        || is_between_barriers && flags & (flag::LLVM | flag::SINGLE | flag::NO_CODE) == 0
}

impl Trials {
    fn admit(&mut self, phase: Phase, watch: &Watch, emit: &mut impl FnMut(&mut Launch)) -> bool {
        let flags = phase.flags();
        if flags & (flag::NO_CODE | flag::LEFT_EARLY) != 0 {
            return false;
        }
        let times = phase.parts().map(|part| watch.clock.between(part.start.own, part.end.own));
        let (most, second) =
            times.fold((0, 0), |(most, second), time| (time.max(most), time.min(most).max(second)));
        // One thread alone may be in a `single` or a `critical`, or may have lost its core.
        let time = if phase.members.len() > 1 || flags & flag::SINGLE != 0 { second } else { most };
        if time < NOTICEABLE {
            self.short += 1;
            if self.short.is_multiple_of(SAMPLED) {
                self.stalls.entry(phase.identity()).or_default().short += SAMPLED;
            }
            if !self.is_active {
                return false;
            }
        }
        let trial = self.by_identity.entry(phase.identity()).or_default();
        if trial.has_passed {
            return true;
        }
        if time < NOTICEABLE {
            trial.misses += 1;
            if trial.misses > trial.launches.len() as u64 {
                let had_launches = !std::mem::take(trial).launches.is_empty();
                if had_launches {
                    self.is_active =
                        self.by_identity.values().any(|it| it.has_passed || !it.launches.is_empty());
                }
            }
            return false;
        }
        if trial.time + time >= PROOF
            && self.stalls.get_mut(&phase.identity()).is_some_and(Stalls::excuse_another)
        {
            return false;
        }
        (trial.time, self.is_active) = (trial.time + time, true);
        if trial.time >= PROOF || trial.launches.len() as u64 >= LONGEST_TRIAL {
            std::mem::take(&mut trial.launches).iter_mut().for_each(emit);
            trial.has_passed = true;
            return true;
        }
        let mut launch = Launch::default();
        launch.fill(phase, watch);
        trial.launches.push(launch);
        false
    }
}
