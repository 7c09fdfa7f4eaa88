//! For an operator that breaks a law: the first recorded value that is not its items joined one by one.

use std::ops::Range;

use super::reference::Serial;
use crate::Result;
use crate::op::Value;
use crate::op::reference::Reference;
use crate::trace::{JoinEvent, Operands, Place, Running, Trace};
use crate::verify::laws::LawCheck;
use crate::verify::oracle::Oracle;
use crate::verify::tally::Tally;
use crate::verify::values::Checked;
use crate::verify::{Cause, Finding, Mismatch, Verdict, order};

/// Each join of a worker is held against all the items so far, so with more workers only the last is.
const MOST_WORKERS: usize = 64;

type OneByOne<'a> = Oracle<'a, Serial<'a>>;

pub fn verdict(oracle: &OneByOne, laws: Vec<LawCheck>, misscheduled: Option<Finding>) -> Result<Verdict> {
    let (trace, mut checked, mut tallies) =
        (oracle.evidence.trace, Checked::default(), vec![Tally::default(); oracle.slots]);
    oracle.control.begin("Verifying", oracle.length);
    if let Some(segments) = oracle.evidence.segments {
        oracle.check_segments(segments, &mut tallies, &mut checked)?;
    } else {
        oracle.check_output(&mut tallies, &mut checked)?;
        oracle.check_results(&mut tallies, &mut checked);
    }
    let has_flat_values = oracle.evidence.segments.is_none();
    checked.tallies = tallies;
    let only_order = laws.iter().filter_map(LawCheck::fault).all(|cause| cause == Cause::OperandOrder);
    let reordered = trace
        .filter(|_| has_flat_values && only_order && checked.is_wrong())
        .and_then(|trace| order::first_out_of_order(trace).or_else(|| order::among_invocations(trace)));
    let in_trace = reordered.or_else(|| first_in(oracle, trace.filter(|_| has_flat_values)?));
    let parting = in_trace.or(checked.in_output.clone()).or(checked.in_result.clone());
    let types = &oracle.reference.evaluator.program.layout.types;
    let numbers = checked
        .result
        .iter()
        .zip(types.iter().cycle())
        .map(|((_, expected), element)| expected.number().cast(*element));
    Ok(Verdict {
        reference: Value::new(checked.form, numbers),
        lost: Some(checked.lost().0),
        wrong_output: checked.in_output.and_then(|finding| finding.output),
        ..Verdict::of_broken_law(laws, parting, trace.map(|_| misscheduled))
    })
}

fn unexplained(complaint: String) -> Mismatch {
    Mismatch { complaint, reason: None }
}

fn first_in(oracle: &OneByOne, trace: &Trace) -> Option<Finding> {
    let in_spans = (0..trace.passes.len()).find_map(|number| first_span(oracle, trace, number));
    let in_joins = trace
        .joins
        .iter()
        .take_while(|join| in_spans.as_ref().is_none_or(|span| Some(join.time) < span.time));
    let in_joins = in_joins.into_iter().find_map(|join| {
        let complaint =
            oracle.mismatch(&join.value, &oracle.of_runs(&items_of(trace, join, oracle.length)?))?;
        Some(Finding::in_join(trace, join, unexplained(complaint)))
    });
    oracle.evidence.checks.first_wrong_value(trace, oracle).or(in_joins).or(in_spans)
}

/// The earliest of each lane's first.
fn first_span(oracle: &OneByOne, trace: &Trace, number: usize) -> Option<Finding> {
    let pass = Some(&trace.passes[number]).filter(|pass| pass.merged == 1)?;
    let found = |place, what, got: &Value, exact: &_| {
        Some(Finding::in_span(trace, number, place, what, unexplained(oracle.mismatch(got, exact)?)))
    };
    let leading = pass.lanes.iter().enumerate().filter(|(_, lane)| lane.role.leads());
    let of_lanes = leading.filter_map(|(worker, lane)| {
        let mut so_far = oracle.reference.empty();
        (0..lane.len()).find_map(|position| {
            let (span, place) = (lane.span(position), Place { lane: worker, position });
            let partial =
                (!span.partial.is_hidden()).then(|| oracle.of_units(&pass.space, span.units.clone()));
            partial.and_then(|own| found(place, "the partial of", &span.partial, &own)).or_else(|| {
                (pass.running == Running::Accumulator && !span.running.is_hidden()).then_some(())?;
                pass.space.for_each_run(span.units.clone(), |items| oracle.extend(&mut so_far, items));
                found(place, "the accumulator after", &span.running, &so_far)
            })
        })
    });
    let (mut prefix, ranks) =
        (oracle.prefix(), 0..if pass.running == Running::Prefix { pass.span_count() } else { 0 });
    let of_prefixes = ranks.map(|rank| pass.place(rank)).find_map(|place| {
        let span = pass.lanes[place.lane].span(place.position);
        let items = pass.space.contiguous(&span.units).filter(|_| !span.running.is_hidden())?;
        found(place, "the prefix after", &span.running, oracle.up_to(&mut prefix, items.end))
    });
    of_lanes.chain(of_prefixes).min_by_key(|finding| finding.time)
}

/// In the order of their indices.
fn items_of(trace: &Trace, join: &JoinEvent, length: u64) -> Option<Vec<Range<u64>>> {
    let (pass, mut runs) = (trace.joined_pass()?, Vec::new());
    let mut add = |units| pass.space.for_each_run(units, |run| runs.push(run));
    match join.operands {
        Operands::Lane(last) if last + 1 < pass.lanes.len() => {
            let lanes =
                pass.lanes.get(..=last).filter(|_| pass.lanes.len() <= MOST_WORKERS && pass.merged == 1)?;
            let leading = lanes.iter().filter(|lane| lane.role.leads());
            leading.for_each(|lane| (0..lane.len()).for_each(|position| add(lane.units(position))));
        }
        Operands::Halves { begin, end, .. } => add(begin..end),
        Operands::Lane(_) | Operands::Alone | Operands::Workgroups { .. } => runs.push(0..length),
    }
    runs.sort_by_key(|run| run.start);
    Some(runs)
}
