//! All that the window must know of a view.

use eframe::egui::{self, Ui, Vec2, vec2};

use super::scene::{Scene, Shown};
use crate::app::{Action, Look};
use crate::gui::legend::Key;
use crate::gui::theme::Theme;

/// The usual sizes of a picture of one view.
pub const PAGE: Vec2 = vec2(1100.0, 620.0);
pub const STRIP: Vec2 = vec2(1100.0, 380.0);

pub struct Definition {
    pub title: &'static str,
    pub picture_size: Vec2,
    /// Whether it changes with the playhead.
    pub moves: bool,
    /// The words at the right of its header.
    pub remark: fn(Shown) -> String,
    /// The widgets beside its title.
    pub controls: fn(&mut Ui, Shown, &mut Vec<Action>),
    pub draw: fn(&mut Scene),
    /// What its marks mean in this run.
    pub legend: fn(Shown, &Theme) -> Vec<Key>,
}

pub fn no_controls(_: &mut Ui, _: Shown, _: &mut Vec<Action>) {}

/// Chooses which part of a run is on show, if there is more than one.
pub fn slice_slider(ui: &mut Ui, shown: Shown, label: &str, last: u64) -> Option<Action> {
    let mut slice = shown.state.viewer.slice.min(last);
    let has_changed = last > 0
        && ui
            .add(egui::Slider::new(&mut slice, 0..=last).text(label))
            .on_hover_text("There is more than fits. This chooses the part on show.")
            .changed();
    has_changed.then_some(Action::Look(Look::Slice(slice)))
}
