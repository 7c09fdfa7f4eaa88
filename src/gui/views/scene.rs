//! What a view draws from and on, and how it links to the others.

use std::cell::Cell;

use eframe::egui::{self, Color32, Painter, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo};

use super::span_facts;
use crate::app::{Action, Look, State, faulty_span};
use crate::gui::theme::{self, Theme};
use crate::replay::{SpanId, Subject};
use crate::run::Report;
use crate::trace::Trace;

/// A recorded run, and the state that it is shown in.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub state: &'a State,
    pub report: &'a Report,
    pub trace: &'a Trace,
}

impl<'a> Shown<'a> {
    pub fn of(state: &'a State, report: &'a Report) -> Option<Self> {
        Some(Self { state, report, trace: report.trace.as_ref()? })
    }

    pub fn cursor(self) -> u64 {
        self.state.viewer.playback.cursor()
    }
}

/// What the tooltip says of the mark under the pointer.
enum Tip {
    Span(SpanId),
    Text(String),
}

pub struct Scene<'a> {
    pub state: &'a State,
    pub report: &'a Report,
    pub trace: &'a Trace,
    pub cursor: u64,
    pub theme: &'static Theme,
    pub rect: Rect,
    /// For the few real widgets inside a view.
    pub ui: Ui,
    pub painter: Painter,
    pub response: Response,
    pub actions: &'a mut Vec<Action>,
    /// Whether this is the run that selections refer to, and not one shown beside it.
    pub is_linked: bool,
    /// Whether what lies after the playhead must not show.
    pub hides_run: bool,
    faulty: Option<SpanId>,
    /// Drawn last, so that no neighbour covers them.
    outlines: Vec<(Rect, Color32)>,
    /// Of the last mark to be drawn there.
    tip: Cell<Option<Tip>>,
}

impl<'a> Scene<'a> {
    pub fn new(
        ui: &mut Ui,
        rect: Rect,
        name: &str,
        Shown { state, report, trace }: Shown<'a>,
        actions: &'a mut Vec<Action>,
    ) -> Self {
        // Not focusable: the keys work on every view at once.
        let response = ui.interact(rect, egui::Id::unique(name), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{name} view")));
        let (hides_run, is_linked) =
            (state.hides_run(), state.report().is_some_and(|own| std::ptr::eq(own, report)));
        let mut scene = Self {
            state,
            report,
            trace,
            cursor: state.viewer.playback.cursor(),
            theme: Theme::of(ui),
            rect,
            ui: ui.new_child(UiBuilder::new().max_rect(rect).id_salt((name, "inside"))),
            painter: ui.painter_at(rect.expand(4.0)),
            response,
            actions,
            is_linked: is_linked && !hides_run,
            hides_run,
            faulty: None,
            outlines: Vec::new(),
            tip: Cell::new(None),
        };
        scene.faulty = state.report().and_then(faulty_span).filter(|_| scene.has_gone_wrong());
        scene
    }

    pub fn show(mut self, draw: fn(&mut Scene)) {
        draw(&mut self);
        for (area, colour) in self.outlines {
            self.painter.rect_stroke(area, 2, (1.5, colour), egui::StrokeKind::Outside);
        }
        let Some(tip) = self.tip.take().filter(|_| !self.hides_run) else { return };
        self.response.on_hover_ui_at_pointer(|ui| match tip {
            Tip::Text(text) => {
                ui.set_max_width(280.0);
                ui.label(text);
            }
            Tip::Span(id) => {
                ui.set_width(240.0);
                (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing.y) = (16.0, 3.0);
                ui.label(egui::RichText::new(span_facts::title(self.trace, id)).font(theme::bold(13.0)));
                span_facts::show(ui, self.trace, id);
            }
        });
    }

    /// Gives the mark drawn at `area` a tooltip.
    pub fn explain<T: ToString>(&self, area: Rect, text: impl FnOnce() -> T) {
        if self.is_pointed_at(area) {
            self.tip.set(Some(Tip::Text(text().to_string())));
        }
    }

    /// Whether the playhead has reached the first wrong value.
    pub fn has_gone_wrong(&self) -> bool {
        !self.hides_run && self.report.verdict.wrong_at.is_some_and(|time| time <= self.cursor)
    }

    pub fn is_pointed_at(&self, area: Rect) -> bool {
        self.response
            .hover_pos()
            .is_some_and(|pointer| area.intersect(self.painter.clip_rect()).contains(pointer))
    }

    pub fn outline(&mut self, area: Rect, colour: Color32) {
        self.outlines.push((area.intersect(self.painter.clip_rect()), colour));
    }

    /// Lets the pointer hover and select the span drawn at `area`, and outlines it if it is lit.
    pub fn link(&mut self, id: SpanId, area: Rect) {
        if self.is_pointed_at(area) {
            self.tip.set(Some(Tip::Span(id)));
        }
        if !self.is_linked {
            return;
        }
        if self.is_pointed_at(area) {
            self.actions.push(Action::Look(Look::Hover(id)));
            if self.response.clicked() {
                self.actions.push(Action::Look(Look::Select(
                    Some(id).filter(|id| self.state.viewer.selected != Some(*id)),
                )));
            }
        }
        if self.state.viewer.followed.as_ref().is_some_and(|(subject, _)| !subject.draws_on(self.trace, id)) {
            self.painter.rect_filled(area, 0, self.theme.card.gamma_multiply(0.8));
        }
        if self.faulty == Some(id) {
            self.outline(area.expand(1.0), self.theme.bad);
        } else if self.is_lit(id) {
            self.outline(area, self.theme.text);
        }
    }

    /// Lets a click on `area` ask where its value came from. Returns whether that is being shown.
    pub fn offer_quietly(&mut self, subject: Subject, area: Rect) -> bool {
        let is_followed =
            self.state.viewer.followed.as_ref().is_some_and(|(followed, _)| *followed == subject);
        if self.is_linked && self.is_pointed_at(area) {
            self.response.ctx.set_cursor_icon(egui::CursorIcon::PointingHand);
            let follow = Action::Look(Look::Follow((!is_followed).then_some(subject)));
            self.actions.extend(self.response.clicked().then_some(follow));
        }
        is_followed && self.is_linked
    }

    /// As [`offer_quietly`](Self::offer_quietly), outlining the value while it is followed.
    pub fn offer(&mut self, subject: Subject, area: Rect) {
        if self.offer_quietly(subject, area) {
            self.outline(area, self.theme.text);
        }
    }

    pub fn is_lit(&self, id: SpanId) -> bool {
        self.is_linked && [self.state.viewer.hovered, self.state.viewer.selected].contains(&Some(id))
    }
}
