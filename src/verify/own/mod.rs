//! Judges a run of the user's own WGSL. Its laws come first. If it keeps them, it is its own reference,
//! in a wider type, and whatever is wrong is the run's fault.

mod parting;
mod reference;
mod subject;

use reference::Serial;
use subject::Interpreted;

use super::laws::{self, Effort, LawCheck, Outcome};
use super::oracle::Oracle;
use super::tally::ACCURATE;
use super::values::{self, Checked};
use super::{Cause, Evidence, Status, Verdict, conclusion, flaws, schedule};
use crate::op::own::{Evaluator, Program, Slack, roundoff};
use crate::op::{Number, Value};
use crate::text::significant;
use crate::{Control, Result};

pub fn verify(program: &Program, evidence: &Evidence, control: &Control) -> Result<Verdict> {
    let check_laws = |effort| {
        control.begin("Trying the laws", 1);
        let [subject, probe] = [(); 2].map(|()| Interpreted::new(program, evidence, control));
        let mut laws = laws::check(&subject, &probe, effort);
        subject.evaluator.check()?;
        laws.extend(probe.evaluator.check().err().map(|error| LawCheck {
            outcome: Outcome::Warning,
            title: "Does not end, on other items".to_owned(),
            detail: error.to_string().lines().next().unwrap_or_default().replace("operator, ", "see "),
            ..LawCheck::default()
        }));
        Ok::<_, crate::Error>(laws)
    };
    let is_broken = |laws: &[LawCheck]| laws.iter().any(|law| law.outcome == Outcome::Broken);
    let slack = Slack { depth: evidence.depth as f64, on_gpu: evidence.on_gpu };
    let serial = |is_lawful| Serial::new(Evaluator::new(program, Some(slack), control), evidence, is_lawful);
    let (mut laws, misscheduled) = (check_laws(Effort::Sampled)?, evidence.trace.and_then(schedule::check));
    if !is_broken(&laws) {
        let reference = serial(true);
        let mut checked = values::check(&reference, evidence, control)?;
        reference.evaluator.check()?;
        forget_noise(&mut checked);
        flaws::add_to(&mut checked, evidence);
        let findings = [&checked.in_trace, &checked.in_output, &checked.in_result];
        let is_explained =
            misscheduled.is_some() || findings.into_iter().flatten().any(|it| it.cause.is_some());
        if (checked.is_wrong() || !checked.is_accurate()) && !is_explained {
            laws = check_laws(Effort::Thorough)?;
        }
        if !is_broken(&laws) {
            let verdict = match checked.is_wrong() || misscheduled.is_some() {
                true => {
                    blaming_the_run(conclusion::of_run(checked, misscheduled, evidence), program, evidence)
                }
                false => passed(&checked, program, evidence, control)?,
            };
            let numbers = verdict.reference.numbers().iter().zip(program.layout.types.iter().cycle());
            let reference =
                Value::new(program.layout.form, numbers.map(|(number, element)| number.cast(*element)));
            return Ok(Verdict { reference, ..verdict }.with_laws(laws));
        }
    }
    let reference = serial(false);
    let verdict = parting::verdict(&Oracle::new(&reference, evidence, control, 0)?, laws, misscheduled)?;
    reference.evaluator.check().map(|()| verdict)
}

/// A field that only holds another's rounding error, as in a compensated sum, has no digits to lose.
fn forget_noise(checked: &mut Checked) {
    let floats = checked.result.iter().filter(|(got, _)| got.element().is_float());
    let largest = floats.map(|(_, expected)| expected.number().to_f64().abs()).fold(0.0, f64::max);
    for (tally, (got, expected)) in checked.tallies.iter_mut().zip(&checked.result) {
        let size = got.to_f64().abs().max(expected.number().to_f64().abs());
        if got.element().is_float()
            && got.to_f64().is_finite()
            && size <= 8.0 * roundoff(got.element()) * largest
        {
            tally.widen(largest);
        }
    }
}

fn blaming_the_run(mut verdict: Verdict, program: &Program, evidence: &Evidence) -> Verdict {
    verdict.explanation += " The operator kept its laws in every trial, so the schedule is at fault.";
    if evidence.on_gpu && program.has_loops && verdict.cause.is_none() {
        verdict.explanation += " A software adapter cuts long loops short, which would also do this.";
    }
    Verdict { schedule_is_right: Some(false), error: None, bound: None, ..verdict }
}

fn passed(checked: &Checked, program: &Program, evidence: &Evidence, control: &Control) -> Result<Verdict> {
    let on_trace = evidence.on_trace();
    let (lost, excuse) = checked.lost();
    let share = format!("{}%", significant(100.0 * lost, 2));
    let (status, cause, finding) = match () {
        () if checked.is_exact() => {
            (Status::Exact, None, "It equals the items joined one by one.".to_owned())
        }
        () if checked.is_accurate() => (
            Status::Rounding,
            Some(Cause::Rounding),
            format!("It is within {share} of the items joined one by one in f64."),
        ),
        () if excuse == Some(Cause::Overflow) => (
            Status::Inconclusive,
            excuse,
            "It is not finite, though the items joined one by one in f64 give a number.".to_owned(),
        ),
        () if evidence.segments.is_none()
            && lost <= 10.0 * lost_by_a_plain_loop(checked, program, evidence, control)? =>
        {
            (
                Status::Rounding,
                Some(Cause::Rounding),
                format!(
                    "It is {share} off the items joined one by one in f64. A plain loop in its own types loses about as much."
                ),
            )
        }
        () => (
            Status::Inconclusive,
            None,
            format!(
                "It is {share} off the items joined one by one in f64, which is more than a plain loop loses. Rounding \
                 could do that to this operator, and so could a fault. Fewer items would decide."
            ),
        ),
    };
    let reference = Value::new(checked.form, checked.result.iter().map(|(_, expected)| expected.number()));
    Ok(Verdict {
        reference,
        cause,
        lost: Some(lost),
        ..Verdict::new(status, format!("{finding} {on_trace}"))
    })
}

/// The largest share by which a number of its result is off.
fn lost_by_a_plain_loop(
    checked: &Checked,
    program: &Program,
    evidence: &Evidence,
    control: &Control,
) -> Result<f64> {
    let evaluator = Evaluator::new(program, None, control);
    let items = (0..evidence.length()).map(|index| evaluator.item(evidence.item(index), index));
    let total = items.fold(evaluator.identity(), |total, item| evaluator.join(&total, &item));
    let looped = evaluator.describe(&evaluator.finish(&total));
    let share = |(got, true_value): (&Number, f64)| (got.to_f64() / true_value - 1.0).abs();
    let expected = checked.result.iter().map(|(_, expected)| expected.number().to_f64());
    evaluator.check()?;
    Ok(Some(looped.numbers().iter().zip(expected).map(share).fold(0.0, f64::max))
        .filter(|lost| *lost > ACCURATE / 10.0)
        .unwrap_or(0.0))
}
