//! Where a trace shows items being joined out of their order. Every value on the way is then what it
//! should be, and only the answer is wrong.

use super::{Cause, Finding};
use crate::trace::{Operands, Trace};

/// For an operator that does not commute.
pub fn first_out_of_order(trace: &Trace) -> Option<Finding> {
    let finding = among_units(trace).or_else(|| among_workers(trace))?;
    Some(finding.because((Cause::OperandOrder, "")))
}

/// Where a unit, such as a tile or a workgroup, holds items that do not follow each other.
fn among_units(trace: &Trace) -> Option<Finding> {
    let passes = trace.passes.iter().enumerate().filter(|(_, pass)| pass.covers_input);
    passes.filter(|(_, pass)| pass.space.contiguous(&(0..1)).is_none()).find_map(|(number, pass)| {
        let (mut next, mut in_order) = (pass.space.items.start, true);
        let unit = (0..pass.space.count).find(|unit| {
            pass.space.for_each_run(*unit..unit + 1, |run| {
                in_order &= std::mem::replace(&mut next, run.end) == run.start
            });
            !in_order
        })?;
        let label = pass.label(&(unit..unit + 1));
        let sentence = format!(
            "In \"{}\", {label} takes items out of turn, and this operator does not commute.",
            pass.name
        );
        let finding = Finding::new(sentence).in_unit(trace, number, unit);
        Some(Finding { index: Some(pass.space.first_item(unit)), ..finding })
    })
}

/// Where joining by worker first takes a chunk before an earlier one.
fn among_workers(trace: &Trace) -> Option<Finding> {
    let pass = trace.joined_pass().filter(|pass| pass.merged == 1)?;
    trace.joins.iter().find(|join| matches!(join.operands, Operands::Lane(_)))?;
    let mut next = 0;
    for (worker, lane) in pass.lanes.iter().enumerate().filter(|(_, lane)| lane.role.leads()) {
        for units in (0..lane.len()).map(|position| lane.units(position)) {
            if units.start != next {
                let skipped = pass.label(&pass.units(pass.span_of(next)?));
                let (name, taken) = (trace.lane_name(worker), pass.label(&units));
                let sentence =
                    format!("{name} joined {taken} ahead of {skipped}, and this operator does not commute.");
                return Some(Finding {
                    index: Some(pass.space.first_item(next)),
                    ..Finding::new(sentence).in_unit(trace, trace.joined_pass, units.start)
                });
            }
            next = units.end;
        }
    }
    None
}

/// To keep its items in order, a workgroup joins each row at once, into its first invocation. One whose
/// other invocations gathered values too did not. That does no harm where each has only neighbours.
pub fn among_invocations(trace: &Trace) -> Option<Finding> {
    let lanes = &trace.workgroup.as_ref()?.lanes;
    let second = Some(lanes.get(1)).filter(|second| !second.is_hidden() && *second != trace.identity);
    let sentence = "Each invocation of workgroup 0 gathered items from all along its rows, and this operator does not commute.";
    let finding = Finding::new(sentence.to_owned()).because((Cause::OperandOrder, ""));
    second.map(|_| Finding { index: Some(0), ..finding.in_unit(trace, 0, 0) })
}
