//! The dialog's request to record or tune a program. Nothing runs until the user starts it there.

use std::time::Duration;

use super::folders::Folders;
use crate::capture::{Capture, Invocation, check_supported, typed};
use crate::error::refuse;
use crate::format::Outline;
use crate::program::{Tuning, Variations};
use crate::text::{parse_count, quoted};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Job {
    #[default]
    Record,
    Tune,
}

/// As it has been typed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Order {
    pub job: Job,
    pub command: String,
    pub folder: String,
    pub threads: String,
    pub is_profile: bool,
    /// The loop to tune, as `--loop` takes it.
    pub only: Option<String>,
    pub budget: String,
    pub check: String,
    pub hint: Option<String>,
}

pub enum Work {
    Record(Capture),
    Tune(Tuning),
}

impl Order {
    /// With the command of `outline`, if it has one.
    pub fn like(job: Job, outline: Option<&Outline>, folders: &Folders) -> Self {
        match outline.and_then(|outline| outline.command.as_ref()) {
            None => Self { job, folder: folders.current.display().to_string(), ..Self::default() },
            Some(command) => Self {
                job,
                command: typed(&command.words),
                folder: command.folder.clone(),
                threads: command.threads.map(|threads| threads.to_string()).unwrap_or_default(),
                is_profile: command.is_profile,
                ..Self::default()
            },
        }
    }

    pub fn work(&self, folders: &Folders) -> Result<Work> {
        check_supported()?;
        let Some(words) = shlex::split(&self.command) else {
            refuse!("the command has a quote that is not closed")
        };
        let Some(program) = words.first() else { refuse!("type the program to run, and its arguments") };
        let is_operator = |word: &&String| ["<", ">", ">>", "2>", "|", "&&", ";"].contains(&word.as_str());
        if let Some(word) = words
            .iter()
            .find(is_operator)
            .or(Some(program).filter(|it| it.contains('=') && !it.contains('/')))
        {
            refuse!("{} needs a shell; write sh -c '…' around the command", quoted(word));
        }
        let words = words.iter().map(|word| folders.with_home(word).into_os_string()).collect();
        let invocation =
            Invocation { words, folder: Some(folders.absolute(&folders.with_home(self.folder.trim()))) };
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let count = |text: String| parse_count(text.trim()).map_err(Error::Invalid);
        let threads = self.threads.split(',').filter_map(given).map(count).collect::<Result<_>>()?;
        let lists = Variations { threads, ..Variations::default() };
        lists.check()?;
        if self.job == Job::Record {
            let ([] | [_]) = lists.threads[..] else { refuse!("a recording has one number of threads") };
            return Ok(Work::Record(Capture {
                invocation,
                threads: lists.threads.first().copied(),
                is_profile: self.is_profile,
                ..Capture::default()
            }));
        }
        let seconds = |text: String| match text
            .parse()
            .ok()
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        {
            Some(budget) => Ok(budget),
            None => refuse!("the budget is a number of seconds, such as 60"),
        };
        let (budget, check) = (given(&self.budget).map(seconds).transpose()?, given(&self.check));
        Ok(Work::Tune(Tuning {
            invocation,
            only: self.only.clone(),
            lists,
            budget,
            check,
            input: None,
            records_best: true,
        }))
    }
}
