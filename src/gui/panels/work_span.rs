//! The recorded run's work and span, and the best time that they allow.

use eframe::egui::Ui;

use crate::gui::widgets::{explained_row, muted};
use crate::text::{counted, duration, grouped, significant};
use crate::trace::Trace;
use crate::tune::WorkAndSpan;

pub fn show(ui: &mut Ui, bounds: Result<WorkAndSpan, &str>, trace: &Trace) {
    let bounds = match bounds {
        Ok(bounds) => bounds,
        Err(reason) => {
            ui.label(muted(ui, reason).small());
            return;
        }
    };
    let is_network = trace.network.is_some();
    let amount = |amount: f64, noun| if is_network { counted(amount as u64, noun) } else { duration(amount) };
    let piece = match trace.longest_pass().filter(|pass| pass.span_count() > 0) {
        Some(pass) => pass.numbered(&pass.units(pass.place(0))).0,
        None => "chunk",
    };
    let workers = match trace.is_on_gpu() {
        true => format!("{} at once", grouped(bounds.workers)),
        false => counted(bounds.workers, "worker"),
    };
    let taken = if is_network { bounds.best } else { trace.end as f64 };
    let rows = [
        (
            "Work",
            amount(bounds.work, "operation"),
            "What one worker alone would do. Waits, claims and launches are left out.",
        ),
        (
            "Span",
            amount(bounds.span, "step"),
            "What no number of workers can shorten: the longest piece of each pass.",
        ),
        (
            &format!("Best on {workers}"),
            amount(bounds.best, "round"),
            "For each pass, its work shared evenly, or its longest piece if that is more.",
        ),
        (
            "Speed-up",
            format!("{}×", significant(bounds.work / taken.max(1.0), 3)),
            "The work over what this run took.",
        ),
    ];
    rows.into_iter().for_each(|(name, figure, help)| explained_row(ui, name, figure, help));
    let most = bounds.parallelism();
    let sentence = match () {
        () if is_network => {
            format!("Even with a worker for every lane, it gains at most {}×.", significant(most, 3))
        }
        () if trace.is_on_gpu() => format!(
            "The longest {piece} of each pass sets the span, at the speed that it had among the others."
        ),
        () => format!(
            "The longest {piece}{} sets the span. Past {}, only smaller ones can help.",
            if trace.passes.len() > 1 { " of each pass" } else { "" },
            counted(most.ceil() as u64, "worker")
        ),
    };
    ui.label(muted(ui, sentence).small());
}
