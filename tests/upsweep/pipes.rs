//! Data that is gzipped, or comes through standard input or another pipe.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;
use upsweep::{Control, Engine, Error, Source};

use crate::data_files::npy;
use crate::support::{assert_says, file, run, spec, try_run};

const MATRIX: &str = "%%MatrixMarket matrix coordinate integer general\n3 3 3\n1 1 3\n2 1 1\n3 3 7\n";

fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Runs a line of bash, in which `$U` is the program. Returns its exit code and all that it printed.
pub fn shell(folder: &Path, line: &str) -> (i32, String) {
    let mut command = Command::new("bash");
    command.args(["-c", line]).env("U", env!("CARGO_BIN_EXE_upsweep")).current_dir(folder);
    let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn json_of(folder: &Path, line: &str) -> Json {
    let (code, text) = shell(folder, &format!("{line} --json"));
    assert_eq!(code, 0, "{line}: {text}");
    serde_json::from_str(&text).unwrap()
}

#[test]
fn every_kind_of_data_comes_every_way() {
    for plain in [b"x\r\n3\r\n1\r\n7\r\n".to_vec(), npy("|u1", "False", "3,", &[3, 1, 7]), MATRIX.into()] {
        // Two gzip files joined are one, as bgzip and pigz write them.
        let joined = [gzipped(&plain[..5]), gzipped(&plain[5..])].concat();
        for contents in [plain, joined] {
            let (folder, _) = file("a.gz", &contents);
            for line in [
                "$U run --input a.gz",
                "cat a.gz | $U run --input -",
                "<a.gz $U run -",
                "$U run <(cat a.gz)",
                "mkfifo pipe; cat a.gz >pipe & $U run pipe",
            ] {
                assert_eq!(json_of(folder.path(), line)["result"], 11, "{line}: {}", contents.escape_ascii());
            }
        }
    }
}

#[test]
fn a_pipe_is_read_once_however_often_its_data_is_used() {
    let (folder, _) = file("a.mtx.gz", gzipped(MATRIX));
    let json = |line: &str| json_of(folder.path(), line);
    assert_eq!(json("$U plan --matrix <(cat a.mtx.gz)")["length"], 3);
    assert_eq!(json("$U run a.mtx.gz")["result"], 11);
    for data in ["--input <(seq 100)", "--input -", "--costs <(seq 100 | gzip)", "--input - --costs -"] {
        let sweep = json(&format!("seq 100 | $U sweep {data} --chunk 1,10 --repeat 1"));
        assert!(
            sweep["cells"].as_array().unwrap().iter().all(|cell| cell["median_us"].is_number()),
            "{sweep}"
        );
    }
}

#[test]
fn what_is_saved_of_standard_input_asks_for_it_again() {
    let (folder, _) = file("-", "100\n");
    let folder = folder.path();
    let saving = "mkdir sub; seq 4 | $U run --input - --save-preset sub/a.ron --record sub/a.upsweep";
    assert_says(shell(folder, saving).1, "sub/a.ron does not hold the data");
    assert_says(std::fs::read_to_string(folder.join("sub/a.ron")).unwrap(), "File(path: \"-\")");
    assert_eq!(json_of(folder, "seq 5 | $U run sub/a.ron")["result"], 15);
    assert_eq!(json_of(folder, "$U run sub/a.upsweep")["result"], 10);
    assert_eq!(json_of(folder, "seq 6 | $U run sub/a.upsweep --op max")["result"], 6);
    assert_says(shell(folder, "$U run sub/a.ron").1, "standard input: it is empty");
    assert_says(shell(folder, "$U run <(seq 3) --save-preset b.ron; $U run b.ron").1, "that pipe is gone");
    assert_eq!(json_of(folder, "$U plan ./- --save-preset c.ron >/dev/null; $U run c.ron")["result"], 100);
}

#[test]
fn archives_and_broken_gzip_are_refused_with_their_cause() {
    let whole = gzipped("1\n".repeat(1000));
    let mut flipped = whole.clone();
    flipped[whole.len() - 6] ^= 1;
    for (bytes, cause) in [
        (&whole[..whole.len() - 9], "gzip data is cut short or damaged"),
        (&flipped, "gzip data is cut short or damaged"),
        (&gzipped([0; 4096]), "it is not text"),
    ] {
        let (_folder, path) = file("a.csv.gz", bytes);
        assert_says(try_run(&spec!(data: Source::file(path, None))).unwrap_err().to_string(), cause);
    }
    let (folder, _) = file("a.mtx", MATRIX);
    let (code, text) = shell(folder.path(), "tar -czf a.tar.gz a.mtx; $U run --matrix a.tar.gz");
    assert!(code == 2 && text.contains("tar archive; unpack it"), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_pipe_that_outgrows_the_address_space_does_not_abort() {
    let (code, text) = shell(Path::new("."), "yes 1 | (ulimit -v 900000; $U run --input -)");
    assert!(code == 3 && text.contains("out of memory"), "{code}: {text}");
}

#[test]
fn the_library_can_cancel_a_wait_for_a_pipe_and_reads_it_anew() {
    let folder = tempfile::tempdir().unwrap();
    shell(folder.path(), "mkfifo pipe");
    let (path, control) = (folder.path().join("pipe"), Control::new());
    let spec = spec!(data: Source::file(&path, None));
    control.cancel();
    assert!(matches!(Engine::new().execute_with(&spec, &control), Err(Error::Cancelled)));
    for number in ["5", "6"] {
        std::thread::scope(|scope| {
            scope.spawn(|| std::fs::write(&path, number).unwrap());
            assert_eq!(run(&spec).result().to_string(), number);
        });
    }
}
