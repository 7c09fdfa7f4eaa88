//! What changing the user's own operator does to the rest of the window.

use std::path::PathBuf;
use std::sync::Arc;

use super::action::Workspace;
use super::dialog::Dialog;
use super::editor::EditorAction;
use super::effect::Effect;
use super::notice::Notice;
use super::state::State;
use crate::op::Op;
use crate::op::own::EXAMPLES;
use crate::pattern::fill_in;
use crate::spec::{RunSpec, Setting, View};
use crate::{Control, Result};

pub fn apply(state: &mut State, action: EditorAction) -> Option<Effect> {
    match action {
        EditorAction::Begin => {
            let text = state.editor.last_text.clone().unwrap_or_else(|| EXAMPLES[0].text.to_owned());
            state.viewer.view = View::Operator;
            start_from(state, text)
        }
        EditorAction::Type(text) => {
            state.sliders.seeking = None;
            state.explore.type_operator(text).then(|| state.run_edited())?
        }
        EditorAction::Example(name) => {
            let example = EXAMPLES.iter().find(|example| example.name == name)?;
            state.editor.stop_watching();
            start_from(state, example.text.to_owned())
        }
        EditorAction::ShowGroupings(number) => {
            state.dialog =
                Some(Dialog::Groupings(Box::new(state.report()?.verdict.laws.get(number)?.clone())));
            None
        }
    }
}

/// The data's type follows the new operator's, and what was fitted to the old one goes.
fn start_from(state: &mut State, text: String) -> Option<Effect> {
    let spec =
        RunSpec { kernel: Some(text), op: Op::default(), element: None, tuple: 1, ..state.spec().clone() };
    let spec = fill_in(state.spec(), spec, &[Setting::Kernel, Setting::Element]);
    state.sliders.seeking = None;
    state.explore.edit(spec).then(|| state.run_edited())?
}

/// A file that the user opened. The other settings stay.
pub fn opened(state: &mut State, path: PathBuf, text: String) -> Vec<Effect> {
    state.note_file(&path, None);
    (state.dialog, state.explore.own_code, state.viewer.view) = (None, false, View::Operator);
    if state.goal().is_none() {
        state.enter(Workspace::Explore);
    }
    let watch = state.editor.watch(path, text.clone());
    [watch].into_iter().chain(start_from(state, text)).collect()
}

/// Undo brings back whatever had been typed over the file's last text.
pub fn changed(state: &mut State, control: &Arc<Control>, text: Result<String>) -> Option<Effect> {
    state.editor.watched.as_ref().filter(|(_, own)| Arc::ptr_eq(own, control))?;
    match text {
        Ok(text) if state.spec().kernel.as_ref() == Some(&text) => None,
        Ok(text) => {
            state.explore.is_typing = false;
            let effect = apply(state, EditorAction::Type(text));
            state.explore.is_typing = false;
            effect
        }
        Err(error) => {
            state.notice = Some(Notice::error(format!("{error}. The operator stays as it was.")));
            None
        }
    }
}

/// Keeps the editor in step with the settings.
pub fn follow(state: &mut State) {
    match &state.explore.settings.preset.run.kernel {
        text @ Some(_) => state.editor.last_text.clone_from(text),
        None => {
            state.editor.mistake = None;
            state.editor.stop_watching();
        }
    }
}
