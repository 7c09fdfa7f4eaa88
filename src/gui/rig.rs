//! The window without a screen, for timing its frames.

use std::hint::black_box;

use eframe::egui::{self, Pos2, Rect, vec2};

use super::playback::Move;
use super::state::{Action, State};
use super::{layout, theme};
use crate::replay::{narrate, next_event, worker_at};
use crate::run::{Document, Report};

pub struct Rig {
    context: egui::Context,
    state: State,
}

impl Rig {
    pub fn new(report: Report) -> Self {
        let context = egui::Context::default();
        theme::install(&context);
        let mut state = State::new(&context, None);
        state.adopt(Document::Recording(Box::new(report)), Vec::new());
        Self { context, state }
    }

    fn play(&mut self, wanted: Move) {
        self.state.apply(Action::Play(wanted), &self.context);
    }

    /// Moves the playhead to this share of the run, and works out all that depends on it.
    pub fn seek(&mut self, share: f64) {
        let end = self.state.trace().map_or(0, |trace| trace.end);
        self.play(Move::Seek(share * end as f64));
        if let Some(trace) = self.state.trace() {
            let cursor = self.state.playback.cursor();
            black_box((narrate(trace, cursor), next_event(trace, cursor)));
            trace
                .phases
                .iter()
                .flat_map(|phase| &phase.lanes)
                .for_each(|lane| _ = black_box(worker_at(lane, cursor)));
        }
    }

    /// Magnifies the timeline about the playhead.
    pub fn zoom(&mut self, factor: f64) {
        self.play(Move::ResetView);
        self.play(Move::Zoom { factor, about: None });
    }

    /// Lays out and tessellates one frame of 1600 × 900: all that the CPU does for it.
    pub fn frame(&mut self) {
        let input = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1600.0, 900.0))),
            ..Default::default()
        };
        let mut output = self.context.run_ui(input, |ui| layout::show(ui, &self.state, &mut Vec::new()));
        output.textures_delta.clear();
        black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
    }
}
