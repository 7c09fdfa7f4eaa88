//! What to say of a law that held, and of one that did not.

use super::search::{trials, trials_on_others};
use super::{Broken, Claim, Grouping, LawCheck, Outcome, Subject};
use crate::text::counted;
use crate::verify::verdict::Cause;

const LONGEST_VALUE: usize = 120;
/// Pairs of values from which to tell what a join does with a field.
const PAIRS: usize = 48;

fn written<S: Subject>(subject: &S, value: &S::Value) -> String {
    let mut text = subject.written(value);
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_VALUE) {
        text.replace_range(cut.., "…");
    }
    text
}

impl Grouping {
    /// `(1 • 2) • 3 = 6`.
    pub fn equation(&self) -> String {
        match &self.leaves[..] {
            [a, b, c] if self.leans_left => format!("({a} • {b}) • {c} = {}", self.result),
            [a, b, c] => format!("{a} • ({b} • {c}) = {}", self.result),
            [a, b] => format!("{a} • {b} = {}", self.result),
            _ => self.result.clone(),
        }
    }
}

pub fn held<S: Subject>(subject: &S, claim: Claim, trials: u64) -> LawCheck {
    let (title, noun) = match claim {
        Claim::Associative => ("Associative".to_owned(), "triple"),
        Claim::Splits => ("The join agrees with the loop".to_owned(), "pair"),
        Claim::Commutes if subject.commutes() => ("Commutes".to_owned(), "pair"),
        Claim::Commutes => ("Commutes, though it does not say so".to_owned(), "pair"),
        _ => (format!("{} is an identity", written(subject, &subject.identity())), "value"),
    };
    match trials {
        0 => {
            let (title, detail) = (format!("{title}?"), "this data is too short to tell".to_owned());
            LawCheck { outcome: Outcome::Aside, title, detail, ..LawCheck::default() }
        }
        _ => LawCheck {
            title,
            detail: format!("in {} from this data", counted(trials, noun)),
            ..LawCheck::default()
        },
    }
}

pub fn broken<S: Subject>(subject: &S, found: &Broken<S>, outcome: Outcome) -> LawCheck {
    let text = |value: &S::Value| written(subject, value);
    let groupings = Vec::from_iter(found.sides.iter().map(|side| Grouping {
        leaves: side.leaves.iter().map(text).collect(),
        inner: side.inner.as_ref().map(text),
        leans_left: side.leans_left,
        result: text(&side.result),
    }));
    let ([left, right], identity) =
        ([0, 1].map(|side| groupings[side].equation()), text(&subject.identity()));
    let (cause, title, link) = match found.claim {
        Claim::Associative => (Cause::NotAssociative, "Not associative".to_owned(), "but"),
        Claim::Splits => (
            Cause::NotAssociative,
            "The join disagrees with the loop".to_owned(),
            "but one loop over both gives",
        ),
        Claim::IdentityBefore | Claim::IdentityAfter => {
            (Cause::WrongIdentity, format!("{identity} is not an identity"), "not")
        }
        Claim::EmptiesBefore | Claim::EmptiesAfter => {
            (Cause::WrongIdentity, "The join of two identities is not one".to_owned(), "not")
        }
        Claim::Commutes if outcome == Outcome::Aside => {
            (Cause::OperandOrder, "Does not commute, so its order is kept".to_owned(), "but")
        }
        Claim::Commutes => (Cause::OperandOrder, "Claims to commute, and does not".to_owned(), "but"),
    };
    let is_empties = matches!(found.claim, Claim::EmptiesBefore | Claim::EmptiesAfter);
    let title =
        if outcome == Outcome::Warning && !is_empties { format!("{title}, on other items") } else { title };
    let advice = subject.advice(found.claim, &found.sides[1].result);
    let in_field = (!found.field.is_empty()).then(|| format!("They differ in `{}`.", found.field));
    let sentences = [
        dropped(subject, found).or(in_field),
        is_empties.then(|| {
            "Idle workers and a GPU's spare lanes make that join, so guard any division by a count."
                .to_owned()
        }),
        Some(advice.sentence).filter(|sentence| !sentence.is_empty()),
    ];
    LawCheck {
        outcome,
        cause: Some(cause),
        title,
        detail: format!("{left}, {link} {right}"),
        advice: Vec::from_iter(sentences.into_iter().flatten().filter(|_| outcome != Outcome::Aside))
            .join(" "),
        example: advice.example.map(str::to_owned),
        groupings,
    }
}

/// Pairs of operands with their joins. Those of the data come from `subject`, and the others from `probe`.
fn joins<S: Subject>(subject: &S, probe: &S) -> Vec<[S::Value; 3]> {
    let spread = |all: Vec<_>| {
        let every = all.len().div_ceil(PAIRS).max(1);
        all.into_iter().step_by(every)
    };
    let of_data = spread(trials(subject, Claim::Commutes)).map(|trial| (subject, trial));
    let join = |(subject, trial): (&S, super::Trial<S::Item>)| {
        let [a, b] = [0, 1].map(|at| subject.fold(None, trial.operands[at].clone(), &trial.replaced));
        let joined = subject.join(&a, &b);
        [a, b, joined]
    };
    of_data
        .chain(spread(trials_on_others(probe, Claim::Commutes)).map(|trial| (probe, trial)))
        .map(join)
        .collect()
}

fn field_of<S: Subject>(subject: &S, value: &S::Value, name: &str) -> Option<String> {
    subject.fields(value).into_iter().find(|(own, _)| own == name).map(|(_, text)| text)
}

/// Says so if the join takes the field that differs from only one operand, or from neither.
fn dropped<S: Subject>(subject: &S, found: &Broken<S>) -> Option<String> {
    let name = Some(&found.field).filter(|name| !name.is_empty() && found.claim != Claim::Commutes)?;
    let (field, identity) = (|value: &S::Value| field_of(subject, value, name), subject.identity());
    let mut all = joins(subject, subject);
    let some = all.first()?[0].clone();
    all.extend(
        [[&identity, &some], [&some, &identity]].map(|[a, b]| [a.clone(), b.clone(), subject.join(a, b)]),
    );
    let all = Vec::from_iter(all.iter().map(|values| values.each_ref().map(field)));
    let copies = |operand: usize| all.iter().all(|own| own[2] == own[operand]);
    Some(match () {
        () if all.iter().all(|own| own[2] == field(&identity)) => format!("The join drops `{name}`."),
        () if copies(0) => format!("The join drops the later operand's `{name}`."),
        () if copies(1) => format!("The join drops the earlier operand's `{name}`."),
        () => return None,
    })
}

/// A field that nothing feeds breaks no law, and is nearly always a term that was forgotten.
pub fn dead_field<S: Subject>(subject: &S, probe: &S) -> Option<LawCheck> {
    /// More are an array, of which some entries may well go unused.
    const MOST_FIELDS: usize = 16;
    let (first, all) = (subject.fields(&subject.identity()), joins(subject, probe));
    if !(2..=MOST_FIELDS).contains(&first.len()) || all.is_empty() || probe.is_stopped() {
        return None;
    }
    let values = all.into_iter().flat_map(|[a, b, joined]| [a, b, probe.finish(&joined), joined]);
    let values = Vec::from_iter(values.map(|value| subject.fields(&value)));
    let is_plain = |name: &str| {
        !name.starts_with('_') && !name.contains("pad") && !name[1.min(name.len())..].contains('[')
    };
    let (name, text) = first.iter().find(|field| {
        field.0.is_ascii() && is_plain(&field.0) && values.iter().all(|own| own.contains(field))
    })?;
    Some(LawCheck {
        outcome: Outcome::Warning,
        title: format!("`{name}` is always {text}"),
        detail: "no item and no join that was tried changed it".to_owned(),
        advice: "A term may be missing, such as the gap between the means in a variance.".to_owned(),
        ..LawCheck::default()
    })
}
