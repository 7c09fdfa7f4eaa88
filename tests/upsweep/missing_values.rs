//! `skip_missing`, and files of costs beside it.

use upsweep::{Algorithm, Clock, CostUnit, ElementType, Engine, Op, RunSpec, Source};

use crate::data_files::npy;
use crate::support::{assert_says, file, json, outputs, reductions, run, scans, spec, try_run};

fn skipping(values: &str) -> RunSpec {
    spec!(algorithm: Algorithm::TwoPassScan, data: Source::Values(values.into()), skip_missing: true)
}

fn scanned(spec: &RunSpec) -> String {
    outputs(&run(spec)).join(", ")
}

fn refusal(spec: &RunSpec) -> String {
    try_run(spec).unwrap_err().to_string()
}

#[test]
fn a_scan_repeats_its_running_value_in_every_engine() {
    let data = Source::Values("NA 3 n/a NULL 1 7 NaN".into());
    for base in scans().into_iter().chain([spec!(algorithm: Algorithm::Blelloch)]) {
        let base = spec!(data: data.clone(), skip_missing: true, element: Some(ElementType::U32); base);
        assert_eq!(scanned(&base), "0, 3, 3, 3, 4, 11, 11");
        assert_eq!(scanned(&spec!(exclusive: true; base)), "0, 0, 3, 3, 3, 4, 11");
        assert_eq!(
            scanned(&spec!(op: Op::MaxLoc; base)),
            "none, 3 at 1, 3 at 1, 3 at 1, 3 at 1, 7 at 5, 7 at 5"
        );
    }
    let means = spec!(op: Op::Mean, exclusive: true; skipping("NA 2 4 NA"));
    assert_eq!(scanned(&means), "0 / 0, 0 / 0, 2 / 1, 6 / 2");
    assert_eq!(scanned(&spec!(op: Op::Min; skipping("NA 2.5 NA"))), "inf, 2.5, 2.5");
    assert_eq!(scanned(&spec!(op: Op::MinLoc, exclusive: true; skipping("NA 5 NA"))), "none, none, 5 at 1");
}

#[test]
fn a_reduction_counts_only_what_is_there_and_locates_by_row() {
    for base in reductions() {
        let base = spec!(data: skipping("NA 4 NA NA 8 0 NA").data, skip_missing: true; base);
        let result =
            |op| run(&spec!(op: op, bins: 2, element: Some(ElementType::F32); base)).result().to_string();
        assert_eq!(
            [Op::Mean, Op::MaxLoc, Op::MinLoc, Op::MinMax, Op::CountNonzero, Op::Histogram].map(result),
            ["4", "8 at 4", "0 at 5", "0 to 8", "2", "[1, 2]"]
        );
    }
    let report = run(&spec!(op: Op::MaxLoc; skipping("NaN 9007199254740993 NA")));
    assert_eq!(json(&report)["verdict"]["reference"], json(&report)["result"]);
    assert_eq!(report.result().to_string(), "9007199254740993 at 1");
    assert_says(report.plan().notes().join(" "), "Left out 2 missing values");
    let own = Engine::new().execute_on(&skipping(""), &[1.5, f64::NAN, 2.0]).unwrap();
    assert_eq!(outputs(&own), ["1.5", "1.5", "3.5"]);
    assert_says(refusal(&skipping("NA NaN")), "every item is missing");
    assert_says(refusal(&skipping("1 oops")), "\"oops\" is not a number");
    assert_says(refusal(&spec!(skip_missing: false; skipping("1 NA"))), "--skip-missing");
}

#[test]
fn a_tuple_keeps_the_channels_that_it_has() {
    let pairs = spec!(tuple: 2; skipping("2 NA NA NA 3 5"));
    assert_eq!(scanned(&spec!(op: Op::Product; pairs)), "[2; 1], [2; 1], [6; 5]");
    assert_says(refusal(&spec!(op: Op::Mean; pairs)), "index 0 lacks only some");
    assert_eq!(scanned(&spec!(op: Op::Affine; skipping("2 1 9 NA 3 4"))), "(2, 1), (2, 1), (6, 7)");
}

#[test]
fn outputs_line_up_with_the_rows_of_a_file() {
    let floats = [f32::NAN, 1.0, f32::NAN, 2.0].map(f32::to_le_bytes).concat();
    let by_column = [f32::NAN, f32::NAN, 1.0, 2.0].map(f32::to_le_bytes).concat();
    for (name, contents) in [
        ("a.csv", &b"day,x\nmon,NA\ntue,1\nwed,\nthu,2\nTotal,3\n"[..]),
        ("a.csv", b"x,sky\n,\n1,grey\n\n,\n2,blue\n,\n"),
        ("a.csv", b"x\nnull\n1\n\n2\n\n"),
        ("a.csv", b"x\n\"\"\n1\n\"\"\n2\n"),
        ("a.csv", b"#N/A\n1\nnan\n2\n"),
        ("a.csv", b"\"x\"\n\"1\" NA\n\"2\" 1\n\"3\" NA\n\"4\" 2\n"),
        ("a.npy", &npy("<f4", "False", "4,", &floats)),
        ("a.npy", &npy("<f4", "True", "2, 2", &by_column)),
    ] {
        let (_folder, path) = file(name, contents);
        let spec = spec!(data: Source::file(path, None), element: Some(ElementType::I32); skipping(""));
        assert_eq!(scanned(&spec), "0, 1, 1, 3", "{}", contents.escape_ascii());
    }
}

#[test]
fn costs_follow_their_items_and_take_a_column_and_a_unit() {
    let (_folder, path) = file("a.csv", "index,x,took,slow\n2,5,1,1\n0,NA,NA,60\n1,7,2,NA\n");
    let base = spec!(threads: Some(1), clock: Clock::Simulated, costs: Some(path.clone()), skip_missing: true,
        cost_column: Some("took".into()), cost_unit: Some(CostUnit::Seconds));
    let seconds = |spec: &RunSpec| run(spec).median_time().as_secs_f64().round();
    assert_eq!((seconds(&base), run(&base).plan().length()), (3.0, 2));
    assert_eq!(seconds(&spec!(cost_column: Some("4".into()); base)), 61.0);
    // The index orders the costs of other data, but a row's own value stays with its cost.
    assert_eq!(seconds(&spec!(data: Source::Values("NA 1 NA".into()); base)), 2.0);
    let own = spec!(data: Source::file(path, Some("x")); base);
    assert_eq!(seconds(&own), 3.0);
    assert_says(refusal(&spec!(cost_column: Some("slow".into()); own)), "index 2 has a value but no cost");
    assert_says(
        refusal(&spec!(skip_missing: false; base)),
        "line 3: \"NA\" is not a number; use --skip-missing",
    );
    assert_says(refusal(&spec!(cost_column: None; base)), "--cost-column");
}
