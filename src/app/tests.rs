//! Drives the state with no window, standing in for its host.

use std::path::PathBuf;

use super::*;
use crate::spec::{Preset, RunSpec, Schedule};
use crate::{Engine, Error};

/// The one effect besides keeping the preferences and the sliders' bars.
#[track_caller]
fn only(effects: Vec<Effect>) -> Effect {
    let is_upkeep = |effect: &Effect| {
        matches!(effect, Effect::KeepPreferences(_) | Effect::OpenKeptSweep | Effect::TimeStops { .. })
    };
    let mut effects = effects.into_iter().filter(|effect| !is_upkeep(effect));
    let first = effects.next().expect("no effect");
    assert!(effects.next().is_none());
    first
}

/// What a host would answer.
#[track_caller]
fn ran(effects: Vec<Effect>) -> Message {
    let Effect::Run { request, control } = only(effects) else { panic!("not a run") };
    let outcome = crate::course::perform(*request, &mut Engine::new(), &Default::default());
    Message::Ran { control, outcome }
}

fn started() -> State {
    let folders = Folders { current: "/here".into(), home: Some("/home".into()) };
    let (mut state, effects) = State::start(None, Ok(Preferences::default()), folders);
    state.receive(ran(effects));
    state
}

fn set_schedule(state: &mut State, schedule: Schedule) -> Vec<Effect> {
    state.apply(Action::edit(RunSpec { schedule, ..state.spec().clone() }))
}

fn built_in(name: &str) -> Message {
    let preset = Preset::built_in().find(|(own, _)| *own == name).unwrap().1;
    Message::Opened(Box::new(Document::Preset(preset.into()).into()))
}

#[test]
fn the_answer_to_a_replaced_run_is_ignored() {
    let mut state = started();
    let first = ran(set_schedule(&mut state, Schedule::Static));
    let second = ran(set_schedule(&mut state, Schedule::Guided));
    assert!(matches!(&first, Message::Ran { control, .. } if control.is_cancelled()));
    let shown = |state: &State| state.report().unwrap().spec.as_ref().unwrap().schedule;
    state.receive(first);
    assert_eq!((shown(&state), state.is_busy()), (Schedule::Stealing, true));
    state.receive(second);
    assert_eq!((shown(&state), state.is_busy()), (Schedule::Guided, false));
}

#[test]
fn saving_asks_before_it_replaces_a_file_and_then_opens_what_was_waiting() {
    let mut state = started();
    set_schedule(&mut state, Schedule::Static);
    state.receive(built_in("tiles"));
    assert_eq!(state.dialog, Some(Dialog::Unsaved));
    state.apply(Action::File(FileAction::SaveFirst));
    state.apply(Action::File(FileAction::TypePath(" \"~/mine\"".into())));
    let confirm = |state: &mut State| only(state.apply(Action::File(FileAction::ConfirmPath)));
    let Effect::File(FileEffect::Check(path)) = confirm(&mut state) else { panic!("not a check") };
    assert_eq!(path, PathBuf::from("/home/mine.ron"));
    assert!(state.receive(Message::Checked { path: "/elsewhere.ron".into(), exists: false }).is_empty());
    assert!(state.receive(Message::Checked { path, exists: true }).is_empty());

    let Effect::File(FileEffect::Save { contents: Contents::Preset(preset), path }) = confirm(&mut state)
    else {
        panic!("not a save")
    };
    assert_eq!((preset.title.as_str(), preset.run.schedule), ("mine", Schedule::Static));
    state.receive(Message::Failed(Error::file(&path, "the disk is full")));
    assert!(format!("{:?}", state.dialog).contains("the disk is full") && state.is_edited());
    let effects = state.receive(Message::Saved { path, preset: Some(preset) });
    assert!(matches!(only(effects), Effect::Run { .. }));
    assert_eq!(
        (state.preset().title.as_str(), &*state.preferences.files[0].title),
        ("Tiles of a grid", "mine")
    );
}

#[test]
fn the_preferences_are_kept_when_they_change_and_resume_the_work() {
    let mut state = started();
    assert!(state.apply(Action::Play(Move::Toggle)).is_empty());
    let Some(Effect::KeepPreferences(kept)) = set_schedule(&mut state, Schedule::Guided).pop() else {
        panic!("nothing was kept")
    };
    let (state, _) = State::start(None, Preferences::from_text(&kept.to_text().unwrap()), Folders::default());
    assert_eq!((state.spec().schedule, state.is_edited()), (Schedule::Guided, true));
}

#[test]
fn compare_keeps_one_run_while_explore_makes_another() {
    let mut state = started();
    state.apply(Action::Enter(Workspace::Compare));
    let effects = set_schedule(&mut state, Schedule::Static);
    state.receive(ran(effects));
    let steals = |state: &State| state.compare.kept.as_ref().unwrap().trace().unwrap().steals;
    assert!(steals(&state) > 0 && state.trace().unwrap().steals() == 0);
    state.apply(Action::Compare(CompareAction::Keep));
    assert_eq!(steals(&state), 0);
}

#[test]
fn a_sweep_holds_its_cells_back_until_it_has_reported_its_end() {
    let mut state = started();
    let Effect::Sweep { sweep, control, .. } = only(state.apply(Action::Tune(TuneAction::Start))) else {
        panic!("not a sweep")
    };
    state.apply(Action::Cancel);
    assert!(control.is_cancelled() && state.apply(Action::Tune(TuneAction::Open(0))).is_empty());
    let effects = state.receive(Message::Swept { sweep: Ok(sweep), is_over: true });
    assert!(matches!(only(effects), Effect::KeepSweep(_)));
    assert!(matches!(only(state.apply(Action::Tune(TuneAction::Open(0)))), Effect::Run { .. }));
}

#[test]
fn a_lesson_hides_its_run_until_the_prediction_and_is_left_by_an_edit_elsewhere() {
    let mut state = started();
    state.receive(built_in("lesson-01-trees"));
    let effects = state.apply(Action::Learn(LearnAction::Turn(1)));
    state.receive(ran(effects));
    state.apply(Action::Play(Move::Seek(f64::MAX)));
    assert_eq!((state.hides_run(), state.viewer.playback.cursor()), (true, 0));
    state.apply(Action::Learn(LearnAction::Predict("3".into())));
    assert_eq!((state.hides_run(), state.learning().unwrap().answer()), (false, Some("7")));
    state.apply(Action::Enter(Workspace::Explore));
    assert!(state.learn.lesson.is_some());
    set_schedule(&mut state, Schedule::Guided);
    assert!(state.learn.lesson.is_none());
}

#[test]
fn one_launch_is_read_at_a_time_and_only_the_latest_choice_is_shown() {
    let (pool, mut recorder) = (crate::Pool::new(1).unwrap(), crate::Recorder::all("Loops"));
    (1..=5).for_each(|length| pool.range(0..length).record(&mut recorder).for_each(|_| ()).unwrap());
    let folder = tempfile::tempdir().unwrap();
    recorder.save(folder.path().join("a.upsweep")).unwrap();
    let recording = crate::Recording::open(folder.path().join("a.upsweep")).unwrap();
    let document = Document::Recording { recording, index: 0, launch: Err("damaged".into()) };
    let read = |effects| match only(effects) {
        Effect::ReadLaunch { recording, index, control } => {
            Message::Launch { control, index, outcome: recording.launch(index).map(Box::new) }
        }
        _ => panic!("not a read"),
    };
    let (mut state, step) = (started(), || Action::Launch(LaunchAction::Step(1)));
    state.open(document.clone());
    let of_closed_recording = read(state.apply(step()));
    state.open(document);
    let passed_over = read(state.apply(step()));
    assert!(state.apply(step()).is_empty() && state.apply(step()).is_empty());
    assert!(state.receive(of_closed_recording).is_empty());
    let latest = read(state.receive(passed_over));
    assert!(state.report().is_none());
    state.receive(latest);
    assert_eq!(
        (state.report().unwrap().plan.length, &state.explore.launches.as_ref().unwrap().failure),
        (4, &None)
    );
}
