//! One row for each worker, with its chunks, waits and steals, against time.

use eframe::egui::{Align2, Color32, Pos2, Rangef, Rect, pos2, vec2};
use eframe::epaint::CubicBezierShape;

use super::definition::{Definition, PAGE};
use super::device;
use super::paint::{Axis, GUTTER, RIGHT_MARGIN, cell, lane_colour};
use super::scene::{Scene, Shown};
use crate::app::{Action, Move};
use crate::gui::theme::{self, INK};
use crate::replay::{SpanId, by_time};
use crate::text::{self, significant};
use crate::trace::{Lane, Place, Role, Trace};

pub const VIEW: Definition =
    Definition { title: "Timeline", picture_size: PAGE, moves: true, remark, controls, draw };

const TICK_SPACING: f32 = 84.0;
const LONG_UNITS: [(f64, &str); 3] = [(86_400e9, "days"), (3600e9, "h"), (60e9, "min")];
const SHORT_UNITS: [(f64, &str); 3] = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
const AXIS_HEIGHT: f32 = 18.0;
const PASS_HEIGHT: f32 = 20.0;
const TALLEST_ROW: f32 = 76.0;
const THINNEST_ROW: f32 = 4.0;
/// Spans narrower than this are folded together.
const GRAIN: f64 = 3.0;
const MOST_ARROWS: usize = 48;

/// Where each worker's row lies. Of more workers than fit, every `stride`-th is shown.
struct RowLayout {
    top: f32,
    pitch: f32,
    stride: usize,
}

impl RowLayout {
    fn of(&self, worker: usize) -> Rangef {
        let (top, gap) =
            (self.top + (worker / self.stride) as f32 * self.pitch, (0.26 * self.pitch).max(1.0));
        Rangef::new(top + gap / 2.0, top + self.pitch - gap / 2.0)
    }
}

struct Steal {
    at: Pos2,
    owner: usize,
    is_lit: bool,
}

fn remark(shown @ Shown { report, trace, .. }: Shown) -> String {
    if trace.is_on_gpu() {
        return device::remark(shown);
    }
    format!(
        "{} · {} · {}",
        report.timing.source(),
        text::duration(trace.end as f64),
        text::counted(trace.steals(), "steal")
    )
}

fn controls(ui: &mut eframe::egui::Ui, shown: Shown, actions: &mut Vec<Action>) {
    if shown.trace.is_on_gpu() {
        device::controls(ui, shown, actions);
    }
}

/// The height beyond which the view gains little.
pub fn useful_height(trace: &Trace) -> f32 {
    (if trace.is_on_gpu() { 120.0 } else { 84.0 }) + 44.0 * trace.lane_count() as f32
}

fn draw(scene: &mut Scene) {
    let (trace, rect, view) = (scene.trace, scene.rect, &scene.state.viewer.playback.view);
    let axis = Axis {
        from: view.start,
        to: view.end,
        left: rect.left() + GUTTER,
        right: rect.right() - RIGHT_MARGIN,
    };
    navigate(scene, axis);

    let shows_passes = trace.passes.len() > 1 || trace.is_on_gpu();
    let top = rect.top() + AXIS_HEIGHT + if shows_passes { PASS_HEIGHT + 4.0 } else { 0.0 };
    let (workers, height) = (trace.lane_count(), (rect.bottom() - top).max(THINNEST_ROW));
    // Odd, so that the rows on show still go through all the colours.
    let stride = workers.div_ceil((height / THINNEST_ROW) as usize) | 1;
    let rows =
        RowLayout { top, pitch: (height / workers.div_ceil(stride).max(1) as f32).min(TALLEST_ROW), stride };
    if !trace.is_on_gpu() {
        draw_row_labels(scene, &rows, workers);
    }
    if scene.hides_run {
        return;
    }
    draw_axis(scene, axis);
    if trace.is_on_gpu() {
        device::draw(scene, axis, top);
    }

    let whole = scene.painter.clone();
    scene.painter = whole.with_clip_rect(Rect::from_x_y_ranges(
        axis.left - 2.0..=axis.right + 2.0,
        rect.y_range().expand(2.0),
    ));
    if shows_passes {
        draw_passes(scene, axis);
    }
    let mut steals = Vec::new();
    for (pass, own) in trace.passes.iter().enumerate().filter(|_| !trace.is_on_gpu()) {
        for (worker, lane) in own.lanes.iter().enumerate().step_by(stride) {
            draw_spans(scene, axis, (pass, worker), rows.of(worker), &mut steals);
            draw_waits(scene, axis, lane, rows.of(worker));
        }
    }
    draw_steals(scene, &rows, steals);
    if let Some(time) = scene.report.verdict.wrong_at {
        let tip = pos2(axis.x(time), rect.top() + AXIS_HEIGHT + 3.0);
        scene.painter.vline(tip.x, tip.y..=rect.bottom(), (1.0, scene.theme.bad));
        let corners = vec![tip + vec2(-5.0, -7.0), tip + vec2(5.0, -7.0), tip];
        scene.painter.add(eframe::egui::Shape::convex_polygon(
            corners,
            scene.theme.bad,
            eframe::egui::Stroke::NONE,
        ));
    }
    scene.painter.vline(
        axis.x(scene.cursor),
        rect.top() + AXIS_HEIGHT - 3.0..=rect.bottom(),
        (2.0, scene.theme.accent),
    );
    scene.painter = whole;
}

fn navigate(scene: &mut Scene, axis: Axis) {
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
        .is_some_and(|at| at.y < scene.rect.top() + AXIS_HEIGHT);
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

fn draw_axis(scene: &Scene, axis: Axis) {
    if scene.trace.ordered_only {
        scene.label(scene.rect.left_top(), Align2::LEFT_TOP, "events");
    }
    let ticks = if scene.trace.ordered_only {
        device::event_ticks(scene.trace, axis, TICK_SPACING)
    } else {
        time_ticks(axis)
    };
    for (tick, label) in ticks {
        let x = axis.x(tick);
        scene.tick_label(pos2(x, scene.rect.top()), Align2::CENTER_TOP, label);
        scene.painter.vline(
            x,
            scene.rect.top() + AXIS_HEIGHT - 3.0..=scene.rect.bottom(),
            (1.0, scene.theme.well),
        );
    }
}

fn draw_row_labels(scene: &Scene, rows: &RowLayout, workers: usize) {
    let (trace, rect) = (scene.trace, scene.rect);
    let labelled_every = rows.stride * (14.0 / rows.pitch).ceil() as usize;
    // A line above each team but the first sets it apart.
    for worker in (1..workers).filter(|_| rows.stride == 1 && rows.pitch >= 10.0) {
        if matches!(
            (trace.role(worker), trace.role(worker - 1)),
            (Role::Member { rank: 0, .. } | Role::Idle, Role::Member { rank: 1.., .. })
                | (Role::Member { .. }, Role::Idle)
        ) {
            scene.painter.hline(
                rect.x_range(),
                rows.top + worker as f32 * rows.pitch,
                (1.0, scene.theme.line),
            );
        }
    }
    for worker in (0..workers).step_by(labelled_every) {
        let y = rows.of(worker).center();
        let is_idle = trace.role(worker) == Role::Idle;
        scene.painter.circle_filled(pos2(rect.left() + 4.0, y), 4.0, lane_colour(trace, worker));
        let font = if rows.pitch < 20.0 { theme::small() } else { theme::body() };
        scene.painter.text(
            pos2(rect.left() + 14.0, y),
            Align2::LEFT_CENTER,
            trace.lane_name(worker),
            font,
            scene.theme.text,
        );
        if rows.stride == 1 && !scene.hides_run {
            let busy = format!("{:.0}% busy", 100.0 * trace.busy(worker) as f64 / trace.end as f64);
            scene.tick_label(
                pos2(rect.right(), y),
                Align2::RIGHT_CENTER,
                if is_idle { "no team".to_owned() } else { busy },
            );
        }
    }
    if rows.stride > 1 {
        scene.label(
            rect.right_bottom(),
            Align2::RIGHT_BOTTOM,
            format!("1 row in {}\nof {}", rows.stride, text::grouped(workers as u64)),
        );
    }
}

fn draw_passes(scene: &Scene, axis: Axis) {
    let band = Rangef::new(scene.rect.top() + AXIS_HEIGHT, scene.rect.top() + AXIS_HEIGHT + PASS_HEIGHT);
    for pass in &scene.trace.passes {
        let area = cell(axis.x(pass.time.start), axis.x(pass.time.end), band);
        let is_current = pass.time.contains(&scene.cursor);
        scene.painter.rect_filled(
            area,
            3,
            if is_current { scene.theme.faded(scene.theme.accent, 0.3) } else { scene.theme.well },
        );
        let room = area.intersect(scene.painter.clip_rect()).shrink2(vec2(6.0, 0.0));
        let timed = format!("{} · {}", pass.name, text::duration((pass.time.end - pass.time.start) as f64));
        let write =
            |text| scene.text_within(room, Align2::LEFT_CENTER, text, theme::small(), scene.theme.text);
        let _ = write(timed) || write(pass.name.clone());
    }
}

fn draw_spans(
    scene: &mut Scene,
    axis: Axis,
    (number, worker): (usize, usize),
    rows: Rangef,
    steals: &mut Vec<Steal>,
) {
    let pass = &scene.trace.passes[number];
    let (lane, colour, head) = (&pass.lanes[worker], lane_colour(scene.trace, worker), axis.x(scene.cursor));
    for piece in by_time(lane, axis.from as u64..axis.to as u64 + 1, (GRAIN * axis.per_point()) as u64) {
        let area = cell(axis.x(piece.time.start), axis.x(piece.time.end), rows);
        let (id, owner) = (
            SpanId { pass: number, place: Place { lane: worker, position: piece.position } },
            lane.stolen_from(piece.position),
        );
        let done_to = if piece.time.end <= scene.cursor { area.right() } else { head };
        scene.work(area, colour, done_to, owner.is_some());
        if piece.spans == 1 {
            let room = area.with_max_x(done_to.min(area.right())).intersect(scene.painter.clip_rect());
            let room = if lane.marks.is_empty() { room } else { room.with_max_y(wait_band(rows).min) };
            let name = pass.numbered(&lane.units(piece.position)).1.to_string();
            // Stripes would hide the number.
            let patch = vec2(6.7 * name.len() as f32 + 5.0, 13.0);
            if owner.is_some() && room.width() >= patch.x + 3.0 && room.height() >= patch.y {
                let corner = room.left_center() + vec2(3.0, -patch.y / 2.0);
                scene.painter.rect_filled(Rect::from_min_size(corner, patch), 2, colour);
            }
            scene.text_within(
                room.with_min_x(room.left() + 5.0),
                Align2::LEFT_CENTER,
                name,
                theme::small_figure(),
                INK,
            );
        }
        if let Some(owner) = owner.filter(|_| lane.role.leads() && piece.time.start <= scene.cursor) {
            steals.push(Steal { at: area.left_center(), owner, is_lit: scene.is_lit(id) });
        }
        scene.link(id, area);
    }
}

fn wait_band(rows: Rangef) -> Rangef {
    Rangef::new(rows.max - 0.3 * rows.span(), rows.max)
}

/// Waits at barriers and collectives, as a dark band below the row's labels.
fn draw_waits(scene: &Scene, axis: Axis, lane: &Lane, rows: Rangef) {
    let band = wait_band(rows);
    let after = |time: f64| lane.marks.partition_point(|mark| (mark.time.end as f64) < time);
    let mut next = after(axis.from);
    while let Some(mark) =
        lane.marks.get(next).filter(|mark| mark.time.start < scene.cursor.min(axis.to as u64))
    {
        let (left, right) = (axis.x(mark.time.start), axis.x(mark.time.end.min(scene.cursor)));
        if mark.event.is_wait() && right - left >= 1.0 {
            scene.painter.rect_filled(Rect::from_x_y_ranges(left..=right, band), 1, scene.theme.line);
        }
        next = after(mark.time.end as f64 + axis.per_point()).max(next + 1);
    }
}

/// An arc from the owner's row to each stolen chunk. Of a crowd, only the latest are drawn.
fn draw_steals(scene: &Scene, rows: &RowLayout, mut steals: Vec<Steal>) {
    steals.sort_by(|a, b| b.is_lit.cmp(&a.is_lit).then(b.at.x.total_cmp(&a.at.x)));
    let usual = if steals.len() > MOST_ARROWS / 2 { (1.0, 0.35) } else { (1.2, 0.7) };
    for Steal { at, owner, is_lit } in steals.into_iter().take(MOST_ARROWS) {
        let from = pos2(at.x, rows.of(owner).center());
        let bow = vec2(-(10.0 + 0.08 * (from.y - at.y).abs()), 0.0);
        let (width, strength) = if is_lit { (2.0, 1.0) } else { usual };
        let stroke = (width, scene.theme.text.gamma_multiply(strength));
        scene.painter.add(CubicBezierShape::from_points_stroke(
            [from, from + bow, at + bow, at],
            false,
            Color32::TRANSPARENT,
            stroke,
        ));
        scene.painter.circle_filled(at, 2.5, scene.theme.text);
    }
}
