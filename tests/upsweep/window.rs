//! Starts the real window on a virtual display.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::command_line::upsweep;
use crate::skipping::skip;
use crate::support::has_gpu;

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_real_window_opens_and_saves_a_preset_from_the_keyboard() {
    // Without -noreset the server restarts whenever xdotool leaves, dropping a window that is connecting.
    let server = Command::new("Xvfb")
        .args(["-noreset", "-displayfd", "1", "-screen", "0", "1440x900x24"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut server = match (server.map(Running), Command::new("xdotool").arg("version").output()) {
        (Ok(server), Ok(_)) if has_gpu() => server,
        _ => return skip("the real window", &"it needs Xvfb, xdotool and an adapter"),
    };
    let mut number = String::new();
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
    let (display, folder) = (format!(":{}", number.trim()), tempfile::tempdir().unwrap());
    let mut window = Running(
        upsweep()
            .env("DISPLAY", &display)
            .env("XDG_CONFIG_HOME", folder.path())
            .current_dir(&folder)
            .spawn()
            .unwrap(),
    );

    let xdotool = |arguments: &str| {
        Command::new("xdotool").env("DISPLAY", &display).args(arguments.split(' ')).output().unwrap()
    };
    let (saved, started) = (folder.path().join("stealing-on-a-ramp.ron"), Instant::now());
    // Keys sent before the window listens are lost, so they are sent until they take effect.
    while !saved.exists() {
        assert!(window.0.try_wait().unwrap().is_none(), "the window closed");
        assert!(started.elapsed() < Duration::from_secs(180), "the window never answered");
        xdotool("search --onlyvisible --name ^upsweep$ windowfocus");
        xdotool("key ctrl+s sleep 0.5 key Return sleep 0.5");
    }
    assert_eq!(upsweep::Preset::open(saved).unwrap().title, "Stealing on a ramp");
}
