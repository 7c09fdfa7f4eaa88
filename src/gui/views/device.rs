//! A GPU's timeline: its workgroups by compute unit, and how many were running.
//!
//! Where the device has no clock, the axis counts starts and ends, and only whole passes have times.

use eframe::egui::{Align2, Color32, Rangef, Rect, Ui, pos2};

use super::definition::slice_slider;
use super::paint::{Axis, FUTURE, cell, lane_colour};
use super::scene::{Scene, Shown};
use crate::app::{Action, Look};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, INK, Theme};
use crate::replay::{SpanId, by_time};
use crate::text::{counted, grouped};
use crate::trace::{Event, Lane, Operands, Pass, Phase, Place, Role, Trace};

const STRIP_HEIGHT: f32 = 30.0;
const ROW_PITCH: Rangef = Rangef { min: 3.0, max: 44.0 };
const UNIT_GAP: f32 = 3.0;
/// Workgroups narrower than the first are folded together, and those wider than the second show phases.
const GRAIN: (f64, f32) = (3.0, 8.0);

/// How many rows make a compute unit. Where units have no names, each row stands alone.
fn slots(trace: &Trace) -> usize {
    (1..trace.lane_count())
        .find(|lane| !matches!(trace.role(*lane), Role::Unit { slot: 1.., .. }))
        .unwrap_or(trace.lane_count())
        .max(1)
}

pub fn remark(Shown { report, trace, .. }: Shown) -> String {
    let (source, workgroups) = (report.timing.source(), counted(trace.chunks(), "workgroup"));
    match trace.units() {
        _ if trace.ordered_only => format!("{source} · passes are timed; workgroups show order only"),
        Some(units) => format!(
            "{source} · {workgroups} on {}, up to {} at a time on each",
            counted(units, "unit"),
            slots(trace)
        ),
        None => format!("{source} · {workgroups}"),
    }
}

pub fn controls(ui: &mut Ui, shown: Shown, actions: &mut Vec<Action>) {
    const ALWAYS_FIT: usize = 16;
    let (lanes, slots) = (shown.trace.lane_count(), slots(shown.trace));
    if lanes > ALWAYS_FIT && !shown.state.is_picture {
        ui.spacing_mut().slider_width = 80.0;
        actions.extend(slice_slider(
            ui,
            shown,
            if slots > 1 { "from unit" } else { "from row" },
            (lanes.div_ceil(slots) - 1) as u64,
        ));
    }
}

fn colour_of(event: Event) -> Option<Color32> {
    match event {
        Event::Phase(Phase::Tree) => Some(Theme::worker(2)),
        Event::Phase(Phase::Write) => Some(Theme::worker(3)),
        Event::Phase(Phase::Finish) => Some(Theme::worker(4)),
        _ => None,
    }
}

/// Each workgroup in a row has the other colour than the one before it, so that waves show.
fn wave_colour(position: usize) -> Color32 {
    Theme::worker(6 * (position % 2))
}

fn has_waves(trace: &Trace, pass: &Pass) -> bool {
    !trace.ordered_only && (pass.crowd.peak + 1..=4 * pass.crowd.peak).contains(&(pass.span_count() as u64))
}

/// Where the first wait that shows within `time` begins. A span's number must end before it.
pub fn first_wait(axis: Axis, lane: &Lane, time: &std::ops::Range<u64>) -> f32 {
    let later = &lane.marks[lane.marks.partition_point(|mark| mark.time.end <= time.start)..];
    let waits =
        later.iter().take_while(|mark| mark.time.start < time.end).filter(|mark| mark.event.is_wait());
    let mut edges = waits.map(|mark| (axis.x(mark.time.start), axis.x(mark.time.end)));
    edges.find(|(left, right)| right - left >= 1.0).map_or(f32::INFINITY, |(left, _)| left)
}

/// The rows and the strip, below `top`.
pub fn draw(scene: &mut Scene, axis: Axis, top: f32) {
    let (trace, rect) = (scene.trace, scene.rect);
    let strip = Rangef::new(rect.bottom() - STRIP_HEIGHT.min(0.3 * (rect.bottom() - top)), rect.bottom());
    let (height, slots, lanes) =
        ((strip.min - 6.0 - top).max(ROW_PITCH.min), slots(trace), trace.lane_count());
    let (units, gap) = (lanes.div_ceil(slots), if slots > 1 { UNIT_GAP } else { 0.0 });
    let fitting = ((height / (slots as f32 * ROW_PITCH.min + gap)) as usize).clamp(1, units.max(1));
    let first = (scene.state.viewer.slice as usize).min(units.saturating_sub(fitting));
    let pitch = ((height / fitting as f32 - gap) / slots as f32).min(ROW_PITCH.max);
    let unit_pitch = pitch * slots as f32 + gap;
    for (place, unit) in (first..units.min(first + fitting)).enumerate() {
        let y = top + place as f32 * unit_pitch;
        if place % (14.0 / unit_pitch).ceil() as usize == 0 {
            let name = if let Role::Unit { unit, .. } = trace.role(unit * slots) {
                format!("unit {unit}")
            } else {
                trace.lane_name(unit)
            };
            let y = y + (unit_pitch - gap) / 2.0;
            scene.painter.circle_filled(pos2(rect.left() + 3.0, y), 3.0, lane_colour(trace, unit * slots));
            scene.label(pos2(rect.left() + 11.0, y), Align2::LEFT_CENTER, name);
        }
        let whole = scene.painter.clone();
        scene.painter =
            whole.with_clip_rect(Rect::from_x_y_ranges(axis.left - 2.0..=axis.right + 2.0, rect.y_range()));
        for slot in 0..slots {
            let top = y + slot as f32 * pitch;
            let rows = Rangef::new(top, top + pitch - (0.2 * pitch).max(1.0).min(pitch / 2.0));
            (0..trace.passes.len()).for_each(|pass| draw_row(scene, axis, (pass, unit * slots + slot), rows));
        }
        scene.painter = whole;
    }
    draw_running(scene, axis, strip);
    if fitting < units {
        let text = format!(
            "{}–{}\nof {}",
            grouped(first as u64),
            grouped((first + fitting - 1) as u64),
            grouped(units as u64)
        );
        scene.label(rect.right_bottom(), Align2::RIGHT_BOTTOM, text);
        let scroll = scene.response.ctx.input(|input| input.smooth_scroll_delta().y);
        if scene.response.hovered() && scroll.abs() >= 1.0 {
            let steps = (scroll.abs() / unit_pitch).ceil().copysign(-scroll) as isize;
            scene.actions.push(Action::Look(Look::Slice(
                first.saturating_add_signed(steps).min(units - fitting) as u64,
            )));
        }
    }
}

fn draw_row(scene: &mut Scene, axis: Axis, (number, row): (usize, usize), rows: Rangef) {
    let pass = &scene.trace.passes[number];
    let Some(lane) = pass.lanes.get(row) else { return };
    let head = axis.x(scene.cursor);
    for piece in by_time(lane, axis.from as u64..axis.to as u64 + 1, (GRAIN.0 * axis.per_point()) as u64) {
        let area = cell(axis.x(piece.time.start), axis.x(piece.time.end), rows);
        let colour =
            wave_colour(if piece.spans == 1 && has_waves(scene.trace, pass) { piece.position } else { 0 });
        scene.work(area, colour, if piece.time.end <= scene.cursor { area.right() } else { head }, false);
        if piece.spans == 1 && area.width() > GRAIN.1 {
            draw_phases(scene, axis, lane, &piece.time, area);
            let room = area
                .with_max_x(head.min(area.right()).min(first_wait(axis, lane, &piece.time)))
                .intersect(scene.painter.clip_rect());
            if room.height() >= 11.0 {
                let name = lane.units(piece.position).start.to_string();
                scene.text_within(
                    room.with_min_x(room.left() + 5.0),
                    Align2::LEFT_CENTER,
                    name,
                    theme::small_figure(),
                    INK,
                );
            }
        }
        scene.link(SpanId { pass: number, place: Place { lane: row, position: piece.position } }, area);
    }
}

fn draw_phases(scene: &Scene, axis: Axis, lane: &Lane, time: &std::ops::Range<u64>, area: Rect) {
    let later = &lane.marks[lane.marks.partition_point(|mark| mark.time.start < time.start)..];
    for mark in later.iter().take_while(|mark| mark.time.start < time.end.min(scene.cursor)) {
        let (left, right) =
            (axis.x(mark.time.start), axis.x(mark.time.end.min(scene.cursor)).min(area.right()));
        let own = Rect::from_x_y_ranges(left..=right, area.y_range());
        match colour_of(mark.event) {
            _ if own.width() < 0.5 => {}
            Some(colour) => _ = scene.painter.rect_filled(own, 0, colour),
            None if mark.event.is_wait() && !scene.trace.ordered_only => scene.wait(own, right),
            None => {}
        }
    }
}

/// How many workgroups were running, with the count written on each long level stretch.
fn draw_running(scene: &Scene, axis: Axis, strip: Rangef) {
    let (passes, colour) = (&scene.trace.passes, Theme::worker(0));
    let of = |pass: &Pass, count: u64| count.saturating_mul(pass.sampled_every);
    let most = passes.iter().map(|pass| of(pass, pass.crowd.peak)).max().unwrap_or(0).max(1);
    scene.label(pos2(scene.rect.left(), strip.center()), Align2::LEFT_CENTER, "running");
    let columns = Vec::from_iter((axis.left as i32..axis.right as i32).map(|x| {
        let time = axis.value(x as f32 + 0.5) as u64;
        let pass = passes.get(passes.partition_point(|pass| pass.time.end <= time));
        (x as f32, pass.map_or(0, |pass| of(pass, pass.crowd.running_at(time))), time <= scene.cursor)
    }));
    let levels = || columns.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)).filter(|level| level[0].1 > 0);
    let across = |level: &[(f32, u64, bool)]| Rangef::new(level[0].0, level[0].0 + level.len() as f32);
    for level in levels() {
        let top = strip.max - (strip.span() * level[0].1 as f32 / most as f32).max(1.5);
        let fill = scene.theme.faded(colour, if level[0].2 { 0.55 } else { FUTURE });
        scene.painter.rect_filled(Rect::from_x_y_ranges(across(level), top..=strip.max), 0, fill);
    }
    for level in levels().filter(|level| level[0].2) {
        let room = Rect::from_x_y_ranges(across(level), strip).shrink2([5.0, 0.0].into());
        scene.text_within(
            room,
            Align2::LEFT_CENTER,
            grouped(level[0].1),
            theme::small_figure(),
            scene.theme.text,
        );
    }
    let pointed = scene
        .response
        .hover_pos()
        .filter(|at| strip.contains(at.y))
        .and_then(|at| columns.iter().find(|it| it.0 == at.x.floor()));
    if let Some((_, count, _)) = pointed {
        scene.explain(scene.rect, || format!("{} running", counted(*count, "workgroup")));
    }
}

/// With the phases that this run has.
pub fn legend(trace: &Trace) -> Vec<Key> {
    let mut keys = vec![key(
        Swatch::Fill(wave_colour(0)),
        "workgroup",
        "From its start to its end, with its number. This colour is its loads.",
    )];
    if trace.passes.iter().any(|pass| has_waves(trace, pass)) {
        keys.push(key(
            Swatch::Fill(wave_colour(1)),
            "next wave",
            "A workgroup that started when another had left its place.",
        ));
    }
    let firsts = trace.passes.iter().filter_map(|pass| pass.lanes.iter().find(|lane| lane.len() > 0));
    let last = trace.joins.iter().any(|join| matches!(join.operands, Operands::Workgroups { last: Some(_) }));
    let events = firsts.flat_map(|lane| lane.marks.iter().take(4)).map(|mark| mark.event);
    for event in events.chain(last.then_some(Event::Phase(Phase::Finish))).filter(|_| !trace.ordered_only) {
        let own = match (event, colour_of(event)) {
            (Event::Phase(phase), Some(colour)) => key(Swatch::Fill(colour), phase.word(), event.name()),
            (Event::LookBack { .. }, _) => {
                key(Swatch::Waiting, "look-back", "Waiting for the totals of earlier tiles.")
            }
            _ => continue,
        };
        if keys.iter().all(|key| key.name != own.name) {
            keys.push(own);
        }
    }
    keys
}

/// Round counts of starts and ends, each at its place.
pub fn event_ticks(trace: &Trace, axis: Axis, spacing: f32) -> Vec<(u64, String)> {
    let events_by = |time: u64| trace.passes.iter().map(|pass| pass.crowd.events_by(time)).sum::<u64>();
    let (from, to) = (axis.from as u64, axis.to as u64);
    let counts = Axis { from: events_by(from) as f64, to: events_by(to) as f64, ..axis };
    let mut ticks: Vec<(u64, String)> = Vec::new();
    for count in counts.ticks(spacing).0.filter(|count| *count > events_by(from) || from == 0) {
        let (mut low, mut high) = (from, to);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if events_by(middle) < count { (middle + 1, high) } else { (low, middle) };
        }
        // Passes have unlike numbers of events, so round counts may crowd.
        if ticks.last().is_none_or(|last| axis.x(low) - axis.x(last.0) >= 0.6 * spacing) {
            ticks.push((low, grouped(count)));
        }
    }
    ticks
}
