//! Every cell's time over the best's. The last axis lies across, and the others down.

use eframe::egui::{self, Align2, Color32, Rect, Sense, StrokeKind, Ui, Vec2, pos2, vec2};

use super::cell_name::{name_of, summary};
use crate::app::{Action, State, TuneAction};
use crate::gui::legend::{self, Swatch, key};
use crate::gui::theme::{self, GAP, INK, Theme};
use crate::text::significant;
use crate::tune::{CellStatus, Sweep};

const SMALLEST_CELL: Vec2 = vec2(44.0, 24.0);
const LARGEST_CELL: Vec2 = vec2(170.0, 96.0);
const LABEL_HEIGHT: f32 = 20.0;
/// The colours run out here, so that one hopeless cell does not make the others all look alike.
const DARKEST_RATIO: f64 = 4.0;

pub fn show(ui: &mut Ui, state: &State, sweep: &Sweep, actions: &mut Vec<Action>) {
    let Some((across, others)) = sweep.axes.split_last() else { return };
    let (columns, theme) = (across.values.len(), Theme::of(ui));
    let names: Vec<_> =
        sweep.cells.chunks(columns).map(|row| name_of(sweep, &row[0], Some(others.len()))).collect();
    let down = Vec::from_iter(others.iter().map(|axis| axis.setting.title())).join(", ");
    let widest = names.iter().map(|name| name.len()).chain([down.len()]).max();
    let gutter = 7.0 * widest.unwrap_or(0) as f32 + GAP;
    let slowest =
        sweep.cells.iter().filter_map(|cell| sweep.ratio(cell)).fold(1.25, f64::max).min(DARKEST_RATIO);
    scale(ui, sweep, slowest);
    let (counts, margins) = (vec2(columns as f32, names.len() as f32), vec2(gutter, 3.0 * LABEL_HEIGHT));
    let pitch =
        ((ui.available_size() - margins - vec2(1.0, GAP)) / counts).clamp(SMALLEST_CELL, LARGEST_CELL);

    egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        let origin = ui.allocate_space(pitch * counts + margins).1.min + vec2(gutter, LABEL_HEIGHT);
        let label =
            |at, anchor, text: &str| _ = ui.painter().text(at, anchor, text, theme::small(), theme.muted);
        for (row, name) in names.iter().enumerate() {
            label(origin + vec2(-GAP, (row as f32 + 0.5) * pitch.y), Align2::RIGHT_CENTER, name);
        }
        let below = origin.y + counts.y * pitch.y + LABEL_HEIGHT / 2.0;
        let title =
            |at, anchor, text: &str| _ = ui.painter().text(at, anchor, text, theme::bold(12.0), theme.text);
        title(origin - vec2(GAP, 2.0), Align2::RIGHT_BOTTOM, &down);
        title(
            pos2(origin.x + counts.x * pitch.x / 2.0, below + LABEL_HEIGHT),
            Align2::CENTER_CENTER,
            across.setting.title(),
        );
        for (column, value) in across.values.iter().enumerate() {
            label(
                pos2(origin.x + (column as f32 + 0.5) * pitch.x, below),
                Align2::CENTER_CENTER,
                &value.to_string(),
            );
        }
        for index in 0..sweep.cells.len() {
            let area = Rect::from_min_size(
                origin + vec2((index % columns) as f32, (index / columns) as f32) * pitch,
                pitch,
            )
            .shrink(1.0);
            if ui.is_rect_visible(area) {
                cell(ui, (sweep, index), area, (slowest, state.tune.pointed == Some(index)), actions);
            }
        }
    });
}

/// The colours' scale, and the keys of the cells' marks.
fn scale(ui: &mut Ui, sweep: &Sweep, slowest: f64) {
    let (area, theme) = (ui.allocate_space(vec2(ui.available_width(), legend::HEIGHT)).1, Theme::of(ui));
    let write = |x: f32, text: &str| {
        ui.painter()
            .text(pos2(x, area.center().y), Align2::LEFT_CENTER, text, theme::small(), theme.muted)
            .right()
    };
    let left = write(area.left(), "time ÷ best   1×") + 5.0;
    let bar = Align2::LEFT_CENTER.anchor_size(pos2(left, area.center().y), vec2(90.0, 10.0));
    legend::scale(ui.painter(), bar, |share| Theme::heat(1.0 - share));
    let more = if slowest < DARKEST_RATIO { "" } else { " or more" };
    let left = write(bar.right() + 5.0, &format!("{}×{more}", significant(slowest, 3))) + 2.0 * GAP;
    let crowded = key(
        Swatch::Sign("!"),
        "more threads than cores",
        "Its threads took turns, which stretches its time.",
    );
    let keys =
        [key(Swatch::Frame(theme.text), "best", "A cell that is marked “tied” cannot be told from it.")];
    let crowded = sweep.cells.iter().any(|cell| cell.oversubscribed).then_some(crowded);
    legend::show(ui, area.with_min_x(left), "map", &Vec::from_iter(keys.into_iter().chain(crowded)));
}

fn cell(
    ui: &Ui,
    (sweep, index): (&Sweep, usize),
    area: Rect,
    (slowest, is_pointed): (f64, bool),
    actions: &mut Vec<Action>,
) {
    let (cell, theme, is_best) = (&sweep.cells[index], Theme::of(ui), sweep.best == Some(index));
    let (fill, ink, figure) = match (cell.status, sweep.ratio(cell)) {
        (CellStatus::Refused, _) => (theme.well, theme.muted, "refused".to_owned()),
        (CellStatus::Wrong, _) => (theme.faded(theme.bad, 0.3), theme.text, "wrong".to_owned()),
        (_, Some(ratio)) => {
            let share = 1.0 - (ratio.max(1.0).ln() / slowest.ln()).min(1.0) as f32;
            let figure = if ratio < 10.0 { format!("{ratio:.2}") } else { format!("{ratio:.0}") };
            (Theme::heat(share), if share > 0.5 { INK } else { Color32::WHITE }, figure)
        }
        (_, None) => (theme.well, theme.muted, "·".to_owned()),
    };
    let marks = [
        (is_best, "best"),
        (cell.tied, "tied"),
        (cell.automatic, if area.width() > 100.0 { "automatic" } else { "auto" }),
    ];
    let marks =
        marks.into_iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark).collect::<Vec<_>>().join(" ");

    let painter = ui.painter();
    painter.rect_filled(area, 3, fill);
    let has_room = area.height() >= 34.0 && !marks.is_empty();
    let font = if area.width() < 60.0 { theme::small_figure() } else { theme::figure() };
    painter.text(
        area.center() - vec2(0.0, if has_room { 6.0 } else { 0.0 }),
        Align2::CENTER_CENTER,
        &figure,
        font,
        ink,
    );
    if has_room {
        painter.text(area.center() + vec2(0.0, 9.0), Align2::CENTER_CENTER, &marks, theme::bold(10.0), ink);
    }
    if cell.oversubscribed {
        painter.text(area.right_top() + vec2(-4.0, 2.0), Align2::RIGHT_TOP, "!", theme::bold(11.0), ink);
    }
    if is_best || is_pointed {
        painter.rect_stroke(
            area,
            3,
            (2.0, if is_pointed { theme.accent } else { theme.text }),
            StrokeKind::Inside,
        );
    }

    let response = ui.interact(area, egui::Id::unique(("cell", index)), Sense::click());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(
            egui::Role::Button,
            true,
            format!("{}: {figure} {marks}", name_of(sweep, cell, None)).trim_end(),
        )
    });
    actions.extend(
        (!is_pointed && (response.gained_focus() || response.hovered()))
            .then_some(Action::Tune(TuneAction::Point(index))),
    );
    actions.extend(
        response
            .on_hover_ui(|ui| _ = ui.label(summary(sweep, cell)))
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .clicked()
            .then_some(Action::Tune(TuneAction::Open(index))),
    );
}
