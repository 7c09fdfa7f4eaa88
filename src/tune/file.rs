//! A sweep as a `.sweep` file.

use std::path::Path;
use std::sync::Arc;

use super::sweep::grid;
use super::{Cell, Estimate, Stage, Sweep};
use crate::run::Container;
use crate::spec::seen_from;
use crate::{Error, Result, host};

const FORMAT: Container = Container { magic: b"upsweeps", version: 1, noun: "sweep" };

impl Sweep {
    /// Saves the sweep, which `upsweep FILE` opens. The name must end in `.sweep`. A failure leaves
    /// any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_extension(path)?;
        let mut stored = self.clone();
        stored.base.paths_mut().for_each(|data| *data = seen_from(host::folder_of(path), data));
        if stored.progress.stage != Stage::Finished {
            // Nothing will go on with it once it is opened.
            stored.progress.stage = Stage::Cancelled;
        }
        FORMAT.save(path, &stored)
    }

    /// Opens a saved sweep. A relative data path in it is taken from the sweep's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut sweep = FORMAT
            .open::<Self>(path)?
            .restored()
            .ok_or_else(|| Error::file(path, "the sweep contradicts itself"))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        sweep.base.paths_mut().for_each(|data| *data = folder.join(&data));
        Ok(sweep)
    }

    /// Whether `path` is named as a sweep is.
    pub(crate) fn is_named(path: &Path) -> bool {
        host::has_extension(path, "sweep")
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
