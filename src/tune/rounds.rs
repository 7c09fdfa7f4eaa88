//! Fills a sweep in: verifies every cell, times them in shuffled rounds, and times the contenders again.
//!
//! A visit to a cell gives one sample, the median of enough runs to outlast a hiccup. Runs back to
//! back share the machine's mood, so only samples from different rounds count as independent.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Cell, CellStatus, Choice, Diagnosis, Estimate, Setting, Stage, Sweep};
use crate::error::within;
use crate::plan::Plan;
use crate::run::Report;
use crate::spec::RunSpec;
use crate::verify::Status;
use crate::{Control, Error, Result};

const VISIT_NS: f64 = 3e6;
const MOST_RUNS_IN_A_VISIT: f64 = 255.0;
/// A cell that could win gets this many samples, whatever the budget.
pub(super) const FEWEST_ROUNDS: u64 = 3;
/// The first rounds' share of the budget. The rest is for the contenders.
const SURVEY_SHARE: f64 = 0.6;
/// A cell whose fastest sample is this many times the best's median is out of the race.
const HOPELESS: f64 = 2.0;
/// A cell within this factor of the best is a contender, even if it is not tied.
const CLOSE: f64 = 1.15;
const MOST_CONTENDERS: usize = 12;
/// Timing again can hand the lead to a cell that has not been, which then gets its turn.
const MOST_FINALS: usize = 3;
const SNAPSHOT_EVERY: Duration = Duration::from_millis(100);
const RECORDINGS_BYTES: u64 = 64 << 20;

/// How many runs of `run_ns` each make one sample.
pub(super) fn runs_in_a_visit(run_ns: f64) -> u64 {
    (VISIT_NS / run_ns).clamp(1.0, MOST_RUNS_IN_A_VISIT) as u64
}

/// How long a sweep measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effort {
    /// Rounds over all the cells. The contenders get twice as many more.
    pub rounds: u64,
    /// No round begins after this much timing, beyond the few that a ranking needs.
    pub budget: Duration,
    /// Of the order within each round.
    pub seed: u64,
}

impl Default for Effort {
    fn default() -> Self {
        Self { rounds: 15, budget: Duration::from_secs(10), seed: 1 }
    }
}

/// A verified run of a cell.
pub(super) struct Verified {
    pub status: CellStatus,
    pub reason: Option<String>,
    pub report: Report,
}

/// What is swept: an engine, or the user's own code.
pub(super) trait Subject {
    fn plan(&mut self, spec: &RunSpec) -> Result<Plan>;

    /// Runs `spec.repeat` times, recording where that is affordable.
    fn verify(&mut self, spec: &RunSpec) -> Result<Verified>;

    /// The median nanoseconds of `spec.repeat` warm runs, with recording off.
    fn time(&mut self, spec: &RunSpec) -> Result<f64>;

    /// What a run reads and writes.
    fn bytes(&self, _spec: &RunSpec, _plan: &Plan) -> Option<u64> {
        None
    }
}

/// Cells are numbered as in the sweep, and the reference comes after them.
pub(super) struct Session<'a> {
    sweep: &'a mut Sweep,
    subject: &'a mut dyn Subject,
    effort: Effort,
    control: &'a Control,
    watch: &'a mut dyn FnMut(&Sweep),
    random: fastrand::Rng,
    /// Each cell's last run in nanoseconds, and its last visit in seconds.
    costs: Vec<(f64, f64)>,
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
        let (costs, started) = (vec![(0.0, 0.0); sweep.cells.len() + 1], Instant::now());
        let random = fastrand::Rng::with_seed(effort.seed);
        let mut session =
            Self { sweep, subject, effort, control, watch, random, costs, started, last_snapshot: started };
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
            self.survey()?;
            self.confirm()?;
        }
        self.sweep.rank();
        self.explain()
    }

    fn cell(&mut self, index: usize) -> &mut Cell {
        let Sweep { cells, reference, .. } = &mut *self.sweep;
        cells.get_mut(index).unwrap_or_else(|| reference.get_or_insert_default())
    }

    fn spec(&mut self, index: usize, runs: u64) -> RunSpec {
        let options = self.cell(index).options.clone();
        RunSpec { repeat: Some(runs), ..self.sweep.with_options(self.sweep.base.clone(), &options) }
    }

    fn verify_all(&mut self) -> Result<()> {
        let count = self.sweep.cells.len();
        let mut order: Vec<_> = (0..count).collect();
        self.group_by_data(&mut order);
        let mut refusals = Vec::new();
        self.report(Stage::Verifying, None);
        for (done, index) in order.into_iter().enumerate() {
            refusals.extend(self.verify(index)?);
            let checks = self.started.elapsed().as_secs_f64() / (done + 1) as f64 * (count - done - 1) as f64;
            let round = self.costs.iter().map(|cost| cost.1).sum::<f64>() / (done + 1) as f64 * count as f64;
            let timing = self.survey_seconds(round, 0, 0.0) + self.final_seconds(round / count as f64);
            self.report(Stage::Verifying, Some(checks + timing));
        }
        // With no adapter, say, the fault is not in the settings.
        let of_settings = |error: &Error| matches!(error, Error::Invalid(_) | Error::Limit { .. });
        let hopeless = refusals.len() == count && !refusals.iter().any(of_settings);
        refusals.pop().filter(|_| hopeless).map_or(Ok(()), Err)
    }

    /// Returns the error that refused the cell, if one did.
    fn verify(&mut self, index: usize) -> Result<Option<Error>> {
        self.control.check()?;
        let spec = self.spec(index, 1);
        let Verified { status, reason, report } = match self.subject.verify(&spec) {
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
            self.costs[index] = (nanoseconds, (nanoseconds + nanoseconds.max(VISIT_NS)) / 1e9);
        }
        self.drop_largest_recordings();
        Ok(None)
    }

    fn refuse(&mut self, index: usize, error: Error) -> Result<Error> {
        // A file that one cell cannot read, none can.
        if matches!(error, Error::Cancelled | Error::File { .. }) {
            return Err(error);
        }
        let cell = self.cell(index);
        (cell.status, cell.reason) = (CellStatus::Refused, Some(error.to_string()));
        (cell.samples, cell.time) = (Vec::new(), None);
        Ok(error)
    }

    fn is_automatic(&mut self, index: usize, spec: &RunSpec, plan: &Plan) -> bool {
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

    /// Visits `order` once, shuffled. `later` is the seconds that will be left after this round.
    fn round(&mut self, stage: Stage, mut order: Vec<usize>, later: f64) -> Result<()> {
        self.random.shuffle(&mut order);
        self.group_by_data(&mut order);
        let mut rest = self.seconds_for(&order);
        for index in order {
            self.control.check()?;
            let (run_ns, visit_seconds) = self.costs[index];
            let spec = self.spec(index, runs_in_a_visit(run_ns));
            let began = Instant::now();
            match self.subject.time(&spec) {
                Ok(nanoseconds) => {
                    self.costs[index] = (nanoseconds.max(1.0), began.elapsed().as_secs_f64());
                    let cell = self.cell(index);
                    cell.samples.push(nanoseconds.max(1.0));
                    cell.time = Estimate::of(&cell.samples);
                }
                Err(error) => drop(self.refuse(index, error)?),
            }
            rest -= visit_seconds;
            self.report(stage, Some(rest + later));
        }
        self.sweep.rank();
        Ok(())
    }

    fn seconds_for(&self, cells: &[usize]) -> f64 {
        cells.iter().map(|index| self.costs[*index].1).sum()
    }

    /// The seconds of the survey that are left after `done` rounds have taken `spent`.
    fn survey_seconds(&self, round: f64, done: u64, spent: f64) -> f64 {
        let [all, fewest] = [self.effort.rounds, self.effort.rounds.min(FEWEST_ROUNDS)]
            .map(|rounds| rounds.saturating_sub(done) as f64 * round);
        (self.effort.budget.as_secs_f64() * SURVEY_SHARE - spent).min(all).max(fewest)
    }

    fn final_budget(&self) -> f64 {
        self.effort.budget.as_secs_f64() * (1.0 - SURVEY_SHARE)
    }

    /// A guess, since the contenders are not known yet.
    fn final_seconds(&self, visit: f64) -> f64 {
        let contenders = self.sweep.cells.len().min(MOST_CONTENDERS / 2) as f64;
        (2.0 * self.effort.rounds as f64 * contenders * visit).min(self.final_budget())
    }

    fn survey(&mut self) -> Result<()> {
        let (began, budget) = (Instant::now(), self.effort.budget.as_secs_f64() * SURVEY_SHARE);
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
                cell if cell.status == CellStatus::Refused => false,
                _ if round == 0 => true,
                cell if round < FEWEST_ROUNDS => could_win(cell) || spent <= budget,
                cell => spent <= budget && (could_win(cell) || round as f64 * self.costs[*index].1 <= share),
            };
            let order: Vec<_> = (0..self.sweep.cells.len()).filter(deserves).collect();
            let seconds = self.seconds_for(&order);
            let later = self.survey_seconds(seconds, round + 1, spent + seconds)
                + self.final_seconds(seconds / order.len().max(1) as f64);
            self.round(Stage::Timing, order, later)?;
        }
        Ok(())
    }

    /// The automatic choice's number, after making it the reference if no cell is it.
    fn find_automatic(&mut self) -> Result<Option<usize>> {
        let Some(best) = self.sweep.best_cell() else { return Ok(None) };
        let (options, mut index) = (self.sweep.left_alone(&best.options), self.sweep.cells.len());
        if let Some(among_cells) = self.sweep.automatic_index() {
            (self.sweep.reference, index) = (None, among_cells);
        } else if self.sweep.reference.as_ref().is_none_or(|reference| reference.options != options) {
            self.sweep.reference = Some(Cell { options, automatic: true, ..Cell::default() });
            self.verify(index)?;
        }
        Ok(self.cell(index).status.is_right().then_some(index))
    }

    /// The lowest of many noisy medians is partly luck, which more samples of the few wash out.
    fn confirm(&mut self) -> Result<()> {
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
            let (began, rounds) = (Instant::now(), 2 * self.effort.rounds);
            for round in 0..rounds {
                let time_left = self.final_budget() - began.elapsed().as_secs_f64();
                if round >= FEWEST_ROUNDS && time_left < 0.0 {
                    break;
                }
                contenders.retain(|index| self.cell(*index).status.is_right());
                let seconds = self.seconds_for(&contenders);
                let later = ((rounds - round - 1) as f64 * seconds).min(time_left - seconds).max(0.0);
                self.round(Stage::Confirming, contenders.clone(), later)?;
            }
            contenders.into_iter().for_each(|index| self.cell(index).confirmed = true);
        }
        Ok(())
    }

    /// Finds why the automatic choice lost, if it did.
    fn explain(&mut self) -> Result<()> {
        let is_beaten = |cell: &&Cell| !cell.tied && self.sweep.gain() > Some(1.0);
        let Some(automatic) = self.sweep.automatic().filter(is_beaten) else { return Ok(()) };
        // The last of a few runs is warm, and is the one that is recorded.
        let spec = RunSpec { repeat: Some(FEWEST_ROUNDS), ..self.sweep.spec_of(automatic) };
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
        self.sweep.rank();
        (self.watch)(self.sweep);
        self.last_snapshot = Instant::now();
    }
}

impl Verified {
    pub fn by_verdict(report: Report) -> Self {
        let status = match report.verdict.status {
            Status::Exact => CellStatus::Exact,
            Status::Rounding => CellStatus::Rounding,
            Status::Unchecked => CellStatus::Unchecked,
            Status::Wrong => CellStatus::Wrong,
        };
        let reason = (status == CellStatus::Wrong).then(|| report.verdict.explanation.clone());
        Self { status, reason, report }
    }
}
