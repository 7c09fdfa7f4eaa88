//! The breakpoints that this run could meet.

use eframe::egui::Ui;

use crate::app::{Action, Move};
use crate::gui::fields::{Form, checkbox};
use crate::gui::widgets::card;
use crate::replay::Breakpoints;
use crate::run::Report;
use crate::text::{grouped, parse_count};
use crate::trace::{Role, Trace};

pub fn show(
    ui: &mut Ui,
    (report, trace): (&Report, &Trace),
    current: Breakpoints,
    actions: &mut Vec<Action>,
) {
    let mut wanted = current;
    card(ui, "Breakpoints", "", |ui| {
        let mut offer = |label, setting: &mut bool, applies: bool| {
            if applies {
                checkbox(ui, setting, label).on_hover_text("Playing stops each time that this happens.");
            }
        };
        offer("On a steal", &mut wanted.steal, trace.steals() > 0);
        let has_teams = matches!(trace.role(0), Role::Member { .. });
        offer("On a barrier", &mut wanted.barrier, has_teams || trace.network.is_some());
        offer("On a new level or pass", &mut wanted.level, trace.passes.len() > 1 && trace.network.is_none());
        offer("On the first wrong value", &mut wanted.wrong, report.verdict.wrong_at.is_some());
        if !current.lines.is_empty() && ui.link("Clear the marked lines").clicked() {
            wanted.lines = Default::default();
        }
        if trace.network.is_some() {
            return;
        }
        let mut form = Form::new(ui);
        let parse = |text: &str| (!text.is_empty()).then(|| parse_count(text)).transpose();
        form.help("Playing stops when a worker starts on the item with this index.").typed(
            "On item",
            &mut wanted.item,
            (current.item.map(grouped).unwrap_or_default(), "index"),
            parse,
        );
        actions.extend(form.complaint.map(Action::Complain));
    });
    if wanted != current {
        actions.push(Action::Play(Move::BreakOn(wanted)));
    }
}
