//! The Explore workspace: the settings, and the run that they gave.

use std::sync::Arc;

use super::effect::Effect;
use super::history::History;
use super::launches::Launches;
use super::settings::Settings;
use crate::Control;
use crate::course::{Request, Staging};
use crate::data::{Generator, Source};
use crate::format::Document;
use crate::op::ElementType;
use crate::pattern::fill_in;
use crate::program::diagnose;
use crate::run::Report;
use crate::spec::{Algorithm, Choice, RunSpec, Setting};
use crate::tune::{Diagnosis, WorkAndSpan};

#[derive(Clone, Debug, PartialEq)]
pub enum ExploreAction {
    Edit(Box<RunSpec>),
    /// Runs another network on the same inputs.
    Beside(Option<Algorithm>),
    Undo,
    Redo,
    Run,
}

#[derive(Clone)]
pub struct Explore {
    pub settings: Settings,
    history: History<Settings>,
    /// Whether the run on show is of someone's own code, and so has no settings.
    pub own_code: bool,
    pub running: Option<Arc<Control>>,
    /// Whether the settings' last run has yet to end, or never did.
    pub is_unfinished: bool,
    pub report: Option<Arc<Report>>,
    /// Whether the settings have been run since they were opened, which a recording's have not.
    pub was_run_here: bool,
    /// Whether the run under way is from a slider.
    pub is_sliding: bool,
    /// Whether the last edit was of the operator's text, so that undo takes the next with it.
    pub is_typing: bool,
    /// The run that was on show before the last edit.
    pub left: Option<Arc<Report>>,
    pub diagnosis: Option<Diagnosis>,
    pub work_and_span: Option<Result<WorkAndSpan, &'static str>>,
    /// The recording that the run on show was read from.
    pub launches: Option<Launches>,
    /// The network to run on the same inputs, and its run.
    pub beside: Option<Algorithm>,
    pub beside_report: Option<Arc<Report>>,
}

impl Default for Explore {
    fn default() -> Self {
        let preset = Document::first_preset();
        Self {
            settings: Settings { baseline: preset.run.clone(), preset, columns: Vec::new() },
            history: History::new(),
            own_code: false,
            running: None,
            is_unfinished: false,
            report: None,
            was_run_here: false,
            is_sliding: false,
            is_typing: false,
            left: None,
            diagnosis: None,
            work_and_span: None,
            launches: None,
            beside: None,
            beside_report: None,
        }
    }
}

impl Explore {
    /// Returns whether the settings must now be run.
    pub fn apply(&mut self, action: ExploreAction) -> bool {
        match action {
            ExploreAction::Edit(spec) => self.edit(after_edit(self.spec(), *spec)),
            ExploreAction::Beside(network) => {
                self.beside = network;
                true
            }
            ExploreAction::Undo => self.restore(History::undo),
            ExploreAction::Redo => self.restore(History::redo),
            ExploreAction::Run => true,
        }
    }

    pub fn spec(&self) -> &RunSpec {
        &self.settings.preset.run
    }

    /// The launches, if there are several to choose from.
    pub fn listed_launches(&self) -> Option<&Launches> {
        self.launches.as_ref().filter(|launches| launches.recording.len() > 1)
    }

    /// The longest of the recorded runs on show, with `other` among them.
    pub fn longest<'a>(&'a self, other: Option<&'a Arc<Report>>) -> Option<&'a Arc<Report>> {
        let runs = other.into_iter().chain(&self.beside_report).chain(&self.report);
        runs.filter(|report| report.trace.is_some())
            .max_by_key(|report| report.trace.as_ref().map(|trace| trace.end))
    }

    /// Returns whether there are settings to change.
    pub fn edit(&mut self, spec: RunSpec) -> bool {
        if !self.own_code {
            self.remember();
            (self.settings.preset.run, self.left, self.is_sliding) = (spec, self.report.clone(), false);
        }
        !self.own_code
    }

    /// As [`edit`](Self::edit), for one setting. One that `continues` is part of the edit before it.
    pub fn slide(&mut self, setting: Setting, value: &Choice, continues: bool) -> bool {
        let mut spec = self.spec().clone();
        setting.set(&mut spec, value);
        let spec = after_edit(self.spec(), spec);
        if continues && !self.own_code {
            self.settings.preset.run = spec;
        } else {
            self.edit(spec);
        }
        self.is_sliding = !self.own_code;
        self.is_sliding
    }

    /// As [`slide`](Self::slide), for the operator's text.
    pub fn type_operator(&mut self, text: String) -> bool {
        let spec = RunSpec { kernel: Some(text), ..self.spec().clone() };
        if self.is_typing && !self.own_code {
            self.settings.preset.run = spec;
        } else {
            self.edit(spec);
        }
        (self.is_typing, self.is_sliding) = (!self.own_code, !self.own_code);
        self.is_typing
    }

    /// The run that was left, if only sliders have moved since.
    pub fn outline(&self) -> Option<&Report> {
        let (left, shown) = self.left.as_deref().zip(self.report.as_deref())?;
        let (from, to) = left.spec.as_ref().zip(shown.spec.as_ref())?;
        (from != to && from.differs_only_in_sliders(to)).then_some(left)
    }

    /// Lets undo come back to the settings as they are now.
    pub fn remember(&mut self) {
        self.is_typing = false;
        self.history.remember(self.settings.clone());
    }

    fn restore(&mut self, step: fn(&mut History<Settings>, Settings) -> Option<Settings>) -> bool {
        let Some(settings) = step(&mut self.history, self.settings.clone()) else { return false };
        self.is_typing = false;
        (self.settings, self.own_code, self.left) = (settings, false, self.report.clone());
        true
    }

    pub fn request(&self, staging: Option<Staging>) -> Request {
        let spec = self.spec().clone();
        let beside = self.beside.filter(|beside| spec.algorithm.is_network() && *beside != spec.algorithm);
        Request { spec, beside, staging }
    }

    /// Replaces any run that is under way.
    pub fn run(&mut self, staging: Option<Staging>) -> Option<Effect> {
        if self.own_code {
            return None;
        }
        self.cancel();
        (self.launches, self.is_unfinished) = (None, true);
        let control = Arc::clone(self.running.insert(Arc::default()));
        Some(Effect::Run { request: Box::new(self.request(staging)), control })
    }

    /// Returns whether there was a run to cancel.
    pub fn cancel(&mut self) -> bool {
        self.running.take().inspect(|control| control.cancel()).is_some()
    }

    pub fn show(&mut self, report: Option<Report>, beside: Option<Report>) {
        self.diagnosis = report.as_ref().and_then(|report| match &self.launches {
            Some(Launches { recording, chosen, .. }) => {
                Some(diagnose(recording.outline(), recording.summary(*chosen).site, report)?.0)
            }
            None => Diagnosis::of(report),
        });
        self.work_and_span = report.as_ref().and_then(|report| report.trace.as_ref()).map(WorkAndSpan::of);
        (self.report, self.beside_report) = (report.map(Arc::new), beside.map(Arc::new));
    }
}

/// Moves the other settings out of the way of those that were just changed.
fn after_edit(before: &RunSpec, edited: RunSpec) -> RunSpec {
    let given = edited.differing(before);
    let mut spec = fill_in(before, edited, &given);
    let is_random = matches!(spec.data, Source::Generate { kind: Generator::Random, .. });
    let takes_integers = spec.kernel.is_none() && spec.op.why_converted(ElementType::U32).is_none();
    if spec.algorithm.is_network() && !before.algorithm.is_network() && is_random && takes_integers {
        // Small whole numbers fit on the wires.
        spec.element.get_or_insert(ElementType::U32);
    }
    spec
}
