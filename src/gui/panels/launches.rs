//! The list of a recording's launches. Only the rows in view are laid out.

use eframe::egui::{self, Align2, Rect, RichText, Sense, Ui, pos2, vec2};

use crate::Status;
use crate::app::{Action, LaunchAction, Launches};
use crate::format::LaunchSummary;
use crate::gui::commands;
use crate::gui::theme::{self, GAP, RADIUS, Theme};
use crate::gui::widgets::{card_frame, heading, line_within, muted};
use crate::text::{duration, grouped};

const ROW_HEIGHT: f32 = 44.0;
const BUTTON_HEIGHT: f32 = 34.0;
const BAR_SIZE: egui::Vec2 = vec2(52.0, 4.0);
const DIGIT_WIDTH: f32 = 7.5;

pub fn show(ui: &mut Ui, launches: &Launches, actions: &mut Vec<Action>) {
    let mut chosen = Vec::new();
    card_frame(ui).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        let title = |ui: &mut Ui| _ = ui.label(RichText::new("Launches").font(theme::bold(13.5)));
        heading(ui, title, &launches.position());
        warning(ui, launches);
        chosen.extend(filter(ui, launches));
        let height = ui.available_height() - BUTTON_HEIGHT - GAP;
        chosen.extend(list(ui, launches, height).map(LaunchAction::Choose));
        chosen.extend(buttons(ui, launches));
    });
    actions.extend(chosen.into_iter().map(Action::Launch));
}

/// Says that the file was cut short or is damaged.
pub fn warning(ui: &mut Ui, launches: &Launches) {
    if let Some(warning) = launches.recording.warning() {
        ui.label(RichText::new(warning).small().color(Theme::of(ui).warning));
    }
}

fn filter(ui: &mut Ui, launches: &Launches) -> Option<LaunchAction> {
    const LABEL: &str = "Filter by name";
    let mut typed = launches.filter.clone();
    let field = egui::TextEdit::singleline(&mut typed).hint_text(LABEL).margin(vec2(10.0, 4.0));
    let field = ui.add(field.desired_width(f32::INFINITY));
    field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, LABEL));
    if !launches.filter.is_empty() {
        ui.label(muted(ui, format!("{} with that name", grouped(launches.rows().len() as u64))).small());
    }
    (typed != launches.filter).then_some(LaunchAction::Filter(typed))
}

/// Where the list was in the last frame.
#[derive(Clone, Copy)]
struct Scrolled {
    offset: f32,
    chosen: usize,
    rows: usize,
}

/// Returns the launch that was clicked.
fn list(ui: &mut Ui, launches: &Launches, height: f32) -> Option<usize> {
    let (id, rows, top) = (egui::Id::unique("launches"), launches.rows(), ui.cursor().top());
    let mut scroll = egui::ScrollArea::vertical().max_height(height).auto_shrink(false);
    let last = ui.data(|data| data.get_temp::<Scrolled>(id));
    // The list follows a new choice or a new filter, and is otherwise the user's to scroll.
    if last.is_none_or(|last| (last.chosen, last.rows) != (launches.chosen, rows.len())) {
        let y = rows.partition_point(|index| *index < launches.chosen) as f32 * ROW_HEIGHT;
        // A row stays in view on either side of the chosen one.
        let offset = last.map_or(y - height / 2.0, |last| last.offset);
        let offset = offset.max(y + 2.0 * ROW_HEIGHT - height).min(y - ROW_HEIGHT);
        scroll = scroll.vertical_scroll_offset(offset.min(rows.len() as f32 * ROW_HEIGHT - height).max(0.0));
    }
    let shown = scroll.show_viewport(ui, |ui, viewport| {
        let scrolled = Scrolled { offset: viewport.top(), chosen: launches.chosen, rows: rows.len() };
        ui.data_mut(|data| data.insert_temp(id, scrolled));
        ui.set_height(rows.len() as f32 * ROW_HEIGHT);
        // Rows are placed from the top of the view, since far down a long list an f32 cannot tell points apart.
        let (first, hidden) = ((viewport.top() / ROW_HEIGHT) as usize, viewport.top().max(0.0) % ROW_HEIGHT);
        let mut clicked = None;
        for (place, &index) in rows.iter().skip(first).take((height / ROW_HEIGHT) as usize + 2).enumerate() {
            let corner = pos2(ui.max_rect().left(), top - hidden + place as f32 * ROW_HEIGHT);
            let area = Rect::from_min_size(corner, vec2(ui.max_rect().width(), ROW_HEIGHT - 2.0));
            clicked = clicked.or(row(ui, area, launches, index).then_some(index));
        }
        clicked
    });
    shown.inner
}

/// Returns whether it was clicked.
fn row(ui: &Ui, area: Rect, launches: &Launches, index: usize) -> bool {
    let LaunchSummary { name, place, duration: nanoseconds, status, .. } = launches.recording.summary(index);
    let (theme, painter, number) = (Theme::of(ui), ui.painter(), grouped(index as u64 + 1));
    // Not focusable: the keys step through the list from anywhere.
    let response = ui.interact(area, egui::Id::unique(("launch", index)), Sense::CLICK);
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Launch {number}: {name}"))
    });
    let is_chosen = index == launches.chosen;
    if is_chosen || response.hovered() {
        painter.rect_filled(
            area,
            RADIUS,
            if is_chosen { theme.faded(theme.accent, 0.18) } else { theme.well },
        );
    }

    let inner = area.shrink2(vec2(GAP, 0.0));
    let (upper, lower) = (area.top() + 13.0, area.top() + 30.0);
    let left = inner.left() + DIGIT_WIDTH * grouped(launches.recording.len() as u64).len() as f32;
    painter.text(pos2(left, upper), Align2::RIGHT_CENTER, &number, theme::figure(), theme.muted);
    let time = if is_chosen && launches.is_reading() {
        "reading…".to_owned()
    } else {
        duration(nanoseconds as f64)
    };
    let time =
        painter.text(pos2(inner.right(), upper), Align2::RIGHT_CENTER, time, theme::figure(), theme.text);
    let bar = Align2::RIGHT_CENTER.anchor_size(pos2(inner.right(), lower), BAR_SIZE);
    if status == Status::Wrong {
        painter.text(bar.right_center(), Align2::RIGHT_CENTER, "wrong", theme::bold(12.0), theme.bad);
    } else {
        let share = nanoseconds as f32 / launches.longest.max(1) as f32;
        painter.rect_filled(bar, 2, theme.line);
        painter.rect_filled(bar.with_max_x(bar.left() + (share * bar.width()).max(1.0)), 2, theme.muted);
    }
    let write = |text: &str, font, colour, end: egui::Pos2| {
        line_within(painter, (left + GAP + 2.0..=end.x - GAP).into(), end.y, text, font, colour)
    };
    write(name, theme::body(), theme.text, time.left_center());
    let place = place.map(ToString::to_string).unwrap_or_default();
    write(
        place.rsplit(['/', '\\']).next().unwrap_or_default(),
        theme::small(),
        theme.muted,
        bar.left_center(),
    );
    let help = format!("{name}\n{place}\nThe bar is its time beside the longest launch's.");
    response.on_hover_text(help).clicked()
}

fn buttons(ui: &mut Ui, launches: &Launches) -> Option<LaunchAction> {
    let size = vec2((ui.available_width() - GAP) / 2.0, BUTTON_HEIGHT);
    let mut clicked = None;
    ui.horizontal(|ui| {
        for (label, rows) in [("Previous", -1), ("Next", 1)] {
            let keys = commands::describe(ui.ctx(), &Action::Launch(LaunchAction::Step(rows))).1;
            let button = |ui: &mut Ui| ui.add_sized(size, egui::Button::new(format!("{label}   {keys}")));
            if ui.add_enabled_ui(launches.after(rows).is_some(), button).inner.clicked() {
                clicked = Some(LaunchAction::Step(rows));
            }
        }
    });
    clicked
}
