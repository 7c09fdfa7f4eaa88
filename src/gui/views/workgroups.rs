//! A GPU reduction: one workgroup's lanes and subgroups, every workgroup's partial, and their join.

use eframe::egui::{Align2, Rangef, Rect, Shape, Stroke, pos2, vec2};

use super::joins::{DrawnPartial, LEAF_HEIGHT, RESULT_SIZE, draw_node, draw_partials, draw_result};
use super::paint::{Axis, FUTURE, cell, lane_colour};
use super::scene::Scene;
use crate::gui::theme::{self, INK};
use crate::replay::SpanId;
use crate::text::{counted, grouped};
use crate::trace::{Event, Operands, Phase, Workgroup};

const CAPTION_WIDTH: f32 = 96.0;

pub fn draw(scene: &mut Scene) {
    let (trace, rect, theme) = (scene.trace, scene.rect, scene.theme);
    let Some(join) = trace.joins.last() else { return };
    let last = if let Operands::Workgroups { last } = join.operands { last } else { None };
    let across = Rangef::new(rect.left() + CAPTION_WIDTH, rect.right());
    let total = trace.passes.iter().map(|pass| pass.space.count as f64).sum::<f64>();
    let rows = trace.workgroup.as_ref().map_or(0, |group| 1 + usize::from(group.subgroups.len() > 0));
    let pitch = (rect.height() - RESULT_SIZE.y) / (rows as f32 + 1.5);
    let top = rect.top() + rows as f32 * pitch;
    // The selected workgroup is opened, or else the first.
    let opened = scene.state.viewer.selected.filter(|_| scene.is_linked);
    let first = || Some(SpanId { pass: trace.joined_pass, place: trace.joined_pass()?.span_of(0)? });
    if let Some(id) = opened.or_else(first).filter(|_| rows > 0) {
        let unit = id.get(trace).units.start;
        let number =
            trace.passes[..id.pass].iter().fold(unit, |number, pass| number.saturating_add(pass.space.count));
        let edge = |number: u64| across.min + across.span() * (number as f64 / total.max(1.0)) as f32;
        let area = Rect::from_x_y_ranges(across, rect.top()..=top);
        match trace.inside(number) {
            Some(group) => draw_inside(
                scene,
                (id, group),
                area,
                Rangef::new(edge(number), edge(number.saturating_add(1))),
            ),
            None => {
                _ = scene.label(
                    area.center(),
                    Align2::CENTER_CENTER,
                    format!("The inside of workgroup {} was not recorded.", grouped(unit)),
                )
            }
        }
    }

    let lit = scene.eased("joined", join.time <= scene.cursor);
    let (colour, rail) = (theme.line.lerp_to_gamma(theme.accent, lit), top + LEAF_HEIGHT + 12.0);
    let meeting = pos2(across.center(), (rail + rect.bottom() - RESULT_SIZE.y) / 2.0);
    let final_pass = trace.passes.iter().rposition(|pass| pass.space.count > 0);
    let (mut before, mut reach) = (0.0, Rangef::point(meeting.x));
    scene.label(
        pos2(rect.left(), top + LEAF_HEIGHT / 2.0),
        Align2::LEFT_CENTER,
        counted(total as u64, "partial"),
    );
    for (number, pass) in trace.passes.iter().enumerate() {
        let axis = Axis { from: -before, to: total - before, left: across.min, right: across.max };
        before += pass.space.count as f64;
        for DrawnPartial { units, foot, is_made } in draw_partials(scene, number, axis, top) {
            let arrived_last =
                Some(number) == final_pass && last.is_some_and(|last| units.contains(&last)) && lit > 0.0;
            let stroke = if arrived_last {
                (2.5, theme.accent)
            } else {
                (1.0, if is_made { theme.muted } else { theme.well })
            };
            scene.painter.vline(foot.x, foot.y..=rail, stroke);
            reach = Rangef::new(reach.min.min(foot.x), reach.max.max(foot.x));
        }
    }
    scene.painter.hline(reach, rail, (1.5, colour));
    scene.painter.vline(meeting.x, rail..=rect.bottom() - RESULT_SIZE.y, (1.5, colour));
    draw_node(scene, meeting, 10.0, lit);
    let how = match last {
        Some(last) if lit > 0.0 => format!("workgroup {} arrived last", grouped(last)),
        Some(_) => "by the last to arrive".to_owned(),
        None => "by a second dispatch".to_owned(),
    };
    let room = Rect::from_x_y_ranges(rect.left()..=meeting.x - 16.0, meeting.y - 8.0..=meeting.y + 8.0);
    scene.explain(Rect::from_center_size(meeting, vec2(24.0, 24.0)), || {
        format!("The partials are joined: {how}.")
    });
    scene.text_within(room, Align2::RIGHT_CENTER, how, theme::small(), theme.muted);
    draw_result(scene, pos2(meeting.x, rect.bottom() - RESULT_SIZE.y));
}

/// The lanes, and below them the subgroups, each narrowing to what it was joined into.
fn draw_inside(scene: &mut Scene, (id, group): (SpanId, &Workgroup), area: Rect, partial: Rangef) {
    let (place, span) = (id.place, id.get(scene.trace));
    let (name, marks) = (grouped(span.units.start), &scene.trace.passes[id.pass].lanes[place.lane].marks);
    // The lanes hold their values once the tree begins. With no clock, that is known only by the end.
    let tree = marks
        .iter()
        .find(|mark| mark.event == Event::Phase(Phase::Tree) && mark.time.start >= span.time.start);
    let is_made = scene.cursor >= tree.map_or(span.time.end, |tree| tree.time.start);
    let colour = lane_colour(scene.trace, place.lane);
    let rows: Vec<_> = [("lane", &group.lanes), ("subgroup", &group.subgroups)]
        .into_iter()
        .filter(|(_, row)| row.len() > 0)
        .collect();
    let pitch = area.height() / rows.len() as f32;
    for (number, (noun, values)) in rows.iter().enumerate() {
        let band =
            Rangef::new(area.top() + number as f32 * pitch, area.top() + number as f32 * pitch + LEAF_HEIGHT);
        scene.label(
            pos2(scene.rect.left(), band.center()),
            Align2::LEFT_CENTER,
            counted(values.len() as u64, noun),
        );
        let edge = |part: usize, parts: usize| area.left() + area.width() * part as f32 / parts as f32;
        let below = rows.get(number + 1).map(|(_, values)| values.len());
        for part in 0..below.unwrap_or(1) {
            let from = Rangef::new(edge(part, below.unwrap_or(1)), edge(part + 1, below.unwrap_or(1)) - 1.0);
            let (to, bottom) = (below.map_or(partial, |_| from.expand(-0.3 * from.span())), band.min + pitch);
            let corners = vec![
                pos2(from.min, band.max),
                pos2(from.max, band.max),
                pos2(to.max, bottom),
                pos2(to.min, bottom),
            ];
            scene.painter.add(Shape::convex_polygon(corners, scene.theme.faded(colour, 0.1), Stroke::NONE));
        }
        // Showing only the values that are short enough would mislead.
        let longest = (0..values.len())
            .map(|index| values.get(index).rounded(2).replace(',', "").chars().count())
            .max();
        let all_fit = longest.unwrap_or(0) as f32 * 6.7 + 4.0 <= area.width() / values.len() as f32;
        for index in 0..values.len() {
            let own = cell(edge(index, values.len()), edge(index + 1, values.len()), band);
            scene.painter.rect_filled(
                own,
                if own.width() > 12.0 { 3 } else { 0 },
                scene.theme.faded(
                    colour,
                    if is_made {
                        1.0 - 0.25 * (index % 2 * usize::from(own.width() < 4.0)) as f32
                    } else {
                        FUTURE
                    },
                ),
            );
            if is_made && all_fit {
                scene.value_within(own.expand2(vec2(1.5, 0.0)), &values.get(index), INK);
            }
            if is_made && scene.is_pointed_at(own) {
                scene.outline(own, scene.theme.text);
                scene.explain(own, || {
                    format!("In workgroup {name}, {noun} {index} holds {}.", values.get(index).rounded(7))
                });
            }
        }
    }
    let hint = format!(
        "inside workgroup {name}{}",
        if scene.state.is_picture { "" } else { "; click another to open it" }
    );
    if pitch >= LEAF_HEIGHT + 14.0 {
        scene.label(area.right_bottom() - vec2(0.0, 1.0), Align2::RIGHT_BOTTOM, hint);
    }
}
