//! Shapes that several views share.

use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, StrokeKind, vec2};
use eframe::epaint::TextShape;

use super::scene::{Scene, Shown};
use crate::gui::legend::{self, Key, Swatch, key};
use crate::gui::theme::{self, INK, Theme};
use crate::op::{Form, Value};
use crate::trace::{Pass, Place, Role, Trace};

/// The room for row labels, which lines up the views' left edges.
pub const GUTTER: f32 = 66.0;
/// As wide as the timeline's column of busy shares.
pub const RIGHT_MARGIN: f32 = 74.0;
/// The strength of work that has not happened yet.
pub const FUTURE: f32 = 0.16;

/// Teammates share their team's colour.
pub fn lane_colour(trace: &Trace, lane: usize) -> Color32 {
    match trace.role(lane) {
        Role::Member { team, .. } => Theme::worker(team as usize),
        Role::Unit { unit, .. } => Theme::worker(unit as usize),
        Role::Idle => theme::IDLE,
        Role::Worker | Role::Slot => Theme::worker(lane),
    }
}

/// The keys of work that was stolen, and of a fault, if the run has those.
pub fn common_keys(Shown { report, trace, .. }: Shown, theme: &Theme) -> impl Iterator<Item = Key> {
    let stolen = key(
        Swatch::Hatched,
        "stolen",
        "Taken from the back of another worker's queue. In the timeline, an arc leads from that worker.",
    );
    let wrong =
        key(Swatch::Frame(theme.bad), "went wrong", "Where the verifier found the first wrong value.");
    [(trace.steals() > 0).then_some(stolen), report.verdict.wrong_at.map(|_| wrong)].into_iter().flatten()
}

/// Maps a range of values onto a range of x.
#[derive(Clone, Copy)]
pub struct Axis {
    pub from: f64,
    pub to: f64,
    pub left: f32,
    pub right: f32,
}

impl Axis {
    pub fn x(self, value: u64) -> f32 {
        let share = (value as f64 - self.from) / (self.to - self.from).max(f64::MIN_POSITIVE);
        // Far outside the view, a coordinate would lose the precision that its shape needs.
        self.left + (self.right - self.left) * share.clamp(-1.0, 2.0) as f32
    }

    pub fn value(self, x: f32) -> f64 {
        self.from + f64::from(x - self.left) * self.per_point()
    }

    pub fn per_point(self) -> f64 {
        (self.to - self.from) / f64::from((self.right - self.left).max(1.0))
    }

    /// Round values about `spacing` points apart, and the step between them.
    pub fn ticks(self, spacing: f32) -> (impl Iterator<Item = u64>, u64) {
        let rough = (self.per_point() * f64::from(spacing)).max(1.0);
        let decade = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * decade)
            .find(|step| *step >= rough)
            .unwrap_or(10.0 * decade) as u64;
        (((self.from as u64).div_ceil(step)..=self.to as u64 / step).map(move |tick| tick * step), step)
    }
}

/// Leaves a gap between neighbouring cells that are wide enough for one.
pub fn cell(left: f32, right: f32, rows: eframe::egui::Rangef) -> Rect {
    let gap = if right - left > 4.0 { 1.0 } else { 0.0 };
    Rect::from_x_y_ranges(left..=(right - gap).max(left + 1.0), rows)
}

impl Scene<'_> {
    pub fn label(&self, at: Pos2, anchor: Align2, text: impl ToString) -> Rect {
        self.painter.text(at, anchor, text, theme::small(), self.theme.muted)
    }

    pub fn tick_label(&self, at: Pos2, anchor: Align2, text: impl ToString) {
        self.painter.text(at, anchor, text, theme::small_figure(), self.theme.muted);
    }

    /// Writes `text` in `area` and returns true, if it fits.
    pub fn text_within(
        &self,
        area: Rect,
        anchor: Align2,
        text: String,
        font: FontId,
        colour: Color32,
    ) -> bool {
        if area.width() < 5.0 * text.chars().count() as f32 || area.height() < font.size {
            return false;
        }
        let galley = self.painter.layout_no_wrap(text, font, colour);
        let fits = galley.size().x <= area.width();
        if fits {
            self.painter.galley(anchor.align_size_within_rect(galley.size(), area).min, galley, colour);
        }
        fits
    }

    /// Writes `value` in the middle of `area`, with as many digits as fit.
    pub fn value_within(&self, area: Rect, value: &Value, colour: Color32) {
        let (tight, area) = (area, area.shrink2(vec2(2.0, 0.0)));
        let write = |text, font| self.text_within(area, Align2::CENTER_CENTER, text, font, colour);
        let _ = area.width() < 7.0
            || write(value.rounded(6), theme::figure())
            || [5, 3, 2].into_iter().any(|digits| write(value.rounded(digits), theme::small_figure()))
            || (value.form == Form::Plain && write(value.rounded(2).replace(',', ""), theme::small_figure()))
            || self.text_within(
                tight,
                Align2::CENTER_CENTER,
                value.rounded(2),
                FontId::monospace(9.0),
                colour,
            )
            || (value.form == Form::List && self.bars_within(area, value, colour))
            || (area.width() > 28.0 && write("…".to_owned(), theme::small_figure()));
    }

    /// Draws an array as bars and returns true, if each can have a point of width.
    fn bars_within(&self, area: Rect, value: &Value, colour: Color32) -> bool {
        let (area, sizes) =
            (area.shrink(4.0), value.numbers().iter().map(|number| number.to_f64().abs() as f32));
        let (pitch, largest) =
            (area.width() / sizes.len() as f32, sizes.clone().fold(f32::MIN_POSITIVE, f32::max));
        let fits = pitch >= 1.0 && largest.is_finite();
        for (place, size) in sizes.enumerate().filter(|_| fits) {
            let (left, top) =
                (area.left() + place as f32 * pitch, area.bottom() - area.height() * size / largest);
            self.painter.rect_filled(
                cell(left, left + pitch, (top..=area.bottom()).into()),
                0,
                colour.gamma_multiply(0.7),
            );
        }
        fits
    }

    /// A block of work: solid up to `done_to`, faint beyond, and hatched if it was stolen.
    pub fn work(&self, area: Rect, colour: Color32, done_to: f32, stolen: bool) {
        let radius = if area.width() > 8.0 && area.height() > 8.0 { 3 } else { 0 };
        if done_to < area.right() && !self.hides_run {
            self.painter.rect_filled(area, radius, self.theme.faded(colour, FUTURE));
        }
        if done_to <= area.left() {
            return;
        }
        let painter =
            self.painter.with_clip_rect(area.with_max_x(done_to.min(area.right())).expand2(vec2(0.0, 0.5)));
        // Too narrow for stripes, stolen work is darker instead.
        let is_narrow = area.width() < 4.0;
        painter.rect_filled(
            area,
            radius,
            if stolen && is_narrow { colour.lerp_to_gamma(INK, 0.35) } else { colour },
        );
        if stolen && !is_narrow {
            legend::hatch(&painter, area.y_range());
        }
    }

    /// A wait: no colour of work, and a dotted line as far as `done_to`.
    pub fn wait(&self, area: Rect, done_to: f32) {
        self.painter.rect_filled(area, 0, self.theme.card);
        let dots = (area.left()..=done_to.min(area.right())).into();
        legend::dots(&self.painter, dots, area.center().y, self.theme.muted);
    }

    /// Writes `text` upwards, centred on `at`. Returns false if it is longer than `room`.
    pub fn text_upwards(&self, at: Pos2, room: f32, text: String, font: FontId, colour: Color32) -> bool {
        let galley = self.painter.layout_no_wrap(text, font, colour);
        let (size, angle) = (galley.size(), -std::f32::consts::FRAC_PI_2);
        if size.x <= room {
            self.painter
                .add(TextShape::new(at + vec2(-size.y, size.x) / 2.0, galley, colour).with_angle(angle));
        }
        size.x <= room
    }

    /// A span in an index space: empty until it begins, and then filling with its worker's colour.
    pub fn run_so_far(&self, area: Rect, pass: &Pass, place: Place, through: f32) {
        if through < 1.0 {
            self.painter.rect_filled(area, 1, self.theme.well);
        }
        if through > 0.0 {
            let stolen = pass.lanes[place.lane].stolen_from(place.position).is_some();
            self.work(
                area,
                lane_colour(self.trace, place.lane),
                area.left() + area.width() * through,
                stolen,
            );
        }
    }

    /// A rounded box that holds a value.
    pub fn value_box(&self, area: Rect, value: &Value, outline: Color32) {
        self.painter.rect(area, 5, self.theme.well, (1.5, outline), StrokeKind::Inside);
        self.value_within(area, value, self.theme.text);
    }

    /// Outlines the items that never ran, once the verifier would know.
    pub fn mark_hole(&mut self, pass: usize, axis: Axis, rows: eframe::egui::Rangef) {
        let own = &self.trace.passes[pass];
        let hole = self.report.verdict.wrong_unit.filter(|(number, unit)| {
            *number == pass && own.span_of(*unit).is_none() && own.sampled_every == 1
        });
        if let Some((_, unit)) = hole.filter(|_| self.has_gone_wrong()) {
            let next = own.begun_by(unit);
            let end =
                if next < own.span_count() { own.units(own.place(next)).start } else { own.space.count };
            let area = cell(axis.x(unit), axis.x(end), rows);
            self.outline(area, self.theme.bad);
            self.explain(area, || "No worker ran these.");
        }
    }

    /// Eases from 0 to 1 when `happened` turns true.
    pub fn eased(&self, key: impl std::hash::Hash + std::fmt::Debug, happened: bool) -> f32 {
        self.painter.ctx().animate_bool_responsive(self.response.id.with(key), happened)
    }
}
