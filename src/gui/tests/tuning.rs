//! The Tune workspace.

use eframe::egui::vec2;
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::app::{Action, Purpose, State, Workspace};
use crate::spec::{Clock, Preset, RunSpec, Schedule};
use crate::tune::{CellStatus, Stage};

fn is_swept(state: &State) -> bool {
    state.tune.sweep.is_some() && state.tune.running.is_none()
}

#[test]
fn a_diagnosis_leads_to_a_sweep_a_cell_its_trace_and_a_saved_preset() {
    let (folder, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let start =
        |file: Option<&str>| Window::at_home(file.map(AsRef::as_ref), vec2(1440.0, 900.0), Some(home.path()));
    let mut window = start(Some("static-on-a-ramp"));
    window.0.get_by_label_contains("imbalance");
    window.click("Sweep the schedule");
    window.enter("Its values", "static, stealing, rayon");
    window.enter("Their values", "64, 8192");
    window.click("Start the sweep");
    window.until(is_swept);
    window.0.get_by_label_contains("beats the automatic choice");
    window.0.get_by_label_contains("chunk 64, rayon: refused").click();
    window.settle();
    window.0.get_by_label_contains("That cell was refused: the rayon schedule cannot be simulated");
    for chart in ["Time", "Map", "OpenMP"] {
        window.click(chart);
    }
    window.0.get_by_label_contains("#pragma omp");

    window.0.get_by_label("chunk 64, stealing: 1.00 best").click();
    window.settle();
    assert_eq!(
        (window.state().workspace, window.state().trace().unwrap().chunks()),
        (Workspace::Explore, 1024)
    );
    assert!(window.state().trace().unwrap().steals() > 0);

    window.click("Tune");
    window.click("Save the best as a preset");
    window.enter(Purpose::SaveBest.title(), &folder.path().join("best").display().to_string());
    window.until(|state| state.dialog.is_none());
    let best = Preset::open(folder.path().join("best.ron")).unwrap().run;
    assert_eq!((best.schedule, best.chunk), (Schedule::Stealing, Some(64)));

    window.until(|_| home.path().join("last.sweep").exists());
    drop(window);
    start(None).until(|state| state.tune.sweep.as_ref().is_some_and(|sweep| sweep.cells.len() == 6));
}

#[test]
fn a_stopped_sweep_keeps_its_cells() {
    let mut window = Window::new();
    let slow = RunSpec { clock: Clock::Measured, threads: Some(2), ..window.state().spec().clone() };
    window.act(Action::edit(slow.clone()));
    window.settle();
    window.0.state_mut().state.explore.settings.preset.run.repeat = Some(1000);
    window.click("Tune");
    window.click("Start the sweep");
    window.until(|state| state.tune.sweep.as_ref().is_some_and(|sweep| sweep.best.is_some()));
    window.click("Stop, and keep the cells");
    window.until(is_swept);
    let sweep = window.state().tune.sweep.clone().unwrap();
    assert!(
        sweep.progress.stage == Stage::Cancelled && sweep.best_cell().unwrap().status == CellStatus::Rounding
    );
    window.0.get_by_role_and_label(eframe::egui::Role::Button, "GB/s").click();
    window.settle();
}

#[test]
fn a_sweep_of_someones_own_loop_opens_with_a_trace_in_each_cell() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.sweep");
    let tuner =
        crate::Tuner::new("Mine").schedules([Schedule::Static, Schedule::Cyclic]).chunks([10, 50]).rounds(2);
    tuner.run(|trial| trial.range(0..100).for_each(|_| ())).unwrap().save(&path).unwrap();
    let mut window = Window::new();
    window.act(super::open(path));
    window.until(|state| state.workspace == Workspace::Tune);
    window.0.get_by_label_contains("cyclic, chunk 10:").click();
    window.settle();
    assert_eq!((window.state().explore.own_code, window.state().trace().unwrap().chunks()), (true, 10));
}
