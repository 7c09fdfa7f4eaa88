//! The parts of the window around the views.

mod breakpoints;
pub mod dialogs;
pub mod inspector;
pub mod settings;
pub mod top_bar;
pub mod transport;
