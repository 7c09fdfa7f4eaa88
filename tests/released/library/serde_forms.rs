//! JSON that the release made from public types with serde is still read.
//!
//! The enums are in `choices.rs`, and presets and specs in `files/presets.rs`.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use upsweep::op::{Affine, Average, Located, Mean, MinLoc, MinMax, Number, Value};
use upsweep::{Generator, Plan, Prices, Reducer, Report, RunSpec, Source, Sweep, Verdict};

use crate::frozen::{self, Hold, assert_holds, assert_kept};

#[track_caller]
fn check<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(value: T, frozen: Json) {
    assert_kept(std::any::type_name::<T>(), &frozen, &json!(value));
    assert_eq!(serde_json::from_value::<T>(frozen).unwrap(), value);
}

fn read<T: DeserializeOwned>(json: &Json) -> T {
    serde_json::from_str(&json.to_string()).unwrap()
}

#[test]
fn numbers_and_values() {
    let numbers =
        [1u32.into(), (-1i32).into(), u64::MAX.into(), (-1i64).into(), 0.5f32.into(), Number::F64(0.5)];
    let frozen = json!([{"U32": 1}, {"I32": -1}, {"U64": u64::MAX}, {"I64": -1}, {"F32": 0.5}, {"F64": 0.5}]);
    check(Value::list(numbers), json!({"form": "List", "numbers": frozen}));
    check(numbers, frozen);
    check(Value::default(), json!({"form": "Plain", "numbers": []}));
    check(Value::from(3u32), json!({"form": "Plain", "numbers": [{"U32": 3}]}));
    let pair = |form: &str, second: &str| json!({"form": form, "numbers": [{"U32": 1}, {second: 2}]});
    check(MinLoc::new().describe(&Located { value: 1u32, index: 2 }), pair("Located", "U64"));
    check(Mean::new().describe(&Average { value: 1u32, count: 2 }), pair("Average", "U64"));
    check(MinMax::new().describe(&[1u32, 2]), pair("Extremes", "U32"));
    check(Affine::new().describe(&[1u32, 2]), pair("Affine", "U32"));
    let letters: Value = read(&json!({"form": "Text", "numbers": [{"U32": 2}, {"U32": 0x6261}]}));
    assert_eq!(letters.to_string(), "ab");
}

#[test]
fn sources_prices_and_specs() {
    check(Source::Values("3 1".to_owned()), json!({"Values": "3 1"}));
    check(Source::file("a.csv", Some("rain")), json!({"File": {"path": "a.csv", "column": "rain"}}));
    check(Source::file("a.npy", None), json!({"File": {"path": "a.npy"}}));
    check(Source::matrix("a.mtx"), json!({"Matrix": {"path": "a.mtx"}}));
    check(Source::generate(Generator::Iota, 5), json!({"Generate": {"kind": "Iota", "length": 5}}));
    check(Source::random(5, 9), json!({"Generate": {"kind": "Random", "length": 5, "seed": 9}}));
    check(Source::default(), json!({"Generate": {}}));
    let prices =
        json!({"item_ns": 1.0, "round_ns": 2.0, "claim_ns": 40.0, "barrier_ns": 200.0, "launch_ns": 0.0});
    check(Prices::default(), prices);
    check(Prices::default(), json!({}));
    check(RunSpec::default(), json!({}));
}

#[test]
fn plans() {
    let plans = frozen::samples("plan", ".ron", 52).into_iter().filter(|sample| sample.reported["exit"] == 0);
    for sample in plans {
        let (frozen, plan) = (&sample.reported["json"], read::<Plan>(&sample.reported["json"]));
        assert_eq!(frozen["length"], plan.length());
        assert_kept(&sample.name(), frozen, &json!(plan));
    }
}

#[test]
fn reports_verdicts_and_sweeps() {
    let shown = |text: String| serde_json::from_str::<Json>(&text).unwrap();
    for (file, frozen) in frozen::read("serde.json") {
        let path = frozen::folder().join(&file);
        if file.ends_with(".sweep") {
            let (opened, sweep) = (Sweep::open(path).unwrap(), read::<Sweep>(&frozen));
            for sweep in [&sweep, &read(&json!(sweep))] {
                assert_eq!(
                    (sweep.to_json(), sweep.recommended()),
                    (opened.to_json(), opened.recommended()),
                    "{file}"
                );
            }
            continue;
        }
        let (opened, report) = (Report::open(path).unwrap(), read::<Report>(&frozen));
        // The release built these two only when it opened a file.
        let indexed = |path: &str| ["trace.bytes", "trace.states"].contains(&path).then_some(Hold::Name);
        for report in [&report, &read(&json!(report))] {
            assert_holds(&file, &shown(opened.to_json()), &shown(report.to_json()), &indexed);
        }
        let verdict = json!(read::<Verdict>(&frozen["verdict"]));
        for field in ["status", "first_wrong_index", "explanation", "cause", "reference", "error", "bound"] {
            assert_kept(&format!("{field} of {file}"), &frozen["verdict"][field], &verdict[field]);
        }
    }
}
