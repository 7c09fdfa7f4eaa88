//! Presets and lessons plan and run as they did, in all that does not depend on the machine.

use serde_json::Value as Json;

use super::PRESETS;
use crate::frozen::{Hold, assert_holds, samples};
use crate::program;

/// What decides how much of a run repeats.
struct Run<'a> {
    settings: &'a Json,
    plan: &'a Json,
    is_wrong: bool,
}

impl Run<'_> {
    fn on_gpu(&self) -> bool {
        self.settings["backend"] == "Gpu"
    }

    /// A network fixes the grouping of every join.
    fn is_network(&self) -> bool {
        self.plan.get("steps").is_some()
    }

    fn may_round_anew(&self) -> bool {
        let is_float = self.plan["type"] == "f32" || self.plan["type"] == "f64";
        is_float && (self.on_gpu() || !self.is_network())
    }

    /// On the GPU, whatever the preset does not ask for is the adapter's to decide.
    fn plan(&self, path: &str) -> Option<Hold> {
        let fixed = ["", "length", "type", "row", "levels", "operations", "steps", "rounds"];
        let is_adapters = self.on_gpu()
            && !path.contains('.')
            && !fixed.contains(&path)
            && self.settings.get(path).is_none();
        (path == "notes" || is_adapters).then_some(Hold::Type)
    }

    fn report(&self, path: &str) -> Option<Hold> {
        // Which items a fault strikes on the GPU follows the adapter's sizes.
        let fault_moves = self.is_wrong && self.on_gpu() && !self.is_network();
        let chunks_vary = self.on_gpu() || self.settings["schedule"] == "Rayon";
        Some(match path {
            "result" | "verdict.first_wrong_index" if fault_moves => Hold::Type,
            "result" | "verdict.reference" | "trace.states" if self.may_round_anew() => Hold::Near(1e-5),
            // Exact or rounding: the exit code and the check after this one hold it to those.
            "verdict.status" if self.may_round_anew() => Hold::Type,
            "verdict.cause" if self.may_round_anew() => Hold::Name,
            "verdict.cause" if self.is_wrong => Hold::ValueOrNull,
            "verdict.explanation" | "verdict.error" | "verdict.bound" => Hold::Type,
            "time.timer" | "time.adapter" | "time.software" if self.on_gpu() => Hold::Type,
            "time.median_us" | "trace.steals" | "trace.balance" | "trace.bytes" | "trace.notes" => Hold::Type,
            "trace.chunks" if chunks_vary => Hold::Type,
            "trace.passes" | "diagnosis" => Hold::Type,
            "diagnosis.loss" | "diagnosis.sweep" => Hold::Name,
            _ => return self.plan(path.strip_prefix("plan.")?),
        })
    }
}

fn check(backend: &str, file: &str) {
    let pairs = samples("plan", ".ron", PRESETS).into_iter().zip(samples("run", ".ron", PRESETS));
    let mut checked = 0;
    for (planned, ran) in pairs {
        if planned.file != file || !planned.folder.to_string_lossy().ends_with(backend) {
            continue;
        }
        let (plan, report) = (&planned.reported["json"], &ran.reported["json"]);
        let exit = ran.reported["exit"].as_i64().unwrap();
        let run = Run { settings: &planned.reported["preset"]["run"], plan, is_wrong: exit == 1 };

        let now =
            program::json(&ran.folder, &format!("plan {file}"), planned.reported["exit"].as_i64().unwrap());
        assert_holds(&ran.name(), plan, &now, &|path| run.plan(path));
        let now = program::json(&ran.folder, &format!("run {file}"), exit);
        assert_holds(&ran.name(), report, &now, &|path| run.report(path));
        let status = &now["verdict"]["status"];
        assert!(exit != 0 || status == "exact" || status == "rounding", "{} is {status}", ran.name());
        checked += 1;
    }
    assert_eq!(checked, 13);
}

#[test]
fn presets_on_the_cpu() {
    check("-cpu", "preset.ron");
}

#[test]
fn lessons_on_the_cpu() {
    check("-cpu", "lesson.ron");
}

#[test]
fn presets_on_the_gpu() {
    if crate::has_gpu() {
        check("-gpu", "preset.ron");
    }
}

#[test]
fn lessons_on_the_gpu() {
    if crate::has_gpu() {
        check("-gpu", "lesson.ron");
    }
}
