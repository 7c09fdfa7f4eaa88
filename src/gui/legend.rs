//! The row of keys that says what a view's marks mean, and the marks that views and keys share.

use eframe::egui::{self, Align2, Color32, Painter, Rangef, Rect, Sense, Shape, StrokeKind, Ui, pos2, vec2};

use super::theme::{self, INK, Theme};

pub const HEIGHT: f32 = 18.0;
const SWATCH: egui::Vec2 = vec2(16.0, 10.0);
const KEY_GAP: f32 = 14.0;
const HATCH_PITCH: f32 = 6.0;
const MORE: &str = "more…";

#[derive(Clone, Copy)]
pub enum Swatch {
    Fill(Color32),
    Hatched,
    Waiting,
    /// A dashed frame.
    Before,
    Frame(Color32),
    Line(Color32),
    Dashes(Color32),
    Dot(Color32),
    /// The colours of a magnitude, from 0 to 1.
    Scale(fn(f32) -> Color32),
    Sign(&'static str),
}

pub struct Key {
    pub swatch: Swatch,
    pub name: &'static str,
    pub help: &'static str,
}

pub fn key(swatch: Swatch, name: &'static str, help: &'static str) -> Key {
    Key { swatch, name, help }
}

/// Stripes across whatever `painter` is clipped to, for stolen work.
pub fn hatch(painter: &Painter, rows: Rangef) {
    let (visible, slant) = (painter.clip_rect(), rows.span());
    let stripes = ((visible.left() - slant) / HATCH_PITCH) as i32..=(visible.right() / HATCH_PITCH) as i32;
    for x in stripes.map(|stripe| stripe as f32 * HATCH_PITCH) {
        painter.line_segment([pos2(x, rows.max), pos2(x + slant, rows.min)], (1.5, INK.gamma_multiply(0.55)));
    }
}

/// A dotted line, for waiting.
pub fn dots(painter: &Painter, across: Rangef, y: f32, colour: Color32) {
    const PITCH: f32 = 5.0;
    let visible = across.intersection(painter.clip_rect().x_range());
    for dot in (visible.min / PITCH).ceil() as i32..=((visible.max - 2.0) / PITCH).floor() as i32 {
        painter.rect_filled(
            Rect::from_min_size(pos2(dot as f32 * PITCH, y - 1.0), vec2(2.0, 2.0)),
            0,
            colour,
        );
    }
}

/// A dashed frame, for the run before.
pub fn dashed_frame(painter: &Painter, area: Rect, colour: Color32) {
    let area = area.intersect(painter.clip_rect().expand(4.0));
    let corners =
        [area.left_top(), area.right_top(), area.right_bottom(), area.left_bottom(), area.left_top()];
    if area.is_positive() {
        painter.extend(Shape::dashed_line(&corners, (1.2, colour), 4.0, 3.0));
    }
}

impl Swatch {
    fn paint(self, painter: &Painter, area: Rect, theme: &Theme) {
        let ends = [area.left_center(), area.right_center()];
        match self {
            Self::Fill(colour) => _ = painter.rect_filled(area, 2, colour),
            Self::Hatched => {
                painter.rect_filled(area, 2, theme::NO_WORKER);
                hatch(&painter.with_clip_rect(area), area.y_range());
            }
            Self::Waiting => dots(painter, area.x_range(), area.center().y, theme.muted),
            Self::Before => dashed_frame(painter, area, theme.muted),
            Self::Frame(colour) => _ = painter.rect_stroke(area, 2, (1.5, colour), StrokeKind::Inside),
            Self::Line(colour) => _ = painter.line_segment(ends, (2.0, colour)),
            Self::Dashes(colour) => painter.extend(Shape::dashed_line(&ends, (2.0, colour), 4.0, 2.0)),
            Self::Dot(colour) => _ = painter.circle_filled(area.center(), 4.5, colour),
            Self::Scale(colour) => scale(painter, area, colour),
            Self::Sign(sign) => {
                _ = painter.text(area.center(), Align2::CENTER_CENTER, sign, theme::bold(12.0), theme.text)
            }
        }
    }
}

/// A magnitude's colours from left to right.
pub fn scale(painter: &Painter, area: Rect, colour: impl Fn(f32) -> Color32) {
    let steps = (area.width() / 4.0).ceil();
    for step in (0..steps as usize).map(|step| step as f32) {
        let x = |step: f32| area.left() + area.width() * step / steps;
        let own = Rect::from_x_y_ranges(x(step)..=(x(step + 1.0) + 0.5).min(area.right()), area.y_range());
        painter.rect_filled(own, 0, colour(step / (steps - 1.0).max(1.0)));
    }
}

/// The keys in one row of `area`. Those that do not fit are in the tooltip of a last one.
pub fn show(ui: &Ui, area: Rect, owner: &str, keys: &[Key]) {
    let (theme, painter, mut left) = (Theme::of(ui), ui.painter(), area.left());
    let write = |text: &str| painter.layout_no_wrap(text.to_owned(), theme::small(), theme.muted);
    for (number, key) in keys.iter().enumerate() {
        let (name, id) = (write(key.name), egui::Id::unique(("key", owner, number)));
        let right = left + SWATCH.x + 5.0 + name.size().x;
        let reserved = if number + 1 < keys.len() { KEY_GAP + write(MORE).size().x } else { 0.0 };
        if right + reserved > area.right() {
            let more = painter.text(
                pos2(left, area.center().y),
                Align2::LEFT_CENTER,
                MORE,
                theme::small(),
                theme.accent,
            );
            ui.interact(more, id, Sense::hover())
                .on_hover_ui(|ui| keys[number..].iter().for_each(|key| in_full(ui, key)));
            return;
        }
        key.swatch.paint(
            painter,
            Align2::LEFT_CENTER.anchor_size(pos2(left, area.center().y), SWATCH),
            theme,
        );
        painter.galley(pos2(right - name.size().x, area.center().y - name.size().y / 2.0), name, theme.muted);
        ui.interact(Rect::from_x_y_ranges(left..=right, area.y_range()), id, Sense::hover())
            .on_hover_text(key.help);
        left = right + KEY_GAP;
    }
}

fn in_full(ui: &mut Ui, key: &Key) {
    ui.horizontal(|ui| {
        let area = ui.allocate_space(SWATCH).1;
        key.swatch.paint(ui.painter(), area, Theme::of(ui));
        ui.add(egui::Label::new(format!("{}: {}", key.name, key.help)).wrap());
    });
}
