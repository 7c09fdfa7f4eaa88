//! The search on one number of threads. Every run tries a schedule for each loop at once.

use super::runner::{Run, Runner, Setup};
use super::{Cell, Tuned, TunedLoop};
use crate::Result;
use crate::format::Loop;
use crate::format::stored::{Clause, Kind, Traits};
use crate::program::predict::{Variations, WORTHWHILE};
use crate::run::median;
use crate::text::duration;

/// Of fresh runs. More are made while the answer is unclear and there is time.
pub const USUAL_PAIRS: usize = 5;
const PAIRS: std::ops::RangeInclusive<usize> = 3..=21;
/// A cell stays in the race while it is within this of the leader after one run, and less after more.
const FIRST_MARGIN: f64 = 0.25;
const MOST_SAMPLES: usize = 9;
const MOST_FINE_RUNS: usize = 12;
/// The least nanoseconds that a chunk is thought to cost. It rules out ladders' hopeless rungs.
const LEAST_CLAIM: f64 = 10.0;

#[derive(Clone)]
pub struct Subject {
    pub at: usize,
    pub each: Loop,
    pub keys: Vec<u64>,
}

/// A loop's cells. The first is as written.
struct Field {
    subject: Subject,
    cells: Vec<Cell>,
    best: usize,
}

pub struct Search {
    threads: Option<u64>,
    fields: Vec<Field>,
    /// The whole program's runs, each with the cell that every loop had.
    history: Vec<(Vec<usize>, Run)>,
}

/// How many times as fast `new` is, if that is clear. By Mann and Whitney's test, chance would pass about
/// 3% of the time.
pub fn clear_gain(old: &[f64], new: &[f64]) -> Option<f64> {
    let wins = old.iter().map(|old| new.iter().filter(|new| *new < old).count()).sum::<usize>() as f64;
    let (pairs, all) = ((old.len() * new.len()) as f64, (old.len() + new.len()) as f64);
    let is_clear = pairs > 0.0 && wins - pairs / 2.0 >= 1.9 * (pairs * (all + 1.0) / 12.0).sqrt();
    is_clear.then(|| median(old.to_vec()) / median(new.to_vec())).filter(|gain| *gain > WORTHWHILE)
}

/// Runs two setups in turn, until their runs are `settled`. None if there is no time for enough.
pub fn duel(
    runner: &mut Runner,
    setups: [&Setup; 2],
    settled: impl Fn(&[Vec<Run>; 2]) -> bool,
) -> Result<Option<[Vec<Run>; 2]>> {
    // The search left room for these, so one slow run does not forfeit them.
    if runner.affordable() + 2 < 2 * PAIRS.start() {
        return Ok(None);
    }
    runner.stage = "Confirming";
    let mut runs = [Vec::new(), Vec::new()];
    for pair in 0..*PAIRS.end() {
        let is_enough = pair >= USUAL_PAIRS && settled(&runs);
        if is_enough || pair >= *PAIRS.start() && runner.affordable() < 2 - usize::from(pair < USUAL_PAIRS) {
            break;
        }
        for side in [pair % 2, 1 - pair % 2] {
            runs[side].push(runner.time(setups[side])?);
        }
    }
    Ok(Some(runs))
}

impl Field {
    /// Noise only adds time, so the fastest run counts as much as the middle one.
    fn score(&self, cell: usize, runner: &Runner) -> Option<f64> {
        let samples = &self.cells[cell].samples;
        let least = samples
            .iter()
            .copied()
            .reduce(f64::min)
            .filter(|_| runner.objection(&self.cells[cell]).is_none())?;
        Some((least + median(samples.clone())) / 2.0)
    }

    /// From the fastest.
    fn ranking(&self, runner: &Runner) -> Vec<(usize, f64)> {
        let mut ranking =
            Vec::from_iter((0..self.cells.len()).filter_map(|cell| Some((cell, self.score(cell, runner)?))));
        ranking.sort_by(|a, b| a.1.total_cmp(&b.1));
        ranking
    }

    fn leader(&self, runner: &Runner) -> usize {
        self.ranking(runner).first().map_or(0, |(cell, _)| *cell)
    }

    fn clause(&self, cell: usize) -> Option<Clause> {
        self.cells[cell].clause.or(self.subject.each.totals.clause)
    }

    /// Adds a cell, unless there is one like it.
    fn add(&mut self, clause: Clause) -> Option<usize> {
        let is_varied = self.subject.each.has(Traits::VARIED);
        let is_new = (usize::from(is_varied)..self.cells.len()).all(|cell| self.clause(cell) != Some(clause));
        is_new.then(|| {
            self.cells.push(Cell { clause: Some(clause), threads: self.cells[0].threads, ..Cell::default() });
            self.cells.len() - 1
        })
    }

    fn is_hopeless(&self, clause: Clause) -> bool {
        let (totals, chunk) = (&self.subject.each.totals, clause.chunk.unwrap_or(u64::MAX));
        let is_whole = clause.chunk.is_some()
            && self.subject.each.iterations_a_launch().is_some_and(|count| chunk >= count.max(2));
        is_whole
            || clause.kind != Kind::Guided
                && LEAST_CLAIM * (totals.iterations.unwrap_or(0) / chunk) as f64
                    > (totals.time * totals.threads) as f64
    }

    /// A chunk next to one of the two best.
    fn refine(&mut self, runner: &Runner) -> Option<usize> {
        let ranking = self.ranking(runner);
        let near = ranking.iter().take(2).filter(|(_, score)| *score < (1.0 + FIRST_MARGIN) * ranking[0].1);
        let clauses = Vec::from_iter(near.filter_map(|(cell, _)| self.clause(*cell)));
        let steps = |Clause { kind, chunk }| {
            let chunks = chunk.into_iter().flat_map(|chunk: u64| {
                [chunk / 2, chunk.saturating_mul(2), chunk / 4, chunk.saturating_mul(4)]
            });
            // Guided's chunk is only that of its last few claims, so small steps change nothing.
            chunks
                .skip(if kind == Kind::Guided { 3 } else { 0 })
                .map(move |chunk| Clause { kind, chunk: Some(chunk.clamp(1, i32::MAX as u64)) })
        };
        let is_allowed = |clause: &Clause| {
            runner.tuning.lists.kinds.is_empty() || runner.tuning.lists.kinds.contains(&clause.kind)
        };
        let steps = Vec::from_iter(
            clauses.into_iter().flat_map(steps).filter(|it| is_allowed(it) && !self.is_hopeless(*it)),
        );
        steps.into_iter().find_map(|clause| self.add(clause))
    }

    /// The contender that has had the fewest runs, while there are two.
    fn race(&self, runner: &Runner) -> Option<usize> {
        let (ranking, runs) = (self.ranking(runner), |cell: usize| self.cells[cell].samples.len());
        let is_near = |(cell, score): &&(usize, f64)| {
            *score <= ranking[0].1 * (1.0 + FIRST_MARGIN / runs(*cell).pow(2) as f64 + 0.03)
        };
        let near = Vec::from_iter(ranking.iter().filter(is_near).map(|(cell, _)| *cell));
        // The field narrows as the race goes on.
        let open = near
            .iter()
            .enumerate()
            .filter(|(place, cell)| runs(**cell) < MOST_SAMPLES / (1 + place / 2).min(3));
        open.min_by_key(|(place, cell)| runs(**cell) * (2 + place))
            .map(|(_, cell)| *cell)
            .filter(|_| near.len() > 1)
    }

    /// The mean launch's time in a run that had the schedule of `cell`.
    fn time_in(&self, run: &Run, cell: usize) -> Option<f64> {
        let totals =
            self.subject.keys.iter().find_map(|key| run.loops.get(key)).filter(|_| run.failure.is_none())?;
        let is_as_asked = totals.traits.has(Traits::OVERRIDDEN) == (cell > 0);
        is_as_asked.then(|| totals.time.max(1) as f64 / self.subject.each.totals.launches.max(1) as f64)
    }
}

impl Search {
    pub fn new(subjects: &[Subject], threads: Option<u64>) -> Self {
        let field = |subject: &Subject| Field {
            subject: subject.clone(),
            cells: vec![Cell { threads, ..Cell::default() }],
            best: 0,
        };
        Self { threads, fields: subjects.iter().map(field).collect(), history: Vec::new() }
    }

    fn setup(&self, plan: &[usize]) -> Setup {
        let chosen = self
            .fields
            .iter()
            .zip(plan)
            .filter_map(|(field, cell)| Some((&field.subject.keys, field.cells[*cell].clause?)));
        Setup {
            threads: self.threads,
            overrides: chosen.flat_map(|(keys, clause)| keys.iter().map(move |key| (*key, clause))).collect(),
        }
    }

    fn best_plan(&self) -> Vec<usize> {
        self.fields.iter().map(|field| field.best).collect()
    }

    pub fn best(&self) -> Setup {
        self.setup(&self.best_plan())
    }

    /// The whole program with the best schedules.
    pub fn whole(&self) -> Cell {
        let (mut cell, best) = (Cell { threads: self.threads, ..Cell::default() }, self.best_plan());
        self.history.iter().filter(|(plan, _)| *plan == best).for_each(|(_, run)| run.add_to(&mut cell));
        cell
    }

    fn run(&mut self, runner: &mut Runner, plan: Vec<usize>) -> Result<()> {
        let run = runner.time(&self.setup(&plan))?;
        self.take(runner, plan, run)
    }

    fn take(&mut self, runner: &mut Runner, plan: Vec<usize>, run: Run) -> Result<()> {
        let changed = Vec::from_iter((0..plan.len()).filter(|field| plan[*field] > 0));
        let mut suspects = changed.clone();
        // One loop whose order matters must not rule out every other's schedules.
        if !runner.is_sound(&run)
            && changed.len() > 1
            && runner.affordable() > changed.len() + 2 * USUAL_PAIRS
        {
            for &field in &changed {
                self.run(
                    runner,
                    (0..plan.len()).map(|other| if other == field { plan[field] } else { 0 }).collect(),
                )?;
            }
            if changed
                .iter()
                .any(|field| runner.objection(&self.fields[*field].cells[plan[*field]]).is_some())
            {
                suspects.clear();
            }
        }
        for (number, (field, &cell)) in self.fields.iter_mut().zip(&plan).enumerate() {
            let time = field.time_in(&run, cell);
            field.cells[cell].samples.extend(time);
            if suspects.contains(&number) {
                run.blame(&mut field.cells[cell]);
            }
            if time.is_none() && run.failure.is_none() {
                field.cells[cell]
                    .failure
                    .get_or_insert_with(|| "the loop did not run under that schedule".to_owned());
            }
        }
        self.history.push((plan, run));
        Ok(())
    }

    /// Runs what `next` picks for each loop, with the leader for any that is done, until all are or the
    /// program has had `most` runs.
    fn stage(
        &mut self,
        runner: &mut Runner,
        most: u64,
        mut next: impl FnMut(usize, &mut Field, &Runner) -> Option<usize>,
    ) -> Result<()> {
        let spare = (runner.affordable() as u64).saturating_sub(most.saturating_sub(runner.runs));
        while runner.affordable() as u64 > spare.min(2 * USUAL_PAIRS as u64) && runner.runs < most {
            let picks = Vec::from_iter(
                self.fields.iter_mut().enumerate().map(|(number, field)| next(number, field, runner)),
            );
            if picks.iter().all(Option::is_none) {
                break;
            }
            let plan = self
                .fields
                .iter()
                .zip(picks)
                .map(|(field, pick)| pick.unwrap_or_else(|| field.leader(runner)))
                .collect();
            self.run(runner, plan)?;
        }
        Ok(())
    }

    /// Coarse, then fine, then a race among the best, in about `runs` runs. `is_rival` says that other
    /// numbers of threads are searched too, which needs the whole program's time.
    pub fn explore(
        &mut self,
        runner: &mut Runner,
        lists: &Variations,
        runs: usize,
        is_rival: bool,
    ) -> Result<()> {
        runner.stage = "Searching";
        let (start, plain) = (runner.runs, vec![0; self.fields.len()]);
        // Where nothing could be confirmed, the budget is better spent on looking.
        let runs = if runs < 2 && !is_rival { runner.affordable() } else { runs } as u64;
        if runner.affordable() == 0 {
            return Ok(());
        }
        if self.fields.is_empty() || runs > 3 {
            self.run(runner, plain)?;
        }
        let ladder = |field: &Field| {
            let each = &field.subject.each;
            let clauses =
                lists.clauses(each, each.iterations_a_launch(), self.threads.unwrap_or(each.totals.threads));
            Vec::from_iter(
                clauses.into_iter().filter(|clause| !lists.chunks.is_empty() || !field.is_hopeless(*clause)),
            )
            .into_iter()
        };
        let mut ladders = Vec::from_iter(self.fields.iter().map(ladder));
        self.stage(runner, start + runs, |number, field, _| {
            ladders[number].find_map(|clause| field.add(clause))
        })?;
        if lists.chunks.is_empty() {
            let fine = ((start + runs).saturating_sub(runner.runs) / 2).min(MOST_FINE_RUNS as u64);
            self.stage(runner, runner.runs + fine, |_, field, runner| field.refine(runner))?;
        }
        runner.stage = "Racing";
        // A third of what is left is kept for a confirmation that is unclear.
        let race = (start + runs).saturating_sub(runner.runs) * 2 / 3;
        self.stage(runner, runner.runs + race, |_, field, runner| field.race(runner))?;
        self.fields.iter_mut().for_each(|field| field.best = field.leader(runner));
        while is_rival
            && self.whole().failure.is_none()
            && self.whole().samples.len() < 3
            && runner.affordable() > 0
        {
            self.run(runner, self.best_plan())?;
        }
        Ok(())
    }

    /// Keeps the leaders that fresh runs show to be faster. Their times in the search chose them, and so
    /// flatter them.
    pub fn confirm(&mut self, runner: &mut Runner, tuned: &mut Tuned) -> Result<()> {
        let (plain, plan) = (vec![0; self.fields.len()], self.best_plan());
        if plan == plain {
            let is_untried = self.fields.iter().any(|field| field.cells.len() == 1);
            tuned
                .notes
                .extend((is_untried && runner.affordable() < 2 * USUAL_PAIRS).then(|| too_short(runner)));
            return Ok(());
        }
        let times = |field: &Field, runs: &[Run], cell| {
            Vec::from_iter(runs.iter().filter_map(|run| field.time_in(run, cell)))
        };
        let is_settled = |[old, new]: &[Vec<Run>; 2]| {
            self.fields.iter().filter(|field| field.best > 0).all(|field| {
                let sides = [times(field, old, 0), times(field, new, field.best)];
                sides.iter().all(|times| is_steady(times))
            })
        };
        let Some(runs) = duel(runner, [&self.setup(&plain), &self.setup(&plan)], is_settled)? else {
            self.fields.iter_mut().for_each(|field| field.best = 0);
            tuned.notes.push(too_short(runner));
            return Ok(());
        };
        let [old, new] = [0, 1].map(|side| {
            Vec::from_iter(runs[side].iter().filter(|run| run.failure.is_none()).map(|run| run.elapsed))
        });
        let mut saved = 0.0;
        for field in self.fields.iter_mut().filter(|field| field.best > 0) {
            for (cell, runs) in [0, field.best].into_iter().zip(&runs) {
                (field.cells[cell].samples, field.cells[cell].is_confirmed) =
                    (times(field, runs, cell), true);
            }
            runs[1].iter().for_each(|run| run.blame(&mut field.cells[field.best]));
            let gain = clear_gain(&field.cells[0].samples, &field.cells[field.best].samples);
            match gain.filter(|_| runner.objection(&field.cells[field.best]).is_none()) {
                Some(gain) => {
                    saved += median(field.cells[0].samples.clone())
                        * field.subject.each.totals.launches as f64
                        * (1.0 - 1.0 / gain)
                }
                None => field.best = 0,
            }
        }
        tuned.pairs = runs[0].len();
        if saved > 0.0 && !old.is_empty() && !new.is_empty() {
            let (whole, measured) = (median(old.clone()), clear_gain(&old, &new));
            tuned.gain = measured.unwrap_or(whole / (whole - saved).max(whole / 1e3));
            tuned.notes.extend(measured.is_none().then(|| {
                format!("The loops save {} a run. That is too little to see in whole runs, so the program's gain is worked out from it.", duration(saved))
            }));
        }
        let [plain_runs, best_runs] = runs;
        self.history.extend(
            plain_runs
                .into_iter()
                .map(|run| (plain.clone(), run))
                .chain(best_runs.into_iter().map(|run| (plan.clone(), run))),
        );
        Ok(())
    }

    /// Each loop's cells on all teams. Its best, and what that is set against, are the `winner`'s.
    pub fn merged(searches: &[Self], winner: usize) -> Vec<TunedLoop> {
        let merge = |(number, own): (usize, &Field)| {
            let mut cells =
                Vec::from_iter(searches.iter().flat_map(|search| search.fields[number].cells.clone()));
            cells.sort_by_key(|cell| (cell.threads, cell.clause));
            let find = |wanted: &Cell| {
                cells
                    .iter()
                    .position(|cell| (cell.threads, cell.clause) == (wanted.threads, wanted.clause))
                    .unwrap_or(0)
            };
            let best = if own.cells[own.best].is_confirmed { own.best } else { 0 };
            TunedLoop {
                at: own.subject.at,
                written: find(&own.cells[0]),
                best: find(&own.cells[best]),
                cells,
            }
        };
        searches[winner].fields.iter().enumerate().map(merge).collect()
    }
}

/// Whether their median is known to about 1.5%.
fn is_steady(times: &[f64]) -> bool {
    let middle = median(times.to_vec());
    times.is_empty()
        || 2.0 * median(times.iter().map(|time| (time - middle).abs()).collect())
            <= 0.015 * middle * (times.len() as f64).sqrt()
}

fn too_short(runner: &Runner) -> String {
    let needed = (20.0 * runner.pace.as_secs_f64()).ceil();
    format!("The budget left no time to try and confirm another schedule. That needs about {needed} seconds.")
}
