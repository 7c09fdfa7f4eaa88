//! The window. Panels and views read the state and return actions, and only the state applies them.

mod commands;
mod fields;
mod history;
mod jobs;
mod layout;
mod panels;
mod playback;
mod rig;
mod state;
#[cfg(test)]
mod tests;
mod theme;
mod views;
mod widgets;

use std::path::PathBuf;

use eframe::egui;

pub use rig::Rig;
use state::{Action, State};

struct App {
    state: State,
}

impl App {
    fn new(context: &egui::Context, file: Option<PathBuf>) -> Self {
        theme::install(context);
        Self { state: State::new(context, file) }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _frame: &mut eframe::Frame) {
        // A long gap between frames is idleness, not playing time.
        self.state.advance(ui.input(|input| input.stable_dt).min(0.1));
        let mut actions = commands::pressed(ui.ctx(), &self.state);
        let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        actions.extend(dropped.map(Action::Open));
        layout::show(ui, &self.state, &mut actions);

        if self.state.playback.playing || actions.iter().any(|action| !matches!(action, Action::Hover(_))) {
            ui.ctx().request_repaint();
        } else if self.state.running.is_some() {
            ui.ctx().request_repaint_after(std::time::Duration::from_millis(50));
        }
        self.state.apply_all(actions, ui.ctx());
    }
}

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
        .with_min_inner_size([1024.0, 700.0])
        .with_icon(theme::icon())
        .with_drag_and_drop(true);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let start = || {
        eframe::run_native(
            "upsweep",
            options,
            Box::new(|creation| Ok(Box::new(App::new(&creation.egui_ctx, file)))),
        )
    };
    // The windowing libraries panic when a system library of theirs is missing.
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(start)) {
        Ok(outcome) => outcome.map_err(|error| error.to_string()),
        Err(_) => Err("it failed as shown above".to_owned()),
    }
}
