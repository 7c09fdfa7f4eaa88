//! Turns what egui drew into SVG, PNG and GIF files, with no display and no GPU.

mod animation;
mod frame;
mod raster;
mod svg;

use std::io;

pub use animation::Animation;
pub use frame::Picture;

impl Picture {
    pub fn svg(&self) -> String {
        svg::document(self)
    }

    /// A PNG file with `scale` pixels to the point.
    pub fn png(&self, scale: f32) -> io::Result<Vec<u8>> {
        raster::render(self, scale)?.encode_png().map_err(io::Error::other)
    }
}
