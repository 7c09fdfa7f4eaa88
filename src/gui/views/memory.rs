//! One subgroup in one step: its active lanes, the banks or cache lines that they touch, and the turns that takes.

use eframe::egui::{self, Align2, Color32, Rangef, Rect, Ui, UiBuilder, pos2, vec2};

use super::definition::Definition;
use super::paint::{cell, lane_colour};
use super::scene::{Scene, Shown};
use crate::app::{Action, Look};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, Theme};
use crate::gui::widgets::line_within;
use crate::op::Value;
use crate::spec::{Accumulator, Choice, MemoryModel, Setting};
use crate::text::{counted, grouped};
use crate::trace::{Access, Memory, Turns};

pub const VIEW: Definition = Definition {
    title: "Memory",
    picture_size: vec2(1100.0, 420.0),
    moves: false,
    remark,
    controls,
    draw,
    legend,
};

const ROW: f32 = 20.0;
const WIDEST_BOX: f32 = 64.0;
const TALLEST_TURN: f32 = 12.0;
const COUNTS: [u64; 5] = [4, 8, 16, 32, 64];

fn remark(Shown { state, trace, .. }: Shown) -> String {
    let model = state.viewer.memory;
    let of = match trace.access(model).map(|(_, access)| (access.memory, access.line_bytes())) {
        Some((Memory::Host, line)) => format!("{line}-byte lines"),
        Some((Memory::Device, line)) => format!("{} lanes, {line}-byte lines", model.lanes),
        _ => format!("{} lanes, {} banks", model.lanes, model.banks),
    };
    format!("a model: {of} · from the addresses used")
}

fn controls(ui: &mut Ui, Shown { state, trace, .. }: Shown, actions: &mut Vec<Action>) {
    let mut model = state.viewer.memory;
    let Some((number, access)) = trace.access(model).filter(|_| !state.is_picture && !state.hides_run())
    else {
        return;
    };
    if trace.accesses.len() > 1 {
        let list = egui::ComboBox::from_id_salt("step").selected_text(&access.name).show_ui(ui, |ui| {
            for (step, own) in trace.accesses.iter().enumerate() {
                if ui.selectable_label(step == number, &own.name).clicked() {
                    model.step = Some(step as u64);
                }
            }
        });
        list.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Step"));
    }
    let (last, on_gpu) =
        (access.subgroups(model).len().saturating_sub(1) as u64, access.memory != Memory::Host);
    if on_gpu || last > 0 {
        ui.menu_button("Model", |ui| {
            if last > 0 {
                model.subgroup = model.subgroup.min(last);
                ui.add(egui::Slider::new(&mut model.subgroup, 0..=last).text(if on_gpu {
                    "Subgroup"
                } else {
                    "Workers"
                }));
            }
            for (name, count) in
                [("Lanes", &mut model.lanes), ("Banks", &mut model.banks)].into_iter().filter(|_| on_gpu)
            {
                ui.horizontal(|ui| {
                    ui.label(name);
                    COUNTS.into_iter().for_each(|own| _ = ui.selectable_value(count, own, own.to_string()));
                });
            }
        });
    }
    actions.extend((model != state.viewer.memory).then_some(Action::Look(Look::Memory(model))));
}

/// Equal boxes along a row.
#[derive(Clone, Copy)]
struct Row {
    left: f32,
    pitch: f32,
    top: f32,
}

impl Row {
    fn new(across: Rangef, count: usize, widest: f32, top: f32) -> Self {
        Self { left: across.min, pitch: (across.span() / count.max(1) as f32).min(widest), top }
    }

    fn get(self, slot: usize) -> Rect {
        let (left, gap) = (self.left + slot as f32 * self.pitch, (0.08 * self.pitch).min(2.5));
        Rect::from_x_y_ranges(left + gap..=left + self.pitch - gap, self.top..=self.top + ROW)
    }
}

fn draw(scene: &mut Scene) {
    let (rect, model, theme) = (scene.rect, scene.state.viewer.memory, scene.theme);
    let Some((_, access)) = scene.trace.access(model) else {
        scene.label(rect.center(), Align2::CENTER_CENTER, "This launch kept no addresses.");
        return;
    };
    let (turns, is_host) = (access.turns(model), access.memory == Memory::Host);
    let places: Vec<u64> = match access.memory {
        Memory::Workgroup => (0..model.banks).collect(),
        Memory::Registers => (turns.first..).take(turns.lanes.len()).collect(),
        _ if scene.hides_run => Vec::new(),
        _ => turns.queues.keys().copied().collect(),
    };
    let lanes = Row::new(rect.x_range(), turns.lanes.len(), WIDEST_BOX, rect.top() + ROW);
    let widest = if is_host { 4.0 * WIDEST_BOX } else { lanes.pitch.max(0.5 * WIDEST_BOX) };
    let floor = (rect.bottom() - 3.2 * ROW).max(lanes.top + 2.0 * ROW);
    let served = Row::new(rect.x_range(), places.len(), widest, floor);
    let served = Row {
        left: served.left
            + (lanes.pitch * turns.lanes.len() as f32 - served.pitch * places.len() as f32).max(0.0) / 2.0,
        ..served
    };
    let longest = turns.queues.values().copied().max().unwrap_or(1).max(1);
    let turn = (0.55 * (floor - lanes.top - ROW) / longest as f32).min(TALLEST_TURN);
    let queue_at = |place: &u64| turns.queues.get(place).copied().filter(|_| !scene.hides_run).unwrap_or(0);
    let write =
        |y: f32, text: &str, font, colour| line_within(&scene.painter, rect.x_range(), y, text, font, colour);

    let caption = if scene.hides_run { access.name.clone() } else { caption(access, &turns, model) };
    write(rect.top() + 0.4 * ROW, &caption, theme::small(), theme.muted);
    for (lane, address) in turns.lanes.iter().enumerate() {
        let (number, address, area) =
            (turns.first + lane as u64, address.filter(|_| !scene.hides_run), lanes.get(lane));
        let is_worker = is_host && (number as usize) < scene.trace.lane_count();
        let colour = if is_worker { lane_colour(scene.trace, number as usize) } else { Theme::worker(0) };
        scene.item_box(
            area,
            &Value::default(),
            if address.is_some() { colour } else { theme::IDLE },
            address.is_some(),
        );
        let name = if is_worker { scene.trace.lane_name(number as usize) } else { number.to_string() };
        numbered(scene, area, &name, if address.is_some() { theme.text } else { theme.muted });
        let Some(address) = address else { continue };
        let place = access.place_of(address, model);
        scene.explain(area, || match access.memory {
            Memory::Registers => format!("Lane {number} reads lane {address}."),
            _ => format!("{} from byte {}.", counted(access.bytes, "byte"), grouped(address)),
        });
        let Some(below) = places.iter().position(|own| *own == place).map(|slot| served.get(slot)) else {
            continue;
        };
        let line = access.line_bytes();
        let x = |byte: u64| below.left() + below.width() * byte.min(line) as f32 / line as f32;
        let own = cell(x(address % line), x(address % line + access.bytes), below.y_range());
        let top = below.top() - 2.0 - turn * queue_at(&place) as f32;
        let to = pos2(if is_host { own.center().x } else { below.center().x }, top);
        scene.curve(area.center_bottom(), to, if is_host { colour } else { theme.faded(theme.muted, 0.7) });
    }
    for (slot, place) in places.iter().enumerate() {
        let area = served.get(slot);
        scene.painter.rect_filled(area, 3, theme.well);
        match is_host {
            true => draw_line(scene, area, (access, &turns), *place),
            false => numbered(scene, area, &place.to_string(), theme.muted),
        }
        for number in (0..queue_at(place)).filter(|_| access.memory != Memory::Registers) {
            let is_extra = if access.memory == Memory::Device { slot as u64 } else { number } >= turns.least;
            let bottom = area.top() - 2.0 - turn * number as f32;
            let block = Rect::from_x_y_ranges(area.x_range(), bottom - 0.82 * turn..=bottom);
            scene.painter.rect_filled(block, 2, if is_extra { theme.warning } else { theme.good });
        }
    }
    let noun = match access.memory {
        Memory::Workgroup => "banks",
        Memory::Device | Memory::Host => "cache lines",
        Memory::Atomic => "address",
        Memory::Registers => "lanes read",
    };
    write(floor + 1.45 * ROW, noun, theme::small(), theme.muted);
    if !scene.hides_run {
        conclude(scene, (access, &turns), floor + 2.6 * ROW);
    }
}

fn numbered(scene: &Scene, area: Rect, text: &str, colour: Color32) {
    let write = |font| scene.text_within(area, Align2::CENTER_CENTER, text.to_owned(), font, colour);
    let _ = write(theme::small_figure()) || write(egui::FontId::monospace(9.0));
}

/// A CPU's cache line, with the bytes that each worker writes in its colour.
fn draw_line(scene: &Scene, area: Rect, (access, turns): (&Access, &Turns), place: u64) {
    let (line, writers) = (access.line_bytes(), (turns.first as usize..).zip(&turns.lanes));
    let x = |byte: u64| {
        area.left() + area.width() * byte.saturating_sub(place * line).min(line) as f32 / line as f32
    };
    for (worker, address) in writers.filter_map(|(worker, address)| Some((worker, (*address)?))) {
        let (left, right) = (x(address), x(address + access.bytes));
        let is_shared = turns.lanes.iter().filter(|other| **other == Some(address)).count() > 1;
        let colour = if is_shared || worker >= scene.trace.lane_count() {
            theme::NO_WORKER
        } else {
            lane_colour(scene.trace, worker)
        };
        if left < right {
            scene.painter.rect_filled(cell(left, right, area.y_range()), 2, colour);
        }
    }
    scene.explain(area, || format!("Line {place}, of {line} bytes."));
}

/// `Tree level 2 · lanes read every 4th word · 32 of 32 active · 2 of 8 subgroups busy`.
fn caption(access: &Access, turns: &Turns, model: MemoryModel) -> String {
    if access.memory == Memory::Host {
        return "For every item, each worker writes its accumulator".to_owned();
    }
    let addresses = Vec::from_iter(turns.lanes.iter().flatten());
    let mut gaps = addresses.windows(2).map(|pair| pair[1].checked_sub(*pair[0]));
    let stride = gaps.next().flatten().filter(|first| gaps.all(|gap| gap == Some(*first)));
    let stride = stride.filter(|stride| *stride > 0 && access.memory != Memory::Registers);
    let parts = [
        Some(access.name.clone()),
        Some(format!("subgroup {}", turns.first / model.lanes.max(1))),
        Some(format!("{} of {} active", turns.active(), counted(turns.lanes.len() as u64, "lane"))),
        stride.map(|bytes| format!("{} apart", counted(bytes / 4, "word"))),
        Some(format!(
            "{} of {} busy",
            access.busy_subgroups(model),
            counted(access.subgroups(model).len() as u64, "subgroup")
        )),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

/// The count of turns, and a link to the setting that would lower it.
fn conclude(scene: &mut Scene, (access, turns): (&Access, &Turns), y: f32) {
    const LINK_WIDTH: f32 = 150.0;
    let (is_slow, state) = (turns.count > turns.least, scene.state);
    let remedy = match access.memory {
        Memory::Workgroup => Some(("Add a word of padding", Setting::Padding, Choice::Switch(true))),
        Memory::Device => Some(("Coalesce the loads", Setting::Stride, Choice::Count(1))),
        Memory::Host => {
            Some(("Give each its own line", Setting::Accumulator, Choice::named(Accumulator::Padded)))
        }
        Memory::Atomic | Memory::Registers => None,
    };
    let can_edit =
        is_slow && scene.is_linked && !state.is_picture && !state.explore.own_code && state.goal().is_none();
    let remedy = remedy.filter(|(_, setting, value)| {
        can_edit
            && !state.is_locked(*setting)
            && state.spec().uses(*setting)
            && setting.get(state.spec()) != *value
    });
    let right = scene.rect.right() - if remedy.is_some() { LINK_WIDTH } else { 0.0 };
    let colour = if is_slow { scene.theme.warning } else { scene.theme.text };
    line_within(
        &scene.painter,
        (scene.rect.left()..=right).into(),
        y,
        &access.finding(turns),
        theme::bold(13.5),
        colour,
    );
    if let Some((label, setting, value)) = remedy {
        let area = Rect::from_x_y_ranges(right..=scene.rect.right(), y - 0.5 * ROW..=y + 0.5 * ROW);
        let layout = egui::Layout::right_to_left(egui::Align::Center);
        if scene.ui.new_child(UiBuilder::new().max_rect(area).layout(layout)).link(label).clicked() {
            let mut spec = state.spec().clone();
            setting.set(&mut spec, &value);
            scene.actions.push(Action::edit(spec));
        }
    }
}

fn legend(Shown { trace, .. }: Shown, theme: &Theme) -> Vec<Key> {
    let (active, idle) =
        if trace.is_on_gpu() { ("active lane", "idle lane") } else { ("worker", "had no work") };
    vec![
        key(Swatch::Frame(Theme::worker(0)), active, "A curve leads to what it touches."),
        key(Swatch::Frame(theme.line), idle, "It takes no part in this step."),
        key(Swatch::Fill(theme.good), "a turn", "Memory must give this one, however the data is laid out."),
        key(Swatch::Fill(theme.warning), "an extra turn", "A better layout would save it."),
    ]
}
