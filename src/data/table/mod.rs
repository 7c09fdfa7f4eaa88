//! Tables of text, as spreadsheets, scripts and people write them.

mod column;
mod costs;
mod header;
mod layout;
mod notation;
#[cfg(feature = "gui")]
mod preview;
mod rows;

use std::path::Path;

pub use column::read;
pub use costs::read_costs;
use layout::{Hints, Layout};
#[cfg(feature = "gui")]
pub use preview::{Preview, preview};
use rows::{Row, Rows};

use crate::text::{counted, quoted, suggest};
use crate::{Control, Error, Result};

const PROGRESS_STEP: u64 = 1 << 14;
/// The most names that a message lists.
const LISTED_NAMES: usize = 20;
const SHOWN_CHARACTERS: usize = 40;

struct Table<'a> {
    path: &'a Path,
    text: &'a str,
    layout: Layout<'a>,
    /// From the header, or else the columns' numbers from 1.
    names: Vec<String>,
    /// What the user can do about a number that reads two ways.
    decimal_advice: &'static str,
}

impl<'a> Table<'a> {
    fn new(path: &'a Path, text: &'a str, hints: Hints) -> Result<Self> {
        let layout = Layout::of(text, hints);
        if let Some(failure) = &layout.sample.failure {
            return Err(Error::file(path, failure));
        }
        let Some(first) = layout.header().or(layout.data().next()) else {
            return Err(Error::file(path, "it is empty"));
        };
        let name = |column: usize| match layout.header().map(|header| header.cell(column)) {
            None => (column + 1).to_string(),
            Some("") => format!("#{}", column + 1),
            Some(name) => name.replace("\"\"", "\""),
        };
        let names = (0..first.cells.len()).map(name).collect();
        let decimal_advice = "name the decimal mark with --decimal point or --decimal comma";
        Ok(Self { path, text, layout, names, decimal_advice })
    }

    fn refusal(&self, reason: impl ToString) -> Error {
        Error::file(self.path, reason)
    }

    fn is_single_column(&self) -> bool {
        self.names.len() == 1
    }

    fn number_columns(&self) -> Vec<usize> {
        self.layout.number_columns.iter().copied().filter(|column| *column < self.names.len()).collect()
    }

    fn listed(&self, columns: &[usize]) -> String {
        let names: Vec<_> =
            columns.iter().take(LISTED_NAMES).map(|column| shortened(&self.names[*column])).collect();
        names.join(", ") + if columns.len() > LISTED_NAMES { ", …" } else { "" }
    }

    /// The column that is meant when none is named, or else the several that could be.
    fn only_column(&self, control: &Control) -> Result<Result<usize, Vec<usize>>> {
        match self.number_columns().as_slice() {
            _ if self.is_single_column() => Ok(Ok(0)),
            [only] => Ok(Ok(*only)),
            columns => {
                // Rows that do not line up are the likelier cause.
                self.visit_rows(control, |_| Ok(()))?;
                match self.layout.data().next() {
                    _ if !columns.is_empty() => Ok(Err(columns.to_vec())),
                    None => Err(self.refusal("it has no rows below its header")),
                    Some(row) => {
                        let cells = row.quoted();
                        Err(self
                            .refusal(format!("no column holds plain numbers; line {} is {cells}", row.line)))
                    }
                }
            }
        }
    }

    /// A column by its name, by its number from 1, or as `#2` where a name is such a number.
    fn column_called(&self, wanted: &str) -> Result<usize> {
        let wanted = wanted.trim();
        let position = wanted
            .trim_start_matches('#')
            .parse()
            .ok()
            .filter(|number| (1..=self.names.len()).contains(number));
        let matching = |form: fn(&str) -> String| {
            let wanted = form(wanted);
            let found: Vec<_> =
                (0..self.names.len()).filter(|column| form(&self.names[*column]) == wanted).collect();
            (!found.is_empty() && !wanted.is_empty()).then_some(found)
        };
        let found = matching(str::to_owned)
            .filter(|found| found.len() == 1 || position.is_none())
            .or_else(|| position.map(|number: usize| vec![number - 1]))
            .or_else(|| matching(str::to_lowercase))
            .or_else(|| matching(header::simplified));
        match found.as_deref() {
            Some([column]) => Ok(*column),
            Some(_) => {
                Err(self.refusal(format!("several columns are named {}; give its number", quoted(wanted))))
            }
            None => {
                let names: Vec<_> = self.names.iter().map(|name| shortened(name)).collect();
                let advice = match self.layout.header() {
                    Some(_) if names.len() <= 5 * LISTED_NAMES => {
                        suggest(wanted, &Vec::from_iter(names.iter().map(String::as_str)))
                    }
                    Some(_) => format!("give a name or a number from 1 to {}", names.len()),
                    None => format!("no header was found, so give a number from 1 to {}", names.len()),
                };
                Err(self.refusal(format!("there is no column {}; {advice}", quoted(wanted))))
            }
        }
    }

    /// Visits the rows of data, refusing one whose cells do not line up with the first. Returns the
    /// number of comments among them.
    fn visit_rows(
        &self,
        control: &Control,
        mut visit: impl FnMut(&Row<'a>) -> Result<(), String>,
    ) -> Result<u64> {
        let (layout, width) = (&self.layout, self.names.len());
        let (first_line, least, first) = match (layout.header(), layout.data().next()) {
            (Some(header), _) => (header.line + 1, header.reach(), "the header"),
            (None, row) => (row.map_or(1, |row| row.line), width, "the first row"),
        };
        let allowed = least..=width.max(layout.sample.width);
        let (mut rows, mut row) = (Rows::new(self.text, layout.sample.delimiter), Row::default());
        let (mut visited, mut comments, mut left) = (0u64, 0, self.text.len());
        control.begin("Reading", left as u64);
        while rows.read(&mut row).map_err(|reason| self.refusal(reason))? {
            visited += 1;
            if visited.is_multiple_of(PROGRESS_STEP) {
                control.advance((std::mem::replace(&mut left, rows.bytes_left()) - left) as u64)?;
            }
            if row.line < first_line {
                continue;
            }
            let outcome = if row.is_comment {
                comments += 1;
                Ok(())
            } else if allowed.contains(&row.cells.len()) && row.reach() <= width {
                visit(&row)
            } else {
                Err(format!("{}, where {first} has {width}", counted(row.cells.len() as u64, "cell")))
            };
            outcome.map_err(|reason| self.refusal(format!("line {}: {reason}", row.line)))?;
        }
        Ok(comments)
    }

    /// The rows above the table that are not blank.
    fn title_lines(&self) -> u64 {
        self.layout.start.header.unwrap_or(self.layout.start.data) as u64
    }
}

/// One line of a cell, short enough to show.
fn shortened(cell: &str) -> String {
    let mut shown: String =
        cell.chars().take(SHOWN_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    shown.extend(cell.chars().nth(SHOWN_CHARACTERS).map(|_| '…'));
    shown
}
