//! Writes egui's shapes as SVG, snapped to whole points where egui would snap them to pixels.

mod markup;
#[cfg(test)]
mod tests;
mod text;
mod writer;

use eframe::egui::{Color32, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2};
use eframe::emath::GuiRounding;
use eframe::epaint::{
    ColorMode, EllipseShape, Mesh, PathStroke, RectShape, TessellationOptions, Tessellator, TextureId,
};

use super::frame::Picture;
use markup::{FAR, Number, Point, escaped, placement, rotated};
use writer::Writer;

/// egui does not adapt Inter to its size, so neither may a viewer.
const STYLE: &str = "text{font-family:Inter,'Helvetica Neue',Arial,'Liberation Sans','DejaVu Sans Condensed',sans-serif;font-optical-sizing:none}\
    .mono{font-family:'JetBrains Mono',Menlo,Consolas,monospace}.bold{font-weight:600}";

pub fn document(picture: &Picture) -> String {
    let size = picture.size.max(Vec2::ZERO);
    let (canvas, width, height) = (Rect::from_min_size(Pos2::ZERO, size), Number(size.x), Number(size.y));
    let out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<title>{}</title>\n<style>{STYLE}</style>\n",
        escaped(&picture.title)
    );
    let mut writer = Writer::new(out, canvas);
    writer.rect(&RectShape::filled(canvas, 0, picture.background).with_round_to_pixels(false));
    for clipped in &picture.shapes {
        writer.clip = clipped.clip_rect.round_to_pixels(1.0).intersect(canvas);
        if writer.clip.is_positive() {
            writer.shape(&clipped.shape);
        }
    }
    writer.finish()
}

impl Writer {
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
}
