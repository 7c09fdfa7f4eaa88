//! A scan's pyramid, going up and coming down, with a magnifier on real values.

use std::ops::Range;

use eframe::egui::{Align2, Color32, FontId, Rangef, Rect, Shape, Stroke, StrokeKind, pos2, vec2};
use eframe::epaint::CubicBezierShape;

use super::definition::{Definition, PAGE, no_controls};
use super::paint::cell;
use super::scene::{Scene, Shown};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, INK, Theme};
use crate::replay::{EntryState, Subject, entry_at, front_at, pass_at};
use crate::text::{counted, grouped, span};
use crate::trace::{Event, Trace};

pub const VIEW: Definition = Definition {
    title: "Levels",
    picture_size: PAGE,
    moves: true,
    remark,
    controls: no_controls,
    draw,
    legend,
};

const GUTTER: f32 = 108.0;
const ROW_PITCH: f32 = 46.0;
const CHAIN_HEIGHT: f32 = 22.0;
const MOST_CHAINS: usize = 32;
const NARROWEST_CELL: f32 = 5.0;
const MAGNIFIED_CELL: f32 = 76.0;
/// A cell of these widths has its value written upwards, and across.
const READABLE_CELL: (f32, f32) = (9.5, 30.0);

pub fn height(trace: &Trace) -> f32 {
    (trace.levels.len() + 1) as f32 * ROW_PITCH + 64.0
}

fn remark(shown @ Shown { trace, .. }: Shown) -> String {
    let source = match () {
        () if !trace.levels.iter().all(|level| level.is_whole()) => "values kept in evenly spaced windows",
        () if trace.is_on_gpu() => "values read back from the device",
        () => "values as recorded",
    };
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
    let pitch = rect.height() / (count + 1) as f32;
    let across = Rangef::new(rect.left() + GUTTER, rect.right());
    let row = |from_top: usize, share: f32| {
        let middle = pos2(across.center(), rect.top() + (from_top as f32 + 0.5) * pitch);
        Rect::from_center_size(middle, vec2(across.span() * share, (0.62 * pitch).min(38.0)))
    };
    let row_of = |number: usize| {
        let widest_needed = trace.levels[number].entries.max(1) as f32 * 110.0 / across.span();
        row(count - 1 - number, (1.0 - 0.62 * number as f32 / count as f32).min(widest_needed))
    };

    let shows_values = |number: usize| {
        row_of(number).width() / trace.levels[number].entries.max(1) as f32 >= READABLE_CELL.1
    };
    let mut focus = match scene.report.verdict.first_wrong_index {
        _ if scene.hides_run => (0, 0),
        Some(index) if scene.report.verdict.wrong_at == Some(scene.cursor) => (0, index),
        // A level that shows its own values leaves the magnifier to the items below it.
        _ => match front_at(trace, scene.cursor) {
            (number, entry) if shows_values(number) => {
                (0, trace.levels[number].items(entry, trace.length).start)
            }
            front => front,
        },
    };
    for (number, level) in trace.levels.iter().enumerate().take(count) {
        let area = row_of(number);
        draw_caption(scene, (area.center().y, pitch), &level.name, counted(level.entries, "entry"));
        draw_entries(scene, number, 0..level.entries, area);
        if let Some(pointer) = scene.response.hover_pos().filter(|pointer| area.contains(*pointer)) {
            focus =
                (number, (f64::from((pointer.x - area.left()) / area.width()) * level.entries as f64) as u64);
        }
    }

    (1..count).for_each(|number| draw_blocks(scene, number, row_of(number), row_of(number - 1)));
    tiles.into_iter().for_each(|number| draw_look_backs(scene, trace.levels[number].entries, row_of(number)));

    let ((number, entry), lens) = (focus, row(count, 1.0));
    let level = &trace.levels[number];
    let shown = level.kept_around(entry, ((lens.width() / MAGNIFIED_CELL) as u64).max(1));
    draw_caption(scene, (lens.center().y, pitch), "Magnifier", level.name.to_lowercase());
    draw_entries(scene, number, shown.clone(), lens);
    let source = row_of(number);
    let x = |entry: u64| source.left() + source.width() * (entry as f64 / level.entries.max(1) as f64) as f32;
    let marked = Rect::from_x_y_ranges(x(shown.start)..=x(shown.end), source.y_range());
    scene.painter.rect_stroke(marked, 2, (1.5, scene.theme.text), StrokeKind::Outside);
}

/// A funnel from each entry of a level down to its block of the level below, and a gap between the blocks.
fn draw_blocks(scene: &Scene, number: usize, upper: Rect, lower: Rect) {
    const NARROWEST_BLOCK: f32 = 10.0;
    let (level, below, theme) = (&scene.trace.levels[number], &scene.trace.levels[number - 1], scene.theme);
    let is_parted = level.entries as f32 * NARROWEST_BLOCK <= lower.width();
    let (blocks, each) =
        if is_parted { (level.entries, level.stride / below.stride) } else { (1, below.entries) };
    let top = |block: u64| pos2(upper.left() + upper.width() * block as f32 / blocks as f32, upper.bottom());
    let foot = |block: u64| {
        let share = (block.saturating_mul(each) as f64 / below.entries.max(1) as f64).min(1.0);
        pos2(lower.left() + lower.width() * share as f32, lower.top())
    };
    for block in 0..blocks {
        let corners = vec![top(block), top(block + 1), foot(block + 1), foot(block)];
        let fill = theme.faded(theme.accent, if block % 2 == 0 { 0.1 } else { 0.22 });
        scene.painter.add(Shape::convex_polygon(corners, fill, Stroke::NONE));
        let edge = foot(block + 1).x - 0.5;
        if is_parted && edge < lower.right() - 1.0 {
            scene.painter.vline(edge, lower.y_range(), (2.5, theme.card));
        }
    }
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
        scene.explain(own, || {
            let holds = match state {
                EntryState::Empty => "nothing yet".to_owned(),
                _ if value.is_hidden() => "a value that was not recorded".to_owned(),
                EntryState::Prefix => format!("the prefix {}", value.rounded(9)),
                _ => value.rounded(9),
            };
            format!(
                "Entry {} is for items {}. It holds {holds}.",
                grouped(entry),
                span(&level.items(entry, scene.trace.length))
            )
        });
        if state != EntryState::Empty {
            scene.offer(Subject::Entry { level: number, entry, is_prefix: state == EntryState::Prefix }, own);
        }
        let is_first_wrong =
            number == 0 && cells == count && scene.report.verdict.first_wrong_index == Some(entry);
        if is_first_wrong && state == EntryState::Prefix {
            scene.outline(own, scene.theme.bad);
        }
        // In a row of narrow cells only the shortest values would fit, which would mislead.
        match own.width() {
            _ if cells < count || state == EntryState::Empty => {}
            width if width + 1.0 >= READABLE_CELL.1 => scene.value_within(own, &value, INK),
            width if width + 1.0 >= READABLE_CELL.0 => {
                let write = |text| {
                    scene.text_upwards(own.center(), own.height() - 1.0, text, FontId::monospace(9.0), INK)
                };
                let _ = write(value.rounded(4).replace(',', ""))
                    || write(value.rounded(2).replace(',', ""))
                    || write("…".to_owned());
            }
            _ => {}
        }
    }
}

fn legend(Shown { trace, .. }: Shown, theme: &Theme) -> Vec<Key> {
    let mut keys = vec![
        key(Swatch::Fill(theme.total), "own total", "The join of the items that the entry stands for."),
        key(Swatch::Fill(theme.active), "in work", "A worker is on it."),
        key(Swatch::Fill(theme.prefix), "prefix", "The join of everything from the first item on."),
        key(
            Swatch::Fill(theme.faded(theme.accent, 0.22)),
            "block",
            "The entries below that make up one entry above.",
        ),
        key(
            Swatch::Frame(theme.text),
            "magnified",
            "The entries in the bottom row. Point at a level to move it.",
        ),
    ];
    if trace.levels.iter().any(|level| level.totalled_in.is_some() && level.totalled_in == level.scanned_in) {
        keys.push(key(Swatch::Line(theme.accent), "look-back", "From a tile to where it met a prefix."));
        keys.push(key(
            Swatch::Line(theme.active),
            "fell back",
            "A look-back that totalled a late tile itself.",
        ));
    }
    keys
}
