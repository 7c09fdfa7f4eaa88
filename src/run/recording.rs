//! Recordings: a report as a `.upsweep` file. `docs/file-formats.md` describes the layout.

use std::path::Path;

use super::{Container, Report};
use crate::{Error, Result, host};

const FORMAT: Container = Container { magic: b"upsweep\0", version: 1, noun: "recording" };

impl Report {
    /// Saves a recording, which opens without rerunning and without the input. The name must end in
    /// `.upsweep`. A failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_extension(path.as_ref())?;
        FORMAT.save(path.as_ref(), self)
    }

    /// Opens a recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        FORMAT.open::<Self>(path)?.restored().ok_or_else(|| Error::file(path, "its trace contradicts itself"))
    }

    /// Indexes a report from a file, unless it breaks a promise that views and checks rely on.
    pub(crate) fn restored(self) -> Option<Self> {
        let Some(trace) = self.trace else { return Some(self) };
        Some(Self { trace: Some(trace.restored()?), ..self })
    }

    pub(crate) fn check_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["upsweep"], "a recording's name must end in .upsweep")
    }
}
