//! Loops over a league of teams.

use super::space::Teams;
use super::{Launch, Nothing, recorded};
use crate::Result;
use crate::cpu::{Member, Pool, ScratchLevel, TeamLaunch};
use crate::op::Reducer;
use crate::plan::{Plan, ScratchRequest, Space, TeamPlan, TeamShape};
use crate::trace::Record;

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

impl Launch<'_, Teams> {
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
    pub fn for_each<'env>(self, body: impl Fn(Member<'_, 'env>) + Sync) -> Result<()> {
        self.reduce(&Nothing, |member, ()| body(member))
    }

    /// As [`for_each`](Self::for_each), with a partial value for each member to add to. A reducer
    /// that does not commute sees them by league rank, and then by team rank.
    pub fn reduce<'env, R: Reducer>(
        self,
        reducer: &R,
        body: impl Fn(Member<'_, 'env>, &mut R::Value) + Sync,
    ) -> Result<R::Value> {
        let Self { settings, recorder, space: Teams(shape) } = self;
        let (pool, control) = (settings.pool, settings.control);
        let threads_and_grain = (pool.threads(), pool.recommended_team_size());
        let plan = TeamPlan::new(&shape, settings.policy, threads_and_grain, reducer.commutes(), false)?;
        let ranks = || Space::blocks("league rank", shape.league, 1, shape.league);
        recorded!(recorder, reducer, Plan::of_teams(&plan), |record| {
            TeamLaunch { pool, control, plan: &plan }.reduce(ranks, reducer, record.live(), &body)
        })
    }
}
