//! The network view's header: a second network to set beside it, and which lanes are on show.

use eframe::egui::{self, Ui};

use super::definition::slice_slider;
use super::network_grid::STEP_GUTTER;
use super::scene::Shown;
use crate::app::{Action, ExploreAction, State};
use crate::gui::theme::GAP;
use crate::named::Named;
use crate::spec::Algorithm;
use crate::trace::Trace;

const NARROWEST_LANE: f32 = 7.0;

pub fn controls(ui: &mut Ui, shown: Shown, actions: &mut Vec<Action>) {
    beside_picker(ui, shown.state, actions);
    let last = hidden_lanes(shown.trace, shown.state, ui.max_rect().width());
    actions.extend(slice_slider(ui, shown, "first lane", last));
}

fn beside_picker(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (own, mut chosen) = (state.spec().algorithm, state.explore.beside);
    if state.explore.own_code || state.presenting || state.is_picture || ui.available_width() < 230.0 {
        return;
    }
    let label = ui.label(crate::gui::widgets::muted(ui, "beside"));
    let name = |network: Option<Algorithm>| {
        network.filter(|network| *network != own).map_or("nothing", Algorithm::title)
    };
    let list = egui::ComboBox::from_id_salt("beside").selected_text(name(chosen)).show_ui(ui, |ui| {
        let others = Algorithm::ALL
            .iter()
            .filter(|other| other.is_network() && other.is_scan() == own.is_scan() && **other != own);
        for network in [None].into_iter().chain(others.copied().map(Some)) {
            ui.selectable_value(&mut chosen, network, name(network));
        }
    });
    list.response.labelled_by(label.id).on_hover_text("Another network to run on the same inputs.");
    actions
        .extend((chosen != state.explore.beside).then_some(Action::Explore(ExploreAction::Beside(chosen))));
}

/// How many lanes there is no room for.
pub fn hidden_lanes(trace: &Trace, state: &State, width: f32) -> u64 {
    let each = if state.explore.beside_report.is_some() { width / 2.0 - GAP } else { width };
    let lanes = trace.network.as_ref().map_or(0, |network| network.circuit.lanes);
    u64::from(lanes).saturating_sub(((each - STEP_GUTTER) / NARROWEST_LANE) as u64)
}
