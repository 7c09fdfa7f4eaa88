//! Queues draining into accumulators, which are then joined.

use eframe::egui::{Align2, Pos2, Rangef, Rect, pos2, vec2};

use super::definition::{Definition, STRIP, no_controls};
use super::paint::{cell, lane_colour};
use super::scene::{Scene, Shown};
use super::{joins, workgroups};
use crate::replay::{Subject, is_queued, worker_at};
use crate::text::counted;
use crate::trace::{Operands, Pass, Place, Trace};

pub const VIEW: Definition =
    Definition { title: "Data flow", picture_size: STRIP, moves: true, remark, controls: no_controls, draw };

const NARROWEST_COLUMN: f32 = 34.0;
/// Of too many workers, only a few are shown, wide enough for their values.
const CROWDED_COLUMN: f32 = 80.0;
const WIDEST_COLUMN: f32 = 190.0;
const QUEUE_HEIGHT: f32 = 14.0;
const BOX_HEIGHT: f32 = 28.0;
/// The share of a span for which its chunk is seen moving to its worker.
const TRAVEL: f32 = 0.3;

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

fn draw(scene: &mut Scene) {
    let Some(pass) = scene.trace.joined_pass() else { return };
    match () {
        () if scene.trace.is_on_gpu() => workgroups::draw(scene),
        () if is_ordered(scene.trace) => joins::draw_tree(scene, pass),
        () => draw_workers(scene, pass),
    }
}

struct Columns {
    left: f32,
    pitch: f32,
    top: f32,
    /// The drop from a queue to its accumulator, and from that to its join.
    drop: f32,
}

impl Columns {
    fn across(&self, worker: usize) -> Rangef {
        let left = self.left + worker as f32 * self.pitch;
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
    let mut shown = pass.lanes.len().max(1);
    let (mut rect, is_crowded) = (rect, shown as f32 * NARROWEST_COLUMN > rect.width());
    if is_crowded {
        rect.max.x -= joins::RESULT_SIZE.x;
        shown = ((rect.width() / CROWDED_COLUMN) as usize).max(1);
    }
    let pitch = (rect.width() / shown as f32).min(WIDEST_COLUMN);
    let drop = ((rect.height() - 18.0 - QUEUE_HEIGHT - BOX_HEIGHT - 38.0) / 2.0).max(10.0);
    let columns =
        Columns { left: rect.center().x - pitch * shown as f32 / 2.0, pitch, top: rect.top() + 18.0, drop };
    draw_chain(scene, &columns, shown);

    for (worker, lane) in pass.lanes.iter().enumerate().take(shown) {
        let (queue, colour) = (columns.queue(worker), lane_colour(trace, worker));
        let owned = lane.owned.clone().filter(|_| lane.role.leads());
        let name = trace.lane_name(worker);
        let title = if owned.is_some() && pitch > 84.0 { format!("{name} queue") } else { name };
        scene.label(queue.left_top() - vec2(0.0, 3.0), Align2::LEFT_BOTTOM, title);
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
        scene.value_box(columns.accumulator(worker), &worker_at(lane, scene.cursor).accumulated, colour);
        if let Some(position) = lane.ended_by(scene.cursor).checked_sub(1).filter(|_| lane.role.leads()) {
            scene.offer(Subject::Accumulator(Place { lane: worker, position }), columns.accumulator(worker));
        }
    }
    for (worker, lane) in pass.lanes.iter().enumerate().take(shown).filter(|(_, lane)| lane.role.leads()) {
        let Some((span, through)) = worker_at(lane, scene.cursor).current else { continue };
        let owner = span.stolen_from.unwrap_or(worker).min(shown - 1);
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
        let middle = rect.right() + joins::RESULT_SIZE.x / 2.0;
        let others = format!("and {}", counted((pass.lanes.len() - shown) as u64, "more worker"));
        scene.label(pos2(middle, columns.accumulator(0).center().y), Align2::CENTER_CENTER, others);
        let last = columns.join(shown - 1);
        scene.painter.hline(last.x + 10.0..=rect.right(), last.y, (1.5, theme.line));
        joins::draw_result(scene, pos2(middle, last.y - joins::RESULT_SIZE.y / 2.0));
    }
}

/// The joins in worker order, each lit once it has happened, with the value that it made.
fn draw_chain(scene: &mut Scene, columns: &Columns, shown: usize) {
    let (theme, painter) = (scene.theme, scene.painter.clone());
    let joins = scene.trace.joins.iter().filter_map(|join| match join.operands {
        Operands::Lane(lane) if lane < shown => Some((lane, join)),
        _ => None,
    });
    let lit: Vec<_> =
        joins.clone().map(|(lane, join)| scene.eased(lane, join.time <= scene.cursor)).collect();
    for ((lane, _), &lit) in joins.clone().zip(&lit) {
        let (at, stroke) = (columns.join(lane), (1.5, theme.line.lerp_to_gamma(theme.accent, lit)));
        painter.line_segment([columns.accumulator(lane).center_bottom(), at], stroke);
        painter.line_segment([columns.join(lane.saturating_sub(1)), at], stroke);
    }
    for (number, ((lane, join), lit)) in joins.zip(lit).enumerate() {
        let at = columns.join(lane);
        if lane > 0 {
            joins::draw_node(scene, at, 10.0, lit);
        }
        let below = Rect::from_center_size(at + vec2(0.0, 22.0), vec2(columns.pitch, 16.0));
        scene.offer(
            Subject::Join(number),
            Rect::from_center_size(at + vec2(0.0, 9.0), vec2(0.8 * columns.pitch, 42.0)),
        );
        if join.time <= scene.cursor && !join.value.is_hidden() {
            scene.value_within(below, &join.value, theme.text.gamma_multiply(lit));
        } else if lane + 1 == scene.trace.joins.len() {
            scene.label(below.center(), Align2::CENTER_CENTER, "result");
        }
    }
}
