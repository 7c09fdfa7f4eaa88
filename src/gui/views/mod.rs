//! The linked views of a trace, and how they share the middle of the window. They draw only what was
//! recorded.

mod card;
mod data_flow;
mod definition;
mod device;
mod index_space;
mod joins;
mod levels;
mod list;
mod mosaic;
mod network;
mod paint;
mod plan;
mod scene;
mod timeline;
mod workgroups;

use eframe::egui::{Rect, RichText, Ui, vec2};

use super::theme::{GAP, RADIUS, Theme};
use super::widgets::muted;
use crate::app::{Action, State};
use crate::spec::View;
use crate::trace::Trace;
use card::Card;
pub use list::{is_whole, moves, picture_size, title};
pub use paint::Axis;
use scene::Shown;

fn recorded<'a>(ui: &mut Ui, state: &'a State) -> Option<Shown<'a>> {
    let found = state.report().and_then(|report| Shown::of(state, report));
    if found.is_none() {
        let reason = match (&state.explore.report, &state.explore.running) {
            (Some(_), _) => "This run was not recorded. Turn on Record, under More settings, to watch it.",
            (None, Some(_)) => "Running…",
            (None, None) => "Choose a preset, open a file, or press Run.",
        };
        ui.painter().rect_filled(ui.available_rect_before_wrap(), RADIUS, Theme::of(ui).card);
        let text = match state.explore.launches.as_ref().and_then(|launches| launches.failure.as_ref()) {
            Some(failure) => {
                RichText::new(format!("{failure}.\nChoose another launch.")).color(Theme::of(ui).bad)
            }
            None => muted(ui, reason),
        };
        ui.centered_and_justified(|ui| ui.label(text));
    }
    found
}

pub fn show_one(ui: &mut Ui, state: &State, view: View, actions: &mut Vec<Action>) {
    if view == View::Sweep {
        super::sweep::show(ui, state, actions);
    } else if let Some(shown) = recorded(ui, state) {
        Card { view, shown, tabs: &[], name: None }.show(ui, ui.available_rect_before_wrap(), actions);
    }
}

/// Every view, one above another. The lowest has tabs.
pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some(shown @ Shown { trace, .. }) = recorded(ui, state) else { return };
    let (mut area, all) = (ui.available_rect_before_wrap(), state.run_views());
    let (total, tabs) = (area.height(), &all[if trace.network.is_some() { 1 } else { 2 }..]);
    let lowest = tabs.iter().copied().find(|view| *view == state.viewer.view).unwrap_or(tabs[0]);
    let heights = match trace.network {
        // A lesson on a network has no use for its timeline, unless it points there.
        Some(_) if state.learning().is_some() && lowest != state.viewer.view => vec![(View::Network, total)],
        Some(_) => {
            let below = if lowest == View::Plan {
                190.0
            } else {
                timeline::useful_height(trace).min(0.24 * total).max(130.0)
            };
            vec![(View::Network, total - below - GAP), (lowest, below)]
        }
        None => stacked(trace, total - 2.0 * GAP, tabs[0], lowest),
    };
    for (view, height) in heights {
        let card = Card { view, shown, tabs: if view == lowest { tabs } else { &[] }, name: None };
        card.show(ui, Rect::from_min_size(area.min, vec2(area.width(), height)), actions);
        area.min.y += height + GAP;
    }
}

/// The lowest view's height suits the first of its tabs, so that choosing another moves nothing.
fn stacked(trace: &Trace, total: f32, first_tab: View, lowest: View) -> Vec<(View, f32)> {
    let top = match mosaic::tiling_of(trace) {
        Some(_) => 0.32 * total,
        None if trace.is_on_gpu() => 104.0,
        None => (0.21 * total).clamp(130.0, 170.0),
    };
    let bottom = match first_tab {
        View::Levels => levels::height(trace).min(0.46 * total),
        _ if trace.workgroup.is_some() => (0.36 * total).clamp(250.0, 380.0),
        _ => (0.29 * total).clamp(176.0, 230.0),
    };
    // Room that a few workers' rows cannot use goes to the view below.
    let bottom = bottom + (total - top - bottom - timeline::useful_height(trace)).clamp(0.0, 0.16 * total);
    vec![(View::IndexSpace, top), (View::Timeline, total - top - bottom), (lowest, bottom)]
}

/// The timelines of the pinned run and the current one, on one axis.
pub fn show_pair(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some(current) = recorded(ui, state) else { return };
    let kept = state.compare.kept.as_deref().and_then(|report| Shown::of(state, report)).unwrap_or(current);
    let (upper, lower) = ui.available_rect_before_wrap().split_top_bottom_at_fraction(0.5);
    let halves = [upper.with_max_y(upper.bottom() - GAP / 2.0), lower.with_min_y(lower.top() + GAP / 2.0)];
    let runs = [
        (kept, "A · kept"),
        (current, if state.explore.own_code { "B · on show" } else { "B · current settings" }),
    ];
    for ((shown, name), area) in runs.into_iter().zip(halves) {
        Card { view: View::Timeline, shown, tabs: &[], name: Some(name) }.show(ui, area, actions);
    }
}
