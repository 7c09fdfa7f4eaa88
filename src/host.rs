//! The host's cores, memory and files.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::LazyLock;

use crate::{Error, Result, text};

/// Asking the system costs more than a small run, and a small run always fits.
const ALWAYS_FITS: u64 = 64 << 20;

pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Refuses, before anything is allocated, what free memory could not hold.
pub fn reserve(what: &str, bytes: u64) -> Result<()> {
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
    let refused = || {
        let size = text::bytes(count.saturating_mul(size_of::<T>() as u64));
        Error::OutOfMemory(format!("the system refused {size} for {what}"))
    };
    let count = usize::try_from(count).map_err(|_| refused())?;
    bytemuck::try_zeroed_vec(count).map_err(|()| refused())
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

/// The size of a plain file. Folders, pipes and devices are refused, since they may never end.
pub fn file_size(path: &Path) -> Result<u64> {
    let metadata = std::fs::metadata(path).map_err(|error| Error::file(path, error))?;
    if !metadata.is_file() {
        return Err(Error::file(path, "it is not a plain file"));
    }
    Ok(metadata.len())
}

/// Writes beside `path` and then renames, so that a failure leaves the old file whole.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    // Follows a symbolic link, which the rename would otherwise replace.
    let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = std::fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Err(Error::file(path, "it is not a plain file"));
    }
    let folder = folder_of(&target);
    if !folder.is_dir() {
        return Err(Error::file(path, format!("there is no folder {}", folder.display())));
    }
    let attempt = || {
        let mut draft = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        let mut out = BufWriter::new(draft.as_file_mut());
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| Error::file(path, error))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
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
