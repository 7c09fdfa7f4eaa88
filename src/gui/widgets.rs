//! Cards, rows and buttons in the theme's look.

use eframe::egui::{self, Align, Color32, Layout, Response, RichText, Ui};

use super::commands;
use super::state::Action;
use super::theme::{self, PADDING, RADIUS, Theme};

pub fn card_frame(ui: &Ui) -> egui::Frame {
    egui::Frame::new().fill(Theme::of(ui).card).corner_radius(RADIUS).inner_margin(PADDING)
}

/// A full-width card with a title, and a remark to its right.
pub fn card(ui: &mut Ui, title: &str, remark: &str, contents: impl FnOnce(&mut Ui)) {
    card_frame(ui).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().interact_size.y = 16.0;
        heading(ui, |ui| _ = ui.label(RichText::new(title).font(theme::bold(13.5))), remark);
        ui.add_space(2.0);
        contents(ui);
    });
}

pub fn heading(ui: &mut Ui, title: impl FnOnce(&mut Ui), remark: &str) {
    ui.horizontal(|ui| {
        title(ui);
        if !remark.is_empty() {
            to_the_right(ui, |ui| ui.add(egui::Label::new(muted(ui, remark).small()).truncate()));
        }
    });
}

pub fn to_the_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

pub fn muted(ui: &Ui, text: impl Into<String>) -> RichText {
    RichText::new(text).color(Theme::of(ui).muted)
}

/// A label, and a figure at the right edge, which wraps if it must.
pub fn figure_row(ui: &mut Ui, label: &str, figure: impl Into<String>) {
    /// A histogram of thousands of bins would push everything else out of sight.
    const MOST_CHARACTERS: usize = 240;
    let mut figure = figure.into();
    if let Some((cut, _)) = figure.char_indices().nth(MOST_CHARACTERS) {
        figure.replace_range(cut.., "…");
    }
    ui.horizontal_top(|ui| {
        ui.label(muted(ui, label));
        ui.with_layout(Layout::top_down(Align::Max), |ui| {
            ui.add(egui::Label::new(RichText::new(figure).monospace()).wrap())
        });
    });
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.label(muted(ui, title.to_uppercase()).font(theme::bold(11.0)));
}

/// A button with no fill until it is hovered.
pub fn quiet_button<'a>(ui: &Ui, label: &str) -> egui::Button<'a> {
    egui::Button::new(muted(ui, label)).frame_when_inactive(false)
}

pub fn primary_button(ui: &mut Ui, label: &str, size: egui::Vec2) -> Response {
    let theme = Theme::of(ui);
    let ink = if ui.visuals().dark_mode { theme::INK } else { Color32::WHITE };
    ui.add_sized(
        size,
        egui::Button::new(RichText::new(label).font(theme::bold(13.5)).color(ink)).fill(theme.accent),
    )
}

/// A menu's entry for a command.
pub fn menu_entry(ui: &mut Ui, action: Action, enabled: bool, actions: &mut Vec<Action>) {
    let (label, shortcut) = commands::describe(ui.ctx(), &action);
    if ui.add_enabled(enabled, egui::Button::new(label).shortcut_text(shortcut)).clicked() {
        actions.push(action);
    }
}
