//! The built-in operators over rows, on real threads or on the simulated clock.

use std::ops::Range;

use super::plan::RowEnding;
use crate::Result;
use crate::cpu::{
    ArrayScan, BuiltIn, Claim, Claimer, Gathered, Job, Member, Raw, Scheduler, ScratchLevel, TeamLaunch,
    Tree, Workers, conclude, simulate, team, value_bytes,
};
use crate::data::spend_rounds;
use crate::error::refuse;
use crate::op::{Reducer, Value};
use crate::pattern::CpuEngine;
use crate::plan::{Space, TeamPlan, member_share};
use crate::trace::{Event, Live, LiveLog, Record, Span};

pub struct RowReduction {
    pub plan: TeamPlan,
    pub space: Space,
    pub ending: RowEnding,
}

impl CpuEngine for RowReduction {
    fn execute(&self, job: Job, _: ArrayScan, record: &mut impl Record) -> Result<Value> {
        let (Self { plan, space, ending }, Job { workers, reducer, .. }) = (self, job);
        let rows = &ItemRows { job, space, team_size: plan.team_size };
        let total = RowJob { workers, reducer, plan, space, ending: *ending, rows }.reduce(record.live())?;
        Ok(job.result(&total))
    }
}

/// What teams reduce.
pub trait Rows: Sync {
    fn share(&self, row: u64, rank: usize) -> Share;

    fn fold(&self, items: Range<u64>) -> Raw;

    /// The team's leader hands over each row's total.
    fn keep(&self, row: u64, total: &Raw);
}

/// One member's part of a row.
pub struct Share {
    pub items: Range<u64>,
    pub rounds: u64,
}

/// One run of some teams.
pub struct RowJob<'a, S> {
    pub workers: Workers<'a>,
    pub reducer: &'a BuiltIn<'a>,
    pub plan: &'a TeamPlan,
    pub space: &'a Space,
    pub ending: RowEnding,
    pub rows: &'a S,
}

/// A job's items, in rows of one length.
struct ItemRows<'a> {
    job: Job<'a>,
    space: &'a Space,
    team_size: usize,
}

impl Rows for ItemRows<'_> {
    /// A row of one item, such as a matrix's, is shared by splitting its cost.
    fn share(&self, league_rank: u64, rank: usize) -> Share {
        let row = self.space.contiguous(&(league_rank..league_rank + 1)).unwrap_or_default();
        let part = |whole: Range<u64>| {
            let own = member_share(whole.start as usize..whole.end as usize, rank, self.team_size);
            own.start as u64..own.end as u64
        };
        let (items, costs) = (part(row.clone()), self.job.costs);
        let rounds = match row.end - row.start {
            1 => part(0..costs.rounds(&row)).count() as u64,
            _ => costs.rounds(&items),
        };
        Share { items, rounds }
    }

    fn fold(&self, items: Range<u64>) -> Raw {
        self.job.fold_unpaid(items)
    }

    fn keep(&self, _: u64, _: &Raw) {}
}

impl<S: Rows> RowJob<'_, S> {
    /// The members fold their shares, these are joined in rank order, and rank 0 adds the row to its
    /// accumulator.
    pub fn reduce(&self, live: Option<&mut Live>) -> Result<Raw> {
        let Self { workers, reducer, .. } = *self;
        let Some(pool) = workers.pool else {
            let Some(live) = live else { refuse!("teams need real threads, or the simulated clock") };
            return self.play(live);
        };
        let launch = TeamLaunch { pool, control: workers.control, plan: self.plan };
        let body = |member: Member, partial: &mut Raw| {
            let row = member.league_rank() as u64;
            let share = self.rows.share(row, member.team_rank());
            spend_rounds(share.rounds, workers.control);
            let own = self.rows.fold(share.items);
            let total = self.through_scratch(member, &own).unwrap_or_else(|| member.reduce(reducer, own));
            match self.ending {
                RowEnding::AddedByAll => *partial = total,
                _ => member.single(|| {
                    self.rows.keep(row, &total);
                    *partial = total;
                }),
            }
        };
        launch.reduce(|| self.space.clone(), reducer, live, body)
    }

    /// The join of the members' values, on rank 0. The plan has reserved room for them.
    fn through_scratch(&self, member: Member, own: &Raw) -> Option<Raw> {
        let level = self.ending.scratch_level()?;
        let (reducer, words, leads) = (self.reducer, own.len(), member.team_rank() == 0);
        let level = [ScratchLevel::Small, ScratchLevel::Large][level];
        let slots = member.scratch::<u64>(level, words * member.team_size())?;
        let write = |rank: usize, value: &Raw| {
            value.iter().enumerate().for_each(|(word, bits)| slots.set(rank * words + word, *bits));
        };
        let read_all = || {
            let mut total = reducer.init();
            for rank in (0..member.team_size()).filter(|_| leads) {
                reducer.join(&mut total, &(0..words).map(|word| slots.get(rank * words + word)).collect());
            }
            total
        };
        if let RowEnding::Scratch(_) = self.ending {
            write(member.team_rank(), own);
            member.barrier();
            return Some(read_all());
        }
        // The race is pinned to one outcome: the leader reads before any teammate has written, and
        // nobody reads again, so their writes are left out.
        if leads {
            (1..member.team_size()).for_each(|rank| write(rank, &reducer.init()));
            write(0, own);
        }
        Some(read_all())
    }

    /// On the simulated clock, a team takes its turn as one worker.
    fn play(&self, live: &mut Live) -> Result<Raw> {
        let (plan, reducer, control) = (self.plan, self.reducer, self.workers.control);
        let (spans, bytes) = (plan.member_spans(), value_bytes(reducer, live));
        live.open(spans, bytes, || team::pass(self.space.clone()));
        let slot = |thread| (Gathered::new(reducer.init()), live.log(|| team::lane(plan, thread)));
        let mut slots: Vec<MemberState> = (0..plan.threads).map(slot).collect();
        let (scheduler, tree) =
            (Scheduler::new(&plan.league), Tree::new(reducer, &plan.league, plan.threads)?);
        let mut claimers: Vec<_> = (0..plan.league.workers).map(Claimer::new).collect();
        simulate(claimers.len(), control, |team| {
            let Claim { chunks, stolen_from } = scheduler.claim(&mut claimers[team])?;
            let members = &mut slots[team * plan.team_alloc..][..plan.team_size];
            members[0].1.charge(|prices| prices.claim_ns);
            meet(members, Event::Rendezvous);
            for chunk in chunks {
                let mut of_chunk = reducer.init();
                for league_rank in
                    (0..plan.league.runs(chunk)).flat_map(|_| plan.league.units(chunk..chunk + 1))
                {
                    control.check().ok()?;
                    let stolen_from = stolen_from.map(|team| team * plan.team_alloc);
                    self.play_row(members, league_rank, stolen_from, &mut of_chunk);
                    meet(members, Event::Rendezvous);
                }
                let (gathered, log) = &mut members[0];
                if plan.league.ordered {
                    let report = |operands, value: &Raw| log.join(operands, reducer.describe(value));
                    tree.add(&mut gathered.stack, chunk, of_chunk, report);
                }
            }
            Some(members[0].1.time())
        });
        control.check()?;
        let (gathered, logs): (_, Vec<_>) = slots.into_iter().unzip();
        live.close(logs);
        conclude(reducer, &plan.league, tree, gathered, Some(live))
    }

    fn play_row(
        &self,
        members: &mut [MemberState],
        league_rank: u64,
        stolen_from: Option<usize>,
        of_chunk: &mut Raw,
    ) {
        let (reducer, ordered) = (self.reducer, self.plan.league.ordered);
        let (start, mut total) = (members[0].1.time(), reducer.init());
        for (rank, (_, log)) in members.iter_mut().enumerate() {
            let share = self.rows.share(league_rank, rank);
            let items = share.items.end - share.items.start;
            log.charge_for_work(items, share.rounds);
            let own = self.rows.fold(share.items);
            if let Some(level) = self.ending.scratch_level() {
                let bytes = self.plan.scratch_bytes[level];
                log.mark(log.time(), Event::Scratch { level: level as u8, bytes, granted: true });
            }
            if rank == 0 || !matches!(self.ending, RowEnding::ReadTooSoon(_)) {
                reducer.join(&mut total, &own);
            }
        }
        match self.ending {
            RowEnding::ReadTooSoon(_) => {}
            RowEnding::Scratch(_) => meet(members, Event::Barrier),
            _ => meet(members, Event::Reduce),
        }
        for (rank, (gathered, log)) in members.iter_mut().enumerate() {
            let partial = match self.ending {
                RowEnding::AddedByAll => total.clone(),
                _ if rank > 0 => reducer.init(),
                _ => {
                    log.mark(log.time(), Event::Single);
                    self.rows.keep(league_rank, &total);
                    total.clone()
                }
            };
            reducer.join(if ordered { of_chunk } else { &mut gathered.accumulator }, &partial);
            log.span(Span {
                time: start..log.time(),
                units: league_rank..league_rank + 1,
                stolen_from,
                partial: reducer.describe(&partial),
                running: if ordered { Default::default() } else { reducer.describe(&gathered.accumulator) },
            });
        }
    }
}

type MemberState = (Gathered<Raw>, LiveLog);

/// A barrier on the simulated clock: all leave together, a little after the last has come.
fn meet(members: &mut [MemberState], event: Event) {
    if members.len() == 1 {
        return;
    }
    let last = members.iter().map(|(_, log)| log.time()).max().unwrap_or(0);
    for (_, log) in members {
        let arrived = log.time();
        log.wait_until(last);
        log.charge(|prices| prices.barrier_ns);
        log.mark(arrived, event);
    }
}
