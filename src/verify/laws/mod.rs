//! The laws that a reducer must keep for any grouping to give one answer, tried on a run's own items.

mod claim;
mod outcome;
mod search;
mod shrink;
mod subject;
mod words;

pub use claim::Claim;
pub use outcome::{Grouping, LawCheck, Outcome};
pub use search::first_parting;
pub use subject::{Advice, Subject};

use claim::{Broken, Trial};

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Sampled,
    /// For a run whose answer is off: every item is gone through.
    Thorough,
}

/// A line for each law, the gravest first, and then any warnings. Items that are not the run's own go to
/// `probe`, which may fail on them without harm.
pub fn check<S: Subject>(subject: &S, probe: &S, effort: Effort) -> Vec<LawCheck> {
    let mut deep = (effort == Effort::Thorough).then(|| search::thoroughly(subject)).flatten();
    let mut law = |claims: &[Claim]| {
        let (found, trials) = search::on_data(subject, claims);
        let found = found.or_else(|| deep.take_if(|deep| claims.contains(&deep.claim)));
        let is_claimed = claims != [Claim::Commutes] || subject.commutes();
        let elsewhere = || Some((search::on_others(probe, claims)?, Outcome::Warning));
        let found = found.map(|found| (found, Outcome::Broken)).or_else(elsewhere);
        match found.map(|(found, outcome)| (shrink::smallest(probe, found), outcome)) {
            Some((found, outcome)) => {
                words::broken(probe, &found, if is_claimed { outcome } else { Outcome::Aside })
            }
            None => words::held(subject, claims[0], trials),
        }
    };
    let mut laws = vec![law(&[Claim::Associative])];
    laws.extend(subject.has_loop().then(|| law(&[Claim::Splits])));
    laws.push(law(&[Claim::IdentityBefore, Claim::IdentityAfter]));
    laws.push(law(&[Claim::Commutes]));
    if laws.iter().all(|law| law.outcome != Outcome::Broken) {
        // Only an idle worker or lane joins two identities, so it is a fault only where it may have done harm.
        let outcome = if effort == Effort::Thorough { Outcome::Broken } else { Outcome::Warning };
        let found = search::on_data(subject, &[Claim::EmptiesBefore, Claim::EmptiesAfter]).0;
        laws.extend(found.map(|found| words::broken(probe, &shrink::smallest(probe, found), outcome)));
        laws.extend(words::dead_field(subject, probe));
    }
    laws
}
