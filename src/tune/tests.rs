//! Sweeps of made-up times, and the parts that need no clock.

use std::time::Duration;

use super::rounds::{Session, Subject, Verified};
use super::*;
use crate::named::Named;
use crate::run::Disturbance;
use crate::{Algorithm, Control, Engine, Plan, Result, RunSpec, Source};

/// Runs a real spec to verify it, but takes its times from a script.
struct Scripted<F> {
    time: F,
    visits: Vec<Option<u64>>,
    wrong_chunk: Option<u64>,
    /// The visits in which other work takes the cores, and makes chunk 1 ten times as slow.
    busy: std::ops::Range<usize>,
}

impl<F: FnMut(&RunSpec, usize) -> f64> Subject for Scripted<F> {
    fn plan(&mut self, spec: &RunSpec) -> Result<Plan> {
        Engine::new().plan(spec)
    }

    fn verify(&mut self, spec: &RunSpec) -> Result<Verified> {
        let mut verified = Verified::by_verdict(Engine::new().execute(spec)?);
        if self.wrong_chunk.is_some() && spec.chunk == self.wrong_chunk {
            verified.status = CellStatus::Wrong;
        }
        Ok(verified)
    }

    fn time(&mut self, spec: &RunSpec) -> Result<f64> {
        let earlier = self.visits.iter().filter(|chunk| **chunk == spec.chunk).count();
        self.visits.push(spec.chunk);
        Ok((self.time)(spec, earlier))
    }

    fn sample(&mut self, spec: &RunSpec, _: Option<u64>) -> Result<(f64, Disturbance)> {
        let suffers = self.busy.contains(&self.visits.len()) && spec.chunk == Some(1);
        let time = self.time(spec)?;
        Ok(if suffers { (10.0 * time, Disturbance::Lasting) } else { (time, Disturbance::None) })
    }
}

fn scripted<F: FnMut(&RunSpec, usize) -> f64>(time: F) -> Scripted<F> {
    Scripted { time, visits: Vec::new(), wrong_chunk: None, busy: 0..0 }
}

/// Its automatic chunk is 32.
fn small() -> RunSpec {
    RunSpec { data: Source::random(1000, 1), threads: Some(1), ..RunSpec::default() }
}

fn swept(axis: (Setting, &str), subject: &mut dyn Subject, budget: Duration, control: &Control) -> Sweep {
    let mut sweep = Sweep::new("", small(), vec![Axis::parse(axis.0, axis.1).unwrap()]).unwrap();
    Session::run(&mut sweep, subject, (Effort { budget, ..Effort::default() }, control), &mut |_| {})
        .unwrap();
    sweep
}

fn chunks(list: &str, subject: &mut dyn Subject) -> Sweep {
    swept((Setting::Chunk, list), subject, Duration::MAX, &Control::new())
}

#[test]
fn intervals_match_the_sign_tests_tables_and_cover_the_median() {
    for (count, low, high) in [(1, 1, 1), (5, 1, 5), (6, 1, 6), (9, 2, 8), (15, 4, 12), (100, 40, 61)] {
        let estimate = Estimate::of(&(1..=count).rev().map(f64::from).collect::<Vec<_>>()).unwrap();
        assert_eq!((estimate.low, estimate.high), (low.into(), high.into()), "{count}");
        assert_eq!(estimate.confidence >= 0.95, count >= 6);
    }
    assert!(Estimate::of(&[]).is_none() && Estimate::of(&[1.0; 5000]).unwrap().confidence < 0.96);
    let mut random = fastrand::Rng::with_seed(1);
    let covers = |_: &u32| {
        let skewed = Estimate::of(&[(); 15].map(|()| 1.0 / random.f64())).unwrap();
        (skewed.low..=skewed.high).contains(&2.0)
    };
    assert!((950..980).contains(&(0..1000).filter(covers).count()));
}

#[test]
fn lists_are_read_as_typed_and_print_back() {
    for (setting, typed, printed) in [
        (Setting::Chunk, "1,16, AUTO,16,", "1, 16, auto"),
        (Setting::Chunk, "64,128", "64, 128"),
        (Setting::Length, "2^10,2^20", "1024, 2^20"),
        (Setting::Length, "1,000,000", "1000000"),
        (Setting::Length, "100, 200", "100, 200"),
        (Setting::Tile, "8x8,auto", "8x8, auto"),
        (Setting::Schedule, "Static,shared-queue", "static, shared-queue"),
    ] {
        let axis = Axis::parse(setting, typed).unwrap();
        assert!(axis.to_string() == printed && axis.is_sound(), "{axis}");
    }
    for (setting, typed, words) in [
        (Setting::Chunk, " , ", "empty"),
        (Setting::Chunk, "1,000,16", "commas separate"),
        (Setting::Chunk, "-1", "not a count"),
        (Setting::Length, "65,536", "one length or several"),
        (Setting::Schedule, "steeling", "did you mean"),
    ] {
        assert!(Axis::parse(setting, typed).unwrap_err().to_string().contains(words), "{typed}");
    }
}

#[test]
fn suggested_values_are_kept_by_their_setting_and_the_defaults_all_run() {
    let (mut engine, base) = (Engine::new(), RunSpec { threads: Some(4), ..RunSpec::default() });
    for &algorithm in Algorithm::ALL.iter().filter(|algorithm| !algorithm.is_network()) {
        let mut spec = RunSpec { algorithm, ..base.clone() };
        let plan = engine.plan(&spec).unwrap();
        let sweep = Sweep::new("", spec.clone(), Axis::defaults(&spec, &plan)).unwrap();
        assert!(sweep.cells.len() > 4, "{algorithm}");
        sweep.cells.iter().for_each(|cell| drop(engine.plan(&sweep.spec_of(cell)).unwrap()));
        for axis in Setting::swept().map(|setting| setting.suggested(&spec, &plan)).collect::<Vec<_>>() {
            assert!(axis.is_sound(), "{axis}");
            for value in &axis.values {
                axis.setting.set(&mut spec, value);
                assert!(axis.setting.get(&spec) == *value && spec.tile.iter().product::<u64>() <= 1024);
            }
        }
    }
}

#[test]
fn ties_widen_the_summary_and_the_automatic_choice_is_measured_apart() {
    let mut subject = scripted(|spec, visit| match spec.chunk {
        Some(8) => 1000.0,
        Some(16) => [980.0, 980.0, 1040.0, 1100.0, 1100.0][visit % 5],
        None => 1250.0,
        _ => 1500.0,
    });
    let sweep = chunks("4,8,16,64,0", &mut subject);
    assert_eq!(sweep.summary(), "Chunk 8 to 16 beats the automatic choice by 1.25×.");
    assert_eq!(sweep.cells.iter().map(|cell| cell.samples.len()).collect::<Vec<_>>(), [15, 45, 45, 15, 0]);
    assert!(sweep.cells[4].reason.as_ref().unwrap().contains("cannot be empty"));
    let rounds: Vec<_> = subject.visits[..60].chunks(4).collect();
    assert!(rounds.iter().all(|round| [4, 8, 16, 64].iter().all(|chunk| round.contains(&Some(*chunk)))));
    assert!(rounds.iter().any(|round| *round != rounds[0]));

    let sweep = chunks("32,4", &mut subject);
    assert!(sweep.cells[0].automatic && !sweep.cells[1].automatic && sweep.reference.is_none());
}

#[test]
fn a_lucky_or_wrong_cell_is_not_recommended() {
    let mut subject = scripted(|spec, visit| match spec.chunk {
        Some(1) if visit < 15 => 500.0,
        Some(2) => 1000.0,
        Some(3) => 10.0,
        _ => 2000.0,
    });
    subject.wrong_chunk = Some(3);
    let sweep = chunks("1,2,3", &mut subject);
    assert!(sweep.best == Some(1) && sweep.cells[1].confirmed && !sweep.cells[2].tied);
}

#[test]
fn a_spent_budget_leaves_only_the_rounds_that_a_ranking_needs() {
    let mut subject = scripted(|spec, _| spec.chunk.map_or(1e9, |chunk| 1000.0 * chunk as f64));
    let sweep = swept((Setting::Chunk, "2,3,50"), &mut subject, Duration::ZERO, &Control::new());
    assert_eq!(sweep.cells.iter().map(|cell| cell.samples.len()).collect::<Vec<_>>(), [6, 3, 1]);
    assert!(sweep.notes().concat().contains("under 6 rounds"));
}

#[test]
fn spoiled_samples_are_timed_again_and_a_neighbour_that_stays_is_reported() {
    let with_neighbour = |busy, budget| {
        let mut subject =
            Scripted { busy, ..scripted(|spec: &RunSpec, _| 1000.0 * spec.chunk.unwrap_or(3) as f64) };
        swept((Setting::Chunk, "1,2"), &mut subject, budget, &Control::new())
    };
    // It leaves only after two thirds of the first rounds.
    let sweep = with_neighbour(0..20, Duration::MAX);
    assert_eq!((sweep.best, sweep.was_disturbed()), (Some(0), false));
    assert_eq!(sweep.cells[0].samples, [1000.0; 45]);

    for sweep in [with_neighbour(0..usize::MAX, Duration::MAX), with_neighbour(0..20, Duration::ZERO)] {
        let opened: Sweep = serde_json::from_str(&serde_json::to_string(&sweep).unwrap()).unwrap();
        assert!(opened.json()["disturbed"] == true && opened.to_string().contains("--pin"), "{opened}");
    }
}

#[test]
fn a_sweep_foresees_that_its_budget_will_not_do() {
    let round = 42.0 * 0.1;
    let effort = Effort { budget: Duration::from_secs(1), ..Effort::default() };
    assert!(effort.is_exceeded_by(effort.after(0.0).left_of_survey(round, 0, 0.0)));
    let allowance = Effort::default().after(4.0);
    let timing = allowance.left_of_survey(0.5, 0, 0.0) + allowance.left_of_finals(0.5, 0, 0.0);
    assert!((timing - 6.0).abs() < 1e-9 && !Effort::default().is_exceeded_by(4.0 + timing));
}

#[test]
fn cancelling_keeps_the_cells() {
    let control = Control::new();
    let mut subject = scripted(|_, visit| {
        (visit == 2).then(|| control.cancel());
        1000.0
    });
    let sweep = swept((Setting::Chunk, "1,2,3"), &mut subject, Duration::MAX, &control);
    assert!(sweep.progress.stage == Stage::Cancelled && sweep.cells.iter().all(|cell| cell.time.is_some()));
    assert!(
        sweep.summary().starts_with("So far") && sweep.notes().concat().contains("not been measured again")
    );
}

#[test]
fn lengths_are_compared_item_for_item() {
    let mut subject = scripted(|spec, _| 500.0 + Setting::Length.get(spec).count().unwrap() as f64);
    let sweep = swept((Setting::Length, "10,1000,100"), &mut subject, Duration::MAX, &Control::new());
    assert_eq!(sweep.summary(), "Length 1000 is the fastest for each item.");
}

#[test]
fn a_sweep_that_contradicts_itself_is_refused() {
    let sweep = chunks("1,2,0", &mut scripted(|_, _| 1000.0));
    assert!(sweep.clone().restored().is_some());
    let corruptions: [fn(&mut Sweep); 8] = [
        |sweep| sweep.best = Some(3),
        |sweep| sweep.best = Some(2),
        |sweep| sweep.cells[0].coordinates = vec![7],
        |sweep| sweep.cells[0].options.clear(),
        |sweep| sweep.cells.truncate(2),
        |sweep| sweep.axes[0].setting = Setting::Schedule,
        |sweep| sweep.reference.iter_mut().for_each(|cell| cell.options.clear()),
        |sweep| sweep.cells[0].time.iter_mut().for_each(|time| time.median = f64::NAN),
    ];
    for (number, corrupt) in corruptions.into_iter().enumerate() {
        let mut copy = sweep.clone();
        corrupt(&mut copy);
        assert!(copy.restored().is_none(), "{number}");
    }
}

#[test]
fn no_csv_cell_is_a_formula() {
    let mut sweep = chunks("0,1", &mut scripted(|_, _| 1000.0));
    sweep.cells[0].reason = Some(" =1+1;@A1\t-2".to_owned());
    let folder = tempfile::tempdir().unwrap();
    sweep.save_csv(folder.path().join("a.csv")).unwrap();
    assert!(std::fs::read_to_string(folder.path().join("a.csv")).unwrap().contains(",\"' =1+1,@A1 -2\"\n"));
}

#[test]
fn a_cell_that_loses_the_answer_is_marked_and_passed_over() {
    let cell = |median, reason: Option<&str>| Cell {
        status: CellStatus::Rounding,
        reason: reason.map(str::to_owned),
        time: Some(Estimate { median, low: median, high: median, confidence: 1.0 }),
        ..Cell::default()
    };
    let cells = vec![cell(1.0, Some("rounding lost the answer")), cell(2.0, None)];
    let mut sweep = Sweep { cells, ..Sweep::default() };
    sweep.rank();
    assert_eq!(sweep.best, Some(1));

    let spec =
        RunSpec { data: Source::Values("1e30,1,-1e30".into()), threads: Some(1), ..RunSpec::default() };
    let verified = Verified::by_verdict(Engine::new().execute(&spec).unwrap());
    assert_eq!(verified.reason.as_deref(), Some("rounding lost the answer"));
}
