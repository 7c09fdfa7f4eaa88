//! The binary files' common shell: a magic word, a version, a CBOR body and its CRC-32.

use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result, host, text};

const HEADER_BYTES: u64 = 12;
const CHECKSUM_BYTES: u64 = 4;

pub struct Container {
    pub magic: &'static [u8; 8],
    pub version: u32,
    /// What such a file is called.
    pub noun: &'static str,
}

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

impl Container {
    pub fn save(&self, path: &Path, contents: &impl Serialize) -> Result<()> {
        host::save(path, |out| {
            out.write_all(self.magic)?;
            out.write_all(&self.version.to_le_bytes())?;
            let mut body = Summing(&mut *out, crc32fast::Hasher::new());
            ciborium::into_writer(contents, &mut body).map_err(|error| match error {
                ciborium::ser::Error::Io(error) => error,
                ciborium::ser::Error::Value(reason) => io::Error::other(reason),
            })?;
            let checksum = body.1.finalize();
            out.write_all(&checksum.to_le_bytes())
        })
    }

    pub fn open<T: DeserializeOwned>(&self, path: &Path) -> Result<T> {
        let size = host::file_size(path)?;
        host::reserve(&format!("the {}", self.noun), size.saturating_mul(2))?;
        self.read(path, size).map_err(|reason| Error::file(path, reason))
    }

    fn read<T: DeserializeOwned>(&self, path: &Path, size: u64) -> Result<T, Box<dyn std::error::Error>> {
        let mut file = BufReader::new(std::fs::File::open(path)?);
        let (mut magic, mut word) = ([0; 8], [0; 4]);
        if file.read_exact(&mut magic).is_err() || magic != *self.magic {
            return Err(format!("it is not an upsweep {}", self.noun).into());
        }
        let damaged = format!("the {} is cut short or damaged", self.noun);
        let body_bytes = size.checked_sub(HEADER_BYTES + CHECKSUM_BYTES).ok_or(&*damaged)?;
        file.read_exact(&mut word)?;
        let version = u32::from_le_bytes(word);
        text::too_new(self.noun, version, self.version).map_or(Ok(()), Err)?;
        let mut body = Summing(io::sink(), crc32fast::Hasher::new());
        io::copy(&mut file.by_ref().take(body_bytes), &mut body)?;
        file.read_exact(&mut word)?;
        if version == 0 || body.1.finalize() != u32::from_le_bytes(word) {
            return Err(damaged.into());
        }
        file.seek(io::SeekFrom::Start(HEADER_BYTES))?;
        Ok(ciborium::from_reader(file).map_err(|error| format!("{damaged}: {error}"))?)
    }
}
