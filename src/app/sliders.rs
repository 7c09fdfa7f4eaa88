//! The sliders of the run's sizes: which values still need timing, and the way to the fastest.
//!
//! The host times them in the queue that runs wait in, and any run cancels that first. So a bar is never
//! timed beside the run on show.

use std::sync::Arc;

use super::effect::{Effect, Timed};
use super::explore::Explore;
use super::slider::{Reading, Slider, Stop};
use crate::Control;
use crate::plan::Plan;
use crate::spec::{Choice, Kind, RunSpec, Section, Setting, Step};

const MOST_KNOWN: usize = 1024;
/// Every move makes the run faster, so this only bounds a walk through noise.
const MOST_MOVES: u32 = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum SliderAction {
    Slide {
        setting: Setting,
        value: Choice,
        /// Whether it goes on from the last, as one drag does. The two are undone together.
        continues: bool,
    },
    GoToFastest,
    TimeTheRest,
}

#[derive(Clone)]
struct Known {
    /// The value of every slider.
    values: Vec<Choice>,
    reading: Reading,
    /// Whether it was measured while the window was animating.
    is_rough: bool,
}

#[derive(Clone, Default)]
pub struct Sliders {
    pub all: Vec<Slider>,
    /// Those that a lesson has locked, and that have no slider for now.
    pub locked: Vec<Setting>,
    /// The one that was last moved.
    pub touched: Option<Setting>,
    pub timing: Option<Arc<Control>>,
    /// Whether timing stopped short, because it took long or was cancelled.
    pub is_paused: bool,
    /// While going to the fastest, the moves that have been made.
    pub seeking: Option<u32>,
    /// What `all` was laid out for.
    laid_out: Option<(RunSpec, Plan)>,
    known: Vec<Known>,
}

/// From the top of the panel down: the sizes, the threads, and then any list.
fn settings() -> Vec<Setting> {
    let mut all =
        Vec::from_iter(Setting::ALL.iter().copied().filter(|it| it.row().section == Section::Slider));
    all.sort_by_key(|setting| (matches!(setting.kind(), Kind::Name { .. }), *setting == Setting::Threads));
    all
}

/// The value of every slider, with `slider` at the stop `at`.
fn values_at(spec: &RunSpec, slider: &Slider, at: usize) -> Vec<Choice> {
    let moved = |setting| setting == slider.setting && at != slider.current;
    settings()
        .into_iter()
        .map(|it| if moved(it) { slider.stops[at].value.clone() } else { it.get(spec) })
        .collect()
}

impl Sliders {
    /// The one that the window explains.
    pub fn in_focus(&self) -> Option<&Slider> {
        self.all.iter().find(|slider| Some(slider.setting) == self.touched).or(self.all.first())
    }

    pub fn pending(&self) -> usize {
        self.all.iter().flat_map(|slider| &slider.stops).filter(|stop| stop.is_pending()).count()
    }

    /// Whether no value of any slider is faster.
    pub fn is_at_fastest(&self) -> bool {
        self.all.iter().all(|slider| slider.fastest() == Some(slider.current))
    }

    /// A file may have changed, or the machine become quiet.
    pub fn forget(&mut self) {
        self.stop_timing();
        (self.known, self.laid_out, self.seeking, self.is_paused) = (Vec::new(), None, None, false);
    }

    pub fn stop_timing(&mut self) {
        self.timing.take().inspect(|control| control.cancel());
    }

    /// Brings the values and their times up to date with the settings.
    pub fn lay_out(&mut self, explore: &Explore, step: Option<&Step>) {
        let (spec, empty) = (explore.spec(), Plan::default());
        let plan = explore.report.as_ref().map_or(&empty, |report| &report.plan);
        let locked =
            Vec::from_iter(settings().into_iter().filter(|it| step.is_some_and(|step| step.locks(*it))));
        match &self.laid_out {
            Some((old, own)) if old == spec && own == plan && locked == self.locked => return,
            Some((old, _)) if locked == self.locked && old.differs_only_in_sliders(spec) => {
                self.stop_timing()
            }
            _ => {
                self.forget();
                (self.all, self.touched, self.locked) = (Vec::new(), None, locked);
            }
        }
        let is_folded =
            |it: Setting| it.row().is_rare && it.get(spec) == it.automatic() && self.touched != Some(it);
        let used = settings().into_iter().filter(|it| spec.uses(*it) && !is_folded(*it) && !explore.own_code);
        let used = used.filter(|setting| !self.locked.contains(setting));
        self.all = used.map(|setting| self.slider(setting, spec, plan)).collect();
        (self.laid_out, self.is_paused) = (Some((spec.clone(), plan.clone())), false);
        self.read_known();
    }

    /// The one in hand keeps its values, so that they do not shift under the pointer.
    fn slider(&self, setting: Setting, spec: &RunSpec, plan: &Plan) -> Slider {
        let old =
            self.all.iter().find(|slider| slider.setting == setting).map_or(&[][..], |slider| &slider.stops);
        let mut values = match self.touched == Some(setting) && !old.is_empty() {
            true => old.iter().map(|stop| stop.value.clone()).collect(),
            false => setting.stops(spec, plan),
        };
        let (own, mut stops) = (plan.resolved(setting, spec), Vec::<Stop>::new());
        values.push(own.clone());
        values.sort_by_key(|value| match value {
            Choice::Count(count) => Some((*count, 0)),
            Choice::Shape(sides) => {
                Some((sides.iter().fold(1, |all, side| side.saturating_mul(all)), sides[sides.len() - 1]))
            }
            _ => None,
        });
        for value in values {
            if stops.iter().all(|stop| stop.value != value) {
                let reading =
                    old.iter().find(|stop| stop.value == value).and_then(|stop| stop.reading.clone());
                stops.push(Stop { value, reading, is_stale: true });
            }
        }
        Slider { setting, current: stops.iter().position(|stop| stop.value == own).unwrap_or(0), stops }
    }

    fn find(&self, values: &[Choice]) -> Option<&Known> {
        self.known.iter().rfind(|known| known.values == values)
    }

    fn read_known(&mut self) {
        let (mut all, Some((spec, _))) = (std::mem::take(&mut self.all), &self.laid_out) else { return };
        for slider in &mut all {
            for at in 0..slider.stops.len() {
                if let Some(known) = self.find(&values_at(spec, slider, at)) {
                    (slider.stops[at].reading, slider.stops[at].is_stale) =
                        (Some(known.reading.clone()), false);
                }
            }
        }
        self.all = all;
    }

    /// Asks for the times that are missing, nearest values first, and for rough ones once the window is at rest.
    pub fn time(&mut self, is_playing: bool) -> Option<Effect> {
        let has_rough = !is_playing && self.known.iter().any(|known| known.is_rough);
        if self.timing.is_some() || self.is_paused || (self.pending() == 0 && !has_rough) {
            return None;
        }
        let (spec, _) = self.laid_out.as_ref()?;
        let mut stops = Vec::from_iter(
            self.all.iter().flat_map(|slider| (0..slider.stops.len()).map(move |at| (slider, at))),
        );
        stops.sort_by_key(|(slider, at)| (Some(slider.setting) != self.touched, at.abs_diff(slider.current)));
        let mut wanted = Vec::<Vec<Choice>>::new();
        for values in stops.into_iter().map(|(slider, at)| values_at(spec, slider, at)) {
            if self.find(&values).is_none_or(|known| known.is_rough && !is_playing)
                && !wanted.contains(&values)
            {
                wanted.push(values);
            }
        }
        if wanted.is_empty() {
            self.known.retain(|known| !known.is_rough);
            return None;
        }
        let control = Arc::clone(self.timing.insert(Arc::default()));
        Some(Effect::TimeStops { spec: Box::new(spec.clone()), settings: settings(), wanted, control })
    }

    pub fn receive(&mut self, Timed { control, readings, left, is_over }: Timed, is_playing: bool) {
        if !self.timing.as_ref().is_some_and(|current| Arc::ptr_eq(current, &control)) {
            return;
        }
        // Nothing at all in a whole turn means that timing failed.
        self.seeking.take_if(|_| readings.is_empty() && left > 0);
        for (values, reading) in readings {
            let is_rough = is_playing && reading.as_ref().is_ok_and(|time| time.spread.is_some());
            self.known.retain(|known| known.values != values);
            self.known.push(Known { values, reading, is_rough });
        }
        self.known.drain(..self.known.len().saturating_sub(MOST_KNOWN));
        if is_over {
            (self.timing, self.is_paused) = (None, left > 0 && self.seeking.is_none());
        }
        self.read_known();
    }

    /// The move that gains most, once every value has been timed. With none left, the search is over.
    pub fn next_move(&mut self) -> Option<SliderAction> {
        let moves = self.seeking.filter(|_| self.pending() == 0 && self.timing.is_none())?;
        let better = self.all.iter().filter_map(|slider| {
            let stop = &slider.stops[slider.fastest().filter(|at| *at != slider.current)?];
            Some((slider.setting, stop.value.clone(), stop.time()?.median))
        });
        let best = better.min_by(|a, b| a.2.total_cmp(&b.2)).filter(|_| moves < MOST_MOVES);
        self.seeking = best.as_ref().map(|_| moves + 1);
        best.map(|(setting, value, _)| SliderAction::Slide { setting, value, continues: moves > 0 })
    }
}
