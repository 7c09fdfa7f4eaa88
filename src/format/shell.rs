//! What every binary file has: a magic word, a version, and CBOR under a CRC-32.

use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result, host, text};

/// The magic word and the version.
pub const OPENING_BYTES: u64 = 12;

pub struct FileKind {
    magic: &'static [u8; 8],
    /// The version that is written.
    version: u32,
    pub noun: &'static str,
}

pub const RECORDING: FileKind = FileKind { magic: b"upsweep\0", version: 2, noun: "recording" };
pub const SWEEP: FileKind = FileKind { magic: b"upsweeps", version: 1, noun: "sweep" };

impl FileKind {
    pub fn write_opening(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.magic)?;
        out.write_all(&self.version.to_le_bytes())
    }

    /// Refuses a file of another kind, or of a version that is not known.
    pub fn version_of(&self, input: &mut Input) -> Result<u32> {
        if input.bytes_at(0)? != Some(*self.magic) {
            return Err(input.error(format!("it is not an upsweep {}", self.noun)));
        }
        let version = input.bytes_at(8)?.map(u32::from_le_bytes).filter(|version| *version > 0);
        let version = version.ok_or_else(|| input.error(self.damaged()))?;
        text::too_new(self.noun, version, self.version).map_or(Ok(version), |reason| Err(input.error(reason)))
    }

    pub fn damaged(&self) -> String {
        format!("the {} is cut short or damaged", self.noun)
    }
}

trait ReadSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadSeek for T {}

/// A file's bytes, on disk or in memory.
pub struct Input {
    bytes: Box<dyn ReadSeek>,
    /// As it was when opened. What is appended later is not read.
    pub size: u64,
    /// What errors call it.
    pub path: PathBuf,
}

/// All CBOR is read through this one type, so that each stored type's reader is compiled once.
pub type Reader<'a> = BufReader<&'a mut dyn Read>;

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        host::file_size(path)?;
        Self::new(path, host::open(path)?)
    }

    pub fn new(path: &Path, mut bytes: impl Read + Seek + Send + 'static) -> Result<Self> {
        let size = bytes.seek(SeekFrom::End(0)).map_err(|error| Error::file(path, error))?;
        Ok(Self { bytes: Box::new(bytes), size, path: path.to_owned() })
    }

    pub fn error(&self, reason: impl ToString) -> Error {
        Error::file(&self.path, reason)
    }

    pub fn read_at(&mut self, offset: u64, into: &mut [u8]) -> Result<()> {
        let read = self.bytes.seek(SeekFrom::Start(offset)).and_then(|_| self.bytes.read_exact(into));
        read.map_err(|error| self.error(error))
    }

    /// The bytes at `offset`, unless the file ends first.
    pub fn bytes_at<const N: usize>(&mut self, offset: u64) -> Result<Option<[u8; N]>> {
        if self.size.saturating_sub(offset) < N as u64 {
            return Ok(None);
        }
        let mut bytes = [0; N];
        self.read_at(offset, &mut bytes).map(|()| Some(bytes))
    }

    /// Gives `read` the bytes at `offset`. There is no result unless they all match `sum`.
    pub fn checked<T>(
        &mut self,
        offset: u64,
        sum: Checksum,
        read: impl FnOnce(&mut Reader) -> T,
    ) -> Result<Option<T>> {
        let attempt = || {
            self.bytes.seek(SeekFrom::Start(offset))?;
            let mut summing = Summing::new(self.bytes.by_ref().take(sum.length));
            let mut reader: Reader = BufReader::new(&mut summing);
            let contents = read(&mut reader);
            io::copy(&mut reader, &mut io::sink())?;
            io::Result::Ok((summing.checksum() == sum).then_some(contents))
        };
        attempt().map_err(|error| self.error(error))
    }

    pub fn copy_to(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.bytes.rewind()?;
        if io::copy(&mut self.bytes.by_ref().take(self.size), out)? < self.size {
            return Err(io::Error::other(format!("{} has shrunk since it was opened", self.path.display())));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Checksum {
    pub length: u64,
    pub crc: u32,
}

impl Checksum {
    /// Of what `write` sends to `out`.
    pub fn of(out: &mut dyn Write, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        // CBOR comes a few bytes at a time, and the CRC is quick only on long runs.
        let mut buffered = BufWriter::new(Summing::new(out));
        write(&mut buffered)?;
        Ok(buffered.into_inner()?.checksum())
    }
}

/// Passes bytes through, and takes their checksum.
struct Summing<T> {
    inner: T,
    length: u64,
    hasher: crc32fast::Hasher,
}

impl<T> Summing<T> {
    fn new(inner: T) -> Self {
        Self { inner, length: 0, hasher: crc32fast::Hasher::new() }
    }

    fn add(&mut self, bytes: &[u8]) -> usize {
        self.hasher.update(bytes);
        self.length += bytes.len() as u64;
        bytes.len()
    }

    fn checksum(self) -> Checksum {
        Checksum { length: self.length, crc: self.hasher.finalize() }
    }
}

impl<R: Read> Read for Summing<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.inner.read(bytes).map(|count| self.add(&bytes[..count]))
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).map(|count| self.add(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub fn encode(contents: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    ciborium::into_writer(contents, out).map_err(|error| match error {
        ciborium::ser::Error::Io(error) => error,
        ciborium::ser::Error::Value(reason) => io::Error::other(reason),
    })
}

pub fn decode<T: DeserializeOwned>(reader: &mut Reader) -> Result<T, String> {
    ciborium::from_reader(reader).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, reason) => reason,
        other => other.to_string(),
    })
}
