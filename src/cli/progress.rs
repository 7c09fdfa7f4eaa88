//! A progress bar on standard error for work that takes a while.

use std::io::IsTerminal;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::stop::catch_interrupts;
use crate::Control;
use crate::data::AWAITING_PIPE;

const QUIET_START: Duration = Duration::from_millis(400);
const REFRESH: Duration = Duration::from_millis(100);
const STEPS: u64 = 1000;

/// Draws only on a terminal, and only once the work has taken a moment. Dropping it clears it.
pub struct Bar {
    bar: ProgressBar,
    started: Instant,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{prefix:14} {wide_bar} {percent:>3}% {msg}");
        let bar = ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, started: Instant::now() }
    }

    pub fn show(&self, stage: &'static str, fraction: f32, left: Option<Duration>) {
        if self.started.elapsed() >= QUIET_START {
            self.bar.set_prefix(stage);
            self.bar
                .set_message(left.map(|left| format!("{:#} left", HumanDuration(left))).unwrap_or_default());
            self.bar.set_position((fraction * STEPS as f32) as u64);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

pub fn showing_progress<T>(work: impl FnOnce(&Control) -> T) -> T {
    let control = catch_interrupts();
    if !std::io::stderr().is_terminal() {
        return work(control);
    }
    std::thread::scope(|scope| {
        // Dropping the sender ends the watcher's wait.
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (bar, mut wait) = (Bar::new(), QUIET_START);
            while done.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout) && !control.is_cancelled() {
                match control.progress() {
                    // A bar would be drawn over whatever is being typed.
                    (AWAITING_PIPE, _) if wait == QUIET_START => {
                        super::tell(format_args!("{AWAITING_PIPE}…"))
                    }
                    (AWAITING_PIPE, _) => {}
                    (stage, fraction) => bar.show(stage, fraction, None),
                }
                wait = REFRESH;
            }
        });
        work(control)
    })
}
