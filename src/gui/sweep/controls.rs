//! What to sweep, how far it has got, and the cell under the pointer.

use eframe::egui::{self, RichText, Ui, vec2};

use super::cell_name::name_of;
use crate::app::{Action, State, TuneAction};
use crate::gui::fields::{Form, checkbox};
use crate::gui::theme::{CONTROL_HEIGHT, GAP, Theme};
use crate::gui::widgets::{card, figure_row, muted, primary_button};
use crate::spec::{Backend, Clock, CostScale, RunSpec};
use crate::text::{duration, significant};
use crate::tune::{Axis, Cell, Setting, Sweep};

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.set_min_width(ui.available_width());
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let spaced = |ui: &mut Ui| ui.add_space(GAP - ui.spacing().item_spacing.y);
        card(ui, "Vary", "", |ui| {
            (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing.y) = (CONTROL_HEIGHT, 6.0);
            match state.spec() {
                _ if state.explore.own_code => {
                    _ = ui.label(muted(
                        ui,
                        "Someone's own code is swept through the library. Choose a preset to sweep here.",
                    ))
                }
                _ if state.foreign_sweep().is_some() => {
                    ui.label(muted(
                        ui,
                        "This sweep is of other settings. Use them, or go back to yours, to start another.",
                    ));
                    return;
                }
                spec if spec.algorithm.is_network() => {
                    _ = ui.label(muted(ui, "A network has no policy to vary. Choose another pattern."))
                }
                _ => form(ui, state, actions),
            }
            progress(ui, state, actions);
        });
        let Some(sweep) = state.sweep() else { return };
        if let Some((index, cell)) =
            state.tune.pointed.or(sweep.best).and_then(|index| Some((index, sweep.cells.get(index)?)))
        {
            spaced(ui);
            card(ui, "Cell", &name_of(sweep, cell, None), |ui| {
                describe(ui, sweep, cell);
                actions.extend(
                    ui.link("Open its trace").clicked().then_some(Action::Tune(TuneAction::Open(index))),
                );
            });
        }
        let reason = sweep
            .diagnosis
            .iter()
            .map(|diagnosis| format!("With the automatic choice: {}", diagnosis.finding));
        // The warning of a busy machine stands beside the outcome.
        let notes: Vec<_> = reason.chain(sweep.notes().into_iter().skip(sweep.disturbed.into())).collect();
        if !notes.is_empty() {
            spaced(ui);
            card(ui, "Notes", "", |ui| notes.iter().for_each(|note| _ = ui.label(muted(ui, note).small())));
        }
    });
}

fn form(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (spec, current) = (state.spec(), state.tune.axes(&state.explore));
    let mut slots = [current.last().cloned(), current.iter().rev().nth(1).cloned()];
    let mut form = Form::new(ui);
    for (slot, (label, list)) in [("Across", "Its values"), ("Down", "Their values")].into_iter().enumerate()
    {
        let taken = slots[1 - slot].as_ref().map(|axis| axis.setting);
        let usable = Setting::swept().filter(|setting| spec.uses(*setting) && Some(*setting) != taken);
        let choices = usable.map(|setting| (Some(setting), setting.title().to_owned(), setting.help()));
        let (before, nothing) =
            (slots[slot].as_ref().map(|axis| axis.setting), (None, "nothing".to_owned(), ""));
        let mut chosen = before;
        form.help(if slot == 0 {
            "The setting that varies from left to right."
        } else {
            "A second setting, with a row or a curve for each value."
        })
        .pick(label, &mut chosen, (slot > 0).then_some(nothing).into_iter().chain(choices));
        if chosen != before {
            slots[slot] = chosen.map(|setting| state.tune.suggested(setting, &state.explore));
        }
        if let Some(axis) = &mut slots[slot] {
            let setting = axis.setting;
            form.list(list, axis, |text| Axis::parse(setting, text).map_err(|error| error.to_string()));
        }
    }
    actions.extend(form.complaint.map(Action::Complain));
    let axes: Vec<_> = slots.into_iter().rev().flatten().collect();
    actions.extend((axes != current).then_some(Action::Tune(TuneAction::Axes(axes))));

    let mut predicts = state.tune.predicts;
    if (spec.backend == Backend::Cpu || predicts)
        && checkbox(ui, &mut predicts, "Predict for more cores")
            .on_hover_text("Simulates the cells at prices measured on this machine.")
            .changed()
    {
        actions.push(Action::Tune(TuneAction::Predict(predicts)));
    }
    if spec.is_simulated() && spec.cost_scale() == CostScale::Absent && !predicts {
        ui.label(RichText::new("This run is on the simulated clock, so its sweep would be too.").small());
        let measured = || Action::edit(RunSpec { clock: Clock::Measured, threads: None, ..spec.clone() });
        actions
            .extend((!crate::host::IS_PAGE && ui.link("Use this machine's cores").clicked()).then(measured));
    }
}

fn progress(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let size = vec2(ui.available_width(), 32.0);
    let Some(progress) =
        state.tune.sweep.as_ref().filter(|_| state.tune.running.is_some()).map(|sweep| sweep.progress)
    else {
        let can_start = !state.explore.own_code && !state.spec().algorithm.is_network();
        let start = ui.add_enabled_ui(can_start, |ui| primary_button(ui, "Start the sweep", size)).inner;
        return actions.extend(start.clicked().then_some(Action::Tune(TuneAction::Start)));
    };
    let left = progress.left.map(|left| format!(" About {} s left.", left.as_secs() + 1)).unwrap_or_default();
    ui.label(muted(ui, format!("{}…{left}", progress.stage.title())).small());
    let overrun = state.tune.sweep.as_ref().and_then(|sweep| sweep.overrun());
    overrun.into_iter().for_each(|overrun| _ = ui.label(muted(ui, overrun).small()));
    ui.add(egui::ProgressBar::new(progress.fraction).desired_height(6.0).fill(Theme::of(ui).accent));
    actions.extend(
        ui.add_sized(size, egui::Button::new("Stop, and keep the cells")).clicked().then_some(Action::Cancel),
    );
}

fn describe(ui: &mut Ui, sweep: &Sweep, cell: &Cell) {
    figure_row(ui, "Verdict", cell.status.name());
    if let Some(time) = cell.time {
        figure_row(ui, "Median", duration(time.median));
        if time.low < time.high {
            figure_row(
                ui,
                &format!("{:.0}% within", (100.0 * time.confidence).floor()),
                format!("{} to {}", duration(time.low), duration(time.high)),
            );
        }
    }
    let rows = [
        ("Over the best", sweep.ratio(cell).map(|ratio| format!("{ratio:.2}×"))),
        ("Speed-up", sweep.speed_up(cell).map(|(gain, threads)| format!("{gain:.2}× of {threads}"))),
        (
            "GB/s",
            cell.gigabytes_per_second().filter(|_| !sweep.is_simulated()).map(|speed| significant(speed, 3)),
        ),
        (
            "Of a copy's speed",
            sweep.share_of_copy(cell).map(|share| format!("{}%", significant(100.0 * share, 2))),
        ),
    ];
    rows.into_iter()
        .for_each(|(label, figure)| figure.into_iter().for_each(|figure| figure_row(ui, label, figure)));
    Some(sweep.remarks(cell))
        .filter(|remarks| !remarks.is_empty())
        .into_iter()
        .for_each(|remarks| _ = ui.label(muted(ui, remarks).small()));
}
