//! Cards, rows and buttons in the theme's look.

use eframe::egui::{self, Align, Color32, Layout, Response, RichText, Ui};

use super::commands;
use super::theme::{self, GAP, PADDING, RADIUS, Theme};
use crate::app::Action;

/// Whether the window is too narrow for a panel on each side, as it is in large type.
pub fn is_narrow(ui: &Ui) -> bool {
    ui.ctx().content_rect().width() < 1000.0
}

pub fn is_short(ui: &Ui) -> bool {
    ui.ctx().content_rect().height() < 560.0
}

/// Gives a dialog its width, or as much of that as the window has.
pub fn set_dialog_width(ui: &mut Ui, wanted: f32) {
    ui.set_width(wanted.min(ui.ctx().content_rect().width() - 70.0));
}

/// Lays `contents` out at least `least` high, scrolling if there is less room.
pub fn at_least_high(ui: &mut Ui, least: f32, contents: impl FnOnce(&mut Ui)) {
    if ui.available_height() >= least {
        return contents(ui);
    }
    egui::ScrollArea::vertical().id_salt("too short").auto_shrink(false).show(ui, |ui| {
        let area = ui.allocate_space(egui::vec2(ui.available_width(), least)).1;
        contents(&mut ui.new_child(egui::UiBuilder::new().max_rect(area)));
    });
}

/// One of a row of tabs.
pub fn tab(ui: &mut Ui, label: &str, is_current: bool) -> Response {
    let text = if is_current { RichText::new(label) } else { muted(ui, label) };
    ui.selectable_label(is_current, text)
}

/// `response`, with `help` as its tooltip if there is any.
pub fn explained(response: Response, help: &str) -> Response {
    if help.is_empty() { response } else { response.on_hover_text(help) }
}

#[derive(Clone, Copy)]
pub enum Sign {
    Tick,
    Cross,
    Text(&'static str),
}

/// A verdict's icon: a disc with a sign on it.
pub fn sign(ui: &mut Ui, sign: Sign, colour: Color32, radius: f32) {
    let centre =
        ui.allocate_exact_size(egui::vec2(2.0 * radius + 1.0, 2.4 * radius), egui::Sense::hover()).0.center();
    let (painter, ink) = (ui.painter(), Theme::of(ui).card);
    let line = |points: &[[f32; 2]]| {
        let points = points.iter().map(|offset| centre + radius * egui::Vec2::from(offset));
        painter.line(points.collect(), egui::Stroke::new(0.23 * radius, ink));
    };
    painter.circle_filled(centre, radius, colour);
    match sign {
        Sign::Tick => line(&[[-0.47, 0.0], [-0.14, 0.36], [0.47, -0.38]]),
        Sign::Cross => [0.42, -0.42].into_iter().for_each(|slant| line(&[[-0.42, -slant], [0.42, slant]])),
        Sign::Text(text) => {
            _ = painter.text(centre, egui::Align2::CENTER_CENTER, text, theme::bold(1.5 * radius), ink)
        }
    }
}

pub fn card_frame(ui: &Ui) -> egui::Frame {
    egui::Frame::new().fill(Theme::of(ui).card).corner_radius(RADIUS).inner_margin(PADDING)
}

/// A full-width card with a title, and a remark to its right.
pub fn card(ui: &mut Ui, title: &str, remark: &str, contents: impl FnOnce(&mut Ui)) {
    card_frame(ui).show(ui, |ui| {
        ui.set_width(ui.available_width());
        (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing.y) = (16.0, 4.0);
        heading(ui, |ui| _ = ui.label(RichText::new(title).font(theme::bold(13.5))), remark);
        ui.add_space(2.0);
        contents(ui);
    });
}

pub fn heading(ui: &mut Ui, title: impl FnOnce(&mut Ui), remark: &str) {
    ui.horizontal(|ui| {
        title(ui);
        if !remark.is_empty() {
            to_the_right(ui, |ui| ui.add(egui::Label::new(muted(ui, remark).small()).truncate()));
        }
    });
}

pub fn to_the_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

pub fn muted(ui: &Ui, text: impl Into<String>) -> RichText {
    RichText::new(text).color(Theme::of(ui).muted)
}

/// A label, and a figure at the right edge, which wraps if it must.
pub fn figure_row(ui: &mut Ui, label: &str, figure: impl Into<String>) {
    explained_row(ui, label, figure, "");
}

/// As [`figure_row`], with a tooltip.
pub fn explained_row(ui: &mut Ui, label: &str, figure: impl Into<String>, help: &str) {
    /// A histogram of thousands of bins would push everything else out of sight.
    const MOST_CHARACTERS: usize = 240;
    let mut figure = figure.into();
    if let Some((cut, _)) = figure.char_indices().nth(MOST_CHARACTERS) {
        figure.replace_range(cut.., "…");
    }
    let row = ui.horizontal_top(|ui| {
        ui.label(muted(ui, label));
        ui.with_layout(Layout::top_down(Align::Max), |ui| {
            ui.add(egui::Label::new(RichText::new(figure).monospace()).wrap())
        });
    });
    explained(row.response, help);
}

/// One line of text, centred on `y`, and cut short to fit `across`.
pub fn line_within(
    painter: &egui::Painter,
    across: egui::Rangef,
    y: f32,
    text: &str,
    font: egui::FontId,
    colour: Color32,
) {
    let mut job = egui::text::LayoutJob::simple_singleline(text.to_owned(), font, colour);
    job.wrap = egui::text::TextWrapping::truncate_at_width(across.span());
    let galley = painter.layout_job(job);
    painter.galley(egui::pos2(across.min, y - galley.size().y / 2.0), galley, colour);
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.label(muted(ui, title.to_uppercase()).font(theme::bold(11.0)));
}

pub fn gap_and_section(ui: &mut Ui, title: &str) {
    ui.add_space(GAP);
    section(ui, title);
}

/// A button with no fill until it is hovered.
pub fn quiet_button<'a>(ui: &Ui, label: &str) -> egui::Button<'a> {
    egui::Button::new(muted(ui, label)).frame_when_inactive(false)
}

pub fn primary_button(ui: &mut Ui, label: &str, size: egui::Vec2) -> Response {
    let theme = Theme::of(ui);
    let ink = if ui.visuals().dark_mode { theme::INK } else { Color32::WHITE };
    ui.add_sized(
        size,
        egui::Button::new(RichText::new(label).font(theme::bold(13.5)).color(ink)).fill(theme.accent),
    )
}

/// A menu's entry, with its shortcut if it has one.
pub fn menu_entry(ui: &mut Ui, label: &str, action: Action, enabled: bool, actions: &mut Vec<Action>) {
    let shortcut = commands::describe(ui.ctx(), &action).1;
    if ui.add_enabled(enabled, egui::Button::new(label).shortcut_text(shortcut)).clicked() {
        actions.push(action);
    }
}

/// Lays out `items` in as many columns as suit the width, and hands `show` the width of each.
pub fn tile_grid<T>(ui: &mut Ui, items: impl Iterator<Item = T>, mut show: impl FnMut(&mut Ui, f32, T)) {
    const NARROWEST_TILE: f32 = 290.0;
    let room = ui.available_width() - GAP;
    let columns = (room / NARROWEST_TILE).floor().clamp(1.0, 4.0);
    let mut items = items.peekable();
    while items.peek().is_some() {
        ui.horizontal(|ui| {
            items
                .by_ref()
                .take(columns as usize)
                .for_each(|item| show(ui, ((room + GAP) / columns - GAP).floor(), item))
        });
        ui.add_space(GAP - ui.spacing().item_spacing.y);
    }
}

/// A large button with a title, a mark beside it and a description. Returns whether it was clicked.
pub fn tile(ui: &mut Ui, size: egui::Vec2, (title, mark): (&str, &str), description: &str) -> bool {
    let (area, response) = ui.allocate_exact_size(size, egui::Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, title));
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let (theme, inner, painter) = (Theme::of(ui), area.shrink(PADDING), ui.painter_at(area));
    let outline = if response.hovered() || response.has_focus() { theme.accent } else { theme.well };
    painter.rect(area, RADIUS, theme.well, (1.0, outline), egui::StrokeKind::Inside);
    let marked = painter.text(inner.right_top(), egui::Align2::RIGHT_TOP, mark, theme::small(), theme.accent);
    let write = |text: &str, font, colour, top: f32, width: f32, max_rows: usize| {
        let mut job = egui::text::LayoutJob::simple(text.to_owned(), font, colour, width);
        job.wrap.max_rows = max_rows;
        painter.galley(inner.min + egui::vec2(0.0, top), painter.layout_job(job), colour);
    };
    write(title, theme::bold(14.0), theme.text, 0.0, inner.width() - marked.width() - GAP, 1);
    write(description, theme::small(), theme.muted, 23.0, inner.width(), 2);
    response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}
