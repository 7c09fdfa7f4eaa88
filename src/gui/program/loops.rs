//! The loops, from the one that loses most time, and the buttons that run the program.

use eframe::egui::{self, Align2, Rect, RichText, Sense, Ui, pos2, vec2};

use super::order;
use crate::app::{Action, Job, Overview, ProgramAction, State};
use crate::format::Loop;
use crate::gui::theme::{self, GAP, RADIUS, Theme};
use crate::gui::widgets::{card_frame, figure_row, heading, line_within, muted, primary_button};
use crate::program::{percent, why_fixed};
use crate::text::{counted, duration, grouped};

const ROW_HEIGHT: f32 = 76.0;
const BUTTON_HEIGHT: f32 = 32.0;
const BAR_HEIGHT: f32 = 8.0;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (Some(overview), Some((chosen, each))) = (state.overview(), state.chosen_loop()) else { return };
    let outline = overview.recording.outline();
    card_frame(ui).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        heading(ui, |ui| _ = ui.label(RichText::new("Loops").font(theme::bold(13.5))), "by time lost");
        for warning in outline.notes.iter().cloned().chain(overview.recording.warning()) {
            ui.label(RichText::new(warning).small().color(Theme::of(ui).warning));
        }
        let height = ui.available_height() - 2.0 * (BUTTON_HEIGHT + GAP);
        egui::ScrollArea::vertical().max_height(height).auto_shrink(false).show(ui, |ui| {
            let id = egui::Id::unique("chosen loop");
            let is_new = ui
                .data_mut(|data| data.get_temp_mut_or(id, None).replace((chosen, outline.elapsed)))
                != Some((chosen, outline.elapsed));
            for (rank, &at) in overview.ranked.iter().enumerate() {
                let area = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1;
                if at == chosen && is_new {
                    ui.scroll_to_rect(area, None);
                }
                if ui.is_rect_visible(area) && row(ui, area, overview, rank, at == chosen) {
                    actions.push(Action::Program(ProgramAction::Choose(at)));
                }
            }
            totals(ui, overview);
        });
        match state.program.running {
            Some(_) => order::progress(ui, state, actions),
            // A lesson's program is not on this machine.
            None if state.learning().is_some() => {}
            None => actions.extend(buttons(ui, overview, each).map(Action::Program)),
        }
    });
}

/// Returns whether it was clicked.
fn row(ui: &Ui, area: Rect, overview: &Overview, rank: usize, is_chosen: bool) -> bool {
    let (outline, at) = (overview.recording.outline(), overview.ranked[rank]);
    let (each, theme, painter) = (&outline.loops[at], Theme::of(ui), ui.painter());
    let response = ui.interact(area, egui::Id::unique(("loop", at)), Sense::click());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Loop {}: {}", at + 1, each.title()))
    });
    if is_chosen || response.hovered() || response.has_focus() {
        painter.rect_filled(
            area,
            RADIUS,
            if is_chosen { theme.faded(theme.accent, 0.18) } else { theme.well },
        );
    }
    let inner = area.shrink2(vec2(GAP, 0.0));
    let [upper, middle, lower] = [17.0, 37.0, 59.0].map(|down| area.top() + down);
    let right = |y, text: String, font, colour| {
        painter.text(pos2(inner.right(), y), Align2::RIGHT_CENTER, text, font, colour).left() - GAP
    };
    painter.circle_filled(pos2(inner.left() + 4.0, upper), 4.0, Theme::of_loop(rank));
    let end = right(upper, duration(each.totals.time as f64), theme::figure(), theme.text);
    line_within(
        painter,
        (inner.left() + 16.0..=end).into(),
        upper,
        &each.short_name(),
        theme::body(),
        theme.text,
    );
    let end = right(middle, counted(each.totals.launches, "launch"), theme::small(), theme.muted);
    let about = Vec::from_iter(each.short_place().into_iter().chain([each.schedule()])).join(" · ");
    line_within(painter, (inner.left()..=end).into(), middle, &about, theme::small(), theme.muted);
    let bar = Rect::from_center_size(pos2(inner.center().x, lower), vec2(inner.width(), BAR_HEIGHT))
        .with_max_x(inner.right() - 76.0);
    match outline.work(each) {
        _ if each.totals.wrong > 0 => {
            _ = right(lower, format!("{} wrong", grouped(each.totals.wrong)), theme::bold(12.0), theme.bad)
        }
        None => _ = right(lower, "its share of work is not known".to_owned(), theme::small(), theme.muted),
        Some(work) => {
            right(lower, format!("{} work", percent(work)), theme::small(), theme.muted);
            painter.rect_filled(bar, 4, theme.line);
            painter.rect_filled(bar.with_max_x(bar.left() + work as f32 * bar.width()), 4, theme.good);
        }
    }
    let place = each.site.place.as_ref().map(|place| format!("{place}\n")).unwrap_or_default();
    let lost = outline
        .work(each)
        .map(|_| format!("\nIt loses {}.", duration(outline.lost(each) as f64)))
        .unwrap_or_default();
    response
        .on_hover_text(format!("Loop {}: {}\n{place}{}{lost}", at + 1, each.site.name, each.schedule()))
        .clicked()
}

fn totals(ui: &mut Ui, overview: &Overview) {
    let outline = overview.recording.outline();
    egui::Frame::new().inner_margin(GAP).show(ui, |ui| {
        if let Some(outside) = outline.time_outside() {
            figure_row(ui, "Outside any loop", duration(outside as f64));
        }
        outline.prospect().into_iter().for_each(|prospect| _ = ui.label(muted(ui, prospect).small()));
        if let limits @ [_, ..] = &overview.limits[outline.notes.len()..] {
            ui.collapsing(muted(ui, "What could be seen").small(), |ui| {
                limits.iter().for_each(|limit| _ = ui.label(muted(ui, limit).small()))
            });
        }
    });
}

fn buttons(ui: &mut Ui, overview: &Overview, each: &Loop) -> Option<ProgramAction> {
    let (size, outline) = (vec2(ui.available_width(), BUTTON_HEIGHT), overview.recording.outline());
    let (label, action) =
        match each.captured.is_some() && each.is_static() && !each.is_tunable() && !outline.is_profile() {
            true => ("Profile this loop", ProgramAction::AskForProfile),
            false => ("Tune this loop", ProgramAction::Ask(Job::Tune)),
        };
    let is_possible =
        outline.command.is_some() && (each.is_tunable() || action == ProgramAction::AskForProfile);
    let button = ui.add_enabled_ui(is_possible, |ui| primary_button(ui, label, size)).inner;
    let mut clicked = button
        .on_disabled_hover_text(format!("It cannot be tuned: {}.", why_fixed(each)))
        .clicked()
        .then_some(action);
    let again = if outline.command.is_some() { "Record again" } else { "Record a program…" };
    if ui.add_sized(size, egui::Button::new(again)).clicked() {
        clicked = Some(ProgramAction::Ask(Job::Record));
    }
    clicked
}
