//! Loops over a league of teams.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::space::Teams;
use super::verified::{Checks, Repeatable};
use super::{Launch, Nothing, recorded};
use crate::Result;
use crate::cpu::{Member, Pool, ScratchLevel, TeamLaunch, lock, unlocked};
use crate::op::Reducer;
use crate::plan::{Plan, ScratchRequest, Space, TeamPlan, TeamShape};
use crate::trace::Record;
use crate::verify::closures::Items;

impl Pool {
    /// A loop over `league` ranks, each run by a whole team of threads.
    ///
    /// ```
    /// use upsweep::{Pool, op::Sum};
    ///
    /// let (pool, sum) = (Pool::new(4)?, Sum::<u64>::new());
    /// let total = pool.teams(10).team_size(2).reduce(&sum, |member, total| {
    ///     let row = member.reduce_range(0..100, &sum, |column, row| *row += column as u64);
    ///     member.single(|| *total += row);
    /// })?;
    /// assert_eq!(total, 49_500);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn teams(&self, league: usize) -> Launch<'_, Teams> {
        Launch::new(self, Teams(TeamShape::new(league as u64)))
    }
}

impl Repeatable for Teams {}

impl<C> Launch<'_, Teams, C> {
    /// The members of a team, up to [`Pool::max_team_size`]; the recommended size at first.
    pub fn team_size(mut self, members: usize) -> Self {
        self.space.0.team_size = Some(members as u64);
        self
    }

    /// The vector lanes of a member, up to 1,024. The CPU runs any length as 1.
    pub fn vector_length(mut self, lanes: usize) -> Self {
        self.space.0.vector_length = lanes as u64;
        self
    }

    /// Reserves `per_team` + team size × `per_thread` bytes at `level`, for [`Member::scratch`].
    pub fn scratch(mut self, level: ScratchLevel, per_team: usize, per_thread: usize) -> Self {
        self.space.0.scratch[level as usize] =
            ScratchRequest { per_team: per_team as u64, per_thread: per_thread as u64 };
        self
    }

    /// Runs `body` on every member of a team, for each league rank. The team meets at a barrier
    /// between one league rank and the next.
    pub fn for_each<'env>(self, body: impl Fn(Member<'_, 'env>) + Sync) -> Result<()>
    where
        C: Checks<()>,
    {
        self.reduce(&Nothing, |member, ()| body(member))
    }

    /// As [`for_each`](Self::for_each), with a partial value for each member to add to. A reducer
    /// that does not commute sees them by league rank, and then by team rank.
    pub fn reduce<'env, R: Reducer>(
        self,
        reducer: &R,
        body: impl Fn(Member<'_, 'env>, &mut R::Value) + Sync,
    ) -> Result<R::Value>
    where
        C: Checks<R::Value>,
    {
        let Self { settings, recorder, space: Teams(shape), .. } = self;
        let (pool, control) = (settings.pool, settings.control);
        let threads_and_grain = (pool.threads(), pool.recommended_team_size());
        let plan = TeamPlan::new(&shape, settings.policy, threads_and_grain, reducer.commutes(), false)?;
        let ranks = || Space::blocks("league rank", shape.league, 1, shape.league);
        let launch = || TeamLaunch { pool, control, plan: &plan };
        // A team's body cannot run on one thread, so its members' partials stand for the items.
        let partials = |start: &R::Value| {
            let all = Mutex::new(BTreeMap::new());
            let keep = |member: Member<'_, 'env>, (): &mut ()| {
                let mut partial = start.clone();
                body(member, &mut partial);
                lock(&all).insert((member.league_rank(), member.team_rank()), partial);
            };
            launch().reduce(ranks, &Nothing, None, keep).map(|()| Vec::from_iter(unlocked(all).into_values()))
        };
        recorded!(
            recorder,
            reducer,
            Plan::of_teams(&plan),
            |record| launch().reduce(ranks, reducer, record.live(), &body),
            C::VERIFIES && !settings.is_timed,
            |result, trace| {
                if !C::VERIFIES {
                    return Ok(None);
                }
                let (values, remake) = (partials(&reducer.init())?, |start: &R::Value| partials(start).ok());
                let sizes = (values.len() as u64, plan.team_size as u64);
                settings.verdict::<C, R>(
                    (reducer, Items::Values(&values, Some(&remake))),
                    sizes,
                    (result, trace),
                )
            }
        )
    }
}
