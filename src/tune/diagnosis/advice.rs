//! What to try against each loss. It is always something that this run can do.

use super::case::{Case, Load};
use super::{Loss, Setting};
use crate::spec::{Algorithm, Join, RunSpec, Schedule};
use crate::trace::{Pass, Timer};

/// A schedule is advised only if it would end the recorded chunks in this share of the time.
const WORTHWHILE: f64 = 0.95;
/// Beside a unit that takes this long, a claim costs about 1% or less.
const LONG_UNIT_NS: f64 = 1e4;
/// Without a unit of time, this few for each worker are taken to be jobs, not a loop's iterations.
const FEW_UNITS: u64 = 100;

pub struct Advice {
    pub text: String,
    /// What is worth sweeping.
    pub setting: Option<Setting>,
}

fn sweep(setting: Setting, text: impl Into<String>) -> Advice {
    Advice { text: text.into(), setting: Some(setting) }
}

fn say(text: impl Into<String>) -> Advice {
    Advice { text: text.into(), setting: None }
}

impl Case<'_> {
    pub fn advice(&self, loss: Option<Loss>) -> Advice {
        let (plan, threads) = (&self.report.plan, self.trace.lane_count() as u64);
        let team = plan.team_size.unwrap_or(1).max(1);
        let has_rows_to_merge = plan.league > plan.teams;
        match loss {
            None if self.lacks_a_unit() => say("The work is shared out evenly."),
            None => say("Only cheaper items or more cores would help much."),
            Some(Loss::Imbalance | Loss::BarrierWaits) if plan.rows.is_some() && plan.path.is_none() => {
                sweep(Setting::Split, "Try the merge-path split, which gives every worker as many entries.")
            }
            Some(Loss::Imbalance) => self.against_imbalance(),
            Some(Loss::SchedulingOverhead | Loss::Launch | Loss::BarrierWaits) if self.lacks_a_unit() => {
                say("The costs have no unit, so this loss may not be yours. Give one with --cost-unit.")
            }
            Some(Loss::SchedulingOverhead) => self.against_claims(),
            Some(Loss::Launch) if threads == 1 => say("Give each launch more work."),
            Some(Loss::Launch) if plan.teams == Some(1) => {
                say("Give each launch more work, or run it serially.")
            }
            Some(Loss::Launch) => {
                sweep(Setting::Threads, "Try fewer threads, or give each launch more work.")
            }
            Some(Loss::BarrierWaits) if plan.team_size.is_none() => sweep(
                Setting::Chunk,
                "Try another chunk size, which sets how long each waits for the one before.",
            ),
            Some(Loss::BarrierWaits) if has_rows_to_merge => {
                sweep(Setting::TeamSize, "Try smaller teams, or longer rows.")
            }
            Some(Loss::BarrierWaits) => sweep(Setting::TeamSize, "Try smaller teams."),
            Some(Loss::IdleThreads) if threads.is_multiple_of(team) => {
                say("Try a team grain of 1, so that each team takes only the threads that it uses.")
            }
            Some(Loss::IdleThreads) => sweep(Setting::TeamSize, "Try a team size that divides the threads."),
            Some(_) => sweep(
                Setting::Threads,
                format!(
                    "Try one thread for each core{}, or predict a larger machine.",
                    if team > 1 { " and teams that fit them" } else { "" }
                ),
            ),
        }
    }

    fn against_claims(&self) -> Advice {
        let widest = self.trace.passes.iter().max_by_key(|pass| pass.space.count);
        let can_grow = |pass: &Pass| self.chunk(pass) < pass.space.count.div_ceil(self.load(pass).workers());
        if !self.has(Setting::Chunk) || !widest.is_some_and(can_grow) {
            return say("Give each launch more work: its chunks are as large as they can usefully be.");
        }
        let plan = &self.report.plan;
        let or = match (plan.league, plan.tile.is_empty()) {
            (Some(_), _) => ", or longer rows",
            (None, false) => ", or larger tiles",
            (None, true) => "",
        };
        let doubt = match self.trace.timer {
            Timer::Host => " Recording adds to each chunk's cost, so a sweep shows the true gain.",
            _ => "",
        };
        sweep(Setting::Chunk, format!("Try larger chunks{or}.{doubt}"))
    }

    fn against_imbalance(&self) -> Advice {
        let loads = self.trace.passes.iter().map(|pass| (pass, self.load(pass)));
        let threads = self.trace.lane_count() as f64;
        let lost = |load: &Load| load.longest() - load.total() / threads;
        let Some((pass, load)) = loads.max_by(|a, b| lost(&a.1).total_cmp(&lost(&b.1))) else {
            return self.advice(None);
        };
        let (units, workers, chunk) = (pass.space.count, load.workers(), self.chunk(pass));
        let (schedule, noun) = (self.schedule(pass), &pass.space.noun);
        let is_dealt = matches!(schedule, Some(Schedule::Static | Schedule::Cyclic));
        let queued = self.replayed(pass, Schedule::SharedQueue);
        let queue_helps = queued.map_or(is_dealt, |queued| queued.longest() < WORTHWHILE * load.longest());
        let can_shrink = self.has(Setting::Chunk) && chunk > 1;
        // These two claim many chunks at once, which a smaller chunk would not change.
        let claims_runs = matches!(schedule, Some(Schedule::Guided | Schedule::Rayon))
            && self.trace.chunks() < units.div_ceil(chunk);
        let claims_are_cheap = match self.lacks_a_unit() {
            true => units <= FEW_UNITS * workers,
            false => load.total() >= LONG_UNIT_NS * units as f64,
        };
        let could_queue =
            self.has(Setting::Schedule) && schedule.is_some_and(|it| it != Schedule::SharedQueue);
        let joins_blocks = |spec: &RunSpec| spec.join == Join::Worker && !spec.commutes();
        let and =
            if self.report.spec.as_ref().is_some_and(joins_blocks) { " and the ordered join" } else { "" };
        let next = format!("so that a worker takes the next {noun} when it comes free");

        if could_queue && claims_are_cheap && (queue_helps || can_shrink || claims_runs) {
            sweep(Setting::Schedule, format!("Try the shared-queue schedule with chunk 1{and}, {next}."))
        } else if could_queue && is_dealt && queue_helps {
            sweep(
                Setting::Schedule,
                format!("Try the stealing schedule{and}, which moves chunks to idle workers."),
            )
        } else if could_queue && (claims_runs || (queue_helps && !can_shrink)) {
            sweep(Setting::Schedule, "Try the shared-queue schedule, which hands out one chunk at a time.")
        } else if is_dealt && queue_helps && !self.report.algorithm().takes_operator() {
            say("Each thread has as many items, so other work, or the memory, has slowed some of them.")
        } else if is_dealt && queue_helps {
            let other = Algorithm::LOOP_SCAN;
            // Its automatic tile suits the cache, and would hold all of a short list of jobs.
            let tile = if claims_are_cheap { 1 } else { chunk };
            say(format!(
                "This scan gives each thread a fixed block. Try {other} with chunk {tile}, whose tiles go to free threads."
            ))
        } else if can_shrink && units.div_ceil(chunk) < 2 * workers {
            sweep(Setting::Chunk, "Try smaller chunks: there are too few to go round.")
        } else if can_shrink {
            sweep(Setting::Chunk, "Try smaller chunks, so that the last ones end together.")
        } else {
            self.with_finer_units(noun, units < workers)
        }
    }

    /// For when no schedule or chunk would help.
    fn with_finer_units(&self, noun: &str, too_few: bool) -> Advice {
        let plan = &self.report.plan;
        if plan.tiles.is_some() && plan.tile.is_empty() && plan.chunk > Some(1) && self.has(Setting::Chunk) {
            sweep(Setting::Chunk, "Try smaller chunks: there are too few to go round.")
        } else if plan.tile.iter().zip(&plan.extents).any(|(side, extent)| *side.min(extent) > 1) {
            sweep(Setting::Tile, "Try smaller tiles, so that the last ones end together.")
        } else if plan.row > Some(1) {
            sweep(Setting::League, "Try a larger league, whose rows are shorter.")
        } else if plan.levels.as_ref().is_some_and(|levels| !levels.is_empty()) {
            sweep(
                Setting::PerThread,
                "Try other block sizes, so that every level has a block for each thread.",
            )
        } else if too_few && plan.levels.is_some() {
            say(format!("One thread scans so few items. Try {} with chunk 1.", Algorithm::LOOP_SCAN))
        } else if too_few {
            say(format!("There is not one {noun} for each worker. Split the work into more of them."))
        } else {
            say(format!(
                "No schedule would help much. Split the costliest {noun}s, and see that they come first."
            ))
        }
    }
}
