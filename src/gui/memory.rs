//! What the window remembers from one start to the next.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};
use serde::{Deserialize, Serialize};

use crate::spec::{Preset, RunSpec, newer_version, ron_options};
use crate::{Error, Result, host};

const VERSION: u32 = 1;
const FILE_NAME: &str = "settings.ron";
const SIZE_LIMIT: u64 = 128 << 20;
const MOST_FILES: usize = 500;
const MOST_SET_ASIDE: usize = 50;

/// The settings on show, and those that they were opened as.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub preset: Preset,
    pub baseline: RunSpec,
    pub columns: Vec<String>,
}

impl Work {
    pub fn is_unsaved(&self) -> bool {
        self.preset.run != self.baseline
    }
}

/// A file that was opened or saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Known {
    pub path: PathBuf,
    pub title: String,
    pub description: String,
    pub is_lesson: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub(super) version: u32,
    pub is_light: bool,
    pub work: Option<Work>,
    /// Unsaved work that a file given at the start took the place of, the latest first.
    pub set_aside: Vec<Work>,
    /// The latest first.
    pub files: Vec<Known>,
    pub finished_lessons: Vec<String>,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            version: VERSION,
            is_light: false,
            work: None,
            set_aside: Vec::new(),
            files: Vec::new(),
            finished_lessons: Vec::new(),
        }
    }
}

impl Memory {
    pub fn put_aside(&mut self, work: Work) {
        self.set_aside.insert(0, work);
        self.set_aside.truncate(MOST_SET_ASIDE);
    }

    pub fn note_file(&mut self, path: &Path, preset: Option<&Preset>) {
        // RON holds only text.
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else {
            return;
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let title =
            preset.map(|preset| preset.title.clone()).filter(|title| !title.is_empty()).unwrap_or(name);
        let (description, is_lesson) =
            preset.map(|preset| (preset.description.clone(), !preset.steps.is_empty())).unwrap_or_default();
        self.files.retain(|known| known.path != path);
        self.files.insert(0, Known { path, title, description, is_lesson });
        self.files.truncate(MOST_FILES);
    }

    fn read(path: &Path) -> Result<Self> {
        let text = String::from_utf8_lossy(&host::read(path, SIZE_LIMIT)?).into_owned();
        let parsed = match newer_version(&text, "settings file", VERSION) {
            Some(complaint) => Err(complaint),
            None => ron_options().from_str(&text).map_err(|error| error.to_string()),
        };
        parsed.map_err(|reason| Error::file(path, reason))
    }

    fn write(mut self, path: &Path) -> Result<()> {
        // The next start may be from another folder.
        for work in self.work.iter_mut().chain(&mut self.set_aside) {
            for file in work.preset.run.paths_mut().chain(work.baseline.paths_mut()) {
                *file = std::path::absolute(&file).map_err(|error| Error::file(file, error))?;
            }
        }
        let text = ron_options()
            .to_string_pretty(&self, ron::ser::PrettyConfig::new())
            .map_err(|error| Error::file(path, error))?;
        std::fs::create_dir_all(host::folder_of(path)).map_err(|error| Error::file(path, error))?;
        host::save(path, |out| writeln!(out, "{text}"))
    }
}

/// Writes the memory on a thread of its own whenever it changes.
pub struct Keeper {
    kept: Memory,
    changes: Option<Sender<Memory>>,
    writer: Option<JoinHandle<()>>,
    /// The first failure to write.
    pub trouble: Receiver<Error>,
}

impl Keeper {
    /// Also returns what `folder` held. A file that cannot be read is moved aside, never overwritten.
    pub fn open(folder: &Path) -> (Self, Memory, Option<String>) {
        let path = folder.join(FILE_NAME);
        let (memory, complaint) = match path.exists().then(|| Memory::read(&path)).transpose() {
            Ok(memory) => (memory.unwrap_or_default(), None),
            Err(error) => {
                let free = (1..)
                    .map(|number| folder.join(format!("settings-unread-{number}.ron")))
                    .find(|aside| !aside.exists());
                let moved = free.filter(|aside| std::fs::rename(&path, aside).is_ok());
                let place =
                    moved.map(|aside| format!(" They are kept as {}.", aside.display())).unwrap_or_default();
                (Memory::default(), Some(format!("The last settings could not be read: {error}.{place}")))
            }
        };
        let ((changes, changed), (failures, trouble)) =
            (crossbeam_channel::unbounded::<Memory>(), crossbeam_channel::bounded(1));
        let writer = std::thread::spawn(move || {
            let mut failures = Some(failures);
            for first in &changed {
                let failure = changed.try_iter().last().unwrap_or(first).write(&path).err();
                failure
                    .into_iter()
                    .for_each(|error| _ = failures.take().map(|failures| failures.send(error)));
            }
        });
        (
            Self { kept: memory.clone(), changes: Some(changes), writer: Some(writer), trouble },
            memory,
            complaint,
        )
    }

    pub fn keep(&mut self, memory: Memory) {
        if let Some(changes) = self.changes.as_ref().filter(|_| memory != self.kept) {
            self.kept = memory.clone();
            let _ = changes.send(memory);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.changes = None;
        let _ = self.writer.take().map(JoinHandle::join);
    }
}
