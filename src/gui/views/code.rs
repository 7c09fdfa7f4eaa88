//! The algorithm's lines, with a dot for each worker on its own, and one worker's variables.

use eframe::egui::{self, Align2, Color32, Rect, RichText, Sense, Ui, UiBuilder, pos2, vec2};

use super::definition::Definition;
use super::paint::lane_colour;
use super::scene::{Scene, Shown};
use crate::app::{Action, Look, Move, State};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, GAP, NO_WORKER, Theme};
use crate::gui::widgets::{muted, tab, to_the_right};
use crate::named::Named;
use crate::pattern::{Dialect, Listing};
use crate::replay::{Breakpoints, Code, Position, narrate, variables};
use crate::text::{capitalised, grouped};
use crate::trace::Trace;

pub const VIEW: Definition = Definition {
    title: "Code",
    picture_size: vec2(760.0, 520.0),
    moves: true,
    remark,
    controls,
    draw,
    legend,
};

const LINE_HEIGHTS: std::ops::RangeInclusive<f32> = 14.0..=30.0;
const DOTS_WIDTH: f32 = 62.0;
const NUMBER_WIDTH: f32 = 30.0;
const MOST_DOTS: usize = 8;
/// The variables go beside the code in a card that is this wide and low, and otherwise below it.
const BESIDE: egui::Vec2 = vec2(640.0, 300.0);
const VARIABLES: egui::Vec2 = vec2(250.0, 52.0);

/// The one that was chosen, or else pseudocode.
fn listing(code: &Code, state: &State) -> Option<(Dialect, Listing)> {
    [state.viewer.dialect, Dialect::Pseudocode]
        .into_iter()
        .find_map(|dialect| Some((dialect, code.listing(dialect)?)))
}

fn remark(_: Shown) -> String {
    String::new()
}

fn controls(ui: &mut Ui, Shown { state, report, trace }: Shown, actions: &mut Vec<Action>) {
    let code = Code::new(report, trace);
    let Some((mut chosen, _)) = listing(&code, state) else { return };
    let (before, offered) =
        (chosen, Vec::from_iter(Dialect::ALL.iter().copied().filter(|it| code.listing(*it).is_some())));
    let fits =
        offered.iter().map(|it| 8.0 * it.name().len() as f32 + 14.0).sum::<f32>() <= ui.available_width();
    let mut offer = |ui: &mut Ui, dialect: Dialect| {
        if tab(ui, dialect.name(), dialect == before).on_hover_text(dialect.help()).clicked() {
            chosen = dialect;
        }
    };
    to_the_right(ui, |ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 7.0);
        if fits {
            offered.iter().rev().for_each(|dialect| offer(ui, *dialect));
        } else {
            let list = egui::ComboBox::from_id_salt("dialect").selected_text(before.name());
            let list = list.show_ui(ui, |ui| offered.iter().for_each(|dialect| offer(ui, *dialect)));
            list.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Language"));
        }
    });
    actions.extend((chosen != before).then_some(Action::Look(Look::Dialect(chosen))));
}

/// It also says how far the lines are the ones that ran.
fn legend(Shown { state, report, trace }: Shown, theme: &Theme) -> Vec<Key> {
    let who = if trace.is_on_gpu() { "workgroup" } else { "worker" };
    let has_fault = state.hides_fault() || report.spec.as_ref().is_some_and(|spec| spec.fault.is_some());
    let dialect =
        listing(&Code::new(report, trace), state).map_or(Dialect::Pseudocode, |(dialect, _)| dialect);
    let caveat = match dialect {
        _ if has_fault => {
            Some(("shown without the fault", "The run has a fault switched on, which these lines leave out."))
        }
        _ if report.spec.is_none() => Some((
            "its pattern, not its source",
            "These lines are the pattern that the recorded launch amounts to.",
        )),
        _ if trace.ordered_only => Some((
            "starts and ends only",
            "This device gave no times inside a workgroup, so a dot stays on its first work.",
        )),
        Dialect::Pseudocode => None,
        _ => Some((
            "an equivalent",
            "These lines did not run. Each dot is on the one that matches its recorded event.",
        )),
    };
    let keys = [
        key(
            Swatch::Dot(NO_WORKER),
            who,
            "It is on the line of its latest recorded event. Click it to see its variables.",
        ),
        key(
            Swatch::Fill(theme.accent),
            "breakpoint",
            "Click a line, and playing stops when any worker comes to it.",
        ),
    ];
    keys.into_iter().chain(caveat.map(|(name, help)| key(Swatch::Sign("≈"), name, help))).collect()
}

fn name_of(trace: &Trace, position: &Position) -> String {
    match (position.lane, position.span) {
        (None, _) => "The device".to_owned(),
        (_, Some(id)) if trace.is_on_gpu() => capitalised(&trace.passes[id.pass].label(&id.get(trace).units)),
        _ if trace.is_on_gpu() => "The workgroup".to_owned(),
        (Some(lane), _) => trace.lane_name(lane),
    }
}

fn colour_of(trace: &Trace, position: &Position) -> Color32 {
    position.lane.map_or(NO_WORKER, |lane| lane_colour(trace, lane))
}

fn draw(scene: &mut Scene) {
    let (code, rect, viewer) = (Code::new(scene.report, scene.trace), scene.rect, &scene.state.viewer);
    let Some((dialect, listing)) = listing(&code, scene.state) else { return };
    let is_shown = code.ran_in(dialect) && !scene.hides_run;
    let positions = if is_shown { code.positions(scene.cursor) } else { Vec::new() };
    // While the run plays, the latest event's worker would change too fast to read.
    let latest = || narrate(scene.report, scene.trace, scene.cursor).1.map(|id| id.place.lane);
    let wanted = viewer.worker.or_else(|| (!viewer.playback.playing).then(latest)?);
    let focus =
        positions.iter().find(|position| wanted.is_some() && position.lane == wanted).or(positions.first());

    let is_beside = rect.width() >= BESIDE.x && rect.height() < BESIDE.y;
    let (lines, facts) = match is_beside {
        true => rect.split_left_right_at_x(rect.right() - VARIABLES.x),
        false => rect.split_top_bottom_at_y(rect.bottom() - VARIABLES.y),
    };
    let pane = Pane {
        code: &code,
        listing: &listing,
        positions: &positions,
        focus,
        breakpoints: viewer.playback.breakpoints,
    };
    let mut ui =
        scene.ui.new_child(UiBuilder::new().max_rect(lines.shrink2(vec2(0.0, 2.0))).id_salt(dialect.name()));
    let page = ui.available_height();
    let height = (page / listing.0.len() as f32).floor().clamp(*LINE_HEIGHTS.start(), *LINE_HEIGHTS.end());
    egui::ScrollArea::vertical()
        .min_scrolled_height(0.0)
        .auto_shrink(false)
        .show(&mut ui, |ui| pane.show(ui, (height, page), scene.actions));

    let (edge, inner) = match is_beside {
        true => ([facts.left_top(), facts.left_bottom()], facts.with_min_x(facts.left() + GAP)),
        false => ([facts.left_top(), facts.right_top()], facts.with_min_y(facts.top() + 3.0)),
    };
    scene.painter.line_segment(edge, (1.0, scene.theme.line));
    let mut ui = scene.ui.new_child(UiBuilder::new().max_rect(inner).id_salt("variables"));
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing) = (14.0, vec2(14.0, 1.0));
    egui::ScrollArea::vertical().min_scrolled_height(0.0).auto_shrink(false).show(
        &mut ui,
        |ui| match focus {
            Some(position) => pane.show_variables(ui, position, scene.cursor, is_beside),
            None if scene.hides_run => {}
            None => {
                _ = ui.label(
                    muted(ui, "This run was on the CPU. Run it on the GPU to see its workgroups here.")
                        .small(),
                )
            }
        },
    );
}

struct Pane<'a> {
    code: &'a Code<'a>,
    listing: &'a Listing,
    positions: &'a [Position],
    /// The worker whose variables are on show.
    focus: Option<&'a Position>,
    breakpoints: Breakpoints,
}

impl Pane<'_> {
    fn line_of(&self, position: &Position) -> Option<usize> {
        self.listing.line_of(position.shown(self.breakpoints.lines).1)
    }

    fn show(&self, ui: &mut Ui, (height, page): (f32, f32), actions: &mut Vec<Action>) {
        let (theme, lines) = (Theme::of(ui), &self.listing.0);
        let mut dots = vec![Vec::new(); lines.len()];
        self.positions
            .iter()
            .for_each(|own| self.line_of(own).into_iter().for_each(|line| dots[line].push(own)));
        let longest = lines.iter().map(|line| line.text.chars().count()).max().unwrap_or(0) as f32;
        // A letter is 0.6 of the font's size wide.
        let size = ((ui.available_width() - DOTS_WIDTH - NUMBER_WIDTH) / (0.6 * longest))
            .min(0.72 * height)
            .clamp(10.5, 17.0);
        let (font, current) =
            (egui::FontId::monospace((2.0 * size).floor() / 2.0), self.focus.and_then(|it| self.line_of(it)));
        let (width, top) = (ui.available_width(), ui.cursor().top());
        let has_moved = ui.data_mut(|data| data.get_temp(ui.scope_id())) != Some(current);
        ui.data_mut(|data| data.insert_temp(ui.scope_id(), current));
        ui.spacing_mut().item_spacing.y = 0.0;
        for (number, line) in lines.iter().enumerate() {
            let is_comment = ["# ", "//"].iter().any(|mark| line.text.trim_start().starts_with(mark));
            let (ink, text) = (if is_comment { theme.muted } else { theme.text }, line.text.trim_start());
            let indent = NUMBER_WIDTH + 0.6 * font.size * (line.text.len() - text.len()) as f32;
            let galley = ui.painter().layout(
                text.to_owned(),
                font.clone(),
                ink,
                (width - DOTS_WIDTH - indent).max(60.0) + 1.0,
            );
            let (area, response) =
                ui.allocate_exact_size(vec2(width, height * galley.rows.len() as f32), Sense::CLICK);
            response.widget_info(|| {
                egui::WidgetInfo::labeled(
                    egui::Role::Button,
                    true,
                    format!("Line {}: {}", number + 1, line.text.trim()),
                )
            });
            let (painter, y, left) = (ui.painter(), area.center().y, area.left() + DOTS_WIDTH);
            if current == Some(number) || response.hovered() {
                painter.rect_filled(
                    area,
                    3,
                    if current == Some(number) { theme.faded(theme.accent, 0.2) } else { theme.well },
                );
            }
            let is_marked = line.events.meets(self.breakpoints.lines);
            if is_marked {
                painter.rect_filled(
                    Rect::from_x_y_ranges(left + 2.0..=left + NUMBER_WIDTH - 5.0, area.y_range().shrink(1.0)),
                    3,
                    theme.accent,
                );
            }
            let ink = if is_marked { theme.card } else { theme.muted };
            painter.text(
                pos2(left + NUMBER_WIDTH - 8.0, y),
                Align2::RIGHT_CENTER,
                number + 1,
                theme::small_figure(),
                ink,
            );
            painter.galley(pos2(left + indent, y - galley.size().y / 2.0), galley, ink);
            if has_moved && current.unwrap_or(0) == number {
                // By half pages, so that the same line always gives the same picture.
                let half = (page / 2.0).max(1.0);
                let offset = ((area.bottom() - top - page) / half).ceil().max(0.0) * half;
                let wanted = area.with_min_y(top + offset).with_max_y(top + offset + 1.0);
                ui.scroll_to_rect_animation(
                    wanted,
                    Some(egui::Align::TOP),
                    egui::style::ScrollAnimation::none(),
                );
            }
            let help = if is_marked {
                "Click to stop breaking here."
            } else {
                "Click to break here, or on the next line that has an event."
            };
            if response
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .on_hover_text_at_pointer(help)
                .clicked()
            {
                let lines = self.breakpoints.lines.toggled(self.listing.breaks_at(number));
                actions.push(Action::Play(Move::BreakOn(Breakpoints { lines, ..self.breakpoints })));
            }
            self.show_dots(ui, area.with_max_x(left), &dots[number], actions);
        }
    }

    /// Of a crowd, a few and their count.
    fn show_dots(&self, ui: &Ui, area: Rect, workers: &[&Position], actions: &mut Vec<Action>) {
        let (theme, trace) = (Theme::of(ui), self.code.trace);
        let shown = if workers.len() > MOST_DOTS { 2 } else { workers.len() };
        let pitch = if workers.len() > MOST_DOTS {
            6.0
        } else {
            ((DOTS_WIDTH - 14.0) / (shown.max(2) - 1) as f32).min(11.0)
        };
        for (place, position) in workers.iter().take(shown).enumerate() {
            let at = area.left_center() + vec2(8.0 + place as f32 * pitch, 0.0);
            ui.painter().circle(at, 4.5, colour_of(trace, position), (1.0, theme.card));
            let dot = ui.interact(
                Rect::from_center_size(at, vec2(pitch, area.height())),
                ui.scope_id().with(position.lane),
                Sense::CLICK,
            );
            let dot = dot.on_hover_ui(|ui| _ = ui.add(egui::Label::new(self.sentence(position)).extend()));
            actions
                .extend(position.lane.filter(|_| dot.clicked()).map(|lane| Action::Look(Look::Worker(lane))));
        }
        if shown < workers.len() {
            ui.painter().text(
                area.right_center(),
                Align2::RIGHT_CENTER,
                grouped(workers.len() as u64),
                theme::small_figure(),
                theme.text,
            );
        }
    }

    fn sentence(&self, position: &Position) -> String {
        format!("{} {}", name_of(self.code.trace, position), position.shown(self.breakpoints.lines).0.help())
    }

    fn show_variables(&self, ui: &mut Ui, position: &Position, cursor: u64, one_to_a_row: bool) {
        let theme = Theme::of(ui);
        let colour = theme.as_text(colour_of(self.code.trace, position));
        ui.label(RichText::new(self.sentence(position)).font(theme::bold(12.0)).color(colour));
        let show = |ui: &mut Ui| {
            for (name, value) in variables(self.code, position, cursor) {
                let mut job = egui::text::LayoutJob::default();
                job.append(&name, 0.0, egui::TextFormat::simple(theme::small_figure(), theme.muted));
                job.append(&value, 6.0, egui::TextFormat::simple(theme::small_figure(), theme.text));
                let is_long = 6.7 * (name.len() + value.chars().count() + 1) as f32 > ui.max_rect().width();
                ui.add(if is_long { egui::Label::new(job).wrap() } else { egui::Label::new(job).extend() });
            }
        };
        if one_to_a_row {
            ui.vertical(show)
        } else {
            ui.horizontal_wrapped(show)
        };
    }
}
