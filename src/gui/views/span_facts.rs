//! The figures of one span, for its tooltip and for the inspector.

use eframe::egui::Ui;

use crate::gui::widgets::figure_row;
use crate::replay::SpanId;
use crate::text::{self, capitalised, counted, grouped};
use crate::trace::{Event, Running, Trace};

pub fn title(trace: &Trace, id: SpanId) -> String {
    capitalised(&trace.passes[id.pass].label(&id.get(trace).units))
}

pub fn show(ui: &mut Ui, trace: &Trace, id: SpanId) {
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
