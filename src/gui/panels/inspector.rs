//! The verdict, the span in focus, and the run's figures.

use eframe::egui::{self, RichText, Sense, Stroke, Ui, vec2};

use crate::app::{Action, Look, Move, State};
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{card, figure_row, muted};
use crate::pattern::why_unseen;
use crate::replay::{Breakpoints, Provenance, SpanId, Subject, narrate};
use crate::run::Report;
use crate::spec::Setting;
use crate::text::{self, counted, grouped, significant};
use crate::trace::{Event, Running, Trace};
use crate::verify::Status;
use crate::verify::Tone;

const DIGITS: usize = 9;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.set_min_width(ui.available_width());
    let Some(report) = &state.explore.report else { return };
    if state.hides_run() {
        return card(ui, "Verdict", "", |ui| _ = ui.label(muted(ui, "Hidden until you have predicted.")));
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let spaced = |ui: &mut Ui| ui.add_space(GAP - ui.spacing().item_spacing.y);
        card(ui, "Verdict", "", |ui| verdict(ui, report, actions));
        spaced(ui);
        if let Some(((_, provenance), trace)) = state.viewer.followed.as_ref().zip(state.trace()) {
            card(ui, "Where it came from", "", |ui| origins(ui, trace, provenance, actions));
            spaced(ui);
        }
        if let Some(trace) = state.trace().filter(|trace| trace.network.is_none()) {
            focus(ui, state, trace, actions);
            spaced(ui);
        }
        let diagnosis = state.explore.diagnosis.as_ref().filter(|_| state.learning().is_none());
        card(ui, if diagnosis.is_some() { "Diagnosis" } else { "Run" }, "", |ui| {
            figures(ui, report);
            diagnosis.into_iter().for_each(|diagnosis| {
                super::diagnosis::show(
                    ui,
                    diagnosis,
                    (!state.explore.own_code).then(|| state.spec()),
                    actions,
                )
            });
        });
        let is_wanted =
            state.learning().is_none() || state.viewer.playback.breakpoints != Breakpoints::default();
        if let Some(trace) = report.trace.as_ref().filter(|_| is_wanted) {
            spaced(ui);
            super::breakpoints::show(ui, (report, trace), state.viewer.playback.breakpoints, actions);
        }
    });
}

/// The span under the pointer, or else the selected one, or else the one at the playhead.
pub fn focus(ui: &mut Ui, state: &State, trace: &Trace, actions: &mut Vec<Action>) {
    let followed = narrate(
        state.report().map(Report::algorithm).unwrap_or_default(),
        trace,
        state.viewer.playback.cursor(),
    )
    .1;
    let candidates = [
        (state.viewer.hovered, "under the pointer"),
        (state.viewer.selected, "selected"),
        (followed, "at the playhead"),
    ];
    let (id, why) = candidates.into_iter().find(|(id, _)| id.is_some()).unwrap_or_default();
    let title = id
        .map_or("Inspector".to_owned(), |id| capitalised(&trace.passes[id.pass].label(&id.get(trace).units)));
    card(ui, &title, why, |ui| {
        // The same for most spans, so that the cards below stay still while the run plays.
        if id.is_some() || state.viewer.playback.playing {
            ui.set_min_height(if trace.ordered_only { 96.0 } else { 136.0 });
        }
        match id {
            Some(id) => {
                span(ui, trace, id);
                ui.horizontal(|ui| {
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
                });
            }
            None => {
                _ = ui.label(muted(
                    ui,
                    "Point at any chunk, or click to keep it here. Click a value to see where it came from.",
                ))
            }
        }
    });
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn verdict(ui: &mut Ui, report: &Report, actions: &mut Vec<Action>) {
    let (theme, verdict) = (Theme::of(ui), &report.verdict);
    let colour = match verdict.tone() {
        Tone::Good => theme.good,
        Tone::Caution => theme.warning,
        Tone::Bad => theme.bad,
        Tone::Neutral => theme.accent,
    };
    ui.horizontal(|ui| {
        let centre = ui.allocate_exact_size(vec2(20.0, 24.0), Sense::hover()).0.center();
        let (painter, stroke) = (ui.painter(), Stroke::new(2.2, theme.card));
        painter.circle_filled(centre, 9.5, colour);
        if verdict.tone() == Tone::Caution {
            let sign = if verdict.status == Status::Inconclusive { "?" } else { "!" };
            painter.text(centre, egui::Align2::CENTER_CENTER, sign, theme::bold(14.0), theme.card);
        } else if verdict.status == Status::Wrong {
            [4.0, -4.0].into_iter().for_each(|slant| {
                _ = painter.line_segment([centre - vec2(4.0, slant), centre + vec2(4.0, slant)], stroke)
            });
        } else {
            painter.line(
                [vec2(-4.5, 0.0), vec2(-1.3, 3.4), vec2(4.5, -3.6)].map(|offset| centre + offset).into(),
                stroke,
            );
        }
        ui.add(
            egui::Label::new(RichText::new(verdict.headline()).font(theme::bold(14.5)).color(colour)).wrap(),
        );
    });
    let is_scan = report.spec.as_ref().is_some_and(|spec| spec.algorithm.is_scan());
    figure_row(ui, if is_scan { "Total" } else { "Result" }, report.result.rounded(DIGITS));
    if !verdict.reference.is_hidden() {
        figure_row(ui, "Reference", verdict.reference.rounded(DIGITS + 1));
    }
    if let Some((error, bound)) = verdict.error.zip(verdict.bound) {
        figure_row(ui, "Error / bound", format!("{} / {}", significant(error, 2), significant(bound, 2)));
    }
    ui.label(muted(ui, &verdict.explanation).small());
    verdict
        .first_wrong_index
        .into_iter()
        .for_each(|index| figure_row(ui, "First wrong index", grouped(index)));
    if let Some(spec) = report.spec.as_ref().filter(|_| verdict.status != Status::Wrong) {
        spec.fault.into_iter().for_each(|fault| {
            _ = ui.label(RichText::new(why_unseen(fault, spec.op, verdict)).small().color(theme.warning))
        });
    }
    let result = report.trace.as_ref().and_then(Subject::result);
    let look = match (verdict.wrong_at, result) {
        (Some(_), _) => ui.link("Go to where it went wrong").clicked().then_some(Look::GoToFault),
        (None, Some(_)) => ui.link("Follow the result back").clicked().then_some(Look::Follow(result)),
        (None, None) => None,
    };
    actions.extend(look.map(Action::Look));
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
    figure_row(ui, "Time", text::duration(timing.median_ns()));
    if let Some((operations, steps)) = report.plan.operations.zip(report.plan.steps) {
        figure_row(ui, "Operations", grouped(operations));
        figure_row(ui, "Steps", grouped(steps));
    } else if let Some(trace) = &report.trace {
        match trace.balance() {
            Some(balance) => figure_row(ui, "Balance", format!("{:.0}%", 100.0 * balance)),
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
    let is_modelled = timing.software || timing.timer == crate::Timer::Simulated;
    ui.label(source.color(if is_modelled { theme.warning } else { theme.muted }));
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

fn span(ui: &mut Ui, trace: &Trace, id: SpanId) {
    let (pass, span) = (&trace.passes[id.pass], id.get(trace));
    if trace.passes.len() > 1 {
        figure_row(ui, "Pass", &pass.name);
    }
    match (pass.space.contiguous(&span.units), &pass.space.arrangement) {
        (Some(items), _) => figure_row(ui, "Items", text::span(&items)),
        (None, crate::plan::Arrangement::Tiles(tiling)) => {
            let (low, high) = tiling.corners(span.units.start);
            let side = |(axis, lower): (usize, &i64)| {
                format!(
                    "{}..{}",
                    lower.wrapping_add_unsigned(low[axis]),
                    lower.wrapping_add_unsigned(high[axis])
                )
            };
            figure_row(
                ui,
                "Points",
                tiling.lower.iter().enumerate().map(side).collect::<Vec<_>>().join(" × "),
            );
        }
        (None, _) => {
            figure_row(ui, "Rows", format!("{} + {}k", grouped(span.units.start), grouped(pass.space.count)))
        }
    }
    if !trace.ordered_only {
        match trace.role(id.place.lane) {
            crate::trace::Role::Slot => {}
            crate::trace::Role::Unit { unit, .. } => figure_row(ui, "Compute unit", unit.to_string()),
            _ => figure_row(ui, "Ran by", trace.lane_name(id.place.lane)),
        }
        span.stolen_from
            .into_iter()
            .for_each(|owner| figure_row(ui, "Stolen from", format!("{}, back", trace.lane_name(owner))));
        figure_row(ui, "Took", text::duration((span.time.end - span.time.start) as f64));
    }
    let running = if pass.running == Running::Prefix { "Prefix" } else { "Accumulator" };
    for (label, value) in [("Partial", &span.partial), (running, &span.running)] {
        if !value.is_hidden() {
            figure_row(ui, label, value.rounded(7));
        }
    }
    let marks = &pass.lanes[id.place.lane].marks;
    let first = marks.partition_point(|mark| mark.time.start < span.time.start);
    for mark in marks[first..].iter().take_while(|mark| mark.time.start < span.time.end).take(4) {
        let figure = match mark.event {
            Event::Scratch { level, bytes, granted } => {
                format!("{} at level {level}{}", text::bytes(bytes), if granted { "" } else { ", refused" })
            }
            Event::LookBack { distance, fallbacks, .. } => {
                format!("{}, {}", counted(distance.into(), "tile"), counted(fallbacks.into(), "fallback"))
            }
            _ => text::duration((mark.time.end - mark.time.start) as f64),
        };
        figure_row(ui, mark.event.name(), figure);
    }
}
