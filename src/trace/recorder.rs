//! Recording on the CPU. It is a type parameter: [`Off`] is zero-sized and reads no clock, and
//! [`Live`] gives each worker a log of its own, so that nothing is shared while they run.

use std::ops::Range;

use web_time::Instant;

use super::model::{Model, Units};
use super::{Event, JoinEvent, Lane, LevelState, Mark, Operands, Pass, Span, Timer, Trace, Track};
use crate::data::{Costs, Prices};
use crate::host;
use crate::op::Value;
use crate::text::grouped;

/// Past this, a pass's consecutive claims are merged into fewer spans.
const BUDGET_BYTES: u64 = 1 << 30;
/// Asking the system for less would only add to the time of a short run.
const ALWAYS_GRANTED: u64 = 16 << 20;
const SPAN_BYTES: u64 = 32;
const MARKS_IN_A_LANE: usize = 1 << 16;

pub trait Record: Sync {
    type Log: Log;

    fn live(&mut self) -> Option<&mut Live>;

    /// Starts a pass of about `claims` claims, whose values take `value_bytes` each.
    fn open(&mut self, claims: u64, value_bytes: usize, pass: impl FnOnce() -> Pass);

    /// A log for the next lane of the open pass.
    fn log(&self, lane: impl FnOnce() -> Lane) -> Self::Log;

    /// Ends the open pass.
    fn close(&mut self, logs: impl IntoIterator<Item = Self::Log>);
}

pub trait Log: Send {
    fn live(&mut self) -> Option<&mut LiveLog>;

    #[inline(always)]
    fn now(&mut self) -> u64 {
        self.live().map_or(0, |log| log.time())
    }

    #[inline(always)]
    fn on_record(&mut self, write: impl FnOnce(&mut LiveLog)) {
        if let Some(log) = self.live() {
            write(log);
        }
    }
}

pub struct Off;

impl Record for Off {
    type Log = Self;

    #[inline(always)]
    fn live(&mut self) -> Option<&mut Live> {
        None
    }

    fn open(&mut self, _claims: u64, _value_bytes: usize, _pass: impl FnOnce() -> Pass) {}

    fn log(&self, _lane: impl FnOnce() -> Lane) -> Self {
        Self
    }

    fn close(&mut self, _logs: impl IntoIterator<Item = Self>) {}
}

impl Log for Off {
    #[inline(always)]
    fn live(&mut self) -> Option<&mut LiveLog> {
        None
    }
}

#[derive(Clone)]
enum Clock {
    Measured(Instant),
    Simulated(Model),
}

impl Clock {
    #[inline]
    fn now(&self) -> u64 {
        match self {
            Self::Measured(epoch) => epoch.elapsed().as_nanos() as u64,
            Self::Simulated(model) => model.now as u64,
        }
    }

    #[inline]
    fn charge(&mut self, price: impl FnOnce(&Model) -> f64) {
        if let Self::Simulated(model) = self {
            model.now += price(model);
        }
    }

    #[inline]
    fn advance_to(&mut self, time: u64) {
        self.charge(|model| (time as f64 - model.now).max(0.0));
    }
}

/// As much of `bytes` as the system would give to columns that grow by doubling.
fn granted(mut bytes: u64) -> u64 {
    while bytes > ALWAYS_GRANTED
        && host::zeroed::<u8>("the trace", 3 * bytes).map(std::hint::black_box).is_err()
    {
        bytes /= 2;
    }
    bytes
}

pub struct Live {
    clock: Clock,
    trace: Trace,
    budget_bytes: u64,
}

impl Live {
    /// Starts the clock.
    pub fn measured(length: u64) -> Self {
        Self::new(Clock::Measured(Instant::now()), Timer::Host, length)
    }

    pub fn simulated(costs: &Costs, prices: Prices, threads: u64) -> Self {
        Self::new(Clock::Simulated(Model::new(costs, prices, threads)), Timer::Simulated, costs.length)
    }

    fn new(clock: Clock, timer: Timer, length: u64) -> Self {
        Self { clock, trace: Trace { timer, length, ..Trace::default() }, budget_bytes: BUDGET_BYTES }
    }

    #[cfg(test)]
    pub fn with_budget(self, budget_bytes: u64) -> Self {
        Self { budget_bytes, ..self }
    }

    /// Tells the simulated clock that the open pass's units each cost `entries` joins, whatever
    /// items they stand for.
    pub fn charge_by_entries(&mut self, entries: u64) {
        if let Clock::Simulated(model) = &mut self.clock {
            model.units = Units::Entries(entries);
        }
    }

    /// Records a join that the caller did after a pass.
    pub fn join(&mut self, operands: Operands, value: Value) {
        self.clock.charge(|model| model.prices.claim_ns);
        self.trace.joins.push(JoinEvent { time: self.clock.now(), by: 0, operands, value });
    }

    /// Nanoseconds since the start.
    pub fn now(&self) -> u64 {
        self.clock.now()
    }

    pub fn level(&mut self, level: LevelState) {
        self.trace.levels.push(level);
    }

    /// Adds a track to the latest pass.
    pub fn track<V: Into<Value>>(&mut self, name: &str, first: u64, values: impl Iterator<Item = V>) {
        self.trace.tracks.push(Track::new(name, self.trace.passes.len().saturating_sub(1), first, values));
    }

    pub fn note(&mut self, note: String) {
        if !self.trace.notes.contains(&note) {
            self.trace.notes.push(note);
        }
    }

    pub fn trace_mut(&mut self) -> &mut Trace {
        &mut self.trace
    }

    /// The trace so far, which is not yet [`finished`](Trace::finished).
    pub fn into_trace(self) -> Trace {
        self.trace
    }
}

impl Record for Live {
    type Log = LiveLog;

    #[inline(always)]
    fn live(&mut self) -> Option<&mut Live> {
        Some(self)
    }

    fn open(&mut self, claims: u64, value_bytes: usize, pass: impl FnOnce() -> Pass) {
        let mut pass = pass();
        let span_bytes = SPAN_BYTES + 2 * value_bytes as u64;
        let most_spans =
            (granted(self.budget_bytes.min(claims.saturating_mul(span_bytes))) / span_bytes).max(1);
        pass.merged = claims.div_ceil(most_spans).max(1);
        if pass.merged > 1 {
            let merged = grouped(pass.merged);
            self.note(format!(
                "To bound the trace, each span stands for up to {merged} chunks, without their partials."
            ));
        }
        if let Clock::Simulated(model) = &mut self.clock {
            model.open(&pass.space, claims);
        }
        let now = self.clock.now();
        pass.time = now..now;
        self.clock.charge(|model| model.prices.launch_ns);
        self.trace.passes.push(pass);
    }

    fn log(&self, lane: impl FnOnce() -> Lane) -> LiveLog {
        LiveLog {
            clock: self.clock.clone(),
            lane: lane(),
            joins: Vec::new(),
            merged: self.trace.passes.last().map_or(1, |pass| pass.merged),
            pending: None,
            dropped_marks: false,
        }
    }

    fn close(&mut self, logs: impl IntoIterator<Item = LiveLog>) {
        let mut lanes = Vec::new();
        for (by, mut log) in logs.into_iter().enumerate() {
            log.flush();
            self.clock.advance_to(log.clock.now());
            self.trace.joins.extend(log.joins.into_iter().map(|join| JoinEvent { by, ..join }));
            if log.dropped_marks {
                let kept = grouped(MARKS_IN_A_LANE as u64);
                self.note(format!(
                    "To bound the trace, each thread kept its first {kept} waits and collectives."
                ));
            }
            lanes.push(log.lane);
        }
        let end = lanes.iter().map(Lane::end).fold(self.clock.now(), u64::max);
        if let Some(pass) = self.trace.passes.last_mut() {
            (pass.time.end, pass.lanes) = (end, lanes);
        }
    }
}

pub struct LiveLog {
    clock: Clock,
    lane: Lane,
    joins: Vec<JoinEvent>,
    merged: u64,
    /// A merged span that is still growing, and how many claims it holds.
    pending: Option<(Span, u64)>,
    dropped_marks: bool,
}

impl Log for LiveLog {
    #[inline(always)]
    fn live(&mut self) -> Option<&mut LiveLog> {
        Some(self)
    }
}

impl LiveLog {
    #[inline]
    pub fn time(&self) -> u64 {
        self.clock.now()
    }

    /// The time of `units` that were claimed by `start` and have just been run.
    #[inline]
    pub fn ran(&mut self, start: u64, units: &Range<u64>) -> Range<u64> {
        let Clock::Simulated(model) = &mut self.clock else { return start..self.time() };
        model.run(units)..self.time()
    }

    /// Records `units`, claimed at `start` and just run. The simulated clock charges for `items` of work.
    pub fn ran_for(&mut self, start: u64, items: u64, span: Span) {
        self.charge(|prices| prices.claim_ns);
        let start = if matches!(self.clock, Clock::Simulated(_)) { self.time() } else { start };
        self.charge_for_work(items, 0);
        self.span(Span { time: start..self.time(), ..span });
    }

    /// Moves the simulated clock on by a price. A real one moves by itself.
    #[inline]
    pub fn charge(&mut self, price: impl FnOnce(&Prices) -> f64) {
        self.clock.charge(|model| price(&model.prices));
    }

    /// Moves the simulated clock on by one reading of `items`.
    #[inline]
    pub fn charge_for(&mut self, items: &Range<u64>) {
        self.clock.charge(|model| model.price_of(items));
    }

    /// Moves the simulated clock on by reading so many items, and by so many rounds.
    #[inline]
    pub fn charge_for_work(&mut self, items: u64, rounds: u64) {
        self.clock.charge(|model| model.price_of_work(items, rounds));
    }

    /// Moves the simulated clock on to `time`.
    #[inline]
    pub fn wait_until(&mut self, time: u64) {
        self.clock.advance_to(time);
    }

    #[inline]
    pub fn span(&mut self, span: Span) {
        self.lane.tally(&span);
        if self.merged == 1 {
            return self.lane.push(&span);
        }
        match &mut self.pending {
            Some((merged, claims)) if *claims < self.merged && merged.stolen_from == span.stolen_from => {
                merged.time.end = span.time.end;
                merged.units = merged.units.start.min(span.units.start)..merged.units.end.max(span.units.end);
                merged.running = span.running;
                *claims += 1;
            }
            _ => {
                self.flush();
                self.pending = Some((Span { partial: Value::default(), ..span }, 1));
            }
        }
    }

    fn flush(&mut self) {
        if let Some((span, _)) = self.pending.take() {
            self.lane.push(&span);
        }
    }

    /// Records an event that began at `start` and has just ended.
    pub fn mark(&mut self, start: u64, event: Event) {
        let time = start..self.time();
        // A merged span takes in the waits between its claims too.
        if event.is_wait() && (event != Event::Rendezvous || self.merged > 1) {
            self.lane.waited += time.end - time.start;
        }
        if self.lane.marks.len() < MARKS_IN_A_LANE {
            self.lane.marks.push(Mark { time, event });
        } else {
            self.dropped_marks = true;
        }
    }

    pub fn join(&mut self, operands: Operands, value: Value) {
        self.joins.push(JoinEvent { time: self.time(), by: 0, operands, value });
    }
}
