//! From a counterexample to a smaller one: fewer items first, and then plainer ones.

use super::{Broken, Claim, Subject, Trial};

/// Items that may be folded on the way.
const BUDGET: u64 = 1 << 21;
const MOST_ROUNDS: usize = 300;
/// With more items than this, none is shown by itself.
const MOST_SIMPLIFIED: u64 = 12;

pub fn smallest<S: Subject>(subject: &S, mut found: Broken<S>) -> Broken<S> {
    let mut spent = 0;
    for _ in 0..MOST_ROUNDS {
        let candidates = shorter(&found.trial, found.claim).into_iter().chain(plainer(subject, &found.trial));
        let mut affordable = candidates.take_while(|trial| {
            spent += trial.items();
            spent < BUDGET
        });
        match affordable.find_map(|trial| found.claim.broken_by(subject, trial)) {
            Some(smaller) => found = smaller,
            None => break,
        }
    }
    found
}

/// Each operand without a half, a quarter or an eighth of it, or without one item, at either end.
fn shorter<I: Clone>(trial: &Trial<I>, claim: Claim) -> Vec<Trial<I>> {
    let mut all = Vec::new();
    for (number, items) in trial.operands.iter().enumerate() {
        let size = items.end - items.start;
        let mut cuts = vec![size / 2, size / 4, size / 8, u64::from(size > 1)];
        cuts.retain(|cut| *cut > 0);
        cuts.dedup();
        let both = |cut: u64| [items.start + cut..items.end, items.start..items.end - cut];
        for kept in cuts.into_iter().flat_map(both) {
            let mut own = trial.clone();
            own.operands[number] = kept;
            // "One loop over both" means little with a gap between them.
            if claim != Claim::Splits || own.operands[0].end == own.operands[1].start {
                all.push(own);
            }
        }
    }
    all
}

fn plainer<S: Subject>(subject: &S, trial: &Trial<S::Item>) -> Vec<Trial<S::Item>> {
    let indices = trial.operands.iter().filter(|_| trial.items() <= MOST_SIMPLIFIED).cloned().flatten();
    let with_simpler = |index: u64| {
        let held = trial.replaced.iter().find(|(own, _)| *own == index).map(|(_, item)| item);
        subject.simpler(index, held).into_iter().map(move |item| {
            let mut own = trial.clone();
            own.replaced.retain(|(own, _)| *own != index);
            own.replaced.push((index, item));
            own
        })
    };
    indices.flat_map(with_simpler).collect()
}
