//! Recordings of many launches.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Key, vec2};
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::app::{Action, LaunchAction, Purpose};
use crate::op::{Max, Sum};
use crate::{Pool, Recorder, Recording, Schedule};

/// Records five loops in each of 50 rounds of a power iteration on a triangular matrix.
pub fn record_solver(folder: &Path, rows: usize) -> PathBuf {
    let (pool, mut recorder) = (Pool::new(2).unwrap(), Recorder::all("Power iteration"));
    let mut vector = vec![1.0; rows];
    for _ in 0..50 {
        let product = Vec::from_iter((0..rows).map(|_| std::sync::OnceLock::new()));
        let row = |i: usize| (0..=i).map(|j| vector[j] / (1 + i + j) as f64).sum::<f64>();
        let launch = pool.range(0..rows).schedule(Schedule::Stealing).chunk(rows / 32);
        launch.record(recorder.named("multiply")).for_each(|i| _ = product[i].set(row(i))).unwrap();
        let product = Vec::from_iter(product.into_iter().flat_map(std::sync::OnceLock::into_inner));
        let (all, sum) = (|| pool.range(0..rows).chunk(rows / 8), Sum::new());
        let norm =
            all().record(recorder.named("norm")).reduce(&sum, |i, sum: &mut f64| *sum += product[i].powi(2));
        let dot = all()
            .record(recorder.named("dot"))
            .reduce(&sum, |i, sum: &mut f64| *sum += product[i] * vector[i]);
        let (norm, dot) = (norm.unwrap().sqrt(), dot.unwrap());
        let residual = |i: usize, sum: &mut f64| *sum += (product[i] - dot * vector[i]).powi(2);
        all().record(recorder.named("residual")).reduce(&sum, residual).unwrap();
        let change = |i: usize, most: &mut f64| *most = most.max((product[i] / norm - vector[i]).abs());
        all().record(recorder.named("largest change")).reduce(&Max::new(), change).unwrap();
        vector = product.iter().map(|entry| entry / norm).collect();
    }
    let path = folder.join("solver.upsweep");
    recorder.save(&path).unwrap();
    path
}

fn open(path: &Path) -> Window {
    Window::open(Some(path), vec2(1280.0, 720.0))
}

#[test]
fn launches_are_listed_stepped_through_filtered_and_saved_whole() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = open(&record_solver(folder.path(), 64));
    window.0.get_by_label("1 of 250");
    assert_eq!(window.state().trace().unwrap().chunks(), 32);
    assert!(window.0.query_all_by_label_contains("Launch ").count() < 20, "only the rows in view");
    window.click("Next   N");
    window.press(Key::N);
    window.press(Key::P);
    window.0.get_by_label("2 of 250");
    assert_eq!(window.state().trace().unwrap().chunks(), 8);

    window.press(Key::End);
    window.click("Launch 6: multiply");
    let end = window.state().trace().unwrap().end;
    assert_eq!(
        (window.state().trace().unwrap().chunks(), window.state().viewer.playback.cursor()),
        (32, end)
    );
    window.act(Action::Launch(LaunchAction::Choose(249)));
    window.press(Key::N);
    window.0.get_by_label("Launch 250: largest change");

    window.enter("Filter by name", "RESID");
    window.0.get_by_label("50 with that name");
    window.press(Key::P);
    window.press(Key::P);
    window.0.get_by_label("244 of 250");

    let copy = folder.path().join("copy.upsweep");
    window.0.key_press_modifiers(egui::Modifiers::COMMAND | egui::Modifiers::SHIFT, Key::S);
    window.settle();
    window.enter(Purpose::SaveRecording.title(), &copy.display().to_string());
    window.until(|state| state.dialog.is_none());
    assert_eq!(Recording::open(copy).unwrap().len(), 250);
}

#[test]
fn a_recording_that_was_cut_short_says_so_and_a_damaged_launch_spoils_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = record_solver(folder.path(), 64);
    let mut bytes = std::fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    std::fs::write(&path, &bytes[..middle]).unwrap();
    open(&path).0.get_by_label_contains("The recording was cut short after");

    bytes[middle] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    let recording = Recording::open(&path).unwrap();
    let damaged = (0..recording.len()).find(|index| recording.launch(*index).is_err()).unwrap();
    let mut window = open(&path);
    window.act(Action::Launch(LaunchAction::Choose(damaged)));
    window.settle();
    window.0.get_by_label_contains(&format!("launch {} of 250 is damaged", damaged + 1));
    assert!(window.state().report().is_none(), "another launch must not pass for it");
    window.press(Key::N);
    window.0.get_by_label("Timeline view");
}
