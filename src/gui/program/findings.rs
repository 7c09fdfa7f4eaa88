//! The right panel: the chosen loop's diagnosis, what tuning found, and the forecast.

use eframe::egui::{self, Align2, Rect, RichText, Sense, Ui, pos2, vec2};

use super::forecast;
use crate::Status;
use crate::app::{Action, Focus, Look, Move, ProgramAction, State};
use crate::format::Loop;
use crate::gui::panels::{diagnosis, inspector};
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{card, line_within, muted};
use crate::program::{Tuned, TunedLoop};
use crate::replay::SpanId;
use crate::text::duration;

const ROW_HEIGHT: f32 = 19.0;
const MOST_BARS: usize = 8;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.set_min_width(ui.available_width());
    let (Some(overview), Some(focus)) = (state.overview(), &state.program.focus) else { return };
    let Some(each) = overview.recording.outline().loops.get(focus.at) else { return };
    ui.spacing_mut().item_spacing.y = GAP;
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        card(ui, "Diagnosis", &each.short_name(), |ui| {
            diagnose(ui, each, focus, state.tuned_loop().is_some(), actions)
        });
        if let Some(trace) = state.trace().filter(|_| state.viewer.selected.is_some()) {
            inspector::selection(ui, state, trace, actions);
        }
        if let Some((tuned, own)) = state.tuned().zip(state.tuned_loop()) {
            card(ui, "Tuning", "this program, really run", |ui| {
                bars(ui, own);
                let is_comparable = tuned.best_run.as_ref().is_some_and(|best| !best.is(&overview.recording));
                outcome(ui, tuned, own, is_comparable, actions);
            });
        }
        state.program.forecast.iter().for_each(|forecast| forecast::show(ui, forecast));
    });
}

fn diagnose(ui: &mut Ui, each: &Loop, focus: &Focus, is_tuned: bool, actions: &mut Vec<Action>) {
    let verdict = &focus.report.verdict;
    if verdict.status == Status::Wrong {
        ui.label(RichText::new(&verdict.explanation).small().color(Theme::of(ui).bad));
    }
    match focus.diagnosis.clone() {
        Some(mut found) => {
            found.advice.truncate(if is_tuned { 0 } else { usize::MAX });
            diagnosis::show(ui, &found, None, actions);
        }
        None => {
            _ = ui.label(
                muted(ui, "There is none for tasks, or in a profile for a loop that is not static.").small(),
            )
        }
    }
    if let Some(place) = focus.culprit
        && ui.link(if each.is_static() { "Show that thread's share" } else { "Show that chunk" }).clicked()
    {
        actions.extend([
            Action::Play(Move::Seek(f64::MAX)),
            Action::Look(Look::Select(Some(SpanId { pass: 0, place }))),
        ]);
    }
    if each.captured.is_some() {
        focus.report.plan.notes.iter().for_each(|note| _ = ui.label(muted(ui, note).small()));
    }
}

/// The loop as it is written, its best, and the fastest of the others.
fn bars(ui: &mut Ui, own: &TunedLoop) {
    let mut timed =
        Vec::from_iter(own.cells.iter().enumerate().filter_map(|(at, cell)| Some((at, cell, cell.time()?))));
    let is_other = |at: usize| at != own.written && at != own.best;
    timed.sort_by(|a, b| is_other(a.0).cmp(&is_other(b.0)).then(a.2.median.total_cmp(&b.2.median)));
    timed.truncate(MOST_BARS);
    timed.sort_by_key(|(at, ..)| *at);
    let (theme, longest) =
        (Theme::of(ui), timed.iter().map(|(.., time)| time.high.min(1.2 * time.median)).fold(1.0, f64::max));
    for (at, cell, time) in timed {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let (ink, fill) = match () {
            () if cell.failure.is_some() => (theme.bad, theme.faded(theme.bad, 0.5)),
            () if at == own.written => (theme.text, theme.accent),
            () if at == own.best => (theme.good, theme.good),
            () => (theme.text, theme.faded(theme.muted, 0.6)),
        };
        let (painter, y, left) = (ui.painter(), area.center().y, area.left() + 0.39 * area.width());
        let x = |time: f64| left + (time / longest).min(1.0) as f32 * (area.right() - 62.0 - left);
        line_within(painter, (area.left()..=left - 4.0).into(), y, &cell.name(), theme::small(), ink);
        painter.rect_filled(
            Rect::from_x_y_ranges(left..=x(time.median).max(left + 1.0), y - 6.0..=y + 6.0),
            2,
            fill,
        );
        painter.hline(x(time.low)..=x(time.high), y, (1.5, theme.text));
        painter.text(
            pos2(area.right(), y),
            Align2::RIGHT_CENTER,
            duration(time.median),
            theme::figure(),
            theme.text,
        );
        let threads = cell
            .threads
            .map(|threads| format!(" on {}", crate::text::counted(threads, "thread")))
            .unwrap_or_default();
        let failure =
            cell.failure.as_ref().map(|failure| format!("\nRuled out: {failure}.")).unwrap_or_default();
        response.on_hover_text(format!(
            "{}{threads}: a launch's median over {}{failure}",
            cell.name(),
            crate::text::counted(cell.samples.len() as u64, "run")
        ));
    }
}

fn outcome(ui: &mut Ui, tuned: &Tuned, own: &TunedLoop, is_comparable: bool, actions: &mut Vec<Action>) {
    let theme = Theme::of(ui);
    ui.add_space(4.0);
    ui.label(RichText::new(tuned.verdict(own)).font(theme::bold(13.5)).color(if own.winner().is_some() {
        theme.good
    } else {
        theme.text
    }));
    let best = own.cells[own.best].time().map_or(0.0, |time| time.median);
    let looks_beaten = own
        .cells
        .iter()
        .any(|cell| cell.failure.is_none() && cell.time().is_some_and(|time| 1.05 * time.median < best));
    let earlier = looks_beaten
        .then(|| "The grey bars were timed earlier, and the machine's speed has changed since.".to_owned());
    for text in tuned
        .team_advice()
        .into_iter()
        .chain([tuned.assurance()])
        .chain(earlier.filter(|_| own.winner().is_some()))
        .chain(tuned.notes.clone())
    {
        ui.label(muted(ui, text).small());
    }
    if is_comparable && ui.link("Compare the two").clicked() {
        actions.push(Action::Program(ProgramAction::CompareTuned));
    }
}
