//! Where each workspace puts its panels.

use eframe::egui::{self, Margin, Panel, Ui};

use super::panels::{compare, dialogs, inspector, lesson, presenter, settings, top_bar, transport};
use super::state::{Action, State, Workspace};
use super::theme::{GAP, Theme};
use super::{sweep, views};
use crate::spec::View;

type Show = fn(&mut Ui, &State, &mut Vec<Action>);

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
    let lists_lessons = state.workspace == Workspace::Learn && state.lesson.is_none() && !state.presenting;
    if state.workspace != Workspace::Tune && !lists_lessons {
        panel(ui, Panel::bottom("transport"), [1, 1, 1])
            .exact_size(62.0)
            .show(ui, |ui| transport::show(ui, state, actions));
    }

    // Each side's name, the least and the usual width, and its contents.
    let settings = ("settings", 280.0, 290.0, settings::show as Show);
    let inspector = ("inspector", 232.0, 292.0, inspector::show as Show);
    let lesson = ("lesson", 300.0, 350.0, lesson::show as Show);
    let (left, right, middle): (_, _, Show) = match (state.workspace, &state.lesson) {
        (Workspace::Learn, Some(_)) if state.presenting => {
            (Some(("presented lesson", lesson.1, lesson.2, lesson.3)), None, presenter::view)
        }
        (Workspace::Compare, _) if state.presenting => (None, None, views::show_pair),
        (Workspace::Tune, _) if state.presenting => (None, None, sweep::show),
        _ if state.presenting => (None, None, presenter::view),
        (Workspace::Explore, _) => (Some(settings), Some(inspector), views::show),
        (Workspace::Tune, _) => {
            (Some(settings), Some(("sweep", 250.0, 300.0, sweep::controls as Show)), sweep::show)
        }
        (Workspace::Compare, _) => {
            (Some(settings), Some(("differences", 270.0, 330.0, compare::show as Show)), views::show_pair)
        }
        (Workspace::Learn, None) => (None, None, lesson::course),
        (Workspace::Learn, Some(own)) if own.shows_settings => {
            (Some(lesson), Some(("lesson settings", 280.0, 280.0, settings.3)), views::show)
        }
        (Workspace::Learn, Some(own)) => {
            (Some(lesson), lesson::has_inspector(ui, own).then_some(inspector), views::show)
        }
    };
    for (side, is_left) in [(left, true), (right, false)] {
        let Some((name, least, usual, show)) = side else { continue };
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
        top_bar::message(ui, state, actions);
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
