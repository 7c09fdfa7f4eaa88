//! What the Program workspace works out once from a recording, and from the launch on show.

use std::ops::Range;
use std::sync::Arc;

use crate::format::Recording;
use crate::program::diagnose;
use crate::run::Report;
use crate::trace::Place;
use crate::tune::Diagnosis;

/// Launches that are shorter than this part of the program share a stretch.
const STRETCHES: u64 = 2048;

/// A part of the whole program's strip.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub time: Range<u64>,
    /// Its longest.
    pub launch: usize,
    /// Nanoseconds of it that were in launches.
    pub covered: u64,
}

pub struct Overview {
    pub recording: Recording,
    pub ranked: Vec<usize>,
    pub strip: Vec<Stretch>,
    pub limits: Vec<String>,
}

impl Overview {
    pub fn new(recording: Recording) -> Self {
        let (outline, mut strip) = (recording.outline(), Vec::<Stretch>::new());
        let least = outline.elapsed / STRETCHES;
        for index in 0..recording.len() {
            let launch = recording.summary(index);
            let time = launch.start..launch.start + launch.duration;
            // Launches of other processes may overlap, so the count is bounded as well as the lengths.
            let is_full = strip.len() as u64 > 2 * STRETCHES;
            let fits = |last: &&mut Stretch| {
                (is_full || launch.duration <= least && last.covered <= least)
                    && time.start <= last.time.start + least
            };
            match strip.last_mut().filter(fits) {
                Some(last) => {
                    (last.time.end, last.covered) =
                        (last.time.end.max(time.end), last.covered.saturating_add(launch.duration));
                    if launch.duration > recording.summary(last.launch).duration {
                        last.launch = index;
                    }
                }
                None => strip.push(Stretch { time, launch: index, covered: launch.duration }),
            }
        }
        Self { ranked: outline.ranked(), limits: outline.limits(), strip, recording }
    }

    /// The launch that is nearest to a time.
    pub fn launch_at(&self, time: u64) -> Option<usize> {
        let distance = |it: &&Stretch| {
            (it.time.start.saturating_sub(time).max(time.saturating_sub(it.time.end)), it.covered)
        };
        self.strip.iter().min_by_key(distance).map(|stretch| stretch.launch)
    }
}

/// The launch on show, among those of its loop.
#[derive(Clone)]
pub struct Focus {
    pub report: Arc<Report>,
    /// Its loop's position in the outline.
    pub at: usize,
    /// From 1, and how many of the loop's are listed.
    pub number: (u64, u64),
    pub previous: Option<usize>,
    pub next: Option<usize>,
    pub diagnosis: Option<Diagnosis>,
    /// The span that the diagnosis is about.
    pub culprit: Option<Place>,
}

impl Focus {
    pub fn new(recording: &Recording, index: usize, report: Arc<Report>) -> Self {
        let at = recording.summary(index).site;
        let own = |among: Range<usize>| among.filter(move |other| recording.summary(*other).site == at);
        let (before, after) = (0..index, index + 1..recording.len());
        let number = own(before.clone()).count() as u64 + 1;
        let (diagnosis, culprit) = diagnose(recording.outline(), at, &report).unzip();
        let (number, culprit) = ((number, number + own(after.clone()).count() as u64), culprit.flatten());
        Self {
            report,
            at,
            number,
            previous: own(before).next_back(),
            next: own(after).next(),
            diagnosis,
            culprit,
        }
    }
}
