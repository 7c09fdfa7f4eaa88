//! The course, and lessons that lecturers write.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;

use super::{Window, has_gpu};
use crate::app::{Action, Document, LearnAction, Request, State};
use crate::gui::runs::{cpu_form, perform};
use crate::replay::is_right;
use crate::spec::{Backend, Expects, Preset};
use crate::{Control, Engine, Status};

/// Goes through every step, and returns all that was said and each answer.
fn take(lesson: Preset, engine: &mut Engine, uses_gpu: bool) -> (String, Vec<String>) {
    let (mut state, mut said, mut answers) = (State::default(), String::new(), Vec::new());
    state.open(Document::Preset(lesson.clone().into()));
    for (number, step) in lesson.steps.iter().enumerate() {
        let place = format!("step {} of {}", number + 1, lesson.title);
        state.apply(Action::Learn(LearnAction::Step(number)));
        let request = state.request();
        let stands_in = request.spec.backend == Backend::Gpu && !uses_gpu;
        let request = if stands_in { Request { spec: cpu_form(request.spec), ..request } } else { request };
        state.finish_run(Ok(perform(request, engine, &Control::new()).unwrap()));
        let (facts, verdict) = (state.explore.facts().unwrap(), &state.report().unwrap().verdict);
        assert_eq!(
            verdict.status == Status::Wrong,
            step.expects == Expects::Wrong,
            "{place}: {}",
            verdict.explanation
        );
        assert!(state.offered_views().contains(&step.view), "{place}");
        said += &facts.fill(if stands_in { &step.without_gpu } else { &step.say });
        assert_eq!(state.question().is_some(), step.ask.is_some() && !stands_in, "{place}");
        if let Some((question, answer)) = state.question() {
            let right = question.choices.iter().filter(|choice| is_right(choice, &answer)).count();
            assert_eq!(right, usize::from(!question.choices.is_empty()), "{place}: {answer}");
            said += &facts.fill(&question.then);
            answers.push(answer);
        }
    }
    assert!(!said.contains("not in this run"), "{said}");
    (said, answers)
}

#[test]
fn every_step_of_every_lesson_gets_its_verdict_and_has_one_right_answer() {
    let lessons: Vec<_> =
        Preset::built_in().map(|(_, preset)| preset).filter(|preset| !preset.steps.is_empty()).collect();
    let mut engine = Engine::new();
    let answers: Vec<_> =
        lessons.iter().map(|lesson| take(lesson.clone(), &mut engine, false).1.join("; ")).collect();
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
    ];
    assert_eq!(answers, expected);
    let said = take(lessons[1].clone(), &mut engine, false).0;
    assert!(said.contains("to give 32,778.656") && said.contains("workers gives 32,778.652"), "{said}");
    if has_gpu("the GPU lesson") {
        assert!(take(lessons[7].clone(), &mut engine, true).0.contains("8 workgroups of 64 lanes"));
    }
}

#[test]
fn a_lesson_of_version_1_opens_whole_and_survives_saving() {
    let lesson = Preset::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/lesson-v1.ron")).unwrap();
    let (said, answers) = take(lesson.clone(), &mut Engine::new(), false);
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
