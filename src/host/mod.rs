//! The host's cores, memory, files and threads: an operating system's, or a web page's.

#[cfg_attr(target_family = "wasm", path = "page.rs")]
mod system;

use std::io::Read;
use std::path::Path;

pub use system::*;

use crate::{Error, Result, text};

/// Asking the system costs more than a small run, and a small run always fits.
const ALWAYS_FITS: u64 = 64 << 20;
/// Less than this is not worth a trial allocation.
const ALWAYS_GRANTED: u64 = 1 << 20;

/// A page has no threads, and only the files that it has been given.
pub const IS_PAGE: bool = cfg!(target_family = "wasm");

/// Refuses, before anything is allocated, what free memory could not hold or the allocator would not grant.
pub fn reserve(what: &str, bytes: u64) -> Result<()> {
    check_free(what, bytes)?;
    if bytes <= ALWAYS_GRANTED {
        return Ok(());
    }
    // A limit on the address space shows in no count of free memory.
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX));
    std::hint::black_box(&trial);
    granted.map_err(|_| refused(what, bytes))
}

pub fn refused(what: &str, bytes: u64) -> Error {
    Error::OutOfMemory(format!("the system refused {} for {what}", text::bytes(bytes)))
}

fn check_free(what: &str, bytes: u64) -> Result<()> {
    if bytes <= ALWAYS_FITS {
        return Ok(());
    }
    let Some(free) = free_memory().filter(|free| bytes > *free) else { return Ok(()) };
    let (needed, free) = (text::bytes(bytes), text::bytes(free));
    Err(Error::OutOfMemory(format!("{what} needs {needed}, and {free} is free")))
}

/// Zeroed memory whose pages are not touched until they are used.
pub fn zeroed<T: bytemuck::Zeroable>(what: &str, count: u64) -> Result<Vec<T>> {
    let refused = || refused(what, count.saturating_mul(size_of::<T>() as u64));
    let count = usize::try_from(count).map_err(|_| refused())?;
    bytemuck::try_zeroed_vec(count).map_err(|()| refused())
}

/// Makes room for `more` entries, where growing by `push` would abort.
pub fn grow<T>(what: &str, list: &mut Vec<T>, more: usize) -> Result<()> {
    if list.capacity() - list.len() >= more {
        return Ok(());
    }
    let more = more.max(list.len() / 2);
    let bytes = |count: usize| (count as u64).saturating_mul(size_of::<T>() as u64);
    check_free(what, bytes(more))?;
    list.try_reserve_exact(more).map_err(|_| refused(what, bytes(list.len().saturating_add(more))))
}

/// Reads a whole file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let size = file_size(path)?;
    if size > limit {
        let (size, limit) = (text::bytes(size), text::bytes(limit));
        return Err(Error::file(path, format!("it takes {size}, and the limit is {limit}")));
    }
    reserve("the file", size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    open(path)?.read_to_end(&mut bytes).map_err(|error| Error::file(path, error))?;
    Ok(bytes)
}

/// As [`read`], for UTF-8, or UTF-16 with its mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    match encoding_rs::UTF_8.decode(&read(path, limit)?) {
        (_, _, true) => Err(Error::file(path, "it is not UTF-8 text; save it again in that encoding")),
        (text, ..) => Ok(text.into_owned()),
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Refuses, with `complaint`, a path that ends in none of `extensions`.
pub fn require_extension(path: &Path, extensions: &[&str], complaint: &str) -> Result<()> {
    if extensions.iter().any(|extension| has_extension(path, extension)) {
        return Ok(());
    }
    Err(Error::file(path, complaint))
}
