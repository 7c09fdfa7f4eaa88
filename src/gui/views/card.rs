//! The frame round a view: its title or tabs, its controls and its remark.

use eframe::egui::{self, Rect, RichText, Ui, UiBuilder, vec2};

use super::list::{definition, title};
use super::plan;
use super::scene::{Scene, Shown};
use crate::app::{Action, Look};
use crate::gui::theme::{self, GAP, PADDING, RADIUS, Theme};
use crate::gui::widgets::{heading, muted};
use crate::spec::View;

const HEADER_HEIGHT: f32 = 26.0;

/// One view of one run.
#[derive(Clone, Copy)]
pub struct Card<'a> {
    pub view: View,
    pub shown: Shown<'a>,
    /// The views that can take its place.
    pub tabs: &'a [View],
    /// In place of the view's title, for one of two runs.
    pub name: Option<&'a str>,
}

impl Card<'_> {
    pub fn show(self, ui: &mut Ui, area: Rect, actions: &mut Vec<Action>) {
        let (state, view) = (self.shown.state, definition(self.view).unwrap_or(&plan::VIEW));
        let (theme, name) = (Theme::of(ui), self.name.unwrap_or(title(self.view)));
        ui.painter().rect_filled(area, RADIUS, theme.card);
        if state.learning().is_some_and(|lesson| lesson.step().view == self.view && !state.presenting)
            && ui.max_rect().height() > area.height() + 2.0 * GAP
        {
            ui.painter().rect_stroke(area, RADIUS, (1.5, theme.accent), egui::StrokeKind::Inside);
        }
        let (header, rect) =
            area.shrink2(vec2(PADDING, GAP)).split_top_bottom_at_y(area.top() + GAP + HEADER_HEIGHT);
        let mut top = ui.new_child(UiBuilder::new().max_rect(header).id_salt(name));
        let remark = if state.hides_run() {
            "hidden until you have predicted".to_owned()
        } else {
            (view.remark)(self.shown)
        };
        let header = |ui: &mut Ui| {
            self.titles(ui, name, actions);
            (view.controls)(ui, self.shown, actions);
        };
        heading(&mut top, header, &remark);
        Scene::new(ui, rect, name, self.shown, actions).show(view.draw);
    }

    fn titles(self, ui: &mut Ui, name: &str, actions: &mut Vec<Action>) {
        let bold = |text: &str| RichText::new(text).font(theme::bold(13.5));
        if self.tabs.is_empty() {
            ui.label(bold(name));
        }
        for &tab in self.tabs {
            let text = if tab == self.view { bold(title(tab)) } else { muted(ui, title(tab)) };
            actions.extend(
                ui.selectable_label(tab == self.view, text)
                    .clicked()
                    .then_some(Action::Look(Look::View(tab))),
            );
        }
    }
}
