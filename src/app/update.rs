//! The ways in: each action and message goes to the part of the state that it concerns.

use std::path::PathBuf;
use std::sync::Arc;

use super::action::{Action, FileAction, Workspace};
use super::compare::CompareAction;
use super::dialog::{Dialog, Purpose, Table};
use super::effect::{Document, Effect, FileEffect, Message, Opened};
use super::explore::ExploreAction;
use super::folders::Folders;
use super::launches::LaunchAction;
use super::notice::{Notice, with_window_names};
use super::preferences::Preferences;
use super::state::State;
use super::tune::{self, TuneAction};
use super::viewer::Look;
use super::{editing, learning, linking, opening, program_flow, saving, sliding};
use crate::Error;
use crate::data::Source;
use crate::spec::{Moment, Preset};

impl State {
    /// Opens `file`, or else goes on from `preferences`, which are an error if they could not be read.
    pub fn start(
        file: Option<PathBuf>,
        preferences: Result<Preferences, String>,
        folders: Folders,
    ) -> (Self, Vec<Effect>) {
        let next_notice = preferences.as_ref().err().map(Notice::error);
        let preferences = preferences.unwrap_or_default();
        let mut state =
            Self { kept: preferences.clone(), preferences, folders, next_notice, ..Self::default() };
        // Someone who starts on a file has come for that.
        if file.is_none() && !std::mem::replace(&mut state.preferences.has_had_tour, true) {
            state.tour = Some(0);
        }
        let first = opening::start(&mut state, file);
        let effects = [Effect::OpenKeptSweep].into_iter().chain(with_upkeep(&mut state, first)).collect();
        (state, effects)
    }

    pub fn apply(&mut self, action: Action) -> Vec<Effect> {
        let effect = on_action(self, action);
        with_upkeep(self, effect)
    }

    pub fn receive(&mut self, message: Message) -> Vec<Effect> {
        if let Message::OpenedOperator { path, text } = message {
            let effects = editing::opened(self, path, text);
            return with_upkeep(self, effects);
        }
        let effect = on_message(self, message);
        with_upkeep(self, effect)
    }

    /// Shows a document without asking about unsaved settings.
    pub fn open(&mut self, opened: impl Into<Opened>) -> Vec<Effect> {
        let effect = opening::adopt(self, opened.into());
        with_upkeep(self, effect)
    }

    /// A pointer that rests on something sends the same action with every frame.
    pub fn needs_frame_after(&self, action: &Action) -> bool {
        match action {
            Action::Look(Look::Hover(_)) => false,
            Action::Tune(TuneAction::Point(cell)) => self.tune.pointed != Some(*cell),
            _ => true,
        }
    }
}

/// `effect`, and those that keep the forecast and the stored preferences up to date.
fn with_upkeep(state: &mut State, effect: impl IntoIterator<Item = Effect>) -> Vec<Effect> {
    editing::follow(state);
    state.compare.follow(&state.explore);
    let mut effects = Vec::from_iter(effect.into_iter().chain(program_flow::follow(state)));
    effects.extend(sliding::follow(state));
    effects.extend(learning::follow(state));
    let mut preferences = state.preferences.clone();
    preferences.work = state.has_own_settings().then(|| state.explore.settings.clone());
    preferences.is_unfinished = preferences.work.is_some() && state.explore.is_unfinished;
    if preferences != state.kept {
        state.kept = preferences.clone();
        effects.push(Effect::KeepPreferences(Box::new(preferences)));
    }
    effects
}

fn on_action(state: &mut State, action: Action) -> Option<Effect> {
    match action {
        Action::Explore(action) => return on_explore(state, action),
        Action::Slider(action) => return sliding::apply(state, action),
        Action::Editor(action) => return editing::apply(state, action),
        Action::Tune(_) | Action::Compare(_) if state.hides_run() || state.hides_fault() => {}
        Action::Tune(action) => {
            let next = state.tune.apply(action, &state.explore)?;
            return after_tune(state, next);
        }
        Action::Program(action) => return program_flow::apply(state, action),
        Action::Compare(CompareAction::Loop(pair)) => return state.compare.read(pair),
        Action::Compare(CompareAction::Keep) => {
            state.compare.keep(&state.explore);
            state.enter(Workspace::Compare);
            state.rewind();
        }
        Action::Learn(action) => return learning::apply(state, action),
        // These would time the run, or set its figures beside another's.
        Action::Enter(Workspace::Tune | Workspace::Compare) if state.hides_run() || state.hides_fault() => {
            state.notice =
                Some(Notice::info("A lesson has a question about this run. Answer it, or skip it, first."));
        }
        Action::Enter(workspace) => state.enter(workspace),
        Action::Launch(action) => return state.explore.launches.as_mut()?.apply(action),
        Action::Play(wanted) => state.with_viewer(|viewer, runs| viewer.play(wanted, runs)),
        Action::Look(look) => state.with_viewer(|viewer, runs| viewer.look(look, runs)),
        Action::File(action) => return on_file(state, action),
        Action::Cancel => cancel(state),
        Action::Present(presenting) => state.presenting = presenting,
        Action::Gallery(search) => state.dialog = Some(Dialog::Gallery(search)),
        Action::Help => state.dialog = Some(Dialog::Help),
        Action::Tour(step) => {
            (state.tour, state.dialog) = (step, None);
            if step.is_some() {
                state.enter(Workspace::Explore);
            }
        }
        Action::CloseDialog => (state.dialog, state.waiting) = (None, None),
        Action::Inform(text) => state.notice = Some(Notice::info(text)),
        Action::Complain(text) => state.notice = Some(Notice::error(text)),
        Action::Dismiss => state.notice = None,
        Action::ToggleTheme => state.preferences.is_light = !state.preferences.is_light,
    }
    None
}

fn on_explore(state: &mut State, action: ExploreAction) -> Option<Effect> {
    let is_edit = matches!(action, ExploreAction::Edit(_));
    state.sliders.seeking = None;
    if action == ExploreAction::Run {
        state.sliders.forget();
    }
    let baseline = state.explore.settings.baseline.clone();
    if !state.explore.apply(action) {
        return None;
    }
    // Undoing past the start of a lesson's step leaves the lesson.
    state.learn.lesson.take_if(|_| state.explore.settings.baseline != baseline);
    if is_edit { state.run_edited() } else { state.run() }
}

fn after_tune(state: &mut State, next: tune::Next) -> Option<Effect> {
    match next {
        tune::Next::EnterTune => state.enter(Workspace::Tune),
        tune::Next::Say(notice) => state.notice = Some(notice),
        tune::Next::Effect(effect) => {
            state.notice.take_if(|_| matches!(effect, Effect::Sweep { .. }));
            return Some(effect);
        }
        tune::Next::Show(report) => {
            let effect = opening::offer(state, Document::Report(report).into());
            state.enter(Workspace::Explore);
            return effect;
        }
        tune::Next::Open(preset) => return opening::offer(state, Document::Preset(preset).into()),
        tune::Next::Run(cell) => {
            (state.explore.own_code, state.learn.lesson) = (false, None);
            state.explore.edit(cell.run.clone());
            if cell.title != state.preset().title {
                state.explore.settings.preset = Preset::clone(&cell);
            }
            state.enter(Workspace::Explore);
            return state.run();
        }
    }
    None
}

fn cancel(state: &mut State) {
    // A sweep stays until it has reported the cells that it finished.
    let program = state.program.running.as_ref().map(|(_, control)| control.clone());
    let others = [state.exporting.take(), state.tune.running.clone(), program];
    let cancelled = others.into_iter().flatten().inspect(|control| control.cancel()).count();
    state.sliders.is_paused |= state.sliders.timing.is_some();
    state.sliders.stop_timing();
    let was_seeking = state.sliders.seeking.take().is_some();
    if state.explore.cancel() || cancelled > 0 || was_seeking {
        state.notice = Some(Notice::info("Cancelled."));
    } else if state.tour.take().is_none() {
        state.presenting = false;
    }
}

fn on_file(state: &mut State, action: FileAction) -> Option<Effect> {
    let request = |effect| Some(Effect::File(effect));
    match action {
        FileAction::Open(path) => return request(FileEffect::Open(path)),
        FileAction::CopyLink => return linking::copy(state),
        FileAction::Proceed => return state.waiting.take().and_then(|opened| opening::offer(state, opened)),
        FileAction::Ask(purpose) => saving::ask(state, purpose),
        FileAction::TypePath(path) => {
            let prompt = state.prompt()?;
            prompt.path = path;
            (prompt.hint, prompt.warned) = (None, false);
        }
        FileAction::TypeText(text) => state.prompt()?.text = text,
        FileAction::PictureOf(view) => state.prompt()?.view = view,
        FileAction::Browse => {
            let prompt = state.prompt()?;
            return request(FileEffect::Browse { purpose: prompt.purpose, suggested: prompt.path.clone() });
        }
        FileAction::ConfirmPath => return saving::confirm(state),
        FileAction::Preview => {
            if let Source::File { path, decimal, .. } = state.spec().data.clone() {
                return request(FileEffect::Preview {
                    path,
                    decimal,
                    skip_missing: state.spec().skip_missing,
                });
            }
        }
        FileAction::ReadDecimal(decimal) => {
            if let Some(Dialog::Table(table)) = &mut state.dialog {
                (table.decimal, table.hint) = (decimal, None);
            }
        }
        FileAction::SkipMissing(skips) => {
            if let Some(Dialog::Table(table)) = &mut state.dialog {
                (table.skip_missing, table.hint) = (skips, None);
            }
        }
        FileAction::UseColumn(column) => {
            if let Some(Dialog::Table(table)) = &state.dialog {
                return request(FileEffect::OpenColumn { table: Box::new(table.clone()), column });
            }
        }
        FileAction::SaveFirst => saving::ask(state, Purpose::SavePreset),
        FileAction::Discard => return opening::adopt_waiting(state),
        FileAction::Recover(number) => return opening::recover(state, number),
    }
    None
}

fn on_message(state: &mut State, message: Message) -> Option<Effect> {
    match message {
        // Work that was replaced or cancelled may still finish.
        Message::Ran { control, outcome } => {
            state.explore.running.take_if(|current| Arc::ptr_eq(current, &control))?;
            state.finish_run(outcome);
        }
        Message::Exported { control, outcome } => {
            state.exporting.take_if(|current| Arc::ptr_eq(current, &control))?;
            match outcome {
                Ok(path) => return saving::saved(state, &path, None),
                Err(error) => fail(state, &error),
            }
        }
        Message::Timed(timed) => state.sliders.receive(timed, state.is_playing()),
        Message::Swept { sweep, is_over } => {
            let next = state.tune.advance(sweep, is_over)?;
            return after_tune(state, next);
        }
        Message::Launch { control, index, outcome } => {
            return opening::adopt_launch(state, &control, index, outcome);
        }
        Message::Pair { diff, before, after } => {
            state.compare.diff.as_ref().filter(|current| Arc::ptr_eq(current, &diff))?;
            state.compare.kept = before.map(Arc::from).or(state.compare.kept.take());
            state.rewind();
            state.go_to(Moment::End);
            return state.explore.launches.as_mut()?.apply(LaunchAction::Choose(after?));
        }
        Message::ProgramRan(outcome) => return program_flow::finished(state, outcome),
        Message::Predicted { control, outcome } => program_flow::predicted(state, &control, outcome),
        Message::Opened(opened) => return opening::offer(state, *opened),
        Message::Linked(link) => return linking::offer(state, link),
        Message::Copied(link) => linking::copied(state, &link),
        Message::OpenedSweep { sweep, path } => opening::adopt_sweep(state, *sweep, &path),
        // It has two effects, and so is taken in before this.
        Message::OpenedOperator { .. } => {}
        Message::OperatorChanged { control, text } => return editing::changed(state, &control, text),
        Message::LessonChanged { control, outcome } => return learning::changed(state, &control, outcome),
        Message::LessonChecked { control, problems } => learning::checked(state, &control, problems),
        Message::StepAdded { path, number } => saving::step_added(state, path, number),
        Message::KeptSweep(sweep) => _ = state.tune.sweep.get_or_insert(sweep.into()),
        Message::Table(table) => {
            let hint = table.hint.as_ref().map(with_window_names);
            state.dialog = Some(Dialog::Table(Table { hint, ..*table }));
        }
        Message::Costs(file) => return opening::adopt_costs(state, file),
        Message::Browsed(path) => return saving::browsed(state, path),
        Message::Checked { path, exists } => return saving::checked(state, path, exists),
        Message::Saved { path, preset } => return saving::saved(state, &path, preset),
        Message::Failed(error) => fail(state, &error),
        Message::PreferencesNotKept(error) => {
            state.notice = Some(Notice::error(format!("Your settings will not be remembered: {error}.")));
        }
    }
    None
}

/// An error about a path goes to the prompt that asked for it, so that it can be corrected.
fn fail(state: &mut State, error: &Error) {
    if state.prompt().is_some() {
        state.hint(error);
    } else {
        (state.dialog, state.notice) = (None, Some(Notice::error(error.to_string())));
    }
}
