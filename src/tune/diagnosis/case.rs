//! What a report shows of a run's policy, and how its chunks would fall on another schedule.

use crate::Control;
use crate::cpu::{Claimer, Scheduler, simulate};
use crate::plan::{Arrangement, Policy};
use crate::run::Report;
use crate::spec::{CostScale, Schedule, Setting};
use crate::trace::{Lane, Pass, Role, Running, Trace};

/// The run that is being diagnosed.
pub struct Case<'a> {
    pub report: &'a Report,
    pub trace: &'a Trace,
}

/// Each worker's work in one pass: nanoseconds, or costs that have no unit. A team is one worker.
pub struct Load(Vec<u64>);

impl Load {
    pub fn workers(&self) -> u64 {
        self.0.len().max(1) as u64
    }

    pub fn total(&self) -> f64 {
        self.0.iter().map(|time| *time as f64).sum()
    }

    pub fn longest(&self) -> f64 {
        self.0.iter().copied().max().unwrap_or(0) as f64
    }
}

fn leaders(pass: &Pass) -> impl Iterator<Item = &Lane> {
    pass.lanes.iter().filter(|lane| lane.role.leads() && lane.role != Role::Idle)
}

impl Case<'_> {
    pub fn has(&self, setting: Setting) -> bool {
        let is_reduction = self.trace.passes.iter().all(|pass| pass.running == Running::Accumulator);
        let of_own_code = match setting {
            Setting::Schedule => is_reduction,
            Setting::PerThread => self.report.plan.levels.is_some(),
            _ => true,
        };
        self.report.spec.as_ref().map_or(of_own_code, |spec| spec.uses(setting))
    }

    /// Whether only the proportions of the costs are the user's.
    pub fn lacks_a_unit(&self) -> bool {
        self.report.spec.as_ref().is_some_and(|spec| spec.cost_scale() == CostScale::Relative)
    }

    /// The schedule of `pass`, where the settings or the trace tell it.
    pub fn schedule(&self, pass: &Pass) -> Option<Schedule> {
        let has_blocks = leaders(pass).any(|lane| lane.owned.is_some());
        if !self.has(Setting::Schedule) {
            return Some(if has_blocks { Schedule::Static } else { Schedule::SharedQueue });
        }
        if let Some(spec) = &self.report.spec {
            return Some(spec.schedule);
        }
        let is_dealt = self.report.plan.partitions.as_ref().is_some_and(|owned| !owned.is_empty());
        let last_start =
            leaders(pass).filter(|lane| lane.len() > 1).map(|lane| lane.time(lane.len() - 1).start);
        // A worker that could steal would not have stopped while a chunk was still to be begun.
        let left_some = leaders(pass).map(Lane::end).min() < last_start.max();
        match has_blocks {
            true if self.trace.steals() > 0 => Some(Schedule::Stealing),
            true => left_some.then_some(Schedule::Static),
            false => is_dealt.then_some(Schedule::Cyclic),
        }
    }

    /// The units in a chunk of `pass`.
    pub fn chunk(&self, pass: &Pass) -> u64 {
        self.report.plan.chunk.unwrap_or(pass.chunk).clamp(1, pass.space.count.max(1))
    }

    /// The work of `pass` as its schedule shares it out when no thread starts late.
    pub fn load(&self, pass: &Pass) -> Load {
        let replayed = match self.schedule(pass) {
            Some(Schedule::Static | Schedule::Cyclic) | None => None,
            Some(Schedule::Stealing) => self.replayed(pass, Schedule::Stealing),
            // The others' claims are in the trace, and went to whichever worker was free.
            Some(_) => self.replayed(pass, Schedule::SharedQueue),
        };
        replayed.unwrap_or_else(|| Load(leaders(pass).map(|lane| self.work_of(pass, lane)).collect()))
    }

    /// The cost of a span's items, if the run still has costs that lack a unit. Those are run so fast
    /// that a cold cache outweighs them.
    fn cost(&self, pass: &Pass, lane: &Lane, position: usize) -> Option<u64> {
        // With more passes some are over totals, which cost nothing.
        let is_over_items = pass.merged == 1 && self.trace.passes.len() <= 2;
        let (costs, units) = (self.report.plan.relative_costs.as_ref()?, lane.units(position));
        let Arrangement::Tiles(tiling) = &pass.space.arrangement else {
            return pass.space.contiguous(&units).filter(|_| is_over_items).map(|items| costs.rounds(&items));
        };
        is_over_items.then(|| {
            let mut rounds = 0;
            units.for_each(|tile| tiling.for_each_run(tile, |items| rounds += costs.rounds(&items)));
            rounds
        })
    }

    fn work_of(&self, pass: &Pass, lane: &Lane) -> u64 {
        let costs: Option<u64> = (0..lane.len()).map(|position| self.cost(pass, lane, position)).sum();
        costs.unwrap_or_else(|| lane.busy())
    }

    /// The recorded claims of `pass`, handed out again by `schedule`. Merged spans do not tell.
    pub fn replayed(&self, pass: &Pass, schedule: Schedule) -> Option<Load> {
        let (workers, chunk) = (leaders(pass).count(), self.chunk(pass));
        if pass.merged > 1 || workers == 0 {
            return None;
        }
        let (mut claims, mut previous): (Vec<u64>, _) = (Vec::new(), None);
        for place in (0..pass.span_count()).map(|rank| pass.place(rank)) {
            let lane = &pass.lanes[place.lane];
            let (time, number) = (lane.time(place.position), pass.units(place).start / chunk);
            let work = self.cost(pass, lane, place.position).unwrap_or(time.end - time.start);
            // A team has a span for each row of its chunk.
            let before = claims.pop_if(|_| previous == Some(number)).unwrap_or(0);
            claims.push(before.saturating_add(work));
            previous = Some(number);
        }
        let policy = Policy { schedule, ..Policy::chunked(Some(1)) };
        let plan = policy.plan(claims.len() as u64, workers, true, true).ok()?;
        let (scheduler, mut busy) = (Scheduler::new(&plan), vec![0u64; workers]);
        let mut claimers: Vec<_> = (0..workers).map(Claimer::new).collect();
        simulate(workers, &Control::new(), |worker| {
            let claim = scheduler.claim(&mut claimers[worker])?;
            busy[worker] = busy[worker].saturating_add(claims[claim.chunks.start as usize]);
            Some(busy[worker])
        });
        Some(Load(busy))
    }
}
