//! Marks hand-ins by running them again. Nothing in one is believed but its answers and settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use rayon::prelude::*;
use web_time::Instant;

use super::answers::is_right;
use super::hand_in::{Attempt, HandIn};
use super::marks::{Marks, Row};
use super::problems::is_markable;
use super::staging::{Request, StandIn, perform};
use crate::error::refuse;
use crate::run::Engine;
use crate::spec::{Preset, RunSpec, Step, run_after};
use crate::text::{counted, quoted};
use crate::{Control, Error, Result};

/// A goal's runs get this long, so that one hand-in cannot hold up the class.
const PATIENCE: Duration = Duration::from_secs(10);
const GLANCE: Duration = Duration::from_millis(50);

/// A step that is worth a point.
struct Task<'a> {
    /// From 1.
    number: usize,
    step: &'a Step,
    start: RunSpec,
    /// Of a question.
    answer: Option<String>,
}

pub fn grade(lesson: &Preset, files: &[PathBuf], control: &Control) -> Result<Marks> {
    let (mut tasks, mut notes, mut engine) = (Vec::new(), Vec::new(), Engine::new());
    for (number, step) in
        (1..).zip(&lesson.steps).filter(|(_, step)| step.ask.is_some() || step.goal.is_some())
    {
        let start = run_after(&lesson.run, &lesson.steps[..number]);
        let staged = || {
            Ok::<_, Error>(perform(Request::of_step(step, start.clone(), true), &mut engine, control)?.staged)
        };
        let staged = is_markable(step, &start).then(staged).transpose();
        control.check()?;
        let reason = match staged.map(Option::flatten) {
            Err(error) => format!("it cannot be run: {error}"),
            Ok(None) => {
                "its answer depends on the machine; give it the simulated clock and a count of threads"
                    .to_owned()
            }
            Ok(Some(staged)) if staged.stand_in == Some(StandIn::Cpu) => "it needs a GPU adapter".to_owned(),
            Ok(Some(staged)) if step.ask.is_some() && staged.answer.is_none() => {
                "its question has no answer".to_owned()
            }
            Ok(Some(staged)) => {
                tasks.push(Task { number, step, start, answer: staged.answer });
                continue;
            }
        };
        notes.push(format!("Step {number} is not marked, since {reason}."));
    }
    if tasks.is_empty() {
        refuse!("{} has no question or goal to mark. {}", quoted(&lesson.title), notes.join(" "));
    }
    control.begin("Marking", files.len() as u64);
    let mark = |engine: &mut Engine, file: &PathBuf| {
        let row = row_of(file, (lesson, &tasks), engine, control);
        control.advance(1).map(|()| row)
    };
    let mut rows: Vec<Row> = files.par_iter().map_init(Engine::new, mark).collect::<Result<_>>()?;
    let names = Vec::from_iter(rows.iter().map(|row| row.name.trim().to_lowercase()));
    for (row, name) in rows.iter_mut().zip(&names).filter(|(_, name)| !name.is_empty()) {
        let others = names.iter().filter(|other| *other == name).count() as u64 - 1;
        row.notes
            .extend((others > 0).then(|| format!("The name is also in {}.", counted(others, "other file"))));
    }
    Ok(Marks { steps: tasks.iter().map(|task| task.number).collect(), rows, notes })
}

fn row_of(file: &Path, (lesson, tasks): (&Preset, &[Task]), engine: &mut Engine, control: &Control) -> Row {
    let unmarked =
        |name, note| Row { file: file.to_owned(), name, points: None, hints: 0, notes: vec![note] };
    let hand_in = match HandIn::open(file) {
        Ok(hand_in) => hand_in,
        Err(Error::File { reason, .. }) => {
            return unmarked(String::new(), format!("Damaged, or no hand-in: {reason}."));
        }
        Err(error) => return unmarked(String::new(), format!("It cannot be read: {error}.")),
    };
    if hand_in.lesson != lesson.title {
        return unmarked(hand_in.name, format!("It is for another lesson, {}.", quoted(&hand_in.lesson)));
    }
    let mut notes = Vec::from_iter((hand_in.steps != lesson.steps.len()).then(|| {
        format!(
            "It was made from a version with {}, so its work may be in the wrong ones.",
            counted(hand_in.steps as u64, "step")
        )
    }));
    let mut numbers = BTreeSet::new();
    if let Some(again) = hand_in.work.iter().find(|attempt| !numbers.insert(attempt.step)) {
        return unmarked(hand_in.name.clone(), format!("Damaged: it holds step {} twice.", again.step));
    }
    let stray = numbers.into_iter().find(|number| !(1..=lesson.steps.len()).contains(number));
    notes.extend(stray.map(|number| format!("It holds work for step {number}, which the lesson lacks.")));
    let attempt_at = |number: usize| hand_in.work.iter().find(|attempt| attempt.step == number);
    let point = |task: &Task| {
        let outcome =
            attempt_at(task.number).map_or(Ok(false), |attempt| task.is_done_by(attempt, engine, control));
        outcome.unwrap_or_else(|reason| {
            notes.push(format!("Step {}: {reason}.", task.number));
            false
        })
    };
    let points = Some(tasks.iter().map(point).collect());
    let hints = (1..)
        .zip(&lesson.steps)
        .filter_map(|(number, step)| Some(attempt_at(number)?.hints.min(step.hints.len())));
    Row { file: file.to_owned(), hints: hints.sum(), name: hand_in.name.clone(), points, notes }
}

impl Task<'_> {
    /// The error says why settings that were handed in do not count.
    fn is_done_by(&self, attempt: &Attempt, engine: &mut Engine, control: &Control) -> Result<bool, String> {
        if let Some(answer) = &self.answer {
            return Ok(attempt.answer.as_ref().is_some_and(|guess| is_right(guess, answer)));
        }
        let mut spec = attempt.settings.applied_to(self.start.clone());
        if let Some(setting) = self.step.enforce_locks(&self.start, &mut spec).first() {
            return Err(format!("it changes \"{}\", which is locked", setting.key()));
        }
        if spec.data.path().is_some_and(|path| Some(path) != self.start.data.path()) {
            return Err("it names a data file of its own, which is not read".to_owned());
        }
        let request = Request::of_step(self.step, spec, false);
        let staged = match patiently(control, |own| perform(request, engine, own)) {
            Ok(output) => output.staged.unwrap_or_default(),
            Err(Error::Cancelled) => return Err(format!("it was stopped after {} s", PATIENCE.as_secs())),
            Err(error) => {
                return Err(format!(
                    "it cannot be run: {}",
                    error.to_string().lines().next().unwrap_or_default()
                ));
            }
        };
        let missed = staged.checks.iter().find(|check| !check.is_met);
        missed.map_or(Ok(staged.meets_goal()), |check| {
            Err(format!("wanted {}, got {}", check.wanted, check.got))
        })
    }
}

/// Cancels `work` when its time is up, or when `all` is cancelled.
fn patiently<T>(all: &Control, work: impl FnOnce(&Control) -> T) -> T {
    let (own, started) = (&Control::new(), Instant::now());
    std::thread::scope(|scope| {
        // Dropping the sender ends the watcher's wait.
        let (_working, done) = channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
                if all.is_cancelled() || started.elapsed() > PATIENCE {
                    own.cancel();
                }
            }
        });
        work(own)
    })
}
