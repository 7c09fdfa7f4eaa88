//! What egui drew.

use eframe::egui::{Color32, Vec2};
use eframe::epaint::ClippedShape;

/// One frame of egui's output.
pub struct Picture {
    /// In points.
    pub size: Vec2,
    pub background: Color32,
    pub title: String,
    /// As in `FullOutput::shapes`. Images, shadows and paint callbacks are left out.
    pub shapes: Vec<ClippedShape>,
}

#[cfg(test)]
impl Picture {
    /// What `paint` draws on 200 × 100 black points, in the program's fonts.
    pub fn painted(mut paint: impl FnMut(&eframe::egui::Painter)) -> Self {
        let context = eframe::egui::Context::default();
        crate::gui::theme::install(&context);
        let mut output = context.run_ui(Default::default(), |ui| paint(ui.painter()));
        output.textures_delta.clear();
        let size = Vec2::new(200.0, 100.0);
        Self { size, background: Color32::BLACK, title: String::new(), shapes: output.shapes }
    }
}
