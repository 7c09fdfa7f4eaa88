//! Playing, stepping, breakpoints, provenance and faults.

use eframe::egui::{self, Key, vec2};
use egui_kittest::kittest::Queryable;

use super::{Window, has_gpu, open};
use crate::app::{Action, ExploreAction, Look, Move};
use crate::gui::views;
use crate::spec::{Backend, Preset, Schedule};

#[test]
fn it_opens_on_a_verified_run_that_plays_to_its_end_and_then_rests() {
    let mut window = Window::new();
    assert!(window.state().viewer.playback.playing);
    window.0.get_by_label("Correct within rounding");
    window.0.get_by_label_contains("simulated clock ·");
    window.act(Action::Play(Move::Speed(10.0)));
    window.until(|state| !state.viewer.playback.playing);
    window.0.get_by_label_contains("W7's accumulator was joined");
    window.until(|state| state.sliders.pending() == 0);
    window.0.run_steps(30);
    assert_eq!(window.0.run(), 1, "an idle window must not ask for frames");
}

#[test]
fn the_transport_pauses_steps_and_scrubs() {
    let mut window = Window::new();
    window.click("Play or pause");
    assert!(!window.state().viewer.playback.playing);
    window.0.key_press(Key::Home);
    window.click("Step forward");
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
    let through = window.state().viewer.playback.cursor() as f64 / window.state().trace().unwrap().end as f64;
    assert!((through - 0.5).abs() < 0.01);
}

#[test]
fn changing_a_setting_reruns_and_a_bad_one_keeps_the_run() {
    let mut window = Window::new();
    window.pick("static");
    assert_eq!(
        (window.state().spec().schedule, window.state().trace().unwrap().steals()),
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
    window.until(|state| !state.viewer.playback.playing);
    window.0.get_by_label("W0 ran dry and took chunk 15 from the back of W1.");

    window.click("On a steal");
    window.enter("On item", "52,300");
    window.click("Play or pause");
    window.until(|state| !state.viewer.playback.playing);
    window.0.get_by_label("W6 started chunk 51.");
}

#[test]
fn a_click_on_an_accumulator_shows_its_inputs() {
    let mut window = Window::new();
    window.seek(0.25);
    window.act(Action::Look(Look::View(crate::spec::View::DataFlow)));
    let flow = window.0.get_by_label("Data flow view").rect();
    let first_accumulator = flow.left_center() + vec2(flow.width() / 16.0, 0.0);
    window.0.hover_at(first_accumulator);
    window.0.drag_at(first_accumulator);
    window.0.drop_at(first_accumulator);
    window.settle();
    window.0.get_by_label("10,240 items: 0..8,192, 14,336..16,384");
    window.0.get_by_label("W0 added chunk 14.");
    window.click("Stop following");
    assert!(window.state().viewer.followed.is_none());
}

#[test]
fn edits_and_opened_presets_are_undone_and_redone() {
    let mut window = Window::new();
    window.choose("Operator", "max");
    let edited = window.result();
    window.act(open("small-pyramid".into()));
    window.until(|state| state.dialog.is_some());
    window.click("Discard changes");
    window.until(|state| state.preset().title == "A small pyramid" && state.explore.running.is_none());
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
        ..window.state().spec().clone()
    };
    window.act(Action::edit(endless));
    window.until(|state| {
        state.explore.running.as_ref().is_some_and(|control| control.progress().0 == "Running")
    });
    window.0.get_by_label("Running…");
    window.click("Cancel");
    assert_eq!(window.result(), before);
    window.act(Action::Explore(ExploreAction::Undo));
    window.act(open("small-pyramid".into()));
    window.until(|state| state.trace().is_some_and(|trace| trace.levels.len() == 4));
}

#[test]
fn one_click_goes_from_a_wrong_verdict_to_the_chunk_at_fault() {
    let mut window = Window::new();
    window.choose("Fault", "double-chunk");
    window.0.get_by_label("Wrong: repeated work");
    window.click("Go to where it went wrong");
    window.0.get_by_label("Chunk 21");
    window.0.get_by_label("selected");
    let wrong_at = window.state().report().unwrap().verdict.wrong_at;
    assert_eq!(
        (Some(window.state().viewer.playback.cursor()), window.state().viewer.playback.playing),
        (wrong_at, false)
    );

    window.seek(0.0);
    window.act(Action::Play(Move::Speed(10.0)));
    window.click("On the first wrong value");
    window.click("Play or pause");
    window.until(|state| !state.viewer.playback.playing);
    assert_eq!(Some(window.state().viewer.playback.cursor()), wrong_at);
}

#[test]
fn a_chunk_is_selected_and_followed_from_the_keyboard() {
    let mut window = Window::new();
    window.seek(0.3);
    [Key::ArrowDown; 3].into_iter().for_each(|key| window.press(key));
    assert_eq!(window.state().viewer.selected.unwrap().place.lane, 2);
    window.0.get_by_label("Show inputs").focus();
    window.0.run_steps(2);
    window.press(Key::Enter);
    window.0.get_by_label_contains("1,024 items: ");
    window.0.get_by_label_contains("Folded by W2");
}

#[test]
fn a_network_is_stepped_edited_and_set_beside_another() {
    let mut window = Window::on("brent-kung");
    window.press(Key::Home);
    window.press(Key::ArrowRight);
    window.0.get_by_label("Step 1 of 7 did 8 operations, 4 at a time.");
    window.enter("Input 2", "107");
    window.settle();
    assert_eq!(window.result(), "146");
    window.press(Key::End);
    [Key::ArrowDown; 3].into_iter().for_each(|key| window.press(key));
    window.0.get_by_label("3 items: 0..3");
    window.0.get_by_label("Step 7, lane 2: 4 and 107 gave 111.");
    window.choose("beside", "Kogge-Stone");
    assert_eq!(window.state().explore.beside_report.as_ref().unwrap().plan.operations, Some(49));
    window.choose("Operator", "concat");
    assert_eq!(window.result(), "abcdefghijklmnop");
}

#[test]
fn two_runs_are_compared_on_one_playhead() {
    let mut window = Window::new();
    window.click("Compare");
    window.pick("static");
    window.0.get_by_label_contains("× as long as A");
    for name in ["A · Stealing on a ramp, schedule stealing", "B · Stealing on a ramp, schedule static"] {
        window.0.get_by_label(&format!("{name} view"));
    }
    window.click("Keep B as the new A");
    window.pick("stealing");
    window.press(Key::End);
    assert!(
        window.state().viewer.playback.cursor() > window.state().trace().unwrap().end,
        "it plays to the longer run's end"
    );
}

#[test]
fn every_view_of_every_preset_draws_at_any_cursor_and_zoom_in_a_small_window() {
    let has_gpu = has_gpu("the GPU presets' views");
    let runnable =
        |preset: &Preset| preset.steps.is_empty() && (has_gpu || preset.run.backend == Backend::Cpu);
    let mut window = Window::open(None, vec2(1024.0, 700.0));
    for (name, preset) in Preset::built_in().filter(|(_, preset)| runnable(preset)) {
        window.0.state_mut().update(|state| state.open(crate::app::Document::Preset(preset.into())));
        window.settle();
        for (view, share) in window
            .state()
            .offered_views()
            .into_iter()
            .skip(1)
            .zip([0.0, 0.3, 0.99, 1.0, 0.5].into_iter().cycle())
        {
            window.seek(share);
            window.act(Action::Play(Move::Zoom { factor: 40.0, about: None }));
            window.act(Action::Look(Look::View(view)));
            window.0.get_by_label(&format!("{} view", views::title(view)));
        }
        let (data, run) = (crate::Source::Values(String::new()), window.state().spec().clone());
        window.act(Action::edit(crate::RunSpec { data, extents: vec![], tile: vec![], fault: None, ..run }));
        window.settle();
        assert_eq!(window.state().report().unwrap().plan.length(), 0, "{name}");
    }
}
