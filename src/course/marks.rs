//! A class's marks, as a table, a spreadsheet and JSON.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::text::{counted, inert};
use crate::{Result, host};

pub struct Marks {
    /// Those that are worth a point each, from 1.
    pub steps: Vec<usize>,
    pub rows: Vec<Row>,
    /// On the lesson.
    pub notes: Vec<String>,
}

pub struct Row {
    pub file: PathBuf,
    pub name: String,
    /// For each step. A file that could not be marked has none, which is not a score of 0.
    pub points: Option<Vec<bool>>,
    /// As the file says.
    pub hints: usize,
    pub notes: Vec<String>,
}

impl Row {
    fn score(&self) -> Option<usize> {
        Some(self.points.as_ref()?.iter().filter(|point| **point).count())
    }
}

/// A spreadsheet would also make a number, a date or a truth of `007`, `3/4`, `May 2` or `true`.
fn as_text(text: &str) -> String {
    let text = inert(text);
    let is_month = |word: &str| {
        "january february march april may june july august september october november december"
            .split(' ')
            .any(|month| word.len() > 2 && month.starts_with(word))
    };
    let lower = text.trim().to_lowercase();
    let mut words = lower.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty());
    let is_value = lower.contains(|character: char| character.is_numeric())
        && words.all(|word| is_month(word) || ["e", "am", "pm", "t"].contains(&word));
    let needs_mark = is_value || ["true", "false"].contains(&&*lower) || lower.starts_with('#');
    if needs_mark && !text.starts_with('\'') { format!("'{text}") } else { text }
}

impl Marks {
    /// The headings and then the rows, with whatever came from a file passed through `text`.
    fn cells(&self, text: fn(&str) -> String) -> Vec<Vec<String>> {
        let steps = self.steps.iter().map(|step| format!("step_{step}"));
        let named = |names: &[&str]| Vec::from_iter(names.iter().map(|name| (*name).to_owned()));
        let headings =
            [named(&["name", "file", "score", "out_of"]), steps.collect(), named(&["hints", "note"])]
                .concat();
        let of_row = |row: &Row| {
            let count = |count: Option<usize>| count.map(|count| count.to_string()).unwrap_or_default();
            let point = |at: usize| count(row.points.as_ref().map(|points| points[at].into()));
            let first = [
                text(&row.name),
                text(&row.file.to_string_lossy()),
                count(row.score()),
                count(Some(self.steps.len())),
            ];
            let last = [count(row.score().map(|_| row.hints)), text(&row.notes.join(" "))];
            first.into_iter().chain((0..self.steps.len()).map(point)).chain(last).collect()
        };
        [headings].into_iter().chain(self.rows.iter().map(of_row)).collect()
    }

    pub fn check_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["csv"], "the table of marks must end in .csv")
    }

    pub fn save_csv(&self, path: &Path) -> Result<()> {
        let cells = self.cells(as_text);
        host::save(path, |out| {
            // Without the mark, Excel reads a name such as Zoë in another encoding.
            if cells.iter().flatten().any(|cell| !cell.is_ascii()) {
                out.write_all("\u{feff}".as_bytes())?;
            }
            let mut table = csv::Writer::from_writer(out);
            cells.iter().try_for_each(|row| table.write_record(row))?;
            table.flush()
        })
    }

    pub fn to_json(&self) -> Json {
        let row = |row: &Row| {
            json!({
                "name": row.name, "file": row.file.to_string_lossy(), "score": row.score(), "points": row.points,
                "hints": row.hints, "notes": row.notes,
            })
        };
        json!({ "steps": self.steps, "hand_ins": Json::from_iter(self.rows.iter().map(row)), "notes": self.notes })
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// One long name must not widen every row.
        const WIDEST: usize = 48;
        // A terminal would obey the control characters in a name.
        let cells = self.cells(|text| text.replace(char::is_control, " "));
        let width = |column: usize| {
            cells.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST)
        };
        let widths = Vec::from_iter((0..cells[0].len()).map(width));
        for row in &cells {
            let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                if (2..widths.len() - 1).contains(&column) {
                    format!("{cell:>width$}")
                } else {
                    format!("{cell:width$}")
                }
            });
            writeln!(out, "{}", Vec::from_iter(padded).join("  ").trim_end())?;
        }
        let unmarked = self.rows.iter().filter(|row| row.points.is_none()).count();
        write!(out, "\nMarked {}", counted((self.rows.len() - unmarked) as u64, "hand-in"))?;
        if unmarked > 0 {
            write!(out, "; {} could not be", counted(unmarked as u64, "file"))?;
        }
        writeln!(out, ".")?;
        self.notes.iter().try_for_each(|note| writeln!(out, "{note}"))
    }
}
