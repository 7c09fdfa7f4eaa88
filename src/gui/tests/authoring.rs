//! Writing a lesson with the window open.

use egui_kittest::kittest::Queryable;

use super::{Window, open};
use crate::app::{Action, FileAction, LearnAction, Purpose, State};
use crate::spec::{Moment, Preset, RunSpec, Schedule, run_after};

fn add_step(window: &mut Window, path: &std::path::Path, say: &str) {
    window.act(Action::File(FileAction::Ask(Purpose::AddStep)));
    window.act(Action::File(FileAction::TypePath(path.display().to_string())));
    window.act(Action::File(FileAction::TypeText(say.to_owned())));
    window.act(Action::File(FileAction::ConfirmPath));
    window.until(|state| state.dialog.is_none());
}

#[test]
fn steps_are_added_from_the_window_and_the_file_is_followed_as_it_changes() {
    let folder = tempfile::tempdir().unwrap();
    let (mut window, path) = (Window::on("static-on-a-ramp"), folder.path().join("my-lesson.ron"));
    add_step(&mut window, &path, "A \"static\" loop: `for (;;) { f(); }` has {chunks} {{chunks}}.");
    let edit = |old: &str, new: &str| {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{text}");
        std::fs::write(&path, text.replacen(old, new, 1)).unwrap();
    };
    edit("steps:", "// Mine.\n    steps:");
    let second = RunSpec { schedule: Schedule::Guided, ..window.state().spec().clone() };
    window.act(Action::edit(second.clone()));
    window.settle();
    window.seek(1.0);
    add_step(&mut window, &path, "Guided.");
    let lesson = Preset::open(&path).unwrap();
    assert_eq!((run_after(&lesson.run, &lesson.steps), lesson.steps[1].at), (second, Moment::End));
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains("// Mine.") && !text.contains("ask:"), "{text}");

    let mut window = Window::new();
    window.act(open(path.clone()));
    window.until(|state| state.learning().is_some_and(|lesson| lesson.is_ready));
    window.0.get_by_label_contains("loop: for (;;) { f(); } has ");
    window.0.get_by_label_contains(" {chunks}.");
    window.act(Action::Learn(LearnAction::Step(1)));
    edit("\"Guided.\"", "\"Mended.\", ask: (question: \"How many?\", figure: \"operations\")");
    let is_checked =
        |state: &State| state.learning().is_some_and(|own| own.is_ready && !own.problems.is_empty());
    window.until(is_checked);
    window.0.get_by_label("Mended.");
    window.0.get_by_label_contains("Step 2: its question has no answer");
    edit("figure:", "figur:");
    window.until(|state| state.notice.is_some());
    window.0.get_by_label_contains("The lesson stays as it was");
    window.0.get_by_label("Mended.");
}
