//! Seeded random use of the window's state.

use std::path::Path;

use eframe::egui::vec2;
use fastrand::Rng;

use crate::app::{
    Action, Chart, CompareAction, Dialog, Document, Effect, ExploreAction, FileAction, LearnAction, Look,
    Message, Move, Pace, Purpose, SliderAction, State, TuneAction, Workspace,
};
use crate::course::{Request, cpu_form, perform};
use crate::data::{Generator, Source};
use crate::gui::host::files;
use crate::gui::offscreen::Offscreen;
use crate::gui::picture::Picture;
use crate::named::Named;
use crate::pattern::Events;
use crate::replay::{Breakpoints, EntryState, Subject, entry_at};
use crate::spec::{Algorithm, Backend, Clock, Preset, RunSpec, View};
use crate::{Control, Engine, Status};

fn any<E: Named>(rng: &mut Rng) -> E {
    E::ALL[rng.usize(..E::ALL.len())]
}

fn count(rng: &mut Rng) -> u64 {
    [0, 1, 2, 3, 4, 7, 16, 33, 300, 5000, u64::MAX][rng.usize(..11)]
}

fn edited(mut spec: RunSpec, rng: &mut Rng) -> RunSpec {
    let automatic_or = |rng: &mut Rng| rng.bool().then(|| count(rng));
    match rng.u8(..18) {
        0..3 => spec.algorithm = any(rng),
        3 => spec.op = any(rng),
        4 => spec.element = rng.bool().then(|| any(rng)),
        5 | 6 => spec.data = Source::generate(any::<Generator>(rng), count(rng)),
        7 => {
            spec.data =
                Source::Values(["", "1", "3 1 7", "nan, -inf, 1e38, 2", "abc", "é"][rng.usize(..6)].into())
        }
        8 => (spec.schedule, spec.join) = (any(rng), any(rng)),
        9 => spec.threads = Some(count(rng).min(if spec.clock == Clock::Simulated { 2000 } else { 7 })),
        10 => spec.chunk = automatic_or(rng),
        11 => (spec.team_size, spec.league) = (rng.bool().then(|| rng.u64(..4)), automatic_or(rng)),
        12 => spec.fault = rng.bool().then(|| any(rng)),
        13 => (spec.workload, spec.exclusive) = (any(rng), rng.bool()),
        14 => (spec.clock, spec.threads) = (any(rng), None),
        15 => {
            (spec.per_thread, spec.final_entries, spec.tile) =
                (count(rng), count(rng), vec![count(rng); 2 * rng.usize(..2)])
        }
        16 => (spec.trace, spec.in_place, spec.withhold) = (rng.u8(..8) > 0, rng.bool(), rng.bool()),
        _ => {
            spec = RunSpec {
                algorithm: spec.algorithm,
                data: Source::random(count(rng).min(300), 1),
                ..RunSpec::default()
            }
        }
    }
    RunSpec { repeat: Some(1), ..spec }
}

fn movement(rng: &mut Rng, end: u64) -> Move {
    match rng.u8(..7) {
        0 => Move::Toggle,
        1 => Move::Forward,
        2 => Move::Back,
        3 => Move::Pace([Pace::Time, Pace::Steps][rng.usize(..2)]),
        4 => Move::Zoom {
            factor: 4f64.powf(4.0 * rng.f64() - 2.0),
            about: rng.bool().then(|| rng.f64() * end as f64),
        },
        5 => Move::Pan(rng.f64() - 0.5),
        _ => Move::Seek((1.2 * rng.f64() - 0.1) * end as f64),
    }
}

fn action(state: &State, rng: &mut Rng, folder: &Path) -> Action {
    let ask =
        [Purpose::Open, Purpose::OpenCosts, Purpose::SavePreset, Purpose::SaveRecording, Purpose::SaveArray];
    let breakpoints = Breakpoints {
        steal: rng.bool(),
        barrier: rng.bool(),
        level: rng.bool(),
        item: Some(count(rng)),
        wrong: rng.bool(),
        lines: Events::one(rng.usize(..3), any(rng)),
    };
    match rng.u8(..44) {
        0..6 => Action::edit(edited(state.spec().clone(), rng)),
        6..13 => Action::Play(movement(rng, state.trace().map_or(1, |trace| trace.end))),
        13 => Action::Play(Move::BreakOn(breakpoints)),
        14 => [
            Action::Explore(ExploreAction::Undo),
            Action::Explore(ExploreAction::Redo),
            Action::Explore(ExploreAction::Run),
            Action::Cancel,
        ][rng.usize(..4)]
        .clone(),
        15 => Action::Explore(ExploreAction::Beside(
            rng.bool().then(|| any::<Algorithm>(rng)).filter(|other| other.is_network()),
        )),
        16 | 17 => Action::Look(Look::SelectNext(rng.isize(-1..=1))),
        18 => Action::Look(Look::Follow(state.viewer.selected.map(Subject::Span))),
        19 => Action::Look(Look::Follow(state.trace().and_then(Subject::result))),
        20 => Action::Look(
            [Look::FitSelection, Look::GoToFault, Look::Slice(count(rng))][rng.usize(..3)].clone(),
        ),
        21 | 22 => Action::Look(Look::View(any(rng))),
        23 | 24 => Action::Enter(Workspace::ALL[rng.usize(..Workspace::ALL.len())]),
        25 => [
            Action::Compare(CompareAction::Keep),
            Action::Present(rng.bool()),
            Action::ToggleTheme,
            Action::Help,
        ][rng.usize(..4)]
        .clone(),
        26 => Action::Learn(LearnAction::Turn(rng.isize(-1..=2))),
        27 => Action::Learn(
            [
                LearnAction::Predict("7".into()),
                LearnAction::ShowSettings(rng.bool()),
                LearnAction::Finish,
                LearnAction::Reveal,
                LearnAction::Hint,
                LearnAction::Reset { to_solution: rng.bool() },
                LearnAction::Restart,
            ][rng.usize(..7)]
            .clone(),
        ),
        28 | 29 => Action::File(FileAction::Ask(ask[rng.usize(..5)])),
        30..33 => {
            let path = folder
                .join(["a.ron", "a.upsweep", "a.csv", "a", "no/a.ron"][rng.usize(..5)])
                .display()
                .to_string();
            Action::File(FileAction::TypePath(path))
        }
        // A suggested name would be saved outside the folder.
        33..36 if matches!(&state.dialog, Some(Dialog::Path(prompt)) if Path::new(&prompt.path).starts_with(folder)) => {
            Action::File(FileAction::ConfirmPath)
        }
        36 => Action::File(
            [
                FileAction::Discard,
                FileAction::Recover(0),
                FileAction::Preview,
                FileAction::UseColumn("value".into()),
            ][rng.usize(..4)]
            .clone(),
        ),
        37 => Action::Gallery("scan".into()),
        38 => Action::Tune(
            [
                TuneAction::Suggest(rng.choice(Vec::from_iter(crate::spec::Setting::swept())).unwrap()),
                TuneAction::Predict(rng.bool()),
                TuneAction::Chart(Chart::SpeedUp),
                TuneAction::Chart(Chart::Bandwidth),
                TuneAction::Point(rng.usize(..9)),
                TuneAction::Open(rng.usize(..9)),
            ][rng.usize(..6)]
            .clone(),
        ),
        39 | 40 if let Some(slider) = rng.choice(&state.sliders.all) => {
            let value = slider.stops[rng.usize(..slider.stops.len())].value.clone();
            Action::Slider(SliderAction::Slide { setting: slider.setting, value, continues: rng.bool() })
        }
        41 => [
            Action::Slider(SliderAction::GoToFastest),
            Action::Tour(Some(rng.usize(..6))),
            Action::Look(Look::Worker(rng.usize(..20))),
        ][rng.usize(..3)]
        .clone(),
        42 => Action::Look(Look::Dialect(any(rng))),
        _ => [Action::CloseDialog, Action::Dismiss][rng.usize(..2)].clone(),
    }
}

/// Does the run that the state has asked for, on the CPU. Returns whether it was not refused.
fn finish_run(state: &mut State, engine: &mut Engine) -> bool {
    let request = state.request();
    let request = if request.spec.backend == Backend::Gpu {
        Request { spec: cpu_form(request.spec), ..request }
    } else {
        request
    };
    let outcome = perform(request, engine, &Control::new());
    let ran = outcome.is_ok();
    state.finish_run(outcome);
    ran
}

#[test]
fn ten_thousand_random_actions_cause_no_panic_and_every_run_gets_a_verdict() {
    let (mut rng, folder, mut engine) = (Rng::with_seed(1), tempfile::tempdir().unwrap(), Engine::new());
    let mut offscreen = Offscreen::new(State::default(), View::Window, vec2(1024.0, 700.0));
    offscreen.state.is_picture = false;
    offscreen.state.tune.show(
        crate::Sweep::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/sweep-v1.sweep")).unwrap(),
    );
    let (presets, mut verdicts): (Vec<_>, _) = (Preset::built_in().collect(), 0);
    for turn in 0..10_000 {
        let state = &mut offscreen.state;
        if turn % 60 == 0 {
            let (_, preset) = presets[rng.usize(..presets.len())].clone();
            state.open(Document::Preset(preset.into()));
        }
        let mut effects = state.apply(action(state, &mut rng, folder.path()));
        while let Some(effect) = effects.pop() {
            if let Effect::File(effect) = effect {
                effects.extend(state.receive(files::perform(effect).unwrap_or_else(Message::Failed)));
            }
        }
        state.play_for(rng.f32());
        if state.explore.running.is_some() && rng.u8(..4) > 0 {
            let spec = state.spec().clone();
            if finish_run(state, &mut engine) {
                let verdict = &state.report().unwrap().verdict;
                let may_be_wrong = spec.fault.is_some()
                    || state.learn.lesson.as_ref().is_some_and(|lesson| lesson.step().hide.is_some())
                    || spec.kernel.is_some()
                    || (spec.algorithm == Algorithm::StridedReduce && !spec.op.commutes());
                assert!(verdict.status != Status::Unchecked && !verdict.explanation.is_empty());
                assert!(verdict.status != Status::Wrong || may_be_wrong, "{}\n{spec:?}", verdict.explanation);
                verdicts += 1;
            } else {
                assert!(state.notice.as_ref().is_some_and(|message| message.is_error));
            }
        }
        if turn % 13 == 0 {
            drop(offscreen.frame(0.1));
        }
    }
    assert!(verdicts > 700, "{verdicts}");
}

fn still(state: &State) -> Picture {
    Offscreen::new(state.clone(), View::Window, vec2(1200.0, 760.0)).still()
}

#[test]
fn a_frame_depends_only_on_its_cursor_and_the_last_shows_the_result() {
    let (mut rng, mut engine) = (Rng::with_seed(2), Engine::new());
    for &algorithm in Algorithm::ALL.iter().chain(&Algorithm::ALL[..6]) {
        let data = Source::random(rng.u64(1..if algorithm.is_network() { 17 } else { 3000 }), rng.u64(..));
        let (threads, chunk, element) =
            (Some(rng.u64(2..9)), Some(rng.u64(1..200)), Some(crate::ElementType::I32));
        let (schedule, join, workload) = (any(&mut rng), any(&mut rng), any(&mut rng));
        let clock = if schedule == crate::Schedule::Rayon { Clock::Measured } else { any(&mut rng) };
        let spec = RunSpec {
            algorithm,
            data,
            threads,
            chunk,
            element,
            schedule,
            join,
            workload,
            clock,
            team_size: Some(2),
            ..RunSpec::default()
        };
        let mut direct = State::default();
        direct.explore.settings.preset.run = spec.clone();
        assert!(finish_run(&mut direct, &mut engine), "{spec:?}");
        let report = direct.explore.report.clone().unwrap();
        let trace = report.trace.as_ref().unwrap();

        // This one is drawn all the way, so that anything that a frame leaves behind would show.
        let mut wandering = Offscreen::new(direct.clone(), View::Window, vec2(1200.0, 760.0));
        for _ in 0..12 {
            wandering.state.apply(Action::Play(movement(&mut rng, trace.end)));
            wandering.state.play_for(rng.f32());
            drop(wandering.frame(0.05));
        }
        for wanted in [Move::ResetView, Move::Pace(Pace::Time), Move::Back, Move::Forward] {
            wandering.state.apply(Action::Play(wanted));
        }
        direct.apply(Action::Play(Move::Seek(wandering.state.viewer.playback.cursor() as f64)));
        assert!(wandering.still().svg() == still(&direct).svg(), "{spec:?}");

        direct.apply(Action::Play(Move::Seek(f64::MAX)));
        let last = direct.viewer.playback.cursor();
        if !trace.tracks.is_empty() {
            // No one value of such a pattern is its result.
            continue;
        }
        direct.apply(Action::Look(Look::Follow(Subject::result(trace))));
        assert_eq!(direct.viewer.followed.as_ref().unwrap().1.value, report.result, "{spec:?}");
        for (level, output) in trace.levels.first().into_iter().zip(report.output()) {
            let is_shown = |index: usize| {
                entry_at(trace, level, index as u64, last) == (EntryState::Prefix, output.get(index).unwrap())
            };
            assert!((0..output.len()).all(is_shown), "{spec:?}");
        }
        let view = direct
            .offered_views()
            .into_iter()
            .find(|view| [View::Network, View::Levels, View::DataFlow].contains(view));
        let drawn = Offscreen::new(direct, view.unwrap(), vec2(1200.0, 500.0)).still().svg();
        assert!(drawn.contains(&format!(">{}</text>", report.result.rounded(6))), "{spec:?}");
    }
}

/// Changes a few bytes of a body, and returns its new checksum.
fn forge(body: &mut [u8], rng: &mut Rng) -> [u8; 4] {
    for _ in 0..rng.u8(1..3) {
        let at = rng.usize(..body.len());
        body[at] = [0, 1, 23, 0xff, body[at].wrapping_add(1), body[at].wrapping_sub(1)][rng.usize(..6)];
    }
    crc32fast::hash(body).to_le_bytes()
}

/// A sweep has one body, which its checksum follows.
fn forged_sweep(file: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut bytes, end) = (file.to_vec(), file.len() - 4);
    let checksum = forge(&mut bytes[12..end], rng);
    bytes[end..].copy_from_slice(&checksum);
    bytes
}

/// Forges the launch's block, whose header ends with its body's checksum and its own.
fn forged_recording(file: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = file.to_vec();
    let start = file.windows(8).position(|window| window == b"\xffblklnch").unwrap();
    let (header, rest) = bytes[start..].split_at_mut(24);
    let length = u64::from_le_bytes(header[8..16].try_into().unwrap()) as usize;
    header[16..20].copy_from_slice(&forge(&mut rest[..length], rng));
    let own = crc32fast::hash(&header[..20]);
    header[20..].copy_from_slice(&own.to_le_bytes());
    bytes
}

#[test]
fn a_forged_recording_or_sweep_is_refused_or_drawn_and_never_panics() {
    let (mut rng, folder, mut engine) = (Rng::with_seed(3), tempfile::tempdir().unwrap(), Engine::new());
    let path = folder.path().join("a.upsweep");
    let small = |algorithm| RunSpec {
        algorithm,
        data: Source::random(12, 1),
        threads: Some(2),
        chunk: Some(3),
        clock: Clock::Simulated,
        ..RunSpec::default()
    };
    let specs = [
        RunSpec {
            fault: Some(crate::Fault::DropChunk),
            schedule: crate::Schedule::Stealing,
            ..small(Algorithm::RangeReduce)
        },
        RunSpec { join: crate::Join::Ordered, ..small(Algorithm::MdrangeReduce) },
        RunSpec { team_size: Some(2), league: Some(3), ..small(Algorithm::TeamReduce) },
        RunSpec { per_thread: 4, final_entries: 3, ..small(Algorithm::HierarchicalScan) },
        small(Algorithm::SinglePassScan),
        RunSpec {
            fault: Some(crate::Fault::MissingBarrier),
            data: Source::random(4, 1),
            ..small(Algorithm::KoggeStone)
        },
    ];
    let mut offscreen = Offscreen::new(State::default(), View::Window, vec2(1024.0, 700.0));
    let (tries, mut opened) =
        (std::env::var("UPSWEEP_FORGERIES").map_or(250, |count| count.parse().unwrap()), 0);
    for spec in specs {
        engine.execute(&spec).unwrap().save(&path).unwrap();
        let whole = std::fs::read(&path).unwrap();
        for _ in 0..tries {
            std::fs::write(&path, forged_recording(&whole, &mut rng)).unwrap();
            let Ok(report) = crate::Report::open(&path) else { continue };
            opened += usize::from(!report.to_string().is_empty() && !report.to_json().is_empty());
            let state = &mut offscreen.state;
            state.open(Document::Report(report.into()));
            state.go_to(crate::spec::Moment::Share(rng.f64()));
            let result = state.trace().and_then(Subject::result);
            let look = [Look::GoToFault, Look::Follow(result), Look::SelectNext(1), Look::View(View::Plan)];
            state.apply(Action::Look(look[rng.usize(..4)].clone()));
            drop(offscreen.frame(0.1));
            offscreen.state.viewer.view = View::Window;
        }
    }
    let (path, whole) =
        (folder.path().join("a.sweep"), include_bytes!("../../../tests/formats/sweep-v1.sweep"));
    offscreen.state.workspace = Workspace::Tune;
    for _ in 0..tries {
        std::fs::write(&path, forged_sweep(whole, &mut rng)).unwrap();
        let Ok(sweep) = crate::Sweep::open(&path) else { continue };
        opened += usize::from(!sweep.to_string().is_empty() && !sweep.to_json().is_empty());
        offscreen.state.tune.show(sweep);
        offscreen.state.tune.chart = [Chart::Map, Chart::Time, Chart::SpeedUp][rng.usize(..3)];
        drop(offscreen.frame(0.1));
    }
    assert!((tries / 2..6 * tries).contains(&opened), "{opened}");
}
