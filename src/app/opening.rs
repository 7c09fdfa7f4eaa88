//! Taking in what was opened, without losing unsaved settings.

use std::path::{Path, PathBuf};

use super::action::Workspace;
use super::dialog::Dialog;
use super::effect::{Effect, FileEffect, Opened};
use super::learn::Lesson;
use super::notice::Notice;
use super::settings::Settings;
use super::state::State;
use crate::data::{Source, Workload};
use crate::run::Document;
use crate::spec::{Preset, RunSpec};
use crate::tune::Sweep;

/// Opens `file`, or else goes on from where the window was last closed.
pub fn start(state: &mut State, file: Option<PathBuf>) -> Option<Effect> {
    match (file, state.preferences.work.take()) {
        (Some(path), last) => {
            match last {
                Some(last) if last.is_edited() => state.preferences.put_aside(last),
                // These stay if the file cannot be opened.
                Some(last) => state.explore.settings = last,
                None => {}
            }
            Some(Effect::File(FileEffect::Open(path)))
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
    if replaces_settings && state.is_edited() && state.learning().is_none() {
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
    (state.dialog, state.learn.lesson) = (None, None);
    (state.explore.beside, state.viewer.slice) = (None, 0);
    if state.workspace == Workspace::Learn {
        state.workspace = Workspace::Explore;
    }
    match document {
        Document::Preset(preset) if !preset.steps.is_empty() => {
            state.workspace = Workspace::Learn;
            state.learn.lesson.insert(Lesson::new(*preset)).go_to(0, &mut state.explore, &mut state.viewer);
        }
        Document::Preset(preset) => state.explore.settings.reset_to(*preset),
        Document::Data(preset) => state.explore.settings.use_data_of(*preset),
        Document::Recording(report) => {
            state.explore.cancel();
            state.explore.own_code = report.spec.is_none();
            state
                .explore
                .settings
                .reset_to(Preset::new(&report.title, report.spec.clone().unwrap_or_default()));
            state.show(*report, None);
            return None;
        }
    }
    state.run()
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

pub fn adopt_costs(state: &mut State, path: PathBuf) -> Option<Effect> {
    let mut spec = RunSpec { costs: Some(path), workload: Workload::Uniform, ..state.spec().clone() };
    if let Source::Generate { length, .. } = &mut spec.data {
        *length = None;
    }
    state.dialog = None;
    state.explore.edit(spec).then(|| state.run_edited())?
}
