//! Who owned each chunk and who ran it, under what it cost.

use std::ops::Range;

use eframe::egui::{Align2, Rangef, Rect, Ui, pos2};

use super::definition::{Definition, STRIP, slice_slider};
use super::mosaic;
use super::paint::{Axis, GUTTER, RIGHT_MARGIN, cell, common_keys, lane_colour};
use super::scene::{Scene, Shown};
use crate::app::Action;
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{NO_WORKER, Theme};
use crate::replay::{SpanId, by_unit, pass_at, progress};
use crate::text::{duration, grouped, span};
use crate::trace::{Pass, Place};

pub const VIEW: Definition =
    Definition { title: "Index space", picture_size: STRIP, moves: true, remark, controls, draw, legend };

const AXIS_HEIGHT: f32 = 16.0;
const ROW_GAP: f32 = 5.0;

fn controls(ui: &mut Ui, shown: Shown, actions: &mut Vec<Action>) {
    if let Some((_, tiling)) = mosaic::tiling_of(shown.trace) {
        actions.extend(slice_slider(ui, shown, "slice", mosaic::slices(tiling) - 1));
    }
}

fn remark(shown @ Shown { trace, .. }: Shown) -> String {
    if let Some((_, tiling)) = mosaic::tiling_of(trace) {
        let slice = shown.state.viewer.slice.min(mosaic::slices(tiling) - 1);
        return format!("the tiles of {}", mosaic::bounds(tiling, slice));
    }
    let Some(pass) = trace.passes.get(pass_at(trace, shown.cursor())) else { return String::new() };
    let name = if trace.passes.len() > 1 { format!("{} · ", pass.name) } else { String::new() };
    let noun = if pass.space.noun == "item" { "chunk" } else { &pass.space.noun };
    match pass.lanes.iter().any(|lane| lane.owned.is_some()) {
        true => format!("{name}who owned each {noun}, and who ran it"),
        false if trace.is_on_gpu() => format!(
            "{name}each {noun}, in the colour of its {}",
            if trace.units().is_some() { "compute unit" } else { "timeline row" }
        ),
        false => format!("{name}who ran each {noun}"),
    }
}

fn legend(shown @ Shown { trace, .. }: Shown, theme: &Theme) -> Vec<Key> {
    let cost = key(Swatch::Scale(Theme::magnitude), "cheap to costly", "The recorded time for each item.");
    let owner = key(
        Swatch::Fill(theme.faded(NO_WORKER, 0.6)),
        "owner",
        "The worker whose queue held it at the start.",
    );
    let has_owners = trace.passes.iter().any(|pass| pass.lanes.iter().any(|lane| lane.owned.is_some()));
    let ran = key(Swatch::Fill(NO_WORKER), "has run", "In the colour of its row in the timeline.");
    let rest = key(Swatch::Fill(theme.well), "not yet begun", "Nobody has started it by the playhead.");
    let own = [(!trace.is_on_gpu()).then_some(cost), has_owners.then_some(owner), Some(ran), Some(rest)];
    own.into_iter().flatten().chain(common_keys(shown, theme)).collect()
}

/// Of the spans in `units`, so that a narrow spike shows at any width. In a larger pass the first stands
/// for the rest, which keeps a frame's time bounded.
fn mean_cost(pass: &Pass, first: Place, units: &Range<u64>) -> f32 {
    const MOST_AVERAGED: usize = 1 << 16;
    if pass.span_count() > MOST_AVERAGED {
        return pass.cost(first);
    }
    let others = pass.begun_by(units.start)..pass.begun_by(units.end.saturating_sub(1));
    let count = 1 + others.len();
    (pass.cost(first) + others.map(|span| pass.cost(pass.place(span))).sum::<f32>()) / count as f32
}

fn draw(scene: &mut Scene) {
    if mosaic::tiling_of(scene.trace).is_some() {
        return mosaic::draw(scene);
    }
    let (trace, rect, theme) = (scene.trace, scene.rect, scene.theme);
    let number = pass_at(trace, scene.cursor);
    let Some(pass) = trace.passes.get(number).filter(|pass| pass.space.count > 0) else {
        scene.label(rect.center(), Align2::CENTER_CENTER, "The range is empty.");
        return;
    };
    let count = pass.space.count;
    let axis =
        Axis { from: 0.0, to: count as f64, left: rect.left() + GUTTER, right: rect.right() - RIGHT_MARGIN };
    let pieces: Vec<_> = by_unit(pass, (2.0 * axis.per_point()).ceil() as u64).collect();

    let mut bottom = rect.bottom() - AXIS_HEIGHT;
    let mut row = |scene: &Scene, label: &str, height: Option<f32>| {
        let rows = Rangef::new(height.map_or(rect.top(), |height| bottom - height), bottom);
        scene.label(pos2(rect.left(), rows.center()), Align2::LEFT_CENTER, label);
        bottom = rows.min - ROW_GAP;
        rows
    };
    let ran = row(
        scene,
        if trace.is_on_gpu() { "ran" } else { "ran by" },
        (!trace.is_on_gpu()).then(|| (0.26 * rect.height()).clamp(16.0, 44.0)),
    );
    if pass.lanes.iter().any(|lane| lane.owned.is_some()) {
        let owners = row(scene, "owner", Some(10.0));
        for (worker, lane) in pass.lanes.iter().enumerate().filter(|(_, lane)| lane.role.leads()) {
            if let Some(owned) = lane.owned.as_ref().filter(|owned| !owned.is_empty()) {
                let colour = theme.faded(lane_colour(trace, worker), 0.6);
                let area = cell(axis.x(owned.start), axis.x(owned.end), owners);
                scene.painter.rect_filled(area, 1, colour);
                scene.explain(area, || {
                    format!(
                        "{} owned {}s {} at the start.",
                        trace.lane_name(worker),
                        pass.space.noun,
                        span(owned)
                    )
                });
            }
        }
    }
    let costs = (!trace.is_on_gpu()).then(|| row(scene, "cost", None));
    let heights: Vec<_> = pieces.iter().map(|(place, units)| mean_cost(pass, *place, units)).collect();
    let highest = heights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);

    for ((place, units), cost) in pieces.iter().zip(heights) {
        let (lane, left, right) = (&pass.lanes[place.lane], axis.x(units.start), axis.x(units.end));
        if let Some(costs) = costs {
            let share = cost / highest;
            let bar = Rangef::new(costs.max - (share * costs.span()).max(1.0), costs.max);
            scene.painter.rect_filled(cell(left, right, bar), 0, Theme::magnitude(share));
            scene.explain(Rect::from_x_y_ranges(left..=right, costs), || {
                format!("Each item here took {}.", duration(cost.into()))
            });
        }
        let area = cell(left, right, ran);
        scene.run_so_far(area, pass, *place, progress(&lane.time(place.position), scene.cursor));
        scene.link(SpanId { pass: number, place: *place }, area);
    }

    if let Some(costs) = costs.filter(|_| !scene.hides_run) {
        scene.tick_label(pos2(rect.right(), costs.min), Align2::RIGHT_TOP, duration(highest.into()));
        if costs.span() >= 26.0 {
            scene.tick_label(pos2(rect.right(), costs.min + 13.0), Align2::RIGHT_TOP, "an item");
        }
    }
    scene.mark_hole(number, axis, ran);
    let marks = if count < 12 {
        count
    } else if axis.right - axis.left > 520.0 {
        4
    } else {
        2
    };
    for unit in (0..=marks).map(|mark| count * mark / marks).filter(|_| !scene.hides_run) {
        scene.tick_label(pos2(axis.x(unit), rect.bottom()), Align2::CENTER_BOTTOM, grouped(unit));
    }
    let noun = pass.space.noun.trim_start_matches("league ");
    scene.label(rect.left_bottom(), Align2::LEFT_BOTTOM, if noun == "workgroup" { "group" } else { noun });
}
