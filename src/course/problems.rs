//! What is wrong with a lesson, and shows only when its steps are run.

use super::answers::is_right;
use super::facts::ABSENT;
use super::staging::{Request, StandIn, perform, recording};
use crate::run::Engine;
use crate::spec::{Backend, Preset, Quote, RunSpec, Setting, Step, run_after};
use crate::text::quoted;
use crate::{Control, Result, Status};

/// A sentence for each step with a question, a goal or a recording that does not work as it should.
pub fn problems(lesson: &Preset, engine: &mut Engine, control: &Control) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for (number, step) in lesson.steps.iter().enumerate() {
        if step.ask.is_some() || step.goal.is_some() || step.card.is_some() {
            let spec = run_after(&lesson.run, &lesson.steps[..=number]);
            let problem = of_step(step, spec, engine, control)
                .unwrap_or_else(|error| Some(format!("it cannot be run: {error}")));
            control.check()?;
            found.extend(problem.map(|problem| format!("Step {}: {problem}.", number + 1)));
        }
    }
    Ok(found)
}

/// Whether every student's machine gives the step's task the same answer, as marking it needs.
pub fn is_markable(step: &Step, spec: &RunSpec) -> bool {
    let is_modelled = spec.backend == Backend::Cpu && spec.is_simulated() && spec.threads.is_some();
    let asked = step.ask.iter().filter_map(|ask| ask.figure.parse::<Quote>().ok());
    let wanted =
        step.goal.iter().flat_map(|goal| goal.conditions().flatten()).map(|condition| condition.quote);
    is_modelled
        || step.program.is_some()
        || asked.chain(wanted).all(|quote| quote.figure.is_same_on_any_machine())
}

fn of_step(step: &Step, spec: RunSpec, engine: &mut Engine, control: &Control) -> Result<Option<String>> {
    if let Some(card) = &step.card {
        let recorded = recording(card)?.launch(0)?;
        let mut others = recorded.spec.unwrap_or_default().differing(&spec);
        others.retain(|setting| ![Setting::Adapter, Setting::Repeat].contains(setting));
        if recorded.timing.software || recorded.timing.adapter.is_none() {
            return Ok(Some("its card was not recorded on a real GPU".to_owned()));
        }
        if let Some(setting) = others.first() {
            return Ok(Some(format!(
                "its card was recorded with another \"{}\" than the step has",
                setting.key()
            )));
        }
    }
    let can_be_marked = is_markable(step, &spec);
    let output = perform(Request::of_step(step, spec, true), engine, control)?;
    let Some(staged) = output.staged.filter(|staged| staged.stand_in != Some(StandIn::Cpu)) else {
        return Ok(None);
    };
    let absent = staged
        .checks
        .iter()
        .find(|check| check.got == ABSENT && step.only.is_empty() && !check.wanted.contains("laws"));
    Ok(match (&step.ask, &staged.answer) {
        (Some(ask), None) => {
            Some(format!("its question has no answer, since this run has no {}", quoted(&ask.figure)))
        }
        (_, Some(answer))
            if !staged.choices.is_empty() && !staged.choices.iter().any(|own| is_right(own, answer)) =>
        {
            Some(format!("none of its choices is the answer, which is {}", quoted(answer)))
        }
        _ if step.hide.is_some() && output.report.verdict.status != Status::Wrong => {
            Some("its hidden fault does no harm here, so nobody could find it".to_owned())
        }
        _ if staged.meets_goal() => {
            Some("its goal is met before the student has changed anything".to_owned())
        }
        _ if step.goal.is_some() && !can_be_marked => {
            Some("its goal depends on the student's GPU, so it cannot be marked".to_owned())
        }
        _ => absent.map(|check| {
            format!("its goal wants {}, and this run has no such figure", quoted(&check.wanted))
        }),
    })
}
