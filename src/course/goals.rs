//! Whether a run meets a goal.

use std::cmp::Ordering;

use super::answers::is_right;
use super::facts::{ABSENT, Facts};
use crate::run::{Engine, Report};
use crate::spec::{Condition, Figure, Goal, Quantity, RunSpec};
use crate::{Control, Error, Result, Status};

const CORRECT: &str = "verdict = correct";

/// One condition of a goal, and what the run made of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub wanted: String,
    pub got: String,
    pub is_met: bool,
}

/// `facts` are of `spec`. Each of the goal's trials is a further run.
pub fn judge(
    goal: &Goal,
    (spec, facts): (&RunSpec, Facts),
    engine: &mut Engine,
    control: &Control,
) -> Result<Vec<Check>> {
    let mut checks = Vec::from_iter(of_run(&goal.wants, facts));
    for (number, trial) in (1..).zip(&goal.trials) {
        let name = if trial.name.is_empty() { format!("trial {number}") } else { trial.name.clone() };
        let named = |check: Check| Check { wanted: format!("{name}: {}", check.wanted), ..check };
        // A wrong verdict is said once.
        let is_news = |check: &Check| check.wanted != CORRECT || unless_right(facts.report).is_none();
        match engine.execute_with(&trial.change.applied_to(spec.clone()), control) {
            Ok(report) => checks
                .extend(of_run(&trial.wants, Facts { report: &report, ..facts }).filter(is_news).map(named)),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => checks.push(named(Check {
                wanted: "it runs".to_owned(),
                got: error.to_string(),
                is_met: false,
            })),
        }
    }
    Ok(checks)
}

/// A wrong run meets no goal, unless that says what its verdict should be.
fn of_run(wants: &[String], facts: Facts) -> impl Iterator<Item = Check> {
    let conditions = wants.iter().filter_map(|text| Some((text, Condition::parse(text).ok()?)));
    let is_excused = conditions.clone().any(|(_, own)| own.quote.figure == Figure::Verdict);
    let check = move |(text, condition): (&String, Condition)| {
        let got = facts.get(condition.quote);
        let is_met = got.as_ref().is_some_and(|got| holds(&condition, got));
        Check { wanted: text.clone(), got: got.unwrap_or(ABSENT.to_owned()), is_met }
    };
    conditions.map(check).chain(if is_excused { None } else { unless_right(facts.report) })
}

fn unless_right(report: &Report) -> Option<Check> {
    let (wanted, got) = (CORRECT.to_owned(), "wrong".to_owned());
    (report.verdict.status == Status::Wrong).then_some(Check { wanted, got, is_met: false })
}

/// It compares the figure as it is shown, so that what a student reads is what is judged.
fn holds(condition: &Condition, got: &str) -> bool {
    let order = match Quantity::parse(got).zip(Quantity::parse(condition.value)) {
        Some((got, value)) => got.compare(value),
        None if condition.orders() => None,
        None => Some(if is_right(condition.value, got) { Ordering::Equal } else { Ordering::Less }),
    };
    order.is_some_and(|order| condition.allows.contains(&order))
}
