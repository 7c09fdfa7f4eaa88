//! A tile counts the items that it keeps, looks back for its first place, and copies them there.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::plan::CpuPlan;
use crate::Result;
use crate::cpu::{self, ArrayScan, Job, ScanBody, ScanEngine, ScanHint, Workers, lock, unlocked, vectors};
use crate::error::refuse;
use crate::op::{Arithmetic, Sum, Value, with_element};
use crate::pattern::{AnyScan, CpuEngine};
use crate::trace::{Record, Track};

/// Items that are gathered in a buffer before they are copied out.
const BLOCK: usize = 4096;

impl CpuEngine for CpuPlan {
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Value> {
        let &Self { ref scan, element, keeps, is_inclusive } = self;
        let count = with_element!(element, T => {
            let (least, most) = (T::cast(keeps.least), T::cast(keeps.most));
            let keeps = |item: &T| ((least <= *item) & (*item <= most)) != keeps.negated;
            let filter = Filter { items: cast_slice(job.input), keeps, is_inclusive };
            filter.run(job.workers, scan, cast_slice_mut(array.output), record)
        });
        count.map(Value::from)
    }
}

pub struct Filter<'a, T, F> {
    pub items: &'a [T],
    /// It is asked twice about each item.
    pub keeps: F,
    /// The fault: an item's place counts the item itself.
    pub is_inclusive: bool,
}

impl<T: Pod + Send + Sync, F: Fn(&T) -> bool + Sync> Filter<'_, T, F> {
    /// Puts the kept items at the start of `output`, which has room for all, and counts them.
    pub fn run(
        &self,
        workers: Workers,
        scan: &AnyScan,
        output: &mut [T],
        record: &mut impl Record,
    ) -> Result<u64> {
        let (length, shift) = (self.items.len() as u64, u64::from(self.is_inclusive));
        let own = |items: Range<u64>| &self.items[items.start as usize..items.end as usize];
        let watched =
            record.live().map_or(0..0, |_| Track::watched(length, scan.summary().chunk.unwrap_or(1)));
        let (unclaimed, seen) = (Mutex::new(Unclaimed([(0, output)].into())), Mutex::new(BTreeMap::new()));
        let add = |items, count: &mut u64| {
            *count += own(items).iter().filter(|item| (self.keeps)(item)).count() as u64
        };
        let count = |units| vectors::run(vectors::Body { add: &add, units, start: 0 });
        let write = |items: Range<u64>, place: &mut u64| {
            let mut buffer = bytemuck::zeroed_vec(own(items.clone()).len().min(BLOCK));
            for (block, first) in own(items.clone()).chunks(BLOCK).zip(items.step_by(BLOCK)) {
                if first < watched.end && watched.start < first + BLOCK as u64 {
                    let (mut seen, mut place) = (lock(&seen), *place);
                    for (item, index) in block.iter().zip(first..watched.end) {
                        let flag = u64::from((self.keeps)(item));
                        seen.extend(
                            (index >= watched.start).then_some((index, [flag, place + shift * flag])),
                        );
                        place += flag;
                    }
                }
                let kept = self.gather(block, &mut buffer) as u64;
                let target =
                    lock(&unclaimed).take((*place + shift).min(length)..(*place + shift + kept).min(length));
                target.copy_from_slice(&buffer[..target.len()]);
                *place += kept;
            }
        };
        let (body, cells) = (Tiles { count: &count, write: &write }, &mut vec![(); self.items.len()]);
        let kept = cpu::scan(workers, scan, (&Sum::<u64>::new(), &body), cells, record)?;
        if !self.is_inclusive && !unlocked(unclaimed).is_taken_up_to(kept, length) {
            refuse!(
                "the test gave two answers for one item; it is asked twice, and must not change its mind"
            );
        }
        if let Some(live) = record.live() {
            let seen = unlocked(seen);
            live.track(Track::FLAG, watched.start, seen.values().map(|[flag, _]| *flag as u32));
            live.track(Track::PLACE, watched.start, seen.values().map(|[_, place]| *place));
        }
        Ok(kept)
    }

    /// Every item is stored, and the next overwrites it unless it is kept, so no branch can be mispredicted.
    #[inline(never)]
    fn gather(&self, block: &[T], buffer: &mut [T]) -> usize {
        block.iter().fold(0, |kept, item| {
            buffer[kept] = *item;
            kept + usize::from((self.keeps)(item))
        })
    }
}

/// With its type erased, so that the scan is compiled once.
struct Tiles<'a> {
    count: &'a (dyn Fn(Range<u64>) -> u64 + Sync),
    write: &'a (dyn Fn(Range<u64>, &mut u64) + Sync),
}

impl ScanBody<u64> for Tiles<'_> {
    type Cell = ();

    fn total(&self, items: Range<u64>, _: &[()]) -> u64 {
        (self.count)(items)
    }

    fn total_of_other(&self, items: Range<u64>) -> Option<u64> {
        Some((self.count)(items))
    }

    fn can_skip_totals(&self) -> bool {
        true
    }

    fn scan(&self, items: Range<u64>, _: &mut [()], place: &mut u64, _: &ScanHint) {
        (self.write)(items, place);
    }
}

/// The parts of the output that no tile has taken, by their first places. A tile learns its own only as it runs.
struct Unclaimed<'a, T>(BTreeMap<u64, &'a mut [T]>);

impl<'a, T> Unclaimed<'a, T> {
    /// Empty if any of them has been taken.
    fn take(&mut self, places: Range<u64>) -> &'a mut [T] {
        let part =
            self.0.range(..=places.start).next_back().map(|(first, part)| *first..first + part.len() as u64);
        let Some(part) = part.filter(|part| !places.is_empty() && places.end <= part.end) else {
            return &mut [];
        };
        let (before, rest) =
            self.0.remove(&part.start).unwrap_or_default().split_at_mut((places.start - part.start) as usize);
        let (own, after) = rest.split_at_mut((places.end - places.start) as usize);
        self.0.extend(
            [(part.start, before), (places.end, after)].into_iter().filter(|(_, part)| !part.is_empty()),
        );
        own
    }

    fn is_taken_up_to(&self, end: u64, length: u64) -> bool {
        length == 0 || self.0.keys().copied().eq((end < length).then_some(end))
    }
}
