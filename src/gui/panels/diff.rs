//! Two recordings' loops, side by side.

use eframe::egui::{self, Align2, Sense, Ui, pos2, vec2};

use crate::app::{Action, CompareAction};
use crate::gui::theme::{self, GAP, RADIUS, Theme};
use crate::gui::widgets::{line_within, muted};
use crate::program::{Diff, Pair, change};
use crate::text::duration;

const ROW_HEIGHT: f32 = 42.0;
/// A smaller change is left uncoloured.
const NOTABLE: f64 = 0.05;

/// `shown` is the position of B's loop that is on show.
pub fn show(ui: &mut Ui, diff: &Diff, shown: Option<usize>, actions: &mut Vec<Action>) {
    ui.label(diff.conclusion());
    diff.notes().into_iter().for_each(|note| _ = ui.label(muted(ui, note).small()));
    egui::ScrollArea::vertical().id_salt("diff").max_height(7.5 * ROW_HEIGHT).show_rows(
        ui,
        ROW_HEIGHT,
        diff.pairs.len(),
        |ui, rows| {
            for pair in &diff.pairs[rows] {
                let is_clicked = row(ui, diff, *pair, shown.is_some() && pair.after == shown);
                actions.extend(is_clicked.then_some(Action::Compare(CompareAction::Loop(*pair))));
            }
        },
    );
}

fn row(ui: &mut Ui, diff: &Diff, pair: Pair, is_shown: bool) -> bool {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    let (theme, painter, loops) = (Theme::of(ui), ui.painter(), diff.loops(pair));
    let title = loops.into_iter().flatten().last().map(|each| each.title()).unwrap_or_default();
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Compare {title}")));
    if is_shown || response.hovered() || response.has_focus() {
        painter.rect_filled(
            area,
            RADIUS,
            if is_shown { theme.faded(theme.accent, 0.18) } else { theme.well },
        );
    }
    let (inner, upper, lower) = (area.shrink2(vec2(GAP, 0.0)), area.top() + 13.0, area.top() + 30.0);
    let colour = match diff.ratio(pair) {
        Some(ratio) if ratio > 1.0 + NOTABLE => theme.bad,
        Some(ratio) if ratio < 1.0 - NOTABLE => theme.good,
        _ => theme.muted,
    };
    let [before, after] =
        loops.map(|each| each.map_or("–".to_owned(), |each| duration(each.totals.time as f64)));
    let rows = [
        (
            upper,
            title.clone(),
            theme::body(),
            theme.text,
            diff.ratio(pair).map(change).unwrap_or_default(),
            colour,
        ),
        (
            lower,
            diff.remark(pair).rsplit_once(" → ").map_or(diff.remark(pair), |(_, new)| format!("now {new}")),
            theme::small(),
            theme.muted,
            format!("{before} → {after}"),
            theme.muted,
        ),
    ];
    for (y, text, font, ink, figure, colour) in rows {
        let end = painter
            .text(pos2(inner.right(), y), Align2::RIGHT_CENTER, figure, theme::small_figure(), colour)
            .left()
            - GAP;
        line_within(painter, (inner.left()..=end).into(), y, &text, font, ink);
    }
    response.on_hover_text(format!("{title}\n{}", diff.remark(pair)).trim_end()).clicked()
}
