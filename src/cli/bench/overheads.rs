//! What the library costs where the work is the user's own, or is small.

use std::hint::black_box;

use rayon::prelude::*;

use super::cpu::Arena;
use super::peer::{Peer, figure};
use super::{Table, Target, timed};
use crate::data::mix;
use crate::op::{Element, Sum};
use crate::{Pool, Result};

const SMALL_SUM: usize = 1000;
const ROWS: usize = 1 << 16;
const BARRIERS: u64 = 50_000;

impl Arena<'_> {
    /// Each closure gets one index, as it would in rayon.
    pub fn closures(&self, table: &mut Table) -> Result<()> {
        for log2 in [12, 16, 24] {
            let length = 1usize << (log2 - self.bench.shrink.min(log2));
            // Eighths and their products add exactly in any order.
            let [x, y] = [0, 1].map(|seed| {
                Vec::from_iter((0..length as u64).map(|at| (mix(2 * at + seed) % 64) as f64 / 8.0))
            });
            let whole = Vec::from_iter((0..length as u64).map(|at| mix(at) as u32 % 1000));
            let (x, y, whole) = (&x[..], &y[..], &whole[..]);
            self.contest(
                table,
                ("Filter and count", length),
                |i, count| *count += u64::from(whole[i].is_multiple_of(3)),
                || black_box(whole).par_iter().filter(|own| own.is_multiple_of(3)).count() as u64,
            )?;
            self.contest(
                table,
                ("Dot product", length),
                |i, sum: &mut f64| *sum += x[i] * y[i],
                || black_box(x).par_iter().zip(y).map(|(x, y)| x * y).sum(),
            )?;
            self.contest(
                table,
                ("Sum of squares", length),
                |i, sum: &mut u64| *sum += u64::from(whole[i]).pow(2),
                || black_box(whole).par_iter().map(|own| u64::from(*own).pow(2)).sum(),
            )?;
        }
        Ok(())
    }

    fn contest<T: Element>(
        &self,
        table: &mut Table,
        (name, length): (&str, usize),
        body: impl Fn(usize, &mut T) + Copy + Sync,
        by_rayon: impl Fn() -> T + Sync,
    ) -> Result<()> {
        let (calls, sum, mut results) =
            (((1 << 22) / length).clamp(1, 1024) as u32, &Sum::new(), [T::ZERO; 2]);
        let [our_sum, their_sum] = &mut results;
        let launch = || self.pool.range(0..length).reduce(sum, body);
        let [ours, theirs] = self
            .bench
            .interleave([&mut || timed(calls, || launch().map(|sum| *our_sum = sum)), &mut || {
                self.in_rayon(calls, || *their_sum = by_rayon())
            }])?;
        let work = format!("{name}, 2^{}", length.ilog2());
        table.require(results[0] == results[1], &work);
        table.add(work, ours, ("rayon", theirs), Target::Speed(1.0));
        Ok(())
    }

    pub fn small_sums(&self, table: &mut Table) -> Result<()> {
        let data = Vec::from_iter((0..SMALL_SUM as u64).map(|at| (mix(at) % 64) as f64 / 8.0));
        let (sum, mut results) = (&Sum::new(), [0.0; 3]);
        let [of_slice, of_closure, of_loop] = &mut results;
        let [slice, closure, serial] = self.bench.interleave([
            &mut || timed(1000, || self.pool.slice(black_box(&data)).reduce(sum).map(|sum| *of_slice = sum)),
            &mut || {
                timed(1000, || {
                    self.pool
                        .range(0..SMALL_SUM)
                        .reduce(sum, |i, own| *own += data[i])
                        .map(|sum| *of_closure = sum)
                })
            },
            &mut || {
                timed(1000, || {
                    *of_loop = black_box(black_box(&data).iter().sum());
                    Ok(())
                })
            },
        ])?;
        table.require(results == [results[2]; 3], "the small sums");
        table.add("f64 sum of 1,000, as a slice", slice, ("serial loop", serial), Target::Time(1.3));
        table.add("f64 sum of 1,000, by a closure", closure, ("serial loop", serial), Target::Time(1.3));
        Ok(())
    }

    /// A row has up to 15 entries.
    pub fn teams_of_one(&self, table: &mut Table) -> Result<()> {
        let rows = ROWS >> self.bench.shrink;
        let ends = (0..rows as u64)
            .scan(0, |end, row| Some(*end + mix(row) as usize % 16).inspect(|own| *end = *own));
        let starts = Vec::from_iter([0].into_iter().chain(ends));
        let entries =
            Vec::from_iter((0..starts[rows] as u64).map(|at| (mix(!at) as usize % rows, (at % 8) as f64)));
        let (x, sum) = (Vec::from_iter((0..rows).map(|row| (row % 5) as f64)), &Sum::<f64>::new());
        let add = |at: usize, own: &mut f64| *own += entries[at].1 * x[entries[at].0];
        let by_teams = || {
            self.pool.teams(rows).team_size(1).reduce(sum, |member, total| {
                let row = member.league_rank();
                let own = member.reduce_range(starts[row]..starts[row + 1], sum, add);
                member.single(|| *total += own * own);
            })
        };
        let by_range = || {
            self.pool.range(0..rows).reduce(sum, |row, total| {
                let mut own = 0.0;
                (starts[row]..starts[row + 1]).for_each(|at| add(at, &mut own));
                *total += own * own;
            })
        };
        let [teams, range] =
            self.bench.interleave([&mut || timed(8, || by_teams().map(drop)), &mut || {
                timed(8, || by_range().map(drop))
            }])?;
        table.require(by_teams()? == by_range()?, "the sparse rows");
        table.add("Teams of one over sparse rows", teams, ("a range", range), Target::Time(1.3));
        Ok(())
    }

    pub fn barrier(&self, table: &mut Table, peer: &Peer) -> Result<()> {
        let (pool, count) = (Pool::new(2)?, (BARRIERS >> self.bench.shrink).max(1));
        let launch =
            || pool.teams(1).team_size(2).for_each(|member| (0..count).for_each(|_| member.barrier()));
        let [ours, theirs] =
            self.bench.interleave([&mut || Ok(timed(1, launch)? / count as f64), &mut || {
                figure(&peer.run(&[2, count, 1])?)
            }])?;
        table.add("Barrier of a team of two", ours, ("GCC OpenMP", theirs), Target::Time(1.2));
        Ok(())
    }
}
