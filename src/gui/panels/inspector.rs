//! The right panel: the verdict, the selected span, and the run's figures.

use eframe::egui::{self, RichText, Stroke, Ui, vec2};

use super::verdict::{self, DIGITS};
use super::{breakpoints, diagnosis, work_span};
use crate::app::{Action, Look, Move, Slider, State};
use crate::gui::theme::{GAP, Theme};
use crate::gui::tour;
use crate::gui::views::span_facts;
use crate::gui::widgets::{card, explained_row, figure_row, muted};
use crate::replay::{Breakpoints, Provenance, Subject};
use crate::run::Report;
use crate::spec::Setting;
use crate::text::{self, capitalised, counted, grouped};
use crate::trace::Trace;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.set_min_width(ui.available_width());
    tour::mark(ui, tour::Part::Findings, ui.max_rect());
    let Some(report) = &state.explore.report else { return };
    if state.hides_run() {
        return card(ui, "Verdict", "", |ui| _ = ui.label(muted(ui, "Hidden until you have predicted.")));
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let spaced = |ui: &mut Ui| ui.add_space(GAP - ui.spacing().item_spacing.y);
        card(ui, "Verdict", "", |ui| verdict::show(ui, report, actions));
        spaced(ui);
        if let Some(((_, provenance), trace)) = state.viewer.followed.as_ref().zip(state.trace()) {
            card(ui, "Where it came from", "", |ui| origins(ui, trace, provenance, actions));
            spaced(ui);
        }
        if let Some(trace) = state.trace().filter(|_| state.viewer.selected.is_some()) {
            selection(ui, state, trace, actions);
            spaced(ui);
        }
        let found = state.explore.diagnosis.as_ref().filter(|_| state.learning().is_none());
        card(ui, if found.is_some() { "Diagnosis" } else { "Run" }, "", |ui| {
            figures(ui, report);
            let why =
                state.sliders.in_focus().filter(|_| state.learning().is_none()).and_then(Slider::explanation);
            let spec = (!state.explore.own_code).then(|| state.spec());
            found.into_iter().for_each(|found| diagnosis::show(ui, found, spec, actions));
            why.into_iter().for_each(|why| _ = ui.label(RichText::new(why).small()));
        });
        if let Some((bounds, trace)) =
            state.explore.work_and_span.zip(state.trace()).filter(|_| state.learning().is_none())
        {
            spaced(ui);
            card(ui, "Work and span", "", |ui| work_span::show(ui, bounds, trace));
        }
        let is_wanted =
            state.learning().is_none() || state.viewer.playback.breakpoints != Breakpoints::default();
        if let Some(trace) = report.trace.as_ref().filter(|_| is_wanted) {
            spaced(ui);
            breakpoints::show(ui, (report, trace), state.viewer.playback.breakpoints, actions);
        }
    });
}

pub fn selection(ui: &mut Ui, state: &State, trace: &Trace, actions: &mut Vec<Action>) {
    let Some(id) = state.viewer.selected else { return };
    card(ui, &span_facts::title(trace, id), "selected", |ui| {
        span_facts::show(ui, trace, id);
        ui.horizontal_wrapped(|ui| {
            if !id.get(trace).partial.is_hidden() && ui.link("Show inputs").clicked() {
                actions.push(Action::Look(Look::Follow(Some(Subject::Span(id)))));
            }
            if ui.link("Break here").clicked() {
                let pass = &trace.passes[id.pass];
                let item = Some(pass.space.first_item(pass.units(id.place).start));
                actions.push(Action::Play(Move::BreakOn(Breakpoints {
                    item,
                    ..state.viewer.playback.breakpoints
                })));
            }
            actions.extend(ui.link("Deselect").clicked().then_some(Action::Look(Look::Select(None))));
        });
    });
}

fn origins(ui: &mut Ui, trace: &Trace, provenance: &Provenance, actions: &mut Vec<Action>) {
    figure_row(ui, "Value", provenance.value.rounded(DIGITS));
    figure_row(ui, "Holds", &provenance.holds);
    if !trace.is_on_gpu() && !provenance.workers.is_empty() {
        let names: Vec<_> = provenance.workers.iter().map(|worker| trace.lane_name(*worker)).collect();
        figure_row(ui, "Read by", names.join(" "));
    }
    provenance.route.iter().for_each(|step| _ = ui.label(muted(ui, step).small()));
    actions.extend(ui.link("Stop following").clicked().then_some(Action::Look(Look::Follow(None))));
}

fn figures(ui: &mut Ui, report: &Report) {
    let (theme, timing) = (Theme::of(ui), &report.timing);
    explained_row(
        ui,
        "Time",
        text::duration(timing.median_ns()),
        "The engine alone, with its data in place.",
    );
    if let Some((operations, steps)) = report.plan.operations.zip(report.plan.steps) {
        explained_row(ui, "Operations", grouped(operations), "How many joins the network makes.");
        explained_row(ui, "Steps", grouped(steps), "How many rounds of joins must follow one another.");
    } else if let Some(trace) = &report.trace {
        match trace.balance() {
            Some(balance) => explained_row(
                ui,
                "Balance",
                format!("{:.0}%", 100.0 * balance),
                "The mean worker's busy time over the busiest's.",
            ),
            None => figure_row(ui, "Workgroups logged", grouped(trace.chunks())),
        }
    }
    if (2..=200).contains(&timing.nanoseconds.len()) {
        repeats(ui, &timing.nanoseconds);
    }
    let runs = match timing.nanoseconds.len() {
        1 => String::new(),
        count => format!("The median of {}; the last is shown. ", counted(count as u64, "run")),
    };
    let adapter = timing.adapter.as_ref().map(|name| format!(": {name}")).unwrap_or_default();
    let source = RichText::new(format!("{runs}{}{adapter}.", capitalised(timing.source()))).small();
    ui.label(source.color(theme.muted));
    let disturbance = report.disturbance(&format!("“{}”", Setting::Pin.title()));
    disturbance
        .iter()
        .chain(report.trace.iter().flat_map(|trace| &trace.notes))
        .for_each(|note| _ = ui.label(RichText::new(note).small().color(theme.warning)));
}

/// Each repeat's time, from zero, so that their spread can be judged.
fn repeats(ui: &mut Ui, nanoseconds: &[u64]) {
    let colour = Theme::of(ui).faded(Theme::of(ui).accent, 0.7);
    let bars = (1..).zip(nanoseconds).map(|(run, time)| {
        egui_plot::Bar::new(run.into(), *time as f64).width(0.8).fill(colour).stroke(Stroke::NONE)
    });
    let describe = |bar: &egui_plot::Bar, _: &egui_plot::BarChart| {
        format!("Run {}: {}", bar.argument, text::duration(bar.value))
    };
    let chart = egui_plot::BarChart::new("Repeats", bars.collect()).element_formatter(Box::new(describe));
    let plot = egui_plot::Plot::new("repeats")
        .min_size(vec2(32.0, 24.0))
        .height(24.0)
        .show_axes(false)
        .show_grid(false)
        .show_background(false);
    let fixed = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show_crosshair(false);
    fixed.show(ui, |plot| plot.bar_chart(chart));
}
