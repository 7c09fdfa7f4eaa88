//! The linked views of a trace. They draw only what was recorded.

mod data_flow;
mod index_space;
mod joins;
mod levels;
mod mosaic;
mod paint;
mod timeline;

use eframe::egui::{self, Painter, Rect, Response, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::state::{Action, State};
use super::theme::{self, GAP, PADDING, RADIUS, Theme};
use super::widgets::{heading, muted};
use crate::replay::{SpanId, Subject};
use crate::run::Report;
use crate::trace::Trace;

const HEADER_HEIGHT: f32 = 26.0;
/// The room for row labels, which lines up the views' left edges.
const GUTTER: f32 = 66.0;

/// What a view draws from, and on.
struct Scene<'a> {
    state: &'a State,
    trace: &'a Trace,
    cursor: u64,
    theme: &'static Theme,
    rect: Rect,
    painter: Painter,
    response: Response,
    actions: &'a mut Vec<Action>,
    /// Drawn last, so that no neighbour covers them.
    outlines: Vec<Rect>,
}

impl Scene<'_> {
    /// Lets the pointer hover and select the span drawn at `area`, and outlines it if it is lit.
    fn link(&mut self, id: SpanId, area: Rect) {
        if self.response.hover_pos().is_some_and(|pointer| area.contains(pointer)) {
            self.actions.push(Action::Hover(id));
            if self.response.clicked() {
                self.actions.push(Action::Select(Some(id).filter(|id| self.state.selected != Some(*id))));
            }
        }
        if self.state.followed.as_ref().is_some_and(|(subject, _)| !subject.draws_on(self.trace, id)) {
            self.painter.rect_filled(area, 0, self.theme.card.gamma_multiply(0.8));
        }
        if self.is_lit(id) {
            self.outlines.push(area.intersect(self.painter.clip_rect()));
        }
    }

    /// Lets a click on `area` ask where its value came from, and outlines it while that is shown.
    fn offer(&mut self, subject: Subject, area: Rect) {
        let is_followed = self.state.followed.as_ref().is_some_and(|(followed, _)| *followed == subject);
        if self.response.hover_pos().is_some_and(|pointer| area.contains(pointer)) {
            self.response.ctx.set_cursor_icon(egui::CursorIcon::PointingHand);
            self.actions
                .extend(self.response.clicked().then_some(Action::Follow((!is_followed).then_some(subject))));
        }
        self.outlines.extend(is_followed.then_some(area));
    }

    fn is_lit(&self, id: SpanId) -> bool {
        [self.state.hovered, self.state.selected].contains(&Some(id))
    }
}

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let mut area = ui.available_rect_before_wrap();
    let Some((report, trace)) = state.report.as_deref().zip(state.trace()) else {
        let reason = match (&state.report, &state.running) {
            (Some(_), _) => "This run was not recorded. Turn on Record, under More settings, to watch it.",
            (None, Some(_)) => "Running…",
            (None, None) => "Choose a preset, open a file, or press Run.",
        };
        ui.painter().rect_filled(area, RADIUS, Theme::of(ui).card);
        ui.centered_and_justified(|ui| ui.label(muted(ui, reason)));
        return;
    };
    let has_flow = !trace.joins.is_empty() || trace.levels.is_empty();
    let shows_levels = !trace.levels.is_empty() && (state.shows_levels || !has_flow);
    let total = area.height();
    let tiling = mosaic::tiling_of(trace).map(|(_, tiling)| tiling);
    let index_height = match tiling {
        Some(_) => 0.3 * total,
        None if trace.ordered_only => 112.0,
        None => (0.21 * total).clamp(130.0, 170.0),
    };
    let lower_height = if shows_levels {
        levels::height(trace).min(0.46 * total)
    } else {
        (0.29 * total).clamp(176.0, 230.0)
    };

    // Room that a few workers' rows cannot use goes to the view below.
    let spare = total - index_height - lower_height - 2.0 * GAP - timeline::useful_height(trace);
    let lower_height = lower_height + spare.clamp(0.0, 0.16 * total);

    let mut view = |height: f32, name: &str, remark: String, draw: fn(&mut Scene)| {
        let card = Rect::from_min_size(area.min, vec2(area.width(), height));
        area.min.y += height + GAP;
        ui.painter().rect_filled(card, RADIUS, Theme::of(ui).card);
        let (header, rect) =
            card.shrink2(vec2(PADDING, GAP)).split_top_bottom_at_y(card.top() + GAP + HEADER_HEIGHT);
        let is_switchable = has_flow && !trace.levels.is_empty() && matches!(name, "Levels" | "Data flow");
        let title = |ui: &mut Ui| {
            if !is_switchable {
                ui.label(RichText::new(name).font(theme::bold(13.5)));
                if let Some(slices @ 2..) = tiling.filter(|_| name == "Index space").map(mosaic::slices) {
                    let mut slice = state.slice.min(slices - 1);
                    let chosen = ui.add(egui::Slider::new(&mut slice, 0..=slices - 1).text("slice"));
                    actions.extend(chosen.changed().then_some(Action::Slice(slice)));
                }
                return;
            }
            for (levels, label) in [(true, "Levels"), (false, "Data flow")] {
                actions.extend(
                    ui.selectable_label(levels == shows_levels, label)
                        .clicked()
                        .then_some(Action::ShowLevels(levels)),
                );
            }
        };
        heading(&mut ui.new_child(UiBuilder::new().max_rect(header).id_salt(name)), title, &remark);
        let response = ui.interact(rect, egui::Id::unique(name), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{name} view")));
        let (painter, cursor) = (ui.painter_at(rect.expand(4.0)), state.playback.cursor());
        let (theme, outlines) = (Theme::of(ui), Vec::new());
        let mut scene = Scene { state, trace, cursor, theme, rect, painter, response, actions, outlines };
        draw(&mut scene);
        for area in scene.outlines {
            scene.painter.rect_stroke(area, 2, (1.5, theme.text), egui::StrokeKind::Outside);
        }
    };
    match tiling {
        Some(tiling) => {
            let shown = mosaic::bounds(tiling, state.slice.min(mosaic::slices(tiling) - 1));
            view(index_height, "Index space", format!("the tiles of {shown}"), mosaic::draw);
        }
        None => view(
            index_height,
            "Index space",
            index_space::remark(trace, state.playback.cursor()),
            index_space::draw,
        ),
    }
    view(
        total - index_height - lower_height - 2.0 * GAP,
        "Timeline",
        timeline_remark(report, trace),
        timeline::draw,
    );
    if shows_levels {
        view(lower_height, "Levels", levels::remark(trace, state.playback.cursor()), levels::draw);
    } else {
        view(lower_height, "Data flow", data_flow::remark(trace).to_owned(), data_flow::draw);
    }
}

fn timeline_remark(report: &Report, trace: &Trace) -> String {
    let source = report.timing.source();
    match trace.ordered_only {
        true => format!("{source} · passes are timed; workgroups show order only"),
        false => format!("{source} · {}", crate::text::counted(trace.steals(), "steal")),
    }
}
