//! The window without a screen: for pictures, and for timing its frames.

use std::path::Path;

use eframe::egui::{self, FullOutput, Pos2, Rect, Vec2, vec2};

use super::jobs::Jobs;
use super::memory::Memory;
use super::picture::{Animation, Picture};
use super::playback::Playback;
use super::state::{Action, Learn, Opened, State, Tune, Workspace};
use super::theme::{self, Theme};
use super::{layout, views};
use crate::error::{refuse, within};
use crate::run::{Document, Engine};
use crate::spec::{Moment, RunSpec, View};
use crate::tune::Sweep;
use crate::{Control, Error, Result, Status, host};

pub const FORMATS: [&str; 3] = ["png", "svg", "gif"];
const PNG_SCALE: f32 = 2.0;
const FRAME_CENTISECONDS: u16 = 8;
const LAST_FRAME_CENTISECONDS: u16 = 200;
/// A longer animation is played faster.
const MOST_FRAMES: usize = 160;
/// Widgets learn their sizes in their first frames.
const SETTLING_FRAMES: usize = 3;

pub fn check_extension(path: &Path) -> Result<()> {
    host::require_extension(path, &FORMATS, "a picture's name must end in .png, .svg or .gif")
}

pub fn usual_size(view: View) -> Vec2 {
    match view {
        View::Window => vec2(1440.0, 810.0),
        View::IndexSpace | View::DataFlow | View::Plan => vec2(1100.0, 380.0),
        _ => vec2(1100.0, 620.0),
    }
}

/// What `upsweep render` asks for.
pub struct Shot {
    pub view: View,
    /// A lesson's step from 1, or else a network's step or a run's event.
    pub step: Option<u64>,
    /// How far through the run, from 0 to 1.
    pub at: Option<f64>,
    pub size: Option<[u64; 2]>,
    pub is_light: bool,
}

impl Shot {
    /// A window with nothing in it, and the picture's size.
    fn blank(&self) -> Result<(State, Vec2)> {
        let size = self.size.map_or(Ok(usual_size(self.view)), |[width, height]| {
            let least = if self.view == View::Window { [1024, 700] } else { [400, 200] };
            let side = |what, asked, least| {
                within(what, asked, least..=4096, "points in a picture").map(|side| side as f32)
            };
            Ok::<_, Error>(vec2(side("the width", width, least[0])?, side("the height", height, least[1])?))
        })?;
        Ok((State::new(Jobs::unattended(), Memory { is_light: self.is_light, ..Memory::default() }), size))
    }
}

pub struct Studio {
    context: egui::Context,
    pub(super) state: State,
    view: View,
    size: Vec2,
    seconds: f64,
}

impl Studio {
    pub(super) fn new(mut state: State, view: View, size: Vec2) -> Self {
        let context = egui::Context::default();
        theme::install(&context);
        theme::choose(&context, state.memory.is_light);
        (state.dialog, state.message, state.hovered, state.running, state.exporting) =
            (None, None, None, None, None);
        state.is_live = false;
        Self { context, state, view, size, seconds: 0.0 }
    }

    /// Runs `document` if it needs that, and sets the scene. `overrides` is for the step of a lesson.
    pub fn stage(
        document: Document,
        shot: &Shot,
        overrides: impl Fn(&mut RunSpec) -> Result<()>,
        control: &Control,
    ) -> Result<Self> {
        let (mut state, size) = shot.blank()?;
        // As a preset, a data file is run with its own settings alone.
        let document =
            if let Document::Data(preset) = document { Document::Preset(preset) } else { document };
        state.adopt(Opened { document, columns: Vec::new(), path: Default::default() });
        if let Some((lesson, step)) = state.lesson.as_ref().zip(shot.step) {
            let number =
                within("the step", step, 1..=lesson.source.steps.len() as u64, "the lesson's steps")?;
            state.apply(Action::Learn(Learn::Step(number as usize - 1)));
        }
        if state.lesson.is_some() {
            overrides(&mut state.preset.run)?;
        }
        if state.running.is_some() {
            let ran = state.request().perform(&mut Engine::new(), control)?;
            state.hear_of_run(Ok(ran));
        }
        if let Some((_, answer)) = state.question() {
            state.apply(Action::Learn(Learn::Predict(answer)));
        }
        if let (None, Some(step), Some(steps)) =
            (&state.lesson, shot.step, state.report.as_ref().and_then(|report| report.plan.steps))
        {
            within("the step", step, 0..=steps, "the network's steps")?;
        }
        let moment =
            shot.at.map(Moment::Share).or(shot.step.filter(|_| state.lesson.is_none()).map(Moment::Step));
        if let Some(moment) = moment.or(state.playback.playing.then_some(Moment::End)) {
            state.go_to(moment);
        }
        let offered = views::offered(&state);
        if !offered.contains(&shot.view) {
            let names: Vec<_> = offered.iter().map(View::to_string).collect();
            refuse!("this has no {} view; choose from {}", shot.view, names.join(", "));
        }
        Ok(Self::new(state, shot.view, size))
    }

    pub fn of_sweep(sweep: Sweep, shot: &Shot) -> Result<Self> {
        if ![View::Sweep, View::Window].contains(&shot.view) {
            refuse!("a sweep has no {} view; choose from window, sweep", shot.view);
        }
        let (mut state, size) = shot.blank()?;
        let document = Document::Preset(Box::new(crate::Preset::new(&sweep.title, sweep.base.clone())));
        state.adopt(Opened { document, columns: Vec::new(), path: Default::default() });
        state.apply(Action::Tune(Tune::Axes(sweep.axes.clone())));
        (state.workspace, state.foreign) = (Workspace::Tune, sweep.own_code);
        state.show_sweep(sweep);
        Ok(Self::new(state, shot.view, size))
    }

    /// Whether the run on show was verified.
    pub fn is_right(&self) -> bool {
        self.state.report.as_ref().is_none_or(|report| report.verdict.status != Status::Wrong)
    }

    /// Lays out one frame, `seconds` after the last.
    pub(super) fn frame(&mut self, seconds: f64) -> FullOutput {
        self.seconds += seconds;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, self.size));
        let input = egui::RawInput {
            screen_rect,
            time: Some(self.seconds),
            predicted_dt: seconds as f32,
            ..Default::default()
        };
        let mut output = self.context.run_ui(input, |ui| match self.view {
            View::Window => layout::show(ui, &self.state, &mut Vec::new()),
            view => layout::show_alone(ui, &self.state, view, &mut Vec::new()),
        });
        output.textures_delta.clear();
        output
    }

    pub(super) fn tessellated(&mut self) -> Vec<egui::ClippedPrimitive> {
        let output = self.frame(0.0);
        self.context.tessellate(output.shapes, output.pixels_per_point)
    }

    fn picture(&mut self, seconds: f64) -> Picture {
        let (shapes, background) =
            (self.frame(seconds).shapes, Theme::chosen(self.state.memory.is_light).window);
        Picture { size: self.size, background, title: self.state.preset.title.clone(), shapes }
    }

    /// The picture once every motion has ended.
    pub(super) fn still(&mut self) -> Picture {
        (0..SETTLING_FRAMES).for_each(|_| _ = self.frame(1.0));
        self.picture(1.0)
    }

    /// Saves it in the format that the extension names. A GIF plays the whole run.
    pub fn save(&mut self, path: &Path, control: &Control) -> Result<()> {
        check_extension(path)?;
        control.begin("Drawing", 1);
        let saved = host::save(path, |out| match () {
            () if host::has_extension(path, "svg") => out.write_all(self.still().svg().as_bytes()),
            () if host::has_extension(path, "png") => out.write_all(&self.still().png(PNG_SCALE)?),
            () => self.animate(Animation::new(out), control),
        });
        saved.or_else(|error| control.check().and(Err(error)))
    }

    fn animate(
        &mut self,
        mut animation: Animation<impl std::io::Write>,
        control: &Control,
    ) -> std::io::Result<()> {
        let seconds = f32::from(FRAME_CENTISECONDS) / 100.0;
        let moves =
            self.view != View::Sweep && self.view != View::Plan && self.state.workspace != Workspace::Tune;
        let Some(report) = self.state.played().cloned().filter(|_| moves && !self.state.is_veiled()) else {
            animation.push(&self.still(), LAST_FRAME_CENTISECONDS)?;
            return animation.finish();
        };
        let playback =
            Playback { view: self.state.playback.view.clone(), playing: true, ..Playback::default() };
        let mut trial = playback.clone();
        let frames = (0..100 * MOST_FRAMES).take_while(|_| {
            trial.advance(&report, seconds.into());
            trial.playing
        });
        let frames = frames.count().max(1);
        let ticks = frames.div_ceil(MOST_FRAMES);
        self.state.playback = playback;
        control.begin("Drawing", frames.div_ceil(ticks) as u64);
        animation.push(&self.still(), 6 * FRAME_CENTISECONDS)?;
        for _ in 0..MOST_FRAMES {
            (0..ticks).for_each(|_| self.state.play_for(seconds));
            if !self.state.playback.playing {
                break;
            }
            control.advance(1).map_err(std::io::Error::other)?;
            animation.push(&self.picture(seconds.into()), FRAME_CENTISECONDS)?;
        }
        self.state.go_to(Moment::End);
        animation.push(&self.still(), LAST_FRAME_CENTISECONDS)?;
        animation.finish()
    }
}
