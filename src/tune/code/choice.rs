//! Which cell of a sweep a target gets, and how that compares with the best.

use super::timed::{Body, Timed, joins_in_order};
use super::{Language, Snippet, alternatives};
use crate::pattern::LoopKind;
use crate::spec::{RunSpec, Schedule, Setting};
use crate::trace::Trace;
use crate::tune::{Cell, CellStatus, Sweep};

fn trace_of(cell: &Cell) -> Option<&Trace> {
    cell.recording.as_ref()?.trace.as_ref()
}

impl Sweep {
    /// The best timed cell that `language` can express or, if there is none, what to sweep. Absent
    /// until there is a best cell.
    pub(crate) fn code(&self, language: Language) -> Option<Snippet> {
        let best = self.best_cell()?;
        // The data may be megabytes of typed values, and the code does not depend on it.
        let base = RunSpec { data: Default::default(), ..self.base.clone() };
        let climbs = [Setting::Rung, Setting::Accumulator].iter().any(|it| self.axis_of(*it).is_some());
        if climbs || base.is_on_ladder() {
            let caveats = vec![
                "There is no code to paste for the textbook's kernels. The Code view lists each.".to_owned(),
            ];
            return Some(Snippet { caveats, ..Snippet::titled(&self.title) });
        }
        if base.family().about().kind == LoopKind::Composite {
            let caveats = vec![
                "There is no code to paste for a pattern that is built on scans.".to_owned(),
                format!(
                    "The best cell is {}. upsweep's own library takes those settings.",
                    self.name_of(best)
                ),
            ];
            return Some(Snippet { caveats, ..Snippet::titled(&self.title) });
        }
        let spec_of = |cell: &Cell| self.with_options(base.clone(), &cell.options);
        let body = match best.status {
            _ if base.kernel.is_some() => Body::Own { commutes: base.commutes() },
            _ if !self.own_code => Body::Operator,
            CellStatus::Unchecked if !base.algorithm.is_scan() => Body::Effects,
            _ => {
                // Only a reducer that commutes is joined by worker off the static schedule.
                let shows_it = |cell: &Cell| {
                    trace_of(cell).and_then(joins_in_order) == Some(false)
                        && spec_of(cell).schedule != Schedule::Static
                };
                Body::Own { commutes: self.cells.iter().any(shows_it) }
            }
        };
        let obstacles = language.obstacles(&timed(spec_of(best), best, body));
        let can_express = |cell: &Cell| language.obstacles(&timed(spec_of(cell), cell, body)).is_empty();
        let chosen = if obstacles.is_empty() { Some(best) } else { self.best_among(can_express) };
        let lacks = Vec::from_iter(obstacles.iter().map(|obstacle| obstacle.lack.as_str())).join(" and no ");
        let lacks = format!("{} has no {lacks}", language.title());

        let Some(cell) = chosen else {
            let mut remedies = Vec::from_iter(obstacles.iter().map(|obstacle| obstacle.remedy.as_str()));
            remedies.dedup();
            let caveats = vec![
                format!("There is no code: {lacks}, and can express no cell that was timed."),
                format!("Sweep with {}, or take the code for upsweep itself.", remedies.join(" and ")),
            ];
            return Some(Snippet { caveats, ..Snippet::titled(&self.title) });
        };
        let (timed, name) = (timed(spec_of(cell), cell, body), self.name_of(cell));
        let mut snippet = Snippet::of(language, &self.title, &timed);
        let mut first = vec![format!("This is the best cell: {name}.")];
        if !obstacles.is_empty() {
            let (ratio, best) = (self.ratio(cell).unwrap_or(1.0), self.name_of(best));
            first = vec![
                format!("{lacks}."),
                format!("This is the best cell that it can express: {name}."),
                format!("It takes {ratio:.2}× the time of the best cell, {best}."),
            ];
            let is_untried = |schedule: &&Schedule| {
                !self.cells.iter().chain(&self.reference).any(|cell| spec_of(cell).schedule == **schedule)
            };
            let untried = Vec::from_iter(language.schedules(&timed).iter().filter(is_untried));
            if timed.spec.uses(Setting::Schedule) && !untried.is_empty() && !cell.tied {
                first.push(format!("A sweep of the {} schedule may come nearer.", alternatives(&untried)));
            }
        }
        snippet.caveats.splice(0..0, first);
        snippet.warn(self.is_simulated(), "This setting is from the simulated clock; it was not measured.");
        Some(snippet)
    }
}

fn timed(spec: RunSpec, cell: &Cell, body: Body) -> Timed<'_> {
    let timed = Timed::new(spec, &cell.plan, body);
    match trace_of(cell) {
        Some(trace) => timed.with_recording(trace),
        None => timed,
    }
}
