//! Opening, saving, and what is remembered.

use std::path::Path;

use eframe::egui::{self, Key, vec2};
use egui_kittest::kittest::Queryable;

use super::{Window, open};
use crate::Recorder;
use crate::app::{Dialog, Purpose};
use crate::spec::{Preset, Schedule};

const SIZE: egui::Vec2 = vec2(1440.0, 900.0);

#[test]
fn a_csv_file_is_opened_run_and_saved_as_a_preset() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    std::fs::write(path("weather.csv"), "day,rain,wind\nmon,1.5,10\ntue,2.25,20\n").unwrap();
    let (mut window, prompt) = (Window::new(), Purpose::Open.title());
    let before = window.result();
    window.click("Open…");
    window.enter(prompt, &path("missing.csv"));
    window.until(|state| format!("{:?}", state.dialog).contains("os error"));
    assert_eq!(window.result(), before);

    window.enter(prompt, &path("weather.csv"));
    window.until(|state| matches!(state.dialog, Some(Dialog::Table(_))));
    window.0.get_by_label("2.25");
    window.click("rain");
    window.until(|state| state.dialog.is_none() && state.explore.running.is_none());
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
    window.until(|state| state.explore.own_code);
    window.0.get_by_label("My loop");
    window.0.get_by_label("Schedule verified");
    window.seek(0.0);
    window.click("On a barrier");
    window.click("Play or pause");
    window.until(|state| !state.viewer.playback.playing);
    assert!(window.0.query_all_by_label_contains("waits for its team").next().is_some());
}

#[test]
fn numbers_that_could_be_read_two_ways_wait_for_a_decimal_mark() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    std::fs::write(&path, "day;rain\nmon;1,250\ntue;2,500\n").unwrap();
    let mut window = Window::open(Some(&path), SIZE);
    window.0.get_by_label_contains("line 2");
    window.choose("Decimal mark", "comma");
    window.click("rain");
    window.until(|state| state.explore.report.is_some());
    assert_eq!(window.result(), "3.75");
}

#[test]
fn unsaved_changes_are_asked_about_and_a_saved_preset_joins_the_gallery() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::new();
    window.pick("guided");
    window.act(open("tiles".into()));
    window.until(|state| state.dialog == Some(Dialog::Unsaved));
    window.click("Keep editing");
    assert_eq!(window.state().spec().schedule, Schedule::Guided);

    window.click("Presets");
    window.enter("Presets", "BRENT cpu");
    window.until(|state| state.dialog == Some(Dialog::Unsaved));
    window.click("Save first…");
    window.enter(Purpose::SavePreset.title(), &folder.path().join("my ramp").display().to_string());
    window.until(|state| state.preset().title == "Brent-Kung" && state.explore.running.is_none());

    window.click("Presets");
    window.0.get_by_label("YOUR PRESETS");
    window.enter("Presets", "my ramp");
    window.until(|state| state.preset().title == "my ramp");
    assert_eq!(window.state().spec().schedule, Schedule::Guided);
}

#[test]
fn the_theme_and_unsaved_work_come_back_after_a_restart() {
    let home = tempfile::tempdir().unwrap();
    let start =
        |file: Option<&str>| Window::at_home(file.map(Path::new), SIZE, Some(&home.path().join("upsweep")));
    let mut window = start(None);
    window.pick("guided");
    window.click("Light");
    drop(window);

    let window = start(None);
    window.0.get_by_label("Stealing on a ramp • edited");
    assert!(!window.0.ctx.global_style().visuals.dark_mode);
    drop(window);

    let mut window = start(Some("lesson-05-stealing"));
    window.click("Explore");
    window.enter("Threads", "5");
    drop(window);
    drop(start(Some("tiles")));
    drop(start(Some("missing.ron")));
    let mut window = start(None);
    assert_eq!(
        (window.state().preset().title.as_str(), window.state().preferences.set_aside[0].preset.run.threads),
        ("Tiles of a grid", Some(5))
    );
    window.click("Presets");
    window.enter("Presets", "unsaved schedule");
    assert_eq!(window.state().spec().schedule, Schedule::Guided);
}

#[test]
fn settings_of_version_1_open_whole_and_unreadable_ones_are_kept() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("settings.ron");
    std::fs::write(&path, include_str!("../../../tests/formats/settings-v1.ron")).unwrap();
    let window = Window::at_home(None, SIZE, Some(home.path()));
    let (state, memory) = (window.state(), &window.state().preferences);
    assert_eq!((state.spec().chunk, state.is_edited(), memory.is_light), (Some(64), true, true));
    assert_eq!(
        (memory.files[0].title.as_str(), memory.finished_lessons.len(), memory.set_aside.len() == 1),
        ("Rain", 1, true)
    );
    drop(window);

    std::fs::write(&path, "(version: 9)").unwrap();
    Window::at_home(None, SIZE, Some(home.path())).0.get_by_label_contains("from a newer upsweep");
    assert_eq!(std::fs::read_to_string(home.path().join("settings-unread-1.ron")).unwrap(), "(version: 9)");
}

#[test]
fn a_view_is_exported_from_the_window() {
    let folder = tempfile::tempdir().unwrap();
    let (mut window, path) = (Window::on("pairwise-reduce"), folder.path().join("tree.svg"));
    window.press(Key::End);
    window.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::E);
    window.settle();
    window.enter(Purpose::SavePicture.title(), &path.display().to_string());
    window.until(|state| state.notice.is_some());
    assert!(std::fs::read_to_string(path).unwrap().contains(">abcdefgh</text>"));
}

#[test]
fn missing_values_and_a_column_of_costs_are_chosen_in_the_preview() {
    let folder = tempfile::tempdir().unwrap();
    let (data, costs) = (folder.path().join("a.csv"), folder.path().join("costs.csv"));
    std::fs::write(&data, "day,rain\nmon,1\ntue,NA\nwed,2\n").unwrap();
    std::fs::write(&costs, "start,took\n5,2\n7,60\n67,3\n").unwrap();
    let mut window = Window::open(Some(&data), SIZE);
    window.0.get_by_label_contains("use “Skip missing”");
    window.click("Skip missing");
    window.click("rain");
    window.until(|state| state.explore.report.is_some());
    assert_eq!(window.result(), "3");

    window.choose("Cost per item", "file");
    window.enter(Purpose::OpenCosts.title(), &costs.display().to_string());
    window.until(|state| matches!(state.dialog, Some(Dialog::Table(_))));
    window.click("took");
    window.until(|state| state.dialog.is_none());
    window.enter("Threads", "1");
    window.choose("Cost unit", "s");
    assert_eq!(window.state().report().unwrap().median_time().as_secs(), 5);
}

#[test]
fn two_windows_keep_each_others_settings() {
    let home = tempfile::tempdir().unwrap();
    let start = || Window::at_home(None, SIZE, Some(home.path()));
    let stored = || crate::gui::host::platform::read_settings(home.path()).unwrap();
    let schedules = || {
        let all = stored().work.into_iter().chain(stored().set_aside);
        Vec::from_iter(all.map(|work| work.preset.run.schedule))
    };
    let (mut first, mut second) = (start(), start());
    first.click("Light");
    for (own, other) in [(Schedule::Static, Schedule::Cyclic), (Schedule::Guided, Schedule::SharedQueue)] {
        first.pick(&own.to_string());
        first.until(|_| schedules().first() == Some(&own) && !stored().is_unfinished);
        second.pick(&other.to_string());
        second.until(|_| schedules() == [other, own] && !stored().is_unfinished);
    }
    // A third begins from the second's work, and goes on with it.
    let mut third = start();
    third.pick("static");
    drop((third, first, second));
    assert_eq!(schedules(), [Schedule::Static, Schedule::SharedQueue, Schedule::Guided]);
    assert!(stored().is_light);
}

#[test]
fn a_run_that_never_ended_is_asked_about_until_it_has() {
    let home = tempfile::tempdir().unwrap();
    let start = || Window::at_home(None, SIZE, Some(home.path()));
    let mut window = start();
    // No frame is drawn, so the window never hears of the run's end.
    let spec = crate::RunSpec { schedule: Schedule::Guided, ..window.state().spec().clone() };
    window.0.state_mut().update(|state| state.apply(crate::app::Action::edit(spec)));
    drop(window);
    for (answer, runs) in [("Not now", false), ("Start it", true)] {
        let mut window = start();
        assert!(window.state().explore.running.is_none() && window.state().report().is_none());
        window.click(answer);
        assert_eq!(
            (window.state().report().is_some(), window.state().spec().schedule),
            (runs, Schedule::Guided)
        );
    }
    assert_eq!(start().state().dialog, None);
}
