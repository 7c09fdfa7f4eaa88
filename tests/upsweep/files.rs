//! Data files, presets and recordings.

use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::TempDir;
use upsweep::{Algorithm, Backend, ElementType, Op, Preset, Report, Source, Status};

use crate::support::{has_gpu, json, outputs, reductions, run, scans, spec, try_run};

fn file(name: &str, contents: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    (folder, path)
}

/// The running sums of a file's numbers, or the message that refuses it.
fn read(
    name: &str,
    contents: impl AsRef<[u8]>,
    column: Option<&str>,
    element: Option<ElementType>,
) -> String {
    let (_folder, path) = file(name, contents);
    let spec = spec!(algorithm: Algorithm::TwoPassScan, data: Source::file(path, column), element: element);
    try_run(&spec).map_or_else(|error| error.to_string(), |report| outputs(&report).join(" "))
}

#[track_caller]
fn assert_says(message: String, words: &str) {
    assert!(message.contains(words), "{message}");
}

#[test]
fn csv_columns_are_found() {
    for (text, column) in [
        ("day,rain\nmon,1.5\ntue,2\n", Some("rain")),
        ("day,rain\nmon,1.5\ntue,2", None),
        ("\u{feff}Rain ;day\r\n\r\n\"1.5\";mon\r\n;tue\r\n2;wed\r\n", Some("rain")),
        ("mon\t1.5\ntue\t2\n", Some("2")),
        ("1.5\n2\n", None),
    ] {
        assert_eq!(read("a.csv", text, column, None), "1.5 3.5", "{text:?}");
    }
    assert_eq!(read("a.csv", "n\n9007199254740993\n", None, None), "9007199254740993");
}

#[test]
fn skipped_cells_and_a_row_of_totals_are_noted() {
    let (_folder, path) = file("a.csv", "day,rain\nmon,1\ntue,\nTotal,1\n");
    let notes = run(&spec!(data: Source::file(path, None))).plan().notes().join(" ");
    assert_says(notes, "Skipped 1 empty cell. Line 4 looks like a row of totals");
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let refusal = |text, column, element| read("a.csv", text, column, element);
    assert_says(refusal("a,rain\n1,2\n", Some("rian"), None), "did you mean \"rain\"?");
    assert_says(refusal("a,b\n1,2\n", None, None), "choose a column of numbers: a, b");
    assert_says(refusal("a\r\n1\r\n\r\nn/a\r\n", None, None), "line 4: \"n/a\" is not a number");
    assert_says(refusal("a,b\n1,2\n1,2,5\n", Some("b"), None), "line 3: 3 cells");
    assert_says(refusal("a\n1\n-1\n", None, Some(ElementType::U32)), "line 3: \"-1\" does not fit in u32");
    assert_says(refusal("a\n1.5\n", None, Some(ElementType::I32)), "not a whole number");
    assert_says(refusal("a\n1e60\n", None, Some(ElementType::F32)), "does not fit in f32");
    assert_says(refusal("", None, None), "it is empty");
}

fn npy(dtype: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn npy_arrays_are_read_in_their_own_type_and_order() {
    let sums = |bytes| read("a.npy", bytes, None, None);
    assert_eq!(sums(npy(">i2", "False", "2,", &[0xff, 0xfe, 1, 0])), "-2 254");
    assert_eq!(sums(npy("|u1", "True", "2, 3", &[1, 8, 2, 16, 4, 32])), "1 3 7 15 31 63");
    assert_eq!(sums(npy("<f8", "False", "", &2.5f64.to_le_bytes())), "2.5");
    assert_says(sums(npy("<u4", "False", "1000000000000,", &[0; 8])), "cut short");
    assert_says(sums(npy("<c8", "False", "1,", &[0; 8])), "not an integer");
    assert_says(sums(b"a,b\n1,2\n3,4\n5,6".to_vec()), "not a NumPy");
    assert_says(
        read("a.npy", npy("<i1", "False", "1,", &[0xff]), None, Some(ElementType::U32)),
        "-1, at index 0",
    );
}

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
            run(&preset.run);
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
