//! The Program workspace.

use eframe::egui::vec2;
use egui_kittest::kittest::Queryable;

use super::{Window, open};
use crate::app::Workspace;

#[test]
fn a_recording_of_the_library_has_loops_and_a_diff() {
    let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut window =
        Window::open(Some(&super::launches::record_solver(first.path(), 64)), vec2(1440.0, 900.0));
    window.click("Program");
    window.0.get_by_label_contains("Loop 3: dot").click();
    window.settle();
    window.until(|state| {
        state.program.forecast.as_ref().is_some_and(|it| it.at == 2 && it.prediction.is_some())
    });
    assert_eq!(
        (window.state().trace().unwrap().chunks(), window.state().program.focus.as_ref().unwrap().number.1),
        (8, 50)
    );

    window.click("Compare");
    window.act(open(super::launches::record_solver(second.path(), 128)));
    window.until(|state| state.compare.diff.is_some());
    window.0.get_by_label_contains("Compare multiply").click();
    window.until(|state| state.compare.kept.as_ref().unwrap().trace.as_ref().unwrap().chunks() == 32);

    window.act(open("tiles".into()));
    window.until(|state| state.overview().is_none());
    window.click("Program");
    window.click("Back to \"Power iteration\"");
    window.until(|state| state.overview().is_some());
    assert_eq!((window.state().workspace, window.state().trace().unwrap().length), (Workspace::Program, 128));
}

#[cfg(capture)]
impl Window {
    pub fn record(&mut self, command: &str) {
        self.enter("Command", command);
        self.until(|state| state.program.running.is_none());
    }

    pub fn tune(&mut self) {
        self.click("Tune this loop");
        self.0.get_by_label_contains("will be run many times");
        self.click("Start tuning");
        self.until(|state| state.program.running.is_none());
    }
}

#[cfg(capture)]
#[test]
fn a_program_is_recorded_tuned_and_compared_and_runs_only_when_started() {
    use crate::app::{Action, Contents, Dialog, FileEffect};
    let folder = tempfile::tempdir().unwrap();
    let Some(program) = crate::compilers::build("gcc", "awkward.c", &[], folder.path()) else { return };
    let (runs, saved) = (folder.path().join("runs"), folder.path().join("saved.upsweep"));
    let mut window = Window::new();
    window.click("Program");
    window.click("Record a program…");
    for (command, reason) in [
        ("a 'b", "quote"),
        ("a | b", "needs a shell"),
        ("./absent", "no such program"),
        ("true", "nothing was recorded"),
    ] {
        window.record(command);
        assert!(
            matches!(&window.state().dialog, Some(Dialog::Order(order)) if order.command == command && order.hint.as_ref().unwrap().contains(reason))
        );
    }
    window.record(&format!("sh -c 'echo >>{}; {} uneven'", runs.display(), program.display()));
    assert_eq!(window.state().chosen_loop().unwrap().1.site.name, "uneven");
    let contents = Contents::Recording(window.state().overview().unwrap().recording.clone());
    crate::gui::host::files::perform(FileEffect::Save { contents, path: saved.clone() }).unwrap();

    let mut window = Window::open(Some(&saved), vec2(1440.0, 900.0));
    window.click("Record again");
    window.click("Close");
    assert_eq!((window.state().workspace, std::fs::read(&runs).unwrap().len()), (Workspace::Program, 1));
    window.tune();
    let clause = window.state().tuned_loop().unwrap().winner().unwrap();
    window.0.get_by_label(&format!(
        "#pragma omp parallel for reduction(+ : sum) schedule({clause}) num_threads(4)"
    ));
    window.click("Compare the two");
    window.until(|state| state.compare.diff.is_some());
    assert_eq!(window.state().chosen_loop().unwrap().1.totals.clause, Some(clause));

    window.click("Program");
    window.click("Record again");
    window.enter("Command", "sleep 1000");
    window.0.get_by_label("Stop the program");
    window.act(Action::Cancel);
    window.until(|state| state.program.running.is_none());
    assert!(window.state().overview().is_some() && window.state().dialog.is_none());
}
