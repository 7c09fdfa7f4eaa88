//! Carries out a request for the sliders' times.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use crate::Control;
use crate::app::Timed;
use crate::run::Engine;
use crate::spec::{Choice, RunSpec, Setting};
use crate::tune::Time;

/// Bars arrive no more often than this, on the simulated clock and on a real one.
const REPORT_GAPS: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(400)];
/// Lets the window draw what it was sent before the next real time is taken.
const FRAME_PAUSE: Duration = Duration::from_millis(8);
const FRAME_PAUSES: u32 = 8;

/// Times `spec` with its `settings` at each list of values, until that is cancelled or has taken `budget`.
pub fn time_stops(
    (spec, settings, wanted): (&RunSpec, &[Setting], Vec<Vec<Choice>>),
    engine: &mut Engine,
    (control, budget): (&Arc<Control>, Duration),
    mut send: impl FnMut(Timed),
) {
    let (started, is_real) = (Instant::now(), !spec.is_simulated());
    let (mut spec, mut left, mut readings, mut sent) = (spec.clone(), wanted.len(), Vec::new(), started);
    let mut report =
        |readings, left, is_over| send(Timed { control: control.clone(), readings, left, is_over });
    let pause = || {
        let pauses = (0..FRAME_PAUSES).take_while(|_| is_real && !control.is_cancelled());
        pauses.for_each(|_| crate::host::sleep(FRAME_PAUSE));
    };
    pause();
    engine.in_series(|engine| {
        for values in wanted.into_iter().take_while(|_| started.elapsed() < budget) {
            if sent.elapsed() > REPORT_GAPS[usize::from(is_real)] && !readings.is_empty() {
                report(std::mem::take(&mut readings), left, false);
                pause();
                sent = Instant::now();
            }
            settings.iter().zip(&values).for_each(|(setting, value)| setting.set(&mut spec, value));
            let Ok(reading) = Time::of(&spec, engine, control) else { break };
            readings.push((values, reading));
            left -= 1;
        }
    });
    report(readings, left, true);
}
