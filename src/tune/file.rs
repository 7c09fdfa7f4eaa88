//! A sweep as a `.sweep` file, and through serde.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::diagnosis::Shares;
use super::sweep::{Progress, grid};
use super::{Axis, Cell, CellStatus, Choice, Diagnosis, Estimate, Loss, Setting, Stage, Sweep};
use crate::data::Prices;
#[cfg(feature = "cli")]
use crate::format::built_in;
use crate::format::stored::sweep as stored;
use crate::format::{Stored, open_sweep, same_fields, same_variants, save_sweep};
use crate::spec::seen_from;
use crate::{Error, Result, host};

const CONTRADICTION: &str = "the sweep contradicts itself";

same_fields! {
    stored::Sweep<'a> = Sweep {
        title, base, axes, cells, reference, best, diagnosis, progress, own_code, predicted, claim_prices,
        copy_speed, cores, adapter, declined, balance_only, disturbed
    }
    stored::Axis = Axis { setting, values }
    stored::Cell<'a> = Cell {
        coordinates, options, status, reason, samples, time, tied, automatic, confirmed, oversubscribed,
        software, plan, bytes, prices, recording
    }
    stored::Estimate = Estimate { median, low, high, confidence }
    stored::Diagnosis = Diagnosis { shares, loss, finding, advice, setting; unsaved trial, bandwidth }
    stored::Shares = Shares { work, scheduling, barriers, idle }
    stored::Progress = Progress { stage, fraction; unsaved left, started, overrun }
}

same_variants! {
    stored::CellStatus = CellStatus { Pending, Exact, Rounding, Unchecked, Wrong, Refused, Inconclusive }
    stored::Loss = Loss {
        Imbalance, SchedulingOverhead, Launch, BarrierWaits, IdleThreads, Oversubscription, FewWorkgroups,
        ThinWave, UnevenWorkgroups, LookBack, WideTeams, SmallPasses, MemoryLimit, Contention
    }
    stored::Stage = Stage { Waiting, Calibrating, Verifying, Timing, Confirming, Finished, Cancelled }
}

impl Stored<'_, Self> for Prices {
    fn store(live: &Self) -> Self {
        *live
    }

    fn load(self) -> Self {
        self
    }
}

impl Stored<'_, Choice> for stored::Choice {
    fn store(live: &Choice) -> Self {
        match live {
            Choice::Count(count) => Self::Count(*count),
            Choice::Shape(sides) => Self::Shape(sides.clone()),
            Choice::Switch(is_on) => Self::Switch(*is_on),
            Choice::Name(name) => (name.parse().map(Self::Schedule))
                .or_else(|_| name.parse().map(Self::Join))
                .or_else(|_| name.parse().map(Self::Backend))
                .unwrap_or_else(|_| Self::Name((*name).to_owned())),
            // No setting of these kinds can be swept.
            Choice::Auto | Choice::Integer(_) | Choice::Bounds(_) | Choice::Text(_) | Choice::Path(_) => {
                Self::Auto
            }
        }
    }

    fn load(self) -> Choice {
        match self {
            Self::Auto => Choice::Auto,
            Self::Count(count) => Choice::Count(count),
            Self::Shape(sides) => Choice::Shape(sides),
            Self::Switch(is_on) => Choice::Switch(is_on),
            Self::Schedule(schedule) => Choice::named(schedule),
            Self::Join(join) => Choice::named(join),
            Self::Backend(backend) => Choice::named(backend),
            Self::Name(name) => {
                let mut read = Setting::swept().filter_map(|setting| setting.kind().parse(&name).ok());
                // An axis with text in it is then refused.
                read.find(|choice| matches!(choice, Choice::Name(_))).unwrap_or(Choice::Text(name.clone()))
            }
        }
    }
}

impl Serialize for Sweep {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        stored::Sweep::store(self).serialize(out)
    }
}

/// Refuses a sweep that contradicts itself.
impl<'de> Deserialize<'de> for Sweep {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let sweep: Self = stored::Sweep::deserialize(input)?.load();
        // The default has not even the one cell of a sweep over nothing.
        if sweep.axes.is_empty() && sweep.cells.is_empty() && sweep.reference.is_none() {
            return Ok(sweep);
        }
        sweep.restored().ok_or_else(|| de::Error::custom(CONTRADICTION))
    }
}

impl Sweep {
    /// Saves the sweep, which `upsweep FILE` opens. The name must end in `.sweep`. A failure leaves
    /// any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_extension(path)?;
        let mut stored = stored::Sweep::store(self);
        stored.base.paths_mut().for_each(|data| *data = seen_from(host::folder_of(path), data));
        if self.progress.stage != Stage::Finished {
            // Nothing will go on with it once it is opened.
            stored.progress.stage = stored::Stage::Cancelled;
        }
        save_sweep(path, &stored)
    }

    /// Opens a saved sweep. A relative data path in it is taken from the sweep's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let sweep: Self = open_sweep(path)?.load();
        let mut sweep = sweep.restored().ok_or_else(|| Error::file(path, CONTRADICTION))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        sweep.base.paths_mut().for_each(|data| *data = folder.join(&data));
        Ok(sweep)
    }

    /// Whether `path` is named as a sweep is.
    #[cfg(feature = "cli")]
    pub(crate) fn is_named(path: &Path) -> bool {
        let is_built_in = || built_in::names(built_in::SWEEP).any(|name| path == Path::new(name));
        host::has_extension(path, "sweep") || (is_built_in() && !path.is_file())
    }

    /// A file, or with no extension one that is built in.
    #[cfg(feature = "cli")]
    pub(crate) fn open_named(path: &Path) -> Result<Self> {
        if path.extension().is_some() {
            return Self::open(path);
        }
        let sweep: Self = built_in::sweep(path)?.load();
        sweep.restored().ok_or_else(|| Error::file(path, CONTRADICTION))
    }

    pub(crate) fn check_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["sweep"], "a sweep's name must end in .sweep")
    }

    /// Indexes the recordings, unless the sweep breaks a promise that its readers rely on.
    pub(super) fn restored(mut self) -> Option<Self> {
        let expected = grid(&self.axes).ok()?;
        let is_in_place = |(cell, place): (&Cell, &Cell)| {
            cell.coordinates == place.coordinates && cell.options == place.options
        };
        let could_be_best = |cell: &Cell| cell.status.is_right() && cell.time.is_some();
        let is_off_the_grid = |cell: &Cell| {
            cell.coordinates.is_empty()
                && expected.iter().any(|place| self.left_alone(&place.options) == cell.options)
        };
        let is_speed = |speed: f64| speed.is_finite() && speed > 0.0;
        let sound = self.cells.len() == expected.len()
            && self.cells.iter().zip(&expected).all(is_in_place)
            && self.reference.as_ref().is_none_or(is_off_the_grid)
            && self.best.is_none_or(|best| self.cells.get(best).is_some_and(could_be_best))
            && self.cells.iter().chain(&self.reference).all(|cell| cell.time.is_none_or(Estimate::is_sound))
            && self.copy_speed.is_none_or(is_speed)
            && (0.0..=1.0).contains(&self.progress.fraction);
        if !sound {
            return None;
        }
        for recording in self.cells.iter_mut().chain(&mut self.reference).flat_map(|it| &mut it.recording) {
            let report = Arc::make_mut(recording);
            report.trace = Some(report.trace.take()?.restored()?);
        }
        Some(self)
    }
}
