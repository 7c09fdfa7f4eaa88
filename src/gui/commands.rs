//! One table of commands, which supplies the shortcuts, the menus' labels and the help.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

use crate::app::{
    Action, ExploreAction, FileAction, LaunchAction, LearnAction, Look, Move, Purpose, State, Workspace,
};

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
    let ask = |purpose| Action::File(FileAction::Ask(purpose));
    let (plain, control) = (Modifiers::NONE, Modifiers::COMMAND);
    let zoom = |factor| Action::Play(Move::Zoom { factor, about: None });
    let command = |label, modifiers, key, action| Command {
        label,
        shortcut: KeyboardShortcut::new(modifiers, key),
        action,
    };
    vec![
        command("Run", control, Key::Enter, Action::Explore(ExploreAction::Run)),
        command("Cancel, or stop presenting", plain, Key::Escape, Action::Cancel),
        command("Play or pause", plain, Key::Space, Action::Play(Move::Toggle)),
        command("Step back", plain, Key::ArrowLeft, Action::Play(Move::Back)),
        command("Step forward", plain, Key::ArrowRight, Action::Play(Move::Forward)),
        command("Go to the start", plain, Key::Home, Action::Play(Move::Seek(0.0))),
        command("Go to the end", plain, Key::End, Action::Play(Move::Seek(f64::MAX))),
        command("Loop", plain, Key::L, Action::Play(Move::ToggleLoop)),
        command("Undo", control, Key::Z, Action::Explore(ExploreAction::Undo)),
        command("Redo", control | Modifiers::SHIFT, Key::Z, Action::Explore(ExploreAction::Redo)),
        command("Open…", control, Key::O, ask(Purpose::Open)),
        command("Save recording…", control | Modifiers::SHIFT, Key::S, ask(Purpose::SaveRecording)),
        command("Save preset…", control, Key::S, ask(Purpose::SavePreset)),
        command("Export picture…", control, Key::E, ask(Purpose::SavePicture)),
        command("Presets", control, Key::P, Action::Gallery(String::new())),
        command("Zoom in", plain, Key::W, zoom(1.5)),
        command("Zoom out", plain, Key::S, zoom(1.0 / 1.5)),
        command("Pan left", plain, Key::A, Action::Play(Move::Pan(-0.2))),
        command("Pan right", plain, Key::D, Action::Play(Move::Pan(0.2))),
        command("Fit the selection", plain, Key::F, Action::Look(Look::FitSelection)),
        command("Select the row above", plain, Key::ArrowUp, Action::Look(Look::SelectNext(-1))),
        command("Select the row below", plain, Key::ArrowDown, Action::Look(Look::SelectNext(1))),
        command("Go to where it went wrong", plain, Key::G, Action::Look(Look::GoToFault)),
        command("Previous launch", plain, Key::P, Action::Launch(LaunchAction::Step(-1))),
        command("Next launch", plain, Key::N, Action::Launch(LaunchAction::Step(1))),
        command("Explore", control, Key::Num1, Action::Enter(Workspace::Explore)),
        command("Tune", control, Key::Num2, Action::Enter(Workspace::Tune)),
        command("Compare", control, Key::Num3, Action::Enter(Workspace::Compare)),
        command("Learn", control, Key::Num4, Action::Enter(Workspace::Learn)),
        command("Program", control, Key::Num5, Action::Enter(Workspace::Program)),
        command("A lesson's next step", plain, Key::PageDown, Action::Learn(LearnAction::Turn(1))),
        command("Its previous step", plain, Key::PageUp, Action::Learn(LearnAction::Turn(-1))),
        command("Present", plain, Key::F5, Action::Present(true)),
        command("Dark or light", plain, Key::T, Action::ToggleTheme),
        command("Help", plain, Key::Questionmark, Action::Help),
    ]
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
    // Text and menus take every plain key. Any other control needs only those that press it or leave it.
    let is_typing = context.text_edit_focused() || egui::Popup::is_any_open(context);
    let has_focus = context.memory(|memory| memory.focused().is_some());
    let is_taken = |shortcut: KeyboardShortcut| match shortcut.logical_key {
        Key::Z => is_typing,
        _ if shortcut.modifiers.any() => false,
        Key::Space | Key::Escape | Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown => {
            is_typing || has_focus
        }
        _ => is_typing,
    };
    let mut commands = all();
    // A shortcut without Shift would also match its twin with it.
    commands.sort_by_key(|command| !command.shortcut.modifiers.shift);
    let available = commands.into_iter().filter(|command| !is_taken(command.shortcut));
    available
        .filter(|command| context.input_mut(|input| input.consume_shortcut(&command.shortcut)))
        .map(|command| command.action)
        .collect()
}
