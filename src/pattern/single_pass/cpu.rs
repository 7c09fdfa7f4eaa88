//! Each tile publishes its total, looks back to a finished prefix, and publishes its own.
//!
//! Tiles are handed out in order, so whoever a worker waits for has already started, and totalling
//! waits for nobody. A worker that runs out of patience totals the missing tile itself, if the body
//! can; otherwise it sleeps.
//!
//! The totals that a worker passes on its way back are usually joined as it meets them. Under the
//! ordered join they are joined to the prefix from left to right, so every prefix is the same chain
//! of joins, wherever the look-back ended.

use std::sync::{Mutex, OnceLock};

use crossbeam_utils::CachePadded;

use super::{PASS, level_of_tiles};
use crate::Result;
use crate::cpu::{
    Scan, ScanBody, ScanEngine, ScanHint, StopFlag, filled, joined, lock, simulate, spin_until, unlocked,
    value_bytes,
};
use crate::op::Reducer;
use crate::pattern::{LoopScan, ScanRequest};
use crate::plan::{Dependence, Plan, RangePlan, Space};
use crate::trace::{Event, Kept, Lane, Log, Pass, Record, Running, Span};

/// A tile stays in a core's cache between its two readings.
const TILE_BYTES: u64 = 64 << 10;

pub struct CpuPlan {
    /// Each chunk is a tile.
    pub tiles: RangePlan,
    pub withhold: bool,
}

impl LoopScan for CpuPlan {
    fn new(request: &ScanRequest) -> Result<Self> {
        let tile = request.chunk.unwrap_or((TILE_BYTES / request.item_bytes.max(1) as u64).max(1));
        Ok(Self { tiles: request.blocks(Some(tile))?, withhold: false })
    }
}

impl CpuPlan {
    pub fn dependence(&self) -> Dependence {
        match self.tiles {
            RangePlan { ordered: true, .. } | RangePlan { chunks: ..=1, .. } => Dependence::Nothing,
            RangePlan { workers: 1, .. } => Dependence::Threads,
            _ => Dependence::Timing,
        }
    }
}

/// A value comes with its time, since on the simulated clock it may lie in a reader's future.
type Posted<V> = OnceLock<(V, u64)>;

struct Published<V> {
    total: Posted<V>,
    prefix: Posted<V>,
}

/// What the workers of one scan share.
struct Shared<'a, V> {
    plan: &'a RangePlan,
    tiles: Vec<Published<V>>,
    /// The carry out of the last tile's scan.
    total: OnceLock<V>,
    withhold: bool,
    spins: u32,
    stop: StopFlag,
}

struct LookBack<V> {
    before: V,
    distance: u32,
    fallbacks: u32,
}

impl ScanEngine for CpuPlan {
    fn summary(&self) -> Plan {
        let (tiles, depends_on) = (Some(self.tiles.chunks), Some(self.dependence()));
        Plan { tiles, chunks: None, partitions: None, depends_on, ..Plan::of_range(&self.tiles) }
    }

    fn run<R: Reducer, B: ScanBody<R::Value>>(
        &self,
        scan: Scan<R, B>,
        cells: &mut [B::Cell],
        record: &mut impl Record,
    ) -> Result<R::Value> {
        let (&Self { tiles: ref plan, withhold }, &Scan { workers, reducer, body }) = (self, &scan);
        let tile_cells = plan.longest_chunk().max(1) as usize * body.cells_per_item();
        if plan.workers == 1 && record.live().is_none() && body.can_skip_totals() {
            // Nobody will look back at a lone worker's totals.
            let mut carry = reducer.init();
            for (cells, tile) in cells.chunks_mut(tile_cells).zip(0..) {
                workers.control.check()?;
                let hint = ScanHint { by_network: false, upcoming: plan.units(tile + 1..tile + 2) };
                body.scan(plan.units(tile..tile + 1), cells, &mut carry, &hint);
            }
            return Ok(carry);
        }
        let bytes = value_bytes(reducer, record);
        record.open(plan.chunks, bytes, || {
            let space = Space::blocks("tile", plan.chunks, plan.chunk, plan.count);
            Pass::new(PASS, space, Running::Prefix, 1).covering_input()
        });
        let unpublished = || Published { total: OnceLock::new(), prefix: OnceLock::new() };
        let shared = Shared {
            plan,
            tiles: filled("the tiles' totals", plan.chunks, workers.control, unpublished)?,
            total: OnceLock::new(),
            withhold,
            spins: workers.pool.map_or(0, |pool| pool.spins()),
            stop: StopFlag::default(),
        };
        let tickets = Mutex::new(cells.chunks_mut(tile_cells).enumerate());
        let logs: Vec<_> =
            (0..plan.workers).map(|_| CachePadded::new(Mutex::new(record.log(Lane::default)))).collect();
        let work = |worker: usize| {
            let mut log = lock(&logs[worker]);
            shared.stop.guard(|| {
                while !shared.stop.is_raised() && !workers.control.is_cancelled() {
                    let Some((tile, cells)) = lock(&tickets).next() else { break };
                    shared.run_tile(&scan, tile, cells, &mut *log);
                }
            });
        };
        match workers.pool {
            Some(pool) if body.total_of_other(0..0).is_none() => pool.launch_in_step(&work),
            Some(pool) => pool.launch(&work),
            // A tile needs only earlier ones, so each is played whole.
            None => simulate(plan.workers, workers.control, |worker| {
                let ((tile, cells), log) = (lock(&tickets).next()?, &mut *lock(&logs[worker]));
                shared.run_tile(&scan, tile, cells, log);
                Some(log.now())
            }),
        }
        workers.control.check()?;

        record.close(logs.into_iter().map(|log| unlocked(log.into_inner())));
        if let Some(live) = record.live() {
            let kept = |pick: fn(&Published<R::Value>) -> &Posted<R::Value>| {
                let value = |tile: u64| {
                    pick(&shared.tiles[tile as usize]).get().map(|(value, _)| reducer.describe(value))
                };
                Kept::new(plan.chunks, |tile| value(tile).unwrap_or_default())
            };
            live.level(level_of_tiles(
                plan.chunks,
                plan.chunk,
                kept(|tile| &tile.total),
                kept(|tile| &tile.prefix),
            ));
        }
        Ok(shared.total.into_inner().unwrap_or_else(|| reducer.init()))
    }
}

impl<V: Clone> Shared<'_, V> {
    /// What other workers may see of `tile`.
    fn read(&self, tile: usize) -> Option<&Published<V>> {
        let withheld = self.withhold && tile % 2 == 1;
        Some(&self.tiles[tile]).filter(|published| !withheld && published.total.get().is_some())
    }

    fn run_tile<R: Reducer<Value = V>, B: ScanBody<V>>(
        &self,
        scan: &Scan<R, B>,
        tile: usize,
        cells: &mut [B::Cell],
        log: &mut impl Log,
    ) {
        let Scan { reducer, body, .. } = *scan;
        let (units, own) = (tile as u64..tile as u64 + 1, &self.tiles[tile]);
        let items = self.plan.units(units.clone());
        log.on_record(|log| log.charge(|prices| prices.claim_ns));
        let start = log.now();
        let total = body.total(items.clone(), cells);
        log.on_record(|log| log.charge_for(&items));
        let (total, looked_from) = own.total.get_or_init(|| (total, log.now()));
        self.stop.wake();

        let Some(LookBack { mut before, distance, fallbacks }) = self.look_back(scan, tile, log) else {
            return;
        };
        let (prefix, _) = own.prefix.get_or_init(|| (joined(reducer, &before, total), log.now()));
        if let Some(log) = log.live() {
            log.mark(*looked_from, Event::LookBack { tile: units.start, distance, fallbacks });
            log.charge_for(&items);
        }

        // While the workers keep pace, each takes every W-th tile.
        let likely_next = units.start + self.plan.workers as u64;
        let hint = ScanHint { by_network: false, upcoming: self.plan.units(likely_next..likely_next + 1) };
        body.scan(items, cells, &mut before, &hint);
        if let Some(log) = log.live() {
            let (partial, running) = (reducer.describe(total), reducer.describe(prefix));
            log.span(Span { time: start..log.time(), units, stolen_from: None, partial, running });
        }
        if tile + 1 == self.tiles.len() {
            self.total.get_or_init(|| before);
        }
    }

    /// The join of everything before `tile`, unless another worker has panicked.
    fn look_back<R: Reducer<Value = V>, B: ScanBody<V>>(
        &self,
        scan: &Scan<R, B>,
        tile: usize,
        log: &mut impl Log,
    ) -> Option<LookBack<V>> {
        let reducer = scan.reducer;
        let mut found = LookBack { before: reducer.init(), distance: 0, fallbacks: 0 };
        let (mut nearest_first, mut has_prefix) = (Vec::new(), false);
        let mut take_in = |value: &V| match self.plan.ordered {
            true => nearest_first.push(value.clone()),
            false => found.before = joined(reducer, value, &found.before),
        };
        for earlier in (0..tile).rev() {
            found.distance += 1;
            let is_posted = || self.read(earlier).is_some();
            if !spin_until(self.spins + 1, || is_posted() || self.stop.is_raised()) {
                let items = self.plan.units(earlier as u64..earlier as u64 + 1);
                if let Some(total) = scan.body.total_of_other(items.clone()) {
                    log.on_record(|log| log.charge_for(&items));
                    take_in(&total);
                    found.fallbacks += 1;
                    continue;
                }
                self.stop.sleep_until(is_posted);
            }
            let Published { total, prefix } = self.read(earlier)?;
            let (total, posted) = total.get()?;
            log.on_record(|log| {
                log.wait_until(*posted);
                log.charge(|prices| prices.claim_ns);
            });
            if let Some((prefix, _)) = prefix.get().filter(|(_, posted)| *posted <= log.now()) {
                take_in(prefix);
                has_prefix = true;
                break;
            }
            take_in(total);
        }
        // A chain starts from the identity only once, since that need not leave an infinity alone.
        if let Some(prefix) = nearest_first.pop_if(|_| has_prefix) {
            found.before = prefix;
        }
        nearest_first.iter().rev().for_each(|total| reducer.join(&mut found.before, total));
        Some(found)
    }
}
