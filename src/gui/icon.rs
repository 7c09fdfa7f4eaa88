//! The window's icon.

use eframe::egui::IconData;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

const SVG: &str = include_str!("../../assets/upsweep.svg");
const SIDE: u32 = 128;

pub fn rendered() -> Option<IconData> {
    let tree = usvg::Tree::from_str(SVG, &usvg::Options::default(), &usvg::Resolvers::default()).ok()?;
    let (mut pixmap, scale) = (Pixmap::new(SIDE, SIDE)?, SIDE as f32 / tree.size().width());
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    Some(IconData { rgba: pixmap.take_demultiplied(), width: SIDE, height: SIDE })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gui::theme::Theme;

    #[test]
    fn it_has_clear_corners_and_a_leaf_in_each_of_four_workers_colours() {
        let icon = rendered().unwrap();
        let pixel = |x: usize, y: usize| &icon.rgba[4 * (y * SIDE as usize + x)..][..4];
        assert_eq!(pixel(0, 0)[3], 0);
        for worker in 0..4 {
            assert_eq!(pixel(28 + 24 * worker, 100), Theme::worker(worker).to_array());
        }
    }
}
