//! Renders a picture's SVG to pixels, with the fonts that the window uses.

use std::io;
use std::sync::LazyLock;

use eframe::egui::{FontDefinitions, FontFamily};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, Font, FontData, FontKey, FontResolver};

use super::frame::Picture;
use super::svg;

/// Half a gibibyte of pixels.
const MOST_PIXELS: f32 = (1 << 27) as f32;

static FONTS: LazyLock<Fonts> = LazyLock::new(Fonts::embedded);

/// Font files in order of preference. A key is a position in the list.
struct Fonts(Vec<FontData>);

impl Fonts {
    const PROPORTIONAL: FontKey = FontKey(0);
    const MONOSPACE: FontKey = FontKey(1);

    fn embedded() -> Self {
        let ours =
            [damascene_fonts_inter::INTER_VARIABLE, damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE];
        let defaults = FontDefinitions::default();
        let fallbacks = defaults.families.get(&FontFamily::Proportional).into_iter().flatten();
        let fallbacks = fallbacks
            .filter_map(|name| defaults.font_data.get(name))
            .map(|font| FontData { data: font.clone(), index: font.index });
        Self(ours.into_iter().map(|bytes| FontData::new(bytes, 0)).chain(fallbacks).collect())
    }
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let is_monospace = font.families().contains(&usvg::FontFamily::Monospace);
        Some(if is_monospace { Self::MONOSPACE } else { Self::PROPORTIONAL })
    }

    /// Offers each font in turn, since usvg asks again for as long as a glyph is missing.
    fn select_fallback(&self, _: char, _: &Font, used: &[FontKey]) -> Option<FontKey> {
        (0..self.0.len() as u64).map(FontKey).find(|key| !used.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.0.get(key.0 as usize).cloned()
    }
}

pub fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, reason.into())
}

pub fn render(picture: &Picture, scale: f32) -> io::Result<Pixmap> {
    let size = (picture.size * scale).round();
    let mut pixmap = (scale > 0.0 && size.x * size.y <= MOST_PIXELS)
        .then(|| Pixmap::new(size.x as u32, size.y as u32))
        .flatten()
        .ok_or_else(|| invalid(format!("a picture cannot be {} × {} pixels", size.x, size.y)))?;
    let resolvers = usvg::Resolvers { font: &*FONTS, ..Default::default() };
    let tree = usvg::Tree::from_str(&svg::document(picture), &usvg::Options::default(), &resolvers)
        .map_err(io::Error::other)?;
    // The rounded size sets the scale, so that the background reaches every edge.
    let stretch = size / picture.size;
    resvg::render(&tree, Transform::from_scale(stretch.x, stretch.y), &mut pixmap.as_mut());
    Ok(pixmap)
}

#[cfg(test)]
mod tests {
    use eframe::egui::{Align2, Color32, FontId, Rect, StrokeKind, pos2, vec2};
    use eframe::emath::Rot2;
    use eframe::epaint::TextShape;

    use super::*;
    use crate::gui::theme;

    fn pixel(pixmap: &Pixmap, x: u32, y: u32) -> [u8; 3] {
        let pixel = pixmap.pixel(x, y).unwrap();
        [pixel.red(), pixel.green(), pixel.blue()]
    }

    fn written(text: &str, font: &FontId) -> Pixmap {
        let picture = Picture::painted(|painter| {
            painter.text(pos2(10.0, 10.0), Align2::LEFT_TOP, text, font.clone(), Color32::WHITE);
        });
        render(&picture, 1.0).unwrap()
    }

    fn ink(pixmap: &Pixmap) -> f32 {
        pixmap.pixels().iter().map(|pixel| f32::from(pixel.red())).sum()
    }

    #[test]
    fn a_png_has_the_right_size_colours_and_strokes() {
        let area = Rect::from_min_size(pos2(10.0, 10.0), vec2(20.0, 20.0));
        let picture = Picture::painted(|painter| {
            painter.rect(area, 0, Color32::from_rgb(9, 99, 199), (2.0, Color32::RED), StrokeKind::Inside);
            painter.rect_stroke(area, 0, (2.0, Color32::GREEN), StrokeKind::Outside);
            painter.circle_filled(pos2(60.0, 20.0), 8.0, Color32::from_rgba_premultiplied(128, 0, 0, 128));
        });
        let pixmap = Pixmap::decode_png(&picture.png(2.0).unwrap()).unwrap();
        assert_eq!((pixmap.width(), pixmap.height()), (400, 200));
        assert_eq!(
            [15, 16, 20, 24, 120].map(|x| pixel(&pixmap, x, 40)),
            [[0, 0, 0], [0, 255, 0], [255, 0, 0], [9, 99, 199], [128, 0, 0]]
        );
    }

    #[test]
    fn clipping_holds() {
        let picture = Picture::painted(|painter| {
            let clip = Rect::from_min_max(pos2(40.0, 0.0), pos2(50.0, 100.0));
            painter.with_clip_rect(clip).circle_filled(pos2(50.0, 50.0), 30.0, Color32::WHITE);
            painter.circle_filled(pos2(150.0, 50.0), 5.0, Color32::WHITE);
        });
        let pixmap = render(&picture, 1.0).unwrap();
        assert_eq!([39, 40, 49, 50, 150].map(|x| pixel(&pixmap, x, 50)[0]), [0, 255, 255, 0, 255]);
    }

    #[test]
    fn text_lies_where_egui_put_it() {
        for (font, angle) in [(theme::body(), 0.0), (theme::figure(), 0.0), (theme::bold(16.0), -0.3)] {
            let (origin, mut expected) = (pos2(30.0, 60.0), Rect::NOTHING);
            let picture = Picture::painted(|painter| {
                let galley = painter.layout("Two   apart\n  Hg".into(), font.clone(), Color32::WHITE, 150.0);
                for row in &galley.rows {
                    for vertex in &row.visuals.mesh.vertices {
                        let offset = row.pos.to_vec2() + vertex.pos.to_vec2();
                        expected.extend_with(origin + Rot2::from_angle(angle) * offset);
                    }
                }
                painter.add(TextShape::new(origin, galley, Color32::WHITE).with_angle(angle));
            });
            let (pixmap, mut inked) = (render(&picture, 1.0).unwrap(), Rect::NOTHING);
            for (x, y) in (0..200 * 100).map(|place| (place % 200, place / 200)) {
                if pixel(&pixmap, x, y) != [0; 3] {
                    inked |= Rect::from_min_size(pos2(x as f32, y as f32), vec2(1.0, 1.0));
                }
            }
            let error = (inked.min - expected.min).abs().max((inked.max - expected.max).abs()).max_elem();
            assert!(error <= if angle == 0.0 { 1.0 } else { 4.0 }, "{font:?}: {inked:?}, not {expected:?}");
        }
    }

    #[test]
    fn bold_is_heavier() {
        let [regular, bold] =
            [FontId::proportional(16.0), theme::bold(16.0)].map(|font| written("Sum", &font));
        assert!(ink(&bold) > 1.25 * ink(&regular));
    }

    #[test]
    fn symbols_have_glyphs() {
        for font in [theme::body(), theme::figure()] {
            let missing = written("\u{10fffd}", &font);
            for symbol in ["×", "·", "…", "µ", "⌈", "⌉", "→"] {
                let pixmap = written(symbol, &font);
                assert!(ink(&pixmap) > 0.0 && pixmap != missing, "{symbol} in {font:?}");
            }
        }
    }

    #[test]
    fn an_impossible_size_is_refused() {
        let picture = Picture::painted(|_| ());
        for scale in [0.0, -1.0, 1e6, f32::NAN, f32::INFINITY] {
            assert_eq!(picture.png(scale).unwrap_err().kind(), io::ErrorKind::InvalidInput);
        }
    }
}
