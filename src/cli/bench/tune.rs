//! The tuning suite: whether sweeps, diagnoses and predictions can be trusted on this machine.

use super::{Bench, Table, Target};
use crate::named::Named;
use crate::tune::{Axis, Cell, CellStatus, Diagnosis, Effort, Loss, Setting, Sweep};
use crate::{Control, Engine, Error, Result, RunSpec, Source, Workload, host};

const LENGTH_LOG2: u32 = 18;
/// A uniform item costs about a three-hundredth of the others, so its runs are longer.
const UNIFORM_LENGTH_LOG2: u32 = 22;

fn best_of(sweep: &Sweep) -> Result<&Cell> {
    sweep.best_cell().ok_or_else(|| Error::Unsupported(format!("a sweep failed: {}", sweep.summary())))
}

fn nanoseconds(cell: Option<&Cell>) -> f64 {
    cell.and_then(|cell| cell.time).map_or(f64::NAN, |time| time.median)
}

fn settings(cell: &Cell) -> String {
    cell.options.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

impl Bench {
    pub(super) fn time_tuning(&self, table: &mut Table) -> Result<()> {
        self.ramp_on_two_threads(table)?;
        for &workload in Workload::ALL {
            self.recommendation(table, workload)?;
            self.prediction(table, workload)?;
        }
        Ok(())
    }

    fn tuning_spec(&self, workload: Workload) -> RunSpec {
        let log2 = if workload == Workload::Uniform { UNIFORM_LENGTH_LOG2 } else { LENGTH_LOG2 };
        RunSpec { workload, data: Source::random(1 << (log2 - self.shrink), 1), ..RunSpec::default() }
    }

    /// Each sweep has its own engine and its own order, so that it owes nothing to another.
    fn swept(&self, table: &mut Table, sweep: Sweep, seed: u64) -> Result<Sweep> {
        let effort = Effort { rounds: self.rounds.into(), seed, ..Effort::default() };
        let sweep = sweep.run(&mut Engine::keeping_data(), effort, &Control::new(), |_| {})?;
        let right = sweep.cells.iter().all(|cell| cell.status != CellStatus::Wrong);
        table.require(right, &format!("a sweep of {}", sweep.base.workload));
        Ok(sweep)
    }

    fn ramp_on_two_threads(&self, table: &mut Table) -> Result<()> {
        let two = |workload| RunSpec { threads: Some(2), ..self.tuning_spec(workload) };
        let schedules = vec![Axis::parse(Setting::Schedule, "static,stealing")?];
        let sweep = self.swept(table, Sweep::new("", two(Workload::Ramp), schedules)?, 1)?;
        let [fixed, stealing] = [0, 1].map(|index| nanoseconds(sweep.cells.get(index)));
        table.add("ramp, stealing on 2 threads", stealing, ("static", fixed), Target::Speed(1.3));

        let one_by_one = RunSpec { chunk: Some(1), ..two(Workload::Uniform) };
        for (run, spec, expected) in [
            ("static on ramp", two(Workload::Ramp), Loss::Imbalance),
            ("chunk 1 on uniform", one_by_one, Loss::SchedulingOverhead),
        ] {
            let diagnosis = Diagnosis::of(&Engine::new().execute(&spec)?);
            let met = diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.loss == Some(expected));
            let finding = diagnosis.map(|diagnosis| diagnosis.finding).unwrap_or_default();
            table
                .notes
                .push(format!("Diagnosis of {run} ({}): {finding}", if met { "met" } else { "MISSED" }));
        }
        Ok(())
    }

    fn recommendation(&self, table: &mut Table, workload: Workload) -> Result<()> {
        let spec = self.tuning_spec(workload);
        let axes = Axis::defaults(&spec, &Engine::new().plan(&spec)?);
        let blank = Sweep::new("", spec, axes)?;
        let (first, second) = (self.swept(table, blank.clone(), 1)?, self.swept(table, blank, 2)?);
        let recommended = best_of(&first)?;
        table.add(
            format!("{workload}, {}", settings(recommended)),
            nanoseconds(second.cell_at(&recommended.coordinates)),
            ("a second sweep's best", nanoseconds(Some(best_of(&second)?))),
            Target::Time(1.05),
        );
        Ok(())
    }

    /// No price comes from one of these cells.
    fn prediction(&self, table: &mut Table, workload: Workload) -> Result<()> {
        let spec = self.tuning_spec(workload);
        let chunks = if workload == Workload::Uniform { "1000,100000" } else { "100,10000" };
        let axes = vec![
            Axis::parse(Setting::Schedule, "static,stealing,shared-queue")?,
            Axis::parse(Setting::Chunk, chunks)?,
            Axis::parse(Setting::Threads, &format!("{},{}", host::cores().div_ceil(2), host::cores()))?,
        ];
        let predicted = self.swept(table, Sweep::predicting("", spec.clone(), axes.clone())?, 1)?;
        if let Some(reason) = &predicted.declined {
            table.notes.push(format!("{workload}: {reason}"));
            return Ok(());
        }
        let measured = self.swept(table, Sweep::new("", spec, axes)?, 1)?;
        let pair = |cell: &Cell| (nanoseconds(Some(cell)), nanoseconds(measured.cell_at(&cell.coordinates)));
        let error = |cell: &&Cell| (pair(cell).0 / pair(cell).1 - 1.0).abs();
        let mut cells: Vec<_> = predicted.cells.iter().collect();
        cells.sort_by(|a, b| error(a).total_cmp(&error(b)));
        for (which, cell, most) in
            [("median", cells.get(cells.len() / 2), 0.15), ("worst", cells.last(), 0.3)]
        {
            let Some(cell) = cell else { continue };
            let work = format!("{workload}, predicted, {which} of {}", cells.len());
            table.add(work, pair(cell).0, ("measured", pair(cell).1), Target::Within(most));
        }
        let worst = cells.last().map(|cell| settings(cell)).unwrap_or_default();
        table.notes.push(format!("The worst prediction for {workload} (schedule, chunk, threads): {worst}."));
        Ok(())
    }
}
