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

/// The launches of some code that has yet to show that it takes time.
#[derive(Default)]
struct Trial {
    time: u64,
    launches: Vec<Launch>,
    /// How many launches have been too short to notice since the first of those.
    misses: u64,
    has_passed: bool,
}

#[derive(Default)]
pub struct Trials {
    by_identity: HashMap<Identity, Trial>,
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
        if time < NOTICEABLE && !self.is_active {
            return false;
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
