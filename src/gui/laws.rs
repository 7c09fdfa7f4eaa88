//! The laws of the user's own operator: a row for each, and a counterexample as two trees.

use eframe::egui::{self, Align2, Color32, Pos2, Rect, RichText, Sense, StrokeKind, Ui, pos2, vec2};

use super::theme::{self, GAP, Theme};
use super::widgets::{Sign, muted, set_dialog_width, sign};
use crate::app::{Action, EditorAction};
use crate::verify::{Grouping, LawCheck, Outcome};

const SHOW: &str = "Show the two groupings";

pub fn rows(ui: &mut Ui, laws: &[LawCheck], actions: &mut Vec<Action>) {
    let theme = Theme::of(ui);
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing.y) = (14.0, 2.0);
    for (number, law) in laws.iter().enumerate() {
        let (mark, colour) = match law.outcome {
            Outcome::Holds => (Sign::Tick, theme.good),
            Outcome::Broken => (Sign::Cross, theme.bad),
            Outcome::Warning => (Sign::Text("!"), theme.warning),
            Outcome::Aside => (Sign::Text("i"), theme.muted),
        };
        ui.horizontal_top(|ui| {
            sign(ui, mark, colour, 7.0);
            ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new(&law.title).font(theme::bold(12.5)).color(colour));
                let detail = muted(ui, &law.detail).font(theme::small_figure());
                if law.groupings.is_empty() {
                    ui.label(detail);
                } else if ui.link(detail).on_hover_text(SHOW).clicked() {
                    actions.push(Action::Editor(EditorAction::ShowGroupings(number)));
                }
            });
        });
    }
}

/// What a verdict offers for the first law that is broken.
pub fn links(ui: &mut Ui, laws: &[LawCheck], can_edit: bool, actions: &mut Vec<Action>) {
    let Some((number, law)) = laws.iter().enumerate().find(|(_, law)| law.fault().is_some()) else { return };
    actions.extend(ui.link(SHOW).clicked().then_some(Action::Editor(EditorAction::ShowGroupings(number))));
    if let Some(name) = law.example.as_ref().filter(|_| can_edit)
        && ui.link(format!("Open the example “{name}”")).clicked()
    {
        actions.push(Action::Editor(EditorAction::Example(name.clone())));
    }
}

pub fn dialog(ui: &mut Ui, law: &LawCheck, actions: &mut Vec<Action>) {
    let leaves = law.groupings.iter().flat_map(|grouping| &grouping.leaves);
    set_dialog_width(ui, if leaves.map(String::len).max() > Some(12) { 900.0 } else { 560.0 });
    ui.label(RichText::new(&law.title).font(theme::bold(15.0)));
    ui.label(muted(ui, "Each box joins the two above it. Both sides should end alike."));
    ui.add_space(GAP);
    ui.columns(2, |columns| {
        columns.iter_mut().zip(&law.groupings).for_each(|(ui, grouping)| tree(ui, grouping))
    });
    ui.add_space(GAP);
    if !law.advice.is_empty() {
        ui.label(&law.advice);
    }
    actions.extend(ui.button("Close").clicked().then_some(Action::CloseDialog));
}

fn tree(ui: &mut Ui, grouping: &Grouping) {
    const WIRE: f32 = 34.0;
    const PADDING: egui::Vec2 = vec2(8.0, 5.0);
    let (theme, room, count) =
        (Theme::of(ui), ui.available_rect_before_wrap(), grouping.leaves.len().clamp(1, 3));
    let (painter, pitch) = (ui.painter().clone(), room.width() / count as f32);
    let node = |text: &str, top: Pos2, width: f32, outline: Color32| {
        let galley =
            painter.layout(text.to_owned(), theme::figure(), theme.text, width - 2.0 * PADDING.x - 4.0);
        let area = Align2::CENTER_TOP.anchor_size(top, galley.size() + 2.0 * PADDING);
        painter.rect(area, 4, theme.well, (1.5, outline), StrokeKind::Inside);
        painter.galley(area.min + PADDING, galley, theme.text);
        area
    };
    let leaf = |(at, text): (usize, &String)| {
        node(
            text,
            pos2(room.left() + (at as f32 + 0.5) * pitch, room.top()),
            pitch,
            if count == 1 { theme.bad } else { theme.line },
        )
    };
    let leaves = Vec::from_iter(grouping.leaves.iter().take(count).enumerate().map(leaf));
    let mut bottom = leaves.iter().map(Rect::bottom).fold(room.top(), f32::max);
    let mut join = |text: &str, operands: [Rect; 2], outline| {
        let x = operands[0].center().x.midpoint(operands[1].center().x);
        let joined = node(text, pos2(x, bottom + WIRE), pitch, outline);
        for operand in operands {
            let bend = pos2(operand.center().x, bottom);
            painter.line(vec![operand.center_bottom(), bend, joined.center_top()], (2.0, theme.muted));
        }
        bottom = joined.bottom();
        joined
    };
    let last = match (&leaves[..], &grouping.inner) {
        (&[a, b, c], Some(inner)) if grouping.leans_left => Some([join(inner, [a, b], theme.accent), c]),
        (&[a, b, c], Some(inner)) => Some([a, join(inner, [b, c], theme.accent)]),
        (&[a, b], _) => Some([a, b]),
        _ => None,
    };
    last.into_iter().for_each(|operands| _ = join(&grouping.result, operands, theme.bad));
    let (_, response) = ui.allocate_exact_size(vec2(room.width(), bottom - room.top()), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, grouping.equation()));
}
