//! The Tune workspace: a sweep's map or curves, what it recommends, and its controls.

mod amdahl;
mod cell_name;
mod controls;
mod curves;
mod heat_map;

use eframe::egui::{self, Panel, RichText, Ui};

pub use amdahl::limit;
pub use controls::show as controls;

use super::theme::{self, GAP, Theme};
use super::widgets::{at_least_high, card_frame, heading, muted, tab};
use crate::app::{Action, Chart, FileAction, Purpose, State, TuneAction};
use crate::named::Named;
use crate::spec::RunSpec;
use crate::text::quoted;
use crate::tune::{Language, Setting, Stage, Sweep};

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (least_height, mut own) =
        (if state.sweep().is_some() && is_live(state) { 500.0 } else { 0.0 }, Vec::new());
    at_least_high(ui, least_height, |ui| contents(ui, state, &mut own));
    own.retain(|action| is_live(state) || matches!(action, Action::Tune(TuneAction::Chart(_))));
    actions.extend(own);
}

/// Whether its cells can be opened, and its best taken. A lesson's sweep is only read.
fn is_live(state: &State) -> bool {
    !state.is_picture && state.learning().is_none()
}

/// With no sweep of these settings.
fn invite(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.add_space((ui.available_height() / 2.0 - 50.0).max(0.0));
    ui.vertical_centered(|ui| {
        ui.label(muted(ui, "Set up your work, and choose what to vary."));
        ui.label(muted(ui, "A sweep verifies and times every combination, and recommends the best."));
        if let Some(last) = &state.tune.sweep {
            let link =
                ui.link(format!("Show the last sweep, of {} with other settings", quoted(&last.title)));
            actions.extend(link.clicked().then_some(Action::Tune(TuneAction::ShowLast(true))));
        }
    });
}

fn contents(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    card_frame(ui).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        let Some(sweep) = state.sweep() else { return invite(ui, state, actions) };
        let charts = charts_of(sweep);
        let chart = charts
            .iter()
            .map(|(chart, _)| *chart)
            .find(|chart| *chart == state.tune.chart)
            .unwrap_or(charts[0].0);
        let tabs = |ui: &mut Ui| {
            ui.label(
                RichText::new(if sweep.predicted { "Prediction" } else { "Sweep" }).font(theme::bold(13.5)),
            );
            for &(own, label) in charts.iter().filter(|_| !state.is_picture) {
                actions.extend(
                    tab(ui, label, own == chart).clicked().then_some(Action::Tune(TuneAction::Chart(own))),
                );
            }
        };
        heading(ui, tabs, &remark(sweep, chart, is_live(state)));
        let footer = Panel::bottom("recommendation")
            .frame(egui::Frame::new())
            .resizable(false)
            .show_separator_line(false);
        footer.show(ui, |ui| {
            warning(ui, state, sweep, actions);
            recommendation(ui, state, sweep, actions);
        });
        match chart {
            Chart::Map => heat_map::show(ui, state, sweep, actions),
            curve => curves::show(ui, sweep, curve, actions),
        }
    });
}

/// Says so if other work took the cores, and offers pinning.
fn warning(ui: &mut Ui, state: &State, sweep: &Sweep, actions: &mut Vec<Action>) {
    let Some(warning) = sweep.warning(&format!("“{}”", Setting::Pin.title())) else { return };
    ui.add_space(GAP);
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(warning).color(Theme::of(ui).warning));
        let spec = state.spec();
        let can_pin = !sweep.own_code && is_live(state) && !spec.pin && spec.uses(Setting::Pin);
        // An edit starts a run, which would disturb a sweep that is going on.
        if can_pin && state.tune.running.is_none() && ui.link("Pin the threads").clicked() {
            actions.push(Action::edit(RunSpec { pin: true, ..spec.clone() }));
        }
    });
}

/// The first is the usual one: a map for two axes, and a curve for one.
fn charts_of(sweep: &Sweep) -> Vec<(Chart, &'static str)> {
    let mut charts = vec![(Chart::Time, "Time")];
    if sweep.axes.len() > 1 {
        charts.insert(0, (Chart::Map, "Map"));
    }
    charts.extend(sweep.axis_of(Setting::Threads).map(|_| (Chart::SpeedUp, "Speed-up")));
    charts.extend(
        sweep
            .cells
            .iter()
            .any(|cell| cell.bytes.is_some() && !sweep.is_simulated())
            .then_some((Chart::Bandwidth, "GB/s")),
    );
    charts
}

fn remark(sweep: &Sweep, chart: Chart, is_live: bool) -> String {
    let source = match () {
        () if sweep.balance_only => "balance alone, simulated · ",
        () if sweep.predicted => "predicted, not measured · ",
        () if sweep.is_simulated() => "simulated clock · ",
        () if sweep.cells.iter().any(|cell| cell.software) => "software adapter, not a GPU's times · ",
        () => "",
    };
    let what = match chart {
        Chart::Map if sweep.is_per_item() => "time for an item ÷ best",
        Chart::Map => "each cell is verified",
        Chart::Time => "medians and their intervals",
        Chart::SpeedUp => "over the fewest threads",
        Chart::Bandwidth => "bytes read and written",
    };
    let card = sweep
        .adapter
        .as_ref()
        .filter(|_| source.is_empty())
        .map(|name| format!("{name} · "))
        .unwrap_or_default();
    format!("{card}{source}{what}{}", if is_live { " · click to open a trace" } else { "" })
}

fn recommendation(ui: &mut Ui, state: &State, sweep: &Sweep, actions: &mut Vec<Action>) {
    ui.add_space(GAP);
    ui.label(RichText::new(sweep.summary()).size(14.5));
    let (language, is_over) =
        (state.tune.language, matches!(sweep.progress.stage, Stage::Finished | Stage::Cancelled));
    let Some(snippet) = (is_over && is_live(state)).then(|| sweep.code(language)).flatten() else {
        return;
    };
    egui::Frame::new().fill(Theme::of(ui).well).corner_radius(4).inner_margin(10.0).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let height = 0.25 * ui.ctx().content_rect().height();
        // Held to the panel's last height, it would grow by one row a frame, and push the links out meanwhile.
        let area = egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height);
        area.auto_shrink([false, true]).show(ui, |ui| {
            // What is shown is what is copied, and what the terminal prints.
            let text = RichText::new(snippet.to_string().trim_end()).monospace();
            ui.add(egui::Label::new(text).wrap().selectable(true));
        });
    });
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for &own in Language::ALL {
            actions.extend(
                tab(ui, own.title(), own == language)
                    .clicked()
                    .then_some(Action::Tune(TuneAction::Language(own))),
            );
        }
        ui.spacing_mut().item_spacing.x = 2.0 * GAP;
        ui.add_space(2.0 * GAP);
        if !snippet.code.is_empty() && ui.link("Copy the code").clicked() {
            ui.ctx().copy_text(snippet.to_string());
            actions.push(Action::Inform(format!("Copied as {}.", language.title())));
        }
        for (label, purpose) in [
            ("Save the best as a preset", Purpose::SaveBest),
            ("Save the sweep", Purpose::SaveSweep),
            ("Export CSV", Purpose::SaveTable),
        ] {
            actions.extend(
                (state.can(purpose) && ui.link(label).clicked())
                    .then_some(Action::File(FileAction::Ask(purpose))),
            );
        }
    });
}
