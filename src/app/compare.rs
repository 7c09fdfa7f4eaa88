//! The Compare workspace: a run that is kept while another changes, and two recordings' loops.

use std::sync::Arc;

use super::effect::Effect;
use super::explore::Explore;
use crate::format::Recording;
use crate::program::{Diff, Pair};
use crate::run::Report;

#[derive(Clone, Debug, PartialEq)]
pub enum CompareAction {
    /// Keeps the run on show as the one to compare with.
    Keep,
    /// Shows a launch of one loop from each recording.
    Loop(Pair),
}

#[derive(Clone, Default)]
pub struct Compare {
    pub kept: Option<Arc<Report>>,
    /// The recording that it is a launch of.
    recording: Option<Recording>,
    pub diff: Option<Arc<Diff>>,
}

impl Compare {
    pub fn keep(&mut self, explore: &Explore) {
        self.kept = explore.report.clone();
        self.recording = explore.launches.as_ref().map(|launches| launches.recording.clone());
    }

    /// The first visit keeps the run that is on show.
    pub fn enter(&mut self, explore: &Explore) {
        if self.kept.is_none() {
            self.keep(explore);
        }
    }

    /// Brings the diff up to date with the recording on show.
    pub fn follow(&mut self, explore: &Explore) {
        let both = self.recording.as_ref().zip(explore.launches.as_ref().map(|launches| &launches.recording));
        let both = both.filter(|(kept, shown)| !kept.is(shown) && kept.has_loops() && shown.has_loops());
        let current = self
            .diff
            .take()
            .filter(|diff| both.is_some_and(|(kept, shown)| diff.before.is(kept) && diff.after.is(shown)));
        self.diff =
            current.or_else(|| both.map(|(kept, shown)| Arc::new(Diff::new(kept.clone(), shown.clone()))));
    }

    pub fn read(&self, pair: Pair) -> Option<Effect> {
        Some(Effect::ReadPair { diff: self.diff.clone()?, pair })
    }
}
