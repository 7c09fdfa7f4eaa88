//! Saving a file, so that a failure or a stop leaves the old one whole.

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::temporary::{Listing, keeps_old_files};
use crate::host::folder_of;
use crate::{Error, Result};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// No signal ends a wait for the disk, so each wait is kept to this much.
const SYNC_BYTES: usize = 16 << 20;
const STOPPED: &str = "it was not saved, since the program was stopped";

/// Where a save ends up.
struct Target {
    /// Past any symbolic links, which a rename would replace.
    path: PathBuf,
    /// Of the file that is there already.
    permissions: Option<Permissions>,
}

impl Target {
    fn of(path: &Path) -> io::Result<Self> {
        let refusal = |reason: &str| Err(io::Error::other(reason));
        let permissions = match std::fs::metadata(path) {
            Ok(old) if old.is_dir() => return refusal("it is a folder"),
            Ok(old) if !old.is_file() => return refusal("it is not a plain file"),
            Ok(old) if old.permissions().readonly() => return refusal("it is read-only"),
            // A rename would replace even a file that this user may not write.
            Ok(old) => File::options().write(true).open(path).map(|_| Some(old.permissions()))?,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            Err(error) => return Err(error),
        };
        let next = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
        let links = std::iter::successors(Some(path.to_owned()), next);
        let path = links.take(MOST_LINKS + 1).last().unwrap_or_default();
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return refusal("it names a folder");
        }
        if !folder_of(&path).is_dir() {
            return refusal(&format!("there is no folder {}", folder_of(&path).display()));
        }
        Ok(Self { path, permissions })
    }

    fn draft(&self) -> io::Result<(Listing, NamedTempFile)> {
        let folder = folder_of(&self.path);
        Listing::of(|| tempfile::Builder::new().make_in(folder, |name| File::create_new(name))).map_err(
            |error| {
                io::Error::new(error.kind(), format!("no file can be made in {}: {error}", folder.display()))
            },
        )
    }
}

/// Writes through to the disk as it goes.
struct Syncing<'a> {
    file: &'a File,
    unsynced: usize,
}

impl Write for Syncing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced == SYNC_BYTES {
            self.flush()?;
        }
        let count = self.file.write(&bytes[..bytes.len().min(SYNC_BYTES - self.unsynced)])?;
        self.unsynced += count;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unsynced = 0;
        self.file.sync_all()
    }
}

/// Refuses now what [`save`] would refuse after a long run.
#[cfg(feature = "cli")]
pub fn check_save(path: &Path) -> Result<()> {
    let (_listing, _draft) =
        Target::of(path).and_then(|target| target.draft()).map_err(|error| Error::unwritten(path, &error))?;
    Ok(())
}

/// Writes beside `path` and then renames, so that a failure leaves the old file whole.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let target = Target::of(path)?;
        let (_listing, draft) = target.draft()?;
        let mut out = BufWriter::new(Syncing { file: draft.as_file(), unsynced: 0 });
        write(&mut out)?;
        out.into_inner()?.flush()?;
        if let Some(permissions) = target.permissions {
            if keeps_old_files() {
                return Err(io::Error::other(STOPPED));
            }
            draft.as_file().set_permissions(permissions)?;
        }
        // Not `persist`: on Windows, only the standard library's rename replaces a file that is open.
        let mut draft = draft.into_temp_path();
        std::fs::rename(&draft, &target.path)?;
        draft.disable_cleanup(true);
        Ok(())
    };
    attempt().map_err(|error| Error::unwritten(path, &error))
}
