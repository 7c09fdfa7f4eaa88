//! Turns what the device logged and left in its buffers into a trace.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::array::Binding;
use super::program::{Prepared, Ran};
use crate::op::Value;
use crate::plan;
use crate::text::grouped;
use crate::trace::{Event, Kept, Lane, Mark, Pass, Role, Span, Trace, Workgroup};
use crate::{Control, Result};

/// A pass with more workgroups logs every k-th.
const MOST_LOGGED: u64 = 1 << 15;
/// Workgroups that log only their order may be so brief that more tickets would slow them by over 10%.
const MOST_ORDERED: u64 = 1 << 14;
/// The layout of `wgsl/log_on.wgsl`, in bytes.
const HEADER: usize = 8;
const ENTRY_FIELDS: usize = 20;

/// What a pass's workgroups log beside their order.
#[derive(Clone, Copy, PartialEq)]
pub enum Logs {
    Order,
    /// Partials, and the inside of the first of these workgroups.
    Partials(plan::Workgroup),
    /// Partials, prefixes and look-backs.
    LookBacks,
}

impl Logs {
    /// The values that `wgsl/log_lanes.wgsl` puts at the end of the journal.
    fn lane_values(self) -> usize {
        let Self::Partials(group) = self else { return 0 };
        (group.invocations() + group.invocations() / group.cluster) as usize
    }
}

/// A pass as the trace will show it, and the buffer that it logs into.
pub struct Capture {
    pub pass: Pass,
    pub journal: Option<Binding>,
    logs: Logs,
}

pub type Epilogue = dyn Fn(Logged, &mut Trace) -> Result<()>;

/// What a run left behind for its [`Epilogue`].
pub struct Logged<'a> {
    prepared: &'a Prepared<'a>,
    control: &'a Control,
    /// Before `final`.
    pub total: &'a Value,
    /// The workgroup that arrived last, if that one joined the partials.
    pub last: Option<u64>,
    /// Of the pass that logs look-backs, unless it was sampled.
    pub tiles: &'a [Entry],
}

impl Logged<'_> {
    /// The first `entries` values in `buffer`.
    pub fn kept(&self, buffer: &Binding, entries: u64) -> Result<Kept> {
        let Prepared { gpu, layout, .. } = self.prepared;
        let width = layout.bytes() as u64;
        let bytes = gpu.read(buffer, 0..entries * width, self.control)?;
        Ok(Kept::new(entries, |entry| layout.read(&bytes[(entry * width) as usize..])))
    }
}

/// What one workgroup logged.
pub struct Entry {
    unit: u64,
    tickets: Range<u64>,
    look_back: (u32, u32),
    pub partial: Value,
    pub prefix: Value,
}

fn word(bytes: &[u8], position: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[position])
}

impl Prepared<'_> {
    fn entry_bytes(&self) -> usize {
        ENTRY_FIELDS + 2 * self.layout.bytes()
    }

    pub fn capture(&mut self, mut pass: Pass, logs: Logs) -> Capture {
        let most = if logs == Logs::Order { MOST_ORDERED } else { MOST_LOGGED };
        pass.sampled_every = pass.space.count.div_ceil(most).max(1);
        let entries = pass.space.count.div_ceil(pass.sampled_every).max(1);
        let bytes = HEADER + entries as usize * self.entry_bytes() + logs.lane_values() * self.layout.bytes();
        let journal = self.record.then(|| self.gpu.storage(bytes as u64));
        self.clears.extend(journal.clone());
        Capture { pass, journal, logs }
    }

    /// The trace of the last run, which gave `ran`.
    pub fn trace(&self, ran: &Ran, control: &Control) -> Result<Trace> {
        let mut trace = Trace {
            timer: ran.timer,
            ordered_only: true,
            length: self.length,
            identity: ran.identity.clone(),
            ..Trace::default()
        };
        if !ran.had_timestamps {
            trace.notes.push("The device gave no usable timestamps, so its passes are spaced evenly within the host's time.".to_owned());
        }
        let (mut last, mut tiles) = (None, Vec::new());
        for (compute, time) in self.passes.iter().chain(&self.rescue).zip(&ran.passes) {
            let Capture { pass, journal, logs } = &compute.capture;
            let Some(journal) = journal else { continue };
            let journal = self.gpu.read(journal, 0..journal.size, control)?;
            last = last.or(u64::from(word(&journal, 1)).checked_sub(1));
            if let (Logs::Partials(group), None) = (logs, &trace.workgroup) {
                let logged = journal[journal.len() - logs.lane_values() * self.layout.bytes()..]
                    .chunks(self.layout.bytes());
                let mut values = logged.map(|bytes| self.layout.read(bytes));
                let lanes = values.by_ref().take(group.invocations() as usize).collect();
                trace.workgroup =
                    Some(Workgroup { lanes, subgroups: values.filter(|_| group.cluster > 1).collect() });
            }
            let entries = self.entries(pass, &journal, *logs);
            let start = time.start.max(trace.passes.last().map_or(0, |before| before.time.end));
            trace.passes.push(laid_out(pass.clone(), start..time.end.max(start), &entries, *logs));
            if pass.sampled_every > 1 {
                let every = grouped(pass.sampled_every);
                trace
                    .notes
                    .push(format!("To bound the trace, \"{}\" logged one workgroup in {every}.", pass.name));
            } else if *logs == Logs::LookBacks {
                tiles = entries;
            }
        }
        if ran.passes.len() > self.passes.len() {
            trace.notes.push(
                "The last workgroup could not see every partial, so a second dispatch joined them."
                    .to_owned(),
            );
        }
        if let Some(epilogue) = &self.epilogue {
            epilogue(Logged { prepared: self, control, total: &ran.total, last, tiles: &tiles }, &mut trace)?;
        }
        Ok(trace)
    }

    /// One entry for each time that a logged workgroup ran, up to twice, in the order of units.
    fn entries(&self, pass: &Pass, journal: &[u8], logs: Logs) -> Vec<Entry> {
        let units = (0..pass.space.count).step_by(pass.sampled_every as usize);
        let mut entries = Vec::new();
        for (unit, bytes) in units.zip(journal[HEADER..].chunks(self.entry_bytes())) {
            let value = |number: usize, logged: bool| {
                if logged {
                    self.layout.read(&bytes[ENTRY_FIELDS + number * self.layout.bytes()..])
                } else {
                    Value::default()
                }
            };
            entries.extend((0..word(bytes, 0).min(2)).map(|_| Entry {
                unit,
                tickets: word(bytes, 1).into()..word(bytes, 2).into(),
                look_back: (word(bytes, 3), word(bytes, 4)),
                partial: value(0, logs != Logs::Order),
                prefix: value(1, logs == Logs::LookBacks),
            }));
        }
        entries
    }
}

/// Spreads the tickets evenly over the pass's time, and puts each workgroup in the first free slot.
fn laid_out(mut pass: Pass, time: Range<u64>, entries: &[Entry], logs: Logs) -> Pass {
    let tickets = entries.iter().map(|entry| entry.tickets.end).max().unwrap_or(0) + 1;
    let duration = (time.end - time.start).max(tickets);
    let instant =
        |ticket: u64| time.start + (u128::from(duration) * u128::from(ticket) / u128::from(tickets)) as u64;
    let mut started: Vec<&Entry> = entries.iter().collect();
    started.sort_by_key(|entry| entry.tickets.start);
    let (mut busy, mut free) = (BinaryHeap::new(), BinaryHeap::new());
    for entry in started {
        while let Some(&Reverse((_, slot))) =
            busy.peek().filter(|Reverse((end, _))| *end < entry.tickets.start)
        {
            busy.pop();
            free.push(Reverse(slot));
        }
        let slot = free.pop().map_or(pass.lanes.len(), |Reverse(slot)| slot);
        if slot == pass.lanes.len() {
            pass.lanes.push(Lane::new(Role::Slot, None));
        }
        busy.push(Reverse((entry.tickets.end, slot)));
        let span = Span {
            time: instant(entry.tickets.start)..instant(entry.tickets.end),
            units: entry.unit..entry.unit + 1,
            stolen_from: None,
            partial: entry.partial.clone(),
            running: entry.prefix.clone(),
        };
        let lane = &mut pass.lanes[slot];
        lane.tally(&span);
        lane.push(&span);
        if logs == Logs::LookBacks {
            let (distance, fallbacks) = entry.look_back;
            let event = Event::LookBack { tile: entry.unit, distance, fallbacks };
            lane.marks.push(Mark { time: span.time.start..span.time.start, event });
        }
    }
    pass.time = time.start..pass.lanes.iter().map(Lane::end).fold(time.end, u64::max);
    pass
}
