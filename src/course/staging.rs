//! Runs a step of a lesson, or whatever must stand in for it, and fills in its words.

use std::path::Path;
use std::sync::Arc;

use super::facts::{Facts, Prose};
use super::goals::{Check, judge};
use crate::error::refuse;
use crate::format::{Recording, built_in};
use crate::program::typical_launch;
use crate::run::{Engine, Report};
use crate::spec::{Algorithm, Backend, Clock, Figure, Quote, RunSpec, Step};
use crate::tune::Sweep;
use crate::verify::Verdict;
use crate::{Control, Error, Result};

/// The CPU form of a lesson's GPU run has teams of this size, and this many threads.
const CPU_FORM_TEAM: u64 = 4;
const CPU_FORM_THREADS: u64 = 12;

pub struct Request {
    pub spec: RunSpec,
    /// Another network for the same inputs.
    pub beside: Option<Algorithm>,
    pub staging: Option<Staging>,
}

/// The step that a run is for.
pub struct Staging {
    pub step: Step,
    /// Whether `spec` is the step's own, so that a recording of that may stand in.
    pub is_as_written: bool,
    /// Whether the report may show the step's hidden fault.
    pub reveals: bool,
}

#[cfg_attr(not(feature = "gui"), expect(dead_code))]
pub struct RunOutput {
    pub report: Report,
    pub beside: Option<Report>,
    pub staged: Option<Staged>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StandIn {
    Cpu,
    /// The step's recording from a real GPU.
    Card,
}

/// All that a step shows besides its run.
#[derive(Clone, Default)]
#[cfg_attr(not(feature = "gui"), expect(dead_code))]
pub struct Staged {
    pub stand_in: Option<StandIn>,
    pub sweep: Option<Arc<Sweep>>,
    /// The recording that the run is a launch of, and that launch's index.
    pub program: Option<(Recording, usize)>,
    pub say: Prose,
    /// The question or the goal, and what follows it.
    pub task: Prose,
    pub then: Prose,
    pub hints: Vec<Prose>,
    pub choices: Vec<String>,
    /// Absent if the run has none.
    pub answer: Option<String>,
    pub checks: Vec<Check>,
}

impl Staged {
    pub fn meets_goal(&self) -> bool {
        !self.checks.is_empty() && self.checks.iter().all(|check| check.is_met)
    }
}

impl Request {
    /// For `step` with the settings `spec`, from someone who may know its answer.
    pub fn of_step(step: &Step, spec: RunSpec, is_as_written: bool) -> Self {
        let beside = step.beside.filter(|beside| spec.algorithm.is_network() && *beside != spec.algorithm);
        Self { spec, beside, staging: Some(Staging { step: step.clone(), is_as_written, reveals: true }) }
    }
}

pub fn perform(request: Request, engine: &mut Engine, control: &Control) -> Result<Box<RunOutput>> {
    let Request { spec, beside, staging } = request;
    let Some(Staging { step, is_as_written, reveals }) = staging else {
        let report = engine.execute_with(&spec, control)?;
        return Ok(Box::new(RunOutput {
            report,
            beside: run_beside(&spec, beside, engine, control)?,
            staged: None,
        }));
    };
    let mut spec = step.as_judged(RunSpec { fault: step.hide.or(spec.fault), ..spec });
    if !reveals && step.hide.is_some_and(|fault| !spec.has_place_for(fault)) {
        refuse!("the fault that this step hides has no place in these settings");
    }
    let (mut staged, on_gpu) = (Staged::default(), spec.backend == Backend::Gpu);
    let report = match (&step.program, &step.card) {
        (Some(path), _) => {
            let (recording, index) = staged.program.insert(launch_of(path, step.open_loop.as_deref())?);
            recording.launch(*index)?
        }
        (None, Some(path)) if on_gpu && is_as_written && !engine.has_real_gpu(&spec) => {
            staged.stand_in = Some(StandIn::Card);
            recording(path)?.launch(0)?
        }
        _ => match engine.execute_with(&spec, control) {
            Err(Error::Unsupported(_)) if on_gpu && step.goal.is_none() => {
                (spec, staged.stand_in) = (cpu_form(spec), Some(StandIn::Cpu));
                engine.execute_with(&spec, control)?
            }
            report => report?,
        },
    };
    let beside = run_beside(&spec, beside, engine, control)?;
    let sweep = step.sweep.as_deref().map(Sweep::open_named).transpose()?.map(Arc::new);
    let program = staged.program.as_ref().map(|(recording, _)| recording.clone());
    let facts = Facts {
        report: &report,
        beside: beside.as_ref(),
        sweep: sweep.as_deref(),
        program: program.as_ref(),
        memory: step.memory,
    };
    let uses_other_words = staged.stand_in == Some(StandIn::Cpu) && !step.without_gpu.is_empty();
    staged.say = facts.fill(if uses_other_words { &step.without_gpu } else { &step.say });
    staged.hints = step.hints.iter().map(|hint| facts.fill(hint)).collect();
    if let Some(ask) = &step.ask {
        let quote = ask.figure.parse::<Quote>().ok();
        (staged.task, staged.then) = (facts.fill(&ask.question), facts.fill(&ask.then));
        (staged.answer, staged.choices) = (quote.and_then(|quote| facts.get(quote)), ask.choices.clone());
        if ask.choices.is_empty() && quote.is_some_and(|quote| quote.figure == Figure::Fault) {
            staged.choices.extend(spec.family().about().faults.iter().map(ToString::to_string));
        }
    }
    if let Some(goal) = &step.goal {
        (staged.task, staged.then) = (facts.fill(&goal.task), facts.fill(&goal.then));
        staged.checks = judge(goal, (&spec, facts), engine, control)?;
    }
    let mask = |report| if step.hide.is_some() && !reveals { masked(report) } else { report };
    Ok(Box::new(RunOutput {
        report: mask(report),
        beside: beside.map(mask),
        staged: Some(Staged { sweep, ..staged }),
    }))
}

fn run_beside(
    spec: &RunSpec,
    network: Option<Algorithm>,
    engine: &mut Engine,
    control: &Control,
) -> Result<Option<Report>> {
    let other = |algorithm: Algorithm| RunSpec {
        algorithm,
        fault: spec.fault.filter(|fault| algorithm.about().faults.contains(fault)),
        ..spec.clone()
    };
    network.map(|algorithm| engine.execute_with(&other(algorithm), control)).transpose()
}

pub fn cpu_form(spec: RunSpec) -> RunSpec {
    let (team_size, threads) = (spec.team_size.map(|size| size.min(CPU_FORM_TEAM)), Some(CPU_FORM_THREADS));
    RunSpec { backend: Backend::Cpu, clock: Clock::Simulated, team_size, threads, ..spec }
}

/// A file, or with no extension one that is built in.
pub fn recording(path: &Path) -> Result<Recording> {
    if path.extension().is_some() { Recording::open(path) } else { built_in::recording(path) }
}

/// A typical launch of the loop that is `wanted`, or else of the first.
fn launch_of(path: &Path, wanted: Option<&str>) -> Result<(Recording, usize)> {
    let recording = recording(path)?;
    let at = wanted.map_or(Ok(0), |name| recording.outline().find(name))?;
    let index = typical_launch(&recording, at).unwrap_or(0);
    Ok((recording, index))
}

/// With all that was recorded, and nothing of what the verifier made of it but that it is wrong.
fn masked(mut report: Report) -> Report {
    report.spec.iter_mut().for_each(|spec| spec.fault = None);
    report.plan.notes.retain(|note| !note.contains("fault"));
    let explanation = "The verifier will say what it found once you have answered.".to_owned();
    let Verdict { status, reference, .. } = report.verdict;
    Report { verdict: Verdict { reference, ..Verdict::new(status, explanation) }, ..report }
}
