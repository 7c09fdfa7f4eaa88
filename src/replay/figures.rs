//! The facts of a run that a lesson quotes, and whether a prediction matches one.

use super::{Breakpoints, next_event};
use crate::run::Report;
use crate::spec::{Figure, Moment, Quote, quotes_in};
use crate::text::{duration, grouped};
use crate::trace::{Operands, Trace};
use crate::tune::{Diagnosis, Loss};
use crate::verify::Status;

const DIGITS: usize = 9;
const QUOTED_OUTPUTS: usize = 16;
/// How many points a prediction of the balance may be out by.
const BALANCE_LEEWAY: f64 = 8.0;

/// A run, and the network that ran beside it.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub report: &'a Report,
    pub beside: Option<&'a Report>,
}

impl Facts<'_> {
    /// Absent if this kind of run has no such figure.
    pub fn get(self, name: &str) -> Option<String> {
        let Quote { figure, index, beside } = name.parse().ok()?;
        let report = if beside { self.beside? } else { self.report };
        let (trace, plan, verdict) = (report.trace.as_ref(), &report.plan, &report.verdict);
        let output = |index| Some(report.output.as_ref()?.get(index)?.rounded(DIGITS));
        Some(match figure {
            Figure::Result => report.result.rounded(DIGITS),
            Figure::Reference => verdict.reference.rounded(DIGITS),
            Figure::Verdict => match verdict.status {
                Status::Wrong => "wrong",
                Status::Inconclusive => "inconclusive",
                Status::Exact | Status::Rounding | Status::Unchecked => "correct",
            }
            .to_owned(),
            Figure::Explanation => verdict.explanation.clone(),
            Figure::WrongIndex => grouped(verdict.first_wrong_index?),
            Figure::Output => output(index as usize)?,
            Figure::Outputs => Some(Vec::from_iter((0..QUOTED_OUTPUTS).map_while(output)))
                .filter(|all| !all.is_empty())?
                .join(" "),
            Figure::Operations => grouped(plan.operations?),
            Figure::Steps => grouped(plan.steps?),
            Figure::Time => duration(report.timing.median_ns()),
            Figure::Balance => format!("{:.0}%", 100.0 * trace?.balance()?),
            Figure::Loss => match Diagnosis::of(report)?.loss {
                None => "nowhere",
                Some(
                    Loss::Imbalance
                    | Loss::IdleThreads
                    | Loss::Oversubscription
                    | Loss::FewWorkgroups
                    | Loss::ThinWave
                    | Loss::UnevenWorkgroups
                    | Loss::WideTeams,
                ) => "idling",
                Some(Loss::SchedulingOverhead | Loss::Launch | Loss::SmallPasses) => "scheduling",
                Some(Loss::BarrierWaits | Loss::LookBack) => "barriers",
                Some(Loss::MemoryLimit) => "memory",
            }
            .to_owned(),
            Figure::Busiest => trace?
                .lane_name((0..trace?.lane_count()).max_by_key(|lane| trace.map(|trace| trace.busy(*lane)))?),
            Figure::Chunks => grouped(trace?.chunks()),
            Figure::Steals => grouped(trace?.steals()),
            Figure::FirstStolen => grouped(first_stolen(trace?)?),
            Figure::Passes => grouped(trace?.passes.len() as u64),
            Figure::Entries => grouped(trace?.levels.get(index as usize)?.entries),
            Figure::TeamSize => grouped(plan.team_size?),
            Figure::Subgroups => grouped(trace?.workgroup.as_ref()?.subgroups.len() as u64),
            Figure::Workgroups => grouped(plan.workgroups?),
            Figure::LastToArrive => match trace?.joins.last()?.operands {
                Operands::Workgroups { last } => grouped(last?),
                _ => return None,
            },
            Figure::Faster => {
                let both = [self.report, self.beside?].into_iter();
                both.min_by(|a, b| a.timing.median_ns().total_cmp(&b.timing.median_ns()))?
                    .spec
                    .as_ref()?
                    .algorithm
                    .title()
                    .to_owned()
            }
        })
    }

    /// `text` with each `{figure}` replaced by its value.
    pub fn fill(self, text: &str) -> String {
        let value = |name| self.get(name).unwrap_or_else(|| "(not in this run)".to_owned());
        quotes_in(text).map(|(words, name)| words.to_owned() + &name.map(value).unwrap_or_default()).collect()
    }
}

/// Whether `guess` says what `answer` does, whatever its case, grouping or spacing.
pub fn is_right(guess: &str, answer: &str) -> bool {
    let words = |text: &str| {
        Vec::from_iter(
            text.to_lowercase().split([' ', ',']).filter(|word| !word.is_empty()).map(str::to_owned),
        )
    };
    let number =
        |text: &str| text.trim().trim_start_matches("about").replace([',', '%', ' '], "").parse::<f64>().ok();
    let leeway = if answer.ends_with('%') { BALANCE_LEEWAY } else { 0.0 };
    words(guess) == words(answer)
        || (!answer.contains(' ')
            && number(guess).zip(number(answer)).is_some_and(|(a, b)| (a - b).abs() <= leeway))
}

fn first_stolen(trace: &Trace) -> Option<u64> {
    let pass = trace.joined_pass()?;
    let firsts = pass
        .lanes
        .iter()
        .filter_map(|lane| Some(lane.span((0..lane.len()).find(|at| lane.stolen_from(*at).is_some())?)));
    Some(pass.numbered(&firsts.min_by_key(|span| span.time.start)?.units).1)
}

/// The time of `moment`, or the end of a run that has no such moment.
pub fn time_of(moment: Moment, report: &Report) -> u64 {
    let Some(trace) = &report.trace else { return 0 };
    let (none, first) =
        (Breakpoints::default(), |on: Breakpoints| on.first_between(trace, None, 0, trace.end));
    let time = match moment {
        Moment::Play | Moment::Start => Some(0),
        Moment::End => None,
        Moment::Share(share) => Some((share.clamp(0.0, 1.0) * trace.end as f64) as u64),
        Moment::Step(step) => {
            let later = |cursor: &u64| Some(next_event(trace, *cursor)).filter(|next| next > cursor);
            std::iter::successors(Some(0), later).nth(step as usize)
        }
        Moment::FirstSteal => first(Breakpoints { steal: true, ..none }),
        Moment::FirstBarrier => first(Breakpoints { barrier: true, ..none }),
        Moment::Fault => report.verdict.wrong_at,
    };
    time.unwrap_or(trace.end).min(trace.end)
}

#[cfg(test)]
mod tests {
    use super::is_right;

    #[test]
    fn a_prediction_is_judged_by_its_meaning() {
        for (guess, answer) in
            [("4096", "4,096"), ("w3 ", "W3"), ("about 50%", "46%"), ("0, 3, 4", "0 3 4"), ("2.0", "2")]
        {
            assert!(is_right(guess, answer), "{guess}");
        }
        for (guess, answer) in
            [("4097", "4,096"), ("about 90%", "46%"), ("034", "0 3 4"), ("", "0"), ("ba", "ab")]
        {
            assert!(!is_right(guess, answer), "{guess}");
        }
    }
}
