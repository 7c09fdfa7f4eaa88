//! The window without a screen: for pictures, and for timing its frames.

use std::path::Path;
use std::time::Duration;

use eframe::egui::{self, FullOutput, Pos2, Rect, Vec2, vec2};

use super::picture::{Animation, Picture};
use super::theme::{self, Theme};
use super::{layout, runs, views};
use crate::app::{
    Action, Document, Effect, LearnAction, Message, State, TuneAction, Workspace, check_picture_extension,
};
use crate::error::{refuse, within};
use crate::program::Prediction;
use crate::run::Engine;
use crate::spec::{MemoryModel, Moment, RunSpec, View};
use crate::tune::Sweep;
use crate::{Control, Error, Result, Status, course, host};

const PNG_SCALE: f32 = 2.0;
const FRAME_CENTISECONDS: u16 = 8;
const LAST_FRAME_CENTISECONDS: u16 = 200;
/// A longer animation is played faster.
const MOST_FRAMES: usize = 160;
/// A picture of the window has as many of the sliders' simulated times as this allows.
const BARS_BUDGET: Duration = Duration::from_secs(2);
/// Widgets learn their sizes in their first frames.
const SETTLING_FRAMES: usize = 3;

/// What `upsweep render` asks for.
pub struct PictureOptions {
    pub view: View,
    /// A lesson's step from 1, or else a network's step or a run's event.
    pub step: Option<u64>,
    /// How far through the run, from 0 to 1.
    pub at: Option<f64>,
    pub size: Option<[u64; 2]>,
    pub is_light: bool,
    /// Whether a lesson's question is left open.
    pub is_unanswered: bool,
    /// The Memory view's subgroup, lanes and banks, where they are not the usual or a lesson's.
    pub memory: [Option<u64>; 3],
}

impl PictureOptions {
    /// A window with nothing in it, and the picture's size.
    fn blank(&self) -> Result<(State, Vec2)> {
        let size = self.size.map_or(Ok(views::picture_size(self.view)), |[width, height]| {
            let least = match self.view {
                View::Compare => [800, 420],
                view if views::is_whole(view) => layout::SMALLEST.map(|side| side as u64),
                _ => [400, 200],
            };
            let side = |what, asked, least| {
                within(what, asked, least..=4096, "points in a picture").map(|side| side as f32)
            };
            Ok::<_, Error>(vec2(side("the width", width, least[0])?, side("the height", height, least[1])?))
        })?;
        let mut state = State::default();
        state.preferences.is_light = self.is_light;
        Ok((state, size))
    }
}

fn time_bars(state: &mut State, engine: &mut Engine) {
    state.sliders.forget();
    for effect in state.apply(Action::Dismiss) {
        if let Effect::TimeStops { spec, settings, wanted, control } = effect {
            let receive = |timed| drop(state.receive(Message::Timed(timed)));
            runs::time_stops((&spec, &settings, wanted), engine, (&control, BARS_BUDGET), receive);
        }
    }
}

fn predict(state: &mut State, effects: Vec<Effect>) {
    for effect in effects {
        if let Effect::Predict { recording, at, lists, control } = effect {
            let outcome = Prediction::of(&recording, at, &lists, None, &control).map(Box::new);
            state.receive(Message::Predicted { control, outcome });
        }
    }
}

/// It does the run, the sliders' bars and the forecast itself, and has no use for any other effect.
pub struct Offscreen {
    context: egui::Context,
    pub(super) state: State,
    view: View,
    size: Vec2,
    seconds: f64,
}

impl Offscreen {
    pub(super) fn new(mut state: State, view: View, size: Vec2) -> Self {
        if view == View::Question {
            state.unanswer();
        }
        let context = egui::Context::default();
        theme::install(&context);
        theme::choose(&context, state.preferences.is_light);
        Self { context, state: state.into_picture(), view, size, seconds: 0.0 }
    }

    /// Runs `document` if it needs that, and sets the scene. `overrides` is for the step of a lesson.
    /// With a document `beside` it, the scene is their comparison.
    pub fn stage(
        (document, beside): (Document, Option<Document>),
        options: &PictureOptions,
        overrides: impl Fn(&mut RunSpec) -> Result<()>,
        control: &Control,
    ) -> Result<Self> {
        let (mut state, size) = options.blank()?;
        // As a preset, a data file is run with its own settings alone.
        let alone = |document| {
            if let Document::Data(preset) = document { Document::Preset(preset) } else { document }
        };
        let (mut effects, engine) = (state.open(alone(document)), &mut Engine::new());
        let mut finish_run = |state: &mut State| {
            if state.explore.running.is_some() {
                let output = course::perform(state.request(), engine, control)?;
                state.finish_run(Ok(output));
            }
            Ok::<_, Error>(())
        };
        if options.view == View::Program && state.learn.lesson.is_none() {
            if state.overview().is_none() {
                refuse!("the program view needs a recording of a program's loops");
            }
            effects.extend(state.apply(Action::Enter(Workspace::Program)));
        }
        predict(&mut state, effects);
        if let Some((lesson, step)) = state.learn.lesson.as_ref().zip(options.step) {
            let number =
                within("the step", step, 1..=lesson.source.steps.len() as u64, "the lesson's steps")?;
            state.apply(Action::Learn(LearnAction::Step(number as usize - 1)));
        }
        if state.learn.lesson.is_some() {
            overrides(&mut state.explore.settings.preset.run)?;
        }
        finish_run(&mut state)?;
        if let Some(beside) = beside {
            state.apply(Action::Enter(Workspace::Compare));
            state.open(alone(beside));
            finish_run(&mut state)?;
            state.workspace = Workspace::Compare;
            if state.compare.kept.as_ref().is_none_or(|kept| kept.trace.is_none()) {
                refuse!("the first run was not recorded, so it has no timeline to compare");
            }
        }
        match state.learning().and_then(|lesson| lesson.answer()).map(str::to_owned) {
            None if options.is_unanswered || options.view == View::Question => {
                refuse!(
                    "there is no question here; give a lesson, and with --step one of its steps that asks one"
                )
            }
            Some(answer) if !options.is_unanswered && options.view != View::Question => {
                state.apply(Action::Learn(LearnAction::Predict(answer)));
                finish_run(&mut state)?;
            }
            _ => {}
        }
        if state.reads_program() {
            let effects = state.apply(Action::Dismiss);
            predict(&mut state, effects);
        }
        let (own, [subgroup, lanes, banks]) = (state.viewer.memory, options.memory);
        let step = options.step.filter(|_| state.learn.lesson.is_none() && options.view == View::Memory);
        if let Some((step, steps)) =
            step.zip(state.trace().and_then(|trace| trace.accesses.len().checked_sub(1)))
        {
            within("the step", step, 0..=steps as u64, "the kernel's load, and the levels of its tree")?;
        }
        let [subgroup, lanes, banks] =
            [subgroup.unwrap_or(own.subgroup), lanes.unwrap_or(own.lanes), banks.unwrap_or(own.banks)];
        state.viewer.memory = MemoryModel { step: step.or(own.step), subgroup, lanes, banks }.check()?;
        if let (None, Some(step), Some(steps)) =
            (&state.learn.lesson, options.step, state.report().and_then(|report| report.plan.steps))
        {
            within("the step", step, 0..=steps, "the network's steps")?;
        }
        let moment = options
            .at
            .map(Moment::Share)
            .or(options.step.filter(|_| state.learn.lesson.is_none()).map(Moment::Step));
        if let Some(moment) = moment.or(state.viewer.playback.playing.then_some(Moment::End)) {
            state.go_to(moment);
        }
        let offered = state.offered_views();
        if !offered.contains(&options.view) && options.view != View::Program {
            let names: Vec<_> = offered.iter().map(View::to_string).collect();
            let remedy =
                if options.view == View::Memory { ". It needs a --rung or an --accumulator" } else { "" };
            refuse!("this has no {} view; choose from {}{remedy}", options.view, names.join(", "));
        }
        if options.view == View::Window && state.spec().is_simulated() {
            time_bars(&mut state, engine);
        }
        Ok(Self::new(state, options.view, size))
    }

    pub fn of_sweep(sweep: Sweep, options: &PictureOptions) -> Result<Self> {
        if ![View::Sweep, View::Window].contains(&options.view) {
            refuse!("a sweep has no {} view; choose from window, sweep", options.view);
        }
        let (mut state, size) = options.blank()?;
        let document = Document::Preset(Box::new(crate::Preset::new(&sweep.title, sweep.base.clone())));
        state.open(document);
        state.apply(Action::Tune(TuneAction::Axes(sweep.axes.clone())));
        (state.workspace, state.explore.own_code) = (Workspace::Tune, sweep.own_code);
        state.tune.show(sweep);
        Ok(Self::new(state, options.view, size))
    }

    /// Whether no run on show is wrong.
    pub fn is_right(&self) -> bool {
        let mut runs = self.state.report().into_iter().chain(self.state.compare.kept.as_deref());
        runs.all(|report| report.verdict.status != Status::Wrong)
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
            View::Window | View::Program => layout::show(ui, &self.state, &mut Vec::new()),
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
            (self.frame(seconds).shapes, Theme::chosen(self.state.preferences.is_light).window);
        Picture { size: self.size, background, title: self.state.preset().title.clone(), shapes }
    }

    /// The picture once every motion has ended.
    pub(super) fn still(&mut self) -> Picture {
        (0..SETTLING_FRAMES).for_each(|_| _ = self.frame(1.0));
        self.picture(1.0)
    }

    /// Saves it in the format that the extension names. A GIF plays the whole run.
    pub fn save(&mut self, path: &Path, control: &Control) -> Result<()> {
        check_picture_extension(path)?;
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
        let moves = views::moves(self.view) && self.state.workspace != Workspace::Tune;
        let Some(report) = self.state.played().cloned().filter(|_| moves && !self.state.hides_run()) else {
            animation.push(&self.still(), LAST_FRAME_CENTISECONDS)?;
            return animation.finish();
        };
        let playback = self.state.viewer.playback.replayed();
        let mut trial = playback.clone();
        let frames = (0..100 * MOST_FRAMES).take_while(|_| {
            trial.advance(&report, seconds.into());
            trial.playing
        });
        let frames = frames.count().max(1);
        let ticks = frames.div_ceil(MOST_FRAMES);
        self.state.viewer.playback = playback;
        control.begin("Drawing", frames.div_ceil(ticks) as u64);
        animation.push(&self.still(), 6 * FRAME_CENTISECONDS)?;
        for _ in 0..MOST_FRAMES {
            (0..ticks).for_each(|_| self.state.play_for(seconds));
            if !self.state.viewer.playback.playing {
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
