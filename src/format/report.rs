//! One report as a file, and through serde.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::shell::RECORDING;
use super::{Heading, Recording, Stored, stored, write_single};
use crate::run::Report;
use crate::{Error, Result, host};

impl Report {
    /// Saves a recording of this one launch, which opens without rerunning and without the input. The
    /// name must end in `.upsweep`. A failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_extension(path.as_ref())?;
        host::save(path.as_ref(), |out| write_single(&Heading::of_report(self), self, out))
    }

    /// Opens a recording's last launch, which is what its recorder's
    /// [`report`](crate::Recorder::report) held.
    ///
    /// A file that is cut short or damaged is refused, since that launch may be missing.
    /// [`Recording::open`] takes such files, and gives every launch.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let recording = Recording::open(&path)?;
        if let Some(warning) = recording.warning() {
            let reason = format!("{}. {warning} Recording::open reads what is left", RECORDING.damaged());
            return Err(Error::file(path.as_ref(), reason));
        }
        recording.launch(recording.len() - 1)
    }

    /// Indexes a report from a file, unless it breaks a promise that views and checks rely on.
    pub(super) fn from_stored(stored: stored::Report) -> Result<Self, String> {
        let report: Self = stored.load();
        let Some(trace) = report.trace else { return Ok(report) };
        Ok(Self { trace: Some(trace.restored().ok_or("its trace contradicts itself")?), ..report })
    }

    pub(crate) fn check_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["upsweep"], "a recording's name must end in .upsweep")
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        stored::Report::store(self).serialize(out)
    }
}

/// Refuses a report whose trace contradicts itself.
impl<'de> Deserialize<'de> for Report {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_stored(stored::Report::deserialize(input)?).map_err(de::Error::custom)
    }
}
