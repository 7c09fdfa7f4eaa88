//! Choosing loops, and recording and tuning a program, across the workspaces.

use std::sync::Arc;

use super::action::Workspace;
use super::dialog::Dialog;
use super::effect::{Effect, FileEffect, Finished};
use super::launches::LaunchAction;
use super::notice::Notice;
use super::opening;
use super::order::{Job, Order};
use super::overview::{Focus, Overview};
use super::program::{Forecast, ProgramAction};
use super::state::State;
use crate::program::{Prediction, TunedLoop, Variations, typical_launch};
use crate::{Control, Error, Result};

/// Brings what is worked out up to date with the run on show. It may ask for a forecast.
pub fn follow(state: &mut State) -> Option<Effect> {
    let launches = state.explore.launches.as_ref().filter(|launches| launches.recording.has_loops())?;
    if state.overview().is_none() {
        (state.program.last, state.program.forecast) =
            (Some(Arc::new(Overview::new(launches.recording.clone()))), None);
    }
    if state.workspace != Workspace::Program && !state.reads_program() {
        return None;
    }
    let report = state.explore.report.clone();
    if !launches.is_reading()
        && state.program.focus.as_ref().map(|it| Arc::as_ptr(&it.report)) != report.as_ref().map(Arc::as_ptr)
    {
        state.program.focus = report.map(|report| Focus::new(&launches.recording, launches.chosen, report));
    }
    let (at, tuned) = (state.chosen_loop()?.0, state.tuned_loop().and_then(TunedLoop::winner));
    if state.program.forecast.as_ref().is_some_and(|forecast| (forecast.at, forecast.tuned) == (at, tuned)) {
        return None;
    }
    let control = Arc::<Control>::default();
    let old =
        state.program.forecast.replace(Forecast { at, tuned, control: control.clone(), prediction: None });
    old.into_iter().for_each(|old| old.control.cancel());
    let lists =
        tuned.map(|it| Variations { kinds: vec![it.kind], chunks: vec![it.chunk], threads: Vec::new() });
    Some(Effect::Predict {
        recording: launches.recording.clone(),
        at,
        lists: lists.unwrap_or_default(),
        control,
    })
}

pub fn predicted(state: &mut State, control: &Arc<Control>, outcome: Result<Box<Prediction>>) {
    if let Some(forecast) = state.program.forecast.as_mut().filter(|it| Arc::ptr_eq(&it.control, control)) {
        forecast.prediction = Some(outcome.map(Arc::from).map_err(|error| error.to_string()));
    }
}

/// What finds the chosen loop in a new run, whose ids may differ.
fn name_of_chosen(state: &State) -> Option<String> {
    let ((at, each), outline) = (state.chosen_loop()?, state.overview()?.recording.outline());
    let mut names = each.short_place().into_iter().chain([each.site.name.clone(), (at + 1).to_string()]);
    names.find(|name| outline.find(name).is_ok_and(|found| found == at))
}

pub fn apply(state: &mut State, action: ProgramAction) -> Option<Effect> {
    let like = |state: &State, job| {
        Order::like(job, state.overview().map(|it| it.recording.outline()), &state.folders)
    };
    let order = match action {
        ProgramAction::Choose(at) => {
            let launch = typical_launch(&state.overview()?.recording, at)?;
            return state.explore.launches.as_mut()?.apply(LaunchAction::Choose(launch));
        }
        ProgramAction::Ask(Job::Tune) => Order { only: name_of_chosen(state), ..like(state, Job::Tune) },
        ProgramAction::Ask(Job::Record) => like(state, Job::Record),
        ProgramAction::AskForProfile => Order { is_profile: true, ..like(state, Job::Record) },
        ProgramAction::AskAfresh => Order::like(Job::Record, None, &state.folders),
        ProgramAction::Type(order) => Order { hint: None, ..*order },
        ProgramAction::Start => return start(state),
        ProgramAction::CompareTuned => {
            let (at, each) = state.chosen_loop()?;
            let recording = state.tuned()?.best_run.clone()?;
            let there =
                recording.outline().loops.iter().position(|other| other.is_same_as(each)).or(Some(at));
            state.compare.keep(&state.explore);
            state.enter(Workspace::Compare);
            return Some(Effect::File(FileEffect::Show { recording, at: there }));
        }
        ProgramAction::Return => {
            return Some(Effect::File(FileEffect::Show {
                recording: state.program.last.as_ref()?.recording.clone(),
                at: None,
            }));
        }
    };
    state.dialog = state.program.running.is_none().then(|| Dialog::Order(Box::new(order)));
    None
}

fn start(state: &mut State) -> Option<Effect> {
    let Some(Dialog::Order(order)) = &mut state.dialog else { return None };
    let work = order.work(&state.folders).map_err(|error| order.hint = Some(error.to_string())).ok()?;
    let (_, control) = state.program.running.insert((Order::clone(order), Arc::default()));
    // Drawing would take a core from the program.
    (state.dialog, state.notice, state.viewer.playback.playing) = (None, None, false);
    Some(Effect::RunProgram { work: Box::new(work), control: control.clone() })
}

pub fn finished(state: &mut State, outcome: Result<Finished>) -> Option<Effect> {
    let (order, _) = state.program.running.take()?;
    match outcome {
        Ok(Finished::Recorded(opened, trouble)) => {
            let is_again =
                Order::like(Job::Record, state.overview().map(|it| it.recording.outline()), &state.folders)
                    .command
                    == order.command;
            if is_again {
                state.compare.keep(&state.explore);
            }
            let advice = if is_again {
                "Compare has the one before, and Save keeps this one."
            } else {
                "Save keeps it as a file."
            };
            state.next_notice =
                Some(trouble.map_or_else(|| Notice::info(format!("Recorded. {advice}")), Notice::error));
            let chosen = state.chosen_loop().map(|(_, each)| each.clone()).filter(|_| is_again);
            let effect = opening::offer(state, *opened);
            let launches = state.explore.launches.as_mut().filter(|_| state.dialog.is_none());
            return effect.or_else(|| {
                let (launches, chosen) = launches.zip(chosen)?;
                let at =
                    launches.recording.outline().loops.iter().position(|each| each.site == chosen.site)?;
                launches.apply(LaunchAction::Choose(typical_launch(&launches.recording, at)?))
            });
        }
        Ok(Finished::Tuned(tuned)) => {
            state.program.tuned_from = state.program.last.as_ref().map(|last| last.recording.clone());
            let shown = state.program.tuned_from.iter().flat_map(|recording| &recording.outline().loops);
            let is_stale = !tuned.loops.is_empty() && !shown.into_iter().any(|each| tuned.of(each).is_some());
            state.notice = Some(match is_stale {
                true => {
                    Notice::error(format!("The program has changed since this recording. {}", tuned.advice()))
                }
                false => Notice::info(tuned.summary()),
            });
            state.program.tuned = Some(tuned.into());
        }
        Err(Error::Cancelled) => state.notice = Some(Notice::info("Cancelled.")),
        // What was typed is not lost.
        Err(error) if state.dialog.is_none() => {
            state.dialog = Some(Dialog::Order(Box::new(Order { hint: Some(error.to_string()), ..order })))
        }
        Err(error) => state.notice = Some(Notice::error(error.to_string())),
    }
    None
}
