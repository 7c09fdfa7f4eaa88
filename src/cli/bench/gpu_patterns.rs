//! The patterns that are built on scans, on a GPU.

use std::collections::HashMap;

use super::patterns::{SEGMENTS, flat, in_segments, of_keys};
use super::peer::Peer;
use super::{Bench, Table, Target};
use crate::{
    Algorithm, Backend, Control, ElementType, Engine, Error, Result, RowLengths, RunSpec, Source, Status,
};

const LOG2: u32 = 27;
/// Verifying every run at full length would take far longer than timing it.
const MOST_VERIFIED: u64 = 1 << 22;

impl Bench {
    pub(super) fn time_gpu_patterns(&self, table: &mut Table) -> Result<()> {
        let (length, control) = (1 << (LOG2 - self.shrink), &Control::new());
        let peers: [(_, &[_], _, _); 2] = [
            ("cub_patterns.cu", &[], include_str!("../../../tests/peers/cub_patterns.cu"), length),
            (
                "cusparse.cu",
                &["-lcusparse"],
                include_str!("../../../tests/peers/cusparse.cu"),
                self.entries(),
            ),
        ];
        let mut theirs = HashMap::new();
        for (name, libraries, source, size) in peers {
            let flags = [&["-O3", "-arch=native"], libraries].concat();
            match Peer::compile("nvcc", &flags, name, source).and_then(|peer| peer.times(&[size])) {
                Ok(times) => theirs.extend(times),
                Err(error) => table.notes.push(format!("{name} was skipped, since {error}.")),
            }
        }
        let mut engine = Engine::keeping_data();
        let mut time = |table: &mut Table, work: &str, spec: &RunSpec| {
            let spec = RunSpec { backend: Backend::Gpu, repeat: Some(self.rounds.into()), ..spec.clone() };
            let mut short = RunSpec { repeat: Some(1), ..spec.clone() };
            if let Source::Generate { length: Some(length), .. } = &mut short.data {
                *length = MOST_VERIFIED.min(*length);
            }
            table.require(engine.execute(&short)?.verdict.status != Status::Wrong, work);
            Ok::<_, Error>(engine.time(&spec, control)?.median_ns())
        };
        let beside = |table: &mut Table, work: &str, ours, peer, target| match theirs.get(work) {
            Some(theirs) => table.add(format!("GPU {work}"), ours, (peer, *theirs), target),
            None => {
                table.notes.push(format!("GPU {work} took {}, with no peer.", crate::text::duration(ours)))
            }
        };

        for flat in [ElementType::U32, ElementType::F32].into_iter().flat_map(|element| flat(length, element))
        {
            for spec in SEGMENTS.map(|each| RunSpec { segments: Some(each), ..flat.clone() }) {
                let work = &in_segments(&spec);
                let Some(ours) = self.includes(work).then(|| time(table, work, &spec)).transpose()? else {
                    continue;
                };
                if spec.algorithm.is_scan() {
                    beside(table, work, ours, "CUB scan by key", Target::Speed(1.0));
                } else {
                    let whole = time(table, work, &flat)?;
                    table.add(format!("GPU {work}"), ours, ("the flat one", whole), Target::Time(3.0));
                }
            }
        }
        for (work, algorithm, least) in
            [("compaction, half kept", Algorithm::Compact, 0.9), ("sort of u32", Algorithm::RadixSort, 0.6)]
        {
            if self.includes(work) {
                let ours = time(table, work, &of_keys(algorithm, length))?;
                beside(table, work, ours, "CUB", Target::Speed(least));
            }
        }
        let mut times = Vec::new();
        for lengths in
            [RowLengths::Even, RowLengths::PowerLaw].into_iter().filter(|_| self.includes("merge path"))
        {
            let (work, first_row) = (&format!("merge path, {lengths} rows"), table.rows.len());
            times.push(time(table, work, &self.matrix(lengths))?);
            beside(table, work, times[times.len() - 1], "cuSPARSE", Target::Speed(1.0));
            table.rows[first_row..].iter_mut().for_each(|row| row.binding = false);
        }
        if let [even, uneven] = times[..] {
            table.add(
                "GPU merge path, power-law rows",
                uneven,
                ("its own on even rows", even),
                Target::Time(1.3),
            );
        }

        drop(engine);
        for (name, spec, needed) in self.memory_cases(length) {
            let (work, spec) =
                (format!("GPU memory, {name}"), RunSpec { backend: Backend::Gpu, repeat: Some(1), ..spec });
            let timing = self.includes(&work).then(|| Engine::new().time(&spec, control)).transpose()?;
            if let Some(bytes) = timing.and_then(|timing| timing.device_bytes) {
                table.add(work, bytes as f64, ("its arrays", needed as f64), Target::Memory(1.1));
            }
        }
        Ok(())
    }
}
