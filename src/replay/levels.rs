//! The state of a scan's entries at a cursor.

use std::ops::Range;

use super::{pass_at, worker_at};
use crate::op::Value;
use crate::trace::{LevelState, Pass, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryState {
    /// Nothing has been written to it.
    Empty,
    /// It holds its own total.
    Total,
    /// A worker is on it.
    Active,
    /// It holds its prefix.
    Prefix,
}

/// When `pass` worked on `item`.
fn time_of_item(pass: &Pass, item: u64) -> Range<u64> {
    let place = pass.space.unit_of(item).and_then(|unit| pass.span_near(unit));
    place.map_or(pass.time.clone(), |place| pass.lanes[place.lane].time(place.position))
}

/// An entry's state, and the recorded value that it holds then.
pub fn entry_at(trace: &Trace, level: &LevelState, entry: u64, cursor: u64) -> (EntryState, Value) {
    let items = level.items(entry, trace.length);
    let over_entry = |pass: usize| {
        let time = |item| time_of_item(&trace.passes[pass], item);
        time(items.start).start..time(items.end.saturating_sub(1)).end
    };
    let joined = || trace.joins.get(entry as usize).map_or(trace.end, |join| join.time);
    let scanned = level.scanned_in.map_or_else(|| joined()..joined(), over_entry);
    let totalled = level.totalled_in.map_or(0..0, over_entry);
    match () {
        () if cursor >= scanned.end => (EntryState::Prefix, level.prefixes.get(entry)),
        () if cursor < totalled.start => (EntryState::Empty, Value::default()),
        () if cursor < totalled.end => {
            // Where joins scan the level, an entry is a worker's accumulator.
            let worker = trace
                .joined_pass()
                .filter(|_| level.scanned_in.is_none())
                .and_then(|pass| pass.lanes.get(entry as usize));
            (EntryState::Active, worker.map(|lane| worker_at(lane, cursor).accumulated).unwrap_or_default())
        }
        () if cursor >= scanned.start => (EntryState::Active, level.totals.get(entry)),
        () => (EntryState::Total, level.totals.get(entry)),
    }
}

/// The level that is being written at `cursor`, and an entry where that is going on.
pub fn front_at(trace: &Trace, cursor: u64) -> (usize, u64) {
    let number = pass_at(trace, cursor);
    let writes = |level: &LevelState| [level.totalled_in, level.scanned_in].contains(&Some(number));
    let level = trace.levels.iter().rposition(writes).unwrap_or(0);
    let item = trace.passes.get(number).and_then(|pass| {
        let lane = pass.lanes.iter().find(|lane| lane.end() > cursor)?;
        let position = lane.ended_by(cursor);
        Some(pass.space.first_item(lane.units(position).start))
    });
    let Some(state) = trace.levels.get(level) else { return (0, 0) };
    (level, (item.unwrap_or(u64::MAX) / state.stride).min(state.entries.saturating_sub(1)))
}
