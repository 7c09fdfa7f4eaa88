//! Losses on the simulated clock, and advice that can be followed.

use super::*;
use crate::named::Named;
use crate::{Algorithm, Clock, CostUnit, Engine, Join, Op, Preset, RunSpec, Schedule, Source, Workload};

fn diagnosis(spec: RunSpec) -> Diagnosis {
    let diagnosis = Diagnosis::of(&Engine::new().execute(&spec).unwrap()).unwrap();
    let Shares { work, scheduling, barriers, idle } = diagnosis.shares;
    assert!((work + scheduling + barriers + idle - 1.0).abs() < 1e-9);
    assert!([work, scheduling, barriers, idle].iter().all(|share| *share >= 0.0), "{diagnosis:?}");
    diagnosis
}

#[test]
fn each_loss_is_named_on_the_simulated_clock() {
    let four = RunSpec { clock: Clock::Simulated, threads: Some(4), ..RunSpec::default() };
    let ramp = RunSpec { workload: Workload::Ramp, ..four.clone() };
    let teams = |size, league| RunSpec {
        algorithm: Algorithm::TeamReduce,
        team_size: Some(size),
        league,
        ..four.clone()
    };
    let prices = Some(crate::data::Prices { launch_ns: 1e6, ..Default::default() });
    for (spec, loss, setting) in [
        (ramp.clone(), Some(Loss::Imbalance), Some(Setting::Schedule)),
        (RunSpec { schedule: Schedule::Stealing, chunk: Some(64), ..ramp.clone() }, None, None),
        (RunSpec { chunk: Some(1), ..four.clone() }, Some(Loss::SchedulingOverhead), Some(Setting::Chunk)),
        (RunSpec { chunk: Some(40_000), ..four.clone() }, Some(Loss::Imbalance), Some(Setting::Chunk)),
        (RunSpec { prices, ..four.clone() }, Some(Loss::Launch), Some(Setting::Threads)),
        // Its blocks are fixed whatever the chunk, so the advice is another scan.
        (RunSpec { algorithm: Algorithm::TwoPassScan, ..ramp.clone() }, Some(Loss::Imbalance), None),
        (teams(4, Some(1000)), Some(Loss::BarrierWaits), Some(Setting::TeamSize)),
        (
            RunSpec { data: Source::random(1 << 20, 1), ..teams(3, Some(4)) },
            Some(Loss::IdleThreads),
            Some(Setting::TeamSize),
        ),
    ] {
        let found = diagnosis(spec);
        assert_eq!((found.loss, found.setting), (loss, setting), "{found:?}");
    }
    assert!((diagnosis(ramp).shares.idle - 3.0 / 7.0).abs() < 0.02);
}

#[test]
fn real_runs_have_whole_shares_and_oversubscription_is_said() {
    let threads = Some(crate::host::cores() as u64 + 1);
    for &algorithm in Algorithm::ALL.iter().filter(|algorithm| !algorithm.is_network()) {
        let found = diagnosis(RunSpec { algorithm, threads, repeat: Some(1), ..RunSpec::default() });
        assert!(found.to_string().contains("outnumber the cores"), "{found}");
    }
    assert!(
        Diagnosis::of(&Engine::new().execute(&RunSpec { trace: false, ..RunSpec::default() }).unwrap())
            .is_none()
    );
}

#[test]
fn a_diagnosis_of_an_unusually_slow_run_says_so() {
    let mut report = Engine::new().execute(&RunSpec { threads: Some(1), ..RunSpec::default() }).unwrap();
    for (times, is_doubted) in [([100, 100, 140], true), ([140, 100, 110], false)] {
        report.timing.nanoseconds = times.into();
        assert_eq!(Diagnosis::of(&report).unwrap().advice.contains("slower than most"), is_doubted);
    }
}

#[test]
fn a_loss_has_the_figure_of_its_share() {
    let pyramid = Preset::built_in().find(|(name, _)| *name == "small-pyramid").unwrap().1;
    let text = diagnosis(pyramid.run).to_string();
    assert!(text.contains("11% scheduling") && text.contains("scheduling overhead: 11%"), "{text}");
}

fn jobs(folder: &tempfile::TempDir, groups: &[(usize, f64)]) -> RunSpec {
    let lines = groups.iter().map(|(count, seconds)| format!("{seconds}\n").repeat(*count));
    let path = folder.path().join(format!("{}.csv", groups[0].0));
    std::fs::write(&path, lines.collect::<String>()).unwrap();
    RunSpec { costs: Some(path), clock: Clock::Simulated, ..RunSpec::default() }
}

#[test]
fn long_jobs_want_a_shared_queue_with_or_without_a_unit() {
    let folder = tempfile::tempdir().unwrap();
    let (uneven, one_giant) =
        (jobs(&folder, &[(56, 2.0), (8, 60.0)]), jobs(&folder, &[(1, 900.0), (63, 1.0)]));
    let with_units = [CostUnit::Seconds, CostUnit::Milliseconds].map(|unit| (Some(unit), Clock::Measured));
    for (cost_unit, clock) in [[(None, Clock::Measured), (None, Clock::Simulated)], with_units].concat() {
        let on =
            |threads, spec: &RunSpec| RunSpec { cost_unit, clock, threads: Some(threads), ..spec.clone() };
        for (threads, chunk) in [(2, None), (4, None), (4, Some(8)), (8, None), (16, None)] {
            let found = diagnosis(RunSpec { chunk, ..on(threads, &uneven) });
            assert_eq!(found.loss, Some(Loss::Imbalance), "{found}");
            assert!(found.advice.starts_with("Try the shared-queue schedule with chunk 1"), "{found}");
            assert_eq!(found.advice.contains("--cost-unit"), cost_unit.is_none(), "{found}");
        }
        // The last worker has all 480 s of the long jobs and 16 s more, of 592 s among four.
        let idle = diagnosis(on(4, &uneven)).shares.idle;
        assert!((idle - (1.0 - 592.0 / 4.0 / 496.0)).abs() < 0.01, "{idle}");
        assert_eq!(diagnosis(RunSpec { schedule: Schedule::SharedQueue, ..on(4, &uneven) }).loss, None);
        let hopeless = diagnosis(on(4, &one_giant));
        assert!(hopeless.advice.contains("Split the costliest") && hopeless.setting.is_none(), "{hopeless}");
    }
}

fn random_spec(random: &mut fastrand::Rng, costs: &[RunSpec]) -> RunSpec {
    let loops = Vec::from_iter(Algorithm::ALL.iter().copied().filter(|algorithm| !algorithm.is_network()));
    let mut count = |most: u32| 1 << random.u32(..=most);
    let (length, chunk, league, side) = (count(13) + count(3) - 1, count(12), count(8), count(5));
    let threads = random.u64(1..=9);
    let data = match random.usize(..2 * costs.len()) {
        index if index < costs.len() => costs[index].clone(),
        _ => RunSpec {
            data: Source::random(length, 1),
            workload: *random.choice(Workload::ALL).unwrap(),
            ..RunSpec::default()
        },
    };
    let launch_ns = *random.choice(&[0.0, 0.0, 3000.0]).unwrap();
    RunSpec {
        algorithm: random.choice(loops).unwrap(),
        op: if random.u8(..4) == 0 { Op::Affine } else { Op::Sum },
        join: *random.choice(Join::ALL).unwrap(),
        schedule: *random.choice(Schedule::ALL).unwrap(),
        threads: Some(threads),
        chunk: random.choice([None, Some(1), Some(chunk)]).unwrap(),
        team_size: Some(random.u64(1..=threads)),
        team_grain: random.u64(1..=2),
        league: random.bool().then_some(league),
        tile: if random.bool() { vec![side, side] } else { Vec::new() },
        per_thread: side + 1,
        cost_unit: random.bool().then_some(CostUnit::Microseconds),
        prices: Some(crate::data::Prices { launch_ns, ..Default::default() }),
        clock: Clock::Simulated,
        ..data
    }
}

/// The run that comes of doing what `advice` says to try, read as a user would read it.
fn followed(advice: &str, report: &Report) -> Option<RunSpec> {
    let (mut spec, plan) = (report.spec.clone()?, &report.plan);
    let trace = report.trace.as_ref()?;
    let chunk = plan.chunk.or(trace.passes.iter().map(|pass| pass.chunk).max())?;
    let (threads, team) = (plan.threads?, plan.team_size.unwrap_or(1));
    let words = advice.split_once("Try ")?.1;
    let says = |start: &str| words.starts_with(start);
    if let Some(schedule) = Schedule::ALL.iter().find(|name| says(&format!("the {name} schedule"))) {
        assert_ne!(*schedule, spec.schedule);
        spec.schedule = *schedule;
        spec.chunk = if words.contains("with chunk 1") { Some(1) } else { spec.chunk };
        spec.join = if words.contains("ordered join") { Join::Ordered } else { spec.join };
    } else if let Some(algorithm) = Algorithm::ALL.iter().find(|algorithm| says(algorithm.name())) {
        spec.algorithm = *algorithm;
        spec.chunk = Some(if words.contains("with chunk 1") { 1 } else { chunk });
    } else if says("smaller chunks") {
        spec.chunk = Some(chunk - 1);
    } else if says("larger chunks") || says("another chunk") {
        assert!(trace.passes.iter().any(|pass| pass.space.count > chunk.min(pass.chunk)));
        spec.chunk = Some(chunk + 1);
    } else if says("fewer threads") {
        spec.threads = Some(threads - 1);
    } else if says("smaller teams") {
        spec.team_size = Some(team - 1);
    } else if says("a team size that divides") {
        assert!(!threads.is_multiple_of(team));
        spec.team_size = Some(1);
    } else if says("a team grain of 1") {
        spec.team_grain = 1;
    } else if says("smaller tiles") {
        spec.tile = vec![1, 1];
    } else if says("a larger league") {
        assert!(plan.league < Some(plan.length));
        spec.league = Some(plan.league? + 1);
    } else if says("other block sizes") {
        spec.per_thread += 1;
    } else {
        panic!("nobody could follow this: {advice}");
    }
    Some(spec)
}

#[test]
fn any_advice_can_be_followed_and_any_loss_has_one_figure() {
    let (folder, mut engine) = (tempfile::tempdir().unwrap(), Engine::new());
    let tables =
        [&[(56, 2.0), (8, 60.0)][..], &[(1, 900.0), (63, 1.0)], &[(600, 1.0), (300, 9.0)], &[(3, 1.0)]];
    let (costs, mut random) = (tables.map(|groups| jobs(&folder, groups)), fastrand::Rng::with_seed(13));
    let mut kinds = std::collections::BTreeSet::new();
    for _ in 0..1500 {
        let spec = random_spec(&mut random, &costs);
        let Ok(report) = engine.execute(&spec) else { continue };
        let Some(found) = Diagnosis::of(&report) else { continue };
        let Shares { work, scheduling, barriers, idle } = found.shares;
        let shown = match found.loss {
            None => work,
            Some(Loss::SchedulingOverhead | Loss::Launch) => scheduling,
            Some(Loss::BarrierWaits) => barriers,
            Some(_) => idle,
        };
        assert!(found.finding.contains(&format!(": {} of", percent(shown))), "{found}");
        assert_eq!(found.finding.matches('%').count(), 1, "{found}");
        assert!(found.setting.is_none_or(|it| spec.uses(it) && it.row().sweep.is_some()), "{found:?}");
        if spec.costs.is_some() && spec.uses(crate::spec::Setting::Costs) && spec.cost_unit.is_none() {
            assert!(matches!(found.loss, None | Some(Loss::Imbalance | Loss::IdleThreads)), "{found}");
        }
        let Some(next) = followed(&found.advice, &report) else { continue };
        let changed = next.differing(report.spec.as_ref().unwrap());
        assert!(!changed.is_empty() && changed.iter().all(|it| next.uses(*it)), "{found}{spec:?}");
        engine.plan(&next).unwrap_or_else(|error| panic!("{error}\n{found}{spec:?}"));
        kinds.insert(Vec::from_iter(found.advice.split([' ', ',', '.', ':']).take(3)).join(" "));
    }
    assert!(kinds.len() >= 11, "{kinds:?}");
}
