//! Choosing the items to try a law on. The choice is seeded, so a verdict repeats.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;

use super::{Broken, Claim, Subject, Trial};

/// Of so many counterexamples, the shortest is kept.
const CANDIDATES: usize = 16;
/// Trials whose operands are as long as the run's own partials.
const LONG_TRIALS: u64 = 3;
const TRIALS_ON_OTHERS: usize = 200;
/// Past this, the identity is tried on evenly spaced items.
const MOST_ITEMS_TRIED: u64 = 1 << 20;
const MOST_JOINS_WALKED: u64 = 1 << 12;

/// Operands follow each other, as a run's do, unless the reducer lets a run reorder them.
pub fn trials<S: Subject>(subject: &S, claim: Claim) -> Vec<Trial<S::Item>> {
    let (length, count, wanted) = (subject.length(), claim.operands() as u64, subject.trials());
    let (mut rng, mut seen, extremes) = (Rng::with_seed(count), HashSet::new(), subject.extremes());
    let starts = extremes.iter().flat_map(|at| (0..count).map(move |back| at.saturating_sub(back)));
    let starts = Vec::from_iter((0..count).chain(starts));
    let draw = |number: u64| {
        let sizes = Vec::from_iter((0..count).map(|_| {
            let size = match 20 * number / wanted {
                _ if number + LONG_TRIALS >= wanted => subject.chunk(),
                0..10 => 1,
                10..19 => rng.u64(1..=4),
                _ => rng.u64(1..=32),
            };
            size.clamp(1, length / count)
        }));
        let room = length - sizes.iter().sum::<u64>();
        let mut next = starts.get(number as usize).map_or_else(|| rng.u64(..=room), |start| room.min(*start));
        let is_scattered = subject.commutes() && claim != Claim::Splits && number % 4 == 3;
        let mut spare = room - next;
        let place = |size: u64| {
            let (start, gap) = (next, if is_scattered { rng.u64(..=spare) } else { 0 });
            (next, spare) = (start + size + gap, spare - gap);
            start..start + size
        };
        Vec::from_iter(sizes.into_iter().map(place))
    };
    let drawn = (0..if length < count { 0 } else { wanted }).map(draw);
    drawn.filter(|operands| seen.insert(operands.clone())).map(Trial::of).collect()
}

pub fn trials_on_others<S: Subject>(subject: &S, claim: Claim) -> Vec<Trial<S::Item>> {
    let (others, mut rng) = (subject.others(), Rng::with_seed(1));
    let draw = |number: usize| {
        let size = 1 + (number % 2) as u64;
        let operands = Vec::from_iter((0..claim.operands() as u64).map(|at| at * size..(at + 1) * size));
        let items =
            (0..operands.len() as u64 * size).map(|at| (at, others[rng.usize(..others.len())].clone()));
        Trial { replaced: items.collect(), operands }
    };
    (0..if others.is_empty() { 0 } else { TRIALS_ON_OTHERS }).map(draw).collect()
}

fn shortest<S: Subject>(subject: &S, claims: &[Claim], trials: Vec<Trial<S::Item>>) -> Option<Broken<S>> {
    let trials = trials.into_iter().take_while(|_| !subject.is_stopped());
    let found =
        trials.filter_map(|trial| claims.iter().find_map(|claim| claim.broken_by(subject, trial.clone())));
    found.take(CANDIDATES).min_by_key(|found| {
        let leaves = found.sides[0].leaves.iter();
        (found.trial.items(), leaves.map(|leaf| subject.written(leaf).len()).sum::<usize>())
    })
}

/// A counterexample to any of `claims`, which take equally many operands, and the count of trials.
pub fn on_data<S: Subject>(subject: &S, claims: &[Claim]) -> (Option<Broken<S>>, u64) {
    let trials = trials(subject, claims[0]);
    let count = trials.len() as u64;
    (shortest(subject, claims, trials), count)
}

pub fn on_others<S: Subject>(subject: &S, claims: &[Claim]) -> Option<Broken<S>> {
    shortest(subject, claims, trials_on_others(subject, claims[0]))
}

/// A law that only rare items break, or only large partials.
pub fn thoroughly<S: Subject>(subject: &S) -> Option<Broken<S>> {
    let length = subject.length();
    let each = (0..length).step_by(length.div_ceil(MOST_ITEMS_TRIED).max(1) as usize);
    let by_an_item = || {
        each.take_while(|_| !subject.is_stopped()).find_map(|at| {
            let of = |claim: Claim| {
                let operands = (at..length).take(claim.operands()).map(|at| at..at + 1);
                let is_tried = at + claim.operands() as u64 <= length
                    && (claim != Claim::Commutes || subject.commutes());
                is_tried.then(|| claim.broken_by(subject, Trial::of(operands)))?
            };
            [Claim::IdentityBefore, Claim::IdentityAfter, Claim::Associative, Claim::Commutes]
                .into_iter()
                .find_map(of)
        })
    };
    let by_halves = || {
        let halves = Trial::of([0..length / 2, length / 2..length]);
        (subject.commutes() && length > 1).then(|| Claim::Commutes.broken_by(subject, halves))?
    };
    let by_partials = |size: u64| narrowed(subject, first_parting(subject, size)?);
    [subject.chunk(), length.div_ceil(2)]
        .into_iter()
        .find_map(by_partials)
        .or_else(by_an_item)
        .or_else(by_halves)
}

/// The first run of about `size` items whose partial, joined to all before it, is not what one loop gives.
pub fn first_parting<S: Subject>(subject: &S, size: u64) -> Option<Range<u64>> {
    let length = subject.length();
    let size = length.div_ceil(MOST_JOINS_WALKED).max(1).next_multiple_of(size.max(1));
    let mut before = (size < length).then(|| subject.fold(None, 0..size, &[]))?;
    let runs = (size..length).step_by(size as usize).map(|start| start..length.min(start + size));
    runs.take_while(|_| !subject.is_stopped()).find(|items| {
        let joined = subject.join(&before, &subject.fold(None, items.clone(), &[]));
        before = subject.fold(Some(before.clone()), items.clone(), &[]);
        subject.differing([&joined, &before], &[0..items.start, items.clone()]).is_some()
    })
}

/// From a partial that parts from the loop, to the item at which it does.
fn narrowed<S: Subject>(subject: &S, Range { start, end }: Range<u64>) -> Option<Broken<S>> {
    let before = subject.fold(None, 0..start, &[]);
    let (mut agrees, mut parts) = (start, end);
    while agrees + 1 < parts {
        let middle = agrees.midpoint(parts);
        let joined = subject.join(&before, &subject.fold(None, start..middle, &[]));
        let looped = subject.fold(Some(before.clone()), start..middle, &[]);
        match subject.differing([&joined, &looped], &[0..start, start..middle]) {
            Some(_) => parts = middle,
            None => agrees = middle,
        }
    }
    let three = Trial::of([0..start, start..agrees, agrees..parts]);
    let regrouped = (start < agrees).then(|| Claim::Associative.broken_by(subject, three)).flatten();
    regrouped.or_else(|| {
        subject.has_loop().then(|| Claim::Splits.broken_by(subject, Trial::of([0..start, start..parts])))?
    })
}
