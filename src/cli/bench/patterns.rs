//! The patterns that are built on scans, on the CPU.

use std::time::Instant;

use rayon::prelude::*;

use super::cpu::{peak_memory, reset_peak_memory};
use super::peer::Peer;
use super::{Bench, Table, Target, timed};
use crate::data::mix;
use crate::run::median;
use crate::{
    Algorithm, Control, ElementType, Engine, Generator, Pool, Result, RowLengths, RunSpec, Source, Status,
    host,
};

const LOG2: u32 = 24;
pub const SEGMENTS: [u64; 2] = [16, 100_000];
const ENTRIES: u64 = 10_000_000;
/// Each round of the OpenMP peer makes its matrix anew.
const MOST_PEER_ROUNDS: u32 = 7;

/// The flat sum and the flat scan.
pub fn flat(length: u64, element: ElementType) -> [RunSpec; 2] {
    let base = RunSpec { element: Some(element), data: Source::random(length, 1), ..RunSpec::default() };
    [base.clone(), RunSpec { algorithm: Algorithm::SinglePassScan, ..base }]
}

/// The name of a run in segments.
pub fn in_segments(spec: &RunSpec) -> String {
    let (element, kind) =
        (spec.element.unwrap_or_default(), if spec.algorithm.is_scan() { "scan" } else { "sum" });
    format!("{element} {kind}, segments of {}", spec.segments.unwrap_or(0))
}

/// Of random bits. Compaction keeps half of them.
pub fn of_keys(algorithm: Algorithm, length: u64) -> RunSpec {
    let (data, keep) = (Source::generate(Generator::Bits, length), format!(">={}", 1u64 << 31));
    RunSpec { algorithm, data, keep: (algorithm == Algorithm::Compact).then_some(keep), ..RunSpec::default() }
}

impl Bench {
    pub(super) fn matrix(&self, row_lengths: RowLengths) -> RunSpec {
        let (data, element) = (Source::random(self.entries(), 1), Some(ElementType::F64));
        RunSpec { algorithm: Algorithm::Spmv, data, element, row_lengths, ..RunSpec::default() }
    }

    pub(super) fn entries(&self) -> u64 {
        ENTRIES >> self.shrink
    }

    pub(super) fn time_patterns(&self, table: &mut Table) -> Result<()> {
        let length = 1 << (LOG2 - self.shrink);
        self.measure_memory(table, length)?;
        self.time_segments(table, length)?;
        self.time_reordering(table, length)?;
        self.time_products(table)
    }

    fn time_segments(&self, table: &mut Table, length: u64) -> Result<()> {
        let control = &Control::new();
        let elements = [ElementType::U32, ElementType::F32, ElementType::F64];
        for flat in elements.into_iter().flat_map(|element| flat(length, element)) {
            let flat = RunSpec { repeat: Some(1), ..flat };
            for spec in SEGMENTS.map(|each| RunSpec { segments: Some(each), ..flat.clone() }) {
                let (work, mut engine, mut other) =
                    (in_segments(&spec), Engine::keeping_data(), Engine::keeping_data());
                if !self.includes(&work) {
                    continue;
                }
                table.require(engine.execute(&spec)?.verdict.status != Status::Wrong, &work);
                let [ours, theirs] = self
                    .interleave([&mut || Ok(engine.time(&spec, control)?.median_ns()), &mut || {
                        Ok(other.time(&flat, control)?.median_ns())
                    }])?;
                table.add(work, ours, ("the flat one", theirs), Target::Time(2.0));
            }
        }
        Ok(())
    }

    /// Through the library, so that both sides allocate what they need.
    fn time_reordering(&self, table: &mut Table, length: u64) -> Result<()> {
        let (pool, keys) =
            (Pool::new(host::cores())?, Vec::from_iter((0..length).map(|index| mix(index) as u32)));
        let work = "Compaction, half kept";
        if self.includes(work) {
            let (mut ours, mut theirs, is_odd) = (Vec::new(), Vec::new(), |key: &u32| key % 2 == 1);
            let [own, peer] = self.interleave([
                &mut || timed(1, || pool.slice(&keys).filter(is_odd).map(|kept| ours = kept)),
                &mut || {
                    timed(1, || {
                        theirs = keys.par_iter().copied().filter(is_odd).collect();
                        Ok(())
                    })
                },
            ])?;
            table.require(ours == theirs, work);
            table.add(work, own, ("rayon filter, collect", peer), Target::Speed(2.0));
        }
        let work = "Sort of u32";
        if self.includes(work) {
            let (mut ours, mut theirs) = (keys.clone(), keys.clone());
            let sorting = |own: &mut [u32], sort: &dyn Fn(&mut [u32]) -> Result<()>| {
                own.copy_from_slice(&keys);
                let started = Instant::now();
                sort(own).map(|()| started.elapsed().as_nanos() as f64)
            };
            let [own, peer] = self.interleave([
                &mut || sorting(&mut ours, &|keys| pool.slice_mut(keys).sort()),
                &mut || {
                    sorting(&mut theirs, &|keys| {
                        keys.par_sort_unstable();
                        Ok(())
                    })
                },
            ])?;
            table.require(ours == theirs, work);
            table.add(work, own, ("par_sort_unstable", peer), Target::Speed(1.5));
        }
        Ok(())
    }

    fn time_products(&self, table: &mut Table) -> Result<()> {
        let source = include_str!("../../../tests/peers/openmp_rows.c");
        for lengths in [RowLengths::Even, RowLengths::PowerLaw] {
            let (work, spec) =
                (format!("Merge path, {lengths} rows"), RunSpec { repeat: Some(5), ..self.matrix(lengths) });
            if !self.includes(&work) {
                continue;
            }
            let peer = match Peer::compile("gcc", &["-O2", "-fopenmp"], "openmp_rows.c", source) {
                Ok(peer) => peer,
                Err(error) => {
                    table.notes.push(format!("The sparse products were skipped, since {error}."));
                    return Ok(());
                }
            };
            let (mut engine, mut ours, mut theirs) = (Engine::keeping_data(), Vec::new(), Vec::new());
            table.require(engine.execute(&spec)?.verdict.status != Status::Wrong, &work);
            let arguments = [self.entries(), (lengths == RowLengths::PowerLaw).into(), host::cores() as u64];
            for _ in 0..self.rounds.min(MOST_PEER_ROUNDS) {
                theirs.push(peer.times(&arguments)?);
                ours.push(engine.time(&spec, &Control::new())?.median_ns());
            }
            let of_schedule =
                |name| (name, median(theirs.iter().filter_map(|round| round.get(name).copied()).collect()));
            if let Some((name, best)) = theirs[0].keys().map(of_schedule).min_by(|a, b| a.1.total_cmp(&b.1)) {
                table.add(work, median(ours), ("OpenMP's best schedule", best), Target::Speed(0.95));
                table.notes.push(format!("On {lengths} rows, OpenMP's best schedule was {name}."));
            }
        }
        Ok(())
    }

    /// Each run, with the bytes of its input and output, and of one more copy for a sort.
    pub(super) fn memory_cases(&self, length: u64) -> [(&'static str, RunSpec, u64); 5] {
        let [sum, scan] =
            flat(length, ElementType::U32).map(|flat| RunSpec { segments: Some(SEGMENTS[0]), ..flat });
        let (entries, rows) = (self.entries(), self.entries() / 16);
        [
            ("segmented sum", sum, 4 * (length + length / SEGMENTS[0])),
            ("segmented scan", scan, 8 * length),
            ("compaction", of_keys(Algorithm::Compact, length), 8 * length),
            ("sort", of_keys(Algorithm::RadixSort, length), 12 * length),
            ("merge path", self.matrix(RowLengths::PowerLaw), 12 * entries + 20 * rows),
        ]
    }

    /// The rise in resident memory over a whole run, from generating to verifying.
    fn measure_memory(&self, table: &mut Table, length: u64) -> Result<()> {
        // The program's own pages come in with its first run, and are no part of any.
        let [(_, small, _), ..] = self.memory_cases(length >> 6);
        Engine::new().execute(&RunSpec { repeat: Some(1), ..small })?;
        for (name, spec, needed) in self.memory_cases(length) {
            let work = format!("Memory, {name}");
            let Some(before) = reset_peak_memory().filter(|_| self.includes(&work)) else { continue };
            let report = Engine::new().execute(&RunSpec { repeat: Some(1), ..spec })?;
            let risen = peak_memory().unwrap_or(before).saturating_sub(before);
            table.require(report.verdict.status != Status::Wrong, &work);
            table.add(work, risen as f64, ("its arrays", needed as f64), Target::Memory(1.1));
        }
        Ok(())
    }
}
