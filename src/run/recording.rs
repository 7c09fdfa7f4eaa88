//! Recordings: a report as a `.upsweep` file. `docs/file-formats.md` describes the layout.

use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use super::Report;
use crate::{Error, Result, host};

const MAGIC: &[u8; 8] = b"upsweep\0";
const VERSION: u32 = 1;
const HEADER_BYTES: u64 = 12;
const CHECKSUM_BYTES: u64 = 4;

/// Passes bytes on, and takes their checksum.
struct Summing<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Report {
    /// Saves a recording, which opens without rerunning and without the input. The name must end in
    /// `.upsweep`. A failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_extension(path)?;
        host::save(path, |out| {
            out.write_all(MAGIC)?;
            out.write_all(&VERSION.to_le_bytes())?;
            let mut body = Summing(&mut *out, crc32fast::Hasher::new());
            ciborium::into_writer(self, &mut body).map_err(|error| match error {
                ciborium::ser::Error::Io(error) => error,
                ciborium::ser::Error::Value(reason) => io::Error::other(reason),
            })?;
            let checksum = body.1.finalize();
            out.write_all(&checksum.to_le_bytes())
        })
    }

    /// Opens a recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let size = host::file_size(path)?;
        host::reserve("the recording", size.saturating_mul(2))?;
        read(path, size).map_err(|reason| Error::file(path, reason))
    }

    pub(crate) fn check_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["upsweep"], "a recording's name must end in .upsweep")
    }
}

fn read(path: &Path, size: u64) -> Result<Report, Box<dyn std::error::Error>> {
    let mut file = BufReader::new(std::fs::File::open(path)?);
    let (mut magic, mut word) = ([0; 8], [0; 4]);
    if file.read_exact(&mut magic).is_err() || magic != *MAGIC {
        return Err("it is not an upsweep recording".into());
    }
    let damaged = "the recording is cut short or damaged";
    let body_bytes = size.checked_sub(HEADER_BYTES + CHECKSUM_BYTES).ok_or(damaged)?;
    file.read_exact(&mut word)?;
    let version = u32::from_le_bytes(word);
    if version > VERSION {
        return Err(format!(
            "it is a version {version} recording from a newer upsweep; this one reads up to version {VERSION}"
        )
        .into());
    }
    let mut body = Summing(io::sink(), crc32fast::Hasher::new());
    io::copy(&mut file.by_ref().take(body_bytes), &mut body)?;
    file.read_exact(&mut word)?;
    if body.1.finalize() != u32::from_le_bytes(word) {
        return Err(damaged.into());
    }
    file.seek(io::SeekFrom::Start(HEADER_BYTES))?;
    let mut report: Report = ciborium::from_reader(file).map_err(|error| format!("{damaged}: {error}"))?;
    report.trace =
        report.trace.map(|trace| trace.restored().ok_or("its trace contradicts itself")).transpose()?;
    Ok(report)
}
