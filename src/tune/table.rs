//! A sweep as text, JSON and CSV.

use std::fmt;
use std::path::Path;

use serde_json::{Map, Value as Json, json};

use super::{Cell, Diagnosis, Setting, Sweep};
use crate::spec::Choice;
use crate::text::{duration, inert, significant};
use crate::{Result, host};

/// The fields of a cell's JSON that follow its settings in a CSV row.
const CSV_FIELDS: [&str; 16] = [
    "median_us",
    "low_us",
    "high_us",
    "status",
    "best",
    "tied",
    "automatic",
    "rounds",
    "over_best",
    "speed_up",
    "gb_per_s",
    "share_of_copy",
    "oversubscribed",
    "software",
    "times",
    "reason",
];

fn json_of(choice: &Choice) -> Json {
    choice.count().map_or_else(|| choice.to_string().into(), Json::from)
}

impl Sweep {
    fn is_best(&self, cell: &Cell) -> bool {
        self.best_cell().is_some_and(|best| std::ptr::eq(best, cell))
    }

    fn kind_of_times(&self) -> &'static str {
        match (self.predicted, self.is_simulated()) {
            (true, _) => "predicted",
            (_, true) => "simulated",
            _ => "measured",
        }
    }

    fn cell_json(&self, cell: &Cell) -> Json {
        let spec = self.spec_of(cell);
        let shown = |setting: &Setting| match setting {
            _ if self.axis_of(*setting).is_some() => true,
            Setting::Length | Setting::League | Setting::Tile | Setting::Join if self.own_code => false,
            _ if setting.row().is_rare && setting.get(&spec) == setting.automatic() => false,
            _ => spec.uses(*setting),
        };
        let option = |setting: Setting| (setting.key().to_owned(), json_of(&setting.get(&spec)));
        let options: Map<_, _> = Setting::swept().filter(shown).map(option).collect();
        json!({
            "options": options,
            "median_us": cell.time.map(|time| time.median / 1e3),
            "low_us": cell.time.map(|time| time.low / 1e3),
            "high_us": cell.time.map(|time| time.high / 1e3),
            "status": cell.status,
            "reason": cell.reason,
            "best": self.is_best(cell),
            "tied": cell.tied,
            "automatic": cell.automatic,
            "confirmed": cell.confirmed,
            "rounds": cell.samples.len(),
            "confidence": cell.time.filter(|_| !self.is_simulated()).map(|time| time.confidence),
            "over_best": self.ratio(cell),
            "speed_up": self.speed_up(cell).map(|(times, _)| times),
            "gb_per_s": cell.gigabytes_per_second(),
            "share_of_copy": self.share_of_copy(cell),
            "oversubscribed": cell.oversubscribed,
            "software": cell.software,
            "times": self.kind_of_times(),
        })
    }

    pub(crate) fn json(&self) -> Json {
        json!({
            "cells": self.cells.iter().map(|cell| self.cell_json(cell)).collect::<Json>(),
            "best": self.best,
            "title": self.title,
            "summary": self.summary(),
            "axes": self.axes.iter().map(|axis| axis.setting.key()).collect::<Json>(),
            "automatic": self.automatic().map(|cell| self.cell_json(cell)),
            "gain": self.gain(),
            "diagnosis": self.diagnosis.as_ref().map(Diagnosis::to_json),
            "stage": self.progress.stage,
            "predicted": self.predicted,
            "declined": self.declined,
            "disturbed": self.disturbed,
            "prices": self.base.prices,
            "per_item": self.is_per_item(),
            "copy_gb_per_s": self.copy_speed,
            "notes": self.notes(),
        })
    }

    /// The JSON of `upsweep sweep --json`.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.json())
    }

    pub(crate) fn check_csv_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["csv"], "a sweep's table must end in .csv")
    }

    /// Saves a row for each cell. The name must end in `.csv`. A failure leaves any old file whole.
    pub fn save_csv(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_csv_extension(path)?;
        let field = |value: &Json| match value {
            Json::Null => String::new(),
            Json::String(text) => inert(text),
            other => other.to_string(),
        };
        host::save(path, |out| {
            let mut table = csv::Writer::from_writer(out);
            let settings = self.axes.iter().map(|axis| axis.setting.key());
            table.write_record(settings.chain(CSV_FIELDS))?;
            for cell in &self.cells {
                let (json, options) = (self.cell_json(cell), cell.options.iter());
                let options = options.map(|choice| field(&json_of(choice)));
                table.write_record(options.chain(CSV_FIELDS.map(|name| field(&json[name]))))?;
            }
            table.flush()
        })
    }

    /// The words beside a cell: its standing, its flags and any reason.
    pub(crate) fn remarks(&self, cell: &Cell) -> String {
        let marks = [
            (self.is_best(cell), "best"),
            (cell.tied, "tied"),
            (cell.automatic, "automatic"),
            (cell.oversubscribed, "oversubscribed"),
            (cell.software, "software adapter"),
        ];
        let marks = marks.into_iter().filter_map(|(applies, word)| applies.then_some(word));
        marks.chain(cell.reason.as_deref()).collect::<Vec<_>>().join(", ")
    }

    /// Each column's heading and entries, and whether it is aligned to the right.
    fn columns(&self) -> Vec<(Vec<String>, bool)> {
        let mut columns = Vec::new();
        let mut add = |heading: &str, right: bool, entry: &dyn Fn(&Cell) -> Option<String>| {
            let entries: Vec<_> = self.cells.iter().chain(&self.reference).map(entry).collect();
            if entries.iter().any(Option::is_some) {
                let entries = entries.into_iter().map(Option::unwrap_or_default);
                columns.push(([heading.to_owned()].into_iter().chain(entries).collect(), right));
            }
        };
        for (position, axis) in self.axes.iter().enumerate() {
            let is_count = axis.values.iter().any(|value| value.count().is_some());
            add(axis.setting.title(), is_count, &|cell| Some(cell.options.get(position)?.to_string()));
        }
        let heading = match self.kind_of_times() {
            "predicted" => "Predicted",
            "simulated" => "Simulated",
            _ => "Median",
        };
        add(heading, true, &|cell| Some(duration(cell.time?.median)));
        add("Interval", true, &|cell| {
            let time = cell.time.filter(|_| cell.samples.len() > 1)?;
            Some(format!("{} to {}", duration(time.low), duration(time.high)))
        });
        add("Per item", true, &|cell| {
            Some(duration(self.score(cell).filter(|_| self.is_per_item())?.median))
        });
        add("÷ best", true, &|cell| Some(format!("{:.2}", self.ratio(cell)?)));
        add("Speed-up", true, &|cell| Some(format!("{:.2}", self.speed_up(cell)?.0)));
        add("GB/s", true, &|cell| {
            Some(significant(cell.gigabytes_per_second().filter(|_| !self.is_simulated())?, 2))
        });
        add("Of copy", true, &|cell| Some(format!("{}%", significant(100.0 * self.share_of_copy(cell)?, 2))));
        add("Status", false, &|cell| Some(cell.status.name().to_owned()));
        add("", false, &|cell| Some(self.remarks(cell)));
        columns
    }
}

impl fmt::Display for Sweep {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.title.is_empty() {
            writeln!(out, "{}\n", self.title)?;
        }
        let mut lines = vec![String::new(); 1 + self.cells.len() + usize::from(self.reference.is_some())];
        for (entries, right) in self.columns() {
            let width = entries.iter().map(|entry| entry.chars().count()).max().unwrap_or(0).min(40);
            for (line, entry) in lines.iter_mut().zip(entries) {
                *line += &if right { format!("{entry:>width$}  ") } else { format!("{entry:<width$}  ") };
            }
        }
        lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
        writeln!(out, "\n{}", self.summary())?;
        if let Some(diagnosis) = &self.diagnosis {
            writeln!(out, "{:<9}{}", "Why", diagnosis.finding.replacen("The", "The automatic choice's", 1))?;
        }
        self.notes().iter().try_for_each(|note| writeln!(out, "{:<9}{note}", "Note"))
    }
}
