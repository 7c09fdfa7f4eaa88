//! The file that holds the window's preferences.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crossbeam_channel::Sender;

use crate::app::Preferences;
use crate::{Error, Result, host};

const FILE_NAME: &str = "settings.ron";
const LOCK_NAME: &str = "settings.lock";
const SIZE_LIMIT: u64 = 128 << 20;

/// What `folder` holds. A file that cannot be read is moved aside, never overwritten.
pub fn read(folder: &Path) -> Result<Preferences, String> {
    let path = folder.join(FILE_NAME);
    if !path.exists() {
        return Ok(Preferences::default());
    }
    let parse = |bytes: Vec<u8>| {
        Preferences::from_text(&String::from_utf8_lossy(&bytes)).map_err(|reason| Error::file(&path, reason))
    };
    host::read(&path, SIZE_LIMIT).and_then(parse).map_err(|error| {
        let mut names = (1..).map(|number| folder.join(format!("settings-unread-{number}.ron")));
        let moved = names.find(|aside| !aside.exists()).filter(|aside| std::fs::rename(&path, aside).is_ok());
        let place = moved.map(|aside| format!(" They are kept as {}.", aside.display())).unwrap_or_default();
        format!("The last settings could not be read: {error}.{place}")
    })
}

/// The file, which other windows write too.
struct SharedFile {
    folder: PathBuf,
    /// This window's own, as they were last read or merged in.
    own: Preferences,
}

impl SharedFile {
    fn merge_in(&mut self, mut preferences: Preferences) -> Result<()> {
        // The next start may be from another folder.
        for settings in preferences.work.iter_mut().chain(&mut preferences.set_aside) {
            for file in settings.preset.run.paths_mut().chain(settings.baseline.paths_mut()) {
                *file = std::path::absolute(&file).map_err(|error| Error::file(file, error))?;
            }
        }
        self.update(|stored| stored.merge(&self.own, &preferences)).map(|()| self.own = preferences)
    }

    fn update(&self, change: impl FnOnce(&mut Preferences)) -> Result<()> {
        let path = &self.folder.join(FILE_NAME);
        let lock =
            std::fs::create_dir_all(&self.folder).and_then(|()| File::create(self.folder.join(LOCK_NAME)));
        let lock = lock.map_err(|error| Error::unwritten(path, &error))?;
        // Where there are no locks, only two writes in the same instant can clash.
        let _ = lock.lock();
        let stored = path.exists().then(|| read(&self.folder).ok()).flatten();
        let mut changed = stored.clone().unwrap_or_else(|| self.own.clone());
        change(&mut changed);
        if stored.as_ref() == Some(&changed) {
            return Ok(());
        }
        let text = changed.to_text().map_err(|error| Error::file(path, error))?;
        host::save(path, |out| writeln!(out, "{text}"))
    }
}

/// Writes on a thread of its own, and finishes before it is dropped.
pub struct SettingsWriter {
    changes: Option<Sender<Preferences>>,
    thread: Option<JoinHandle<()>>,
}

impl SettingsWriter {
    /// `read` is what the window started from.
    pub fn start(
        folder: &Path,
        read: Preferences,
        on_first_failure: impl FnOnce(Error) + Send + 'static,
    ) -> Self {
        let mut file = SharedFile { folder: folder.to_owned(), own: read };
        let (changes, changed) = crossbeam_channel::unbounded();
        let thread = std::thread::spawn(move || {
            let latest = changed.iter().map(|first| changed.try_iter().last().unwrap_or(first));
            let mut failures = latest.filter_map(|preferences| file.merge_in(preferences).err());
            if let Some(error) = failures.next() {
                on_first_failure(error);
            }
            // Later writes may still succeed.
            failures.for_each(drop);
            let _ = file.update(|stored| stored.keep_work_of(&file.own));
        });
        Self { changes: Some(changes), thread: Some(thread) }
    }

    pub fn write(&self, preferences: Preferences) {
        if let Some(changes) = &self.changes {
            let _ = changes.send(preferences);
        }
    }
}

impl Drop for SettingsWriter {
    fn drop(&mut self) {
        self.changes = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
