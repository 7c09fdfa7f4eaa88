//! The window, on a desktop or in a page: each frame draws the state, and passes on its actions, effects and messages.

use std::path::{Path, PathBuf};

use eframe::egui;

use super::host::{Host, platform};
use super::{commands, layout, theme};
use crate::app::{Action, Effect, FileAction, Folders, Message, Preferences, State};

/// Type grows with a screen that is larger than this in points, as an unscaled 4K one is.
const USUAL_SCREEN: egui::Vec2 = egui::vec2(1920.0, 1050.0);
/// Presenting enlarges everything until the window is about this size.
const PRESENTED_SCREEN: egui::Vec2 = egui::vec2(1000.0, 580.0);

pub struct Window {
    pub state: State,
    host: Host,
    /// The zoom last asked for. The user's own holds until this changes.
    zoom: f32,
}

impl Window {
    /// Without a `folder` for its settings, nothing is remembered.
    pub fn new(context: &egui::Context, file: Option<PathBuf>, folder: Option<&Path>) -> Self {
        theme::install(context);
        let mut preferences = folder.map_or_else(|| Ok(Preferences::default()), platform::read_settings);
        // With nowhere to note the first start, every start would seem to be it.
        preferences.iter_mut().for_each(|preferences| preferences.has_had_tour |= folder.is_none());
        let folders =
            Folders { current: std::env::current_dir().unwrap_or_default(), home: std::env::home_dir() };
        let host = Host::start(context, folder, preferences.clone().unwrap_or_default());
        let (state, effects) = State::start(file, preferences, folders);
        let mut desktop = Self { state, host, zoom: 1.0 };
        desktop.update(|_| effects);
        desktop
    }

    /// Changes the state, and carries out the effects of that.
    pub fn update(&mut self, change: impl FnOnce(&mut State) -> Vec<Effect>) {
        for effect in change(&mut self.state) {
            self.host.carry_out(effect, &self.state);
        }
    }

    /// Takes in the host's next message, as a window that is woken by it would.
    pub fn wait_for_news(&mut self, patience: std::time::Duration) {
        if let Ok(message) = self.host.messages.recv_timeout(patience) {
            self.update(|state| state.receive(message));
        }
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

/// A program that was started here must not outlive the window.
impl Drop for Window {
    fn drop(&mut self) {
        self.state.sliders.stop_timing();
        self.state.editor.stop_watching();
        if let Some((_, control)) = &self.state.program.running {
            control.cancel();
            let mut messages = std::iter::from_fn(|| {
                self.host.messages.recv_timeout(std::time::Duration::from_secs(2)).ok()
            });
            messages.find(|message| matches!(message, Message::ProgramRan(_)));
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _frame: &mut eframe::Frame) {
        self.frame(ui);
    }
}

impl Window {
    pub fn frame(&mut self, ui: &mut egui::Ui) {
        while let Ok(message) = self.host.messages.try_recv() {
            self.update(|state| state.receive(message));
        }
        // A long gap between frames is idleness, not playing time.
        self.state.play_for(ui.input(|input| input.stable_dt).min(0.1));
        let mut actions = commands::pressed(ui.ctx(), &self.state);
        let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        actions.extend(dropped.map(|path| Action::File(FileAction::Open(path))));
        layout::show(ui, &self.state, &mut actions);

        let (context, was_presenting) = (ui.ctx(), self.state.presenting);
        if self.state.is_playing() || actions.iter().any(|action| self.state.needs_frame_after(action)) {
            context.request_repaint();
        } else if self.state.is_busy() {
            context.request_repaint_after(std::time::Duration::from_millis(50));
        } else if self.state.program.running.is_some() {
            // Seldom, since a frame takes a core from the program that is being timed.
            context.request_repaint_after(std::time::Duration::from_secs(1));
        }
        // A hover lasts only as long as it is renewed.
        let hovered = self.state.viewer.hovered.take();
        actions.into_iter().for_each(|action| self.update(|state| state.apply(action)));
        if hovered != self.state.viewer.hovered {
            context.request_repaint();
        }
        if self.state.presenting != was_presenting {
            context.send_viewport_cmd(egui::ViewportCommand::Fullscreen(self.state.presenting));
        }
        theme::choose(context, self.state.preferences.is_light);
        self.fit_zoom(context);
    }
}
