//! Checks every value of a network against the items that its wires lead back to.

use std::ops::Range;

use super::model::Model;
use super::oracle::Oracle;
use super::{Cause, Finding};
use crate::trace::Network;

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

impl<M: Model> Oracle<'_, M> {
    pub fn check_network(&self, network: &Network) -> Option<Finding> {
        let mut holds: Vec<Vec<Range<u64>>> = Vec::new();
        for (number, node) in network.nodes.iter().enumerate() {
            let (cell, of) =
                (u64::from(node.cell), |operand: Option<usize>| operand.map_or(&[][..], |node| &holds[node]));
            let runs = match node.step {
                0 => Vec::from_iter((cell < self.length).then_some(cell..cell + 1)),
                _ => united(of(node.earlier), of(node.later)),
            };
            if runs.windows(2).any(|pair| pair[1].start < pair[0].end) {
                // An item that counts twice may do no harm; the outputs will tell.
                return None;
            }
            let (mut exact, got) = (self.model.empty(), network.value(number));
            runs.iter().for_each(|run| self.extend(&mut exact, run.clone()));
            if let Some(complaint) = self.mismatch(&got, &exact) {
                let finding = Finding::new(format!("In step {}, lane {cell} {complaint}.", node.step));
                let index = runs.first().map(|run| run.start);
                return Some(
                    Finding { index, ..at_node(finding, network, number) }
                        .explained(self.why_reordered(&got, &exact)),
                );
            }
            holds.push(runs);
        }
        None
    }
}

fn at_node(finding: Finding, network: &Network, node: usize) -> Finding {
    Finding { time: Some(network.end_of(network.nodes[node].step)), node: Some(node), ..finding }
}

/// The first value that was made from one of its own step.
pub fn first_race(network: &Network) -> Option<Finding> {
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
