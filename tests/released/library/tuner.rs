//! Sweeps of a user's own loop.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value as Json, json};
use upsweep::op::Sum;
use upsweep::space::{Indices, Teams, Tiles};
use upsweep::{Control, Launch, Result, RunSpec, Schedule, Sweep, Trial, Tuner};

use super::signatures;

fn _signatures<'a>(_: &'a ()) {
    type Body = fn(Trial<'_>) -> Result<*const u8>;
    signatures! {
        Tuner::new => fn(String) -> Tuner<'a>;
        Tuner::schedules => fn(Tuner<'a>, Vec<Schedule>) -> Tuner<'a>;
        Tuner::chunks => fn(Tuner<'a>, Range<usize>) -> Tuner<'a>;
        Tuner::threads => fn(Tuner<'a>, Range<usize>) -> Tuner<'a>;
        Tuner::team_sizes => fn(Tuner<'a>, Range<usize>) -> Tuner<'a>;
        Tuner::rounds => fn(Tuner<'a>, u32) -> Tuner<'a>;
        Tuner::budget => fn(Tuner<'a>, Duration) -> Tuner<'a>;
        Tuner::control => fn(Tuner<'a>, &'a Control) -> Tuner<'a>;
        Tuner::run::<*const u8> => fn(Tuner<'a>, Body) -> Result<Sweep>;
        Tuner::run_comparing::<*const u8> => fn(Tuner<'a>, Body, fn(&*const u8, &*const u8) -> bool) -> Result<Sweep>;
        Trial::range => fn(Trial<'a>, Range<usize>) -> Launch<'a, Indices>;
        Trial::tiles::<3> => fn(Trial<'a>, [Range<i64>; 3]) -> Launch<'a, Tiles<3>>;
        Trial::teams => fn(Trial<'a>, usize) -> Launch<'a, Teams>;
        Sweep::recommended => fn(&Sweep) -> Option<RunSpec>;
        Sweep::summary => fn(&Sweep) -> String;
        Sweep::to_json => fn(&Sweep) -> String;
        Sweep::open => fn(PathBuf) -> Result<Sweep>;
        Sweep::save => fn(&Sweep, PathBuf) -> Result<()>;
        Sweep::save_csv => fn(&Sweep, PathBuf) -> Result<()>;
    }
}

fn tuner<'a>() -> Tuner<'a> {
    Tuner::new("Own loop").rounds(1).budget(Duration::from_millis(50))
}

/// Each cell's value of `setting`, and its status.
fn cells(sweep: &Sweep, setting: &str) -> Json {
    let json: Json = serde_json::from_str(&sweep.to_json()).unwrap();
    json["cells"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cell| json!([cell["options"][setting], cell["status"]]))
        .collect()
}

#[test]
fn a_range_is_swept_and_saved() {
    let mut calls = 0;
    let sweep = tuner().schedules([Schedule::Cyclic]).chunks([4, 16]).run(|trial| {
        calls += 1;
        trial.range(0..64).reduce(&Sum::<u32>::new(), |index, sum| *sum += index as u32)
    });
    let sweep = sweep.unwrap();
    assert!(calls > 2);
    assert_eq!(cells(&sweep, "chunk"), json!([[4, "exact"], [16, "exact"]]));
    let best = sweep.recommended().unwrap();
    assert!(best.schedule == Schedule::Cyclic && matches!(best.chunk, Some(4 | 16)), "{best:?}");
    assert!(
        sweep.to_string().contains(&sweep.summary()) && sweep.to_string().contains("Own loop"),
        "{sweep}"
    );

    let folder = tempfile::tempdir().unwrap();
    sweep.save(folder.path().join("a.sweep")).unwrap();
    assert_eq!(Sweep::open(folder.path().join("a.sweep")).unwrap().to_json(), sweep.to_json());
    sweep.save_csv(folder.path().join("a.csv")).unwrap();
    let table = std::fs::read_to_string(folder.path().join("a.csv")).unwrap();
    assert!(table.starts_with("schedule,chunk,median_us,") && table.lines().count() == 3, "{table}");
}

#[test]
fn results_are_compared_with_one_threads() {
    let halves = |trial: Trial| trial.tiles([0..4, 0..4]).reduce(&Sum::new(), |_, sum: &mut f32| *sum += 0.5);
    let sweep = tuner().threads([1, 2]).run_comparing(halves, |a, b| (a - b).abs() < 0.1).unwrap();
    assert_eq!(cells(&sweep, "threads"), json!([[1, "rounding"], [2, "rounding"]]));

    let members = |trial: Trial| trial.teams(2).reduce(&Sum::<u32>::new(), |_, sum| *sum += 1);
    let sweep = tuner().team_sizes([1, 2]).run(members).unwrap();
    assert_eq!(cells(&sweep, "team_size"), json!([[1, "exact"], [2, "wrong"]]));

    let sweep = tuner().chunks([8]).run(|trial| trial.range(0..64).for_each(|_| ())).unwrap();
    assert_eq!(cells(&sweep, "chunk"), json!([[8, "unchecked"]]));
}

#[test]
fn a_cancelled_sweep_keeps_its_cells() {
    let (control, mut calls) = (Control::new(), 0);
    let sweep = tuner().chunks(1..=32).control(&control).run(|trial| {
        calls += 1;
        if calls == 8 {
            control.cancel();
        }
        trial.range(0..64).for_each(|_| ())
    });
    let json: Json = serde_json::from_str(&sweep.unwrap().to_json()).unwrap();
    assert_eq!((&json["stage"], json["cells"].as_array().unwrap().len()), (&json!("cancelled"), 32));
    assert_eq!(Sweep::default().recommended(), None);
}
