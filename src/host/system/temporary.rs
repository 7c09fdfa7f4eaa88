//! Temporary files, which a program that is stopped must not leave behind.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Files are made under this lock, so that none can appear once the others have been removed.
static LISTED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static KEEPS_OLD_FILES: AtomicBool = AtomicBool::new(false);

fn listed() -> MutexGuard<'static, Vec<PathBuf>> {
    LISTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary file's place in the list. Drop it after the file.
pub struct Listing(PathBuf);

impl Listing {
    pub fn of<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<(Self, T)> {
        let mut listed = listed();
        let made = make()?;
        listed.push(made.as_ref().to_owned());
        Ok((Self(made.as_ref().to_owned()), made))
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        listed().retain(|path| *path != self.0);
    }
}

#[cfg(feature = "cli")]
pub struct TemporaryFolder {
    folder: tempfile::TempDir,
    _listing: Listing,
}

#[cfg(feature = "cli")]
impl TemporaryFolder {
    pub fn new() -> crate::Result<Self> {
        let (_listing, folder) = Listing::of(tempfile::tempdir)
            .map_err(|error| crate::Error::unwritten(&tempfile::env::temp_dir(), &error))?;
        Ok(Self { folder, _listing })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// From now on a save may make a new file, but never replaces one.
#[cfg(feature = "cli")]
pub fn keep_old_files() {
    KEEPS_OLD_FILES.store(true, SeqCst);
}

pub fn keeps_old_files() -> bool {
    KEEPS_OLD_FILES.load(SeqCst)
}

/// For ending the program while other threads are still at work.
#[cfg(feature = "cli")]
pub fn remove_temporaries_and(exit: impl FnOnce()) {
    let listed = listed();
    for path in listed.iter() {
        let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
    exit();
}
