//! Rows of boxes, one for each of a few recorded items, with curves between them.

use std::ops::Range;

use eframe::egui::{self, Align2, Color32, Pos2, Rect, StrokeKind, Ui, pos2, vec2};
use eframe::epaint::CubicBezierShape;

use super::paint::{FUTURE, lane_colour};
use super::scene::{Scene, Shown};
use crate::app::{Action, Look};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, Theme};
use crate::op::{Form, Value};
use crate::replay::{SpanId, span_of_item};
use crate::text::{grouped, span};
use crate::trace::{Trace, Track};

const GUTTER: f32 = 84.0;
/// The narrowest box that most values fit, and the widest that looks like a box.
const PITCH: (f32, f32) = (40.0, 84.0);
/// So many fit in any window, and need no slider.
const FEW: u64 = 8;
const INDEX_HEIGHT: f32 = 14.0;

/// How far the span that has an item has come.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Progress {
    Waiting,
    Working,
    Done,
}

#[derive(Clone, Copy)]
pub struct Turn {
    pub span: Option<SpanId>,
    pub colour: Color32,
    pub progress: Progress,
}

impl Turn {
    pub fn of(scene: &Scene, pass: usize, item: u64) -> Self {
        let span = span_of_item(scene.trace, pass, item).filter(|_| !scene.hides_run);
        let progress = match span.map(|id| id.get(scene.trace).time) {
            Some(time) if time.end <= scene.cursor => Progress::Done,
            Some(time) if time.start <= scene.cursor => Progress::Working,
            _ => Progress::Waiting,
        };
        // A pass that was sampled has a time near the item's, and not its owner.
        let is_own =
            scene.trace.passes.get(pass).is_some_and(|pass| pass.sampled_every == 1 && pass.merged == 1);
        let span = span.filter(|_| is_own);
        Self {
            span,
            colour: span.map_or(theme::NO_WORKER, |id| lane_colour(scene.trace, id.place.lane)),
            progress,
        }
    }

    pub fn is_done(self) -> bool {
        self.progress == Progress::Done
    }
}

/// The first item on show: where the slider is or, until it moves, just before a fault or the edge of a block.
fn first_shown(Shown { state, report, trace }: Shown, track: &Track) -> u64 {
    let all = track.indices();
    let edge = || {
        let id = span_of_item(trace, track.pass, all.start.midpoint(all.end))
            .filter(|_| all.end - all.start > 4 * FEW)?;
        let items = trace.passes[id.pass].space.contiguous(&id.get(trace).units)?;
        [items.start, items.end].into_iter().find(|edge| all.contains(edge))
    };
    let focus = report
        .verdict
        .first_wrong_index
        .filter(|index| all.contains(index) && !state.hides_run())
        .or_else(edge);
    let first = state.viewer.slice.checked_sub(1).unwrap_or(focus.unwrap_or(0).saturating_sub(FEW - 2));
    first.min(all.end.saturating_sub(FEW)).max(all.start)
}

pub fn controls(ui: &mut Ui, shown: Shown, track: Option<&Track>, actions: &mut Vec<Action>) {
    let Some(track) = track.filter(|track| track.values.len() as u64 > 2 * FEW) else { return };
    let (mut first, all) = (first_shown(shown, track), track.indices());
    let slider = egui::Slider::new(&mut first, all.start..=all.end - FEW).show_value(false).text("Items");
    if ui.add(slider).on_hover_text("This chooses the items on show.").changed() {
        actions.push(Action::Look(Look::Slice(first + 1)));
    }
}

/// `idea`, and which items were recorded if not all.
pub fn remark(Shown { trace, .. }: Shown, track: Option<&Track>, idea: &str) -> String {
    match track.map(Track::indices).filter(|all| all.end - all.start < trace.length) {
        Some(all) => format!("{idea} · items {} were recorded", span(&all)),
        None => idea.to_owned(),
    }
}

pub fn common_keys(shown: Shown, theme: &Theme) -> impl Iterator<Item = Key> {
    let own = key(
        Swatch::Frame(Theme::worker(0)),
        "a worker's item",
        "It has that worker's colour, and is faint until the worker comes to it.",
    );
    let wrong =
        key(Swatch::Frame(theme.bad), "went wrong", "Where the verifier found the first wrong value.");
    [own].into_iter().chain(shown.report.verdict.wrong_at.map(|_| wrong))
}

/// The characters that a box needs, going by each track's last value. A list is drawn as bars.
fn longest_text(trace: &Trace) -> usize {
    let lasts = trace.tracks.iter().map(|track| track.get(track.indices().end.saturating_sub(1)));
    lasts.filter(|value| value.form != Form::List).map(|value| value.rounded(2).len()).max().unwrap_or(0)
}

pub struct Strip {
    pub items: Range<u64>,
    area: Rect,
    pitch: f32,
    height: f32,
}

impl Strip {
    /// As many of `track`'s items as fit, under their indices. `rows` is its height in boxes, gaps included.
    pub fn new(scene: &Scene, track: Option<&Track>, rows: f32) -> Option<Self> {
        let Some(track) = track.filter(|track| track.values.len() > 0) else {
            let reason = if scene.trace.length == 0 {
                "There are no items."
            } else {
                "This launch kept no single items."
            };
            scene.label(scene.rect.center(), Align2::CENTER_CENTER, reason);
            return None;
        };
        let (all, area) = (
            track.indices(),
            scene.rect.with_min_x(scene.rect.left() + GUTTER).with_min_y(scene.rect.top() + INDEX_HEIGHT),
        );
        let needed = (14.0 + 6.0 * longest_text(scene.trace) as f32).max(PITCH.0);
        let count = match all.end - all.start {
            // With no slider, they must all fit.
            count if count <= 2 * FEW => count,
            count => count.min(((area.width() / needed) as u64).max(FEW)),
        };
        let first =
            first_shown(Shown { state: scene.state, report: scene.report, trace: scene.trace }, track)
                .min(all.end - count);
        let (pitch, height) =
            ((area.width() / count as f32).min(PITCH.1.max(needed)), (area.height() / rows).clamp(1.0, 30.0));
        let strip = Self { items: first..first + count, area, pitch, height };
        let every = ((8.0 + 7.5 * grouped(strip.items.end).len() as f32) / pitch).ceil().max(1.0) as usize;
        for slot in (0..count).step_by(every).filter(|slot| every == 1 || slot + every as u64 / 2 < count) {
            scene.tick_label(
                pos2(strip.slot(0.0, slot).center().x, scene.rect.top()),
                Align2::CENTER_TOP,
                grouped(first + slot),
            );
        }
        Some(strip)
    }

    /// How many boxes a row has room for.
    pub fn room(&self) -> u64 {
        (self.area.width() / self.pitch + 0.01) as u64
    }

    /// `row` runs from 0 at the top to 1 at the bottom.
    pub fn slot(&self, row: f32, slot: u64) -> Rect {
        let top = self.area.top() + 2.0 + row * (self.area.height() - self.height - 4.0);
        Rect::from_min_size(
            pos2(self.area.left() + slot as f32 * self.pitch + 2.5, top),
            vec2(self.pitch - 5.0, self.height),
        )
    }

    pub fn item(&self, row: f32, item: u64) -> Rect {
        self.slot(row, item - self.items.start)
    }

    pub fn name(&self, scene: &Scene, row: f32, name: &str) {
        if self.height >= 11.0 {
            scene.label(
                pos2(self.area.left() - 8.0, self.slot(row, 0).center().y),
                Align2::RIGHT_CENTER,
                name,
            );
        }
    }
}

impl Scene<'_> {
    /// A box in a worker's colour, which is faint unless it `is_live`.
    pub fn item_box(&self, area: Rect, value: &Value, colour: Color32, is_live: bool) {
        let (fill, line) = if is_live { (0.22, 1.0) } else { (0.0, 2.5 * FUTURE) };
        self.painter.rect(
            area,
            5,
            self.theme.faded(colour, fill),
            (1.3, self.theme.faded(colour, line)),
            StrokeKind::Inside,
        );
        if !value.is_hidden() {
            self.value_within(area, value, self.theme.text);
            self.explain(area, || value.rounded(9));
        }
    }

    pub fn curve(&self, from: Pos2, to: Pos2, colour: Color32) {
        let bend = vec2(0.0, (to.y - from.y) / 2.0);
        let points = [from, from + bend, to - bend, to];
        self.painter.add(CubicBezierShape::from_points_stroke(
            points,
            false,
            Color32::TRANSPARENT,
            (1.3, colour),
        ));
    }

    /// Outlines `area` if the verifier first found `index` wrong, once the playhead has come to that.
    pub fn mark_if_wrong(&mut self, index: u64, area: Rect) {
        if self.has_gone_wrong() && self.report.verdict.first_wrong_index == Some(index) {
            self.outline(area.expand(1.0), self.theme.bad);
        }
    }
}
