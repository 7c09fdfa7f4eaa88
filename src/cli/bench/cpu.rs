//! The CPU suite. It goes through the library's public calls.

use std::hint::black_box;

use rayon::prelude::*;

use super::peer::{Peer, figure};
use super::{Bench, Table, Target, timed};
use crate::data::mix;
use crate::op::Sum;
use crate::{
    Algorithm, ElementType, Engine, Error, Pool, Recorder, Result, RunSpec, Schedule, Source, Status, host,
};

const LARGE: u32 = 26;
const SMALL: u32 = 20;
/// Integer sums in one sample. Differences of 3% are sought, which single sums are too noisy to show.
const SUMS: u32 = 8;
const LAUNCHES: u32 = 20_000;

/// What every CPU benchmark shares. rayon gets a pool of the same size, and is called from inside
/// it, which spares it the cost of entering.
pub struct Arena<'a> {
    pub bench: &'a Bench,
    pub pool: Pool,
    rayon: rayon::ThreadPool,
}

impl Bench {
    pub(super) fn time_cpu(&self, table: &mut Table) -> Result<()> {
        let threads = host::cores();
        let rayon = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let rayon = rayon.map_err(|error| Error::Unsupported(error.to_string()))?;
        let arena = Arena { bench: self, pool: Pool::new(threads)?, rayon };
        table.notes.push(format!("CPU: {threads} threads, medians of {} interleaved rounds.", self.rounds));
        let large = LARGE - self.shrink;
        host::reserve("the benchmark", 12 << large)?;
        arena.memory(table, large)?;
        arena.float_sum(table, large, 3, 1.6)?;
        arena.float_sum(table, SMALL - self.shrink, 64, 2.0)?;
        let integers: Vec<u32> = (0..1 << large).map(|index| mix(index) as u32 % 8).collect();
        arena.integer_sum(table, &integers)?;
        arena.scan(table, &integers)?;
        arena.recording_cost(table, &integers)?;
        arena.closures(table)?;
        arena.small_sums(table)?;
        arena.teams_of_one(table)?;
        match Peer::compile(
            "gcc",
            &["-O2", "-fopenmp"],
            "openmp.c",
            include_str!("../../../tests/peers/openmp.c"),
        ) {
            Ok(peer) => arena.empty_launch(table, &peer).and_then(|()| arena.barrier(table, &peer))?,
            Err(error) => {
                table.notes.push(format!("The empty launch and the barrier were skipped, since {error}."))
            }
        }
        Ok(())
    }
}

impl Arena<'_> {
    pub fn in_rayon(&self, calls: u32, mut call: impl FnMut() + Send) -> Result<f64> {
        self.rayon.install(|| {
            timed(calls, || {
                call();
                Ok(())
            })
        })
    }

    fn float_sum(&self, table: &mut Table, log2: u32, calls: u32, target: f64) -> Result<()> {
        // Eighths add exactly in any order.
        let data: Vec<f64> = (0..1 << log2).map(|index| (mix(index) % 64) as f64 / 8.0).collect();
        let (mut our_sum, mut their_sum) = (0.0, 0.0);
        let [ours, theirs] = self.bench.interleave([
            &mut || {
                timed(calls, || {
                    self.pool.slice(black_box(&data)).reduce(&Sum::new()).map(|sum| our_sum = sum)
                })
            },
            &mut || self.in_rayon(calls, || their_sum = black_box(&data).par_iter().sum()),
        ])?;
        let work = format!("f64 sum, 2^{log2}");
        table.require(our_sum == their_sum, &work);
        table.add(work, ours, ("rayon", theirs), Target::Speed(target));
        Ok(())
    }

    fn integer_sum(&self, table: &mut Table, data: &[u32]) -> Result<()> {
        let launch = || self.pool.slice(black_box(data));
        let (mut sums, mut recorder) = ([0; 4], Recorder::new(""));
        let [by_blocks, by_stealing, recorded, by_rayon] = &mut sums;
        let [blocks, stealing, recording, rayon] = self.bench.interleave([
            &mut || timed(SUMS, || launch().reduce(&Sum::new()).map(|sum| *by_blocks = sum)),
            &mut || {
                timed(SUMS, || {
                    launch().schedule(Schedule::Stealing).reduce(&Sum::new()).map(|sum| *by_stealing = sum)
                })
            },
            &mut || {
                timed(SUMS, || launch().record(&mut recorder).reduce(&Sum::new()).map(|sum| *recorded = sum))
            },
            &mut || self.in_rayon(SUMS, || *by_rayon = black_box(data).par_iter().sum()),
        ])?;
        let work = format!("u32 sum, 2^{}", data.len().ilog2());
        table.require(sums == [sums[3]; 4], &work);
        table.add(&work, blocks, ("rayon", rayon), Target::Speed(0.95));
        table.add(format!("{work}, stealing"), stealing, ("static", blocks), Target::Time(1.05));
        table.add(format!("{work}, recording on"), recording, ("recording off", blocks), Target::Time(1.03));
        Ok(())
    }

    fn scan(&self, table: &mut Table, data: &[u32]) -> Result<()> {
        let block = data.len().div_ceil(self.pool.threads());
        let [mut our_output, mut their_output, mut copy] = [0; 3].map(|_| vec![1; data.len()]);
        let [ours, two_pass, copying] = self.bench.interleave([
            &mut || timed(1, || self.pool.slice(data).scan_into(&Sum::new(), &mut our_output).map(drop)),
            &mut || self.in_rayon(1, || rayon_scan(data, &mut their_output, block)),
            &mut || {
                self.in_rayon(1, || {
                    copy.par_chunks_mut(block)
                        .zip(data.par_chunks(block))
                        .for_each(|(to, from)| to.copy_from_slice(from))
                })
            },
        ])?;
        let work = format!("u32 single-pass scan, 2^{}", data.len().ilog2());
        table.require(our_output == their_output && copy == data, &work);
        table.add(&work, ours, ("rayon, two passes", two_pass), Target::Speed(1.4));
        table.add(work, ours, ("parallel copy", copying), Target::Time(1.2));
        Ok(())
    }

    /// With chunks so small that nothing else takes time.
    fn recording_cost(&self, table: &mut Table, data: &[u32]) -> Result<()> {
        let data = &data[..data.len().min(1 << 18)];
        let (launch, mut recorder) = (|| self.pool.slice(data).chunk(1), Recorder::new(""));
        let [off, on] = self.bench.interleave([
            &mut || timed(1, || launch().reduce(&Sum::new()).map(drop)),
            &mut || {
                launch().record(&mut recorder).reduce(&Sum::new())?;
                Ok(recorder.report().map_or(0.0, |report| report.timing.median_ns()))
            },
        ])?;
        let each = (data.len() / self.pool.threads()).max(1) as f64;
        let bytes = recorder
            .report()
            .and_then(|report| report.trace())
            .map_or(0, |trace| trace.bytes / trace.chunks.max(1));
        table.add("Recording a chunk", (on - off) / each, ("60 ns", 60.0), Target::Time(1.0));
        table
            .notes
            .push(format!("A chunk costs its worker {:.0} ns, and {bytes} bytes in a trace.", off / each));
        Ok(())
    }

    fn empty_launch(&self, table: &mut Table, peer: &Peer) -> Result<()> {
        let (threads, launches) = (self.pool.threads(), (LAUNCHES >> self.bench.shrink).max(1));
        let mut count = 0;
        let [ours, theirs] = self.bench.interleave([
            &mut || {
                timed(launches, || {
                    self.pool
                        .range(0..threads)
                        .reduce(&Sum::new(), |_, sum| *sum += 1u64)
                        .map(|sum| count = sum)
                })
            },
            &mut || figure(&peer.run(&[threads as u64, launches.into()])?),
        ])?;
        table.require(count == threads as u64, "the empty launch");
        table.add("Empty launch, back to back", ours, ("GCC OpenMP", theirs), Target::Time(1.5));
        Ok(())
    }

    /// The rise in resident memory over a whole run, from generating to verifying.
    fn memory(&self, table: &mut Table, log2: u32) -> Result<()> {
        let mut engine = Engine::new();
        for (algorithm, arrays) in
            [(Algorithm::RangeReduce, 1), (Algorithm::SinglePassScan, 2), (Algorithm::HierarchicalScan, 2)]
        {
            let (element, data) = (Some(ElementType::U32), Source::random(1 << log2, 1));
            let spec = RunSpec { algorithm, element, data, repeat: Some(1), ..RunSpec::default() };
            let Some(before) = reset_peak_memory() else {
                table
                    .notes
                    .push("Memory was skipped, since this system does not report its peak.".to_owned());
                return Ok(());
            };
            let report = engine.execute(&spec)?;
            let risen = peak_memory().unwrap_or(before).saturating_sub(before);
            let needed = arrays * (4 << log2) + report.trace().map_or(0, |trace| trace.bytes);
            let work = format!("Memory, {algorithm}, 2^{log2}");
            table.require(report.verdict.status == Status::Exact, &work);
            table.add(work, risen as f64, ("input, output, trace", needed as f64), Target::Memory(1.1));
        }
        Ok(())
    }
}

/// The usual two passes: total each block, then scan each from its base.
fn rayon_scan(input: &[u32], output: &mut [u32], block: usize) {
    let mut bases: Vec<u32> = input.par_chunks(block).map(|block| block.iter().sum()).collect();
    bases.iter_mut().fold(0, |before, total| before + std::mem::replace(total, before));
    output.par_chunks_mut(block).zip(input.par_chunks(block)).zip(bases).for_each(
        |((output, input), mut sum)| {
            for (slot, value) in output.iter_mut().zip(input) {
                sum += value;
                *slot = sum;
            }
        },
    );
}

/// Makes the present resident size the peak, and returns it.
pub(super) fn reset_peak_memory() -> Option<u64> {
    cfg!(target_os = "linux").then(|| std::fs::write("/proc/self/clear_refs", "5").ok())??;
    peak_memory()
}

pub(super) fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}
