//! Links, from one window to another.

use std::io::Read;

use base64::Engine as _;

use crate::app::{Action, Dialog, Effect, FileAction, LearnAction, Message, State};
use crate::course::perform;
use crate::format::Link;
use crate::spec::{Preset, RunSpec, View};
use crate::{Engine, Source};

const FROZEN: &str = include_str!("../../../tests/formats/link-v1.txt");

fn read(address: &str) -> Result<Link, String> {
    Link::in_address(address.as_ref()).unwrap().map_err(|error| error.to_string())
}

fn holding(text: &str) -> String {
    let mut packed = Vec::new();
    flate2::read::ZlibEncoder::new(text.as_bytes(), Default::default()).read_to_end(&mut packed).unwrap();
    format!("upsweep:#v1.{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed))
}

fn finish(state: &mut State) {
    if state.explore.running.is_some() {
        state.finish_run(perform(state.request(), &mut Engine::new(), &Default::default()));
    }
}

fn opened(address: &str) -> State {
    let mut state = State::default();
    state.receive(Message::Linked(Box::new(read(address).unwrap())));
    finish(&mut state);
    state
}

fn copied(state: &mut State) -> Option<String> {
    state.apply(Action::File(FileAction::CopyLink)).into_iter().find_map(|effect| match effect {
        Effect::CopyLink(fragment) => Some(format!("http://localhost/#{fragment}")),
        _ => None,
    })
}

#[test]
fn a_link_of_version_1_opens_whole_and_is_copied_whole() {
    let mut first = opened(FROZEN);
    let second = opened(&copied(&mut first).unwrap());
    for state in [&first, &second] {
        let (end, playback) = (state.trace().unwrap().end, &state.viewer.playback);
        assert_eq!(
            (&*state.preset().title, state.report().unwrap().result.to_string()),
            ("A frozen link", "2000".into())
        );
        assert!(state.viewer.view == View::Plan && !playback.playing);
        assert!(playback.cursor().abs_diff(end / 2) <= end / 1000);
    }
    assert_eq!(first.spec(), second.spec());
}

#[test]
fn every_preset_and_lesson_goes_through_a_link_without_a_question() {
    for (name, preset) in Preset::built_in() {
        let link =
            read(&format!("upsweep:#{}", Link::fragment(preset.clone(), None, Default::default()).unwrap()));
        assert_eq!(link.map(|link| (link.weight(), link.preset)), Ok((None, preset.clone())), "{name}");
        assert_eq!(read(&format!("https://example.org/#{name}")).unwrap().preset, preset);
    }
    let mut state = opened("upsweep:#lesson-01-trees");
    state.apply(Action::Learn(LearnAction::Step(2)));
    assert_eq!(opened(&copied(&mut state).unwrap()).learning().unwrap().number(), 2);
}

#[test]
fn a_heavy_link_waits_for_a_yes() {
    for run in [
        "data: Generate(length: 1000000000)",
        "repeat: 1000000",
        "extents: [4000000000, 4000000000, 4000000000]",
        "algorithm: TeamReduce, league: 100000000",
        "threads: 1024",
        "kernel: \"fn join() { loop {} }\"",
    ] {
        for preset in [format!("run: ({run})"), format!("steps: [(), (change: ({run}))]")] {
            let mut state = opened(&holding(&format!("(preset: (title: \"Mine\", {preset}))")));
            assert!(
                matches!(state.dialog, Some(Dialog::Heavy(_))) && state.preset().title != "Mine",
                "{preset}"
            );
            state.apply(Action::File(FileAction::Proceed));
            assert!(state.explore.running.is_some() && state.preset().title == "Mine");
        }
    }
}

#[test]
fn a_bad_link_is_refused_with_the_reason() {
    let run = |run: &str| holding(&format!("(preset: ({run}))"));
    for (address, words) in [
        (FROZEN.replace("#v1.", "#v2."), "newer"),
        (format!("upsweep:#v1.{}", "A".repeat(40_000)), "its length"),
        (holding(&" ".repeat(1 << 20)), "its unpacked size"),
        ("upsweep:#tile".to_owned(), "tiles"),
        (run("run: (thread: 2)"), "threads"),
        (run("run: (data: File(path: \"a.csv\"))"), "cannot name a file"),
        (run("run: (data: File(path: \"-\"))"), "cannot name a file"),
        (run("run: (costs: \"a\")"), "cannot name a file"),
        (run("steps: [(program: \"a.upsweep\")]"), "cannot name a file"),
        (
            run("steps: [(goal: (wants: [\"result = 1\"], trials: [(change: (vector: \"a\"))]))]"),
            "cannot name a file",
        ),
    ] {
        let reason = read(&address).unwrap_err();
        assert!(reason.contains(words), "{reason}");
    }
    let whole = FROZEN.trim();
    for end in whole.find("v1.").unwrap() + 3..whole.len() {
        assert!(read(&whole[..end]).unwrap_err().contains("cut short"), "{end}");
    }
    let mut state = State::default();
    state.apply(Action::edit(RunSpec { data: Source::named("a.csv".as_ref()), ..RunSpec::default() }));
    assert!(copied(&mut state).is_none() && state.notice.unwrap().text.contains("cannot name a file"));
}
