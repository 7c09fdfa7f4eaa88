//! Presets and lessons open whole, and survive being saved again.

use serde_json::{Value as Json, json};
use upsweep::Preset;

use super::PRESETS;
use crate::frozen::{Hold, assert_holds, samples};

/// Paths depend on where the preset lies, and a later release may write a later version.
fn stored(path: &str) -> Option<Hold> {
    ["version", "run.data.File.path", "run.data.Matrix.path", "run.costs"]
        .contains(&path)
        .then_some(Hold::Type)
}

#[test]
fn every_setting_and_step_is_read() {
    for sample in samples("plan", ".ron", PRESETS) {
        let (frozen, preset) = (&sample.reported["preset"], Preset::open(sample.path()).unwrap());
        assert_holds(&sample.name(), frozen, &json!(preset), &stored);
    }
}

#[test]
fn saving_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("again.ron");
    for sample in samples("plan", ".ron", PRESETS) {
        Preset::open(sample.path()).unwrap().save(&path).unwrap();
        let again = json!(Preset::open(&path).unwrap());
        assert_holds(&sample.name(), &sample.reported["preset"], &again, &stored);
        for field in ["/run/data/File/path", "/run/data/Matrix/path", "/run/costs"] {
            let Some(frozen) = sample.reported["preset"].pointer(field).and_then(Json::as_str) else {
                continue;
            };
            let now = std::fs::canonicalize(again.pointer(field).unwrap().as_str().unwrap()).unwrap();
            assert_eq!(now, sample.folder.join(frozen).canonicalize().unwrap());
        }
    }
}

#[test]
fn the_json_of_a_preset_is_read() {
    for sample in samples("plan", ".ron", PRESETS) {
        let frozen = &sample.reported["preset"];
        let preset: Preset = serde_json::from_value(frozen.clone()).unwrap();
        let version = |path: &str| (path == "version").then_some(Hold::Type);
        assert_holds(&sample.name(), frozen, &json!(preset), &version);
        assert_eq!(preset.run, serde_json::from_value(frozen["run"].clone()).unwrap());
    }
}
