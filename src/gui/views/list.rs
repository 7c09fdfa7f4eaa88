//! The list of views.

use eframe::egui::{Vec2, vec2};

use super::definition::{Definition, PAGE};
use super::{data_flow, index_space, levels, network, plan, timeline};
use crate::spec::View;

/// A view of a run, or else the title of one that is not.
pub fn definition(view: View) -> Result<&'static Definition, &'static str> {
    match view {
        View::IndexSpace => Ok(&index_space::VIEW),
        View::Timeline => Ok(&timeline::VIEW),
        View::DataFlow => Ok(&data_flow::VIEW),
        View::Levels => Ok(&levels::VIEW),
        View::Network => Ok(&network::VIEW),
        View::Plan => Ok(&plan::VIEW),
        View::Window => Err("Whole window"),
        View::Sweep => Err("Sweep"),
    }
}

pub fn title(view: View) -> &'static str {
    definition(view).map_or_else(|title| title, |view| view.title)
}

pub fn picture_size(view: View) -> Vec2 {
    let otherwise = if view == View::Window { vec2(1440.0, 810.0) } else { PAGE };
    definition(view).map_or(otherwise, |view| view.picture_size)
}

/// Whether a picture of it changes with the playhead.
pub fn moves(view: View) -> bool {
    definition(view).map_or(view == View::Window, |view| view.moves)
}
