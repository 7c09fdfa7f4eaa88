//! Seeks and frames, for the benchmark to time.

use std::hint::black_box;

use super::offscreen::{Offscreen, PictureOptions};
use crate::app::{Action, Document, Move};
use crate::replay::{narrate, next_event, worker_at};
use crate::run::Report;
use crate::spec::View;
use crate::{Control, Result};

pub struct FrameBench(Offscreen);

impl FrameBench {
    pub fn new(report: Report) -> Result<Self> {
        let options = PictureOptions {
            view: View::Window,
            step: None,
            at: None,
            size: Some([1600, 900]),
            is_light: false,
            is_unanswered: false,
            memory: [None; 3],
        };
        Offscreen::stage((Document::Report(Box::new(report)), None), &options, |_| Ok(()), &Control::new())
            .map(Self)
    }

    fn play(&mut self, wanted: Move) {
        self.0.state.apply(Action::Play(wanted));
    }

    /// Moves the playhead to this share of the run, and works out all that depends on it.
    pub fn seek(&mut self, share: f64) {
        let end = self.0.state.trace().map_or(0, |trace| trace.end);
        self.play(Move::Seek(share * end as f64));
        if let Some(trace) = self.0.state.trace() {
            let cursor = self.0.state.viewer.playback.cursor();
            black_box((
                self.0.state.report().map(|report| narrate(report, trace, cursor)),
                next_event(trace, cursor),
            ));
            let lanes = trace.passes.iter().flat_map(|pass| &pass.lanes);
            lanes.for_each(|lane| _ = black_box(worker_at(lane, cursor)));
        }
    }

    /// Magnifies the timeline about the playhead.
    pub fn zoom(&mut self, factor: f64) {
        self.play(Move::ResetView);
        self.play(Move::Zoom { factor, about: None });
    }

    /// Lays out and tessellates one frame: all that the CPU does for it.
    pub fn frame(&mut self) {
        black_box(self.0.tessellated());
    }
}
