//! Settings on the left, views in the middle, the verdict on the right, the transport below.

use eframe::egui::{self, Margin, Panel, Ui};

use super::panels::{dialogs, inspector, settings, top_bar, transport};
use super::state::{Action, State};
use super::theme::{GAP, Theme};
use super::views;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (gap, fill, width) = (GAP as i8, Theme::of(ui).window, ui.available_width());
    let frame = |left, right, bottom| {
        egui::Frame::new().fill(fill).inner_margin(Margin { left, right, top: 0, bottom })
    };
    let panel = |panel: Panel, frame| panel.frame(frame).show_separator_line(false);

    panel(Panel::top("top"), frame(2 * gap, gap, 0))
        .exact_size(46.0)
        .show(ui, |ui| top_bar::show(ui, state, actions));
    panel(Panel::bottom("transport"), frame(gap, gap, gap))
        .exact_size(62.0)
        .show(ui, |ui| transport::show(ui, state, actions));
    panel(Panel::left("settings"), frame(gap, 0, gap))
        .default_size(290.0)
        .size_range(280.0..=(0.25 * width).max(280.0))
        .show(ui, |ui| settings::show(ui, state, actions));
    panel(Panel::right("inspector"), frame(0, gap, gap))
        .default_size(292.0)
        .size_range(232.0..=(0.22 * width).max(232.0))
        .show(ui, |ui| inspector::show(ui, state, actions));
    egui::CentralPanel::default().frame(frame(gap, gap, gap)).show(ui, |ui| {
        top_bar::message(ui, state, actions);
        views::show(ui, state, actions);
    });
    dialogs::show(ui, state, actions);
}
