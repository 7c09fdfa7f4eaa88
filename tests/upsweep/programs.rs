//! `upsweep record` does no harm, and what it wrote opens whatever happened.

use std::io::Write;
use std::path::Path;
use std::process::{Output, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::command_line::{call, json_in, upsweep};
use crate::compilers::build;
use crate::support::assert_says;

/// A folder with `./awkward` in it, from each C compiler that is there.
fn each_compiler() -> impl Iterator<Item = TempDir> {
    ["gcc", "clang"].into_iter().filter_map(|compiler| built(compiler, "awkward.c", &[]))
}

pub fn built(compiler: &str, source: &str, flags: &[&str]) -> Option<TempDir> {
    let folder = tempfile::tempdir().unwrap();
    build(compiler, source, flags, folder.path()).map(|_| folder)
}

/// With upsweep as `$0`. Threads that spin would take minutes on a busy machine.
pub fn shell(folder: &Path, script: &str) -> Output {
    let mut command = std::process::Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_upsweep")]).current_dir(folder).stdin(Stdio::null());
    command
        .envs([("OMP_NUM_THREADS", "3"), ("OMP_WAIT_POLICY", "passive"), ("OMP_CANCELLATION", "true")])
        .output()
        .unwrap()
}

pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// The JSON of its recording, once its output and exit code have been found to be its own.
fn record(folder: &Path, program: &str) -> Json {
    let (alone, recorded) = (
        shell(folder, &format!("{program}; exit $?")),
        shell(folder, &format!("$0 record --out run.upsweep -- {program}")),
    );
    assert_eq!(
        (&recorded.stdout, recorded.status.code()),
        (&alone.stdout, alone.status.code()),
        "{program}: {}",
        said(&recorded)
    );
    json_in(folder, "run run.upsweep")
}

pub fn named<'a>(json: &'a Json, name: &str) -> &'a Json {
    json["loops"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|each| each["name"] == name)
        // On a busy machine, the code after a loop can take long enough to be listed too.
        .min_by_key(|each| each["line"].as_u64())
        .unwrap_or_else(|| panic!("{}", json["loops"]))
}

fn counts(each: &Json) -> Json {
    json!([each["launches"], each["iterations"], each["chunks"], each["wrong"]])
}

#[test]
fn what_cannot_be_recorded_is_passed_through_and_said() {
    for folder in each_compiler() {
        let record = |case: &str| record(folder.path(), &format!("./awkward {case}"));
        let nested = record("nested");
        assert_eq!(
            (nested["loops"].as_array().unwrap().len(), counts(named(&nested, "nested"))),
            (1, json!([1, 40, 14, 0]))
        );
        assert_says(nested["notes"].to_string(), "nested in loop 1 were passed through");
        let tasks = record("tasks");
        assert_eq!(
            (&named(&tasks, "tasks")["balance"], &named(&tasks, "tasks")["tunable"]),
            (&Json::Null, &json!(false))
        );
        assert_says(tasks["notes"].to_string(), "tasks of loop 1 were passed through");
        assert_eq!(named(&record("sections"), "sections")["schedule"], Json::Null);
        assert_eq!(counts(named(&record("threads"), "squares")), json!([150, 15_000, 3750, 0]));
        assert_eq!(named(&record("forks"), "squares")["launches"], 3);
        assert_eq!(named(&record("cancelled"), "cancelled")["wrong"], 0);
        assert_eq!(counts(named(&record("fails 7"), "squares")), json!([1, 10, 3, 0]));
    }
}

#[test]
fn a_thread_that_loses_its_core_after_a_loop_makes_no_second_loop() {
    let Some(folder) = built("gcc", "awkward.c", &[]) else { return };
    let loops = |period: u32| {
        record(folder.path(), &format!("./awkward pauses {period}"))["loops"].as_array().unwrap().len()
    };
    assert_eq!([loops(15_000), loops(100)], [1, 2]);
}

#[test]
fn a_crash_a_kill_or_a_full_disk_leaves_what_was_recorded() {
    for folder in each_compiler() {
        for (signal, name) in [(11, "SIGSEGV"), (9, "SIGKILL")] {
            let json = record(folder.path(), &format!("./awkward dies {signal}"));
            assert_eq!(
                (counts(named(&json, "squares")), &named(&json, "dies")["wrong"]),
                (json!([20, 2000, 500, 0]), &json!(0))
            );
            assert_says(json["notes"].to_string(), name);
        }
        let full =
            shell(folder.path(), "ulimit -f 400; $0 record --out full.upsweep -- ./awkward repeats 20000");
        assert_eq!((&full.stdout[..], full.status.code()), (&b"24800000\n"[..], Some(0)), "{}", said(&full));
        assert_says(said(&full), "not whole");
        assert_eq!(json_in(folder.path(), "run full.upsweep")["cut_short"], true);

        // The program outlives upsweep, and ends as it would have.
        let program = "./awkward repeats 3000; until [ -s cut.upsweep ] && $0 run cut.upsweep >/dev/null 2>&1; do sleep 0.05; done; kill -9 $PPID; ./awkward repeats 5000";
        let killed = shell(folder.path(), &format!("$0 record --out cut.upsweep -- sh -c '{program}' $0"));
        assert_eq!(String::from_utf8_lossy(&killed.stdout), "3720000\n6200000\n");
        assert_eq!(json_in(folder.path(), "run cut.upsweep")["cut_short"], true);
    }
}

#[test]
fn streams_signals_and_other_preloads_are_the_programs_own() {
    let Some(folder) = built("gcc", "awkward.c", &[]) else { return };
    let mut command = upsweep();
    command.current_dir(&folder).args(["record", "--", "./awkward", "reads"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"4\n").unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"14\n");
    assert!(folder.path().join("awkward.upsweep").exists());

    let trapped = "trap \"exit 42\" TERM; ./awkward repeats 1; echo $LD_PRELOAD; while :; do kill $PPID; sleep 0.1; done";
    let output = shell(folder.path(), &format!("LD_PRELOAD=libm.so.6 $0 record -- sh -c '{trapped}'"));
    assert_eq!(output.status.code(), Some(42), "{}", said(&output));
    assert!(output.stdout.ends_with(b":libm.so.6\n"));
}

#[test]
fn children_private_libraries_and_ranks_are_followed() {
    for compiler in ["gcc", "clang"] {
        let Some(folder) = built(compiler, "awkward.c", &["-shared", "-fPIC"]) else { continue };
        build("gcc", "host.c", &["-fno-openmp", "-ldl"], folder.path()).unwrap();
        let twice = record(folder.path(), "sh -c './host ./awkward repeats 5; ./host ./awkward repeats 2'");
        assert_eq!(counts(named(&twice, "squares")), json!([7, 112, 28, 0]));

        let ranks = "for rank in 0 1; do PMI_RANK=$rank ./host ./awkward repeats 1$rank & done; wait";
        assert!(
            shell(folder.path(), &format!("$0 record --out outer.upsweep -- sh -c '{ranks}'"))
                .status
                .success()
        );
        assert!(
            shell(
                folder.path(),
                "OMPI_COMM_WORLD_RANK=5 $0 record --out inner.upsweep -- ./host ./awkward repeats 3"
            )
            .status
            .success()
        );
        for (file, launches) in [("outer.rank0", 10), ("outer.rank1", 11), ("inner.rank5", 3)] {
            assert_eq!(
                json_in(folder.path(), &format!("run {file}.upsweep"))["loops"][0]["launches"],
                launches
            );
        }
    }
}

#[test]
fn a_loop_goes_by_its_label_its_function_or_its_address() {
    if let Some(folder) = built("g++", "labels.cpp", &["-ldl"]) {
        let json = record(folder.path(), "./labels");
        assert_eq!([&named(&json, "fill")["launches"], &named(&json, "mesh::launch")["launches"]], [2, 1]);
        assert!(!call(folder.path(), "run run.upsweep").stdout.contains(&0x1b));
    }
    if let Some(folder) = built("gcc", "awkward.c", &["-s"]) {
        let each = &record(folder.path(), "./awkward repeats 2")["loops"][0];
        assert_eq!([&each["name"], &each["file"], &each["line"]], [&Json::Null; 3]);
        assert!(each["address"].as_str().unwrap().starts_with("awkward+0x"));
    }
}

#[test]
fn recording_nothing_is_explained_and_loses_no_file() {
    let Some(folder) = built("gcc", "awkward.c", &["-static"]) else { return };
    std::fs::write(folder.path().join("old.upsweep"), "old").unwrap();
    for (arguments, code, reason) in [
        ("-- ./awkward repeats 1", 3, "statically linked"),
        ("-- true", 3, "-fopenmp"),
        ("-- false", 1, "nothing was recorded"),
        ("-- ./absent", 2, "no such program"),
        ("-- awkward", 2, "did you mean ./awkward"),
        ("--threads 0 -- true", 2, "number of threads"),
    ] {
        let output = call(folder.path(), &format!("record --out old.upsweep {arguments}"));
        assert_eq!(output.status.code(), Some(code), "{arguments}");
        assert_says(said(&output), reason);
    }
    assert_eq!(std::fs::read(folder.path().join("old.upsweep")).unwrap(), b"old");
}
