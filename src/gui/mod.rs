//! The window: it draws the state in `app`, hands it the user's actions, and carries out its effects.

// Each group imports only those before it.
mod commands;
mod icon;
mod program;
mod runs;
mod theme;

mod highlight;
mod legend;
mod picture;
mod widgets;

mod fields;
mod laws;
mod tour;

mod sweep;
mod views;

mod panels;

mod layout;

mod offscreen;

mod frame_bench;
mod host;

mod window;

#[cfg_attr(target_family = "wasm", path = "page.rs")]
mod desktop;
mod drag_bench;

#[cfg(test)]
mod tests;

pub use desktop::*;
pub use drag_bench::DragBench;
pub use frame_bench::FrameBench;
pub use host::files::document_of;
pub use offscreen::{Offscreen, PictureOptions};
