//! How long OpenMP's schedules would take over measured costs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::costs::Costs;
use crate::format::stored::{Clause, Kind};

/// Past this many, chunks are handed out in groups, each of which pays for all of its claims.
const MOST_CHUNKS: u64 = 1 << 14;
/// The longest that one claim keeps other threads from the shared counter, in nanoseconds.
const LONGEST_TURN: f64 = 25.0;

pub struct Model<'a> {
    pub costs: &'a Costs,
    pub count: u64,
    /// The nanoseconds that a thread takes to get a chunk from the runtime.
    pub claim: f64,
}

impl Model<'_> {
    fn cost(&self, first: u64, end: u64) -> f64 {
        let before = |iteration: u64| self.costs.before(iteration as f64 / self.count.max(1) as f64);
        before(end) - before(first)
    }

    /// In nanoseconds.
    pub fn time(&self, Clause { kind, chunk }: Clause, threads: u64) -> f64 {
        let (count, least) = (self.count, chunk.unwrap_or(1).clamp(1, self.count.max(1)));
        let slowest = |times: &mut dyn Iterator<Item = f64>| times.fold(0.0, f64::max);
        if matches!(kind, Kind::Static | Kind::Auto) && chunk.is_none() {
            let start = |thread: u64| thread * (count / threads) + thread.min(count % threads);
            return slowest(&mut (0..threads).map(|thread| self.cost(start(thread), start(thread + 1))));
        }
        let group = if kind == Kind::Guided { 1 } else { count.div_ceil(least).div_ceil(MOST_CHUNKS).max(1) };
        if kind == Kind::Static {
            let (size, mut times) = (least * group, vec![0.0; threads as usize]);
            for number in 0..count.div_ceil(size) {
                times[(number % threads) as usize] +=
                    self.cost(number * size, count.min((number + 1) * size));
            }
            return slowest(&mut times.into_iter());
        }
        // Times are never negative, so their bits sort as they do.
        let mut free = BinaryHeap::from(vec![Reverse(0_u64); threads as usize]);
        let (mut first, mut counter_free) = (0, 0.0_f64);
        while let Some(mut next) = free.peek_mut().filter(|_| first < count) {
            let size = if kind == Kind::Guided {
                (count - first).div_ceil(threads).max(least)
            } else {
                least * group
            };
            let (start, end) = (f64::from_bits(next.0).max(counter_free), count.min(first + size));
            counter_free = start + self.claim.min(LONGEST_TURN) * group as f64;
            *next = Reverse((start + self.claim * group as f64 + self.cost(first, end).max(0.0)).to_bits());
            first = end;
        }
        slowest(&mut free.into_iter().map(|time| f64::from_bits(time.0)))
    }
}
