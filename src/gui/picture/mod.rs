//! Turns what egui drew into SVG, PNG and GIF files, with no display and no GPU.

mod animation;
mod raster;
mod svg;

use std::io;

use eframe::egui::{Color32, Vec2};
use eframe::epaint::ClippedShape;

pub use animation::Animation;

/// One frame of egui's output.
pub struct Picture {
    /// In points.
    pub size: Vec2,
    pub background: Color32,
    pub title: String,
    /// As in `FullOutput::shapes`. Images, shadows and paint callbacks are left out.
    pub shapes: Vec<ClippedShape>,
}

impl Picture {
    pub fn svg(&self) -> String {
        svg::document(self)
    }

    /// A PNG file with `scale` pixels to the point.
    pub fn png(&self, scale: f32) -> io::Result<Vec<u8>> {
        raster::render(self, scale)?.encode_png().map_err(io::Error::other)
    }
}

fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, reason.into())
}

#[cfg(test)]
impl Picture {
    /// What `paint` draws on 200 × 100 black points, in the program's fonts.
    fn painted(mut paint: impl FnMut(&eframe::egui::Painter)) -> Self {
        let context = eframe::egui::Context::default();
        super::theme::install(&context);
        let mut output = context.run_ui(Default::default(), |ui| paint(ui.painter()));
        output.textures_delta.clear();
        let size = Vec2::new(200.0, 100.0);
        Self { size, background: Color32::BLACK, title: String::new(), shapes: output.shapes }
    }
}
