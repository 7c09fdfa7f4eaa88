//! Sweeps open with all their cells, and recommend what they did.

use serde_json::json;
use upsweep::Sweep;

use super::{RECOMPUTED, SWEEPS, diagnosis};
use crate::frozen::{Hold, Sample, assert_holds, samples};

fn swept(path: &str) -> Option<Hold> {
    match path {
        "" => Some(RECOMPUTED),
        "summary" | "notes" => Some(Hold::Type),
        _ => diagnosis(path),
    }
}

fn check(sample: &Sample, sweep: &Sweep) {
    let now = serde_json::from_str(&sweep.to_json()).unwrap();
    assert_holds(&sample.name(), &sample.reported["json"], &now, &swept);
    let paths = |path: &str| ["data.File.path", "costs"].contains(&path).then_some(Hold::Type);
    assert_holds(&sample.name(), &sample.reported["recommended"], &json!(sweep.recommended()), &paths);
}

#[test]
fn the_library_opens_them_whole_and_saving_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("again.sweep");
    for sample in samples("sweep", ".sweep", SWEEPS) {
        let sweep = Sweep::open(sample.path()).unwrap();
        check(&sample, &sweep);
        sweep.save(&path).unwrap();
        check(&sample, &Sweep::open(&path).unwrap());
    }
}

#[test]
fn a_sweep_finds_its_data_from_its_own_folder() {
    let sweep = Sweep::open(crate::frozen::folder().join("range-reduce-cpu/measured.sweep")).unwrap();
    let report = upsweep::Engine::new().execute(&sweep.recommended().unwrap()).unwrap();
    assert!((report.result().numbers()[0].to_f64() - 132.0).abs() < 1e-9, "{report}");
}

#[cfg(feature = "cli")]
#[test]
fn the_program_reports_them_as_it_did() {
    for sample in samples("sweep", ".sweep", SWEEPS) {
        let (line, exit) = (format!("sweep {}", sample.file), sample.reported["exit"].as_i64().unwrap());
        let now = crate::program::json(&sample.folder, &line, exit);
        assert_holds(&sample.name(), &sample.reported["json"], &now, &swept);
    }
}

#[cfg(feature = "cli")]
#[test]
fn networks_and_cpu_algorithms_on_the_gpu_are_refused() {
    for sample in samples("sweep", ".ron", 16) {
        assert_eq!(sample.reported["exit"], 2);
        if sample.folder.to_string_lossy().ends_with("-cpu") || crate::has_gpu() {
            crate::program::text(&sample.folder, "sweep preset.ron", 2);
        }
    }
}
