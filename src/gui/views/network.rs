//! A network's wires and values, alone or beside another's.

use std::ops::Range;

use eframe::egui::{self, Align2, Color32, Pos2, Rect, Stroke, StrokeKind, Ui, UiBuilder, pos2, vec2};
use eframe::epaint::CubicBezierShape;

use super::definition::{Definition, PAGE, slice_slider};
use super::scene::{Scene, Shown};
use crate::app::{Action, ExploreAction, State};
use crate::data::Source;
use crate::gui::fields::edited_text;
use crate::gui::theme::{self, GAP, INK};
use crate::named::Named;
use crate::op::Value;
use crate::replay::{Subject, progress};
use crate::run::Report;
use crate::spec::{Algorithm, RunSpec};
use crate::text::{counted, duration};
use crate::trace::{Network, Trace};

pub const VIEW: Definition =
    Definition { title: "Network", picture_size: PAGE, moves: true, remark, controls, draw };

const NARROWEST_LANE: f32 = 7.0;
const WIDEST_LANE: f32 = 130.0;
/// In narrower lanes a value is a dot.
const READABLE_LANE: f32 = 19.0;
const TALLEST_ROW: f32 = 140.0;
const BOX_HEIGHT: f32 = 26.0;
const CAPTION_HEIGHT: f32 = 24.0;
const NUMBERS_HEIGHT: f32 = 15.0;
const STEP_GUTTER: f32 = 22.0;

fn remark(Shown { state, report, .. }: Shown) -> String {
    let place =
        if report.timing.adapter.is_some() { "read back from one workgroup" } else { report.timing.source() };
    format!("{place}{}", if state.is_picture { "" } else { " · click a value to light its inputs" })
}

fn controls(ui: &mut Ui, shown: Shown, actions: &mut Vec<Action>) {
    beside_picker(ui, shown.state, actions);
    let last = hidden_lanes(shown.trace, shown.state, ui.max_rect().width());
    actions.extend(slice_slider(ui, shown, "first lane", last));
}

fn beside_picker(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (own, mut chosen) = (state.spec().algorithm, state.explore.beside);
    if state.explore.own_code || state.presenting || state.is_picture {
        return;
    }
    let label = ui.label(crate::gui::widgets::muted(ui, "beside"));
    let name = |network: Option<Algorithm>| {
        network.filter(|network| *network != own).map_or("nothing", Algorithm::title)
    };
    let list = egui::ComboBox::from_id_salt("beside").selected_text(name(chosen)).show_ui(ui, |ui| {
        let others = Algorithm::ALL
            .iter()
            .filter(|other| other.is_network() && other.is_scan() == own.is_scan() && **other != own);
        for network in [None].into_iter().chain(others.copied().map(Some)) {
            ui.selectable_value(&mut chosen, network, name(network));
        }
    });
    list.response.labelled_by(label.id);
    actions
        .extend((chosen != state.explore.beside).then_some(Action::Explore(ExploreAction::Beside(chosen))));
}

/// How many lanes there is no room for.
fn hidden_lanes(trace: &Trace, state: &State, width: f32) -> u64 {
    let each = if state.explore.beside_report.is_some() { width / 2.0 - GAP } else { width };
    let lanes = trace.network.as_ref().map_or(0, |network| network.circuit.lanes);
    u64::from(lanes).saturating_sub(((each - STEP_GUTTER) / NARROWEST_LANE) as u64)
}

fn draw(scene: &mut Scene) {
    let Some(network) = &scene.trace.network else { return };
    let hidden = hidden_lanes(scene.trace, scene.state, scene.rect.width());
    let first = scene.state.viewer.slice.min(hidden);
    let lanes = |network: &Network| {
        first as u32..(u64::from(network.circuit.lanes).saturating_sub(hidden) + first) as u32
    };
    let beside = scene
        .state
        .explore
        .beside_report
        .as_deref()
        .and_then(|report| Some((report, report.trace.as_ref()?.network.as_ref()?)));
    let Some((report, other)) = beside else {
        return Drawing::new(network, scene.rect, lanes(network), 0, scene.cursor).show(scene, scene.report);
    };
    let (left, right) = scene.rect.split_left_right_at_fraction(0.5);
    let rows = if hidden > 0 { 0 } else { network.times.len().max(other.times.len()) };
    Drawing::new(network, left.with_max_x(left.right() - GAP), lanes(network), rows, scene.cursor)
        .show(scene, scene.report);
    scene.is_linked = false;
    Drawing::new(other, right.with_min_x(right.left() + GAP), lanes(other), rows, scene.cursor)
        .show(scene, report);
}

fn width_of(value: &Value) -> f32 {
    7.6 * value.rounded(6).chars().count() as f32 + 9.0
}

struct Drawing<'a> {
    network: &'a Network,
    area: Rect,
    lanes: Range<u32>,
    /// The steps with any gate in those lanes.
    steps: Vec<usize>,
    lane_pitch: f32,
    row_pitch: f32,
    /// How many steps have been done, with a fraction for the one under way.
    at: f32,
}

impl<'a> Drawing<'a> {
    /// Rows are spaced as if there were at least `rows`, so that two networks compare by their depth.
    fn new(network: &'a Network, area: Rect, lanes: Range<u32>, rows: usize, cursor: u64) -> Self {
        let ended = network.steps_by(cursor);
        let at = ended as f32 + network.times.get(ended).map_or(0.0, |time| progress(time, cursor));
        let mut steps: Vec<_> = network
            .nodes
            .iter()
            .filter(|node| node.step > 0 && lanes.contains(&node.cell))
            .map(|node| node.step)
            .collect();
        steps.dedup();
        let lane_pitch = ((area.width() - STEP_GUTTER) / lanes.len().max(1) as f32).min(WIDEST_LANE);
        let room = area.height() - CAPTION_HEIGHT - NUMBERS_HEIGHT - 2.0 * BOX_HEIGHT;
        let row_pitch = (room / (steps.len().max(rows) as f32 + 0.7)).clamp(0.1, TALLEST_ROW);
        Self { network, area, lanes, steps, lane_pitch, row_pitch, at }
    }

    fn x(&self, lane: u32) -> f32 {
        let left = self.area.center().x + (STEP_GUTTER - self.lane_pitch * self.lanes.len() as f32) / 2.0;
        left + (lane as f32 - self.lanes.start as f32 + 0.5) * self.lane_pitch
    }

    /// The row of the last step shown up to `step`. The inputs' lower edge is at step 0.
    fn y(&self, step: usize) -> f32 {
        self.area.top()
            + CAPTION_HEIGHT
            + NUMBERS_HEIGHT
            + BOX_HEIGHT
            + self.steps.partition_point(|own| *own <= step) as f32 * self.row_pitch
    }

    fn outputs_top(&self) -> f32 {
        self.y(usize::MAX) + 0.7 * self.row_pitch
    }

    fn node_height(&self) -> f32 {
        (0.66 * self.row_pitch).min(0.8 * self.lane_pitch).clamp(3.0, 30.0)
    }

    fn end_box(&self, lane: u32, top: f32) -> Rect {
        let width = if self.lane_pitch < READABLE_LANE {
            self.lane_pitch - 1.0
        } else {
            (self.lane_pitch - 4.0).min(0.9 * self.lane_pitch)
        };
        Rect::from_center_size(pos2(self.x(lane), top + BOX_HEIGHT / 2.0), vec2(width, BOX_HEIGHT))
    }

    fn widened(&self, area: Rect, value: &Value) -> Rect {
        let width = width_of(value).max(area.width()).min(self.area.width());
        let left = (area.center().x - width / 2.0).min(self.area.right() - width).max(self.area.left());
        Rect::from_x_y_ranges(left..=left + width, area.y_range())
    }

    fn is_lit(&self, scene: &Scene, node: usize) -> bool {
        scene.is_linked
            && scene
                .state
                .viewer
                .followed
                .as_ref()
                .is_some_and(|(_, origins)| origins.ancestry.get(node) == Some(&true))
    }

    fn show(&self, scene: &mut Scene, report: &Report) {
        let (circuit, whole) = (&self.network.circuit, scene.painter.clone());
        let name = report.spec.as_ref().map_or("Network", |spec| spec.algorithm.title());
        let title = scene.painter.text(
            self.area.left_top(),
            Align2::LEFT_TOP,
            name,
            theme::bold(13.0),
            scene.theme.text,
        );
        if !scene.hides_run {
            let time = match scene.state.explore.beside_report {
                Some(_) => format!(" · {}", duration(report.timing.median_ns())),
                None => String::new(),
            };
            let counts = format!(
                "{} in {}{time}",
                counted(circuit.operations(), "operation"),
                counted(circuit.steps.len() as u64, "step")
            );
            scene.label(title.right_center() + vec2(GAP, 0.0), Align2::LEFT_CENTER, counts);
        }
        scene.painter = whole.with_clip_rect(self.area.expand(3.0));
        let numbered_every = ((24.0 / self.lane_pitch).ceil() as u32).next_power_of_two()
            * if self.lanes.end > 100 { 2 } else { 1 };
        for lane in self.lanes.clone() {
            scene.painter.vline(self.x(lane), self.y(0)..=self.outputs_top(), (1.0, scene.theme.well));
            if lane % numbered_every == 0 {
                scene.tick_label(
                    pos2(self.x(lane), self.y(0) - BOX_HEIGHT - 2.0),
                    Align2::CENTER_BOTTOM,
                    lane,
                );
            }
        }
        self.draw_inputs(scene, report);
        if scene.hides_run {
            let middle = pos2(self.area.center().x, (self.y(0) + self.outputs_top()) / 2.0);
            scene.painter.text(middle, Align2::CENTER_CENTER, "?", theme::bold(40.0), scene.theme.muted);
        } else {
            for &step in self.steps.iter().step_by((14.0 / self.row_pitch).ceil() as usize) {
                scene.tick_label(
                    pos2(self.x(self.lanes.start) - self.lane_pitch / 2.0 - 6.0, self.y(step)),
                    Align2::RIGHT_CENTER,
                    step,
                );
            }
            let gates = || {
                (circuit.cells()..self.network.nodes.len())
                    .filter(|node| self.lanes.contains(&self.network.nodes[*node].cell))
            };
            let travellers: Vec<_> = gates().flat_map(|node| self.draw_wires(scene, node)).collect();
            self.draw_outputs(scene);
            gates().for_each(|node| self.draw_node(scene, report, node));
            for (at, node) in travellers {
                self.pill(scene, at, &self.network.value(node), (scene.theme.active, INK), 0.8);
            }
        }
        scene.painter = whole;
    }

    fn wire(&self, from: Pos2, to: Pos2, stroke: Stroke) -> CubicBezierShape {
        let bend = vec2(0.0, (0.6 * (to.y - from.y)).max(0.5 * self.row_pitch));
        let points = if from.y < to.y {
            [from, from + bend, to - bend / 2.0, to]
        } else {
            [from, from - bend, to - bend, to]
        };
        CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke)
    }

    /// Returns the operands that are on their way, and where they have got to.
    fn draw_wires(&self, scene: &Scene, number: usize) -> Vec<(Pos2, usize)> {
        let (node, theme) = (self.network.nodes[number], scene.theme);
        let (to, through) = (pos2(self.x(node.cell), self.y(node.step)), self.at - (node.step - 1) as f32);
        let mut travellers = Vec::new();
        for operand in node.earlier.into_iter().chain(node.later) {
            let source = self.network.nodes[operand];
            let stroke = match () {
                () if source.step == node.step => Stroke::new(1.8, theme.bad),
                () if self.is_lit(scene, number) => Stroke::new(2.0, theme.accent),
                () => {
                    Stroke::new(1.2, if through > 0.0 { theme.faded(theme.muted, 0.75) } else { theme.line })
                }
            };
            if operand == self.network.circuit.identity() {
                if node.later.is_none() && self.lane_pitch >= READABLE_LANE {
                    scene.label(
                        to - vec2(self.node_height() / 2.0 + 6.0, 0.0),
                        Align2::RIGHT_CENTER,
                        "identity",
                    );
                }
                continue;
            }
            let from = pos2(self.x(source.cell), self.y(source.step.max(node.step - 1)));
            // A value waits in its lane until it is read.
            scene.painter.vline(from.x, self.y(source.step)..=from.y, stroke);
            let wire = self.wire(from, to, stroke);
            if through > 0.0 && through < 1.0 && self.lane_pitch >= READABLE_LANE {
                travellers.push((wire.sample(eframe::emath::easing::cubic_in_out(through)), operand));
            }
            if self.lane_pitch < READABLE_LANE || source.cell == node.cell {
                scene.painter.line_segment([from, to], stroke);
            } else {
                scene.painter.add(wire);
            }
        }
        travellers
    }

    /// A circle that widens for a long value.
    fn pill(
        &self,
        scene: &Scene,
        at: Pos2,
        value: &Value,
        (fill, ink): (Color32, Color32),
        scale: f32,
    ) -> Rect {
        let (height, is_readable) =
            (self.node_height(), self.lane_pitch >= READABLE_LANE && self.node_height() >= 11.0);
        let height = if is_readable { (height * scale).max(13.0) } else { height };
        let wanted = if is_readable { width_of(value) } else { 0.0 };
        let area = Rect::from_center_size(at, vec2(wanted.min(self.lane_pitch - 1.0).max(height), height));
        scene.painter.rect_filled(area, height / 2.0, fill);
        if is_readable {
            scene.value_within(area, value, ink);
        }
        area
    }

    fn draw_node(&self, scene: &mut Scene, report: &Report, number: usize) {
        let (node, theme) = (self.network.nodes[number], scene.theme);
        let at = pos2(self.x(node.cell), self.y(node.step));
        if self.at < node.step as f32 {
            scene.painter.circle(at, (self.node_height() / 4.0).max(1.0), theme.card, (1.0, theme.line));
            return;
        }
        let colours = match () {
            () if report.verdict.wrong_node == Some(number) => (theme.bad, theme.card),
            () if self.is_lit(scene, number) => (theme.accent, theme.card),
            () if node.later.is_none() => (theme.well, theme.muted),
            () if self.lane_pitch < READABLE_LANE => (theme.muted, theme.text),
            () => (theme.line, theme.text),
        };
        let area = self.pill(scene, at, &self.network.value(number), colours, 1.0);
        if scene.offer_quietly(Subject::Node(number), area) {
            scene.painter.rect_stroke(area, area.height() / 2.0, (1.5, theme.text), StrokeKind::Outside);
        }
    }

    fn draw_inputs(&self, scene: &mut Scene, report: &Report) {
        let (theme, length) = (scene.theme, self.network.circuit.length);
        let can_edit = !scene.state.is_picture
            && std::ptr::eq(report, scene.report)
            && self.lane_pitch >= READABLE_LANE
            && !scene.state.explore.own_code;
        for lane in self.lanes.clone() {
            let (area, value) =
                (self.end_box(lane, self.y(0) - BOX_HEIGHT), self.network.value(lane as usize));
            let fill =
                if self.is_lit(scene, lane as usize) { theme.faded(theme.accent, 0.3) } else { theme.well };
            scene.painter.rect_filled(area, if area.width() > 12.0 { 4 } else { 0 }, fill);
            let typed = (can_edit && lane < length).then(|| self.edit_input(scene, lane, area, &value));
            if !typed.unwrap_or(false) {
                scene.value_within(area, &value, if lane < length { theme.text } else { theme.muted });
            }
        }
    }

    /// Returns whether the input is being typed in. Until then its field shows nothing of its own.
    fn edit_input(&self, scene: &mut Scene, lane: u32, area: Rect, value: &Value) -> bool {
        let id = egui::Id::unique(("input", lane));
        let has_focus = scene.ui.memory(|memory| memory.has_focus(id));
        let area =
            if has_focus { area.expand2(vec2((30.0 - area.width() / 2.0).max(0.0), 0.0)) } else { area };
        let mut ui = scene.ui.new_child(UiBuilder::new().max_rect(area).id_salt(lane));
        if !has_focus {
            ui.set_opacity(0.0);
        }
        let (response, typed) = edited_text(&mut ui, id, value.as_item(), |edit| {
            edit.font(theme::figure()).align(Align2::CENTER_TOP).margin(vec2(0.0, 5.0))
        });
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, format!("Input {lane}")));
        if let Some(typed) = typed {
            let item = |own: u32| {
                if own == lane { typed.trim().to_owned() } else { self.network.value(own as usize).as_item() }
            };
            let data = Source::Values(Vec::from_iter((0..self.network.circuit.length).map(item)).join(", "));
            scene.actions.push(Action::edit(RunSpec { data, ..scene.state.spec().clone() }));
        }
        has_focus
    }

    fn draw_outputs(&self, scene: &mut Scene) {
        let (circuit, theme) = (&self.network.circuit, scene.theme);
        let total = [(self.network.nodes[circuit.total].cell, circuit.total)];
        let outputs = (0..)
            .zip(circuit.outputs.iter().copied())
            .chain(total.into_iter().filter(|_| circuit.outputs.is_empty()));
        let is_done = self.at >= circuit.steps.len() as f32;
        for (lane, number) in outputs.filter(|(lane, _)| self.lanes.contains(lane)) {
            let (node, area) = (self.network.nodes[number], self.end_box(lane, self.outputs_top()));
            // A reduction's one output has its row to itself.
            let area = match circuit.outputs.is_empty() {
                true => self.widened(area, &self.network.value(number)),
                false => area,
            };
            let is_followed = is_done && scene.offer_quietly(Subject::Node(number), area);
            if number != circuit.identity() {
                let stroke = if is_followed {
                    Stroke::new(2.0, theme.accent)
                } else {
                    Stroke::new(1.2, if is_done { theme.faded(theme.muted, 0.75) } else { theme.line })
                };
                let from = pos2(self.x(node.cell), self.y(usize::MAX));
                scene.painter.vline(from.x, self.y(node.step)..=from.y, stroke);
                scene.painter.add(self.wire(from, pos2(self.x(lane), area.top()), stroke));
            }
            let (fill, ink) = if is_followed { (theme.accent, theme.card) } else { (theme.well, theme.text) };
            scene.painter.rect_filled(area, if area.width() > 12.0 { 4 } else { 0 }, fill);
            if is_done {
                scene.value_within(area, &self.network.value(number), ink);
            }
        }
    }
}
