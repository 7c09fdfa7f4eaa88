//! What the window knows of the user's own operator, besides its text.

use std::path::PathBuf;
use std::sync::Arc;

use super::effect::Effect;
use crate::Control;

#[derive(Clone, Debug, PartialEq)]
pub enum EditorAction {
    /// Goes back to the text that was last in use, or else starts from an example.
    Begin,
    Type(String),
    Example(String),
    /// Draws the counterexample to the verdict's law of this number.
    ShowGroupings(usize),
}

#[derive(Clone, Default)]
pub struct Editor {
    /// The line that kept the last run from running, and why.
    pub mistake: Option<(u32, String)>,
    /// The file whose changes replace the text.
    pub watched: Option<(PathBuf, Arc<Control>)>,
    /// It outlasts a turn with a built-in operator.
    pub last_text: Option<String>,
}

impl Editor {
    /// `text` is what the file holds now.
    pub fn watch(&mut self, path: PathBuf, text: String) -> Effect {
        self.stop_watching();
        let (path, control) = self.watched.insert((path, Arc::default())).clone();
        Effect::Watch { path, text, control }
    }

    pub fn stop_watching(&mut self) {
        self.watched.take().inspect(|(_, control)| control.cancel());
    }
}
