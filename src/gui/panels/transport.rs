//! Play, step, speed, and a scrubber that shows how busy the workers were.

use eframe::egui::containers::menu::MenuButton;
use eframe::egui::{self, Align, Layout, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::app::{Action, Move, Pace, State};
use crate::gui::commands;
use crate::gui::theme::{GAP, PADDING, Theme};
use crate::gui::widgets::{card_frame, is_narrow, is_short, muted, quiet_button, to_the_right};
use crate::replay::narrate;
use crate::trace::Trace;

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0];
const BAR_PITCH: f32 = 4.0;

#[derive(Clone, Copy)]
enum Icon {
    Back,
    Play,
    Pause,
    Forward,
}

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    card_frame(ui).inner_margin(vec2(PADDING, if is_short(ui) { 0.0 } else { GAP })).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let Some(trace) = state.played().and_then(|report| report.trace.as_ref()) else { return };
            if state.hides_run() {
                ui.label(muted(ui, "The run plays once you have made your prediction."));
                return;
            }
            let playback = &state.viewer.playback;
            let mut moves = Vec::new();
            ui.spacing_mut().item_spacing.x = 2.0;
            let toggle = if playback.playing { Icon::Pause } else { Icon::Play };
            for (icon, wanted) in
                [(Icon::Back, Move::Back), (toggle, Move::Toggle), (Icon::Forward, Move::Forward)]
            {
                moves.extend(icon_button(ui, icon, &wanted).then_some(wanted));
            }
            let speed = quiet_button(ui, &format!("{}×", playback.speed)).min_size(vec2(46.0, 0.0));
            let (speed, _) = MenuButton::from_button(speed).ui(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                for speed in SPEEDS {
                    let own = ui.selectable_label(speed == playback.speed, format!("{speed}×"));
                    moves.extend(own.clicked().then_some(Move::Speed(speed)));
                }
                if is_narrow(ui) {
                    paces(ui, state, &mut moves);
                }
            });
            speed.on_hover_text("How fast the run plays");
            if !is_narrow(ui) {
                paces(ui, state, &mut moves);
            }
            ui.add_space(2.0 * GAP);
            let room = ui.available_width();
            let width = (room - (0.42 * room).clamp(350.0, 470.0)).max(0.25 * room);
            moves.extend(scrubber(ui, trace, state, width));
            ui.add_space(2.0 * GAP);
            to_the_right(ui, |ui| {
                // Of two networks, it is the slower that the playhead steps through.
                let of_two = state
                    .played()
                    .filter(|_| state.explore.beside_report.is_some())
                    .and_then(|report| report.spec.as_ref());
                let name = of_two.map(|spec| format!("{}: ", spec.algorithm.title())).unwrap_or_default();
                // The narration would name a hidden fault.
                let told = state
                    .played()
                    .filter(|_| !state.hides_fault())
                    .map(|report| narrate(report, trace, playback.cursor()).0);
                let sentence = name + &told.unwrap_or_default();
                let text = if state.presenting { egui::RichText::new(sentence) } else { muted(ui, sentence) };
                ui.add(egui::Label::new(text).truncate())
            });
            actions.extend(moves.into_iter().map(Action::Play));
        });
    });
}

fn paces(ui: &mut Ui, state: &State, moves: &mut Vec<Move>) {
    let playback = &state.viewer.playback;
    for (label, help, is_on, wanted) in [
        (
            "Time",
            "Play in proportion to the run's own time",
            playback.pace == Pace::Time,
            Move::Pace(Pace::Time),
        ),
        ("Steps", "Play one event after another", playback.pace == Pace::Steps, Move::Pace(Pace::Steps)),
        ("Loop", "Start again at the end", playback.looping, Move::ToggleLoop),
    ] {
        moves.extend(ui.selectable_label(is_on, label).on_hover_text(help).clicked().then_some(wanted));
    }
}

fn icon_button(ui: &mut Ui, icon: Icon, wanted: &Move) -> bool {
    let (label, shortcut) = commands::describe(ui.ctx(), &Action::Play(wanted.clone()));
    let (rect, response) = ui.allocate_exact_size(vec2(34.0, 34.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, label));
    let (theme, painter, centre) = (Theme::of(ui), ui.painter(), rect.center());
    if response.hovered() || response.has_focus() {
        painter.rect_filled(rect, 4, theme.well);
    }
    let bar = |x: f32, width| {
        _ = painter.rect_filled(
            Rect::from_center_size(centre + vec2(x, 0.0), vec2(width, 16.0)),
            1,
            theme.text,
        )
    };
    let triangle = |base: f32, tip: f32| {
        let corners = [vec2(base, -8.0), vec2(tip, 0.0), vec2(base, 8.0)].map(|offset| centre + offset);
        painter.add(Shape::convex_polygon(corners.into(), theme.text, Stroke::NONE));
    };
    match icon {
        Icon::Play => triangle(-6.0, 8.0),
        Icon::Pause => [-4.0, 4.0].into_iter().for_each(|x| bar(x, 4.5)),
        Icon::Back | Icon::Forward => {
            let way = if matches!(icon, Icon::Back) { -1.0 } else { 1.0 };
            triangle(-6.0 * way, 5.0 * way);
            bar(6.0 * way, 2.0);
        }
    }
    response.on_hover_text(format!("{label} ({shortcut})")).clicked()
}

fn scrubber(ui: &mut Ui, trace: &Trace, state: &State, width: f32) -> Option<Move> {
    let (rect, response) =
        ui.allocate_exact_size(vec2(width.max(BAR_PITCH), 28.0), Sense::CLICK | Sense::DRAG);
    let through = state.viewer.playback.cursor() as f64 / trace.end as f64;
    response.widget_info(|| WidgetInfo::slider(true, through, "Playhead"));
    let (theme, bars) = (Theme::of(ui), (rect.width() / BAR_PITCH) as usize);
    let head = rect.left() + rect.width() * through as f32;
    for bar in 0..bars {
        let slices = &state.viewer.activity
            [bar * state.viewer.activity.len() / bars..(bar + 1) * state.viewer.activity.len() / bars];
        let busy = slices.iter().sum::<f32>() / slices.len().max(1) as f32;
        let left = rect.left() + rect.width() * bar as f32 / bars as f32;
        let area = Rect::from_min_max(
            pos2(left, rect.bottom() - 2.0 - busy.min(1.0) * 24.0),
            pos2(left + BAR_PITCH - 1.0, rect.bottom()),
        );
        ui.painter().rect_filled(area, 0, if left < head { theme.accent } else { theme.line });
    }
    ui.painter().vline(head, rect.y_range().expand(2.0), (2.0, theme.text));
    let seek =
        |pointer: Pos2| Move::Seek(f64::from((pointer.x - rect.left()) / rect.width()) * trace.end as f64);
    let response = response
        .on_hover_text("Drag to move the playhead. Each column is the share of the workers that were busy.");
    response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).interact_pointer_pos().map(seek)
}
