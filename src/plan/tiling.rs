//! Tiles of a multi-dimensional range.

use std::ops::Range;

use crate::Result;
use crate::error::{refuse, within};
use crate::spec::Order;
use crate::text::shape;

pub const MAX_RANK: usize = 6;

/// Offsets from the lower bounds. Entries beyond the rank are unused.
pub type Point = [u64; MAX_RANK];

#[derive(Clone, Debug, PartialEq)]
pub struct Tiling {
    pub lower: Vec<i64>,
    pub extents: Vec<u64>,
    pub tile: Vec<u64>,
    pub tile_order: Order,
    pub point_order: Order,
}

/// The dimensions, fastest first.
fn fastest_first(order: Order, rank: usize) -> impl Iterator<Item = usize> {
    (0..rank).map(move |step| if order == Order::LastFastest { rank - 1 - step } else { step })
}

impl Tiling {
    /// Fills in lower bounds and a tile that were left empty, and refuses a shape that is wrong.
    pub fn completed(mut self) -> Result<Self> {
        let rank = self.extents.len();
        within("the rank", rank as u64, 2..=MAX_RANK as u64, "dimensions in the extents")?;
        if self.lower.is_empty() {
            self.lower = vec![0; rank];
        }
        if self.tile.is_empty() {
            self.tile = vec![2; rank];
            for fastest in fastest_first(self.point_order, rank).take(1) {
                self.tile[fastest] = self.extents[fastest].max(1);
            }
        }
        for (what, given) in [("tile has", self.tile.len()), ("lower bounds have", self.lower.len())] {
            if given != rank {
                refuse!("the extents have {rank} dimensions, but the {what} {given}");
            }
        }
        if self.tile.contains(&0) {
            refuse!("a tile must be at least 1 in every dimension");
        }
        let mut sides = self.extents.iter();
        let points = sides.try_fold(1u64, |points, extent| points.checked_mul((*extent).max(1)));
        let mut bounds = self.lower.iter().zip(&self.extents);
        if points.is_none() || bounds.any(|(low, extent)| low.checked_add_unsigned(*extent).is_none()) {
            refuse!("the extents {} hold more points than 64 bits can count", shape(&self.extents));
        }
        Ok(self)
    }

    pub fn points(&self) -> u64 {
        self.extents.iter().product()
    }

    pub fn tiles(&self) -> u64 {
        (0..self.extents.len()).map(|dimension| self.tiles_along(dimension)).product()
    }

    fn tiles_along(&self, dimension: usize) -> u64 {
        self.extents[dimension].div_ceil(self.tile[dimension])
    }

    /// The corners of tile `index`, clipped to the range.
    pub fn corners(&self, mut index: u64) -> (Point, Point) {
        let (mut low, mut high) = (Point::default(), Point::default());
        for dimension in fastest_first(self.tile_order, self.extents.len()) {
            let (along, side) = (self.tiles_along(dimension), self.tile[dimension]);
            low[dimension] = index % along * side;
            high[dimension] = low[dimension].saturating_add(side).min(self.extents[dimension]);
            index /= along;
        }
        (low, high)
    }

    #[cfg(feature = "gui")]
    pub fn points_in(&self, tile: u64) -> u64 {
        let (low, high) = self.corners(tile);
        (0..self.extents.len()).map(|dimension| high[dimension] - low[dimension]).product()
    }

    /// The tile that holds `item` of an array whose last index varies fastest.
    pub fn tile_of(&self, item: u64) -> u64 {
        let (mut tile, mut stride) = (0, 1);
        for dimension in fastest_first(self.tile_order, self.extents.len()) {
            let inner: u64 = self.extents[dimension + 1..].iter().product();
            tile += item / inner.max(1) % self.extents[dimension].max(1) / self.tile[dimension] * stride;
            stride *= self.tiles_along(dimension);
        }
        tile
    }

    /// Visits each line of tile `index`: its first point, its dimension and its length.
    #[inline]
    pub fn for_each_line(&self, index: u64, mut visit: impl FnMut(&Point, usize, u64)) {
        let rank = self.extents.len();
        let (low, high) = self.corners(index);
        let fastest = if self.point_order == Order::LastFastest { rank - 1 } else { 0 };
        let mut point = low;
        'lines: loop {
            visit(&point, fastest, high[fastest] - low[fastest]);
            for dimension in fastest_first(self.point_order, rank).skip(1) {
                point[dimension] += 1;
                if point[dimension] < high[dimension] {
                    continue 'lines;
                }
                point[dimension] = low[dimension];
            }
            return;
        }
    }

    /// Visits the items of tile `index` in an array whose last index varies fastest.
    pub fn for_each_run(&self, index: u64, mut visit: impl FnMut(Range<u64>)) {
        self.for_each_line(index, |point, dimension, length| {
            let first = self.extents.iter().zip(point).fold(0, |item, (extent, at)| item * extent + at);
            match self.extents[dimension + 1..].iter().product() {
                1 => visit(first..first + length),
                stride => {
                    (0..length).for_each(|step| visit(first + step * stride..first + step * stride + 1))
                }
            }
        });
    }

    /// The sides of a tile that is not at an edge.
    pub fn sides(&self) -> impl Iterator<Item = u64> + Clone {
        self.tile.iter().zip(&self.extents).map(|(side, extent)| *side.min(extent))
    }

    /// Whether going through the tiles in turn meets the array's items in their own order.
    pub fn keeps_order(&self) -> bool {
        let rank = self.extents.len();
        let sides: Vec<u64> = self.sides().collect();
        let first_thick = sides.iter().position(|side| *side > 1).unwrap_or(rank);
        let contiguous = (first_thick + 1..rank).all(|later| self.tiles_along(later) == 1);
        let thick = sides.iter().filter(|side| **side > 1).count();
        let divided = (0..rank).filter(|dimension| self.tiles_along(*dimension) > 1).count();
        let in_order = |order, varying| order == Order::LastFastest || varying <= 1;
        self.points() == 0
            || (contiguous && in_order(self.point_order, thick) && in_order(self.tile_order, divided))
    }
}
