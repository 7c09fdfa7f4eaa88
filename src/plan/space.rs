//! Which input items lie behind the units that a schedule hands out.

use std::ops::Range;

use super::Tiling;

/// The units of one pass: items, rows, tiles, blocks or workgroups.
#[derive(Clone, Debug, PartialEq)]
pub struct Space {
    /// What one unit is called.
    pub noun: String,
    pub count: u64,
    /// The items that the units cover between them. Units are clipped to it.
    pub items: Range<u64>,
    pub arrangement: Arrangement,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arrangement {
    /// Unit u is the `size` items from `origin + u × size`.
    Blocks {
        origin: u64,
        size: u64,
    },
    /// Blocks as above, dealt round: unit u has blocks u, u + count, and so on.
    Dealt {
        origin: u64,
        size: u64,
    },
    Tiles(Tiling),
}

impl Space {
    pub fn items(length: u64) -> Self {
        Self::blocks("item", length, 1, length)
    }

    pub fn blocks(noun: &str, count: u64, size: u64, length: u64) -> Self {
        let arrangement = Arrangement::Blocks { origin: 0, size };
        Self { noun: noun.to_owned(), count, items: 0..length, arrangement }
    }

    pub fn tiles(tiling: &Tiling) -> Self {
        let (count, items) = (tiling.tiles(), 0..tiling.points());
        Self { noun: "tile".to_owned(), count, items, arrangement: Arrangement::Tiles(tiling.clone()) }
    }

    /// The items of `units`, if they are consecutive.
    #[inline]
    pub fn contiguous(&self, units: &Range<u64>) -> Option<Range<u64>> {
        match self.arrangement {
            Arrangement::Blocks { origin, size } => Some(self.clip(origin, size, units)),
            _ => None,
        }
    }

    #[inline]
    fn clip(&self, origin: u64, size: u64, blocks: &Range<u64>) -> Range<u64> {
        let edge = |block: u64| {
            origin.saturating_add(block.saturating_mul(size)).min(self.items.end).max(self.items.start)
        };
        edge(blocks.start)..edge(blocks.end)
    }

    /// Visits the items of `units` as runs of consecutive items.
    pub fn for_each_run(&self, units: Range<u64>, mut visit: impl FnMut(Range<u64>)) {
        match self.arrangement {
            Arrangement::Blocks { origin, size } => visit(self.clip(origin, size, &units)),
            Arrangement::Dealt { origin, size } => {
                let blocks = self.items.end.saturating_sub(origin).div_ceil(size.max(1));
                for unit in units {
                    for block in (unit..blocks).step_by(self.count.max(1) as usize) {
                        visit(self.clip(origin, size, &(block..block + 1)));
                    }
                }
            }
            Arrangement::Tiles(ref tiling) => units.for_each(|tile| tiling.for_each_run(tile, &mut visit)),
        }
    }

    /// The unit that holds `item`.
    pub fn unit_of(&self, item: u64) -> Option<u64> {
        self.items.contains(&item).then(|| match self.arrangement {
            Arrangement::Blocks { origin, size } => item.saturating_sub(origin) / size,
            Arrangement::Dealt { origin, size } => item.saturating_sub(origin) / size % self.count.max(1),
            Arrangement::Tiles(ref tiling) => tiling.tile_of(item),
        })
    }

    /// The lowest item of `unit`.
    pub fn first_item(&self, unit: u64) -> u64 {
        match self.arrangement {
            Arrangement::Blocks { origin, size } | Arrangement::Dealt { origin, size } => {
                self.clip(origin, size, &(unit..unit)).start
            }
            Arrangement::Tiles(ref tiling) if unit < self.count => {
                let (corner, _) = tiling.corners(unit);
                tiling.extents.iter().zip(corner).fold(0, |item, (extent, at)| item * extent + at)
            }
            Arrangement::Tiles(_) => self.items.end,
        }
    }
}
