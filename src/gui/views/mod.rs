//! The linked views of a trace, and how they share the middle of the window. They draw only what was
//! recorded.

mod arrangement;
mod card;
mod code;
mod compaction;
mod data_flow;
mod definition;
mod device;
mod editor;
mod index_space;
mod joins;
mod levels;
mod list;
mod memory;
mod mosaic;
mod network;
mod network_controls;
mod network_grid;
mod paint;
mod plan;
mod scene;
mod segments;
mod sort;
pub mod span_facts;
mod sparse;
mod strip;
mod time_axis;
mod timeline;
mod workgroups;

use eframe::egui::{RichText, Ui, UiBuilder};

use super::theme::{GAP, RADIUS, Theme};
use super::widgets::{at_least_high, muted};
use crate::app::{Action, State};
use crate::replay::Comparison;
use crate::spec::View;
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
    } else if view == View::Operator {
        editor::show(ui, ui.available_rect_before_wrap(), state, &[], actions);
    } else if view == View::Compare {
        show_pair(ui, state, actions);
    } else if let Some(shown) = recorded(ui, state) {
        Card { view, shown, tabs: &[], name: None }.show(ui, ui.available_rect_before_wrap(), actions);
    }
}

/// Every view of the run on show, or a tab for it.
pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    if state.operator().is_some() && state.trace().is_none() {
        let (upper, lower) = ui.available_rect_before_wrap().split_top_bottom_at_fraction(0.3);
        recorded(&mut ui.new_child(UiBuilder::new().max_rect(upper.with_max_y(upper.bottom() - GAP))), state);
        return editor::show(ui, lower, state, &[], actions);
    }
    let Some(shown) = recorded(ui, state) else { return };
    for (tabs, area) in arrangement::places(state, shown.trace, ui.available_rect_before_wrap()) {
        let view = tabs.iter().copied().find(|view| *view == state.viewer.view).unwrap_or(tabs[0]);
        match view {
            View::Operator => editor::show(ui, area, state, &tabs, actions),
            _ => Card { view, shown, tabs: &tabs, name: None }.show(ui, area, actions),
        }
    }
}

/// The timelines of the kept run and the current one, on one axis.
pub fn show_pair(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    const LEAST_HEIGHT: f32 = 400.0;
    let Some(current) = recorded(ui, state) else { return };
    let kept = state.compare.kept.as_deref().and_then(|report| Shown::of(state, report)).unwrap_or(current);
    let [a, b] = Comparison([kept.report, current.report]).names();
    at_least_high(ui, LEAST_HEIGHT, |ui| {
        let (upper, lower) = ui.available_rect_before_wrap().split_top_bottom_at_fraction(0.5);
        let halves =
            [upper.with_max_y(upper.bottom() - GAP / 2.0), lower.with_min_y(lower.top() + GAP / 2.0)];
        for ((shown, name), area) in
            [(kept, format!("A · {a}")), (current, format!("B · {b}"))].into_iter().zip(halves)
        {
            Card { view: View::Timeline, shown, tabs: &[], name: Some(&name) }.show(ui, area, actions);
        }
    });
}
