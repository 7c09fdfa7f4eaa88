//! The real window and its host on the first screen, with no display, for the benchmark to drive.

use std::hint::black_box;
use std::time::{Duration, Instant};

use eframe::egui::{self, Pos2, Rect, vec2};

use super::window::Window;
use crate::app::{Action, EditorAction, ExploreAction, Move, SliderAction, State};
use crate::spec::{Choice, Setting};

const FRAME: f64 = 1.0 / 60.0;
/// Past this, whatever is awaited has failed, and its time says so.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct DragBench {
    context: egui::Context,
    window: Window,
    seconds: f64,
}

impl DragBench {
    pub fn open() -> Self {
        let context = egui::Context::default();
        let mut bench = Self { window: Window::new(&context, None, None), context, seconds: 0.0 };
        bench.until(|state| state.report().is_some() && state.sliders.pending() == 0);
        bench
    }

    /// Lays out and tessellates a frame. Returns whether it asked for another.
    fn frame(&mut self) -> bool {
        self.seconds += FRAME;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1600.0, 900.0)));
        let input = egui::RawInput {
            screen_rect,
            time: Some(self.seconds),
            predicted_dt: FRAME as f32,
            ..Default::default()
        };
        let mut output = self.context.run_ui(input, |ui| self.window.frame(ui));
        output.textures_delta.clear();
        black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        output.viewport_output.values().any(|viewport| viewport.repaint_delay != Duration::MAX)
    }

    /// Draws a frame whenever the host has news, until one has been drawn in which `is_done`.
    fn until(&mut self, is_done: fn(&State) -> bool) {
        let started = Instant::now();
        self.frame();
        while !is_done(&self.window.state) && started.elapsed() < PATIENCE {
            self.window.wait_for_news(PATIENCE);
            self.frame();
        }
    }

    /// Nanoseconds from `action` to the end of the first frame in which `is_done`.
    fn timed(&mut self, action: Action, is_done: fn(&State) -> bool) -> f64 {
        let started = Instant::now();
        self.window.update(|state| state.apply(action));
        self.until(is_done);
        started.elapsed().as_nanos() as f64
    }

    /// Every value of every slider that can be run.
    pub fn stops(&self) -> Vec<(Setting, Choice)> {
        let sliders = self.window.state.sliders.all.iter();
        let stops = sliders.flat_map(|slider| slider.stops.iter().map(|stop| (slider.setting, stop)));
        stops
            .filter(|(_, stop)| !stop.is_refused())
            .map(|(setting, stop)| (setting, stop.value.clone()))
            .collect()
    }

    /// How long the views take to follow a slider to `value`, and then how long all the bars take there.
    /// It ends back where it began.
    pub fn drag(&mut self, (setting, value): (Setting, Choice)) -> [f64; 2] {
        let slide = Action::Slider(SliderAction::Slide { setting, value, continues: false });
        let views = self.timed(slide, |state| state.explore.running.is_none());
        // Running again forgets every bar.
        let bars = self.timed(Action::Explore(ExploreAction::Run), |state| state.sliders.pending() == 0);
        // This leaves bars being timed, which the next drag has to interrupt.
        self.timed(Action::Explore(ExploreAction::Undo), |state| state.explore.running.is_none());
        [views, bars]
    }

    /// Nanoseconds from a key in the editor, which holds the example `name`, to a frame of the new run.
    pub fn keystroke(&mut self, name: &str, count: usize) -> f64 {
        let is_over = |state: &State| state.explore.running.is_none();
        self.timed(Action::Editor(EditorAction::Example(name.to_owned())), is_over);
        // Text that was met before would not be compiled again.
        let text = format!("{}{}", self.window.state.operator().unwrap_or_default(), " ".repeat(count));
        self.timed(Action::Editor(EditorAction::Type(text)), is_over)
    }

    /// Nanoseconds for a frame of the run at this share of its time.
    pub fn frame_at(&mut self, share: f64) -> f64 {
        self.until(|state| state.sliders.pending() == 0);
        let end = self.window.state.trace().map_or(0, |trace| trace.end);
        self.timed(Action::Play(Move::Seek(share * end as f64)), |_| true)
    }

    /// How many of `frames` ask for another, once every motion has had a second to end.
    pub fn repaints_at_rest(&mut self, frames: usize) -> usize {
        self.frame_at(1.0);
        (0..60).for_each(|_| _ = self.frame());
        (0..frames).filter(|_| self.frame()).count()
    }
}
