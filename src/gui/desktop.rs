//! Opens the window on a desktop.

use std::path::PathBuf;

use eframe::egui;

use super::window::Window;
use super::{icon, layout};

/// Runs the window until it is closed, or says why it cannot open.
pub fn open(file: Option<PathBuf>) -> Result<(), String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err("there is no display".to_owned());
    }
    let viewport = egui::ViewportBuilder::default()
        .with_title("upsweep")
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size(layout::SMALLEST)
        .with_icon(icon::rendered().unwrap_or_default())
        // The name of the desktop entry, from which Wayland takes the icon.
        .with_app_id("upsweep")
        .with_drag_and_drop(true);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let folder = dirs::config_dir().map(|folder| folder.join("upsweep"));
    let start = || {
        eframe::run_native(
            "upsweep",
            options,
            Box::new(|creation| Ok(Box::new(Window::new(&creation.egui_ctx, file, folder.as_deref())))),
        )
    };
    // The windowing libraries panic when a system library of theirs is missing.
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(start)) {
        Ok(outcome) => outcome.map_err(|error| error.to_string()),
        Err(_) => Err("it failed as shown above".to_owned()),
    }
}
