//! `tune`, `diff` and predictions, on programs whose loops sleep, so that no load can change the answer.

use serde_json::{Value as Json, json};

use crate::command_line::{call, json_in};
use crate::programs::{built, named, said, shell};
use crate::support::assert_says;

fn tune(folder: &std::path::Path, arguments: &str) -> Json {
    let output = shell(folder, &format!("echo 100 | $0 tune --json --budget 600 --threads 4 {arguments}"));
    assert!(output.status.success(), "{}", said(&output));
    assert_says(said(&output), "will be run many times");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_better_schedule_is_found_confirmed_and_given_as_a_clause() {
    for folder in ["gcc", "clang"].into_iter().filter_map(|compiler| built(compiler, "awkward.c", &[])) {
        let tuned = tune(folder.path(), "--schedule dynamic --chunk 2,64 -- ./awkward uneven");
        let each = named(&tuned, "uneven");
        let best = &each["cells"][each["best"].as_u64().unwrap() as usize];
        assert_eq!(
            (&each["pragma"], &tuned["output"]),
            (&json!("schedule(dynamic, 2)"), &json!("same")),
            "{tuned:#}"
        );
        assert_eq!(
            (&best["options"], &best["confirmed"]),
            (&json!({"schedule": "dynamic", "chunk": 2, "threads": 4}), &json!(true))
        );
        assert_eq!(each["gain"].as_f64().map(|gain| gain > 1.0), Some(true));
    }
}

#[test]
fn a_schedule_that_changes_the_result_is_ruled_out_for_its_own_loop_alone() {
    let Some(folder) = built("gcc", "awkward.c", &[]) else { return };
    let tuned = shell(
        folder.path(),
        "OMP_SCHEDULE=static $0 tune --json --budget 600 --threads 4 --schedule static --chunk 2 -- ./awkward both",
    );
    let tuned: Json = serde_json::from_slice(&tuned.stdout).unwrap();
    let touchy = named(&tuned, "touchy");
    assert_eq!(
        (&tuned["output"], &touchy["improved"], &touchy["cells"][1]["status"]),
        (&json!("differs"), &json!(false), &json!("wrong"))
    );
    assert_says(touchy["cells"][1]["reason"].to_string(), "line 1 of the output was");
    assert_eq!(named(&tuned, "uneven")["pragma"], "schedule(static, 2)");

    let lists = "--schedule dynamic --chunk 2";
    assert_eq!(tune(folder.path(), &format!("{lists} -- ./awkward varies"))["output"], "varies anyway");
    assert_eq!(
        tune(folder.path(), &format!("{lists} --check 'grep -qx 328350' -- ./awkward reads"))["output"],
        "same"
    );
    let failing = tune(
        folder.path(),
        &format!(
            "{lists} --check 'echo >>runs; test $(wc -l <runs) -le 2' --loop uneven -- ./awkward uneven"
        ),
    );
    assert_eq!(
        (&failing["output"], &named(&failing, "uneven")["improved"]),
        (&json!("differs"), &json!(false))
    );
}

#[test]
fn what_cannot_be_tuned_is_refused_or_predicted() {
    let Some(folder) = built("gcc", "awkward.c", &[]) else { return };
    for (arguments, code, reason) in [
        ("-- ./awkward fails 4", 2, "no such mesh"),
        ("--check false -- ./awkward uneven", 2, "the check exited with code 1"),
        ("--loop unevne -- ./awkward uneven", 2, "did you mean \"uneven\""),
        ("--loop 1 -- ./awkward tasks", 2, "cannot be tuned"),
        ("--chunk 0 -- ./awkward uneven", 2, "chunk"),
        ("--schedule fast -- ./awkward uneven", 2, "static, dynamic, guided"),
        ("-- true", 3, "nothing was recorded"),
    ] {
        let output = call(folder.path(), &format!("tune {arguments}"));
        assert_eq!(output.status.code(), Some(code), "{arguments}");
        assert_says(said(&output), reason);
    }
    let hurried = call(folder.path(), "tune --budget 0 --json -- ./awkward uneven");
    let hurried: Json = serde_json::from_slice(&hurried.stdout).unwrap();
    assert_eq!((&hurried["runs"], &hurried["gain"]), (&json!(1), &json!(1.0)));
    assert_says(hurried["notes"].to_string(), "budget");
    let fixed = tune(folder.path(), "--loop triangle -- ./awkward triangle 12000");
    assert_eq!(
        (&fixed["loops"][0]["cells"], &fixed["loops"][0]["prediction"]["predicted"]),
        (&Json::Null, &json!(true))
    );
}

#[test]
fn a_profile_measures_sixty_four_blocks_and_feeds_a_prediction() {
    for folder in ["gcc", "clang"].into_iter().filter_map(|compiler| built(compiler, "awkward.c", &[])) {
        assert!(shell(folder.path(), "$0 record --profile -- ./awkward triangle 12000").status.success());
        assert_eq!(json_in(folder.path(), "run awkward.upsweep")["loops"][0]["threads"], 64);
        let sweep = json_in(
            folder.path(),
            "sweep awkward.upsweep --loop triangle --predict --threads 4 --schedule static,dynamic",
        );
        let best = &sweep["cells"][sweep["best"].as_u64().unwrap() as usize];
        assert_eq!(
            (&best["times"], &best["automatic"], &sweep["automatic"]["options"]["schedule"]),
            (&json!("predicted"), &json!(false), &json!("static"))
        );
        assert_says(said(&call(folder.path(), "sweep awkward.upsweep --loop 1")), "--predict");
    }
}

#[test]
fn the_gate_fails_on_the_loop_that_got_slower() {
    let Some(folder) = built("gcc", "awkward.c", &[]) else { return };
    for (name, script) in [
        ("fast", "./awkward repeats 1"),
        ("slow", "./awkward repeats 20000; ./awkward touchy"),
        ("other", "./awkward touchy"),
    ] {
        assert!(
            shell(folder.path(), &format!("$0 record --threads 1 --out {name}.upsweep -- sh -c '{script}'"))
                .status
                .success()
        );
    }
    let code = |arguments: &str| call(folder.path(), &format!("diff {arguments}")).status.code().unwrap();
    let gate =
        |before: &str, after: &str| code(&format!("{before}.upsweep {after}.upsweep --fail-if-slower 5%"));
    assert_eq!(
        [
            gate("fast", "slow"),
            gate("slow", "fast"),
            gate("slow", "slow"),
            gate("fast", "other"),
            gate("fast", "absent")
        ],
        [1, 0, 0, 2, 2]
    );
    assert_eq!(
        [code("fast.upsweep slow.upsweep"), code("fast.upsweep slow.upsweep --fail-if-slower much")],
        [0, 2]
    );
    let diff = json_in(folder.path(), "diff fast.upsweep slow.upsweep");
    assert_eq!(
        (&named(&diff, "squares")["after"]["launches"], &named(&diff, "touchy")["before"]),
        (&json!(20_000), &Json::Null)
    );
}
