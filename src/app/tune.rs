//! The Tune workspace: setting up a sweep, watching it, and acting on its cells.

use std::sync::Arc;

use super::effect::Effect;
use super::explore::Explore;
use super::notice::Notice;
use crate::run::Report;
use crate::spec::{Preset, RunSpec};
use crate::tune::{Axis, CellStatus, Effort, Language, Setting, Sweep};
use crate::{Control, Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Chart {
    #[default]
    Map,
    Time,
    SpeedUp,
    Bandwidth,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TuneAction {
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
    /// Shows the last sweep though it is of other settings, or stops showing it.
    ShowLast(bool),
    /// Makes the sweep's settings the window's.
    UseItsSettings,
}

/// What a [`TuneAction`] leaves for the rest of the window to do.
pub enum Next {
    EnterTune,
    Effect(Effect),
    Say(Notice),
    /// Shows a cell's own trace in Explore.
    Show(Box<Report>),
    Open(Box<Preset>),
    /// Runs a cell again in Explore.
    Run(Box<Preset>),
}

#[derive(Clone, Default)]
pub struct Tune {
    /// As the user set them. Those that the run has no use for are passed over.
    axes: Vec<Axis>,
    pub predicts: bool,
    pub sweep: Option<Arc<Sweep>>,
    /// Whether it is on show whatever the settings are, as one that was opened is.
    pub is_asked_for: bool,
    pub running: Option<Arc<Control>>,
    pub chart: Chart,
    pub language: Language,
    pub pointed: Option<usize>,
}

impl Tune {
    pub fn apply(&mut self, action: TuneAction, explore: &Explore) -> Option<Next> {
        match action {
            TuneAction::Axes(axes) => self.axes = axes,
            TuneAction::Suggest(setting) => {
                let other = self.axes(explore).into_iter().find(|axis| axis.setting != setting);
                self.axes = other.into_iter().chain([self.suggested(setting, explore)]).collect();
                return Some(Next::EnterTune);
            }
            TuneAction::Predict(predicts) => {
                self.predicts = predicts;
                if predicts {
                    return self.apply(TuneAction::Suggest(Setting::Threads), explore);
                }
            }
            TuneAction::Start => return self.start(explore),
            TuneAction::Chart(chart) => self.chart = chart,
            TuneAction::Language(language) => self.language = language,
            TuneAction::Point(cell) => self.pointed = Some(cell),
            TuneAction::Open(cell) => return self.open_cell(cell),
            TuneAction::ShowLast(shows) => self.is_asked_for = shows,
            TuneAction::UseItsSettings => {
                let sweep = self.sweep.as_ref().filter(|sweep| !sweep.own_code)?;
                self.axes = sweep.axes.clone();
                return Some(Next::Open(Box::new(Preset::new(&sweep.title, sweep.base.clone()))));
            }
        }
        None
    }

    /// The values worth trying for `setting` on the run as it is set.
    pub fn suggested(&self, setting: Setting, explore: &Explore) -> Axis {
        let plan = explore.report.as_ref().map(|report| report.plan.clone()).unwrap_or_default();
        setting.suggested(&Sweep::on_its_clock(explore.spec(), self.predicts), &plan)
    }

    pub fn axes(&self, explore: &Explore) -> Vec<Axis> {
        let own: Vec<_> =
            self.axes.iter().filter(|axis| explore.spec().uses(axis.setting)).cloned().collect();
        match &explore.report {
            Some(report) if own.is_empty() => {
                Axis::defaults(&Sweep::on_its_clock(explore.spec(), self.predicts), &report.plan)
            }
            _ => own,
        }
    }

    /// Whether the settings differ from the sweep's only in what it varied, and in how they are timed.
    pub fn belongs_to(&self, explore: &Explore) -> bool {
        let Some(sweep) = self.sweep.as_ref().filter(|sweep| !sweep.own_code && !explore.own_code) else {
            return false;
        };
        let mut base = sweep.base.clone();
        sweep.axes.iter().for_each(|axis| axis.setting.set(&mut base, &axis.setting.get(explore.spec())));
        base.differing(explore.spec()).into_iter().all(|setting| match setting {
            Setting::Repeat | Setting::Trace | Setting::Pin => true,
            Setting::Clock | Setting::Prices => sweep.predicted,
            _ => false,
        })
    }

    pub fn show(&mut self, sweep: Sweep) {
        (self.sweep, self.pointed, self.is_asked_for) = (Some(Arc::new(sweep)), None, true);
    }

    /// Takes in the sweep as far as it has got. A finished one is kept for the next start.
    pub fn advance(&mut self, sweep: Result<Box<Sweep>>, is_over: bool) -> Option<Next> {
        self.running.take_if(|_| is_over);
        match sweep {
            Ok(sweep) => {
                let sweep = Arc::clone(self.sweep.insert(sweep.into()));
                is_over.then_some(Next::Effect(Effect::KeepSweep(sweep)))
            }
            Err(error) => Some(cannot_sweep(&error)),
        }
    }

    fn start(&mut self, explore: &Explore) -> Option<Next> {
        if explore.own_code || self.running.is_some() {
            return None;
        }
        let (Preset { title, run, .. }, usual) = (&explore.settings.preset, Effort::default());
        let effort = Effort { rounds: run.repeat.unwrap_or(usual.rounds), ..usual };
        let (base, axes) = (RunSpec { repeat: None, ..run.clone() }, self.axes(explore));
        let sweep =
            if self.predicts { Sweep::predicting(title, base, axes) } else { Sweep::new(title, base, axes) };
        Some(match sweep {
            Ok(sweep) => {
                self.show(sweep.clone());
                let control = Arc::clone(self.running.insert(Arc::default()));
                Next::Effect(Effect::Sweep { sweep: Box::new(sweep), effort, control })
            }
            Err(error) => cannot_sweep(&error),
        })
    }

    fn open_cell(&self, index: usize) -> Option<Next> {
        let sweep = self.sweep.as_ref()?;
        let cell = sweep.cells.get(index)?;
        Some(match (&cell.recording, &cell.reason) {
            _ if self.running.is_some() => {
                Next::Say(Notice::info("A run now would disturb the sweep. Cancel it, or let it finish."))
            }
            (Some(recording), _) => Next::Show(Box::new((**recording).clone())),
            (None, Some(reason)) if cell.status == CellStatus::Refused => {
                Next::Say(Notice::error(format!("That cell was refused: {reason}.")))
            }
            (None, _) if sweep.own_code => {
                Next::Say(Notice::error("That cell's trace was too large to keep."))
            }
            (None, _) => {
                Next::Run(Box::new(Preset::new(&sweep.title, RunSpec { trace: true, ..sweep.spec_of(cell) })))
            }
        })
    }
}

fn cannot_sweep(error: &Error) -> Next {
    Next::Say(Notice::error(format!("Cannot sweep: {error}.")))
}
