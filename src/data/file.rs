//! The one place where data files are opened.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use crate::{Error, Result, host};

/// A file that is read once, from its start to its end.
pub struct DataFile {
    pub reader: BufReader<File>,
    pub size: u64,
}

impl DataFile {
    pub fn open(path: &Path) -> Result<Self> {
        let size = host::file_size(path)?;
        Ok(Self { reader: BufReader::new(File::open(path).map_err(|error| Error::file(path, error))?), size })
    }
}

pub fn is_npy(path: &Path) -> bool {
    host::has_extension(path, "npy")
}

/// A file's text, with every line ending in `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    let (mut file, mut bytes) = (DataFile::open(path)?, Vec::new());
    host::reserve("the file", file.size)?;
    file.reader.read_to_end(&mut bytes).map_err(|error| Error::file(path, error))?;
    let mut text = String::from_utf8(bytes).or_else(|other| {
        host::reserve("the file's text", 3 * file.size)?;
        // What Excel saves. A byte-order mark overrides the encoding, which covers UTF-16.
        Ok::<_, Error>(encoding_rs::WINDOWS_1252.decode(other.as_bytes()).0.into_owned())
    })?;
    // Further down, a NUL may be the padding of a fixed-width export.
    if text.trim_start().lines().next().is_some_and(|first| first.contains('\0')) {
        return Err(Error::file(path, "it is not text; save a spreadsheet as CSV, in UTF-8"));
    }
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    // The first is what Python's csv module writes on Windows.
    for line_end in ["\r\r\n", "\r\n", "\r"] {
        if text.contains(line_end) {
            host::reserve("the file's text", text.len() as u64)?;
            text = text.replace(line_end, "\n");
        }
    }
    Ok(text)
}
