//! Teams of real threads that share league ranks.

mod member;
mod scratch;
mod splitter;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

pub use member::Member;
use member::{Abandoned, Membership, Team};
pub use scratch::{Scratch, ScratchLevel};
use splitter::Leaves;

use super::reduce::{Gathered, conclude, value_bytes};
use super::schedule::{Claim, Claimer, Scheduler};
use super::stop::StopFlag;
use super::tree::Tree;
use super::{Pool, lock, unlocked};
use crate::op::{Reducer, Value};
use crate::plan::{Space, TeamPlan};
use crate::spec::Schedule;
use crate::trace::{Lane, Live, Pass, Record, Role, Running, Span};
use crate::{Control, Error, Result, host};

pub struct TeamLaunch<'a> {
    pub pool: &'a Pool,
    pub control: &'a Control,
    pub plan: &'a TeamPlan,
}

/// What the workers of one launch share.
struct League<'a, 'env, R: Reducer> {
    launch: &'a TeamLaunch<'a>,
    reducer: &'a R,
    scheduler: Scheduler<'a>,
    /// In place of the scheduler, on the `rayon` schedule.
    leaves: Option<Leaves>,
    tree: Tree<'a, R>,
    teams: Vec<Team<'env>>,
    /// Each thread's partial of a league rank, on its way to the leader for an ordered join. Even
    /// and odd ranks alternate, so that a member may run ahead while the leader reads.
    partials: Vec<[Mutex<Option<R::Value>>; 2]>,
    stop: StopFlag,
}

pub fn pass(space: Space) -> Pass {
    Pass::new("Teams", space, Running::Accumulator, 1).covering_input()
}

pub fn lane(plan: &TeamPlan, thread: usize) -> Lane {
    let Some((team, rank)) = plan.seat(thread) else { return Lane::new(Role::Idle, None) };
    Lane::new(Role::Member { team: team as u32, rank: rank as u32 }, plan.league.partition(team))
}

impl TeamLaunch<'_> {
    /// Runs `body` on every member for every league rank. [`Member`] is a public type and cannot
    /// depend on the recorder's, so here recording is an `Option`.
    pub fn reduce<'env, R: Reducer>(
        &self,
        space: impl FnOnce() -> Space,
        reducer: &R,
        mut live: Option<&mut Live>,
        body: impl Fn(Member<'_, 'env>, &mut R::Value) + Sync,
    ) -> Result<R::Value> {
        let (plan, threads) = (self.plan, self.pool.threads());
        let busy_teams = plan.league.count.min(plan.league.workers as u64);
        host::reserve("level-1 scratch", plan.scratch_bytes[1].saturating_mul(busy_teams))?;
        let teams = (0..plan.league.workers).map(|_| Team::new(plan, self.pool.spins()));
        let league = League {
            launch: self,
            reducer,
            scheduler: Scheduler::new(&plan.league),
            leaves: (plan.league.schedule == Schedule::Rayon)
                .then(|| Leaves::start(&plan.league, self.pool, self.control))
                .transpose()?,
            tree: Tree::new(reducer, &plan.league, threads)?,
            teams: teams.collect::<Result<_>>()?,
            partials: (0..threads).map(|_| Default::default()).collect(),
            stop: StopFlag::default(),
        };
        if let Some(live) = live.as_deref_mut() {
            let bytes = value_bytes(reducer, live);
            live.open(plan.member_spans(), bytes, || pass(space()));
        }
        let slot = |thread| {
            let log = live.as_deref().map(|live| live.log(|| lane(plan, thread)));
            crossbeam_utils::CachePadded::new(Mutex::new((Gathered::new(reducer.init()), log)))
        };
        let slots: Vec<_> = (0..threads).map(slot).collect();

        let work = |thread: usize| {
            let Some((team, rank)) = plan.seat(thread) else { return };
            let (gathered, log) = &mut *lock(&slots[thread]);
            let membership = Membership::new(&league.teams[team], rank, log.take());
            let outcome =
                catch_unwind(AssertUnwindSafe(|| league.run_member(&membership, team, gathered, &body)));
            *log = membership.into_log();
            if let Err(payload) = outcome {
                league.stop.raise();
                league.teams[team].break_up();
                if !payload.is::<Abandoned>() {
                    resume_unwind(payload);
                }
            }
        };
        if plan.team_size == 1 && league.leaves.is_none() {
            self.pool.launch(&work)
        } else {
            self.pool.launch_together(self.control, &work)?
        }

        self.control.check()?;
        if league.stop.is_raised() {
            return Err(Error::TeamDiverged);
        }
        let (gathered, logs): (_, Vec<_>) = slots.into_iter().map(|slot| unlocked(slot.into_inner())).unzip();
        if let Some(live) = live.as_deref_mut() {
            live.close(logs.into_iter().flatten());
        }
        conclude(reducer, &plan.league, league.tree, gathered, live)
    }
}

impl<'env, R: Reducer> League<'_, 'env, R> {
    fn run_member(
        &self,
        membership: &Membership<'_, 'env>,
        team: usize,
        gathered: &mut Gathered<R::Value>,
        body: &impl Fn(Member<'_, 'env>, &mut R::Value),
    ) {
        let (plan, reducer) = (self.launch.plan, self.reducer);
        let (mut claimer, mut parity) = (Claimer::new(team), 0);
        let mut leaves =
            self.leaves.as_ref().filter(|_| membership.rank == 0).map(|leaves| leaves.take(team));
        let mut claim = || leaves.as_mut().map_or_else(|| self.scheduler.claim(&mut claimer), |next| next());
        while let Some(Claim { chunks, stolen_from }) = membership.share_claim(&mut claim) {
            for chunk in chunks {
                let runs = plan.league.runs(chunk);
                if runs == 1 && !plan.league.ordered && membership.is_alone_and_unrecorded() {
                    if !self.run_alone(
                        membership,
                        plan.league.units(chunk..chunk + 1),
                        &mut gathered.accumulator,
                        body,
                    ) {
                        return;
                    }
                    continue;
                }
                let mut chunk_partial = reducer.init();
                if runs == 0 {
                    // Teammates must have read this claim before the leader makes the next.
                    membership.rendezvous();
                }
                for league_rank in (0..runs).flat_map(|_| plan.league.units(chunk..chunk + 1)) {
                    if self.stop.is_raised() || self.launch.control.is_cancelled() {
                        return self.teams[team].break_up();
                    }
                    let start = membership.now();
                    let mut partial = reducer.init();
                    body(membership.member(league_rank as usize), &mut partial);
                    if !plan.league.ordered {
                        reducer.join(&mut gathered.accumulator, &partial);
                    }
                    membership.on_log(|log| {
                        let accumulated =
                            (!plan.league.ordered).then(|| reducer.describe(&gathered.accumulator));
                        log.span(Span {
                            time: start..log.time(),
                            units: league_rank..league_rank + 1,
                            stolen_from: stolen_from.map(|team| team * plan.team_alloc),
                            partial: reducer.describe(&partial),
                            running: accumulated.unwrap_or_else(Value::default),
                        });
                    });
                    if plan.league.ordered {
                        parity ^= 1;
                        self.gather_in_rank_order(membership, (team, parity), partial, &mut chunk_partial);
                    } else {
                        membership.rendezvous();
                    }
                }
                if plan.league.ordered && membership.rank == 0 {
                    self.tree.add(&mut gathered.stack, chunk, chunk_partial, |operands, value| {
                        membership.on_log(|log| log.join(operands, reducer.describe(value)));
                    });
                }
            }
        }
    }

    /// With nobody to meet and nothing to record, a league rank costs little more than an index of a range.
    /// Returns whether it got to the end.
    #[inline(never)]
    fn run_alone(
        &self,
        membership: &Membership<'_, 'env>,
        ranks: std::ops::Range<u64>,
        accumulator: &mut R::Value,
        body: &impl Fn(Member<'_, 'env>, &mut R::Value),
    ) -> bool {
        let (reducer, stop, control) = (self.reducer, &self.stop, self.launch.control);
        for league_rank in ranks {
            if stop.is_raised() || control.is_cancelled() {
                return false;
            }
            let mut partial = reducer.init();
            body(membership.member(league_rank as usize), &mut partial);
            reducer.join(accumulator, &partial);
        }
        true
    }

    /// Ends a league rank by joining the members' partials into the leader's `chunk_partial`.
    fn gather_in_rank_order(
        &self,
        membership: &Membership,
        (team, parity): (usize, usize),
        partial: R::Value,
        chunk_partial: &mut R::Value,
    ) {
        let plan = self.launch.plan;
        let slots = &self.partials[team * plan.team_alloc..][..plan.team_size];
        *lock(&slots[membership.rank][parity]) = Some(partial);
        membership.rendezvous();
        if membership.rank == 0 {
            for partial in slots.iter().filter_map(|slot| lock(&slot[parity]).take()) {
                self.reducer.join(chunk_partial, &partial);
            }
        }
    }
}
