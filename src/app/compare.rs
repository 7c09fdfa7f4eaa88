//! The Compare workspace: a run that is kept while another changes.

use std::sync::Arc;

use super::explore::Explore;
use crate::run::Report;

#[derive(Clone, Debug, PartialEq)]
pub enum CompareAction {
    /// Keeps the run on show as the one to compare with.
    Keep,
}

#[derive(Clone, Default)]
pub struct Compare {
    pub kept: Option<Arc<Report>>,
}

impl Compare {
    pub fn apply(&mut self, action: CompareAction, explore: &Explore) {
        match action {
            CompareAction::Keep => self.kept = explore.report.clone(),
        }
    }

    /// The first visit keeps the run that is on show.
    pub fn enter(&mut self, explore: &Explore) {
        if self.kept.is_none() {
            self.apply(CompareAction::Keep, explore);
        }
    }
}
