//! Every operator on every type on the GPU, beside CUB where that has a call, or else that type's sum.

use std::collections::HashMap;
use std::time::Instant;

use super::operators::{Cell, SUM, summarise};
use super::peer::Peer;
use super::{Bench, Table, Target};
use crate::named::Named;
use crate::{Algorithm, Backend, Control, ElementType, Engine, Op, Result, RunSpec, Status};

const LOG2: u32 = 27;
/// Reading back and verifying every cell at full length would take far longer than timing them.
const VERIFIED_LOG2: u32 = 18;
const ROW: u64 = 16;
const CUB: &str = "CUB";

impl Cell {
    fn on_gpu(self, log2: u32) -> RunSpec {
        RunSpec { backend: Backend::Gpu, ..self.spec(log2) }
    }

    /// The least speed beside its peer, if it has a target.
    fn least_speed(self) -> Option<f64> {
        match (self.op, self.algorithm.is_scan()) {
            (Op::Min | Op::Max | Op::MinMax | Op::MinLoc | Op::MaxLoc | Op::Mean, false) => Some(0.95),
            (Op::Histogram, _) => Some(0.8),
            (Op::Max, true) => Some(1.05),
            (Op::Sum, true) if self.element.bytes() == 8 => Some(1.05),
            _ => None,
        }
    }
}

/// Nanoseconds by the name of a row.
fn cub_times(log2: u32) -> Result<HashMap<String, f64>> {
    let source = include_str!("../../../tests/peers/cub_operators.cu");
    Peer::compile("nvcc", &["-O3", "-arch=native"], "cub_operators.cu", source)?.times(&[log2.into()])
}

impl Bench {
    pub(super) fn time_gpu_operators(&self, table: &mut Table) -> Result<()> {
        let (log2, control) = (LOG2 - self.shrink, &Control::new());
        let cub = cub_times(log2).unwrap_or_else(|error| {
            table.notes.push(format!("CUB was skipped, since {error}."));
            HashMap::new()
        });
        let (mut engine, mut checker, mut sums) = (Engine::keeping_data(), Engine::new(), HashMap::new());
        let mut time = |spec| {
            Ok::<_, crate::Error>(
                engine.time(&RunSpec { repeat: Some(self.rounds.into()), ..spec }, control)?.median_ns(),
            )
        };
        let first_row = table.rows.len();
        let mut cells = Vec::from_iter(Cell::all());
        // An operator's reduction and scan share their data.
        cells.sort_by_key(|cell| (cell.element as u8, Op::ALL.iter().position(|op| *op == cell.op)));
        let is_asked = |cell: &Cell| self.includes(&cell.name());
        let is_peer = |sum: &Cell| {
            sum.op == Op::Sum && cells.iter().any(|cell| cell.element == sum.element && is_asked(cell))
        };
        for &cell in cells.iter().filter(|cell| is_asked(cell) || is_peer(cell)) {
            let (name, kind) = (cell.name(), (cell.element as u8, cell.algorithm.is_scan()));
            let small = RunSpec { repeat: Some(1), ..cell.on_gpu(VERIFIED_LOG2.min(log2)) };
            table.require(checker.execute(&small)?.verdict.status != Status::Wrong, &name);
            let ours = time(cell.on_gpu(log2))?;
            let summed = *sums.entry(kind).or_insert(ours);
            let peer = cub.get(&name).map_or((SUM, summed * cell.weight()?), |theirs| (CUB, *theirs));
            let least = cell.least_speed().filter(|_| !cub.is_empty());
            table.add(format!("GPU {name}"), ours, peer, Target::Speed(least.unwrap_or(1.0)));
            table.rows.last_mut().into_iter().for_each(|row| row.binding = least.is_some());

            let rows = format!("{} sums of rows of {ROW}", cell.element);
            if let Some(theirs) = cub.get(&rows).filter(|_| cell.op == Op::Sum && cell.algorithm.is_scan()) {
                let league = Some((1 << log2) / ROW);
                let ours = time(RunSpec { algorithm: Algorithm::TeamReduce, league, ..cell.on_gpu(log2) })?;
                table.add(format!("GPU {rows}"), ours, (CUB, *theirs), Target::Speed(1.2));
            }
        }
        for kind in ["reduction", "scan"] {
            summarise(table, first_row, &format!("GPU {kind}s"), |row| row.work.ends_with(kind));
            summarise(table, first_row, &format!("GPU {kind}s with a target"), |row| {
                row.work.ends_with(kind) && row.binding
            });
        }

        for bins in [1, 7, 62, 64] {
            let cell =
                Cell { op: Op::Histogram, element: ElementType::F32, algorithm: Algorithm::RangeReduce };
            let started = Instant::now();
            checker.execute(&RunSpec { bins, repeat: Some(1), trace: true, ..cell.on_gpu(10) })?;
            let work = format!("GPU histogram of {bins} bins, first run");
            table.add(work, started.elapsed().as_nanos() as f64, ("1 s", 1e9), Target::Time(1.0));
        }
        Ok(())
    }
}
