//! Numbers, colours and text as SVG spells them.

use std::fmt::{self, Display};

use eframe::egui::{Color32, Pos2, Rect};
use eframe::emath::Rot2;

/// Stands in for infinity, as it does in egui's tessellator.
pub const FAR: f32 = 1e7;

/// The bounds of `area` once turned about `pivot`, and the attribute that turns it.
pub fn rotated(area: Rect, angle: f32, pivot: Pos2) -> (Rect, String) {
    if angle == 0.0 {
        return (area, String::new());
    }
    let bounds = area.translate(-pivot.to_vec2()).rotate_bb(Rot2::from_angle(angle));
    let attribute = format!(" transform=\"rotate({} {})\"", Number(angle.to_degrees()), Point(pivot));
    (bounds.translate(pivot.to_vec2()), attribute)
}

pub fn placement(area: Rect) -> String {
    let [x, y, width, height] = [area.left(), area.top(), area.width(), area.height()].map(Number);
    format!(" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"")
}

pub fn paint(property: &str, colour: Color32) -> String {
    let [red, green, blue, alpha] = colour.to_srgba_unmultiplied();
    let solid = format!(" {property}=\"#{red:02x}{green:02x}{blue:02x}\"");
    match alpha {
        0 => format!(" {property}=\"none\""),
        u8::MAX => solid,
        _ => format!("{solid} {property}-opacity=\"{:.3}\"", f32::from(alpha) / 255.0),
    }
}

pub fn is_xml(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

pub fn escaped(text: &str) -> String {
    text.replace(|character| !is_xml(character), "")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// Shown with two decimals at most.
pub struct Number(pub f32);

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero drops the sign of a negative zero.
        ((f64::from(self.0.clamp(-FAR, FAR)) * 100.0).round() / 100.0 + 0.0).fmt(formatter)
    }
}

pub struct Point(pub Pos2);

impl Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", Number(self.0.x), Number(self.0.y))
    }
}
