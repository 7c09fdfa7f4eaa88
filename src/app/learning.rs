//! What a lesson does to the rest of the window, and keeping up with its file.

use std::path::PathBuf;
use std::sync::Arc;

use super::effect::Effect;
use super::learn::{LearnAction, Lesson, REVEALED};
use super::notice::Notice;
use super::progress::Progress;
use super::state::State;
use crate::replay::Subject;
use crate::spec::{Changes, Expects, Moment, Preset, Step, View};
use crate::{Control, Result, Status};

pub fn apply(state: &mut State, action: LearnAction) -> Option<Effect> {
    let lesson = state.learn.lesson.as_mut()?;
    let number = lesson.number();
    match action {
        LearnAction::Turn(1) if state.presenting && lesson.awaits_prediction() => {
            apply(state, LearnAction::Reveal)
        }
        LearnAction::Turn(steps) => go_to(state, number.wrapping_add_signed(steps)),
        LearnAction::Step(number) => go_to(state, number),
        LearnAction::Predict(guess) => {
            lesson
                .awaits_prediction()
                .then(|| lesson.progress.change(number, |attempt| attempt.answer = Some(guess)))?;
            answered(state)
        }
        LearnAction::Reveal if lesson.is_lab() => apply(state, LearnAction::Predict(REVEALED.to_owned())),
        LearnAction::Reveal => {
            lesson.awaits_prediction().then(|| lesson.revealed.insert(number))?;
            answered(state)
        }
        LearnAction::Hint => {
            let hints = lesson.step().hints.len().min(lesson.hints() + 1);
            lesson.progress.change(number, |attempt| attempt.hints = hints);
            None
        }
        LearnAction::Reset { to_solution } => {
            let solution =
                lesson.progress.solution(number).filter(|_| to_solution).cloned().unwrap_or_default();
            lesson.progress.change(number, |attempt| attempt.settings = solution.settings);
            // Undo brings back what was typed.
            state.explore.remember();
            go_to(state, number)
        }
        LearnAction::Restart => {
            (0..lesson.source.steps.len()).for_each(|index| lesson.forget_answer(index));
            go_to(state, 0)
        }
        LearnAction::ShowSettings(shows) => {
            lesson.shows_settings = shows;
            None
        }
        LearnAction::Finish => {
            let title = &lesson.source.title;
            if !state.preferences.finished_lessons.contains(title) {
                state.preferences.finished_lessons.push(title.clone());
            }
            // A lesson can then be taken afresh. A lab's work may still have to be handed in.
            if !lesson.is_lab() {
                state.preferences.keep_progress(&Progress::new(title));
            }
            apply(state, LearnAction::Leave)
        }
        LearnAction::Leave => {
            if lesson.step().goal.is_some() {
                // Its progress has these settings, so they are not unsaved.
                state.explore.settings.baseline = state.explore.spec().clone();
            }
            (state.learn.lesson, state.explore.beside) = (None, None);
            None
        }
    }
}

fn go_to(state: &mut State, number: usize) -> Option<Effect> {
    state.learn.lesson.as_mut()?.go_to(number, &mut state.explore, &mut state.viewer).then(|| state.run())?
}

/// The report on show has nothing of a hidden fault, so that is run again.
fn answered(state: &mut State) -> Option<Effect> {
    if state.learn.lesson.as_ref()?.step().hide.is_some() {
        return state.run();
    }
    state.present_step();
    None
}

/// Starts where the student left off.
pub fn begin(state: &mut State, source: Preset, path: PathBuf) {
    let kept = state.preferences.progress.iter().find(|progress| progress.lesson == source.title).cloned();
    let progress = kept.unwrap_or_else(|| Progress::new(&source.title));
    let path = path.extension().is_some().then(|| state.folders.absolute(&path));
    state.learn.check.take().inspect(|control| control.cancel());
    let lesson = state.learn.lesson.insert(Lesson::new(source, path, progress));
    lesson.go_to(lesson.number(), &mut state.explore, &mut state.viewer);
}

/// Keeps the stored progress up to date, and has the lesson's file watched and its steps tried.
pub fn follow(state: &mut State) -> Vec<Effect> {
    if let Some(lesson) = &mut state.learn.lesson {
        if lesson.step().goal.is_some() {
            let settings = Changes::between(&lesson.start, state.explore.spec());
            lesson.progress.change(lesson.number(), |attempt| attempt.settings = settings);
        }
        state.preferences.keep_progress(&lesson.progress);
    }
    let (learn, mut effects) = (&mut state.learn, Vec::new());
    let own = learn.lesson.as_ref().and_then(|lesson| Some((lesson.path.as_ref()?, &lesson.source)));
    if learn.watched.as_ref().map(|(path, _)| path) != own.map(|(path, _)| path) {
        let old = [learn.watched.take().map(|(_, control)| control), learn.check.take()];
        old.into_iter().flatten().for_each(|control| control.cancel());
        learn.watched = own.map(|(path, _)| (path.clone(), Arc::default()));
        effects.extend(learn.watched.clone().map(|(path, control)| Effect::WatchLesson { path, control }));
    }
    if let Some((_, source)) = own.filter(|_| learn.check.is_none()) {
        let control = Arc::clone(learn.check.insert(Arc::default()));
        effects.push(Effect::CheckLesson { lesson: Box::new(source.clone()), control });
    }
    effects
}

/// Takes in the file's new text, and stays on the same step.
pub fn changed(state: &mut State, control: &Arc<Control>, outcome: Result<Box<Preset>>) -> Option<Effect> {
    let (path, _) = state.learn.watched.clone().filter(|(_, own)| Arc::ptr_eq(own, control))?;
    let source = match outcome {
        Ok(source) if !source.steps.is_empty() => *source,
        other => {
            let reason =
                other.err().map_or(format!("{} has no steps now", path.display()), |error| error.to_string());
            state.notice = Some(Notice::error(format!("The lesson stays as it was: {reason}")));
            return None;
        }
    };
    state.notice = None;
    let lesson = state.learn.lesson.as_mut().filter(|lesson| lesson.source != source)?;
    let reworded = |index: &usize| {
        lesson.source.steps.get(*index).map(|step| &step.ask) != Some(&source.steps[*index].ask)
    };
    Vec::from_iter((0..source.steps.len()).filter(reworded))
        .into_iter()
        .for_each(|index| lesson.forget_answer(index));
    let (progress, shows_settings) =
        (Progress { lesson: source.title.clone(), ..lesson.progress.clone() }, lesson.shows_settings);
    *lesson = Lesson { shows_settings, ..Lesson::new(source.clone(), Some(path.clone()), progress) };
    let number = lesson.number();
    state.learn.check.take().inspect(|control| control.cancel());
    state.note_file(&path, Some(&source));
    // Undo brings back any settings of one's own.
    state.explore.remember();
    go_to(state, number)
}

pub fn checked(state: &mut State, control: &Arc<Control>, problems: Vec<String>) {
    let is_current = state.learn.check.as_ref().is_some_and(|own| Arc::ptr_eq(own, control));
    if let Some(lesson) = state.learn.lesson.as_mut().filter(|_| is_current) {
        lesson.problems = problems;
    }
}

/// What is on show, as a step that says `say`.
pub fn present_step(state: &State, say: String) -> Step {
    let (cursor, end) = (state.viewer.playback.cursor(), state.trace().map_or(1, |trace| trace.end));
    let network = state.trace().and_then(|trace| trace.network.as_ref());
    let light = match state.viewer.followed.as_ref().map(|(subject, _)| *subject) {
        Some(Subject::Entry { level: 0, entry, is_prefix: true }) => Some(entry),
        Some(Subject::Node(node)) => network
            .and_then(|network| network.circuit.outputs.iter().position(|own| *own == node))
            .map(|at| at as u64),
        _ => None,
    };
    let at = match cursor {
        _ if state.viewer.playback.playing => Moment::Play,
        0 => Moment::Start,
        _ if cursor >= end => Moment::End,
        _ if let Some(network) = network => Moment::Step(network.steps_by(cursor) as u64),
        _ => Moment::Share((1e4 * cursor as f64 / end as f64).ceil() / 1e4),
    };
    let is_wrong = state.report().is_some_and(|report| report.verdict.status == Status::Wrong);
    let is_offered = |view: &View| {
        state.run_views().contains(view) || (*view == View::Operator && state.operator().is_some())
    };
    Step {
        say,
        beside: state.request().beside,
        view: Some(state.viewer.view).filter(is_offered).unwrap_or_default(),
        at,
        light,
        memory: if state.run_views().contains(&View::Memory) {
            state.viewer.memory
        } else {
            Default::default()
        },
        expects: if is_wrong { Expects::Wrong } else { Expects::Correct },
        ..Step::default()
    }
}
