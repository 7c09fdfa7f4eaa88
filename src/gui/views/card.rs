//! The frame round a view: its title or tabs, its controls and its remark.

use eframe::egui::{self, Rect, RichText, Ui, UiBuilder, vec2};

use super::list::{definition, title};
use super::plan;
use super::scene::{Scene, Shown};
use crate::app::{Action, Look};
use crate::gui::theme::{self, GAP, PADDING, RADIUS, Theme};
use crate::gui::widgets::{heading, muted};
use crate::gui::{legend, tour};
use crate::named::Named;
use crate::spec::View;

pub const HEADER_HEIGHT: f32 = 26.0;
/// The header keeps this much for its remark, which may say that the clock is simulated.
const LEAST_REMARK: f32 = 120.0;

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
            titles(ui, (self.view, name), self.tabs, actions);
            (view.controls)(ui, self.shown, actions);
        };
        heading(&mut top, header, &remark);
        let keys = if state.hides_run() { Vec::new() } else { (view.legend)(self.shown, theme) };
        let (rect, below) =
            rect.split_top_bottom_at_y(rect.bottom() - if keys.is_empty() { 0.0 } else { legend::HEIGHT });
        legend::show(ui, below.translate(vec2(0.0, 3.0)), name, &keys);
        let part = if self.view == View::Code {
            Some(tour::Part::Code)
        } else {
            (self.view == View::Timeline).then_some(tour::Part::Timeline)
        };
        part.into_iter().for_each(|part| tour::mark(ui, part, area));
        Scene::new(ui, rect, name, self.shown, actions).show(view.draw);
    }
}

/// The name of the view on show, or a tab for each that can take its place.
pub fn titles(ui: &mut Ui, (view, name): (View, &str), all: &[View], actions: &mut Vec<Action>) {
    let bold = |text: &str| RichText::new(text).font(theme::bold(13.5));
    let room = ui.available_width() - LEAST_REMARK;
    if all.len() < 2 {
        let label = |ui: &mut Ui| ui.add(egui::Label::new(bold(name)).truncate()).on_hover_text(view.help());
        ui.allocate_ui(vec2(room.max(LEAST_REMARK), HEADER_HEIGHT), label);
        return;
    }
    let mut tabs = |ui: &mut Ui| {
        for &tab in all {
            let text = if tab == view { bold(title(tab)) } else { muted(ui, title(tab)) };
            let own = ui.selectable_label(tab == view, text).on_hover_text(tab.help());
            actions.extend(own.clicked().then_some(Action::Look(Look::View(tab))));
        }
    };
    ui.spacing_mut().item_spacing.x = 2.0;
    if all.iter().map(|tab| 7.0 * title(*tab).len() as f32 + 22.0).sum::<f32>() <= room {
        tabs(ui);
    } else {
        let list = egui::ComboBox::from_id_salt("view").selected_text(bold(name)).show_ui(ui, tabs);
        list.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "View"));
    }
    ui.spacing_mut().item_spacing.x = GAP;
}
