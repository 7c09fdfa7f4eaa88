//! A sweep as a `.sweep` file: a magic word, a version, the sweep as CBOR, and that body's CRC-32.

use std::path::Path;
use std::sync::Arc;

use super::sweep::grid;
use super::{Cell, Estimate, Stage, Sweep};
use crate::spec::seen_from;
use crate::{Error, Result, host, text};

const MAGIC: &[u8; 8] = b"upsweeps";
const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 256 << 20;
const DAMAGED: &str = "the sweep is cut short or damaged";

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
        let mut body = Vec::new();
        ciborium::into_writer(&stored, &mut body).map_err(|error| Error::file(path, error))?;
        let parts: [&[u8]; 4] = [MAGIC, &VERSION.to_le_bytes(), &body, &crc32fast::hash(&body).to_le_bytes()];
        if parts.iter().map(|part| part.len() as u64).sum::<u64>() > SIZE_LIMIT {
            return Err(Error::file(path, format!("a sweep may take at most {}", text::bytes(SIZE_LIMIT))));
        }
        host::save(path, |out| parts.iter().try_for_each(|part| out.write_all(part)))
    }

    /// Opens a saved sweep. A relative data path in it is taken from the sweep's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut sweep = Self::decode(&host::read(path, SIZE_LIMIT)?).map_err(|why| Error::file(path, why))?;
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

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let rest = bytes.strip_prefix(MAGIC).ok_or("it is not an upsweep sweep")?;
        let (version, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let (body, checksum) = rest.split_last_chunk().ok_or(DAMAGED)?;
        match u32::from_le_bytes(*version) {
            VERSION if crc32fast::hash(body) == u32::from_le_bytes(*checksum) => {}
            ..=VERSION => return Err(DAMAGED.to_owned()),
            newer => {
                return Err(format!(
                    "it is a version {newer} sweep from a newer upsweep; this one reads up to version {VERSION}"
                ));
            }
        }
        let sweep: Self = ciborium::from_reader(body).map_err(|error| format!("{DAMAGED}: {error}"))?;
        sweep.restored().ok_or_else(|| "the sweep contradicts itself".to_owned())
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
