//! The sliders of the run's sizes, and the button that goes to the fastest.

use eframe::egui::{self, Ui, Vec2};

use super::slider;
use crate::app::{Action, FileAction, Purpose, SliderAction, State};
use crate::course::StandIn;
use crate::gui::tour;
use crate::gui::widgets::{muted, primary_button, section, to_the_right};
use crate::plan::Plan;
use crate::spec::CostScale;
use crate::text::counted;

const BARS: &str = "Each bar is a verified run with only that one value changed. Blue is the value in use, and green \
                    is the fastest. A bar with a cut is longer than it looks, and × is a value that is refused.";

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (spec, empty) = (state.spec(), Plan::default());
    let top = ui.cursor().min;
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.y = 14.0;
        section(ui, "Policy");
        let what = match state.report().filter(|report| report.timing.software) {
            _ if state.sliders.all.is_empty() => "",
            Some(_) => "bars: software adapter's time",
            None if spec.is_simulated() => "bars: simulated time",
            None => "bars: time at each value",
        };
        to_the_right(ui, |ui| ui.label(muted(ui, what).small()).on_hover_text(BARS));
    });
    let plan = state.report().map_or(&empty, |report| &report.plan);
    for own in &state.sliders.all {
        match state.hides_run() {
            true => slider::show(ui, &own.without_times(), (spec, plan), actions),
            false => slider::show(ui, own, (spec, plan), actions),
        }
        ui.add_space(3.0);
    }
    tour::mark(
        ui,
        tour::Part::Sliders,
        egui::Rect::from_min_max(top, egui::pos2(ui.max_rect().right(), ui.cursor().top())),
    );
    if spec.cost_scale() == CostScale::Relative {
        ui.label(
            muted(ui, "The costs have no unit, so the weight of scheduling in these bars is made up.")
                .small(),
        );
    }
    let is_waiting = state.sliders.is_paused || !state.explore.was_run_here;
    let is_a_cards = state.learning().is_some_and(|lesson| lesson.staged.stand_in == Some(StandIn::Card));
    if is_waiting
        && !is_a_cards
        && state.sliders.pending() > 0
        && state.explore.running.is_none()
        && !state.is_picture
    {
        let label = format!("Time the other {}", counted(state.sliders.pending() as u64, "value"));
        actions.extend(ui.link(label).clicked().then_some(Action::Slider(SliderAction::TimeTheRest)));
    }
}

pub fn button(ui: &mut Ui, state: &State, size: Vec2, actions: &mut Vec<Action>) {
    if state.sliders.seeking.is_some() {
        let stop = ui.add_sized(size, egui::Button::new("Searching… Stop")).clicked();
        return actions.extend(stop.then_some(Action::Cancel));
    }
    let (label, help, action) = match state.sliders.is_at_fastest() && !state.hides_run() {
        false => (
            "Go to the fastest",
            "Moves the slider that gains most, and goes on until no value of any slider is faster.",
            Action::Slider(SliderAction::GoToFastest),
        ),
        true => (
            "Fastest. Save it…",
            "No value of any one slider is faster. Save these settings as a preset.",
            Action::File(FileAction::Ask(Purpose::SavePreset)),
        ),
    };
    let is_free = state.tune.running.is_none() && !state.hides_run();
    let button = ui.add_enabled_ui(is_free, |ui| primary_button(ui, label, size)).inner;
    actions.extend(button.on_hover_text(help).clicked().then_some(action));
}
