//! The buffer that a pass's workgroups log into, laid out as `wgsl/log_on.wgsl` and
//! `wgsl/log_lanes.wgsl` write it.

use std::ops::Range;

use super::array::Binding;
use super::program::Prepared;
use crate::op::{Layout, Value};
use crate::plan;
use crate::trace::{Event, Pass, Phase, Values, Workgroup};

/// A pass with more workgroups logs every k-th.
const MOST_LOGGED: u64 = 1 << 17;
/// A run keeps the insides of as many workgroups as fit in this.
const MOST_LANE_BYTES: u64 = 48 << 20;
const HEADER_WORDS: u64 = 8;
const FIELD_WORDS: u64 = 8;
/// Where values start, in an entry that has a look-back and values.
const VALUE_WORD: u64 = 10;

/// What a pass's workgroups do and log.
#[derive(Clone, Copy, PartialEq)]
pub enum Logs {
    /// Only the times of these phases.
    Phases(&'static [Phase]),
    /// A load and a tree, their partials, and their insides.
    Partials(plan::Workgroup),
    /// A load and a tree, and their partials.
    Totals,
    /// A load, and a histogram's counts. Its invocations hold no values of their own.
    Counts,
    /// A tile's phases, total, prefix and look-back.
    LookBacks,
}

/// A pass as the trace will show it, and the buffer that it logs into.
pub struct Capture {
    pub pass: Pass,
    pub journal: Option<Binding>,
    pub(super) logs: Logs,
    pub(super) entry_words: u64,
    /// How many of its first workgroups log their insides.
    pub(super) opened: u64,
}

/// What one workgroup logged. Its times are readings until they are placed.
#[derive(Clone, Default)]
pub struct Entry {
    pub(super) unit: u64,
    pub(super) compute_unit: u32,
    pub(super) time: Range<u64>,
    /// Where its phases end, except for the last.
    pub(super) marks: [u64; 3],
    pub(super) look_back: (u32, u32),
    pub partial: Value,
    pub prefix: Value,
}

pub fn word(bytes: &[u8], position: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[position])
}

impl Logs {
    /// A workgroup's invocations and subgroups.
    fn lane_values(self) -> [u64; 2] {
        let Self::Partials(group) = self else { return [0; 2] };
        [group.invocations(), if group.cluster > 1 { group.invocations() / group.cluster } else { 0 }]
    }

    /// What `entry` did, in turn. `is_last` says that it went on to join the partials.
    pub(super) fn events(self, entry: &Entry, is_last: bool) -> Vec<Event> {
        let (tile, (distance, fallbacks)) = (entry.unit, entry.look_back);
        let [load, tree, write, finish] =
            [Phase::Load, Phase::Tree, Phase::Write, Phase::Finish].map(Event::Phase);
        match self {
            Self::Phases(phases) => phases.iter().copied().map(Event::Phase).collect(),
            Self::Partials(_) => [load, tree].into_iter().chain(is_last.then_some(finish)).collect(),
            Self::Totals => vec![load, tree],
            Self::Counts => vec![load],
            Self::LookBacks => vec![load, tree, Event::LookBack { tile, distance, fallbacks }, write],
        }
    }
}

impl Prepared<'_> {
    pub fn capture(&mut self, mut pass: Pass, logs: Logs) -> Capture {
        let entry_words =
            if matches!(logs, Logs::Phases(_)) { FIELD_WORDS } else { VALUE_WORD + 2 * self.words() };
        let most = MOST_LOGGED.min(self.gpu.stated.binding_bytes / 2 / (4 * entry_words));
        pass.sampled_every = pass.space.count.div_ceil(most).max(1);
        let logged = 4 * (HEADER_WORDS + pass.space.count.div_ceil(pass.sampled_every).max(1) * entry_words);
        let each = logs.lane_values().iter().sum::<u64>() * self.layout.bytes() as u64;
        let opened = pass
            .space
            .count
            .min(MOST_LANE_BYTES.saturating_sub(self.lane_bytes).checked_div(each).unwrap_or(0));
        self.lane_bytes += pass.space.count * each;
        let journal = self.record.then(|| self.gpu.storage(logged + opened * each));
        self.clears.extend(journal.clone().map(|journal| Binding { size: logged, ..journal }));
        Capture { pass, journal, logs, entry_words, opened }
    }
}

impl Capture {
    /// One for each time that a logged workgroup ran, up to twice, in the order of units.
    pub(super) fn entries(&self, journal: &[u8], layout: &Layout) -> Vec<Entry> {
        let units = (0..self.pass.space.count).step_by(self.pass.sampled_every as usize);
        let mut entries = Vec::new();
        for (unit, bytes) in
            units.zip(journal[4 * HEADER_WORDS as usize..].chunks(4 * self.entry_words as usize))
        {
            let value = |number: u64| {
                layout
                    .read(&bytes[4 * (VALUE_WORD + number * (self.entry_words - VALUE_WORD) / 2) as usize..])
            };
            let start = u64::from(word(bytes, 1)) | u64::from(word(bytes, 2)) << 32;
            // Only a start has its upper half.
            let after = |field| start.saturating_add(word(bytes, field).wrapping_sub(start as u32).into());
            entries.extend((0..word(bytes, 0).min(2)).map(|_| Entry {
                unit,
                compute_unit: word(bytes, 3),
                time: start..after(4),
                marks: [5, 6, 7].map(|field| after(field).min(after(4))),
                look_back: if self.logs == Logs::LookBacks {
                    (word(bytes, 8), word(bytes, 9))
                } else {
                    (0, 0)
                },
                partial: if self.entry_words > FIELD_WORDS { value(0) } else { Value::default() },
                prefix: if self.logs == Logs::LookBacks { value(1) } else { Value::default() },
            }));
        }
        entries
    }

    pub(super) fn insides<'a>(
        &self,
        journal: &'a [u8],
        layout: &'a Layout,
    ) -> impl Iterator<Item = Workgroup> + use<'a> {
        let [lanes, subgroups] = self.logs.lane_values().map(|count| count as usize * layout.bytes());
        let values = |bytes: &[u8]| Values { layout: layout.clone(), bytes: bytes.to_vec() };
        let all = journal[journal.len() - self.opened as usize * (lanes + subgroups)..]
            .chunks((lanes + subgroups).max(1));
        all.map(move |own| Workgroup { lanes: values(&own[..lanes]), subgroups: values(&own[lanes..]) })
    }
}
