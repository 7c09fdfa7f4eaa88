//! How the settings became chunks, teams and levels.

use eframe::egui::{self, Align, Layout, RichText, Ui, vec2};

use super::definition::{Definition, STRIP, no_controls};
use super::scene::{Scene, Shown};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::muted;

pub const VIEW: Definition = Definition {
    title: "Plan",
    picture_size: STRIP,
    moves: false,
    remark,
    controls: no_controls,
    draw,
    legend,
};

const NARROWEST_BOX: f32 = 150.0;
const WIDEST_BOX: f32 = 250.0;
const ARROW_WIDTH: f32 = 20.0;

fn remark(_: Shown) -> String {
    "how the settings became this run".to_owned()
}

fn legend(_: Shown, theme: &Theme) -> Vec<Key> {
    vec![
        key(Swatch::Fill(theme.well), "a figure and its reason", "Each follows from the one before it."),
        key(Swatch::Sign("•"), "a note", "A value that was rounded, chosen for you or ignored."),
    ]
}

fn draw(scene: &mut Scene) {
    let (plan, hides_run) = (&scene.report.plan, scene.hides_run);
    egui::ScrollArea::vertical().auto_shrink(false).show(&mut scene.ui, |ui| {
        if hides_run {
            return;
        }
        let (steps, width) = (plan.derivation(), ui.available_width());
        let in_row = (((width + ARROW_WIDTH) / (NARROWEST_BOX + ARROW_WIDTH)) as usize).clamp(1, steps.len());
        let each = ((width + ARROW_WIDTH) / in_row as f32 - ARROW_WIDTH).min(WIDEST_BOX).floor();
        for row in steps.chunks(in_row) {
            ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                for (place, step) in row.iter().enumerate() {
                    if place > 0 {
                        ui.add_sized(vec2(ARROW_WIDTH, 36.0), egui::Label::new(muted(ui, "→")));
                    }
                    step_box(ui, each, &step.figure, &step.reason);
                }
            });
        }
        ui.add_space(GAP / 2.0);
        plan.notes
            .iter()
            .chain(&scene.trace.notes)
            .for_each(|note| _ = ui.label(muted(ui, format!("•  {note}"))));
    });
}

fn step_box(ui: &mut Ui, width: f32, figure: &str, reason: &str) {
    const MARGIN: f32 = 10.0;
    egui::Frame::new().fill(Theme::of(ui).well).corner_radius(5).inner_margin(MARGIN).show(ui, |ui| {
        ui.vertical(|ui| {
            ui.set_width(width - 2.0 * MARGIN);
            ui.set_min_height(62.0);
            ui.label(RichText::new(figure).font(theme::bold(14.0)));
            ui.label(muted(ui, reason).small());
        });
    });
}
