//! The Program workspace: loops at the left, one launch in the middle, and findings at the right.

mod findings;
mod forecast;
mod loops;
pub mod order;
mod source;
mod strip;

use eframe::egui::{Rect, RichText, Ui, UiBuilder, vec2};

use super::theme::{self, GAP};
use super::views;
use super::widgets::{at_least_high, card_frame, muted, primary_button};
use crate::app::{Action, FileAction, ProgramAction, Purpose, State};
use crate::spec::View;
pub use findings::show as findings;
pub use loops::show as loops;

const LEAST_HEIGHT: f32 = 580.0;
const STRIP_HEIGHT: f32 = 112.0;
const INDEX_HEIGHT: f32 = 140.0;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    at_least_high(ui, LEAST_HEIGHT, |ui| stack(ui, state, actions));
}

fn stack(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (Some(overview), Some((_, each))) = (state.overview(), state.chosen_loop()) else { return };
    let mut area = ui.available_rect_before_wrap();
    let source = source::height(each, area.height() - STRIP_HEIGHT - INDEX_HEIGHT);
    let timeline = area.height() - STRIP_HEIGHT - INDEX_HEIGHT - source - 3.0 * GAP;
    let mut place = |name: &str, height: f32| {
        let own = Rect::from_min_size(area.min, vec2(area.width(), height));
        area.min.y += height + GAP;
        ui.new_child(UiBuilder::new().max_rect(own).id_salt(name))
    };
    strip::show(&mut place("strip", STRIP_HEIGHT), state, overview, actions);
    if state.trace().is_some() {
        views::show_one(&mut place("index space", INDEX_HEIGHT), state, View::IndexSpace, actions);
        views::show_one(&mut place("timeline", timeline), state, View::Timeline, actions);
    } else {
        views::show_one(
            &mut place("timeline", INDEX_HEIGHT + GAP + timeline),
            state,
            View::Timeline,
            actions,
        );
    }
    source::show(&mut place("source", source), state, each, actions);
}

/// With no recording on show.
pub fn invite(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    card_frame(ui).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        ui.add_space((0.5 * ui.available_height() - 130.0).max(0.0));
        ui.vertical_centered(|ui| {
            ui.set_max_width(460.0);
            ui.spacing_mut().item_spacing.y = 1.5 * GAP;
            ui.label(RichText::new("See the loops of your own program").font(theme::bold(20.0)));
            ui.label(muted(ui, "upsweep records an OpenMP or Kokkos program as it is, with no rebuild. It ranks the loops by the time they lose, and finds the schedule to paste."));
            match crate::capture::check_supported() {
                _ if state.program.running.is_some() => order::progress(ui, state, actions),
                Ok(()) => {
                    let button = primary_button(ui, "Record a program…", vec2(220.0, 34.0));
                    actions.extend(button.clicked().then_some(Action::Program(ProgramAction::AskAfresh)));
                }
                Err(error) => _ = ui.label(muted(ui, format!("Here it can only open recordings: {error}."))),
            }
            actions.extend(ui.link("Open a recording").clicked().then_some(Action::File(FileAction::Ask(Purpose::Open))));
            if let Some(last) = &state.program.last {
                let link = ui.link(format!("Back to {}", crate::text::quoted(last.recording.title())));
                actions.extend(link.clicked().then_some(Action::Program(ProgramAction::Return)));
            }
        });
    });
}
