//! The timeline's axis: its ticks, and zooming, panning and seeking along it.

use eframe::egui::{Align2, pos2};

use super::device;
use super::paint::Axis;
use super::scene::Scene;
use crate::app::{Action, Move};
use crate::text::significant;

pub const HEIGHT: f32 = 18.0;
const TICK_SPACING: f32 = 84.0;
const LONG_UNITS: [(f64, &str); 3] = [(86_400e9, "days"), (3600e9, "h"), (60e9, "min")];
const SHORT_UNITS: [(f64, &str); 3] = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];

pub fn navigate(scene: &mut Scene, axis: Axis) {
    let response = &scene.response;
    let mut moves = Vec::new();
    if let Some(pointer) = response.hover_pos() {
        let (zoom, scroll) = response.ctx.input(|input| (input.zoom_delta(), input.smooth_scroll_delta().x));
        moves.extend(
            (zoom != 1.0).then(|| Move::Zoom { factor: zoom.into(), about: Some(axis.value(pointer.x)) }),
        );
        moves.extend((scroll != 0.0).then(|| Move::Pan((-scroll / (axis.right - axis.left)).into())));
    }
    let began_on_axis = response
        .ctx
        .input(|input| input.pointer.press_origin())
        .is_some_and(|at| at.y < scene.rect.top() + HEIGHT);
    match response.interact_pointer_pos() {
        Some(pointer) if began_on_axis => moves.push(Move::Seek(axis.value(pointer.x))),
        Some(_) if response.dragged() => {
            moves.push(Move::Pan((-response.drag_delta().x / (axis.right - axis.left)).into()))
        }
        _ => moves.extend(response.double_clicked().then_some(Move::ResetView)),
    }
    scene.actions.extend(moves.into_iter().map(Action::Play));
}

fn time_ticks(axis: Axis) -> Vec<(u64, String)> {
    // Minutes, hours and days are no powers of ten, so their ticks are found in their own unit.
    let long =
        LONG_UNITS.into_iter().find(|(scale, _)| axis.per_point() * f64::from(TICK_SPACING) > scale / 2.0);
    let stretch = long.map_or(1.0, |(scale, _)| scale);
    let (ticks, step) = Axis { from: axis.from / stretch, to: axis.to / stretch, ..axis }.ticks(TICK_SPACING);
    let ticks = ticks.map(|tick| tick * stretch as u64).filter(|tick| *tick as f64 >= axis.from.floor());
    let short = SHORT_UNITS.into_iter().find(|(scale, _)| axis.to >= *scale && step as f64 >= scale / 1e3);
    let (scale, unit) = long.or(short).unwrap_or((1.0, "ns"));
    ticks.map(|tick| (tick, format!("{} {unit}", significant(tick as f64 / scale, 12)))).collect()
}

pub fn draw(scene: &Scene, axis: Axis) {
    let (title, help) = match scene.trace.ordered_only {
        true => ("events", "How many workgroups had started or ended. This device gave them no times."),
        false => (
            "time",
            "From the start of the run. Drag here to move the playhead, and use Ctrl and the wheel to zoom.",
        ),
    };
    let title = scene.label(scene.rect.left_top(), Align2::LEFT_TOP, title);
    scene.explain(scene.rect.with_max_y(scene.rect.top() + HEIGHT), || help);
    let ticks = if scene.trace.ordered_only {
        device::event_ticks(scene.trace, axis, TICK_SPACING)
    } else {
        time_ticks(axis)
    };
    for (tick, label) in ticks {
        let x = axis.x(tick);
        if x - 3.4 * label.chars().count() as f32 > title.right() + 2.0 {
            scene.tick_label(pos2(x, scene.rect.top()), Align2::CENTER_TOP, label);
        }
        scene.painter.vline(
            x,
            scene.rect.top() + HEIGHT - 3.0..=scene.rect.bottom(),
            (1.0, scene.theme.well),
        );
    }
}
