//! The cell that each target gets, and what is said of it.

use super::super::timed::{Body, Timed};
use super::super::{Language, Snippet};
use crate::named::Named;
use crate::op::Sum;
use crate::plan::Plan;
use crate::tune::{Axis, Effort, Estimate, Setting, Sweep};
use crate::{
    Algorithm, Backend, Clock, Control, CostUnit, Ending, Engine, Join, Op, RunSpec, Schedule, Source, Trial,
    Tuner,
};

fn simulated() -> RunSpec {
    RunSpec { clock: Clock::Simulated, threads: Some(4), data: Source::random(1024, 1), ..RunSpec::default() }
}

fn swept(base: RunSpec, axes: &[(Setting, &str)]) -> Sweep {
    let axes = axes.iter().map(|(setting, list)| Axis::parse(*setting, list).unwrap()).collect();
    Sweep::new("", base, axes)
        .unwrap()
        .run(&mut Engine::new(), Effort::default(), &Control::new(), |_| {})
        .unwrap()
}

/// Gives the cells these times, and any reference the next.
fn retimed(mut sweep: Sweep, times: &[f64]) -> Sweep {
    for (cell, time) in sweep.cells.iter_mut().chain(&mut sweep.reference).zip(times) {
        cell.time = Estimate::of(&[*time]);
    }
    sweep.rank();
    sweep
}

#[track_caller]
fn assert_has(sweep: &Sweep, language: Language, phrases: &[&str]) -> String {
    let text = sweep.code(language).unwrap().to_string();
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{phrases:?}\n{text}");
    text
}

#[test]
fn each_target_gets_the_best_cell_that_it_can_express() {
    let axes = [(Setting::Schedule, "stealing,guided"), (Setting::Chunk, "2,64")];
    let guided_wins = retimed(swept(simulated(), &axes), &[159.0, 110.0, 100.0, 300.0, 200.0]);
    let says = [
        "no guided schedule",
        "express: stealing with chunk 64",
        "1.10× the time of the best cell, guided with chunk 2",
    ];
    assert_has(&guided_wins, Language::Kokkos, &says);
    assert_has(&guided_wins, Language::Kokkos, &["Dynamic>>(0, n).set_chunk_size(64)", "num-threads=4"]);
    assert_has(
        &guided_wins,
        Language::OpenMp,
        &["the best cell: guided with chunk 2", "schedule(guided, 2)"],
    );

    let stealing_wins = retimed(guided_wins, &[100.0, 110.0, 400.0, 300.0, 200.0]);
    let says = ["static with automatic chunk", "2.00×", "cyclic or shared-queue schedule may come nearer"];
    assert_has(&stealing_wins, Language::OpenMp, &says);
    assert_has(
        &stealing_wins,
        Language::Upsweep,
        &[".schedule(upsweep::Schedule::Stealing).chunk(2)", "Sum::<f32>"],
    );
}

#[test]
fn a_target_that_can_express_no_cell_says_what_to_sweep() {
    let teams = RunSpec { algorithm: Algorithm::TeamReduce, team_size: Some(2), ..simulated() };
    let tiles = RunSpec { algorithm: Algorithm::MdrangeReduce, ..simulated() };
    let stealing = RunSpec { schedule: Schedule::Stealing, ..simulated() };
    for (base, language, remedy) in [
        (stealing.clone(), Language::OpenMp, "--schedule static,cyclic,shared-queue,guided,"),
        (RunSpec { op: Op::Affine, ..stealing }, Language::Kokkos, "--schedule static,"),
        (RunSpec { join: Join::Ordered, ..simulated() }, Language::Kokkos, "--join auto"),
        (
            RunSpec { algorithm: Algorithm::SinglePassScan, ..simulated() },
            Language::Rayon,
            "--algorithm two-pass-scan",
        ),
        (teams, Language::OpenMp, "--team-size 1"),
        (RunSpec { chunk: Some(2), ..tiles }, Language::Kokkos, "--chunk 1"),
    ] {
        let sweep = swept(base, &[(Setting::Threads, "2,4")]);
        assert_has(&sweep, language, &["There is no code", remedy]);
        assert!(sweep.code(language).unwrap().code.is_empty());
        assert!(!sweep.code(Language::Upsweep).unwrap().code.is_empty());
    }
}

#[test]
fn long_jobs_get_a_shared_queue_of_single_jobs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("jobs.csv");
    std::fs::write(&path, "2\n".repeat(56) + &"60\n".repeat(8)).unwrap();
    for (cost_unit, threads) in
        [(None, 2), (None, 4), (Some(CostUnit::Seconds), 2), (Some(CostUnit::Seconds), 8)]
    {
        let base =
            RunSpec { costs: Some(path.clone()), cost_unit, threads: Some(threads), ..RunSpec::default() };
        let axes = Axis::defaults(&base, &Engine::new().plan(&base).unwrap());
        let sweep = Sweep::new("", base, axes).unwrap();
        let sweep = sweep.run(&mut Engine::new(), Effort::default(), &Control::new(), |_| {}).unwrap();
        assert_has(&sweep, Language::OpenMp, &["schedule(monotonic:dynamic, 1)"]);
        let rayon = assert_has(&sweep, Language::Rayon, &["(size, chunks) = (1,", "fetch_add"]);
        assert!(!rayon.contains("with_min_len"));
    }
}

#[test]
fn a_closure_leaves_blanks_and_keeps_its_order_unless_it_commutes() {
    let tuner = || {
        Tuner::new("")
            .schedules([Schedule::SharedQueue, Schedule::Stealing])
            .threads([2])
            .chunks([8])
            .rounds(1)
    };
    let sum = |trial: Trial| trial.range(0..99).reduce(&Sum::new(), |i, sum: &mut u64| *sum += i as u64);
    let maps = |trial: Trial| {
        trial.range(0..99).reduce(&crate::op::Affine::<u32>::new(), |i, map| map[1] += i as u32)
    };
    let queue_wins = |sweep: crate::Result<Sweep>| retimed(sweep.unwrap(), &[100.0, 150.0, 900.0]);

    let commuting = queue_wins(tuner().run(sum));
    let text = assert_has(
        &commuting,
        Language::OpenMp,
        &["Fill in value_t", "reduction(joined : result)", "body(i, &result)"],
    );
    assert!(!text.contains("reduction(+"));
    assert_has(
        &commuting,
        Language::Kokkos,
        &["in a parallel_reduce", "express: stealing", "Kokkos::Dynamic"],
    );
    let text = assert_has(&queue_wins(tuner().run(maps)), Language::OpenMp, &["partials[part] = partial"]);
    assert!(!text.contains("reduction("));
    // A Dynamic parallel_for is a shared queue.
    let effects = queue_wins(tuner().run(|trial| trial.range(0..99).for_each(|_| {})));
    assert_has(
        &effects,
        Language::Kokkos,
        &["the best cell: shared-queue", "Kokkos::Dynamic", "parallel_for"],
    );
}

#[test]
fn code_for_a_gpu_has_the_sizes_and_settings_that_were_run() {
    let gpu = RunSpec {
        backend: Backend::Gpu,
        team_size: Some(100),
        data: Source::random(4096, 1),
        ..RunSpec::default()
    };
    let second = RunSpec { ending: Ending::SecondDispatch, ..gpu.clone() };
    let teams =
        RunSpec { algorithm: Algorithm::TeamReduce, vector_length: 3, scratch: Some(1), ..second.clone() };
    let in_place = RunSpec { algorithm: Algorithm::HierarchicalScan, in_place: true, ..gpu.clone() };
    let tiled = RunSpec { algorithm: Algorithm::SinglePassScan, chunk: Some(1000), ..gpu };
    for (spec, language, phrases) in [
        (
            &teams,
            Language::Upsweep,
            &[".team_size(64).vector_length(2)", "Large, 0, 8)", "Ending::SecondDispatch"][..],
        ),
        (&teams, Language::Kokkos, &["(league, 64, 2)", "(1, Kokkos::PerThread(8))", "a second dispatch"]),
        (&teams, Language::OpenMp, &["num_teams(32) thread_limit(128)"]),
        (&second, Language::Upsweep, &["team_size = Some(64)", "ending = upsweep::Ending::SecondDispatch"]),
        (&in_place, Language::Upsweep, &[".team_size(64)", "scan_in_place"]),
        (&tiled, Language::Upsweep, &["chunk = Some(768)"]),
    ] {
        let plan = Engine::new().plan(spec).unwrap();
        let text = Snippet::of(language, "", &Timed::new(spec.clone(), &plan, Body::Operator)).to_string();
        assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{phrases:?}\n{text}");
    }
}

#[test]
fn a_title_stays_in_its_comment() {
    let (title, plan) = ("a\nexit(1);\r*/ \"b\" \u{2028}\u{202e}c ??/ \\", Plan::default());
    for &language in Language::ALL {
        for (&algorithm, &backend) in
            Algorithm::ALL.iter().flat_map(|it| std::iter::repeat(it).zip(Backend::ALL))
        {
            let timed = Timed::new(RunSpec { algorithm, backend, ..simulated() }, &plan, Body::Operator);
            let code = Snippet::of(language, title, &timed).to_string();
            assert!(code.starts_with("// a exit(1); b c\n") && code.matches("exit").count() == 1, "{code}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_pinned_tuner_runs_on_one_core_each_and_its_code_does_too() {
    let cores =
        |_, most: &mut u64| *most = (*most).max(std::thread::available_parallelism().unwrap().get() as u64);
    let mut last = 0;
    let sweep = Tuner::new("").chunks([1, 2]).pin(true).rounds(1).run(|trial| {
        last = trial.range(0..4).reduce(&crate::op::Max::new(), cores)?;
        Ok(0)
    });
    assert_has(&sweep.unwrap(), Language::Upsweep, &["Pool::pinned("]);
    assert_eq!(last, 1);
}
