//! The window. Panels and views read the state and return actions, and only the state applies them.

mod commands;
mod fields;
mod history;
mod jobs;
mod layout;
mod memory;
mod panels;
mod picture;
mod playback;
mod rig;
mod state;
mod studio;
#[cfg(test)]
mod tests;
mod theme;
mod views;
mod widgets;

use std::path::{Path, PathBuf};

use eframe::egui;

use jobs::Jobs;
use memory::Keeper;
pub use rig::Rig;
use state::{Action, File, Look, State};
pub use studio::{Shot, Studio, check_extension as check_picture_extension};

/// Type grows with a screen that is larger than this in points, as an unscaled 4K one is.
const USUAL_SCREEN: egui::Vec2 = egui::vec2(1920.0, 1050.0);
/// Presenting enlarges everything until the window is about this size.
const PRESENTED_SCREEN: egui::Vec2 = egui::vec2(1000.0, 580.0);

struct App {
    state: State,
    keeper: Option<Keeper>,
    /// The zoom last asked for. The user's own holds until this changes.
    zoom: f32,
}

impl App {
    /// Without a `home` folder, nothing is remembered.
    fn new(context: &egui::Context, file: Option<PathBuf>, home: Option<&Path>) -> Self {
        theme::install(context);
        let (keeper, memory, complaint) = match home.map(Keeper::open) {
            Some((keeper, memory, complaint)) => (Some(keeper), memory, complaint),
            None => Default::default(),
        };
        let mut state = State::new(Jobs::start(context), memory);
        state.begin(file);
        state.notice = complaint;
        Self { state, keeper, zoom: 1.0 }
    }

    fn fit_zoom(&mut self, context: &egui::Context) {
        let size = context.content_rect().size() * context.zoom_factor();
        let wanted = (size / if self.state.presenting { PRESENTED_SCREEN } else { USUAL_SCREEN }).min_elem();
        let zoom = ((wanted * 8.0 + 0.01).floor() / 8.0).max(1.0);
        if std::mem::replace(&mut self.zoom, zoom) != zoom {
            context.set_zoom_factor(zoom);
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _frame: &mut eframe::Frame) {
        // A long gap between frames is idleness, not playing time.
        self.state.advance(ui.input(|input| input.stable_dt).min(0.1));
        let mut actions = commands::pressed(ui.ctx(), &self.state);
        let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        actions.extend(dropped.map(|path| Action::File(File::Open(path))));
        layout::show(ui, &self.state, &mut actions);

        let (context, was_presenting) = (ui.ctx(), self.state.presenting);
        if self.state.is_playing()
            || actions.iter().any(|action| !matches!(action, Action::Look(Look::Hover(_))))
        {
            context.request_repaint();
        } else if self.state.is_busy() {
            context.request_repaint_after(std::time::Duration::from_millis(50));
        }
        self.state.apply_all(actions, context);
        if self.state.presenting != was_presenting {
            context.send_viewport_cmd(egui::ViewportCommand::Fullscreen(self.state.presenting));
        }
        theme::choose(context, self.state.memory.is_light);
        self.fit_zoom(context);
        if let Some(keeper) = &mut self.keeper {
            keeper.keep(self.state.to_remember());
            if let Ok(error) = keeper.trouble.try_recv() {
                self.state.complain(format!("Your settings will not be remembered: {error}."));
            }
        }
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
    let home = dirs::config_dir().map(|folder| folder.join("upsweep"));
    let start = || {
        eframe::run_native(
            "upsweep",
            options,
            Box::new(|creation| Ok(Box::new(App::new(&creation.egui_ctx, file, home.as_deref())))),
        )
    };
    // The windowing libraries panic when a system library of theirs is missing.
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(start)) {
        Ok(outcome) => outcome.map_err(|error| error.to_string()),
        Err(_) => Err("it failed as shown above".to_owned()),
    }
}
