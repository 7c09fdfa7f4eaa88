//! Every operator on every type, beside that type's sum and beside a plain loop.

use std::hint::black_box;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{Bench, Comparison, Table, Target, timed};
use crate::data::{Generator, Source};
use crate::named::Named;
use crate::op::{Element, Histogram, ItemReducer, Loops, Operation, Reducer};
use crate::run::median;
use crate::spec::Algorithm;
use crate::{Control, ElementType, Engine, Op, Result, RunSpec, Status, host};

const LOG2: u32 = 24;
const BINS: u64 = 64;
pub const SUM: &str = "sum, byte for byte";

/// One cell of the table.
#[derive(Clone, Copy)]
pub struct Cell {
    pub op: Op,
    pub element: ElementType,
    pub algorithm: Algorithm,
}

impl Cell {
    /// A type's sum comes before its other operators.
    pub fn all() -> impl Iterator<Item = Self> {
        let kinds = [Algorithm::RangeReduce, Algorithm::SinglePassScan].into_iter();
        let pairs =
            kinds.flat_map(|algorithm| ElementType::ALL.iter().map(move |element| (algorithm, *element)));
        let cells = pairs
            .flat_map(|(algorithm, element)| Op::ALL.iter().map(move |&op| Self { op, element, algorithm }));
        cells.filter(|cell| {
            let can_run = !cell.op.needs_network() && (cell.op.can_be_scanned() || !cell.algorithm.is_scan());
            can_run && cell.operation().is_ok()
        })
    }

    pub fn operation(self) -> Result<Operation> {
        Operation::new(self.op, self.element, 1, BINS as usize)
    }

    pub fn name(self) -> String {
        format!(
            "{} {} {}",
            self.element,
            self.op,
            if self.algorithm.is_scan() { "scan" } else { "reduction" }
        )
    }

    pub fn spec(self, log2: u32) -> RunSpec {
        let Self { op, element, algorithm } = self;
        let data = Source::generate(Generator::Random, 1 << log2);
        RunSpec {
            op,
            element: Some(element),
            algorithm,
            data,
            bins: BINS,
            trace: false,
            ..RunSpec::default()
        }
    }

    /// What an item takes to read and to write, over what it takes in a sum.
    pub fn weight(self) -> Result<f64> {
        let (operation, writes) = (self.operation()?, usize::from(self.algorithm.is_scan()));
        let bytes = operation.item_bytes() + writes * operation.layout().bytes();
        Ok(bytes as f64 / ((1 + writes) * self.element.bytes()) as f64)
    }

    fn target(self) -> f64 {
        match self.op {
            Op::Histogram => 5.0,
            Op::Affine => 2.5,
            Op::Product if self.element.bytes() == 8 => 2.5,
            _ if self.algorithm.is_scan() => 1.5,
            _ => 1.3,
        }
    }
}

/// Says the median and the worst ratio of time, among some of the rows from `first` on.
pub fn summarise(table: &mut Table, first: usize, what: &str, is_among: impl Fn(&Comparison) -> bool) {
    let rows = Vec::from_iter(table.rows[first..].iter().filter(|row| is_among(row)));
    let ratio = |row: &&Comparison| row.ours / row.theirs;
    let Some(worst) = rows.iter().copied().max_by(|a, b| ratio(a).total_cmp(&ratio(b))) else { return };
    let (middle, most) = (median(rows.iter().map(ratio).collect()), ratio(&worst));
    let missed = rows.iter().filter(|row| row.binding && !row.judged().3).count();
    table.notes.push(format!(
        "{what}: {} cells, {missed} missed. The median is {middle:.2}× the peer's time, and the worst {most:.2}×, for {}.",
        rows.len(),
        worst.work
    ));
}

impl Bench {
    pub(super) fn time_operators(&self, table: &mut Table) -> Result<()> {
        const LOOP: &str = "plain loop";
        let (log2, control) = (LOG2 - self.shrink, &Control::new());
        let [mut sums, mut engine, mut alone] = [(); 3].map(|()| Engine::keeping_data());
        let first = table.rows.len();
        for cell in Cell::all().filter(|cell| self.includes(&cell.name())) {
            let spec = RunSpec { repeat: Some(1), ..cell.spec(log2) };
            let (sum, on_one) =
                (RunSpec { op: Op::Sum, ..spec.clone() }, RunSpec { threads: Some(1), ..spec.clone() });
            [&mut engine, &mut alone].into_iter().for_each(|own| *own = Engine::keeping_data());
            table.require(engine.execute(&spec)?.verdict.status != Status::Wrong, &cell.name());
            let (operation, input) = engine.input(&spec, control)?;
            let written = if cell.algorithm.is_scan() { operation.layout().bytes() as u64 } else { 0 };
            let mut output = host::zeroed::<u64>("the benchmark", (written << log2).div_ceil(8))?;
            let [ours, summed, ours_alone, looped] = self.interleave([
                &mut || Ok(engine.time(&spec, control)?.median_ns()),
                &mut || Ok(sums.time(&sum, control)?.median_ns()),
                &mut || Ok(alone.time(&on_one, control)?.median_ns()),
                &mut || {
                    timed(1, || {
                        operation.with_loops(PlainLoop {
                            input: input.bytes(),
                            output: cast_slice_mut(&mut output),
                        });
                        Ok(())
                    })
                },
            ])?;
            if cell.op != Op::Sum {
                table.add(cell.name(), ours, (SUM, summed * cell.weight()?), Target::Time(cell.target()));
            }
            table.add(format!("{}, 1 thread", cell.name()), ours_alone, (LOOP, looped), Target::Time(1.0));
        }
        let is_histogram = |row: &Comparison| row.work.contains("histogram");
        summarise(table, first, "Reductions", |row| {
            row.peer == SUM && row.work.ends_with("reduction") && !is_histogram(row)
        });
        summarise(table, first, "Histograms", |row| row.peer == SUM && is_histogram(row));
        summarise(table, first, "Scans", |row| row.peer == SUM && row.work.ends_with("scan"));
        summarise(table, first, "On one thread", |row| row.peer == LOOP);
        Ok(())
    }
}

/// A `for` loop over the operator's own join. It scans if there is room for an output.
struct PlainLoop<'a> {
    input: &'a [u8],
    output: &'a mut [u8],
}

impl Loops for PlainLoop<'_> {
    type Output = ();

    fn join_items<R: ItemReducer>(self) {
        let (reducer, items) =
            (R::default(), cast_slice::<u8, R::Item>(black_box(self.input)).iter().enumerate());
        let mut total = reducer.init();
        if self.output.is_empty() {
            items.for_each(|(index, item)| reducer.join(&mut total, &R::lift(*item, index)));
        } else {
            for ((index, item), slot) in items.zip(cast_slice_mut(self.output)) {
                reducer.join(&mut total, &R::lift(*item, index));
                *slot = R::store(total);
            }
        }
        black_box(R::store(total));
    }

    fn count_in_bins<T: Element>(self, histogram: Histogram<T>) {
        let mut counts = histogram.init();
        cast_slice(self.input).iter().for_each(|item| counts[histogram.bin(*item)] += 1);
        black_box(counts);
    }
}
