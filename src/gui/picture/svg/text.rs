//! Writes laid-out text as `<text>`, row by row and section by section.

use eframe::egui::{Color32, FontFamily, Pos2, Rect, Stroke, TextFormat, Vec2, vec2};
use eframe::emath::{GuiRounding, Rot2};
use eframe::epaint::TextShape;
use eframe::epaint::text::{Glyph, PlacedRow};

use super::markup::{Number, is_xml, paint, placement, rotated};
use super::writer::Writer;

impl Writer {
    pub(super) fn text(&mut self, shape: &TextShape) {
        let origin = shape.pos.round_to_pixels(shape.galley.pixels_per_point);
        for (row, glyphs) in rows(shape) {
            let place = RowOrigin { origin, offset: row.pos.to_vec2(), angle: shape.angle };
            let sections = || glyphs.chunk_by(|a, b| std::ptr::eq(a.format, b.format));
            for section in sections() {
                let TextFormat { background, expand_bg, .. } = *section[0].format;
                let PlacedArea { area, bounds, turn } = place.of(font_area(section).expand(expand_bg));
                let fill = faded(shape, background);
                self.figure(bounds, "rect", &(placement(area) + &turn), fill, Stroke::NONE);
            }
            for run in glyphs.chunk_by(StyledGlyph::runs_into) {
                self.run(shape, row, place, run);
            }
            let mut rule = |area: Rect, y: f32, stroke: Stroke| {
                let ends = [area.left(), area.right()].map(|x| place.turned(vec2(x, y)));
                self.segment(ends, Stroke::new(stroke.width, faded(shape, stroke.color)));
            };
            for section in sections() {
                let (area, format) = (font_area(section), section[0].format);
                rule(area, area.bottom(), format.underline);
                rule(area, area.center().y, format.strikethrough);
            }
            rule(row.visuals.mesh_bounds, row.visuals.mesh_bounds.bottom(), shape.underline);
        }
    }

    /// Writes glyphs that share a style as one `<text>`.
    fn run(&mut self, shape: &TextShape, row: &PlacedRow, place: RowOrigin, run: &[StyledGlyph<'_>]) {
        let is_visible = |glyph: &StyledGlyph<'_>| !glyph.character.is_whitespace() && !glyph.is_control();
        let (Some(start), Some(end)) = (run.iter().position(is_visible), run.iter().rposition(is_visible))
        else {
            return;
        };
        let run = &run[start..=end];
        // The vertices have the colour, since a disabled or fading widget changes only them.
        let inked = run.iter().filter(|glyph| !glyph.placed.uv_rect.is_nothing());
        let vertices = inked.flat_map(|glyph| {
            row.visuals.mesh.vertices.iter().skip(glyph.placed.first_vertex as usize).take(4)
        });
        let Some(vertex) = vertices.clone().next() else { return };
        let colour = faded(shape, shape.override_text_color.unwrap_or(vertex.color));
        if colour.a() == 0 {
            return;
        }
        let ink = Rect::from_points(&Vec::from_iter(vertices.map(|vertex| vertex.pos)));
        let PlacedArea { bounds, turn, .. } = place.of(ink);
        let StyledGlyph { placed: glyph, format, .. } = run[0];
        let start = place.origin + place.offset + glyph.pos.to_vec2();
        let [x, y, size] = [start.x, start.y, format.font_id.size].map(Number);
        let text: String = run.iter().map(|glyph| glyph.character).collect();

        let mut attributes = format!(" x=\"{x}\" y=\"{y}\" font-size=\"{size}\"{}", paint("fill", colour));
        attributes += match format.font_id.family {
            FontFamily::Proportional => "",
            FontFamily::Monospace => " class=\"mono\"",
            FontFamily::Name(_) => " class=\"bold\"",
        };
        if format.italics {
            attributes += " font-style=\"italic\"";
        }
        if text.contains("  ") {
            attributes += " xml:space=\"preserve\"";
        }
        // Makes another font take the same room, in a viewer that lacks ours.
        if run.len() > 1 {
            let width = Number(run.iter().map(|glyph| glyph.placed.advance_width).sum());
            attributes += &format!(" textLength=\"{width}\" lengthAdjust=\"spacingAndGlyphs\"");
        }
        self.element(bounds, "text", &(attributes + &turn), &text);
    }
}

/// Where a row of text lies: `offset` from its galley's `origin`, and turned about that origin.
#[derive(Clone, Copy)]
struct RowOrigin {
    origin: Pos2,
    offset: Vec2,
    angle: f32,
}

/// An area of a row before it is turned, its bounds afterwards, and the attribute that turns it.
struct PlacedArea {
    area: Rect,
    bounds: Rect,
    turn: String,
}

impl RowOrigin {
    fn of(self, area: Rect) -> PlacedArea {
        let area = area.translate(self.origin.to_vec2() + self.offset);
        let (bounds, turn) = rotated(area, self.angle, self.origin);
        PlacedArea { area, bounds, turn }
    }

    fn turned(self, within_row: Vec2) -> Pos2 {
        self.origin + Rot2::from_angle(self.angle) * (self.offset + within_row)
    }
}

struct StyledGlyph<'a> {
    character: char,
    placed: &'a Glyph,
    format: &'a TextFormat,
}

impl StyledGlyph<'_> {
    fn is_control(&self) -> bool {
        self.character.is_control() || !is_xml(self.character)
    }

    /// Whether `next` can follow in the same `<text>`.
    fn runs_into(&self, next: &Self) -> bool {
        // resvg sets a whole `<text>` in a fallback font if one glyph needs it, as these symbols may.
        let stands_alone =
            |glyph: &Self| glyph.is_control() || ('\u{2200}'..='\u{2bff}').contains(&glyph.character);
        // Accents have no width, and lie over the letter before them.
        let is_adjacent = (next.placed.pos.x - self.placed.max_x()).abs() < 2.0
            || self.placed.advance_width.min(next.placed.advance_width) == 0.0;
        std::ptr::eq(self.format, next.format)
            && self.placed.font_face_height == next.placed.font_face_height
            && self.format.extra_letter_spacing == 0.0
            && is_adjacent
            && !stands_alone(self)
            && !stands_alone(next)
    }
}

/// Pairs glyphs with the source text, since they forget their section and repeat a letter for its accent.
fn rows(shape: &TextShape) -> Vec<(&PlacedRow, Vec<StyledGlyph<'_>>)> {
    let (galley, job) = (&shape.galley, &shape.galley.job);
    let source: Vec<_> = (job.sections.iter())
        .flat_map(|section| {
            let text = job.text.get(section.byte_range.start.0..section.byte_range.end.0);
            text.unwrap_or_default().chars().map(|character| (character, &section.format))
        })
        .collect();
    let paragraphs = source.split_inclusive(|&(character, _)| character == '\n' && job.break_on_newline);
    let mut rows = Vec::new();
    for (paragraph, wrapped) in paragraphs.zip(galley.rows.split_inclusive(|row| row.ends_with_newline)) {
        let mut source = paragraph.iter();
        for row in wrapped {
            let glyphs = row.glyphs.iter().zip(&mut source);
            let glyphs =
                glyphs.map(|(glyph, &(character, format))| StyledGlyph { character, placed: glyph, format });
            rows.push((row, Vec::from_iter(glyphs)));
        }
    }
    if galley.elided
        && let Some(last) = rows.last_mut().and_then(|(_, glyphs)| glyphs.last_mut())
    {
        last.character = last.placed.chr;
    }
    rows
}

fn font_area(glyphs: &[StyledGlyph<'_>]) -> Rect {
    glyphs.iter().fold(Rect::NOTHING, |area, glyph| area | glyph.placed.font_rect())
}

fn faded(shape: &TextShape, colour: Color32) -> Color32 {
    let colour = if colour == Color32::PLACEHOLDER { shape.fallback_color } else { colour };
    match shape.opacity_factor {
        1.0.. => colour,
        opacity @ 0.0.. => colour.gamma_multiply(opacity),
        _ => Color32::TRANSPARENT,
    }
}
