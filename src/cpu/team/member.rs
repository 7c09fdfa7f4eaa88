//! A team member's handle, and the collectives.
//!
//! In a collective each member puts an offer in its own slot, meets the others at the barrier, and
//! reads the offers that it needs. Consecutive collectives alternate between two slots: nobody can
//! reuse one until everybody has passed the next barrier, and so has finished reading it.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Mutex;

use bytemuck::Pod;

use super::scratch::{Arena, Scratch, ScratchLevel};
use crate::Result;
use crate::cpu::barrier::{Barrier, Origin};
use crate::cpu::lock;
use crate::cpu::schedule::Claim;
use crate::op::Reducer;
use crate::plan::{TeamPlan, member_share};
use crate::trace::{Event, LiveLog};

/// Unwinds a member whose team has broken up. The launch catches it, and it prints nothing.
pub struct Abandoned;

#[derive(Default)]
struct Offer<'env> {
    /// Which of the launch's collectives the offer was made in, and of what kind it was.
    label: Option<(u64, Event)>,
    owned: Option<Box<dyn Any + Send>>,
    borrowed: Option<&'env (dyn Any + Sync)>,
}

pub struct Team<'env> {
    size: usize,
    league_size: usize,
    barrier: Barrier,
    claim: Mutex<Option<Claim>>,
    offers: Vec<[Mutex<Offer<'env>>; 2]>,
    arenas: [Arena; 2],
}

impl Team<'_> {
    pub fn new(plan: &TeamPlan, spins: u32) -> Result<Self> {
        Ok(Self {
            size: plan.team_size,
            league_size: plan.league.count as usize,
            barrier: Barrier::new(plan.team_size as u32, spins),
            claim: Mutex::default(),
            offers: (0..plan.team_size).map(|_| Default::default()).collect(),
            arenas: [Arena::new(plan.scratch_bytes[0])?, Arena::new(plan.scratch_bytes[1])?],
        })
    }

    /// Releases whoever waits for a member that is leaving early.
    pub fn break_up(&self) {
        self.barrier.poison();
    }
}

/// One thread's place in its team, for the whole launch.
pub struct Membership<'a, 'env> {
    team: &'a Team<'env>,
    pub rank: usize,
    collectives: Cell<u64>,
    scratch_used: [Cell<u64>; 2],
    log: Option<RefCell<LiveLog>>,
}

fn abandon() -> ! {
    std::panic::resume_unwind(Box::new(Abandoned))
}

impl<'a, 'env> Membership<'a, 'env> {
    pub fn new(team: &'a Team<'env>, rank: usize, log: Option<LiveLog>) -> Self {
        Self {
            team,
            rank,
            collectives: Cell::new(0),
            scratch_used: Default::default(),
            log: log.map(RefCell::new),
        }
    }

    pub fn into_log(self) -> Option<LiveLog> {
        self.log.map(RefCell::into_inner)
    }

    /// The handle for a new league rank, whose scratch starts empty.
    #[inline]
    pub fn member(&self, league_rank: usize) -> Member<'_, 'env> {
        self.scratch_used.iter().for_each(|used| used.set(0));
        Member { membership: self, league_rank }
    }

    #[inline]
    pub fn is_alone_and_unrecorded(&self) -> bool {
        self.team.size == 1 && self.log.is_none()
    }

    #[inline]
    pub fn now(&self) -> u64 {
        self.log.as_ref().map_or(0, |log| log.borrow().time())
    }

    #[inline]
    pub fn on_log(&self, write: impl FnOnce(&mut LiveLog)) {
        if let Some(log) = &self.log {
            write(&mut log.borrow_mut());
        }
    }

    #[inline]
    fn meet(&self, origin: Origin, event: Event) {
        let start = self.now();
        if self.team.size > 1 && self.team.barrier.wait(origin).is_err() {
            abandon();
        }
        self.on_log(|log| log.mark(start, event));
    }

    /// The engine's own barrier, between league ranks.
    #[inline]
    pub fn rendezvous(&self) {
        if self.team.size > 1 {
            self.meet(Origin::Engine, Event::Rendezvous);
        }
    }

    /// The leader claims for its team. A claim has at least one league rank, whose rendezvous
    /// keeps the leader from overwriting a claim that is still being read.
    #[inline]
    pub fn share_claim(&self, claim: impl FnOnce() -> Option<Claim>) -> Option<Claim> {
        if self.team.size == 1 {
            return claim();
        }
        if self.rank == 0 {
            *lock(&self.team.claim) = claim();
        }
        self.rendezvous();
        lock(&self.team.claim).clone()
    }

    /// Fills this member's slot and waits for the others. Returns a way to read their offers.
    fn exchange<T>(
        &self,
        event: Event,
        fill: impl FnOnce(&mut Offer<'env>),
        read: impl Fn(&Offer<'env>) -> Option<T>,
    ) -> impl Fn(usize) -> T {
        let turn = self.collectives.replace(self.collectives.get() + 1);
        let slot = move |rank: usize| lock(&self.team.offers[rank][turn as usize % 2]);
        let mut own = slot(self.rank);
        *own = Offer { label: Some((turn, event)), ..Offer::default() };
        fill(&mut own);
        drop(own);
        self.meet(Origin::Collective, event);
        move |rank| {
            let offer = Some(slot(rank))
                .filter(|slot| slot.label == Some((turn, event)))
                .and_then(|slot| read(&slot));
            offer.unwrap_or_else(|| abandon())
        }
    }

    fn exchange_owned<T: Clone + Send + 'static>(
        &self,
        event: Event,
        offer: Option<T>,
    ) -> impl Fn(usize) -> T {
        let fill = |slot: &mut Offer| slot.owned = offer.map(|value| Box::new(value) as _);
        self.exchange(event, fill, |slot| slot.owned.as_ref()?.downcast_ref().cloned())
    }
}

/// One thread's handle on its team, for one league rank. It is cheap to pass by value.
///
/// Every member of a team must make the same calls to [`barrier`](Self::barrier) and to the
/// collectives, in the same order. If they do not, the launch ends with
/// [`Error::TeamDiverged`](crate::Error::TeamDiverged) rather than hanging.
///
/// `'env` is the lifetime of what the body borrows from outside the launch.
#[derive(Clone, Copy)]
pub struct Member<'a, 'env> {
    membership: &'a Membership<'a, 'env>,
    league_rank: usize,
}

impl std::fmt::Debug for Member<'_, '_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Member")
            .field("league_rank", &self.league_rank)
            .field("team_rank", &self.membership.rank)
            .finish()
    }
}

impl<'a, 'env> Member<'a, 'env> {
    /// Which of the league's ranks the team is running.
    #[inline]
    pub fn league_rank(self) -> usize {
        self.league_rank
    }

    /// The number of ranks in the league.
    #[inline]
    pub fn league_size(self) -> usize {
        self.membership.team.league_size
    }

    /// Which member of the team this is.
    #[inline]
    pub fn team_rank(self) -> usize {
        self.membership.rank
    }

    /// The number of members in the team.
    #[inline]
    pub fn team_size(self) -> usize {
        self.membership.team.size
    }

    /// Waits for the whole team. What any member wrote before it, all can read after it.
    #[inline]
    pub fn barrier(self) {
        self.membership.meet(Origin::Body, Event::Barrier);
    }

    /// Gives every member the `value` of the member `source`.
    ///
    /// # Panics
    /// If `source` is not a rank of the team.
    pub fn broadcast<T: Clone + Send + 'static>(self, source: usize, value: T) -> T {
        self.broadcast_with(source, || value)
    }

    /// Runs `make` on the member `source` alone, and gives its value to every member.
    ///
    /// # Panics
    /// If `source` is not a rank of the team.
    pub fn broadcast_with<T: Clone + Send + 'static>(self, source: usize, make: impl FnOnce() -> T) -> T {
        match self.is_source(source).then(make) {
            Some(own) if self.team_size() == 1 => {
                self.membership.meet(Origin::Collective, Event::Broadcast);
                own
            }
            offer => self.membership.exchange_owned(Event::Broadcast, offer)(source),
        }
    }

    /// As [`broadcast_with`](Self::broadcast_with), for a reference to something outside the launch.
    ///
    /// # Panics
    /// If `source` is not a rank of the team.
    pub fn broadcast_ref<T: Sync + 'static>(self, source: usize, find: impl FnOnce() -> &'env T) -> &'env T {
        let offer = self.is_source(source).then(find);
        let fill = |slot: &mut Offer<'env>| slot.borrowed = offer.map(|found| found as _);
        self.membership.exchange(Event::Broadcast, fill, |slot| (slot.borrowed? as &dyn Any).downcast_ref())(
            source,
        )
    }

    fn is_source(self, source: usize) -> bool {
        assert!(source < self.team_size(), "rank {source} is not in a team of {}", self.team_size());
        self.team_rank() == source
    }

    /// Joins the members' values in rank order, and gives the result to all. `final` is not applied.
    pub fn reduce<R: Reducer<Value: 'static>>(self, reducer: &R, value: R::Value) -> R::Value {
        self.join_ranks(Event::Reduce, reducer, value, self.team_size())
    }

    /// Gives each member the join of the values of the ranks before it.
    pub fn scan<R: Reducer<Value: 'static>>(self, reducer: &R, value: R::Value) -> R::Value {
        self.join_ranks(Event::Scan, reducer, value, self.team_rank())
    }

    fn join_ranks<R: Reducer<Value: 'static>>(
        self,
        event: Event,
        reducer: &R,
        value: R::Value,
        ranks: usize,
    ) -> R::Value {
        let mut joined = reducer.init();
        // A team of one has nobody to offer it to.
        if self.team_size() == 1 {
            self.membership.meet(Origin::Collective, event);
            (0..ranks).for_each(|_| reducer.join(&mut joined, &value));
            return joined;
        }
        let offer_of = self.membership.exchange_owned(event, Some(value));
        (0..ranks).for_each(|rank| reducer.join(&mut joined, &offer_of(rank)));
        joined
    }

    /// Runs `once` on rank 0 alone. Nobody waits for it.
    #[inline]
    pub fn single(self, once: impl FnOnce()) {
        if self.team_rank() == 0 {
            self.single_per_thread(once);
        }
    }

    /// Runs `once` on rank 0 alone, and gives its value to every member.
    pub fn single_value<T: Clone + Send + 'static>(self, once: impl FnOnce() -> T) -> T {
        self.broadcast_with(0, || self.single_per_thread(once))
    }

    /// Runs `once` once on this member, for all its vector lanes, and returns its value.
    #[inline]
    pub fn single_per_thread<T>(self, once: impl FnOnce() -> T) -> T {
        if self.membership.log.is_none() { once() } else { self.recorded_single(once) }
    }

    #[cold]
    fn recorded_single<T>(self, once: impl FnOnce() -> T) -> T {
        let start = self.membership.now();
        let value = once();
        self.membership.on_log(|log| log.mark(start, Event::Single));
        value
    }

    /// This member's block of a range that the team shares: Kokkos's `TeamThreadRange`. Loop over
    /// it for the `for` form. Nobody waits.
    #[inline]
    pub fn share(self, range: Range<usize>) -> Range<usize> {
        member_share(range, self.team_rank(), self.team_size())
    }

    /// Reduces a range that the team shares, and gives the result, after `final`, to all.
    #[inline(always)]
    pub fn reduce_range<R: Reducer<Value: 'static>>(
        self,
        range: Range<usize>,
        reducer: &R,
        mut body: impl FnMut(usize, &mut R::Value),
    ) -> R::Value {
        let mut own = reducer.init();
        self.share(range).for_each(|index| body(index, &mut own));
        let mut result = reducer.init();
        if self.membership.is_alone_and_unrecorded() {
            reducer.join(&mut result, &own);
        } else {
            result = self.reduce(reducer, own);
        }
        reducer.finish(&mut result);
        result
    }

    /// Scans a range that the team shares, and gives its total to all. `body` runs twice for each
    /// index, as in [`Launch::scan`](crate::Launch::scan).
    pub fn scan_range<R: Reducer<Value: 'static>>(
        self,
        range: Range<usize>,
        reducer: &R,
        mut body: impl FnMut(usize, &mut R::Value, bool),
    ) -> R::Value {
        let mut own = reducer.init();
        self.share(range.clone()).for_each(|index| body(index, &mut own, false));
        let mut prefix = self.scan(reducer, own);
        self.share(range).for_each(|index| body(index, &mut prefix, true));
        self.broadcast(self.team_size() - 1, prefix)
    }

    /// Kokkos's `ThreadVectorRange`. The CPU runs a vector length of 1, so each caller gets it whole.
    #[inline]
    pub fn vector_range(self, range: Range<usize>) -> Range<usize> {
        range
    }

    /// The next `len` values of the team's scratch, or `None` if fewer were reserved.
    ///
    /// Members that make the same calls get the same memory. Each allocation takes a multiple of 8
    /// bytes. They start afresh with each league rank, and their contents are whatever was left.
    pub fn scratch<T: Pod>(self, level: ScratchLevel, len: usize) -> Option<Scratch<'a, T>> {
        let level = level as usize;
        let granted = self.membership.team.arenas[level].take(&self.membership.scratch_used[level], len);
        self.membership.on_log(|log| {
            let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
            log.mark(log.time(), Event::Scratch { level: level as u8, bytes, granted: granted.is_some() });
        });
        granted
    }
}
