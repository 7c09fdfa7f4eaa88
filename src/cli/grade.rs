//! `grade`: marks a class's hand-ins.

use std::path::{Path, PathBuf};

use clap::Args;

use super::progress::showing_progress;
use super::{Format, Printed};
use crate::course::{Marks, grade};
use crate::error::refuse;
use crate::format::Document;
use crate::{Error, Result, host};

pub const EXAMPLES: &str = "\
Examples:
  upsweep grade lab-1-balance submissions/ --output marks.csv
  upsweep grade my-lab.ron one.handin two.handin --json";

#[derive(Args)]
pub struct Grade {
    /// The lesson or lab: a .ron file, or a built-in one's name
    lesson: PathBuf,
    /// Hand-ins, or folders of them. Every file in a folder and below it gets a row, unless its name starts with a dot
    #[arg(required = true, value_name = "HAND-IN")]
    hand_ins: Vec<PathBuf>,
    /// Save the table
    #[arg(long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Grade {
    pub(super) fn execute(self) -> Result<Printed> {
        self.output
            .as_deref()
            .map_or(Ok(()), |path| Marks::check_extension(path).and_then(|()| host::check_save(path)))?;
        let lesson = match Document::open(&self.lesson)? {
            Document::Preset(lesson) if !lesson.steps.is_empty() => lesson,
            _ => refuse!(
                "{} is no lesson, since it has no steps; name the lesson first",
                self.lesson.display()
            ),
        };
        let mut files = Vec::new();
        self.hand_ins.iter().try_for_each(|path| gather(path, &mut files))?;
        files.retain(|file| {
            ![&self.lesson].into_iter().chain(&self.output).any(|own| host::is_same_file(own, file))
        });
        files.sort();
        files.dedup();
        if files.is_empty() {
            refuse!("there are no hand-ins in {}", self.hand_ins[0].display());
        }
        let marks = showing_progress(|control| grade(&lesson, &files, control))?;
        self.output.as_deref().map_or(Ok(()), |path| marks.save_csv(path))?;
        Ok(if self.format.json { format!("{:#}", marks.to_json()) } else { marks.to_string() }.into())
    }
}

/// A link in a folder is not followed into another folder, which could lead back.
fn gather(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let unreadable = |error| Error::file(path, error);
    if !path.metadata().map_err(unreadable)?.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    for entry in path.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        match entry.file_type().map_err(unreadable)?.is_dir() {
            _ if entry.file_name().to_string_lossy().starts_with('.') => {}
            true => gather(&entry.path(), files)?,
            false => files.push(entry.path()),
        }
    }
    Ok(())
}
