//! Calling the `upsweep` program.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value as Json;

/// The program with no display, so that it never opens a window.
pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_upsweep"));
    for display in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        command.env_remove(display);
    }
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

#[track_caller]
fn check_exit(output: &Output, exit: i64, what: &str) {
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code().map(i64::from), Some(exit), "{what}\n{complaint}");
    assert!(exit < 2 || !complaint.is_empty(), "{what} was refused without a reason");
}

/// What the program prints, given that it must end with `exit`.
#[track_caller]
pub fn text(folder: &Path, arguments: &str, exit: i64) -> String {
    let output = command(folder, arguments).output().unwrap();
    check_exit(&output, exit, &format!("upsweep {arguments}, in {}", folder.display()));
    String::from_utf8(output.stdout).unwrap()
}

/// The JSON that the program prints, or null if it refuses.
#[track_caller]
pub fn json(folder: &Path, arguments: &str, exit: i64) -> Json {
    let text = text(folder, &format!("{arguments} --json"), exit);
    if exit < 2 { serde_json::from_str(&text).unwrap() } else { Json::Null }
}
