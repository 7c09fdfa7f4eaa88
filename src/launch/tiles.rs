//! Loops over a multi-dimensional range.

use std::ops::Range;

use super::space::Tiles;
use super::verified::{Checks, Repeatable};
use super::{Launch, Nothing, recorded};
use crate::Result;
use crate::cpu::{self, Pool};
use crate::op::Reducer;
use crate::plan::{Plan, Space, Tiling};
use crate::spec::Order;
use crate::verify::closures::Items;

impl Pool {
    /// A loop over every point within `bounds`, tile by tile. The rank is 2 to 6.
    ///
    /// ```
    /// use upsweep::{Pool, op::Sum};
    ///
    /// let pool = Pool::new(2)?;
    /// let launch = pool.tiles([-10..0, 0..5]).tile([4, 2]);
    /// assert_eq!(launch.reduce(&Sum::<i64>::new(), |[i, _], sum| *sum += i)?, -275);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn tiles<const RANK: usize>(&self, bounds: [Range<i64>; RANK]) -> Launch<'_, Tiles<RANK>> {
        let tiling = Tiling {
            lower: bounds.iter().map(|side| side.start).collect(),
            extents: bounds.iter().map(|side| side.end.max(side.start).abs_diff(side.start)).collect(),
            tile: Vec::new(),
            tile_order: Order::default(),
            point_order: Order::default(),
        };
        Launch::new(self, Tiles(tiling)).chunk(1)
    }
}

impl<const RANK: usize> Repeatable for Tiles<RANK> {}

impl<const RANK: usize, C> Launch<'_, Tiles<RANK>, C> {
    /// The shape of a tile. At first it is 2 in each dimension but the fastest, which is whole.
    pub fn tile(mut self, sides: [usize; RANK]) -> Self {
        self.space.0.tile = sides.map(|side| side as u64).to_vec();
        self
    }

    /// Which index varies fastest from tile to tile, and which within a tile; the last at first.
    pub fn order(mut self, between_tiles: Order, within_a_tile: Order) -> Self {
        (self.space.0.tile_order, self.space.0.point_order) = (between_tiles, within_a_tile);
        self
    }

    /// Runs `body` for each point.
    pub fn for_each(self, body: impl Fn([i64; RANK]) + Sync) -> Result<()>
    where
        C: Checks<()>,
    {
        self.reduce(&Nothing, |point, ()| body(point))
    }

    /// Runs `body` for each point, with a partial value to add to, and returns their join. A reducer
    /// that does not commute sees the points tile by tile.
    pub fn reduce<R: Reducer>(
        self,
        reducer: &R,
        body: impl Fn([i64; RANK], &mut R::Value) + Sync,
    ) -> Result<R::Value>
    where
        C: Checks<R::Value>,
    {
        let Self { settings, recorder, space: Tiles(tiling), .. } = self;
        let tiling = tiling.completed()?;
        let plan = settings.policy.plan(tiling.tiles(), settings.pool.threads(), reducer.commutes(), true)?;
        let add = |tiles: Range<u64>, partial: &mut R::Value| {
            for tile in tiles {
                tiling.for_each_line(tile, |first, dimension, length| {
                    let mut point =
                        std::array::from_fn(|axis| tiling.lower[axis].wrapping_add_unsigned(first[axis]));
                    for _ in 0..length {
                        body(point, partial);
                        point[dimension] += 1;
                    }
                });
            }
        };
        let fold = |tiles| {
            let mut partial = reducer.init();
            add(tiles, &mut partial);
            partial
        };
        recorded!(
            recorder,
            reducer,
            Plan::of_tiles(&tiling, &plan),
            |record| cpu::reduce(settings.workers(), &plan, || Space::tiles(&tiling), reducer, record, fold),
            C::VERIFIES && !settings.is_timed,
            |result, trace| settings.verdict::<C, R>(
                (reducer, Items::Body(&add)),
                (plan.count, plan.chunk),
                (result, trace)
            )
        )
    }
}
