//! A progress bar on standard error, for runs that take a while.

use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::Control;

const QUIET_START: Duration = Duration::from_millis(400);
const REFRESH: Duration = Duration::from_millis(100);
const STEPS: u64 = 1000;

pub fn showing_progress<T>(work: impl FnOnce(&Control) -> T) -> T {
    let control = &Control::new();
    if !std::io::stderr().is_terminal() {
        return work(control);
    }
    std::thread::scope(|scope| {
        // Dropping the sender ends the watcher's wait.
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:14} {wide_bar} {percent:>3}%");
            let bar =
                ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            let mut wait = QUIET_START;
            while done.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout) {
                let (stage, fraction) = control.progress();
                bar.set_message(stage);
                bar.set_position((fraction * STEPS as f32) as u64);
                wait = REFRESH;
            }
            bar.finish_and_clear();
        });
        work(control)
    })
}
