//! The left panel: the settings, the plan that they gave, and the button that runs them. A recording
//! of many launches has its list there instead.

use eframe::egui::{self, Ui, vec2};

use super::{launches, settings, sliders};
use crate::app::{Action, ExploreAction, Look, State, TuneAction, Workspace};
use crate::gui::commands;
use crate::gui::theme::{GAP, Theme};
use crate::gui::widgets::{card_frame, figure_row, gap_and_section, muted, primary_button, section};
use crate::plan::Plan;
use crate::spec::{RunSpec, View};
use crate::text::counted;
use crate::tune::Sweep;

const BUTTON_HEIGHT: f32 = 30.0;
const RUN_WIDTH: f32 = 64.0;
const NO_SETTINGS: &str =
    "This run is of someone's own code, so it has no settings. Choose a preset to run something here.";

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    if let Some(listed) = state.explore.listed_launches().filter(|_| state.workspace != Workspace::Tune) {
        return launches::show(ui, listed, actions);
    }
    if let Some(sweep) = state.foreign_sweep() {
        return of_sweep(ui, sweep, actions);
    }
    above_buttons(ui, state, actions, contents);
}

/// A card of `contents`, which scroll, with the buttons that run them below.
pub fn above_buttons(
    ui: &mut Ui,
    state: &State,
    actions: &mut Vec<Action>,
    contents: fn(&mut Ui, &State, &mut Vec<Action>),
) {
    card_frame(ui).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        ui.spacing_mut().item_spacing.y = 4.0;
        let height = ui.available_height() - BUTTON_HEIGHT - GAP;
        egui::ScrollArea::vertical()
            .max_height(height)
            .auto_shrink(false)
            .show(ui, |ui| contents(ui, state, actions));
        ui.add_space(GAP - ui.spacing().item_spacing.y);
        ui.horizontal(|ui| buttons(ui, state, actions));
    });
}

/// A sweep of other settings than the window's has its own listed beside it.
fn of_sweep(ui: &mut Ui, sweep: &Sweep, actions: &mut Vec<Action>) {
    card_frame(ui).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            section(ui, "This sweep's settings");
            if sweep.own_code {
                ui.label(muted(ui, "It is of someone's own code."));
            } else {
                let (base, usual) =
                    (&sweep.base, RunSpec { algorithm: sweep.base.algorithm, ..RunSpec::default() });
                figure_row(ui, "Pattern", base.algorithm.title());
                for setting in base.differing(&usual).into_iter().filter(|it| sweep.axis_of(*it).is_none()) {
                    figure_row(ui, setting.title(), setting.in_words(base));
                }
                let link = ui.link("Use these settings");
                actions.extend(link.clicked().then_some(Action::Tune(TuneAction::UseItsSettings)));
            }
            let back = ui.link("Back to my settings");
            actions.extend(back.clicked().then_some(Action::Tune(TuneAction::ShowLast(false))));
        });
    });
}

fn contents(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let plan = state.report().map(|report| &report.plan);
    state.explore.launches.iter().for_each(|recorded| launches::warning(ui, recorded));
    if state.explore.own_code {
        section(ui, "Recording");
        ui.label(muted(ui, NO_SETTINGS));
    } else {
        settings::show(ui, state, plan.unwrap_or(&Plan::default()), actions);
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

fn buttons(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (whole, beside) = (ui.available_width(), vec2(RUN_WIDTH, BUTTON_HEIGHT));
    let main = vec2(whole - RUN_WIDTH - GAP, BUTTON_HEIGHT);
    // A drag starts a run at every value, and the button would flicker.
    let is_dragging = ui.input(|input| input.pointer.any_down()) && state.explore.is_sliding;
    if let Some(control) =
        state.explore.running.as_ref().filter(|_| !is_dragging && state.sliders.seeking.is_none())
    {
        let (stage, fraction) = control.progress();
        ui.allocate_ui_with_layout(main, egui::Layout::top_down(egui::Align::Min), |ui| {
            ui.label(muted(ui, format!("{}…", if stage.is_empty() { "Starting" } else { stage })).small());
            ui.add(egui::ProgressBar::new(fraction).desired_height(6.0).fill(Theme::of(ui).accent));
        });
        return actions
            .extend(ui.add_sized(beside, egui::Button::new("Cancel")).clicked().then_some(Action::Cancel));
    }
    let run = Action::Explore(ExploreAction::Run);
    let (label, shortcut) = commands::describe(ui.ctx(), &run);
    // The way to the fastest is the student's to find.
    let button = if state.sliders.all.is_empty() || state.goal().is_some() {
        ui.add_enabled_ui(!state.explore.own_code, |ui| primary_button(ui, label, vec2(whole, BUTTON_HEIGHT)))
            .inner
    } else {
        sliders::button(ui, state, main, actions);
        ui.add_sized(beside, egui::Button::new(label))
    };
    actions.extend(
        button.on_hover_text(format!("Runs and times it again ({shortcut})")).clicked().then_some(run),
    );
}
