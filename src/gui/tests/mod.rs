//! Drives the window by its accessible labels, as a user would.

mod authoring;
mod by_eye;
mod debugging;
mod files;
mod labs;
mod launches;
mod legibility;
mod lessons;
mod links;
mod own_operator;
mod pictures;
mod program;
mod random;
mod structure;
mod tuning;

use std::path::Path;
use std::time::{Duration, Instant};

use eframe::egui::{self, Key, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::window::Window as App;
use crate::app::{Action, FileAction, Launches, Move, State};

struct Window(Harness<'static, App>);

impl Window {
    fn open(file: Option<&Path>, size: egui::Vec2) -> Self {
        Self::at_home(file, size, None)
    }

    fn on(preset: &str) -> Self {
        Self::open(Some(preset.as_ref()), vec2(1440.0, 900.0))
    }

    fn at_home(file: Option<&Path>, size: egui::Vec2, home: Option<&Path>) -> Self {
        let builder =
            Harness::builder().with_size(size).with_step_dt(1.0 / 60.0).with_theme(egui::Theme::Dark);
        let mut window =
            Self(builder.build_eframe(|creation| App::new(&creation.egui_ctx, file.map(Into::into), home)));
        window.until(|state| {
            state.explore.report.is_some() || state.notice.is_some() || state.dialog.is_some()
        });
        window
    }

    fn new() -> Self {
        Self::open(None, vec2(1440.0, 900.0))
    }

    fn state(&self) -> &State {
        &self.0.state().state
    }

    fn act(&mut self, action: Action) {
        self.0.state_mut().update(|state| state.apply(action));
        self.0.run_steps(2);
    }

    /// Draws frames until the background has done what `done` waits for. The limit catches a hang.
    #[track_caller]
    fn until(&mut self, done: impl Fn(&State) -> bool) {
        let started = Instant::now();
        while !done(self.state()) {
            assert!(started.elapsed() < Duration::from_secs(120), "the window never got there");
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
        }
        self.0.run_steps(2);
    }

    fn settle(&mut self) {
        self.0.run_steps(3);
        let is_reading = |state: &State| state.explore.launches.as_ref().is_some_and(Launches::is_reading);
        self.until(|state| state.explore.running.is_none() && !is_reading(state));
    }

    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).scroll_to_me();
        self.0.run_steps(30);
        self.0.get_by_label(label).click();
        self.settle();
    }

    fn choose(&mut self, field: &str, choice: &str) {
        self.0.get_by_role_and_label(Role::ComboBox, field).click();
        self.0.run_steps(3);
        self.0.get_by_role_and_label(Role::Button, choice).click();
        self.settle();
    }

    /// Clicks a row of a list, or a tab.
    fn pick(&mut self, label: &str) {
        self.0.get_by_role_and_label(Role::Button, label).click();
        self.settle();
    }

    fn await_bars(&mut self) {
        self.until(|state| state.explore.running.is_none() && state.sliders.timing.is_none());
    }

    fn enter(&mut self, field: &str, text: &str) {
        let role = if field == "Command" { Role::MultilineTextInput } else { Role::TextInput };
        self.0.get_by_role_and_label(role, field).focus();
        self.0.run_steps(2);
        self.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
        self.0.get_by_role_and_label(role, field).type_text(text);
        self.0.run_steps(2);
        self.0.key_press(Key::Enter);
        self.0.run_steps(3);
    }

    fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.settle();
    }

    fn result(&self) -> String {
        self.state().report().unwrap().result.to_string()
    }

    fn seek(&mut self, share: f64) {
        self.act(Action::Play(Move::Seek(share * self.state().trace().unwrap().end as f64)));
    }
}

fn open(path: std::path::PathBuf) -> Action {
    Action::File(FileAction::Open(path))
}

fn has_gpu(test: &str) -> bool {
    crate::Gpu::open(&Default::default()).inspect_err(|reason| crate::skipping::skip(test, reason)).is_ok()
}
