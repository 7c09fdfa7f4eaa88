//! Checks each recorded step of a float run by itself: a value against the join of the recorded values
//! that it was made from.
//!
//! The bound on a whole run can be as large as its answer, but a step has only a few roundings. A step
//! over items that were not recorded one by one can have a wide bound too. If it also lies far from their
//! join, the trace does not explain it.

use std::collections::HashMap;
use std::ops::Range;

use super::oracle::Oracle;
use super::recorded::runs_of;
use super::{Finding, Mismatch};
use crate::op::Value;
use crate::op::reference::Reference;
use crate::text::grouped;
use crate::trace::{Kept, Lane, LevelState, Operands, Pass, Place, Running, Trace};

impl<R: Reference> Oracle<'_, R> {
    /// The first wrong step, in the order that the run made them.
    pub fn check_steps(&self, trace: &Trace) -> Option<Finding> {
        if trace.network.is_some() {
            return None;
        }
        let in_passes = (0..trace.passes.len()).find_map(|number| {
            let lanes = 0..trace.passes[number].lanes.len();
            let findings = lanes.filter_map(|lane| self.check_lane_steps(trace, number, lane));
            findings.min_by_key(|finding| finding.index)
        });
        let made_by_passes = trace.levels.iter().skip(1).filter(|level| level.scanned_in.is_some());
        in_passes
            .or_else(|| made_by_passes.into_iter().find_map(|level| self.check_level_totals(trace, level)))
            .or_else(|| self.check_join_steps(trace))
    }

    /// What is wrong with `got` as the join of `operands`, which the run recorded.
    pub fn join_step(
        &self,
        got: &Value,
        operands: &[R::Exact],
        place: impl Fn() -> String,
    ) -> Option<Mismatch> {
        let exact = self.joined(operands);
        let Some(complaint) = self.step_mismatch(got, &exact) else {
            let is_far = operands.len() > 2 && !got.is_hidden() && !self.is_close(got, &exact);
            if is_far
                && !self.is_plainly_grouped(got, operands.len() as u64, &|at| operands[at as usize].clone())
            {
                self.leave_unexplained(place);
            }
            return None;
        };
        Some(Mismatch { complaint, reason: self.why_join(got, operands) })
    }

    /// What is wrong with `got` as the join of the items in `runs`, though it lies within their bound.
    fn leaf_step(&self, got: &Value, runs: &[Range<u64>], place: impl Fn() -> String) -> Option<Mismatch> {
        let exact = self.of_runs(runs);
        if got.is_hidden()
            || self.is_close(got, &exact)
            || runs.iter().map(|run| run.end - run.start).sum::<u64>() <= 2
        {
            return None;
        }
        if self.unexplained.get().is_some() && !self.needs_underflow(got, &exact) {
            return None;
        }
        let ends = Vec::from_iter(runs.iter().scan(0, |count, run| {
            *count += run.end - run.start;
            Some(*count)
        }));
        let item = |number: u64| {
            let run = ends.partition_point(|end| *end <= number);
            self.of_item(runs[run].end - (ends[run] - number))
        };
        if self.is_plainly_grouped(got, *ends.last()?, &item) {
            return None;
        }
        // Underflow can leave almost any number, but not by chance the very one that a mistake gives.
        let reason = self.needs_underflow(got, &exact).then(|| self.why_total(got, &exact, runs)).flatten();
        if reason.is_none() {
            self.leave_unexplained(place);
        }
        reason.map(|reason| Mismatch {
            complaint: self.difference(got, &exact, "the reference has"),
            reason: Some(reason),
        })
    }

    /// Whether a loop or a tree over these parts, in the run's type, loses the same as `got` did.
    fn is_plainly_grouped(&self, got: &Value, count: u64, part: &dyn Fn(u64) -> R::Exact) -> bool {
        let is_like = |plain: Option<R::Exact>| plain.is_some_and(|plain| self.is_near(got, &plain));
        is_like(self.by_plain_loop(count, part)) || is_like(self.by_plain_tree(0..count, part))
    }

    fn check_lane_steps(&self, trace: &Trace, number: usize, worker: usize) -> Option<Finding> {
        let pass = &trace.passes[number];
        let lane = &pass.lanes[worker];
        // The units of a merged span have gaps, unless they add up to no more than the pass has.
        let spanned = |lane: &Lane| (0..lane.len()).map(|at| lane.units(at).count() as u64).sum::<u64>();
        if pass.merged > 1
            && pass.lanes.iter().filter(|lane| lane.role.leads()).map(spanned).sum::<u64>()
                != pass.space.count
        {
            return None;
        }
        let mut before = Some(self.reference.empty());
        (0..lane.len()).take_while(|_| lane.role.leads() && !self.control.is_cancelled()).find_map(
            |position| {
                let (span, place) = (lane.span(position), Place { lane: worker, position });
                let earlier = std::mem::replace(&mut before, self.operand(&span.running));
                let runs = runs_of(&pass.space, span.units.clone())?;
                if let Some(wrong) = self.leaf_step(&span.partial, &runs, || pass.label(&span.units)) {
                    return Some(Finding::in_span(trace, number, place, "the partial of", wrong));
                }
                let earlier = earlier.filter(|_| pass.running == Running::Accumulator && before.is_some())?;
                let later = self.operand(&span.partial).unwrap_or_else(|| self.of_runs(&runs));
                let wrong = self.join_step(&span.running, &[earlier, later], String::new)?;
                Some(Finding::in_span(trace, number, place, "the accumulator after", wrong))
            },
        )
    }

    fn check_level_totals(&self, trace: &Trace, level: &LevelState) -> Option<Finding> {
        Kept::windows(level.entries).flatten().find_map(|entry| {
            let items = level.items(entry, self.length);
            let place = || format!("entry {} of \"{}\"", grouped(entry), level.name);
            let wrong = self.leaf_step(&level.totals.get(entry), std::slice::from_ref(&items), place)?;
            let finding = Finding::in_level(level, entry, self.length, "total", wrong);
            Some(finding.made_in(trace, level.totalled_in.unwrap_or(0)))
        })
    }

    fn check_join_steps(&self, trace: &Trace) -> Option<Finding> {
        let pass = trace.joined_pass()?;
        let subtrees: HashMap<_, _> = (trace.joins.iter())
            .filter_map(|join| match join.operands {
                Operands::Halves { begin, end, .. } => Some((begin..end, &join.value)),
                Operands::Lane(_) | Operands::Alone | Operands::Workgroups { .. } => None,
            })
            .collect();
        let half = |units: Range<u64>| match subtrees.get(&units) {
            Some(value) => self.operand(value).map(|value| vec![value]),
            None => self.partials(pass, units),
        };
        let (mut so_far, mut lanes_joined) = (Some(self.reference.empty()), 0);
        trace.joins.iter().find_map(|join| {
            let operands: Vec<R::Exact> = match join.operands {
                Operands::Lane(lane) => {
                    let earlier = std::mem::replace(&mut so_far, self.operand(&join.value));
                    let lanes = pass.lanes.get(std::mem::replace(&mut lanes_joined, lane + 1)..=lane)?;
                    let last_spans =
                        lanes.iter().filter_map(|lane| Some(lane.span(lane.len().checked_sub(1)?)));
                    [earlier]
                        .into_iter()
                        .chain(last_spans.map(|span| self.operand(&span.running)))
                        .collect::<Option<_>>()?
                }
                Operands::Halves { begin, middle, end } => {
                    [half(begin..middle)?, half(middle..end)?].concat()
                }
                // A total that all updated atomically is a single step over every item.
                Operands::Alone if !trace.accesses.is_empty() => {
                    let all = std::slice::from_ref(&pass.space.items);
                    let wrong = self.leaf_step(&join.value, all, || "the shared total".to_owned())?;
                    return Some(Finding::in_join(trace, join, wrong));
                }
                Operands::Alone => return None,
                Operands::Workgroups { .. } => {
                    let passes = trace.passes.iter().filter(|pass| pass.covers_input);
                    passes
                        .map(|pass| self.partials(pass, 0..pass.space.count))
                        .collect::<Option<Vec<_>>>()?
                        .concat()
                }
            };
            let wrong = self.join_step(&join.value, &operands, || "the last joins".to_owned())?;
            Some(Finding::in_join(trace, join, wrong))
        })
    }

    /// The recorded partials of `units`, in order, if there is one for each.
    fn partials(&self, pass: &Pass, units: Range<u64>) -> Option<Vec<R::Exact>> {
        let ranks = pass.begun_by(units.start).checked_sub(1)?..pass.begun_by(units.end.checked_sub(1)?);
        let partial = |rank| {
            let Place { lane, position } = pass.place(rank);
            self.operand(&pass.lanes[lane].partials.get(position))
        };
        ranks.map(partial).collect::<Option<_>>().filter(|_| pass.merged == 1 && pass.sampled_every == 1)
    }
}
