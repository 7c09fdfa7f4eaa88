//! Each view's definition, from the list in `spec/views.rs`.

use eframe::egui::{Vec2, vec2};

use super::definition::{Definition, PAGE};
use crate::spec::{View, views};

macro_rules! home {
    (($title:literal)) => {
        Err($title)
    };
    ($module:ident) => {
        Ok(&super::$module::VIEW)
    };
}

macro_rules! dispatch {
    ($(#[doc = $help:literal] $(#[$default:ident])? $variant:ident = $name:literal => $home:tt,)*) => {
        /// A view of a run, or else the title of one that is not.
        pub fn definition(view: View) -> Result<&'static Definition, &'static str> {
            match view { $(View::$variant => home!($home),)* }
        }
    };
}
views!(dispatch);

pub fn title(view: View) -> &'static str {
    definition(view).map_or_else(|title| title, |view| view.title)
}

/// Whether it is the whole window.
pub fn is_whole(view: View) -> bool {
    matches!(view, View::Window | View::Program)
}

pub fn picture_size(view: View) -> Vec2 {
    let otherwise = if is_whole(view) || matches!(view, View::Compare | View::Question) {
        vec2(1440.0, 810.0)
    } else {
        PAGE
    };
    definition(view).map_or(otherwise, |view| view.picture_size)
}

/// Whether a picture of it changes with the playhead.
pub fn moves(view: View) -> bool {
    definition(view).map_or(![View::Sweep, View::Operator, View::Question].contains(&view), |view| view.moves)
}
