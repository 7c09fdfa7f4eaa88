//! A scan's pyramid, going up and coming down, with a magnifier on real values.

use std::ops::Range;

use eframe::egui::{Align2, Color32, Rangef, Rect, Shape, Stroke, StrokeKind, pos2, vec2};
use eframe::epaint::CubicBezierShape;

use super::definition::{Definition, PAGE, no_controls};
use super::paint::cell;
use super::scene::{Scene, Shown};
use crate::gui::theme::{self, INK};
use crate::replay::{EntryState, Subject, entry_at, front_at, pass_at};
use crate::text::{counted, grouped};
use crate::trace::{Event, LevelState, Trace};

pub const VIEW: Definition =
    Definition { title: "Levels", picture_size: PAGE, moves: true, remark, controls: no_controls, draw };

const GUTTER: f32 = 150.0;
const ROW_PITCH: f32 = 46.0;
const LEGEND_HEIGHT: f32 = 18.0;
const CHAIN_HEIGHT: f32 = 22.0;
const MOST_CHAINS: usize = 32;
const NARROWEST_CELL: f32 = 5.0;
const MAGNIFIED_CELL: f32 = 76.0;

pub fn height(trace: &Trace) -> f32 {
    (trace.levels.len() + 1) as f32 * ROW_PITCH + LEGEND_HEIGHT + 46.0
}

fn remark(shown @ Shown { trace, .. }: Shown) -> String {
    let source = if trace.is_on_gpu() { "values read back from the device" } else { "values as recorded" };
    let pass = trace.passes.get(pass_at(trace, shown.cursor())).map_or("", |pass| &pass.name);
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

fn draw(scene: &mut Scene) {
    let (trace, rect) = (scene.trace, scene.rect);
    let count = if scene.hides_run { 1 } else { trace.levels.len() };
    // Only a single pass both totals and scans a level, and its look-backs need room above that.
    let tiles = trace.levels[..count]
        .iter()
        .position(|level| level.totalled_in.is_some() && level.totalled_in == level.scanned_in);
    let rect = rect.with_min_y(rect.top() + tiles.map_or(0.0, |_| CHAIN_HEIGHT));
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

    let mut focus = match scene.report.verdict.first_wrong_index {
        _ if scene.hides_run => (0, 0),
        Some(index) if scene.report.verdict.wrong_at == Some(scene.cursor) => (0, index),
        _ => front_at(trace, scene.cursor),
    };
    for (number, level) in trace.levels.iter().enumerate().take(count) {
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
        draw_entries(scene, number, 0..level.entries, area);
        if let Some(pointer) = scene.response.hover_pos().filter(|pointer| area.contains(*pointer)) {
            focus =
                (number, (f64::from((pointer.x - area.left()) / area.width()) * level.entries as f64) as u64);
        }
    }

    tiles.into_iter().for_each(|number| draw_look_backs(scene, trace.levels[number].entries, row_of(number)));

    let ((number, entry), lens) = (focus, row(count, 1.0));
    let level = &trace.levels[number];
    let shown = level.kept_around(entry, ((lens.width() / MAGNIFIED_CELL) as u64).max(1));
    draw_caption(
        scene,
        (lens.center().y, pitch),
        "Magnifier",
        format!("{} from {}", level.name.to_lowercase(), grouped(shown.start)),
    );
    draw_entries(scene, number, shown.clone(), lens);
    let source = row_of(number);
    let x = |entry: u64| source.left() + source.width() * (entry as f64 / level.entries.max(1) as f64) as f32;
    let marked = Rect::from_x_y_ranges(x(shown.start)..=x(shown.end), source.y_range());
    scene.painter.rect_stroke(marked, 2, (1.5, scene.theme.text), StrokeKind::Outside);
    draw_legend(scene, level, across.min);
}

/// An arc from each of the latest tiles back to where it met a prefix. A fallback colours it.
fn draw_look_backs(scene: &Scene, tiles: u64, row: Rect) {
    let latest = scene.trace.passes.iter().flat_map(|pass| &pass.lanes).flat_map(|lane| {
        let begun = lane.marks.partition_point(|mark| mark.time.start <= scene.cursor);
        &lane.marks[begun.saturating_sub(MOST_CHAINS)..begun]
    });
    let mut marks: Vec<_> = latest.filter(|mark| matches!(mark.event, Event::LookBack { .. })).collect();
    marks.sort_unstable_by_key(|mark| std::cmp::Reverse(mark.time.start));
    for mark in marks.into_iter().take(MOST_CHAINS) {
        let Event::LookBack { tile, distance: distance @ 1.., fallbacks } = mark.event else { continue };
        let top = |tile: u64| {
            pos2(row.left() + row.width() * ((tile as f64 + 0.5) / tiles as f64) as f32, row.top())
        };
        let (from, to) = (top(tile), top(tile.saturating_sub(distance.into())));
        let rise = vec2(0.0, -(8.0 + 0.4 * (from.x - to.x)).min(CHAIN_HEIGHT + 14.0));
        let colour = if fallbacks > 0 { scene.theme.active } else { scene.theme.accent };
        scene.painter.add(CubicBezierShape::from_points_stroke(
            [from, from + rise, to + rise, to],
            false,
            Color32::TRANSPARENT,
            (1.3, colour),
        ));
        scene.painter.circle_filled(to, 2.0, colour);
    }
    scene.label(scene.rect.left_top(), Align2::LEFT_TOP, "Look-backs; amber fell back");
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
fn draw_entries(scene: &mut Scene, number: usize, entries: Range<u64>, area: Rect) {
    let level = &scene.trace.levels[number];
    let count = entries.end - entries.start;
    let cells = count.min((area.width() / NARROWEST_CELL) as u64);
    for place in 0..cells {
        let entry = entries.start + ((place as f64 + 0.5) * count as f64 / cells as f64) as u64;
        let (state, value) = entry_at(scene.trace, level, entry, scene.cursor);
        let x = |place: u64| area.left() + area.width() * place as f32 / cells as f32;
        let own = cell(x(place), x(place + 1), area.y_range());
        scene.painter.rect_filled(own, if own.width() > 12.0 { 3 } else { 0 }, colour(scene, state));
        if state != EntryState::Empty {
            scene.offer(Subject::Entry { level: number, entry, is_prefix: state == EntryState::Prefix }, own);
        }
        let is_first_wrong =
            number == 0 && cells == count && scene.report.verdict.first_wrong_index == Some(entry);
        if is_first_wrong && state == EntryState::Prefix {
            scene.outline(own, scene.theme.bad);
        }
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
