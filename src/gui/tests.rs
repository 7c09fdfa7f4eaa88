//! Drives the window by its accessible labels, as a user would.

use std::path::Path;
use std::time::{Duration, Instant};

use eframe::egui::{self, Key, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::App;
use super::playback::Move;
use super::state::{Action, State};
use crate::Recorder;
use crate::spec::{Backend, Preset, Schedule};

struct Window(Harness<'static, App>);

impl Window {
    fn open(file: Option<&Path>, size: egui::Vec2) -> Self {
        let builder =
            Harness::builder().with_size(size).with_step_dt(1.0 / 60.0).with_theme(egui::Theme::Dark);
        let mut window =
            Self(builder.build_eframe(|creation| App::new(&creation.egui_ctx, file.map(Into::into))));
        window.until(|state| state.report.is_some() || state.message.is_some());
        window
    }

    fn new() -> Self {
        Self::open(None, vec2(1440.0, 900.0))
    }

    fn state(&self) -> &State {
        &self.0.state().state
    }

    fn act(&mut self, action: Action) {
        let context = self.0.ctx.clone();
        self.0.state_mut().state.apply(action, &context);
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
        self.until(|state| state.running.is_none());
    }

    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.settle();
    }

    fn choose(&mut self, field: &str, choice: &str) {
        self.0.get_by_role_and_label(Role::ComboBox, field).click();
        self.0.run_steps(3);
        self.0.get_by_role_and_label(Role::Button, choice).click();
        self.settle();
    }

    fn enter(&mut self, field: &str, text: &str) {
        self.0.get_by_role_and_label(Role::TextInput, field).focus();
        self.0.run_steps(2);
        self.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
        self.0.get_by_role_and_label(Role::TextInput, field).type_text(text);
        self.0.run_steps(2);
        self.0.key_press(Key::Enter);
        self.0.run_steps(3);
    }

    fn result(&self) -> String {
        self.state().report.as_ref().unwrap().result.to_string()
    }

    fn seek(&mut self, share: f64) {
        self.act(Action::Play(Move::Seek(share * self.state().trace().unwrap().end as f64)));
    }
}

#[test]
fn it_opens_on_a_verified_run_that_plays_to_its_end_and_then_rests() {
    let mut window = Window::new();
    assert!(window.state().playback.playing);
    window.0.get_by_label("Correct within rounding");
    window.0.get_by_label_contains("simulated clock ·");
    window.act(Action::Play(Move::Speed(10.0)));
    window.until(|state| !state.playback.playing);
    window.0.get_by_label_contains("W7's accumulator was joined");
    window.0.run_steps(30);
    assert_eq!(window.0.run(), 1, "an idle window must not ask for frames");
}

#[test]
fn the_transport_pauses_steps_and_scrubs() {
    let mut window = Window::new();
    window.click("Play or pause");
    assert!(!window.state().playback.playing);
    window.0.key_press(Key::Home);
    window.click("Step forward");
    window.0.get_by_label("W0 started chunk 1.");
    window.click("Step forward");
    window.click("Step back");
    window.0.get_by_label("W0 started chunk 1.");
    for _ in 0..40 {
        if window.0.query_by_label_contains("ran dry").is_none() {
            window.0.key_press(Key::ArrowRight);
            window.0.run_steps(2);
        }
    }
    window.0.get_by_label("W0 ran dry and took chunk 15 from the back of W1.");

    window.click("Playhead");
    let through = window.state().playback.cursor() as f64 / window.state().trace().unwrap().end as f64;
    assert!((through - 0.5).abs() < 0.01);
}

#[test]
fn changing_a_setting_reruns_and_a_bad_one_keeps_the_run() {
    let mut window = Window::new();
    window.choose("Schedule", "static");
    assert_eq!(
        (window.state().preset.run.schedule, window.state().trace().unwrap().steals()),
        (Schedule::Static, 0)
    );
    window.0.get_by_label("Stealing on a ramp • edited");
    window.enter("Chunk", "2^12");
    window.settle();
    assert_eq!(window.state().trace().unwrap().chunks(), 16);

    for (typed, cause) in [("0", "the chunk size is 0"), ("lots", "\"lots\" is not a count")] {
        window.enter("Chunk", typed);
        window.settle();
        window.0.get_by_label_contains(cause);
        assert_eq!(window.state().trace().unwrap().chunks(), 16);
    }
}

#[test]
fn playing_stops_at_breakpoints() {
    let mut window = Window::new();
    window.seek(0.0);
    window.act(Action::Play(Move::Speed(10.0)));
    window.click("On a steal");
    window.click("Play or pause");
    window.until(|state| !state.playback.playing);
    window.0.get_by_label("W0 ran dry and took chunk 15 from the back of W1.");

    window.click("On a steal");
    window.enter("On item", "52,300");
    window.click("Play or pause");
    window.until(|state| !state.playback.playing);
    window.0.get_by_label("W6 started chunk 51.");
}

#[test]
fn a_click_on_an_accumulator_shows_its_inputs() {
    let mut window = Window::new();
    window.seek(0.25);
    let flow = window.0.get_by_label("Data flow view").rect();
    let first_accumulator = flow.left_center() + vec2(flow.width() / 16.0, 0.0);
    window.0.hover_at(first_accumulator);
    window.0.drag_at(first_accumulator);
    window.0.drop_at(first_accumulator);
    window.settle();
    window.0.get_by_label("10,240 items: 0..8,192, 14,336..16,384");
    window.0.get_by_label("W0 added chunk 14.");
    window.click("Stop following");
    assert!(window.state().followed.is_none());
}

#[test]
fn edits_and_opened_presets_are_undone_and_redone() {
    let mut window = Window::new();
    window.choose("Operator", "max");
    let edited = window.result();
    window.act(Action::Open("small-pyramid".into()));
    window.until(|state| state.preset.title == "A small pyramid" && state.running.is_none());
    let command = egui::Modifiers::COMMAND;
    for (modifiers, is_edited) in
        [(command, true), (command, false), (command, false), (command | egui::Modifiers::SHIFT, true)]
    {
        window.0.key_press_modifiers(modifiers, Key::Z);
        window.settle();
        assert_eq!((window.result() == edited, window.state().is_edited()), (is_edited, is_edited));
    }
}

#[test]
fn a_long_run_shows_progress_and_can_be_cancelled() {
    let mut window = Window::new();
    let before = window.result();
    let endless = crate::RunSpec {
        clock: crate::Clock::Measured,
        repeat: Some(1_000_000),
        ..window.state().preset.run.clone()
    };
    window.act(Action::Edit(Box::new(endless)));
    window.until(|state| state.running.as_ref().is_some_and(|control| control.progress().0 == "Running"));
    window.0.get_by_label("Running…");
    window.click("Cancel");
    assert_eq!(window.result(), before);
    window.act(Action::Open("small-pyramid".into()));
    window.until(|state| state.trace().is_some_and(|trace| trace.levels.len() == 4));
}

#[test]
fn a_csv_file_is_opened_run_and_saved_as_a_preset() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    std::fs::write(path("weather.csv"), "day,rain,wind\nmon,1.5,10\ntue,2.25,20\n").unwrap();
    let (mut window, prompt) = (Window::new(), "Open a preset, recording or data file");
    let before = window.result();
    window.click("Open…");
    window.enter(prompt, &path("missing.csv"));
    window.until(|state| format!("{:?}", state.dialog).contains("os error"));
    assert_eq!(window.result(), before);

    window.enter(prompt, &path("weather.csv"));
    window.until(|state| state.dialog.is_none() && state.running.is_none());
    assert_eq!(window.result(), "3.75");
    window.choose("Column", "wind");
    window.choose("Pattern", "Two-pass scan");
    window.0.get_by_label("Levels view");
    assert_eq!(window.result(), "30");

    window.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::S);
    window.0.run_steps(3);
    window.enter("Save these settings as a preset", &path("wind"));
    window.until(|state| state.dialog.is_none());
    assert_eq!(Preset::open(path("wind.ron")).unwrap().run.algorithm, crate::Algorithm::TwoPassScan);
    assert_eq!(Window::open(Some(path("wind.ron").as_ref()), vec2(1024.0, 700.0)).result(), "30");
}

#[test]
fn a_dropped_recording_of_someones_own_loop_opens() {
    #[derive(Debug)]
    struct Dropped(std::path::PathBuf);

    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }

    let (folder, mut recorder) = (tempfile::tempdir().unwrap(), Recorder::new("My loop"));
    crate::Pool::new(3)
        .unwrap()
        .teams(6)
        .team_size(2)
        .record(&mut recorder)
        .for_each(|member| member.barrier())
        .unwrap();
    let path = folder.path().join("mine.upsweep");
    recorder.save(&path).unwrap();

    let mut window = Window::new();
    window.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
    window.until(|state| state.foreign);
    window.0.get_by_label("My loop");
    window.0.get_by_label("Schedule verified");
    window.seek(0.0);
    window.act(Action::Play(Move::Forward));
    window.0.get_by_label("Barrier wait");
}

/// The built-in presets that this machine can run.
fn runnable_presets() -> impl Iterator<Item = &'static str> {
    let has_gpu = crate::Gpu::open(&Default::default())
        .inspect_err(|reason| crate::skipping::skip("the GPU presets' views", reason))
        .is_ok();
    Preset::built_in()
        .filter(move |(_, preset)| has_gpu || preset.run.backend == Backend::Cpu)
        .map(|(name, _)| name)
}

#[test]
fn every_preset_draws_at_any_cursor_and_zoom_in_a_small_window() {
    for name in runnable_presets() {
        let mut window = Window::open(Some(name.as_ref()), vec2(1024.0, 700.0));
        for share in [0.0, 0.3, 0.99, 1.0] {
            window.seek(share);
            window.act(Action::Play(Move::Zoom { factor: 40.0, about: None }));
            window.0.get_by_label("Timeline view");
        }
        window.act(Action::Edit(Box::new(crate::RunSpec {
            data: crate::Source::Values(String::new()),
            extents: vec![],
            tile: vec![],
            ..window.state().preset.run.clone()
        })));
        window.settle();
        assert_eq!(window.state().report.as_ref().unwrap().plan.length(), 0, "{name}");
    }
}

/// `cargo test --lib regenerate -- --ignored` makes the pictures in `screenshots/` from real runs.
#[test]
#[ignore = "rewrites screenshots/"]
fn regenerate_screenshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("screenshots");
    for (preset, share, is_light) in [
        ("stealing-on-a-ramp", 0.72, false),
        ("ordered-join", 0.9, true),
        ("teams", 0.8, false),
        ("tiles", 0.8, true),
        ("gpu-single-pass-scan", 0.7, true),
        ("small-pyramid", 0.66, true),
        ("gpu-reduce", 1.0, false),
        ("gpu-hierarchical-scan", 0.7, false),
    ] {
        let mut window = Window::open(Some(preset.as_ref()), vec2(1600.0, 900.0));
        if is_light {
            window.act(Action::ToggleTheme);
        }
        window.seek(share);
        window.0.run_steps(20);
        window.0.render().unwrap().save(folder.join(format!("{preset}.png"))).unwrap();
    }
}
