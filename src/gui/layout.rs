//! Where each workspace puts its panels.

use eframe::egui::{self, Margin, Panel, Ui};

use super::panels::{compare, course, dialogs, inspector, lesson, presenter, run, top_bar, transport};
use super::theme::{GAP, Theme};
use super::widgets::{is_narrow, is_short, tab};
use super::{program, sweep, tour, views};
use crate::app::{Action, State, Workspace};
use crate::spec::View;

/// In points: a screen of 1280 × 720 in type of twice the size.
pub const SMALLEST: [f32; 2] = [640.0, 360.0];

type Show = fn(&mut Ui, &State, &mut Vec<Action>);

/// A panel at the left or the right.
#[derive(Clone, Copy)]
struct Side {
    /// Its tab in a narrow window. Its width is remembered under this name.
    name: &'static str,
    least_width: f32,
    usual_width: f32,
    show: Show,
}

const SETTINGS: Side = Side { name: "Settings", least_width: 262.0, usual_width: 290.0, show: run::show };
const SLIDERS: Side = Side { name: "Sliders", usual_width: 262.0, show: presenter::side, ..SETTINGS };
const INSPECTOR: Side =
    Side { name: "Verdict", least_width: 232.0, usual_width: 292.0, show: inspector::show };
const LOOPS: Side = Side { name: "Loops", least_width: 280.0, usual_width: 320.0, show: program::loops };
const FINDINGS: Side =
    Side { name: "Findings", least_width: 250.0, usual_width: 310.0, show: program::findings };
const SWEEP: Side = Side { name: "Sweep", least_width: 250.0, usual_width: 300.0, show: sweep::controls };
const DIFFERENCES: Side =
    Side { name: "Differences", least_width: 270.0, usual_width: 330.0, show: compare::show };
const LESSON: Side = Side { name: "Lesson", least_width: 300.0, usual_width: 350.0, show: lesson::show };

struct Columns {
    left: Option<Side>,
    middle: Show,
    right: Option<Side>,
}

fn columns(ui: &Ui, state: &State) -> Columns {
    let alone = |middle| Columns { left: None, middle, right: None };
    let between = |left, middle, right| Columns { left: Some(left), middle, right };
    match (state.workspace, &state.learn.lesson) {
        (Workspace::Explore, _) | (Workspace::Learn, None) if state.presenting => {
            between(SLIDERS, presenter::view as Show, None)
        }
        (Workspace::Explore, _) => between(SETTINGS, views::show as Show, Some(INSPECTOR)),
        (Workspace::Program, _) if state.overview().is_none() => alone(program::invite),
        (Workspace::Program, _) if state.presenting => alone(program::show),
        (Workspace::Program, _) => between(LOOPS, program::show, Some(FINDINGS)),
        (Workspace::Tune, _) if state.presenting => alone(sweep::show),
        (Workspace::Tune, _) => between(SETTINGS, sweep::show, Some(SWEEP)),
        (Workspace::Compare, _) if state.presenting => between(SLIDERS, views::show_pair, None),
        (Workspace::Compare, _) => between(SETTINGS, views::show_pair, Some(DIFFERENCES)),
        (Workspace::Learn, None) => alone(course::show),
        (Workspace::Learn, Some(_)) if state.reads_sweep() => between(LESSON, sweep::show, None),
        (Workspace::Learn, Some(_)) if state.reads_program() => between(LESSON, program::show, Some(LOOPS)),
        (Workspace::Learn, Some(own)) if state.presenting => between(
            Side { usual_width: 300.0, ..LESSON },
            presenter::view,
            own.shows_settings.then_some(SLIDERS),
        ),
        (Workspace::Learn, Some(own)) if own.shows_settings => between(LESSON, views::show, Some(SETTINGS)),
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
    let (top, bottom) = if is_short(ui) { (34.0, 42.0) } else { (46.0, 62.0) };
    let header: Show = if state.presenting { presenter::header } else { top_bar::show };
    panel(ui, Panel::top("top"), [2, 1, 0]).exact_size(top).show(ui, |ui| header(ui, state, actions));
    if state.shows_run() || (state.presenting && state.workspace == Workspace::Learn) {
        panel(ui, Panel::bottom("transport"), [1, 1, 1])
            .exact_size(bottom)
            .show(ui, |ui| transport::show(ui, state, actions));
    }

    let Columns { left, middle, right } = columns(ui, state);
    match left.zip(right).filter(|_| is_narrow(ui)) {
        Some((left, right)) => side(ui, left, true, |ui| one_of(ui, [left, right], state, actions)),
        None => {
            left.into_iter().for_each(|own| side(ui, own, true, |ui| (own.show)(ui, state, actions)));
            right.into_iter().for_each(|own| {
                side(ui, own, false, |ui| {
                    dim_if_stale(ui, state);
                    (own.show)(ui, state, actions)
                })
            });
        }
    }
    egui::CentralPanel::default().frame(frame(ui, [1, 1, 1])).show(ui, |ui| {
        top_bar::notice(ui, state, actions);
        dim_if_stale(ui, state);
        middle(ui, state, actions);
    });
    tour::show(ui, state, actions);
    dialogs::show(ui, state, actions);
}

/// A panel has the width that the user gave it, or as much of that as fits. egui would remember only the latter.
fn side(ui: &mut Ui, own: Side, is_left: bool, contents: impl FnOnce(&mut Ui)) {
    let name = (own.name, is_left, own.usual_width as u32);
    let (id, share) = (egui::Id::unique(name), if is_left { 0.26 } else { 0.22 });
    let most = (share * ui.ctx().content_rect().width()).max(own.least_width);
    let (wanted, last_most) = ui.data(|data| data.get_temp(id)).unwrap_or((own.usual_width, 0.0));
    let (bare, gaps) = if is_left { (Panel::left(name), [1, 0, 1]) } else { (Panel::right(name), [0, 1, 1]) };
    let (sized, fitting) = (panel(ui, bare, gaps), most.min(wanted));
    let sized =
        if most == last_most { sized.size_range(own.least_width..=most) } else { sized.exact_size(fitting) };
    let width = sized.show(ui, contents).response.rect.width();
    let (differs, is_dragged) = ((width - fitting).abs() > 0.5, ui.ctx().dragged_id().is_some());
    // Contents that overflow for a frame, as when a scroll bar comes in, must not widen it for good.
    let kept =
        (if differs && is_dragged { width } else { wanted }, if differs && !is_dragged { 0.0 } else { most });
    ui.data_mut(|data| data.insert_temp(id, kept));
}

/// Two panels in the room of one, with a tab for each.
fn one_of(ui: &mut Ui, sides: [Side; 2], state: &State, actions: &mut Vec<Action>) {
    let id = egui::Id::unique(("side on show", sides[1].name));
    let mut chosen = ui.data(|data| data.get_temp(id)).unwrap_or(0);
    ui.spacing_mut().item_spacing.y = 4.0;
    ui.horizontal(|ui| {
        for (number, own) in sides.iter().enumerate() {
            if tab(ui, own.name, number == chosen).clicked() {
                chosen = number;
            }
        }
    });
    ui.data_mut(|data| data.insert_temp(id, chosen));
    ui.push_id(chosen, |ui| (sides[chosen].show)(ui, state, actions));
}

/// One view, for a picture of it.
pub fn show_alone(ui: &mut Ui, state: &State, view: View, actions: &mut Vec<Action>) {
    if view == View::Compare {
        let own = frame(ui, [0; 3]).inner_margin(Margin { left: 0, ..Margin::same(GAP as i8) });
        let differences = Panel::right("picture").frame(own).show_separator_line(false);
        differences.exact_size(DIFFERENCES.usual_width).show(ui, |ui| compare::show(ui, state, actions));
    }
    let mut view = view;
    if view == View::Question {
        let own = frame(ui, [0; 3]).inner_margin(Margin { right: 0, ..Margin::same(GAP as i8) });
        let words = Panel::left("picture").frame(own).show_separator_line(false);
        words.exact_size(0.4 * ui.available_width()).show(ui, |ui| lesson::slide(ui, state));
        view = state.main_view();
    }
    let frame = frame(ui, [0; 3]).inner_margin(GAP);
    egui::CentralPanel::default().frame(frame).show(ui, |ui| views::show_one(ui, state, view, actions));
}
