//! Sweeps, predictions and diagnoses.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::{Value as Json, json};
use upsweep::op::Sum;
use upsweep::{Schedule, Sweep, Trial, Tuner};

use crate::support::{assert_says, file};

const FROZEN: &[u8] = include_bytes!("../formats/sweep-v1.sweep");

fn json_of(sweep: &Sweep) -> Json {
    serde_json::from_str(&sweep.to_json()).unwrap()
}

fn column(sweep: &Json, field: &str) -> Json {
    sweep["cells"].as_array().unwrap().iter().map(|cell| cell[field].clone()).collect()
}

fn squares(trial: Trial) -> upsweep::Result<u64> {
    trial.range(0..2000).reduce(&Sum::new(), |i, sum: &mut u64| *sum += (i * i) as u64)
}

#[test]
fn a_closure_is_swept_saved_and_opened() {
    let tuner = Tuner::new("Squares").schedules([Schedule::Static, Schedule::Guided]).chunks([0, 100]);
    let sweep = tuner.rounds(1).run(squares).unwrap();
    assert_eq!(column(&json_of(&sweep), "status"), json!(["refused", "exact", "refused", "exact"]));
    assert_eq!(sweep.recommended().unwrap().chunk, Some(100));
    let (_folder, path) = file("squares.sweep", "");
    sweep.save(&path).unwrap();
    assert_eq!(Sweep::open(&path).unwrap().to_json(), sweep.to_json());
}

#[test]
fn a_closure_whose_result_depends_on_the_setting_is_wrong() {
    // Every member adds the row, as if a `single` had been forgotten.
    let rows = |trial: Trial| trial.teams(8).reduce(&Sum::new(), |_, sum: &mut u64| *sum += 1);
    let tuner = || Tuner::new("Rows").threads([2]).team_sizes([2, 1]).rounds(1);
    let sweep = json_of(&tuner().run(rows).unwrap());
    assert_eq!((column(&sweep, "status"), &sweep["best"]), (json!(["wrong", "exact"]), &json!(1)));
    let lenient = json_of(&tuner().run_comparing(rows, |a, b| a.abs_diff(*b) <= 8).unwrap());
    assert_eq!(column(&lenient, "status"), json!(["rounding", "rounding"]));
    let unchecked = json_of(&tuner().run(|trial| trial.teams(8).for_each(|_| {})).unwrap());
    assert_eq!(column(&unchecked, "status"), json!(["unchecked", "unchecked"]));
}

#[test]
fn a_tuner_refuses_what_it_cannot_sweep() {
    let calls = AtomicU64::new(0);
    let endless = Tuner::new("").chunks(1..).run(|_| Ok(calls.fetch_add(1, Relaxed)));
    assert_says(endless.unwrap_err().to_string(), "number of cells");
    assert_eq!(calls.into_inner(), 0);
    assert_says(Tuner::new("").run(|_| Ok(1)).unwrap_err().to_string(), "did not run a launch");
    assert_says(Tuner::new("").team_sizes([1, 2]).run(squares).unwrap_err().to_string(), "no effect");
    assert_says(Tuner::new("").chunks([]).run(squares).unwrap_err().to_string(), "empty");
    assert_says(Tuner::new("").rounds(0).run(squares).unwrap_err().to_string(), "rounds");
}

#[test]
fn a_version_1_sweep_still_opens_and_damage_is_refused() {
    let open = |bytes: &[u8]| Sweep::open(&file("old.sweep", bytes).1);
    let frozen: Json = serde_json::from_str(include_str!("../formats/sweep-v1.json")).unwrap();
    let opened = json_of(&open(FROZEN).unwrap());
    assert_eq!(opened["best"], frozen["best"]);
    for field in ["options", "median_us", "low_us", "high_us", "status", "reason", "tied", "automatic"] {
        assert_eq!(column(&opened, field), column(&frozen, field));
    }
    for position in (0..FROZEN.len()).step_by(37) {
        let mut flipped = FROZEN.to_vec();
        flipped[position] ^= 4;
        assert!(open(&flipped).is_err() && open(&FROZEN[..position]).is_err(), "{position}");
    }
    let newer = [&FROZEN[..8], &[2], &FROZEN[9..]].concat();
    assert_says(open(&newer).unwrap_err().to_string(), "newer upsweep");
}

#[cfg(feature = "cli")]
mod command {
    use std::path::Path;

    use super::*;
    use crate::command_line::upsweep;

    const RAMP: &str = "--clock simulated --workload ramp --threads 4";

    /// The exit code, and what was printed on both streams.
    fn call(folder: &Path, arguments: &str) -> (i32, String) {
        let output = upsweep().current_dir(folder).args(arguments.split_whitespace()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    fn json_in(folder: &Path, arguments: &str) -> Json {
        let output =
            upsweep().current_dir(folder).args(arguments.split_whitespace()).arg("--json").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    #[test]
    fn a_diagnosis_leads_to_a_sweep_and_a_better_preset() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let before = json_in(folder, &format!("run {RAMP}"));
        assert_eq!(
            (&before["diagnosis"]["loss"], &before["diagnosis"]["sweep"]),
            (&json!("imbalance"), &json!("schedule"))
        );
        assert_says(call(folder, "run --clock simulated --chunk 1").1, "scheduling overhead");

        let lists = "--schedule static,stealing --chunk 1,64,auto";
        let files = "--save a.sweep --output a.csv --save-preset best.ron";
        let sweep = json_in(folder, &format!("sweep {RAMP} {lists} {files}"));
        let best = &sweep["cells"][sweep["best"].as_u64().unwrap() as usize];
        assert!(
            best["options"]["schedule"] == "stealing" && sweep["gain"].as_f64().unwrap() > 1.6,
            "{sweep}"
        );
        assert_eq!(column(&sweep, "automatic"), json!([false, false, true, false, false, false]));
        let after = json_in(folder, "run best.ron");
        assert_eq!(after["time"]["median_us"], best["median_us"]);
        assert_eq!(json_in(folder, "sweep a.sweep"), sweep);
        assert_eq!(
            column(&json_in(folder, "sweep a.sweep --chunk 2,4"), "status").as_array().unwrap().len(),
            4
        );
        assert_says(call(folder, "sweep a.sweep --code kokkos").1, "Kokkos::Dynamic");
        let table = std::fs::read_to_string(folder.join("a.csv")).unwrap();
        assert!(
            table.starts_with("schedule,chunk,median_us,low_us,high_us,status") && table.lines().count() == 7
        );
    }

    #[test]
    fn a_saved_sweep_finds_its_data_after_its_folder_moves() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        std::fs::create_dir(root.join("old")).unwrap();
        std::fs::write(root.join("old/data.csv"), "1\n2\n3\n").unwrap();
        let sweep = "sweep --input old/data.csv --clock simulated --chunk 1,2";
        assert_eq!(call(root, &format!("{sweep} --output old/data.csv")).0, 2);
        assert_eq!(call(root, &format!("{sweep} --save old/a.sweep")).0, 0);
        std::fs::rename(root.join("old"), root.join("new")).unwrap();
        assert_eq!(
            column(&json_in(root, "sweep new/a.sweep --chunk 2,3"), "status"),
            json!(["exact", "exact"])
        );
    }

    #[test]
    fn a_prediction_is_labelled_and_has_no_oversubscription() {
        let (folder, predict) = (std::env::temp_dir(), "sweep --predict --workload ramp -n 4096 --repeat 1");
        let sweep = json_in(&folder, &format!("{predict} --threads 1,512"));
        assert_eq!(column(&sweep, "times"), json!(["predicted", "predicted"]));
        assert_eq!(column(&sweep, "oversubscribed"), json!([false, false]));
        assert!(sweep["prices"]["round_ns"].is_number());
        assert_says(sweep["summary"].to_string(), "Prediction");
        assert_says(sweep["notes"].to_string(), "memory bandwidth");
        let too_many = std::thread::available_parallelism().unwrap().get() + 1;
        let measured = json_in(&folder, &format!("sweep -n 4096 --repeat 1 --threads 1,2000,{too_many}"));
        assert_eq!(column(&measured, "oversubscribed"), json!([false, false, true]));
        assert_eq!(measured["cells"][0]["speed_up"], 1.0);
    }

    fn best_of(sweep: &Json) -> &Json {
        &sweep["cells"][sweep["best"].as_u64().unwrap() as usize]
    }

    #[test]
    fn long_jobs_get_a_shared_queue_with_chunk_1_with_or_without_their_unit() {
        let (folder, _) = file("jobs.csv", "2\n".repeat(56) + &"60\n".repeat(8));
        for (threads, seconds) in [(2, 296.0), (8, 74.0)] {
            for unit in ["", "--cost-unit s"] {
                let sweep =
                    json_in(folder.path(), &format!("sweep --costs jobs.csv --threads {threads} {unit}"));
                let best = best_of(&sweep);
                assert!(
                    best["options"]["schedule"] == "shared-queue" && best["options"]["chunk"] == 1,
                    "{best}"
                );
                assert!(sweep["diagnosis"]["loss"] == "imbalance" && best["times"] == "simulated", "{sweep}");
                assert_eq!(sweep["notes"].to_string().contains("--cost-unit"), unit.is_empty());
                assert!(
                    unit.is_empty() || (best["median_us"].as_f64().unwrap() / 1e6 - seconds).abs() < 1e-3
                );
            }
        }
    }

    #[test]
    fn only_a_unit_lets_overheads_choose_the_chunk_or_the_threads() {
        let (folder, _) = file("even.csv", "3\n".repeat(4096));
        let best = |arguments: &str, setting: &str| {
            let sweep = json_in(folder.path(), &format!("sweep --costs even.csv {arguments}"));
            best_of(&sweep)["options"][setting].to_string()
        };
        let chunks = "--threads 4 --chunk 1,auto,1024";
        assert_eq!(best(&format!("{chunks} --cost-unit ns"), "chunk"), "1024");
        assert_eq!(best(&format!("{chunks} --cost-unit s"), "chunk"), "\"auto\"");
        assert_eq!(best(chunks, "chunk"), "\"auto\"");
        assert_eq!(best("--threads 16,1024 --cost-unit ns", "threads"), "16");
        assert_eq!(best("--threads 16,1024", "threads"), "1024");
        assert_eq!(best("--threads 16,1024 --predict", "threads"), "1024");
        let measured = json_in(folder.path(), "sweep --costs even.csv --schedule static,rayon --repeat 1");
        assert_eq!(column(&measured, "times"), json!(["measured", "measured"]));
        assert_says(measured["notes"].to_string(), "made-up scale");
    }

    #[test]
    fn a_sweep_of_threads_or_lengths_alone_marks_only_the_automatic_one() {
        let cores = std::thread::available_parallelism().unwrap().get();
        let threads = format!("--threads {},{cores},{}", cores + 1, 4 * cores);
        for list in [&threads, "-n 2^10,2^16,2^12"] {
            let sweep = json_in(&std::env::temp_dir(), &format!("sweep --clock simulated {list}"));
            assert_eq!(column(&sweep, "automatic"), json!([false, true, false]), "{list}");
        }
    }

    #[test]
    fn a_sweep_that_cannot_keep_to_its_budget_says_so() {
        let chunks = Vec::from_iter((1..=4000).map(|chunk| (1000 + chunk).to_string())).join(",");
        let mut command = upsweep();
        command.args(["sweep", "--budget", "0", "--chunk", &chunks]).stderr(std::process::Stdio::piped());
        let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
        let first = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap())).next();
        let was_running = child.try_wait().unwrap().is_none();
        child.kill().unwrap();
        child.wait().unwrap();
        assert_says(first.unwrap().unwrap(), "over the budget: its 4,000 cells");
        assert!(was_running);
    }

    #[test]
    fn a_busy_neighbour_is_noticed() {
        let (folder, is_over) = (std::env::temp_dir(), std::sync::atomic::AtomicBool::new(false));
        let outputs = std::thread::scope(|scope| {
            for _ in 0..2 * std::thread::available_parallelism().unwrap().get() {
                scope.spawn(|| {
                    while !is_over.load(Relaxed) {
                        std::hint::spin_loop()
                    }
                });
            }
            let work = "--workload ramp -n 2^18 --repeat 2 --json";
            let outputs = ["run", "sweep --schedule static,stealing --budget 2"].map(|command| {
                upsweep().current_dir(&folder).args(format!("{command} {work}").split(' ')).output()
            });
            is_over.store(true, Relaxed);
            outputs
        });
        let [run, sweep] =
            outputs.map(|output| serde_json::from_slice::<Json>(&output.unwrap().stdout).unwrap());
        assert!(run["time"]["disturbed"] == true && sweep["disturbed"] == true, "{run} {sweep}");
        assert_says(sweep["notes"][0].to_string(), "--pin");
    }

    #[test]
    fn exit_codes_tell_wrong_cells_from_refused_sweeps() {
        let many = (1..=70).map(|count| count.to_string()).collect::<Vec<_>>().join(",");
        for (arguments, code, words) in [
            ("--chunk 0,8", 0, "cannot be empty"),
            ("--team-size 1,2", 0, "Team size"),
            ("--exclusive --per-thread 32,64", 0, "Per thread"),
            ("--chunk 4,8 --generate ones --fault drop-chunk", 1, "cannot be the best"),
            ("--threads 0,2000", 2, "every cell was refused"),
            (&format!("--chunk {many} --threads {many}"), 2, "4,900"),
            ("--algorithm two-pass-scan --schedule static,guided", 2, "no effect"),
            ("--backend cpu,gpu", 2, "cannot be compared"),
            ("--chunk 1,x", 2, "not a count"),
            ("--save a.txt", 2, ".sweep"),
        ] {
            let (got, text) =
                call(&std::env::temp_dir(), &format!("sweep --clock simulated -n 1000 {arguments}"));
            assert!(got == code && text.contains(words), "{arguments}: {got} {text}");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn ctrl_c_keeps_a_sweeps_cells_and_ends_a_run_quietly() {
        use std::process::{Command, Stdio};

        for (arguments, prints) in
            [("sweep --repeat 1000 --budget 600", true), ("run --repeat 1000000", false)]
        {
            let mut command = upsweep();
            command.args(arguments.split_whitespace()).args(["--workload", "ramp"]);
            let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            let is_listening = || {
                let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().flatten();
                threads
                    .filter_map(|it| std::fs::read(it.path().join("comm")).ok())
                    .any(|it| it == b"ctrl-c\n")
            };
            assert!((0..6000).any(|_| {
                std::thread::sleep(std::time::Duration::from_millis(10));
                is_listening()
            }));
            Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
            let output = child.wait_with_output().unwrap();
            assert!(output.status.code() == Some(130) && output.stderr.is_empty(), "{output:?}");
            assert_eq!(String::from_utf8_lossy(&output.stdout).contains("was cancelled"), prints);
        }
    }
}
