//! What the window remembers from one start to the next: the contents of its settings file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::settings::Settings;
use crate::spec::{Preset, newer_version, ron_options};

const VERSION: u32 = 1;
const MOST_FILES: usize = 500;
const MOST_SET_ASIDE: usize = 50;

/// A file that was opened or saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecentFile {
    pub path: PathBuf,
    pub title: String,
    pub description: String,
    pub is_lesson: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    version: u32,
    pub is_light: bool,
    /// The settings that were on show.
    pub work: Option<Settings>,
    /// Unsaved settings that a file given at the start took the place of, the latest first.
    pub set_aside: Vec<Settings>,
    /// The latest first.
    pub files: Vec<RecentFile>,
    pub finished_lessons: Vec<String>,
}

impl Default for Preferences {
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

impl Preferences {
    pub fn from_text(text: &str) -> Result<Self, String> {
        newer_version(text, "settings file", VERSION).map_or(Ok(()), Err)?;
        ron_options().from_str(text).map_err(|error| error.to_string())
    }

    pub fn to_text(&self) -> Result<String, ron::Error> {
        ron_options().to_string_pretty(self, ron::ser::PrettyConfig::new())
    }

    pub fn put_aside(&mut self, settings: Settings) {
        self.set_aside.insert(0, settings);
        self.set_aside.truncate(MOST_SET_ASIDE);
    }

    pub fn note_file(&mut self, path: PathBuf, preset: Option<&Preset>) {
        // RON holds only text.
        if path.to_str().is_none() {
            return;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let title =
            preset.map(|preset| preset.title.clone()).filter(|title| !title.is_empty()).unwrap_or(name);
        let (description, is_lesson) =
            preset.map(|preset| (preset.description.clone(), !preset.steps.is_empty())).unwrap_or_default();
        self.files.retain(|file| file.path != path);
        self.files.insert(0, RecentFile { path, title, description, is_lesson });
        self.files.truncate(MOST_FILES);
    }
}
