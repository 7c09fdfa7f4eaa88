//! The host's cores, memory and files.

mod save;
mod temporary;

use std::path::Path;
use std::sync::LazyLock;

#[cfg(feature = "cli")]
pub use save::check_save;
pub use save::save;
#[cfg(feature = "cli")]
pub use temporary::{TemporaryFolder, keep_old_files, remove_temporaries_and};

use crate::{Error, Result, text};

/// Asking the system costs more than a small run, and a small run always fits.
const ALWAYS_FITS: u64 = 64 << 20;
/// Less than this is not worth a trial allocation.
const ALWAYS_GRANTED: u64 = 1 << 20;

pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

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
    let Ok(mut system) = sysinfo::System::new() else { return Ok(()) };
    system.refresh_memory();
    let in_container =
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let free = system.available_memory().min(in_container);
    // Zero means that the system would not say.
    if free == 0 || bytes <= free {
        return Ok(());
    }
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
    std::fs::read(path).map_err(|error| Error::file(path, error))
}

/// As [`read`], for UTF-8, or UTF-16 with its mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    match encoding_rs::UTF_8.decode(&read(path, limit)?) {
        (_, _, true) => Err(Error::file(path, "it is not UTF-8 text; save it again in that encoding")),
        (text, ..) => Ok(text.into_owned()),
    }
}

/// The size of a plain file. Folders, pipes and devices are refused, since they may never end.
pub fn file_size(path: &Path) -> Result<u64> {
    let metadata = std::fs::metadata(path).map_err(|error| Error::file(path, error))?;
    if !metadata.is_file() {
        return Err(Error::file(path, "it is not a plain file"));
    }
    Ok(metadata.len())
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
