//! Tuning a program by running it under other schedules. `docs/programs.md` gives the method.

mod report;
mod runner;
mod search;

use std::path::PathBuf;
use std::time::Duration;

use self::runner::{Runner, Setup};
use self::search::{Search, Subject, USUAL_PAIRS, duel};
use super::predict::{Prediction, Variations};
use crate::capture::{Invocation, check_supported};
use crate::error::refuse;
use crate::format::stored::{Clause, Traits};
use crate::format::{Loop, Outline, Recording};
use crate::text::duration;
use crate::tune::Estimate;
use crate::{Control, Error, Result};
#[cfg(feature = "gui")]
pub use runner::record_apart;

/// Without a budget, tuning takes up to the longer of this time and this many runs.
const USUAL_BUDGET: (Duration, u32) = (Duration::from_secs(30), 30);
const MOST_LOOPS: usize = 32;
/// A static loop gets a profile if imbalance is this much of it, and this much of the program.
const WORTH_A_PROFILE: (f64, f64) = (0.05, 0.01);

#[derive(Clone, Debug, Default)]
pub struct Tuning {
    pub invocation: Invocation,
    /// An id, a place or a name. Without one, every loop that can be is tuned.
    pub only: Option<String>,
    pub lists: Variations,
    pub budget: Option<Duration>,
    /// A shell command that reads the program's output, and succeeds if the run was right.
    pub check: Option<String>,
    /// Every run's standard input.
    pub input: Option<PathBuf>,
    /// Whether to end with a recording under the best schedules.
    pub records_best: bool,
}

/// A schedule and a team, and how they did.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// None as written.
    pub clause: Option<Clause>,
    /// None for the program's own number.
    pub threads: Option<u64>,
    /// Nanoseconds: of a loop's mean launch, or of the whole program.
    pub samples: Vec<f64>,
    /// Whether those come from fresh runs, made once the search had chosen.
    pub is_confirmed: bool,
    /// Why it cannot be used.
    pub failure: Option<String>,
    /// How its output was not that of the first run.
    difference: Option<String>,
}

#[derive(Clone, Debug)]
pub struct TunedLoop {
    /// In the outline.
    pub at: usize,
    pub cells: Vec<Cell>,
    pub written: usize,
    /// The same as `written`, unless fresh runs confirmed that another is faster.
    pub best: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Output {
    #[default]
    Same,
    Differs,
    VariesAnyway,
}

#[derive(Clone, Debug, Default)]
pub struct Tuned {
    /// Of the first run, as written.
    pub outline: Outline,
    pub loops: Vec<TunedLoop>,
    /// For static loops, which cannot be run under another schedule.
    pub predictions: Vec<(usize, Prediction)>,
    /// The whole program's time as written, over its time with the best schedules.
    pub gain: f64,
    /// Of fresh runs, as written and tuned.
    pub pairs: usize,
    /// The whole program with its best schedules, first on its own number of threads.
    pub teams: Vec<Cell>,
    /// Another number of threads, and the further gain that fresh runs confirmed.
    pub better_team: Option<(u64, f64)>,
    pub output: Output,
    pub is_checked: bool,
    pub runs: u64,
    pub is_cancelled: bool,
    pub notes: Vec<String>,
    #[cfg_attr(not(feature = "gui"), allow(dead_code))]
    pub best_run: Option<Recording>,
}

impl Cell {
    pub fn time(&self) -> Option<Estimate> {
        Estimate::of(&self.samples)
    }
}

impl TunedLoop {
    pub fn gain(&self) -> f64 {
        let [written, best] = [self.written, self.best].map(|cell| self.cells[cell].time());
        written.zip(best).map_or(1.0, |(written, best)| written.median / best.median)
    }

    /// The schedule to change to, if there is one.
    pub fn winner(&self) -> Option<Clause> {
        self.cells[self.best].clause
    }
}

impl Tuned {
    /// What was found for a loop of another recording of the same build.
    #[cfg(feature = "gui")]
    pub fn of(&self, each: &Loop) -> Option<&TunedLoop> {
        self.loops.iter().find(|tuned| self.outline.loops[tuned.at].is_same_as(each))
    }
}

impl Tuning {
    /// Once the program has run, cancelling gives what was found so far. `tell` hears what is to come.
    pub fn run(&self, control: &Control, tell: impl FnOnce(String)) -> Result<Tuned> {
        check_supported()?;
        self.lists.check()?;
        let (mut runner, first) = Runner::start(self, control)?;
        let outline = first.outline;
        let chosen = self.only.as_deref().map(|only| outline.find(only)).transpose()?;
        let mut considered = chosen.map_or_else(|| outline.ranked(), |at| vec![at]);
        if let Some(each) = chosen
            .map(|at| &outline.loops[at])
            .filter(|each| each.has(Traits::ORDERED) || each.totals.clause.is_none())
        {
            refuse!("{} cannot be tuned: {}", each.title(), why_fixed(each));
        }
        considered.sort_by_key(|at| std::cmp::Reverse(outline.loops[*at].totals.time));
        let subject =
            |at: &usize| Subject { at: *at, each: outline.loops[*at].clone(), keys: first.keys[*at].clone() };
        let (mut tunable, fixed): (Vec<_>, Vec<_>) =
            considered.iter().map(subject).partition(|it| it.each.is_tunable());
        let mut tuned = Tuned { outline, gain: 1.0, is_checked: self.check.is_some(), ..Tuned::default() };
        if tunable.len() > MOST_LOOPS {
            tunable.truncate(MOST_LOOPS);
            tuned
                .notes
                .push(format!("Only the {MOST_LOOPS} longest loops were tuned. Choose another with --loop."));
        }
        runner.budget = self.budget.unwrap_or_else(|| USUAL_BUDGET.0.max(runner.pace * USUAL_BUDGET.1));
        let [pace, budget] = [runner.pace, runner.budget].map(|time| duration(time.as_nanos() as f64));
        tell(format!("One run takes {pace}. Tuning stops within about {budget}."));
        match self.search(&mut runner, &tunable, &fixed, &mut tuned) {
            Err(Error::Cancelled) => tuned.is_cancelled = true,
            outcome => outcome?,
        }
        let cells = tuned.loops.iter_mut().flat_map(|it| &mut it.cells).chain(&mut tuned.teams);
        cells.for_each(|cell| cell.failure = runner.objection(cell));
        (tuned.output, tuned.runs) = (runner.output(), runner.runs);
        tuned.notes.extend(runner.notes());
        Ok(tuned)
    }

    fn search(
        &self,
        runner: &mut Runner,
        tunable: &[Subject],
        fixed: &[Subject],
        tuned: &mut Tuned,
    ) -> Result<()> {
        predict(runner, fixed, tuned)?;
        let mut teams = Vec::from_iter(self.lists.threads.iter().copied().map(Some));
        teams.resize(teams.len().max(1), None);
        let mut searches = Vec::from_iter(teams.iter().map(|threads| Search::new(tunable, *threads)));
        let mut winner = 0;
        let mut contest = || {
            let pairs = (runner.affordable() / 4).clamp(3, USUAL_PAIRS);
            let spare = 2 * pairs + usize::from(self.records_best) + usize::from(teams == [None]);
            for (done, search) in searches.iter_mut().enumerate() {
                let runs = runner.affordable().saturating_sub(spare).div_ceil(teams.len() - done);
                search.explore(runner, &self.lists, runs, teams.len() > 1)?;
            }
            let time = |at: &usize| {
                searches[*at].whole().time().filter(|_| runner.objection(&searches[*at].whole()).is_none())
            };
            let times = (0..teams.len()).filter_map(|at| Some((at, time(&at)?.median)));
            winner = times.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at);
            searches[winner].confirm(runner, tuned)
        };
        let outcome = contest();
        tuned.loops = Search::merged(&searches, winner);
        outcome?;
        let best = searches[winner].best();
        let challengers = match teams[..] {
            [None] => Vec::from_iter(
                std::iter::successors(Some(tuned.outline.threads() / 2), |it| Some(it / 2))
                    .take_while(|it| *it > 0),
            ),
            [_] => Vec::new(),
            _ => Vec::from_iter(teams[winner].filter(|threads| *threads != tuned.outline.threads())),
        };
        if teams.len() > 1 {
            tuned.teams = searches.iter().map(Search::whole).collect();
        }
        if self.records_best && !best.overrides.is_empty() {
            tuned.best_run = runner.record(&best, false)?.map(|(recording, _)| recording);
        }
        let own = if teams == [None] { searches[winner].whole() } else { Cell::default() };
        try_teams(runner, Setup { threads: None, ..best }, own, &challengers, tuned)
    }
}

pub fn why_fixed(each: &Loop) -> &'static str {
    match each.totals.clause {
        _ if each.captured.is_none() => "it is a loop of the Rust library, which upsweep::Tuner sweeps",
        _ if each.has(Traits::ORDERED) => "it is ordered, so its schedule may decide its result",
        Some(_) => "a static loop is fixed when it is compiled",
        None => "the runtime does not divide its work",
    }
}

/// Profiles the program once, if any of its static loops is uneven.
fn predict(runner: &mut Runner, fixed: &[Subject], tuned: &mut Tuned) -> Result<()> {
    let is_chosen = runner.tuning.only.is_some();
    let is_uneven = |Subject { each, .. }: &&Subject| {
        let least = (WORTH_A_PROFILE.0 * each.totals.time as f64)
            .max(WORTH_A_PROFILE.1 * tuned.outline.elapsed as f64);
        each.is_static()
            && !each.has(Traits::ORDERED | Traits::TASKS)
            && (is_chosen || each.imbalance() as f64 > least)
    };
    let uneven = Vec::from_iter(fixed.iter().filter(is_uneven).take(MOST_LOOPS));
    if uneven.is_empty() || runner.affordable() == 0 {
        return Ok(());
    }
    let Some((profile, keys)) = runner.record(&Setup::default(), true)? else { return Ok(()) };
    for Subject { at, each, keys: own } in uneven {
        let lists = Variations { threads: vec![each.totals.threads], ..runner.tuning.lists.clone() };
        let found = keys.iter().position(|keys| keys.iter().any(|key| own.contains(key)));
        let prediction =
            found.and_then(|found| Prediction::of(&profile, found, &lists, None, runner.control).ok());
        tuned.predictions.extend(prediction.map(|prediction| (*at, prediction)));
    }
    Ok(())
}

/// Tries each number of threads for as long as that helps, and confirms the last that did.
fn try_teams(
    runner: &mut Runner,
    usual: Setup,
    mut own: Cell,
    challengers: &[u64],
    tuned: &mut Tuned,
) -> Result<()> {
    if challengers.is_empty() || runner.affordable() == 0 {
        return Ok(());
    }
    runner.stage = "Trying threads";
    if own.samples.is_empty() {
        runner.time(&usual)?.add_to(&mut own);
    }
    tuned.teams.insert(0, own);
    let mut leader = 0;
    for &threads in challengers {
        let known = tuned.teams.iter().position(|cell| cell.threads == Some(threads));
        if known.is_none() && runner.affordable() > 0 {
            let (run, mut cell) =
                (runner.time(&Setup { threads: Some(threads), ..usual.clone() })?, Cell::default());
            if run.threads == tuned.outline.threads() {
                tuned
                    .notes
                    .push("The program sets its own number of threads, so no other was tried.".to_owned());
                break;
            }
            run.add_to(&mut cell);
            tuned.teams.push(Cell { threads: Some(threads), ..cell });
        }
        let Some(at) = tuned.teams.iter().position(|cell| cell.threads == Some(threads)) else { break };
        let [old, new] =
            [leader, at].map(|at| tuned.teams[at].time().map_or(f64::INFINITY, |time| time.median));
        if new > 0.97 * old || runner.objection(&tuned.teams[at]).is_some() {
            break;
        }
        leader = at;
    }
    let Some(threads) = tuned.teams[leader].threads else { return Ok(()) };
    let runs = duel(runner, [&usual, &Setup { threads: Some(threads), ..usual.clone() }], |_| true)?;
    if let Some(runs) = runs {
        for (at, runs) in [0, leader].into_iter().zip(runs) {
            (tuned.teams[at].samples, tuned.teams[at].is_confirmed) = (Vec::new(), true);
            runs.iter().for_each(|run| run.add_to(&mut tuned.teams[at]));
        }
        let gain = search::clear_gain(&tuned.teams[0].samples, &tuned.teams[leader].samples);
        tuned.better_team =
            gain.filter(|_| runner.objection(&tuned.teams[leader]).is_none()).map(|gain| (threads, gain));
    }
    Ok(())
}
