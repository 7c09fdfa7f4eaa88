//! Queues draining into accumulators, which are then joined.

use eframe::egui::{Align2, Pos2, Rangef, Rect, Shape, Stroke, pos2, vec2};

use super::definition::{Definition, STRIP, no_controls};
use super::paint::{FUTURE, cell, common_keys, lane_colour};
use super::scene::{Scene, Shown};
use super::{joins, workgroups};
use crate::app::{Action, Look};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, NO_WORKER, Theme};
use crate::replay::{Subject, is_queued, worker_at};
use crate::trace::{Operands, Pass, Place, Role, Trace};

pub const VIEW: Definition = Definition {
    title: "Data flow",
    picture_size: STRIP,
    moves: true,
    remark,
    controls: no_controls,
    draw,
    legend,
};

const NARROWEST_COLUMN: f32 = 34.0;
/// Of too many workers, a strip shows all, and a few of those have columns wide enough for their values.
const CROWDED_COLUMN: f32 = 80.0;
const STRIP_HEIGHT: f32 = 26.0;
const RESULT_WIDTH: f32 = 130.0;
const WIDEST_COLUMN: f32 = 190.0;
const QUEUE_HEIGHT: f32 = 14.0;
const BOX_HEIGHT: f32 = 28.0;
/// The share of a span for which its chunk is seen moving to its worker.
const TRAVEL: f32 = 0.3;

const LEADS: &str = "★";

fn is_ordered(trace: &Trace) -> bool {
    !trace.joins.iter().any(|join| matches!(join.operands, Operands::Lane(_)))
}

fn remark(Shown { trace, .. }: Shown) -> String {
    let remark = match () {
        () if trace.is_on_gpu() => "values read back from the device, in their recorded order",
        () if is_ordered(trace) => "each chunk's partial, joined in a fixed tree by index",
        () => "queues at the playhead, accumulators, then joins in worker order",
    };
    remark.to_owned()
}

fn legend(shown @ Shown { trace, .. }: Shown, theme: &Theme) -> Vec<Key> {
    let mut keys = match trace.is_on_gpu() || is_ordered(trace) {
        true => vec![key(
            Swatch::Fill(NO_WORKER),
            "partial",
            "The join of one chunk's, lane's or workgroup's items, once it is made.",
        )],
        false => vec![
            key(
                Swatch::Fill(NO_WORKER),
                "chunk",
                "In its owner's queue, or on its way to the worker that runs it.",
            ),
            key(
                Swatch::Frame(NO_WORKER),
                "accumulator",
                "All that a worker has run so far, joined. Click one to see its inputs.",
            ),
        ],
    };
    if matches!(trace.role(0), Role::Member { .. }) && !is_ordered(trace) {
        keys.push(key(
            Swatch::Sign(LEADS),
            "leader",
            "It claims the team's rows, and adds each row's total to its own accumulator.",
        ));
    }
    keys.push(key(
        Swatch::Dot(theme.accent),
        "join",
        "It lights when it happens. Click one to see its inputs.",
    ));
    keys.extend(common_keys(shown, theme));
    keys
}

fn draw(scene: &mut Scene) {
    let Some(pass) = scene.trace.joined_pass() else { return };
    match () {
        () if scene.trace.is_on_gpu() => workgroups::draw(scene),
        () if is_ordered(scene.trace) => joins::draw_tree(scene, pass),
        () => draw_workers(scene, pass),
    }
}

struct Columns {
    /// The workers that have one.
    workers: std::ops::Range<usize>,
    left: f32,
    pitch: f32,
    top: f32,
    /// The drop from a queue to its accumulator, and from that to its join.
    drop: f32,
}

impl Columns {
    fn across(&self, worker: usize) -> Rangef {
        let left = self.left
            + (worker.clamp(self.workers.start, self.workers.end - 1) - self.workers.start) as f32
                * self.pitch;
        Rangef::new(left, left + self.pitch).expand(-(0.07 * self.pitch).max(2.0))
    }

    fn queue(&self, worker: usize) -> Rect {
        Rect::from_x_y_ranges(self.across(worker), self.top..=self.top + QUEUE_HEIGHT)
    }

    fn accumulator(&self, worker: usize) -> Rect {
        let top = self.top + QUEUE_HEIGHT + self.drop;
        Rect::from_x_y_ranges(self.across(worker), top..=top + BOX_HEIGHT)
    }

    fn join(&self, worker: usize) -> Pos2 {
        self.accumulator(worker).center_bottom() + vec2(0.0, self.drop + 6.0)
    }
}

fn draw_workers(scene: &mut Scene, pass: &Pass) {
    let (trace, rect, theme) = (scene.trace, scene.rect, scene.theme);
    let (all, mut rect) = (pass.lanes.len().max(1), rect);
    let is_crowded = all as f32 * NARROWEST_COLUMN > rect.width();
    let mut workers = 0..all;
    if is_crowded {
        rect.min.y += STRIP_HEIGHT;
        rect.max.x -= RESULT_WIDTH;
        let count = ((rect.width() / CROWDED_COLUMN) as usize).clamp(1, all);
        let first = scene.state.viewer.worker.unwrap_or_else(|| latest_joined(scene)) / count * count;
        workers = first.min(all - count)..first.min(all - count) + count;
    }
    let pitch = (rect.width() / workers.len() as f32).min(WIDEST_COLUMN);
    let drop = ((rect.height() - 18.0 - QUEUE_HEIGHT - BOX_HEIGHT - 38.0) / 2.0).max(10.0);
    let left = rect.center().x - pitch * workers.len() as f32 / 2.0;
    let columns = Columns { workers: workers.clone(), left, pitch, top: rect.top() + 18.0, drop };
    draw_chain(scene, &columns);

    let shown = || pass.lanes.iter().enumerate().take(workers.end).skip(workers.start);
    for (worker, lane) in shown() {
        let (queue, colour) = (columns.queue(worker), lane_colour(trace, worker));
        let owned = lane.owned.clone().filter(|_| lane.role.leads());
        let name = trace.lane_name(worker);
        let titles = match lane.role {
            Role::Member { rank: 0, .. } => {
                [format!("{LEADS} {name} leads"), format!("{LEADS}{name}"), LEADS.to_owned()]
            }
            _ if owned.is_some() => [format!("{name} queue"), name.clone(), worker.to_string()],
            _ => [name.clone(), name.clone(), String::new()],
        };
        let room = Rect::from_x_y_ranges(
            queue.left()..=queue.left() + pitch - 3.0,
            queue.top() - 18.0..=queue.top() - 2.0,
        );
        titles
            .into_iter()
            .any(|title| scene.text_within(room, Align2::LEFT_CENTER, title, theme::small(), theme.muted));
        if owned.is_some() {
            scene.explain(queue, || format!("The queue of {name}. What is still in it has its colour."));
        }
        // A member's share of each row goes to its leader.
        if !lane.role.leads() && worker > workers.start {
            let [before, own] = [worker - 1, worker].map(|worker| columns.accumulator(worker));
            scene.painter.hline(before.right()..=own.left(), own.center().y, (3.0, colour));
        }
        if let Some(owned) = owned {
            let units = owned.end - owned.start;
            let cells = units.div_ceil(pass.chunk).min((queue.width() / 5.0) as u64);
            for place in 0..cells {
                let x = |place: u64| queue.left() + queue.width() * place as f32 / cells as f32;
                let unit = owned.start + ((place as f64 + 0.5) / cells as f64 * units as f64) as u64;
                let fill =
                    if scene.hides_run || is_queued(pass, unit, scene.cursor) { colour } else { theme.well };
                scene.painter.rect_filled(cell(x(place), x(place + 1), queue.y_range()), 2, fill);
            }
        }
        let (held, outline) =
            (worker_at(lane, scene.cursor).accumulated, if lane.role.leads() { 1.0 } else { 0.45 });
        scene.value_box(columns.accumulator(worker), &held, theme.faded(colour, outline));
        scene.explain(columns.accumulator(worker), || match held.is_hidden() {
            true => format!("The accumulator of {name} holds nothing yet."),
            false => format!("The accumulator of {name} holds {}.", held.rounded(9)),
        });
        if let Some(position) = lane.ended_by(scene.cursor).checked_sub(1).filter(|_| lane.role.leads()) {
            scene.offer(Subject::Accumulator(Place { lane: worker, position }), columns.accumulator(worker));
        }
    }
    for (worker, lane) in shown().filter(|(_, lane)| lane.role.leads()) {
        let Some((span, through)) = worker_at(lane, scene.cursor).current else { continue };
        let owner = span.stolen_from.unwrap_or(worker);
        let (queue, target) = (columns.queue(owner), columns.accumulator(worker).center_top());
        let place = pass.lanes[owner]
            .owned
            .as_ref()
            .map_or(0.5, |owned| crate::replay::progress(owned, span.units.start));
        let from = pos2(queue.left() + queue.width() * place + 6.0, queue.center().y);
        let waiting = target - vec2(0.0, drop / 2.0);
        let at = from.lerp(waiting, eframe::emath::easing::cubic_out((through / TRAVEL).min(1.0)));
        // It sinks into the accumulator as it ends.
        let at = at.lerp(target, ((through - 0.85) / 0.15).max(0.0));
        scene.work(
            Rect::from_center_size(at, vec2(12.0, 12.0)),
            lane_colour(trace, worker),
            f32::INFINITY,
            span.stolen_from.is_some(),
        );
    }
    if is_crowded {
        let last = columns.join(workers.end - 1);
        let rest = [last + vec2(10.0, 0.0), pos2(rect.right() + 10.0, last.y)];
        scene.painter.extend(Shape::dashed_line(&rest, (1.5, theme.line), 4.0, 3.0));
        joins::draw_result_in(
            scene,
            Rect::from_min_size(rest[1] - vec2(0.0, BOX_HEIGHT / 2.0), vec2(RESULT_WIDTH - 10.0, BOX_HEIGHT)),
        );
        draw_strip(scene, pass, &columns);
    }
}

/// The last worker whose accumulator has been joined.
fn latest_joined(scene: &Scene) -> usize {
    let latest = scene.trace.joins.iter().rfind(|join| join.time <= scene.cursor);
    if let Some(Operands::Lane(lane)) = latest.map(|join| &join.operands) { *lane } else { 0 }
}

/// Every worker, filled as far as it has got. A click gives it and its neighbours the columns.
fn draw_strip(scene: &mut Scene, pass: &Pass, columns: &Columns) {
    let (rect, all) = (scene.rect, pass.lanes.len());
    let (band, x) = (Rangef::new(rect.top(), rect.top() + 16.0), |worker: usize| {
        rect.left() + rect.width() * worker as f32 / all as f32
    });
    let step = (2.0 * all as f32 / rect.width()).ceil() as usize;
    for (worker, lane) in pass.lanes.iter().enumerate().step_by(step.max(1)) {
        let (area, colour) =
            (cell(x(worker), x(all.min(worker + step)), band), lane_colour(scene.trace, worker));
        let done = lane.ended_by(scene.cursor) as f32 / lane.len().max(1) as f32;
        scene.painter.rect_filled(area, 0, scene.theme.faded(colour, FUTURE));
        scene.painter.rect_filled(area.with_min_y(band.max - done * band.span()), 0, colour);
        let area = area.with_max_x(x(worker + step));
        let name = || scene.trace.lane_name(worker);
        scene.explain(area, || {
            format!(
                "{}, one of {all} workers, has done {:.0}% of its work. Click to open it below.",
                name(),
                100.0 * done
            )
        });
        if scene.is_pointed_at(area) && scene.response.clicked() {
            scene.actions.push(Action::Look(Look::Worker(worker)));
        }
    }
    let opened = Rect::from_x_y_ranges(x(columns.workers.start)..=x(columns.workers.end), band);
    let below = band.max + 10.0;
    let right = columns.left + columns.pitch * columns.workers.len() as f32;
    let corners =
        vec![opened.left_bottom(), opened.right_bottom(), pos2(right, below), pos2(columns.left, below)];
    scene.painter.add(Shape::convex_polygon(
        corners,
        scene.theme.faded(scene.theme.accent, 0.15),
        Stroke::NONE,
    ));
    scene.outline(opened, scene.theme.text);
}

/// The joins in worker order, each lit once it has happened, with the value that it made.
fn draw_chain(scene: &mut Scene, columns: &Columns) {
    let (theme, painter) = (scene.theme, scene.painter.clone());
    let joins = scene.trace.joins.iter().enumerate().filter_map(|(number, join)| match join.operands {
        Operands::Lane(lane) if columns.workers.contains(&lane) => Some((lane, (number, join))),
        _ => None,
    });
    let lit: Vec<_> =
        joins.clone().map(|(lane, (_, join))| scene.eased(lane, join.time <= scene.cursor)).collect();
    for ((lane, _), &lit) in joins.clone().zip(&lit) {
        let (at, stroke) = (columns.join(lane), (1.5, theme.line.lerp_to_gamma(theme.accent, lit)));
        painter.line_segment([columns.accumulator(lane).center_bottom(), at], stroke);
        painter.line_segment([columns.join(lane.saturating_sub(1)), at], stroke);
    }
    for ((lane, (number, join)), lit) in joins.zip(lit) {
        let at = columns.join(lane);
        if lane > 0 {
            joins::draw_node(scene, at, 10.0, lit);
        }
        let below = Rect::from_center_size(at + vec2(0.0, 22.0), vec2(columns.pitch, 16.0));
        joins::offer(
            scene,
            number,
            Rect::from_center_size(at + vec2(0.0, 9.0), vec2(0.8 * columns.pitch, 42.0)),
        );
        if join.time <= scene.cursor && !join.value.is_hidden() {
            scene.value_within(below, &join.value, theme.text.gamma_multiply(lit));
        } else if lane + 1 == scene.trace.joins.len() {
            scene.label(below.center(), Align2::CENTER_CENTER, "result");
        }
    }
}
