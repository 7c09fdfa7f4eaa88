//! What an operating system gives. `page.rs` has the same for a browser.

mod save;
mod temporary;

#[cfg(feature = "gpu")]
pub use pollster::block_on;
use std::fs::File;
use std::path::Path;
use std::sync::LazyLock;
#[cfg(feature = "gpu")]
pub use std::thread::sleep;

#[cfg(feature = "cli")]
pub use save::check_save;
pub use save::save;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
#[cfg(feature = "cli")]
pub use temporary::{TemporaryFolder, keep_old_files, remove_temporaries_and};

use crate::{Error, Result};

pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Within the limits of this process's control group, unless the system will not say.
pub(super) fn free_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing(),
        );
        system.process(pid)?.cgroup_limits()
    });
    let left = own
        .into_iter()
        .chain(system.cgroup_limits())
        .map(|group| group.total_memory.saturating_sub(group.rss));
    Some(left.fold(system.available_memory(), u64::min)).filter(|free| *free > 0)
}

/// The size of a plain file. Folders, pipes and devices are refused, since they may never end.
pub fn file_size(path: &Path) -> Result<u64> {
    let metadata = std::fs::metadata(path).map_err(|error| Error::file(path, error))?;
    if !metadata.is_file() {
        return Err(Error::file(path, "it is not a plain file"));
    }
    Ok(metadata.len())
}

pub fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| Error::file(path, error))
}

/// Lets other work have a turn, and says whether this work must stop. Threads need no such help.
#[inline(always)]
pub fn must_stop() -> bool {
    false
}

/// Whether work can wait without holding up the window.
#[cfg(feature = "gpu")]
pub fn can_pause() -> bool {
    true
}

/// Runs `work` with room to recurse. Nothing if it panics.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<Option<T>> {
    const STACK: usize = 512 << 20;
    std::thread::scope(|scope| {
        Ok(std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work)?.join().ok())
    })
}
