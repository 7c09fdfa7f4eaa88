//! Recordings open with all that they were saved with.

use serde_json::Value as Json;
use upsweep::Report;

use super::{RECOMPUTED, RECORDINGS, diagnosis};
use crate::frozen::{Hold, Sample, assert_holds, is_kept, samples};

fn recorded(path: &str) -> Option<Hold> {
    match path {
        // The memory that the trace takes once it is open.
        "trace.bytes" => Some(Hold::Type),
        "trace.balance" => Some(RECOMPUTED),
        "trace.notes" | "plan.notes" | "notes" => Some(Hold::Entries),
        _ => diagnosis(path),
    }
}

/// Every pass, chunk, steal, wait and join, as the Perfetto export shows them.
fn check_slices(sample: &Sample, report: &Report) {
    let Some(frozen) = sample.reported["slices"].as_array() else { return assert!(report.trace().is_none()) };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    report.save_perfetto(&path).unwrap();
    let trace: Json = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let mut slices: Vec<_> =
        trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == "X").collect();
    // A GPU's workgroups were recorded in order only, so their rows and times may be laid out anew.
    let is_timed = sample.reported["json"]["time"]["adapter"].is_null();
    let nanoseconds = |microseconds: &Json| (microseconds.as_f64().unwrap() * 1e3).round() as u64;
    // A slice without arguments would match any other, so it chooses last.
    let mut frozen: Vec<_> = frozen.iter().collect();
    frozen.sort_by_key(|slice| slice[3].as_object().unwrap().is_empty());
    for slice in frozen {
        let is_in_place = |now: &Json| {
            slice[0] == now["tid"]
                && slice[1] == nanoseconds(&now["ts"])
                && slice[2] == nanoseconds(&now["dur"])
        };
        let found =
            slices.iter().position(|now| (!is_timed || is_in_place(now)) && is_kept(&slice[3], &now["args"]));
        slices.remove(found.unwrap_or_else(|| panic!("{} has lost the slice {slice}", sample.name())));
    }
}

fn check(sample: &Sample, report: &Report) {
    let mut frozen = sample.reported["json"].clone();
    frozen.as_object_mut().unwrap().remove("diagnosis");
    assert_holds(&sample.name(), &frozen, &serde_json::from_str(&report.to_json()).unwrap(), &recorded);
    check_slices(sample, report);
}

#[test]
fn the_library_opens_them_whole() {
    for sample in samples("run", ".upsweep", RECORDINGS) {
        check(&sample, &Report::open(sample.path()).unwrap());
    }
}

#[test]
fn saving_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("again.upsweep");
    for sample in samples("run", ".upsweep", RECORDINGS) {
        Report::open(sample.path()).unwrap().save(&path).unwrap();
        check(&sample, &Report::open(&path).unwrap());
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_program_reports_them_as_it_did() {
    for command in ["run", "plan"] {
        for Sample { folder, file, reported } in samples(command, ".upsweep", RECORDINGS) {
            let line = format!("{command} {file}");
            let now = crate::program::json(&folder, &line, reported["exit"].as_i64().unwrap());
            assert_holds(&format!("{line}, in {}", folder.display()), &reported["json"], &now, &recorded);
        }
    }
}

#[cfg(feature = "cli")]
#[test]
fn they_keep_their_settings() {
    let scratch = tempfile::tempdir().unwrap();
    let mut compared = 0;
    for sample in samples("plan", ".upsweep", RECORDINGS) {
        let Some(frozen) = sample.reported.get("run") else { continue };
        std::fs::copy(sample.path(), scratch.path().join("a.upsweep")).unwrap();
        crate::program::text(scratch.path(), "plan a.upsweep --save-preset a.ron", 0);
        let now = upsweep::Preset::open(scratch.path().join("a.ron")).unwrap().run;
        let paths = |path: &str| (path.ends_with(".path") || path == "costs").then_some(Hold::Type);
        assert_holds(&sample.name(), frozen, &serde_json::json!(now), &paths);
        compared += 1;
    }
    assert_eq!(compared, 46);
}
