//! The editor of the user's own operator, above the laws that it keeps. Unlike a run's views, it needs no run.

use eframe::egui::containers::menu::MenuButton;
use eframe::egui::{self, Align2, Margin, Rect, RichText, TextBuffer, Ui, UiBuilder, pos2, vec2};

use super::card::{HEADER_HEIGHT, titles};
use super::list::title;
use crate::app::{Action, EditorAction, FileAction, Purpose, State};
use crate::data::title_of;
use crate::gui::theme::{self, GAP, PADDING, RADIUS, Theme};
use crate::gui::widgets::{Sign, menu_entry, muted, quiet_button, sign, to_the_right};
use crate::gui::{highlight, laws};
use crate::op::own::{EXAMPLES, MOST_BYTES};
use crate::spec::View;

const GUTTER: i8 = 34;
/// The laws take the same room whatever they say, so that the text stays still while it is typed.
const LAWS_HEIGHT: f32 = 108.0;

pub fn show(ui: &mut Ui, area: Rect, state: &State, tabs: &[View], actions: &mut Vec<Action>) {
    let theme = Theme::of(ui);
    ui.painter().rect_filled(area, RADIUS, theme.card);
    let whole = ui.interact(area, egui::Id::unique("operator's card"), egui::Sense::hover());
    whole.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Pane, true, format!("{} view", title(View::Operator)))
    });
    let (header, rest) =
        area.shrink2(vec2(PADDING, GAP)).split_top_bottom_at_y(area.top() + GAP + HEADER_HEIGHT);
    let (text, findings) = rest.split_top_bottom_at_y(rest.bottom() - LAWS_HEIGHT.min(0.35 * rest.height()));
    let mut part = |name: &str, area: Rect| ui.new_child(UiBuilder::new().max_rect(area).id_salt(name));
    part("operator's header", header).horizontal(|ui| {
        titles(ui, (View::Operator, title(View::Operator)), tabs, actions);
        to_the_right(ui, |ui| controls(ui, state, actions));
    });
    let mut inside = part("operator's text", text);
    inside.painter().rect_filled(text, 4, theme.window);
    egui::ScrollArea::both()
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .show(&mut inside, |ui| edit(ui, state, text.size() - vec2(GAP, GAP), actions));
    let mut below = part("operator's laws", findings.with_min_y(findings.top() + GAP));
    let scrolled = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
    scrolled.show(&mut below, |ui| show_findings(ui, state, actions));
}

fn controls(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    if !state.is_picture {
        MenuButton::from_button(quiet_button(ui, "Examples")).ui(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 90.0).show(ui, |ui| {
                for example in EXAMPLES {
                    let is_chosen = ui.button(example.name).on_hover_text(example.help()).clicked();
                    actions.extend(
                        is_chosen.then(|| Action::Editor(EditorAction::Example(example.name.to_owned()))),
                    );
                }
                ui.separator();
                menu_entry(
                    ui,
                    "Open a .wgsl file…",
                    Action::File(FileAction::Ask(Purpose::Open)),
                    true,
                    actions,
                );
            });
        });
    }
    let (remark, help) = match &state.editor.watched {
        Some((path, _)) => (format!("follows {}", title_of(path)), "It reruns whenever that file is saved."),
        None => ("WGSL".to_owned(), "It needs Value, identity, item and join. It reruns as you type."),
    };
    if ui.available_width() > 50.0 {
        ui.add(egui::Label::new(muted(ui, remark).small()).truncate()).on_hover_text(help);
    }
}

fn edit(ui: &mut Ui, state: &State, least: egui::Vec2, actions: &mut Vec<Action>) {
    /// A little past the limit can still be shortened here.
    const MOST_SHOWN: usize = 2 * MOST_BYTES as usize;
    let (theme, before) = (Theme::of(ui), state.operator().unwrap_or_default());
    if before.len() > 4 * MOST_SHOWN {
        ui.label(muted(ui, "This text is too long to show."));
        return;
    }
    let (mut text, marked) = (before.to_owned(), state.editor.mistake.as_ref().map(|(line, _)| *line));
    // A letter is 0.6 of the font's size wide, and the examples' lines have up to this many.
    let size = ((least.x - f32::from(GUTTER)) / (0.6 * 74.0)).clamp(10.5, 13.5);
    let font = egui::FontId::monospace((2.0 * size).floor() / 2.0);
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _: f32| {
        ui.painter().layout_job(highlight::wgsl(text.as_str(), &font, theme, marked))
    };
    let output = egui::TextEdit::multiline(&mut text)
        .id(egui::Id::unique("operator"))
        .code_editor()
        .char_limit(MOST_SHOWN)
        .frame(egui::Frame::NONE.inner_margin(Margin { left: GUTTER, ..Margin::same(6) }))
        .desired_width(f32::INFINITY)
        .desired_rows(1)
        .min_size(least)
        .layouter(&mut layouter)
        .show(ui);
    ui.ctx().accesskit_node_builder(output.response.id, |node| node.set_label("Operator's text"));
    for (line, row) in (1..).zip(&output.galley.rows) {
        let at = pos2(output.galley_pos.x - 10.0, output.galley_pos.y + row.rect().center().y);
        if ui.clip_rect().expand(8.0).contains(at) {
            let colour = if marked == Some(line) { theme.bad } else { theme.muted };
            ui.painter().text(at, Align2::RIGHT_CENTER, line, theme::small_figure(), colour);
        }
    }
    actions.extend((text != before).then_some(Action::Editor(EditorAction::Type(text))));
}

fn show_findings(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let theme = Theme::of(ui);
    if let Some((line, message)) = &state.editor.mistake {
        ui.horizontal_top(|ui| {
            sign(ui, Sign::Cross, theme.bad, 7.0);
            ui.add(
                egui::Label::new(RichText::new(format!("Line {line}: {message}")).small().color(theme.bad))
                    .wrap(),
            );
        });
        state
            .report()
            .into_iter()
            .for_each(|_| _ = ui.label(muted(ui, "The last good run is still shown.").small()));
    } else if state.hides_run() {
        ui.label(muted(ui, "Its laws are hidden until you have predicted.").small());
    } else if let Some(report) = state.report() {
        if report.spec.as_ref().and_then(|spec| spec.kernel.as_deref()) != state.operator() {
            ui.multiply_opacity(0.4);
        }
        laws::rows(ui, &report.verdict.laws, actions);
    }
}
