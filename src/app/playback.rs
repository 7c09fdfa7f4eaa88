//! The playhead, and the part of the run that the timeline shows.

use std::ops::Range;

use crate::replay::{Breakpoints, Code, next_event, previous_event};
use crate::run::Report;
use crate::trace::Trace;

/// At 1×, a run plays in about this long.
const RUN_SECONDS: f64 = 9.0;
/// A short pass is slowed down to last this long, or a scan's upper levels would flash by.
const PHASE_SECONDS: f64 = 0.7;
/// The time for values to travel along a network's wires.
const NETWORK_STEP_SECONDS: f64 = 1.1;
const STEP_SECONDS: f64 = 0.3;
/// With no more joins than this, playing pauses on each.
const MOST_JOINS_TO_PAUSE_ON: usize = 32;
/// In lengths of the run on show.
const LONGEST_OUTLINE: f64 = 4.0;
const NARROWEST_VIEW_NS: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Time,
    Steps,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Toggle,
    Forward,
    Back,
    /// To this many nanoseconds from the start.
    Seek(f64),
    Speed(f64),
    Pace(Pace),
    /// Scales the view about a time, or else about the playhead.
    Zoom {
        factor: f64,
        about: Option<f64>,
    },
    /// By this share of the view.
    Pan(f64),
    ResetView,
    /// Shows this time, with a margin.
    Fit(Range<u64>),
    ToggleLoop,
    BreakOn(Breakpoints),
}

#[derive(Clone)]
pub struct Playback {
    position: f64,
    pub playing: bool,
    pub speed: f64,
    pub pace: Pace,
    pub looping: bool,
    pub breakpoints: Breakpoints,
    /// Seconds left of a pause on an event.
    holding: f64,
    pub view: Range<f64>,
    /// The view ends here at the latest.
    horizon: f64,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            position: 0.0,
            playing: false,
            speed: 1.0,
            pace: Pace::Time,
            looping: false,
            breakpoints: Breakpoints::default(),
            holding: 0.0,
            view: 0.0..1.0,
            horizon: 1.0,
        }
    }
}

impl Playback {
    pub fn cursor(&self) -> u64 {
        self.position as u64
    }

    /// Playing from the start at the usual pace, with the same part of the run in view.
    pub fn replayed(&self) -> Self {
        Self { view: self.view.clone(), horizon: self.horizon, playing: true, ..Self::default() }
    }

    pub fn start(&mut self, trace: Option<&Trace>) {
        let view = 0.0..trace.map_or(1.0, |trace| trace.end as f64);
        *self =
            Self { position: 0.0, playing: trace.is_some(), holding: 0.0, horizon: view.end, view, ..*self };
    }

    /// Widens the view for a longer run behind this one, though not so far that this is lost.
    pub fn make_room_for(&mut self, end: u64) {
        self.horizon = (end as f64).clamp(self.horizon, LONGEST_OUTLINE * self.horizon);
        self.view = 0.0..self.horizon;
    }

    pub fn advance(&mut self, report: &Report, seconds: f64) {
        let Some(trace) = report.trace.as_ref().filter(|_| self.playing) else { return };
        self.holding -= seconds * self.speed;
        if self.holding > 0.0 {
            return;
        }
        let before = self.cursor();
        (self.position, self.holding) = match self.pace {
            _ if before >= trace.end && self.looping => (0.0, STEP_SECONDS),
            Pace::Steps => (next_event(trace, self.cursor()) as f64, STEP_SECONDS),
            Pace::Time => self.after(trace, seconds * self.speed),
        };
        self.playing = self.cursor() < trace.end || self.looping;
        let (lines, now) = (self.breakpoints.lines, self.cursor());
        let on_line = (!lines.is_empty()).then(|| Code::new(report, trace).first_of(lines, before, now));
        let other = self.breakpoints.first_between(trace, report.verdict.wrong_at, before, now);
        if let Some(stop) = on_line.flatten().into_iter().chain(other).min() {
            self.pause_at(stop as f64);
        }
    }

    /// The position `seconds` later, and how long to pause there.
    fn after(&self, trace: &Trace, seconds: f64) -> (f64, f64) {
        let cursor = self.cursor();
        if let Some(network) = &trace.network {
            let lasts = NETWORK_STEP_SECONDS.min(RUN_SECONDS / network.times.len() as f64);
            let (from, to) =
                (network.end_of(network.steps_by(cursor)) as f64, next_event(trace, cursor) as f64);
            let position = (self.position + (to - from) * seconds / lasts).min(to);
            return (position, if position == to { 0.3 * lasts } else { 0.0 });
        }
        let (mut rate, mut stop) = (trace.end as f64 / RUN_SECONDS, trace.end);
        match trace.passes.iter().map(|pass| &pass.time).find(|time| time.end > cursor) {
            Some(time) if time.start > cursor => stop = time.start,
            Some(time) => {
                let lasts = PHASE_SECONDS.min(RUN_SECONDS / trace.passes.len() as f64);
                (rate, stop) = (rate.min((time.end - time.start) as f64 / lasts), time.end);
            }
            None => {}
        }
        let position = (self.position + rate * seconds).min(stop as f64);
        match trace.joins.iter().find(|join| join.time > cursor) {
            Some(join) if join.time as f64 <= position && trace.joins.len() <= MOST_JOINS_TO_PAUSE_ON => {
                (join.time as f64, STEP_SECONDS)
            }
            _ => (position, 0.0),
        }
    }

    pub fn apply(&mut self, trace: &Trace, wanted: Move) {
        let (end, width) = (self.horizon.max(trace.end as f64), self.view.end - self.view.start);
        match wanted {
            Move::Toggle if self.cursor() >= trace.end => (self.position, self.playing) = (0.0, true),
            Move::Toggle => self.playing = !self.playing,
            Move::Forward => self.pause_at(next_event(trace, self.cursor()) as f64),
            Move::Back => self.pause_at(previous_event(trace, self.cursor()) as f64),
            Move::Seek(time) => self.pause_at(time.clamp(0.0, trace.end as f64)),
            Move::Speed(speed) => self.speed = speed,
            Move::Pace(pace) => self.pace = pace,
            Move::Zoom { factor, about } => {
                let about = about.unwrap_or(self.position).clamp(self.view.start, self.view.end);
                let scaled = (width / factor).max(NARROWEST_VIEW_NS).min(end);
                self.show(about - (about - self.view.start) * scaled / width, scaled, end);
            }
            Move::Pan(share) => self.show(self.view.start + share * width, width, end),
            Move::ResetView => self.view = 0.0..end,
            Move::Fit(time) => {
                let fitted = (1.5 * (time.end - time.start) as f64).max(NARROWEST_VIEW_NS).min(end);
                self.show((time.start + time.end) as f64 / 2.0 - fitted / 2.0, fitted, end);
            }
            Move::ToggleLoop => self.looping = !self.looping,
            Move::BreakOn(breakpoints) => self.breakpoints = breakpoints,
        }
    }

    fn pause_at(&mut self, position: f64) {
        (self.position, self.playing, self.holding) = (position, false, 0.0);
    }

    fn show(&mut self, start: f64, width: f64, end: f64) {
        let start = start.min(end - width).max(0.0);
        self.view = start..start + width;
    }
}
