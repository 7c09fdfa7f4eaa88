//! A scan's pyramid, going up and coming down, with a magnifier on real values.

use std::ops::Range;

use eframe::egui::{Align2, Color32, Rangef, Rect, Shape, Stroke, StrokeKind, pos2, vec2};

use super::Scene;
use super::paint::cell;
use crate::gui::theme::{self, INK};
use crate::replay::{EntryState, entry_at, front_at, phase_at};
use crate::text::{counted, grouped};
use crate::trace::{LevelState, Trace};

const GUTTER: f32 = 150.0;
const ROW_PITCH: f32 = 46.0;
const LEGEND_HEIGHT: f32 = 18.0;
const NARROWEST_CELL: f32 = 5.0;
const MAGNIFIED_CELL: f32 = 76.0;

pub fn height(trace: &Trace) -> f32 {
    (trace.levels.len() + 1) as f32 * ROW_PITCH + LEGEND_HEIGHT + 46.0
}

pub fn remark(trace: &Trace, cursor: u64) -> String {
    let source = if trace.ordered_only { "values read back from the device" } else { "values as recorded" };
    let pass = trace.phases.get(phase_at(trace, cursor)).map_or("", |phase| &phase.name);
    format!("{} · {source} · {}", counted(trace.length, "item"), pass.to_lowercase())
}

fn colour(scene: &Scene, state: EntryState) -> Color32 {
    match state {
        EntryState::Empty => scene.theme.well,
        EntryState::Total => scene.theme.total,
        EntryState::Active => scene.theme.active,
        EntryState::Prefix => scene.theme.prefix,
    }
}

pub fn draw(scene: &mut Scene) {
    let (trace, rect) = (scene.trace, scene.rect);
    let count = trace.levels.len();
    let pitch = (rect.height() - LEGEND_HEIGHT) / (count + 1) as f32;
    let across = Rangef::new(rect.left() + GUTTER, rect.right());
    let row = |from_top: usize, share: f32| {
        let middle = pos2(across.center(), rect.top() + (from_top as f32 + 0.5) * pitch);
        Rect::from_center_size(middle, vec2(across.span() * share, (0.62 * pitch).min(38.0)))
    };
    let row_of = |number: usize| {
        let widest_needed = trace.levels[number].entries.max(1) as f32 * 110.0 / across.span();
        row(count - 1 - number, (1.0 - 0.62 * number as f32 / count as f32).min(widest_needed))
    };

    let mut focus = front_at(trace, scene.cursor);
    for (number, level) in trace.levels.iter().enumerate() {
        let area = row_of(number);
        if let Some(below) = number.checked_sub(1).map(row_of) {
            let corners = vec![area.left_bottom(), area.right_bottom(), below.right_top(), below.left_top()];
            scene.painter.add(Shape::convex_polygon(
                corners,
                scene.theme.faded(scene.theme.accent, 0.07),
                Stroke::NONE,
            ));
        }
        draw_caption(scene, (area.center().y, pitch), &level.name, counted(level.entries, "entry"));
        draw_entries(scene, level, 0..level.entries, area);
        if let Some(pointer) = scene.response.hover_pos().filter(|pointer| area.contains(*pointer)) {
            focus =
                (number, (f64::from((pointer.x - area.left()) / area.width()) * level.entries as f64) as u64);
        }
    }

    let ((number, entry), lens) = (focus, row(count, 1.0));
    let level = &trace.levels[number];
    let shown = level.kept_around(entry, ((lens.width() / MAGNIFIED_CELL) as u64).max(1));
    draw_caption(
        scene,
        (lens.center().y, pitch),
        "Magnifier",
        format!("{} from {}", level.name.to_lowercase(), grouped(shown.start)),
    );
    draw_entries(scene, level, shown.clone(), lens);
    let source = row_of(number);
    let x = |entry: u64| source.left() + source.width() * (entry as f64 / level.entries.max(1) as f64) as f32;
    let marked = Rect::from_x_y_ranges(x(shown.start)..=x(shown.end), source.y_range());
    scene.painter.rect_stroke(marked, 2, (1.5, scene.theme.text), StrokeKind::Outside);
    draw_legend(scene, level, across.min);
}

fn draw_caption(scene: &Scene, (y, pitch): (f32, f32), name: &str, detail: String) {
    let (left, bold) = (scene.rect.left(), theme::bold(12.5));
    if pitch >= 32.0 {
        scene.painter.text(pos2(left, y), Align2::LEFT_BOTTOM, name, bold, scene.theme.text);
        scene.label(pos2(left, y + 1.0), Align2::LEFT_TOP, detail);
    } else if pitch >= 13.0 {
        scene.painter.text(pos2(left, y), Align2::LEFT_CENTER, name, bold, scene.theme.text);
    }
}

/// Where entries outnumber cells, a cell shows its middle one.
fn draw_entries(scene: &Scene, level: &LevelState, entries: Range<u64>, area: Rect) {
    let count = entries.end - entries.start;
    let cells = count.min((area.width() / NARROWEST_CELL) as u64);
    for place in 0..cells {
        let entry = entries.start + ((place as f64 + 0.5) * count as f64 / cells as f64) as u64;
        let (state, value) = entry_at(scene.trace, level, entry, scene.cursor);
        let x = |place: u64| area.left() + area.width() * place as f32 / cells as f32;
        let own = cell(x(place), x(place + 1), area.y_range());
        scene.painter.rect_filled(own, if own.width() > 12.0 { 3 } else { 0 }, colour(scene, state));
        // In a row of narrow cells only the shortest values would fit, which would mislead.
        if cells == count && own.width() > 24.0 && state != EntryState::Empty {
            scene.value_within(own, &value, INK);
        }
    }
}

fn draw_legend(scene: &Scene, magnified: &LevelState, mut x: f32) {
    let y = scene.rect.bottom() - 6.0;
    for (state, name) in
        [(EntryState::Total, "own total"), (EntryState::Active, "in work"), (EntryState::Prefix, "prefix")]
    {
        scene.painter.rect_filled(
            Rect::from_center_size(pos2(x + 5.0, y), vec2(10.0, 10.0)),
            2,
            colour(scene, state),
        );
        x = scene.label(pos2(x + 15.0, y), Align2::LEFT_CENTER, name).right() + 14.0;
    }
    if !magnified.is_whole() {
        let room = Rect::from_x_y_ranges(x..=scene.rect.right(), y - 8.0..=y + 8.0);

        let write =
            |text| scene.text_within(room, Align2::RIGHT_CENTER, text, theme::small(), scene.theme.muted);
        let _ = write("This level is long, so its values were kept in evenly spaced windows.".to_owned())
            || write("Values kept in windows.".to_owned());
    }
}
