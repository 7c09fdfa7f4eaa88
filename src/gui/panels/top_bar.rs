//! The title, the menus, and the message below them.

use eframe::egui::containers::menu::MenuButton;
use eframe::egui::{self, Align, Layout, RichText, Ui, UiBuilder};

use crate::gui::state::{Action, Purpose, State};
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{card_frame, menu_entry, muted, quiet_button, to_the_right};
use crate::spec::Preset;

/// What the menus leave free at each side of the title.
const TITLE_MARGIN: f32 = 340.0;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let title_area = ui.max_rect().shrink2(egui::vec2(TITLE_MARGIN, 0.0));
    let centred = UiBuilder::new()
        .max_rect(title_area)
        .layout(Layout::centered_and_justified(egui::Direction::LeftToRight));
    let title = if state.preset.title.is_empty() { "Untitled" } else { &state.preset.title };
    let text = muted(ui, if state.is_edited() { format!("{title} • edited") } else { title.to_owned() });
    ui.new_child(centred).add(egui::Label::new(text).truncate());

    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.label(RichText::new("upsweep").font(theme::bold(17.0)));
        to_the_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let mut button = |ui: &mut Ui, label, action| {
                if ui.add(quiet_button(ui, label)).clicked() {
                    actions.push(action);
                }
            };
            button(ui, "Help", Action::Help);
            button(ui, if ui.visuals().dark_mode { "Light" } else { "Dark" }, Action::ToggleTheme);
            let mut chosen = Vec::new();
            MenuButton::from_button(quiet_button(ui, "Save")).ui(ui, |ui| {
                for purpose in [Purpose::SavePreset, Purpose::SaveRecording, Purpose::SaveArray] {
                    menu_entry(ui, Action::Ask(purpose), state.can(purpose), &mut chosen);
                }
            });
            button(ui, "Open…", Action::Ask(Purpose::Open));
            MenuButton::from_button(quiet_button(ui, "Presets")).ui(ui, |ui| {
                for (name, preset) in Preset::built_in() {
                    if ui.button(preset.title).on_hover_text(preset.description).clicked() {
                        chosen.push(Action::Open(name.into()));
                    }
                }
            });
            actions.extend(chosen);
        });
    });
}

pub fn message(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some(message) = &state.message else { return };
    let theme = Theme::of(ui);
    let colour = if message.is_error { theme.bad } else { theme.accent };
    let frame = card_frame(ui).fill(theme.faded(colour, 0.14)).stroke((1.0, theme.faded(colour, 0.6)));
    frame.inner_margin(egui::vec2(theme::PADDING, GAP)).show(ui, |ui| {
        ui.horizontal(|ui| {
            to_the_right(ui, |ui| {
                if ui.add(quiet_button(ui, "Dismiss")).clicked() {
                    actions.push(Action::Dismiss);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(&message.text).wrap())
                });
            });
        });
    });
}
