//! How a pool's threads form teams.

use std::ops::Range;

use super::{Policy, RangePlan};
use crate::Result;
use crate::error::within;

const MAX_TEAM: u64 = 64;
const MAX_VECTOR: u64 = 1024;
/// Kokkos's advertised scratch sizes. Only level 0 is held to its size.
pub const SCRATCH_ADVERTISED: [u64; 2] = [32 << 10, 20 << 20];

/// Bytes asked for at one scratch level.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScratchRequest {
    pub per_team: u64,
    pub per_thread: u64,
}

impl ScratchRequest {
    pub fn bytes(self, team_size: u64) -> u64 {
        self.per_thread.saturating_mul(team_size).saturating_add(self.per_team)
    }
}

/// What a user may choose about teams, on either backend.
#[derive(Clone, Copy, Debug)]
pub struct TeamShape {
    pub league: u64,
    pub team_size: Option<u64>,
    pub vector_length: u64,
    pub scratch: [ScratchRequest; 2],
}

impl TeamShape {
    pub fn new(league: u64) -> Self {
        Self { league, team_size: None, vector_length: 1, scratch: Default::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TeamPlan {
    /// The league, shared out among the teams.
    pub league: RangePlan,
    pub threads: usize,
    pub team_size: usize,
    /// Threads set aside for each team; those beyond its size idle.
    pub team_alloc: usize,
    pub scratch_bytes: [u64; 2],
}

pub fn max_team_size(threads: usize, grain: usize) -> usize {
    (threads / grain * grain).min(MAX_TEAM as usize)
}

pub fn check_grain(grain: u64, threads: usize) -> Result<usize> {
    let most = MAX_TEAM.min(threads as u64);
    Ok(within("the team grain", grain, 1..=most, "a team must fit in the pool")? as usize)
}

impl TeamPlan {
    /// `only_leaders_add` says that no member but rank 0 adds to its accumulator.
    pub fn new(
        shape: &TeamShape,
        policy: Policy,
        (threads, grain): (usize, usize),
        commutes: bool,
        only_leaders_add: bool,
    ) -> Result<Self> {
        let team_size = within(
            "the team size",
            shape.team_size.unwrap_or(grain as u64),
            1..=max_team_size(threads, grain) as u64,
            "a team has at most 64 members, and its whole grains must fit in the pool's threads",
        )?;
        within("the vector length", shape.vector_length, 1..=MAX_VECTOR, "as in Kokkos")?;
        let scratch_bytes = shape.scratch.map(|request| request.bytes(team_size));
        let level_0 = 0..=SCRATCH_ADVERTISED[0];
        within("level-0 scratch", scratch_bytes[0], level_0, "bytes for each team; level 1 has more")?;

        let team_size = team_size as usize;
        let teams = threads / team_size.next_multiple_of(grain);
        let blocks_keep_order = team_size == 1 || only_leaders_add;
        let league = policy.plan(shape.league, teams, commutes, blocks_keep_order)?;
        Ok(Self { league, threads, team_size, team_alloc: threads / teams, scratch_bytes })
    }

    /// Every member has a span for each of its team's league ranks.
    pub fn member_spans(&self) -> u64 {
        self.league.count.saturating_mul(self.team_size as u64)
    }

    pub fn team_iter(&self) -> u64 {
        self.league.count.div_ceil(self.league.workers as u64)
    }

    /// The team and rank of a pool thread, unless it idles.
    pub fn seat(&self, thread: usize) -> Option<(usize, usize)> {
        let (team, rank) = (thread / self.team_alloc, thread % self.team_alloc);
        (team < self.league.workers && rank < self.team_size).then_some((team, rank))
    }
}

/// The block of `range` that one of `members` takes.
#[inline]
pub fn member_share(range: Range<usize>, rank: usize, members: usize) -> Range<usize> {
    // A division would delay every short row.
    if members == 1 {
        return range.start..range.end.max(range.start);
    }
    let share = range.len().div_ceil(members);
    let edge = |rank: usize| range.start + share.saturating_mul(rank).min(range.len());
    edge(rank)..edge(rank + 1)
}
