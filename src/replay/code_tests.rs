//! The code pane against the traces of real runs.

use super::{Code, next_event, variables};
use crate::named::Named;
use crate::pattern::{Dialect, Doing, Events};
use crate::run::Report;
use crate::spec::{Accumulator, Algorithm, Backend, Clock, Ending, Fault, Join, RunSpec, Rung, Schedule};
use crate::{Engine, Op, Source, Workload};

fn small(algorithm: Algorithm) -> RunSpec {
    RunSpec {
        algorithm,
        data: Source::random(if algorithm.is_network() { 13 } else { 900 }, 1),
        threads: Some(5),
        chunk: Some(3),
        team_size: Some(2),
        per_thread: 8,
        final_entries: 16,
        workload: Workload::Ramp,
        clock: Clock::Simulated,
        repeat: Some(1),
        ..RunSpec::default()
    }
}

/// Every algorithm under each setting that changes its lines or its events, where it has that setting.
pub fn on_the_cpu() -> impl Iterator<Item = Report> {
    let specs = Algorithm::ALL.iter().flat_map(|algorithm| {
        let base = small(*algorithm);
        let scheduled = Schedule::ALL.iter().flat_map(|&schedule| {
            let clock = if schedule == Schedule::Rayon { Clock::Measured } else { Clock::Simulated };
            let base = &base;
            Join::ALL.iter().map(move |&join| RunSpec { schedule, join, clock, ..base.clone() })
        });
        let faulty = Fault::ALL.iter().map(|fault| RunSpec { fault: Some(*fault), ..base.clone() });
        let others = [
            RunSpec { exclusive: true, ..base.clone() },
            RunSpec { scratch: Some(0), ..base.clone() },
            RunSpec { clock: Clock::Measured, threads: Some(2), ..base.clone() },
            RunSpec { data: Source::random(1, 1), ..base.clone() },
            RunSpec { data: Source::random(0, 1), ..base.clone() },
        ];
        Vec::from_iter(scheduled.chain(faulty).chain(others))
    });
    let range = |schedule| RunSpec { schedule, ..small(Algorithm::RangeReduce) };
    let specs = specs.chain(Accumulator::ALL.iter().flat_map(move |&accumulator| {
        [Schedule::Static, Schedule::Stealing].map(|schedule| RunSpec { accumulator, ..range(schedule) })
    }));
    let mut engine = Engine::new();
    specs.filter_map(move |spec| engine.execute(&spec).ok())
}

/// How many events and dots were given a line.
fn check(report: &Report) -> usize {
    let (trace, mut count) = (report.trace.as_ref().unwrap(), 0);
    let code = Code::new(report, trace);
    assert!(code.listing(Dialect::Pseudocode).is_some());
    let mut events = Vec::new();
    code.each_event(0, trace.end, |time, event| {
        events.push((time, event));
        true
    });
    let moments = std::iter::successors(Some(0), |at| (*at < trace.end).then(|| next_event(trace, *at)));
    let moments = Vec::from_iter(moments.flat_map(|at| [at, at + 1]));
    for at in moments.iter().step_by(moments.len() / 300 + 1).chain([&trace.end]) {
        for position in code.positions(*at) {
            assert!(variables(&code, &position, *at).iter().all(|(name, _)| !name.is_empty()));
            events.push((*at, position.shown(Events::default()).1));
        }
    }
    for dialect in Dialect::ALL.iter().copied().filter(|dialect| code.ran_in(*dialect)) {
        let Some(listing) = code.listing(dialect) else { continue };
        assert!(listing.0.iter().all(|line| !line.text.contains('~')));
        for (time, event) in &events {
            let name = || {
                let mut all = (0..3).flat_map(|stage| Doing::ALL.iter().map(move |doing| (stage, *doing)));
                all.find(|(stage, doing)| Events::one(*stage, *doing) == *event)
            };
            assert!(
                listing.line_of(*event).is_some(),
                "{dialect}: {:?} at {time}\n{:?}",
                name(),
                report.spec
            );
            count += 1;
        }
    }
    count
}

#[test]
fn every_event_of_every_algorithm_has_a_line_in_each_language() {
    let checked = Vec::from_iter(on_the_cpu().map(|report| (report.algorithm(), check(&report))));
    for algorithm in Algorithm::ALL {
        assert!(checked.iter().any(|(own, count)| own == algorithm && *count > 20), "{algorithm}");
    }
}

#[test]
fn every_event_on_a_gpu_has_a_line() {
    if let Err(reason) = crate::Gpu::open(&Default::default()) {
        return crate::skipping::skip("the code pane on a GPU", &reason);
    }
    let (mut engine, mut ran) = (Engine::new(), 0);
    for &algorithm in Algorithm::ALL {
        let data = Source::random(if algorithm.is_network() { 13 } else { 20_000 }, 1);
        let base = RunSpec { algorithm, data, backend: Backend::Gpu, repeat: Some(1), ..RunSpec::default() };
        let others = [
            RunSpec { portable: true, ..base.clone() },
            RunSpec { ending: Ending::SecondDispatch, op: Op::Affine, ..base.clone() },
        ];
        for spec in others.into_iter().filter(|_| !algorithm.is_network()).chain([base]) {
            ran += engine.execute(&spec).map_or(0, |report| check(&report).min(1));
        }
    }
    assert!(ran >= 20, "{ran}");
    for &rung in Rung::ALL {
        let (data, backend) = (Source::random(2000, 1), Backend::Gpu);
        let spec = RunSpec { rung, data, backend, repeat: Some(1), ..RunSpec::default() };
        assert!(check(&engine.execute(&spec).unwrap()) > 0, "{rung}");
    }
}

#[test]
fn the_launch_of_someones_own_loop_has_lines_too() {
    let (pool, mut recorder) = (crate::Pool::new(2).unwrap(), crate::Recorder::all("Loops"));
    pool.range(0..500).record(&mut recorder).for_each(|_| ()).unwrap();
    pool.teams(6).team_size(2).record(&mut recorder).for_each(|member| member.barrier()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    recorder.save(folder.path().join("a.upsweep")).unwrap();
    let recording = crate::Recording::open(folder.path().join("a.upsweep")).unwrap();
    assert!((0..2).all(|index| check(&recording.launch(index).unwrap()) > 0));
}

#[test]
fn a_breakpoint_stops_with_a_dot_on_its_line() {
    let mut stops = 0;
    for report in on_the_cpu().filter(|report| report.spec.as_ref().unwrap().is_simulated()) {
        let trace = report.trace.as_ref().unwrap();
        let code = Code::new(&report, trace);
        let listing = code.listing(Dialect::Pseudocode).unwrap();
        for (number, line) in listing.0.iter().enumerate().filter(|(_, line)| !line.events.is_empty()) {
            let next = |after: &u64| code.first_of(line.events, *after, trace.end);
            for stop in std::iter::successors(next(&0), next).take(4) {
                let mut dots = code.positions(stop).into_iter().map(|it| it.shown(line.events).1);
                let is_there = dots.any(|event| listing.line_of(event) == Some(number));
                assert!(is_there, "{:?} at {stop} of {}\n{:?}", line.text, trace.end, report.spec);
                stops += 1;
            }
        }
    }
    assert!(stops > 1000, "{stops}");
}

#[test]
fn a_thief_is_on_the_line_that_steals_with_its_queue_empty() {
    let preset = crate::Preset::built_in().find(|(name, _)| *name == "stealing-on-a-ramp").unwrap().1;
    let report = Engine::new().execute(&preset.run).unwrap();
    let trace = report.trace.as_ref().unwrap();
    let code = Code::new(&report, trace);
    let listing = code.listing(Dialect::Pseudocode).unwrap();
    let line = listing.0.iter().position(|line| line.text.contains("steal_from_back")).unwrap();
    let stop = code.first_of(listing.breaks_at(line - 1), 0, trace.end).unwrap();
    let thief = &code.positions(stop)[0];
    assert_eq!(listing.line_of(thief.shown(Events::default()).1), Some(line));
    let own = variables(&code, thief, stop);
    assert_eq!(
        Vec::from_iter(own.iter().take(3).map(|(name, value)| format!("{name}: {value}"))),
        ["my_queue: empty", "chunk: 15, from the back of W1", "items: 15,360..16,384"]
    );
}
