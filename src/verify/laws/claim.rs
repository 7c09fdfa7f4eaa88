//! Each law as an equation between two groupings.

use std::ops::Range;

use super::outcome::Grouping;
use super::subject::Subject;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Associative,
    /// Joining two partials gives what one loop over their items gives.
    Splits,
    IdentityBefore,
    IdentityAfter,
    /// The join of two identities is one too.
    EmptiesBefore,
    EmptiesAfter,
    Commutes,
}

/// The items of each operand.
#[derive(Clone)]
pub struct Trial<I> {
    pub operands: Vec<Range<u64>>,
    pub replaced: Vec<(u64, I)>,
}

pub struct Broken<S: Subject> {
    pub claim: Claim,
    pub trial: Trial<S::Item>,
    pub sides: [Grouping<S::Value>; 2],
    pub field: String,
}

impl<I> Trial<I> {
    pub fn of(operands: impl IntoIterator<Item = Range<u64>>) -> Self {
        Self { operands: operands.into_iter().collect(), replaced: Vec::new() }
    }

    pub fn items(&self) -> u64 {
        self.operands.iter().map(|items| items.end - items.start).sum()
    }
}

impl Claim {
    pub fn operands(self) -> usize {
        match self {
            Self::Associative => 3,
            Self::Splits | Self::Commutes => 2,
            Self::IdentityBefore | Self::IdentityAfter | Self::EmptiesBefore | Self::EmptiesAfter => 1,
        }
    }

    pub fn broken_by<S: Subject>(self, subject: &S, trial: Trial<S::Item>) -> Option<Broken<S>> {
        let fold =
            |so_far, number: usize| subject.fold(so_far, trial.operands[number].clone(), &trial.replaced);
        let (x, identity) =
            (Vec::from_iter((0..self.operands()).map(|number| fold(None, number))), &subject.identity());
        let grouped = |leaves: &[&S::Value], leans_left: bool| {
            let inner = match (leaves, leans_left) {
                ([a, b, _], true) | ([_, a, b], false) => Some(subject.join(a, b)),
                _ => None,
            };
            let result = match (leaves, &inner) {
                ([.., c], Some(inner)) if leans_left => subject.join(inner, c),
                ([a, ..], Some(inner)) => subject.join(a, inner),
                ([a, b], None) => subject.join(a, b),
                _ => leaves[0].clone(),
            };
            Grouping {
                leaves: leaves.iter().map(|leaf| (*leaf).clone()).collect(),
                inner,
                leans_left,
                result,
            }
        };
        let alone = |value: &S::Value| grouped(&[value], true);
        let sides = match self {
            Self::Associative => [true, false].map(|leans_left| grouped(&[&x[0], &x[1], &x[2]], leans_left)),
            Self::Splits => [grouped(&[&x[0], &x[1]], true), alone(&fold(Some(x[0].clone()), 1))],
            Self::IdentityBefore => [grouped(&[identity, &x[0]], true), alone(&x[0])],
            Self::IdentityAfter => [grouped(&[&x[0], identity], true), alone(&x[0])],
            Self::EmptiesBefore => [grouped(&[identity, identity, &x[0]], true), alone(&x[0])],
            Self::EmptiesAfter => [grouped(&[&x[0], identity, identity], false), alone(&x[0])],
            Self::Commutes => [grouped(&[&x[0], &x[1]], true), grouped(&[&x[1], &x[0]], true)],
        };
        let field = subject.differing([&sides[0].result, &sides[1].result], &trial.operands)?;
        (!subject.is_stopped()).then_some(Broken { claim: self, trial, sides, field })
    }
}
