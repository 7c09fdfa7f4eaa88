//! The sliders, the code pane and the tour.

use eframe::egui::{Key, Pos2, pos2, vec2};
use egui_kittest::kittest::Queryable;

use super::{Window, open};
use crate::app::{Action, ExploreAction, Move, Purpose, Slider, TuneAction};
use crate::named::Named;
use crate::spec::{Algorithm, Choice, Preset, RunSpec, Setting};
use crate::{Engine, Source};

impl Window {
    fn slider(&self, setting: Setting) -> &Slider {
        self.state().sliders.all.iter().find(|slider| slider.setting == setting).unwrap()
    }

    /// The middle of the bar of `value`.
    pub(super) fn bar(&self, setting: Setting, value: u64) -> Pos2 {
        let stops = &self.slider(setting).stops;
        let at = stops.iter().position(|stop| stop.value == Choice::Count(value)).unwrap();
        let area = self.0.get_by_label(&format!("{} slider", setting.title())).rect();
        pos2(area.left() + (at as f32 + 0.5) * area.width() / stops.len() as f32, area.center().y)
    }
}

#[test]
fn each_bar_is_the_time_of_the_run_at_its_value() {
    let (mut window, mut engine, mut bars) = (Window::new(), Engine::new(), 0);
    for &algorithm in Algorithm::ALL.iter().filter(|algorithm| !algorithm.is_network()) {
        let (data, first) = (Source::random(5000, 3), Preset::built_in().next().unwrap().1.run);
        window.act(Action::edit(RunSpec { algorithm, data, ..first }));
        window.await_bars();
        assert!(window.state().sliders.all.len() >= 2, "{algorithm}");
        for slider in &window.state().sliders.all {
            for stop in &slider.stops {
                let mut spec = window.state().spec().clone();
                slider.setting.set(&mut spec, &stop.value);
                let own = engine.execute(&spec).ok().map(|report| report.timing.median_ns());
                assert_eq!(stop.time().map(|time| time.median), own, "{spec:?}");
                bars += usize::from(own.is_some());
            }
        }
    }
    assert!(bars > 100, "{bars}");
}

#[test]
fn a_drag_moves_the_views_leaves_an_outline_and_is_undone_as_one() {
    let mut window = Window::new();
    window.await_bars();
    let before = window.state().trace().unwrap().end;
    let start = window.bar(Setting::Chunk, 1024);
    window.0.hover_at(start);
    window.0.drag_at(start);
    for chunk in [2048, 4096, 8192] {
        window.0.hover_at(window.bar(Setting::Chunk, chunk));
        window.settle();
        assert_eq!(window.state().trace().unwrap().chunks(), 65_536 / chunk);
        assert_eq!(window.state().outline().unwrap().end, before);
    }
    window.0.drop_at(window.bar(Setting::Chunk, 8192));
    window.settle();
    window.press(Key::ArrowLeft);
    assert_eq!(window.state().spec().chunk, Some(4096));
    for chunk in [8192, 1024] {
        window.act(Action::Explore(ExploreAction::Undo));
        window.settle();
        assert_eq!(window.state().spec().chunk, Some(chunk));
    }
    window.choose("Operator", "max");
    assert!(window.state().outline().is_none(), "another operator's run is no outline of this one");
}

#[test]
fn the_pointer_alone_goes_to_the_fastest_reads_why_and_saves_it() {
    let (mut window, folder) = (Window::new(), tempfile::tempdir().unwrap());
    window.0.state_mut().state.folders.current = folder.path().into();
    window.await_bars();
    let before = window.state().report().unwrap().timing.median_ns();
    window.click("Go to the fastest");
    window.until(|state| state.sliders.seeking.is_none() && state.sliders.is_at_fastest());
    let time = window.state().report().unwrap().timing.median_ns();
    let mut others = window.state().sliders.all.iter().flat_map(|slider| &slider.stops);
    assert!(time < before && others.all(|stop| stop.time().is_none_or(|own| own.median >= time)));
    window.0.get_by_label_contains("The fastest chunk is");
    window.click("Fastest. Save it…");
    window.enter(Purpose::SavePreset.title(), &folder.path().join("best").display().to_string());
    window.until(|state| state.dialog.is_none());
    assert_eq!(&Preset::open(folder.path().join("best.ron")).unwrap().run, window.state().spec());
}

#[test]
fn presenting_keeps_the_sliders_and_the_verdict() {
    let mut window = Window::new();
    window.click("Present");
    window.0.get_by_label("Correct within rounding");
    window.pick("static");
    assert_eq!((window.state().presenting, window.state().trace().unwrap().steals()), (true, 0));
}

#[test]
fn a_click_on_a_line_breaks_there_in_any_language() {
    let mut window = Window::new();
    window.seek(0.0);
    window.act(Action::Play(Move::Speed(10.0)));
    window.0.get_by_label_contains("steal_from_back").click();
    window.click("Play or pause");
    window.until(|state| !state.viewer.playback.playing);
    window.0.get_by_label("W0 steals from another worker");
    window.pick("OpenMP");
    window.0.get_by_label_contains("schedule(nonmonotonic: dynamic, 1024)").click();
    window.click("Play or pause");
    window.until(|state| !state.viewer.playback.playing);
    assert_eq!(window.state().viewer.playback.cursor(), window.state().trace().unwrap().end);
}

#[test]
fn the_tour_is_on_the_first_start_alone_and_in_the_help() {
    let home = tempfile::tempdir().unwrap();
    let start = || Window::at_home(None, vec2(1280.0, 720.0), Some(home.path()));
    let mut window = start();
    (0..4).for_each(|_| window.click("Next"));
    window.click("Done");
    assert_eq!(window.state().tour, None);
    window.until(|_| home.path().read_dir().unwrap().count() > 0);
    drop(window);
    let mut window = start();
    assert_eq!(window.state().tour, None);
    window.click("Help");
    window.click("Take the tour");
    window.click("Skip the tour");
    assert!(window.state().tour.is_none() && window.state().dialog.is_none());
}

#[test]
fn a_fault_does_not_follow_the_user_to_a_data_file() {
    let (mut window, folder) = (Window::on("skipped-carry"), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("a.csv"), "1\n".repeat(5000)).unwrap();
    window.act(open(folder.path().join("a.csv")));
    window.until(|state| state.report().is_some_and(|report| report.plan.length() == 5000));
    assert_eq!((window.state().spec().fault, window.result()), (None, "5000".to_owned()));
}

#[test]
fn a_sweep_is_not_shown_under_other_settings_unless_it_is_asked_for() {
    let mut window = Window::on("small-pyramid");
    window.click("Tune");
    window.act(Action::Tune(TuneAction::Start));
    window.until(|state| state.tune.running.is_none());
    assert!(window.state().sweep().is_some());
    window.act(open("tiles".into()));
    window.until(|state| state.preset().title == "Tiles of a grid");
    window.click("Tune");
    assert!(window.state().sweep().is_none());
    window.0.get_by_label_contains("Show the last sweep").click();
    window.settle();
    assert_eq!(window.state().foreign_sweep().unwrap().title, "A small pyramid");
}

#[test]
fn a_wrong_scan_shows_the_output_that_differs() {
    let window = Window::on("skipped-carry");
    let report = window.state().report().unwrap();
    let wrong = report.verdict.wrong_output.as_ref().unwrap();
    assert_eq!((Some(wrong.index), wrong.got == wrong.expected), (report.verdict.first_wrong_index, false));
    assert_eq!(report.output().unwrap().get(wrong.index as usize).unwrap(), wrong.got);
    window.0.get_by_label("Should be");
    assert!(window.0.query_by_label("Reference").is_none());
}

#[test]
fn a_squeezed_panel_grows_back_and_a_tiny_window_reaches_everything() {
    let mut window = Window::new();
    let width = |window: &Window| window.0.get_by_label("Timeline view").rect().width();
    let before = width(&window);
    window.0.set_size(vec2(640.0, 360.0));
    window.settle();
    window.0.get_by_label("Go to the fastest");
    window.pick("Verdict");
    window.0.get_by_label("Correct within rounding");
    window.click("Menu");
    window.0.get_by_label_contains("Save preset…");
    window.press(Key::Escape);
    for size in [vec2(1010.0, 700.0), vec2(1440.0, 900.0)] {
        window.0.set_size(size);
        window.settle();
    }
    // A panel may come back on the other side of a pixel's edge.
    assert!((width(&window) - before).abs() < 1.0, "{} after {before}", width(&window));
}
