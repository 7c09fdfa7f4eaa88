//! Fills a sweep in: verifies every cell, times them in shuffled rounds, and times the contenders again.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::effort::{Allowance, FEWEST_ROUNDS};
use super::samples::{Samples, VISIT_NS, runs_in_a_visit};
pub(super) use super::subject::{Subject, Verified};
use super::{Cell, CellStatus, Choice, Diagnosis, Effort, Estimate, Setting, Stage, Sweep};
use crate::error::within;
use crate::plan::Plan;
use crate::run::Disturbance;
use crate::spec::RunSpec;
use crate::{Control, Error, Result};

/// A cell whose fastest sample is this many times the best's median is out of the race.
const HOPELESS: f64 = 2.0;
/// A cell within this factor of the best is a contender, even if it is not tied.
const CLOSE: f64 = 1.15;
/// A GPU's times repeat well. Once this many lie within this factor, more would not change the ranking.
const SETTLED: (usize, f64) = (7, 1.03);
const MOST_CONTENDERS: usize = 12;
/// Timing again can hand the lead to a cell that has not been, which then gets its turn.
const MOST_FINALS: usize = 3;
/// Retiming stops after this many rounds in a row that replace nothing.
const FRUITLESS_ROUNDS: u32 = 2;
/// Before this, or a quarter of the budget, too few cells have been seen to speak of an overrun.
const FIRST_FORECAST: Duration = Duration::from_secs(1);
const SNAPSHOT_EVERY: Duration = Duration::from_millis(100);
const RECORDINGS_BYTES: u64 = 64 << 20;

type Keep = fn(&mut Samples, (f64, Disturbance));

/// What is known of a cell's timing.
#[derive(Clone, Default)]
struct Visits {
    /// Of the last run and the last visit.
    run_ns: f64,
    seconds: f64,
    samples: Samples,
}

/// Cells are numbered as in the sweep, and the reference comes after them.
pub(super) struct Session<'a> {
    sweep: &'a mut Sweep,
    subject: &'a mut dyn Subject,
    effort: Effort,
    control: &'a Control,
    watch: &'a mut dyn FnMut(&Sweep),
    random: fastrand::Rng,
    visits: Vec<Visits>,
    allowance: Allowance,
    started: Instant,
    last_snapshot: Instant,
}

impl<'a> Session<'a> {
    /// A cancelled sweep is not an error: it keeps its cells, and its stage says so.
    pub fn run(
        sweep: &'a mut Sweep,
        subject: &'a mut dyn Subject,
        (effort, control): (Effort, &'a Control),
        watch: &'a mut dyn FnMut(&Sweep),
    ) -> Result<()> {
        within("the number of rounds", effort.rounds, 1..=1000, "each times every cell")?;
        let now = Instant::now();
        let mut session = Self {
            visits: vec![Visits::default(); sweep.cells.len() + 1],
            started: sweep.progress.started.unwrap_or(now),
            sweep,
            subject,
            effort,
            control,
            watch,
            random: fastrand::Rng::with_seed(effort.seed),
            allowance: effort.after(0.0),
            last_snapshot: now,
        };
        let stage = match session.fill_in() {
            Ok(()) => Stage::Finished,
            Err(Error::Cancelled) => Stage::Cancelled,
            Err(error) => return Err(error),
        };
        session.report(stage, None);
        Ok(())
    }

    fn fill_in(&mut self) -> Result<()> {
        self.verify_all()?;
        if self.sweep.is_simulated() {
            self.sweep.rank();
            self.find_automatic()?;
        } else {
            self.allowance = self.effort.after(self.started.elapsed().as_secs_f64());
            let began = Instant::now();
            self.survey()?;
            self.retime(began, self.allowance.survey + self.allowance.finals / 2.0)?;
            self.confirm(began)?;
        }
        self.sweep.rank();
        self.explain()
    }

    fn cell(&mut self, index: usize) -> &mut Cell {
        let Sweep { cells, reference, .. } = &mut *self.sweep;
        cells.get_mut(index).unwrap_or_else(|| reference.get_or_insert_default())
    }

    fn spec(&mut self, index: usize, runs: u64) -> RunSpec {
        let Sweep { cells, reference, .. } = &*self.sweep;
        let spec = cells.get(index).or(reference.as_ref()).map(|cell| self.sweep.spec_to_time(cell));
        RunSpec { repeat: Some(runs), ..spec.unwrap_or_default() }
    }

    fn verify_all(&mut self) -> Result<()> {
        let count = self.sweep.cells.len();
        let mut order: Vec<_> = (0..count).collect();
        // Shuffled, so that the first few cells are a fair guide to the time that all will take.
        self.random.shuffle(&mut order);
        self.group_by_data(&mut order);
        let mut refusals = Vec::new();
        self.report(Stage::Verifying, None);
        let mut second_began = None;
        for (done, index) in order.into_iter().enumerate() {
            refusals.extend(self.verify(index)?);
            // The first cell's time holds the loading of the data, so it says little of the others'.
            let each =
                second_began.get_or_insert_with(Instant::now).elapsed().as_secs_f64() / done.max(1) as f64;
            let checks = each * (count - done - 1) as f64;
            let visit = self.visits.iter().map(|it| it.seconds).sum::<f64>() / (done + 1) as f64;
            self.allowance = self.effort.after(self.started.elapsed().as_secs_f64() + checks);
            let timing =
                self.allowance.left_of_survey(visit * count as f64, 0, 0.0) + self.final_seconds(visit);
            self.report(Stage::Verifying, Some(checks + timing));
        }
        // With no adapter, say, the fault is not in the settings.
        let of_settings = |error: &Error| matches!(error, Error::Invalid(_) | Error::Limit { .. });
        let all_refused = refusals.len() == count;
        refusals.into_iter().find(|error| all_refused && !of_settings(error)).map_or(Ok(()), Err)
    }

    /// Returns the error that refused the cell, if one did.
    fn verify(&mut self, index: usize) -> Result<Option<Error>> {
        self.control.check()?;
        let mut spec = self.spec(index, 1);
        let outcome = self.subject.prices(&spec).and_then(|prices| {
            (self.cell(index).prices, spec.prices) = (prices, prices.or(spec.prices));
            self.subject.verify(&spec)
        });
        let Verified { status, reason, report } = match outcome {
            Ok(verified) => verified,
            Err(error) => return self.refuse(index, error).map(Some),
        };
        let plan = Plan { partitions: None, notes: Vec::new(), ..report.plan.clone() };
        let (simulated, nanoseconds) = (self.sweep.is_simulated(), report.timing.median_ns().max(1.0));
        let automatic = self.is_automatic(index, &spec, &plan);
        let oversubscribed = !simulated && plan.threads > Some(self.sweep.cores);
        let (bytes, software) = (self.subject.bytes(&spec, &plan), report.timing.software);
        self.sweep.adapter = self.sweep.adapter.take().or_else(|| report.timing.adapter.clone());
        let recording = self.sweep.own_code.then(|| Arc::new(report));
        let cell = self.cell(index);
        let place = std::mem::take(cell);
        *cell = Cell { status, reason, automatic, oversubscribed, software, plan, bytes, recording, ..place };
        if simulated {
            cell.samples = vec![nanoseconds];
            cell.time = Estimate::of(&cell.samples);
        } else {
            let seconds = (nanoseconds + nanoseconds.max(VISIT_NS)) / 1e9;
            self.visits[index] = Visits { run_ns: nanoseconds, seconds, samples: Samples::default() };
        }
        self.drop_largest_recordings();
        Ok(None)
    }

    fn refuse(&mut self, index: usize, error: Error) -> Result<Error> {
        // A file that one cell cannot read, none can.
        if matches!(error, Error::Cancelled | Error::File { .. }) {
            return Err(error);
        }
        self.visits[index] = Visits::default();
        let cell = self.cell(index);
        (cell.status, cell.reason) = (CellStatus::Refused, Some(error.to_string()));
        (cell.samples, cell.time) = (Vec::new(), None);
        Ok(error)
    }

    fn is_automatic(&mut self, index: usize, spec: &RunSpec, plan: &Plan) -> bool {
        if self.sweep.varies_only_the_job() {
            // Nothing else is left to choose, so the mark is for the threads and length that a run gets.
            let mut usual = spec.clone();
            self.sweep.axes.iter().for_each(|axis| axis.setting.set(&mut usual, &Choice::Auto));
            let is_alike = |usual: Plan| (usual.threads, usual.length) == (plan.threads, plan.length);
            return self.subject.plan(&usual).is_ok_and(is_alike);
        }
        let options = self.cell(index).options.clone();
        let alone = self.sweep.left_alone(&options);
        if alone == options {
            return true;
        }
        // A number may be just what `auto` stands for.
        let could_be = |(own, alone): (&Choice, &Choice)| own == alone || *alone == Choice::Auto;
        let automatic = self.sweep.with_options(spec.clone(), &alone);
        options.iter().zip(&alone).all(could_be)
            && self.subject.plan(&automatic).is_ok_and(|its_plan| {
                let mut settings = self.sweep.axes.iter().map(|axis| axis.setting);
                settings.all(|setting| plan.resolved(setting, spec) == its_plan.resolved(setting, &automatic))
            })
    }

    fn drop_largest_recordings(&mut self) {
        let bytes = |cell: &Cell| cell.recording.as_ref().and_then(|it| it.trace()).map_or(0, |it| it.bytes);
        let Sweep { cells, reference, own_code: true, .. } = &mut *self.sweep else { return };
        while cells.iter().chain(&*reference).map(bytes).sum::<u64>() > RECORDINGS_BYTES {
            let largest = cells.iter_mut().chain(&mut *reference).max_by_key(|cell| bytes(cell));
            largest.into_iter().for_each(|cell| cell.recording = None);
        }
    }

    /// Brings cells of one length together, in a random order of lengths, so that each is made once.
    fn group_by_data(&mut self, order: &mut [usize]) {
        let Some(axis) = self.sweep.axis_of(Setting::Length) else { return };
        let turns: Vec<_> = self.sweep.axes[axis].values.iter().map(|_| self.random.u32(..)).collect();
        order.sort_by_key(|index| self.sweep.cells.get(*index).map(|cell| turns[cell.coordinates[axis]]));
    }

    /// Visits `order` once, shuffled, and hands each sample to `keep`. `later` is the seconds that
    /// will be left after this round.
    fn round(&mut self, stage: Stage, mut order: Vec<usize>, later: f64, keep: Keep) -> Result<()> {
        self.random.shuffle(&mut order);
        self.group_by_data(&mut order);
        let mut rest = self.seconds_for(&order);
        for index in order {
            self.control.check()?;
            rest -= self.visits[index].seconds;
            let spec = self.spec(index, runs_in_a_visit(self.visits[index].run_ns));
            let (threads, began) = (self.cell(index).plan.threads, Instant::now());
            match self.subject.sample(&spec, threads) {
                Ok(sample) => {
                    let visits = &mut self.visits[index];
                    (visits.run_ns, visits.seconds) = (sample.0, began.elapsed().as_secs_f64());
                    keep(&mut visits.samples, sample);
                    let samples = visits.samples.believed();
                    let cell = self.cell(index);
                    (cell.time, cell.samples) = (Estimate::of(&samples), samples);
                }
                Err(error) => drop(self.refuse(index, error)?),
            }
            self.report(stage, Some(rest + later));
        }
        self.sweep.disturbed = self.visits.iter().any(|visits| visits.samples.are_disturbed());
        self.sweep.rank();
        Ok(())
    }

    fn is_settled(&self, cell: &Cell) -> bool {
        let is_on_card = self.sweep.adapter.is_some() && !cell.software && cell.plan.threads.is_none();
        is_on_card
            && cell.samples.len() >= SETTLED.0
            && cell.time.is_some_and(|it| it.high <= SETTLED.1 * it.low)
    }

    fn seconds_for(&self, cells: &[usize]) -> f64 {
        cells.iter().map(|index| self.visits[*index].seconds).sum()
    }

    /// A guess, since the contenders are not known yet.
    fn final_seconds(&self, visit: f64) -> f64 {
        self.allowance.left_of_finals(self.sweep.cells.len().min(MOST_CONTENDERS / 2) as f64 * visit, 0, 0.0)
    }

    /// Replaces spoiled samples, while that works and will end within `seconds` of `began`.
    fn retime(&mut self, began: Instant, seconds: f64) -> Result<()> {
        let spoiled = |all: &[Visits]| all.iter().map(|visits| visits.samples.spoiled()).sum::<usize>();
        let mut fruitless = 0;
        while fruitless < FRUITLESS_ROUNDS {
            let order = (0..self.visits.len()).filter(|index| self.visits[*index].samples.spoiled() > 0);
            let (order, before) = (Vec::from_iter(order), spoiled(&self.visits));
            if order.is_empty() || began.elapsed().as_secs_f64() + self.seconds_for(&order) > seconds {
                break;
            }
            self.round(self.sweep.progress.stage, order, 0.0, Samples::replace)?;
            fruitless = if spoiled(&self.visits) < before { 0 } else { fruitless + 1 };
        }
        Ok(())
    }

    fn survey(&mut self) -> Result<()> {
        let (began, budget) = (Instant::now(), self.allowance.survey);
        for round in 0..self.effort.rounds {
            let spent = began.elapsed().as_secs_f64();
            let best = self.sweep.best_cell().and_then(|cell| self.sweep.score(cell));
            let could_win = |cell: &Cell| {
                let near = |(score, best): (Estimate, Estimate)| score.low < HOPELESS * best.median;
                cell.status.is_right() && self.sweep.score(cell).zip(best).is_none_or(near)
            };
            // A slow loser may use no more than an even share of the budget, beyond its first samples.
            let share = budget / self.sweep.cells.len() as f64;
            let deserves = |index: &usize| match &self.sweep.cells[*index] {
                cell if cell.status == CellStatus::Refused || self.is_settled(cell) => false,
                _ if round == 0 => true,
                cell if round < FEWEST_ROUNDS => could_win(cell) || spent <= budget,
                cell => {
                    spent <= budget
                        && (could_win(cell) || round as f64 * self.visits[*index].seconds <= share)
                }
            };
            let order: Vec<_> = (0..self.sweep.cells.len()).filter(deserves).collect();
            let seconds = self.seconds_for(&order);
            let later = self.allowance.left_of_survey(seconds, round + 1, spent + seconds)
                + self.final_seconds(seconds / order.len().max(1) as f64);
            self.round(Stage::Timing, order, later, Samples::add)?;
        }
        Ok(())
    }

    /// The automatic choice's number, after making it the reference if no cell is it.
    fn find_automatic(&mut self) -> Result<Option<usize>> {
        let Some(best) = self.sweep.best_cell() else { return Ok(None) };
        let (options, mut index) = (self.sweep.left_alone(&best.options), self.sweep.cells.len());
        if let Some(among_cells) = self.sweep.automatic_index() {
            (self.sweep.reference, index) = (None, among_cells);
        } else if self.sweep.varies_only_the_job() {
            return Ok(None);
        } else if self.sweep.reference.as_ref().is_none_or(|reference| reference.options != options) {
            self.sweep.reference = Some(Cell { options, automatic: true, ..Cell::default() });
            self.verify(index)?;
        }
        Ok(self.cell(index).status.is_right().then_some(index))
    }

    /// The lowest of many noisy medians is partly luck, which more samples of the few wash out.
    fn confirm(&mut self, timing_began: Instant) -> Result<()> {
        let whole = self.allowance.survey + self.allowance.finals;
        self.allowance.finals = (whole - timing_began.elapsed().as_secs_f64()).min(self.allowance.finals);
        let began = Instant::now();
        for _ in 0..MOST_FINALS {
            let mut standings = self.sweep.standings();
            let Some(&(leader, best)) = standings.first() else { break };
            let automatic = self.find_automatic()?;
            if self.cell(leader).confirmed && automatic.is_none_or(|index| self.cell(index).confirmed) {
                break;
            }
            // Other programs only ever add time, so a cell's lower bound says most about its chances.
            standings[1..].sort_by(|a, b| a.1.low.total_cmp(&b.1.low));
            let near = |score: &Estimate| score.ties_with(best) || score.low <= CLOSE * best.low;
            let near = standings.iter().filter(|(_, score)| near(score)).take(MOST_CONTENDERS);
            let mut contenders: Vec<_> = near.map(|(index, _)| *index).collect();
            contenders.extend(automatic.filter(|index| !contenders.contains(index)));
            for round in 0..2 * self.effort.rounds {
                let spent = began.elapsed().as_secs_f64();
                let Sweep { cells, reference, .. } = &*self.sweep;
                let mut all = contenders.iter().flat_map(|index| cells.get(*index).or(reference.as_ref()));
                let is_settled = all.all(|cell| self.is_settled(cell));
                if round >= FEWEST_ROUNDS && (is_settled || spent > self.allowance.finals) {
                    break;
                }
                contenders.retain(|index| self.cell(*index).status.is_right());
                let seconds = self.seconds_for(&contenders);
                let later = self.allowance.left_of_finals(seconds, round + 1, spent + seconds);
                self.round(Stage::Confirming, contenders.clone(), later, Samples::add)?;
            }
            self.retime(timing_began, whole)?;
            contenders.into_iter().for_each(|index| self.cell(index).confirmed = true);
        }
        Ok(())
    }

    /// Finds why the automatic choice lost, if it did.
    fn explain(&mut self) -> Result<()> {
        let is_beaten =
            |cell: &&Cell| !cell.tied && self.sweep.gain() > Some(1.0) && !self.sweep.varies_only_the_job();
        let Some(automatic) = self.sweep.automatic().filter(is_beaten) else { return Ok(()) };
        // The last of a few runs is warm, and is the one that is recorded.
        let spec = RunSpec { repeat: None, ..self.sweep.spec_to_time(automatic) };
        let diagnosis = self.subject.verify(&spec).ok().and_then(|run| Diagnosis::of(&run.report));
        self.sweep.diagnosis = diagnosis.filter(|diagnosis| diagnosis.loss.is_some());
        self.control.check()
    }

    fn report(&mut self, stage: Stage, seconds_left: Option<f64>) {
        let progress = &mut self.sweep.progress;
        if stage == progress.stage && self.last_snapshot.elapsed() < SNAPSHOT_EVERY {
            return;
        }
        progress.left = seconds_left.and_then(|left| Duration::try_from_secs_f64(left.max(0.0)).ok());
        let spent = self.started.elapsed();
        let fraction = progress.left.map_or(0.0, |left| spent.div_duration_f32(spent.saturating_add(left)));
        progress.fraction = if stage == Stage::Finished { 1.0 } else { progress.fraction.max(fraction) };
        progress.stage = stage;
        if let Some(left) = progress.left.filter(|_| spent > (self.effort.budget / 4).min(FIRST_FORECAST)) {
            progress.foresee(spent.saturating_add(left), self.effort);
        }
        self.sweep.rank();
        (self.watch)(self.sweep);
        self.last_snapshot = Instant::now();
    }
}
