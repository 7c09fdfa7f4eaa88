//! The GPU suite. Each figure comes from `Engine::execute`, as `upsweep run` gets it.

use super::peer::{Peer, figure};
use super::{Bench, Table, Target};
use crate::{Algorithm, Backend, ElementType, Engine, Error, Result, RunSpec, Source, Status};

const SIZES: [u32; 3] = [20, 24, 28];
const ROW: u64 = 4096;
const COPY: &str = "device copy";

/// Each algorithm, the CUB job that it is held to, and its target.
const CONTESTS: [(Algorithm, &str, &str, Target); 4] = [
    (Algorithm::RangeReduce, "reduce", "CUB reduce", Target::Speed(1.0)),
    (Algorithm::TeamReduce, "reduce", "CUB reduce", Target::Speed(0.9)),
    (Algorithm::SinglePassScan, "scan", "CUB scan", Target::Speed(0.97)),
    (Algorithm::HierarchicalScan, "copy", COPY, Target::Time(2.0)),
];

/// The nanoseconds of one job in the CSV that `cub.cu` prints.
fn cub_time(csv: &str, job: &str, element: ElementType) -> Result<f64> {
    let prefix = format!("cub,{job},{element},");
    let microseconds = csv.lines().find_map(|line| line.strip_prefix(&prefix)?.split(',').nth(1));
    Ok(figure(microseconds.unwrap_or_default())? * 1e3)
}

impl Bench {
    pub(super) fn finds_hardware(&self, table: &mut Table) -> Result<bool> {
        let Some((info, _)) =
            crate::gpu::list_adapters().into_iter().next().filter(|(_, limits)| !limits.software)
        else {
            let reason = "the GPU suite needs a hardware adapter, and there is none";
            if self.suite.is_some() {
                return Err(Error::Unsupported(reason.to_owned()));
            }
            table.notes.push(format!("Skipped: {reason}."));
            return Ok(false);
        };
        table
            .notes
            .push(format!("GPU: {}, medians of {} warm runs; CUB's are of 21.", info.name, self.rounds));
        Ok(true)
    }

    pub(super) fn time_gpu(&self, table: &mut Table) -> Result<()> {
        let cub = Peer::compile(
            "nvcc",
            &["-O3", "-arch=native"],
            "cub.cu",
            include_str!("../../../tests/peers/cub.cu"),
        );
        table.notes.extend(cub.as_ref().err().map(|error| format!("CUB was skipped, since {error}.")));
        let mut engine = Engine::new();
        for size in SIZES {
            let (log2, first_row) = (size - self.shrink, table.rows.len());
            let csv = cub.as_ref().ok().map(|cub| cub.run(&[log2.into()])).transpose()?;
            for element in [ElementType::U32, ElementType::F32] {
                for (algorithm, job, peer, target) in CONTESTS {
                    let work = format!("{element} {algorithm}, 2^{log2}");
                    let mut run = |trace| {
                        let league =
                            (algorithm == Algorithm::TeamReduce).then(|| (1u64 << log2).div_ceil(ROW));
                        let (data, repeat) = (Source::random(1 << log2, 1), Some(self.rounds.into()));
                        let (backend, element) = (Backend::Gpu, Some(element));
                        let report = engine.execute(&RunSpec {
                            algorithm,
                            backend,
                            element,
                            data,
                            league,
                            repeat,
                            trace,
                            ..RunSpec::default()
                        })?;
                        table.require(report.verdict.status != Status::Wrong, &work);
                        Ok::<_, Error>(report.timing)
                    };
                    let (off, on) =
                        (run(false)?, (size == SIZES[2] || csv.is_none()).then(|| run(true)).transpose()?);
                    if let Some(csv) = &csv {
                        table.add(&work, off.median_ns(), (peer, cub_time(csv, job, element)?), target);
                    }
                    let Some(on) = on else { continue };
                    table.add(
                        format!("{work}, recording"),
                        on.median_ns(),
                        ("recording off", off.median_ns()),
                        Target::Time(1.05),
                    );
                    let arrays = (if algorithm.is_scan() { 8u64 } else { 4 } << log2) as f64;
                    if let Some(bytes) = on.device_bytes {
                        table.add(
                            format!("{work}, memory"),
                            bytes as f64,
                            ("input and output", arrays),
                            Target::Memory(1.02),
                        );
                    }
                }
            }
            for row in &mut table.rows[first_row..] {
                row.binding = size == SIZES[2];
                if size == SIZES[0] && row.peer == COPY {
                    // At this length its time goes on its dispatches.
                    (row.binding, row.target) = (true, Target::Time(5.0));
                }
            }
        }
        Ok(())
    }
}
