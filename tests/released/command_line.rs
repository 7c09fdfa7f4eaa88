//! The commands, flags, choices and exit codes, and the settings that flags stand for.

use std::path::Path;

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use upsweep::{Preset, RunSpec, Sweep};

use crate::frozen::{self, Hold, assert_holds, assert_kept};
use crate::has_gpu;
use crate::program::{self, text};

/// A folder with the files that the frozen command lines name.
fn workspace() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let copy = |from: &Path, to: &std::ffi::OsStr| {
        std::fs::copy(frozen::folder().join(from), folder.path().join(to)).unwrap()
    };
    for entry in std::fs::read_dir(frozen::folder().join("data")).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &entry.file_name());
    }
    for name in ["preset.ron", "recording.upsweep", "sweep.sweep"] {
        copy(&Path::new("range-reduce-cpu").join(name), name.as_ref());
    }
    copy("library/range.upsweep".as_ref(), "own.upsweep".as_ref());
    copy("library/exact.sweep".as_ref(), "own.sweep".as_ref());
    folder
}

/// Arguments are checked as they are read, so `--help` after them tries them without running them.
#[test]
fn every_command_takes_its_flags_and_their_values() {
    let folder = Path::new(".");
    text(folder, "run --no-such-flag --help", 2);
    text(folder, "run --op nothing --help", 2);
    for (command, flags) in frozen::read("flags.json") {
        if command == "render" && !cfg!(feature = "gui") {
            continue;
        }
        let flags = flags.as_object().unwrap();
        let most = flags.values().map(|values| values.as_array().unwrap().len()).fold(1, usize::max);
        for choice in 0..most {
            let typed = |(flag, values): (&String, &Json)| {
                let value = values.get(choice).or(values.get(0)).and_then(Json::as_str);
                format!(" {flag} {}", value.unwrap_or_default())
            };
            text(folder, &format!("{command}{} --help", flags.iter().map(typed).collect::<String>()), 0);
        }
        let help = text(folder, &format!("{command} -h"), 0);
        let listed: Vec<_> = help.split([' ', ',', '\n']).collect();
        flags.keys().for_each(|flag| assert!(listed.contains(&flag.as_str()), "{command} hides {flag}"));
        if flags.contains_key("--length") {
            text(folder, &format!("{command} -n 100 --help"), 0);
        }
    }
    let suites =
        [("cpu", true), ("tune", true), ("gpu", cfg!(feature = "gpu")), ("window", cfg!(feature = "gui"))];
    for (suite, _) in suites.into_iter().filter(|(_, is_built)| *is_built) {
        text(folder, &format!("bench {suite} --help"), 0);
    }
}

#[test]
fn flags_give_the_settings_that_they_did() {
    let folder = workspace();
    for (line, frozen) in frozen::read("options.json") {
        text(
            folder.path(),
            &format!("plan {line} --save-preset saved.ron"),
            frozen["exit"].as_i64().unwrap(),
        );
        let Some(run) = frozen.get("run") else { continue };
        let saved = json!(Preset::open(folder.path().join("saved.ron")).unwrap().run).to_string();
        let inside = json!(folder.path().join("")).to_string();
        let now: RunSpec = serde_json::from_str(&saved.replace(inside.trim_matches('"'), "")).unwrap();
        assert_eq!(now, serde_json::from_value(run.clone()).unwrap(), "plan {line}");
    }
}

#[test]
fn lists_give_the_sweeps_that_they_did() {
    let folder = workspace();
    for (line, frozen) in frozen::read("sweep-options.json") {
        if line.contains("gpu") && !has_gpu() {
            continue;
        }
        let command = format!("sweep {line} --repeat 1 --budget 0 --save saved.sweep");
        let mut now = program::json(folder.path(), &command, frozen["exit"].as_i64().unwrap());
        if frozen["exit"] == 0 {
            let best = Sweep::open(folder.path().join("saved.sweep")).unwrap().recommended().unwrap();
            (now["exit"], now["algorithm"]) = (json!(0), json!(best.algorithm));
            assert_kept(&command, &frozen, &now);
        }
    }
}

#[test]
fn a_run_saves_what_it_is_asked_to() {
    let folder = workspace();
    let (path, read) = (folder.path(), |name| std::fs::read_to_string(folder.path().join(name)).unwrap());
    let saves = "--output a.csv --record a.upsweep --perfetto a.json --save-preset a.ron";
    text(path, &format!("run --values 3,1,7 --exclusive {saves}"), 0);
    assert_eq!(read("a.csv"), "value\n0\n3\n4\n");
    assert!(serde_json::from_str::<Json>(&read("a.json")).unwrap()["traceEvents"].is_array());
    text(path, "run a.ron --output a.npy", 0);
    for (line, result) in
        [("run a.upsweep", 11), ("run a.ron", 11), ("run a.npy", 7), ("run --input a.csv", 7)]
    {
        assert_eq!(program::json(path, line, 0)["result"], result, "{line}");
    }
}

#[test]
fn a_sweep_saves_what_it_is_asked_to() {
    let folder = workspace();
    text(folder.path(), "sweep sweep.sweep --output a.csv --save a.sweep --save-preset a.ron", 0);
    let table = std::fs::read_to_string(folder.path().join("a.csv")).unwrap();
    let columns = "schedule,chunk,median_us,low_us,high_us,status,best,tied,automatic,rounds,over_best,\
                   speed_up,gb_per_s,share_of_copy,oversubscribed,software,times,reason";
    assert!(table.starts_with(columns) && table.lines().count() == 7, "{table}");
    let best = Sweep::open(folder.path().join("a.sweep")).unwrap().recommended().unwrap();
    assert_eq!(Preset::open(folder.path().join("a.ron")).unwrap().run, best);
    for (language, word) in
        [("kokkos", "Kokkos::"), ("openmp", "#pragma omp"), ("rayon", "par_"), ("upsweep", "pool")]
    {
        let json = program::json(folder.path(), &format!("sweep sweep.sweep --code {language}"), 0);
        assert!(json["code"].as_str().unwrap().contains(word), "{json}");
    }
}

#[cfg(feature = "gui")]
#[test]
fn render_draws_frozen_files() {
    let folder = tempfile::tempdir().unwrap();
    let lines = [
        ("range-reduce-cpu/recording.upsweep", "--view timeline --at 0.5 --light", 0),
        ("range-reduce-cpu/dropped.upsweep", "--view index-space", 1),
        ("range-reduce-gpu/recording.upsweep", "--view data-flow", 0),
        ("hierarchical-scan-cpu/long.upsweep", "--view levels", 0),
        ("blelloch-gpu/recording.upsweep", "--view network --step 2", 0),
        ("team-reduce-cpu/recording.upsweep", "--view plan", 0),
        ("library/exact.sweep", "--view sweep", 0),
        ("brent-kung-cpu/lesson.ron", "--step 2", 0),
    ];
    for (file, options, exit) in lines {
        let name = Path::new(file).file_name().unwrap().to_str().unwrap();
        std::fs::copy(frozen::folder().join(file), folder.path().join(name)).unwrap();
        text(folder.path(), &format!("render {name} {options} --size 1280x720 --out a.svg"), exit);
        let picture = folder.path().join("a.svg");
        assert!(std::fs::read_to_string(&picture).unwrap().contains("</svg>"), "{file}");
        std::fs::remove_file(picture).unwrap();
    }
}

#[test]
fn presets_devices_completions_and_the_version_are_listed() {
    let (folder, frozen) = (Path::new("."), frozen::read("lists.json"));
    let presets = program::json(folder, "presets", 0);
    let wording = |path: &str| ["title", "description"].contains(&path).then_some(Hold::Type);
    for preset in frozen["presets"].as_array().unwrap() {
        let now = presets.as_array().unwrap().iter().find(|now| now["name"] == preset["name"]);
        assert_holds("presets", preset, now.unwrap_or(&Json::Null), &wording);
    }
    let devices = program::json(folder, "devices", 0);
    assert_holds("devices", &frozen["devices"], &devices, &|_| Some(Hold::Type));
    assert_eq!(devices.get(0).is_some(), has_gpu());
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(text(folder, &format!("completions {shell}"), 0).contains("team-size"), "{shell}");
    }
    for flag in ["-V", "--version"] {
        assert_eq!(text(folder, flag, 0).trim(), concat!("upsweep ", env!("CARGO_PKG_VERSION")));
    }
    for line in ["-h", "--help", "help", "help run"] {
        assert!(text(folder, line, 0).contains("upsweep"), "{line}");
    }
}

#[test]
fn exit_codes_keep_their_meanings() {
    let folder = workspace();
    let lines = [
        // With no display, a file that would open in the window is run in the terminal.
        ("", 0),
        ("preset.ron", 0),
        ("recording.upsweep", 0),
        ("sweep.sweep", 0),
        ("steps.npy", 0),
        ("blelloch", 0),
        ("run -n 4096 --fault drop-chunk", 1),
        ("sweep -n 256 --chunk 8,16 --repeat 1 --fault drop-chunk", 1),
        ("no-such-command", 2),
        ("run missing.ron", 2),
        ("run rain.csv", 2),
        ("run --threads 0", 2),
        ("run --output a.csv", 2),
        ("run --no-trace --record a.upsweep", 2),
        ("run --record a.txt", 2),
        ("run own.upsweep --chunk 4", 2),
        ("run sweep.sweep", 2),
        ("sweep own.sweep --chunk 4,8", 2),
        ("run -n 2^50", 3),
    ];
    for (line, exit) in lines {
        text(folder.path(), line, exit);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_ends_a_run_with_130() {
    const SIGINT_BIT: u64 = 1 << 1;
    let mut command = program::command(Path::new("."), "run --workload ramp --threads 1 --repeat 1000000");
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    let id = child.id();
    let catches_it = || {
        let status = std::fs::read_to_string(format!("/proc/{id}/status")).unwrap();
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(caught.trim(), 16).unwrap() & SIGINT_BIT != 0
    };
    for _ in (0..3000).take_while(|_| !catches_it()) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {id}")]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
