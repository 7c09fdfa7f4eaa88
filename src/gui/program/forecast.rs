//! A loop's predicted speed-up against its threads.

use eframe::egui::{RichText, Ui, vec2};
use egui_plot::{GridMark, Line, Plot};

use crate::app::Forecast;
use crate::gui::sweep;
use crate::gui::theme::Theme;
use crate::gui::widgets::{card, muted};
use crate::program::{Prediction, times};
use crate::tune::Amdahl;

pub fn show(ui: &mut Ui, forecast: &Forecast) {
    card(ui, "On more threads", "simulated", |ui| match &forecast.prediction {
        None => _ = ui.label(muted(ui, "Predicting…").small()),
        Some(Err(reason)) => _ = ui.label(muted(ui, format!("There is no prediction: {reason}.")).small()),
        Some(Ok(prediction)) => {
            plot(ui, prediction, forecast);
            let sentence = prediction.sentence(prediction.own_threads).filter(|_| forecast.tuned.is_none());
            sentence.into_iter().for_each(|sentence| _ = ui.label(RichText::new(sentence).small()));
            ui.collapsing(muted(ui, "What this assumes").small(), |ui| {
                prediction.notes.iter().for_each(|note| _ = ui.label(muted(ui, note).small()))
            });
        }
    });
}

fn plot(ui: &mut Ui, prediction: &Prediction, forecast: &Forecast) {
    let (theme, threads) = (Theme::of(ui), prediction.threads());
    let written = Vec::from_iter(threads.iter().filter_map(|threads| Some(prediction.contest(*threads)?.0)));
    let other = match forecast.tuned {
        Some(clause) => {
            ("tuned", Vec::from_iter(prediction.cells.iter().filter(|cell| cell.clause == clause)))
        }
        None => (
            "best schedule",
            threads.iter().filter_map(|threads| Some(prediction.contest(*threads)?.1)).collect(),
        ),
    };
    let curves = [(other, theme.good), (("as written", written), theme.accent)];
    let most = threads.iter().copied().max().unwrap_or(1) as f64;
    let marks = |most: f64| {
        [0.25, 0.5, 0.75, 1.0].map(|share| GridMark { value: share * most, step_size: most }).to_vec()
    };
    let highest = prediction.cells.iter().map(|cell| prediction.work / cell.time).fold(1.0, f64::max);
    ui.add_space(4.0);
    Plot::new("forecast")
        .reset()
        .height(150.0)
        .x_axis_label("threads")
        .y_axis_label("speed-up")
        .sense(eframe::egui::Sense::hover())
        .allow_zoom(false)
        .allow_scroll(false)
        .show_crosshair(false)
        .show_x(false)
        .show_y(false)
        .show_background(false)
        .grid_color(theme.line)
        .set_margin_fraction(vec2(0.05, 0.1))
        .include_y(0.0)
        .include_y(highest.round())
        .x_grid_spacer(move |_| marks(most))
        .y_grid_spacer(move |_| vec![GridMark { value: highest.round(), step_size: highest }])
        .y_axis_formatter(|mark, _| times(mark.value))
        .show(ui, |plot| {
            for ((name, cells), colour) in &curves {
                let points = Vec::from_iter(
                    cells.iter().map(|cell| [cell.threads as f64, prediction.work / cell.time]),
                );
                plot.line(Line::new(*name, points).color(*colour).width(2.0_f32));
            }
        });
    ui.horizontal_wrapped(|ui| {
        for ((name, cells), colour) in curves.iter().rev() {
            let last = cells.last().map(|cell| times(prediction.work / cell.time)).unwrap_or_default();
            ui.add(
                eframe::egui::Label::new(RichText::new(format!("{name} {last}")).small().color(*colour))
                    .extend(),
            );
        }
    });
    let [_, ((_, written), _)] = &curves;
    if let Some(law) =
        Amdahl::fitted(&Vec::from_iter(written.iter().map(|cell| [cell.threads as f64, cell.time])))
    {
        ui.label(muted(ui, format!("As written, {}.", sweep::limit(law, prediction.work).1)).small());
    }
}
