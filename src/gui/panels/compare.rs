//! What differs between the kept run and the current one.

use eframe::egui::{self, Align, Layout, RichText, Ui, vec2};

use crate::app::{Action, CompareAction, State};
use crate::gui::theme::{GAP, Theme};
use crate::gui::widgets::{card, muted};
use crate::run::Report;
use crate::spec::Setting;
use crate::text::{duration, grouped, significant};
use crate::tune::Diagnosis;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.set_min_width(ui.available_width());
    let Some((a, b)) = state.compare.kept.as_deref().zip(state.report()) else { return };
    ui.spacing_mut().item_spacing.y = GAP;
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        if let Some(diff) = &state.compare.diff {
            card(ui, "Loops", "A → B", |ui| {
                super::diff::show(ui, diff, state.chosen_loop().map(|(at, _)| at), actions)
            });
        }
        card(ui, if state.compare.diff.is_some() { "These two launches" } else { "Comparison" }, "", |ui| {
            ui.label(conclusion(a, b));
            if a.timing.source() != b.timing.source() {
                let warning =
                    format!("A is on the {}, and B on the {}.", a.timing.source(), b.timing.source());
                ui.label(RichText::new(warning).small().color(Theme::of(ui).warning));
            }
            actions.extend(
                ui.link("Keep B as the new A").clicked().then_some(Action::Compare(CompareAction::Keep)),
            );
        });
        if state.compare.diff.is_none() {
            card(ui, "Settings that differ", "", |ui| match a.spec.as_ref().zip(b.spec.as_ref()) {
                None => _ = ui.label(muted(ui, "A run of someone's own code has no settings.")),
                Some((a, b)) if a == b => _ = ui.label(muted(ui, "None.")),
                Some((a, b)) => {
                    let row = |setting: Setting| {
                        (setting.title().to_owned(), [a, b].map(|spec| setting.written(spec)))
                    };
                    table(ui, a.differing(b).into_iter().map(row))
                }
            });
        }
        card(ui, "Figures", "", |ui| {
            table(
                ui,
                figures(a).into_iter().zip(figures(b)).map(|((name, a), (_, b))| (name.to_owned(), [a, b])),
            )
        });
    });
}

fn conclusion(a: &Report, b: &Report) -> String {
    if std::ptr::eq(a, b) {
        return "This run is kept as A. Change a setting, or open a preset or a recording, to get B."
            .to_owned();
    }
    let range = |report: &Report| {
        report.timing.nanoseconds.iter().min().copied()..=report.timing.nanoseconds.iter().max().copied()
    };
    let overlap = range(a).start().max(range(b).start()) <= range(a).end().min(range(b).end());
    let doubt = if overlap && a.timing.nanoseconds.len() > 1 {
        " Their repeats overlap, so that may be noise."
    } else {
        ""
    };
    match a.timing.median_ns() / b.timing.median_ns().max(1.0) {
        ratio if (ratio - 1.0).abs() < 0.005 => "Both take the same time.".to_owned(),
        ratio @ 1.0.. => format!("B is {}× as fast as A.{doubt}", significant(ratio, 3)),
        ratio => format!("B takes {}× as long as A.{doubt}", significant(1.0 / ratio, 3)),
    }
}

fn figures(report: &Report) -> Vec<(&'static str, String)> {
    let (trace, shares) = (report.trace.as_ref(), Diagnosis::of(report).map(|diagnosis| diagnosis.shares));
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    [
        (
            "Verdict",
            Some(
                format!("{:?}", report.verdict.status)
                    .to_lowercase()
                    .replace("unchecked", "schedule verified"),
            ),
        ),
        ("Result", Some(report.result.rounded(7))),
        ("Time", Some(duration(report.timing.median_ns()))),
        ("Passes", trace.map(|trace| grouped(trace.passes.len() as u64))),
        ("Chunks", trace.map(|trace| grouped(trace.chunks()))),
        ("Steals", trace.map(|trace| grouped(trace.steals()))),
        ("Balance", trace.and_then(|trace| trace.balance()).map(percent)),
        ("Work", shares.map(|shares| percent(shares.work))),
        ("Scheduling", shares.map(|shares| percent(shares.scheduling))),
        ("Barriers", shares.map(|shares| percent(shares.barriers))),
        ("Idle", shares.map(|shares| percent(shares.idle))),
    ]
    .map(|(name, figure)| (name, figure.unwrap_or("–".to_owned())))
    .into()
}

/// A name and two figures to a row. Those that are the same are faint.
fn table(ui: &mut Ui, rows: impl Iterator<Item = (String, [String; 2])>) {
    let width = ui.available_width() - 2.0 * GAP;
    for (name, both) in [(String::new(), ["A", "B"].map(str::to_owned))].into_iter().chain(rows) {
        let colour =
            if both[0] == both[1] || name.is_empty() { Theme::of(ui).muted } else { Theme::of(ui).text };
        ui.horizontal_top(|ui| {
            let texts = [(muted(ui, name), 0.3, Align::Min)].into_iter();
            for (text, share, side) in texts
                .chain(both.map(|figure| (RichText::new(figure).monospace().color(colour), 0.35, Align::Max)))
            {
                ui.allocate_ui_with_layout(vec2(share * width, 0.0), Layout::top_down(side), |ui| {
                    ui.set_width(share * width);
                    ui.add(egui::Label::new(text).wrap());
                });
            }
        });
    }
}
