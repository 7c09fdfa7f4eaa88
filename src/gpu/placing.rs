//! Puts logged workgroups on the run's axis of time, and into rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use super::journal::Entry;

/// A reading may lie this far outside its pass, since the clock and the timestamps move in steps.
const SLACK_NS: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The clock is the one that the passes' timestamps come from.
    Shared,
    /// It counts from elsewhere, so each pass's workgroups are centred in it.
    Own,
}

fn extent(entries: &[Entry]) -> Option<Range<u64>> {
    Some(entries.iter().map(|it| it.time.start).min()?..entries.iter().map(|it| it.time.end).max()?)
}

fn retime(entries: &mut [Entry], mut new: impl FnMut(u64) -> u64) {
    for Entry { time, marks, .. } in entries {
        [&mut time.start, &mut time.end].into_iter().chain(marks).for_each(|time| *time = new(*time));
    }
}

/// Turns readings of the clock into times, unless they do not fit in their passes. A tick is `period`
/// nanoseconds, and the first pass starts at `first_tick`.
pub fn by_clock(passes: &mut [(Range<u64>, Vec<Entry>)], first_tick: u64, period: f64) -> Option<Origin> {
    let since_start = |tick: u64| tick.wrapping_sub(first_tick) as i64 as f64 * period;
    let extents = || passes.iter().filter_map(|(time, entries)| Some((time, extent(entries)?)));
    let lies_within = |(time, ticks): (&Range<u64>, Range<u64>)| {
        since_start(ticks.start) >= time.start as f64 - SLACK_NS
            && since_start(ticks.end) <= time.end as f64 + SLACK_NS
    };
    let spare = |time: &Range<u64>, ticks: &Range<u64>| {
        (time.end - time.start) as f64 - (ticks.end - ticks.start) as f64 * period
    };
    let origin = match () {
        () if extents().all(lies_within) => Origin::Shared,
        () if extents().all(|(time, ticks)| spare(time, &ticks) >= -SLACK_NS) => Origin::Own,
        () => return None,
    };
    for (time, entries) in passes {
        let Some(ticks) = extent(entries) else { continue };
        let first = if origin == Origin::Shared {
            since_start(ticks.start)
        } else {
            time.start as f64 + spare(time, &ticks) / 2.0
        };
        retime(entries, |tick| {
            ((first + (tick - ticks.start) as f64 * period) as u64).clamp(time.start, time.end)
        });
    }
    Some(origin)
}

/// Keeps only the order of the starts and ends, and spreads them evenly over the pass.
pub fn by_order(time: &Range<u64>, entries: &mut [Entry]) {
    let mut events = Vec::from_iter(entries.iter_mut().flat_map(|it| [&mut it.time.start, &mut it.time.end]));
    events.sort_by_key(|event| **event);
    let count = events.len() as u128;
    let duration = u128::from(time.end - time.start).max(count);
    (0..).zip(events).for_each(|(rank, event)| *event = time.start + (duration * rank / count) as u64);
    entries.iter_mut().for_each(|entry| entry.marks = [entry.time.start; 3]);
}

/// For each entry, the first row of its compute unit that was free when it started.
pub fn slots(entries: &[Entry]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..entries.len());
    order.sort_by_key(|at| entries[*at].time.start);
    let (mut units, mut slots) =
        (BTreeMap::<u32, (BinaryHeap<_>, BinaryHeap<_>)>::new(), vec![0; entries.len()]);
    for at in order {
        let (Entry { time, compute_unit, .. }, slot) = (&entries[at], &mut slots[at]);
        let (busy, free) = units.entry(*compute_unit).or_default();
        while let Some(&Reverse((_, slot))) = busy.peek().filter(|Reverse((end, _))| *end <= time.start) {
            busy.pop();
            free.push(Reverse(slot));
        }
        *slot = free.pop().map_or(busy.len(), |Reverse(slot)| slot);
        busy.push(Reverse((time.end.max(time.start + 1), *slot)));
    }
    slots
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(logged: &[(Range<u64>, u32)]) -> Vec<Entry> {
        let entry = |(time, unit): &(Range<u64>, u32)| Entry {
            time: time.clone(),
            marks: [time.start; 3],
            compute_unit: *unit,
            ..Entry::default()
        };
        logged.iter().map(entry).collect()
    }

    #[test]
    fn readings_keep_their_place_are_centred_or_are_only_an_order() {
        let placed = |first_tick, period| {
            let mut passes = [(0..10_000, entries(&[(5100..5400, 0), (5200..7100, 0)]))];
            let origin = by_clock(&mut passes, first_tick, period);
            (origin, Vec::from_iter(passes[0].1.iter().map(|it| it.time.clone())))
        };
        assert_eq!(placed(5000, 2.0), (Some(Origin::Shared), vec![200..800, 400..4200]));
        assert_eq!(placed(1 << 40, 2.0), (Some(Origin::Own), vec![3000..3600, 3200..7000]));
        assert_eq!(placed(5000, 10.0).0, None);
        let mut logged = entries(&[(5100..5400, 0), (5200..7100, 0)]);
        by_order(&(100..500), &mut logged);
        assert_eq!([logged[0].time.clone(), logged[1].time.clone()], [100..300, 200..400]);
    }

    #[test]
    fn a_workgroup_takes_the_first_free_row_of_its_own_unit() {
        assert_eq!(
            slots(&entries(&[(0..9, 0), (1..5, 0), (2..4, 7), (5..8, 0), (6..7, 0), (9..10, 0)])),
            [0, 1, 0, 1, 2, 0]
        );
    }
}
