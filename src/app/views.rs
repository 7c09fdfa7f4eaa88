//! Which views suit a run.

use crate::run::Report;
use crate::spec::View;

/// From the top of the window down. A run that was not recorded has none.
pub fn suited_to(report: &Report) -> Vec<View> {
    let Some(trace) = &report.trace else { return Vec::new() };
    // A library's short scan records no level above its data, and has only its flow to show.
    let as_recorded =
        |view: &View| if *view == View::Levels && trace.levels.is_empty() { View::DataFlow } else { *view };
    let mut views: Vec<_> = report.family().about().views.iter().map(as_recorded).collect();
    views.dedup();
    // Every algorithm has its code, and the plan stays last.
    views.insert(views.len() - 1, View::Code);
    views
}
