//! Moves the other settings out of the way of the one that was just changed.

use crate::data::{Generator, Source};
use crate::op::{ElementType, Op};
use crate::spec::{Algorithm, Backend, Clock, Fault, RunSpec, Schedule};

/// A network much wider than this has no room for its values.
const READABLE_LANES: u64 = 64;

pub fn reconciled(old: &RunSpec, mut new: RunSpec) -> RunSpec {
    if !new.algorithm.runs_on(new.backend) {
        match (new.algorithm == old.algorithm, new.algorithm.is_scan()) {
            (true, true) => new.algorithm = Algorithm::HierarchicalScan,
            (true, false) => new.algorithm = Algorithm::RangeReduce,
            (false, _) => new.backend = Backend::Cpu,
        }
    }
    if new.op == Op::Concat && old.op != Op::Concat {
        (new.data, new.element, new.tuple) = (Source::Values("abcdefgh".to_owned()), None, 1);
        if !new.algorithm.is_network() {
            new.algorithm =
                if new.algorithm.is_scan() { Algorithm::Sklansky } else { Algorithm::PairwiseReduce };
        }
    } else if old.op == Op::Concat && (new.op != Op::Concat || !new.algorithm.is_network()) {
        new.op = if new.op == Op::Concat { Op::Sum } else { new.op };
        (new.data, new.element) = (Source::default(), Some(ElementType::U32));
    }
    if new.algorithm.is_network() != old.algorithm.is_network()
        && let Source::Generate { kind, length, .. } = &mut new.data
    {
        *length = length.filter(|length| new.algorithm.is_network() && *length <= READABLE_LANES);
        if new.algorithm.is_network() && *kind == Generator::Random && new.op != Op::Mean {
            // Small whole numbers fit on the wires.
            new.element = new.element.or(Some(ElementType::U32));
        }
    }
    if (new.algorithm, new.backend) != (old.algorithm, old.backend) {
        // A chunk counts other things in another pattern, and a team has other limits.
        (new.chunk, new.team_size) = (None, None);
    }
    if new.schedule == Schedule::Rayon && new.clock == old.clock {
        new.clock = Clock::Measured;
    }
    new.fault.take_if(|fault| !fault.applies_to(new.algorithm));
    let reorders =
        new.fault != old.fault && matches!(new.fault, Some(Fault::SwapOperands | Fault::UnorderedJoin));
    if reorders && new.op.commutes() && matches!(new.data, Source::Generate { kind: Generator::Random, .. }) {
        // Only an operator that does not commute shows these faults.
        new.op = Op::Affine;
    }
    new
}
