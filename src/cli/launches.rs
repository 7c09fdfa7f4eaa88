//! Recordings of many launches: `--launch`, the table by name, and the list in JSON.

use std::collections::HashMap;

use clap::Args;
use serde::Serialize;
use serde_json::Value as Json;

use crate::error::{refuse, within};
use crate::format::{LaunchSummary, Recording};
use crate::program::diagnose;
use crate::run::Report;
use crate::text::{counted, duration, grouped, significant};
use crate::tune::Diagnosis;
use crate::{Error, Result, Status};

const MOST_ROWS: usize = 20;
/// How many launches are tried in place of one that is damaged.
const MOST_STAND_INS: usize = 64;
/// A longer name pushes its own row out of line.
const WIDEST_NAME: usize = 40;

#[derive(Args, Default)]
pub struct LaunchChoice {
    /// Which of a recording's launches, from 1 [default: the first that is wrong, or else the last]
    #[arg(long, value_name = "N")]
    launch: Option<u64>,
}

/// A recording, and the one launch of it that has been read.
pub struct Recorded {
    pub recording: Recording,
    pub index: usize,
    pub report: Report,
    /// Whether `--launch` named it.
    pub is_chosen: bool,
    /// Why it stands in for another.
    damage: Option<String>,
}

impl LaunchChoice {
    pub fn of(&self, recording: Recording) -> Result<Recorded> {
        let count = recording.len();
        let wanted = match self.launch {
            Some(number) => {
                within("the launch", number, 1..=count as u64, "the recording has no others")? as usize - 1
            }
            None => first_wrong(&recording).unwrap_or(count - 1),
        };
        let is_chosen = self.launch.is_some();
        let (index, report, damage) = match recording.launch(wanted) {
            Ok(report) => (wanted, report, None),
            // One damaged launch must not hide the rest.
            Err(error @ Error::File { .. }) if !is_chosen => {
                let mut others = (0..count).rev().filter(|index| *index != wanted).take(MOST_STAND_INS);
                match others.find_map(|index| Some((index, recording.launch(index).ok()?))) {
                    Some((index, report)) => (index, report, Some(error.to_string())),
                    None => return Err(error),
                }
            }
            Err(error) => return Err(error),
        };
        Ok(Recorded { recording, index, report, is_chosen, damage })
    }

    /// For what is not a recording.
    pub fn check_absent(&self) -> Result<()> {
        if self.launch.is_some() {
            refuse!("--launch chooses among a recording's launches, so it needs a .upsweep file");
        }
        Ok(())
    }
}

fn summaries(recording: &Recording) -> impl Iterator<Item = LaunchSummary<'_>> {
    (0..recording.len()).map(|index| recording.summary(index))
}

pub fn first_wrong(recording: &Recording) -> Option<usize> {
    summaries(recording).position(|launch| launch.status == Status::Wrong)
}

/// The launches of one name. Times are in nanoseconds.
#[derive(Default)]
struct NameTotals<'a> {
    name: &'a str,
    launches: u64,
    time: f64,
    mean_busy: f64,
    most_busy: f64,
    wrong: u64,
    unchecked: u64,
    rounded: u64,
}

impl NameTotals<'_> {
    fn add(&mut self, launch: LaunchSummary) {
        self.launches += 1;
        self.time += launch.duration as f64;
        self.mean_busy += launch.mean_busy as f64;
        self.most_busy += launch.most_busy as f64;
        match launch.status {
            Status::Exact => {}
            Status::Rounding => self.rounded += 1,
            Status::Wrong => self.wrong += 1,
            Status::Unchecked | Status::Inconclusive => self.unchecked += 1,
        }
    }

    /// The least that can be said for all of them.
    fn verdict(&self) -> String {
        match self {
            Self { wrong: 1.., .. } => format!("{} wrong", grouped(self.wrong)),
            Self { unchecked: 1.., .. } => "Schedule verified".to_owned(),
            Self { rounded: 1.., .. } => "Correct within rounding".to_owned(),
            Self { .. } => "Exactly right".to_owned(),
        }
    }

    fn balance(&self) -> String {
        if self.most_busy == 0.0 {
            return "–".to_owned();
        }
        format!("{}%", significant(100.0 * self.mean_busy / self.most_busy, 2))
    }
}

/// A row for each name: any that went wrong, and then from the most time to the least.
fn table(recording: &Recording) -> String {
    let mut rows = HashMap::new();
    for launch in summaries(recording) {
        rows.entry(launch.name)
            .or_insert_with(|| NameTotals { name: launch.name, ..NameTotals::default() })
            .add(launch);
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_unstable_by_key(|row| (row.wrong == 0, std::cmp::Reverse(row.time as u64), row.name));
    let total = duration(rows.iter().map(|row| row.time).sum());
    let (shown, others) = rows.split_at(rows.len().min(MOST_ROWS));
    let width =
        shown.iter().map(|row| row.name.chars().count()).fold("Name".len(), usize::max).min(WIDEST_NAME);
    let line = |[name, launches, time, balance, verdict]: [&str; 5]| {
        format!("{name:<width$}  {launches:>9}  {time:>10}  {balance:>7}  {verdict}\n")
    };

    let mut text =
        if recording.title().is_empty() { String::new() } else { format!("{}\n\n", recording.title()) };
    text += &line(["Name", "Launches", "Total time", "Balance", "Verdict"]);
    for row in shown {
        text +=
            &line([row.name, &grouped(row.launches), &duration(row.time), &row.balance(), &row.verdict()]);
    }
    if !others.is_empty() {
        text += &format!("and {}\n", counted(others.len() as u64, "more name"));
    }
    text + &format!("\n{} took {total}. Add --launch N to see one.\n", recording.launch_count())
}

#[derive(Serialize)]
struct ListedLaunch<'a> {
    name: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    start_us: f64,
    duration_us: f64,
    status: Status,
}

/// Written straight to text: as a tree of values, a long list would take ten times the memory.
#[derive(Serialize)]
struct WithLaunches<'a> {
    #[serde(flatten)]
    shown: Json,
    launch: usize,
    cut_short: bool,
    damaged: bool,
    loops: Json,
    notes: Vec<String>,
    launches: Vec<ListedLaunch<'a>>,
}

impl Recorded {
    /// A program's loops or the table by name, unless one launch was asked for or is all that there is.
    pub fn overview(&self) -> Option<String> {
        let outline = self.recording.outline();
        let text = match outline.command {
            _ if self.is_chosen => return None,
            Some(_) => format!("{}\n\n{}", outline.heading(), outline.summary()),
            None if self.recording.len() > 1 => table(&self.recording),
            None => return None,
        };
        Some(text + &self.notes(None))
    }

    pub fn diagnosis(&self) -> Option<Diagnosis> {
        let (diagnosis, _) =
            diagnose(self.recording.outline(), self.recording.summary(self.index).site, &self.report)?;
        Some(diagnosis)
    }

    /// What is amiss with the recording, beyond the launch that is `shown`.
    fn notes(&self, shown: Option<usize>) -> String {
        let wrong = first_wrong(&self.recording).filter(|wrong| Some(*wrong) != shown);
        let wrong =
            wrong.map(|index| format!("Launch {} is the first that is wrong.", grouped(index as u64 + 1)));
        let notes = [wrong, self.recording.warning(), self.damage.clone()];
        notes.into_iter().flatten().map(|note| format!("{:<9}{note}\n", "Note")).collect()
    }

    /// Puts the text of its launch among the others.
    pub fn text(&self, shown: &str) -> String {
        let Self { recording, index, .. } = self;
        let LaunchSummary { name, place, .. } = recording.summary(*index);
        let place = place.map(ToString::to_string).filter(|place| place != name);
        let place = place.map(|place| format!(", at {place}")).unwrap_or_default();
        let heading = match recording.len() as u64 {
            1 => String::new(),
            count => format!(
                "{:<9}{} of {}: {name}{place}\n",
                "Launch",
                grouped(*index as u64 + 1),
                grouped(count)
            ),
        };
        format!("{heading}{shown}{}", self.notes(Some(*index)))
    }

    /// Adds the list to the JSON of its launch. A saved run has no list, and prints as the run did.
    pub fn json(&self, shown: Json) -> Result<String> {
        let Self { recording, index, .. } = self;
        let outline = recording.outline();
        if !recording.has_loops() && recording.warning().is_none() {
            return Ok(format!("{shown:#}"));
        }
        let launches = summaries(recording).map(|launch| ListedLaunch {
            name: launch.name,
            file: launch.place.map(|place| place.file.as_str()),
            line: launch.place.map(|place| place.line),
            start_us: launch.start as f64 / 1e3,
            duration_us: launch.duration as f64 / 1e3,
            status: launch.status,
        });
        let (cut_short, damaged) =
            (recording.is_cut_short(), recording.is_damaged() || self.damage.is_some());
        let (loops, notes) = (outline.loops_json(), outline.limits());
        let whole = WithLaunches {
            shown,
            launch: index + 1,
            cut_short,
            damaged,
            loops,
            notes,
            launches: launches.collect(),
        };
        serde_json::to_string_pretty(&whole).map_err(|error| Error::Invalid(error.to_string()))
    }
}
