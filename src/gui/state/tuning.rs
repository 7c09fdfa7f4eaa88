//! Setting up a sweep, watching it, and acting on its cells.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Opened, State, Workspace};
use crate::gui::jobs::{FileNews, News, guarded};
use crate::run::{Document, Engine};
use crate::spec::{Clock, Preset, RunSpec};
use crate::tune::{Axis, Effort, Language, Setting, Sweep};
use crate::{Control, Result};

/// Drawing takes a core from the runs that are being timed, so the map fills in no faster than this.
const SNAPSHOT_GAP: Duration = Duration::from_millis(400);
pub const LAST_SWEEP: &str = "last.sweep";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Chart {
    #[default]
    Map,
    Time,
    SpeedUp,
    Bandwidth,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tune {
    /// The last lies across the map.
    Axes(Vec<Axis>),
    /// Goes to the workspace with this setting across the map.
    Suggest(Setting),
    Predict(bool),
    Start,
    Chart(Chart),
    Language(Language),
    /// The cell that the side panel describes.
    Point(usize),
    Open(usize),
}

#[derive(Clone, Default)]
pub struct Tuning {
    /// As the user set them. Those that the run has no use for are passed over.
    axes: Vec<Axis>,
    pub predicts: bool,
    pub sweep: Option<Arc<Sweep>>,
    pub running: Option<Arc<Control>>,
    pub chart: Chart,
    pub language: Language,
    pub pointed: Option<usize>,
}

impl State {
    /// The values worth trying for `setting` on the run as it is set.
    pub fn suggested(&self, setting: Setting) -> Axis {
        let plan = self.report.as_ref().map(|report| report.plan.clone()).unwrap_or_default();
        let clock = if self.tuning.predicts { Clock::Simulated } else { self.preset.run.clock };
        setting.suggested(&RunSpec { clock, ..self.preset.run.clone() }, &plan)
    }

    pub fn sweep_axes(&self) -> Vec<Axis> {
        let own: Vec<_> = self
            .tuning
            .axes
            .iter()
            .filter(|axis| axis.setting.applies_to(&self.preset.run))
            .cloned()
            .collect();
        match &self.report {
            Some(report) if own.is_empty() => Axis::defaults(&self.preset.run, &report.plan),
            _ => own,
        }
    }

    pub(super) fn on_tune(&mut self, action: Tune) {
        match action {
            Tune::Axes(axes) => self.tuning.axes = axes,
            Tune::Suggest(setting) => {
                let other = self.sweep_axes().into_iter().find(|axis| axis.setting != setting);
                self.tuning.axes = other.into_iter().chain([self.suggested(setting)]).collect();
                self.enter(Workspace::Tune);
            }
            Tune::Predict(predicts) => {
                self.tuning.predicts = predicts;
                if predicts {
                    self.on_tune(Tune::Suggest(Setting::Threads));
                }
            }
            Tune::Start => self.start_sweep(),
            Tune::Chart(chart) => self.tuning.chart = chart,
            Tune::Language(language) => self.tuning.language = language,
            Tune::Point(cell) => self.tuning.pointed = Some(cell),
            Tune::Open(cell) => self.open_cell(cell),
        }
    }

    fn start_sweep(&mut self) {
        if self.foreign || self.tuning.running.is_some() {
            return;
        }
        let (Preset { title, run, .. }, axes, usual) =
            (self.preset.clone(), self.sweep_axes(), Effort::default());
        let effort = Effort { rounds: run.repeat.unwrap_or(usual.rounds), ..usual };
        let base = RunSpec { repeat: None, ..run };
        let sweep = match if self.tuning.predicts {
            Sweep::predicting(&title, base, axes)
        } else {
            Sweep::new(&title, base, axes)
        } {
            Ok(sweep) => sweep,
            Err(error) => return self.complain(format!("Cannot sweep: {error}.")),
        };
        self.show_sweep(sweep.clone());
        self.tuning.running = Some(self.jobs.in_turn(move |_, control, messenger| {
            let mut sent = Instant::now();
            let watch = |sweep: &Sweep| {
                if sent.elapsed() > SNAPSHOT_GAP {
                    messenger.send(News::Swept { sweep: Ok(Box::new(sweep.clone())), is_over: false });
                    sent = Instant::now();
                }
            };
            let sweep = guarded(|| sweep.run(&mut Engine::keeping_data(), effort, &control, watch));
            messenger.send(News::Swept { sweep: sweep.map(Box::new), is_over: true });
        }));
    }

    pub fn show_sweep(&mut self, sweep: Sweep) {
        (self.tuning.sweep, self.tuning.pointed, self.message) = (Some(Arc::new(sweep)), None, None);
    }

    pub(super) fn hear_of_sweep(&mut self, sweep: Result<Box<Sweep>>, is_over: bool) {
        self.tuning.running.take_if(|_| is_over);
        let sweep: Arc<Sweep> = match sweep {
            Ok(sweep) => Arc::clone(self.tuning.sweep.insert(sweep.into())),
            Err(error) => return self.complain(format!("Cannot sweep: {error}.")),
        };
        if let Some(home) = self.home.clone().filter(|_| is_over) {
            self.jobs.aside(move || sweep.save(home.join(LAST_SWEEP)).map(|()| FileNews::Nothing));
        }
    }

    fn open_cell(&mut self, index: usize) {
        let Some((sweep, cell)) =
            self.tuning.sweep.as_ref().and_then(|sweep| Some((sweep, sweep.cells.get(index)?)))
        else {
            return;
        };
        if self.tuning.running.is_some() {
            return self.inform("A run now would disturb the sweep. Cancel it, or let it finish.".to_owned());
        }
        match (&cell.recording, &cell.reason) {
            (Some(recording), _) => {
                let document = Document::Recording(Box::new((**recording).clone()));
                self.hear_of_file(Ok(FileNews::Opened(Box::new(Opened {
                    document,
                    columns: Vec::new(),
                    path: Default::default(),
                }))));
            }
            (None, Some(reason)) if cell.status == crate::tune::CellStatus::Refused => {
                return self.complain(format!("That cell was refused: {reason}."));
            }
            (None, _) if sweep.own_code => {
                return self.complain("That cell's trace was too large to keep.".to_owned());
            }
            (None, _) => {
                let (spec, title) = (RunSpec { trace: true, ..sweep.spec_of(cell) }, sweep.title.clone());
                (self.foreign, self.lesson) = (false, None);
                self.edit(spec);
                if title != self.preset.title {
                    self.preset = Preset::new(title, self.preset.run.clone());
                }
            }
        }
        self.enter(Workspace::Explore);
    }
}
