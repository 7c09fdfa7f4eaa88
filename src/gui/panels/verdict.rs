//! The verdict: whether the run was right, and if not, where it went wrong.

use eframe::egui::{self, RichText, Ui};

use crate::app::{Action, Look};
use crate::gui::laws;
use crate::gui::theme::{self, Theme};
use crate::gui::widgets::{Sign, explained_row, figure_row, muted, sign};
use crate::pattern::why_unseen;
use crate::replay::Subject;
use crate::run::Report;
use crate::text::{grouped, significant};
use crate::verify::{Status, Tone};

pub const DIGITS: usize = 9;

/// Its icon and its few words.
pub fn headline(ui: &mut Ui, report: &Report) {
    let (theme, verdict) = (Theme::of(ui), &report.verdict);
    let colour = match verdict.tone() {
        Tone::Good => theme.good,
        Tone::Caution => theme.warning,
        Tone::Bad => theme.bad,
        Tone::Neutral => theme.accent,
    };
    ui.horizontal(|ui| {
        let mark = match (verdict.tone(), verdict.status) {
            (_, Status::Inconclusive) => Sign::Text("?"),
            (Tone::Caution, _) => Sign::Text("!"),
            (Tone::Bad, _) => Sign::Cross,
            (Tone::Good | Tone::Neutral, _) => Sign::Tick,
        };
        sign(ui, mark, colour, 9.5);
        ui.add(
            egui::Label::new(RichText::new(verdict.headline()).font(theme::bold(14.5)).color(colour)).wrap(),
        );
    });
}

/// The value that was checked, beside its reference. Of a scan, that is the first output to differ, if any does.
pub fn values(ui: &mut Ui, report: &Report) {
    const MOST_LISTED: usize = 8;
    const REFERENCE: &str = "What a plain loop gives, in exact or wider arithmetic.";
    let verdict = &report.verdict;
    if verdict.counterexample.is_some() {
        return of_broken_law(ui, report);
    }
    if let Some(wrong) = &verdict.wrong_output {
        let name = format!("Output {}", grouped(wrong.index));
        explained_row(ui, &name, wrong.got.rounded(DIGITS), "The first output that is wrong.");
        return explained_row(ui, "Should be", wrong.expected.rounded(DIGITS), REFERENCE);
    }
    if let Some(count) = report.plan.segments.filter(|_| report.result.numbers().len() > MOST_LISTED) {
        return explained_row(
            ui,
            "Segments",
            grouped(count),
            "Each has a result, which the Segments view shows.",
        );
    }
    let name =
        if report.spec.as_ref().is_some_and(|spec| spec.algorithm.is_scan()) { "Total" } else { "Result" };
    let result = report.result.rounded(DIGITS);
    let is_within_bound = verdict.error.zip(verdict.bound).is_some_and(|(error, bound)| error <= bound);
    if verdict.status == Status::Wrong && (is_within_bound || result == verdict.reference.rounded(DIGITS)) {
        return explained_row(
            ui,
            &format!("{name}, which hides it"),
            result,
            "It agrees with the reference. The fault lies elsewhere.",
        );
    }
    explained_row(ui, name, result, "What the parallel run gave.");
    if !verdict.reference.is_hidden() {
        explained_row(ui, "Reference", verdict.reference.rounded(DIGITS + 1), REFERENCE);
    }
    if let Some((error, bound)) = verdict.error.zip(verdict.bound) {
        let both = format!("{} / {}", significant(error, 2), significant(bound, 2));
        explained_row(
            ui,
            "Error / bound",
            both,
            "How far the result is off, and how far rounding alone could take it.",
        );
    }
}

fn of_broken_law(ui: &mut Ui, report: &Report) {
    const FEWER_DIGITS: usize = 6;
    let verdict = &report.verdict;
    if !report.result.is_hidden() {
        explained_row(ui, "In parallel", report.result.rounded(FEWER_DIGITS), "What the parallel run gave.");
        explained_row(
            ui,
            "One by one",
            verdict.reference.rounded(FEWER_DIGITS),
            "The items joined from left to right.",
        );
    }
    if let Some(is_right) = verdict.schedule_is_right {
        let help = "Whether the trace shows every item handed out exactly once.";
        explained_row(ui, "Schedule", if is_right { "right" } else { "wrong too" }, help);
    }
}

/// A broken law's sentences stand apart. An editor shows the counterexample itself.
fn explanation(ui: &mut Ui, report: &Report) {
    let mut rest = report.verdict.explanation.as_str();
    if let Some(law) = report.verdict.laws.iter().find(|law| law.fault().is_some()) {
        for (part, is_shown) in [(law.sentence(), report.spec.is_none()), (law.advice.clone(), true)] {
            rest = rest.strip_prefix(&part).unwrap_or(rest).trim_start();
            if is_shown && !part.is_empty() {
                ui.label(RichText::new(part).small());
            }
        }
    }
    ui.label(muted(ui, rest).small());
}

pub fn show(ui: &mut Ui, report: &Report, actions: &mut Vec<Action>) {
    let (theme, verdict) = (Theme::of(ui), &report.verdict);
    headline(ui, report);
    values(ui, report);
    explanation(ui, report);
    for warning in verdict.warnings() {
        ui.label(RichText::new(warning).small().color(theme.warning));
    }
    verdict
        .first_wrong_index
        .into_iter()
        .for_each(|index| figure_row(ui, "First wrong index", grouped(index)));
    if let Some(spec) = report.spec.as_ref().filter(|_| verdict.status != Status::Wrong) {
        spec.fault.into_iter().for_each(|fault| {
            _ = ui.label(RichText::new(why_unseen(fault, spec, verdict)).small().color(theme.warning))
        });
    }
    laws::links(ui, &verdict.laws, report.spec.is_some(), actions);
    let result = report.trace.as_ref().and_then(Subject::result);
    let look = match (verdict.wrong_at, result) {
        (Some(_), _) => ui.link("Go to where it went wrong").clicked().then_some(Look::GoToFault),
        (None, Some(_)) => ui.link("Follow the result back").clicked().then_some(Look::Follow(result)),
        (None, None) => None,
    };
    actions.extend(look.map(Action::Look));
}
