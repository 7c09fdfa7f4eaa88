//! Where the run's time went, and what to try.

use eframe::egui::{Color32, Rect, RichText, Sense, Ui, vec2};

use crate::app::{Action, TuneAction};
use crate::gui::theme::Theme;
use crate::gui::widgets::muted;
use crate::spec::RunSpec;
use crate::tune::{Diagnosis, Shares};

struct Part {
    name: &'static str,
    share: f64,
    colour: Color32,
    help: &'static str,
}

pub fn named(shares: Shares) -> [(&'static str, f64); 4] {
    [
        ("work", shares.work),
        ("scheduling", shares.scheduling),
        ("barriers", shares.barriers),
        ("idle", shares.idle),
    ]
}

/// `spec` is the settings that gave the run, if they can be changed.
pub fn show(ui: &mut Ui, diagnosis: &Diagnosis, spec: Option<&RunSpec>, actions: &mut Vec<Action>) {
    let theme = Theme::of(ui);
    let looks = [
        (theme.good, "The share of all the workers' time that went on the items."),
        (theme.as_text(theme.active), "Starting the workers, handing out chunks and joining the partials."),
        (theme.accent, "Waiting for teammates, or for an earlier tile."),
        (theme.muted, "Having no work left while others still had."),
    ];
    let part = |((name, share), (colour, help))| Part { name, share, colour, help };
    let parts = Vec::from_iter(named(diagnosis.shares).into_iter().zip(looks).map(part));
    let bar = ui.allocate_exact_size(vec2(ui.available_width(), 8.0), Sense::hover()).0;
    parts.iter().fold(bar.left(), |left, Part { share, colour, .. }| {
        let right = left + bar.width() * *share as f32;
        ui.painter().rect_filled(Rect::from_x_y_ranges(left..=right, bar.y_range()), 0, *colour);
        right
    });
    ui.horizontal_wrapped(|ui| {
        for Part { name, share, colour, help } in parts.into_iter().filter(|part| part.share >= 0.005) {
            let text = RichText::new(format!("{:.0}% {name}", 100.0 * share)).small().color(colour);
            ui.add(eframe::egui::Label::new(text).extend()).on_hover_text(help);
        }
    });
    ui.label(RichText::new(&diagnosis.finding).small());
    if !diagnosis.advice.is_empty() {
        ui.label(muted(ui, &diagnosis.advice).small());
    }
    diagnosis
        .bandwidth
        .iter()
        .for_each(|bandwidth| _ = ui.label(muted(ui, format!("It moves {}.", bandwidth.text())).small()));
    if let Some((setting, spec)) = diagnosis.setting.zip(spec) {
        if let Some(value) = &diagnosis.trial {
            let shown = value.count().map_or(value.to_string(), crate::text::grouped);
            if ui.link(format!("Try {} {shown}", setting.title().to_lowercase())).clicked() {
                let mut spec = spec.clone();
                setting.set(&mut spec, value);
                actions.push(Action::edit(spec));
            }
        }
        let link = ui.link(format!("Sweep the {}", setting.title().to_lowercase()));
        actions.extend(link.clicked().then_some(Action::Tune(TuneAction::Suggest(setting))));
    }
}
