//! Recordings against the programs' own logs of which thread ran each iteration.

#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::path::Path;

use super::*;
use crate::compilers::build;
use crate::format::Recording;
use crate::format::stored::{Kind, Traits};

const THREADS: u64 = 3;

struct Ran {
    output: String,
    recorded: Recorded,
    recording: Recording,
}

/// Checks each launch against the log.
fn record(program: &Path, overrides: Vec<(u64, Clause)>) -> Ran {
    let path = |name| program.with_file_name(name);
    let words = ["env", "OMP_SCHEDULE=dynamic,17", "OMP_WAIT_POLICY=passive"].map(OsString::from);
    let invocation = Invocation {
        words: words.into_iter().chain([program.into(), path("log").into()]).collect(),
        folder: None,
    };
    let [output, errors] = ["output", "errors"].map(|name| File::create(path(name)).unwrap());
    let (streams, file) = (Streams::Apart { input: None, output, errors }, Some(path("run.upsweep")));
    let capture = Capture {
        invocation,
        streams,
        threads: Some(THREADS),
        file,
        overrides,
        limit: Some(Duration::from_secs(30)),
        ..Capture::default()
    };
    let mut captured = capture.run(&Control::new()).unwrap();
    assert!(captured.status.success(), "{}", ending(captured.status));
    assert_eq!(std::fs::read_to_string(path("errors")).unwrap(), "");
    let recording = Recording::open(path("run.upsweep")).unwrap();
    assert_eq!(recording.warning(), None);
    let (log, mut met) = (std::fs::read_to_string(path("log")).unwrap(), HashMap::new());
    for line in log.lines() {
        let (name, rest) = line.split_once(' ').unwrap();
        let visits = rest.split(' ').map(|visit| visit.split_once(':').unwrap());
        let visits =
            Vec::from_iter(visits.map(|(thread, time)| (thread.parse().unwrap(), time.parse().unwrap())));
        let mut own = (0..recording.len()).filter(|index| recording.name(*index) == Some(name));
        let index = own.nth(*met.entry(name).and_modify(|count| *count += 1).or_insert(0));
        agrees(&recording, index.unwrap_or_else(|| panic!("{name} was not recorded")), &visits);
    }
    assert!(met.len() >= 17);
    Ran {
        output: std::fs::read_to_string(path("output")).unwrap(),
        recorded: captured.recorded.remove(0),
        recording,
    }
}

fn agrees(recording: &Recording, index: usize, visits: &[(usize, f64)]) {
    let (each, report) =
        (&recording.outline().loops[recording.summary(index).site], recording.launch(index).unwrap());
    let pass = &report.trace.as_ref().unwrap().passes[0];
    assert_eq!(pass.lanes.len() as u64, THREADS, "{each:?}");
    for (thread, lane) in pass.lanes.iter().enumerate() {
        let times = || visits.iter().filter(|visit| visit.0 == thread).map(|visit| visit.1);
        let logged = times().fold(f64::MIN, f64::max) - times().fold(f64::MAX, f64::min);
        // Both are of one stretch, on two clocks, of which libomp's counts whole microseconds.
        let span = if lane.len() > 0 { lane.end() - lane.time(0).start } else { 0 };
        assert!(
            span as f64 + 2e3 >= 0.98e9 * logged,
            "thread {thread} took {logged} s, and not {span} ns: {each:?}"
        );
    }
    if each.totals.traits.has(Traits::HIDDEN) {
        assert!(
            each.totals.clause == Some(Clause::STATIC) && !each.totals.traits.has(Traits::LLVM),
            "{each:?}"
        );
        return assert_eq!(report.verdict.status, crate::Status::Inconclusive);
    }
    assert_eq!(
        (pass.space.count, report.verdict.status),
        (visits.len() as u64, crate::Status::Unchecked),
        "{each:?}"
    );
    let recorded =
        Vec::from_iter((0..pass.space.count).map(|iteration| pass.span_of(iteration).unwrap().lane));
    assert_eq!(recorded, Vec::from_iter(visits.iter().map(|visit| visit.0)), "{each:?}");
}

fn every_loop_is_recorded_and_survives_every_override(compiler: &str, source: &str, level: &str) {
    let folder = tempfile::tempdir().unwrap();
    let Some(program) = build(compiler, source, &[level], folder.path()) else { return };
    let alone = std::process::Command::new(&program).arg(folder.path().join("log")).output().unwrap();
    let Ran { output, recorded, recording } = record(&program, Vec::new());
    assert_eq!(output.as_bytes(), alone.stdout);
    let loops = &recording.outline().loops;
    let named = |name: &str| loops.iter().find(|each| each.site.name == name).unwrap();
    for (name, clause, is_tunable) in [
        ("plain", "static", false),
        ("dynamic_ones", "dynamic, 1", true),
        ("dynamic_chunks", "dynamic, 13", true),
        ("guided_chunks", "guided, 9", true),
        ("at_runtime", "dynamic, 17", true),
        ("in_order", "dynamic, 20", false),
    ] {
        let totals = &named(name).totals;
        assert_eq!(
            (&*totals.clause.unwrap().to_string(), totals.traits.has(Traits::TUNABLE)),
            (clause, is_tunable),
            "{name}"
        );
    }
    assert_eq!(named("dynamic_chunks").totals.chunks, Some(47));
    assert!(
        named("monotonic_chunks").totals.traits.has(Traits::MONOTONIC)
            && named("no_wait").totals.traits.has(Traits::NOWAIT)
    );
    let text = std::fs::read_to_string(&named("plain").site.place.as_ref().unwrap().file).unwrap();
    let lines = Vec::from_iter(text.lines());
    for each in loops.iter().filter(|each| each.site.name != "scanned") {
        let at = each.site.place.as_ref().unwrap().line as usize - 1;
        let heading =
            lines[..at].iter().rfind(|line| line.contains("LOOP ") || line.contains("subroutine ")).unwrap();
        assert!(
            heading.contains(&each.site.name) && directive::Directive::at(&lines, at).unwrap().is_loop(),
            "{each:?}"
        );
    }

    let places = std::collections::HashSet::<_>::from_iter(
        loops.iter().filter(|each| each.site.name != "scanned").map(|each| &each.site.place),
    );
    assert_eq!(places.len(), loops.iter().filter(|each| each.site.name != "scanned").count());

    let others = [
        (Kind::Static, None),
        (Kind::Static, Some(3)),
        (Kind::Dynamic, Some(1)),
        (Kind::Dynamic, Some(1 << 30)),
        (Kind::Guided, Some(5)),
    ];
    for clause in others.map(|(kind, chunk)| Clause { kind, chunk }) {
        // Every loop is asked to change, and only those that safely can may do so.
        let other = record(&program, recorded.keys.iter().flatten().map(|key| (*key, clause)).collect());
        assert_eq!(other.output, output, "{clause}");
        for new in &other.recording.outline().loops {
            let Some(old) = loops.iter().find(|old| old.captured == new.captured) else { continue };
            let expected =
                if old.totals.traits.has(Traits::TUNABLE) { Some(clause) } else { old.totals.clause };
            assert_eq!(new.totals.clause, expected, "{new:?}");
        }
    }
}

#[test]
fn under_gcc() {
    for level in ["-O0", "-O3"] {
        every_loop_is_recorded_and_survives_every_override("gcc", "loops.c", level);
    }
}

#[test]
fn under_clang() {
    for level in ["-O0", "-O3"] {
        every_loop_is_recorded_and_survives_every_override("clang", "loops.c", level);
    }
}

#[test]
fn under_gfortran() {
    for level in ["-O0", "-O3"] {
        every_loop_is_recorded_and_survives_every_override("gfortran", "loops.f90", level);
    }
}
