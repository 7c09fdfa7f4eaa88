//! One table of commands, which supplies the shortcuts, the menus' labels and the help.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

use super::playback::Move;
use super::state::{Action, Purpose, State};

pub struct Command {
    pub label: &'static str,
    pub shortcut: KeyboardShortcut,
    pub action: Action,
}

impl Command {
    pub fn keys(&self, context: &egui::Context) -> String {
        context.format_shortcut(&self.shortcut).replace(Key::Questionmark.name(), "?")
    }
}

pub fn all() -> Vec<Command> {
    let (plain, control) = (Modifiers::NONE, Modifiers::COMMAND);
    let zoom = |factor| Action::Play(Move::Zoom { factor, about: None });
    let table = [
        ("Run", control, Key::Enter, Action::Run),
        ("Cancel the run", plain, Key::Escape, Action::Cancel),
        ("Play or pause", plain, Key::Space, Action::Play(Move::Toggle)),
        ("Step back", plain, Key::ArrowLeft, Action::Play(Move::Back)),
        ("Step forward", plain, Key::ArrowRight, Action::Play(Move::Forward)),
        ("Go to the start", plain, Key::Home, Action::Play(Move::Seek(0.0))),
        ("Go to the end", plain, Key::End, Action::Play(Move::Seek(f64::MAX))),
        ("Loop", plain, Key::L, Action::Play(Move::ToggleLoop)),
        ("Undo", control, Key::Z, Action::Undo),
        ("Redo", control | Modifiers::SHIFT, Key::Z, Action::Redo),
        ("Open…", control, Key::O, Action::Ask(Purpose::Open)),
        ("Save recording…", control | Modifiers::SHIFT, Key::S, Action::Ask(Purpose::SaveRecording)),
        ("Save preset…", control, Key::S, Action::Ask(Purpose::SavePreset)),
        ("Save array…", control, Key::E, Action::Ask(Purpose::SaveArray)),
        ("Zoom in", plain, Key::W, zoom(1.5)),
        ("Zoom out", plain, Key::S, zoom(1.0 / 1.5)),
        ("Pan left", plain, Key::A, Action::Play(Move::Pan(-0.2))),
        ("Pan right", plain, Key::D, Action::Play(Move::Pan(0.2))),
        ("Fit the selection", plain, Key::F, Action::FitSelection),
        ("Dark or light", plain, Key::T, Action::ToggleTheme),
        ("Help", plain, Key::Questionmark, Action::Help),
    ];
    table
        .map(|(label, modifiers, key, action)| Command {
            label,
            shortcut: KeyboardShortcut::new(modifiers, key),
            action,
        })
        .into()
}

/// The label and the shortcut of the command that does `action`.
pub fn describe(context: &egui::Context, action: &Action) -> (&'static str, String) {
    let command = all().into_iter().find(|command| command.action == *action);
    command.map(|command| (command.label, command.keys(context))).unwrap_or_default()
}

pub fn pressed(context: &egui::Context, state: &State) -> Vec<Action> {
    if state.dialog.is_some() {
        return Vec::new();
    }
    // Plain keys and undo belong to the widget that has the focus, or to an open menu.
    let keys_are_taken =
        context.memory(|memory| memory.focused().is_some()) || egui::Popup::is_any_open(context);
    let mut commands = all();
    // A shortcut without Shift would also match its twin with it.
    commands.sort_by_key(|command| !command.shortcut.modifiers.shift);
    let available = commands.into_iter().filter(|command| {
        !keys_are_taken || (command.shortcut.modifiers.any() && command.shortcut.logical_key != Key::Z)
    });
    available
        .filter(|command| context.input_mut(|input| input.consume_shortcut(&command.shortcut)))
        .map(|command| command.action)
        .collect()
}
