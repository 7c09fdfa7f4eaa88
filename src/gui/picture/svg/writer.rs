//! Writes SVG elements, each within the clip that it needs.

use std::collections::HashSet;

use eframe::egui::{Color32, Pos2, Rect, Stroke, vec2};

use super::markup::{Number, Point, escaped, paint, placement};

pub struct Writer {
    out: String,
    canvas: Rect,
    /// The clip of the shape being written.
    pub clip: Rect,
    /// The clip of the `<g>` that is still open.
    open_clip: Option<Rect>,
    clip_names: HashSet<String>,
}

impl Writer {
    /// Goes on from `out`, which holds the document's head.
    pub fn new(out: String, canvas: Rect) -> Self {
        Self { out, canvas, clip: canvas, open_clip: None, clip_names: HashSet::new() }
    }

    pub fn finish(mut self) -> String {
        self.close_clip();
        self.out + "</svg>\n"
    }

    /// Writes an element that lies within `bounds`, if it can be seen. `content` is plain text.
    pub fn element(&mut self, bounds: Rect, name: &str, attributes: &str, content: &str) {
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
    pub fn figure(&mut self, outline: Rect, name: &str, geometry: &str, fill: Color32, stroke: Stroke) {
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

    pub fn segment(&mut self, [mut from, mut to]: [Pos2; 2], stroke: Stroke) {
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
}
