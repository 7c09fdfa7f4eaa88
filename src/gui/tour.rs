//! The tour of the first start: a few words beside each part of the window. The window works meanwhile.

use eframe::egui::{self, Align2, Rect, RichText, Ui, vec2};

use super::theme::{self, CONTROL_HEIGHT, GAP, RADIUS, Theme};
use super::widgets::{card_frame, muted, primary_button, quiet_button, to_the_right};
use crate::app::{Action, State, Workspace};

const WIDTH: f32 = 290.0;

#[derive(Clone, Copy, Debug, Hash)]
pub enum Part {
    Timeline,
    Sliders,
    Code,
    Findings,
    TopBar,
}

const STEPS: [(Part, &str, &str); 5] = [
    (
        Part::Timeline,
        "This is a parallel sum",
        "Each row is a worker, and each block is a chunk of items that it ran. Point at anything to learn what it is.",
    ),
    (
        Part::Sliders,
        "Tune it by eye",
        "Each bar is the run's time at that value, and green is the fastest. Drag a slider, and the views follow.",
    ),
    (
        Part::Code,
        "Follow the code",
        "Each dot is a worker on its line. Click a line to stop there, and press play at the bottom.",
    ),
    (
        Part::Findings,
        "See why",
        "Every result is verified. Below the verdict you can read where the time went, and why a value is the fastest.",
    ),
    (
        Part::TopBar,
        "Keep it, or go further",
        "Save keeps your settings as a preset. Program records your own loops, and Learn has a course.",
    ),
];

/// Notes where `part` is in this frame.
pub fn mark(ui: &Ui, part: Part, area: Rect) {
    let frame = ui.ctx().cumulative_frame_nr();
    ui.data_mut(|data| data.insert_temp(egui::Id::unique(part), (frame, area.intersect(ui.clip_rect()))));
}

pub fn show(ui: &Ui, state: &State, actions: &mut Vec<Action>) {
    let is_clear = state.dialog.is_none() && state.workspace == Workspace::Explore && !state.presenting;
    let Some((number, (part, title, text))) =
        state.tour.filter(|_| is_clear).and_then(|at| Some((at, STEPS.get(at)?)))
    else {
        return;
    };
    let (screen, theme) = (ui.ctx().content_rect(), Theme::of(ui));
    let marked = ui.data(|data| data.get_temp::<(u64, Rect)>(egui::Id::unique(part)));
    let target =
        marked.filter(|(frame, area)| *frame == ui.ctx().cumulative_frame_nr() && area.is_positive());
    let (anchor, at) = match target.map(|(_, area)| area) {
        None => (Align2::CENTER_CENTER, screen.center()),
        Some(area) if area.right() + WIDTH + 5.0 * GAP < screen.right() && area.left() < 4.0 * GAP => {
            (Align2::LEFT_TOP, area.right_top() + vec2(3.0 * GAP, 0.0))
        }
        Some(area) if area.center().x > 0.75 * screen.width() => {
            (Align2::RIGHT_TOP, area.left_top() - vec2(GAP, 0.0))
        }
        Some(area) if area.center().y > 0.6 * screen.height() => {
            (Align2::CENTER_BOTTOM, area.center_top() - vec2(0.0, GAP))
        }
        Some(area) => (Align2::CENTER_TOP, area.center_bottom() + vec2(0.0, GAP)),
    };
    if let Some((_, area)) = target {
        let painter =
            ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Middle, egui::Id::unique("tour frame")));
        painter.rect_stroke(
            area.expand(2.0).intersect(screen),
            RADIUS,
            (2.0, theme.accent),
            egui::StrokeKind::Inside,
        );
    }
    let area = egui::Area::new(egui::Id::unique(("tour", number))).order(egui::Order::Foreground);
    area.pivot(anchor).fixed_pos(at).constrain_to(screen.shrink(GAP)).show(ui.ctx(), |ui| {
        card_frame(ui).stroke((1.5, theme.accent)).shadow(ui.visuals().popup_shadow).show(ui, |ui| {
            ui.set_width(WIDTH);
            ui.label(RichText::new(*title).font(theme::bold(14.5)));
            ui.label(*text);
            let next = Some(number + 1).filter(|next| *next < STEPS.len());
            ui.horizontal(|ui| {
                ui.label(muted(ui, format!("{} of {}", number + 1, STEPS.len())).small());
                to_the_right(ui, |ui| {
                    let label = if next.is_some() { "Next" } else { "Done" };
                    let go_on = primary_button(ui, label, vec2(64.0, CONTROL_HEIGHT));
                    actions.extend(go_on.clicked().then_some(Action::Tour(next)));
                    if next.is_some() && ui.add(quiet_button(ui, "Skip the tour")).clicked() {
                        actions.push(Action::Tour(None));
                    }
                });
            });
        });
    });
}
