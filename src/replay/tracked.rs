//! Where a value on one of a trace's tracks came from.

use std::collections::BTreeSet;
use std::ops::Range;

use super::provenance::{listed, shortened, who_ran};
use super::{Provenance, SpanId};
use crate::text::{counted, grouped};
use crate::trace::{Trace, Track};

/// An output of a pattern that is built on scans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tracked {
    /// The pass that wrote it.
    pub pass: usize,
    /// On that pass's tracks.
    pub index: u64,
    /// Whether it leaves its own item out.
    pub is_exclusive: bool,
}

/// The span of `pass` that ran `item` or, if the pass was sampled, the nearest before it.
pub fn span_of_item(trace: &Trace, pass: usize, item: u64) -> Option<SpanId> {
    let own = trace.passes.get(pass)?;
    Some(SpanId { pass, place: own.span_near(own.space.unit_of(item)?)? })
}

impl Tracked {
    fn count(self, trace: &Trace, name: &'static str) -> Option<u64> {
        trace.track_in(name, self.pass).or_else(|| trace.track(name))?.count(self.index)
    }

    /// The items of its pass that it was made from.
    pub(super) fn items(self, trace: &Trace) -> Range<u64> {
        let [head, end, row] = [Track::HEAD, Track::END, Track::ROW].map(|name| self.count(trace, name));
        match (head, end.zip(row)) {
            (Some(_), Some((_, row))) if !is_by_path(trace, self.pass) => row..row + 1,
            (Some(head), Some((end, row))) => head + row..end + row + 1,
            (Some(head), None) => head.min(self.index)..self.index + u64::from(!self.is_exclusive),
            (None, _) => self.index..self.index + 1,
        }
    }

    pub(super) fn provenance(self, trace: &Trace) -> Provenance {
        let (Some(pass), items) = (trace.passes.get(self.pass), self.items(trace)) else {
            return Provenance::default();
        };
        let value = |name| trace.track_in(name, self.pass).map(|track| track.get(self.index));
        let overlapping = (0..pass.span_count()).map(|rank| pass.place(rank)).filter_map(|place| {
            let own = pass.space.contiguous(&pass.units(place))?;
            Some((place, own.start.max(items.start)..own.end.min(items.end)))
                .filter(|(_, own)| own.start < own.end)
        });
        let parts = Vec::from_iter(overlapping);
        let workers = BTreeSet::from_iter(parts.iter().map(|(place, _)| place.lane));
        let mut holds = listed("item", std::slice::from_ref(&items));
        let route = if self.count(trace, Track::DIGIT).is_some() {
            let moves = self.moves(trace);
            let origin =
                moves.last().filter(|first| trace.track(Track::PLACE).map(|it| it.pass) == Some(first.pass));
            holds = origin.map_or("a key that was not watched at first".to_owned(), |it| {
                format!("key {}", grouped(it.index))
            });
            moves.iter().filter_map(|own| own.moved(trace)).collect()
        } else if let Some(place) = self.count(trace, Track::PLACE) {
            let who = who_ran(trace, pass, self.index);
            vec![format!(
                "It passed the test. The scan of the flags gave it place {}, where it was put by {who}.",
                grouped(place)
            )]
        } else {
            let row = self
                .count(trace, Track::ROW)
                .zip(self.count(trace, Track::HEAD).zip(self.count(trace, Track::END)));
            row.into_iter().for_each(|(row, (head, end))| {
                holds = format!("row {}, with {}", grouped(row), counted(end.saturating_sub(head), "entry"));
            });
            let step = |(number, (_, own)): (usize, &(_, Range<u64>))| {
                let noun = row.map_or("item", |_| if is_by_path(trace, self.pass) { "step" } else { "row" });
                let (what, who) = (listed(noun, std::slice::from_ref(own)), who_ran(trace, pass, own.start));
                if number == 0 {
                    format!("{what}, by {who}.")
                } else {
                    format!("Before that, as a carry: {what}, by {who}.")
                }
            };
            shortened(parts.iter().rev().enumerate().map(step))
        };
        let value = value(Track::OUTPUT).or_else(|| value(Track::INPUT)).unwrap_or_default();
        Provenance { value, holds, workers, route, ancestry: Vec::new() }
    }

    /// A key's moves from this one back, as far as it was watched.
    fn moves(self, trace: &Trace) -> Vec<Self> {
        let earlier = |later: &Self| {
            let places = trace.tracks(Track::PLACE).rfind(|track| track.pass < later.pass)?;
            let index = places.indices().find(|index| places.count(*index) == Some(later.index))?;
            Some(Self { pass: places.pass, index, ..self })
        };
        std::iter::successors(Some(self), earlier).collect()
    }

    fn moved(self, trace: &Trace) -> Option<String> {
        let [from, to] = [self.index, self.count(trace, Track::PLACE)?].map(grouped);
        let (digit, who) =
            (self.count(trace, Track::DIGIT)?, who_ran(trace, &trace.passes[self.pass], self.index));
        Some(format!("Its digit was {digit}, and it was moved from {from} to {to} by {who}."))
    }
}

/// Whether a matrix was shared out in steps of its path, and not in rows.
fn is_by_path(trace: &Trace, pass: usize) -> bool {
    trace.passes.get(pass).is_some_and(|pass| ["step", "tile"].contains(&pass.space.noun.as_str()))
}
