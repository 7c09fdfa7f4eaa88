//! The ordered join's tree, and the partials, nodes and result that every data flow has.

use std::ops::Range;

use eframe::egui::{Align2, Pos2, Rangef, Rect, pos2, vec2};

use super::paint::{Axis, cell, lane_colour};
use super::scene::Scene;
use crate::gui::theme::INK;
use crate::op::{Glyph, Value};
use crate::replay::{SpanId, Subject, by_unit, joined};
use crate::trace::{Operands, Pass};

pub const LEAF_HEIGHT: f32 = 26.0;
pub const RESULT_SIZE: eframe::egui::Vec2 = vec2(230.0, 28.0);

pub fn draw_node(scene: &Scene, at: Pos2, radius: f32, lit: f32) {
    let theme = scene.theme;
    scene.painter.circle_filled(at, radius, theme.line.lerp_to_gamma(theme.accent, lit));
    let stroke = (1.2, theme.muted.lerp_to_gamma(theme.card, lit));
    let arms = match scene
        .report
        .spec
        .as_ref()
        .filter(|spec| spec.kernel.is_none())
        .map_or(Glyph::Ring, |spec| spec.op.glyph())
    {
        _ if radius <= 5.0 => return,
        Glyph::Plus => [vec2(0.4, 0.0), vec2(0.0, 0.4)],
        Glyph::Times => [vec2(0.3, 0.3), vec2(0.3, -0.3)],
        Glyph::Ring => {
            scene.painter.circle_stroke(at, 0.3 * radius, stroke);
            return;
        }
    };
    for arm in arms {
        scene.painter.line_segment([at - arm * radius, at + arm * radius], stroke);
    }
}

pub struct DrawnPartial {
    pub units: Range<u64>,
    /// The middle of its lower edge.
    pub foot: Pos2,
    pub is_made: bool,
}

/// A join of the units from `begin` to `middle` with those from `middle` to `end`.
struct Halves {
    number: usize,
    time: u64,
    begin: u64,
    middle: u64,
    end: u64,
}

/// A row of the partials of pass `number`.
pub fn draw_partials(scene: &mut Scene, number: usize, axis: Axis, top: f32) -> Vec<DrawnPartial> {
    let pass = &scene.trace.passes[number];
    let mut feet = Vec::new();
    for (place, units) in by_unit(pass, (4.0 * axis.per_point()).ceil() as u64) {
        let (id, area) = (
            SpanId { pass: number, place },
            cell(axis.x(units.start), axis.x(units.end), Rangef::new(top, top + LEAF_HEIGHT)),
        );
        let span = id.get(scene.trace);
        let is_made = span.time.end <= scene.cursor;
        scene.work(
            area,
            lane_colour(scene.trace, place.lane),
            if is_made { f32::INFINITY } else { 0.0 },
            false,
        );
        if is_made && units == span.units && !span.partial.is_hidden() {
            scene.value_within(area, &span.partial, INK);
        }
        scene.link(id, area);
        feet.push(DrawnPartial { units, foot: area.center_bottom(), is_made });
    }
    feet
}

/// Explains the join drawn at `area`, and lets a click follow it.
pub fn offer(scene: &mut Scene, number: usize, area: Rect) {
    let join = &scene.trace.joins[number];
    scene.explain(area, || {
        if join.time <= scene.cursor {
            joined(scene.trace, join)
        } else {
            "This join has not happened yet.".to_owned()
        }
    });
    scene.offer(Subject::Join(number), area);
}

pub fn draw_result(scene: &mut Scene, top: Pos2) {
    let left = (top.x - RESULT_SIZE.x / 2.0).min(scene.rect.right() - RESULT_SIZE.x).max(scene.rect.left());
    draw_result_in(scene, Rect::from_min_size(pos2(left, top.y), RESULT_SIZE));
}

pub fn draw_result_in(scene: &mut Scene, area: Rect) {
    let Some((last, earlier)) = scene.trace.joins.split_last() else { return };
    let has_happened = last.time <= scene.cursor;
    let outline = scene.theme.line.lerp_to_gamma(scene.theme.accent, scene.eased("result", has_happened));
    scene.value_box(area, &if has_happened { last.value.clone() } else { Value::default() }, outline);
    if !has_happened {
        scene.label(area.center(), Align2::CENTER_CENTER, "result");
    }
    offer(scene, earlier.len(), area);
}

pub fn draw_tree(scene: &mut Scene, pass: &Pass) {
    let (rect, theme) = (scene.rect, scene.theme);
    let axis = Axis { from: 0.0, to: pass.space.count as f64, left: rect.left(), right: rect.right() };
    draw_partials(scene, scene.trace.joined_pass, axis, rect.top());
    let halves = scene.trace.joins.iter().enumerate().filter_map(|(number, join)| match join.operands {
        Operands::Halves { begin, middle, end } if axis.x(middle) - axis.x(begin) >= 4.0 => {
            Some(Halves { number, time: join.time, begin, middle, end })
        }
        _ => None,
    });
    // A node's height is set by its left half, which is always a whole power of two of chunks.
    let Some(leaf) = halves.clone().map(|halves| halves.middle - halves.begin).min() else {
        return draw_result(scene, pos2(rect.center().x, rect.bottom() - RESULT_SIZE.y));
    };
    let height = |units: u64| units.div_ceil(leaf).next_power_of_two().ilog2() as f32;
    let (top, bottom) = (rect.top() + LEAF_HEIGHT, rect.bottom() - RESULT_SIZE.y - 14.0);
    let node = |begin: u64, end: u64| {
        pos2(
            (axis.x(begin) + axis.x(end)) / 2.0,
            top + (bottom - top) * height(end - begin) / height(pass.space.count),
        )
    };
    for Halves { time, begin, middle, end, .. } in halves.clone() {
        let (at, colour) = (node(begin, end), if time <= scene.cursor { theme.accent } else { theme.line });
        for child in [node(begin, middle), node(middle, end)] {
            scene.painter.line(vec![child, pos2(child.x, at.y), at], (1.2, colour));
        }
    }
    let root = node(0, pass.space.count);
    scene.painter.line_segment([root, root + vec2(0.0, 14.0)], (1.2, theme.line));
    for Halves { number, time, begin, middle, end } in halves {
        let radius = ((axis.x(middle) - axis.x(begin)) / 3.0).clamp(1.5, 7.0);
        draw_node(scene, node(begin, end), radius, scene.eased((begin, end), time <= scene.cursor));
        offer(scene, number, Rect::from_center_size(node(begin, end), vec2(2.0, 2.0) * (radius + 2.0)));
    }
    draw_result(scene, root + vec2(0.0, 14.0));
}
