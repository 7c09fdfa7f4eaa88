//! The one place where data files are opened.

use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use super::pipe::{self, STREAM_LIMIT};
use crate::{Control, Error, Result, host};

/// A tar archive's header, which is the longest that is looked at.
const HEAD_BYTES: u64 = 512;
const READ_BYTES: u64 = 16 << 20;
const NOT_TEXT: &str = "it is not text; save a spreadsheet as CSV, in UTF-8, and unpack anything but gzip";

/// What a file holds, by the word that it starts with. A pipe has no name to go by.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Npy,
    Matrix,
    Table,
}

/// A file or a pipe that is read from its start to its end, and unpacked if it is gzipped.
pub struct DataFile {
    pub path: PathBuf,
    pub format: Format,
    reader: Box<dyn Read>,
    /// Not known until it has been unpacked.
    size: Option<u64>,
}

/// Says whose fault an error is, as flate2's own words do not.
struct Unpacking<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let explained = |error: io::Error| {
            io::Error::new(error.kind(), format!("its gzip data is cut short or damaged: {error}"))
        };
        self.0.read(bytes).map_err(explained)
    }
}

impl DataFile {
    pub fn open(path: &Path, control: &Control) -> Result<Self> {
        let (reader, size): (Box<dyn Read>, _) = match pipe::check_source(path)? {
            Some(size) => (Box::new(host::open(path)?), size),
            None => {
                let piped = pipe::read(path, control)?;
                (Box::new(Cursor::new(piped.clone())), piped.as_ref().len() as u64)
            }
        };
        let mut file = Self { path: path.to_owned(), format: Format::Table, reader, size: Some(size) };
        let mut head = file.head()?;
        if head.starts_with(b"\x1f\x8b") {
            file = Self { reader: Box::new(Unpacking(MultiGzDecoder::new(file.reader))), size: None, ..file };
            head = file.head()?;
        }
        let start = decoded(&head).trim_start().to_lowercase();
        if head.starts_with(b"\x93NUMPY") || is_named(path, "npy") {
            file.format = Format::Npy;
        } else if head.get(257..262) == Some(b"ustar") && head.contains(&0) {
            return Err(Error::file(
                path,
                "it is a tar archive; unpack it with tar -xf, and give a file from it",
            ));
        } else if start.starts_with("%%matrixmarket") {
            file.format = Format::Matrix;
        } else {
            check_text(path, &start)?;
        }
        Ok(file)
    }

    /// The first bytes, which are still there to be read.
    fn head(&mut self) -> Result<Vec<u8>> {
        let (mut rest, mut head) = (std::mem::replace(&mut self.reader, Box::new(io::empty())), Vec::new());
        rest.by_ref()
            .take(HEAD_BYTES)
            .read_to_end(&mut head)
            .map_err(|error| Error::file(&self.path, error))?;
        self.reader = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(head)
    }

    fn into_bytes(mut self, control: &Control) -> Result<Vec<u8>> {
        let Some(size) = self.size else {
            return pipe::read_to_end(&self.path, self.reader, STREAM_LIMIT, control);
        };
        let mut bytes = Vec::new();
        host::grow("the file", &mut bytes, usize::try_from(size).unwrap_or(usize::MAX))?;
        let mut read_some = || self.reader.by_ref().take(READ_BYTES).read_to_end(&mut bytes);
        while read_some().map_err(|error| Error::file(&self.path, error))? > 0 {
            control.check()?;
        }
        Ok(bytes)
    }

    /// Its bytes, and how many they are.
    pub fn into_reader(self, control: &Control) -> Result<(BufReader<Box<dyn Read>>, u64)> {
        if let Some(size) = self.size {
            return Ok((BufReader::new(self.reader), size));
        }
        let bytes = self.into_bytes(control)?;
        let size = bytes.len() as u64;
        Ok((BufReader::new(Box::new(Cursor::new(bytes))), size))
    }

    /// Its text, with every line ending in `\n`.
    pub fn into_text(self, control: &Control) -> Result<String> {
        let path = self.path.clone();
        let mut text = String::from_utf8(self.into_bytes(control)?).or_else(|other| {
            host::reserve("the file's text", 4 * other.as_bytes().len() as u64)?;
            Ok::<_, Error>(decoded(other.as_bytes()))
        })?;
        check_text(&path, &text)?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        // The first is what Python's csv module writes on Windows.
        for line_end in ["\r\r\n", "\r\n", "\r"] {
            if text.contains(line_end) {
                host::reserve("the file's text", 2 * text.len() as u64)?;
                text = text.replace(line_end, "\n");
            }
        }
        Ok(text)
    }
}

/// As Excel saves text. A byte-order mark overrides the encoding, which covers UTF-16.
fn decoded(bytes: &[u8]) -> String {
    encoding_rs::WINDOWS_1252.decode(bytes).0.into_owned()
}

/// Further down, a NUL may be the padding of a fixed-width export.
fn check_text(path: &Path, text: &str) -> Result<()> {
    match text.trim_start().lines().next() {
        Some(first) if first.contains('\0') => Err(Error::file(path, NOT_TEXT)),
        _ => Ok(()),
    }
}

/// Whether `path` ends in `extension`, before any `.gz`.
pub fn is_named(path: &Path, extension: &str) -> bool {
    let unpacked = path.file_stem().filter(|_| host::has_extension(path, "gz"));
    host::has_extension(unpacked.map_or(path, Path::new), extension)
}
