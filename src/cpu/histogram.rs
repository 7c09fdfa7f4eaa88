//! Counting items in bins without searching the edges for each.
//!
//! A straight line, rounded, maps each item to one of many narrow cells. The line never falls, so a cell that
//! no edge cuts lies in one bin, which a table names. Only an item in a cut cell is compared with edges.

use bytemuck::{cast_slice, cast_slice_mut};

use super::kernel::{Kernel, Raw, Scanner};
use super::vectors::{self, Loop, Register};
use crate::op::{Element, Histogram, Number};

const CELLS_IN_A_BIN: usize = 128;
const MOST_CELLS: usize = 1 << 15;
/// Cells on either side of the edges, so that what lies far out is in none that is cut.
const MARGIN: usize = 2;
/// Set in a cell's entry, beside its lowest bin.
const CUT: u16 = 1 << 15;
/// Items whose cells are found together, in vector registers.
const BATCH: usize = 64;

pub struct BinCounts<T> {
    histogram: Histogram<T>,
    line: Line,
    bins_of_cells: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Line {
    origin: f64,
    slope: f64,
    top: f64,
}

impl Line {
    #[inline(always)]
    fn cell<T: Element>(self, item: T) -> u32 {
        /// Adding it leaves the nearest whole number in a float's low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let place = (item.into().to_f64() - self.origin) * self.slope + MARGIN as f64;
        // A NaN goes to the top.
        let place = if place < self.top { place } else { self.top };
        (if place > 0.0 { place } else { 0.0 } + ROUNDER).to_bits() as u32
    }
}

impl<T: Element> BinCounts<T> {
    /// The edges must be finite.
    pub fn new(histogram: Histogram<T>) -> Self {
        let (edges, span) = (histogram.edges(), (CELLS_IN_A_BIN * histogram.bins()).min(MOST_CELLS));
        let [origin, end] =
            [edges.first(), edges.last()].map(|edge| edge.map_or(0.0, |edge| (*edge).into().to_f64()));
        let slope = (span as f64 / (end - origin)).clamp(f64::MIN_POSITIVE, f64::MAX);
        let line = Line { origin, slope, top: (span + 2 * MARGIN) as f64 };
        // The cell of what lies just below an edge. For a float that may be the edge's own.
        let below = |edge: T| match T::TYPE.is_float() || edge == T::LOWEST {
            true => line.cell(edge),
            false => line.cell(edge.plus(T::cast(Number::I64(-1)))),
        };
        let entry = |cell: u32| {
            let lowest = edges.partition_point(|edge| below(*edge) < cell);
            let is_cut = edges.get(lowest).is_some_and(|edge| line.cell(*edge) <= cell);
            lowest as u16 | if is_cut { CUT } else { 0 }
        };
        Self { bins_of_cells: (0..=line.top as u32).map(entry).collect(), line, histogram }
    }

    #[inline(always)]
    fn bin(&self, cell: u32, item: &T) -> usize {
        let entry = self.bins_of_cells[cell as usize];
        if entry < CUT { entry.into() } else { self.search(cell, item) }
    }

    #[cold]
    #[inline(never)]
    fn search(&self, cell: u32, &item: &T) -> usize {
        let lowest = self.bins_of_cells[cell as usize] - CUT;
        let is_passed = |edge: &&T| edge.max_key() <= item.max_key();
        match self.histogram.edges()[lowest.into()..].iter().take(2).take_while(is_passed).count() {
            2 => self.histogram.bin(item),
            passed => usize::from(lowest) + passed,
        }
    }
}

/// Counts by cell, which saves looking up each item's bin. There must be fewer than 2^31 items.
struct ByCell<'a, T> {
    bins: &'a BinCounts<T>,
    batches: &'a [[T; BATCH]],
    counts: &'a mut [T],
}

impl<T: Element> Loop for ByCell<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<V: Register>(self, _: V) {
        let Self { bins, batches, counts } = self;
        // A cut cell's count stays negative.
        let start = |entry: &u16| if *entry < CUT { 0 } else { i32::MIN };
        let (mut by_cell, mut cells, line) =
            (Vec::from_iter(bins.bins_of_cells.iter().map(start)), [0; BATCH], bins.line);
        for batch in batches {
            for (cell, item) in cells.iter_mut().zip(batch) {
                *cell = line.cell(*item);
            }
            for (cells, items) in cells.as_chunks::<4>().0.iter().zip(batch.as_chunks::<4>().0) {
                for at in 0..4 {
                    let count = &mut by_cell[cells[at] as usize];
                    *count += 1;
                    if *count < 0 {
                        add(&mut counts[bins.search(cells[at], &items[at])], 1);
                    }
                }
            }
        }
        // A bin's cells are neighbours, so its count is kept in a register meanwhile.
        let (mut bin, mut total) = (0, 0);
        for (entry, count) in bins.bins_of_cells.iter().zip(by_cell).filter(|(entry, _)| **entry < CUT) {
            if *entry != bin {
                add(&mut counts[usize::from(bin)], total);
                (bin, total) = (*entry, 0);
            }
            total += count as u64;
        }
        add(&mut counts[usize::from(bin)], total);
    }
}

/// Counts are as wide as the element, and lie in that type's bits.
fn add<T: Element>(count: &mut T, more: u64) {
    *count = T::from_raw(count.raw() + more);
}

impl<T: Element> Kernel for BinCounts<T> {
    fn init(&self) -> Raw {
        smallvec::smallvec![0; (self.histogram.bins() * size_of::<T>()).div_ceil(8)]
    }

    fn join(&self, earlier: &mut Raw, later: &Raw) {
        for (count, more) in cast_slice_mut::<u64, T>(earlier).iter_mut().zip(cast_slice::<u64, T>(later)) {
            add(count, more.raw());
        }
    }

    fn finish(&self, _result: &mut Raw) {}

    fn fold(&self, items: &[u8], _first_index: usize) -> Raw {
        let (mut raw, mut items) = (self.init(), cast_slice::<u8, T>(items));
        let counts = cast_slice_mut::<u64, T>(&mut raw);
        if items.len() >= self.bins_of_cells.len() {
            let batches;
            (batches, items) = items.as_chunks();
            batches.chunks(1 << 24).for_each(|batches| vectors::run(ByCell { bins: self, batches, counts }));
        }
        items.iter().for_each(|item| add(&mut counts[self.bin(self.line.cell(*item), item)], 1));
        raw
    }

    fn scanner(&self) -> Option<&dyn Scanner> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::op::{Arithmetic, ElementType, with_element};

    fn agrees_with_a_search<T: Element>(rng: &mut fastrand::Rng) {
        let (scale, start) = (10f64.powi(rng.i32(-3..20)), [0.0, -0.5, 1e6, -1e18][rng.usize(..4)]);
        let number = |rng: &mut fastrand::Rng| T::cast(Number::F64(start + scale * (rng.f64() - 0.3)));
        let histogram = Histogram::new(Vec::from_iter((0..rng.usize(..70)).map(|_| number(rng))));
        let beside = |edge: &T| [u64::MAX, 0, 1].map(|step| T::from_raw(edge.raw().wrapping_add(step)));
        let odd = [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0]
            .map(|own| T::cast(Number::F64(own)));
        let mut items = Vec::from_iter(histogram.edges().iter().flat_map(beside).chain(odd));
        items.extend((0..rng.usize(..12_000)).map(|_| number(rng)));
        let mut expected = vec![0; histogram.bins()];
        items.iter().for_each(|item| expected[histogram.bin(*item)] += 1);
        let raw = BinCounts::new(histogram).fold(cast_slice(&items), 0);
        assert!(
            cast_slice::<u64, T>(&raw).iter().zip(&expected).all(|(got, own)| Arithmetic::raw(*got) == *own),
            "{scale} {start}"
        );
    }

    #[test]
    fn the_table_finds_the_bin_that_a_search_does() {
        let mut rng = fastrand::Rng::with_seed(3);
        for element in <ElementType as crate::named::Named>::ALL.repeat(40) {
            with_element!(element, T => agrees_with_a_search::<T>(&mut rng));
        }
    }
}
