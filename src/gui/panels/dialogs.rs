//! The path prompt and the help.

use eframe::egui::{self, Key, RichText, Ui, vec2};

use crate::gui::commands;
use crate::gui::state::{Action, Dialog, Prompt, Purpose, State};
use crate::gui::theme::{self, CONTROL_HEIGHT, GAP, Theme};
use crate::gui::widgets::{card_frame, figure_row, muted, primary_button, to_the_right};

pub fn show(ui: &Ui, state: &State, actions: &mut Vec<Action>) {
    let Some(dialog) = &state.dialog else { return };
    let frame = card_frame(ui).inner_margin(20.0).stroke((1.0, Theme::of(ui).line));
    let shown = egui::Modal::new(egui::Id::unique("dialog")).frame(frame).show(ui.ctx(), |ui| match dialog {
        Dialog::Path(prompt) => ask_for_path(ui, prompt, actions),
        Dialog::Help => help(ui),
    });
    if shown.should_close() {
        actions.push(Action::CloseDialog);
    }
}

fn ask_for_path(ui: &mut Ui, prompt: &Prompt, actions: &mut Vec<Action>) {
    ui.set_width(520.0);
    let title = ui.label(RichText::new(prompt.purpose.title()).font(theme::bold(15.0)));
    ui.add_space(GAP);
    let mut path = prompt.path.clone();
    let edit = egui::TextEdit::singleline(&mut path)
        .hint_text("Path")
        .margin(vec2(10.0, 6.0))
        .desired_width(f32::INFINITY);
    let field = ui.add(edit).labelled_by(title.id);
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    if path != prompt.path {
        actions.push(Action::TypePath(path));
    }
    match &prompt.hint {
        Some(hint) => ui.label(RichText::new(hint).color(Theme::of(ui).warning)),
        None if prompt.purpose == Purpose::Open => {
            ui.label(muted(ui, "You can also drop a file anywhere on the window."))
        }
        None => ui.label(muted(
            ui,
            format!("A bare name goes into {}", std::env::current_dir().unwrap_or_default().display()),
        )),
    };
    ui.add_space(GAP);
    ui.horizontal(|ui| {
        actions.extend(ui.button("Browse…").clicked().then_some(Action::Browse));
        to_the_right(ui, |ui| {
            let verb = match prompt.purpose {
                Purpose::Open => "Open file",
                _ if prompt.warned => "Replace file",
                _ => "Save file",
            };
            let confirmed = primary_button(ui, verb, vec2(104.0, CONTROL_HEIGHT)).clicked() || entered;
            actions.extend(confirmed.then_some(Action::ConfirmPath));
            actions.extend(ui.button("Close").clicked().then_some(Action::CloseDialog));
        });
    });
}

fn help(ui: &mut Ui) {
    ui.set_width(380.0);
    ui.label(RichText::new("Keys and pointer").font(theme::bold(15.0)));
    ui.spacing_mut().interact_size.y = 16.0;
    for command in commands::all() {
        figure_row(ui, command.label, command.keys(ui.ctx()));
    }
    ui.separator();
    for (what, how) in [
        ("Zoom the timeline", "Ctrl+wheel"),
        ("Pan it", "Drag"),
        ("Reset it", "Double-click"),
        ("Select a chunk", "Click"),
    ] {
        figure_row(ui, what, how);
    }
    ui.separator();
    ui.label(muted(ui, "Each worker has a colour. Hatched work was stolen, and faint work has not happened yet. A dark band is a wait for teammates."));
}
