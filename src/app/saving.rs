//! The prompt for a path, and saving to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::dialog::{Dialog, Prompt, Purpose, check_picture_extension};
use super::effect::{Contents, Effect, FileEffect};
use super::learn::Lesson;
use super::notice::Notice;
use super::state::State;
use super::{learning, opening};
use crate::course::HandIn;
use crate::spec::{Preset, View};

pub fn ask(state: &mut State, purpose: Purpose) {
    let title = state.preset().title.to_lowercase();
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "run".to_owned() } else { words.join("-") };
    let path =
        purpose.extensions().first().map(|extension| format!("{stem}.{extension}")).unwrap_or_default();
    let lesson =
        state.learn.written.as_ref().or(state.learn.lesson.as_ref().and_then(|own| own.path.as_ref()));
    let (path, text) = match purpose {
        Purpose::AddStep => {
            (lesson.map_or("my-lesson.ron".to_owned(), |path| path.display().to_string()), String::new())
        }
        _ => (path, state.preferences.name.clone()),
    };
    let view = if state.learning().is_some_and(|own| own.awaits_prediction()) {
        View::Question
    } else {
        state.main_view()
    };
    let prompt = Prompt { purpose, path, text, view, hint: None, warned: false };
    state.dialog = state.can(purpose).then_some(Dialog::Path(prompt));
}

pub fn browsed(state: &mut State, path: Option<PathBuf>) -> Option<Effect> {
    let Some(path) = path else {
        state.hint("No file was chosen. If no dialog appeared, type the path here.");
        return None;
    };
    let prompt = state.prompt()?;
    // The system's dialog has already asked about replacing the file that it named.
    (prompt.path, prompt.warned) = (path.display().to_string(), path.extension().is_some());
    confirm(state)
}

pub fn confirm(state: &mut State) -> Option<Effect> {
    let prompt = state.prompt()?.clone();
    let path = state.folders.path_of(&prompt);
    if path.as_os_str().is_empty() {
        state.hint("Type a path, or browse for one.");
        return None;
    }
    Some(Effect::File(match prompt.purpose {
        Purpose::Open => FileEffect::Open(path),
        Purpose::OpenCosts => FileEffect::OpenCosts(path),
        Purpose::OpenVector => return super::opening::adopt_vector(state, path),
        Purpose::AddStep => {
            let step = Box::new((learning::present_step(state, prompt.text), state.spec().clone()));
            FileEffect::AddStep { step, path }
        }
        Purpose::SaveHandIn if prompt.text.trim().is_empty() => {
            state.hint("Type your name first.");
            return None;
        }
        _ if prompt.warned => return save(state, &prompt, path),
        _ => FileEffect::Check(path),
    }))
}

/// Goes on with a save, unless the prompt has been closed or changed since it was confirmed.
pub fn checked(state: &mut State, path: PathBuf, exists: bool) -> Option<Effect> {
    let prompt = state.prompt()?.clone();
    if state.folders.path_of(&prompt) != path {
        return None;
    }
    if exists {
        state.hint(format!("{} is already there.", path.display()));
        state.prompt()?.warned = true;
        return None;
    }
    save(state, &prompt, path)
}

fn save(state: &mut State, prompt: &Prompt, path: PathBuf) -> Option<Effect> {
    let (report, sweep) = (state.explore.report.clone(), state.tune.sweep.clone());
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let contents = match prompt.purpose {
        Purpose::Open | Purpose::OpenCosts | Purpose::OpenVector | Purpose::AddStep => return None,
        Purpose::SaveHandIn => {
            state.preferences.name = prompt.text.trim().to_owned();
            let of = |own: &Lesson| HandIn::new(prompt.text.trim(), &own.source, own.progress.to_hand_in());
            state.learn.lesson.as_ref().map(of).map(Contents::HandIn)
        }
        Purpose::SavePicture => return export(state, prompt, path),
        Purpose::SavePreset => Some(Contents::Preset(Box::new(titled(state.preset(), &name)))),
        Purpose::SaveRecording => match &state.explore.launches {
            Some(launches) => Some(Contents::Recording(launches.recording.clone())),
            None => report.map(Contents::Report),
        },
        Purpose::SavePerfetto => report.map(Contents::Perfetto),
        Purpose::SaveArray => report.map(Contents::Array),
        Purpose::SaveBest => {
            let best = sweep.and_then(|sweep| sweep.recommended());
            best.map(|run| Contents::Preset(Box::new(Preset::new(name, run))))
        }
        Purpose::SaveOperator => state.operator().map(|text| Contents::Operator(text.to_owned())),
        Purpose::SaveSweep => sweep.map(Contents::Sweep),
        Purpose::SaveTable => sweep.map(Contents::SweepTable),
    };
    if contents.is_none() {
        state.hint("there is nothing of that kind to save");
    }
    Some(Effect::File(FileEffect::Save { contents: contents?, path }))
}

fn export(state: &mut State, prompt: &Prompt, path: PathBuf) -> Option<Effect> {
    check_picture_extension(&path).map_err(|error| state.hint(error)).ok()?;
    state.dialog = None;
    let control = Arc::clone(state.exporting.insert(Arc::default()));
    Some(Effect::Export { view: prompt.view, path, control })
}

/// A built-in preset's title and description would be wrong for other settings, so those are named
/// after their file.
fn titled(preset: &Preset, name: &str) -> Preset {
    let is_borrowed = |(_, own): (_, Preset)| own.title == preset.title && own.run != preset.run;
    if preset.title.is_empty() || Preset::built_in().any(is_borrowed) {
        return Preset::new(name, preset.run.clone());
    }
    preset.clone()
}

pub fn saved(state: &mut State, path: &Path, preset: Option<Box<Preset>>) -> Option<Effect> {
    state.dialog.take_if(|dialog| matches!(dialog, Dialog::Path(_)));
    state.notice = Some(Notice::info(format!("Saved {}.", path.display())));
    if let Some(text) =
        state.operator().filter(|_| crate::host::has_extension(path, "wgsl")).map(str::to_owned)
    {
        return Some(state.editor.watch(path.to_owned(), text));
    }
    let preset = preset?;
    state.note_file(path, Some(&preset));
    if preset.run == *state.spec() && state.learning().is_none() {
        state.learn.lesson = None;
        let settings = &mut state.explore.settings;
        (settings.baseline, settings.preset.title) = (preset.run, preset.title);
    }
    opening::adopt_waiting(state)
}

pub fn step_added(state: &mut State, path: PathBuf, number: usize) {
    state.dialog.take_if(|dialog| matches!(dialog, Dialog::Path(_)));
    let notice = Notice::info(format!("Added step {number} to {}.", path.display()));
    let path = state.folders.absolute(&path);
    // The lesson on show is about to be read again.
    if state.learn.lesson.as_ref().is_some_and(|lesson| lesson.path.as_ref() == Some(&path)) {
        state.next_notice = Some(notice.clone());
    }
    (state.notice, state.learn.written) = (Some(notice), Some(path));
}
