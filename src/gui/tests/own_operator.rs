//! The editor of the user's own operator.

use eframe::egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use super::{Window, open};
use crate::Status;
use crate::app::{Action, ExploreAction, FileAction, Purpose};
use crate::op::own::EXAMPLES;

fn example(name: &str) -> &'static str {
    EXAMPLES.iter().find(|example| example.name == name).unwrap().text
}

impl Window {
    fn retype(&mut self, text: &str) {
        self.0.get_by_role_and_label(Role::MultilineTextInput, "Operator's text").focus();
        self.0.run_steps(2);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.get_by_role_and_label(Role::MultilineTextInput, "Operator's text").type_text(text);
        self.settle();
    }
}

#[test]
fn typing_reruns_and_a_broken_law_is_one_click_from_its_trees_and_its_cure() {
    let mut window = Window::new();
    window.choose("Operator", "your own…");
    assert_eq!(window.state().operator(), Some(example("mean")));
    window.0.get_by_label("Associative");
    window.retype(example("broken-mean"));
    window.0.get_by_label("The operator is at fault");
    window.click("Show the two groupings");
    window.0.get_by_role_and_label(Role::Image, "(0 • 0) • 1 = 0.5");
    window.0.get_by_role_and_label(Role::Image, "0 • (0 • 1) = 0.25");
    window.click("Close");
    window.click("Open the example “mean”");
    assert_ne!(window.state().report().unwrap().verdict.status, Status::Wrong);

    window.retype(example("brackets"));
    window.choose("Operator", "max");
    window.choose("Operator", "your own…");
    assert_eq!(window.state().operator(), Some(example("brackets")));
}

#[test]
fn a_mistake_is_shown_at_its_line_and_the_last_good_run_stays() {
    let mut window = Window::new();
    window.choose("Operator", "your own…");
    let (good, mean) = (window.result(), example("mean"));
    for (old, new, words) in [
        ("a.sum +", "a.total +", "Line 9: "),
        ("sum: f32,", "sum: f32, all: array<f32, 9999999>,", "Line "),
        (
            "{ return Value(x, 1u); }",
            "{ while x > 0.5 {} return Value(x, 1u); }",
            "Line 6: this does not end",
        ),
    ] {
        window.retype(&mean.replace(old, new));
        window.0.get_by_label_contains(words);
        assert_eq!((window.result(), window.state().notice.is_none()), (good.clone(), true));
    }
    window.act(Action::Explore(ExploreAction::Undo));
    window.settle();
    assert_eq!((window.state().operator(), &window.state().editor.mistake), (Some(mean), &None));
}

#[test]
fn it_follows_its_file_and_loses_nothing_that_was_typed() {
    let (mut window, folder) = (Window::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("mine.wgsl");
    std::fs::write(&path, format!("\u{feff}{}", example("variance").replace('\n', "\r\n"))).unwrap();
    window.act(open(path.clone()));
    window.until(|state| state.operator() == Some(example("variance")));
    window.retype("// unsaved");
    std::fs::write(&path, example("broken-variance")).unwrap();
    window.until(|state| state.report().unwrap().verdict.counterexample.is_some());
    window.act(Action::Explore(ExploreAction::Undo));
    assert_eq!(window.state().operator(), Some("// unsaved"));

    let copy = folder.path().join("copy.wgsl");
    window.act(Action::File(FileAction::Ask(Purpose::SaveOperator)));
    window.enter(Purpose::SaveOperator.title(), &copy.display().to_string());
    window.until(|state| state.editor.watched.as_ref().is_some_and(|(own, _)| *own == copy));
    assert_eq!(std::fs::read_to_string(&copy).unwrap(), "// unsaved");
    let (_, control) = window.state().editor.watched.clone().unwrap();
    window.choose("Operator", "max");
    assert!(control.is_cancelled());
}

#[test]
fn a_window_that_starts_on_bad_text_still_has_its_editor() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bad.wgsl"), "\nfn (").unwrap();
    let mut window = Window::on(folder.path().join("bad.wgsl").to_str().unwrap());
    window.0.get_by_label_contains("Line 2: ");
    window.retype(example("brackets"));
    assert_eq!(window.state().report().unwrap().verdict.status, Status::Exact);
}
