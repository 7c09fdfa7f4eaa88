//! Where each workspace puts its panels.

use eframe::egui::{self, Margin, Panel, Ui};

use super::panels::{compare, dialogs, inspector, lesson, presenter, run, top_bar, transport};
use super::theme::{GAP, Theme};
use super::{program, sweep, views};
use crate::app::{Action, State, Workspace};
use crate::spec::View;

type Show = fn(&mut Ui, &State, &mut Vec<Action>);

/// A panel at the left or the right.
#[derive(Clone, Copy)]
struct Side {
    /// Its width is remembered under this name.
    name: &'static str,
    least_width: f32,
    usual_width: f32,
    show: Show,
}

const SETTINGS: Side = Side { name: "settings", least_width: 280.0, usual_width: 290.0, show: run::show };
const INSPECTOR: Side =
    Side { name: "inspector", least_width: 232.0, usual_width: 292.0, show: inspector::show };
const LOOPS: Side = Side { name: "loops", least_width: 280.0, usual_width: 320.0, show: program::loops };
const FINDINGS: Side =
    Side { name: "findings", least_width: 250.0, usual_width: 310.0, show: program::findings };
const SWEEP: Side = Side { name: "sweep", least_width: 250.0, usual_width: 300.0, show: sweep::controls };
const DIFFERENCES: Side =
    Side { name: "differences", least_width: 270.0, usual_width: 330.0, show: compare::show };
const LESSON: Side = Side { name: "lesson", least_width: 300.0, usual_width: 350.0, show: lesson::show };
const LESSON_SETTINGS: Side = Side { name: "lesson settings", usual_width: 280.0, ..SETTINGS };

struct Columns {
    left: Option<Side>,
    middle: Show,
    right: Option<Side>,
}

fn columns(ui: &Ui, state: &State) -> Columns {
    let alone = |middle| Columns { left: None, middle, right: None };
    let between = |left, middle, right| Columns { left: Some(left), middle, right };
    match (state.workspace, &state.learn.lesson) {
        (Workspace::Explore, _) | (Workspace::Learn, None) if state.presenting => alone(presenter::view),
        (Workspace::Explore, _) => between(SETTINGS, views::show as Show, Some(INSPECTOR)),
        (Workspace::Program, _) if state.overview().is_none() => alone(program::invite),
        (Workspace::Program, _) if state.presenting => alone(program::show),
        (Workspace::Program, _) => between(LOOPS, program::show, Some(FINDINGS)),
        (Workspace::Tune, _) if state.presenting => alone(sweep::show),
        (Workspace::Tune, _) => between(SETTINGS, sweep::show, Some(SWEEP)),
        (Workspace::Compare, _) if state.presenting => alone(views::show_pair),
        (Workspace::Compare, _) => between(SETTINGS, views::show_pair, Some(DIFFERENCES)),
        (Workspace::Learn, None) => alone(lesson::course),
        (Workspace::Learn, Some(_)) if state.presenting => {
            between(Side { name: "presented lesson", ..LESSON }, presenter::view, None)
        }
        (Workspace::Learn, Some(own)) if own.shows_settings => {
            between(LESSON, views::show, Some(LESSON_SETTINGS))
        }
        (Workspace::Learn, Some(own)) => {
            between(LESSON, views::show, lesson::has_inspector(ui, own).then_some(INSPECTOR))
        }
    }
}

/// Gaps at the left, the right and the bottom.
fn frame(ui: &Ui, [left, right, bottom]: [i8; 3]) -> egui::Frame {
    let gap = GAP as i8;
    egui::Frame::new().fill(Theme::of(ui).window).inner_margin(Margin {
        left: left * gap,
        right: right * gap,
        top: 0,
        bottom: bottom * gap,
    })
}

fn panel(ui: &Ui, panel: Panel, gaps: [i8; 3]) -> Panel {
    panel.frame(frame(ui, gaps)).show_separator_line(false)
}

fn dim_if_stale(ui: &mut Ui, state: &State) {
    if state.awaits_step() {
        ui.multiply_opacity(0.3);
    }
}

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let width = ui.available_width();
    let header: Show = if state.presenting { presenter::header } else { top_bar::show };
    panel(ui, Panel::top("top"), [2, 1, 0]).exact_size(46.0).show(ui, |ui| header(ui, state, actions));
    if state.shows_run() || (state.presenting && state.workspace == Workspace::Learn) {
        panel(ui, Panel::bottom("transport"), [1, 1, 1])
            .exact_size(62.0)
            .show(ui, |ui| transport::show(ui, state, actions));
    }

    let Columns { left, middle, right } = columns(ui, state);
    for (side, is_left) in [(left, true), (right, false)] {
        let Some(Side { name, least_width: least, usual_width: usual, show }) = side else { continue };
        let (own, gaps) =
            if is_left { (Panel::left(name), [1, 0, 1]) } else { (Panel::right(name), [0, 1, 1]) };
        let most: f32 = (if is_left { 0.26 } else { 0.22 } * width).max(least);
        panel(ui, own, gaps).default_size(most.min(usual)).size_range(least..=most).show(ui, |ui| {
            if !is_left {
                dim_if_stale(ui, state);
            }
            show(ui, state, actions)
        });
    }
    egui::CentralPanel::default().frame(frame(ui, [1, 1, 1])).show(ui, |ui| {
        top_bar::notice(ui, state, actions);
        dim_if_stale(ui, state);
        middle(ui, state, actions);
    });
    dialogs::show(ui, state, actions);
}

/// One view, for a picture of it.
pub fn show_alone(ui: &mut Ui, state: &State, view: View, actions: &mut Vec<Action>) {
    let frame = frame(ui, [0; 3]).inner_margin(GAP);
    egui::CentralPanel::default().frame(frame).show(ui, |ui| views::show_one(ui, state, view, actions));
}
