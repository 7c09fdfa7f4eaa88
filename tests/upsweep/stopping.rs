//! Signals, bad output paths and full disks. None of them may harm a file.

use std::fs::{Permissions, read_to_string};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::command_line::upsweep;
use crate::pipes::shell;
use crate::support::file;

fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// The limit catches a hang, and is no measure of speed.
#[track_caller]
fn wait_until(mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < Duration::from_secs(180), "it never got there");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Its standard input stays open, and nothing comes through it.
fn start(folder: &Path, arguments: &str) -> Child {
    let mut command = upsweep();
    command.current_dir(folder).env("TMPDIR", folder).args(arguments.split(' '));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

/// Returns the exit code, and what was printed.
fn stop(mut child: Child, signal: &str) -> (Option<i32>, String) {
    shell(Path::new("."), &format!("kill -{signal} {}", child.id()));
    wait_until(|| child.try_wait().unwrap().is_some());
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_signal_during_a_save_leaves_the_old_file_and_no_other() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let (folder, path) = file("a.json", "old");
        let child = start(folder.path(), "run -n 2^19 --chunk 1 --threads 1 --repeat 1 --perfetto a.json");
        let is_draft = |entry: std::fs::DirEntry| entry.metadata().is_ok_and(|metadata| metadata.len() > 3);
        wait_until(|| folder.path().read_dir().unwrap().flatten().any(is_draft));
        assert_eq!(stop(child, signal).0, Some(code));
        assert_eq!(
            (read_to_string(path).unwrap(), names_in(folder.path())),
            ("old".into(), vec!["a.json".into()])
        );
    }
}

#[test]
fn a_signal_ends_a_benchmark_and_removes_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let child = start(folder.path(), "bench files --rounds 1000");
    wait_until(|| !names_in(folder.path()).is_empty());
    assert_eq!((stop(child, "TERM").0, names_in(folder.path())), (Some(143), vec![]));
}

#[test]
fn a_signal_ends_a_wait_for_data() {
    for command in ["run", "plan", "sweep"] {
        let (folder, path) = file("a.ron", "old");
        shell(folder.path(), "mkfifo pipe");
        let child = start(folder.path(), &format!("{command} pipe --save-preset a.ron"));
        // This returns once the program has opened the other end.
        let _writer = std::fs::File::create(folder.path().join("pipe")).unwrap();
        assert_eq!((stop(child, "INT").0, read_to_string(path).unwrap()), (Some(130), "old".into()));
    }
}

#[test]
fn a_bad_output_path_is_refused_before_the_data_is_read() {
    let mut commands = vec![
        ("run --exclusive --output", "csv"),
        ("run --record", "upsweep"),
        ("run --perfetto", "json"),
        ("run --save-preset", "ron"),
        ("plan --save-preset", "ron"),
        ("sweep --output", "csv"),
        ("sweep --save", "sweep"),
        ("sweep --save-preset", "ron"),
    ];
    commands.extend(cfg!(feature = "gui").then_some(("render --out", "png")));
    for (command, extension) in commands {
        let (folder, locked) = file(&format!("locked.{extension}"), "old");
        let at = |name: &str| folder.path().join(format!("{name}.{extension}"));
        std::fs::set_permissions(&locked, Permissions::from_mode(0o444)).unwrap();
        std::fs::create_dir(at("folder")).unwrap();
        symlink("nowhere/a", at("link")).unwrap();
        let mut cases = vec![
            ("nowhere/a", "there is no folder nowhere"),
            ("link", "there is no folder"),
            ("locked", "it is read-only"),
            ("folder", "it is a folder"),
        ];
        // Not even root can write here.
        cases.extend(cfg!(target_os = "linux").then_some(("/proc/a", "no file can be made in /proc")));
        for (name, cause) in cases {
            let (code, text) =
                shell(folder.path(), &format!("$U {command} {name}.{extension} --input absent.csv"));
            assert!(code == 2 && text.contains(cause), "{command} {name}: {text}");
        }
        assert_eq!((read_to_string(locked).unwrap(), names_in(folder.path()).len()), ("old".into(), 3));
    }
}

#[test]
fn a_save_follows_a_link_to_a_file_that_is_not_there_yet() {
    let folder = tempfile::tempdir().unwrap();
    let line = "mkdir sub; ln -s new.csv sub/b.csv; ln -s sub/b.csv a.csv; $U run --values 3,1 --exclusive --output a.csv";
    assert_eq!(shell(folder.path(), line).0, 0);
    assert_eq!(read_to_string(folder.path().join("sub/new.csv")).unwrap(), "value\n0\n3\n");
    assert!(folder.path().join("a.csv").is_symlink() && folder.path().join("sub/b.csv").is_symlink());
}

#[test]
fn what_the_machine_lacks_has_exit_code_3() {
    let (folder, path) = file("a.npy", "old");
    let (code, text) = shell(folder.path(), "ulimit -f 8; $U run --exclusive --repeat 1 --output a.npy");
    assert!(code == 3 && text.contains("a.npy"), "{code}: {text}");
    assert_eq!((read_to_string(path).unwrap(), names_in(folder.path()).len()), ("old".into(), 1));
    if cfg!(target_os = "linux") {
        let (code, text) = shell(folder.path(), "WGPU_BACKEND=metal $U sweep --backend gpu");
        assert_eq!(code, 3, "{text}");
    }
}
