//! The linked views of a trace. They draw only what was recorded.

mod data_flow;
mod index_space;
mod joins;
mod levels;
mod mosaic;
mod network;
mod paint;
mod plan;
mod scene;
mod timeline;
mod workgroups;

use eframe::egui::{self, Rect, RichText, Ui, UiBuilder, vec2};

use super::state::{Action, Look, State, Workspace};
use super::theme::{self, GAP, PADDING, RADIUS, Theme};
use super::widgets::{heading, muted};
use crate::run::Report;
use crate::spec::View;
use crate::trace::Trace;
use scene::Scene;

const HEADER_HEIGHT: f32 = 26.0;
/// The room for row labels, which lines up the views' left edges.
const GUTTER: f32 = 66.0;

/// One view of one run.
#[derive(Clone, Copy)]
struct Card<'a> {
    view: View,
    report: &'a Report,
    trace: &'a Trace,
    /// The views that can take its place.
    tabs: &'a [View],
    /// In place of the view's title, for one of two runs.
    name: Option<&'a str>,
}

pub fn title(view: View) -> &'static str {
    match view {
        View::Window => "Whole window",
        View::IndexSpace => "Index space",
        View::Timeline => "Timeline",
        View::DataFlow => "Data flow",
        View::Levels => "Levels",
        View::Network => "Network",
        View::Plan => "Plan",
        View::Sweep => "Sweep",
    }
}

/// The views that a trace has, from the top of the window down.
fn of_trace(trace: &Trace) -> Vec<View> {
    if trace.network.is_some() {
        return vec![View::Network, View::Timeline, View::Plan];
    }
    let levels = (!trace.levels.is_empty()).then_some(View::Levels);
    let flow = (!trace.joins.is_empty() || trace.levels.is_empty()).then_some(View::DataFlow);
    [Some(View::IndexSpace), Some(View::Timeline), levels, flow, Some(View::Plan)]
        .into_iter()
        .flatten()
        .collect()
}

/// All that a picture can be made of.
pub fn offered(state: &State) -> Vec<View> {
    let sweep = state.tuning.sweep.as_ref().map(|_| View::Sweep);
    [View::Window].into_iter().chain(state.trace().map(of_trace).unwrap_or_default()).chain(sweep).collect()
}

/// The one view to present or export: the last chosen, or else the most telling.
pub fn main_view(state: &State) -> View {
    let offered = offered(state);
    let wanted = [
        if state.workspace == Workspace::Tune { View::Sweep } else { state.view },
        View::Network,
        View::Levels,
        View::Timeline,
    ];
    let is_single = |view: &View| {
        *view != View::Window && offered.contains(view) && state.workspace != Workspace::Compare
    };
    wanted.into_iter().find(is_single).unwrap_or(View::Window)
}

fn recorded<'a>(ui: &mut Ui, state: &'a State) -> Option<(&'a Report, &'a Trace)> {
    let found = state.report.as_deref().zip(state.trace());
    if found.is_none() {
        let reason = match (&state.report, &state.running) {
            (Some(_), _) => "This run was not recorded. Turn on Record, under More settings, to watch it.",
            (None, Some(_)) => "Running…",
            (None, None) => "Choose a preset, open a file, or press Run.",
        };
        ui.painter().rect_filled(ui.available_rect_before_wrap(), RADIUS, Theme::of(ui).card);
        ui.centered_and_justified(|ui| ui.label(muted(ui, reason)));
    }
    found
}

pub fn show_one(ui: &mut Ui, state: &State, view: View, actions: &mut Vec<Action>) {
    if view == View::Sweep {
        super::sweep::show(ui, state, actions);
    } else if let Some((report, trace)) = recorded(ui, state) {
        Card { view, report, trace, tabs: &[], name: None }.show(
            ui,
            ui.available_rect_before_wrap(),
            state,
            actions,
        );
    }
}

/// Every view, one above another. The lowest has tabs.
pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some((report, trace)) = recorded(ui, state) else { return };
    let (mut area, all) = (ui.available_rect_before_wrap(), of_trace(trace));
    let (total, tabs) = (area.height(), &all[if trace.network.is_some() { 1 } else { 2 }..]);
    let lowest = tabs.iter().copied().find(|view| *view == state.view).unwrap_or(tabs[0]);
    let heights = match trace.network {
        // A lesson on a network has no use for its timeline, unless it points there.
        Some(_) if state.learning().is_some() && lowest != state.view => vec![(View::Network, total)],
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
        let card = Card { view, report, trace, tabs: if view == lowest { tabs } else { &[] }, name: None };
        card.show(ui, Rect::from_min_size(area.min, vec2(area.width(), height)), state, actions);
        area.min.y += height + GAP;
    }
}

/// The lowest view's height suits the first of its tabs, so that choosing another moves nothing.
fn stacked(trace: &Trace, total: f32, first_tab: View, lowest: View) -> Vec<(View, f32)> {
    let top = match mosaic::tiling_of(trace) {
        Some(_) => 0.32 * total,
        None if trace.ordered_only => 104.0,
        None => (0.21 * total).clamp(130.0, 170.0),
    };
    let bottom = match first_tab {
        View::Levels => levels::height(trace).min(0.46 * total),
        _ if trace.workgroup.is_some() => (0.48 * total).clamp(270.0, 380.0),
        _ => (0.29 * total).clamp(176.0, 230.0),
    };
    // Room that a few workers' rows cannot use goes to the view below.
    let bottom = bottom + (total - top - bottom - timeline::useful_height(trace)).clamp(0.0, 0.16 * total);
    vec![(View::IndexSpace, top), (View::Timeline, total - top - bottom), (lowest, bottom)]
}

/// The timelines of the pinned run and the current one, on one axis.
pub fn show_pair(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some(current) = recorded(ui, state) else { return };
    let pinned =
        state.pinned.as_deref().and_then(|report| Some((report, report.trace.as_ref()?))).unwrap_or(current);
    let (upper, lower) = ui.available_rect_before_wrap().split_top_bottom_at_fraction(0.5);
    let halves = [upper.with_max_y(upper.bottom() - GAP / 2.0), lower.with_min_y(lower.top() + GAP / 2.0)];
    for (((report, trace), name), area) in
        [pinned, current].into_iter().zip(["A · kept", "B · current settings"]).zip(halves)
    {
        Card { view: View::Timeline, report, trace, tabs: &[], name: Some(name) }
            .show(ui, area, state, actions);
    }
}

impl Card<'_> {
    fn remark(self, state: &State) -> String {
        let (Self { report, trace, .. }, cursor) = (self, state.playback.cursor());
        match (self.view, mosaic::tiling_of(trace)) {
            _ if state.is_veiled() => "hidden until you have predicted".to_owned(),
            (View::IndexSpace, Some((_, tiling))) => format!(
                "the tiles of {}",
                mosaic::bounds(tiling, state.slice.min(mosaic::slices(tiling) - 1))
            ),
            (View::IndexSpace, None) => index_space::remark(trace, cursor),
            (View::Timeline, _) => timeline::remark(report, trace),
            (View::DataFlow, _) => data_flow::remark(trace).to_owned(),
            (View::Levels, _) => levels::remark(trace, cursor),
            (View::Network, _) => network::remark(report, state.is_live),
            _ => "how the settings became this run".to_owned(),
        }
    }

    fn header(self, ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
        let bold = |text: &str| RichText::new(text).font(theme::bold(13.5));
        if self.tabs.is_empty() {
            ui.label(bold(self.name.unwrap_or(title(self.view))));
        }
        for &tab in self.tabs {
            let text = if tab == self.view { bold(title(tab)) } else { muted(ui, title(tab)) };
            actions.extend(
                ui.selectable_label(tab == self.view, text)
                    .clicked()
                    .then_some(Action::Look(Look::View(tab))),
            );
        }
        let slider = match self.view {
            View::IndexSpace => {
                mosaic::tiling_of(self.trace).map(|(_, tiling)| (mosaic::slices(tiling) - 1, "slice"))
            }
            View::Network => {
                network::beside_picker(ui, state, actions);
                Some((network::hidden_lanes(self.trace, state, ui.max_rect().width()), "first lane"))
            }
            _ => None,
        };
        if let Some((last @ 1.., label)) = slider {
            let mut slice = state.slice.min(last);
            let chosen = ui.add(egui::Slider::new(&mut slice, 0..=last).text(label));
            actions.extend(chosen.changed().then_some(Action::Look(Look::Slice(slice))));
        }
    }

    fn show(self, ui: &mut Ui, area: Rect, state: &State, actions: &mut Vec<Action>) {
        let (theme, name) = (Theme::of(ui), self.name.unwrap_or(title(self.view)));
        ui.painter().rect_filled(area, RADIUS, theme.card);
        if state.learning().is_some_and(|lesson| lesson.step().view == self.view && !state.presenting)
            && ui.max_rect().height() > area.height() + 2.0 * GAP
        {
            ui.painter().rect_stroke(area, RADIUS, (1.5, theme.accent), egui::StrokeKind::Inside);
        }
        let (header, rect) =
            area.shrink2(vec2(PADDING, GAP)).split_top_bottom_at_y(area.top() + GAP + HEADER_HEIGHT);
        let mut top = ui.new_child(UiBuilder::new().max_rect(header).id_salt(name));
        heading(&mut top, |ui| self.header(ui, state, actions), &self.remark(state));
        let draw = match self.view {
            View::IndexSpace if mosaic::tiling_of(self.trace).is_some() => mosaic::draw,
            View::IndexSpace => index_space::draw,
            View::Timeline => timeline::draw,
            View::DataFlow => data_flow::draw,
            View::Levels => levels::draw,
            View::Network => network::draw,
            View::Plan | View::Window | View::Sweep => plan::draw,
        };
        Scene::new(ui, (rect, name), state, (self.report, self.trace), actions).show(draw);
    }
}
