//! The course, and lessons that lecturers write.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;

use super::{Window, has_gpu};
use crate::app::{Action, Document, LearnAction, State, Workspace};
use crate::course::{StandIn, is_right, perform};
use crate::spec::{Backend, Expects, Preset};
use crate::{Control, Engine, Status};

pub fn rerun(state: &mut State, engine: &mut Engine) {
    state.finish_run(Ok(perform(state.request(), engine, &Control::new()).unwrap()));
}

/// Goes through every step, and returns all that was said and each answer that is the same on any machine.
fn take(lesson: Preset, engine: &mut Engine) -> (String, Vec<String>) {
    let (mut state, mut said, mut answers) = (State::default(), String::new(), Vec::new());
    state.open(Document::Preset(lesson.clone().into()));
    for (number, step) in lesson.steps.iter().enumerate() {
        let place = format!("step {} of {}", number + 1, lesson.title);
        state.apply(Action::Learn(LearnAction::Step(number)));
        rerun(&mut state, engine);
        let (staged, report) = (state.learning().unwrap().staged.clone(), state.report().unwrap());
        let verdict = &report.verdict;
        let is_wrong = verdict.status == Status::Wrong;
        assert_eq!(is_wrong, step.expects == Expects::Wrong, "{place}: {}", verdict.explanation);
        assert!(!report.timing.software && staged.stand_in != Some(StandIn::Cpu), "{place} has no card");
        assert!(state.offered_views().contains(&step.view), "{place}");
        said += &format!("{}{}", staged.say, staged.then);
        assert_eq!(staged.answer.is_some(), step.ask.is_some(), "{place}");
        if let Some(answer) = staged.answer {
            let right = staged.choices.iter().filter(|choice| is_right(choice, &answer)).count();
            assert_eq!(right, usize::from(!staged.choices.is_empty()), "{place}: {answer}");
            let is_open = state.spec().backend == Backend::Gpu && staged.choices.is_empty();
            answers.extend((!is_open).then_some(answer));
        }
    }
    assert!(!said.contains("not in this run"), "{said}");
    (said, answers)
}

#[test]
fn every_step_of_every_lesson_gets_its_verdict_and_has_one_right_answer() {
    let lessons =
        Vec::from_iter(Preset::built_in().filter(|(name, _)| name.starts_with("lesson")).map(|(_, own)| own));
    let mut engine = Engine::new();
    let answers: Vec<_> =
        lessons.iter().map(|lesson| take(lesson.clone(), &mut engine).1.join("; ")).collect();
    // The lessons' explanations are written for these.
    let expected = [
        "7; 5",
        "1; 0",
        "aecgbfdh; 25",
        "W2; 99%",
        "15; 0",
        "scheduling",
        "1,800",
        "",
        "11; 6",
        "26",
        "Kogge-Stone; Brent-Kung",
        "4,096; 1",
        "6; wrong",
        "kept; [7, 4, 7, 4]",
        "2.09",
        "4",
        "8; 8",
        "4",
        "",
        "11; 6",
        "wrong; 8",
        "56%",
        "relax; idling",
    ];
    assert_eq!(answers, expected);
    let said = take(lessons[1].clone(), &mut engine).0;
    assert!(said.contains("to give 32,778.656") && said.contains("workers gives 32,778.652"), "{said}");
    assert!(take(lessons[7].clone(), &mut engine).0.contains("8 workgroups of 64 lanes"));
    assert!(take(lessons[19].clone(), &mut engine).0.contains("at once: 7, 4, 6, 5, 8, 4."));
}

#[test]
fn a_card_stands_in_for_a_software_adapter_until_the_settings_are_changed() {
    let mut window = Window::on("lesson-17-divergence-and-banks");
    window.act(Action::Learn(LearnAction::Step(2)));
    window.settle();
    window.pick("8");
    window.0.get_by_label("Well predicted. The run says: 8.");
    if window.state().learning().unwrap().staged.stand_in == Some(StandIn::Card) {
        window.0.get_by_label_contains("this is a recording from NVIDIA");
    }
    if has_gpu("a lesson's own settings on a GPU") {
        window.click("Add a word of padding");
        assert_eq!(window.state().learning().unwrap().staged.stand_in, None);
        window.0.get_by_label_contains("The run says: 1.");
    }
}

#[test]
fn a_hidden_run_stays_hidden_in_every_workspace_until_a_clicker_reveals_it() {
    let mut window = Window::on("lesson-01-trees");
    window.press(Key::PageDown);
    window.0.key_press_modifiers(eframe::egui::Modifiers::COMMAND, Key::Num1);
    window.press(Key::End);
    assert_eq!((window.state().workspace, window.state().viewer.playback.cursor()), (Workspace::Explore, 0));
    assert!(window.0.query_by_label("Operations").is_none());
    window.act(Action::Enter(Workspace::Learn));
    window.press(Key::F5);
    window.press(Key::PageDown);
    window.0.get_by_label("The run says: 7.");
    window.press(Key::PageDown);
    assert_eq!(window.state().learning().unwrap().number(), 2);
}

#[test]
fn a_forgotten_single_is_marked_at_a_member_that_should_not_have_added() {
    let mut window = Window::on("lesson-07-teams");
    window.act(Action::Learn(LearnAction::Step(3)));
    window.settle();
    let lane = window.state().report().unwrap().verdict.wrong_lane.unwrap();
    assert_eq!(window.state().trace().unwrap().lane_name(lane), "T0.1");
}

#[test]
fn a_lesson_of_version_1_opens_whole_and_survives_saving() {
    let lesson = Preset::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/lesson-v1.ron")).unwrap();
    let (said, answers) = take(lesson.clone(), &mut Engine::new());
    assert!(said.ends_with("4 against 5.Of abcd.") && answers == ["abc"], "{said}");
    let folder = tempfile::tempdir().unwrap();
    lesson.save(folder.path().join("a.ron")).unwrap();
    assert_eq!(Preset::open(folder.path().join("a.ron")).unwrap(), lesson);
}

#[test]
fn a_lesson_is_completed_with_one_wrong_prediction_and_a_detour() {
    let mut window = Window::new();
    window.click("Learn");
    window.0.get_by_label("1.  A tree needs fewer steps").click();
    window.until(|state| state.learn.lesson.as_ref().is_some_and(|lesson| lesson.is_ready));
    window.0.get_by_label_contains("A plain loop needs 7 of them");
    window.click("Next");

    window.press(Key::End);
    assert_eq!(window.state().viewer.playback.cursor(), 0, "the run must not show before the prediction");
    assert!(window.0.query_by_label("Operations").is_none());
    window.0.get_by_role_and_label(eframe::egui::Role::Button, "3").click();
    window.settle();
    window.0.get_by_label("You predicted 3. The run says: 7.");
    window.press(Key::PageDown);

    window.click("Try your own settings");
    window.enter("Values", "1 2 3 4");
    window.settle();
    window.0.get_by_label_contains("2 steps for the tree, and 3 for the loop");
    window.click("Back to the lesson's settings");
    window.0.get_by_label_contains("3 steps for the tree, and 7 for the loop");

    window.click("Next");
    window.0.get_by_role_and_label(eframe::egui::Role::Button, "5").click();
    window.settle();
    window.0.get_by_label("Well predicted. The run says: 5.");
    window.click("Finish");
    assert_eq!(window.state().preferences.finished_lessons, ["A tree needs fewer steps"]);
    window.0.get_by_label("12.  Scanning a million items");
}

#[test]
fn presenting_shows_one_view_in_large_type() {
    let mut window = Window::new();
    window.press(Key::F5);
    window.click("Data flow");
    assert!(window.0.ctx.zoom_factor() > 1.3 && window.0.query_by_label("Timeline view").is_none());
    window.0.get_by_label("Data flow view");
    window.press(Key::Escape);
    window.0.get_by_label("Timeline view");
    assert_eq!(window.0.ctx.zoom_factor(), 1.0);
}
