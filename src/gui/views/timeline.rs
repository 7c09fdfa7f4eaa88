//! One row for each worker, with its chunks, waits and steals, against time.

use eframe::egui::{Align2, Color32, Pos2, Rangef, Rect, pos2, vec2};
use eframe::epaint::CubicBezierShape;

use super::definition::{Definition, PAGE};
use super::paint::{Axis, FUTURE, GUTTER, RIGHT_MARGIN, cell, common_keys, lane_colour};
use super::scene::{Scene, Shown};
use super::{device, time_axis};
use crate::app::Action;
use crate::gui::legend::{Key, Swatch, dashed_frame, key};
use crate::gui::theme::{self, INK, NO_WORKER, Theme};
use crate::replay::{SpanId, by_time};
use crate::text;
use crate::trace::{Lane, Pass, Place, Role, Trace};

pub const VIEW: Definition =
    Definition { title: "Timeline", picture_size: PAGE, moves: true, remark, controls, draw, legend };

const AXIS_HEIGHT: f32 = time_axis::HEIGHT;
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

/// The run that a slider left, if this is the run that took its place.
fn before<'a>(Shown { state, report, .. }: Shown<'a>) -> Option<&'a Trace> {
    state.outline().filter(|_| state.report().is_some_and(|own| std::ptr::eq(own, report)))
}

fn remark(shown @ Shown { report, trace, .. }: Shown) -> String {
    let was = before(shown)
        .map(|before| format!(" · was {}", text::duration(before.end as f64)))
        .unwrap_or_default();
    if trace.is_on_gpu() {
        return device::remark(shown) + &was;
    }
    let (time, steals) = (text::duration(trace.end as f64), text::counted(trace.steals(), "steal"));
    format!("{} · {time}{was} · {steals}", report.timing.source())
}

fn legend(shown: Shown, theme: &Theme) -> Vec<Key> {
    let mut keys = match shown.trace.is_on_gpu() {
        true => device::legend(shown.trace),
        false => vec![
            key(
                Swatch::Fill(NO_WORKER),
                "own work",
                "A chunk, row or tile, with its number. Each worker or team has a colour.",
            ),
            key(
                Swatch::Waiting,
                "waiting",
                "For teammates, for an earlier tile, or for the others to finish.",
            ),
        ],
    };
    keys.extend(common_keys(shown, theme));
    keys.extend(
        before(shown).map(|_| {
            key(Swatch::Before, "the run before", "How long the run took before you moved a slider.")
        }),
    );
    keys.push(key(
        Swatch::Fill(theme.faded(NO_WORKER, 2.0 * FUTURE)),
        "still to come",
        "Work that comes after the playhead.",
    ));
    keys.push(key(Swatch::Line(theme.accent), "playhead", "The moment that every view shows."));
    keys
}

fn controls(ui: &mut eframe::egui::Ui, shown: Shown, actions: &mut Vec<Action>) {
    if shown.trace.is_on_gpu() {
        device::controls(ui, shown, actions);
    }
}

/// The height beyond which the view gains little.
pub fn useful_height(trace: &Trace) -> f32 {
    (if trace.is_on_gpu() { 138.0 } else { 102.0 }) + 44.0 * trace.lane_count() as f32
}

fn draw(scene: &mut Scene) {
    let (trace, rect, view) = (scene.trace, scene.rect, &scene.state.viewer.playback.view);
    let axis = Axis {
        from: view.start,
        to: view.end,
        left: rect.left() + GUTTER,
        right: rect.right() - RIGHT_MARGIN,
    };
    time_axis::navigate(scene, axis);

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
    time_axis::draw(scene, axis);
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
    if let Some(before) = before(Shown { state: scene.state, report: scene.report, trace }) {
        draw_before(scene, axis, before, &rows);
    }
    let mut steals = Vec::new();
    for (pass, own) in trace.passes.iter().enumerate().filter(|_| !trace.is_on_gpu()) {
        for (worker, lane) in own.lanes.iter().enumerate().step_by(stride) {
            draw_spans(scene, axis, (pass, worker), rows.of(worker), &mut steals);
            draw_waits(scene, axis, (own, lane), rows.of(worker));
        }
    }
    draw_steals(scene, &rows, steals);
    if let Some(time) = scene.report.verdict.wrong_at {
        let tip = pos2(axis.x(time), rect.top() + AXIS_HEIGHT + 3.0);
        scene.painter.vline(tip.x, tip.y..=rect.bottom(), (1.0, scene.theme.bad));
        scene.explain(
            Rect::from_x_y_ranges(tip.x - 4.0..=tip.x + 4.0, rect.y_range()),
            || "The run first went wrong here.",
        );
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
        scene.explain(Rect::from_x_y_ranges(rect.x_range(), rows.of(worker)), || describe_row(trace, worker));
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

fn describe_row(trace: &Trace, worker: usize) -> String {
    let who = match trace.role(worker) {
        Role::Member { team, rank: 0 } => format!("The leader of team {team}"),
        Role::Member { team, rank } => format!("Member {rank} of team {team}"),
        Role::Idle => return format!("Worker {worker} is idle, as no team had a place for it."),
        _ => format!("Worker {worker}"),
    };
    format!(
        "{who} worked for {} of the {}.",
        text::duration(trace.busy(worker) as f64),
        text::duration(trace.end as f64)
    )
}

/// When each worker finished then or, if the workers are not the same, when the run did.
fn draw_before(scene: &Scene, axis: Axis, before: &Trace, rows: &RowLayout) {
    let (workers, colour) = (scene.trace.lane_count(), scene.theme.muted);
    let frame = |end: u64, rows: Rangef| {
        dashed_frame(&scene.painter, Rect::from_x_y_ranges(axis.x(0)..=axis.x(end), rows), colour)
    };
    if before.lane_count() != workers || scene.trace.is_on_gpu() || rows.pitch < 12.0 {
        return frame(before.end, Rangef::new(rows.top, scene.rect.bottom()));
    }
    for worker in 0..workers {
        frame(before.lanes_of(worker).map(Lane::end).max().unwrap_or(0), rows.of(worker).expand(2.0));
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
        scene.explain(area, || format!("The pass {timed}"));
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
            let room = room.with_max_x(room.right().min(device::first_wait(axis, lane, &piece.time)));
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

/// Waits at barriers and collectives, and for the others at the end of the pass.
fn draw_waits(scene: &Scene, axis: Axis, (pass, lane): (&Pass, &Lane), rows: Rangef) {
    let wait = |time: std::ops::Range<u64>, name: &str| {
        let area = Rect::from_x_y_ranges(axis.x(time.start)..=axis.x(time.end), rows);
        if area.width() >= 1.0 {
            // Thin rows have no room for dots.
            scene.wait(area, if rows.span() >= 6.0 { axis.x(scene.cursor) } else { area.left() });
            scene.explain(area, || format!("{name}: {}", text::duration((time.end - time.start) as f64)));
        }
    };
    let after = |time: f64| lane.marks.partition_point(|mark| (mark.time.end as f64) < time);
    let mut next = after(axis.from);
    while let Some(mark) = lane.marks.get(next).filter(|mark| mark.time.start < axis.to as u64) {
        if mark.event.is_wait() {
            wait(mark.time.clone(), mark.event.name());
        }
        next = after(mark.time.end as f64 + axis.per_point()).max(next + 1);
    }
    if lane.role != Role::Idle {
        wait(lane.end().max(pass.time.start)..pass.time.end, "Out of work, and waiting for the others");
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
