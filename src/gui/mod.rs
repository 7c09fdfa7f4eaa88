//! The window: it draws the state in `app`, hands it the user's actions, and carries out its effects.

// Each group imports only those before it.
mod commands;
mod icon;
mod program;
mod runs;
mod theme;

mod fields;
mod picture;
mod widgets;

mod sweep;
mod views;

mod panels;

mod layout;

mod offscreen;

mod frame_bench;
mod host;

mod desktop;

#[cfg(test)]
mod tests;

pub use desktop::open;
pub use frame_bench::FrameBench;
pub use host::files::document_of;
pub use offscreen::{Offscreen, PictureOptions};
