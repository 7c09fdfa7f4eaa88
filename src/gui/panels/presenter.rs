//! One view in large type, for a lecture hall.

use eframe::egui::{self, Align, Layout, RichText, Ui};

use super::{run, sliders, verdict};
use crate::app::{Action, Look, State, Workspace};
use crate::gui::widgets::{figure_row, muted, quiet_button, tab, to_the_right};
use crate::gui::{theme, views};
use crate::spec::View;
use crate::text::duration;

pub fn header(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        actions.extend(
            ui.add(quiet_button(ui, "Leave"))
                .on_hover_text("Escape")
                .clicked()
                .then_some(Action::Present(false)),
        );
        let (current, has_tabs) =
            (state.main_view(), matches!(state.workspace, Workspace::Explore | Workspace::Learn));
        for view in state
            .offered_views()
            .into_iter()
            .rev()
            .filter(|view| has_tabs && ![View::Window, View::Sweep, View::Question].contains(view))
        {
            actions.extend(
                tab(ui, views::title(view), view == current)
                    .clicked()
                    .then_some(Action::Look(Look::View(view))),
            );
        }
        to_the_right(ui, |ui| {
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(egui::Label::new(RichText::new(title(state)).font(theme::bold(17.0))).truncate())
            })
        });
    });
}

/// With the launch, since its list is out of sight.
fn title(state: &State) -> String {
    let launch = state.explore.listed_launches().map(|launches| {
        format!(" · launch {}: {}", launches.position(), launches.recording.summary(launches.chosen).name)
    });
    state.preset().title.clone() + &launch.unwrap_or_default()
}

/// The verdict and the sliders, without the other settings.
pub fn side(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    run::above_buttons(ui, state, actions, |ui, state, actions| {
        if let Some(report) = state.report().filter(|_| !state.hides_run()) {
            ui.scope(|ui| {
                ui.spacing_mut().interact_size.y = 16.0;
                verdict::headline(ui, report);
                verdict::values(ui, report);
                figure_row(ui, "Time", duration(report.timing.median_ns()));
                ui.label(muted(ui, report.timing.source()).small());
            });
        }
        if !state.sliders.all.is_empty() {
            sliders::show(ui, state, actions);
        }
    });
}

pub fn view(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    views::show_one(ui, state, state.main_view(), actions);
}
