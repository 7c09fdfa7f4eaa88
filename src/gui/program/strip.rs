//! The whole program against time, with each launch in its loop's colour.

use eframe::egui::{self, Align2, Rect, RichText, Sense, Ui, pos2, vec2};

use crate::Status;
use crate::app::{Action, LaunchAction, Overview, State};
use crate::gui::legend::{self, Swatch, key};
use crate::gui::theme::{self, Theme};
use crate::gui::views::Axis;
use crate::gui::widgets::{card_frame, heading, muted, quiet_button};
use crate::text::{duration, grouped};

const AXIS_HEIGHT: f32 = 16.0 + legend::HEIGHT;

pub fn show(ui: &mut Ui, state: &State, overview: &Overview, actions: &mut Vec<Action>) {
    let (recording, mut chosen) = (&overview.recording, None);
    card_frame(ui).inner_margin(vec2(theme::PADDING, theme::GAP)).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        let titles = |ui: &mut Ui| {
            ui.label(RichText::new("Whole program").font(theme::bold(13.5)));
            let Some(focus) = state.program.focus.as_ref().filter(|focus| focus.number.1 > 1) else { return };
            ui.spacing_mut().item_spacing.x = 0.0;
            let mut step = |ui: &mut Ui, label, help, launch: Option<usize>| {
                let button = ui.add_enabled(launch.is_some(), quiet_button(ui, label)).on_hover_text(help);
                chosen = chosen.or(launch.filter(|_| button.clicked()));
            };
            step(ui, "‹", "This loop's previous launch", focus.previous);
            ui.label(
                muted(ui, format!("launch {} of {}", grouped(focus.number.0), grouped(focus.number.1)))
                    .small(),
            );
            step(ui, "›", "This loop's next launch", focus.next);
        };
        heading(ui, titles, &format!("{} · click a launch", duration(recording.outline().elapsed as f64)));
        chosen = chosen.or(draw(
            ui,
            overview,
            state.explore.launches.as_ref().map_or(0, |launches| launches.chosen),
        ));
    });
    actions.extend(chosen.map(|launch| Action::Launch(LaunchAction::Choose(launch))));
}

/// Returns the launch that was clicked, or dragged to.
fn draw(ui: &mut Ui, overview: &Overview, chosen: usize) -> Option<usize> {
    let (recording, theme, room) = (&overview.recording, Theme::of(ui), ui.available_rect_before_wrap());
    let (band, painter) = (room.with_max_y(room.bottom() - AXIS_HEIGHT).shrink(3.0), ui.painter());
    let axis = Axis {
        from: 0.0,
        to: recording.outline().elapsed.max(1) as f64,
        left: band.left(),
        right: band.right(),
    };
    let area = |start: u64, end: u64| {
        let (left, right) = (axis.x(start), axis.x(end));
        Rect::from_x_y_ranges(
            left..=(if right - left > 4.0 { right - 1.0 } else { right }).max(left + 1.0),
            band.y_range(),
        )
    };
    let mut colours = vec![theme.muted; recording.outline().loops.len()];
    overview.ranked.iter().enumerate().for_each(|(rank, at)| colours[*at] = Theme::of_loop(rank));
    painter.rect_filled(band, 2, theme.line);
    for stretch in &overview.strip {
        let launch = recording.summary(stretch.launch);
        let colour = if launch.status == Status::Wrong { theme.bad } else { colours[launch.site] };
        let covered = stretch.covered as f32 / (stretch.time.end - stretch.time.start).max(1) as f32;
        painter.rect_filled(
            area(stretch.time.start, stretch.time.end),
            0,
            theme.line.lerp_to_gamma(colour, covered.clamp(0.25, 1.0)),
        );
    }
    let launch = recording.summary(chosen);
    painter.rect_stroke(
        area(launch.start, launch.start + launch.duration).expand(1.5),
        3,
        (1.5, theme.text),
        egui::StrokeKind::Outside,
    );
    for time in axis.ticks(110.0).0.filter(|time| axis.x(*time) < band.right() - 48.0) {
        let label = if time == 0 { "time 0".to_owned() } else { duration(time as f64) };
        painter.text(
            pos2(axis.x(time), room.bottom() - legend::HEIGHT),
            Align2::LEFT_BOTTOM,
            label,
            theme::small_figure(),
            theme.muted,
        );
    }
    let keys = [
        key(Swatch::Fill(Theme::of_loop(0)), "a launch", "In the colour that its loop has in the list."),
        key(Swatch::Fill(theme.line), "no parallel loop", "Serial code, or work that could not be seen."),
        key(Swatch::Frame(theme.text), "on show", "The launch that the views below draw."),
    ];
    legend::show(
        ui,
        room.with_min_y(room.bottom() - legend::HEIGHT).translate(vec2(0.0, 3.0)),
        "strip",
        &keys,
    );
    let response = ui.interact(band, egui::Id::unique("whole program"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Whole program view"));
    let pointer = response.interact_pointer_pos().or(response.hover_pos())?;
    let index = overview.launch_at(axis.value(pointer.x).max(0.0) as u64)?;
    let (launch, is_chosen) = (recording.summary(index), response.clicked() || response.dragged());
    let title = recording.outline().loops[launch.site].title();
    response.on_hover_text_at_pointer(format!(
        "{title}\n{}, from {}",
        duration(launch.duration as f64),
        duration(launch.start as f64)
    ));
    is_chosen.then_some(index)
}
