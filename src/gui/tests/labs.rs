//! Labs, from a student's first step to the mark.

use eframe::egui::{Role, vec2};
use egui_kittest::kittest::Queryable;

use super::lessons::rerun;
use super::{Window, has_gpu};
use crate::app::{Action, Document, FileAction, LearnAction, State};
use crate::course::{HandIn, grade, problems};
use crate::spec::{Changes, Preset, RunSpec, read_ron};
use crate::{Control, Engine, Status};

/// For each step of each lab: the settings that meet its goal, or the answer to its question. In place of
/// `kernel`, `old => new` replaces some of the operator's text.
const SOLUTIONS: [(&str, &[&str]); 5] = [
    ("lab-1-balance", &["(schedule: Cyclic, chunk: 16)", "(chunk: 256)", "(schedule: Guided)"]),
    ("lab-2-find-the-fault", &["double-chunk", "4", "missing barrier", "missing-single"]),
    (
        "lab-3-write-an-operator",
        &[
            "Value(0, 0) => Value(2147483647, -2147483648)",
            "a.count + b.count => select(0u, a.count, a.most >= b.most) + select(0u, b.count, b.most >= a.most)",
            "max(a.best, b.best), a.front, b.back => max(max(a.best, b.best), a.back + b.front), \
             a.front + select(0u, b.front, a.front == a.count), b.back + select(0u, a.back, b.back == b.count)",
        ],
    ),
    ("lab-4-memory", &["(accumulator: Padded)", "(stride: 1)", "(rung: BankConflicts, padding: true)"]),
    ("lab-5-patterns", &["(digit_bits: 6)", "(split: MergePath)"]),
];

fn solved(solution: &str, start: RunSpec) -> RunSpec {
    match solution.split_once(" => ") {
        Some((old, new)) => {
            RunSpec { kernel: start.kernel.as_ref().map(|text| text.replace(old, new)), ..start }
        }
        None => read_ron::<Changes>(solution).unwrap().applied_to(start),
    }
}

#[test]
fn every_goal_is_unmet_at_first_and_can_be_met_and_is_then_marked() {
    let labs = Vec::from_iter(Preset::built_in().filter(|(_, preset)| preset.is_lab()));
    assert_eq!(Vec::from_iter(labs.iter().map(|(name, _)| *name)), SOLUTIONS.map(|(name, _)| name));
    let (folder, mut engine) = (tempfile::tempdir().unwrap(), Engine::new());
    for ((name, lab), (_, solutions)) in labs.into_iter().zip(SOLUTIONS) {
        if name == "lab-4-memory" && !has_gpu(name) {
            continue;
        }
        let mut state = State::default();
        state.open(Document::Preset(lab.clone().into()));
        assert_eq!(lab.steps.len(), solutions.len());
        for (number, (step, solution)) in lab.steps.iter().zip(solutions).enumerate() {
            let place = format!("step {} of {name}", number + 1);
            state.apply(Action::Learn(LearnAction::Step(number)));
            rerun(&mut state, &mut engine);
            let lesson = state.learning().unwrap();
            assert!(!lesson.is_done(number) && state.offered_views().contains(&step.view), "{place}");
            assert!(!lesson.staged.say.to_string().contains("not in this run"), "{place}");
            state.apply(match step.goal {
                Some(_) => Action::edit(solved(solution, state.spec().clone())),
                None => Action::Learn(LearnAction::Predict((*solution).to_owned())),
            });
            rerun(&mut state, &mut engine);
            let lesson = state.learning().unwrap();
            assert!(lesson.is_done(number), "{place}: {:?}", lesson.staged.checks);
        }
        let file = folder.path().join("a.handin");
        HandIn::new("A", &lab, state.learning().unwrap().progress.to_hand_in()).save(&file).unwrap();
        let marks = grade(&lab, &[file], &Control::new()).unwrap();
        assert_eq!(marks.rows[0].points, Some(vec![true; solutions.len()]), "{name}: {marks}");
    }
}

#[test]
fn no_built_in_lesson_has_a_problem() {
    let mut engine = Engine::new();
    for (name, lesson) in Preset::built_in().filter(|(name, _)| *name != "lab-4-memory" || has_gpu(name)) {
        assert_eq!(problems(&lesson, &mut engine, &Control::new()).unwrap(), [""; 0], "{name}");
    }
}

#[test]
fn a_student_takes_a_hint_meets_a_goal_comes_back_and_hands_in() {
    let home = tempfile::tempdir().unwrap();
    let start = || Window::at_home(Some("lab-1-balance".as_ref()), vec2(1440.0, 900.0), Some(home.path()));
    let mut window = start();
    window.click("Show hint 1 of 2");
    window.0.get_by_label_contains("which worker ends last");
    window.act(Action::edit(RunSpec { threads: Some(16), ..window.state().spec().clone() }));
    window.settle();
    window.0.get_by_label("This step locks “Threads”.");
    assert!(
        window.state().spec().threads == Some(4) && window.0.query_by_label("The goal is met.").is_none()
    );
    window.act(Action::edit(solved(SOLUTIONS[0].1[0], window.state().spec().clone())));
    window.settle();
    window.0.get_by_label("The goal is met.");
    window.click("Next");
    drop(window);

    let (mut window, file) = (start(), home.path().join("mine.handin"));
    assert_eq!(window.state().learning().unwrap().number(), 1);
    window.click("Hand in 1 of 3…");
    window.act(Action::File(FileAction::TypePath(file.display().to_string())));
    window.0.get_by_role_and_label(Role::TextInput, "Your name").focus();
    window.0.run_steps(2);
    window.0.get_by_role_and_label(Role::TextInput, "Your name").type_text("Zoë");
    window.0.run_steps(2);
    window.act(Action::File(FileAction::ConfirmPath));
    window.until(|state| state.dialog.is_none());
    let marks = grade(&window.state().learning().unwrap().source, &[file], &Control::new()).unwrap();
    let row = &marks.rows[0];
    assert_eq!((&*row.name, &row.points, row.hints), ("Zoë", &Some(vec![true, false, false]), 1));
}

#[test]
fn nothing_names_a_hidden_fault_until_the_question_has_been_answered() {
    let mut window = Window::on("lab-2-find-the-fault");
    let report = window.state().report().unwrap();
    assert_eq!(report.verdict.status, Status::Wrong);
    let all = format!("{report} {} {:?}", report.to_json(), window.state().spec()).to_lowercase();
    assert!(["double", "twice", "repeated"].iter().all(|word| !all.contains(word)), "{all}");
    window.act(Action::Enter(crate::app::Workspace::Compare));
    assert!(window.state().learning().is_some());
    window.pick("drop-chunk");
    window.0.get_by_label("You answered drop-chunk. The run says: double-chunk.");
    assert_eq!(window.state().report().unwrap().verdict.cause, Some(crate::Cause::RepeatedWork));
}

#[test]
fn an_answer_that_was_revealed_earns_no_point() {
    let mut window = Window::on("lab-2-find-the-fault");
    for action in [LearnAction::Reveal, LearnAction::Predict("double-chunk".to_owned())] {
        window.act(Action::Learn(action));
        window.settle();
    }
    window.0.get_by_label("The run says: double-chunk.");
    assert_eq!(window.state().preferences.progress[0].to_hand_in()[0].answer.as_deref(), Some("(revealed)"));
}
