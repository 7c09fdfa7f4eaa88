//! Turns what the device logged and left in its buffers into a trace.

use std::collections::BTreeSet;
use std::ops::Range;

use super::array::Binding;
use super::journal::{Capture, Entry, Logs, word};
use super::placing::{self, Origin};
use super::program::{Prepared, Ran};
use crate::op::Value;
use crate::text::{counted, grouped};
use crate::trace::{Device, Event, Kept, Lane, Mark, Pass, Role, Span, Trace};
use crate::{Control, Result};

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
        let Prepared { gpu, layout, value_bytes, .. } = self.prepared;
        let width = *value_bytes as u64;
        let bytes = gpu.read(buffer, 0..entries * width, self.control)?;
        Ok(Kept::new(entries, |entry| layout.read(&bytes[(entry * width) as usize..])))
    }

    pub fn words(&self, buffer: &Binding, words: Range<u64>) -> Result<Vec<u32>> {
        let bytes = self.prepared.gpu.read(buffer, 4 * words.start..4 * words.end, self.control)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

/// The rows that all of a run's passes share.
struct Rows {
    /// The compute units that were seen, if the driver names them.
    units: Option<Vec<u32>>,
    /// For each unit.
    slots: usize,
}

impl Rows {
    fn of(&self, entry: &Entry, slot: usize) -> usize {
        self.units.as_ref().map_or(0, |units| units.partition_point(|unit| *unit < entry.compute_unit))
            * self.slots
            + slot
    }

    fn lane(&self, row: usize) -> Lane {
        let role =
            |units: &Vec<u32>| Role::Unit { unit: units[row / self.slots], slot: (row % self.slots) as u32 };
        Lane::new(self.units.as_ref().map_or(Role::Slot, role), None)
    }
}

impl Prepared<'_> {
    /// The trace of the last run, which gave `ran` with workgroups of `invocations`.
    pub fn trace(&self, ran: &Ran, invocations: Option<u64>, control: &Control) -> Result<Trace> {
        let mut trace = Trace {
            timer: ran.timer,
            length: self.length,
            identity: ran.identity.clone(),
            ..Trace::default()
        };
        let captures = Vec::from_iter(
            self.passes.iter().chain(&self.rescue).map(|pass| &pass.capture).take(ran.passes.len()),
        );
        let (mut last, mut logged, mut insides) = (None, Vec::new(), Vec::new());
        for (number, (capture, time)) in captures.iter().zip(&ran.passes).enumerate() {
            let Some(journal) = &capture.journal else { continue };
            let journal = self.gpu.read(journal, 0..journal.size, control)?;
            last = last.or(u64::from(word(&journal, 1)).checked_sub(1).map(|unit| (number, unit)));
            insides.extend(capture.insides(&journal, &self.layout));
            logged.push((time.clone(), capture.entries(&journal, &self.layout)));
        }
        let first_tick = ran.first_tick.filter(|_| self.has_clock);
        let origin = first_tick.and_then(|tick| {
            placing::by_clock(&mut logged, tick, self.gpu.queue.get_timestamp_period().into())
        });
        let resident =
            self.gpu.limits().residency.zip(invocations).map(|(residency, size)| residency.of(size));
        (trace.ordered_only, trace.device) =
            (origin.is_none(), origin.map(|_| Device { resident, ..Device::default() }));
        trace.notes = self.notes(ran, origin, &captures, insides.len() as u64);
        let mut insides = insides.into_iter();
        (trace.workgroup, trace.later_workgroups) = (insides.next(), insides.collect());

        let mut end = 0;
        for (time, entries) in logged.iter_mut().filter(|_| origin.is_none()) {
            // Each event needs an instant of its own.
            let start = time.start.max(end);
            *time = start..time.end.max(start + 2 * entries.len() as u64);
            placing::by_order(time, entries);
            end = time.end;
        }
        let slots = Vec::from_iter(logged.iter().map(|(_, entries)| placing::slots(entries)));
        let units = BTreeSet::from_iter(
            logged.iter().flat_map(|(_, entries)| entries).map(|entry| entry.compute_unit),
        );
        let is_named = self.has_clock && self.gpu.clock.is_some_and(|clock| clock.names_units);
        let rows = Rows {
            units: is_named.then(|| Vec::from_iter(units)),
            slots: slots.iter().flatten().max().map_or(1, |most| most + 1),
        };
        for (number, ((time, entries), slots)) in logged.iter().zip(&slots).enumerate() {
            let last = last.filter(|(pass, _)| *pass == number).map(|(_, unit)| unit);
            trace.passes.push(laid_out(
                captures[number],
                time,
                (entries, slots),
                &rows,
                (last, origin.is_some()),
            ));
        }
        let is_whole =
            |at: &usize| captures[*at].logs == Logs::LookBacks && captures[*at].pass.sampled_every == 1;
        let tiles = (0..logged.len()).find(is_whole).map_or(&[][..], |at| &logged[at].1);
        for epilogue in &self.epilogues {
            let last = last.map(|(_, unit)| unit);
            epilogue(Logged { prepared: self, control, total: &ran.total, last, tiles }, &mut trace)?;
        }
        Ok(trace)
    }

    fn notes(&self, ran: &Ran, origin: Option<Origin>, captures: &[&Capture], opened: u64) -> Vec<String> {
        let sampled = captures.iter().map(|capture| &capture.pass).filter(|pass| pass.sampled_every > 1);
        let sampled = sampled.map(|pass| {
            format!(
                "To bound the trace, \"{}\" logged one workgroup in {}.",
                pass.name,
                grouped(pass.sampled_every)
            )
        });
        let is_partly_opened =
            captures.iter().any(|it| matches!(it.logs, Logs::Partials(_)) && it.opened < it.pass.space.count);
        let notes = [
            (
                ran.first_tick.is_none(),
                "The device gave no usable timestamps, so its passes are spaced evenly within the host's time.",
            ),
            (
                origin == Some(Origin::Own),
                "The workgroups' clock counts from another origin than the passes', so they are centred in each.",
            ),
            (
                self.has_clock && ran.first_tick.is_some() && origin.is_none(),
                "The workgroups' clock disagrees with the passes', so only their order is kept.",
            ),
            (
                is_partly_opened,
                &format!(
                    "To bound the trace, only the first {} can be opened.",
                    counted(opened, "workgroup")
                ),
            ),
            (
                ran.passes.len() > self.passes.len(),
                "The last workgroup could not see every partial, so a second dispatch joined them.",
            ),
        ];
        notes
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, note)| note.to_owned())
            .chain(sampled)
            .collect()
    }
}

/// `last` is the workgroup that joined the partials.
fn laid_out(
    capture: &Capture,
    time: &Range<u64>,
    (entries, slots): (&[Entry], &[usize]),
    rows: &Rows,
    (last, is_timed): (Option<u64>, bool),
) -> Pass {
    let (mut pass, mut started) = (capture.pass.clone(), Vec::from_iter(entries.iter().zip(slots)));
    started.sort_by_key(|(entry, _)| entry.time.start);
    for (entry, slot) in started {
        let row = rows.of(entry, *slot);
        pass.lanes.extend((pass.lanes.len()..=row).map(|row| rows.lane(row)));
        let (partial, running) = (entry.partial.clone(), entry.prefix.clone());
        let (span, lane) = (
            Span {
                time: entry.time.clone(),
                units: entry.unit..entry.unit + 1,
                stolen_from: None,
                partial,
                running,
            },
            &mut pass.lanes[row],
        );
        lane.tally(&span);
        lane.push(&span);
        let (events, mut from) = (capture.logs.events(entry, last == Some(entry.unit)), span.time.start);
        for (number, event) in events.iter().copied().enumerate() {
            let to = if is_timed && number + 1 == events.len() {
                span.time.end
            } else {
                entry.marks[number.min(2)].max(from)
            };
            lane.marks.extend(
                (is_timed || !matches!(event, Event::Phase(_))).then_some(Mark { time: from..to, event }),
            );
            from = to;
        }
    }
    pass.time = time.start..pass.lanes.iter().map(Lane::end).fold(time.end, u64::max);
    pass
}
