//! Taking in what was opened, without losing unsaved settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::action::Workspace;
use super::dialog::Dialog;
use super::effect::{Document, Effect, FileEffect, Opened};
use super::launches::Launches;
use super::learning;
use super::notice::Notice;
use super::settings::Settings;
use super::state::State;
use crate::data::{CostFile, Source, Workload};
use crate::format::Recording;
use crate::run::Report;
use crate::spec::{Moment, Preset, RunSpec};
use crate::tune::Sweep;
use crate::{Control, Result};

/// Opens `file`, or else goes on from where the window was last closed.
pub fn start(state: &mut State, file: Option<PathBuf>) -> Option<Effect> {
    match (file, state.preferences.work.take()) {
        (Some(path), last) => {
            match last {
                Some(last) if last.is_edited() => state.preferences.put_aside(last),
                // These stay if the file cannot be opened.
                Some(last) => {
                    (state.explore.settings, state.explore.is_unfinished) =
                        (last, state.preferences.is_unfinished)
                }
                None => {}
            }
            Some(Effect::File(FileEffect::Open(path)))
        }
        // That run may be what ended the last window.
        (None, Some(last)) if state.preferences.is_unfinished => {
            (state.explore.settings, state.explore.is_unfinished) = (last, true);
            state.dialog = Some(Dialog::Unfinished);
            None
        }
        (None, Some(last)) => resume(state, last),
        (None, None) => state.run(),
    }
}

/// Brings back settings that were set aside. Unsaved ones on show take their place, so neither is lost.
pub fn recover(state: &mut State, number: usize) -> Option<Effect> {
    let set_aside = &mut state.preferences.set_aside;
    let recovered = (number < set_aside.len()).then(|| set_aside.remove(number))?;
    if state.has_own_settings() && state.is_edited() {
        state.preferences.put_aside(state.explore.settings.clone());
    }
    state.dialog = None;
    resume(state, recovered)
}

fn resume(state: &mut State, settings: Settings) -> Option<Effect> {
    (state.explore.settings, state.explore.own_code) = (settings, false);
    (state.learn.lesson, state.workspace) = (None, Workspace::Explore);
    state.run()
}

/// As [`adopt`], but asks first if that would replace unsaved settings.
pub fn offer(state: &mut State, opened: Opened) -> Option<Effect> {
    let replaces_settings = !matches!(opened.document, Document::Data(_));
    if replaces_settings && state.is_edited() && state.learning().is_none() && state.has_own_settings() {
        (state.waiting, state.dialog) = (Some(opened), Some(Dialog::Unsaved));
        return None;
    }
    adopt(state, opened)
}

/// Goes on with what was waiting for an answer about unsaved settings.
pub fn adopt_waiting(state: &mut State) -> Option<Effect> {
    let opened = state.waiting.take()?;
    adopt(state, opened)
}

pub fn adopt(state: &mut State, Opened { document, columns, path }: Opened) -> Option<Effect> {
    if state.report().is_some() && state.has_own_settings() {
        state.explore.remember();
    }
    if path.extension().is_some() {
        state.note_file(&path, if let Document::Preset(preset) = &document { Some(preset) } else { None });
    }
    (state.explore.settings.columns, state.explore.own_code) = (columns, false);
    (state.dialog, state.learn.lesson, state.explore.launches) = (None, None, None);
    (state.explore.beside, state.explore.left, state.viewer.slice) = (None, None, 0);
    (state.explore.was_run_here, state.explore.is_sliding, state.tune.is_asked_for) = (false, false, false);
    state.sliders.forget();
    (state.viewer.memory.step, state.linked) = (None, None);
    if !matches!(document, Document::Data(_)) {
        state.editor.stop_watching();
    }
    let recording =
        if let Document::Recording { recording, .. } = &document { Some(recording) } else { None };
    let is_program = recording.is_some_and(|recording| recording.outline().command.is_some());
    state.workspace = match state.workspace {
        Workspace::Compare => Workspace::Compare,
        _ if is_program => Workspace::Program,
        Workspace::Program if recording.is_some_and(Recording::has_loops) => Workspace::Program,
        Workspace::Program | Workspace::Learn => Workspace::Explore,
        other => other,
    };
    match document {
        Document::Preset(preset) if !preset.steps.is_empty() => {
            state.workspace = Workspace::Learn;
            learning::begin(state, *preset, path);
        }
        Document::Link(link) if !link.preset.steps.is_empty() => {
            state.workspace = Workspace::Learn;
            learning::begin(state, link.preset, path);
            if let Some((lesson, step)) = state.learn.lesson.as_mut().zip(link.step) {
                lesson.go_to(step.wrapping_sub(1), &mut state.explore, &mut state.viewer);
            }
        }
        Document::Link(link) => {
            state.explore.settings.reset_to(link.preset);
            (state.viewer.view, state.viewer.memory) = (link.shown.view, link.shown.memory);
            (state.workspace, state.explore.beside) = (Workspace::Explore, link.shown.beside);
            state.linked = Some(link.shown);
        }
        Document::Preset(preset) => state.explore.settings.reset_to(*preset),
        Document::Data(preset) => state.explore.settings.use_data_of(*preset),
        Document::Report(report) => {
            show_recorded(state, report.title.clone(), Some(*report));
            return None;
        }
        Document::Recording { recording, index, launch } => {
            let title = match recording.title() {
                "" => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                title => title.to_owned(),
            };
            let launches = state.explore.launches.insert(Launches::new(recording, index));
            launches.failure = launch.as_ref().err().cloned();
            show_recorded(state, title, launch.ok().map(|report| *report));
            if is_program {
                state.go_to(Moment::End);
            }
            return None;
        }
    }
    state.run()
}

/// A run on its own brings its settings, if it has any. One of a list does not, as an edit would lose the list.
fn show_recorded(state: &mut State, title: String, report: Option<Report>) {
    let spec = report.as_ref().and_then(|report| report.spec.clone());
    let spec = spec.filter(|_| state.explore.listed_launches().is_none());
    state.explore.cancel();
    (state.explore.own_code, state.explore.is_unfinished) = (spec.is_none(), false);
    state.explore.settings.reset_to(Preset::new(title, spec.unwrap_or_default()));
    state.show(report, None);
}

/// Shows a launch that the host has read, or asks for the one that has been chosen since.
pub fn adopt_launch(
    state: &mut State,
    control: &Arc<Control>,
    index: usize,
    outcome: Result<Box<Report>>,
) -> Option<Effect> {
    let launches = state.explore.launches.as_mut()?;
    if !launches.finish_reading(control) {
        return None;
    }
    if index != launches.chosen {
        return Some(launches.read());
    }
    launches.failure = outcome.as_ref().err().map(ToString::to_string);
    // Someone who is looking at a whole launch wants the whole of the next.
    let end = state.played().and_then(|report| Some(report.trace.as_ref()?.end));
    let was_at_end = end.is_some_and(|end| state.viewer.playback.cursor() >= end);
    state.show(outcome.ok().map(|report| *report), None);
    if was_at_end {
        state.go_to(Moment::End);
    }
    None
}

pub fn adopt_sweep(state: &mut State, sweep: Sweep, path: &Path) {
    if state.tune.running.is_some() {
        state.notice = Some(Notice::error("Stop the sweep that is running first."));
        return;
    }
    state.note_file(path, None);
    state.tune.show(sweep);
    (state.dialog, state.notice) = (None, None);
    state.enter(Workspace::Tune);
}

pub fn adopt_costs(state: &mut State, file: CostFile) -> Option<Effect> {
    let old = state.spec();
    let mut spec = RunSpec {
        // Another file's numbers may be in another unit, or in none.
        cost_unit: old.cost_unit.filter(|_| old.costs.as_ref() == Some(&file.path)),
        costs: Some(file.path),
        cost_column: file.column,
        skip_missing: old.skip_missing || file.skip_missing,
        workload: Workload::Uniform,
        fault: None,
        ..old.clone()
    };
    if let Source::Generate { length, .. } = &mut spec.data {
        *length = None;
    }
    state.dialog = None;
    state.explore.edit(spec).then(|| state.run_edited())?
}

/// The run reads the file, and says what is wrong with it.
pub fn adopt_vector(state: &mut State, path: std::path::PathBuf) -> Option<Effect> {
    let spec = RunSpec { vector: Some(path), ..state.spec().clone() };
    state.dialog = None;
    state.explore.edit(spec).then(|| state.run_edited())?
}
