//! Each tile publishes its total, looks back to a finished prefix, and publishes its own.
//!
//! Tiles are handed out in order, so whoever a worker waits for has already started, and totalling
//! waits for nobody. A worker that runs out of patience totals the missing tile itself, if the body
//! can; otherwise it sleeps.

use std::sync::{Mutex, OnceLock};

use crossbeam_utils::CachePadded;

use super::{Pass, Scan, ScanBody, joined};
use crate::Result;
use crate::cpu::crew::Alarm;
use crate::cpu::reduce::value_bytes;
use crate::cpu::signal::{Signal, spin_until};
use crate::cpu::simulate::simulate;
use crate::cpu::{lock, unlocked};
use crate::op::Reducer;
use crate::plan::{RangePlan, Space};
use crate::trace::{Event, Kept, Lane, LevelState, Phase, Record, Running, Span, Tape};

/// A value comes with its time, since on the simulated clock it may lie in a reader's future.
type Posted<V> = OnceLock<(V, u64)>;

struct Published<V> {
    total: Posted<V>,
    prefix: Posted<V>,
}

struct Board<'a, V> {
    plan: &'a RangePlan,
    tiles: Vec<Published<V>>,
    withhold: bool,
    spins: u32,
    news: Signal,
    alarm: Alarm,
}

impl<V> Board<'_, V> {
    /// What other workers may see of `tile`.
    fn read(&self, tile: usize) -> Option<&Published<V>> {
        let withheld = self.withhold && tile % 2 == 1;
        Some(&self.tiles[tile]).filter(|published| !withheld && published.total.get().is_some())
    }
}

struct LookBack<V> {
    before: V,
    distance: u32,
    fallbacks: u32,
}

impl<R: Reducer, B: ScanBody<R::Value>> Scan<'_, R, B> {
    pub(super) fn single_pass(
        &self,
        plan: &RangePlan,
        withhold: bool,
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<R::Value> {
        let Self { crew, reducer, body } = *self;
        let bytes = value_bytes(reducer, record);
        record.open(plan.chunks, bytes, || {
            let space = Space::blocks("tile", plan.chunks, plan.chunk, plan.count);
            Phase::new("Single pass", space, Running::Prefix, 1).covering_input()
        });
        let board = Board {
            plan,
            tiles: (0..plan.chunks)
                .map(|_| Published { total: OnceLock::new(), prefix: OnceLock::new() })
                .collect(),
            withhold,
            spins: crew.pool.map_or(0, |pool| pool.spins()),
            news: Signal::default(),
            alarm: Alarm::default(),
        };
        let tile_cells = plan.longest_chunk().max(1) as usize * body.cells_per_item();
        let tickets = Mutex::new(cells.chunks_mut(tile_cells).enumerate());
        let tapes: Vec<_> =
            (0..plan.workers).map(|_| CachePadded::new(Mutex::new(record.tape(Lane::default)))).collect();
        let work = |worker: usize| {
            let mut tape = lock(&tapes[worker]);
            board.alarm.guard(|| {
                while !board.alarm.is_raised() && !crew.control.is_cancelled() {
                    let Some((tile, cells)) = lock(&tickets).next() else { break };
                    self.run_tile(&board, tile, cells, &mut *tape);
                }
            });
        };
        match crew.pool {
            Some(pool) if body.total_of_other(0..0).is_none() => pool.launch_in_step(&work),
            Some(pool) => pool.launch(&work),
            // A tile needs only earlier ones, so each is played whole.
            None => simulate(plan.workers, crew.control, |worker| {
                let ((tile, cells), tape) = (lock(&tickets).next()?, &mut *lock(&tapes[worker]));
                self.run_tile(&board, tile, cells, tape);
                Some(tape.now())
            }),
        }
        crew.control.check()?;

        record.close(tapes.into_iter().map(|tape| unlocked(tape.into_inner())));
        if let Some(live) = record.live() {
            let kept = |pick: fn(&Published<R::Value>) -> &Posted<R::Value>| {
                let value = |tile: u64| {
                    pick(&board.tiles[tile as usize]).get().map(|(value, _)| reducer.describe(value))
                };
                Kept::new(plan.chunks, |tile| value(tile).unwrap_or_default())
            };
            let values = (kept(|tile| &tile.total), kept(|tile| &tile.prefix));
            live.level(LevelState::of_tiles(plan.chunks, plan.chunk, values));
        }
        let last = board.tiles.last().and_then(|tile| tile.prefix.get());
        Ok(last.map_or_else(|| reducer.init(), |(prefix, _)| prefix.clone()))
    }

    fn run_tile(&self, board: &Board<R::Value>, tile: usize, cells: &mut [B::Cell], tape: &mut impl Tape) {
        let Self { reducer, body, .. } = *self;
        let (units, own) = (tile as u64..tile as u64 + 1, &board.tiles[tile]);
        let items = board.plan.units(units.clone());
        tape.on_record(|tape| tape.charge(|prices| prices.claim_ns));
        let start = tape.now();
        let total = body.total(items.clone(), cells);
        tape.on_record(|tape| tape.charge_for(&items));
        let (total, looked_from) = own.total.get_or_init(|| (total, tape.now()));
        board.news.wake();

        let Some(LookBack { mut before, distance, fallbacks }) = self.look_back(board, tile, tape) else {
            return;
        };
        let (prefix, _) = own.prefix.get_or_init(|| (joined(reducer, &before, total), tape.now()));
        if let Some(tape) = tape.live() {
            tape.mark(*looked_from, Event::LookBack { tile: units.start, distance, fallbacks });
            tape.charge_for(&items);
        }

        // While the workers keep pace, each takes every W-th tile.
        let likely_next = units.start + board.plan.workers as u64;
        let pass = Pass { by_network: false, upcoming: board.plan.units(likely_next..likely_next + 1) };
        body.scan(items, cells, &mut before, &pass);
        if let Some(tape) = tape.live() {
            let (partial, running) = (reducer.describe(total), reducer.describe(prefix));
            tape.span(Span { time: start..tape.time(), units, victim: None, partial, running });
        }
    }

    /// The join of everything before `tile`, unless another worker has panicked.
    fn look_back(
        &self,
        board: &Board<R::Value>,
        tile: usize,
        tape: &mut impl Tape,
    ) -> Option<LookBack<R::Value>> {
        let mut found = LookBack { before: self.reducer.init(), distance: 0, fallbacks: 0 };
        for earlier in (0..tile).rev() {
            found.distance += 1;
            let settled = || board.read(earlier).is_some() || board.alarm.is_raised();
            if !spin_until(board.spins + 1, settled) {
                let items = board.plan.units(earlier as u64..earlier as u64 + 1);
                if let Some(total) = self.body.total_of_other(items.clone()) {
                    tape.on_record(|tape| tape.charge_for(&items));
                    found.before = joined(self.reducer, &total, &found.before);
                    found.fallbacks += 1;
                    continue;
                }
                board.news.wait(0, settled);
            }
            let Published { total, prefix } = board.read(earlier)?;
            let (total, posted) = total.get()?;
            tape.on_record(|tape| {
                tape.wait_until(*posted);
                tape.charge(|prices| prices.claim_ns);
            });
            if let Some((prefix, _)) = prefix.get().filter(|(_, posted)| *posted <= tape.now()) {
                found.before = joined(self.reducer, prefix, &found.before);
                break;
            }
            found.before = joined(self.reducer, total, &found.before);
        }
        Some(found)
    }
}
