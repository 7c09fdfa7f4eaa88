//! Checks every value of a network against the items that its wires lead back to.

use std::ops::Range;

use crate::trace::{Network, Trace};
use crate::verify::{Cause, Checks, Finding, Guess, Judge, Mismatch, Reason, Seam};

const INTERLEAVED: Reason =
    (Cause::OperandOrder, "Its operands' items lie among each other, and this operator does not commute.");

/// The runs of both lists, in order, with neighbours merged.
fn united(earlier: &[Range<u64>], later: &[Range<u64>]) -> Vec<Range<u64>> {
    let mut runs = [earlier, later].concat();
    runs.sort_by_key(|run| run.start);
    runs.dedup_by(|next, run| {
        let touches = next.start == run.end;
        run.end = if touches { next.end } else { run.end };
        touches
    });
    runs
}

pub struct NetworkChecks;

impl Checks for NetworkChecks {
    fn first_wrong_value(&self, trace: &Trace, judge: &dyn Judge) -> Option<Finding> {
        let network = trace.network.as_ref()?;
        let (mut holds, mut counts_twice) = (Vec::<Vec<Range<u64>>>::new(), false);
        for (number, node) in network.nodes.iter().enumerate() {
            let (cell, of) =
                (u64::from(node.cell), |operand: Option<usize>| operand.map_or(&[][..], |node| &holds[node]));
            let runs = match node.step {
                0 => Vec::from_iter((cell < trace.length).then_some(cell..cell + 1)),
                _ => united(of(node.earlier), of(node.later)),
            };
            let (earlier, later) = (of(node.earlier), of(node.later));
            let interleaves = earlier.last().zip(later.first()).is_some_and(|(a, b)| a.end > b.start);
            // An item that counts twice may do no harm; the outputs will tell.
            counts_twice |= runs.windows(2).any(|pair| pair[1].start < pair[0].end);
            let got = network.value(number);
            let by_items = || judge.judge(&got, &runs).filter(|_| !counts_twice);
            let by_step =
                || judge.judge_join(&got, &network.value(node.earlier?), &network.value(node.later?));
            if let Some(Mismatch { complaint, reason }) = by_items().or_else(by_step) {
                let finding = Finding::new(format!("In step {}, lane {cell} {complaint}.", node.step));
                let index = runs.first().map(|run| run.start);
                let reason = reason.or((interleaves && !judge.commutes()).then_some(INTERLEAVED));
                return Some(Finding { index, ..at_node(finding, network, number) }.explained(reason));
            }
            // Lists with repeats would double in length at every step.
            holds.push(if counts_twice { Vec::new() } else { runs });
        }
        None
    }

    fn guesses(&self, _: &[Range<u64>]) -> Vec<Guess> {
        Vec::new()
    }

    fn blame(&self, trace: &Trace) -> Option<Finding> {
        first_race(trace.network.as_ref()?)
    }

    fn seam(&self, _: Option<&Trace>) -> Option<Seam> {
        None
    }
}

fn at_node(finding: Finding, network: &Network, node: usize) -> Finding {
    Finding { time: Some(network.end_of(network.nodes[node].step)), node: Some(node), ..finding }
}

/// The first value that was made from one of its own step.
fn first_race(network: &Network) -> Option<Finding> {
    network.nodes.iter().enumerate().find_map(|(number, node)| {
        let operands = node.earlier.into_iter().chain(node.later).map(|operand| network.nodes[operand]);
        let read = operands.into_iter().find(|operand| operand.step == node.step)?;
        let sentence = format!(
            "In step {}, lane {} read lane {} after that same step had overwritten it.",
            node.step, node.cell, read.cell
        );
        let reason = (
            Cause::Race,
            "A barrier is missing between reading and writing, so later steps count items twice.",
        );
        Some(
            Finding { index: Some(node.cell.into()), ..at_node(Finding::new(sentence), network, number) }
                .because(reason),
        )
    })
}
