//! The program: its JSON, its files and its exit codes.

use std::process::{Command, Output};

use serde_json::{Value as Json, json};

use crate::library::solver;
use crate::support::{assert_says, file, has_gpu};

pub fn upsweep() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_upsweep"));
    for display in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        command.env_remove(display);
    }
    command
}

pub fn call(folder: &std::path::Path, arguments: &str) -> Output {
    upsweep().current_dir(folder).args(arguments.split_whitespace()).output().unwrap()
}

pub fn json_in(folder: &std::path::Path, arguments: &str) -> Json {
    let output = call(folder, &format!("{arguments} --json"));
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn json_of(arguments: &str) -> Json {
    json_in(&std::env::temp_dir(), arguments)
}

#[test]
fn a_column_goes_through_the_four_main_runs() {
    let folder = tempfile::tempdir().unwrap();
    let rows: String = (0..1500).map(|day| format!("{day},{}.{}\n", day % 7, day % 10)).collect();
    std::fs::write(folder.path().join("weather.csv"), format!("day,rain\n{rows}")).unwrap();
    for options in [
        "--schedule stealing",
        "--algorithm two-pass-scan",
        "--backend gpu",
        "--backend gpu --algorithm hierarchical-scan",
    ] {
        if !options.contains("gpu") || has_gpu() {
            let report = json_in(
                folder.path(),
                &format!("run --input weather.csv --column rain --type f32 {options}"),
            );
            assert!((report["result"].as_f64().unwrap() - 5170.0).abs() < 0.01, "{report}");
            assert!(["exact", "rounding"].contains(&report["verdict"]["status"].as_str().unwrap()));
            assert!(
                report["trace"]["chunks"].as_u64() > Some(0)
                    && report["time"]["median_us"].as_f64() > Some(0.0)
            );
        }
    }
}

#[test]
fn results_have_their_documented_shapes() {
    assert_eq!(json_of("run --values -3,1,7 --op minloc")["result"], json!({"value": -3, "index": 0}));
    assert_eq!(json_of("run --values 1,2,3,4 --op mean")["result"], 2.5);
    assert_eq!(json_of("run --values 18446744073709551615")["result"], u64::MAX);
    assert_eq!(
        json_of("run --values 35.6,-inf --type f32 --op minmax")["result"],
        json!({"min": "-inf", "max": 35.6})
    );
    assert_eq!(json_of("run --generate iota -n 2^4 --no-trace")["trace"], Json::Null);
    let presets = json_of("presets");
    assert_eq!(
        (&presets[0]["name"], &presets[0]["expects"], &presets[0]["lesson"]),
        (&json!("stealing-on-a-ramp"), &json!("correct"), &json!(false))
    );
}

#[test]
fn the_simulated_clock_shows_what_stealing_gains() {
    let balance = |schedule| {
        let report = json_of(&format!(
            "run --workload ramp --threads 4 --clock simulated --chunk 64 --schedule {schedule}"
        ));
        assert_eq!(report["time"]["timer"], "simulated");
        report["trace"]["balance"].as_f64().unwrap()
    };
    assert!((balance("static") - 4.0 / 7.0).abs() < 0.02);
    assert!(balance("stealing") > 0.95);
}

#[test]
fn presets_recordings_and_arrays_are_saved_and_used_again() {
    let folder = tempfile::tempdir().unwrap();
    let first = json_in(
        folder.path(),
        "run --values 3,1,7 --exclusive --save-preset a.ron --record a.upsweep --output a.csv",
    );
    assert_eq!(std::fs::read_to_string(folder.path().join("a.csv")).unwrap(), "value\n0\n3\n4\n");
    assert_eq!(json_in(folder.path(), "run a.upsweep"), first);
    assert_eq!(json_in(folder.path(), "plan a.ron"), first["plan"]);
    assert_eq!(json_in(folder.path(), "run a.ron --op max")["result"], 7);
    assert_eq!(json_in(folder.path(), "run a.upsweep --op min")["result"], 1);
}

#[test]
fn a_recording_reruns_on_its_own_input_from_any_folder() {
    let (home, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(home.path().join("a.csv"), "1\n2\n").unwrap();
    std::fs::write(elsewhere.path().join("a.csv"), "100\n").unwrap();
    json_in(home.path(), "run --input a.csv --record a.upsweep");
    std::fs::rename(home.path().join("a.upsweep"), elsewhere.path().join("a.upsweep")).unwrap();
    assert_eq!(json_in(elsewhere.path(), "run a.upsweep --op max")["result"], 2);
}

#[test]
fn a_perfetto_trace_has_a_flow_for_each_steal_and_only_nested_slices() {
    let folder = tempfile::tempdir().unwrap();
    for preset in ["stealing-on-a-ramp", "teams --schedule stealing --scratch 0"] {
        let report = json_in(folder.path(), &format!("run {preset} --perfetto a.json"));
        let file: Json =
            serde_json::from_slice(&std::fs::read(folder.path().join("a.json")).unwrap()).unwrap();
        let of_kind = |kind: &str| -> Vec<&Json> {
            file["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == kind).collect()
        };
        assert_eq!(report["trace"]["steals"], of_kind("s").len());
        for (start, end) in of_kind("s").into_iter().zip(of_kind("f")) {
            assert!(
                start["id"] == end["id"]
                    && end["bp"] == "e"
                    && start["ts"] == end["ts"]
                    && start["tid"] != end["tid"]
            );
        }
        assert_eq!(report["plan"]["threads"], of_kind("M").len() - 2);

        // Perfetto would draw thread 0 on the track of a thread that has the process's number.
        assert!(of_kind("X").iter().all(|slice| slice["tid"] != slice["pid"]));

        let nanoseconds = |figure: &Json| (figure.as_f64().unwrap() * 1e3).round() as u64;
        let place = |slice: &Json| {
            (
                slice["tid"].as_u64(),
                nanoseconds(&slice["ts"]),
                nanoseconds(&slice["ts"]) + nanoseconds(&slice["dur"]),
            )
        };
        let slices: Vec<_> = of_kind("X").into_iter().map(place).collect();
        assert!(
            !slices.iter().any(|a| slices.iter().any(|b| a.0 == b.0 && a.1 < b.1 && b.1 < a.2 && a.2 < b.2))
        );
        let has = |name: &str| of_kind("X").iter().any(|slice| slice["name"] == name);
        assert_eq!(["Barrier wait", "Scratch", "Single"].map(has), [preset.starts_with("teams"); 3]);
    }
}

#[test]
fn refusals_name_their_cause_and_have_their_exit_code() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, code, words) in [
        ("run --values 1,x", 2, "value 2: \"x\" is not a number"),
        ("run --chunk 0", 2, "chunk size is 0"),
        ("run --op xor --type f32", 2, "integer type"),
        ("run --op affine --values 1,2,3", 2, "do not divide by 2"),
        ("run --backend gpu --algorithm two-pass-scan", 2, "only on the CPU"),
        ("run --threads 2 --team-size 3", 2, "from 1 to 2"),
        ("run --extents 3x4 -n 11", 2, "hold 12 items"),
        ("run --input missing.csv", 2, "missing.csv"),
        ("run --cost-column took", 2, "give one with --costs"),
        ("sweep --cost-unit s", 2, "give one with --costs"),
        ("run --output a.npy", 2, "not a scan"),
        ("run --record nowhere/a.upsweep", 2, "no folder"),
        ("run stealing-on-a-rump", 2, "stealing-on-a-ramp"),
        ("rnu", 2, "run"),
        ("run -n 2^50", 3, "out of memory"),
    ] {
        let output = call(folder.path(), arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && message.contains(words) && output.stdout.is_empty(),
            "{arguments}: {message}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_and_no_adapter_the_cpu_side_still_works() {
    let bare = |arguments: &[&str]| upsweep().env("WGPU_BACKEND", "metal").args(arguments).output().unwrap();
    let output = bare(&[]);
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("The window cannot open")
    );
    assert!(String::from_utf8_lossy(&output.stdout).contains("Correct within rounding"));
    assert_eq!(bare(&["run", "--backend", "gpu"]).status.code(), Some(3));
    assert!(bare(&["plan", "--backend", "gpu"]).status.success());
}

#[cfg(feature = "gui")]
#[test]
fn the_window_benchmark_finds_the_trace_within_its_bytes() {
    let table = json_of("bench window --shrink 8 --rounds 1");
    let trace = table["rows"].as_array().unwrap().iter().find(|row| row["kind"] == "memory").unwrap();
    assert!((0.4..=1.0).contains(&trace["ratio"].as_f64().unwrap()), "{trace}");
}

#[test]
fn the_benchmark_compares_right_answers_with_its_peers() {
    let table = json_of("bench cpu --shrink 12 --rounds 1");
    let rows = table["rows"].as_array().unwrap();
    assert!(rows.iter().any(|row| row["work"] == "f64 sum, 2^14"
        && row["peer"] == "rayon"
        && row["theirs"].as_f64() > Some(0.0)));
}

#[test]
fn the_table_of_operators_has_the_cells_that_are_asked_for() {
    let table = json_of("bench operators --shrink 12 --rounds 1 --only minloc,histogram");
    // Six types, and each cell beside the sum and beside a plain loop. A histogram has no scan.
    assert_eq!(table["rows"].as_array().unwrap().len(), 6 * 3 * 2);
}

#[test]
fn the_files_benchmark_opens_whole_and_cut_recordings() {
    let table = json_of("bench files --shrink 8 --rounds 1");
    let rows = table["rows"].as_array().unwrap();
    assert!(rows.len() == 3 && rows[0]["ratio"].as_f64() < Some(0.05), "{table}");
}

/// Everything that it printed, given that it exits with `code`.
#[track_caller]
fn text_in(folder: &std::path::Path, arguments: &str, code: i32) -> String {
    let output = call(folder, arguments);
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{arguments}: {text}");
    text
}

#[test]
fn many_launches_are_listed_by_name_and_taken_one_at_a_time() {
    let (folder, path) = file("a.upsweep", "");
    let folder = folder.path();
    solver(125).save(&path).unwrap();
    let table = text_in(folder, "run a.upsweep", 0);
    for name in ["dot", "update"] {
        let is_its_row = |line: &str| line.split_whitespace().take(2).eq([name, "125"]);
        assert!(table.lines().any(|line| is_its_row(line) && line.ends_with("Schedule verified")), "{table}");
    }
    assert!(table.lines().count() == 7 && table.contains("250 launches took"), "{table}");

    let whole = json_in(folder, "run a.upsweep");
    let launches = whole["launches"].as_array().unwrap();
    assert_eq!((&whole["launch"], &whole["cut_short"], launches.len()), (&json!(250), &json!(false), 250));
    assert_eq!((&launches[6]["name"], &launches[6]["status"]), (&json!("dot"), &json!("unchecked")));
    assert!(
        launches[6]["file"].as_str().unwrap().ends_with("library.rs")
            && launches[6]["line"] != launches[7]["line"]
    );
    assert!(launches.is_sorted_by_key(|launch| launch["start_us"].as_f64()));

    assert_says(text_in(folder, "run a.upsweep --launch 7", 0), "Launch   7 of 250: dot, at tests");
    assert_eq!(json_in(folder, "plan a.upsweep --launch 7")["length"], 100);
    let one = json_in(folder, "run a.upsweep --launch 7 --record one.upsweep --perfetto one.json");
    assert_eq!((&one["result"], &one["time"]["median_us"]), (&json!(300), &launches[6]["duration_us"]));
    assert_eq!(json_in(folder, "run one.upsweep")["result"], 300);
    assert_says(std::fs::read_to_string(folder.join("one.json")).unwrap(), "\"value\":300");

    assert_says(text_in(folder, "run a.upsweep --launch 251", 2), "from 1 to 250");
    assert_says(text_in(folder, "run a.upsweep --launch 0", 2), "from 1 to 250");
    assert_says(text_in(folder, "run --launch 1", 2), "needs a .upsweep file");
    assert_says(text_in(folder, "run a.upsweep --perfetto all.json", 2), "add --launch N");
    assert_says(
        text_in(folder, "run a.upsweep --launch 7 --record a.upsweep", 2),
        "replace all 250 launches",
    );
    json_in(folder, "run a.upsweep --record a.upsweep");
    assert_eq!(json_in(folder, "run a.upsweep"), whole);
}

#[test]
fn a_recording_that_is_cut_short_or_damaged_says_so_and_shows_the_rest() {
    let (folder, path) = file("a.upsweep", "");
    let folder = folder.path();
    solver(2).save(&path).unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    let in_the_last_launch = bytes.len() - 100;

    std::fs::write(&path, &bytes[..in_the_last_launch]).unwrap();
    for arguments in ["run a.upsweep", "run a.upsweep --launch 1", "plan a.upsweep"] {
        assert_says(text_in(folder, arguments, 0), "cut short after 3 launches");
    }
    assert_eq!(json_in(folder, "run a.upsweep")["cut_short"], true);

    bytes[in_the_last_launch] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    assert_says(text_in(folder, "run a.upsweep", 0), "launch 4 of 4 is damaged");
    assert_says(text_in(folder, "run a.upsweep --launch 4", 2), "launch 4 of 4 is damaged");
    let rest = json_in(folder, "run a.upsweep");
    assert_eq!([&rest["launch"], &rest["result"], &rest["damaged"]], [&json!(3), &json!(100), &json!(true)]);
}

#[test]
fn one_wrong_launch_fails_the_whole_recording() {
    const OPENING: usize = 12;
    const END_BLOCK: usize = 35;
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let recorded = |options: &str, code| {
        text_in(folder, &format!("run -n 64 --chunk 4 --threads 2 --record a.upsweep {options}"), code);
        let bytes = std::fs::read(folder.join("a.upsweep")).unwrap();
        bytes[..bytes.len() - END_BLOCK].to_vec()
    };
    // A user's own loop cannot be made to go wrong, so the blocks of three runs are joined.
    let (right, wrong) = (recorded("", 0), recorded("--fault drop-chunk", 1));
    std::fs::write(folder.join("a.upsweep"), [&right, &wrong[OPENING..], &right[OPENING..]].concat())
        .unwrap();
    assert_says(text_in(folder, "run a.upsweep", 1), "1 wrong");
    assert_says(text_in(folder, "run a.upsweep --launch 3", 1), "Launch 2 is the first that is wrong");
    let whole: Json = serde_json::from_str(&text_in(folder, "run a.upsweep --json", 1)).unwrap();
    assert_eq!((&whole["launch"], &whole["verdict"]["status"]), (&json!(2), &json!("wrong")));
}

#[test]
fn a_link_runs_unless_it_is_heavy_and_nobody_says_yes() {
    assert_eq!(json_of(&format!("run {}", include_str!("../formats/link-v1.txt")))["result"], json!(2000));
    let heavy = "upsweep:#v1.eNrTKChKLU4tsdIoKs2z0khJLEm0ck_NSy1KLEnVyEnNSy_JsDI0gAJNIAAAmFsPDQ";
    assert_eq!(json_of(&format!("plan {heavy}"))["length"], json!(100_000_000));
    let output = call(&std::env::temp_dir(), &format!("run {heavy}"));
    assert_eq!(output.status.code(), Some(2));
    assert_says(String::from_utf8_lossy(&output.stderr).into_owned(), "Run it?");
}
