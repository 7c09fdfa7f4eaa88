//! Which views suit a run.

use crate::run::Report;
use crate::spec::View;

/// From the top of the window down. A run that was not recorded has none.
pub fn suited_to(report: &Report) -> Vec<View> {
    let Some(trace) = &report.trace else { return Vec::new() };
    if trace.network.is_some() {
        return vec![View::Network, View::Timeline, View::Plan];
    }
    let mut views = vec![View::IndexSpace, View::Timeline];
    views.extend((!trace.levels.is_empty()).then_some(View::Levels));
    views.extend((!trace.joins.is_empty() || trace.levels.is_empty()).then_some(View::DataFlow));
    views.push(View::Plan);
    views
}
