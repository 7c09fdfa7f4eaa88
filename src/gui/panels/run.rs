//! The left panel: the settings, the plan that they gave, and the button that runs them. A recording
//! of many launches has its list there instead.

use eframe::egui::{self, Ui, vec2};

use super::{launches, settings};
use crate::app::{Action, ExploreAction, Look, State, Workspace};
use crate::gui::commands;
use crate::gui::theme::{GAP, Theme};
use crate::gui::widgets::{card_frame, gap_and_section, muted, primary_button, section};
use crate::plan::Plan;
use crate::spec::View;
use crate::text::counted;

const BUTTON_HEIGHT: f32 = 34.0;
const NO_SETTINGS: &str =
    "This run is of someone's own code, so it has no settings. Choose a preset to run something here.";

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    if let Some(listed) = state.explore.listed_launches().filter(|_| state.workspace != Workspace::Tune) {
        return launches::show(ui, listed, actions);
    }
    card_frame(ui).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        ui.spacing_mut().item_spacing.y = 5.0;
        let progress_height = if state.explore.running.is_some() { 34.0 } else { 0.0 };
        let height = ui.available_height() - BUTTON_HEIGHT - GAP - progress_height;
        egui::ScrollArea::vertical()
            .max_height(height)
            .auto_shrink(false)
            .show(ui, |ui| contents(ui, state, actions));
        run_button(ui, state, actions);
    });
}

fn contents(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let plan = state.report().map(|report| &report.plan);
    state.explore.launches.iter().for_each(|recorded| launches::warning(ui, recorded));
    if state.explore.own_code {
        section(ui, "Recording");
        ui.label(muted(ui, NO_SETTINGS));
    } else {
        let columns = &state.explore.settings.columns;
        settings::show(ui, state.spec(), plan.unwrap_or(&Plan::default()), columns, actions);
    }
    if let Some(plan) = plan.filter(|_| !state.hides_run()) {
        show_plan(ui, plan, matches!(state.workspace, Workspace::Tune | Workspace::Compare), actions);
    }
    if !state.preset().description.is_empty() && !state.is_edited() {
        gap_and_section(ui, "About");
        ui.label(muted(ui, &state.preset().description).small());
    }
}

/// The Plan view has the whole of it.
fn show_plan(ui: &mut Ui, plan: &Plan, elsewhere: bool, actions: &mut Vec<Action>) {
    gap_and_section(ui, "Plan");
    let figures: Vec<_> = plan.derivation().into_iter().map(|step| step.figure).collect();
    ui.label(muted(ui, figures.join(" → ")).small());
    let label = if plan.notes.is_empty() {
        "Show why".to_owned()
    } else {
        format!("Show why, and {}", counted(plan.notes.len() as u64, "note"))
    };
    if ui.link(egui::RichText::new(label).small()).clicked() {
        actions.push(Action::Look(Look::View(View::Plan)));
        actions.extend(elsewhere.then_some(Action::Enter(Workspace::Explore)));
    }
}

fn run_button(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let size = vec2(ui.available_width(), BUTTON_HEIGHT);
    let Some(control) = &state.explore.running else {
        let (label, shortcut) = commands::describe(ui.ctx(), &Action::Explore(ExploreAction::Run));
        if ui
            .add_enabled_ui(!state.explore.own_code, |ui| {
                primary_button(ui, &format!("{label}   {shortcut}"), size)
            })
            .inner
            .clicked()
        {
            actions.push(Action::Explore(ExploreAction::Run));
        }
        return;
    };
    let (stage, fraction) = control.progress();
    ui.label(muted(ui, format!("{}…", if stage.is_empty() { "Starting" } else { stage })).small());
    ui.add(egui::ProgressBar::new(fraction).desired_height(6.0).fill(Theme::of(ui).accent));
    if ui.add_sized(size, egui::Button::new("Cancel")).clicked() {
        actions.push(Action::Cancel);
    }
}
