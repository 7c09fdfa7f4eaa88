//! One slider, with the time at each of its values: as bars above a track, or as a list.

use eframe::egui::{self, Align2, Color32, Key, Rangef, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::app::{Action, Move, Slider, SliderAction, Stop};
use crate::gui::fields::{automatic_hint, edited_text, parse_typed, written};
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{line_within, muted};
use crate::plan::Plan;
use crate::spec::{AUTO, Choice, Kind, RunSpec};
use crate::text::duration;

const TRACK_HEIGHT: f32 = 14.0;
const TICKS_HEIGHT: f32 = 13.0;
const ROW_HEIGHT: f32 = 18.0;
/// A bar is cut off at this many times the shortest, so that one hopeless value does not flatten the rest.
const TALLEST: f64 = 8.0;

fn slide(slider: &Slider, value: Choice, continues: bool) -> Action {
    Action::Slider(SliderAction::Slide { setting: slider.setting, value, continues })
}

fn name_of(value: &Choice) -> String {
    if *value == Choice::Auto { AUTO.to_owned() } else { value.in_words() }
}

pub fn show(ui: &mut Ui, slider: &Slider, (spec, plan): (&RunSpec, &Plan), actions: &mut Vec<Action>) {
    let setting = slider.setting;
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, ROW_HEIGHT);
        if let Kind::Name { .. } = setting.kind() {
            ui.label(setting.title()).on_hover_text(setting.help());
            return list(ui, slider, actions);
        }
        ui.horizontal(|ui| {
            let label = ui.label(setting.title()).on_hover_text(setting.help());
            let (id, hint) =
                (egui::Id::unique(("slider", setting.key())), automatic_hint(setting, spec, plan));
            let (field, typed) = edited_text(ui, id, written(&setting.get(spec)), |edit| {
                let edit = edit.font(theme::figure()).align(Align2::RIGHT_CENTER).frame(egui::Frame::NONE);
                edit.hint_text(egui::RichText::new(hint).font(theme::figure()))
            });
            field
                .labelled_by(label.id)
                .on_hover_text("Click to type a value. Clear it to let upsweep choose.");
            actions.extend(typed.map(|text| match parse_typed(setting, text.trim()) {
                Ok(value) => slide(slider, value, false),
                Err(reason) => Action::Complain(format!("{}: {reason}.", setting.title())),
            }));
        });
        track(ui, slider, actions);
    });
}

/// Each stop's time as a share of the longest bar, which may be above 1.
fn lengths(slider: &Slider) -> Vec<Option<f32>> {
    let times = || slider.stops.iter().map(|stop| Some(stop.reading.as_ref()?.as_ref().ok()?.median));
    let (least, most) =
        times().flatten().fold((f64::MAX, 1.0), |(least, most), time| (time.min(least), time.max(most)));
    times().map(|time| Some((time? / most.min(TALLEST * least.max(1.0))) as f32)).collect()
}

fn colour(slider: &Slider, at: usize, fastest: Option<usize>, theme: &Theme) -> Color32 {
    let stop = &slider.stops[at];
    let own = match () {
        () if stop.time().is_some_and(|time| time.is_off) => theme.faded(theme.bad, 0.7),
        () if fastest == Some(at) => theme.good,
        () if at == slider.current => theme.accent,
        () => theme.faded(theme.muted, 0.5),
    };
    if stop.is_stale { theme.faded(own, 0.45) } else { own }
}

fn track(ui: &mut Ui, slider: &Slider, actions: &mut Vec<Action>) {
    let bars_height = if ui.ctx().content_rect().height() < 800.0 { 26.0 } else { 36.0 };
    let size = vec2(ui.available_width(), bars_height + TRACK_HEIGHT + TICKS_HEIGHT);
    let (area, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    let label = || format!("{} slider", slider.setting.title());
    response.widget_info(|| WidgetInfo::slider(true, slider.current as f64, label()));
    let (theme, painter, fastest) = (Theme::of(ui), ui.painter(), slider.fastest());
    let pitch = area.width() / slider.stops.len() as f32;
    let x = |at: usize| area.left() + (at as f32 + 0.5) * pitch;
    let (floor, rail) = (area.top() + bars_height, area.top() + bars_height + TRACK_HEIGHT / 2.0);
    for (at, length) in lengths(slider).into_iter().enumerate() {
        let across = Rangef::point(x(at)).expand((pitch / 2.0 - 1.0).max(0.5));
        let top = floor - (length.unwrap_or(0.0).min(1.0) * (bars_height - 2.0)).max(2.0);
        let bar = Rect::from_x_y_ranges(across, top..=floor);
        match length {
            _ if slider.stops[at].is_refused() => {
                _ = painter.text(bar.center_bottom(), Align2::CENTER_BOTTOM, "×", theme::small(), theme.muted)
            }
            None => _ = painter.rect_filled(bar, 1, theme.line),
            Some(length) => {
                painter.rect_filled(bar, 2, colour(slider, at, fastest, theme));
                if length > 1.0 {
                    painter.line_segment(
                        [pos2(across.min, top + 8.0), pos2(across.max, top + 4.0)],
                        (2.0, theme.card),
                    );
                }
            }
        }
    }
    painter.hline(area.x_range(), rail, (3.0, theme.line));
    let ring = if response.has_focus() || response.hovered() { theme.text } else { theme.accent };
    painter.circle(pos2(x(slider.current), rail), 6.0, theme.accent, (1.5, ring));
    ticks(ui, slider, area, fastest.map(|at| (at, x(at))));

    let usable = || {
        let has_any = slider.stops.iter().any(|stop| !stop.is_refused());
        (0..slider.stops.len()).filter(move |at| !has_any || !slider.stops[*at].is_refused())
    };
    let nearest = |among: &mut dyn Iterator<Item = usize>, to: f32| {
        among.min_by(|a, b| (x(*a) - to).abs().total_cmp(&(x(*b) - to).abs()))
    };
    let (pointer, has_moved) =
        (response.interact_pointer_pos(), ui.data(|data| data.get_temp(response.id)) == Some(true));
    let dragged =
        pointer.and_then(|pointer| nearest(&mut usable(), pointer.x)).filter(|at| *at != slider.current);
    ui.data_mut(|data| data.insert_temp(response.id, pointer.is_some() && (has_moved || dragged.is_some())));
    actions.extend(dragged.map(|at| slide(slider, slider.stops[at].value.clone(), has_moved)));
    if pointer.is_some() {
        response.request_focus();
    }
    if response.has_focus() {
        let filter = egui::EventFilter { horizontal_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        let keyed = match () {
            () if pressed(Key::ArrowLeft) => usable().rfind(|at| *at < slider.current),
            () if pressed(Key::ArrowRight) => usable().find(|at| *at > slider.current),
            () => None,
        };
        actions.extend(keyed.map(|at| slide(slider, slider.stops[at].value.clone(), false)));
        // A drag leaves the focus here, which must not take the space bar from the transport.
        actions.extend(pressed(Key::Space).then_some(Action::Play(Move::Toggle)));
    }
    if let Some(at) =
        response.hover_pos().and_then(|pointer| nearest(&mut (0..slider.stops.len()), pointer.x))
    {
        response
            .on_hover_cursor(egui::CursorIcon::ResizeHorizontal)
            .on_hover_ui_at_pointer(|ui| describe(ui, slider, at));
    }
}

/// The fastest value with its time, and the two ends where those leave room.
fn ticks(ui: &Ui, slider: &Slider, area: Rect, fastest: Option<(usize, f32)>) {
    let (theme, painter, mut taken) = (Theme::of(ui), ui.painter(), Vec::<Rangef>::new());
    let best = fastest.and_then(|(at, x)| {
        let Stop { value, .. } = &slider.stops[at];
        Some((format!("{}: {}", name_of(value), duration(slider.stops[at].time()?.median)), x, theme.good))
    });
    let ends = [(slider.stops.first(), area.left()), (slider.stops.last(), area.right())];
    let ends = ends.into_iter().filter_map(|(stop, x)| Some((name_of(&stop?.value), x, theme.muted)));
    for (text, x, colour) in best.into_iter().chain(ends.take(slider.stops.len())) {
        let galley = painter.layout_no_wrap(text, theme::small_figure(), colour);
        let left = (x - galley.size().x / 2.0).min(area.right() - galley.size().x).max(area.left());
        let across = Rangef::new(left, left + galley.size().x);
        if !taken.iter().any(|other| other.expand(GAP).intersects(across)) {
            painter.galley(pos2(left, area.bottom() - TICKS_HEIGHT), galley, colour);
            taken.push(across);
        }
    }
}

fn list(ui: &mut Ui, slider: &Slider, actions: &mut Vec<Action>) {
    let fastest = slider.fastest();
    for (at, (stop, length)) in slider.stops.iter().zip(lengths(slider)).enumerate() {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let (theme, painter, name) = (Theme::of(ui), ui.painter(), name_of(&stop.value));
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, at == slider.current, &name));
        if at == slider.current || response.hovered() || response.has_focus() {
            painter.rect_filled(
                area,
                4,
                if at == slider.current { theme.faded(theme.accent, 0.2) } else { theme.well },
            );
        }
        let (y, left, right) = (area.center().y, area.left() + 96.0, area.right() - 62.0);
        line_within(painter, (area.left() + 6.0..=left).into(), y, &name, theme::small(), theme.text);
        if let Some(length) = length {
            let bar = Rect::from_x_y_ranges(
                left..=left + (length.min(1.0) * (right - left)).max(2.0),
                y - 4.0..=y + 4.0,
            );
            painter.rect_filled(bar, 2, colour(slider, at, fastest, theme));
        }
        let figure = match stop.time() {
            Some(time) => duration(time.median),
            None if stop.is_refused() => "no time".to_owned(),
            None => String::new(),
        };
        let ink = if fastest == Some(at) { theme.good } else { theme.muted };
        painter.text(pos2(area.right() - 4.0, y), Align2::RIGHT_CENTER, figure, theme::small_figure(), ink);
        if response.on_hover_ui(|ui| describe(ui, slider, at)).clicked() && at != slider.current {
            actions.push(slide(slider, stop.value.clone(), false));
        }
    }
}

fn describe(ui: &mut Ui, slider: &Slider, at: usize) {
    let stop = &slider.stops[at];
    ui.set_max_width(260.0);
    let mark = if slider.fastest() == Some(at) { ", the fastest" } else { "" };
    let title = format!("{} {}{mark}", slider.setting.title(), name_of(&stop.value));
    ui.label(egui::RichText::new(title).font(theme::bold(13.0)));
    if let Kind::Name { entries, .. } = slider.setting.kind() {
        let own = entries().into_iter().find(|entry| stop.value == Choice::Name(entry.name));
        own.into_iter().for_each(|entry| _ = ui.label(format!("{}.", entry.help)));
    }
    let time = match &stop.reading {
        Some(Ok(time)) if !stop.is_stale => time,
        Some(Err(reason)) if !stop.is_stale => {
            ui.label(muted(ui, format!("No time: {reason}.")));
            return;
        }
        _ => {
            ui.label(muted(ui, "It has not been timed yet."));
            return;
        }
    };
    ui.label(match time.spread {
        None => format!("{} on the simulated clock", duration(time.median)),
        Some([low, high]) => format!(
            "{} with recording off; half of the runs took {} to {}",
            duration(time.median),
            duration(low),
            duration(high)
        ),
    });
    if let Some(shares) = time.shares {
        let parts =
            super::diagnosis::named(shares).map(|(name, share)| format!("{:.0}% {name}", 100.0 * share));
        ui.label(muted(
            ui,
            Vec::from_iter(parts.into_iter().filter(|part| !part.starts_with("0%"))).join(", "),
        ));
    }
    if time.is_off {
        ui.label(egui::RichText::new("Its result is wrong, or lost to rounding.").color(Theme::of(ui).bad));
    }
}
