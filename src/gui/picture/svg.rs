//! Writes egui's shapes as SVG, snapped to whole points where egui would snap them to pixels.

use std::collections::HashSet;
use std::fmt::{self, Display};

use eframe::egui::{Color32, FontFamily, Pos2, Rect, Shape, Stroke, StrokeKind, TextFormat, Vec2, vec2};
use eframe::emath::{GuiRounding, Rot2};
use eframe::epaint::text::{Glyph, PlacedRow};
use eframe::epaint::{
    ColorMode, EllipseShape, Mesh, PathStroke, RectShape, TessellationOptions, Tessellator, TextShape,
    TextureId,
};

use super::Picture;

/// egui does not adapt Inter to its size, so neither may a viewer.
const STYLE: &str = "text{font-family:Inter,'Helvetica Neue',Arial,sans-serif;font-optical-sizing:none}\
    .mono{font-family:'JetBrains Mono',Menlo,Consolas,monospace}.bold{font-weight:600}";
/// Stands in for infinity, as it does in egui's tessellator.
const FAR: f32 = 1e7;

pub fn document(picture: &Picture) -> String {
    let size = picture.size.max(Vec2::ZERO);
    let (canvas, width, height) = (Rect::from_min_size(Pos2::ZERO, size), Number(size.x), Number(size.y));
    let out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<title>{}</title>\n<style>{STYLE}</style>\n",
        escaped(&picture.title)
    );
    let mut writer = Writer { out, canvas, clip: canvas, open_clip: None, clip_names: HashSet::new() };
    writer.rect(&RectShape::filled(canvas, 0, picture.background).with_round_to_pixels(false));
    for clipped in &picture.shapes {
        writer.clip = clipped.clip_rect.round_to_pixels(1.0).intersect(canvas);
        if writer.clip.is_positive() {
            writer.shape(&clipped.shape);
        }
    }
    writer.close_clip();
    writer.out + "</svg>\n"
}

struct Writer {
    out: String,
    canvas: Rect,
    /// The clip of the shape being written.
    clip: Rect,
    /// The clip of the `<g>` that is still open.
    open_clip: Option<Rect>,
    clip_names: HashSet<String>,
}

impl Writer {
    /// Writes an element that lies within `bounds`, if it can be seen. `content` is plain text.
    fn element(&mut self, bounds: Rect, name: &str, attributes: &str, content: &str) {
        // Every number passes through here, so this one check covers them all.
        if !bounds.intersect(self.clip).is_positive() || attributes.contains("NaN") {
            return;
        }
        if self.open_clip != Some(self.clip) {
            self.close_clip();
            if !self.clip.contains_rect(bounds.intersect(self.canvas)) {
                self.open_clip();
            }
        }
        self.out += &match content {
            "" => format!("<{name}{attributes}/>\n"),
            _ => format!("<{name}{attributes}>{}</{name}>\n", escaped(content)),
        };
    }

    fn open_clip(&mut self) {
        // Named after its corners, a clip stays right when several pictures share a web page.
        let Rect { min, max } = self.clip;
        let name = format!("c{}-{}-{}-{}", Number(min.x), Number(min.y), Number(max.x), Number(max.y));
        if self.clip_names.insert(name.clone()) {
            self.out += &format!("<clipPath id=\"{name}\"><rect{}/></clipPath>\n", placement(self.clip));
        }
        self.out += &format!("<g clip-path=\"url(#{name})\">\n");
        self.open_clip = Some(self.clip);
    }

    fn close_clip(&mut self) {
        if self.open_clip.take().is_some() {
            self.out += "</g>\n";
        }
    }

    /// Writes a figure whose stroke is centred on the edge of `outline`.
    fn figure(&mut self, outline: Rect, name: &str, geometry: &str, fill: Color32, stroke: Stroke) {
        let (mut attributes, mut bounds) = (format!("{geometry}{}", paint("fill", fill)), outline);
        if stroke.width > 0.0 && stroke.color.a() > 0 {
            attributes += &paint("stroke", stroke.color);
            if stroke.width != 1.0 {
                attributes += &format!(" stroke-width=\"{}\"", Number(stroke.width));
            }
            bounds = outline.expand(stroke.width / 2.0);
        } else if fill.a() == 0 {
            return;
        }
        self.element(bounds, name, &attributes, "");
    }

    fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Noop | Shape::Callback(_) | Shape::Clear(_) => {}
            Shape::Vec(shapes) => shapes.iter().for_each(|shape| self.shape(shape)),
            Shape::Rect(rect) => self.rect(rect),
            Shape::Circle(circle) => self.ellipse(&EllipseShape {
                stroke: circle.stroke,
                ..EllipseShape::filled(circle.center, Vec2::splat(circle.radius), circle.fill)
            }),
            Shape::Ellipse(ellipse) => self.ellipse(ellipse),
            Shape::LineSegment { points, stroke } => self.segment(*points, *stroke),
            Shape::Path(path) => self.path(shape, 'L', &path.points, path.closed, path.fill, &path.stroke),
            Shape::QuadraticBezier(curve) => {
                self.path(shape, 'Q', &curve.points, curve.closed, curve.fill, &curve.stroke);
            }
            Shape::CubicBezier(curve) => {
                self.path(shape, 'C', &curve.points, curve.closed, curve.fill, &curve.stroke);
            }
            Shape::Band(_) => self.tessellated(shape),
            Shape::Mesh(mesh) => self.mesh(mesh),
            Shape::Text(text) => self.text(text),
        }
    }

    fn rect(&mut self, shape: &RectShape) {
        let RectShape { mut rect, corner_radius: radii, mut fill, mut stroke, angle, .. } = *shape;
        if shape.blur_width > 1.0 || shape.brush.is_some() || rect.any_nan() || rect.is_negative() {
            return;
        }
        let outset = match shape.stroke_kind {
            _ if stroke.is_empty() => 0.0,
            StrokeKind::Inside => -stroke.width / 2.0,
            StrokeKind::Middle => 0.0,
            StrokeKind::Outside => stroke.width / 2.0,
        };
        rect = rect.intersect(Rect::ZERO.expand(FAR / 4.0));
        if shape.round_to_pixels != Some(false) {
            for (start, end) in [(&mut rect.min.x, &mut rect.max.x), (&mut rect.min.y, &mut rect.max.y)] {
                if shape.stroke_kind == StrokeKind::Middle && !stroke.is_empty() {
                    stroke.round_center_to_pixel(1.0, start);
                    stroke.round_center_to_pixel(1.0, end);
                } else if *end - *start > 0.9 {
                    (*start, *end) = (start.round(), end.round().max(start.round() + 1.0));
                }
            }
        }
        rect = rect.expand(outset);
        // SVG would draw nothing at all where the stroke leaves no inside.
        if !stroke.is_empty() && rect.size().min_elem() <= stroke.width {
            (rect, fill, stroke) = (rect.expand(stroke.width / 2.0), stroke.color, Stroke::NONE);
        }
        let [nw, ne, se, sw] = [radii.nw, radii.ne, radii.se, radii.sw].map(|radius| match radius {
            0 => 0.0,
            _ => (f32::from(radius) + outset).min(rect.size().min_elem() / 2.0).max(0.0),
        });
        let (bounds, turn) = rotated(rect, angle, rect.center());
        if !radii.is_same() {
            let corners = [
                (rect.left_top(), nw, Vec2::DOWN),
                (rect.right_top(), ne, Vec2::LEFT),
                (rect.right_bottom(), se, Vec2::UP),
                (rect.left_bottom(), sw, Vec2::RIGHT),
            ];
            let arcs = corners.map(|(corner, radius, back)| {
                let (from, to) = (Point(corner + radius * back), Point(corner + radius * back.rot90()));
                format!("{from}A{0} {0} 0 0 1 {to}", Number(radius))
            });
            self.figure(bounds, "path", &format!(" d=\"M{}Z\"{turn}", arcs.join("L")), fill, stroke);
        } else if nw == 0.0 && angle == 0.0 && stroke.is_empty() {
            // Cutting a plain rectangle down saves a clip.
            let visible = rect.intersect(self.clip);
            self.figure(visible, "rect", &placement(visible), fill, stroke);
        } else {
            let geometry = format!("{} rx=\"{}\"{turn}", placement(rect), Number(nw));
            self.figure(bounds, "rect", &geometry, fill, stroke);
        }
    }

    fn ellipse(&mut self, &EllipseShape { center, radius, fill, stroke, angle }: &EllipseShape) {
        if radius.min_elem() <= 0.0 {
            return;
        }
        // egui strokes round shapes on the outside.
        let radius = radius + Vec2::splat(if stroke.is_empty() { 0.0 } else { stroke.width / 2.0 });
        let (bounds, turn) = rotated(Rect::from_center_size(center, 2.0 * radius), angle, center);
        let [cx, cy, rx, ry] = [center.x, center.y, radius.x, radius.y].map(Number);
        if radius.x == radius.y {
            self.figure(bounds, "circle", &format!(" cx=\"{cx}\" cy=\"{cy}\" r=\"{rx}\""), fill, stroke);
        } else {
            let geometry = format!(" cx=\"{cx}\" cy=\"{cy}\" rx=\"{rx}\" ry=\"{ry}\"{turn}");
            self.figure(bounds, "ellipse", &geometry, fill, stroke);
        }
    }

    fn segment(&mut self, [mut from, mut to]: [Pos2; 2], stroke: Stroke) {
        for axis in 0..2 {
            if from[axis] == to[axis] {
                stroke.round_center_to_pixel(1.0, &mut from[axis]);
                to[axis] = from[axis];
            }
        }
        if stroke.width > 0.0 && stroke.color.a() > 0 {
            // A level or upright line stops at its ends, and so needs no clip if it spans one exactly.
            let reach = vec2(f32::from(from.y != to.y), f32::from(from.x != to.x)) * stroke.width / 2.0;
            let (colour, width) = (paint("stroke", stroke.color), Number(stroke.width));
            let attributes =
                format!(" d=\"M{} {}\"{colour} stroke-width=\"{width}\"", Point(from), Point(to));
            self.element(Rect::from_two_pos(from, to).expand2(reach), "path", &attributes, "");
        }
    }

    fn path(
        &mut self,
        shape: &Shape,
        command: char,
        points: &[Pos2],
        closed: bool,
        fill: Color32,
        stroke: &PathStroke,
    ) {
        let is_whole = points.iter().all(|point| point.is_finite());
        let stroke = match stroke.color {
            ColorMode::Solid(colour) if stroke.kind == StrokeKind::Middle || stroke.is_empty() => {
                Stroke::new(stroke.width, colour)
            }
            _ if is_whole && stroke.width.is_finite() => return self.tessellated(shape),
            _ => return,
        };
        let (mut steps, mut outline) = (String::new(), Rect::NOTHING);
        // A point that is not finite leaves a gap in a line, and spoils a curve.
        for stretch in points.split(|point| !point.is_finite()).filter(|_| is_whole || command == 'L') {
            if let [first, rest @ ..] = stretch
                && !rest.is_empty()
            {
                let rest: Vec<_> = rest.iter().map(|&point| Point(point).to_string()).collect();
                steps += &format!("M{}{command}{}", Point(*first), rest.join(" "));
                outline |= Rect::from_points(stretch);
            }
        }
        let (end, fill) = if closed { ("Z", fill) } else { ("", Color32::TRANSPARENT) };
        self.figure(outline, "path", &format!(" d=\"{steps}{end}\""), fill, stroke);
    }

    /// Writes as triangles a shape that SVG has no word for.
    fn tessellated(&mut self, shape: &Shape) {
        let options = TessellationOptions { feathering: false, ..Default::default() };
        let mut mesh = Mesh::default();
        Tessellator::new(1.0, options, [1, 1], Vec::new()).tessellate_shape(shape.clone(), &mut mesh);
        self.mesh(&mesh);
    }

    /// Gives each triangle its mean colour. Neighbours that are alike share a path, or seams would show.
    fn mesh(&mut self, mesh: &Mesh) {
        if mesh.texture_id != TextureId::default() || !mesh.is_valid() {
            return;
        }
        let triangles: Vec<_> = (mesh.indices.as_chunks().0.iter())
            .map(|corners: &[u32; 3]| corners.map(|index| mesh.vertices[index as usize]))
            .map(|[a, b, c]| {
                ([a.pos, b.pos, c.pos], a.color.lerp_to_gamma(b.color, 0.5).lerp_to_gamma(c.color, 1.0 / 3.0))
            })
            .filter(|(corners, _)| corners.iter().all(|corner| corner.is_finite()))
            .collect();
        for alike in triangles.chunk_by(|a, b| a.1 == b.1) {
            let (mut steps, mut outline) = (String::new(), Rect::NOTHING);
            for &([a, b, c], _) in alike {
                // Overlapping triangles would cancel if they wound opposite ways.
                let (b, c) = if (b - a).rot90().dot(c - a) > 0.0 { (b, c) } else { (c, b) };
                steps += &format!("M{} {} {}Z", Point(a), Point(b), Point(c));
                outline |= Rect::from_points(&[a, b, c]);
            }
            self.figure(outline, "path", &format!(" d=\"{steps}\""), alike[0].1, Stroke::NONE);
        }
    }

    fn text(&mut self, shape: &TextShape) {
        let origin = shape.pos.round_to_pixels(shape.galley.pixels_per_point);
        for (row, letters) in rows(shape) {
            let place = RowOrigin { origin, offset: row.pos.to_vec2(), angle: shape.angle };
            let sections = || letters.chunk_by(|a, b| std::ptr::eq(a.format, b.format));
            for section in sections() {
                let TextFormat { background, expand_bg, .. } = *section[0].format;
                let (area, bounds, turn) = place.of(font_area(section).expand(expand_bg));
                let fill = faded(shape, background);
                self.figure(bounds, "rect", &(placement(area) + &turn), fill, Stroke::NONE);
            }
            for run in letters.chunk_by(Letter::runs_into) {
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

    /// Writes letters that share a style as one `<text>`.
    fn run(&mut self, shape: &TextShape, row: &PlacedRow, place: RowOrigin, run: &[Letter<'_>]) {
        let is_visible = |letter: &Letter<'_>| !letter.character.is_whitespace() && !letter.is_control();
        let (Some(start), Some(end)) = (run.iter().position(is_visible), run.iter().rposition(is_visible))
        else {
            return;
        };
        let run = &run[start..=end];
        // The vertices have the colour, since a disabled or fading widget changes only them.
        let inked = run.iter().filter(|letter| !letter.glyph.uv_rect.is_nothing());
        let vertices = inked.flat_map(|letter| {
            row.visuals.mesh.vertices.iter().skip(letter.glyph.first_vertex as usize).take(4)
        });
        let Some(vertex) = vertices.clone().next() else { return };
        let colour = faded(shape, shape.override_text_color.unwrap_or(vertex.color));
        if colour.a() == 0 {
            return;
        }
        let ink = Rect::from_points(&Vec::from_iter(vertices.map(|vertex| vertex.pos)));
        let (_, bounds, turn) = place.of(ink);
        let Letter { glyph, format, .. } = run[0];
        let start = place.origin + place.offset + glyph.pos.to_vec2();
        let [x, y, size] = [start.x, start.y, format.font_id.size].map(Number);
        let text: String = run.iter().map(|letter| letter.character).collect();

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
            let width = Number(run.iter().map(|letter| letter.glyph.advance_width).sum());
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

impl RowOrigin {
    /// An area of the row before it is turned, its bounds afterwards, and the attribute that turns it.
    fn of(self, area: Rect) -> (Rect, Rect, String) {
        let area = area.translate(self.origin.to_vec2() + self.offset);
        let (bounds, turn) = rotated(area, self.angle, self.origin);
        (area, bounds, turn)
    }

    fn turned(self, within_row: Vec2) -> Pos2 {
        self.origin + Rot2::from_angle(self.angle) * (self.offset + within_row)
    }
}

struct Letter<'a> {
    character: char,
    glyph: &'a Glyph,
    format: &'a TextFormat,
}

impl Letter<'_> {
    fn is_control(&self) -> bool {
        self.character.is_control() || !is_xml(self.character)
    }

    /// Whether `next` can follow in the same `<text>`.
    fn runs_into(&self, next: &Self) -> bool {
        // resvg sets a whole `<text>` in a fallback font if one glyph needs it, as these symbols may.
        let stands_alone =
            |letter: &Self| letter.is_control() || ('\u{2200}'..='\u{2bff}').contains(&letter.character);
        // Accents have no width, and lie over the letter before them.
        let is_adjacent = (next.glyph.pos.x - self.glyph.max_x()).abs() < 2.0
            || self.glyph.advance_width.min(next.glyph.advance_width) == 0.0;
        std::ptr::eq(self.format, next.format)
            && self.glyph.font_face_height == next.glyph.font_face_height
            && self.format.extra_letter_spacing == 0.0
            && is_adjacent
            && !stands_alone(self)
            && !stands_alone(next)
    }
}

/// Pairs glyphs with the source text, since they forget their section and repeat a letter for its accent.
fn rows(shape: &TextShape) -> Vec<(&PlacedRow, Vec<Letter<'_>>)> {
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
            let letters = row.glyphs.iter().zip(&mut source);
            let letters = letters.map(|(glyph, &(character, format))| Letter { character, glyph, format });
            rows.push((row, Vec::from_iter(letters)));
        }
    }
    if galley.elided
        && let Some(last) = rows.last_mut().and_then(|(_, letters)| letters.last_mut())
    {
        last.character = last.glyph.chr;
    }
    rows
}

fn font_area(letters: &[Letter<'_>]) -> Rect {
    letters.iter().fold(Rect::NOTHING, |area, letter| area | letter.glyph.font_rect())
}

fn faded(shape: &TextShape, colour: Color32) -> Color32 {
    let colour = if colour == Color32::PLACEHOLDER { shape.fallback_color } else { colour };
    match shape.opacity_factor {
        1.0.. => colour,
        opacity @ 0.0.. => colour.gamma_multiply(opacity),
        _ => Color32::TRANSPARENT,
    }
}

/// The bounds of `area` once turned about `pivot`, and the attribute that turns it.
fn rotated(area: Rect, angle: f32, pivot: Pos2) -> (Rect, String) {
    if angle == 0.0 {
        return (area, String::new());
    }
    let bounds = area.translate(-pivot.to_vec2()).rotate_bb(Rot2::from_angle(angle));
    let attribute = format!(" transform=\"rotate({} {})\"", Number(angle.to_degrees()), Point(pivot));
    (bounds.translate(pivot.to_vec2()), attribute)
}

fn placement(area: Rect) -> String {
    let [x, y, width, height] = [area.left(), area.top(), area.width(), area.height()].map(Number);
    format!(" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"")
}

fn paint(property: &str, colour: Color32) -> String {
    let [red, green, blue, alpha] = colour.to_srgba_unmultiplied();
    let solid = format!(" {property}=\"#{red:02x}{green:02x}{blue:02x}\"");
    match alpha {
        0 => format!(" {property}=\"none\""),
        u8::MAX => solid,
        _ => format!("{solid} {property}-opacity=\"{:.3}\"", f32::from(alpha) / 255.0),
    }
}

fn is_xml(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

fn escaped(text: &str) -> String {
    text.replace(|character| !is_xml(character), "")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// Shown with two decimals at most.
struct Number(f32);

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero drops the sign of a negative zero.
        ((f64::from(self.0.clamp(-FAR, FAR)) * 100.0).round() / 100.0 + 0.0).fmt(formatter)
    }
}

struct Point(Pos2);

impl Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", Number(self.0.x), Number(self.0.y))
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::text::{LayoutJob, TextWrapping};
    use eframe::egui::{Align2, pos2};
    use resvg::usvg::roxmltree::Document;

    use super::*;
    use crate::gui::theme;

    /// The content of each `name` element, or its `attribute`.
    fn found(picture: &Picture, name: &str, attribute: Option<&str>) -> Vec<String> {
        let svg = picture.svg();
        let document = Document::parse(&svg).unwrap();
        let elements = document.descendants().filter(|node| node.has_tag_name(name));
        let values = elements.map(|node| attribute.map_or(node.text(), |name| node.attribute(name)));
        values.map(|value| value.unwrap_or_default().to_owned()).collect()
    }

    fn laid_out(job: &LayoutJob) -> Picture {
        Picture::painted(|painter| painter.galley(Pos2::ZERO, painter.layout_job(job.clone()), Color32::RED))
    }

    #[test]
    fn text_stays_text() {
        let text = "</text><script>&\"NaN]]>";
        let mut picture = Picture::painted(|painter| {
            painter.text(Pos2::ZERO, Align2::LEFT_TOP, format!("{text}\u{1}"), theme::body(), Color32::WHITE);
        });
        picture.title = format!("\0{text}\u{ffff}");
        assert_eq!(found(&picture, "title", None), [text]);
        assert_eq!(found(&picture, "text", None), [text]);
        assert!(found(&picture, "script", None).is_empty());
    }

    #[test]
    fn sections_keep_their_style_across_rows() {
        let mut job = LayoutJob::default();
        job.append("µ  x\u{301}\n\nfirst ", 0.0, TextFormat::simple(theme::body(), Color32::PLACEHOLDER));
        job.append("second\nthird", 0.0, TextFormat::simple(theme::bold(12.0), Color32::BLUE));
        job.append("4", 0.0, TextFormat::simple(theme::figure(), Color32::GREEN));
        let picture = laid_out(&job);
        assert_eq!(found(&picture, "text", None), ["µ  x\u{301}", "first", "second", "third", "4"]);
        assert_eq!(found(&picture, "text", Some("class")), ["", "", "bold", "bold", "mono"]);
        assert_eq!(found(&picture, "text", Some("fill"))[1..], ["#ff0000", "#0000ff", "#0000ff", "#00ff00"]);
    }

    #[test]
    fn elided_text_ends_in_an_ellipsis() {
        let mut job = LayoutJob::simple_singleline("0123456789".into(), theme::figure(), Color32::WHITE);
        job.wrap = TextWrapping::truncate_at_width(40.0);
        assert_eq!(found(&laid_out(&job), "text", None), ["0123…"]);
    }

    #[test]
    fn only_shapes_that_cross_a_clip_get_one_and_they_share_it() {
        let circles = |centres: &[f32]| {
            let picture = Picture::painted(|painter| {
                let painter = painter.with_clip_rect(Rect::from_min_max(Pos2::ZERO, pos2(50.0, 50.0)));
                for &x in centres {
                    painter.circle_filled(pos2(x, 20.0), 5.0, Color32::RED);
                }
            });
            ["circle", "clipPath", "g"].map(|name| found(&picture, name, None).len())
        };
        assert_eq!(circles(&[2.0, 20.0, 90.0]), [2, 0, 0]);
        assert_eq!(circles(&[48.0, 20.0, 52.0]), [3, 1, 1]);
    }

    #[test]
    fn numbers_that_are_not_finite_never_reach_the_file() {
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let (good, bad_point, stroke) = (pos2(5.0, 5.0), pos2(bad, 9.0), Stroke::new(1.0, Color32::RED));
            let picture = Picture::painted(|painter| {
                painter.line(vec![good, pos2(6.0, 7.0), bad_point, pos2(8.0, 9.0), good], stroke);
                painter.line_segment([good, bad_point], stroke);
                painter.line(vec![good, pos2(6.0, 7.0)], PathStroke::new(bad, Color32::RED).outside());
                painter.circle(good, bad, Color32::RED, (bad, Color32::RED));
                painter.rect_filled(Rect::from_min_max(good, bad_point), 2, Color32::RED);
                let galley = painter.layout_no_wrap("text".into(), theme::body(), Color32::RED);
                painter.add(TextShape::new(bad_point, galley.clone(), Color32::RED));
                painter.add(TextShape::new(good, galley, Color32::RED).with_angle(bad));
            });
            let svg = picture.svg();
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
            assert_eq!(found(&picture, "path", Some("d"))[0], "M5 5L6 7M8 9L5 5");
            picture.png(1.0).unwrap();
        }
    }
}
