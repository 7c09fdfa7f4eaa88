//! What differs between the kept run and the current one.

use eframe::egui::{self, Align, Align2, Layout, Rect, RichText, Sense, Ui, pos2, vec2};

use crate::app::{Action, CompareAction, State};
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{card, muted};
use crate::replay::{Comparison, Difference};
use crate::text::duration;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.set_min_width(ui.available_width());
    let Some((a, b)) = state.compare.kept.as_deref().zip(state.report()) else { return };
    let (both, is_one_run) = (Comparison([a, b]), std::ptr::eq(a, b));
    ui.spacing_mut().item_spacing.y = GAP;
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        if let Some(diff) = &state.compare.diff {
            card(ui, "Loops", "A → B", |ui| {
                super::diff::show(ui, diff, state.chosen_loop().map(|(at, _)| at), actions)
            });
        }
        card(ui, if state.compare.diff.is_some() { "These two launches" } else { "Comparison" }, "", |ui| {
            if is_one_run {
                ui.label("This run is kept as A. Move a slider, or open a preset or a recording, to get B.");
                return;
            }
            ui.label(both.conclusion());
            if a.timing.source() != b.timing.source() {
                let warning =
                    format!("A is on the {}, and B on the {}.", a.timing.source(), b.timing.source());
                ui.label(RichText::new(warning).small().color(Theme::of(ui).warning));
            }
            let keeps = !state.is_picture && ui.link("Keep B as the new A").clicked();
            actions.extend(keeps.then_some(Action::Compare(CompareAction::Keep)));
        });
        if is_one_run {
            return;
        }
        if state.compare.diff.is_none() {
            card(ui, "Settings that differ", "", |ui| match both.settings() {
                None => _ = ui.label(muted(ui, "A run of someone's own code has no settings.")),
                Some(settings) if settings.is_empty() => _ = ui.label(muted(ui, "None.")),
                Some(settings) => {
                    for Difference { name, both: [a, b] } in settings {
                        ui.label(format!("{name} is {a} in A, and {b} in B."));
                    }
                }
            });
        }
        card(ui, "What changed", "largest first", |ui| {
            moved(ui, &both.time_moved());
            table(ui, both.figures());
        });
    });
}

/// A bar for each use of the time: to the right where B spends more, and to the left where it spends less.
fn moved(ui: &mut Ui, parts: &[(&str, f64)]) {
    let Some((_, largest)) = parts.first() else { return };
    ui.label(muted(ui, "Each worker's time, from A to B").small());
    for (name, by) in parts {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
        let (theme, painter, y) = (Theme::of(ui), ui.painter(), area.center().y);
        let figure = format!("{}{}", if *by < 0.0 { '−' } else { '+' }, duration(by.abs()));
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, format!("{name} {figure}")));
        let (left, right) = (area.left() + 82.0, area.right() - 72.0);
        let (middle, reach) = (left.midpoint(right), (right - left) / 2.0 * (by / largest.abs()) as f32);
        painter.text(area.left_center(), Align2::LEFT_CENTER, name, theme::body(), theme.muted);
        painter.rect_filled(
            Rect::from_two_pos(pos2(middle, y - 4.0), pos2(middle + reach, y + 4.0)),
            1,
            theme.accent,
        );
        painter.vline(middle, area.y_range(), (1.0, theme.line));
        painter.text(area.right_center(), Align2::RIGHT_CENTER, figure, theme::figure(), theme.text);
        response.on_hover_text("For the mean worker. These add up to the change in the run's time.");
    }
    ui.add_space(4.0);
}

/// A name and two figures to a row. Those that are the same are faint.
fn table(ui: &mut Ui, rows: Vec<Difference>) {
    let width = ui.available_width() - 2.0 * GAP;
    for Difference { name, both } in
        [Difference { name: "", both: ["A", "B"].map(str::to_owned) }].into_iter().chain(rows)
    {
        let colour =
            if both[0] == both[1] || name.is_empty() { Theme::of(ui).muted } else { Theme::of(ui).text };
        ui.horizontal_top(|ui| {
            let figures =
                both.map(|figure| (RichText::new(figure).monospace().color(colour), 0.37, Align::Max));
            for (text, share, side) in [(muted(ui, name), 0.26, Align::Min)].into_iter().chain(figures) {
                ui.allocate_ui_with_layout(vec2(share * width, 0.0), Layout::top_down(side), |ui| {
                    ui.set_width(share * width);
                    ui.add(egui::Label::new(text).wrap());
                });
            }
        });
    }
}
