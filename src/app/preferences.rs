//! What the window remembers from one start to the next: the contents of its settings file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::progress::Progress;
use super::settings::Settings;
use crate::spec::{Preset, newer_version, ron_options, ron_style};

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
    pub unit: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    version: u32,
    pub is_light: bool,
    /// The settings that were on show.
    pub work: Option<Settings>,
    /// Whether their run had not ended.
    pub is_unfinished: bool,
    /// Unsaved settings that another window's, or a file given at the start, took the place of, the latest first.
    pub set_aside: Vec<Settings>,
    /// The latest first.
    pub files: Vec<RecentFile>,
    pub finished_lessons: Vec<String>,
    pub has_had_tour: bool,
    /// For each lesson that has been begun.
    pub progress: Vec<Progress>,
    /// The one that was last put on a hand-in.
    pub name: String,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            is_light: false,
            work: None,
            is_unfinished: false,
            set_aside: Vec::new(),
            files: Vec::new(),
            finished_lessons: Vec::new(),
            has_had_tour: false,
            progress: Vec::new(),
            name: String::new(),
        }
    }
}

impl Preferences {
    pub fn from_text(text: &str) -> Result<Self, String> {
        newer_version(text, "settings file", VERSION).map_or(Ok(()), Err)?;
        ron_options().from_str(text).map_err(|error| error.to_string())
    }

    pub fn to_text(&self) -> Result<String, ron::Error> {
        ron_options().to_string_pretty(self, ron_style())
    }

    pub fn put_aside(&mut self, settings: Settings) {
        self.set_aside.insert(0, settings);
        self.set_aside.truncate(MOST_SET_ASIDE);
    }

    pub fn keep_progress(&mut self, progress: &Progress) {
        if !self.progress.contains(progress) {
            self.progress.retain(|old| old.lesson != progress.lesson);
            self.progress.extend((!progress.is_empty()).then(|| progress.clone()));
        }
    }

    /// Takes in what one window has changed from `before` to `after`, and keeps what others have stored.
    pub fn merge(&mut self, before: &Self, after: &Self) {
        self.has_had_tour |= after.has_had_tour;
        if after.name != before.name {
            self.name.clone_from(&after.name);
        }
        let is_kept = |old: &&Progress| after.progress.iter().any(|new| new.lesson == old.lesson);
        before
            .progress
            .iter()
            .filter(|old| !is_kept(old))
            .for_each(|old| self.keep_progress(&Progress::new(&old.lesson)));
        after
            .progress
            .iter()
            .filter(|new| !before.progress.contains(new))
            .for_each(|new| self.keep_progress(new));
        if after.is_light != before.is_light {
            self.is_light = after.is_light;
        }
        if (&after.work, after.is_unfinished) != (&before.work, before.is_unfinished) {
            // Another window may have set this one's work aside, which has now moved on.
            let is_own =
                |work: &Settings| before.work.as_ref() == Some(work) || after.work.as_ref() == Some(work);
            self.set_aside.retain(|work| !is_own(work) || after.set_aside.contains(work));
            let replaced = std::mem::replace(&mut self.work, after.work.clone());
            if let Some(others) = replaced.filter(|work| work.is_edited() && !is_own(work)) {
                self.put_aside(others);
            }
            self.is_unfinished = after.is_unfinished;
        }
        merge_list(&mut self.set_aside, &before.set_aside, &after.set_aside, |a, b| a == b);
        merge_list(&mut self.files, &before.files, &after.files, |a, b| a.path == b.path);
        merge_list(&mut self.finished_lessons, &before.finished_lessons, &after.finished_lessons, |a, b| {
            a == b
        });
        self.set_aside.truncate(MOST_SET_ASIDE);
        self.files.truncate(MOST_FILES);
    }

    /// Makes sure that a closing window's unsaved work is here, though another began from it and went on.
    pub fn keep_work_of(&mut self, closing: &Self) {
        if let Some(work) = closing.work.as_ref().filter(|work| work.is_edited() && self.work != closing.work)
            && !self.set_aside.contains(work)
        {
            self.put_aside(work.clone());
        }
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
        let unit = preset.map(|preset| preset.unit.clone()).unwrap_or_default();
        self.files.retain(|file| file.path != path);
        self.files.insert(0, RecentFile { path, title, description, is_lesson, unit });
        self.files.truncate(MOST_FILES);
    }
}

/// `after`'s entries, with those that other windows have added and without those that they removed.
fn merge_list<T: Clone + PartialEq>(
    stored: &mut Vec<T>,
    before: &[T],
    after: &[T],
    is_same: fn(&T, &T) -> bool,
) {
    if before == after {
        return;
    }
    let is_in = |list: &[T], entry: &T| list.iter().any(|other| is_same(other, entry));
    let own = Vec::from_iter(after.iter().filter(|it| is_in(stored, it) || !before.contains(it)).cloned());
    stored.retain(|entry| !is_in(before, entry) && !is_in(after, entry));
    // The latest stay first.
    let (latest, older) = own.split_at(own.iter().take_while(|it| before.first() != Some(it)).count());
    *stored = [latest, stored, older].concat();
}
