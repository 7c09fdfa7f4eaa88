//! A network's wires and values, alone or beside another's.

use eframe::egui::{self, Align2, Color32, Pos2, Rect, Shape, Stroke, StrokeKind, UiBuilder, pos2, vec2};
use eframe::epaint::CubicBezierShape;

use super::definition::{Definition, PAGE};
use super::network_controls::{controls, hidden_lanes};
use super::network_grid::{BOX_HEIGHT, Grid, READABLE_LANE, STEP_GUTTER, width_of};
use super::scene::{Scene, Shown};
use crate::app::Action;
use crate::data::Source;
use crate::gui::fields::edited_text;
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, GAP, INK, Theme};
use crate::op::Value;
use crate::replay::Subject;
use crate::run::Report;
use crate::spec::RunSpec;
use crate::text::{counted, duration};
use crate::trace::Network;

pub const VIEW: Definition =
    Definition { title: "Network", picture_size: PAGE, moves: true, remark, controls, draw, legend };

fn remark(Shown { state, report, .. }: Shown) -> String {
    let place =
        if report.timing.adapter.is_some() { "read back from one workgroup" } else { report.timing.source() };
    format!("{place}{}", if state.is_picture { "" } else { " · click a value to light its inputs" })
}

fn legend(Shown { report, trace, .. }: Shown, theme: &Theme) -> Vec<Key> {
    let circuit = trace.network.as_ref().map(|network| &network.circuit);
    let copies = circuit.is_some_and(|circuit| circuit.gates().any(|gate| gate.later.is_none()));
    let keys = [
        Some(key(
            Swatch::Dot(theme.line),
            "join",
            "It holds the join of the two values whose wires lead to it.",
        )),
        Some(key(
            Swatch::Line(wire_colour(theme, true)),
            "operand",
            "A value on its way to a join. Faint wires are still to come.",
        )),
        copies.then(|| {
            key(Swatch::Dashes(wire_colour(theme, true)), "copy", "A prefix that is handed down unchanged.")
        }),
        Some(key(Swatch::Dot(theme.active), "moving", "A value that the present step is reading.")),
        Some(key(Swatch::Line(theme.accent), "followed", "All that went into the value that you clicked.")),
        report.verdict.wrong_at.map(|_| {
            key(Swatch::Dot(theme.bad), "went wrong", "The first wrong value. A red wire was read in a race.")
        }),
    ];
    keys.into_iter().flatten().collect()
}

fn wire_colour(theme: &Theme, has_carried: bool) -> Color32 {
    theme.faded(theme.text, if has_carried { 0.8 } else { 0.35 })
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
        return Grid::new(network, scene.rect, lanes(network), 0, scene.cursor).show(scene, scene.report);
    };
    let (left, right) = scene.rect.split_left_right_at_fraction(0.5);
    let rows = if hidden > 0 { 0 } else { network.times.len().max(other.times.len()) };
    Grid::new(network, left.with_max_x(left.right() - GAP), lanes(network), rows, scene.cursor)
        .show(scene, scene.report);
    scene.is_linked = false;
    Grid::new(other, right.with_min_x(right.left() + GAP), lanes(other), rows, scene.cursor)
        .show(scene, report);
}

impl Grid<'_> {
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
            let room = Rect::from_x_y_ranges(title.right() + GAP..=self.area.right(), title.y_range());
            scene.text_within(room, Align2::LEFT_CENTER, counts, theme::small(), scene.theme.muted);
            self.draw_stages(scene, report);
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
        let gutter = self.x(self.lanes.start) - self.lane_pitch / 2.0 - 6.0;
        scene.label(pos2(gutter, self.y(0) - BOX_HEIGHT - 2.0), Align2::RIGHT_BOTTOM, "lane");
        scene.label(pos2(gutter, self.y(0) - BOX_HEIGHT / 2.0), Align2::RIGHT_CENTER, "step");
        scene.label(pos2(gutter, self.outputs_top() + BOX_HEIGHT / 2.0), Align2::RIGHT_CENTER, "out");
        self.draw_inputs(scene, report);
        if scene.hides_run {
            let middle = pos2(self.area.center().x, (self.y(0) + self.outputs_top()) / 2.0);
            scene.painter.text(middle, Align2::CENTER_CENTER, "?", theme::bold(40.0), scene.theme.muted);
        } else {
            for &step in self.steps.iter().step_by((14.0 / self.row_pitch).ceil() as usize) {
                scene.tick_label(pos2(gutter, self.y(step)), Align2::RIGHT_CENTER, step);
            }
            let gates = || {
                (circuit.cells()..self.network.nodes.len())
                    .filter(|node| self.lanes.contains(&self.network.nodes[*node].cell))
            };
            let travellers: Vec<_> = gates().flat_map(|node| self.draw_wires(scene, node)).collect();
            self.draw_outputs(scene);
            gates().for_each(|node| self.draw_node(scene, report, node));
            self.draw_cleared_root(scene);
            for (at, node) in travellers {
                self.pill(scene, at, &self.network.value(node), (scene.theme.active, INK), 0.8);
            }
        }
        scene.painter = whole;
    }

    /// A band behind the steps of each stage, with its name.
    fn draw_stages(&self, scene: &Scene, report: &Report) {
        let Some(trace) = &report.trace else { return };
        let (stages, theme) = (report.algorithm().family().stages(trace), scene.theme);
        let edge = |steps: usize| self.y(steps) + if steps == 0 { 2.0 } else { self.row_pitch / 2.0 };
        let across = self.x(self.lanes.start) - self.lane_pitch / 2.0 - STEP_GUTTER
            ..=self.x(self.lanes.end) - self.lane_pitch / 2.0;
        for (stage, colour) in
            stages.iter().zip([theme.total, theme.prefix]).filter(|(it, _)| !it.passes.is_empty())
        {
            let band = Rect::from_x_y_ranges(
                across.clone(),
                edge(stage.passes.start) + 1.0..=edge(stage.passes.end) - 1.0,
            );
            scene.painter.rect_filled(band, 4, theme.faded(colour, 0.13));
            let at = band.left_center() + vec2(10.0, 0.0);
            let write = |text: &str| {
                scene.text_upwards(
                    at,
                    band.height(),
                    text.to_owned(),
                    theme::bold(12.0),
                    theme.as_text(colour),
                )
            };
            let _ = write(stage.name) || write(stage.name.split(['-', ' ']).next().unwrap_or_default());
            scene.explain(band.with_max_x(band.left() + STEP_GUTTER), || {
                format!("Steps {} to {} are the {}.", stage.passes.start + 1, stage.passes.end, stage.name)
            });
        }
    }

    /// The last lane's place in the row between the sweeps.
    fn cleared_root(&self, step: usize) -> Pos2 {
        pos2(self.x(self.network.circuit.lanes.saturating_sub(1)), self.y(step) - self.row_pitch)
    }

    fn draw_cleared_root(&self, scene: &Scene) {
        let circuit = &self.network.circuit;
        let Some(step) = self.cleared.filter(|_| self.lanes.end == circuit.lanes) else { return };
        let (value, theme) = (self.network.value(circuit.identity()), scene.theme);
        let area = self.pill(scene, self.cleared_root(step), &value, (theme.prefix, INK), 1.0);
        scene.explain(area, || "The down-sweep starts from the identity, in place of the total.");
        let room = Rect::from_x_y_ranges(
            area.left() - 0.48 * self.lane_pitch * self.lanes.len() as f32..=area.left() - 6.0,
            area.y_range().expand(4.0),
        );
        scene.text_within(
            room,
            Align2::RIGHT_CENTER,
            "clear the root".to_owned(),
            theme::small(),
            theme.text,
        );
    }

    fn wire_width(&self) -> f32 {
        (0.12 * self.lane_pitch).clamp(1.0, 2.4)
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
                () if source.step == node.step => Stroke::new(self.wire_width(), theme.bad),
                () if self.is_lit(scene, number) => Stroke::new(1.5 * self.wire_width(), theme.accent),
                () => Stroke::new(self.wire_width(), wire_colour(theme, through > 0.0)),
            };
            let from = match operand == self.network.circuit.identity() {
                true => self.cleared_root(node.step),
                false => {
                    let from = pos2(self.x(source.cell), self.y(source.step).max(to.y - self.row_pitch));
                    // A value waits in its lane until it is read.
                    scene.painter.vline(from.x, self.y(source.step)..=from.y, stroke);
                    from
                }
            };
            let wire = self.wire(from, to, stroke);
            if through > 0.0 && through < 1.0 && self.lane_pitch >= READABLE_LANE {
                travellers.push((wire.sample(eframe::emath::easing::cubic_in_out(through)), operand));
            }
            if self.lane_pitch < READABLE_LANE || source.cell == node.cell {
                scene.painter.line_segment([from, to], stroke);
            } else if node.later.is_none() {
                scene.painter.extend(Shape::dashed_line(&wire.flatten(Some(0.3)), stroke, 6.0, 4.0));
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
            scene.painter.circle(
                at,
                (self.node_height() / 4.0).max(1.0),
                theme.card,
                (1.5, wire_colour(theme, false)),
            );
            return;
        }
        let colours = match () {
            () if report.verdict.wrong_node == Some(number) => (theme.bad, theme.card),
            () if self.is_lit(scene, number) => (theme.accent, theme.card),
            () if node.later.is_none() => (theme.well, theme.text),
            () if self.lane_pitch < READABLE_LANE => (theme.muted, theme.text),
            () => (theme.line, theme.text),
        };
        let area = self.pill(scene, at, &self.network.value(number), colours, 1.0);
        scene.explain(area, || {
            let value = |node: usize| self.network.value(node).rounded(7);
            match node.earlier.zip(node.later) {
                Some((earlier, later)) => format!(
                    "Step {}: {} and {} gave {}.",
                    node.step,
                    value(earlier),
                    value(later),
                    value(number)
                ),
                None => format!("Step {}: a copy of {}.", node.step, value(number)),
            }
        });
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
            scene.explain(area, || {
                format!(
                    "{} {lane} is {}.",
                    if lane < length { "Input" } else { "The padding in lane" },
                    value.rounded(9)
                )
            });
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
        response.on_hover_text(format!("Input {lane} is {}. Click to change it.", value.rounded(9)));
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
                    Stroke::new(1.5 * self.wire_width(), theme.accent)
                } else {
                    Stroke::new(self.wire_width(), wire_colour(theme, is_done))
                };
                let from = pos2(self.x(node.cell), self.y(usize::MAX));
                scene.painter.vline(from.x, self.y(node.step)..=from.y, stroke);
                scene.painter.add(self.wire(from, pos2(self.x(lane), area.top()), stroke));
            }
            let (fill, ink) = if is_followed { (theme.accent, theme.card) } else { (theme.well, theme.text) };
            scene.painter.rect_filled(area, if area.width() > 12.0 { 4 } else { 0 }, fill);
            if is_done {
                let name = || {
                    if circuit.outputs.is_empty() {
                        "The result".to_owned()
                    } else {
                        format!("Output {lane}")
                    }
                };
                scene.explain(area, || format!("{} is {}.", name(), self.network.value(number).rounded(9)));
                scene.value_within(area, &self.network.value(number), ink);
            }
        }
    }
}
