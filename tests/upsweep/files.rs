//! Saved arrays, presets and recordings.

use std::path::Path;

use serde_json::json;
use upsweep::{Algorithm, Backend, ElementType, Op, Preset, Recording, Report, Source, Status, Sweep};

use crate::library::solver;
use crate::support::{assert_says, file, has_gpu, json, outputs, reductions, run, scans, spec, try_run};

#[test]
fn a_scans_array_is_saved_and_read_again() {
    let (folder, _) = file("unused", "");
    let base = spec!(algorithm: Algorithm::TwoPassScan, data: Source::Values("3 1 7".into()));
    for name in ["out.npy", "out.csv"] {
        let path = folder.path().join(name);
        run(&base).output().unwrap().save(&path).unwrap();
        assert_eq!(
            outputs(&run(&spec!(op: Op::Max, data: Source::file(&path, None); base))),
            ["3", "4", "11"]
        );
    }
    let path = folder.path().join("located.csv");
    run(&spec!(op: Op::MinLoc; base)).output().unwrap().save(&path).unwrap();
    assert_eq!(std::fs::read_to_string(path).unwrap(), "value,index\n3,0\n1,1\n1,1\n");
}

#[test]
fn every_preset_in_the_folder_is_built_in_and_verifies() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("presets");
    assert_eq!(Preset::built_in().count(), std::fs::read_dir(&folder).unwrap().count());
    for (name, preset) in Preset::built_in() {
        assert_eq!(Preset::open(folder.join(format!("{name}.ron"))).unwrap(), preset);
        if preset.run.backend == Backend::Cpu || has_gpu() {
            let is_wrong = try_run(&preset.run).unwrap().verdict().status == Status::Wrong;
            let text = std::fs::read_to_string(folder.join(format!("{name}.ron"))).unwrap();
            assert_eq!(is_wrong, text.contains("\n    expects: Wrong"), "{name}");
        }
    }
}

#[test]
fn a_preset_leaves_defaults_out_and_moves_with_its_data() {
    let (folder, data) = file("rain.csv", "rain\n1\n2\n");
    let path = folder.path().join("rain.ron");
    Preset::new("Rain", spec!(op: Op::Max, repeat: None, data: Source::file(data, Some("rain"))))
        .save(&path)
        .unwrap();
    let expected = "(\n    version: 1,\n    title: \"Rain\",\n    run: (\n        op: Max,\n        \
                    data: File(path: \"rain.csv\", column: \"rain\"),\n    ),\n)\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);

    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::rename(folder.path(), elsewhere.path().join("moved")).unwrap();
    assert_eq!(json(&run(&Preset::open(elsewhere.path().join("moved/rain.ron")).unwrap().run))["result"], 2);
}

#[test]
fn a_bad_preset_is_refused_with_its_cause() {
    let refusal = |text: &str| {
        let (_folder, path) = file("a.ron", text);
        Preset::open(path).unwrap_err().to_string()
    };
    assert_says(
        refusal("(version: 1,\n run: (\n  chunck: 4))"),
        "line 3: there is no field \"chunck\"; did you mean \"chunk\"?",
    );
    assert_says(refusal("(run: (schedule: stealing))"), "did you mean \"Stealing\"?");
    assert_says(refusal("(version: 99, novelty: 1)"), "newer upsweep");
    assert_says(refusal("(run: ("), "line 1");
    assert_says(refusal("(title:\u{a0}\"a\")"), "a no-break space");
    assert_says(refusal("(title: “a”)"), "a curly quote");
}

#[test]
fn every_kind_of_run_survives_a_recording() {
    let (_folder, path) = file("a.upsweep", "");
    for base in reductions().into_iter().chain(scans()) {
        let report =
            run(&spec!(op: Op::Max, element: Some(ElementType::F32), data: Source::random(20_000, 1); base));
        report.save(&path).unwrap();
        assert_eq!(Report::open(&path).unwrap().to_json(), report.to_json());
    }
}

#[test]
fn a_damaged_recording_is_refused() {
    let whole = include_bytes!("../formats/recording-v1.upsweep");
    let refusal = |bytes: &[u8]| {
        let (_folder, path) = file("a.upsweep", bytes);
        Report::open(path).unwrap_err().to_string()
    };
    for cut in [9, 20, whole.len() / 2, whole.len() - 1] {
        assert_says(refusal(&whole[..cut]), "cut short or damaged");
        let mut flipped = whole.to_vec();
        flipped[cut] ^= 4;
        assert_says(refusal(&flipped), if cut == 9 { "newer upsweep" } else { "cut short or damaged" });
    }
}

/// These files are frozen: every later version must open them.
#[test]
fn version_1_files_open_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    let preset = Preset::open(folder.join("preset-v1.ron")).unwrap();
    assert_eq!(
        (preset.title.as_str(), preset.run.tile.as_slice(), preset.run.final_entries),
        ("Every field", &[2, 2][..], 3)
    );
    assert_eq!(json(&run(&preset.run))["result"], json!([{"min": 0, "max": 22}, {"min": 1, "max": 23}]));

    let report = Report::open(folder.join("recording-v1.upsweep")).unwrap();
    assert_eq!((report.result().to_string(), report.verdict().status), ("8128".to_owned(), Status::Exact));
    assert_eq!(report.trace().map(|trace| (trace.chunks, trace.steals > 0)), Some((16, true)));
}

fn frozen(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name)
}

/// This is frozen too.
#[test]
fn a_recording_of_a_program_opens_whole() {
    let recording = Recording::open(frozen("recording-v2-program.upsweep")).unwrap();
    assert_eq!((recording.len(), recording.is_cut_short(), recording.is_damaged()), (4, false, false));
    let launch =
        |index| (recording.name(index).unwrap(), recording.launch(index).unwrap().trace().unwrap().chunks);
    assert_eq!([0, 1, 2, 3].map(launch), [("squares", 4), ("squares", 4), ("triangle", 2), ("uneven", 2)]);
}

/// So are these.
#[test]
fn version_2_recordings_open_whole() {
    let report = Report::open(frozen("recording-v2.upsweep")).unwrap();
    assert_eq!(report.to_json(), Report::open(frozen("recording-v1.upsweep")).unwrap().to_json());

    for (name, count) in [("recording-v2-launches.upsweep", 4), ("recording-v2-cut-short.upsweep", 3)] {
        let recording = Recording::open(frozen(name)).unwrap();
        assert_eq!(
            (recording.title(), recording.len(), recording.is_cut_short()),
            ("Solver", count, count < 4)
        );
        assert_eq!([0, 1, 2].map(|index| recording.name(index).unwrap()), ["dot", "update", "total"]);
        assert_eq!(recording.launch(1).unwrap().trace().unwrap().chunks, 4);
        assert_eq!(json(&recording.launch(2).unwrap())["result"], 11);
    }
    assert_says(Report::open(frozen("recording-v2-cut-short.upsweep")).unwrap_err().to_string(), "cut short");
}

#[test]
fn a_version_1_recording_is_a_recording_of_one_launch() {
    let recording = Recording::open(frozen("recording-v1.upsweep")).unwrap();
    assert_eq!(
        (recording.len(), recording.name(0), recording.is_cut_short()),
        (1, Some("range-reduce"), false)
    );
    assert_eq!([(); 2].map(|()| recording.launch(0).unwrap().result().to_string()), ["8128"; 2]);
}

#[test]
fn saving_over_the_open_file_loses_nothing() {
    for name in ["recording-v1.upsweep", "recording-v2-launches.upsweep", "recording-v2-cut-short.upsweep"] {
        let bytes = std::fs::read(frozen(name)).unwrap();
        let (_folder, path) = file("a.upsweep", &bytes);
        let recording = Recording::open(&path).unwrap();
        let first = recording.launch(0).unwrap().to_json();
        recording.save(&path).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), bytes);

        // Nor does the program that is run again, and saves under the same name.
        solver(9).save(&path).unwrap();
        assert_eq!(recording.launch(0).unwrap().to_json(), first);
        recording.save(&path).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn what_comes_through_serde_is_checked_and_indexed() {
    let report = Report::open(frozen("recording-v1.upsweep")).unwrap();
    let mut stored = serde_json::to_value(&report).unwrap();
    assert_eq!(serde_json::from_value::<Report>(stored.clone()).unwrap().to_json(), report.to_json());
    stored["trace"]["phases"][0]["chunk"] = 0.into();
    assert_says(serde_json::from_value::<Report>(stored).unwrap_err().to_string(), "contradicts itself");

    for sweep in [Sweep::default(), Sweep::open(frozen("sweep-v1.sweep")).unwrap()] {
        let mut stored = serde_json::to_value(&sweep).unwrap();
        assert_eq!(serde_json::from_value::<Sweep>(stored.clone()).unwrap().to_json(), sweep.to_json());
        stored["axes"] = json!([{"setting": "Chunk", "values": []}]);
        assert_says(serde_json::from_value::<Sweep>(stored).unwrap_err().to_string(), "contradicts itself");
    }
}
